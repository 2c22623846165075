"""Weighted mutual information (wMI), and the paper's test of it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats
from oncoweave.core.jit import kernel
from oncoweave.core.workers import Workers
from oncoweave.scoring.histograms import Histograms
from oncoweave.scoring.margins import Margins
from oncoweave.scoring.significance import q_values

_BACKGROUND_QUANTILE = 0.75
_TIE_SCALE = 1e13  # values that agree to 13 decimals are tied
_PAIRS_PER_CALL = 20_000


class Information(NamedTuple):
    wmi: Floats
    background: Floats
    p_value: Floats
    q_value: Floats


def information_test(
    pooled: Histograms, overlap: NDArray[np.int64], margins: Margins, pair_class: NDArray[np.intp], workers: Workers
) -> Information:
    """The q-values are estimated within each pair class."""
    size = pooled.draws
    wmi, background, q_value = np.empty((3, len(pooled)))
    at_least = np.empty(len(pooled), np.int64)
    window = pooled.low, pooled.starts, pooled.counts
    table = margins.support_1, margins.support_2, margins.weighted_samples
    widest = int(np.diff(pooled.starts).max(initial=0))

    def measure(pairs: NDArray[np.intp]) -> NDArray[np.int64]:
        values_by_rank = np.zeros(size + 1, np.int64)
        _measure(pairs, *window, *table, overlap, widest, wmi, background, at_least, values_by_rank)
        return values_by_rank

    for kind in np.flatnonzero(np.bincount(pair_class)):
        pairs = np.flatnonzero(pair_class == kind)
        chunks = (pairs[start : start + _PAIRS_PER_CALL] for start in range(0, len(pairs), _PAIRS_PER_CALL))
        values_by_rank = sum(workers.map(measure, chunks), np.zeros(size + 1))
        ranks = np.arange(size + 1) / size
        q_value[pairs] = q_values(ranks[at_least[pairs]], np.ones((1, len(pairs))), ranks, values_by_rank[None] / size)
    return Information(wmi, background, at_least / size, q_value)


@kernel
def mutual_information(k: int, a: int, b: int, n: int) -> float:
    """In bits, of two events with a and b carriers among n samples, k of which have both."""
    total = 0.0
    for cell, row, column in ((k, a, b), (a - k, a, n - b), (b - k, n - a, b), (n - a - b + k, n - a, n - b)):
        if cell > 0:
            total += cell * math.log2(cell * n / (row * column))
    return max(0.0, total / n)


@kernel
def _measure(
    pairs: NDArray[np.intp],
    low: NDArray[np.int64],
    starts: NDArray[np.int64],
    counts: NDArray[np.uint32],
    support_1: NDArray[np.int64],
    support_2: NDArray[np.int64],
    samples: NDArray[np.int64],
    overlap: NDArray[np.int64],
    widest: int,
    wmi: Floats,
    background: Floats,
    at_least: NDArray[np.int64],
    values_by_rank: NDArray[np.int64],
) -> None:
    """Walk each pair's pooled values from the largest wMI down; a value's rank is how many are at least as large.

    wMI is convex in the overlap, so the largest one left is always at an end of the window.
    """
    value = np.empty(widest)
    draws = len(values_by_rank) - 2
    position = (1 - _BACKGROUND_QUANTILE) * (draws - 1)  # among the draws, from the largest
    before = int(position)
    for pair in pairs:
        start, width, observed = starts[pair], starts[pair + 1] - starts[pair], overlap[pair] - low[pair]
        for at in range(width):
            value[at] = mutual_information(low[pair] + at, support_1[pair], support_2[pair], samples[pair])
        wmi[pair] = value[observed]
        left, right = 0, width - 1
        passed = draws_passed = tied = 0
        level, larger, smaller = -1.0, 0.0, 0.0
        while left <= right:
            if value[left] >= value[right]:
                at, left = left, left + 1
            else:
                at, right = right, right - 1
            rounded = np.rint(value[at] * _TIE_SCALE)
            if rounded != level:
                values_by_rank[passed] += tied
                level, tied = rounded, 0
            tied += counts[start + at]
            passed += counts[start + at]
            if rounded >= np.rint(value[observed] * _TIE_SCALE):
                at_least[pair] = passed
            if draws_passed <= before:
                larger = value[at]
            if draws_passed <= before + 1:
                smaller = value[at]
            draws_passed += counts[start + at] - (at == observed)
        values_by_rank[passed] += tied
        background[pair] = larger + (position - before) * (smaller - larger)
