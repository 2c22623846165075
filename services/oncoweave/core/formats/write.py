"""The one table writer: tabs, NA for a missing number, TRUE and FALSE, and every digit that a float holds."""

import gzip
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from string import ascii_letters, digits
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from oncoweave.core.formats.cells import FORMULA, NOT_ASSAYED, clean
from oncoweave.core.formats.text import open_bytes

_ROWS_AT_ONCE = 1 << 15
_PLAIN = (ascii_letters + digits + "_.:*?/").encode()
_TYPES = {"b": "bool", "i": "int64", "u": "int64", "f": "float64"}


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write the columns, without the index. A name that ends in .gz is compressed."""
    write_table_blocks([table], path)


def write_table_blocks(blocks: Iterable[pd.DataFrame], path: Path) -> dict[str, str]:
    """Write a table that need not fit in memory, from one or more blocks of rows. Returns its `column_types`."""
    types: dict[str, str] | None = None
    with _create(path) as file:
        for table in blocks:
            if types is None:
                types = column_types(table)
                file.write(_header(list(table.columns)))
            for start in range(0, len(table), _ROWS_AT_ONCE):
                rows = table.iloc[start : start + _ROWS_AT_ONCE]
                file.write(_lines([as_text(pa.array(column)) for _, column in rows.items()]))
    return types or {}


def write_calls(calls: NDArray[np.int8], samples: Sequence[str], events: Sequence[str], path: Path) -> None:
    """Write a matrix of 1, 0 and NOT_ASSAYED, with samples in rows."""
    write_call_blocks([(calls, samples)], events, path)


def write_call_blocks(
    blocks: Iterable[tuple[NDArray[np.int8], Sequence[str]]], events: Sequence[str], path: Path
) -> None:
    """Like `write_calls`, from blocks of rows with their samples."""
    symbols = np.zeros(3, "S2")
    symbols[[0, 1, NOT_ASSAYED]] = b"\t0", b"\t1", b"\t?"
    with _create(path) as file:
        file.write(_header(["sample", *events]))
        for calls, samples in blocks:
            names = as_text(pa.array(samples, pa.string())).cast(pa.binary()).to_pylist()
            for start in range(0, len(names), 1024):
                rows = zip(names[start : start + 1024], symbols[calls[start : start + 1024]], strict=True)
                file.write(b"".join(name + row.tobytes().replace(b"?", b"NA") + b"\n" for name, row in rows))


def column_types(table: pd.DataFrame) -> dict[str, str]:
    """What `read_written` needs to give this table back."""
    return {str(name): _TYPES.get(dtype.kind, "string") for name, dtype in table.dtypes.items()}


def read_written(path: Path, types: Mapping[str, str]) -> pd.DataFrame:
    """Read back a table of `write_table`. Users' files, even those that we wrote, go through `open_table`."""
    with open_bytes(path) as file:  # a MAF has comments above its header
        comments = (
            0 if next(iter(types)).startswith("#") else sum(1 for _ in takewhile(lambda line: line[:1] == b"#", file))
        )
    table = pyarrow.csv.read_csv(
        path,
        pyarrow.csv.ReadOptions(
            column_names=list(types), skip_rows=comments, skip_rows_after_names=1, block_size=1 << 26
        ),
        pyarrow.csv.ParseOptions(delimiter="\t", newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types=types, null_values=["NA"]),
    )
    columns = [clean(column) if column.type == pa.string() else column for column in table.columns]
    frame: pd.DataFrame = pa.table(columns, names=list(types)).to_pandas()
    return frame


@contextmanager
def _create(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        if path.suffix != ".gz":
            yield file
            return
        with gzip.GzipFile("", "wb", compresslevel=2, fileobj=file, mtime=0) as compressed:
            yield compressed


def _header(names: Sequence[Any]) -> bytes:
    return ("\t".join(as_text(pa.array(map(str, names), pa.string())).to_pylist()) + "\n").encode()


def _lines(columns: Sequence[pa.Array]) -> Any:
    rows = pc.binary_join_element_wise(*columns[:-1], pc.binary_join_element_wise(columns[-1], "", "\n"), "\t")
    return rows.buffers()[2][: pc.sum(pc.binary_length(rows)).as_py()]


def as_text(cells: pa.Array) -> pa.Array:
    """The cells as they stand in a file."""
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    if pa.types.is_dictionary(cells.type):
        return as_text(cells.dictionary.cast(pa.string())).take(cells.indices).fill_null("")
    if pa.types.is_boolean(cells.type):
        return pc.if_else(cells, "TRUE", "FALSE").fill_null("NA")
    if pa.types.is_floating(cells.type):
        cells = pc.add(cells, pa.scalar(0, cells.type))  # turns -0 into 0
    if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
        return cells.cast(pa.string()).fill_null("NA")
    if _is_plain(cells := cells.cast(pa.string()).fill_null("")):
        return cells
    encoded = pc.dictionary_encode(cells)
    text = pc.utf8_trim_whitespace(encoded.dictionary)
    # A negative number in a column of text is no formula, and other programs must still be able to read it.
    guarded = pc.replace_substring_regex(text, f"^({FORMULA})", r"'\1")
    text = pc.if_else(pc.match_substring_regex(text, r"^-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"), text, guarded)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    # A spreadsheet that splits at commas or semicolons would find a formula after one, unless the cell is quoted.
    needs_quotes = pc.match_substring_regex(text, r'["\t\r\n]|[,;]\s*[=+\-@]')
    return pc.if_else(needs_quotes, quoted, text).take(encoded.indices)


def _is_plain(cells: pa.Array) -> bool:
    """One look at all the bytes, which spares most columns the search of each cell."""
    if not len(cells):
        return True
    offsets = np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1, 4 * cells.offset)
    data = bytes(memoryview(cells.buffers()[2] or b"")[offsets[0] : offsets[-1]])
    if data.translate(None, _PLAIN + b"=+-@',") or (b"," in data and re.search(rb",[=+\-@]", data)):
        return False
    # One character alone is no formula.
    initials = np.frombuffer(data, np.uint8)[offsets[:-1][np.diff(offsets) > 1] - offsets[0]].tobytes()
    return not initials.translate(None, _PLAIN)
