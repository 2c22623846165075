"""Machine instructions on bytes that numba has no word for. They are for kernels, and check no bounds."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

STRETCH = 64  # bytes searched at once


def pointer(context: Any, builder: Any, kind: Any, array: Any, at: Any, to: Any) -> Any:
    return builder.bitcast(builder.gep(context.make_array(kind)(context, builder, array).data, [at]), to.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def matches(typing: Any, text: Any, at: Any, byte: Any) -> Any:
    """Bit `i` says whether `text[at + i]` is `byte`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), STRETCH)
        stretch = builder.load(pointer(context, builder, text, arguments[0], arguments[1], vector), align=1)
        zeros = ir.VectorType(ir.IntType(32), STRETCH)(None)
        one = builder.insert_element(stretch.type(None), arguments[2], ir.IntType(32)(0))
        equal = builder.icmp_unsigned("==", stretch, builder.shuffle_vector(one, one, zeros))
        return builder.bitcast(equal, ir.IntType(STRETCH))

    return types.int64(text, types.int64, types.uint8), generate


@intrinsic  # type: ignore[untyped-decorator]
def word_at(typing: Any, text: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(pointer(context, builder, text, arguments[0], arguments[1], ir.IntType(64)), align=1)

    return types.int64(text, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def set_word(typing: Any, text: Any, at: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        place = pointer(context, builder, text, arguments[0], arguments[1], ir.IntType(64))
        builder.store(arguments[2], place, align=1)

    return types.void(text, types.int64, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def count_bits(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])
