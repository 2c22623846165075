"""Gives the genes of all files one name each, and lists what it changed."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from oncoweave.core.formats.gene_list import read_gene_list
from oncoweave.core.genes import GeneTable, is_gene_name
from oncoweave.core.ledger import Ledger


class GeneNames:
    def __init__(self, table: GeneTable, cancer_genes: Iterable[str], ledger: Ledger) -> None:
        self.table, self._cancer_genes, self._ledger = table, set(cancer_genes), ledger
        self._meanings: dict[str, set[str]] = {}

    def resolve(
        self, names: Sequence[str], source: str, entrez: Sequence[int] = (), chromosomes: Sequence[str] = ()
    ) -> list[str]:
        """Current symbols. A name that cannot be resolved stays as it is, and "" is no gene."""
        symbols, renamed, unknown = [], set(), set()
        for name, identifier, chromosome in zip(
            names, entrez or [0] * len(names), chromosomes or [""] * len(names), strict=True
        ):
            # A panel's `MLL2` has no chromosome, but means what `MLL2` meant in the study's MAF.
            symbol = self.table.resolve(name, identifier, chromosome, self._meanings.get(name, ()))
            if symbol and symbol != name:
                renamed.add((name or str(identifier), symbol))
            elif not symbol and is_gene_name(name):
                unknown.add(symbol := name)
            symbols.append(symbol)
        for name, symbol in renamed:
            self._meanings.setdefault(name, set()).add(symbol)
        self._ledger.name("renamed", "gene", map(" as ".join, sorted(renamed)), "now has another symbol", source)
        self._ledger.name("noted", "gene", sorted(unknown), "unknown or ambiguous, so kept as written", source)
        return symbols

    def of_list(self, names: Iterable[str], source: str) -> frozenset[str]:
        """For a list of genes to keep. An ambiguous name means the cancer gene among its meanings, if there is one."""
        symbols = set(self.resolve(sorted(set(names)), source)) - {""}
        return frozenset(self.table.resolve(symbol, prefer=self._cancer_genes) or symbol for symbol in symbols)

    def read_list(self, path: Path, fdr: float = 1.0) -> frozenset[str]:
        return self.of_list(read_gene_list(path, self.table.candidates, fdr), path.name)
