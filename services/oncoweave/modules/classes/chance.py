"""The modularity that the greedy search finds in noise."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr

from oncoweave.core.arrays import Floats
from oncoweave.core.cohort import Cohort
from oncoweave.core.random import stream
from oncoweave.core.shuffle import strata_of
from oncoweave.core.workers import Workers
from oncoweave.modules.classes.borders import Borders, shuffled_within
from oncoweave.modules.classes.split import best_split
from oncoweave.modules.steps import ClassesParameters

# Fewer samples give the search more noise to fit, so shuffling a subsample errs on the safe side.
_MOST_SAMPLES = 10_000
# Samples with scattered NA cells could never move if each pattern were a stratum.
_SMALLEST_PANEL = 10
# Most splits are plainly real or plainly not after this many.
_FIRST_SHUFFLES = 10


class Chance(NamedTuple):
    shuffles: int = 0
    mean: float = np.nan
    sd: float = np.nan
    highest: float = np.nan
    p_value: float = np.nan  # extrapolated: good for a verdict, but not to quote


def split_by_chance(
    group: Cohort,
    borders: Borders,
    modularity: float,
    path: tuple[int, ...],
    parameters: ClassesParameters,
    workers: Workers,
) -> Chance:
    """Compare a split with those of matrices with the same totals, whose samples would all be in this class too."""
    panels = _panels(group)

    def shuffled_modularity(index: int) -> float:
        random = stream(parameters.seed, "class shuffle", index, *path)
        part = group.calls, panels, borders
        if len(panels) > _MOST_SAMPLES:
            rows = np.sort(random.choice(len(panels), _MOST_SAMPLES, replace=False))
            part = group.calls[rows], panels[rows], borders.select(rows)
        return best_split(shuffled_within(*part, random, workers), parameters.refines, workers).modularity

    values = list(workers.map(shuffled_modularity, range(min(parameters.permutations, _FIRST_SHUFFLES)), "shuffles"))
    if parameters.alpha / 100 < _compare(modularity, np.array(values)).p_value < max(0.2, parameters.alpha):
        values += workers.map(shuffled_modularity, range(len(values), parameters.permutations), "shuffles")
    return _compare(modularity, np.array(values))


def _compare(modularity: float, values: Floats) -> Chance:
    mean, sd = values.mean(), values.std(ddof=1)
    # Student's prediction interval reaches small p-values with few shuffles; a shuffle that does as well overrules it.
    excess = (modularity - mean) / max(sd * np.sqrt(1 + 1 / len(values)), 1e-12)
    p_value = stdtr(len(values) - 1, -excess)
    if matched := np.count_nonzero(values >= modularity - 1e-12):
        p_value = max(p_value, (1 + matched) / (1 + len(values)))
    return Chance(len(values), float(mean), float(sd), float(values.max()), float(p_value))


def _panels(group: Cohort) -> NDArray[np.intp]:
    """Classes may well follow tumor types, so only gene panels hold calls in place."""
    plain = group.with_calls(group.calls)
    plain.samples = pd.DataFrame({"tumor_type": 0, "subtype": 0}, index=group.samples.index)
    panels = strata_of(plain)
    return np.where(np.bincount(panels)[panels] >= _SMALLEST_PANEL, panels + 1, 0)
