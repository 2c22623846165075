"""The somatic mutations of the cohort's samples, from all its MAFs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.errors import listing
from oncoweave.core.workers import Workers
from oncoweave.gam.account import Fates
from oncoweave.gam.context import Context
from oncoweave.gam.coverage import Coverage, panel_names
from oncoweave.gam.mutation_rows import FLAWS, MutationFile
from oncoweave.gam.recurrence import Kind

LARGEST_PANEL = 3000  # genes; more is as good as an exome
PANEL_GENE_SHARE = 3 / 34_000  # of the exome: kilobases of a usual cancer gene, and of all genes
LEAST_HYPERMUTATED = 12
MOST_CALLS_LISTED = 1000


@dataclass(frozen=True)
class Mutations:
    # Indexed by position in `fates`. As in `mutation_rows`, with `sample` in the roster, `gene` in `genes`, `patient`.
    rows: pd.DataFrame
    genes: "pd.Index[str]"
    fates: Fates  # of every row of every file
    coverage: Coverage
    burden: NDArray[np.float64]
    exome_share: NDArray[np.float64]  # that each sample's assay covers
    has_residues: bool

    def hypermutated(self, per_exome: int) -> NDArray[np.bool_]:
        return np.asarray(self.burden > np.maximum(min(per_exome, LEAST_HYPERMUTATED), per_exome * self.exome_share))


def join_mutations(files: Sequence[MutationFile], context: Context) -> Mutations:
    roster = context.roster
    genes = pd.Index(
        sorted({gene for file in files for gene in file.rows["gene"].cat.categories.tolist()}), dtype="str"
    )
    parts = [
        file.rows.assign(
            sample=roster.positions(file.assay).astype(np.int32)[file.rows["sample"].to_numpy()],
            gene=genes.get_indexer(file.rows["gene"].cat.categories).astype(np.int32)[file.rows["gene"].cat.codes],
        )
        for file in files
    ]
    rows = pd.concat(parts, ignore_index=True) if len(parts) > 1 else parts[0]
    sample, gene, kind = (rows[column].to_numpy() for column in ("sample", "gene", "kind"))
    fates = Fates(len(rows))
    fates.drop(sample < 0, "its sample is not in the cohort")
    flaws = rows.pop("flaw").to_numpy()
    for code, flaw in list(enumerate(FLAWS))[1:]:
        fates.drop(flaws == code, flaw)
    fates.drop((genes == "")[gene], "in no gene")
    fates.drop(_repeats(rows, fates.kept & (kind != Kind.SILENT)), "repeats another row")
    assayed = roster.assayed([file.assay for file in files])
    counted = np.bincount(sample[fates.kept & (kind >= Kind.OTHER)], minlength=len(roster))
    given = pd.to_numeric(roster.samples["burden"].replace("", "nan"), errors="coerce").to_numpy(np.float64)
    burden = np.where(np.isnan(given), np.where(assayed, counted, np.nan), given)
    coverage = _coverage(sample, gene, genes, assayed, context)
    _mask_off_panel(rows, genes, fates, coverage, context)
    rows["patient"] = pd.factorize(roster.samples["patient"])[0].astype(np.int32)[sample]
    sizes = {name: len(panel) for name, panel in context.panels.items()}
    share = np.array([min(1.0, PANEL_GENE_SHARE * sizes[name]) if name else 1.0 for name in coverage.panel])
    rows = _taken(rows, np.flatnonzero(fates.kept), context.workers)
    return Mutations(rows, genes, fates, coverage, burden, share, all(file.has_residues for file in files))


def _taken(rows: pd.DataFrame, at: NDArray[np.intp], workers: Workers) -> pd.DataFrame:
    columns = workers.map(lambda name: rows[name].to_numpy().take(at), list(rows.columns))
    return pd.DataFrame(dict(zip(rows.columns, columns, strict=True)), pd.Index(at, copy=False), copy=False)


def _repeats(rows: pd.DataFrame, among: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Of the rows of one mutation (one per transcript, or per file), all but the most severe."""
    at = np.flatnonzero(among & (rows["start"].to_numpy() > 0))
    key = rows["start"].to_numpy()[at] << 32 | rows["sample"].to_numpy()[at]
    ordered = np.sort(key)
    suspects = rows.iloc[at[pd.Series(key, copy=False).isin(ordered[1:][ordered[1:] == ordered[:-1]])]]
    labels = [column for column in ("impact", "oncogenic") if column in rows]
    suspects = suspects.sort_values(["kind", *labels, "first", "last", "slipped"], ascending=False, kind="stable")
    return np.asarray(suspects.index[suspects.duplicated(["sample", "gene", "start", "allele"])], np.intp)


def _coverage(
    sample: NDArray[np.int32],
    gene: NDArray[np.int32],
    genes: "pd.Index[str]",
    assayed: NDArray[np.bool_],
    context: Context,
) -> Coverage:
    panel = np.where(assayed, panel_names(context.roster.samples["panel"]), "")
    absent = sorted(set(panel) - {""} - set(context.panels))
    for name in absent:
        called = np.flatnonzero(np.bincount(gene[(sample >= 0) & (panel == name)[sample]]))
        context.panels[name] = frozenset(genes[called]) - {""}
    context.inferred_panels.update(absent)
    if absent:
        context.ledger.assume(
            f"There is no gene list for the panels {listing(absent)}. Each one's samples are a stratum of their own, "
            "and a gene never called in them is NA there. Give the lists with --panel NAME=FILE."
        )
    return Coverage(assayed, panel, context.panels)


def _mask_off_panel(
    rows: pd.DataFrame, genes: "pd.Index[str]", fates: Fates, coverage: Coverage, context: Context
) -> None:
    if not (coverage.panel != "").any():
        return
    table, column = coverage.by_panel(genes.tolist())
    off = fates.kept & ~table[rows["gene"].to_numpy(), column[rows["sample"].to_numpy()]]
    fates.drop(off, "off its sample's panel")
    calls = rows[off & (rows["kind"] != Kind.SILENT)]
    list_masked(genes[calls["gene"].to_numpy()], calls["sample"].to_numpy(), "mutation", context)


def list_masked(genes: "pd.Index[str]", samples: NDArray[np.integer], kind: str, context: Context) -> None:
    calls = (genes + " in " + pd.Index(context.roster.samples["sample"].iloc[samples])).unique().sort_values()
    reason = "off its sample's panel, so NA"
    context.ledger.name("masked", kind, calls[:MOST_CALLS_LISTED], reason)
    context.ledger.count("masked", kind, len(calls[MOST_CALLS_LISTED:]), reason)
