"""Early against late mutations (Kumar 2020, section 8.1)."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.formats.cells import is_missing
from oncoweave.core.formats.maf import COLUMNS, Maf
from oncoweave.core.formats.table import open_table
from oncoweave.core.impact import IMPACT_CLASSES, MEDIUM
from oncoweave.passengers.burden.common import (
    NORMAL_95,
    REGIONS,
    NotRunError,
    Outcome,
    need_impact,
    normal_test,
    ratio,
    significant,
    tally,
    with_q_values,
)
from oncoweave.passengers.inputs.clinical import locate_samples
from oncoweave.passengers.inputs.extras import Extras
from oncoweave.passengers.inputs.mutations import CODING
from oncoweave.passengers.inputs.symbols import comparable_symbols
from oncoweave.passengers.study import Study
from oncoweave.passengers.tables import shaped

EARLY, LATE, NEITHER = 0, 1, 2
FEWEST_PER_PHASE = 100

_FEWEST_IN_GROUP = 10


def early_and_late(study: Study, extras: Extras) -> Outcome:
    need_impact(study)
    observed = study.observed
    # On the sex chromosomes, allele frequencies are on another scale.
    usable = (observed["base"] >= 0) & study.axis.autosomal(observed["site"].to_numpy())
    rows = observed.loc[usable, ["patient", "site", "vaf", "category", "impact_class", "gene", "driver"]]
    if path := extras.job.optional("subclones"):
        phase, basis = _by_subclone(path, rows, study, extras), "subclones"
    elif rows["vaf"].notna().any():
        median = rows.groupby("patient")["vaf"].transform("median")
        phase, basis = (
            np.select([rows["vaf"] > median, rows["vaf"] < median], [EARLY, LATE], NEITHER),
            "allele frequency",
        )
    else:
        raise NotRunError("needs --subclones, or t_ref_count and t_alt_count in the variants")
    patient, shape = rows["patient"].to_numpy(), (len(study.patients), 3)
    totals = tally(shape, patient, phase)[:, :NEITHER]
    eligible = totals.min(axis=1) >= FEWEST_PER_PHASE
    reason = f"has under {FEWEST_PER_PHASE} early or late mutations"
    extras.job.ledger.count("untested", "sample", int((~eligible).sum()), reason)
    found = []
    for group, members in _groups(rows, extras).items():
        counts = tally(shape, patient[members], phase[members])[:, :NEITHER]
        for cohort in study.with_pooled:
            kept = eligible[cohort.span]
            if counts[cohort.span][kept].sum() >= _FEWEST_IN_GROUP:
                test = mantel_haenszel(counts[cohort.span][kept], totals[cohort.span][kept])
                found.append({"cohort": cohort.name, "group": group, "basis": basis, "n_tumors": kept.sum()} | test)
    if not found:
        raise NotRunError(f"needs a tumor with {FEWEST_PER_PHASE} early and {FEWEST_PER_PHASE} late mutations")
    columns = "cohort:str group:str basis:str n_tumors:int early:int late:int ratio ratio_low ratio_high p_value"
    table = with_q_values(shaped([pd.DataFrame(found)], columns))
    tests = table[table["group"] != "drivers"]
    return Outcome({"early_late": table}, significant(tests, "Passengers lean early or late", "group", "cohort"))


def _groups(rows: pd.DataFrame, extras: Extras) -> dict[str, NDArray[np.intp]]:
    passenger, coding = ~rows["driver"], rows["category"] == CODING
    groups = {"drivers": np.flatnonzero(rows["driver"])}
    for region, within in zip(REGIONS, (coding, ~coding), strict=True):
        for at, name in enumerate(IMPACT_CLASSES):
            groups[f"{region}, {name} impact"] = np.flatnonzero(passenger & within & (rows["impact_class"] == at))
    higher = np.flatnonzero(passenger & coding & (rows["impact_class"] >= MEDIUM))
    genes = comparable_symbols(rows["gene"].iloc[higher])
    return groups | {
        f"higher impact in {name}": higher[genes.isin(members)] for name, members in extras.categories.items()
    }


def mantel_haenszel(group: NDArray[Any], totals: NDArray[Any]) -> dict[str, float]:
    """The odds of being early in a group against the rest of the same tumor, from (tumors, 2) counts of early and late.

    The interval is that of Robins, Breslow and Greenland.
    """
    (a, b), (c, d), n = group.T.astype(np.float64), (totals - group).T, totals.sum(axis=1).astype(np.float64)
    r, s, p = a * d / n, b * c / n, (a + d) / n
    odds = ratio(r.sum(), s.sum())
    spread = (
        ratio(p @ r, r.sum() ** 2) + ratio(p @ s + (1 - p) @ r, r.sum() * s.sum()) + ratio((1 - p) @ s, s.sum() ** 2)
    )
    margin = np.exp(NORMAL_95 * np.sqrt(spread / 2))
    variance = ((a + b) * (c + d) * (a + c) * (b + d) / (n**2 * (n - 1))).sum()
    return {
        "early": a.sum(),
        "late": b.sum(),
        "ratio": float(odds),
        "ratio_low": float(odds / margin),
        "ratio_high": float(odds * margin),
        "p_value": float(normal_test((r - s).sum(), variance)),
    }


def _by_subclone(path: Path, mutations: pd.DataFrame, study: Study, extras: Extras) -> NDArray[np.int64]:
    """Early subclones have no parent. Late ones have a parent and no child."""
    maf = Maf(open_table(path, expect=(*COLUMNS["sample"], "subclone", "timing")))
    maf.require("sample", "chromosome", "start")
    table, timing = maf.table, maf.table.find("timing")
    extra = [timing] if timing else [table.require("subclone", "cluster", "clone"), table.require("parent")]
    rows = maf.read(["sample", "chromosome", "start"], extra, extras.job.workers)
    first, last = (rows[name].astype("str").str.removesuffix(".0") for name in (extra[0], extra[-1]))
    if timing:
        # PCAWG writes "clonal [early]", "clonal [late]", "clonal [NA]" and "subclonal".
        words = first.str.lower()
        early, late = (
            words.str.fullmatch(r"early|clonal( \[.*\])?").to_numpy(),
            words.isin(["late", "subclonal"]).to_numpy(),
        )
        if len(wrong := first[~(early | late | is_missing(first))]):
            raise table.error(f"{wrong.iloc[0][:60]!r} is not understood. Write early or late.", wrong.index[0], timing)
    else:
        clones, parents = (pd.MultiIndex.from_arrays([rows["sample"], names]) for names in (first, last))
        assigned, orphan = ~is_missing(first), is_missing(last) | (last.isin(["0", "-1"]) & ~parents.isin(clones))
        early, late = orphan & assigned, ~orphan & assigned & ~clones.isin(parents)
    at = locate_samples(study.patients, rows["sample"].cat.categories.tolist(), path.name)
    offsets = study.axis.extents(rows["chromosome"].cat.categories)[0][rows["chromosome"].cat.codes]
    known = {"sample": rows["sample"].cat.codes, "site": offsets + rows["start"] - 1}
    phases = pd.DataFrame(known | {"phase": np.select([early, late], [EARLY, LATE], NEITHER)})[
        offsets >= 0
    ].drop_duplicates()
    phases = phases.drop_duplicates(["sample", "site"], keep=False)  # listed as both early and late
    wanted = pd.DataFrame({"sample": at[mutations["patient"]], "site": mutations["site"]})
    return wanted.merge(phases, how="left")["phase"].fillna(NEITHER).to_numpy(np.int64)
