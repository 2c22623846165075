"""The REML likelihood of one component on a grid, for many responses at the price of one eigendecomposition."""

import numpy as np
from scipy.linalg import eigh

from oncoweave.core.arrays import Floats
from oncoweave.passengers.variance.rotation import Sparse, rotate

# Shares of variance explained: 0, then steps of 3% in the odds, from 1e-4 to 0.998.
SHARES: Floats = np.append(0, 1 / (1 + np.exp(-np.arange(-9.2, 6.2, 0.03))))


def likelihood_ratios(block: Sparse, responses: Floats) -> Floats:
    """Twice the log likelihood at each of SHARES over that at 0: (shares, responses), from (rows, responses).

    The total variance is at its best value throughout.
    """
    squares = _penalized_squares(block, responses)
    return np.asarray((len(responses) - 1) * np.log(squares[0] / squares))


def largest_ratios(block: Sparse, responses: Floats) -> Floats:
    """The maximum of `likelihood_ratios` over the shares, which takes one logarithm for each response."""
    squares = _penalized_squares(block, responses)
    return np.asarray((len(responses) - 1) * np.log(squares[0] / squares.min(axis=0)))


def _penalized_squares(block: Sparse, responses: Floats) -> Floats:
    """y' P y times the geometric mean of the variances. The likelihood falls as this rises."""
    model = rotate([block], responses)
    values, vectors = eigh(model.matrices[0], overwrite_a=True, check_finite=False, driver="evd")
    spare = (1 - SHARES)[:, None]
    variances = SHARES[:, None] * np.maximum(values, 0) + spare
    log_determinant = np.log(variances).sum(axis=1, keepdims=True) + model.spare_dimensions * np.log(spare)
    weights = np.exp(log_determinant / (model.rows - 1)) / np.hstack([variances, spare])
    return np.asarray(weights @ np.vstack([(vectors.T @ model.y) ** 2, model.spare_squares]))
