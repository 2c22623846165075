"""Puts a variance model into the smallest basis that holds it.

With an intercept, REML sees only centered data. In any orthonormal basis that spans the centered columns, the
directions left over have the residual variance alone, so they enter through their number and their sum of squares.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import lapack, solve_triangular

from oncoweave.core.arrays import Floats

Sparse = Any  # a scipy.sparse.csc_array

_RANK_TOLERANCE = 1e-10
_MOST_DENSE_ROWS = 250  # up to here, a dense product costs less than the sparse bookkeeping


class Factored(NamedTuple):
    """What REML needs of V. P is its inverse with the intercept projected out."""

    log_determinant: float  # of V, and of the intercept's information
    project: Callable[[Floats], Floats]  # multiplies by P
    traces: Callable[[], Floats]  # of P times each matrix, then of P. Call it last: it overwrites the factor


def cholesky(matrix: Floats) -> Floats | None:
    """The lower factor, in place; None unless the matrix is positive definite."""
    lower, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    return None if failed else np.asarray(lower)


def solve(lower: Floats, right: Floats) -> Floats:
    return np.asarray(lapack.dpotrs(lower, right, lower=True)[0]) if len(lower) else right


def half_inverse(lower: Floats) -> Floats:
    """The upper triangle of the inverse, in place of the factor."""
    return np.asarray(lapack.dpotri(lower, lower=True, overwrite_c=True)[0].T) if len(lower) else lower


@dataclass(frozen=True)
class Rotated:
    """`y` is one response (dimensions,) or many (dimensions, responses)."""

    matrices: Sequence[Floats]
    y: Floats
    spare_squares: Any  # per response
    rows: int

    @property
    def spare_dimensions(self) -> int:
        """-1 in the basis of the rows themselves, which includes the intercept's direction."""
        return self.rows - 1 - len(self.y)

    def inner_products(self) -> tuple[Floats, Floats]:
        """Of the centered matrices with each other, and with the identity."""
        products = [[np.vdot(first, second) for second in self.matrices] for first in self.matrices]
        return np.array(products), np.array([np.trace(matrix) for matrix in self.matrices])

    def factor(self, variances: Floats) -> Factored | None:
        residual, size, spare = variances[-1], len(self.y), self.spare_dimensions
        total = self.matrices[0] * variances[0] if self.matrices else np.zeros((size, size))
        for matrix, variance in zip(self.matrices[1:], variances[1:], strict=False):
            total += variance * matrix
        total.flat[:: size + 1] += residual
        if (lower := cholesky(total)) is None:
            return None

        def traces() -> Floats:
            half = half_inverse(lower)
            found = [2 * np.vdot(half, matrix) - half.diagonal() @ matrix.diagonal() for matrix in self.matrices]
            return np.array([*found, np.trace(half) + spare / residual])

        log_determinant = 2 * np.log(lower.diagonal()).sum() + spare * np.log(residual) + np.log(self.rows)
        return Factored(float(log_determinant), lambda right: solve(lower, right), traces)


def rotate(blocks: Sequence[Sparse], y: Floats) -> Rotated:
    """The model whose component k has the relationship matrix B B', for the centered columns B of `blocks[k]`."""
    rows, widths = len(y), [block.shape[1] for block in blocks]
    if sum(widths) >= rows - 1:
        return from_relationships([(block @ block.T).toarray() for block in blocks], y)
    y = y - y.mean(axis=0)
    if not sum(widths):
        return Rotated([np.zeros((0, 0)) for _ in blocks], y[:0], (y**2).sum(axis=0), rows)
    if rows <= _MOST_DENSE_ROWS:
        columns = np.hstack([block.toarray() for block in blocks])
        products = columns.T @ columns
    else:
        columns = sparse.hstack(blocks, format="csc")
        products = (columns.T @ columns).toarray()
    sums = columns.sum(axis=0)
    products -= np.outer(sums, sums / rows)
    # Sites with the same carriers make this singular, hence the pivots.
    factor, pivots, rank, _ = lapack.dpstrf(products, tol=_RANK_TOLERANCE * products.diagonal().max())
    factor, pivots = np.triu(factor[:rank]), pivots - 1
    inside = solve_triangular(factor[:, :rank], (columns.T @ y)[pivots[:rank]], trans="T", check_finite=False)
    owners = np.repeat(np.arange(len(blocks)), widths)[pivots]
    parts = [factor[:, owners == component] for component in range(len(blocks))]
    spare_squares = np.maximum((y**2).sum(axis=0) - (inside**2).sum(axis=0), 0)
    return Rotated([part @ part.T for part in parts], inside, spare_squares, rows)


def from_relationships(matrices: Sequence[Floats], y: Floats) -> Rotated:
    """The model with these symmetric matrices, which are centered in place."""
    for matrix in matrices:
        shift = matrix.mean(axis=0)
        shift -= shift.mean() / 2
        matrix -= shift
        matrix -= shift[:, None]
    return Rotated(matrices, y - y.mean(axis=0), np.zeros(y.shape[1:]), len(y))
