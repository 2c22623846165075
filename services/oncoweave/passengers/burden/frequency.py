"""Allele frequencies against impact and conservation (Kumar 2020, sections 8.2 and 8.3)."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats
from oncoweave.core.cancer_genes import cancer_genes
from oncoweave.core.formats.bundle import Intervals
from oncoweave.core.formats.maf import COLUMNS
from oncoweave.core.formats.table import open_table
from oncoweave.core.impact import IMPACT_CLASSES, LOW
from oncoweave.core.random import stream
from oncoweave.passengers.burden.common import (
    REGIONS,
    NotRunError,
    Outcome,
    need_conservation,
    need_impact,
    normal_test,
    passengers,
    ratio,
    scored,
    significant,
    with_q_values,
)
from oncoweave.passengers.inputs.clinical import locate_samples
from oncoweave.passengers.inputs.extras import Extras
from oncoweave.passengers.inputs.symbols import comparable_symbol
from oncoweave.passengers.study import Study
from oncoweave.passengers.tables import shaped

CONSERVATION_BINS = 30

_NORMAL_SCALE = 1.4826  # makes the median absolute deviation of a normal distribution its standard deviation
_FEWEST_MUTATIONS = 5
_FEWEST_TUMORS = 5
_FEWEST_TO_CORRELATE = 30
_LEAST_LOG_RATIO = 0.2


def _need_frequencies(study: Study) -> None:
    if study.observed["vaf"].isna().all():
        raise NotRunError("needs t_ref_count and t_alt_count in the variants")


def math_score(frequencies: Floats) -> float:
    """Mutant-allele tumor heterogeneity (Mroz and Rocco 2013)."""
    median = np.median(frequencies)
    return float(ratio(100 * _NORMAL_SCALE * np.median(np.abs(frequencies - median)), median))


def heterogeneity(study: Study, extras: Extras) -> Outcome:
    """MATH comes out low for a handful of mutations, so each class is set against as many of low impact."""
    from scipy.stats import wilcoxon

    _need_frequencies(study)
    need_impact(study)
    rows = scored(study.observed, "vaf").dropna()
    values, found = rows["vaf"].to_numpy(np.float64), []
    groups: dict[Any, Floats] = {
        key: values[members] for key, members in rows.groupby(["patient", "region", "impact_class"]).indices.items()
    }
    for (patient, region, level), own in groups.items():
        if len(own) >= _FEWEST_MUTATIONS:
            low, difference = groups.get((patient, region, LOW), own[:0]), np.nan
            if level != LOW and (size := min(len(own), len(low))) >= _FEWEST_MUTATIONS:
                random = stream(extras.job.parameters.seed, "MATH", int(patient), int(region), int(level))
                higher, lower = (math_score(random.choice(side, size, replace=False)) for side in (own, low))
                difference = higher - lower
            found.append((patient, REGIONS[region], IMPACT_CLASSES[level], len(own), math_score(own), difference))
    if not found:
        raise NotRunError(f"needs a tumor with {_FEWEST_MUTATIONS} allele frequencies in one impact class")
    scores = pd.DataFrame(
        found, columns=["patient", "region", "impact_class", "mutations", "math", "difference_from_low"]
    )
    tests = []
    for cohort in study.with_pooled:
        for (region, level), part in cohort.rows(scores).dropna().groupby(["region", "impact_class"]):
            if np.count_nonzero(differences := part["difference_from_low"].round(4)) >= _FEWEST_TUMORS:
                labels = {"cohort": cohort.name, "region": region, "impact_class": level, "n_tumors": len(part)}
                p_value = wilcoxon(differences, method="auto" if len(part) > 13 else "approx").pvalue
                tests.append(labels | {"median_difference": differences.median(), "p_value": p_value})
    scores = study.patients[["cohort", "sample"]].iloc[scores.pop("patient")].reset_index(drop=True).join(scores)
    columns = "cohort:str region:str impact_class:str n_tumors:int median_difference p_value"
    table = with_q_values(shaped([pd.DataFrame(tests)], columns))
    finding = significant(table, "Heterogeneity differs from that of low impact", "region", "impact_class", "cohort")
    return Outcome({"math_scores": scores, "math_tests": table}, finding)


def frequency_against_conservation(study: Study, extras: Extras) -> Outcome:
    """The paper correlates the means of the bins. The test is on the mutations, each against its own tumor's mean."""
    _need_frequencies(study)
    need_conservation(study)
    observed = study.observed
    usable = (observed["base"] >= 0) & study.axis.autosomal(observed["site"].to_numpy())
    rows = passengers(observed, "site", "gene", "vaf", "conservation", where=usable).dropna()
    rows = rows[~_in_copy_number_change(rows, study, extras)].astype({"vaf": np.float64, "conservation": np.float64})
    if len(rows) < _FEWEST_TO_CORRELATE or rows["conservation"].nunique() < 2:
        raise NotRunError(f"needs {_FEWEST_TO_CORRELATE} passengers with allele frequency and varying conservation")
    edges = np.linspace(rows["conservation"].min(), rows["conservation"].max(), CONSERVATION_BINS + 1)
    rows["bin"] = np.searchsorted(edges[1:-1], rows["conservation"], "right")
    known = set(cancer_genes().index) | {
        comparable_symbol(gene) for gene in observed["gene"][observed["driver"]].unique()
    }
    in_known = np.array([bool(gene) and comparable_symbol(gene) in known for gene in rows["gene"].cat.categories])
    in_known = in_known[rows.pop("gene").cat.codes]
    bins, tests = [], []
    for group, members in (("cancer genes", rows[in_known]), ("other", rows[~in_known])):
        for cohort in study.with_pooled:
            if len(part := cohort.rows(members)) >= _FEWEST_TO_CORRELATE:
                labels: dict[str, Any] = {"cohort": cohort.name, "group": group}
                means = part.groupby("bin")["vaf"].agg(mutations="size", mean_vaf="mean")
                means["conservation"] = ((edges[:-1] + edges[1:]) / 2)[means.index]
                bins.append(means.assign(**labels))
                within = part[["vaf", "conservation"]] - part.groupby("patient")[["vaf", "conservation"]].transform(
                    "mean"
                )
                correlation = _correlation(within["vaf"], within["conservation"])
                p_value = normal_test(correlation, ratio(1, len(part) - part["patient"].nunique()))
                labels |= {
                    "mutations": len(part),
                    "bin_correlation": _correlation(means["mean_vaf"], means["conservation"]),
                }
                tests.append(labels | {"correlation": correlation, "p_value": float(p_value)})
    table = with_q_values(
        shaped([pd.DataFrame(tests)], "cohort:str group:str mutations:int bin_correlation correlation p_value")
    )
    return Outcome(
        {
            "vaf_conservation": shaped(bins, "cohort:str group:str conservation mutations:int mean_vaf"),
            "vaf_correlation": table,
        },
        significant(table, "Allele frequency follows conservation", "group", "cohort"),
    )


def _correlation(first: pd.Series, second: pd.Series) -> float:
    first, second = ((side - side.mean()).round(12) for side in (first, second))
    return float(ratio((first * second).sum(), np.sqrt((first**2).sum() * (second**2).sum())))


def _in_copy_number_change(rows: pd.DataFrame, study: Study, extras: Extras) -> NDArray[np.bool_]:
    parts = [] if extras.structural is None else [extras.structural.query("type in ('DEL', 'DUP') and start >= 0")]
    if path := extras.job.optional("segments"):
        parts.append(_read_changes(path, study))
    sites, found = rows["site"].to_numpy(), np.zeros(len(rows), np.bool_)
    if not parts:
        extras.job.ledger.assume(
            "With no --segments or --structural, allele frequencies are taken to be from diploid regions."
        )
        return found
    starts = np.searchsorted(rows["patient"], np.arange(len(study.patients) + 1))
    for _, changes in pd.concat(parts).groupby("patient"):
        patient = changes["patient"].iloc[0]
        own = slice(starts[patient], starts[patient + 1])
        found[own] = Intervals.of(changes["start"].to_numpy(), changes["end"].to_numpy()).overlaps(
            sites[own], sites[own] + 1
        )
    return found


def _read_changes(path: Path, study: Study) -> pd.DataFrame:
    """The segments whose total copy number is not 2, or whose log2 ratio is beyond 0.2."""
    table = open_table(path, expect=(*COLUMNS["sample"], "chrom", "chromosome"))
    copies = table.find("total_cn", "copy_number", "total_copy_number", "tcn")
    rows = table.read(
        [
            table.require(*COLUMNS["sample"], "id"),
            table.require(*COLUMNS["chromosome"]),
            table.require("start", "loc.start", "start_position"),
            table.require("end", "loc.end", "end_position"),
            copies or table.require("seg.mean", "segment_mean", "log2"),
        ]
    )
    start, end = (table.whole_numbers(rows.iloc[:, at]) for at in (2, 3))
    value = table.numbers(rows.iloc[:, 4])
    if len(wrong := rows.index[~((start >= 0) & (start <= end) & (end < 2**32))]):
        raise table.error("the start or end is missing, or they are out of order. Correct them.", wrong[0])
    changed = np.abs(value - 2) >= 0.5 if copies else np.abs(value) > _LEAST_LOG_RATIO
    codes, names = pd.factorize(rows.iloc[:, 0])
    patients = pd.DataFrame({"code": locate_samples(study.patients, names.tolist(), path.name)}).reset_index(
        names="patient"
    )
    placed = study.axis.intervals(
        rows.iloc[changed, 1], start[changed].astype(np.int64) - 1, end[changed].astype(np.int64)
    )
    return pd.DataFrame({"code": codes[changed][placed.label], "start": placed.start, "end": placed.end}).merge(
        patients
    )
