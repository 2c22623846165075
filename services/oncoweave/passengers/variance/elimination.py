"""A large variance model in which most rows share a site with few others.

Rows that share no site among themselves form a diagonal block of V. Eliminating them leaves a smaller dense matrix,
whose factorization costs the cube of its size. The matrices stay uncentered, so the intercept is projected out here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add, mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import lapack

from oncoweave.core.arrays import Floats
from oncoweave.passengers.variance.rotation import Factored, Sparse, cholesky, half_inverse, solve

_LEAST_RATIO = 1e-3  # of a component to the residual; dividing by a smaller one would lose digits


class _Parts(NamedTuple):
    """A symmetric matrix, split between the eliminated rows and the core."""

    diagonal: Floats
    border: Sparse
    core: Sparse


def unlinked_rows(matrices: Sequence[Sparse]) -> NDArray[np.bool_]:
    """Rows of which no two share a site, chosen greedily from the least linked."""
    links = reduce(add, matrices).tocsr()
    chosen, barred = np.zeros((2, links.shape[0]), np.bool_)
    for row in np.argsort(np.diff(links.indptr), kind="stable"):
        if not barred[row]:
            chosen[row] = barred[links.indices[links.indptr[row] : links.indptr[row + 1]]] = True
    return np.asarray(chosen)


@dataclass(frozen=True)
class Eliminated:
    matrices: Sequence[Sparse]
    y: Floats  # centered
    unlinked: NDArray[np.bool_]
    spare_squares: float = 0

    @property
    def rows(self) -> int:
        return len(self.y)

    def inner_products(self) -> tuple[Floats, Floats]:
        sums = np.array([matrix.sum(axis=0) for matrix in self.matrices])
        means = sums.mean(axis=1)
        products = np.array([[first.multiply(second).sum() for second in self.matrices] for first in self.matrices])
        traces = np.array([matrix.trace() for matrix in self.matrices])
        return products - 2 * sums @ sums.T / self.rows + np.outer(means, means), traces - means

    @cached_property
    def _parts(self) -> list[_Parts]:
        first, rest = np.flatnonzero(self.unlinked), np.flatnonzero(~self.unlinked)
        return [_Parts(matrix.diagonal()[first], matrix[first][:, rest], matrix[rest][:, rest]) for matrix in self._all]

    @cached_property
    def _all(self) -> list[Sparse]:
        return [*(matrix.tocsr() for matrix in self.matrices), sparse.eye_array(self.rows, format="csr")]

    def factor(self, variances: Floats) -> Factored | None:
        diagonal, border, core = (reduce(add, map(mul, variances, pieces)) for pieces in zip(*self._parts, strict=True))
        if (diagonal <= 0).any():
            return None
        scaled = sparse.diags_array(1 / diagonal) @ border
        if (lower := cholesky((core - border.T @ scaled).toarray(order="C"))) is None:
            return None

        def inverse_times(right: Floats) -> Floats:
            found = np.empty(right.shape)
            found[~self.unlinked] = rest = solve(lower, right[~self.unlinked] - scaled.T @ right[self.unlinked])
            found[self.unlinked] = (right[self.unlinked].T / diagonal).T - scaled @ rest
            return found

        sums = inverse_times(np.ones(self.rows))

        def two_traces() -> Floats:
            """With one component, half the work: the trace of P follows from the inverse of the factor, and the
            other from tr(P V) = rows - 1."""
            inverse = lapack.dtrtri(lower, lower=True, overwrite_c=True)[0].T
            of_inverse = (1 / diagonal).sum() + np.linalg.norm(inverse) ** 2 + np.linalg.norm(scaled @ inverse) ** 2
            of_projection = of_inverse - sums @ sums / sums.sum()
            return np.array([(self.rows - 1 - variances[1] * of_projection) / variances[0], of_projection])

        def traces() -> Floats:
            """Each is the derivative of the log determinant, which is that of the diagonal plus that of the core."""
            half, found = half_inverse(lower), []
            for matrix, part in zip(self._all, self._parts, strict=True):
                cross = (part.border - sparse.diags_array(part.diagonal / 2) @ scaled).T @ scaled
                change = (part.core - 2 * cross).tocoo()
                in_core = half[np.minimum(*change.coords), np.maximum(*change.coords)] @ change.data
                found.append((part.diagonal / diagonal).sum() + in_core - sums @ (matrix @ sums) / sums.sum())
            return np.array(found)

        return Factored(
            float(np.log(diagonal).sum() + 2 * np.log(lower.diagonal()).sum() + np.log(sums.sum())),
            lambda right: inverse_times(right) - np.multiply.outer(sums, sums @ right / sums.sum()),
            two_traces if len(variances) == 2 and len(lower) and variances[0] > _LEAST_RATIO * variances[1] else traces,
        )
