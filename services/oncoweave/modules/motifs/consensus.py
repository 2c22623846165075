"""Reduces overlapping candidates to consensus modules."""

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage

from oncoweave.core.arrays import Flags, Floats, Integers
from oncoweave.core.jit import kernel
from oncoweave.modules.motifs.growth import NO_EVENT


def consensus_modules(candidates: Integers) -> Integers:
    """The distinct cores of the highest nodes whose children share their core, as sorted and padded rows.

    A node's core is the events in more than 80% of its candidates. A child shares it if it lies within the child's own
    core and is more than half of that. A single candidate is its own core. No module is larger than a candidate.
    """
    leaves, width = candidates.shape
    # Events that are each in over 80% of the candidates can outnumber those of any one, by under a quarter.
    cores = np.full((2 * leaves - 1, width + width // 4), NO_EVENT)
    is_module = np.ones(len(cores), np.bool_)
    counts = np.zeros((leaves, candidates.max() + 1), np.int16)
    _find_cores(candidates, _dendrogram(candidates).astype(np.int64), counts, cores, is_module)
    return np.array(sorted(set(map(tuple, cores[is_module, :width].tolist()))))


def _dendrogram(candidates: Integers) -> Floats:
    if len(candidates) < 2:
        return np.empty((0, 4))
    distances = np.empty(len(candidates) * (len(candidates) - 1) // 2)
    _manhattan(candidates, np.zeros(candidates.max() + 2, np.int64), distances)
    return np.asarray(linkage(distances, "complete"))


@kernel
def _manhattan(candidates: Integers, effect: Integers, distances: Floats) -> None:
    """`effect` is what an event of the other candidate adds to the distance. Its last place serves NO_EVENT."""
    at = 0
    for event in range(len(effect) - 1):
        effect[event] = 1
    for one in range(len(candidates)):
        size = 0
        for event in candidates[one]:
            if event != NO_EVENT:
                effect[event], size = -1, size + 1
        for other in range(one + 1, len(candidates)):
            distance = size
            for slot in range(candidates.shape[1]):
                distance += effect[candidates[other, slot]]
            distances[at], at = distance, at + 1
        for event in candidates[one]:
            effect[event] = abs(effect[event])


@kernel
def _find_cores(
    candidates: Integers, merges: Integers, counts: NDArray[np.int16], cores: Integers, is_module: Flags
) -> None:
    """A node counts its candidates' events in a row of `counts`, which it takes over from its left child."""
    leaves = len(candidates)
    row, sizes = np.empty(len(cores), np.int64), np.empty(len(cores), np.int64)
    for node in range(len(cores)):
        left, right, beneath = node, node, 1
        if node < leaves:
            row[node] = node
            for event in candidates[node]:
                if event != NO_EVENT:
                    counts[node, event] = 1
        else:
            left, right, beneath = merges[node - leaves, 0], merges[node - leaves, 1], merges[node - leaves, 3]
            row[node] = row[left]
            for event in range(counts.shape[1]):
                counts[row[left], event] += counts[row[right], event]
        size = in_children = 0
        for event in range(counts.shape[1]):
            if 5 * counts[row[node], event] > 4 * beneath:
                cores[node, size], size = event, size + 1
                for slot in range(cores.shape[1]):
                    in_children += (cores[left, slot] == event) + (cores[right, slot] == event)
        sizes[node] = size
        is_module[node] = in_children == 2 * size > max(sizes[left], sizes[right]) and size <= candidates.shape[1]
    lies_in_module = np.zeros(len(cores), np.bool_)
    for node in range(len(cores) - 1, leaves - 1, -1):
        if is_module[node] or lies_in_module[node]:
            for side in range(2):
                lies_in_module[merges[node - leaves, side]], is_module[merges[node - leaves, side]] = True, False
