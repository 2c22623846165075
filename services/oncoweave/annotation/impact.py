"""Looks up each variant's element and features in a bundle, and scores them."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from oncoweave.annotation import columns, score, terms
from oncoweave.annotation.motifs import Motifs
from oncoweave.annotation.overlaps import overlapping
from oncoweave.annotation.variants import Variants
from oncoweave.core.arrays import Floats, Integers
from oncoweave.core.formats.bundle import CONSERVATION_SCALE, GENE_ELEMENTS, NO_CONSERVATION, Bundle
from oncoweave.core.impact import IMPACT_CLASSES, impact_class
from oncoweave.core.workers import Workers

ELEMENTS = (*GENE_ELEMENTS, "enhancer", "other")
CDS, PROMOTER, ENHANCER, OTHER = map(ELEMENTS.index, ("cds", "promoter", "enhancer", "other"))

_REGIONS = ("open_chromatin", "tf_peak", "enhancer", "hot", "sensitive", "ultrasensitive", "ultraconserved")
_CODING_FEATURES = ("missense", "stop_gain", "hub", "negative_selection")
_NONCODING_FEATURES = ("regulatory", "gene_link", "hot", "sensitive", "ultrasensitive")
_MOTIF_ROWS = 2048

Pairs = tuple[Integers, Integers]


class Context(NamedTuple):
    element: Integers
    gene: Integers  # of the element, or -1
    features: dict[str, NDArray[Any]]
    targets: Pairs  # variants, and the genes whose promoter or enhancer they lie in
    motif_changes: dict[str, Pairs]  # variants and factors


class Impact:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.genes, self.factors = (pa.array(bundle.texts(name), pa.string()) for name in ("gene.name", "motif.name"))
        alphabetical = np.asarray(pc.sort_indices(self.genes))
        self._sorted_genes, self._gene_rank = self.genes.take(alphabetical), np.argsort(alphabetical)
        self.missing = [track for track in score.TRACKS if track not in bundle.manifest["tracks"]]
        self._weights, self._ceilings = (bundle.manifest.get(name, {}) for name in ("weights", "ceilings"))
        self._least_weights = self._weights | score.least_weights([*self._weights, *self._ceilings], self.missing)
        self._motifs = Motifs.of(bundle) if bundle.has("motif.width") else None
        self._binds = bundle.array("tf_peak.binds", np.bool_).reshape(-1, max(len(self.factors), 1))

    def context(self, variants: Variants, workers: Workers) -> Context:
        bundle, (start, end), count = self.bundle, variants.span(), len(variants.start)
        features: dict[str, NDArray[Any]] = {name: bundle.regions(name).overlaps(start, end) for name in _REGIONS}
        features["regulatory"] = features["open_chromatin"] | features["tf_peak"] | features["enhancer"]
        features["conservation"] = _conservation(bundle.conservation, start, end)

        row, label = overlapping(bundle.regions("element"), start, end)
        gene, kind = np.divmod(label, len(GENE_ELEMENTS))
        stride = len(self.genes) + 1
        best = np.where(features["enhancer"], ENHANCER, OTHER) * stride
        np.minimum.at(best, row, kind * stride + gene + 1)
        element, element_gene = np.divmod(best, stride)
        enhancer_row, target = overlapping(bundle.regions("enhancer"), start, end)
        targets = (
            np.append(row[kind == PROMOTER], enhancer_row[target >= 0]),
            np.append(gene[kind == PROMOTER], target[target >= 0]),
        )
        linked = np.append(row, targets[0]), np.append(gene, targets[1])
        features["gene_link"], features["may_gain"] = _mask(linked[0], count), _mask(targets[0], count)
        features["may_break"] = features["open_chromatin"] | features["tf_peak"]
        features["centrality"] = np.full(count, np.nan)
        if bundle.has("gene.centrality"):
            np.fmax.at(features["centrality"], linked[0], bundle.array("gene.centrality")[linked[1]])
        for name in ("hub", "negative_selection"):
            rows = kind == CDS
            features[name] = _mask(row[rows][bundle.array(f"gene.{name}")[gene[rows]]], count)
        changes = self._motif_changes(variants, features, element != CDS, workers)
        return Context(element, element_gene - 1, features, targets, changes)

    def columns(self, variants: Variants, gravest: Integers, workers: Workers) -> dict[str, pa.Array]:
        """`gravest` is each variant's most severe term on a transcript that makes a protein."""
        context, count = self.context(variants, workers), len(gravest)
        coding, features = context.element == CDS, context.features
        features |= {"missense": gravest == terms.MISSENSE, "stop_gain": gravest == terms.STOP_GAINED}
        unscored = coding & (variants.length != variants.alt_length)
        # Weights rank sizes among SNVs. Longer variants would all top that scale, so theirs count as of any size.
        longer = (variants.length != 1) | (variants.alt_length != 1)
        rows, codes = _distinct(features | {"coding": coding, "unscored": unscored})
        features, coding, unscored = {name: each[rows] for name, each in features.items()}, coding[rows], unscored[rows]
        sizes = {name: np.where(longer[rows], 0 * features[name], features[name]) for name in score.MOTIF_CHANGES}
        low, high, grade = self._graded(features | sizes, coding)
        low[unscored], high[unscored], grade[unscored] = np.nan, np.nan, len(IMPACT_CLASSES)
        scored = coding & ~unscored & (features["missense"] | features["stop_gain"])
        shown = {name: features[name] & scored for name in _CODING_FEATURES}
        shown |= {name: features[name] & ~coding for name in _NONCODING_FEATURES}
        shown |= {name: ~np.isnan(features[name]) for name in context.motif_changes}
        shown |= {"ultraconserved": features["ultraconserved"], "conserved": features["conservation"] > score.CONSERVED}

        def spread(column: pa.Array) -> pa.Array:
            if len(column.dictionary) == 1:
                return columns.coded(column.dictionary, np.zeros(count, np.int32))
            return columns.coded(column.dictionary, np.asarray(column.indices).take(codes))

        return {
            "element": columns.coded(list(ELEMENTS), context.element),
            "element_gene": columns.looked_up(self.genes, context.gene),
            "target_gene": columns.listed(
                self._sorted_genes, context.targets[0], self._gene_rank[context.targets[1]], count
            ),
            "impact_score": spread(columns.numbers(low)),
            "impact_score_max": spread(columns.numbers(high)),
            "impact_class": spread(columns.coded([*IMPACT_CLASSES, ""], grade)),
            "impact_features": spread(columns.flag_names(list(shown), list(shown.values()))),
            **{name: spread(columns.numbers(features[name])) for name in ("conservation", "centrality")},
            **{
                f"{name}s": columns.listed(self.factors, *pairs, count) for name, pairs in context.motif_changes.items()
            },
            **{f"{name}_size": spread(columns.numbers(features[name])) for name in context.motif_changes},
        }

    def _graded(self, features: score.Features, coding: NDArray[np.bool_]) -> tuple[Floats, Floats, Integers]:
        """The score, the most that it could be, and its class: beyond the last if missing tracks could change it."""
        low = self._score(features, coding, self._weights)
        grade = impact_class(low, coding)
        if not self.missing:
            return low, low, grade
        high = np.maximum(low, self._score(score.at_most(features, self.missing), coding, self._weights))
        sure = grade == impact_class(high, coding)
        rows = np.flatnonzero(sure & (grade > 0))
        least = self._score({name: each[rows] for name, each in features.items()}, coding[rows], self._least_weights)
        sure[rows] = grade[rows] == impact_class(least, coding[rows])
        return low, high, np.where(sure, grade, len(IMPACT_CLASSES))

    def _score(self, features: score.Features, coding: NDArray[np.bool_], weights: dict[str, Any]) -> Floats:
        scores, rows = score.noncoding_score(features, weights, self._ceilings), np.flatnonzero(coding)
        scores[rows] = score.coding_score({name: values[rows] for name, values in features.items()})
        return np.round(scores, columns.DIGITS)

    def _motif_changes(
        self, variants: Variants, features: dict[str, NDArray[Any]], noncoding: NDArray[np.bool_], workers: Workers
    ) -> dict[str, Pairs]:
        """Also sets the features `motif_break` and `motif_gain`."""
        found = {name: [np.empty((2, 0), np.int64)] for name in score.MOTIF_CHANGES}
        features |= {name: np.full(len(noncoding), np.nan) for name in found}
        candidates = np.flatnonzero(noncoding & (features["may_break"] | features["may_gain"]))
        for first in range(0, len(candidates) if self._motifs else 0, _MOTIF_ROWS):
            workers.check()
            assert self._motifs
            rows = candidates[first : first + _MOTIF_ROWS]
            row, factor, size = self._motifs.changes(self.bundle.sequence, some := variants.take(rows))
            bound = features["open_chromatin"][rows[row]]
            asked = np.flatnonzero((size < 0) & ~bound)
            change, peak = overlapping(self.bundle.regions("tf_peak"), *(edge[row[asked]] for edge in some.span()))
            bound[asked[change[self._binds[peak, factor[asked[change]]]]]] = True
            counted = (size < 0) & bound, (size > 0) & features["may_gain"][rows[row]]
            for name, own in zip(found, counted, strict=True):
                found[name].append(np.array([rows[row[own]], factor[own]]))
                np.fmax.at(features[name], rows[row[own]], np.abs(size[own], dtype=np.float64))
        return {name: (np.hstack(parts)[0], np.hstack(parts)[1]) for name, parts in found.items()}


def _distinct(features: score.Features) -> Pairs:
    """The rows to score, and each row's place among them. Rows without a continuous feature differ in few ways."""
    flags = [values for name, values in features.items() if name not in score.CONTINUOUS and values.any()]
    bits = np.zeros(len(features["coding"]), np.uint32)
    for flag in flags:
        bits += bits + flag
    own = np.flatnonzero(~np.logical_and.reduce([np.isnan(features[name]) for name in score.CONTINUOUS]))
    bits[own] = (1 << len(flags)) + np.arange(len(own))
    example = np.full((1 << len(flags)) + len(own), -1)
    example[bits] = np.arange(len(bits))
    return example[example >= 0], (np.cumsum(example >= 0) - 1).take(bits)


def _mask(rows: Integers, count: int) -> NDArray[np.bool_]:
    mask = np.zeros(count, np.bool_)
    mask[rows] = True
    return mask


def _conservation(track: NDArray[np.int16], start: Integers, end: Integers) -> Floats:
    if not len(track):
        return np.full(len(start), np.nan)
    values, longer = track[start], np.flatnonzero(end > start + 1)
    sizes = (end - start)[longer]
    first = np.cumsum(sizes) - sizes
    values[longer] = np.maximum.reduceat(track[np.arange(sizes.sum()) + np.repeat(start[longer] - first, sizes)], first)
    return np.asarray(np.where(values == NO_CONSERVATION, np.nan, values / CONSERVATION_SCALE))
