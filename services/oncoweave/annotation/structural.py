"""The impact of structural variants: how much what they span looks somatic (Kumar et al. 2020, section 4.2)."""

from collections.abc import Callable
from functools import partial
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.annotation.columns import DIGITS
from oncoweave.annotation.forest import ANY_FOLD, FOLDS, CrossValidated, can_train
from oncoweave.core.arrays import Integers
from oncoweave.core.formats.bundle import CONSERVATION_SCALE, NO_CONSERVATION, SIGNAL_BIN, Bundle, Intervals
from oncoweave.core.random import stream
from oncoweave.core.workers import Workers

LONGEST_TRAINED, LONGEST_SCORED = 100_000, 10_000_000
HIGH_IMPACT = 0.85

_WINDOW = 1 << 19  # bins at a time
_LENGTHS_PER_DOUBLING = 2

# Gives the value of each bin from the first argument up to the second.
Track = Callable[[int, int], NDArray[Any]]


class Model(NamedTuple):
    somatic: int
    germline: int
    auc: float
    auc_of_length: float
    matched: int  # of each class, with like lengths: the forest learns from these
    matched_auc: float

    @property
    def beats_chance(self) -> bool:
        """By two standard errors of an AUC, and by 0.05."""
        return self.matched_auc > 0.5 + max(0.05, 2 / sqrt(6 * max(1, self.matched)))


def bundle_tracks(bundle: Bundle) -> dict[str, Track]:
    def signal(label: str, first: int, last: int) -> NDArray[Any]:
        return bundle.signal(label)[first:last]

    def conservation(first: int, last: int) -> NDArray[Any]:
        values = bundle.conservation[first * SIGNAL_BIN : last * SIGNAL_BIN].reshape(-1, SIGNAL_BIN)
        return np.asarray(
            values.sum(axis=1, dtype=np.int32, where=values != NO_CONSERVATION) / (SIGNAL_BIN * CONSERVATION_SCALE)
        )

    tracks: dict[str, Track] = {label: partial(signal, label) for label in bundle.signals}
    if bundle.has("conservation"):
        tracks["conservation"] = conservation
    tracks["exon"] = coverage(bundle.regions("exon"))
    genes = bundle.regions("gene")
    if (cancer := bundle.array("gene.cancer")[genes.label]).any():
        tracks["cancer_gene"] = coverage(Intervals.of(genes.start[cancer], genes.end[cancer]))
    return tracks


def coverage(regions: Intervals) -> Track:
    """The share of each bin that lies in a region."""
    merged = regions.merged()
    edges = np.append(0, np.column_stack([merged.start, merged.end])).astype(np.float64)
    covered = np.repeat(np.append(0, np.cumsum(merged.end - merged.start)), 2)[:-1].astype(np.float64)
    return lambda first, last: np.diff(np.interp(np.arange(first, last + 1) * SIGNAL_BIN, edges, covered)) / SIGNAL_BIN


def features(start: Integers, end: Integers, tracks: dict[str, Track], workers: Workers) -> pd.DataFrame:
    """Each track's maximum and mean over the bins that each interval touches."""
    first, last = start // SIGNAL_BIN, np.maximum(-(-end // SIGNAL_BIN), start // SIGNAL_BIN + 1)
    if not len(first):
        return pd.DataFrame({f"{name}_{kind}": np.empty(0) for name in tracks for kind in ("max", "mean")})
    # Each stretch between two interval ends is summarized once, however many intervals hold it.
    edges = np.unique(np.concatenate([first, last, np.arange(first.min(), last.max(), _WINDOW)]))
    spans = np.column_stack([edges.searchsorted(first), edges.searchsorted(last)])
    windows, needed = np.append(np.arange(first.min(), last.max(), _WINDOW), last.max()), Intervals.of(first, last)
    columns = {}
    for name, track in tracks.items():

        def summarize(window: NDArray[Any], track: Track = track) -> NDArray[Any]:
            cuts = edges[slice(*edges.searchsorted(window))] - window[0]
            if not needed.overlaps(window[:1], window[1:])[0]:
                return np.zeros((2, len(cuts)))
            values = track(*window.tolist()).astype(np.float64)
            return np.array([np.maximum.reduceat(values, cuts), np.add.reduceat(values, cuts)])

        highest, sums = np.hstack(list(workers.map(summarize, np.column_stack([windows[:-1], windows[1:]]))))
        columns[f"{name}_max"] = np.array([highest[low:high].max() for low, high in spans.tolist()])
        columns[f"{name}_mean"] = np.array([sums[low:high].sum() for low, high in spans.tolist()]) / (last - first)
    return pd.DataFrame(columns).round(DIGITS)


def impact(
    start: Integers,
    end: Integers,
    somatic: NDArray[np.bool_],
    table: pd.DataFrame,
    trees: int,
    seed: int,
    workers: Workers,
) -> tuple[NDArray[np.float64], Model | None]:
    """Each interval's probability of being somatic. Without enough to learn from, only the longest have one."""
    length, scores = end - start, np.full(len(start), np.nan)
    trained = length < LONGEST_TRAINED
    # Variants that overlap share their features, so they share a fold.
    loci = Intervals.of(start[trained], end[trained] + 1).merged()
    folds = np.where(trained, loci.start.searchsorted(start, "right") % FOLDS, ANY_FOLD)
    labels, model = somatic[trained], None
    if can_train(labels, folds[trained]):
        from sklearn.metrics import roc_auc_score

        by_length = CrossValidated(length[trained, None], labels, folds[trained], trees, seed, workers)
        matched = np.flatnonzero(trained)[_matched(length[trained], labels, stream(seed, "matched lengths"))]
        model = Model(int(labels.sum()), int((~labels).sum()), np.nan, by_length.auc, len(matched) // 2, np.nan)
        if can_train(somatic[matched], folds[matched]):
            forest = CrossValidated(table.to_numpy()[matched], somatic[matched], folds[matched], trees, seed, workers)
            scores = forest.predict(table.to_numpy(), folds)
            model = model._replace(auc=float(roc_auc_score(labels, scores[trained])), matched_auc=forest.auc)
    return np.where(length > LONGEST_SCORED, 1.0, scores.round(DIGITS)), model


def _matched(length: Integers, somatic: NDArray[np.bool_], random: np.random.Generator) -> NDArray[np.intp]:
    """Equally many rows of both classes at each length.

    Call sets differ in length by their technology and filters. The features betray length, so a forest that saw all
    rows would pass that difference off as impact.
    """
    bins, rows = (_LENGTHS_PER_DOUBLING * np.log2(length + 1)).astype(np.int64), []
    for each in np.unique(bins):
        classes = [np.flatnonzero((bins == each) & (somatic == label)) for label in (False, True)]
        rows += [random.choice(members, min(map(len, classes)), replace=False) for members in classes]
    return np.sort(np.concatenate(rows))


def score_structural(
    somatic: pd.DataFrame, germline: pd.DataFrame, bundle: Bundle, trees: int, seed: int, workers: Workers
) -> tuple[pd.DataFrame, Model | None]:
    """The table of the somatic variants. Both arguments come from `read_structural`."""
    both = pd.concat([somatic, germline], ignore_index=True)
    within = both[both["chromosome_1"] == both["chromosome_2"]]
    start, end = (bundle.offsets[within["chromosome_1"]] + within[f"position_{side}"].to_numpy() for side in "12")
    table = features(start, end, bundle_tracks(bundle), workers)
    scores, model = impact(start, end, np.asarray(within.index < len(somatic)), table, trees, seed, workers)
    classes = np.select([scores > HIGH_IMPACT, scores >= 0], ["high", "low"], "")
    described = pd.DataFrame(
        {"length": pd.array(end - start, "Int64"), "impact_score": scores, "impact_class": pd.array(classes, "str")}
    )
    result = somatic.join(described.join(table).set_axis(within.index)).fillna({"impact_class": ""})
    for side in "12":
        result[f"chromosome_{side}"] = pd.array(np.array(bundle.contigs)[somatic[f"chromosome_{side}"]], "str")
    return result, model
