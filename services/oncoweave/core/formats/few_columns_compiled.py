"""`few_columns.cut_columns` for files large enough to repay loading numba. It looks at 64 bytes at a time."""

import io
import mmap
from collections.abc import Collection, Sequence
from typing import IO, Any, cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from oncoweave.core.formats.few_columns import as_text
from oncoweave.core.intrinsics import STRETCH, count_bits, matches, set_word, word_at
from oncoweave.core.jit import kernel

_PIECE = 1 << 22  # bytes read at once, which stay in the processor's cache
_WORD = 8
_BATCH = 128  # rows taken a column at a time, so that branches are predictable
_RECENT = 1 << 16  # texts remembered for each coded column
_MIXER = 0x1E3779B97F4A7C15
_LINE_FEED, _RETURN, _QUOTE, _ZERO = b'\n\r"\0'

Text = NDArray[np.uint8]
Words = NDArray[np.int64]
Positions = NDArray[np.int32]


def cut_columns(block: bytes, separator: str, rows: int, width: int, wanted: Sequence[int]) -> list[pa.Array] | None:
    """Of a block without quotation marks. None unless each line has `width` cells, and those wanted are UTF-8."""
    return Cutter(separator, width, wanted).cut(io.BytesIO(block), len(block))


class Cutter:
    """Safe to share between threads. The `coded` columns become dictionary arrays, in which a text may repeat."""

    def __init__(self, separator: str, width: int, wanted: Sequence[int], coded: Collection[int] = ()) -> None:
        self._separator, self._width = ord(separator), width
        # A cell lies between the end of the one before it and its own, so only those ends are kept.
        self._kept = np.array(sorted({*wanted, *(at - 1 for at in wanted if at), width - 1}), np.int32)
        self._slots = np.searchsorted(self._kept, wanted).astype(np.int32)
        self._coded = np.array([at in coded for at in wanted])
        self._spare: list[_Room] = []  # fresh memory costs more than the work

    def cut(self, file: IO[bytes], size: int) -> list[pa.Array] | None:
        """The next `size` bytes. None as for `cut_columns`, and at a quotation mark, carriage return or zero."""
        try:
            room = self._spare.pop()
        except IndexError:
            room = None
        if room is None or room.size < size:
            room = _Room(size + size // 8, self._width, len(self._kept), len(self._slots))
        columns = self._cut(file, size, room)
        self._spare.append(room)
        return columns

    def _cut(self, file: IO[bytes], left: int, room: "_Room") -> list[pa.Array] | None:
        rows, used, counts = 0, 0, np.zeros(len(self._slots), np.int32)
        text, tables = np.frombuffer(room.piece, np.uint8), (room.recent, room.entries, counts, room.codes, room.pool)
        while left:
            size = cast(io.BufferedIOBase, file).readinto(text[: min(left, len(text) - STRETCH)].data)
            end = room.piece.rfind(b"\n", 0, size) + 1
            file.seek(end - size, io.SEEK_CUR)
            if not (found := _find_ends(text, end, self._separator, self._kept, room.ends)):
                return None
            used = _store(text, room.ends, len(self._kept), self._slots, self._coded, rows, found, used, *tables)
            rows, left = rows + found, left - end
        columns = as_text([_texts(room.pool, entries[:count]) for entries, count in zip(*tables[1:3], strict=True)])
        return columns and [
            pa.DictionaryArray.from_arrays(codes[:rows].copy(), texts, safe=False) if coded else texts
            for texts, codes, coded in zip(columns, room.codes, self._coded, strict=True)
        ]


class _Room:
    """Enough for `size` bytes of the shortest rows. What is never touched takes no memory."""

    def __init__(self, size: int, width: int, kept: int, wanted: int) -> None:
        piece, rows = min(size, _PIECE), size // width + 1
        self.size, self.piece = size, bytearray(piece + STRETCH)  # kernels read beyond the text
        self.ends = np.empty((piece // width + 1) * kept + 1, np.int32)
        self.recent = _untouched(np.int32, wanted, _RECENT)  # by a text's hash, its code
        self.entries = _untouched(np.int32, wanted, rows, 2)  # by code, a text's place in the pool and its bytes
        self.codes = _untouched(np.int32, wanted, rows)
        self.pool = _untouched(np.int64, size // _WORD + wanted * rows)


def _untouched(dtype: type, *shape: int) -> NDArray[Any]:
    """Zeros. NumPy would ask for huge pages, and so take 2 MB for each place that is touched."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.ndarray(shape, dtype, mmap.mmap(-1, size, mmap.MAP_PRIVATE))


def _texts(pool: Words, entries: Positions) -> pa.Array:
    offsets = np.zeros(len(entries) + 1, np.int32)
    np.cumsum(entries[:, 1], out=offsets[1:])
    cells = np.empty(offsets[-1] + _WORD, np.uint8)
    _gather(pool, entries, offsets, cells)
    return pa.Array.from_buffers(pa.binary(), len(entries), [None, pa.py_buffer(offsets), pa.py_buffer(cells[:-_WORD])])


@kernel
def _find_ends(text: Text, size: int, separator: int, kept: Positions, ends: Positions) -> int:
    """Fill `ends` with -1 and where each row's `kept` cells end. Returns the rows, or 0 if any is irregular."""
    ends[0], found = -1, 1
    column, slot, next_kept, last = 0, 0, kept[0], kept[-1]
    for at in range(0, size, STRETCH):
        within = -1 if at + STRETCH <= size else ~(-1 << size - at)
        if (matches(text, at, _QUOTE) | matches(text, at, _RETURN) | matches(text, at, _ZERO)) & within:
            return 0
        feeds, marks = matches(text, at, _LINE_FEED) & within, matches(text, at, separator) & within
        marks |= feeds
        while marks:
            mark = marks & -marks
            if column < next_kept:
                # All separators up to the next line feed may be passed at once, or else the first.
                passed = marks & ((feeds & -feeds) - 1)
                if not passed:
                    return 0
                if column + count_bits(passed) > next_kept:
                    passed = mark
                column += count_bits(passed)
                marks ^= passed
                continue
            if (column == last) != ((feeds & mark) != 0):
                return 0
            ends[np.uint64(found)] = at + count_bits(mark - 1)
            found, marks, feeds = found + 1, marks ^ mark, feeds & ~mark
            column, slot = (0, 0) if column == last else (column + 1, slot + 1)
            next_kept = kept[np.uint64(slot)]
    return (found - 1) // len(kept)


@kernel
def _store(
    text: Text,
    ends: Positions,
    per_row: int,
    slots: Positions,
    coded: NDArray[np.bool_],
    first_row: int,
    rows: int,
    used: int,
    recent: Positions,
    entries: Positions,
    counts: Positions,
    codes: Positions,
    pool: Words,
) -> int:
    """Add each cell to the pool in whole words, unless its hash leads to the same text. Returns the words used."""
    for batch in range(0, rows, _BATCH):
        for column in range(len(slots)):
            count, slot, is_coded = counts[column], slots[column], coded[column]
            for row in range(batch, min(batch + _BATCH, rows)):
                first = ends[np.uint64(row * per_row + slot)] + 1
                size = ends[np.uint64(row * per_row + slot + 1)] - first
                whole, at = size >> 3, 0
                mixed = tail = word_at(text, first + _WORD * whole) & ~(-1 << 8 * (size & 7))
                pool[np.uint64(used + whole)] = tail
                while at < whole:
                    pool[np.uint64(used + at)] = word = word_at(text, first + _WORD * at)
                    mixed, at = (mixed ^ mixed >> 32) * _MIXER ^ word, at + 1
                if is_coded:
                    place = np.uint64((mixed ^ mixed >> 32) * _MIXER >> 48 & _RECENT - 1)
                    code = recent[column, place]
                    if code < count and entries[column, np.uint64(code), 1] == size:
                        other = entries[column, np.uint64(code), 0]
                        while at >= 0 and pool[np.uint64(other + at)] == pool[np.uint64(used + at)]:
                            at -= 1
                        if at < 0:
                            codes[column, np.uint64(first_row + row)] = code
                            continue
                    recent[column, place] = codes[column, np.uint64(first_row + row)] = count
                entries[column, np.uint64(count), 0], entries[column, np.uint64(count), 1] = used, size
                count, used = count + 1, used + whole + 1
            counts[column] = count
    return used


@kernel
def _gather(pool: Words, entries: Positions, offsets: Positions, cells: Text) -> None:
    for row in range(len(entries)):
        source, to, end = entries[row, 0], offsets[row], offsets[row + 1]
        while to < end:
            set_word(cells, to, pool[np.uint64(source)])
            source, to = source + 1, to + _WORD
