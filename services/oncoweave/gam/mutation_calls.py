"""Calls mutation events from their definitions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.arrays import distinct_keys
from oncoweave.core.formats.cells import NOT_ASSAYED
from oncoweave.gam.definitions import Event
from oncoweave.gam.mutation_rows import IMPACTS
from oncoweave.gam.mutations import Mutations
from oncoweave.gam.recurrence import Kind

_SPAN = 1 << 32  # keeps the residues or positions of different members apart on one axis


def call_mutations(events: Sequence[Event], mutations: Mutations) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
    """Events by samples, and which of `mutations.rows` made a call. It gives the others their fates."""
    members = pd.DataFrame(
        [(at, gene) for at, event in enumerate(events) for gene in event.genes], columns=["event", "symbol"]
    ).astype({"event": int})
    members["gene"] = mutations.genes.get_indexer(pd.Index(members["symbol"], dtype="str"))
    everything = mutations.rows
    chosen = np.isin(np.arange(len(mutations.genes)), members["gene"])[everything["gene"].to_numpy()]
    rows = everything[chosen].reset_index(names="row").merge(members[["gene", "event"]].reset_index(names="member"))
    counts = _counts(rows, events, members, mutations)
    calls = _coverage(members, len(events), mutations)
    calls[rows["event"][counts], rows["sample"][counts]] = 1
    used = np.zeros(len(mutations.fates.kept), bool)
    used[rows["row"][counts]] = True
    at = everything.index.to_numpy()
    unused = ~used[at]
    mutations.fates.drop(at[unused & (everything["kind"] == Kind.SILENT.value)], "silent or not coding")
    mutations.fates.drop(at[~chosen], "its gene is not selected")
    mutations.fates.drop(at[unused], "does not meet the rule for variants")
    return calls, ~unused


def _coverage(members: pd.DataFrame, events: int, mutations: Mutations) -> NDArray[np.int8]:
    """An event is assayed where any of its genes is."""
    table, column = mutations.coverage.by_panel(members["symbol"].tolist())
    covered = np.zeros((events, table.shape[1]), bool)
    np.logical_or.at(covered, members["event"].to_numpy(), table)
    return np.where(covered, 0, NOT_ASSAYED).astype(np.int8).take(column, axis=1)


def _counts(
    rows: pd.DataFrame, events: Sequence[Event], members: pd.DataFrame, mutations: Mutations
) -> NDArray[np.bool_]:
    """Whether each pair of a row and an event's member gene meets that event's rule."""
    event, kind = rows["event"].to_numpy(), rows["kind"].to_numpy()

    def having(field: str, value: object) -> NDArray[np.bool_]:
        return np.array([getattr(each, field) == value for each in events], bool)[event]

    truncating, non_silent = kind == Kind.TRUNCATING, kind >= Kind.OTHER
    counts = having("variants", "nonsilent") & non_silent
    functional = non_silent
    if mutations.has_residues and having("variants", "functional").any():
        suppresses = [
            gene in events[at].suppressors for at, gene in zip(members["event"], members["symbol"], strict=True)
        ]
        in_suppressor = np.array(suppresses, bool)[rows["member"].to_numpy()] & non_silent
        for limit in {each.hypermutated for each in events} - {0}:
            in_suppressor &= ~(having("hypermutated", limit) & mutations.hypermutated(limit)[rows["sample"].to_numpy()])
        functional = (truncating | in_suppressor | _at_hotspots(rows, events, members)) & ~rows["slipped"].to_numpy()
    counts |= having("variants", "functional") & (functional | (kind == Kind.PROMOTER))
    if "impact" in rows:
        # Indels get no impact score, though a frameshift is as severe as a stop.
        impact = np.where(truncating & (rows["impact"] == 0), IMPACTS["high"], rows["impact"])
        for rule in ("high", "medium"):
            counts |= having("variants", rule) & (impact >= IMPACTS[rule])
    if "oncogenic" in rows:
        counts |= having("variants", "oncogenic") & rows["oncogenic"].to_numpy()
    return np.asarray(counts & ~np.where(truncating, having("part", "hotspot"), having("part", "truncating")))


def _at_hotspots(rows: pd.DataFrame, events: Sequence[Event], members: pd.DataFrame) -> NDArray[np.bool_]:
    """Missense changes at or beside a missense site, and in-frame ones that reach any site."""
    sites = np.array(
        [
            (member * _SPAN, *site[1:])
            for member, (at, gene) in enumerate(zip(members["event"], members["symbol"], strict=True))
            for site in events[at].hotspots
            if site.gene == gene
        ],
        np.int64,
    ).reshape(-1, 6)
    found = np.zeros(len(rows), bool)
    for kind in (Kind.MISSENSE, Kind.IN_FRAME):
        at = np.flatnonzero(rows["kind"] == kind)
        base, first, last, _, start, end = (sites if kind == Kind.IN_FRAME else sites[sites[:, 3] == 0]).T
        own, low, high, position = (rows[name].to_numpy(np.int64)[at] for name in ("member", "first", "last", "start"))
        own, placed = own * _SPAN, (position > 0) & rows["on_37"].to_numpy()[at]
        found[at] = (low > 0) & _overlap(own + low, own + high, base + first - 1, base + last + 1)
        # Annotators number residues along different transcripts, but agree on positions.
        found[at] |= placed & _overlap(own + position, own + position, base + start, base + end)
    return found


def _overlap(
    low: NDArray[np.int64], high: NDArray[np.int64], starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Whether each closed interval meets any of the others."""
    return np.asarray(np.searchsorted(np.sort(starts), high, "right") > np.searchsorted(np.sort(ends), low))


def carriers_by_gene(mutations: Mutations, among: NDArray[np.bool_]) -> NDArray[np.intp]:
    rows = np.flatnonzero(among)
    gene, sample = (mutations.rows[name].to_numpy().take(rows) for name in ("gene", "sample"))
    pairs = distinct_keys(gene.astype(np.int64) << 32 | sample)
    return np.bincount(pairs >> 32, minlength=len(mutations.genes))
