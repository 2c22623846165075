"""What the burden analyses share."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtr, bdtrc, ndtr

from oncoweave.core.arrays import Floats
from oncoweave.core.fdr import benjamini_hochberg
from oncoweave.core.formats.bundle import Bundle
from oncoweave.passengers.inputs.mutations import CODING
from oncoweave.passengers.study import NOT_WHOLE_GENOME, PatientGroup, Study

REGIONS = ("coding", "noncoding")
NORMAL_95 = 1.959964
HEADLINE_FDR = 0.01  # strict, since a dozen analyses each have a chance at a headline


class NotRunError(Exception):
    """An analysis lacks an input, or has too little of it. The message says what it needs."""


class Outcome(NamedTuple):
    tables: dict[str, pd.DataFrame]
    finding: str = ""


def passengers(mutations: pd.DataFrame, *columns: str, where: Any = True) -> pd.DataFrame:
    chosen = np.asarray(~mutations["driver"] & where, np.bool_)
    return mutations.loc[chosen, ["patient", *columns]]


def scored(mutations: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The passenger SNVs with an impact, and their `region`: an index into REGIONS."""
    where = (mutations["impact_class"] >= 0) & (mutations["base"] >= 0)
    rows = passengers(mutations, "category", "impact_class", *columns, where=where)
    return rows.assign(region=(rows.pop("category") != CODING).astype(np.int8))


def need_impact(study: Study) -> None:
    if not (study.observed["impact_class"] >= 0).any():
        raise NotRunError("needs impact scores: annotate the variants")


def need_conservation(study: Study) -> None:
    if study.observed["conservation"].isna().all():
        raise NotRunError("needs a conservation track in the reference bundle")


def need_bundle(study: Study) -> Bundle:
    if not study.axis.bundle:
        raise NotRunError("needs --reference")
    return study.axis.bundle


def comparable(study: Study) -> list[PatientGroup]:
    """The cohorts that can be set against a null set."""
    if not (cohorts := [cohort for cohort in study.with_pooled if cohort.name not in study.targeted]):
        raise NotRunError(NOT_WHOLE_GENOME)
    return cohorts


def tally(shape: Sequence[int], *indexes: Any, weights: Any = None) -> NDArray[Any]:
    """How many rows (or how much weight) fall into each cell of an array."""
    cells = np.ravel_multi_index(tuple(np.asarray(index, np.intp) for index in indexes), tuple(shape))
    return np.bincount(cells, weights, minlength=int(np.prod(shape))).reshape(shape)


def ratio(above: ArrayLike, below: ArrayLike) -> Floats:
    """NaN where `below` is zero."""
    return np.asarray(above / np.where(np.asarray(below) != 0, below, np.nan), np.float64)


def count_test(observed: ArrayLike, null: ArrayLike, share: ArrayLike = 0.5) -> Floats:
    """Two-sided exact test of two counts, of whose sum `observed` should be this `share`. Both are random."""
    observed, total = np.asarray(observed, np.int64), np.asarray(np.add(observed, null), np.int64)
    return np.asarray(np.minimum(2 * np.minimum(bdtr(observed, total, share), bdtrc(observed - 1, total, share)), 1))


def normal_test(excess: ArrayLike, variance: ArrayLike) -> Floats:
    return np.asarray(2 * ndtr(-ratio(np.abs(excess), np.sqrt(np.maximum(variance, 0)))))


def with_q_values(table: pd.DataFrame, *within: str) -> pd.DataFrame:
    p_values = table.groupby(list(within))["p_value"] if within else table["p_value"].groupby(np.zeros(len(table)))
    return table.assign(q_value=p_values.transform(benjamini_hochberg))


def significant(table: pd.DataFrame, what: str, *labels: str) -> str:
    """A sentence on the rows that pass HEADLINE_FDR, or nothing."""
    if (found := table[table["q_value"] <= HEADLINE_FDR]).empty:
        return ""
    best = found.sort_values("p_value", kind="stable").iloc[0]
    name = ", ".join(str(best[label]) for label in labels)
    count = f"{len(found):,} of {table['q_value'].count():,} tests"
    return f"{what} in {count}; most clearly for {name} (q = {best['q_value']:.2g})."
