"""What is compared: two events, or the two pathways of a module."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.errors import InputError
from oncoweave.core.formats.cells import NOT_ASSAYED
from oncoweave.core.ledger import Ledger

MAX_SCREENED_EVENTS = 10_000


@dataclass(frozen=True)
class Motifs:
    labels: pd.DataFrame  # a row for each motif: the columns that name it in results, its two sides last
    calls: NDArray[np.int8]  # sides by samples
    pairs: NDArray[np.int64]  # motifs by 2: rows of `calls`

    def __len__(self) -> int:
        return len(self.pairs)

    def select(self, motifs: NDArray[np.bool_]) -> "Motifs":
        return replace(self, labels=self.labels[motifs].reset_index(drop=True), pairs=self.pairs[motifs])

    def among(self, samples: NDArray[np.bool_]) -> "Motifs":
        return replace(self, calls=self.calls[:, samples])

    def groups(self) -> NDArray[np.int8]:
        """Motifs by samples: how many of the two sides are altered, or NOT_ASSAYED if either is unknown."""
        first, second = self.calls[self.pairs[:, 0]], self.calls[self.pairs[:, 1]]
        return np.where(np.minimum(first, second) < 0, NOT_ASSAYED, first + second).astype(np.int8)

    def enough(self, doubles: int, singles: int) -> NDArray[np.bool_]:
        groups = self.groups()
        return np.asarray(((groups == 2).sum(axis=1) >= doubles) & ((groups == 1).sum(axis=1) >= singles))


def motifs_of(labels: pd.DataFrame, sides: Sequence[Sequence[tuple[int, ...]]], calls: NDArray[np.int8]) -> Motifs:
    """Each motif's two `sides` list columns of `calls` (samples by events). A side is altered if any of them is."""
    rows = {side: row for row, side in enumerate(dict.fromkeys(side for motif in sides for side in motif))}
    merged = np.empty((len(rows), len(calls)), np.int8)
    for side, row in rows.items():
        members = calls[:, list(side)]
        merged[row] = np.where((members == 1).any(axis=1), 1, members.min(axis=1))
    pairs = np.array([[rows[side] for side in motif] for motif in sides], np.int64).reshape(-1, 2)
    return Motifs(labels.reset_index(drop=True), merged, pairs)


def all_pairs(calls: NDArray[np.int8], events: "pd.Index[str]", least: int) -> Motifs:
    """Every pair with at least so many double-altered and single-altered samples."""
    common = np.flatnonzero((calls == 1).sum(axis=0) >= least)
    if len(common) > MAX_SCREENED_EVENTS:
        raise InputError(
            f"{len(common):,} events are in {least} or more lines, and a screen of all pairs takes up to "
            f"{MAX_SCREENED_EVENTS:,}. Raise min_samples."
        )
    sides = np.ascontiguousarray(calls[:, common].T)
    altered = (sides == 1).astype(np.float32)
    alone = altered @ (sides == 0).astype(np.float32).T
    pairs = np.argwhere(np.triu((altered @ altered.T >= least) & (alone + alone.T >= least), 1))
    names = events[common]
    return Motifs(pd.DataFrame({"event_1": names[pairs[:, 0]], "event_2": names[pairs[:, 1]]}), sides, pairs)


def module_sides(
    modules: Mapping[str, Sequence[str]],
    exclusivity: Mapping[tuple[str, str], float],
    pathways: Mapping[str, Collection[str]] | None,
    ledger: Ledger,
) -> list[tuple[str, tuple[str, ...], tuple[str, ...]]]:
    """Each module with the events of two of its pathways.

    `pathways` lists each one's events. Without it, a module is split in two so that exclusive events (a positive
    `exclusivity`) lie together and co-occurring ones (a negative one) apart.
    """
    found = []
    for module, events in modules.items():
        if pathways is None:
            parts = _split(sorted(events), exclusivity)
            reason = "no co-occurring pair divides it into two pathways"
        else:
            parts = sorted({tuple(sorted(set(events).intersection(members))) for members in pathways.values()} - {()})
            reason = "its events lie in fewer than two separate pathways"
        sides = [(module, one, other) for one, other in combinations(parts, 2) if not set(one) & set(other)]
        ledger.name("untested", "module", [] if sides else [module], reason)
        found += sides
    return found


def _split(events: Sequence[str], exclusivity: Mapping[tuple[str, str], float]) -> list[tuple[str, ...]]:
    weights = np.array([[exclusivity.get((min(a, b), max(a, b)), 0.0) for a in events] for b in events])
    if not (weights < 0).any():
        return []
    linked = np.flatnonzero(weights.any(axis=0))
    weights = weights[np.ix_(linked, linked)]
    side = np.where(np.linalg.eigh(weights)[1][:, -1].round(9) >= 0, 1.0, -1.0)
    # The leading eigenvector is close to the best split; moving one event at a time finishes it.
    while (agreement := side * (weights @ side)).min() < -1e-12:
        side[agreement.argmin()] *= -1
    return sorted({tuple(events[at] for at in linked[side == each]) for each in (1, -1)} - {()})
