"""Do the drugs that a pair or event affects share a target?"""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.fdr import benjamini_hochberg
from oncoweave.core.hypergeometric import chance_of_at_least

_NO_CLASS = frozenset({"", "other", "unclassified", "other, kinases", "not defined", "unknown"})
_LEAST = 2  # drugs in a class, and hits in a row of the result


def enrich_targets(
    labels: pd.DataFrame, tested: NDArray[np.bool_], hits: NDArray[np.int8], drugs: pd.DataFrame
) -> pd.DataFrame:
    """Hypergeometric tests of each row's hits in one direction, among the drugs tested for it.

    `tested` and `hits` (signs) have a row for each of `labels` and a column for each of `drugs`.
    """
    classes = _classes(drugs)
    member = np.zeros((len(drugs), len(classes)), np.float32)
    for at, positions in enumerate(classes.values()):
        member[positions, at] = 1
    parts, tests = [], 0
    for sign, direction in ((-1, "lower"), (1, "higher")):
        rows = np.flatnonzero((hits == sign).any(axis=1))
        found, pool = hits[rows] == sign, tested[rows]
        found_in, pool_in = ((each.astype(np.float32) @ member).astype(np.int64) for each in (found, pool))
        tests += int((pool_in >= _LEAST).sum())
        row, column = np.nonzero(found_in >= _LEAST)
        part = labels.take(rows[row]).reset_index(drop=True)
        part["response"] = pd.array([direction] * len(row), "str")
        part["kind"], part["target"] = (pd.array([key[at] for key in classes], "str").take(column) for at in (0, 1))
        part["n_target_hits"], part["n_target_drugs"] = found_in[row, column], pool_in[row, column]
        part["n_hits"], part["n_drugs"] = found.sum(axis=1)[row], pool.sum(axis=1)[row]
        parts.append(part)
    table = pd.concat(parts, ignore_index=True)
    counts = (table[name] for name in ("n_target_hits", "n_hits", "n_target_drugs", "n_drugs"))
    table["p_value"] = p_value = np.maximum(chance_of_at_least(*counts), np.finfo(np.float64).tiny)
    # Classes with fewer hits were tested too: they count with a p-value of 1.
    table["q_value"] = np.minimum(1, benjamini_hochberg(p_value) * tests / max(1, len(table)))
    return table.sort_values("p_value", kind="stable", ignore_index=True)


def _classes(drugs: pd.DataFrame) -> dict[tuple[str, str], list[int]]:
    classes: dict[tuple[str, str], list[int]] = {}
    for at, (targets, pathway) in enumerate(zip(drugs["target"], drugs["pathway"], strict=True)):
        names = {("pathway", pathway), *(("target", name.strip()) for name in re.split(r"[,;|]", targets))}
        for key in names:
            if key[1].casefold() not in _NO_CLASS:
                classes.setdefault(key, []).append(at)
    return {key: classes[key] for key in sorted(classes) if len(classes[key]) >= _LEAST}
