"""The one table reader. Every cell is text until the caller asks for a number."""

import csv
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from oncoweave.core.errors import InputError, listing
from oncoweave.core.formats import cells as cell_values
from oncoweave.core.formats.body import WIDE, Body, Rows
from oncoweave.core.formats.few_columns import Block
from oncoweave.core.formats.head import LINES_FOR_LAYOUT, first_lines
from oncoweave.core.formats.layout import Layout, choose_layout, name_key
from oncoweave.core.formats.short_cells import read_short_cells
from oncoweave.core.formats.text import decode
from oncoweave.core.workers import Workers

MAX_MATRIX_CELLS = 2_000_000_000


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
        return self.parsed(cells, self.parse_numbers)

    def parsed(self, cells: "pd.Series[str]", parse: Callable[[pa.Array], NDArray[Any]]) -> NDArray[Any]:
        """A column from `read` through a function such as those of `formats.cells`. A bad cell's place is named."""
        try:
            return parse(pa.array(cells, pa.string()))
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

    def holds_numbers(self, column: int) -> bool:
        """Judged by the first block of rows."""
        try:
            self.parse_numbers(next(self.blocks([column])).columns[0])
        except (cell_values.BadCellError, StopIteration):
            return False
        return True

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
            if at_end and not keep and len(values) >= WIDE and isinstance(block[0], bytes):
                short = read_short_cells(block[0], self.layout.separator.encode(), leading, len(values), parse)
                if short and self.layout.header[0] not in short[0][0].to_pylist():
                    lines = np.arange(block[1], block[1] + block[2])
                    return labelled(lines, [short[0][at] for at in positions]), short[1], len(lines)
            lines, columns = self._body.parse(*block, [*positions, *values])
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
        for part in (workers or Workers(threads=1)).map(convert, self._body.blocks()):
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
        return self._body.map(function, positions, self._positions(list(coded)), workers)

    @cached_property
    def _body(self) -> Body:
        return Body(
            self.path, self.sheet, self.layout, self.columns, self.width, self.fewest_cells, self.comments, self.error
        )

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for column in self.columns:
            found.setdefault(name_key(column), []).append(column)
        return found

    def _positions(self, columns: Sequence[str | int]) -> list[int]:
        for name, count in Counter(column for column in columns if isinstance(column, str) and column).items():
            if count > 1:
                self.find(name)  # refuses a column that the file has twice
        first = {name: at for at, name in reversed(list(enumerate(self.columns)))}
        return [first[column] if isinstance(column, str) else column for column in columns]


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
