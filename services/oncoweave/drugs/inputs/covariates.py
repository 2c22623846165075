"""What is known of each line, from its own file and from tables beside it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from oncoweave.core.cohort import ONE_TUMOR_TYPE
from oncoweave.core.errors import InputError, listing
from oncoweave.core.formats import cells
from oncoweave.core.formats.layout import name_key
from oncoweave.core.formats.table import open_table
from oncoweave.core.ledger import Ledger
from oncoweave.core.spellings import respellings, spelling_key
from oncoweave.drugs.inputs import depmap
from oncoweave.drugs.inputs.identifiers import LINE_COLUMNS, LineIndex, line_columns

_MSI_SCORES = ("msiscore", "msi_score")
# Each usual covariate, with the columns that can supply it, the best first.
SPELLINGS = {
    "tumor_type": (
        *("tumor_type", "tumour_type", "tissue_factor", "oncotreelineage", "oncotree_lineage", "lineage", "lineage_1"),
        *("gdsc_tissue_descriptor_1", "gdsc_desc1", "tissue", "cancer_type", "gdsc1"),
    ),
    "msi": ("msi", "msi_factor", "msi_status", "microsatellite_instability_status_(msi)", "mmr", *_MSI_SCORES),
    "medium": ("medium", "media", "media_factor", "screen_medium"),
    "growth": ("growth", "growth_properties", "growth_pattern", "growthpattern", "culture_type"),
}
MSI_FROM_SCORE = 20  # MSIsensor2, as in DepMap's MSIScore

_UNSTABLE = r"1([.,]0+)?(e\+?0+)?|true|yes|y|msi|msi.?h(igh)?|high|unstable|instable|dmmr|deficient"
_STABLE = r"0([.,]0+)?(e\+?0+)?|false|no|n|mss|msi.?s|msi.?l(ow)?|mss.+msi.?l|low|stable|pmmr|proficient"
_MOST_NUMBERED_LEVELS = 10


def is_covariate(column: str) -> bool:
    return any(name_key(column) in names for names in SPELLINGS.values())


def standardized(samples: pd.DataFrame, file: str, ledger: Ledger) -> pd.DataFrame:
    """With each usual covariate that it has under its usual name."""
    samples = samples.copy()
    if "tumor_type" in samples and (samples["tumor_type"] == ONE_TUMOR_TYPE).all():
        samples["tumor_type"] = ""
    filled = {name_key(column): column for column in samples.columns if (samples[column] != "").any()}
    for name, spellings in SPELLINGS.items():
        if column := next((filled[key] for key in spellings if key in filled), None):
            samples[name] = _msi(samples[column], file) if name == "msi" else samples[column]
            ledger.name("renamed", "covariate", [f"{column} as {name}"] * (column != name), "its usual name", file)
    return samples


def with_table(samples: pd.DataFrame, path: Path, ledger: Ledger) -> pd.DataFrame:
    """Add a table's columns. One that the lines already have is replaced only by a column of that very name."""
    table = open_table(path, expect=LINE_COLUMNS, sheet="Cell line details")
    rows = table.read([at for at, column in enumerate(table.columns) if column or not at])
    if len(repeats := rows.columns[rows.columns.duplicated()]):
        raise table.error(f"duplicate columns {listing(repeats)}. Keep one of each.", table.layout.header_line)
    if default := depmap.default_column(table):
        rows = rows[depmap.flags(table, rows[default])]
        rows = rows.mask(rows == "").groupby(table.require("ModelID", "model_id"), as_index=False).first().fillna("")
    keys, lines = LineIndex(samples).best_column(rows[line_columns(rows.columns) or rows.columns[:1]])
    if not (lines >= 0).any():
        problem = f"none of {listing(keys)} is one of the lines, such as {listing(samples.index, 3)}. Name them alike."
        raise table.error(problem, column=str(keys.name))
    table.unique(keys[lines >= 0], "line")
    ledger.name("noted", "line", samples.index.delete(lines[lines >= 0]), "not in this table", path.name)
    rows = rows[lines >= 0].set_axis(samples.index[lines[lines >= 0]]).reindex(samples.index, fill_value="")
    rows = rows.mask(rows.apply(cells.is_missing), "")
    if table.layout.decimal_comma:
        rows = rows.replace(r"^([-+]?\d*),(\d+([eE][-+]?\d+)?)$", r"\1.\2", regex=True)
    stated = set(map(name_key, rows.columns))
    samples = samples.copy()
    for column, values in standardized(rows, path.name, Ledger()).items():
        if column not in samples or (samples[column] == "").all():
            samples[column] = values
        elif name_key(str(column)) in stated:
            samples[column] = values.where(values != "", samples[column])
        else:
            ledger.name("noted", "covariate", [column], "not taken from here: the lines already have it", path.name)
    return samples


def choose_covariates(samples: pd.DataFrame, named: Sequence[str], ledger: Ledger) -> pd.DataFrame:
    """The named columns, else the usual ones: text with NaN where unknown, or numbers."""
    by_key = {name_key(column): column for column in samples.columns} | {
        name: name for name in SPELLINGS if name in samples
    }
    if list(named) == ["none"]:
        return samples[[]]
    if absent := [name for name in named if name_key(name) not in by_key]:
        raise InputError(
            f"covariates: the lines have no {listing(absent)}. They have {listing(samples.columns, 20)}; "
            "give a table of others as `samples`."
        )
    chosen = {}
    for name in sorted(set(map(name_key, named))) or SPELLINGS:
        values = samples[by_key[name]] if name in by_key else pd.Series("", samples.index)
        values = values.mask(values == "")
        if values.nunique() < 2:
            ledger.name("dropped", "covariate", [name], "alike in all lines" if values.nunique() else "not given")
            continue
        if name not in SPELLINGS:
            values = _numbers_or_levels(values, name)
        chosen[name] = values = values if values.dtype.kind == "f" else spelled_alike(values, ledger)
        entered = "as a number" if values.dtype.kind == "f" else f"with {values.nunique()} levels"
        ledger.name("noted", "covariate", [name], f"in the model, {entered}")
        ledger.count("noted", "line", values.isna().sum(), f"{name} is unknown, which counts as a level of its own")
    return pd.DataFrame(chosen, index=samples.index)


def spelled_alike(levels: "pd.Series[str]", ledger: Ledger) -> "pd.Series[str]":
    """Lung, LUNG and "lung." are one level, under the commonest of these spellings."""
    changes = respellings(levels, lambda level: spelling_key(" ".join(level.split())))
    ledger.name("merged", "level", [f"{old} as {new}" for old, new in changes.items()], "another spelling of it")
    return levels.replace(changes)


def _numbers_or_levels(values: pd.Series, name: str) -> pd.Series:
    numbers = pd.to_numeric(values, errors="coerce").astype(np.float64)
    others = values[values.notna() & ~np.isfinite(numbers)]
    if values.nunique() <= _MOST_NUMBERED_LEVELS:
        return values.astype("str")
    if others.empty:
        return numbers
    if 2 * len(others) < values.count() or 2 * values.nunique() > len(values):
        raise InputError(
            f"The covariate {name!r} is neither a few levels nor numbers: it holds {listing(others.unique(), 3)}. "
            "Write numbers plainly, with NA where unknown, or group its values."
        )
    return values


def _msi(values: "pd.Series[str]", file: str) -> "pd.Series[str]":
    if name_key(str(values.name)) in _MSI_SCORES:
        score = pd.to_numeric(values, errors="coerce")
        unstable, stable = score >= MSI_FROM_SCORE, score < MSI_FROM_SCORE
    else:
        unstable, stable = (values.str.fullmatch(words, case=False) for words in (_UNSTABLE, _STABLE))
    unknown = values.str.fullmatch("|unknown|indeterminate|undetermined", case=False)
    if len(strange := values[~(unstable | stable | unknown)]):
        raise InputError(
            f"{file}, column {values.name!r}: {listing(strange.unique(), 3)} is no MSI status. "
            "Write 1 or MSI-H for unstable, 0, MSS or MSI-L for stable, and NA where unknown."
        )
    return pd.Series(np.select([unstable, stable], ["MSI", "MSS"], ""), values.index, "str")
