"""The FunSeq-like score (Fu et al. 2014), from features alone."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats

Features = Mapping[str, NDArray[Any]]  # masks, but numbers (NaN for none) for those in CONTINUOUS

MOTIF_CHANGES = ("motif_break", "motif_gain")
CONTINUOUS = ("conservation", "centrality", *MOTIF_CHANGES)
CONSERVED = 2.0

# Solved from FunSeq2's sample output. It gives only the sum of `sensitive` and `motif_break`, 1.947569, and nothing on
# the last two: the split and those are this project's own.
DISCRETE_WEIGHTS = {
    "regulatory": 0.18521432,
    "gene_link": 0.002862895,
    "hot": 0.797229949,
    "sensitive": 0.97,
    "ultrasensitive": 0.997,
    "ultraconserved": 0.999,
}
_BREAK_WEIGHT = 1.947569 - DISCRETE_WEIGHTS["sensitive"]
_GAIN_SIZES, _GAIN_WEIGHTS = (3.271, float(np.log(81))), (0.977128, 0.99629183)
_DEFAULT_CURVES: dict[str, Callable[[Floats], Any]] = {
    "conservation": lambda value: 0.622786748 / (1 + np.exp(np.minimum(-40 * (value - 1.85), 700))),
    "centrality": lambda value: np.exp(3.233 * value - 3.231),
    "motif_break": lambda value: np.full(len(value), _BREAK_WEIGHT),
    "motif_gain": lambda value: np.interp(value, _GAIN_SIZES, _GAIN_WEIGHTS),
}
_LARGEST = {"conservation": 32.0, "centrality": 1.0, "motif_break": 1.0, "motif_gain": 200.0}
_CURVE_POINTS = 200

# The tracks of a full bundle. `enhancer_targets` is missing when no enhancer names a gene.
TRACKS = (
    *("conservation", "open_chromatin", "tf_peak", "enhancer", "enhancer_targets", "hot", "sensitive"),
    *("ultrasensitive", "ultraconserved", "motifs", "networks", "negative_selection"),
)
# A feature's weight can be fitted to a bundle that has any of these.
TRACKS_BEHIND = {
    "regulatory": ("open_chromatin", "tf_peak", "enhancer"),
    "centrality": ("networks",),
    **dict.fromkeys(MOTIF_CHANGES, ("motifs",)),
    **{name: (name,) for name in ("hot", "sensitive", "ultrasensitive", "ultraconserved", "conservation")},
}
# With any of these added, a feature would be commoner, and so a measured weight lower.
_WIDENED_BY = {
    "regulatory": TRACKS_BEHIND["regulatory"],
    "motif_break": ("open_chromatin", "tf_peak"),
    **dict.fromkeys(("gene_link", "centrality", "motif_gain"), ("enhancer_targets",)),
}


def entropy_weight(share: Any) -> Any:
    """1 for a feature that no polymorphism has, 0 for one that half or more have."""
    share = np.clip(share, 1e-300, 0.5)  # the entropy is symmetric, but a common feature is no evidence
    return 1 + share * np.log2(share) + (1 - share) * np.log2(1 - share)


def fit_weights(features: Features, names: Collection[str]) -> dict[str, Any]:
    """From common non-coding polymorphisms: a weight, or for a continuous feature values with their weights."""
    fitted: dict[str, Any] = {}
    for name in names:
        if name not in CONTINUOUS:
            fitted[name] = float(entropy_weight(features[name].mean()))
        elif len(values := np.sort(features[name][~np.isnan(features[name])])):
            # Points crowd toward the top, where few polymorphisms are and the weight still moves.
            from_top = np.append(
                np.geomspace(1, len(values), _CURVE_POINTS), np.linspace(1, len(values), _CURVE_POINTS)
            )
            points = np.unique(values[-np.rint(from_top).astype(np.int64)])
            shares = (len(values) - np.searchsorted(values, points)) / len(features[name])
            fitted[name] = [points.tolist(), entropy_weight(shares).tolist()]
    return fitted


def noncoding_score(features: Features, fitted: Mapping[str, Any], ceilings: Mapping[str, Any]) -> Floats:
    """Both come from `fit_weights`. `fitted` replaces the default weights, and `ceilings` only lowers them."""
    has = {name: ~np.isnan(features[name]) for name in CONTINUOUS}
    sensitive = features["sensitive"] | features["ultrasensitive"]
    counted = {
        "regulatory": features["regulatory"] & ~(sensitive | features["hot"] | has["motif_break"]),
        "gene_link": features["gene_link"] & ~(has["centrality"] | has["motif_gain"]),
        "hot": features["hot"],
        "sensitive": features["sensitive"] & ~features["ultrasensitive"],
        "ultrasensitive": features["ultrasensitive"],
        "ultraconserved": features["ultraconserved"],
    }
    has["conservation"] &= ~features["ultraconserved"]
    score = np.zeros(len(sensitive))
    for name, rows in counted.items():
        if rows.any():
            score += rows * fitted.get(name, DISCRETE_WEIGHTS[name])
    for name, rows in has.items():
        values = features[name][rows]
        weight = np.interp(values, *fitted[name]) if name in fitted else _DEFAULT_CURVES[name](values)
        score[rows] += np.minimum(weight, np.interp(values, *ceilings[name])) if name in ceilings else weight
    return score


def coding_score(features: Features) -> Floats:
    extras = [features[name] for name in ("stop_gain", "hub", "negative_selection", "ultraconserved")]
    points = 1.0 + np.sum([*extras, features["conservation"] > CONSERVED], axis=0)
    return np.asarray(np.where(features["missense"] | features["stop_gain"], points, 0.0))


def least_weights(measured: Collection[str], missing: Collection[str]) -> dict[str, Any]:
    """A weight of 0 for each measured feature that the missing tracks would make commoner."""
    unsure = (name for name in measured if not set(_WIDENED_BY.get(name, ())).isdisjoint(missing))
    return {name: [[0.0], [0.0]] if name in CONTINUOUS else 0.0 for name in unsure}


def at_most(features: Features, missing: Collection[str]) -> Features:
    """The features as they would be if every missing track counted against each variant that it could apply to."""
    everywhere = np.ones(len(features["hot"]), np.bool_)
    best = {**features}
    flags = {"hot", "sensitive", "ultrasensitive", "ultraconserved", "negative_selection"}.intersection(missing)
    best |= dict.fromkeys(flags, everywhere)
    if {"open_chromatin", "tf_peak", "enhancer"}.intersection(missing):
        best["regulatory"] = everywhere
    unlinked = everywhere if "enhancer" in missing else features["enhancer"] & ("enhancer_targets" in missing)
    best["gene_link"] = features["gene_link"] | unlinked
    best["hub"] = features["hub"] | ("networks" in missing)
    possible = {
        "conservation": everywhere & ("conservation" in missing),
        "centrality": unlinked | best["gene_link"] & ("networks" in missing),
        "motif_gain": unlinked & ~features["may_gain"] | (unlinked | features["may_gain"]) & ("motifs" in missing),
        "motif_break": ("open_chromatin" in missing or "tf_peak" in missing) & ~features["open_chromatin"]
        | features["may_break"] & ("motifs" in missing),
    }
    return best | {name: np.where(rows, _LARGEST[name], features[name]) for name, rows in possible.items()}
