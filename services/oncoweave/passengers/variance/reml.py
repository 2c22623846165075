"""Average-information REML (Gilmour 1995; Yang 2011) for V = sum of s_k A_k + s_e I, with an intercept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from oncoweave.core.arrays import Floats
from oncoweave.passengers.variance.elimination import Eliminated, unlinked_rows
from oncoweave.passengers.variance.rotation import Rotated, Sparse, rotate

_FEWEST_TO_ELIMINATE = 1000  # dimensions; below it, the dense work costs less than the sparse bookkeeping
_MAX_STEPS = 200
_MAX_HALVINGS = 30
_CONVERGED = 1e-9  # the gain in log likelihood that another step promises
_LEAST_RESIDUAL = 1e-6  # of the variance of y; below it the components fit y exactly and the likelihood has no maximum


@dataclass(frozen=True)
class Fit:
    variances: Floats  # the components, then the residual
    covariance: Floats  # of those estimates: the inverse of the average information
    log_likelihood: float  # without the 2 pi term, as GCTA gives it
    converged: bool

    def share(self, *components: int) -> tuple[float, float]:
        """The share of all variance that these components explain, and its standard error by the delta method."""
        total = self.variances.sum()
        chosen = np.isin(np.arange(len(self.variances)), components)
        share = self.variances[chosen].sum() / total
        slope = (chosen - share) / total
        return float(share), float(np.sqrt(max(slope @ self.covariance @ slope, 0)))


class _Point(NamedTuple):
    variances: Floats
    log_likelihood: float
    gradient: Floats
    information: Floats


def cheapest_model(blocks: Sequence[Sparse], y: Floats) -> Rotated | Eliminated:
    """Of the exact forms of one model, that with the smallest dense matrix."""
    if (size := min(len(y), sum(block.shape[1] for block in blocks))) >= _FEWEST_TO_ELIMINATE:
        matrices = [block @ block.T for block in blocks]
        if np.count_nonzero(~(unlinked := unlinked_rows(matrices))) < 0.9 * size:
            return Eliminated(matrices, y - y.mean(), unlinked)
    return rotate(blocks, y)


def fit_reml(model: Rotated | Eliminated, constrained: bool = True, check: Callable[[], None] = lambda: None) -> Fit:
    """Unless `constrained`, components may be negative as long as V stays positive definite."""
    scale = float(model.y @ model.y + model.spare_squares) / (model.rows - 1)
    lowest = np.array([0 if constrained else -np.inf] * len(model.matrices) + [_LEAST_RESIDUAL * scale])
    point = _evaluate(model, _moment_estimate(model, scale), -np.inf)
    assert point is not None
    before = point
    for _ in range(_MAX_STEPS):
        step = _step(_sharpened(point, before), lowest)
        if converged := bool(point.gradient @ step < 2 * _CONVERGED):
            break
        for halvings in range(_MAX_HALVINGS):
            check()
            trial = np.maximum(point.variances + step / 2**halvings, lowest)
            if better := _evaluate(model, trial, point.log_likelihood):
                before, point = point, better
                break
        else:
            converged = bool(point.gradient @ step < 1e-5)  # rounding hides so small a gain
            break
    # The last step is too small to be worth another factorization, but not too small to take.
    step *= converged
    gain = float(point.gradient @ step / 2)
    variances = np.maximum(point.variances + step, lowest)
    return Fit(variances, _inverse(point.information), point.log_likelihood + gain, converged)


def _moment_estimate(model: Rotated | Eliminated, scale: float) -> Floats:
    """Haseman-Elston regression: a start that needs no factorization."""
    count = len(model.matrices)
    products = np.full((count + 1, count + 1), model.rows - 1.0)
    products[:count, :count], products[:count, count] = model.inner_products()
    products[count] = products[:, count]
    moments = [model.y @ matrix @ model.y for matrix in model.matrices] + [scale * (model.rows - 1)]
    components = np.clip((_inverse(products) @ np.array(moments))[:count], 0, 0.9 * scale)
    return np.append(components, max(scale - components.sum(), 0.1 * scale))


def _sharpened(point: _Point, before: _Point) -> _Point:
    """The average information misses the true curvature by some percent, which costs a factorization or two.

    Near the maximum the last step has measured that curvature along its direction, and a BFGS update puts it in.
    """
    moved, turned = point.variances - before.variances, before.gradient - point.gradient
    expected = point.information @ moved
    if not (0 < moved @ expected < 1 and 0.5 < moved @ turned / (moved @ expected) < 2):
        return point
    # The secant is the mean curvature over the step, so it is compared with the mean information.
    turned += (point.information - before.information) @ moved / 2
    if moved @ turned <= 0:
        return point
    update = np.outer(turned, turned) / (moved @ turned) - np.outer(expected, expected) / (moved @ expected)
    return point._replace(information=point.information + update)


def _step(point: _Point, lowest: Floats) -> Floats:
    """The Newton step of the variances that are not held at their bound."""
    at_bound = point.variances <= lowest
    free = ~at_bound | (point.gradient > 0)
    while True:
        step = np.zeros(len(free))
        step[free] = _inverse(point.information[np.ix_(free, free)]) @ point.gradient[free]
        if not (blocked := at_bound & (step < 0)).any():
            return step
        free &= ~blocked


def _inverse(information: Floats) -> Floats:
    """A direction that the data say nothing about gets a huge variance; a pseudo-inverse would give it none."""
    ridge = 1e-12 * information.diagonal() + 1e-14 * information.diagonal().max(initial=0)
    return np.asarray(np.linalg.inv(information + np.diag(ridge)), np.float64)


def _evaluate(model: Rotated | Eliminated, variances: Floats, to_beat: float) -> _Point | None:
    """None where V is not positive definite or the log likelihood is no better than `to_beat`."""
    if not (factored := model.factor(variances)):
        return None
    weights, residual = factored.project(model.y), variances[-1]
    log_likelihood = float(-(factored.log_determinant + model.y @ weights + model.spare_squares / residual) / 2)
    if not log_likelihood > to_beat:
        return None
    working = np.column_stack([*(matrix @ weights for matrix in model.matrices), weights])
    information = working.T @ factored.project(working) / 2
    information[-1, -1] += model.spare_squares / residual**3 / 2
    gradient = (weights @ working - factored.traces()) / 2
    gradient[-1] += model.spare_squares / residual**2 / 2
    return _Point(variances, log_likelihood, gradient, information)
