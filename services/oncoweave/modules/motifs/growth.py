"""Grows candidate modules from seed pairs, and measures sets of events."""

from typing import NamedTuple

import numpy as np

from oncoweave.core.arrays import Flags, Floats, Integers
from oncoweave.core.jit import kernel

NO_EVENT = -1  # pads the rows of a table of modules


class Adjacency(NamedTuple):
    """Event e has neighbors `neighbor[bounds[e]:bounds[e + 1]]`, in rising order, through the edges in `edge`."""

    bounds: Integers
    neighbor: Integers
    edge: Integers


def adjacency(ends: Integers, events: int) -> Adjacency:
    source, target = ends.ravel(), ends[:, ::-1].ravel()
    order = np.argsort(source * events + target)
    return Adjacency(np.searchsorted(source[order], np.arange(events + 1)), target[order], order // 2)


@kernel
def grow(
    members: Integers, graph: Adjacency, weight: Floats, is_seed: Flags, locus: Integers, least_gain: float
) -> None:
    """Fill each row of `members`, which begins with a seed's events, with the most strongly tied event in turn.

    An event may join if a seed ties it to the module or its ties sum to `least_gain`, and if its locus is new.
    """
    bounds, neighbor, edge = graph
    events = len(locus)
    tie = np.empty(events)
    admitted = np.empty(events, np.bool_)
    taken_by = np.empty(2 * events, np.int64)
    for at in range(2 * events):
        taken_by[at] = -1
    for module in range(members.shape[0]):
        for event in range(events):
            tie[event], admitted[event] = 0.0, False
        for size in range(1, members.shape[1]):
            newest = members[module, size - 1]
            taken_by[locus[newest]] = module
            for at in range(bounds[newest], bounds[newest + 1]):
                tie[neighbor[at]] += weight[edge[at]]
                admitted[neighbor[at]] |= is_seed[edge[at]]
            if size == 1:
                continue
            best, strongest = NO_EVENT, 0.0
            for event in range(events):
                strength = tie[event]
                if strength > strongest and (admitted[event] or strength >= least_gain):  # noqa: SIM102
                    if taken_by[locus[event]] != module:
                        best, strongest = event, strength
            if best == NO_EVENT:
                break
            members[module, size] = best


def edges_within(members: Integers, keys: Integers, events: int) -> tuple[Integers, Integers]:
    """Each edge inside each module: the module's row, and the edge's place in the sorted `keys`.

    Rows of `members` rise and then end in padding. An edge's key is its lower event * `events` + the higher.
    """
    low, high = np.nonzero(np.arange(members.shape[1])[:, None] < np.arange(members.shape[1]))
    module, pair = np.nonzero(members[:, high] != NO_EVENT)
    wanted = members[module, low[pair]] * events + members[module, high[pair]]
    edge = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    present = keys[edge] == wanted
    return module[present], edge[present]
