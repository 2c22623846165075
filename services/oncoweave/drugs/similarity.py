"""Do double-altered lines respond alike, across all drugs? Rank-sum statistics, with p-values from shuffles."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from oncoweave.core.jit import kernel
from oncoweave.core.workers import Workers
from oncoweave.drugs.shuffled import moves_within

MIN_SHARED_DRUGS = 10
MAX_LINES = 5_000
SIGNIFICANCE = 0.05

# Correlations are kept as whole thousandths above -1, so that a histogram ranks them and no sort is needed.
_STEPS = 1000
_UNKNOWN = 2 * _STEPS + 1
_ONE_KNOWN = 1 << 40  # above four rows' sum of ranks, which is under four times MAX_LINES cubed
_LOOKUPS_AT_ONCE = 50_000_000


@dataclass(frozen=True)
class Similarities:
    """Lines by lines."""

    level: NDArray[np.uint16]
    above_background: NDArray[np.int32]  # same-type values below this one, doubled, plus ties; -1 if unknown
    background: int  # the number of same-type values
    types: NDArray[np.int64]  # of each line; -1 if unknown

    def correlations(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> NDArray[np.float64]:
        """The known similarities of these lines to those; within one group of lines, each counts once."""
        levels = self.level[np.ix_(rows, columns)]
        levels = levels[np.triu_indices(len(rows), 1)] if rows is columns else levels.ravel()
        return np.asarray(levels[levels != _UNKNOWN] / _STEPS - 1)


def matthews(sensitive: NDArray[np.float64]) -> NDArray[np.float64]:
    """The correlation of each two lines' calls (1, 0 or NaN) over the drugs that they share.

    NaN with too few drugs; 0 if a line's calls are all alike, as is the convention.
    """
    # Sums of ones are exact in any order, so the result does not depend on the BLAS threads.
    tested, positive = (~np.isnan(sensitive)).astype(np.float32), (sensitive == 1).astype(np.float32)
    shared, own = (tested @ tested.T).astype(np.float64), (positive @ tested.T).astype(np.float64)
    variance = own * (shared - own)
    correlation = (shared * (positive @ positive.T) - own * own.T) / np.sqrt((variance * variance.T).clip(1))
    return np.where(shared >= MIN_SHARED_DRUGS, correlation, np.nan)


def similarities_of(sensitive: NDArray[np.float64], types: NDArray[np.int64]) -> Similarities:
    """Values become quantiles among those of the same two tumor types, so that no type's likeness counts."""
    correlation = matthews(sensitive)
    np.fill_diagonal(correlation, np.nan)
    level = np.nan_to_num(np.rint((correlation + 1) * _STEPS), nan=_UNKNOWN).astype(np.uint16)
    quantile = np.full(level.shape, np.nan)
    members = [np.flatnonzero(types == each) for each in range(types.max(initial=-1) + 1)]
    for at, rows in enumerate(members):
        for columns in members[at:]:
            block = level[np.ix_(rows, columns)]
            counts = np.bincount(block.ravel(), minlength=_UNKNOWN + 1)[:_UNKNOWN]
            middle = np.append((2 * counts.cumsum() - counts) / max(1, 2 * counts.sum()), np.nan)[block]
            quantile[np.ix_(rows, columns)], quantile[np.ix_(columns, rows)] = middle, middle.T
    known = ~np.isnan(quantile)
    background = np.sort(quantile[np.triu(types[:, None] == types, 1) & known])
    distinct, which = np.unique(quantile[known], return_inverse=True)
    above = np.full(level.shape, -1, np.int32)
    above[known] = (background.searchsorted(distinct, "left") + background.searchsorted(distinct, "right"))[which]
    return Similarities(level, above, len(background), types)


def rank_statistics(
    similarities: Similarities, groups: NDArray[np.int8], shuffles: int, seed: int, workers: Workers
) -> NDArray[np.float64]:
    """The chance that a double-double similarity exceeds (0) a double-single one and (1) a same-type one.

    That is the rank-sum statistic over its maximum. `groups` is pairs by lines: 2 for double-altered, 1 for single.
    The result is 2 by pairs by 1 + shuffles, with the lines as they are first. All pairs meet the same shuffles.
    """
    types = similarities.types
    moves = np.vstack([np.arange(len(types)), moves_within(types, shuffles, seed, "drug similarity")]).astype(np.uint16)
    out = np.empty((2, len(groups), 1 + shuffles))
    doubles, carriers = (groups == 2).sum(axis=1), (groups > 0).sum(axis=1)
    steps = (_LOOKUPS_AT_ONCE // (doubles * carriers + 1)).clip(1)
    parts = [
        (pair, slice(at, at + step)) for pair, step in enumerate(steps.tolist()) for at in range(0, len(moves), step)
    ]

    def compute(part: tuple[int, slice]) -> None:
        pair, some = part
        lines = np.concatenate([np.flatnonzero(groups[pair] == 2), np.flatnonzero(groups[pair] == 1)])
        matrices = (similarities.level, similarities.above_background, similarities.background)
        _rank_sums(*matrices, moves[some], lines, int(doubles[pair]), out[0, pair, some], out[1, pair, some])

    for _ in workers.map(compute, parts, "blocks of shuffles"):
        pass
    return out


def shuffle_p_values(statistics: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each value in a row, the share of the row that is at least as large. The real one counts as a shuffle."""
    p_values = np.full(statistics.shape, np.nan)
    for row, out in zip(statistics, p_values, strict=True):
        known = ~np.isnan(row)
        out[known] = (known.sum() - np.sort(row[known]).searchsorted(row[known])) / max(1, known.sum())
    return p_values


@kernel
def _rank_sums(
    level: NDArray[np.uint16],
    above_background: NDArray[np.int32],
    background: int,
    moves: NDArray[np.uint16],
    lines: NDArray[np.int64],
    doubles: int,
    against_single: NDArray[np.float64],
    against_type: NDArray[np.float64],
) -> None:
    """`lines` begins with the double-altered ones."""
    kind = np.zeros(len(level), np.int8)
    among, worth = np.zeros(_UNKNOWN + 1, np.int64), np.zeros(_UNKNOWN + 1, np.int64)
    double, single = np.empty(len(lines) + 1, np.uint16), np.empty(len(lines) + 1, np.uint16)
    for shuffle in range(len(moves)):
        # In rising order, the lines are read from each row in one sweep, which the cache can follow.
        for at in range(len(lines)):
            kind[moves[shuffle, lines[at]]] = 1 + (at < doubles)
        n_double, n_single = 0, 0
        for line in range(len(level)):
            double[n_double], single[n_single] = line, line
            n_double += kind[line] == 2
            n_single += kind[line] == 1
            kind[line] = 0
        above, typed = 0, 0
        for at in range(doubles):
            row, ranks = level[double[at]], above_background[double[at]]
            for other in range(np.uint64(at)):
                among[row[double[other]]] += 1
                value = ranks[double[other]]
                above += max(value, 0)
                typed += value >= 0
        # A double-single similarity is worth twice the double-double ones above it, plus ties, and counts itself.
        n_among = 0
        for step in range(_UNKNOWN - 1, -1, -1):
            worth[step] = 2 * n_among + among[step] + _ONE_KNOWN
            n_among += among[step]
            among[step] = 0
        wins, n_across = 0, 0
        for at in range(0, doubles, 4):
            total = 0
            if at + 4 <= doubles:  # four rows at once wait less for memory
                one, two, three, four = double[at], double[at + 1], double[at + 2], double[at + 3]
                for other in range(np.uint64(n_single)):
                    column = single[other]
                    total += worth[level[one, column]] + worth[level[two, column]]
                    total += worth[level[three, column]] + worth[level[four, column]]
            else:
                for last in range(at, doubles):
                    for other in range(np.uint64(n_single)):
                        total += worth[level[double[last], single[other]]]
            wins += total % _ONE_KNOWN
            n_across += total // _ONE_KNOWN
        against_single[shuffle] = wins / (2.0 * n_among * n_across)
        against_type[shuffle] = above / (2.0 * typed * background)
