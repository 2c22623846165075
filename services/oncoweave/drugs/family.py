"""A family of tests: motifs against responses, under one false discovery rate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.fdr import benjamini_hochberg
from oncoweave.core.workers import Workers
from oncoweave.drugs.design import design_of
from oncoweave.drugs.linear_model import Fits, Model, Regression
from oncoweave.drugs.motifs import Motifs
from oncoweave.drugs.shuffled import moves_within, shuffled_q_values, shuffles_for

_NULL_VALUES_SEEN = 10  # of each shuffle, at the least, so that its smallest p-value is known


@dataclass(frozen=True)
class Outcomes:
    values: NDArray[np.float64]  # samples by responses
    labels: pd.DataFrame  # a row for each response: the columns that name it in results
    covariates: pd.DataFrame  # a row for each sample
    strata: "pd.Series[str]"  # likewise: samples are shuffled within these

    def among(self, samples: NDArray[np.bool_]) -> "Outcomes":
        return Outcomes(self.values[samples], self.labels, self.covariates[samples], self.strata[samples])


@dataclass(frozen=True)
class Rules:
    min_double: int = 4
    min_single: int = 4
    fdr: float = 0.25
    max_rows: int = 1_000_000
    seed: int = 0


@dataclass(frozen=True)
class Tests:
    """Arrays of motifs by responses."""

    fits: Fits
    status: NDArray[np.int8]  # 0 if tested; 1 or 2 with too few doubles or singles; 3 if the covariates leave nothing
    q_value: NDArray[np.float64]
    shuffled_q_value: NDArray[np.float64]  # only where the q-value passes
    significant: NDArray[np.bool_]  # both pass


class Family:
    """Each part has its own samples, such as those of one tumor type. All have the same responses."""

    def __init__(self, parts: Sequence[tuple[Motifs, Outcomes]], rules: Rules, workers: Workers) -> None:
        self.parts, self.rules, self.responses = parts, rules, parts[0][1].labels
        self.labels = pd.concat([motifs.labels for motifs, _ in parts], ignore_index=True)
        self._regressions = [Regression(each.values, design_of(each.covariates), workers) for _, each in parts]

    def fit(self, model: Model, which: NDArray[np.bool_] | None = None, side: int | None = None) -> Fits:
        """For these motifs (default: all). With `side`, that side is paired with itself."""
        which = np.ones(len(self.labels), np.bool_) if which is None else which
        by_part = np.split(which, np.cumsum([len(motifs) for motifs, _ in self.parts])[:-1])
        found = []
        for (motifs, _), regression, chosen in zip(self.parts, self._regressions, by_part, strict=True):
            pairs = motifs.pairs[chosen]
            found.append(regression.fit(motifs.calls, pairs if side is None else pairs[:, [side, side]], model))
        return Fits.stacked(found)

    def test(self, model: Model) -> Tests:
        fits = self.fit(model)
        status = self._status(fits)
        fits.discard(status > 0)
        q_value = benjamini_hochberg(fits.p_value)
        shuffled = self.shuffled(model, fits, q_value, self.rules.fdr, shuffles_for(status.size))
        return Tests(fits, status, q_value, shuffled, shuffled < self.rules.fdr)

    def shuffled(
        self, model: Model, fits: Fits, q_value: NDArray[np.float64], fdr: float, shuffles: int
    ) -> NDArray[np.float64]:
        """The false discovery rates by shuffles where `q_value` is below `fdr`, and never less than it."""
        found = np.full(q_value.shape, np.nan)
        if (passed := q_value < fdr).any():
            p_values = fits.p_value[passed]
            up_to = max(p_values.max(), min(1, _NULL_VALUES_SEEN / np.count_nonzero(~np.isnan(q_value))))
            rates = shuffled_q_values(p_values, self._null(model, shuffles, up_to), shuffles, up_to)
            found[passed] = np.maximum(rates, q_value[passed])
        return found

    def _status(self, fits: Fits) -> NDArray[np.int8]:
        faults = [fits.n_with < self.rules.min_double, fits.n_without < self.rules.min_single, np.isnan(fits.estimate)]
        return np.select(faults, [np.int8(1), np.int8(2), np.int8(3)], np.int8(0))

    def _null(self, model: Model, shuffles: int, up_to: float) -> Iterator[NDArray[np.float64]]:
        """The small p-values when samples swap their alterations, and keep their responses and covariates."""
        for (motifs, outcomes), regression in zip(self.parts, self._regressions, strict=True):
            strata = pd.factorize(outcomes.strata, sort=True)[0]
            sides, pairs = np.unique(motifs.pairs, return_inverse=True)
            moves = moves_within(strata, shuffles, self.rules.seed, "drug associations")
            calls = np.concatenate([motifs.calls[sides][:, each] for each in moves])
            copies = np.concatenate([pairs.reshape(-1, 2) + at * len(sides) for at in range(shuffles)])
            fits = regression.fit(calls, copies, model, up_to)
            yield fits.p_value[(fits.p_value <= up_to) & (self._status(fits) == 0)]
