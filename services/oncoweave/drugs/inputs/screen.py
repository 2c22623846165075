"""Lays a drug screen, long or wide, out as lines by drugs."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats
from oncoweave.core.errors import listing
from oncoweave.core.formats.layout import name_key
from oncoweave.core.formats.table import Table
from oncoweave.core.ledger import Ledger
from oncoweave.core.workers import Workers
from oncoweave.drugs.inputs.covariates import is_covariate, spelled_alike
from oncoweave.drugs.inputs.drug_info import DRUG_COLUMNS, describing_columns, descriptions
from oncoweave.drugs.inputs.identifiers import LineIndex, line_columns

MAX_CELLS = 200_000_000


@dataclass(frozen=True)
class Screen:
    values: Floats  # lines by drugs; NaN where not tested
    errors: Floats  # their standard errors; NaN where unknown
    drugs: pd.DataFrame  # drug, drug_name, target and pathway, sorted by drug


def read_wide(
    table: Table, index: LineIndex, parse: Callable[[pa.Array], Floats], workers: Workers, ledger: Ledger
) -> Screen:
    """Lines are in rows or in columns, wherever more of them are recognized."""
    named = line_columns(table.columns)
    keys = [*named, *(column for column in table.columns if name_key(column) in DRUG_COLUMNS)] or table.columns[:1]
    notes = [
        column
        for at, column in enumerate(table.columns)
        if is_covariate(column) or re.fullmatch(r"lineage_\d", name_key(column)) or not (at or column)
    ]
    labels = list(dict.fromkeys([*keys, *describing_columns(table), *notes]))
    places = [at for at, column in enumerate(table.columns) if column not in labels or (at and not column)]
    rows, values = table.matrix(labels, places, parse, workers)
    header = pd.Series([table.columns[at] for at in places], dtype="str")
    names, lines = index.best_column(rows[keys])
    if ((in_header := index.locate(header.tolist())) >= 0).mean() > (lines >= 0).mean():
        key = table.find(*DRUG_COLUMNS) or keys[0]
        table.unique(rows[key], "drug")
        names, lines, values, drugs = header, in_header, values.T, descriptions(rows, rows[key], table)
    else:
        table.unique(names[(names != "") | (len(keys) == 1)], "line")
        drugs = descriptions(pd.DataFrame(index=header.index), header)
    _account(table, names, lines, ledger)
    order = drugs["drug"].argsort().to_numpy()
    laid_out = _blank(table, index.size, len(drugs))
    laid_out[lines[lines >= 0]] = values[lines >= 0][:, order]
    return Screen(laid_out, np.broadcast_to(np.nan, laid_out.shape), drugs.iloc[order].reset_index(drop=True))


def long_columns(table: Table) -> list[str]:
    """Those that say which line and drug a row of a long table is about."""
    named = line_columns(table.columns) or [table.require("cell_line")]
    others = [table.require(*DRUG_COLUMNS), *describing_columns(table), _screen_column(table)]
    return list(dict.fromkeys([*named, *filter(None, others)]))


def lay_out_long(
    table: Table, rows: pd.DataFrame, values: Floats, errors: Floats, index: LineIndex, ledger: Ledger
) -> Screen:
    """Repeated measurements are averaged, but a drug's different screens stay apart: their doses and assays differ."""
    names, lines = index.best_column(rows[line_columns(rows.columns)])
    _account(table, names, lines, ledger)
    drug = spelled_alike(rows[table.require(*DRUG_COLUMNS)], ledger)
    if len(unnamed := drug.index[drug == ""]):
        raise table.error("the drug has no name. Name it or remove the line.", unnamed[0], str(drug.name))
    if screen := _screen_column(table):
        drug = drug.where(rows[screen].groupby(drug).transform("nunique") == 1, drug + " (" + rows[screen] + ")")
    drugs = descriptions(rows, drug, table).drop_duplicates()
    drugs = drugs.sort_values(list(drugs.columns), ascending=[True, False, False, False]).drop_duplicates("drug")
    means, mean_errors = _blank(table, index.size, len(drugs)), _blank(table, index.size, len(drugs))
    cell = lines * len(drugs) + pd.Index(drugs["drug"]).get_indexer(pd.Index(drug))
    usable = np.flatnonzero((lines >= 0) & ~np.isnan(values))
    usable = usable[np.lexsort((errors[usable], values[usable]))]  # sums then do not depend on the order of the rows
    cells, which, counts = np.unique(cell[usable], return_inverse=True, return_counts=True)
    means.put(cells, np.bincount(which, values[usable]) / counts)
    mean_errors.put(cells, np.sqrt(np.bincount(which, errors[usable] ** 2)) / counts)
    ledger.count("merged", "response", len(usable) - len(cells), "repeats a line and drug: averaged", table.path.name)
    return Screen(means, mean_errors, drugs.reset_index(drop=True))


def _screen_column(table: Table) -> str | None:
    return table.find("dataset", "dataset_version", "screen_id", "screen")


def _blank(table: Table, lines: int, drugs: int) -> Floats:
    if lines * drugs > MAX_CELLS:
        raise table.error(f"{lines:,} lines by {drugs:,} drugs are more than the limit of {MAX_CELLS:,} responses.")
    return np.full((lines, drugs), np.nan)


def _account(table: Table, names: "pd.Series[str]", lines: NDArray[np.intp], ledger: Ledger) -> None:
    file, unmatched, matched = table.path.name, sorted(set(names[lines < 0])), len(np.unique(lines[lines >= 0]))
    if not matched:
        raise table.error(
            f"it names none of the cell lines: it has {listing(unmatched, 3)}. Name them as in the lines' own file, "
            "or give a table with both kinds of name as `samples`."
        )
    ledger.count("read", "line", matched + len(unmatched), source=file)
    ledger.count("used", "line", matched, source=file)
    ledger.name("dropped", "line", unmatched, "not among the lines with alterations, or ambiguous", file)
    if len(unmatched) > matched:
        ledger.warn(f"Only {matched:,} of the {matched + len(unmatched):,} lines in {file} have alterations.", file)
