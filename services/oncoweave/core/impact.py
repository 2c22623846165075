"""The classes of the impact score, by the thresholds of Kumar et al. 2020."""

import numpy as np

from oncoweave.core.arrays import Flags, Floats, Integers

IMPACT_CLASSES = ("low", "medium", "high")
LOW, MEDIUM, HIGH = range(3)


def impact_class(score: Floats, coding: Flags) -> Integers:
    """The place in IMPACT_CLASSES. Coding and non-coding scores are on scales of their own."""
    medium, high = np.where(coding, score >= 2, score > 1), np.where(coding, score >= 5, score >= 3.5)
    return medium.astype(np.int64) + high
