"""The stepwise choice of an impact threshold for each component (Kumar 2020, section 10.1), and its test."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import erfc, pi, sqrt
from operator import is_
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from oncoweave.core.arrays import Floats
from oncoweave.core.workers import Workers
from oncoweave.passengers.variance.blup import residuals
from oncoweave.passengers.variance.profile import largest_ratios
from oncoweave.passengers.variance.reml import Fit, cheapest_model, fit_reml
from oncoweave.passengers.variance.rotation import Sparse
from oncoweave.passengers.variance.sites import Sites, standardized

THRESHOLDS = range(7)
FEWEST_COMPONENT_SITES = 5
LIABILITY_FACTOR = pi / 2  # Lee 2011, where half of the rows and half of the population are cases

_SWAPS_AT_ONCE = 2000

Row = dict[str, Any]


@dataclass(frozen=True)
class Search:
    components: list[Row]
    thresholds: list[Row]  # every fit on the way


def draw_swaps(patients: int, swaps: int, random: np.random.Generator) -> NDArray[np.bool_]:
    """(patients, 1 + swaps): whether a tumor and its twin trade places. The first column is the data as they are."""
    return np.column_stack([np.zeros(patients, np.bool_), (random.random((swaps, patients)) < 0.5).T])


def search(
    components: Mapping[str, Sites], has_driver: NDArray[np.bool_], swaps: NDArray[np.bool_], workers: Workers
) -> Search:
    """Add the components in turn, after the driver indicator if any tumor `has_driver`.

    At least one tumor must lack a driver, or the indicator would be the label itself.
    """
    y = np.tile([1.0, 0.0], len(has_driver))

    def fit(blocks: Sequence[Sparse], constrained: bool = True) -> Fit:
        return fit_reml(cheapest_model(blocks, y), constrained, workers.check)

    blocks: list[Sparse] = []
    rows: list[Row] = []
    if has_driver.any():
        blocks.append(standardized(sparse.csc_array((np.repeat(has_driver, 2) * y)[:, None])))
        rows.append({"component": "drivers"})
    current, too_small, tried, searched = fit(blocks), [], [], {}
    for name, sites in components.items():
        if not (candidates := _candidates(sites)):
            note = f"not estimated: {len(sites)} recurrent sites, of {FEWEST_COMPONENT_SITES} needed"
            too_small.append({"component": name, "n_sites": len(sites), "note": note})
            continue
        fits = {threshold: fit([*blocks, block]) for threshold, block in candidates.items()}
        for threshold, found in fits.items():
            size = candidates[threshold].shape[1]
            tried.append({"component": name, "threshold": threshold, "n_sites": size} | _estimate(found, len(blocks)))
        best = max(fits, key=lambda threshold: fits[threshold].variances[-2])
        rows.append({"component": name, "threshold": best, "n_sites": candidates[best].shape[1]})
        searched[name] = list(candidates.values())
        blocks.append(candidates[best])
        current = fits[best]

    free = fit(blocks, constrained=False)
    for at, row in enumerate(rows):
        others = blocks[:at] + blocks[at + 1 :]
        without = fit(others)
        if row["component"] in searched:  # the indicator is 0 in every twin by design, so it has no test
            # Later thresholds were chosen beside this component's unswapped labels, so they must not enter its test.
            given = blocks[:at] + [searched[later["component"]][0] for later in rows[at + 1 :]]
            explained = without if all(map(is_, given, others)) else fit(given)
            row["p_value"] = swap_test(
                searched[row["component"]], residuals(given, explained.variances, y), swaps, workers
            )
        gain = current.log_likelihood - without.log_likelihood
        row |= _estimate(current, at)
        row["paper_p_value"] = erfc(sqrt(gain if gain > 1e-6 else 0)) / 2
        row["unconstrained_variance_explained"] = free.share(at)[0] if free.converged else np.nan
        row["variance_per_site"] = row["variance_explained"] / row.get("n_sites", np.nan)
    if len(rows) > 1:
        size = sum(row.get("n_sites", 0) for row in rows)
        total = {"component": "total", "n_sites": size} | _estimate(current, *range(len(rows)))
        total["unconstrained_variance_explained"] = free.share(*range(len(rows)))[0] if free.converged else np.nan
        too_small.append(total)
    return Search(rows + too_small, tried)


def swap_test(candidates: Sequence[Sparse], y: Floats, swaps: NDArray[np.bool_], workers: Workers) -> float:
    """How often swapping `y` within pairs gives as large a likelihood ratio at the best of the candidate blocks.

    `y` is what the other components leave unexplained. The test is exact if `y` does not depend on which side of a
    pair carries the candidates' sites. The data as they are count as one of the swaps.
    """
    partners = y.reshape(-1, 2)[:, ::-1].ravel()
    best = np.zeros(swaps.shape[1])
    for start in range(0, swaps.shape[1], _SWAPS_AT_ONCE):
        chosen = slice(start, start + _SWAPS_AT_ONCE)
        responses = np.where(np.repeat(swaps[:, chosen], 2, axis=0), partners[:, None], y[:, None])
        for block in candidates:
            workers.check()
            best[chosen] = np.maximum(best[chosen], largest_ratios(block, responses))
    return float(np.mean(best >= best[0] - 1e-7))


def _candidates(sites: Sites) -> dict[int, Sparse]:
    """The sites with at least each threshold's impact. Of thresholds that keep the same sites, the lowest stands."""
    by_size: dict[int, tuple[int, Sparse]] = {}
    impact = sites.about["impact"].to_numpy().clip(0)
    for threshold in THRESHOLDS:
        chosen = np.flatnonzero(impact >= threshold)
        if len(chosen) >= FEWEST_COMPONENT_SITES and len(chosen) not in by_size:
            by_size[len(chosen)] = threshold, standardized(sites.carriers[:, chosen])
    return dict(by_size.values())


def _estimate(fit: Fit, *components: int) -> Row:
    share, error = fit.share(*components)
    return {
        "variance_explained": share,
        "standard_error": error,
        "liability_variance_explained": share * LIABILITY_FACTOR,
        "liability_standard_error": error * LIABILITY_FACTOR,
        "note": "" if fit.converged else "REML did not converge",
    }
