"""Compiles the service's kernels."""

import numpy as np

from oncoweave.core.cohort import Cohort
from oncoweave.core.workers import Workers
from oncoweave.modules.classes.tree import grow_tree
from oncoweave.modules.motifs.consensus import consensus_modules
from oncoweave.modules.motifs.growth import NO_EVENT, adjacency, grow
from oncoweave.modules.steps import ClassesParameters


def warm_up() -> None:
    cohort = Cohort.from_calls(np.eye(2, dtype=np.int8), ["a", "b"], ["x", "y"])
    grow_tree(cohort, np.arange(2), ClassesParameters(flat=True, refine=True), Workers(threads=1))
    graph = adjacency(np.array([[0, 1]]), 2)
    grow(np.array([[0, 1, NO_EVENT]]), graph, np.ones(1), np.ones(1, np.bool_), np.arange(2), 1.0)
    consensus_modules(np.array([[0, 1], [0, 2]]))
