"""Copy-number calls by gene, from all the cohort's tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from oncoweave.core.formats import cells
from oncoweave.core.formats.cells import NOT_ASSAYED
from oncoweave.core.formats.table import Table, open_table
from oncoweave.core.workers import Workers
from oncoweave.gam.account import Fates
from oncoweave.gam.context import Context
from oncoweave.gam.coverage import panel_names
from oncoweave.gam.denominators import Assay
from oncoweave.gam.gene_matrix import ENTREZ, GENE, GeneMatrix, open_gene_matrix
from oncoweave.gam.mutations import list_masked
from oncoweave.gam.recognize import SAMPLE_COLUMNS
from oncoweave.gam.sources import File

# A call is a set of these flags, so that two rows of one gene add up and neither is lost.
ASSAYED, GAIN, AMPLIFIED, LOSS, DELETED = 1, 2, 4, 8, 16
FLAG = {("AMP", 1): GAIN, ("AMP", 2): AMPLIFIED, ("DEL", 1): LOSS, ("DEL", 2): DELETED}

_OF_VALUE = {-2: LOSS | DELETED, -1.5: LOSS | DELETED, -1: LOSS, 0: 0, 1: GAIN, 2: GAIN | AMPLIFIED}
_WIDER_RATE, _WIDER_SAMPLES, _WIDER_GENES = 0.2, 3, 300


class Flags(NamedTuple):
    genes: list[str]
    flags: NDArray[np.uint8]  # genes by the assay's names


class FlagSource(Protocol):
    @property
    def assay(self) -> Assay: ...

    def flags(self, context: Context) -> Flags: ...


@dataclass(frozen=True)
class GeneCalls:
    places: pd.DataFrame  # indexed by gene, in the genome's order: chromosome, cytoband, start, end
    flags: NDArray[np.uint8]  # genes by the roster's samples

    def rows(self, genes: Sequence[str]) -> NDArray[np.intp]:
        found = self.places.index.get_indexer(pd.Index(list(genes), dtype="str"))
        return np.sort(found[found >= 0]).astype(np.intp)

    def any_of(self, rows: NDArray[np.intp], flag: int) -> NDArray[np.int8]:
        """1 if any of these genes is altered, NOT_ASSAYED if none was assayed."""
        either = np.bitwise_or.reduce(self.flags[rows], axis=0)
        return np.where(either & ASSAYED, either & flag > 0, NOT_ASSAYED).astype(np.int8)


def _parse(table: Table, column: pa.Array) -> NDArray[np.uint8]:
    def flags(distinct: pa.Array) -> NDArray[np.uint8]:
        values = table.parse_numbers(distinct)
        for at in np.flatnonzero(~np.isin(values, list(_OF_VALUE)) & ~np.isnan(values)):
            problem = "is not a call from -2 to 2. Give thresholded calls, or segments with --segments."
            raise cells.BadCellError(int(at), f"{distinct[at].as_py()[:60]!r} {problem}")
        return np.array([0 if np.isnan(value) else ASSAYED | _OF_VALUE[value] for value in values], np.uint8)

    return cells.by_distinct_value(column, flags, np.uint8)


@dataclass(frozen=True)
class WideCalls:
    matrix: GeneMatrix

    @property
    def assay(self) -> Assay:
        return self.matrix.assay

    def flags(self, context: Context) -> Flags:
        genes, flags, fates = self.matrix.read(partial(_parse, self.matrix.table), context)
        _record(fates, _unplaced(genes, context), self.assay, context)
        return Flags(genes, flags)


@dataclass(frozen=True)
class LongCalls:
    """A row for each gene and sample. Files often leave out the zeros."""

    assay: Assay
    written: list[tuple[str, str]]  # each distinct symbol and Entrez ID
    rows: NDArray[np.int32]  # position in `written`, position in the assay's names, flags

    def flags(self, context: Context) -> Flags:
        entrez = [int(text) if text.isdecimal() and len(text) < 10 else 0 for _, text in self.written]
        genes = context.names.resolve([name for name, _ in self.written], self.assay.file.name, entrez)
        gene, sample, values = self.rows
        flags = np.full((len(genes), len(self.assay.names)), ASSAYED, np.uint8)
        flags[gene, sample] = 0
        np.bitwise_or.at(flags, (gene, sample), values.astype(np.uint8))
        fates = Fates(len(gene))
        fates.drop(context.roster.positions(self.assay)[sample] < 0, "its sample is not in the cohort")
        _record(fates, _unplaced(genes, context)[gene], self.assay, context)
        return Flags(genes, flags)


def open_calls(file: File, workers: Workers) -> FlagSource:
    table = open_table(file.path, expect=[*GENE[:-1], *ENTREZ])
    if not ((sample := table.find(*SAMPLE_COLUMNS)) and (value := table.find("value"))):
        return WideCalls(open_gene_matrix(file))
    gene = table.find(*GENE) or table.require(*ENTREZ)
    entrez = table.find(*ENTREZ) or gene
    rows = table.read(list(dict.fromkeys([gene, entrez, sample, value])), workers)
    values = table.parsed(rows[value], partial(_parse, table))
    genes, written = pd.MultiIndex.from_arrays([rows[gene], rows[entrez]]).factorize()
    samples, names = pd.factorize(rows[sample], sort=True)
    table.check_cells(len(written) * len(names))
    return LongCalls(Assay(file, names.tolist(), sparse=True), list(written), np.array([genes, samples, values], "i4"))


def _unplaced(genes: Sequence[str], context: Context) -> NDArray[np.bool_]:
    return context.names.table.places(genes, context.build())["start"].isna().to_numpy()


def _record(fates: Fates, unplaced: NDArray[np.bool_], assay: Assay, context: Context) -> None:
    fates.drop(unplaced, "its gene has no known position")
    fates.record(context.ledger, "row", assay.file.name)
    if len(unplaced) and unplaced.mean() > 0.5:
        sentence = f"Most genes of {assay.file.name} have no known position, and are left out. See --gene-table."
        context.ledger.warn(sentence, assay.file.name)


def join_calls(sources: Sequence[FlagSource], context: Context) -> GeneCalls:
    read = [source.flags(context) for source in sources]
    places = context.names.table.places(
        sorted({gene for each in read for gene in each.genes}), context.build()
    ).dropna()
    places = places.sort_values(["chromosome", "start", "end"], kind="stable")
    calls = GeneCalls(places, np.zeros((len(places), len(context.roster)), np.uint8))
    for source in sources:
        genes, flags = read.pop(0)
        positions = context.roster.positions(source.assay)
        # The last column stands for a sample that the file lacks: unaltered if it is listed as profiled, else unknown.
        column = np.full(len(context.roster), len(positions))
        column[positions[positions >= 0]] = np.flatnonzero(positions >= 0)
        absent = np.flatnonzero(column == len(positions))
        blank = np.where(context.roster.assayed([source.assay])[absent] & isinstance(source, LongCalls), ASSAYED, 0)
        for at, row in enumerate(places.index.get_indexer(pd.Index(genes, dtype="str")).tolist()):
            if row >= 0 and len(positions):
                values = flags[at].take(column, mode="clip")
                values[absent] = blank
                calls.flags[row] |= values
        context.workers.check()
    _mask_off_panel(calls, context)
    return calls


def _mask_off_panel(calls: GeneCalls, context: Context) -> None:
    samples, genes = context.roster.samples, calls.places.index
    declared = (samples["cna_panel"] != "").to_numpy()
    panel = panel_names(samples["cna_panel"].where(declared, samples["panel"]))
    for name, own in sorted({(name, own) for name, own in zip(panel, declared, strict=True) if name}):
        members = np.flatnonzero((panel == name) & (declared == own))
        altered = calls.flags[:, members] > ASSAYED
        off = ~genes.isin(context.panels.get(name, ()))
        if name in context.inferred_panels or name not in context.panels:
            off &= ~altered.any(axis=1)
            if name not in context.panels:
                context.ledger.assume(f"The panel {name!r} has no gene list: copy number never called on it is NA.")
        elif not own and _is_wider(altered, off, np.asarray(calls.flags[:, members].any(axis=1))):
            context.ledger.assume(f"Copy number is called well beyond the panel {name!r}, so it counts as genome-wide.")
            continue
        gene, sample = np.nonzero(altered[off])
        list_masked(genes[off][gene], members[sample], "copy-number call", context)
        calls.flags[np.ix_(off, members)] = 0


def _is_wider(altered: NDArray[np.bool_], off: NDArray[np.bool_], present: NDArray[np.bool_]) -> bool:
    """A panel's table has a stray call off the panel at most; an array has them at much the same rate as on it."""
    outside, inside = altered[off & present], altered[~off & present]
    if np.count_nonzero(outside.any(axis=0)) < _WIDER_SAMPLES:
        return False
    many_genes = np.count_nonzero(outside.any(axis=1)) >= _WIDER_GENES
    return bool(many_genes or outside.mean() >= _WIDER_RATE * inside.sum() / max(1, inside.size))
