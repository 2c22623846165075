"""Turns columns into compressed lines. Each distinct cell becomes text once, and a kernel joins them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from isal import isal_zlib
from numpy.typing import NDArray

from oncoweave.annotation.variants import text_buffers
from oncoweave.core.arrays import Integers
from oncoweave.core.formats.write import as_text
from oncoweave.core.jit import kernel

_TAB, _LINE_FEED, _ZERO = b"\t\n0"
_WORD, _DIGITS, _NUMBER = 8, 11, -1
_GZIP = 31
_MOST_COMBINED = 2048  # texts of neighboring columns that are joined ahead, in every combination
_FOUR_DIGITS = (np.arange(10_000)[:, None] // [1000, 100, 10, 1] % 10 + _ZERO) @ (1 << 8 * np.arange(4))


def header(names: Iterable[str], samples: Iterable[str], tracks: Sequence[str]) -> bytes:
    def joined(texts: Iterable[str]) -> str:
        return "\t".join(as_text(pa.array(list(texts), pa.string())).to_pylist())

    lines = [
        "#version 2.4",
        f"#impact_features {','.join(tracks)}",
        f"#sequenced_samples\t{joined(sorted(samples))}",
        joined(names),
    ]
    return compressed("".join(line + "\n" for line in lines).encode())


def compressed(text: bytes | NDArray[np.uint8]) -> bytes:
    """One gzip member, with no time in it. Members may be joined."""
    return bytes(isal_zlib.compress(text, 1, _GZIP))


def lines(columns: Sequence[pa.Array]) -> NDArray[np.uint8]:
    groups = list(_grouped(columns))
    codes, first = np.empty((len(groups), len(columns[0])), np.uint32), np.full(len(groups), _NUMBER)
    texts, size = [pa.array([" " * _WORD])], 0
    for at, (indices, text) in enumerate(groups):
        codes[at] = indices
        if text is None:
            size += _DIGITS * len(indices)
        else:
            first[at] = sum(map(len, texts))
            texts.append(pc.binary_join_element_wise(text, "", "\t"))
    offsets, pool = text_buffers(pa.concat_arrays([*texts, texts[0]]))
    out = np.empty(size + _text_size(codes, first, offsets) + _WORD, np.uint8)
    return out[: _join(codes, first, offsets, _words(pool), out, _words(out))]


def _grouped(columns: Sequence[pa.Array]) -> Iterator[tuple[NDArray[Any], pa.Array | None]]:
    """Codes and their texts, or plain numbers. Neighbors with the same codes, or with few values, become one column."""
    held: tuple[NDArray[Any], pa.Array] | None = None
    for column in columns:
        if not pa.types.is_dictionary(column.type):
            if len(column) and 0 <= (numbers := np.asarray(column)).min() <= numbers.max() < 1 << 32:
                yield from [*filter(None, [held]), (numbers, None)]
                held = None
                continue
            column = pc.dictionary_encode(column)
        codes, text = np.asarray(column.indices), as_text(column.dictionary)
        if held and (len(text) == 1 or (len(text) == len(held[1]) and np.array_equal(codes, held[0]))):
            held = held[0], pc.binary_join_element_wise(held[1], text[0] if len(text) == 1 else text, "\t")
        elif held and len(held[1]) * len(text) <= min(_MOST_COMBINED, len(codes) // 16):
            left, right = np.divmod(np.arange(len(held[1]) * len(text)), len(text))
            held = held[0] * len(text) + codes, pc.binary_join_element_wise(held[1].take(left), text.take(right), "\t")
        else:
            yield from filter(None, [held])
            held = codes, text
    yield from filter(None, [held])


def _words(data: NDArray[np.uint8]) -> NDArray[np.uint64]:
    """The eight bytes from each byte on, so that a short cell is copied in one move."""
    return np.ndarray(len(data) - _WORD + 1, np.uint64, data, strides=1)


@kernel
def _text_size(codes: NDArray[np.uint32], first: Integers, offsets: Integers) -> int:
    size = 0
    for column in range(len(codes)):
        for row in range(codes.shape[1] if first[column] != _NUMBER else 0):
            cell = np.uint64(first[column] + codes[column, row])
            size += offsets[cell + np.uint64(1)] - offsets[cell]
    return size


@kernel
def _join(
    codes: NDArray[np.uint32],
    first: Integers,
    offsets: Integers,
    pool: NDArray[np.uint64],
    out: NDArray[np.uint8],
    out_words: NDArray[np.uint64],
) -> int:
    """Indexes are unsigned, which spares the test for negative ones."""
    at = 0
    for row in range(codes.shape[1]):
        for column in range(len(codes)):
            if first[column] == _NUMBER:
                number, limit = np.uint64(codes[column, row]), np.uint64(10)
                end = at + 1
                while number >= limit:
                    end, limit = end + 1, limit * np.uint64(10)
                high, low = number // np.uint64(10**8), number % np.uint64(10**8)
                digits = _FOUR_DIGITS[low // np.uint64(10**4)] | _FOUR_DIGITS[low % np.uint64(10**4)] << 32
                if high:
                    out_words[np.uint64(at)] = _FOUR_DIGITS[high] >> 8 * (4 + _WORD - end + at)
                    at = end - _WORD
                out_words[np.uint64(at)] = digits >> 8 * (_WORD - end + at)
                out[end], at = _TAB, end + 1
                continue
            cell = np.uint64(first[column] + codes[column, row])
            source, end = offsets[cell], offsets[cell + np.uint64(1)]
            while source < end:
                out_words[np.uint64(at)] = pool[np.uint64(source)]
                source, at = source + _WORD, at + _WORD
            at -= source - end
        out[at - 1] = _LINE_FEED
    return at
