"""Derive core/data/cancer_genes.tsv and hotspots.tsv.

    python scripts/derive_cancer_genes.py TCGA.maf.gz SAMPLES.tsv VOGELSTEIN.tsv PATHWAYS.tsv OUT_FOLDER

The MAF holds TCGA's open calls in candidate cancer genes, on GRCh37. SAMPLES has `Tumor_Sample_Barcode`, `patient`,
`tumour_type` and `n_nonsilent_exome`. VOGELSTEIN is table S2A of Vogelstein 2013; PATHWAYS has the `Pathway`, `Gene`
and `OG_TSG` of Sanchez-Vega 2018.
"""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.stats import poisson

from oncoweave.core.cancer_genes import ONCOGENE, SUPPRESSOR
from oncoweave.core.formats.maf import open_maf, recoded
from oncoweave.core.formats.table import open_table
from oncoweave.core.formats.write import write_table
from oncoweave.core.genes import gene_table
from oncoweave.gam import protein
from oncoweave.gam.recurrence import Kind, kind_of, protein_lengths, recurrent_sites, truncating_excess

HYPERMUTATED = 500
EXOME_TRUNCATING_SHARE = 0.14  # of non-silent mutations; the MAF's own genes are too selected to give it
# The oncogenes of the other pathways are mostly ligands and receptors, listed for their function alone.
ACTIVATED_PATHWAYS = ("RTK-RAS", "PI3K", "Cell_Cycle", "MYC", "TP53")
ROLES = {"Oncogene": ONCOGENE, "OG": ONCOGENE, "TSG": SUPPRESSOR}


def reference_residue(change: str) -> str:
    """The amino acid that a change replaces first, or ""."""
    found = re.match("[A-Z]", protein.short(change))
    return found[0] if found else ""


def read_mutations(path: Path, samples: Path) -> tuple[pd.DataFrame, pd.Index]:
    rows = open_maf(path).read(["sample", "gene", "chromosome", "start", "class", "protein"])
    known = open_table(samples).read().set_index("Tumor_Sample_Barcode").loc[rows["sample"].astype(str)]
    chromosomes = rows.groupby("gene")["chromosome"].first()
    symbols = pd.Series(recoded(rows["gene"], lambda name: gene_table().resolve(name, 0, chromosomes[name]) or name))
    rows["first"], rows["last"] = protein.residues(pa.array(rows["protein"], pa.string()))
    rows["gene"], rows["patient"] = symbols.cat.codes.to_numpy(), pd.factorize(known["patient"])[0]
    rows["kind"], rows["type"] = [int(kind_of(name)) for name in rows["class"]], known["tumour_type"].to_numpy()
    return rows[known["n_nonsilent_exome"].astype(float).to_numpy() <= HYPERMUTATED], symbols.cat.categories


def published(path: Path, gene: str, role: str) -> pd.DataFrame:
    rows = open_table(path).read()
    rows["gene"] = [gene_table().resolve(name, prefer={"KMT2D"}) for name in rows[gene]]  # MLL2 of 2013 is KMT2D
    return rows[rows["gene"] != ""].assign(role=rows[role].map(ROLES)).drop_duplicates("gene").set_index("gene")


def hotspots(rows: pd.DataFrame, symbols: pd.Index, selected: np.ndarray, oncogenes: np.ndarray) -> pd.DataFrame:
    slips = [
        kind == Kind.IN_FRAME and protein.in_glutamine_run(change)
        for kind, change in zip(rows["kind"], rows["protein"], strict=True)
    ]
    rows = rows[~np.array(slips)]
    lengths = protein_lengths(rows, len(symbols))
    sites = recurrent_sites(rows, lengths, selected)
    # In a reviewed oncogene a recurrent residue is likelier a driver than a CpG, and nothing else would count it.
    lenient = recurrent_sites(rows, lengths, selected, uniform=True)["p_value"]
    sites["p_value"] = sites["p_value"].mask(oncogenes[sites["gene"]], lenient)
    found = []
    for site in sites[sites["p_value"] <= 0.1].itertuples():
        here = rows[(rows.gene == site.gene) & (rows.kind == site.kind) & rows["first"].between(site.first, site.last)]
        missense = site.kind == Kind.MISSENSE
        residue = here["protein"].map(reference_residue).mode()[0] if missense else ""
        # Transcripts differ in numbering, so the positions are those of the usual residue at this number.
        starts = here["start"][here["protein"].map(reference_residue) == residue] if missense else here["start"]
        if missense:
            starts = starts[(starts - starts.mode()[0]).abs() <= 2]
        name = f"{residue}{site.first}" if missense else f"{site.first}-{site.last}"
        found.append((symbols[site.gene], name, starts.min(), starts.max(), site.patients, site.p_value))
    names = ["gene", "residue", "start_37", "end_37", "patients", "p_value"]
    return pd.DataFrame(found, columns=names).sort_values(["gene", "start_37", "residue"])


def excess_density(rows: pd.DataFrame, lengths: np.ndarray) -> np.ndarray:
    """The p-value for five times the usual number of mutations per residue."""
    counts = np.bincount(rows["gene"], minlength=len(lengths))
    return poisson.sf(counts - 1, 5 * lengths * counts.sum() / lengths.sum())


def main(maf: Path, samples: Path, vogelstein: Path, pathways: Path, out: Path) -> None:
    rows, symbols = read_mutations(maf, samples)
    groups = [rows, *(part for _, part in rows.groupby("type"))]
    tests = [truncating_excess(part, len(symbols), EXOME_TRUNCATING_SHARE) for part in groups]
    truncated = pd.Series(np.fmin.reduce(tests), symbols)
    lengths = protein_lengths(rows, len(symbols))
    dense = pd.Series(np.min([excess_density(part, lengths) for part in groups], axis=0), symbols)
    reviewed = published(vogelstein, "Gene Symbol", "Classification*")["role"]
    oncogenes = symbols.isin(reviewed.index[reviewed == ONCOGENE])
    sites = hotspots(rows, symbols, symbols.isin(reviewed.index), oncogenes)
    sites = hotspots(
        rows, symbols, symbols.isin([*reviewed.index, *sites["gene"][sites["p_value"] <= 1e-3]]), oncogenes
    )
    strongest = sites[sites["patients"] >= 10].groupby("gene")["p_value"].min()
    in_pathway = published(pathways, "Gene", "OG_TSG")
    # Every missense mutation of a suppressor counts, so a long gene such as FAT3 needs evidence beyond its pathway.
    supported = np.where(
        in_pathway["role"] == SUPPRESSOR,
        in_pathway.index.isin(symbols[np.fmin(truncated, dense) <= 1e-3]),
        in_pathway["Pathway"].isin(ACTIVATED_PATHWAYS) | in_pathway.index.isin(strongest.index),
    )
    sources = {
        "Vogelstein 2013": reviewed,
        "Sanchez-Vega 2018": in_pathway["role"][supported].dropna(),
        "TCGA, truncating": pd.Series(SUPPRESSOR, symbols[truncated <= 1e-5]),
        "TCGA, hotspot": pd.Series(ONCOGENE, strongest.index[strongest <= 1e-5]),
    }
    genes = pd.concat([pd.DataFrame({"role": roles, "source": name}) for name, roles in sources.items()])
    genes = genes[~genes.index.duplicated()].join(in_pathway["Pathway"].rename("pathway")).sort_index()
    write_table(genes.rename_axis("gene").reset_index(), out / "cancer_genes.tsv")
    write_table(sites[sites["gene"].isin(genes.index)].drop(columns="p_value"), out / "hotspots.tsv")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
