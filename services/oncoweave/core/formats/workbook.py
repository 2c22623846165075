"""Turns the one table of an xlsx workbook into tab-separated text."""

import csv
import io
import re
import zipfile
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError

from oncoweave.core.errors import InputError

MAX_BYTES = 1 << 30  # unpacked, with each shared text counted wherever a cell uses it
MAX_CELLS = 50_000_000  # in the rectangle around a sheet's cells; python-calamine stops at twice that

_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]")
_SHARED_CELL = re.compile(rb"""t=["']s["'][^<]{0,200}<(?:\w+:)?v>(\d{1,9})<""")


def sheet_as_text(path: Path, wanted: str) -> bytes:
    if _unpacked_size(path) > MAX_BYTES:
        raise InputError(f"{path.name} unpacks to over {MAX_BYTES >> 30} GiB. Save it as a text table.")
    try:
        rows = _rows(path, wanted)
    except CalamineError as error:
        if "Cell limit" not in str(error):
            raise
        raise _too_large(path) from None
    if header := next((row for row in rows if any(row)), None):  # people wrap long headings
        header[:] = [" ".join(cell.split()) if isinstance(cell, str) and "\n" in cell else cell for cell in header]
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_as_shown, row) for row in rows)
    return text.getvalue().encode()


def _unpacked_size(path: Path) -> int:
    """The library copies a shared text into each of its cells, and aborts the process if memory runs out."""
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        if (size := sum(member.file_size for member in members)) > MAX_BYTES:
            return size
        shared = b"".join(archive.read(each) for each in members if each.filename.lower().endswith("sharedstrings.xml"))
        lengths = dict(enumerate(map(len, _SHARED_TEXT.split(shared)[1:])))
        if size * max(lengths.values(), default=0) > 20 * MAX_BYTES:  # a cell takes 20 bytes of XML or more
            cells = (cell for member in members for cell in _SHARED_CELL.finditer(archive.read(member)))
            size += sum(lengths.get(int(cell[1]), 0) for cell in cells)
    return size


def _rows(path: Path, wanted: str) -> list[list[Any]]:
    """With an empty one for each above the table, so that a line's number is its row's."""
    with CalamineWorkbook.from_path(path) as workbook:
        names, tables, notes = [wanted] if wanted in workbook.sheet_names else workbook.sheet_names, {}, None
        for name in names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.height * sheet.width > MAX_CELLS:
                raise _too_large(path)
            # A sheet of one column or one row, beside a larger one, holds notes.
            if min(sheet.height, sheet.width) > 1:
                tables[name] = sheet
            elif notes is None or sheet.height > notes.height:
                notes = sheet
            if len(tables) > 1:
                raise InputError(f"{path.name} has several sheets ({', '.join(names)}). Save the right one on its own.")
        chosen = next(iter(tables.values()), notes)
        if chosen is None or chosen.start is None:
            return []
        return [*([] for _ in range(chosen.start[0])), *chosen.to_python(preserve_errors=True)]


def _too_large(path: Path) -> InputError:
    remedy = "Delete any stray cell far from the table, or save it as a text table."
    return InputError(f"{path.name} spans over {MAX_CELLS:,} cells, which is the limit. {remedy}")


def _as_shown(cell: Any) -> Any:
    """An error such as #DIV/0! stays one, as in a text table, and is not taken for an empty cell."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return cell.value if isinstance(cell, CellError) else cell
