"""The events that set each class apart from its siblings."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from oncoweave.core.arrays import Integers
from oncoweave.core.cohort import Cohort
from oncoweave.core.fdr import benjamini_hochberg
from oncoweave.core.formats.cells import NOT_ASSAYED
from oncoweave.core.hypergeometric import chance_of_at_least
from oncoweave.modules.classes.tree import Node

LARGEST_Q = 0.001
_MOST_FREQUENT = 3

COLUMNS = {
    "class": "str",
    "event": "str",
    "event_class": "str",
    "genes": "str",
    "cytoband": "str",
    "carriers": "int64",
    "assayed": "int64",
    "frequency": "float64",
    "frequency_in_siblings": "float64",
    "chi_square_q_value": "float64",
    "p_value": "float64",
    "q_value": "float64",
    "enriched": "bool",
}


def event_counts(cohort: Cohort, node: Node) -> Integers:
    """Two rows: each event's carriers in the class, and the samples assayed for it."""
    calls = cohort.calls[node.members]
    return np.array([(calls == 1).sum(axis=0), (calls != NOT_ASSAYED).sum(axis=0)])


def determinants(cohort: Cohort, counts: dict[Node, Integers]) -> pd.DataFrame:
    """Per class, its enriched events and its most frequent ones, by rising p-value."""
    events = cohort.events[["class", "genes", "cytoband"]].rename(columns={"class": "event_class"}).reset_index()
    text = {str(name): column.to_numpy() for name, column in events.items()}
    tests = {child: found for node in counts if node.children for child, found in _test_split(node, counts).items()}
    parts = []
    for node in list(counts)[1:]:
        found = tests[node]
        frequent = np.argsort(-np.nan_to_num(found["frequency"]), kind="stable")[:_MOST_FREQUENT]
        shown = np.union1d(np.flatnonzero(found["enriched"]), frequent[found["carriers"][frequent] > 0])
        shown = shown[np.lexsort((-found["frequency"][shown], found["p_value"][shown]))]
        parts.append(
            {"class": np.full(len(shown), node.name), **{k: column[shown] for k, column in (text | found).items()}}
        )
    columns: dict[str, Any] = {
        name: np.concatenate([part[name] for part in parts]) if parts else [] for name in COLUMNS
    }
    return pd.DataFrame(columns).astype(COLUMNS)


def _test_split(node: Node, counts: dict[Node, Integers]) -> dict[Node, dict[str, np.ndarray]]:
    groups = [counts[child] for child in node.children]
    groups.append(counts[node] - sum(groups))  # the samples that stay with the parent
    carriers, assayed = np.stack(groups, axis=1)
    all_carriers, all_assayed = counts[node]
    with np.errstate(invalid="ignore", divide="ignore"):
        frequency, overall = carriers / assayed, all_carriers / all_assayed
        elsewhere = (all_carriers - carriers) / (all_assayed - assayed)
        chi_square = np.nansum(assayed * (frequency - overall) ** 2 / (overall * (1 - overall)), axis=0)
    freedom = np.count_nonzero(assayed, axis=0) - 1
    tested = np.flatnonzero((all_carriers > 0) & (all_carriers < all_assayed) & (freedom > 0))
    highest = np.nan_to_num(frequency[:-1], nan=-1).argmax(axis=0)
    chi_square_q, p_value, q_value = np.full((3, len(overall)), np.nan)
    chi_square_q[tested] = benjamini_hochberg(chdtrc(freedom[tested], chi_square[tested]))
    cell = highest[tested], tested
    p_value[tested] = chance_of_at_least(carriers[cell], assayed[cell], all_carriers[tested], all_assayed[tested])
    q_value[tested] = benjamini_hochberg(p_value[tested])
    return {
        child: {
            "carriers": carriers[at],
            "assayed": assayed[at],
            "frequency": frequency[at],
            "frequency_in_siblings": elsewhere[at],
            "chi_square_q_value": chi_square_q,
            "p_value": np.where(highest == at, p_value, np.nan),
            "q_value": np.where(highest == at, q_value, np.nan),
            "enriched": (highest == at) & (q_value < LARGEST_Q) & (chi_square_q < LARGEST_Q),
        }
        for at, child in enumerate(node.children)
    }
