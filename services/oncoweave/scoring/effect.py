"""The SELECT score: wMI above its background, less what each event shows with all its partners."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats

_NULL_SCORE_QUANTILE = 0.95


def select_scores(excess: Floats, first: NDArray[np.intp], second: NDArray[np.intp], group: NDArray[np.intp]) -> Floats:
    """The average sum correction of `excess` (wMI less background) within each group; NaN where the group is -1."""
    scored = np.flatnonzero(group >= 0)
    effect, group = np.arcsinh(excess[scored]), group[scored]
    in_group = np.stack([first[scored], second[scored]]) * (group.max(initial=0) + 1) + group
    by_event = pd.factorize(in_group.ravel())[0].reshape(2, -1)
    event_medians = _medians(np.tile(effect, 2), by_event.ravel()).reshape(2, -1)
    corrected = np.arcsinh(effect - event_medians[0] - event_medians[1] + _medians(effect, group))
    # An event in half of a group's pairs would be corrected by its own signal.
    dominant = 2 * np.bincount(by_event.ravel())[by_event] >= np.bincount(group)[group]
    scores = np.full(len(excess), np.nan)
    scores[scored] = np.where(np.isin(group, group[dominant.any(axis=0)]), effect, corrected)
    return scores


def paper_motifs(scores: Floats, wmi_q_value: Floats, fdr: float) -> NDArray[np.bool_]:
    """The paper's criterion: a score that few of the pairs which fail its test reach. It controls no error rate."""
    passing = wmi_q_value <= fdr
    if not passing.any():
        return np.zeros(len(scores), bool)
    failing = scores[~passing & (scores > 0)]
    return scores >= np.quantile(failing, _NULL_SCORE_QUANTILE) if len(failing) else scores > 0


def _medians(values: Floats, groups: NDArray[np.intp]) -> Floats:
    """The median of each value's group."""
    return pd.Series(values).groupby(groups).transform("median").to_numpy(np.float64)
