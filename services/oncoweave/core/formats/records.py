"""Reads formats that have tabs, no quoting and no header row: VCF, GTF, GFF3 and BED."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from oncoweave.core.errors import InputError
from oncoweave.core.formats import cells
from oncoweave.core.formats.text import blocks

_TAB, _LINE_FEED, _SPACE = b"\t\n "
_PIECE_BYTES = 1 << 21  # small enough to stay in the processor's cache, and to give each thread work


@dataclass(frozen=True)
class Records:
    """The lines of a block that are neither blank nor comments. A column is extracted only when it is asked for."""

    path: Path
    block: bytes
    bounds: NDArray[np.int32]  # where each cell of the block begins
    first: NDArray[np.intp]  # each record's first cell
    widths: NDArray[np.intp]
    lines: NDArray[np.int64]

    @classmethod
    def of(cls, path: Path, block: bytes, first_line: int) -> "Records":
        data = np.frombuffer(block, np.uint8)
        bounds, following = cls._split(data)
        first = following[:-1]
        records = cls(path, block, bounds, first, np.diff(following), np.arange(len(first)) + first_line)
        initial = data[bounds[first]]
        kept = initial != ord("#")
        for at in np.flatnonzero(initial <= _SPACE):
            kept[at] = bool(block[bounds[first[at]] : bounds[following[at + 1]]].strip())
        return records if kept.all() else records.select(kept)

    def __len__(self) -> int:
        return len(self.lines)

    def select(self, rows: NDArray[Any]) -> "Records":
        return replace(self, first=self.first[rows], widths=self.widths[rows], lines=self.lines[rows])

    def text(self, column: int) -> pa.Array:
        """A column without padding; empty where a line is too short to have it."""
        raw = self._cells(column)
        try:
            text = raw.cast(pa.string())
        except pa.ArrowInvalid:
            wrong = [value != value.decode(errors="ignore").encode() for value in raw.to_pylist()]
            raise self.error(wrong.index(True), "the encoding is not UTF-8. Save the file as UTF-8 text.") from None
        return pc.ascii_trim_whitespace(text) if b" " in self.block else text

    def integers(self, column: int, name: str) -> NDArray[np.int64]:
        text = self.text(column)
        try:
            return np.asarray(text.cast(pa.int64()))
        except pa.ArrowInvalid:
            values = self.numbers(column, name)  # R writes 1e+05
        self.refuse(~(np.abs(values) < 2**53) | (values != np.round(values)), f"the {name} is not a whole number.")
        return values.astype(np.int64)

    def numbers(self, column: int, name: str) -> NDArray[np.float64]:
        try:
            return cells.numbers(self.text(column), decimal_comma=False)
        except cells.BadCellError as bad:
            raise self.error(bad.position, f"the {name} {bad.problem}") from None

    def refuse(self, wrong: Any, problem: str) -> None:
        if len(rows := np.flatnonzero(np.asarray(wrong))):
            raise self.error(int(rows[0]), problem)

    def refuse_beyond(self, columns: int, problem: str) -> None:
        """Empty cells may follow the last column."""
        for row in np.flatnonzero(self.widths > columns):
            first = self.first[row]
            if self.block[self.bounds[first + columns] : self.bounds[first + self.widths[row]]].strip():
                raise self.error(int(row), problem)

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.path.name}, line {self.lines[row]}: {problem}")

    @staticmethod
    def _split(data: NDArray[np.uint8]) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
        """Where each cell begins, and each line's first cell. Both end with one beyond the last."""
        ends = np.flatnonzero(data - np.uint8(_TAB) <= _LINE_FEED - _TAB)
        bounds = np.zeros(len(ends) + 1, np.int32)
        np.add(ends, 1, out=bounds[1:], casting="unsafe")
        return bounds, np.append(0, np.flatnonzero(data[ends] == _LINE_FEED) + 1)

    def _cells(self, column: int) -> pa.Array:
        cell = self.first + np.minimum(column, self.widths - 1)
        offsets = np.zeros(2 * len(self) + 1, np.int32)
        offsets[1::2], offsets[2::2] = self.bounds[cell], self.bounds[cell + 1] - 1
        np.copyto(offsets[1::2], offsets[2::2], where=self.widths <= column)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(self.block)]
        with_gaps = pa.Array.from_buffers(pa.binary(), 2 * len(self), buffers)
        return with_gaps.take(np.arange(1, 2 * len(self), 2, dtype=np.int32))


def pieces(path: Path) -> Iterator[tuple[bytes, int]]:
    """Whole lines for `Records.of`, with the number of the first."""
    line = 1
    for block in blocks(path):
        start = 0
        while start < len(block):
            end = block.find(b"\n", start + _PIECE_BYTES) + 1 or len(block)
            yield (piece := block[start:end]), line
            line, start = line + int(np.count_nonzero(np.frombuffer(piece, np.uint8) == _LINE_FEED)), end


def bed_records(path: Path, columns: int = 3) -> Iterator[Records]:
    """As in a BED file, spaces may stand for tabs, and track lines and a header are skipped."""
    for piece, line in pieces(path):
        if b"track" in piece or b"browser" in piece:
            piece = re.sub(rb"(?m)^(?=(track|browser)\s)", b"#", piece)
        piece = piece.replace(b'"', b"")  # R quotes text
        if b"\t" not in piece:
            piece = re.sub(rb"(?<=\S) +(?=\S)", b"\t", piece)
        records = Records.of(path, piece, line)
        if line == 1 and len(records) and re.match("[A-Za-z]", records.select(np.arange(1)).text(1)[0].as_py()):
            records = records.select(np.arange(1, len(records)))
        records.refuse(records.widths < columns, f"there should be {columns} columns or more, with tabs between them.")
        if len(records):
            yield records


def matching(text: pa.Array, pattern: str) -> pa.Array:
    """What the one group of `pattern` finds in each text, or ""."""
    named = re.sub(r"(?<!\\)\((?!\?)", "(?P<found>", pattern, count=1)
    return pc.struct_field(pc.extract_regex(text, named), 0).fill_null("")
