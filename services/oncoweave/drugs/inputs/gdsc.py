"""GDSC's genetic features: the wide table of gdsctools and Iorio 2016, or the long one of its website."""

import re
import unicodedata

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.cohort import Cohort
from oncoweave.core.events import split_name
from oncoweave.core.formats import cells
from oncoweave.core.formats.layout import name_key
from oncoweave.core.formats.table import Table
from oncoweave.drugs.inputs.covariates import is_covariate
from oncoweave.drugs.inputs.identifiers import line_columns

_FUSIONS = {"BCR-ABL_mut": "BCR,ABL1", "EWSR1-FLI1_mut": "EWSR1,FLI1", "EWSR1-X_mut": "EWSR1"}  # named as mutations
_DIRECTIONS = {"gain": "AMP", "loss": "DEL"}


def is_long(table: Table) -> bool:
    return bool(table.find("genetic_feature") and table.find("is_mutated"))


def is_wide(table: Table) -> bool:
    """Any matrix that carries GDSC's identifier or regions, or covariates beside its calls."""
    regions = any(column.startswith(("gain_cna", "loss_cna")) for column in table.columns)
    return regions or bool(table.find("cosmic_id")) or any(map(_describes_line, table.columns))


def read_wide(table: Table) -> Cohort:
    named = line_columns(table.columns) or table.columns[:1]
    if _describes_line(named[0]):
        table.require("cosmic_id")
    labels = [*named, *(column for column in table.columns if _describes_line(column))]
    features = [at for at, column in enumerate(table.columns) if column not in labels and (at or column)]
    samples, calls = table.matrix(labels, features, cells.calls)
    table.unique(samples[named[0]], "line")
    names = [table.columns[at] for at in features]
    return _cohort(calls, samples, named[0], [_event(name) for name in names], table)


def read_long(table: Table) -> Cohort:
    named = line_columns(table.columns) or [table.require("cosmic_id")]
    labels = [*named, *filter(_describes_line, table.columns)]
    feature, call = table.require("genetic_feature"), table.require("is_mutated")
    details = [table.find("recurrent_gain_loss"), table.find("genes_in_segment")]
    rows = table.read([*labels, feature, call, *filter(None, details)])
    values = table.parsed(rows[call], cells.calls)
    line, feature_at = pd.factorize(rows[named[0]])[0], pd.factorize(rows[feature])[0]
    if rows.empty:
        raise table.error("there are no values below the header.")
    table.check_cells(int(line.max() + 1) * int(feature_at.max() + 1))
    calls = np.full((line.max() + 1, feature_at.max() + 1), cells.NOT_ASSAYED, np.int8)
    calls[line, feature_at] = values
    if len(clashes := rows.index[calls[line, feature_at] != values]):
        raise table.error("another row gives this line and feature a different call. Keep one.", clashes[0], call)
    first = rows.drop_duplicates(feature)
    described = (first[column] if column else [""] * len(first) for column in (feature, *details))
    events = [_event(*each) for each in zip(*described, strict=True)]
    return _cohort(calls, rows.drop_duplicates(named[0])[labels], named[0], events, table)


def _describes_line(column: str) -> bool:
    return is_covariate(column) or name_key(column).endswith("_factor")


def _event(name: str, direction: str = "", genes: str = "") -> tuple[str, str, str]:
    """A feature's name, class and genes, as in `TP53_mut` and `loss_cnaPANCAN144_(BNC2,CDKN2A)`."""
    if name in _FUSIONS:
        return name, "FUSION", _FUSIONS[name]
    kind = "METH" if name.endswith("_HypMET") else _DIRECTIONS.get(direction.lower()) or split_name(name)[0] or "MUT"
    listed = ",".join(re.findall(r"\(([^()]*[A-Za-z][^()]*)\)", unicodedata.normalize("NFKC", name)))
    # GDSC follows COSMIC, where MLL2 was KMT2D. Elsewhere it has also meant KMT2B.
    return name, _DIRECTIONS.get(kind.lower(), kind), "KMT2D" if name == "MLL2_mut" else genes or listed


def _cohort(
    calls: NDArray[np.int8], samples: pd.DataFrame, key: str, events: list[tuple[str, str, str]], table: Table
) -> Cohort:
    samples = samples.drop(
        columns=[column for column in samples.columns if column != key and name_key(column) == "sample"]
    )
    samples = samples.rename(columns={key: "sample"})
    if "tumor_type" not in map(name_key, samples.columns):
        samples["tumor_type"] = ""
    described = pd.DataFrame(events, columns=["event", "class", "genes"])
    files = dict.fromkeys(("gam", "samples", "events"), table.path.name)
    return Cohort.from_calls(calls, samples["sample"], described["event"], samples, described, files)
