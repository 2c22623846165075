"""`Records` for callers that load numba anyway."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from oncoweave.core.formats.records import Records
from oncoweave.core.intrinsics import STRETCH, count_bits, matches, set_word, word_at
from oncoweave.core.jit import kernel

_TAB, _LINE_FEED = b"\t\n"
_WORD = 8
_HIGH_BITS = ~0x7F7F7F7F7F7F7F7F

Text = NDArray[np.uint8]
Positions = NDArray[np.int32]
Indexes = NDArray[np.intp]


class CompiledRecords(Records):
    @staticmethod
    def _split(data: Text) -> tuple[Positions, Indexes]:
        bounds, following = np.empty(len(data) + 1, np.int32), np.empty(len(data) + 1, np.int32)
        cells, lines = _split(data, bounds, following)
        return bounds[: cells + 1], following[: lines + 1].astype(np.intp)

    def _cells(self, column: int) -> pa.Array:
        data, offsets = np.frombuffer(self.block, np.uint8), np.empty(len(self) + 1, np.int32)
        rows = (self.bounds, self.first, self.widths, column)
        cells = np.empty(_measure(*rows, offsets) + _WORD, np.uint8)
        kind = pa.binary() if _copy(data, *rows, offsets, cells) & _HIGH_BITS else pa.string()
        return pa.Array.from_buffers(kind, len(self), [None, pa.py_buffer(offsets), pa.py_buffer(cells[:-_WORD])])


@kernel
def _split(data: Text, bounds: Positions, following: Positions) -> tuple[int, int]:
    bounds[0] = following[0] = cells = lines = 0
    for at in range(0, len(data), STRETCH):
        feeds, marks = 0, 0
        if at + STRETCH <= len(data):
            feeds, marks = matches(data, at, _LINE_FEED), matches(data, at, _TAB)
        else:
            for bit in range(len(data) - at):
                feeds |= int(data[at + bit] == _LINE_FEED) << bit
                marks |= int(data[at + bit] == _TAB) << bit
        marks |= feeds
        while feeds:
            lines += 1
            following[np.uint64(lines)] = cells + count_bits(marks & (feeds ^ feeds - 1))
            feeds &= feeds - 1
        while marks:
            cells += 1
            bounds[np.uint64(cells)] = at + count_bits(marks ^ marks - 1)
            marks &= marks - 1
    return cells, lines


@kernel
def _measure(bounds: Positions, first: Indexes, widths: Indexes, column: int, offsets: Positions) -> int:
    offsets[0] = size = 0
    for row in range(len(first)):
        if column < widths[row]:
            size += bounds[np.uint64(first[row] + column + 1)] - bounds[np.uint64(first[row] + column)] - 1
        offsets[row + 1] = size
    return size


@kernel
def _copy(
    data: Text, bounds: Positions, first: Indexes, widths: Indexes, column: int, offsets: Positions, cells: Text
) -> int:
    """Returns every bit that is set in a byte that it read, which tells if all are ASCII."""
    seen = 0
    for row in range(len(first)):
        source = bounds[np.uint64(first[row] + min(column, widths[row]))] + 0
        to, end = offsets[row] + 0, offsets[row + 1]
        while to < end:
            step = _WORD if source + _WORD <= len(data) else 1
            word = word_at(data, source) if step == _WORD else int(data[source])
            set_word(cells, to, word)
            seen, source, to = seen | word, source + step, to + step
    return seen
