"""Do the classes come back when samples are left out?"""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from oncoweave.core.arrays import Floats
from oncoweave.core.cohort import Cohort
from oncoweave.core.random import stream
from oncoweave.core.workers import Workers
from oncoweave.modules.classes.tree import Node, grow_tree
from oncoweave.modules.steps import ClassesParameters

REMOVED = (0.05, 0.2, 0.5)
REPEATS = 15


def class_robustness(root: Node, cohort: Cohort, parameters: ClassesParameters, workers: Workers) -> pd.DataFrame:
    """Per class and share removed: the mean of its best Jaccard index with a class of each reduced cohort.

    The match may lie at any level, since the greedy search often finds the same classes in another order.
    """
    classes, n = list(root.walk())[1:], len(cohort.calls)
    original = _membership(classes, n)
    # The question is whether a class is found again, not whether fewer samples still prove it.
    untested = parameters.model_copy(update={"permutations": 0, "max_depth": max(node.level for node in classes)})

    def repeat(index: int) -> Floats:
        random = stream(parameters.seed, "class robustness", index)
        kept = np.sort(random.permutation(n)[round(REMOVED[index // REPEATS] * n) :])
        found = _membership(list(grow_tree(cohort, kept, untested, workers.serial()).walk())[1:], n)
        known = original[kept]
        return np.array([_best_jaccard(known, found[rows]) for rows in (kept, random.permutation(kept))])

    indices = np.array(list(workers.map(repeat, range(len(REMOVED) * REPEATS), "subsamples")))
    means = indices.reshape(len(REMOVED), REPEATS, 2, len(classes)).mean(axis=1)
    return pd.DataFrame(
        {
            "class": [node.name for node in classes] * len(REMOVED),
            "level": [node.level for node in classes] * len(REMOVED),
            "removed": np.repeat(REMOVED, len(classes)),
            "jaccard": means[:, 0].ravel(),
            "random_jaccard": means[:, 1].ravel(),
        }
    )


def level_robustness(by_class: pd.DataFrame) -> pd.DataFrame:
    return by_class.groupby(["level", "removed"], as_index=False)[["jaccard", "random_jaccard"]].mean()


def _membership(classes: list[Node], n: int) -> csr_array:
    rows = np.concatenate([np.empty(0, np.int64), *(node.members for node in classes)])
    columns = np.repeat(np.arange(len(classes)), [len(node.members) for node in classes])
    return csr_array((np.ones(len(rows)), (rows, columns)), (n, len(classes)))


def _best_jaccard(known: csr_array, found: csr_array) -> Floats:
    shared = (known.T @ found).toarray()
    either = known.sum(axis=0)[:, None] + found.sum(axis=0) - shared
    return np.asarray((shared / either).max(axis=1, initial=0))
