"""Every check of some pairs: the same for the pairs of a run and for one that a user asks about."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from oncoweave.core.cohort import Cohort
from oncoweave.core.formats.pairs import PAIR
from oncoweave.core.workers import Workers
from oncoweave.scoring.followups.burden import has_burden, within_burden_bins, without_hypermutated
from oncoweave.scoring.followups.retest import Pairs
from oncoweave.scoring.followups.scored_run import ScoredRun
from oncoweave.scoring.followups.tumor_types import by_tumor_type
from oncoweave.scoring.histograms import Histograms

_FROM_PAIRS = [
    *(*PAIR, "direction", "n_samples", "support_1", "support_2", "overlap", "expected_overlap"),
    *("p_value", "q_value", "significant", "same_gene", "burden_check"),
]
_FROM_BURDEN = ["binned_expected_overlap", "binned_p_value", "burden_share", "burden_matters"]


class PairChecks(NamedTuple):
    checks: pd.DataFrame  # a row for each pair
    types: pd.DataFrame  # for each pair and tumor type
    nulls: pd.DataFrame  # for each pair and overlap that a shuffle gave


def checked(run: ScoredRun, cohort: Cohort, rows: pd.DataFrame, null: Histograms, workers: Workers) -> PairChecks:
    """`rows` are of the run's pairs.tsv, and `null` has a histogram for each."""
    checks = rows[_FROM_PAIRS].reset_index(drop=True)
    pairs = Pairs.named(cohort, run.parameters, checks)
    direction = checks["direction"].to_numpy(str)
    summary, types = by_tumor_type(pairs, direction, workers)
    checks = checks.join(summary)
    if len(pairs) and has_burden(cohort):
        if (checks["burden_check"] != "").all() and run.has("burden_checks.tsv"):
            binned = checks[PAIR].merge(run.table("burden_checks.tsv"), how="left")
        else:
            binned = within_burden_bins(pairs, checks["expected_overlap"].to_numpy(), workers)
        checks = checks.join(binned[_FROM_BURDEN]).join(without_hypermutated(pairs, direction == "CO", workers))
    pair = np.repeat(np.arange(len(null)), np.diff(null.starts))
    overlap = np.arange(len(pair)) + (null.low - null.starts[:-1])[pair]
    nulls = pairs.take(pair).names().assign(overlap=overlap, shuffles=null.counts.astype(np.int64))
    return PairChecks(checks, types, nulls)
