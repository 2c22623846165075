"""Chooses a table's separator, header row and decimal mark from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

SEPARATORS = ("\t", ";", ",")  # in order of preference

_VALUE = re.compile(r"[-+]?\d*[.,]?\d+(e[-+]?\d+)?|true|false|na|nan|", re.IGNORECASE)
_DECIMAL_POINT = re.compile(r"[-+]?\d*\.\d+(e[-+]?\d+)?", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+(e[-+]?\d+)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_ROWS_LOOKED_AT = 200
_WIDE_ROWS_LOOKED_AT = 24
_CHARACTERS_LOOKED_AT = 500_000
_LONGEST_NUMBER = 100  # characters; the patterns would take quadratic time on an endless cell

csv.field_size_limit(1 << 28)  # above any block, so that an unclosed quotation mark gets its own message


@dataclass(frozen=True)
class Layout:
    separator: str
    header_line: int  # counted from 1
    header: tuple[str, ...]  # as the file has it, without trailing empty cells
    row_names: bool  # the rows begin with a cell that the header lacks, as R writes them
    decimal_comma: bool


def name_key(name: str) -> str:
    """What two spellings of one column name share."""
    return re.sub(r"[\s._-]+", "_", name.strip().lstrip("#").strip().casefold())


def trimmed(cells: Sequence[str]) -> list[str]:
    """The cells without padding, and without the empty ones at the end."""
    stripped = [cell.strip() for cell in cells]
    while stripped and not stripped[-1]:
        stripped.pop()
    return stripped


def is_comment(cells: Sequence[str], width: int) -> bool:
    """A full row that begins with # is data: an identifier may."""
    if cells[0].startswith("#sequenced_samples"):
        return True
    return cells[0].startswith("#") and (len(cells) < width or not any(cells[1:]))


def choose_layout(lines: Sequence[str], expect: Collection[str]) -> Layout | None:
    """None if there is no table. A line that holds one of the `expect`ed column names is the header."""
    numbered = [(number, line) for number, line in enumerate(lines, start=1) if line.strip(' \t;,"')]
    start = next((at for at, (_, line) in enumerate(numbered) if not line.lstrip('"').startswith("#")), 0)
    if not numbered:
        return None
    below = max(_WIDE_ROWS_LOOKED_AT, _CHARACTERS_LOOKED_AT // max(len(line) for _, line in numbered[start:][:20]))
    numbered = numbered[max(0, start - _ROWS_LOOKED_AT) : start + min(below, _ROWS_LOOKED_AT)]
    separator = _choose_separator([line for _, line in numbered if not line.startswith("#")] or [numbered[-1][1]])
    rows = [trimmed(_split(line, separator)) or [""] for _, line in numbered]
    at = _named_header(rows, expect)
    if at is None:
        at = _likely_header(rows)
    header = rows[at]
    body = [row for row in rows[at + 1 :] if not is_comment(row, len(header))]
    longer = sum(len(row) == len(header) + 1 for row in body)
    # An empty last cell is trimmed from some of R's rows, but its separator is still there.
    lengths = {len(_split(line, separator)) for _, line in numbered[at + 1 :] if not line.startswith("#")}
    row_names = 2 * longer > len(body) or (longer > 0 and lengths == {len(header) + 1})
    return Layout(separator, numbered[at][0], tuple(header), row_names, _has_decimal_commas(body, separator))


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _choose_separator(lines: Sequence[str]) -> str:
    def lines_split(separator: str) -> int:
        return sum(separator in line and len(_split(line, separator)) > 1 for line in lines)

    counts = {separator: lines_split(separator) for separator in SEPARATORS}
    # A tab is never part of a cell, so it need not win the count.
    if 2 * counts["\t"] >= len(lines):
        return "\t"
    best = max(SEPARATORS, key=counts.__getitem__)
    if best == "," and 2 * counts[";"] >= len(lines) and _regularity(lines, ";") >= _regularity(lines, ","):
        return ";"  # only a title has commas alone
    return best if 2 * counts[best] >= len(lines) else "\t"


def _regularity(lines: Sequence[str], separator: str) -> int:
    widths = Counter(len(_split(line, separator)) for line in lines)
    return max(count for width, count in widths.items() if width > 1)


def _named_header(rows: Sequence[Sequence[str]], expect: Collection[str]) -> int | None:
    keys = {name_key(name) for name in expect}
    leading = next((at for at, row in enumerate(rows) if not row[0].startswith("#")), len(rows))
    found = {
        at: count
        for at, row in enumerate(rows[: leading + 20] if keys else ())
        if (count := len(keys.intersection(map(name_key, set(row)))))
    }
    plain = [at for at in found if not rows[at][0].startswith("#")]
    if plain:
        return max(plain, key=found.__getitem__)
    return max(found, default=None)


def _likely_header(rows: Sequence[Sequence[str]]) -> int:
    plain = [at for at, row in enumerate(rows) if not row[0].startswith("#")] or [len(rows) - 1]
    width = Counter(len(rows[at]) for at in reversed(plain)).most_common(1)[0][0]
    most_in_title = max(1, min(3, width // 2)) if width > 1 else 0
    at = next((at for at in plain if sum(map(bool, rows[at])) > most_in_title), plain[0])
    # A first line of values has its header just above: one that begins with #, or names a single column.
    values = [cell[:_LONGEST_NUMBER] for cell in rows[at][1:]]
    if at and any(values) and all(map(_VALUE.fullmatch, values)) and len(rows[at - 1]) >= len(values):
        return at - 1
    return at


def _has_decimal_commas(rows: Sequence[Sequence[str]], separator: str) -> bool:
    cells = {cell for row in rows for cell in row if len(cell) <= _LONGEST_NUMBER}
    commas = [cell for cell in cells if _DECIMAL_COMMA.fullmatch(cell)]
    points = [cell for cell in cells if _DECIMAL_POINT.fullmatch(cell)]
    if separator == ";":
        # Where semicolons are written, 1.200 is more often 1200 than 1.2, so it is no proof of decimal points.
        return all(map(_THOUSANDS.fullmatch, points)) or not all(map(_THOUSANDS.fullmatch, commas))
    return not points and not all(map(_THOUSANDS.fullmatch, commas))
