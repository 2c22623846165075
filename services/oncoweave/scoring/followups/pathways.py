"""Whether pairs within a pathway score higher than pairs between pathways."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.cancer_genes import current_symbols, events_by_symbol
from oncoweave.core.random import stream
from oncoweave.core.tail_ratio import tail_ratio, tail_thresholds
from oncoweave.core.workers import Workers
from oncoweave.scoring.followups.retest import Pairs

_RELABELINGS = 10_000
_LIKE_EVENTS = 10


def sharing_a_pathway(events: pd.DataFrame, sets: Mapping[str, Sequence[str]]) -> NDArray[np.bool_]:
    """Events by events; the diagonal says which are in any pathway. A region stands for its targets, if it has any."""
    if "targets" in events:
        events = events.assign(genes=events["targets"].where(events["targets"] != "", events["genes"]))
    touching = events_by_symbol(events)
    events_of = {name: touching[current_symbols([name]).pop()] for name in set().union(*sets.values())}
    shared = np.zeros((len(events), len(events)), bool)
    for members in {frozenset().union(*(events_of[name] for name in genes)) for genes in sets.values()}:
        shared[np.ix_(list(members), list(members))] = True
    return shared


def within_and_between(
    table: pd.DataFrame, pairs: Pairs, shared: NDArray[np.bool_], workers: Workers
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tail ratios, and a test of the significant pairs. Two events of one gene say nothing about a pathway."""
    placed = shared.diagonal()
    usable = placed[pairs.first] & placed[pairs.second] & ~table["same_gene"].to_numpy()
    table, pairs = table[usable], pairs.take(usable)
    within, thresholds = shared[pairs.first, pairs.second], tail_thresholds(table["score"])
    curves, tests = [], []
    for direction in ("all", "ME", "CO"):
        chosen = (table["direction"] == direction).to_numpy() | (direction == "all")
        score = table["score"].where(chosen).to_numpy()
        curves.append(tail_ratio(score[within], score[~within], thresholds).assign(direction=direction))
        called = chosen & table["significant"].to_numpy()
        seen, by_chance = (called & within).sum(), _relabeled(pairs.take(called), shared, workers)
        p_value = (1 + (by_chance >= seen).sum()) / (1 + len(by_chance))
        tests.append(
            (direction, within.sum(), (~within).sum(), seen, (called & ~within).sum(), by_chance.mean(), p_value)
        )
    columns = ["direction", "pairs_within", "pairs_between", "significant_within", "significant_between"]
    return pd.concat(curves, ignore_index=True), pd.DataFrame(tests, columns=[*columns, "expected_within", "p_value"])


def _relabeled(called: Pairs, shared: NDArray[np.bool_], workers: Workers) -> NDArray[np.int64]:
    """The called pairs within a pathway, when events of one class and like frequency trade pathways.

    Common events are in more significant pairs whatever their pathway, so they trade among themselves.
    """
    cohort, placed = called.cohort, np.flatnonzero(shared.diagonal())
    support = pd.Series((cohort.calls[:, placed] == 1).sum(axis=0))
    kind = pd.factorize(cohort.events["class"].iloc[placed])[0]
    place = support.groupby(kind).rank(method="first", ascending=False).to_numpy(np.int64) - 1
    group = kind * len(placed) + place // _LIKE_EVENTS
    events, group = placed[np.argsort(group, kind="stable")], np.sort(group)
    random, counts = stream(called.parameters.seed, "pathway labels"), []
    for _ in range(_RELABELINGS // 250):
        workers.check()
        label = np.zeros((250, len(shared)), np.intp)
        label[:, events] = events[np.argsort(group + random.random((250, len(events))), axis=1)]
        counts.append(shared[label[:, called.first], label[:, called.second]].sum(axis=1))
    return np.concatenate(counts)
