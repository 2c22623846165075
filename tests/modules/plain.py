"""Slow, literal versions of the searches."""

from fractions import Fraction
from itertools import combinations

import numpy as np


def modularity(calls, labels):
    """Newman's, on the graph of samples weighted by shared events, loops included."""
    shared = calls.astype(np.int64) @ calls.T.astype(np.int64)
    total = int(shared.sum())
    return sum(
        Fraction(int(shared[np.ix_(inside, inside)].sum()), total) - Fraction(int(shared[inside].sum()), total) ** 2
        for inside in np.unique(labels)[:, None] == labels
    )


def greedy(calls):
    """Join the best of all pairs until one group is left, and keep the first partition of largest Q."""
    calls = calls.astype(np.int64)
    labels = np.arange(len(calls))
    history = [labels]
    while len(names := np.unique(labels)) > 1:
        counts = (names[:, None] == labels) @ calls
        e = counts @ counts.T
        gains = e * e.sum() - np.outer(e.sum(axis=1), e.sum(axis=1))
        rows, columns = np.triu_indices(len(names), 1)
        best = np.argmax(gains[rows, columns])
        labels = np.where(labels == names[columns[best]], names[rows[best]], labels)
        history.append(labels)
    return max(history, key=lambda labels: modularity(calls, labels))


def grown(seed, weight, is_seed, locus, size, least_gain):
    """`weight` and `is_seed` are symmetric matrices."""
    members = list(seed)
    while len(members) < size:
        ties = weight[members].sum(axis=0)
        allowed = ~np.isin(locus, locus[members]) & (ties > 0) & (is_seed[members].any(axis=0) | (ties >= least_gain))
        if not allowed.any():
            break
        members.append(int(np.argmax(np.where(allowed, ties, 0))))
    return members


def edges_within(members, edges):
    return [edges.index(pair) for pair in combinations(sorted(members), 2) if pair in edges]


def consensus(node, candidates):
    """`node` is a SciPy ClusterNode over the sets `candidates`."""

    def core(node):
        beneath = [candidates[leaf] for leaf in node.pre_order()]
        return frozenset(e for e in set().union(*beneath) if 5 * sum(e in each for each in beneath) > 4 * len(beneath))

    children = () if node.is_leaf() else (node.left, node.right)
    if all(core(node) <= core(child) and 2 * len(core(node)) > len(core(child)) for child in children):
        return {core(node)}
    return consensus(node.left, candidates) | consensus(node.right, candidates)
