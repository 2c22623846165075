"""Reads GISTIC 2's peaks: all_lesions, amp_genes and del_genes, and cBioPortal's tables of them."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oncoweave.core.chromosomes import chromosome_name
from oncoweave.core.errors import InputError
from oncoweave.core.formats.layout import name_key
from oncoweave.core.formats.table import open_table
from oncoweave.core.formats.text import lines
from oncoweave.gam.account import Fates
from oncoweave.gam.context import Context
from oncoweave.gam.definitions import Event
from oncoweave.gam.denominators import Assay
from oncoweave.gam.sources import File

_LIMITS = re.compile(r"\s*(\w+):(\d{1,15})-(\d{1,15})(?![\d.,eE])")
_FIRST_SAMPLE = 9


class Peak(NamedTuple):
    event: Event  # not yet named
    source: str
    levels: NDArray[np.int8] | None = None  # 0, 1 or 2 for each sample of the roster; negative if not assayed


@dataclass(frozen=True)
class Lesions:
    assay: Assay
    events: list[Event]
    levels: NDArray[np.int8]  # peaks by the assay's names
    fates: Fates


def read_lesions(file: File) -> Lesions:
    table = open_table(file.path, expect=["Unique Name", "Wide Peak Limits"])
    labels = [table.require(name) for name in ("Unique Name", "Descriptor", "Wide Peak Limits")]
    last = table.find("Amplitude Threshold")
    samples = range(table.columns.index(last) + 1 if last else _FIRST_SAMPLE, len(table.columns))
    assay = Assay(file, [table.columns[at] for at in samples])
    rows = table.read(labels)
    repeats = rows[labels[0]].str.contains("CN values", case=False).to_numpy()
    fates = Fates(len(rows))
    fates.drop(repeats, "repeats a peak, with its copy-number values")
    if repeats.all():
        return Lesions(assay, [], np.zeros((0, len(samples)), np.int8), fates)
    rows, levels = table.matrix(labels, samples)
    rows, levels = rows[~repeats], levels[~repeats]
    for row, column in np.argwhere(~np.isin(levels, (0, 1, 2)) & ~np.isnan(levels)):
        raise table.error(f"{levels[row, column]:g} is not 0, 1 or 2.", rows.index[row], assay.names[column])
    events = [
        _peak(_direction(name, f"{file.name}, line {line}"), band, limits, f"{file.name}, line {line}")
        for line, name, band, limits in rows.itertuples(name=None)
    ]
    return Lesions(assay, events, np.nan_to_num(levels, nan=-1).astype(np.int8), fates)


def join_peaks(lesions: Sequence[Lesions], lists: Sequence[File], context: Context) -> list[Peak]:
    """Every peak once, with its genes: GISTIC's list if there is one, else the gene table's."""
    listed = [Peak(event, file.name) for file in lists for event in _with_genes(file, context)]
    genes = {_place(peak.event): peak.event.genes for peak in listed}
    peaks = []
    for each in lesions:
        each.fates.record(context.ledger, "row", each.assay.file.name)
        positions = context.roster.positions(each.assay)
        levels = np.full((len(each.events), len(context.roster)), -1, np.int8)
        levels[:, positions[positions >= 0]] = each.levels[:, positions >= 0]
        for event, row in zip(each.events, levels, strict=True):
            own = genes.get(_place(event))
            event = replace(event, genes=genes_within(event, context) if own is None else own)
            peaks.append(Peak(event, each.assay.file.name, row))
    called = {_place(peak.event) for peak in peaks}
    peaks += {_place(peak.event): peak for peak in listed if _place(peak.event) not in called}.values()
    return sorted(peaks, key=lambda peak: (_place(peak.event), peak.source))


def genes_within(event: Event, context: Context) -> tuple[str, ...]:
    frame, build = context.names.table.frame, (event.build or context.build())[-2:]
    within = (frame[f"start_{build}"] <= event.end) & (frame[f"end_{build}"] >= event.start) & (frame["coding"] == 1)
    return tuple(frame.index[within][frame["chromosome"][within] == event.chromosome])


def _place(event: Event) -> tuple[str, str, int, int]:
    return event.kind, event.chromosome, event.start, event.end


def _direction(text: str, place: str) -> str:
    found = {word.upper() for word in re.findall("(?<![a-z])(amp|del)", text, re.IGNORECASE)}
    if len(found) != 1:
        raise InputError(f"{place}: {text[:60]!r} must say either `amp` or `del`, as GISTIC's own names do.")
    return str(found.pop())


def _peak(kind: str, band: str, limits: str, place: str) -> Event:
    if not (found := _LIMITS.match(limits)) or int(found[2]) > int(found[3]):
        raise InputError(f"{place}: {limits[:60]!r} is not a peak's limits, such as chr8:128000000-129000000.")
    return Event(
        "", kind, (), chromosome_name(found[1]), int(found[2]), int(found[3]), band.strip(), origin="GISTIC peak"
    )


def _with_genes(file: File, context: Context) -> list[Event]:
    peaks = _peak_columns(file) if file.kind == "peak_genes" else _peak_rows(file)
    Fates(len(peaks)).record(context.ledger, "peak", file.name)
    # A gene in brackets is only the nearest one.
    pairs = sorted({(gene, event.chromosome) for event, genes in peaks for gene in genes if gene and gene[0] != "["})
    written = [re.sub(r"\|ENSG.*", "", gene) for gene, _ in pairs]
    symbols = dict(zip(pairs, context.names.resolve(written, file.name, (), [at for _, at in pairs]), strict=True))
    return [
        replace(event, genes=tuple(sorted({symbols.get((gene, event.chromosome), "") for gene in genes} - {""})))
        for event, genes in peaks
    ]


def _peak_columns(file: File) -> list[tuple[Event, list[str]]]:
    texts = [text for _, text in lines(file.path)]
    boundaries = next((text for text in texts if "wide peak boundaries" in text.lower()), "")
    separator = next((mark for mark in "\t;," if mark in boundaries), "\t")
    rows = [[cell.strip() for cell in row] or [""] for row in csv.reader(texts, delimiter=separator)]
    starts = {name_key(row[0]): at for at, row in reversed(list(enumerate(rows)))}
    for name in ("cytoband", "wide peak boundaries"):
        if name_key(name) not in starts:
            raise InputError(f"{file.name} has no row `{name}`. Give GISTIC's amp_genes or del_genes file unchanged.")
    limits, bands = rows[starts["wide_peak_boundaries"]], rows[starts["cytoband"]]
    below = [row for row in rows[starts.get("genes_in_wide_peak", len(rows)) :] if not row[0].startswith("#")]
    kind = _direction(file.path.name, file.name)
    return [
        (_peak(kind, band, text, f"{file.name}, column {at + 1}"), [row[at] for row in below if at < len(row)])
        for at, (band, text) in enumerate(zip(bands, limits, strict=False))
        if at and text
    ]


def _peak_rows(file: File) -> list[tuple[Event, list[str]]]:
    table = open_table(file.path, expect=["genes_in_region"])
    names = ("amp", "cytoband", "chromosome", "peak_start", "peak_end", "genes_in_region")
    rows = table.read(list(map(table.require, names))).set_axis(names, axis=1)
    amplified = table.numbers(rows["amp"].str.lower().replace({"true": "1", "false": "0"}))
    if len(wrong := rows.index[~np.isin(amplified, (0, 1))]):
        raise table.error("write 1 for an amplification or 0 for a deletion.", wrong[0], "amp")
    starts, ends = table.whole_numbers(rows["peak_start"]), table.whole_numbers(rows["peak_end"])
    peaks = []
    for at, (line, _, band, chromosome, _, _, genes) in enumerate(rows.itertuples()):
        limits = f"{chromosome_name(chromosome)}:{starts[at]:.0f}-{ends[at]:.0f}"
        event = _peak("AMP" if amplified[at] == 1 else "DEL", band, limits, f"{file.name}, line {line}")
        peaks.append((event, re.split(r"[,\s]+", genes)))
    return peaks
