"""Whether mutation burden explains a pair. Load bins see only the matrix; `burden` sees the whole tumor."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats
from oncoweave.core.cohort import Cohort
from oncoweave.core.formats.pairs import EXPLAINED_BY_BURDEN
from oncoweave.core.random import permutation_within, stream
from oncoweave.core.shuffle import strata_of
from oncoweave.core.workers import Workers
from oncoweave.scoring.design import Design
from oncoweave.scoring.followups.retest import Pairs, Positions, fresh_chains, retest
from oncoweave.scoring.followups.wording import BESIDE_EXPLAINED, HOLDS, HYPERMUTATED_FOLD
from oncoweave.scoring.significance import Ranks

_CHAINS = 10
_PLACEBOS = 8
_BINS_PER_DOUBLING = 2
_LEAST_SHARE = 0.1
_PLACEBO_SDS = 2


def has_burden(cohort: Cohort) -> bool:
    return "burden" in cohort.samples and cohort.samples["burden"].nunique() > 1


def burden_verdicts(
    design: Design, called: Positions, expected: Floats, ranks: Ranks, workers: Workers
) -> pd.DataFrame:
    """A row for each of the `called` pairs, or none if burden is unknown.

    A pair that burden affects takes the rank of its test within burden bins. The q-values are then estimated anew,
    since every false pair that passed has also lowered the bar for the others.
    """
    if not len(called) or not has_burden(design.cohort):
        return pd.DataFrame({"burden_check": pd.array([], "str"), "significant": np.empty(0, bool)})
    pairs = Pairs.of(design).take(called)
    table = within_burden_bins(pairs, expected[called], workers)
    affected, rank = table["burden_matters"].to_numpy(), ranks.rank.copy()
    rank[called[affected]] = np.maximum(rank[called], table["binned_p_value"].to_numpy())[affected]
    q_value = ranks._replace(rank=rank).q_values()[called]
    holds = q_value <= design.parameters.fdr
    verdict = np.select([holds, affected], [HOLDS, EXPLAINED_BY_BURDEN], BESIDE_EXPLAINED)
    return pairs.names().join(table).assign(burden_q_value=q_value, significant=holds, burden_check=verdict)


def within_burden_bins(pairs: Pairs, expected: Floats, workers: Workers) -> pd.DataFrame:
    """Shuffle among tumors of like burden. `expected` is each pair's overlap under the run's null."""
    bins = _bins(pairs.cohort.samples["burden"].to_numpy())
    binned = retest(pairs, fresh_chains(0, _CHAINS), workers, bins)
    deviation = binned.design.overlap - expected
    scale = np.where(deviation == 0, np.inf, deviation)
    share = (binned.expected - expected) / scale
    # Any finer strata pull the expectation toward the observed overlap. That is lost power, and explains nothing.
    matters = share > _LEAST_SHARE
    if matters.any():
        placebo = (_under_random_bins(pairs.take(matters), bins, workers) - expected[matters]) / scale[matters]
        margin = np.maximum(_LEAST_SHARE, _PLACEBO_SDS * placebo.std(axis=0, ddof=1))
        matters[matters] = share[matters] > placebo.mean(axis=0) + margin
    return pd.DataFrame(
        {
            "overlap": binned.design.overlap,
            "expected_overlap": expected,
            "binned_expected_overlap": binned.expected,
            "binned_p_value": np.minimum(1, 2 * binned.tail(deviation > 0)),
            "burden_share": share,
            "burden_matters": matters,
        }
    )


def without_hypermutated(pairs: Pairs, upper: NDArray[np.bool_], workers: Workers) -> pd.DataFrame:
    """Burden may be a count or a rate, so hypermutation is relative to the tumor's type and panel."""
    samples = pairs.cohort.samples
    burden, alike = samples["burden"], [samples[name] for name in ("tumor_type", "panel") if name in samples]
    usual = burden.where(burden > 0).groupby(alike).transform("median")
    hypermutated = (burden > HYPERMUTATED_FOLD * usual).to_numpy()
    rest = retest(pairs.among(~hypermutated), fresh_chains(0, _CHAINS), workers)
    return pd.DataFrame(
        {
            "unknown_burden_samples": int(burden.isna().sum()),
            "hypermutated_samples": int(hypermutated.sum()),
            "nonhypermutated_overlap": rest.design.overlap,
            "nonhypermutated_expected_overlap": rest.expected,
            "nonhypermutated_p_value": np.minimum(1, 2 * rest.tail(upper)),
        }
    )


def _bins(burden: Floats) -> NDArray[np.intp]:
    """Zero and unknown burden each have a bin of their own."""
    with np.errstate(divide="ignore"):
        return np.asarray(pd.factorize(np.floor(_BINS_PER_DOUBLING * np.log2(burden)))[0])


def _under_random_bins(pairs: Pairs, bins: NDArray[np.intp], workers: Workers) -> Floats:
    """The expected overlaps, a row for each way of dealing a stratum's bins out to its samples at random."""
    strata = strata_of(pairs.cohort, pairs.parameters.stratify)

    def expected(number: int) -> Floats:
        random = stream(pairs.parameters.seed, "random burden bins", number)
        dealt = bins[permutation_within(strata, random)]
        return retest(pairs, fresh_chains(1 + number, 1), workers.serial(), dealt).expected

    return np.stack(list(workers.map(expected, range(_PLACEBOS))))
