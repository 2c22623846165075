"""Reads responses, on a scale where lower means more sensitive, and users' own calls of sensitivity."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oncoweave.core.arrays import Floats
from oncoweave.core.errors import InputError
from oncoweave.core.formats import cells
from oncoweave.core.formats.layout import name_key
from oncoweave.core.formats.table import Table, open_table
from oncoweave.core.ledger import Ledger
from oncoweave.core.workers import Workers
from oncoweave.drugs.inputs.drug_info import DRUG_COLUMNS
from oncoweave.drugs.inputs.identifiers import LINE_COLUMNS, LineIndex, line_columns
from oncoweave.drugs.inputs.screen import Screen, lay_out_long, long_columns, read_wide

MEASURE_NAMES = {"ln_ic50": "ln IC50", "ic50": "ln IC50", "auc": "AUC", "other": "response"}

# The columns of a long table, the preferred first, with what they hold. "auto" leaves that to the values.
_VALUES = {
    **dict.fromkeys(("ln_ic50", "lnic50", "log_ic50"), "ln_ic50"),
    "ic50_published": "ic50",
    **dict.fromkeys(("auc_published", "auc"), "auc"),
    **dict.fromkeys(("ic50", "response", "value"), "auto"),
}
_ERRORS = ("ln_ic50_se", "ln_ic50_error", "standard_error", "std_error", "se", "error")
_CALLS = ("sensitive", "call", "response", "value")
_LARGEST = 1e12


def read_response(path: Path, index: LineIndex, measure: str, workers: Workers, ledger: Ledger) -> tuple[Screen, str]:
    """The screen, and what it measures: a key of MEASURE_NAMES. IC50 is turned into its natural logarithm."""
    table = open_table(path, expect=(*LINE_COLUMNS, *DRUG_COLUMNS))
    if not _is_long(table):
        screen = read_wide(table, index, table.parse_numbers, workers, ledger)
        values, measure = _on_scale(screen.values, measure, table, ledger)
        return replace(screen, values=values), measure
    column, error, verified = _value_column(table, measure), table.find(*_ERRORS), table.find("passed_str_profiling")
    ic50 = table.find("ic50") if measure == "auto" and _VALUES.get(name_key(column)) != "ln_ic50" else None
    rows = table.read(
        list(dict.fromkeys([*long_columns(table), column, *filter(None, [error, ic50, verified])])), workers
    )
    if verified:
        failed = rows[verified].str.lower().isin(["false", "no", "0"])
        ledger.count("dropped", "response", failed.sum(), "the line's identity failed PRISM's STR profiling", path.name)
        rows = rows[~failed]
    # GDSC's website heads ln IC50 "IC50"; a concentration is never negative.
    if ic50 and (table.numbers(rows[ic50]) < 0).any():
        column, measure = ic50, "ln_ic50"
    elif measure == "auto":
        measure = "ic50" if column == ic50 else _VALUES.get(name_key(column), "auto")
    values = table.numbers(rows[column])
    ledger.count("noted", "input", 1, f"The responses are those of the column {column}.", path.name)
    errors = np.abs(table.numbers(rows[error])) if error else np.full(len(rows), np.nan)
    scaled, measure = _on_scale(values, measure, table, ledger)
    unit = np.exp(scaled) if measure == "ic50" else 1
    errors = np.where(errors / _LARGEST < unit, errors, np.nan) / unit
    return lay_out_long(table, rows, scaled, errors, index, ledger), measure


def read_calls(path: Path, index: LineIndex, workers: Workers, ledger: Ledger) -> Floats:
    """Lines by drugs: 1 for sensitive, 0 for resistant, and NaN where unknown or where repeats disagree."""
    table = open_table(path, expect=(*LINE_COLUMNS, *DRUG_COLUMNS))
    if not _is_long(table):
        return read_wide(table, index, _parse_calls, workers, ledger).values
    column = table.require(*_CALLS)
    rows = table.read([*long_columns(table), column], workers)
    calls = table.parsed(rows[column], _parse_calls)
    means = lay_out_long(table, rows, calls, np.zeros(len(rows)), index, ledger).values
    return np.where((means == 0) | (means == 1), means, np.nan)


def _is_long(table: Table) -> bool:
    return bool(table.find(*DRUG_COLUMNS) and (line_columns(table.columns) or table.find(*_VALUES)))


def _value_column(table: Table, measure: str) -> str:
    names = [name for name, holds in _VALUES.items() if measure in ("auto", holds) or holds == "auto"]
    if measure in ("auc", "other"):
        names.remove("ic50")
    others = [column for column in table.columns if column not in long_columns(table)]
    unnamed = len(others) == 1 and measure != "auto" and name_key(others[0]) not in _VALUES
    return others[0] if unnamed else table.require(*names)


def _on_scale(values: Floats, measure: str, table: Table, ledger: Ledger) -> tuple[Floats, str]:
    file, known = table.path.name, values[np.isfinite(values)]
    if not len(known):
        raise InputError(f"{file} holds no response of any of the lines.")
    if measure == "auto":
        measure = _guess(known, file)
        ledger.assume(f"By their range, the responses are {MEASURE_NAMES[measure]}. If not, set `measure`.", file)
    if measure == "ic50" and known.min() < 0:
        raise InputError(f"{file} holds negative values, so they are no IC50s. If they are logs, set measure ln_ic50.")
    if measure != "ic50" and np.abs(known).max() > _LARGEST:
        raise InputError(f"{file} holds a response beyond {_LARGEST:g}. Write NA for a curve that could not be fitted.")
    unusable = np.isinf(values) | ((values == 0) & (measure == "ic50"))
    ledger.count("masked", "response", unusable.sum(), "infinite, or an IC50 of 0", file)
    values = np.where(unusable, np.nan, values)
    return np.log(values) if measure == "ic50" else values, measure


def _guess(values: Floats, file: str) -> str:
    low, middle, high = np.percentile(values, [25, 50, 99])
    if values.min() < 0:
        return "ln_ic50"
    if high > 30 or (high > 2 and high > 20 * low) or high > 20 * middle:
        raise InputError(
            f"{file}: no response is negative, and they reach {values.max():.3g}, so they may be concentrations. "
            "Set measure to ic50 to take their logarithm, or to ln_ic50, auc or other to use them as they are."
        )
    return "auc" if high <= 2 else "ln_ic50"


def _parse_calls(text: pa.Array) -> Floats:
    for word, digit in ((r"s(ensitive)?", "1"), (r"r(esistant)?", "0")):
        text = pc.replace_substring_regex(text, rf"(?i)^\s*{word}\s*$", digit)
    calls = cells.calls(text)
    return np.where(calls == cells.NOT_ASSAYED, np.nan, calls)
