"""Reads what is known of each patient."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.barcodes import Joiner
from oncoweave.core.errors import InputError, listing
from oncoweave.core.formats.cells import is_missing
from oncoweave.core.formats.maf import COLUMNS
from oncoweave.core.formats.table import Table, open_table
from oncoweave.core.ledger import Ledger

_DONOR = (*COLUMNS["patient"], "donor", "bcr_patient_barcode")
_COHORT = (*COLUMNS["tumor_type"], "histology_abbreviation")
_AGE = ("donor_age_at_diagnosis", "age_at_diagnosis", "age_at_initial_pathologic_diagnosis", "age")
_STATUS = ("donor_vital_status", "vital_status", "os_status", "overall_survival_status", "dead")
# A survival time, and the follow-up times that are in the same unit.
_TIMES = {
    "donor_survival_time": ("donor_interval_of_last_followup",),
    "days_to_death": ("days_to_last_followup", "days_to_last_follow_up"),
    "os_months": (),
    "os_time": (),
    "survival_time": ("last_followup", "last_follow_up"),
}
_MSI = ("msi", "msi_status", "microsatellite_status")
_DEAD = dict.fromkeys(("deceased", "dead", "1", "1:deceased", "true", "yes"), 1.0)
_DEAD |= dict.fromkeys(("alive", "living", "0", "0:living", "false", "no"), 0.0)
_UNSTABLE = dict.fromkeys(("msi", "msi-h", "msi-high", "instable", "unstable", "1", "true", "yes"), 1.0)
_UNSTABLE |= dict.fromkeys(("mss", "msi-l", "msi-low", "stable", "0", "false", "no"), 0.0)
_UNDECIDED = ("unknown", "not reported", "indeterminate")


def read_clinical(path: Path, samples: pd.DataFrame, ledger: Ledger) -> pd.DataFrame:
    """For each of `samples` (`sample`, `donor`): `donor`, `cohort`, `age`, `dead`, `time` and `msi`; NaN if unknown."""
    table = open_table(path, expect=(*COLUMNS["sample"], *_DONOR))
    donor = table.find(*_DONOR)
    key = table.find(*COLUMNS["sample"]) or donor or table.require("sample")
    time = next((name for name, others in _TIMES.items() if table.find(name, *others)), "survival_time")
    found = {"donor": donor, "cohort": table.find(*_COHORT), "age": table.find(*_AGE), "dead": table.find(*_STATUS)}
    found |= {"time": table.find(time), "follow_up": table.find(*_TIMES[time]), "msi": table.find(*_MSI)}
    rows = table.read(list(dict.fromkeys([key, *filter(None, found.values())])))
    table.unique(rows[key], "sample")

    def cells(name: str) -> "pd.Series[str]":
        return rows[column] if (column := found[name]) else pd.Series("", rows.index, "str")

    def amounts(name: str) -> NDArray[np.float64]:
        values = table.numbers(cells(name))
        return np.where(np.isfinite(values) & (values >= 0), values, np.nan)

    facts = pd.DataFrame({name: cells(name).mask(is_missing(cells(name))) for name in ("donor", "cohort")})
    facts["age"], facts["dead"] = amounts("age"), _words(table, cells("dead"), _DEAD, "alive or deceased")
    facts["time"] = np.where(np.isnan(amounts("time")), amounts("follow_up"), amounts("time"))
    facts["msi"] = _words(table, cells("msi"), _UNSTABLE, "MSI or MSS")
    at = locate_samples(samples, rows[key].tolist(), path.name)
    ledger.count("noted", "sample", int((at < 0).sum()), "has no clinical data", path.name)
    return facts.reset_index(drop=True).reindex(at).set_axis(samples.index)


def locate_samples(samples: pd.DataFrame, names: Sequence[str], file: str) -> NDArray[np.intp]:
    """Each sample's place among `names`, under its own name or else its donor's; -1 if it has none."""
    if repeats := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{file}: duplicate samples {listing(repeats)}. Keep one of each.")
    own = samples["sample"].tolist()
    joiner = Joiner([own, names])
    at = pd.Index(joiner.keys(names)).get_indexer(pd.Index(joiner.keys(own)))
    at = np.where(at >= 0, at, pd.Index(names).get_indexer(pd.Index(samples["donor"])))
    if (at < 0).all():
        raise InputError(
            f"{file} has none of the samples: it has {listing(names, 3)}, not {listing(own, 3)}. Name them alike."
        )
    return at


def _words(table: Table, cells: "pd.Series[str]", meanings: Mapping[str, float], wanted: str) -> NDArray[np.float64]:
    words = cells.str.lower().str.removesuffix(".0")
    values = words.map(meanings).to_numpy(np.float64)
    if len(wrong := cells[np.isnan(values) & ~is_missing(cells) & ~words.isin(_UNDECIDED)]):
        raise table.error(f"{wrong.iloc[0][:60]!r} is not understood. Write {wanted}.", wrong.index[0], str(cells.name))
    return np.asarray(values, np.float64)
