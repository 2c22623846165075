"""Which pathways are altered where, and which drug families a class's signature points to."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from oncoweave.core.cohort import Cohort
from oncoweave.core.events import fusion_partners, genes_of, usual_class
from oncoweave.core.formats import cells
from oncoweave.core.formats.table import open_table
from oncoweave.core.ledger import Ledger
from oncoweave.modules.classes.tree import Node

BUILT_IN = Path(__file__).with_name("actionable.tsv")

_COLUMNS = {
    "event": ("event",),
    "gene": ("gene", "hugo_symbol", "gene_symbol"),
    "class": ("class", "event_class"),
    "pathway": ("pathway",),
    "drug_family": ("drug_family", "drug"),
}
_MOST_ROWS = 100_000
_MOST_FAMILIES = 12  # per class, the most frequent
_LARGEST_COMBINATION = 3
_LEAST_SHARE = 0.1

_SHARES = {"grouping": "str", "group": "str", "pathway": "str", "altered": "int64", "assayed": "int64"}
_THERAPIES = {"class": "str", "drug_families": "str", "events": "str", "altered": "int64", "assayed": "int64"}


def read_actionable(path: Path) -> pd.DataFrame:
    table = open_table(path, expect=[name for names in _COLUMNS.values() for name in names])
    found = {name: column for name, names in _COLUMNS.items() if (column := table.find(*names))}
    table.require("pathway")
    if not found.keys() & {"event", "gene"}:
        table.require("gene")
    rules: pd.DataFrame = table.read(list(found.values())).set_axis(list(found), axis=1)
    if len(rules) > _MOST_ROWS:
        raise table.error(f"there are over {_MOST_ROWS:,} rows, which is the limit.")
    for name in found:
        rules[name] = rules[name].mask(cells.is_missing(rules[name]), "").str.replace("\N{NO-BREAK SPACE}", " ")
    rules = rules.reindex(columns=list(_COLUMNS), fill_value="")
    if len(blank := rules.index[(rules["pathway"] == "") | ((rules["event"] == "") & (rules["gene"] == ""))]):
        raise table.error("the row needs a pathway, and a gene or an event. Complete or remove it.", blank[0])
    return rules


def actionable_events(events: pd.DataFrame, rules: pd.DataFrame, ledger: Ledger, source: str) -> pd.DataFrame:
    """`event`, `pathway` and `drug_family` of each event that a rule names, itself or by one of its genes."""
    by_name, by_gene = defaultdict(list), defaultdict(list)
    for event, kind, genes in zip(events.index, events["class"], genes_of(events), strict=True):
        entry = event, usual_class(kind)
        by_name[event.upper()].append(entry)
        for gene in genes:
            for partner in {gene, *(fusion_partners(gene) if kind == "FUSION" else ())}:
                by_gene[partner.upper()].append(entry)
    matches, unmatched = set(), 0
    for event, gene, classes, pathway, family in rules.itertuples(index=False):
        allowed = {usual_class(word) for word in re.findall(r"\w+", classes.upper())}
        named = by_name[event.upper()] if event else by_gene[gene.upper()]
        found = {(name, pathway, family) for name, kind in named if not allowed or kind in allowed}
        matches |= found
        unmatched += not found
    ledger.count("noted", "row", unmatched, "names no event of the cohort", source)
    return pd.DataFrame(sorted(matches), columns=["event", "pathway", "drug_family"], dtype="str")


def pathway_shares(cohort: Cohort, root: Node, actionable: pd.DataFrame) -> pd.DataFrame:
    """Per tumor type and class, the samples with an event of each pathway, of those assayed for any."""
    types = cohort.samples.groupby("tumor_type").indices
    groups = [("tumor_type", name, rows) for name, rows in sorted(types.items()) if name]
    groups += [("class", node.name, node.members) for node in root.walk()]
    states = {pathway: _calls(cohort, rows["event"]).max(axis=1) for pathway, rows in actionable.groupby("pathway")}
    return _with_share(
        [
            (grouping, name, pathway, np.count_nonzero(state[rows] == 1), np.count_nonzero(state[rows] >= 0))
            for grouping, name, rows in groups
            for pathway, state in states.items()
        ],
        _SHARES,
    )


def therapies(cohort: Cohort, root: Node, determinants: pd.DataFrame, actionable: pd.DataFrame) -> pd.DataFrame:
    """Drug families, alone and combined, whose events are enriched in a class or one above it, and common in it."""
    targeted = actionable[actionable["drug_family"] != ""]
    enriched = determinants[determinants["enriched"]].merge(targeted, on="event")
    own: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for name, family, event in zip(enriched["class"], enriched["drug_family"], enriched["event"], strict=True):
        own[name].add((family, event))
    used = enriched["event"].unique().tolist()
    columns = dict(zip(used, _calls(cohort, used).T.copy(), strict=True))
    rows = []
    for node in root.walk():
        for child in node.children:
            own[child.name] |= own[node.name]
        events: dict[str, list[str]] = defaultdict(list)
        for family, event in sorted(own[node.name]):
            events[family].append(event)
        states = {
            family: np.max([columns[name][node.members] for name in names], axis=0) for family, names in events.items()
        }
        families = sorted(sorted(states, key=lambda family: -np.count_nonzero(states[family] == 1))[:_MOST_FAMILIES])
        found = []
        for size in range(1, _LARGEST_COMBINATION + 1):
            for chosen in combinations(families, size):
                names = [event for family in chosen for event in events[family]]
                state = np.min([states[family] for family in chosen], axis=0)
                altered, assayed = np.count_nonzero(state == 1), np.count_nonzero(state >= 0)
                # One wide region that holds two targets is no evidence for a combination.
                if altered and altered >= _LEAST_SHARE * assayed and len(set(names)) == len(names):
                    found.append((node.name, " + ".join(chosen), ",".join(names), altered, assayed))
        rows += sorted(found, key=lambda row: -row[3] / row[4])
    return _with_share(rows, _THERAPIES)


def _calls(cohort: Cohort, events: "list[str] | pd.Series[str]") -> np.ndarray:
    return cohort.calls[:, cohort.events.index.searchsorted(list(events))]


def _with_share(rows: Sequence[tuple[object, ...]], types: dict[str, str]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=list(types)).astype(types)
    return table.assign(share=table["altered"] / table["assayed"])
