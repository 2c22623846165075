"""Deletions and duplications that engulf or cut elements, against the same ones moved (Kumar 2020, section 4.1)."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.arrays import Integers
from oncoweave.core.formats.bundle import Bundle, Intervals
from oncoweave.core.random import stream
from oncoweave.passengers.burden.common import NotRunError, Outcome, need_bundle, ratio, significant, with_q_values
from oncoweave.passengers.inputs.extras import Extras
from oncoweave.passengers.study import Study
from oncoweave.passengers.tables import shaped

ELEMENTS = ("cds", "utr", "promoter", "intron", "enhancer", "tf_peak", "ultraconserved")
OVERLAPS = ("engulfed", "cut")

_PLACEMENTS_AT_ONCE = 1 << 18


def stretches(bundle: Bundle) -> Intervals:
    """The parts of the contigs between gaps."""
    gaps = bundle.regions("gap")
    ends = bundle.offsets + bundle.lengths
    barriers = Intervals.of(
        np.concatenate([[0], gaps.start, ends]),
        np.concatenate([bundle.offsets[:1], gaps.end, bundle.offsets[1:], [bundle.size]]),
    ).merged()
    return Intervals.of(barriers.end[:-1], barriers.start[1:])


def move(room: Intervals, length: int, count: int, random: np.random.Generator) -> Integers:
    """Starts, uniform over the places where this length fits into one of the stretches."""
    places = np.maximum(room.end - room.start - length + 1, 0)
    draws = random.integers(0, places.sum(), count)
    chosen = np.searchsorted(places.cumsum(), draws, "right")
    return np.asarray(room.start[chosen] + draws - (places.cumsum() - places)[chosen])


def element_edges(elements: Intervals) -> Integers:
    """Doubled coordinates, drawn in by one, so that no end of a variant ties with an edge."""
    merged = elements.merged()
    return np.column_stack([2 * merged.start + 1, 2 * merged.end - 1]).ravel()


def overlap_counts(edges: Integers, start: Integers, end: Integers) -> NDArray[Any]:
    """How many elements each variant engulfs, and how many it touches without engulfing them."""
    before, through = np.searchsorted(edges, 2 * start), np.searchsorted(edges, 2 * end)
    engulfed = np.maximum(through // 2 - (before + 1) // 2, 0)
    return np.array([engulfed, (through + 1) // 2 - before // 2 - engulfed])


def engulf_or_cut(study: Study, extras: Extras) -> Outcome:
    if extras.structural is None:
        raise NotRunError("needs --structural")
    job, bundle = extras.job, need_bundle(study)
    shuffles, room = job.parameters.structural_permutations, stretches(bundle)
    variants = extras.structural.query("type in ('DEL', 'DUP') and 0 <= start < end")
    own = np.searchsorted(room.start, variants["start"], "right") - 1
    clear = (own >= 0) & (variants["end"] <= room.end[own])
    job.ledger.count("untested", "structural variant", (~clear).sum(), "spans a gap, as no moved one may")
    if (variants := variants[clear]).empty:
        raise NotRunError("needs deletions or duplications of the study's samples in --structural")
    variants = variants.assign(cohort=study.patients["cohort"].to_numpy()[variants["patient"]])
    variants = variants.sort_values(["cohort", "type", "start", "end"], ignore_index=True)
    edges = {name: element_edges(bundle.regions(name)) for name in ELEMENTS if len(bundle.regions(name).start)}
    contig_of_room = bundle.contig_at(room.start)
    rooms = {
        contig: Intervals(*(field[contig_of_room == contig] for field in room)) for contig in np.unique(contig_of_room)
    }

    def count(chunk: pd.DataFrame) -> NDArray[Any]:
        """(elements, overlaps, 1 + shuffles), the variants as they are first."""
        random = stream(job.parameters.seed, "structural variants", int(chunk.index[0]))
        start, length = chunk["start"].to_numpy(), (chunk["end"] - chunk["start"]).to_numpy()
        moved = [
            move(rooms[at], size, shuffles, random) for at, size in zip(bundle.contig_at(start), length, strict=True)
        ]
        starts = np.column_stack([start, moved])
        # Searching in order is several times faster.
        order = np.argsort(starts, axis=None)
        first, last, shuffle = starts.take(order), (starts + length[:, None]).take(order), order % (1 + shuffles)
        found = [overlap_counts(each, first, last) for each in edges.values()]
        return np.array([[np.bincount(shuffle, counts) for counts in pair] for pair in found])

    size, totals = max(1, _PLACEMENTS_AT_ONCE // shuffles), {}
    for (cohort, kind), rows in variants.groupby(["cohort", "type"]):
        chunks = [rows.iloc[start : start + size] for start in range(0, len(rows), size)]
        totals[str(cohort), str(kind)] = np.sum(
            list(job.workers.map(count, chunks, "batches of structural variants")), axis=0
        )
    if len(study.cohorts) > 1:
        for kind in sorted({kind for _, kind in totals}):
            totals[study.with_pooled[-1].name, kind] = np.sum(
                [value for key, value in totals.items() if key[1] == kind], axis=0
            )
    parts = [_tests(counts, list(edges)).assign(cohort=cohort, type=kind) for (cohort, kind), counts in totals.items()]
    table = with_q_values(
        shaped(parts, "cohort:str type:str element:str overlap:str observed:int expected ratio p_value")
    )
    finding = significant(
        table, "Structural variants meet elements more or less than by chance", "type", "element", "overlap"
    )
    return Outcome({"structural_burden": table}, finding)


def _tests(counts: NDArray[Any], elements: list[str]) -> pd.DataFrame:
    counts = counts.reshape(-1, counts.shape[-1])
    observed, expected = counts[:, :1], counts[:, 1:].mean(axis=1)
    tail = np.minimum((counts >= observed).mean(axis=1), (counts <= observed).mean(axis=1))
    table = pd.MultiIndex.from_product([elements, OVERLAPS], names=["element", "overlap"]).to_frame(index=False)
    return table.assign(
        observed=observed[:, 0],
        expected=expected,
        ratio=ratio(observed[:, 0], expected),
        p_value=np.minimum(2 * tail, 1),
    )
