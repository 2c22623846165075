"""Turns copy-number segments into calls by gene."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.chromosomes import chromosome_name
from oncoweave.core.formats.maf import COLUMNS, recoded
from oncoweave.core.formats.table import open_table
from oncoweave.core.workers import Workers
from oncoweave.gam.account import Fates
from oncoweave.gam.context import Context
from oncoweave.gam.copy_number import AMPLIFIED, ASSAYED, DELETED, GAIN, LOSS, Flags
from oncoweave.gam.denominators import Assay
from oncoweave.gam.recognize import SAMPLE_COLUMNS, SEGMENT_VALUES
from oncoweave.gam.sources import File

FEWEST_MARKERS = 4  # GISTIC 2 joins shorter segments to their neighbors
WHOLE_GENOME = 21  # chromosomes

_CODING_GENES = 20_000
_COLUMNS = {
    "sample": (*SAMPLE_COLUMNS, "id", "gdc_aliquot"),
    "chromosome": COLUMNS["chromosome"],
    "start": ("loc.start", "start.bp", *COLUMNS["start"]),
    "end": ("loc.end", "end.bp", *COLUMNS["end"], "stop"),
    "log2": SEGMENT_VALUES,
}
_MARKERS = ("num.mark", "num.markers", "num_probes", "probes", "markers")


@dataclass(frozen=True)
class Segments:
    assay: Assay
    rows: pd.DataFrame  # as in _COLUMNS, with `markers`; `sample` is a position in the assay's names

    def flags(self, context: Context) -> Flags:
        """A gene has the flags of every segment that overlaps it. One between segments is unaltered."""
        rows, table = self.rows, context.names.table
        places = table.places(table.frame.index[table.frame["coding"] == 1], context.build()).dropna()
        places = places[places["chromosome"].isin(set(rows["chromosome"].unique()) - {"Y", "MT"})]
        fates = Fates(len(rows))
        fates.drop(context.roster.positions(self.assay)[rows["sample"]] < 0, "its sample is not in the cohort")
        fates.drop(~rows["chromosome"].isin(places["chromosome"].unique()), "on Y, or on no chromosome with genes")
        fates.drop(rows["log2"].isna(), "it has no value")
        fates.drop(rows["markers"] < FEWEST_MARKERS, f"it has under {FEWEST_MARKERS} markers")
        fates.record(context.ledger, "row", self.assay.file.name)
        deep, loss, gain, high = context.options.log2_thresholds
        log2 = rows["log2"].to_numpy()
        marks = (log2 <= deep) * DELETED | (log2 <= loss) * LOSS | (log2 >= gain) * GAIN | (log2 >= high) * AMPLIFIED
        altered = rows.assign(marks=marks)[fates.kept & (marks > 0)]
        seen = rows.groupby("chromosome", observed=True)["sample"].unique()
        # A file may list altered segments only. But a sample with segments nearly everywhere was not assayed elsewhere.
        whole = np.bincount(np.concatenate([[], *seen]).astype(int), minlength=len(self.assay.names)) >= WHOLE_GENOME
        genes, parts = [], [np.empty((0, len(self.assay.names)), np.uint8)]
        for chromosome, here in places.groupby("chromosome"):
            context.workers.check()
            genes += here.index.tolist()
            parts.append(_paint(here, altered[altered["chromosome"] == chromosome], len(self.assay.names)))
            parts[-1][:, np.setdiff1d(np.flatnonzero(whole), seen[str(chromosome)])] = 0
        return Flags(genes, np.concatenate(parts))


def _paint(genes: pd.DataFrame, segments: pd.DataFrame, samples: int) -> NDArray[np.uint8]:
    """The segments over a gene are those that begin before its end, less those that end before its start."""

    def passed(gene_side: str, segment_side: str, marked: pd.DataFrame, margin: int) -> NDArray[np.int16]:
        order = np.argsort(genes[gene_side].to_numpy())
        steps = np.zeros((samples, len(genes) + 1), np.int16)
        reached = np.searchsorted(genes[gene_side].to_numpy()[order], marked[segment_side].to_numpy() + margin)
        np.add.at(steps, (marked["sample"].to_numpy(), reached), np.int16(1))
        return np.cumsum(steps, axis=1, dtype=np.int16).take(np.argsort(order), axis=1)

    flags = np.full((samples, len(genes)), ASSAYED, np.uint8)
    for flag in (GAIN, AMPLIFIED, LOSS, DELETED):
        if len(marked := segments[segments["marks"] & flag > 0]):
            flags |= (passed("end", "start", marked, 0) != passed("start", "end", marked, 1)) * np.uint8(flag)
    return flags.T


def read_segments(file: File, workers: Workers) -> Segments:
    table = open_table(file.path, expect=[name for names in _COLUMNS.values() for name in names])
    found = {name: table.require(*names) for name, names in _COLUMNS.items()}
    markers = table.find(*_MARKERS)
    text = table.read([*found.values(), *filter(None, [markers])], workers)
    rows = pd.DataFrame({name: table.whole_numbers(text[found[name]]) for name in ("start", "end")})
    rows["log2"] = table.numbers(text[found["log2"]])
    if len(rows) and rows["log2"].isna().all():
        raise table.error("no segment has a value. Give log2 ratios.", column=found["log2"])
    if len(wrong := text.index[~(rows["start"] <= rows["end"])]):
        raise table.error("the segment has no start, or ends before it. Correct or remove it.", wrong[0], found["end"])
    if rows["log2"].min() >= 0 and rows["log2"].median() >= 1:
        raise table.error(
            "these are copy numbers or ratios. Give log2 ratios, where 0 is normal.", column=found["log2"]
        )
    rows["markers"] = table.numbers(text[markers]) if markers else np.nan
    rows["chromosome"] = recoded(text[found["chromosome"]].astype("category"), chromosome_name)
    rows["sample"], names = pd.factorize(text[found["sample"]], sort=True)
    table.check_cells(len(names) * _CODING_GENES)
    return Segments(Assay(file, names.tolist()), rows)
