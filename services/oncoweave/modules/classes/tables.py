"""The tables that describe a tree."""

import numpy as np
import pandas as pd

from oncoweave.core.arrays import Integers
from oncoweave.core.cohort import Cohort
from oncoweave.modules.classes.naming import COPY_NUMBER, MUTATION, event_kinds
from oncoweave.modules.classes.tree import Node

_SIGNATURE_EVENTS = 5


def sample_table(cohort: Cohort, root: Node) -> pd.DataFrame:
    """Each sample's deepest class."""
    deepest, top = np.full((2, len(cohort.calls)), root.name, object)
    for node in root.walk():
        deepest[node.members] = node.name
    for node in root.children:
        top[node.members] = node.name
    kinds = event_kinds(cohort.events)
    return pd.DataFrame(
        {
            "sample": cohort.samples.index,
            "class": pd.array(deepest, "str"),
            "top_class": pd.array(top, "str"),
            "tumor_type": cohort.samples["tumor_type"].array,
            "mutations": (cohort.calls[:, kinds == MUTATION] == 1).sum(axis=1),
            "copy_number_events": (cohort.calls[:, kinds == COPY_NUMBER] == 1).sum(axis=1),
        }
    )


def tree_table(root: Node, determinants: pd.DataFrame, alpha: float) -> pd.DataFrame:
    parents = {child: node.name for node in root.walk() for child in node.children}
    enriched = determinants[determinants["enriched"]]
    signatures = enriched.groupby("class")["event"].agg(lambda events: ",".join(events.iloc[:_SIGNATURE_EVENTS]))
    return pd.DataFrame(
        {
            "class": node.name,
            "parent": parents.get(node, ""),
            "size": len(node.members),
            "modularity": node.modularity,
            "shuffles": node.chance.shuffles,
            "shuffled_modularity": node.chance.mean,
            "shuffled_sd": node.chance.sd,
            "shuffled_max": node.chance.highest,
            "extrapolated_p": node.chance.p_value,
            "significant": node.chance.p_value <= alpha,
            "outcome": node.outcome,
            "level": node.level,
            "own_samples": len(node.members) - sum(len(child.members) for child in node.children),
            "events_used": node.events_used,
            "signature": signatures.get(node.name, ""),
        }
        for node in root.walk()
    )


def frequency_table(cohort: Cohort, counts: dict[Node, Integers], determinants: pd.DataFrame) -> pd.DataFrame:
    """Every class by every event that is a determinant of any."""
    events = cohort.events.index.get_indexer(pd.Index(determinants["event"].unique()))
    carriers, assayed = np.stack(list(counts.values()), axis=1)[:, :, events]
    table = pd.DataFrame(
        {
            "class": pd.array(np.repeat([node.name for node in counts], len(events)), "str"),
            "event": cohort.events.index[np.tile(events, len(counts))],
            "carriers": carriers.ravel(),
            "assayed": assayed.ravel(),
        }
    )
    return table.assign(frequency=table["carriers"] / table["assayed"])


def tumor_type_table(cohort: Cohort, root: Node) -> pd.DataFrame:
    codes, types = pd.factorize(cohort.samples["tumor_type"], sort=True)
    nodes = list(root.walk())
    counts = np.array([np.bincount(codes[node.members], minlength=len(types)) for node in nodes])
    rows, columns = np.nonzero(counts)
    return pd.DataFrame(
        {
            "class": [nodes[row].name for row in rows],
            "tumor_type": types[columns],
            "samples": counts[rows, columns],
            "share_of_class": counts[rows, columns] / counts.sum(axis=1)[rows],
            "share_of_type": counts[rows, columns] / counts[0, columns],
        }
    )
