"""How the test behaves on this cohort when the truth is known.

A shuffled copy has the cohort's totals, and so its null: the run's histograms serve every copy.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from oncoweave.core.random import stream
from oncoweave.core.shuffle.chain import BURN_IN_SWEEPS, Chain
from oncoweave.core.workers import Workers
from oncoweave.scoring.design import Design, pair_repeats
from oncoweave.scoring.followups.detectability import least_overlap
from oncoweave.scoring.followups.odds import OverlapLaws
from oncoweave.scoring.histograms import Histograms
from oncoweave.scoring.significance import ranks_of, with_observed

FREQUENCY_BINS = ("under 1%", "1-2%", "2-5%", "5-10%", "10% or more")

_FREQUENCY_EDGES = (0.01, 0.02, 0.05, 0.1)
_PLANTED_PER_KIND = 4
_MOST_PLANTED_SHARE = 0.1


def frequency_bin(frequency: ArrayLike) -> NDArray[np.intp]:
    return np.searchsorted(_FREQUENCY_EDGES, np.asarray(frequency), side="right")


def calibration(
    design: Design, null: Histograms, copies: int, odds_ratio: float, workers: Workers
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each copy, with its false calls; and the recovery of planted pairs by direction and frequency."""
    repeats, margins = pair_repeats(design.cohort.events, design.first, design.second), design.margins
    mean, variance = null.moments()
    frequency = frequency_bin(np.minimum(margins.support_1, margins.support_2) / margins.samples)
    candidates = [np.flatnonzero((frequency == at) & (variance > 0)) for at in range(len(FREQUENCY_BINS))]
    least = least_overlap(null, margins.samples, margins.support_1, margins.support_2)
    most = max(1, int(_MOST_PLANTED_SHARE * len(mean)))

    def called(overlap: NDArray[np.int64]) -> NDArray[np.bool_]:
        return ranks_of(with_observed(null, overlap), overlap, repeats).q_values() <= design.parameters.fdr

    def one_copy(copy: int) -> tuple[list[int], NDArray[np.intp], NDArray[np.bool_]]:
        random = stream(design.parameters.seed, "calibration", copy)
        chain = Chain(design.shuffler, random, workers.serial())
        chain.advance(BURN_IN_SWEEPS)
        overlap = design.counter.at(chain.seat)[design.cells]
        false_calls = int(called(overlap).sum())
        chosen = [random.choice(own, min(len(own), 2 * _PLANTED_PER_KIND), replace=False) for own in candidates]
        at = random.permutation(np.concatenate(chosen))[:most]
        sign = np.where((np.arange(len(at)) + copy) % 2, 1, -1)
        if len(at):
            counts = margins.samples[at], margins.support_1[at], margins.support_2[at]
            laws = OverlapLaws.fitted(*counts, mean[at], variance[at]).tilted(sign * np.log(odds_ratio))
            overlap[at] = np.clip(laws.draw(random), least[at], margins.max_overlap[at])
        passing = called(overlap)
        found = passing[at] & (np.sign(overlap[at] - mean[at]) == sign)
        counted = [copy + 1, false_calls, len(at), int(found.sum()), int(passing.sum() - found.sum())]
        return counted, (sign < 0) * len(FREQUENCY_BINS) + frequency[at], found

    rows, kinds, found = zip(*workers.map(one_copy, range(copies), "shuffled copies"), strict=True)
    columns = ["copy", "false_calls", "planted", "recovered", "false_calls_beside_planted"]
    kind, size = np.concatenate(kinds), 2 * len(FREQUENCY_BINS)
    recovery = pd.DataFrame(
        {
            "direction": np.repeat(["CO", "ME"], len(FREQUENCY_BINS)),
            "rarer_event": FREQUENCY_BINS * 2,
            "planted": np.bincount(kind, minlength=size),
            "recovered": np.bincount(kind[np.concatenate(found)], minlength=size),
        }
    ).query("planted > 0")
    return pd.DataFrame(rows, columns=columns), recovery.assign(recall=recovery["recovered"] / recovery["planted"])
