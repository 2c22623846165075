"""What a pair's overlap would be if its events did depend on each other.

With all totals fixed, an odds ratio multiplies the null probability of overlap k by its k-th power. The shuffles do not
reach far into the tails, so a hypergeometric distribution stands for them, raised to the power and tilted by the odds
that give it their variance and mean.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats

_NEWTON_STEPS = 60
_POWERS = (0.5, 50)
_INSIDE = 1e-4


@dataclass(frozen=True)
class OverlapLaws:
    """Distributions, end to end: law i gives `overlap[j]` the weight `exp(log_weight[j])`, for j from `starts[i]`."""

    overlap: NDArray[np.int64]
    log_weight: Floats
    starts: NDArray[np.int64]  # with the end of the last

    @classmethod
    def fitted(cls, n: NDArray[Any], a: NDArray[Any], b: NDArray[Any], mean: Floats, variance: Floats) -> "OverlapLaws":
        """For events with `a` and `b` carriers among `n` samples. Every variance must be positive."""
        from scipy.special import gammaln

        low = np.maximum(0, a + b - n)
        width = np.minimum(a, b) - low + 1
        starts = np.append(0, np.cumsum(width))
        law = np.repeat(np.arange(len(n)), width)
        k = np.arange(starts[-1]) - (starts[:-1] - low)[law]
        log_factorial = gammaln(np.arange(n.max(initial=0) + 1) + 1.0)
        plain = -sum(log_factorial[cell] for cell in (k, a[law] - k, b[law] - k, (n - a - b)[law] + k))
        odds = np.log(mean * (n - a - b + mean) / ((a - mean) * (b - mean)))
        centered = cls(k, plain + odds[law] * k, starts).with_means(mean)
        power = np.clip(centered.moments()[1] / variance, *_POWERS)
        return cls(k, centered.log_weight * power[law], starts).with_means(mean)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def span(self, law: int) -> slice:
        return slice(self.starts[law], self.starts[law + 1])

    def tilted(self, log_odds: Floats) -> "OverlapLaws":
        """Each law under its own odds ratio, with weights that sum to 1."""
        weight = self.log_weight + self._spread(log_odds) * self.overlap
        weight -= self._spread(np.maximum.reduceat(weight, self.starts[:-1]))
        return OverlapLaws(self.overlap, weight - self._spread(np.log(self._sum(np.exp(weight)))), self.starts)

    def moments(self) -> tuple[Floats, Floats]:
        """Of laws whose weights sum to 1."""
        chance = np.exp(self.log_weight)
        mean = self._sum(chance * self.overlap)
        return mean, self._sum(chance * (self.overlap - self._spread(mean)) ** 2)

    def with_means(self, totals: NDArray[Any], family: NDArray[np.intp] | None = None) -> "OverlapLaws":
        """Tilt the laws of each family by one odds ratio, so that their means add up to its total."""
        family = np.arange(len(self)) if family is None else family

        def summed(values: NDArray[Any]) -> Floats:
            return np.bincount(family, values, len(totals)).astype(np.float64)

        least, most = summed(self.overlap[self.starts[:-1]]), summed(self.overlap[self.starts[1:] - 1])
        totals = np.clip(totals, least + _INSIDE, most - _INSIDE)
        odds, below, above = np.zeros(len(totals)), np.full(len(totals), -1e4), np.full(len(totals), 1e4)
        for step in range(_NEWTON_STEPS):
            laws = self.tilted(odds[family])
            mean, variance = map(summed, laws.moments())
            # A family that has arrived stays put, so its result does not depend on the others.
            moving = (np.abs(mean - totals) > 1e-3 * np.minimum(1, totals - least)) & (most > least)
            if not moving.any():
                break
            below, above = np.where(mean < totals, odds, below), np.where(mean > totals, odds, above)
            reach = 2.0 ** (1 + step / 2)
            newton = odds + np.clip((totals - mean) / np.maximum(variance, 1e-100), -reach, reach)
            odds = np.where(moving, np.where((below < newton) & (newton < above), newton, (below + above) / 2), odds)
        return laws

    def draw(self, random: np.random.Generator) -> NDArray[np.int64]:
        """One overlap from each law."""
        noisy = self.log_weight + random.gumbel(size=len(self.overlap))
        largest = noisy == self._spread(np.maximum.reduceat(noisy, self.starts[:-1]))
        return np.maximum.reduceat(self.overlap * largest, self.starts[:-1])

    def _spread(self, values: Floats) -> Floats:
        return np.repeat(values, np.diff(self.starts))

    def _sum(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts[:-1])
