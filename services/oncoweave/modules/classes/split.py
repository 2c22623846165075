"""One split of one group of samples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from oncoweave.core.arrays import Floats, Integers
from oncoweave.core.formats.cells import NOT_ASSAYED
from oncoweave.core.workers import Workers
from oncoweave.modules.classes.greedy import greedy_groups
from oncoweave.modules.classes.matrix import Calls, Matrix, neutral_matrix, sums
from oncoweave.modules.classes.refine import refined


@dataclass(frozen=True)
class Split:
    matrix: Matrix
    groups: Integers  # per sample: 0 for the largest group, 1 for the next, ...
    modularity: float

    def counts(self, group: int) -> Floats:
        """Per event."""
        inside = self.groups[self.matrix.sample] == group
        return sums(self.matrix.event[inside], self.matrix.value[inside], len(self.matrix.totals))


def usable_events(calls: Calls, min_frequency: float, min_assayed: float) -> Integers:
    carriers, assayed = (calls == 1).sum(axis=0), (calls != NOT_ASSAYED).sum(axis=0)
    frequent = (carriers > 0) & (carriers / np.maximum(assayed, 1) >= min_frequency)
    return np.flatnonzero(frequent & (assayed / max(len(calls), 1) >= min_assayed))


def best_split(calls: Calls, refine: bool, workers: Workers) -> Split:
    """Split samples that each carry an event."""
    matrix = neutral_matrix(calls)
    groups = _by_size(greedy_groups(matrix, workers))
    if refine:
        groups = _by_size(refined(matrix, groups, workers))
    return Split(matrix, groups, _modularity(matrix, groups))


def _modularity(matrix: Matrix, groups: Integers) -> float:
    counts = sums(pd.factorize(groups[matrix.sample] * len(matrix.totals) + matrix.event)[0], matrix.value)
    return max(0.0, float((counts**2).sum() / matrix.norm - ((sums(groups, matrix.degree) / matrix.norm) ** 2).sum()))


def _by_size(groups: Integers) -> Integers:
    _, first, codes, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((first, -sizes)))[codes]
