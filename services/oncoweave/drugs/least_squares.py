"""Least squares for many tests that share their covariates, each with its own missing responses.

A test's normal equations are built and solved for a block of responses at once: the innermost loops run over the
responses, so they vectorize, and a missing response is a weight of zero. Covariates are mostly indicators, so the
equations are sparse: `used` marks the entries of the upper triangle that may not be zero, and the others are skipped.
"""

import numpy as np
from numpy.typing import NDArray

from oncoweave.core.arrays import Flags, Floats
from oncoweave.core.jit import kernel

# What `fit_last_term` gives for each test and response.
N_LINES, N_TERM, ESTIMATE, STANDARD_ERROR, DEGREES_OF_FREEDOM, COHENS_D = range(6)

# A column is aliased if the earlier ones leave less than this share of its sum of squares. Rounding leaves about
# 1e-15, and an indicator that differs from the others in a single line of n leaves about 1/n.
_ALIASED = 1e-10


@kernel
def fit_last_term(
    calls: NDArray[np.int8],
    pairs: NDArray[np.int64],
    kept: Flags,
    terms: Floats,
    columns: NDArray[np.int64],
    values: Floats,
    first_levels: int,
    width: int,
    powers: Floats,
    out: Floats,
) -> None:
    """Fit response ~ covariates + terms for each pair of rows of `calls` (events by lines), and describe the last term.

    A line's group is its first call plus twice its second. It takes part if both are known and `kept[group]`, with the
    values `terms[group]`, which are 0 or 1, and all 0 for group 0. Covariate c of a line has `values[line, c]` in
    column `columns[line, c]` of `width`; the first `first_levels` columns add up to the intercept. `powers[k]` is the
    k-th power of the responses (lines by responses), and 0 where they are missing. `out` is pairs by 6 by responses.
    """
    lines, covariates = columns.shape
    responses, outcome = powers.shape[2], width + terms.shape[1]
    size = outcome + 1
    whole, gram = np.zeros((size, size, responses)), np.zeros((size, size, responses))
    whole_used, used = np.zeros((size, size), np.bool_), np.zeros((size, size), np.bool_)
    scale, scratch = np.zeros((size, responses)), np.zeros((2, responses))
    places, weights = np.zeros(size + covariates, np.int64), np.zeros(size + covariates)
    nothing = np.int64(0)  # a literal would compile `_add_line` twice
    for line in range(lines if kept[0] else 0):
        _add_line(whole, whole_used, powers, line, columns, values, terms, nothing, nothing, 1.0, places, weights)
    for test in range(len(pairs)):
        first, second = pairs[test, 0], pairs[test, 1]
        # A model of all lines starts from their equations: only carriers and unassayed lines then change them.
        for row in range(size):
            for column in range(row, size):
                for at in range(responses if used[row, column] or whole_used[row, column] else 0):
                    gram[row, column, at] = whole[row, column, at]
                used[row, column] = whole_used[row, column]
        for line in range(lines):
            group = np.int64(calls[first, line] + 2 * calls[second, line])
            if calls[first, line] < 0 or calls[second, line] < 0 or not kept[group]:
                if kept[0]:
                    _add_line(gram, used, powers, line, columns, values, terms, nothing, nothing, -1.0, places, weights)
            elif group:
                known = covariates + 1 if kept[0] else nothing
                _add_line(gram, used, powers, line, columns, values, terms, group, known, 1.0, places, weights)
        for row in range(size):
            source = whole if whole_used[row, row] else gram
            for at in range(responses if used[row, row] else 0):
                scale[row, at] = source[row, row, at] * _ALIASED
        _describe_groups(gram, used, first_levels, out[test], scratch)
        _solve(gram, used, scale, out[test], scratch)


@kernel
def _add_line(
    gram: Floats,
    used: Flags,
    powers: Floats,
    line: int,
    columns: NDArray[np.int64],
    values: Floats,
    terms: Floats,
    group: np.int64,
    known: np.int64,
    sign: float,
    places: NDArray[np.int64],
    weights: Floats,
) -> None:
    """Add the products of a line's covariates, response and terms, but not those among the first `known` of them."""
    outcome, count = len(used) - 1, columns.shape[1]
    for at in range(count):
        places[at], weights[at] = columns[line, at], values[line, at]
    places[count], weights[count] = outcome, 1.0
    count += 1
    for term in range(terms.shape[1]):
        if terms[group, term]:
            places[count], weights[count] = outcome - terms.shape[1] + term, 1.0
            count += 1
    for late in range(known, count):
        for early in range(late + 1):
            weight = sign * weights[early] * weights[late]
            if weight:
                row, column = min(places[early], places[late]), max(places[early], places[late])
                power = (row == outcome) + (column == outcome)
                used[row, column] = True
                for at in range(gram.shape[2]):
                    gram[row, column, at] += weight * powers[power, line, at]


@kernel
def _describe_groups(gram: Floats, used: Flags, first_levels: int, out: Floats, scratch: Floats) -> None:
    """Count the lines with and without the last term, and compare their responses with no covariate."""
    outcome, term = len(used) - 1, len(used) - 2
    for at in range(gram.shape[2]):
        out[N_LINES, at], scratch[0, at] = 0.0, 0.0
    for level in range(first_levels):
        for at in range(gram.shape[2] if used[level, level] else 0):
            out[N_LINES, at] += gram[level, level, at]
            scratch[0, at] += gram[level, outcome, at]
    for at in range(gram.shape[2]):
        n_with, sum_with = gram[term, term, at], gram[term, outcome, at]
        n_without, sum_without = out[N_LINES, at] - n_with, scratch[0, at] - sum_with
        within = gram[outcome, outcome, at] - sum_with * sum_with / n_with - sum_without * sum_without / n_without
        out[N_TERM, at] = n_with
        out[COHENS_D, at] = (sum_with / n_with - sum_without / n_without) / np.sqrt(within / (out[N_LINES, at] - 2))


@kernel
def _solve(gram: Floats, used: Flags, scale: Floats, out: Floats, scratch: Floats) -> None:
    """Eliminate the columns in order, skipping the aliased ones. What remains is the last term's own regression."""
    responses, outcome, term = gram.shape[2], len(used) - 1, len(used) - 2
    for at in range(responses):
        out[DEGREES_OF_FREEDOM, at] = out[N_LINES, at] - 1
    for pivot in range(term):
        if not used[pivot, pivot]:
            continue
        for at in range(responses):
            informative = gram[pivot, pivot, at] > scale[pivot, at]
            scratch[0, at] = 1 / gram[pivot, pivot, at] if informative else 0.0
            out[DEGREES_OF_FREEDOM, at] -= informative
        for row in range(pivot + 1, outcome + 1):
            if not used[pivot, row]:
                continue
            for at in range(responses):
                scratch[1, at] = scratch[0, at] * gram[pivot, row, at]
            for column in range(row, outcome + 1):
                if used[pivot, column]:
                    used[row, column] = True
                    target, source = gram[row, column], gram[pivot, column]
                    for at in range(responses):
                        target[at] -= scratch[1, at] * source[at]
    for at in range(responses):
        left, freedom = gram[term, term, at], out[DEGREES_OF_FREEDOM, at]
        estimate = gram[term, outcome, at] / left
        residual = gram[outcome, outcome, at] - estimate * gram[term, outcome, at]
        testable = out[N_TERM, at] > 0 and left > scale[term, at] and freedom > 0 and residual > scale[outcome, at]
        out[ESTIMATE, at] = estimate if testable else np.nan
        out[STANDARD_ERROR, at] = np.sqrt(residual / freedom / left) if testable else np.nan
