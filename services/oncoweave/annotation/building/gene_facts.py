"""Reads what is known of genes: lists, networks, constraint and protein domains."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.annotation.building.transcripts import unversioned
from oncoweave.annotation.loss import TRANSCRIPT_STRIDE
from oncoweave.core.errors import InputError
from oncoweave.core.formats.bundle import Bundle, Intervals
from oncoweave.core.formats.gene_list import read_gene_list
from oncoweave.core.formats.layout import name_key
from oncoweave.core.formats.table import open_table
from oncoweave.core.formats.text import lines
from oncoweave.core.genes import gene_table
from oncoweave.core.ledger import Ledger

HUB_SHARE = 0.25

_NUMBER = re.compile(r"\d[\d.,\s]*(E[-+]?\d+)?")
_DEGREE = re.compile(r"\d{1,15}(\.0+|(\.\d{1,15})?E\+?0?\d)?")
_GENE = ("gene_symbol", "hugo_symbol", "gene_name", "symbol", "gene", "genes", "gene_id")
_TRANSCRIPT = ("transcript", "transcript_id", "transcript_stable_id", "ensembl_transcript_id", "enst_id")
_ENDS = (
    *(("official_symbol_interactor_a", "official_symbol_interactor_b"), ("source_genesymbol", "target_genesymbol")),
    *(("source", "target"), ("from", "to"), ("tf", "target")),
    *(
        (f"{word}{gap}{a}", f"{word}{gap}{b}")
        for word in ("gene", "protein", "node")
        for gap in ("", "_")
        for a, b in ("12", "ab")
    ),
)


class GeneNames:
    """Finds a bundle's genes by symbol in any case, by identifier, or by another human symbol of the same gene."""

    def __init__(self, bundle: Bundle, ledger: Ledger) -> None:
        self._symbols, self._ledger = bundle.texts("gene.name"), ledger
        self.count = len(self._symbols)
        self._known: dict[str, list[int]] = {}
        for at, names in enumerate(zip(self._symbols, map(unversioned, bundle.texts("gene.id")), strict=True)):
            for name in {each.upper() for each in names}:
                self._known.setdefault(name, []).append(at)

    def find(self, name: str) -> list[int]:
        return self._known.get(unversioned(name).upper()) or self._by_current.get(gene_table().resolve(name), [])

    def values(self, by_name: dict[str, float], file: str) -> NDArray[np.float64]:
        """NaN for the genes that are not named. A gene's own name counts before a synonym."""
        values, unknown = np.full(self.count, np.nan), 0
        for name in sorted(by_name, key=lambda name: (name.upper() in self._known, name)):
            values[found := self.find(name)] = by_name[name]
            unknown += not found
        self._ledger.count("read", "gene", len(by_name), source=file)
        self._ledger.count("dropped", "gene", unknown, "not among the reference's genes", file)
        self._ledger.count("used", "gene", len(by_name) - unknown, source=file)
        if unknown == len(by_name):
            raise InputError(f"{file} names no gene of the gene models. Give symbols, or the GTF's gene identifiers.")
        return values

    @cached_property
    def _by_current(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for at, symbol in enumerate(self._symbols):
            if current := gene_table().resolve(symbol):
                index.setdefault(current, []).append(at)
        return index


def read_transcript_names(path: Path) -> list[str]:
    """The column that is named for transcripts, else the first."""
    return [name for (name,) in _columns(path, [(name,) for name in _TRANSCRIPT], [0]).values()]


def gene_mask(path: Path, genes: GeneNames) -> NDArray[np.bool_]:
    names = read_gene_list(path, lambda name: genes.find(name) or gene_table().candidates(name), prefer=_GENE)
    return np.asarray(genes.values(dict.fromkeys(names, 1.0), path.name) == 1)


def read_network(path: Path, genes: GeneNames) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Each gene's centrality, which is the share of the network's genes with no higher degree; and the hubs."""
    degrees = _degrees(path)
    ranked, degree = np.sort(list(degrees.values())), genes.values(degrees, path.name)
    known = ~np.isnan(degree)
    # Ties go against a hub: the leaves of a star have no higher degree than most genes, but are none.
    hub = known & (ranked.searchsorted(degree) >= (1 - HUB_SHARE) * len(ranked))
    return np.where(known, ranked.searchsorted(degree, "right") / len(ranked), np.nan), hub


def _degrees(path: Path) -> dict[str, float]:
    """From edges, or from genes with their degrees, which is how FunSeq2 keeps its networks."""
    # Cytoscape's SIF has the kind of interaction between the two genes.
    rows = _columns(path, _ENDS, (0, 2) if ".sif" in path.name.lower() else (0, 1))
    pairs = [(first.upper(), second.upper()) for first, second in rows.values()]
    numbered = [sum(bool(_NUMBER.fullmatch(pair[side])) for pair in pairs) for side in (0, 1)]
    # Edges between numeric identifiers have numbers on both sides.
    if 2 * max(numbered) < len(pairs) or 2 * min(numbered) > max(numbered) or not pairs:
        return {**Counter(chain.from_iterable(edge for edge in set(map(frozenset, pairs)) if len(edge) == 2))}
    degrees: dict[str, float] = {}
    for line, pair in zip(rows, pairs, strict=True):
        gene, degree = pair if numbered[1] > numbered[0] else pair[::-1]
        if _DEGREE.fullmatch(degree):
            degrees[gene] = float(degree)
        elif degrees or re.search(r"^[#\d]|\d$|^(INF|N/?AN?)$", degree):  # above the first degree, words are a header
            raise InputError(f"{path.name}, line {line}: {degree[:60]!r} is no degree. Write a whole number plainly.")
    degrees.pop("TOTAL", None)
    return degrees


def read_constraint(path: Path, genes: GeneNames) -> NDArray[np.float64]:
    """LOEUF. Of a gene's several rows, that of the MANE Select transcript, else the canonical one, else the lowest."""
    spellings = ("LOEUF", "oe_lof_upper", "lof.oe_ci.upper")
    table = open_table(path, expect=spellings)
    gene, loeuf = table.require(*_GENE), table.require(*spellings)
    marks = [column for name in ("mane_select", "canonical") if (column := table.find(name))]
    rows = table.read([gene, loeuf, *marks])
    ranked = pd.DataFrame({mark: ~rows[mark].str.lower().isin(["true", "yes", "1"]) for mark in marks}, rows.index)
    ranked = ranked.assign(loeuf=table.numbers(rows[loeuf]), gene=rows[gene])
    chosen = ranked.sort_values([*marks, "loeuf"]).drop_duplicates("gene")
    return genes.values(dict(zip(chosen["gene"], chosen["loeuf"], strict=True)), path.name)


def read_domains(path: Path, bundle: Bundle, ledger: Ledger) -> Intervals:
    table = open_table(path, expect=_TRANSCRIPT)
    sides = [
        table.require(side, *(f"{source}_{side}" for source in ("pfam", "interpro", "domain")))
        for side in ("start", "end")
    ]
    rows = table.read([table.require(*_TRANSCRIPT), *sides])
    known = {unversioned(name): at for at, name in enumerate(bundle.texts("transcript.id"))}
    transcript = np.array([known.get(unversioned(name), -1) for name in rows.iloc[:, 0].tolist()], np.int64)
    start, end = (table.whole_numbers(rows[side]) for side in sides)
    used = (transcript >= 0) & ~np.isnan(start + end)
    if len(
        wrong := np.flatnonzero(used & ((start < 1) | (start > end) | (end > bundle.transcripts.length[transcript])))
    ):
        raise table.error("the domain does not lie in its protein. Give residue numbers, from 1.", rows.index[wrong[0]])
    if not used.any():
        raise table.error("it has no domain on any transcript of the gene models. Use the same transcript identifiers.")
    ledger.count("noted", "row", int((~used).sum()), "no domain, or an unknown transcript", path.name)
    origin = transcript[used] * TRANSCRIPT_STRIDE
    return Intervals.of(origin + start[used].astype(np.int64) - 1, origin + end[used].astype(np.int64))


def _columns(path: Path, headers: Sequence[tuple[str, ...]], places: Sequence[int]) -> dict[int, list[str]]:
    """By line. Lists and networks mostly have no header, so one is recognized only by these names."""
    rows: dict[int, list[str]] = {}
    known = False
    for number, line in lines(path):
        separator = next((each for each in "\t;," if each in line), " ")
        cells = [
            cell.strip() for cell in next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True), [])
        ]
        if not known:
            keys = [name_key(cell) for cell in cells]
            if header := next((names for names in headers if set(names) <= set(keys)), None):
                places, known = [keys.index(name) for name in header], True
                continue
        if any(cells) and not re.match(r'\s*"?#', line):
            names = [cells[at] for at in places if at < len(cells) and cells[at] not in ("", "-")]
            if len(names) == len(places):
                rows[number] = names
            elif len(cells) < len(places) and number > 1:
                raise InputError(f"{path.name}, line {number}: an edge of a network needs two genes.")
    return rows
