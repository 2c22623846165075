"""Best linear unbiased predictions, by conjugate gradients on the sparse columns."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from oncoweave.core.arrays import Floats
from oncoweave.passengers.variance.rotation import Sparse


def residuals(blocks: Sequence[Sparse], variances: Floats, y: Floats) -> Floats:
    """What is left of `y` after the intercept and the predictions of these components. It sums to zero."""
    ratios = variances[:-1] / variances[-1]
    pairs = [(ratio * block, block.T) for ratio, block in zip(ratios, blocks, strict=True) if ratio]

    def multiply(vector: Floats) -> Floats:
        centered = vector - vector.mean()
        total = sum((block @ (transposed @ centered) for block, transposed in pairs), np.zeros(len(vector)))
        return np.asarray(total - total.mean() + vector)

    operator = LinearOperator((len(y), len(y)), multiply, dtype=np.float64)
    return np.asarray(cg(operator, y - y.mean(), rtol=1e-12, maxiter=20 * len(y))[0])


def effects(block: Sparse, variances: Floats, y: Floats) -> Floats:
    """The effect of each column of a model with one component, on the scale of `block`."""
    return np.asarray(variances[0] / variances[1] * (block.T @ residuals([block], variances, y)))
