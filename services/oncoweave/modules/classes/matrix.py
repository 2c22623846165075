"""The matrix that a split sees.

Plain arrays: a tree takes a thousand small splits, and SciPy's sparse matrices would spend more on checks than on work.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats, Integers
from oncoweave.core.formats.cells import NOT_ASSAYED

Calls = NDArray[np.int8]

_FILL_ROUNDS = 30


class Matrix(NamedTuple):
    """The positive cells, sample by sample."""

    sample: Integers
    event: Integers
    value: Floats
    totals: Floats  # per event: the vector d
    degree: Floats  # per sample: its product with d

    @property
    def norm(self) -> float:
        return float((self.totals**2).sum())

    @property
    def bounds(self) -> Integers:
        """Where each sample's cells begin, and where the last ones end."""
        return np.searchsorted(self.sample, np.arange(len(self.degree) + 1))


def sums(index: Integers, values: Floats, length: int = 0) -> Floats:
    return np.asarray(np.bincount(index, values, length), np.float64)


def neutral_matrix(calls: Calls, totals: Floats | None = None) -> Matrix:
    """The calls, with each NA cell set to the value that draws its sample toward no group.

    Modularity sees only the part of a sample's vector that is not a multiple of the event totals. An NA cell gets the
    event's total times the multiple that fits the sample's assayed events, which makes that part zero there. A plain
    0 would gather the samples of a small panel. Without `totals`, they are those of the filled matrix itself.
    """
    n, width = calls.shape
    cells = np.flatnonzero(calls != 0)
    sample = cells // width
    event, value = cells - sample * width, np.ones(len(cells))
    if (missing := calls.ravel()[cells] == NOT_ASSAYED).any():
        value[missing] = _fill((sample[~missing], event[~missing]), (sample[missing], event[missing]), n, width, totals)
        sample, event, value = sample[value > 0], event[value > 0], value[value > 0]
    totals = sums(event, value, width)
    return Matrix(sample, event, value, totals, sums(sample, value * totals[event], n))


def _fill(
    called: tuple[Integers, Integers], missing: tuple[Integers, Integers], n: int, width: int, totals: Floats | None
) -> Floats:
    """The value of each missing cell. Cells are given as their samples and their events."""

    def values(totals: Floats) -> Floats:
        of_missing = totals[missing[1]]
        assayed = (totals**2).sum() - sums(missing[0], of_missing**2, n)
        multiple = sums(called[0], totals[called[1]], n) / np.maximum(assayed, 1)
        # A sample assayed for rare events only has a huge multiple, and no cell may stand for more than a call.
        return np.asarray(np.minimum(multiple[missing[0]] * of_missing, 1))

    if totals is None:
        totals = carriers = np.bincount(called[1], minlength=width).astype(np.float64)
        for _ in range(_FILL_ROUNDS):
            before, totals = totals, carriers + sums(missing[1], values(totals), width)
            if (np.abs(totals - before) <= 1e-4 * totals).all():
                break
    return values(totals)
