"""Whether a pair's odds ratio is the same in several groups of tumors.

Both tests condition on the pair's total overlap. So they hold whatever the common odds ratio is, and for pairs that
were chosen for their total. P-values are mid-p, since counts are often small.
"""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats
from oncoweave.core.jit import kernel
from oncoweave.core.random import stream
from oncoweave.core.workers import Workers
from oncoweave.scoring.followups.odds import OverlapLaws
from oncoweave.scoring.followups.retest import Pairs

_MOST_DRAWS = 10_000
_ENOUGH_AS_EXTREME = 100
_TIE = 1e-7
_NEGLIGIBLE = math.log(1e-14)


def heterogeneity(cells: pd.DataFrame, pairs: Pairs, workers: Workers) -> Floats:
    """Zelen's test, by Monte Carlo: how often are overlaps with this total as improbable as the observed ones?

    `cells` has a row for each `pair` and group whose overlap varies, sorted by pair. NaN for a pair with under two.
    """
    p_values = np.full(len(pairs), np.nan)
    cells = cells[cells["pair"].duplicated(keep=False)]
    if cells.empty:
        return p_values
    pair, overlap = cells["pair"].to_numpy(), cells["overlap"].to_numpy()
    laws = _under_common_odds(cells, pair)
    observed = laws.log_weight[laws.starts[:-1] + overlap - laws.overlap[laws.starts[:-1]]]
    likely = laws.log_weight > _NEGLIGIBLE
    log_weight, starts = laws.log_weight[likely], np.append(0, np.cumsum(likely))[laws.starts]
    excess = overlap - laws.overlap[likely][starts[:-1]]
    tested, begin, count = np.unique(pair, return_index=True, return_counts=True)
    for at, own in zip(tested, map(slice, begin, begin + count), strict=True):
        workers.check()
        random = stream(pairs.parameters.seed, "heterogeneity", int(pairs.first[at]), int(pairs.second[at]))
        state = random.integers(2**64, size=1, dtype=np.uint64)
        bounds = starts[own.start : own.stop + 1]
        p_values[at] = _as_improbable(log_weight, bounds, int(excess[own].sum()), observed[own].sum(), state)
    return p_values


def difference(one: pd.DataFrame, other: pd.DataFrame, size: int, workers: Workers) -> pd.DataFrame:
    """Two groups, compared within tumor types: a type's own odds ratio may be anything, if both groups share it.

    The rows of `one` and `other` match, and are sorted by `pair`. The result has a row for each of `size` pairs: the
    first group's overlap, what it would be without a difference, and the two-sided p-value.
    """
    result = np.full((size, 3), np.nan)
    if len(one):
        laws = _under_common_odds(pd.concat([one, other]), np.tile(np.arange(len(one)), 2))
        lowest, overlap = laws.overlap[laws.starts[:-1]], one["overlap"].to_numpy()
        spare = overlap + other["overlap"].to_numpy() - lowest[: len(one)] - lowest[len(one) :]
        tested, begin, count = np.unique(one["pair"].to_numpy(), return_index=True, return_counts=True)
        for at, rows in zip(tested, map(range, begin, begin + count), strict=True):
            workers.check()
            chance, least, seen = np.ones(1), 0, int(overlap[rows].sum())
            for row in rows:
                own, rest = laws.log_weight[laws.span(row)], laws.log_weight[laws.span(row + len(one))]
                k = np.arange(max(0, spare[row] - len(rest) + 1), min(len(own) - 1, spare[row]) + 1)
                least += lowest[row] + k[0]
                if len(k) > 1:
                    weight = own[k] + rest[spare[row] - k]
                    chance = np.convolve(chance, np.exp(weight - weight.max()))
                    chance /= chance.sum()
            place = seen - least
            tail = min(chance[:place].sum(), chance[place + 1 :].sum()) + chance[place] / 2
            result[at] = seen, least + chance @ np.arange(len(chance)), min(1, 2 * tail)
    return pd.DataFrame(result, columns=["compared_overlap", "overlap_if_alike", "p_value"])


def _under_common_odds(cells: pd.DataFrame, family: NDArray[np.intp]) -> OverlapLaws:
    columns = ("n_samples", "support_1", "support_2", "expected_overlap", "variance")
    laws = OverlapLaws.fitted(*(cells[name].to_numpy() for name in columns))
    return laws.with_means(np.bincount(family, cells["overlap"]), family)


@kernel
def _as_improbable(
    log_weight: Floats, starts: NDArray[np.int64], total: int, observed: float, state: NDArray[np.uint64]
) -> float:
    """Draw a value from each law, counted from its lowest, given that they add up to `total`."""
    groups, first = len(starts) - 1, starts[0]
    if total < 0 or total > starts[groups] - first - groups:
        return 1 / (_MOST_DRAWS + 1)
    weight = np.empty(starts[groups] - first)
    for at in range(len(weight)):
        weight[at] = math.exp(log_weight[first + at])
    # ways[g, s] is the chance that the groups before g add up to s.
    ways = np.zeros((groups + 1, total + 1))
    ways[0, 0] = 1
    for group in range(groups):
        for k in range(min(starts[group + 1] - starts[group], total + 1)):
            for before in range(total + 1 - k):
                ways[group + 1, before + k] += ways[group, before] * weight[starts[group] - first + k]

    random = state[0]
    draws = rarer = tied = 0
    while draws < _MOST_DRAWS and rarer + tied < _ENOUGH_AS_EXTREME:
        left, log_chance = total, 0.0
        for group in range(groups - 1, -1, -1):
            random = random * np.uint64(0xD1342543DE82EF95) + np.uint64(1)
            aim = (random >> np.uint64(11)) * 2.0**-53 * ways[group + 1, left]
            chosen = 0
            for k in range(min(starts[group + 1] - starts[group], left + 1)):
                step = ways[group, left - k] * weight[starts[group] - first + k]
                if step > 0:
                    chosen, aim = k, aim - step
                    if aim < 0:
                        break
            left -= chosen
            log_chance += log_weight[starts[group] + chosen]
        draws += 1
        if log_chance < observed - _TIE:
            rarer += 1
        elif log_chance <= observed + _TIE:
            tied += 1
    if tied == draws:
        return 1.0
    return (rarer + tied / 2 + 1) / (draws + 1)
