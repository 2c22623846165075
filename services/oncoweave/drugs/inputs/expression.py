"""Reads expression, and finds each gene set's genes in it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.barcodes import Joiner
from oncoweave.core.errors import InputError, listing
from oncoweave.core.formats.layout import name_key
from oncoweave.core.formats.table import open_table
from oncoweave.core.genes import gene_table
from oncoweave.core.ledger import Ledger
from oncoweave.core.workers import Workers
from oncoweave.drugs.inputs import depmap
from oncoweave.drugs.inputs.identifiers import LineIndex

_GENE_COLUMNS = (
    *("hugo_symbol", "gene", "gene_symbol", "gene_symbols", "symbol", "gene_name", "name", "description"),
    *("id", "gene_id", "entrez_gene_id", "entrez", "ensembl", "ensembl_gene_id", "gene_title", "gene_type"),
)
# What spreadsheets, HTSeq and STAR put among the genes.
_NO_GENE = re.compile(r"(?i)total|sum|__\w+|N_(unmapped|multimapping|noFeature|ambiguous)")


@dataclass(frozen=True)
class Expression:
    values: NDArray[np.float64]  # samples by genes, with none missing
    samples: list[str]
    genes: list[str]  # in the order of the file


def read_expression(path: Path, wanted: Collection[str], workers: Workers, ledger: Ledger) -> Expression:
    """Genes are in rows, unless the header has more of the `wanted` ones."""
    table = open_table(path, expect=("hugo_symbol", "gene", "gene_id", "description"))
    if depmap.is_matrix(table):
        samples, genes, values = depmap.read_matrix(table, workers)
    else:
        labels = [at for at, column in enumerate(table.columns) if name_key(column) in _GENE_COLUMNS]
        if not labels or not table.columns[0] or (labels[0] and not table.holds_numbers(0)):
            labels = sorted({0, *labels})
        places = sorted(set(range(len(table.columns))).difference(labels))
        rows, values = table.matrix(labels, places, workers=workers)
        header = [table.columns[at] for at in places]

        def known(names: list[str]) -> int:
            return sum(_symbol(name) in wanted for name in names)

        genes = max((column.tolist() for _, column in rows.items()), key=known)
        if known(header) > known(genes):
            table.unique(rows.iloc[:, 0], "sample")
            samples, genes = rows.iloc[:, 0].tolist(), header
        else:
            samples, values = header, values.T
    return _complete(Expression(values, samples, [_symbol(name) for name in genes]), path.name, ledger)


def positions_of(
    sets: Mapping[str, Sequence[str]], genes: Sequence[str], least: int, aliases: bool, ledger: Ledger
) -> dict[str, list[int]]:
    """The sets that can be scored. Of a gene's repeated rows, all are ranked and the first is the gene, as in GSVA."""
    first = {gene: at for at, gene in reversed(list(enumerate(genes)))}
    ledger.count("noted", "gene", len(genes) - len(first), "repeats a name: ranked, but in no set")
    if aliases:
        resolve = gene_table().resolve
        current = {resolve(gene): at for gene, at in sorted(first.items(), key=lambda item: -item[1])}
        wanted = {gene for members in sets.values() for gene in members}.difference(first)
        found = {gene: current[symbol] for gene in sorted(wanted) if (symbol := resolve(gene)) and symbol in current}
        ledger.name("renamed", "gene", [f"{gene} as {genes[at]}" for gene, at in found.items()], "another name for it")
        first |= found
    positions = {
        name: list(dict.fromkeys(first[gene] for gene in members if gene in first)) for name, members in sets.items()
    }
    usable = {name: at for name, at in positions.items() if least <= len(at) < len(genes)}
    if not usable:
        examples = listing((gene for members in sets.values() for gene in members), 3)
        raise InputError(
            f"No gene set has {least} or more of the measured genes without having all. The sets hold {examples}, and "
            f"the expression table {listing(genes, 3)}. Name them alike, or set aliases to match other names and IDs."
        )
    reason = f"it has fewer than {least} of the measured genes, or all of them"
    ledger.name("dropped", "gene set", [name for name in sets if name not in usable], reason)
    if sparse := sum(2 * len(at) < len(sets[name]) for name, at in usable.items()):
        ledger.warn(f"{sparse} of {len(usable)} gene sets are scored from fewer than half of their genes.")
    return usable


def rows_of_samples(samples: pd.DataFrame, names: list[str], file: str, ledger: Ledger) -> NDArray[np.intp]:
    """For each of a cohort's samples, its position among `names`, or -1."""
    own = samples.index.tolist()
    joiner = Joiner([own, names])
    rows = pd.Index(joiner.keys(names)).get_indexer(pd.Index(joiner.keys(own)))
    if not (rows >= 0).any():
        lines = LineIndex(samples).locate(names)
        rows[lines[lines >= 0]] = np.flatnonzero(lines >= 0)
    if not (joined := int((rows >= 0).sum())):
        raise InputError(
            f"{file} has none of the cohort's samples: it has {listing(names, 3)}, and the cohort "
            f"{listing(own, 3)}. Name them alike."
        )
    ledger.count("read", "sample", len(names), source=file)
    ledger.count("used", "sample", joined, source=file)
    ledger.count("dropped", "sample", len(names) - joined, "scored, but not in the cohort", file)
    ledger.count("untested", "sample", len(own) - joined, "in the cohort, but without expression")
    return rows


def _symbol(name: str) -> str:
    """Firehose writes TP53|7157."""
    return name.partition("|")[0]


def _complete(expression: Expression, file: str, ledger: Ledger) -> Expression:
    """Ranks can be compared between samples only among the same genes."""
    missing = np.isnan(expression.values)
    samples = ~missing.all(axis=1)
    genes = ~np.asarray(missing[samples].any(axis=0))
    measured = int((~missing.all(axis=0)).sum())
    if not samples.any() or genes.sum() < max(2, measured / 2):
        raise InputError(
            f"{file}: only {genes.sum():,} of {len(genes):,} genes have a value in every sample. "
            "Remove the samples with many gaps, or fill them."
        )
    is_gene = np.array([not _NO_GENE.fullmatch(name) for name in expression.genes])
    genes &= is_gene
    names = np.array(expression.samples, object), np.array(expression.genes, object)
    ledger.count("read", "gene", len(genes), source=file)
    ledger.count("used", "gene", genes.sum(), source=file)
    ledger.name("dropped", "gene", sorted(names[1][~genes & is_gene]), "its value is missing in some samples", file)
    ledger.name("dropped", "gene", sorted(names[1][~is_gene]), "a total, not a gene", file)
    ledger.name("dropped", "sample", sorted(names[0][~samples]), "it has no value", file)
    if samples.all() and genes.all():
        return expression
    return Expression(expression.values[np.ix_(samples, genes)], names[0][samples].tolist(), names[1][genes].tolist())
