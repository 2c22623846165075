"""Fast paths for blocks in which every line is a full row. Of a few columns of many, only those cells are copied."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Semaphore
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from oncoweave.core.formats.text import Span, blocks_or_spans, open_bytes
from oncoweave.core.workers import Workers

_PIECE = 1 << 20  # bytes; stays in the processor's cache
_MOST_READERS = 4  # they read several GB a second
_LINE_FEED = ord("\n")


class Cut(NamedTuple):
    """A block of which only the wanted columns were kept."""

    path: Path
    span: Span
    columns: list[pa.Array]

    def text(self) -> bytes:
        with open_bytes(self.path) as file:
            return self.span.read(file)


Block = bytes | Cut


def cut_spans(
    path: Path, sheet: str, cut: Callable[[IO[bytes], int], list[pa.Array] | None], workers: Workers, turns: Semaphore
) -> Iterator[Block]:
    """The file's blocks, cut where `cut` can, on threads that take `turns` with the caller's."""

    def read(block: bytes | Span) -> Block:
        if isinstance(block, bytes):
            return block
        with turns, open_bytes(path) as file:
            file.seek(block.start)
            return Cut(path, block, columns) if (columns := cut(file, block.size)) else block.read(file)

    return replace(workers, threads=min(workers.threads, _MOST_READERS)).map(read, blocks_or_spans(path, sheet))


def cut_columns(block: bytes, separator: str, rows: int, width: int, wanted: Sequence[int]) -> list[pa.Array] | None:
    """Of a block without quotation marks. None unless each line has `width` cells, and those wanted are UTF-8."""
    text = np.frombuffer(block, np.uint8)
    edges = np.ravel([(at - 1, at) for at in wanted])
    found, start = [], 0
    while start < len(block):
        end = block.find(b"\n", start + _PIECE) + 1 or len(block)
        piece = text[start:end]
        # One comparison finds tabs and line feeds, unless there is a stray control character.
        ends = np.flatnonzero(
            piece <= _LINE_FEED if separator == "\t" else (piece == ord(separator)) | (piece == _LINE_FEED)
        )
        if len(ends) % width or piece.min() < ord("\t"):
            return None
        grid = ends.reshape(-1, width)
        if (piece[grid[:, -1]] != _LINE_FEED).any():
            return None
        chosen = grid.take(edges, axis=1).astype(np.int32)
        if wanted[0] == 0:  # the first cell begins where the line above ends
            chosen[1:, 0], chosen[0, 0] = grid[:-1, -1], -1
        found.append(chosen + start)
        start = end
    bounds = np.concatenate(found).reshape(-1, len(wanted), 2)
    if len(bounds) != rows:
        return None
    data, cells, columns = pa.py_buffer(block), pa.array(np.arange(0, 2 * rows, 2, dtype=np.int32)), []
    for at in range(len(wanted)):
        # The block itself is an array of cells and of the stretches between them.
        offsets = np.empty(2 * rows, np.int32)
        offsets[::2], offsets[1::2] = bounds[:, at, 0] + 1, bounds[:, at, 1]
        both = pa.Array.from_buffers(pa.binary(), 2 * rows - 1, [None, pa.py_buffer(offsets), data])
        columns.append(both.take(cells))
    return as_text(columns)


def split_by_arrow(block: bytes, separator: str, rows: int, width: int, wanted: Sequence[int]) -> list[pa.Array] | None:
    """Like `cut_columns`, for many columns or a block with quotation marks."""
    if b"\0" in block:  # a hole in a download, which may hide whole rows in one cell
        return None
    names = [f"f{position}" for position in wanted]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(block),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(block) + 1, autogenerate_column_names=True),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), include_columns=names),
        )
    except (pa.ArrowInvalid, pa.ArrowKeyError):
        return None
    first_row = block[: block.index(b"\n")].decode(errors="replace")
    if table.num_rows != rows or len(next(csv.reader([first_row], delimiter=separator))) != width:
        return None
    return [column.chunk(0) for column in table.columns]


def as_text(columns: Sequence[pa.Array]) -> list[pa.Array] | None:
    """None unless all are UTF-8."""
    try:
        return [_as_text(column) for column in columns]
    except pa.ArrowInvalid:
        return None


def _as_text(cells: pa.Array) -> pa.Array:
    content = cells.buffers()[2]
    is_ascii = content is None or np.frombuffer(content, np.uint8).max(initial=0) < 128
    return cells.view(pa.string()) if is_ascii else cells.cast(pa.string())
