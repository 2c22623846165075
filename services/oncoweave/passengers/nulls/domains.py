"""Where each null model lets a mutation go (Kumar 2020, section 1.1)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oncoweave.core.arrays import Integers
from oncoweave.core.formats.bundle import Bundle, Intervals

SEGMENT = 50_000
COVARIATE_BIN = 10_000
LEAST_COVERAGE = 0.8

Coverage = tuple[Intervals, NDArray[np.float64]]


@dataclass(frozen=True)
class Domains:
    """Mutation i goes to one of the `counts[i]` rows of `bins` from `firsts[i]` on, each as likely as the next."""

    bins: Integers  # (start, end)
    firsts: Integers
    counts: Integers


class Weights(NamedTuple):
    """A step function on the axis: the chance that a proposed site is accepted."""

    edges: Integers
    values: NDArray[np.float64]

    def any_within(self, bins: Integers) -> NDArray[np.bool_]:
        ends = np.append(self.edges[1:], np.iinfo(np.int64).max)
        return Intervals.of(self.edges[self.values > 0], ends[self.values > 0]).overlaps(bins[:, 0], bins[:, 1])


def site_weights(mask: Intervals, coverage: Coverage | None = None, least: float | None = None) -> Weights:
    """0 in the mask. Elsewhere 1, the coverage, or whether the coverage reaches `least`."""
    edges = np.unique(np.concatenate([[0], mask.start, mask.end, *(coverage[0][:2] if coverage else ())]))
    values = np.ones(len(edges))
    if coverage:
        covered, shares = coverage
        within = covered.label[np.searchsorted(covered.start, edges, "right") - 1]
        values = np.where(covered.overlaps(edges, edges + 1), shares[within], 0)
    if least is not None:
        values = (values >= least).astype(np.float64)
    return Weights(edges, values * ~mask.overlaps(edges, edges + 1))


def tiles(bundle: Bundle, sites: Integers, size: int) -> tuple[Integers, Integers]:
    """The bins that tile the contigs with a mutation, and each site's bin.

    The other contigs were probably never called: decoys, or the rest of a genome that was cut down.
    """
    parts = []
    for contig in np.unique(bundle.contig_at(sites)):
        end = bundle.offsets[contig] + bundle.lengths[contig]
        starts = np.arange(bundle.offsets[contig], end, size)
        parts.append(np.column_stack([starts, np.minimum(starts + size, end)]))
    bins = np.concatenate(parts)
    return bins, np.searchsorted(bins[:, 0], sites, "right") - 1


def windows(bundle: Bundle, sites: Integers, reach: int) -> Domains:
    contig = bundle.contig_at(sites)
    start, end = bundle.offsets[contig], (bundle.offsets + bundle.lengths)[contig]
    bins = np.column_stack([np.maximum(sites - reach, start), np.minimum(sites + reach + 1, end)])
    return Domains(bins, np.arange(len(sites)), np.ones(len(sites), np.int64))


def whole_genome(bundle: Bundle, sites: Integers) -> Domains:
    bins, _ = tiles(bundle, sites, SEGMENT)
    return Domains(bins, np.zeros(len(sites), np.int64), np.full(len(sites), len(bins)))


def segments(bundle: Bundle, sites: Integers, cohorts: Integers, weights: Weights) -> Domains:
    """A segment is listed once for each of its cohort's mutations, which makes its chance proportional to them."""
    bins, own = tiles(bundle, sites, SEGMENT)
    usable = weights.any_within(bins)[own]
    return _grouped(bins[own[usable]], cohorts[usable], cohorts)


def clustered(bundle: Bundle, bins: Integers, own: Integers, clusters: Integers, weights: Weights) -> Domains:
    """The bins of the same chromosome and cluster."""
    groups = bundle.contig_at(bins[:, 0]) * (clusters.max() + 1) + clusters
    usable = weights.any_within(bins)
    return _grouped(bins[usable], groups[usable], groups[own])


def _grouped(bins: Integers, of_bins: Integers, of_mutations: Integers) -> Domains:
    order = np.argsort(of_bins, kind="stable")
    sizes = np.bincount(of_bins, minlength=of_mutations.max() + 1)
    return Domains(bins[order], (np.cumsum(sizes) - sizes)[of_mutations], sizes[of_mutations])
