"""Shuffles of lines within their tumor types, and the error rate that they reveal."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from oncoweave.core.random import permutation_within, stream

_MOST_SHUFFLES, _ENOUGH_SHUFFLES = 20, 4
_SHUFFLED_TESTS = 400_000


def moves_within(strata: NDArray[np.int64], shuffles: int, seed: int, purpose: str) -> NDArray[np.intp]:
    """Shuffles by lines: each row is a permutation that keeps every line in its stratum."""
    moves = np.empty((shuffles, len(strata)), np.intp)
    for index in range(shuffles):
        moves[index] = permutation_within(strata, stream(seed, purpose, index))
    return moves


def shuffles_for(tests: int, quick: bool = False) -> int:
    """The p-values of all tests are pooled, so many tests need few shuffles. `quick` spends half as many tests."""
    least = _ENOUGH_SHUFFLES if tests < _SHUFFLED_TESTS and not quick else 1
    return max(least, min(_MOST_SHUFFLES, _SHUFFLED_TESTS // max(1, tests * (1 + quick))))


def shuffled_q_values(
    p_values: NDArray[np.float64], null: Iterable[NDArray[np.float64]], shuffles: int, up_to: float
) -> NDArray[np.float64]:
    """The false discovery rates of the smallest `p_values`, judged by those `up_to` a bound in that many shuffles.

    A few extreme lines make small p-values commoner than the t distribution allows, and q-values then promise too much.
    """
    order, shuffled = np.argsort(p_values), np.sort(np.concatenate(list(null)))
    # Beating a few shuffles is little evidence, so one more false finding is taken for granted. Beyond the smallest
    # shuffled p-value it fades, but only with the square root, since the tail is heavy.
    granted = np.sqrt(p_values[order] / shuffled.min(initial=up_to)).clip(max=1)
    rates = (shuffled.searchsorted(p_values[order], "right") + granted) / shuffles / np.arange(1, len(order) + 1)
    q_values = np.empty(len(order))
    q_values[order] = np.minimum.accumulate(rates[::-1])[::-1].clip(max=1)
    return q_values
