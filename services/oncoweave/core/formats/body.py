"""Cuts the lines below a table's header into rows, each block by the fastest way that it allows."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from threading import Semaphore
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from oncoweave.core.errors import InputError
from oncoweave.core.formats import few_columns
from oncoweave.core.formats.few_columns import Block, Cut
from oncoweave.core.formats.head import check_width
from oncoweave.core.formats.layout import Layout, is_comment, name_key, trimmed
from oncoweave.core.formats.text import blocks, decode
from oncoweave.core.workers import Workers

MAX_LINES = 200_000_000
WIDE = 32  # columns

_CACHED_BYTES = 1 << 20
_COMPILED_FROM_BYTES = 500_000_000  # a smaller file is read before numba has loaded


class Rows(NamedTuple):
    """A block of the file: the line of each row, and the columns asked for, as they stand in the file."""

    lines: NDArray[np.int64]
    columns: list[pa.Array]


@dataclass(frozen=True)
class Body:
    """The fields are those of its `Table`. Columns are given by position."""

    path: Path
    sheet: str
    layout: Layout
    columns: list[str]
    width: int
    fewest_cells: int | None
    comments: set[str]
    error: Callable[..., InputError]

    def map(
        self, function: Callable[[Rows], Any], positions: list[int], coded: list[int], workers: Workers
    ) -> Iterator[Any]:
        wanted, source, turns = self._wanted(positions), None, Semaphore(workers.threads)
        if self._is_large and self._are_few(wanted):
            from oncoweave.core.formats.few_columns_compiled import Cutter

            cutter = Cutter(self.layout.separator, self.width, wanted, coded)
            source = few_columns.cut_spans(self.path, self.sheet, cutter.cut, workers, turns)

        def convert(block: tuple[Block, int, int]) -> Any:
            with turns:
                return function(self.parse(*block, positions))

        return workers.map(convert, self.blocks(source))

    def blocks(self, source: Iterator[Block] | None = None) -> Iterator[tuple[Block, int, int]]:
        """Each block below the header, with its first line's number and its number of lines."""
        line, held = 1, b""
        for block in source or blocks(self.path, self.sheet):
            if isinstance(block, Cut):
                if line > self.layout.header_line and not held:
                    self._check_lines(line + (count := len(block.columns[0])) - 1)
                    yield block, line, count
                    line += count
                    continue
                block = block.text()
            check_width(block, self.path)
            if (above := self.layout.header_line + 1 - line) > 0:
                *skipped, block = block.split(b"\n", above)
                line += len(skipped)
            block, held = held + block, b""
            # A quoted cell may hold a line break, and then go on in the next block.
            if b'"' in block and len(block) < 1 << 26 and block.count(b'"') % 2:
                held = block
            elif block:
                pieces = np.array_split(np.frombuffer(block, np.uint8), len(block) // _CACHED_BYTES + 1)
                count = sum(int(np.count_nonzero(piece == ord("\n"))) for piece in pieces)
                self._check_lines(line + count - 1)
                yield block, line, count
                line += count
        if held:
            yield held, line, held.count(b"\n")

    def parse(self, block: Block, first_line: int, count: int, positions: list[int]) -> Rows:
        if isinstance(block, Cut):
            if rows := self._as_rows(block.columns, first_line, positions):
                return rows
            block = block.text()
        return (
            self._parse_regular(block, first_line, count, positions)
            or self._parse_concatenated(block, first_line, positions)
            or self._parse_irregular(block, first_line, positions)
        )

    @cached_property
    def _is_large(self) -> bool:
        return self.path.stat().st_size >= _COMPILED_FROM_BYTES

    def _wanted(self, positions: list[int]) -> list[int]:
        return sorted({0, *positions, *range(len(self.columns), self.width)})

    def _are_few(self, wanted: list[int]) -> bool:
        return 2 * len(wanted) <= min(self.width, 2 * WIDE)

    def _check_lines(self, last: int) -> None:
        if last > MAX_LINES:
            raise self.error(f"it has over {MAX_LINES:,} lines, which is the limit.")

    def _parse_concatenated(self, block: bytes, first_line: int, positions: list[int]) -> Rows | None:
        """The fast path again, once blank lines, comments and repeated headers are cut out."""
        ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n")) + 1
        openings = (b"#", b"\n", f"{self.layout.header[0]}{self.layout.separator}".encode())
        is_row, pieces, resume = np.ones(len(ends), bool), [], 0
        skipped: set[bytes] = set()
        for at, (start, end) in enumerate(pairwise([0, *ends.tolist()])):
            if block.startswith(openings, start):
                if (line := block[start:end]) not in skipped:
                    if b'"' in line or len(self._parse_irregular(line, first_line + at, positions).lines):
                        continue
                    skipped.add(line)
                pieces.append(memoryview(block)[resume:start])
                is_row[at], resume = False, end
        lines = first_line + np.flatnonzero(is_row)
        if not pieces or not len(lines):
            return None
        rows = self._parse_regular(b"".join([*pieces, memoryview(block)[resume:]]), 0, len(lines), positions)
        return rows and Rows(lines, rows.columns)

    def _parse_regular(self, block: bytes, first_line: int, count: int, positions: list[int]) -> Rows | None:
        """The fast path, for a block in which every line is a full row."""
        wanted, quoted = self._wanted(positions), b'"' in block
        cut = few_columns.split_by_arrow if quoted or not self._are_few(wanted) else few_columns.cut_columns
        if cut is few_columns.cut_columns and self._is_large:
            from oncoweave.core.formats import few_columns_compiled

            cut = few_columns_compiled.cut_columns
        columns = None if quoted and b' "' in block else cut(block, self.layout.separator, count, self.width, wanted)
        return self._as_rows(columns, first_line, positions) if columns else None

    def _as_rows(self, columns: list[pa.Array], first_line: int, positions: list[int]) -> Rows | None:
        """From the `_wanted` columns of full lines, unless one of those lines is no row."""
        arrays = dict(zip(self._wanted(positions), columns, strict=True))
        leading = pc.utf8_trim_whitespace(getattr(arrays[0], "dictionary", arrays[0]))
        not_data = pa.array(["", self.layout.header[0], f"\ufeff{self.layout.header[0]}"])
        if pc.any(pc.or_(pc.is_in(leading, not_data), pc.starts_with(leading, "#"))).as_py() or any(
            pc.any(pc.not_equal(arrays[position], "")).as_py() for position in range(len(self.columns), self.width)
        ):
            return None
        return Rows(np.arange(first_line, first_line + len(arrays[0])), [arrays[position] for position in positions])

    def _parse_irregular(self, block: bytes, first_line: int, positions: list[int]) -> Rows:
        """Skips blank lines, comments and repeated headers, and refuses what is no row."""
        separator, named = self.layout.separator, len(self.columns)
        text = io.StringIO(decode(block, self.path, first_line).replace("\ufeff", ""), newline="\n")
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
        header = [name_key(name) for name in self.layout.header]
        lines, rows, short, following = [], [], [], first_line
        enough = min(named, max(self.fewest_cells or named, max(positions, default=0) + 1))
        for cells in reader:
            line, following = following, first_line + reader.line_num
            if not cells or not (cells[0].strip() or "".join(cells).strip()):
                continue
            if any(
                "\n" in cell and (cell.count(separator) >= max(1, named - 1)) for cell in cells if following > line + 1
            ):
                raise self.error("a quotation mark opens a cell and swallows the next lines. Remove it.", line)
            if is_comment(cells, named):
                self.comments.add(separator.join(cells))
                continue
            if header[0] and name_key(cells[0]) == header[0]:
                keys = [name_key(cell) for cell in trimmed(cells)]
                if keys == header:
                    continue
                if 2 * len(set(keys) & set(header)) > max(2, len(header)):
                    raise self.error("a second header has other columns than the first. Split the file here.", line)
            if len(cells) < enough:
                raise self._cut_short(line, len(cells))
            if len(cells) < named:
                short.append((line, len(cells)))
            if "".join(cells[named:]).strip():
                raise self.error(f"the row has {len(trimmed(cells))} cells, but the header names {named}.", line)
            lines.append(line)
            rows.append([cells[position] for position in positions])
        if short and short[0][0] == lines[-1]:  # a file that was cut off, not one that leaves out empty cells
            raise self._cut_short(*short[0])
        columns = zip(*rows, strict=True) if rows else [()] * len(positions)
        return Rows(np.array(lines, np.int64), [pa.array(column, pa.string()) for column in columns])

    def _cut_short(self, line: int, cells: int) -> InputError:
        problem = f"the row is cut short: it has {cells} cells of {len(self.columns)}. Complete or remove it."
        return self.error(problem, line, self.columns[cells])
