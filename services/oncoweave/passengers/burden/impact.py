"""The impact of passengers, by cohort and by tumor (Kumar 2020, sections 3.2, 4.2 and 7.3)."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr

from oncoweave.core.arrays import Floats
from oncoweave.core.impact import HIGH, IMPACT_CLASSES, MEDIUM
from oncoweave.passengers.burden.common import (
    REGIONS,
    NotRunError,
    Outcome,
    need_impact,
    ratio,
    scored,
    significant,
    tally,
    with_q_values,
)
from oncoweave.passengers.inputs.extras import Extras
from oncoweave.passengers.study import Study
from oncoweave.passengers.tables import shaped

HIGH_STRUCTURAL_IMPACT = 0.85

_BINS_PER_UNIT, _BINS = 10, 81  # the last holds everything from 8
_SMOOTHING = 1.5  # bins
_PROMINENCE = 1.0  # in the square root of a smoothed count, whose noise is about 0.2 at any height
_FEWEST_TUMORS = 10
_FEWEST_IN_GROUP = 3


def impact_distribution(study: Study, extras: Extras) -> Outcome:
    from scipy.ndimage import gaussian_filter1d

    need_impact(study)
    observed, twins = (_histograms(study, rows) for rows in (study.observed, study.twins))
    bins, modes = [], []
    for cohort in study.with_pooled:
        for at, region in enumerate(REGIONS):
            counts, labels = observed[cohort.span, at].sum(axis=0), {"cohort": cohort.name, "region": region}
            table = pd.DataFrame(labels | {"impact": np.arange(_BINS) / _BINS_PER_UNIT, "observed": counts})
            bins.append(table.assign(null=twins[cohort.span, at].sum(axis=0)).query("observed + null > 0"))
            smooth = gaussian_filter1d(counts.astype(np.float64), _SMOOTHING, mode="constant")
            modes.append(table.iloc[_peaks(np.sqrt(smooth))])
    return Outcome(
        {
            "impact_distribution": shaped(bins, "cohort:str region:str impact observed:int null:int"),
            "impact_modes": shaped(modes, "cohort:str region:str impact observed:int"),
        }
    )


def _histograms(study: Study, mutations: pd.DataFrame) -> NDArray[Any]:
    rows = scored(mutations, "impact")
    bins = np.clip(np.rint(rows["impact"] * _BINS_PER_UNIT), 0, _BINS - 1)
    return tally((len(study.patients), len(REGIONS), _BINS), rows["patient"], rows["region"], bins)


def _peaks(heights: Floats) -> list[int]:
    """The maxima that are parted by a deep enough valley from every higher point."""
    padded, found = np.pad(heights, 1), []
    for at in range(1, len(padded) - 1):
        # Of equal heights the first counts as the higher.
        left, right = np.flatnonzero(padded[:at] >= padded[at]), np.flatnonzero(padded[at:] > padded[at])
        before, after = (
            padded[left[-1] if len(left) else 0 : at + 1],
            padded[at : at + right[0] if len(right) else None],
        )
        if padded[at] - max(before.min(), after.min()) >= _PROMINENCE:
            found.append(at - 1)
    return found


def class_counts(study: Study, mutations: pd.DataFrame) -> NDArray[Any]:
    """Passenger SNVs: (patients, regions, impact classes)."""
    rows = scored(mutations)
    shape = len(study.patients), len(REGIONS), len(IMPACT_CLASSES)
    return tally(shape, rows["patient"], rows["region"], rows["impact_class"])


def higher_share(study: Study, mutations: pd.DataFrame) -> Floats:
    """Of each patient's non-coding passenger SNVs, the share with medium or high impact."""
    counts = class_counts(study, mutations)[:, REGIONS.index("noncoding")]
    return ratio(counts[:, MEDIUM:].sum(axis=1), counts.sum(axis=1))


def impact_against_burden(study: Study, extras: Extras) -> Outcome:
    """The twins have each tumor's signatures and no selection, so their correlation is what signatures alone give."""
    need_impact(study)
    shares = pd.DataFrame({"share": higher_share(study, study.observed), "null": higher_share(study, study.twins)})
    shares["burden"] = study.patients["passengers"]
    rows = []
    for cohort in study.cohorts:
        known = shares[cohort.span].dropna()
        if len(known) >= _FEWEST_TUMORS and known["share"].nunique() > 1 and known["burden"].nunique() > 1:
            found = known.rank().corr()["burden"]
            p_value = trend_test(known["burden"], known["share"])
            rows.append((cohort.name, len(known), found["share"], found["null"], p_value))
    if not rows:
        raise NotRunError(f"needs a cohort of {_FEWEST_TUMORS} tumors, some with passengers of medium or high impact")
    table = with_q_values(
        pd.DataFrame(rows, columns=["cohort", "n_tumors", "correlation", "null_correlation", "p_value"])
    )
    return Outcome(
        {"impact_burden": table}, significant(table, "The share of higher impact changes with burden", "cohort")
    )


def trend_test(burdens: pd.Series, shares: pd.Series) -> float:
    """The p-value of a trend in the mean share along the ranks of the burden, with a sandwich variance.

    Spearman's test would not do: tumors with few mutations mostly have a share of zero, and thus a low rank, even if
    the expected share is constant.
    """
    ranks = burdens.rank()
    terms = burdens * (ranks - np.average(ranks, weights=burdens)) * (shares - np.average(shares, weights=burdens))
    return float(2 * stdtr(len(burdens) - 2, -ratio(abs(terms.sum()), np.sqrt((terms**2).sum()))))


def microsatellite_instability(study: Study, extras: Extras) -> Outcome:
    from scipy.stats import mannwhitneyu

    if study.patients["msi"].isna().all():
        raise NotRunError("needs --samples with a column msi")
    need_impact(study)
    tumors = study.patients[["msi"]].assign(share=higher_share(study, study.observed))
    rows = []
    for cohort in study.cohorts:
        known = tumors[cohort.span].dropna()
        unstable, stable = (known["share"][known["msi"] == value] for value in (1, 0))
        if min(len(unstable), len(stable)) >= _FEWEST_IN_GROUP:
            p_value = mannwhitneyu(unstable, stable).pvalue if known["share"].nunique() > 1 else 1.0
            rows.append((cohort.name, len(unstable), len(stable), unstable.median(), stable.median(), p_value))
    if not rows:
        raise NotRunError(f"needs a cohort with {_FEWEST_IN_GROUP} MSI and {_FEWEST_IN_GROUP} MSS tumors")
    table = with_q_values(pd.DataFrame(rows, columns=["cohort", "n_msi", "n_mss", "msi_share", "mss_share", "p_value"]))
    return Outcome({"impact_msi": table}, significant(table, "MSI and MSS tumors differ in impact", "cohort"))


def structural_against_point(study: Study, extras: Extras) -> Outcome:
    """Half a count is added to each side, since many tumors have none of one kind."""
    if extras.structural is None or extras.structural["impact"].isna().all():
        raise NotRunError("needs --structural, and --germline to score it against")
    need_impact(study)
    snvs = class_counts(study, study.observed)[:, :, HIGH].sum(axis=1)
    high = extras.structural[extras.structural["impact"] > HIGH_STRUCTURAL_IMPACT]
    assayed = np.isin(np.arange(len(snvs)), extras.structural["patient"])
    parts = []
    for kind in ("DEL", "DUP"):
        counts = np.bincount(high["patient"][high["type"] == kind], minlength=len(snvs))
        tumors = study.patients[["cohort"]].assign(svs=counts, snvs=snvs, ratio=np.log2((counts + 0.5) / (snvs + 0.5)))
        summary = (
            tumors[assayed]
            .groupby("cohort", as_index=False)
            .agg(
                n_tumors=("svs", "size"),
                high_impact_structural=("svs", "sum"),
                high_impact_snvs=("snvs", "sum"),
                log2_ratio=("ratio", "mean"),
                standard_error=("ratio", "sem"),
            )
        )
        parts.append(summary.assign(type=kind))
    columns = (
        "cohort:str type:str n_tumors:int high_impact_structural:int high_impact_snvs:int log2_ratio standard_error"
    )
    return Outcome({"impact_structural": shaped(parts, columns)})
