"""Fisher's one-sided test, without the half second that importing scipy.stats takes."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from oncoweave.core.arrays import Floats, Integers


def chance_of_at_least(hits: ArrayLike, drawn: ArrayLike, marked: ArrayLike, total: ArrayLike) -> Floats:
    """For each test, the chance of so many marked things or more among those drawn."""
    hits, drawn, marked, total = np.array([hits, drawn, marked, total], np.int64).reshape(4, -1)
    hits = np.maximum(hits, drawn + marked - total)
    terms = np.maximum(np.minimum(drawn, marked) - hits + 1, 0)
    test = np.repeat(np.arange(len(hits)), terms)
    k = np.arange(len(test)) - (np.cumsum(terms) - terms - hits)[test]
    log_factorial = gammaln(np.arange(total.max(initial=0) + 1) + 1)

    def log_choose(n: Integers, k: Integers) -> Floats:
        return np.asarray(log_factorial[n] - log_factorial[k] - log_factorial[n - k])

    ways = log_choose(marked[test], k) + log_choose((total - marked)[test], drawn[test] - k)
    return np.minimum(np.bincount(test, np.exp(ways - log_choose(total, drawn)[test]), len(hits)), 1.0)
