"""P-values and false discovery rates.

The observed overlap is pooled with its pair's shuffled ones, and every rule treats all pooled values alike. If the pair
is null they are exchangeable, which is what makes the rules valid, however the values are ranked.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats
from oncoweave.core.jit import kernel
from oncoweave.scoring.histograms import Histograms

# A tail of this many values or fewer is too noisy to rank by its count alone.
FEW = 25


class Ranks(NamedTuple):
    """How extreme each observed overlap is, and how much one shuffled cohort has at each place in the order."""

    p_value: Floats
    rank: Floats
    repeats: NDArray[np.int64]  # the rows that one finding of the pair could fill, along its segments
    null_place: Floats
    null_weights: Floats  # a row for each way of counting

    def places(self) -> Floats:
        return _place(self.rank, self.repeats)

    def weights(self) -> Floats:
        return _weights(self.repeats)

    def q_values(self) -> Floats:
        return q_values(self.places(), self.weights(), self.null_place, self.null_weights)


def _place(rank: Floats, repeats: NDArray[np.int64]) -> Floats:
    """Segments make most of the pairs and few of the findings. Ranked as equals, they would bury the others."""
    return np.asarray(rank * np.sqrt(repeats))


def _weights(repeats: NDArray[np.int64]) -> Floats:
    """Counted by rows, a finding repeated along a segment buys false ones; by findings, false rows are cheap."""
    return np.stack([np.ones(len(repeats)), 1 / repeats])


def with_observed(null: Histograms, overlap: NDArray[np.int64]) -> Histograms:
    return null + Histograms.of_values(len(overlap), np.arange(len(overlap)), overlap)


def ranks_of(pooled: Histograms, overlap: NDArray[np.int64], repeats: NDArray[np.int64]) -> Ranks:
    size = max(1, pooled.draws)
    tail, sides = np.empty(len(pooled), np.int64), np.zeros(len(pooled.counts), np.int8)
    null: list[tuple[Floats, NDArray[np.int64], NDArray[Any]]] = []  # rank, repeats, values
    order = np.argsort(repeats, kind="stable")
    for pairs in np.split(order, np.flatnonzero(np.diff(repeats[order])) + 1):
        by_tail = np.zeros(size + 1, np.int64)
        _tails(pairs, pooled.low, pooled.starts, pooled.counts, overlap, tail, by_tail, sides)
        tails = np.flatnonzero(by_tail)
        null.append((np.minimum(1, 2 * tails / size), repeats[pairs[:1]].repeat(len(tails)), by_tail[tails]))
    p_value = np.minimum(1, 2 * tail / size)

    rank, (mean, variance) = p_value.copy(), pooled.moments()
    for upper, cells in ((False, np.flatnonzero(sides < 0)), (True, np.flatnonzero(sides > 0))):
        pair = np.searchsorted(pooled.starts, cells, "right") - 1
        k = pooled.low[pair] + cells - pooled.starts[pair]
        fitted = fitted_tail(k, mean[pair], variance[pair], pooled.high[pair], upper)
        finer = finer_rank(fitted, np.abs(sides[cells]), size)
        observed = overlap[pair] == k
        rank[pair[observed]] = finer[observed]
        null.append((finer, repeats[pair], pooled.counts[cells]))
    null_rank, null_repeats, values = map(np.concatenate, zip(*null, strict=True))
    return Ranks(p_value, rank, repeats, _place(null_rank, null_repeats), _weights(null_repeats) * (values / size))


def finer_rank(fitted: Floats, tail: NDArray[Any], size: int) -> Floats:
    """Twice the fitted tail, kept within two standard errors of the `tail` values that were counted."""
    root = np.sqrt(tail, dtype=np.float64)
    return np.asarray(2 * np.clip(fitted, (root - 1) ** 2 / size, (root + 1) ** 2 / size))


def q_values(rank: Floats, weights: Floats, null_rank: Floats, null_weights: Floats) -> Floats:
    """Tusher's estimate: the weight that one shuffled cohort has at or below a rank, over the observed weight there.

    The weights have a row for each way of counting, and the worst of them decides.
    """
    levels, level = np.unique(rank, return_inverse=True)
    false = weight_up_to(np.searchsorted(levels, null_rank), null_weights, len(levels))
    rate = (false / weight_up_to(level, weights, len(levels))).max(axis=0)
    # Rounding keeps a rate of exactly 0.1 or 1 from depending on the order of the sums.
    scale = 10.0 ** (10 - np.floor(np.log10(rate)))
    return np.asarray(np.minimum(1, np.minimum.accumulate((np.rint(rate * scale) / scale)[::-1])[::-1])[level])


def weight_up_to(level: NDArray[np.intp], weights: Floats, levels: int) -> Floats:
    return np.stack([np.bincount(level, row, levels)[:levels] for row in weights]).cumsum(axis=1, dtype=np.float64)


def fitted_tail(k: NDArray[Any], mean: Floats, variance: Floats, largest: NDArray[Any], upper: bool) -> Floats:
    """The inclusive tail at k of the binomial with these moments; of the Poisson if the variance is too large."""
    from scipy import special

    tail = np.empty(len(k))
    wide = variance >= mean
    tail[wide] = special.gammainc(k[wide], mean[wide]) if upper else special.gammaincc(k[wide] + 1, mean[wide])
    k, mean = k[~wide], mean[~wide]
    n = np.maximum(mean**2 / (mean - variance[~wide]), largest[~wide])
    tail[~wide] = special.betainc(k, n - k + 1, mean / n) if upper else special.betaincc(k + 1, n - k, mean / n)
    return tail


@kernel
def _tails(
    pairs: NDArray[np.intp],
    low: NDArray[np.int64],
    starts: NDArray[np.int64],
    counts: NDArray[np.uint32],
    overlap: NDArray[np.int64],
    observed_tail: NDArray[np.int64],
    values_by_tail: NDArray[np.int64],
    sides: NDArray[np.int8],
) -> None:
    """Find each pooled value's smaller inclusive tail. One of FEW or less goes into `sides`, negative if lower."""
    size = len(values_by_tail) - 1
    for pair in pairs:
        below = 0
        for at in range(starts[pair], starts[pair + 1]):
            tail = min(below + counts[at], size - below)
            if tail > FEW:
                values_by_tail[tail] += counts[at]
            elif counts[at]:
                sides[at] = tail if tail == size - below else -tail
            if low[pair] + at - starts[pair] == overlap[pair]:
                observed_tail[pair] = tail
            below += counts[at]
