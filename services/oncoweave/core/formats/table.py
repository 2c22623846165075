"""The one table reader. Every cell is text until the caller asks for a number."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from threading import Semaphore
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from oncoweave.core.errors import InputError, listing
from oncoweave.core.formats import cells as cell_values
from oncoweave.core.formats import few_columns
from oncoweave.core.formats.few_columns import Block, Cut
from oncoweave.core.formats.head import LINES_FOR_LAYOUT, check_width, first_lines
from oncoweave.core.formats.layout import Layout, choose_layout, is_comment, name_key, trimmed
from oncoweave.core.formats.short_cells import read_short_cells
from oncoweave.core.formats.text import blocks, decode
from oncoweave.core.workers import Workers

MAX_LINES = 200_000_000
MAX_MATRIX_CELLS = 2_000_000_000

_CACHED_BYTES = 1 << 20
_WIDE = 32  # columns
_COMPILED_FROM_BYTES = 500_000_000  # a smaller file is read before numba has loaded


class Rows(NamedTuple):
    """A block of the file: the line of each row, and the columns asked for, as they stand in the file."""

    lines: NDArray[np.int64]
    columns: list[pa.Array]


@dataclass(frozen=True)
class Table:
    """An opened table: see `open_table`. Columns are given by their name in `columns`, or by position."""

    path: Path
    layout: Layout
    preamble: tuple[str, ...]  # the lines above the header
    width: int  # cells in a usual row, trailing empty ones included
    fewest_cells: int | None = None  # a row with this many may lack later cells, if none of those is read
    sheet: str = ""
    comments: set[str] = field(default_factory=set, compare=False)  # the `#` lines met below the header so far

    @cached_property
    def columns(self) -> list[str]:
        names = cell_values.clean(pa.array(self.layout.header, pa.string())).to_pylist()
        return ["", *names] if self.layout.row_names else list(names)

    def find(self, *names: str) -> str | None:
        """The column with the first of these names that the table has, in any case or punctuation."""
        for name in names:
            found = self._by_key.get(name_key(name), [])
            if len(found) > 1:
                raise self.error(f"there are {len(found)} columns named {name!r}. Keep one.", self.layout.header_line)
            if found:
                return found[0]
        return None

    def require(self, *names: str) -> str:
        if (column := self.find(*names)) is None:
            raise self.error(f"there is no column {names[0]!r}; it has {listing(self.columns, 8)}. Add or rename one.")
        return column

    def error(self, message: str, line: int | None = None, column: str | None = None) -> InputError:
        place = [self.path.name, *([f"line {line}"] if line else []), *([f"column {column!r}"] if column else [])]
        return InputError(f"{', '.join(place)}: {message}")

    def read(self, columns: Sequence[str | int] | None = None, workers: Workers | None = None) -> pd.DataFrame:
        """These columns (default: all) as trimmed text, indexed by line number."""
        positions = self._positions(range(len(self.columns)) if columns is None else columns)
        parts = list(self.blocks(positions, workers))
        cells = pa.table(
            [
                pa.chunked_array([cell_values.clean(part.columns[at]) for part in parts], pa.string())
                for at in range(len(positions))
            ],
            names=[str(position) for position in positions],
        )
        frame: pd.DataFrame = cells.to_pandas()
        frame.columns = pd.Index([self.columns[position] for position in positions])
        frame.index = pd.Index(np.concatenate([np.empty(0, np.int64), *(part.lines for part in parts)]), name="line")
        return frame

    def numbers(self, cells: "pd.Series[str]") -> NDArray[np.float64]:
        """A column from `read` as numbers, NaN where missing."""
        try:
            return self.parse_numbers(pa.array(cells, pa.string()))
        except cell_values.BadCellError as bad:
            raise self.error(bad.problem, int(cells.index[bad.position]), str(cells.name)) from None

    def whole_numbers(self, cells: "pd.Series[str]") -> NDArray[np.float64]:
        """Like `numbers`, for positions and identifiers."""
        values = self.numbers(cells)
        if len(wrong := cells[(np.abs(values) >= 2**53) | (np.floor(values) < values)]):
            problem = f"{wrong.iloc[0][:60]!r} is not a whole number, or is too large. Write it plainly."
            raise self.error(problem, wrong.index[0], str(cells.name))
        return values

    def check_cells(self, cells: int) -> None:
        """For a matrix that is made from this table."""
        if cells > MAX_MATRIX_CELLS:
            raise self.error(f"the matrix has over {MAX_MATRIX_CELLS:,} cells, which is the limit.")

    def parse_numbers(self, cells: pa.Array) -> NDArray[np.float64]:
        return cell_values.numbers(cells, self.layout.decimal_comma)

    def unique(self, cells: "pd.Series[str]", what: str) -> None:
        """Refuse a column of identifiers from `read` with an empty or repeated one."""
        if len(empty := cells.index[cells == ""]):
            raise self.error(f"the {what} has no name. Name it or remove the line.", empty[0], str(cells.name))
        if len(repeats := cells[cells.duplicated()]):
            first = cells.index[cells == repeats.iloc[0]][0]
            problem = f"duplicate {what} {repeats.iloc[0]!r}, which is also on line {first}. Keep one."
            raise self.error(problem, repeats.index[0], str(cells.name))

    def matrix(
        self,
        labels: Sequence[str | int],
        values: Sequence[int],
        parse: Callable[[pa.Array], NDArray[Any]] | None = None,
        workers: Workers | None = None,
        keep: Callable[[pd.DataFrame], NDArray[np.bool_]] | None = None,
    ) -> tuple[pd.DataFrame, NDArray[Any]]:
        """A wide table's `labels` columns as `read` gives them, and its `values` columns as one array.

        `parse` turns cells into values, as the functions of `formats.cells` do; by default into float64. `keep`
        chooses rows by their labels, and the other rows' values are not parsed.
        """
        positions = self._positions(labels)
        names = [self.columns[position] for position in values]
        if "" in names:
            raise self.error(f"column {values[names.index('')] + 1} has no name.", self.layout.header_line)
        if repeats := [name for name, count in Counter(names).items() if count > 1]:
            raise self.error(f"duplicate columns {listing(repeats)}. Keep one of each.", self.layout.header_line)
        parse = parse or self.parse_numbers

        leading = len(self.columns) - len(values)
        at_end = 0 <= max(positions, default=-1) < leading and list(values) == list(range(leading, len(self.columns)))

        def labelled(lines: NDArray[np.int64], columns: Sequence[pa.Array]) -> pd.DataFrame:
            text = pa.table(list(map(cell_values.clean, columns)), names=list(map(str, range(len(columns)))))
            frame: pd.DataFrame = text.to_pandas()
            return frame.set_axis(lines).set_axis([self.columns[at] for at in positions], axis=1)

        def convert(block: tuple[Block, int, int]) -> tuple[pd.DataFrame, NDArray[Any], int]:
            if at_end and not keep and len(values) >= _WIDE and isinstance(block[0], bytes):
                short = read_short_cells(block[0], self.layout.separator.encode(), leading, len(values), parse)
                if short and self.layout.header[0] not in short[0][0].to_pylist():
                    lines = np.arange(block[1], block[1] + block[2])
                    return labelled(lines, [short[0][at] for at in positions]), short[1], len(lines)
            lines, columns = self._parse(*block, [*positions, *values])
            text = labelled(lines, columns[: len(positions)])
            flat = pa.concat_arrays([pa.array([], pa.string()), *columns[len(positions) :]])
            if keep:
                chosen = keep(text)
                text, flat = text[chosen], flat.filter(np.tile(chosen, len(values)))
            try:
                return text, parse(flat).reshape(len(values), len(text)).T, len(lines)
            except cell_values.BadCellError as bad:
                column, row = divmod(bad.position, len(text))
                raise self.error(bad.problem, text.index[row], names[column]) from None

        parts, size = [], 0
        for part in (workers or Workers(threads=1)).map(convert, self._body()):
            parts.append(part)
            self.check_cells(size := size + part[1].size)
        if not values or not any(rows for _, _, rows in parts):
            raise self.error("there are no values below the header." if values else "there is only one column.")
        return pd.concat([part[0] for part in parts]).rename_axis("line"), np.concatenate([part[1] for part in parts])

    def blocks(self, columns: Sequence[str | int], workers: Workers | None = None) -> Iterator[Rows]:
        """Stream these columns. Cells are not yet trimmed: see `formats.cells.clean`."""
        return self.map_blocks(lambda rows: rows, columns, workers)

    def map_blocks(
        self,
        function: Callable[[Rows], Any],
        columns: Sequence[str | int],
        workers: Workers | None = None,
        coded: Collection[str] = (),
    ) -> Iterator[Any]:
        """Stream `function` of each block, in order. Parsing and `function` run on the workers' threads.

        The `coded` columns may come as dictionary arrays, whose dictionary may hold a text more than once.
        """
        positions, workers = self._positions(columns), workers or Workers(threads=1)
        wanted, source, turns = self._wanted(positions), None, Semaphore(workers.threads)
        if self._is_large and self._are_few(wanted):
            from oncoweave.core.formats.few_columns_compiled import Cutter

            cutter = Cutter(self.layout.separator, self.width, wanted, self._positions(list(coded)))
            source = few_columns.cut_spans(self.path, self.sheet, cutter.cut, workers, turns)

        def convert(block: tuple[Block, int, int]) -> Any:
            with turns:
                return function(self._parse(*block, positions))

        return workers.map(convert, self._body(source))

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for column in self.columns:
            found.setdefault(name_key(column), []).append(column)
        return found

    @cached_property
    def _is_large(self) -> bool:
        return self.path.stat().st_size >= _COMPILED_FROM_BYTES

    def _wanted(self, positions: list[int]) -> list[int]:
        return sorted({0, *positions, *range(len(self.columns), self.width)})

    def _are_few(self, wanted: list[int]) -> bool:
        return 2 * len(wanted) <= min(self.width, 2 * _WIDE)

    def _positions(self, columns: Sequence[str | int]) -> list[int]:
        for name, count in Counter(column for column in columns if isinstance(column, str) and column).items():
            if count > 1:
                self.find(name)  # refuses a column that the file has twice
        first = {name: at for at, name in reversed(list(enumerate(self.columns)))}
        return [first[column] if isinstance(column, str) else column for column in columns]

    def _body(self, source: Iterator[Block] | None = None) -> Iterator[tuple[Block, int, int]]:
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

    def _check_lines(self, last: int) -> None:
        if last > MAX_LINES:
            raise self.error(f"it has over {MAX_LINES:,} lines, which is the limit.")

    def _parse(self, block: Block, first_line: int, count: int, positions: list[int]) -> Rows:
        if isinstance(block, Cut):
            if rows := self._as_rows(block.columns, first_line, positions):
                return rows
            block = block.text()
        return (
            self._parse_regular(block, first_line, count, positions)
            or self._parse_concatenated(block, first_line, positions)
            or self._parse_irregular(block, first_line, positions)
        )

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


def open_table(path: Path, expect: Collection[str] = (), sheet: str = "") -> Table:
    """Read a table's first lines. Names of columns that it may have, in `expect`, help to find its header.

    Of a workbook with several tables, only the one named `sheet` can be read.
    """
    head = first_lines(path, sheet)
    # Only the columns that are read need be UTF-8: old MAFs have other bytes in their annotations.
    lines = head.decode(errors="replace").split("\n", head.count(b"\n#") + 1000)[:-1]
    layout = choose_layout(lines, expect)
    if layout is None:
        raise InputError(f"{path.name} is empty.")
    if b"\0" in head or "\ufffd" in lines[layout.header_line - 1]:
        decode(head, path)
    widths = Counter(map(len, csv.reader(lines[layout.header_line :][:LINES_FOR_LAYOUT], delimiter=layout.separator)))
    usual = widths.most_common(1)[0][0] if widths else 0
    width = max(usual, len(layout.header) + layout.row_names)
    return Table(path, layout, tuple(lines[: layout.header_line - 1]), width, sheet=sheet)
