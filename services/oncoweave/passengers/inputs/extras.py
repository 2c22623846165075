"""The optional inputs of the burden analyses."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from oncoweave.core.cancer_genes import cancer_genes
from oncoweave.core.formats.gene_sets import read_gene_sets
from oncoweave.core.formats.table import open_table
from oncoweave.core.job import Job
from oncoweave.passengers.inputs.symbols import comparable_symbol
from oncoweave.passengers.steps import PassengersParameters
from oncoweave.passengers.study import Study

STRUCTURAL_FILE = "structural_variants.tsv"


@dataclass(frozen=True)
class Extras:
    job: Job[PassengersParameters]  # for the files that a single analysis reads
    categories: dict[str, frozenset[str]]  # of genes, by current symbol
    structural: pd.DataFrame | None  # `patient`, `type`, `start` and `end` on the axis (-1 across contigs), `impact`


def read_extras(job: Job[PassengersParameters], study: Study) -> Extras:
    categories = {f"known {role}s": frozenset(genes.index) for role, genes in cancer_genes().groupby("role")}
    if path := job.optional("gene_sets"):
        sets = read_gene_sets(path)
        symbols = {gene: comparable_symbol(gene) for gene in set().union(*sets.values())}
        categories |= {name: frozenset(map(symbols.__getitem__, genes)) for name, genes in sets.items()}
    structural = job.path("variants") / STRUCTURAL_FILE
    return Extras(job, categories, _read_structural(structural, study) if structural.is_file() else None)


def _read_structural(path: Path, study: Study) -> pd.DataFrame:
    """As `annotate` writes it."""
    table = open_table(path, expect=("sample", "chromosome_1"))
    names = ("sample", "type", "chromosome_1", "position_1", "chromosome_2", "position_2", "impact_score")
    rows = table.read([table.require(name) for name in names]).set_axis(names, axis=1)
    offsets = study.axis.extents(rows["chromosome_1"])[0]
    within = (rows["chromosome_1"] == rows["chromosome_2"]) & (offsets >= 0)
    start, end = (
        np.where(within, offsets + table.numbers(rows[f"position_{side}"]).astype(np.int64), -1) for side in "12"
    )
    found = pd.DataFrame(
        {
            "patient": pd.Index(study.patients["sample"]).get_indexer(pd.Index(rows["sample"])),
            "type": rows["type"],
            "start": start,
            "end": end,
            "impact": table.numbers(rows["impact_score"]),
        }
    )
    return found[found["patient"] >= 0].sort_values(list(found.columns), ignore_index=True)
