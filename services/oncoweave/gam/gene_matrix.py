"""Reads tables with genes or probes in rows and samples in columns."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from oncoweave.core.chromosomes import chromosome_in
from oncoweave.core.formats.layout import name_key
from oncoweave.core.formats.table import Table, open_table
from oncoweave.gam.account import Fates
from oncoweave.gam.context import Context
from oncoweave.gam.denominators import Assay
from oncoweave.gam.sources import File

GENE = ("hugo_symbol", "gene_symbol", "gene", "symbol", "gene_name", "genes", "name")
ENTREZ = ("entrez_gene_id", "locus_id", "entrez_id", "entrez", "gene_id")

_LABELS = frozenset(
    {*GENE, *ENTREZ, "cytoband", "description", "chromosome", "start", "end", "probe", "probe_id", "transcript_id"}
    | {"entity_stable_id", "composite_element_ref", "genomic_coordinate", "ensembl_gene_id", "gene_type"}
)


@dataclass(frozen=True)
class GeneMatrix:
    table: Table
    assay: Assay
    values: list[int]  # the samples' columns

    @property
    def gene_column(self) -> str:
        return self.table.find(*GENE) or self.table.columns[0]

    def read(
        self, parse: Callable[[pa.Array], NDArray[Any]], context: Context, wanted: Collection[str] | None = None
    ) -> tuple[list[str], NDArray[Any], Fates]:
        """The gene and values of each row that is `wanted`, and the fates of all rows."""
        table, names = self.table, context.names
        entrez, band = table.find(*ENTREZ), table.find("cytoband")
        gene = self.gene_column
        labels = list(dict.fromkeys([gene, *filter(None, [entrez, band])]))
        sizes = []

        def described(rows: pd.DataFrame) -> tuple[list[str], list[int], list[str]]:
            identifiers = rows[entrez].str.extract(r"^(\d{1,9})(?:[.,]0+)?$")[0].fillna("0") if entrez else "0"
            numbers = pd.Series(identifiers, rows.index).astype(int).tolist()
            chromosomes = [chromosome_in(text) for text in rows[band].tolist()] if band else [""] * len(rows)
            return rows[gene].str.replace(";.*", "", regex=True).tolist(), numbers, chromosomes

        def keep(rows: pd.DataFrame) -> NDArray[np.bool_]:
            sizes.append(len(rows))
            meanings = ((each[0], *names.table.candidates(*each)) for each in zip(*described(rows), strict=True))
            return np.array([any(name in (wanted or ()) for name in each) for each in meanings], bool)

        rows, values = table.matrix(labels, self.values, parse, context.workers, None if wanted is None else keep)
        written, identifiers, chromosomes = described(rows)
        fates = Fates(sum(sizes) or len(rows))
        fates.drop(np.arange(len(rows), sum(sizes)), "its gene is in no event")
        return names.resolve(written, self.assay.file.name, identifiers, chromosomes), values, fates


def open_gene_matrix(file: File) -> GeneMatrix:
    table = open_table(file.path, expect=[*GENE[:-1], *ENTREZ])
    values = [at for at, name in enumerate(table.columns) if at and name_key(name) not in _LABELS]
    if name_key(table.columns[0]) not in {"", *_LABELS} and table.find(*GENE) and table.holds_numbers(0):
        values.insert(0, 0)  # the first column is a sample's, and not the name of a probe
    if not values:
        raise table.error("there are no samples. Put genes in rows and samples in columns.")
    return GeneMatrix(table, Assay(file, [table.columns[at] for at in values]), values)


def read_levels(matrix: GeneMatrix, wanted: Collection[str], context: Context) -> pd.DataFrame:
    """Numbers indexed by gene, which may repeat, with a column for each sample of the roster; NaN where unknown."""
    genes, values, fates = matrix.read(matrix.table.parse_numbers, context, wanted)
    unwanted = np.array([gene not in wanted for gene in genes], bool)
    fates.drop(np.flatnonzero(unwanted), "its gene is in no event")
    fates.record(context.ledger, "row", matrix.assay.file.name)
    positions = context.roster.positions(matrix.assay)
    levels = np.full((len(genes), len(context.roster)), np.nan)
    levels[:, positions[positions >= 0]] = values[:, positions >= 0]
    return pd.DataFrame(levels, pd.Index(genes, dtype="str"))[~unwanted]
