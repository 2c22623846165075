"""Finds the few windows at which a motif may match either allele, for 32 motif strands at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from oncoweave.core.arrays import Integers
from oncoweave.core.intrinsics import pointer

TILE = 32  # lanes; their scores for one symbol fill a line of the processor's cache
UNKNOWN_SYMBOL = 16  # the others are `4 * reference + alternative`, and score as the better of those bases

_SYMBOLS = UNKNOWN_SYMBOL + 1


def tiled(scores: NDArray[np.int16], widths: Integers, thresholds: Sequence[int]) -> tuple[NDArray[np.int16], Integers]:
    """All tiles, and where each begins. A tile is a row of thresholds, then a row for each column and symbol.

    `scores` is by lane, column and base, and 0 beyond a lane's width. The widest lanes come first.
    """
    starts = TILE * np.cumsum([0, *(1 + _SYMBOLS * widths[::TILE])], dtype=np.int64)
    spacious = np.zeros(starts[-1] + TILE, np.int16)
    tiles = spacious[-spacious.ctypes.data % (2 * TILE) // 2 :]
    for first, start, end in zip(range(0, len(widths), TILE), starts, starts[1:], strict=False):
        rows, own = tiles[start:end].reshape(-1, TILE), scores[first : first + TILE, : widths[first]].transpose(1, 2, 0)
        rows[0] = np.iinfo(np.int16).max
        rows[0, : own.shape[2]] = thresholds[first : first + TILE]
        better = np.maximum(own[:, :, None], own[:, None]).reshape(len(own), UNKNOWN_SYMBOL, -1)
        rows[1:].reshape(-1, _SYMBOLS, TILE)[:, :UNKNOWN_SYMBOL, : own.shape[2]] = better
    return tiles, starts[:-1]


@intrinsic  # type: ignore[untyped-decorator]
def reaching(typing: Any, tiles: Any, tile: Any, symbols: Any, start: Any, width: Any) -> Any:
    """For kernels. Bit `i` says whether lane `i` of the tile at `tile` reaches its threshold from `symbols[start]` on.

    The sums stay in registers, which numba's own loops cannot arrange.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row, number = ir.VectorType(ir.IntType(16), TILE), ir.IntType(64)
        rows = pointer(context, builder, tiles, arguments[0], arguments[1], row)
        window = pointer(context, builder, symbols, arguments[2], arguments[3], ir.IntType(8))
        total = cgutils.alloca_once(builder, row)
        builder.store(row(None), total)
        with cgutils.for_range(builder, arguments[4]) as loop:
            symbol = builder.zext(builder.load(builder.gep(window, [loop.index])), number)
            at = builder.add(builder.add(builder.mul(loop.index, number(_SYMBOLS)), number(1)), symbol)
            builder.store(builder.add(builder.load(total), builder.load(builder.gep(rows, [at]), align=2)), total)
        reached = builder.icmp_signed(">=", builder.load(total), builder.load(rows, align=2))
        return builder.zext(builder.bitcast(reached, ir.IntType(TILE)), number)

    return types.int64(tiles, types.int64, symbols, types.int64, types.int64), generate
