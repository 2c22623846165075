"""Moves single samples between groups while modularity rises."""

import numpy as np

from oncoweave.core.arrays import Floats, Integers
from oncoweave.core.jit import kernel
from oncoweave.core.workers import Workers
from oncoweave.modules.classes.matrix import Matrix, sums

# Only a matrix that falls apart into tiny pieces has more groups, and a move costs time in proportion to their number.
_MOST_GROUPS = 256


def refined(matrix: Matrix, groups: Integers, workers: Workers) -> Integers:
    """`groups` are numbered by falling size. On return, no sample gains by moving to another of the largest ones."""
    labels, width = groups.copy(), len(matrix.totals)
    movable = min(int(groups.max()) + 1, _MOST_GROUPS)
    cell = matrix.event * (movable + 1) + np.minimum(groups, movable)[matrix.sample]
    counts = sums(cell, matrix.value, width * (movable + 1)).reshape(width, movable + 1)
    group_degree = sums(groups, matrix.degree)[:movable]
    lists = matrix.bounds, matrix.event, matrix.value
    while _sweep(*lists, matrix.degree, matrix.norm, labels, counts, group_degree):
        workers.check()
    return labels


@kernel
def _sweep(
    bounds: Integers,
    events: Integers,
    values: Floats,
    degree: Floats,
    norm: float,
    labels: Integers,
    counts: Floats,
    group_degree: Floats,
) -> int:
    """Offer each sample one move, and return how many moved. `counts` is events by groups."""
    moved = 0
    for sample in range(len(labels)):
        home = labels[sample]
        if home >= len(group_degree):
            continue
        group_degree[home] -= degree[sample]
        for at in range(bounds[sample], bounds[sample + 1]):
            counts[events[at], home] -= values[at]
        best, best_gain = home, -np.inf
        for group in range(len(group_degree)):
            product = 0.0
            for at in range(bounds[sample], bounds[sample + 1]):
                product += values[at] * counts[events[at], group]
            gain = product - degree[sample] * group_degree[group] / norm
            if group == home:
                gain += 1e-7  # rounding must not move a sample back and forth
            if gain > best_gain:
                best, best_gain = group, gain
        moved += best != home
        labels[sample] = best
        group_degree[best] += degree[sample]
        for at in range(bounds[sample], bounds[sample + 1]):
            counts[events[at], best] += values[at]
    return moved
