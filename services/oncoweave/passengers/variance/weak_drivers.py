"""Which sites carry the additive variance, and whether they predict other patients (Kumar 2020, section 10.2)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtrc

from oncoweave.core.arrays import Floats
from oncoweave.core.workers import Workers
from oncoweave.passengers.variance import blup
from oncoweave.passengers.variance.profile import SHARES, likelihood_ratios
from oncoweave.passengers.variance.reml import Fit, cheapest_model, fit_reml
from oncoweave.passengers.variance.search import Row, swap_test
from oncoweave.passengers.variance.sites import Sites, column_scales, standardized

CONFIDENCE = {95: 1.959964, 99: 2.575829}  # normal quantiles of two-sided intervals
SIGNIFICANCE = 0.05
SITE_FDR = 0.1


@dataclass(frozen=True)
class WeakDrivers:
    ranking: pd.DataFrame  # every site
    sets: list[Row]  # one per confidence level
    curve: list[Row]  # variance explained by the first sites of the ranking
    prediction: list[Row]  # one per fold


@dataclass(frozen=True)
class _Ranked:
    """The sites of some patients, by falling absolute effect."""

    sites: Sites
    effects: Floats  # on the z-scored columns
    per_carrier: Floats  # the same, as the change in the predicted label
    fit: Fit


@dataclass(frozen=True)
class _Fold:
    training: _Ranked
    held_out: Sites  # with the training sites' columns, in their order, recurrent or not


def find_weak_drivers(
    sites: Sites, swaps: NDArray[np.bool_], folds: int, random: np.random.Generator, workers: Workers
) -> WeakDrivers:
    """A site is called if the model with all sites passes the swap test, the site is in the smallest set that
    reaches the lower bound in held-out patients, and its own excess passes SITE_FDR."""
    whole = _rank(sites, workers)
    share, error = whole.fit.share(0)
    p_value = swap_test([standardized(sites.carriers)], sites.labels, swaps, workers)
    assigned = random.permutation(sites.patients) % folds
    splits = [_split(sites, assigned == fold, workers) for fold in range(folds)]

    @cache
    def refitted(size: int) -> float:
        workers.check()
        return _pooled_share([whole.sites.columns(np.arange(size))])

    @cache
    def held_out(size: int) -> float:
        workers.check()
        firsts = [fold.held_out.columns(np.arange(min(size, len(fold.held_out)))) for fold in splits]
        return _pooled_share([first.among(np.ones(first.patients, np.bool_)) for first in firsts])

    ranking = _ranking(whole)
    sizes = _growing(len(sites))
    sets, curve = [], []
    for level, quantile in CONFIDENCE.items():
        bound = share - quantile * error
        row: Row = {"confidence": level, "variance_explained": share, "lower_bound": bound, "p_value": p_value}
        size = paper_size = 0
        if bound <= 0 or not p_value <= SIGNIFICANCE:
            row["note"] = "no set: the variance explained by all sites cannot be told from zero"
        else:
            paper_size = _smallest(refitted, sizes, bound) or len(sites)
            if not (size := _smallest(held_out, sizes, bound)):
                size = min(paper_size, max([0, *sizes], key=held_out))
                row["note"] = "held-out patients never reach the lower bound: the set is the paper's, or its best part"
            row["held_out_variance_explained"] = held_out(size)
        called = ranking[f"called_{level}"] = (ranking["rank"] <= size) & (ranking["q_value"] <= SITE_FDR)
        row["weak_drivers"] = int((called & (whole.effects > 0)).sum())
        row["deleterious_passengers"] = int((called & (whole.effects < 0)).sum())
        ranking[f"in_paper_set_{level}"] = ranking["rank"] <= paper_size
        sets.append(row | _describe(whole, splits, size, paper_size))
    if any(row["paper_n_sites"] for row in sets):
        shown = [size for size in sizes if size <= 4 * max(max(row["n_sites"], row["paper_n_sites"]) for row in sets)]
        curve = [{"n_sites": size, "refitted": refitted(size), "held_out": held_out(size)} for size in shown]
    return WeakDrivers(ranking, sets, curve, [{"fold": at + 1} | _predict(fold) for at, fold in enumerate(splits)])


def _rank(sites: Sites, workers: Workers) -> _Ranked:
    block = standardized(sites.carriers)
    fit = fit_reml(cheapest_model([block], sites.labels), check=workers.check)
    effects = blup.effects(block, fit.variances, sites.labels).round(12)  # equal effects must tie
    order = np.argsort(-np.abs(effects), kind="stable")
    per_carrier = effects * column_scales(sites.carriers)
    return _Ranked(sites.columns(order), effects[order] / np.sqrt(len(sites)), per_carrier[order], fit)


def _split(sites: Sites, held_out: NDArray[np.bool_], workers: Workers) -> _Fold:
    training = _rank(sites.among(~held_out), workers)
    columns = sites.about.index.get_indexer(training.sites.about.index)
    return _Fold(training, Sites(sites.carriers[np.repeat(held_out, 2)][:, columns], training.sites.about))


def _pooled_share(parts: list[Sites]) -> float:
    """The REML estimate that several groups of patients, each with its own sites, have in common."""
    ratios = [likelihood_ratios(standardized(part.carriers), part.labels[:, None]) for part in parts if len(part)]
    return float(SHARES[np.argmax(np.sum(ratios, axis=0))]) if ratios else 0.0


def _growing(most: int) -> list[int]:
    return sorted({min(most, round(1.4**power)) for power in range(60)})


def _smallest(explained: Callable[[int], float], sizes: list[int], bound: float) -> int:
    """The first of `sizes` that reaches the bound, narrowed down by bisection; 0 if none does."""
    below = 0
    for size in sizes:
        if explained(size) >= bound:
            while size - below > 1:
                middle = (below + size) // 2
                below, size = (below, middle) if explained(middle) >= bound else (middle, size)
            return size
        below = size
    return 0


def _ranking(whole: _Ranked) -> pd.DataFrame:
    carriers, labels = whole.sites.carriers, whole.sites.labels
    by_row = carriers.tocsr()
    both = by_row[0::2].multiply(by_row[1::2]).sum(axis=0).astype(np.int64)
    tumors, twins = (labels @ carriers).astype(np.int64), ((1 - labels) @ carriers).astype(np.int64)
    pairs = tumors + twins - 2 * both
    return whole.sites.about.reset_index(drop=True).assign(
        rank=np.arange(1, len(whole.sites) + 1),
        tumors=tumors,
        twins=twins,
        effect=whole.effects,
        q_value=np.where(whole.effects < 0, _q_values(twins - both, pairs), _q_values(tumors - both, pairs)),
    )


def _q_values(wins: NDArray[np.int64], pairs: NDArray[np.int64]) -> Floats:
    """False discovery rates of one-sided sign tests. Most sites have two carriers and can never reach a small
    p-value, so the expected false calls are counted from the values that each site can reach."""
    levels, level_of, found = np.unique(bdtrc(wins - 1, pairs, 0.5), return_inverse=True, return_counts=True)
    expected = np.zeros(len(levels))
    for size, count in zip(*np.unique(pairs, return_counts=True), strict=True):
        reachable = np.append(0, bdtrc(np.arange(size, -1, -1) - 1, size, 0.5))
        expected += count * reachable[np.searchsorted(reachable, levels, "right") - 1]
    return np.asarray(np.minimum.accumulate((expected / found.cumsum())[::-1])[::-1][level_of])


def _describe(whole: _Ranked, splits: list[_Fold], size: int, paper_size: int) -> Row:
    def excess(sites: Sites, effects: Floats, first: int, sign: int) -> float:
        """Mutations in tumors beyond those in twins, at the first sites with an effect of this sign."""
        return float(((2 * sites.labels - 1) @ sites.carriers)[:first][sign * effects[:first] > 0].sum())

    def held_out_excess(sign: int) -> float:
        return sum(excess(fold.held_out, fold.training.effects, size, sign) for fold in splits) / whole.sites.patients

    return {
        "n_sites": size,
        "weak_drivers_per_tumor": held_out_excess(1),
        "deleterious_passengers_per_tumor": -held_out_excess(-1),
        "paper_n_sites": paper_size,
        "paper_weak_drivers": int((whole.effects[:paper_size] > 0).sum()),
        "paper_deleterious_passengers": int((whole.effects[:paper_size] < 0).sum()),
        "paper_weak_drivers_per_tumor": excess(whole.sites, whole.effects, paper_size, 1) / whole.sites.patients,
    }


def _predict(fold: _Fold) -> Row:
    """A row is called a tumor if its prediction exceeds one half. A tie earns half a point."""
    training = fold.training
    mean = training.sites.carriers.mean(axis=0) @ training.per_carrier
    scores = (fold.held_out.carriers @ training.per_carrier - mean).round(12)
    return {
        "patients": fold.held_out.patients,
        "training_variance_explained": training.fit.share(0)[0],
        "accuracy": float(np.mean(np.sign(scores) * (2 * fold.held_out.labels - 1) + 1) / 2),
        "tumor_above_twin": float(np.mean(np.sign(scores[0::2] - scores[1::2]) + 1) / 2),
    }
