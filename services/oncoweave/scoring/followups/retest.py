"""Tests chosen pairs again, in part of a cohort or within finer strata."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats
from oncoweave.core.cohort import Cohort
from oncoweave.core.shuffle import Shuffler
from oncoweave.core.workers import Workers
from oncoweave.scoring.design import Design
from oncoweave.scoring.histograms import Histograms
from oncoweave.scoring.margins import margins_of
from oncoweave.scoring.null import null_histograms
from oncoweave.scoring.overlaps import OverlapCounter
from oncoweave.scoring.parameters import ScoreParameters
from oncoweave.scoring.significance import fitted_tail, with_observed

Positions = NDArray[np.intp]

_LEAST_COUNTED_TAIL = 10
_CHAINS_PER_FAMILY = 1 << 20  # more than any run has


@dataclass(frozen=True)
class Pairs:
    """Some pairs of a filtered cohort."""

    cohort: Cohort
    parameters: ScoreParameters
    first: Positions
    second: Positions

    @classmethod
    def of(cls, design: Design) -> "Pairs":
        return cls(design.cohort, design.parameters, design.first, design.second)

    @classmethod
    def named(cls, cohort: Cohort, parameters: ScoreParameters, table: pd.DataFrame) -> "Pairs":
        first, second = (cohort.events.index.get_indexer(pd.Index(table[end])) for end in ("event_1", "event_2"))
        return cls(cohort, parameters, first, second)

    def __len__(self) -> int:
        return len(self.first)

    def take(self, rows: NDArray[Any]) -> "Pairs":
        return Pairs(self.cohort, self.parameters, self.first[rows], self.second[rows])

    def among(self, samples: NDArray[np.bool_]) -> "Pairs":
        return Pairs(self.cohort.select(samples=samples), self.parameters, self.first, self.second)

    def names(self) -> pd.DataFrame:
        events = self.cohort.events.index
        return pd.DataFrame({"event_1": events[self.first], "event_2": events[self.second]})

    def design(self, workers: Workers, within: NDArray[Any] | None = None) -> Design:
        """Nothing is filtered or left untested. `within` labels each sample, and splits the strata further."""
        cohort, stratify = self.cohort, self.parameters.stratify
        if within is not None:
            cohort, stratify = cohort.select(), (*stratify, "\tfiner")  # no user's column has a tab in its name
            cohort.samples = cohort.samples.assign(**{stratify[-1]: within})
        shuffler = Shuffler(cohort, stratify, self.parameters.paper_null)
        counter = OverlapCounter(shuffler.units, np.union1d(self.first, self.second), len(cohort.events))
        cells = counter.cell(self.first, self.second)
        margins = margins_of(shuffler, self.first, self.second, self.parameters, workers)
        overlap = counter.at(shuffler.units.seat)[cells]
        return Design(
            self.parameters, shuffler, counter, self.first, self.second, cells, margins, overlap, pd.DataFrame()
        )


@dataclass(frozen=True)
class Retest:
    design: Design
    null: Histograms
    expected: Floats
    variance: Floats

    @property
    def deviation(self) -> Floats:
        return self.design.overlap - self.expected

    def tail(self, upper: NDArray[np.bool_]) -> Floats:
        """The one-sided p-value. Where few draws are as extreme, that of the fitted distribution."""
        overlap = self.design.overlap
        pooled = with_observed(self.null, overlap)
        counted = draws_beyond(pooled, overlap, upper)
        tail = counted / pooled.draws
        mean, variance = pooled.moments()
        for side in (False, True):
            at = np.flatnonzero((counted < _LEAST_COUNTED_TAIL) & (upper == side))
            tail[at] = fitted_tail(overlap[at], mean[at], variance[at], pooled.high[at], side)
        return tail


def retest(pairs: Pairs, chains: range, workers: Workers, within: NDArray[Any] | None = None) -> Retest:
    """A pair's result does not depend on which others are retested with it."""
    design = pairs.design(workers, within)
    null = null_histograms(design, chains, workers)
    return Retest(design, null, *null.moments())


def fresh_chains(family: int, count: int) -> range:
    """Chains whose random numbers neither the run nor another family uses."""
    start = (family + 1) * _CHAINS_PER_FAMILY
    return range(start, start + count)


def draws_beyond(null: Histograms, overlap: NDArray[Any], upper: NDArray[np.bool_]) -> NDArray[np.int64]:
    """How many of each pair's draws are at least (where `upper`) or at most this overlap."""
    before = np.append(0, np.cumsum(null.counts, dtype=np.int64))
    start, end = null.starts[:-1], null.starts[1:]
    cut = before[np.clip(start + overlap - null.low + ~upper, start, end)]
    return np.asarray(np.where(upper, before[end] - cut, cut - before[start]))
