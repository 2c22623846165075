"""Finds the cell-line features that stand for events found in tumors."""

import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from oncoweave.core.cancer_genes import current_symbols
from oncoweave.core.events import fusion_partners, genes_of, split_name, usual_class
from oncoweave.core.genes import gene_table

REGION = re.compile(r"cna[A-Z]+\d+")  # GDSC's recurrently altered segments, such as cnaPANCAN144


class Match(NamedTuple):
    features: tuple[int, ...]  # positions among the lines' events; a line is altered if it has any
    by: str


class Matcher:
    """`features` is the lines' event table, and `definitions` that of the tumors, if there is one."""

    def __init__(self, features: pd.DataFrame, definitions: pd.DataFrame | None = None) -> None:
        self.features, self._definitions = features, definitions
        self._by_name = {name: at for at, name in enumerate(features.index.tolist())}
        self._classes = [usual_class(kind) for kind in features["class"].tolist()]

    def match(self, event: str) -> Match:
        if event in self._by_name:
            return Match((self._by_name[event],), "name")
        kind, genes = self.describe(event)
        in_region = {at for region in REGION.findall(event) for at in self._by_region.get(region, ())}
        if found := sorted(at for at in in_region if kind in ("", self._classes[at])):
            return Match(tuple(found), "region")
        kind = kind or "MUT"
        shared = Counter(at for gene in current_symbols(genes) for at in self._by_gene.get((kind, gene), ()))
        # Two different fusions can share a partner.
        needed = len(genes) if kind == "FUSION" else 1
        most = max([needed, *shared.values()])
        found = sorted(at for at, count in shared.items() if count == most)
        return Match(tuple(found), "class and gene" if found else "")

    def describe(self, event: str) -> tuple[str, list[str]]:
        """An event's class, or "" if nothing states it, and its genes."""
        for table in (self._definitions, self.features):
            if table is not None and event in table.index:
                kind = str(table.at[event, "class"])
                return usual_class(kind), _genes(table.loc[[event]])[0]
        kind = split_name(event)[0]
        table = pd.DataFrame({"class": [kind], "genes": [""]}, index=[event])
        return usual_class(kind), _genes(table)[0]

    @cached_property
    def _by_region(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for name, at in self._by_name.items():
            for region in REGION.findall(name):
                found.setdefault(region, []).append(at)
        return found

    @cached_property
    def _by_gene(self) -> dict[tuple[str, str], list[int]]:
        found: dict[tuple[str, str], list[int]] = {}
        for at, (kind, genes) in enumerate(zip(self._classes, _genes(self.features), strict=True)):
            for gene in current_symbols(genes):
                found.setdefault((kind, gene), []).append(at)
        return found


def _genes(events: pd.DataFrame) -> list[list[str]]:
    def parts(kind: str, genes: list[str]) -> list[str]:
        if kind == "FUSION" and len(genes) == 1 and genes[0] not in gene_table():
            return fusion_partners(genes[0])
        return genes

    return [parts(kind, genes) for kind, genes in zip(events["class"].tolist(), genes_of(events), strict=True)]
