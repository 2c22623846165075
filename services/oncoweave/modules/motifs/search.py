"""Finds the modules of a network, round by round, and tests them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats, Integers
from oncoweave.core.fdr import benjamini_hochberg
from oncoweave.core.random import stream
from oncoweave.core.workers import Workers
from oncoweave.modules.motifs.consensus import consensus_modules
from oncoweave.modules.motifs.growth import NO_EVENT, adjacency, edges_within, grow
from oncoweave.modules.motifs.network import Network
from oncoweave.modules.steps import ModulesParameters

MOST_SEEDS = 2_000  # per round, the heaviest: clustering is quadratic in them
LEAST_SEEDS = 2  # with one, a module says no more than its pair

# The default number of shuffles grows about this many random candidates, and moves no more than so many weights.
_RANDOM_CANDIDATES = 20_000
_SHUFFLED_WEIGHTS = 50_000_000
_SHUFFLES_WORTH_THREADS = 200  # where more are affordable, each is so short that threads only fight for the GIL


class Module(NamedTuple):
    events: Integers
    edges: Integers  # of the network, without those that earlier rounds removed
    round: int
    p_value: float
    q_value: float


class _Measures(NamedTuple):
    size: Integers
    edges: Integers
    weight: Floats


def find_modules(network: Network, parameters: ModulesParameters, workers: Workers) -> Iterator[Module]:
    """The significant modules: by round, then by p-value."""
    remaining = np.ones(len(network.ends), bool)
    for number in range(1, parameters.rounds + 1):
        edges = np.flatnonzero(remaining)
        if network.is_seed[edges].sum() < LEAST_SEEDS:
            return
        for module in _significant(network, edges, number, parameters, workers):
            seeds = module.edges[network.is_seed[module.edges]]
            new = remaining[seeds].sum()
            # Otherwise it is a variant of a better module.
            if new >= LEAST_SEEDS and 2 * new > len(seeds):
                remaining[module.edges] = False
                yield module
        if remaining[edges].all():
            return


def _significant(
    network: Network, edges: Integers, number: int, parameters: ModulesParameters, workers: Workers
) -> list[Module]:
    ends, weights, seed_flags = network.ends[edges], network.weight[edges], network.is_seed[edges]
    events = len(network.events)
    graph, keys = adjacency(ends, events), ends[:, 0] * events + ends[:, 1]
    least_gain = parameters.min_gain * float(np.median(network.weight[network.is_seed]))

    def search(order: Integers) -> tuple[Integers, Integers, Integers, _Measures]:
        """With the weights in this order; a seed stays with its weight."""
        weight, is_seed = weights[order], seed_flags[order]
        seeds = np.flatnonzero(is_seed)
        seeds = seeds[np.argsort(-weight[seeds], kind="stable")[:MOST_SEEDS]]
        candidates = np.full((len(seeds), parameters.max_size), NO_EVENT)
        candidates[:, :2] = ends[seeds]
        grow(candidates, graph, weight, is_seed, network.locus, least_gain)
        members = consensus_modules(candidates)
        module, edge = edges_within(members, keys, events)
        # Rounded, so that the same weights sum to the same in any order.
        total = np.bincount(module, weight[edge] / weights.max(), len(members)).astype(np.float64).round(12)
        counts = (members != NO_EVENT).sum(axis=1), np.bincount(module, minlength=len(members))
        return members, module, edge, _Measures(*counts, total)

    def random_measures(index: int) -> _Measures:
        return search(stream(parameters.seed, "module shuffle", number, index).permutation(len(edges)))[-1]

    affordable = min(_RANDOM_CANDIDATES // int(seed_flags.sum()), _SHUFFLED_WEIGHTS // len(edges))
    shuffles = parameters.permutations or int(np.clip(affordable, 20, 1000))
    members, module, edge, observed = search(np.arange(len(edges)))
    workers = workers if affordable <= _SHUFFLES_WORTH_THREADS else replace(workers, threads=1)
    parts = workers.map(random_measures, range(shuffles), "shuffled networks")
    p_values = _p_values(observed, _Measures(*map(np.concatenate, zip(*parts, strict=True))))
    q_values = benjamini_hochberg(p_values)
    return [
        Module(members[at, : observed.size[at]], edges[edge[module == at]], number, p_values[at], q_values[at])
        for at in np.lexsort((-observed.weight, p_values))
        if q_values[at] <= parameters.fdr
    ]


def _p_values(observed: _Measures, random: _Measures) -> Floats:
    """How rare each module is in its best respect, against how rare random modules are in theirs.

    The respects are edges and weight among modules of its size, and weight among all. The last has power where
    shuffles hardly ever give a module so large. Taking the best of three as it stands would overstate it.
    """
    size, edges, weight = (np.concatenate(both) for both in zip(observed, random, strict=True))
    is_random = np.arange(len(size)) >= len(observed.size)

    def tail(values: Floats, among: NDArray[np.bool_]) -> Floats:
        """An observed module counts itself, as a random one does."""
        pool = np.sort(values[among & is_random])
        return (len(pool) - np.searchsorted(pool, values[among]) + ~is_random[among]) / (len(pool) + 1)

    everyone = np.ones(len(size), bool)
    rarity = tail(weight, everyone)
    for alike in np.unique(size)[:, None] == size:
        rarity[alike] = np.min([rarity[alike], tail(edges, alike), tail(weight, alike)], axis=0)
    return tail(-rarity, everyone)[~is_random]
