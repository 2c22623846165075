"""Reads a table of scored pairs as a network."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from oncoweave.core.arrays import Integers
from oncoweave.core.chromosomes import chromosome_in
from oncoweave.core.cohort import EVENTS
from oncoweave.core.events import COPY_NUMBER_CLASSES, split_name
from oncoweave.core.formats.cohort_folder import read_side
from oncoweave.core.formats.pairs import EXPLAINED_BY_BURDEN, PAIR, directions, distinct_pairs, flags, result_file
from oncoweave.core.formats.table import open_table
from oncoweave.core.ledger import Action, Ledger
from oncoweave.core.workers import Workers


@dataclass(frozen=True)
class Network:
    """Events are sorted by name, and edges by their events."""

    events: "pd.Index[str]"
    locus: Integers  # per event; shared by the copy-number events of one chromosome, and by no others
    ends: Integers  # edges by 2, the lower event first
    weight: NDArray[np.float64]
    is_seed: NDArray[np.bool_]
    score: NDArray[np.float64]
    direction: NDArray[np.object_]
    marked_pairs: int  # seeds in the table, before each chromosome's were counted once


def read_network(path: Path, seeds: str, ledger: Ledger, workers: Workers) -> Network:
    """The pairs with a positive score, and those that the column `seeds` marks."""
    described = path / "scored_events.tsv"
    path, required = result_file(path, "pairs.tsv"), [*PAIR, "score", seeds]
    table = open_table(path, expect=required)
    columns = {name: table.require(name) for name in required}
    columns |= {name: column for name in ("direction", "pair_class", "burden_check") if (column := table.find(name))}
    rows = table.read(list(columns.values()), workers).set_axis(list(columns), axis=1)
    events, ends = distinct_pairs(table, rows)
    score = table.numbers(rows["score"])
    if np.isinf(score).any():
        raise table.error("the score is infinite. Give a number or NA.", rows.index[np.isinf(score)][0], "score")
    is_seed = flags(table, rows[seeds])
    direction = directions(table, rows["direction"]) if "direction" in rows else np.full(len(rows), "", object)

    if described.is_file():
        locus = _described_loci(events, described)
    else:
        locus = _inferred_loci(events, ends, rows.get("pair_class"), ledger)
    linked = locus[ends[:, 0]] == locus[ends[:, 1]]
    # A pair that burden explains keeps its high score, and would draw its events into a module.
    explained = ~linked & np.asarray(rows.get("burden_check", "") == EXPLAINED_BY_BURDEN)
    edges = np.flatnonzero((is_seed | (score > 0)) & ~linked & ~explained)
    edges = edges[np.argsort(ends[edges, 0] * len(events) + ends[edges, 1])]
    positive = score > 0
    typical = score[positive & is_seed] if (positive & is_seed).any() else score[positive]
    weight = np.where(positive, score, np.median(typical) if len(typical) else 1.0)
    kept = edges[_representatives(ends[edges], locus, weight[edges], is_seed[edges], direction[edges])]
    fates: list[tuple[Action, int, str]] = [
        ("read", len(rows), ""),
        ("used", len(kept), ""),
        ("dropped", linked.sum(), "copy-number events on one chromosome"),
        ("dropped", explained.sum(), EXPLAINED_BY_BURDEN),
        ("dropped", len(rows) - len(edges) - linked.sum() - explained.sum(), "no positive score, and no seed"),
        ("dropped", len(edges) - len(kept), "repeats a pair, with another region of the same chromosome"),
        ("noted", (~positive[kept]).sum(), "a seed without a positive score: weighted with the seeds' median"),
    ]
    for action, number, reason in fates:
        ledger.count(action, "pair", number, reason, path.name)
    return Network(events, locus, ends[kept], weight[kept], is_seed[kept], score[kept], direction[kept], is_seed.sum())


def _representatives(
    ends: Integers,
    locus: Integers,
    weight: NDArray[np.float64],
    is_seed: NDArray[np.bool_],
    direction: NDArray[np.object_],
) -> Integers:
    """One edge per pair of loci and direction: a seed if there is one, between the events with the most seed weight.

    A broad loss repeats one finding for each of its regions. Shuffled, the copies would count as so many findings.
    """
    strengths = [np.bincount(ends.ravel(), np.repeat(part, 2), len(locus)) for part in (weight, weight * is_seed)]
    best_first = np.lexsort((*(-strength[ends].sum(axis=1) for strength in strengths), ~is_seed))
    low, high = np.sort(locus[ends[best_first]], axis=1).T
    link = (low * 2 * len(locus) + high) * 2 + (direction[best_first] == "ME")
    return np.sort(best_first[np.unique(link, return_index=True)[1]])


def _described_loci(events: "pd.Index[str]", path: Path) -> Integers:
    known = read_side(path, EVENTS).set_index("event").reindex(index=events, columns=["class", "chromosome"])
    chromosome = pd.factorize(known["chromosome"].mask(known["chromosome"] == ""))[0]
    linked = known["class"].isin(COPY_NUMBER_CLASSES) & (chromosome >= 0)
    return np.where(linked, len(events) + chromosome, np.arange(len(events)))


def _inferred_loci(
    events: "pd.Index[str]", ends: Integers, pair_class: "pd.Series[str] | None", ledger: Ledger
) -> Integers:
    """Scoring leaves out exactly the copy-number pairs on one chromosome, so the gaps in the table reveal them."""
    is_copy_number = np.array([split_name(event)[0] in COPY_NUMBER_CLASSES for event in events], bool)
    if pair_class is not None:
        codes, labels = pd.factorize(pair_class)
        involved = np.array([bool(COPY_NUMBER_CLASSES & set(label.upper().split("-"))) for label in labels], bool)
        mixed = np.array([not COPY_NUMBER_CLASSES.issuperset(label.upper().split("-")) for label in labels], bool)
        # An event that is always in a pair with copy number is of that kind itself, or a lone one of another kind.
        always = np.bincount(ends[~involved[codes]].ravel(), minlength=len(events)) == 0
        is_copy_number |= always & (np.bincount(ends[~mixed[codes]].ravel(), minlength=len(events)) > 0)
    locus, linkable = np.arange(len(events)), np.flatnonzero(is_copy_number)
    chromosomes = [chromosome_in(event) for event in events[linkable]]
    if all(chromosomes):
        locus[linkable] = len(events) + np.unique(chromosomes, return_inverse=True)[1]
        return locus
    first, second = (np.cumsum(is_copy_number) - 1)[ends[is_copy_number[ends].all(axis=1)]].T
    listed = coo_array((np.ones(len(first), bool), (first, second)), (len(linkable),) * 2).toarray()
    groups = connected_components(~(listed | listed.T), directed=False)[1]
    if (groups[first] == groups[second]).any():
        ledger.warn(
            "The table lacks pairs of copy-number events, so it does not show which share a chromosome, and modules "
            "may miss some of them. Give the folder that `score` wrote."
        )
    locus[linkable] = len(events) + groups
    return locus
