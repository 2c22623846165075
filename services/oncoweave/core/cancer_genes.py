"""Known cancer genes and hotspots. The shipped ones come from TCGA and two reviews: see data/README.md."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from oncoweave.core.errors import InputError
from oncoweave.core.events import genes_of
from oncoweave.core.formats.table import open_table
from oncoweave.core.genes import DATA, GENE_COLUMNS, GeneTable, gene_table

ONCOGENE = "oncogene"
SUPPRESSOR = "suppressor"


def cancer_genes(path: Path | None = None, genes: GeneTable | None = None) -> pd.DataFrame:
    """Indexed by current symbol: `role` (ONCOGENE or SUPPRESSOR) and `pathway` (or ""). Default: the shipped list."""
    table = open_table(path or DATA / "cancer_genes.tsv", expect=GENE_COLUMNS)
    role = table.require("role", "role_in_cancer", "og_tsg", "classification", "gene_type")
    rows = table.read([table.require(*GENE_COLUMNS), role, *filter(None, [table.find("pathway")])])
    suppresses = rows[role].str.contains("suppressor|tsg", case=False)
    drives = rows[role].str.contains(r"oncogene|\bog\b", case=False)
    if not (suppresses | drives).any():
        raise table.error("no gene is an oncogene or a suppressor. Use those two words.", column=role)
    known = pd.DataFrame(
        {
            "gene": _symbols(rows.iloc[:, 0], path, genes),
            # A gene with both roles gets the stricter rule for missense mutations.
            "role": np.where(drives, ONCOGENE, SUPPRESSOR),
            "pathway": rows.iloc[:, 2] if rows.shape[1] > 2 else "",
        },
        index=rows.index,
    )
    return known[suppresses | drives].drop_duplicates("gene").set_index("gene").sort_index()


def hotspots(path: Path | None = None, genes: GeneTable | None = None) -> pd.DataFrame:
    """`gene`, `in_frame`, `residue` (an amino acid, or ""), `first`, `last`, and `start_37` and `end_37` (or 0).

    A user's table needs `gene` and `residue`, such as G12, 12, or 745-750 for in-frame changes.
    """
    table = open_table(path or DATA / "hotspots.tsv", expect=GENE_COLUMNS)
    rows = table.read()
    found = pd.DataFrame({"gene": _symbols(rows[table.require(*GENE_COLUMNS)], path, genes)}, index=rows.index)
    column = table.require("residue", "amino_acid_position", "position")
    parts = rows[column].str.extract(r"^(?:p\.)?([A-Z]?)([0-9]{1,9})(?:[-_][A-Z]?([0-9]{1,9}))?", flags=re.IGNORECASE)
    if len(wrong := rows.index[parts[1].isna()]):
        raise table.error(f"{rows[column][wrong[0]]!r} is no residue. Write it as G12 or 745-750.", wrong[0], column)
    found["in_frame"], found["residue"] = parts[2].notna(), parts[0].str.upper()
    found["first"], found["last"] = parts[1].astype(int), parts[2].fillna(parts[1]).astype(int)
    for name in ("start_37", "end_37"):
        given = table.find(name)
        found[name] = np.nan_to_num(table.whole_numbers(rows[given])).astype(int) if given else 0
    return found.reset_index(drop=True)


def _symbols(names: "pd.Series[str]", path: Path | None, genes: GeneTable | None) -> list[str]:
    if path is None and genes is None:
        return names.tolist()
    if path and len(empty := names.index[names == ""]):
        raise InputError(f"{path.name}, line {empty[0]}: the gene has no name. Name it or remove the line.")
    return [(genes or gene_table()).resolve(name) or name for name in names]


def current_symbols(genes: Iterable[str]) -> set[str]:
    """An alias of several genes means the cancer gene, as MLL2 means KMT2D. An unknown name stands for itself."""
    table, likely = gene_table(), _cancer_genes()
    return {table.resolve(gene, prefer=likely) or gene.upper() for gene in genes}


def events_by_symbol(events: pd.DataFrame) -> defaultdict[str, list[int]]:
    """The positions of the events that touch each gene, under its current symbol."""
    touching = defaultdict(list)
    for event, genes in enumerate(genes_of(events)):
        for gene in current_symbols(genes):
            touching[gene].append(event)
    return touching


@cache
def _cancer_genes() -> frozenset[str]:
    return frozenset(cancer_genes().index)
