"""A fast path for a few columns of many: find the separators, and copy only the cells that are wanted."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

_PIECE = 1 << 20  # bytes; stays in the processor's cache
_LINE_FEED = ord("\n")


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
