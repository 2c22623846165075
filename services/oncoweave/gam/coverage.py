"""Which genes were assayed in which samples."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.chromosomes import chromosome_name
from oncoweave.core.errors import InputError, listing
from oncoweave.core.formats.text import lines
from oncoweave.core.genes import Build
from oncoweave.gam.naming import GeneNames
from oncoweave.gam.recognize import kind_of_text
from oncoweave.gam.sources import File, read_keys

Panels = Mapping[str, frozenset[str]]

_EVERYTHING = re.compile(r"(|NA|WXS|WES|WGS|WXS/WGS|WGS/WXS|(whole[ _-])?(exome|genome)|genome-wide)", re.IGNORECASE)
_POSITION = re.compile(r"\d{1,15}(\.0+|(\.\d{1,15})?[eE]\+0\d)?")  # R writes 1e+05


@dataclass(frozen=True)
class Coverage:
    """Of one type of data."""

    assayed: NDArray[np.bool_]  # by sample
    panel: NDArray[np.object_]  # by sample; "" for genome-wide
    panels: Panels

    def of_genes(self, genes: Sequence[str]) -> NDArray[np.bool_]:
        """Genes by samples."""
        table, column = self.by_panel(genes)
        return table.take(column, axis=1)

    def by_panel(self, genes: Sequence[str]) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
        """Genes by kinds of coverage, and each sample's column."""
        column, names = pd.factorize(self.panel)
        table = np.zeros((len(genes), len(names) + 1), bool)
        for at, name in enumerate(names):
            table[:, at] = [gene in self.panels[name] for gene in genes] if name else True
        return table, np.where(self.assayed, column, len(names))


def panel_names(stated: "pd.Series[str]") -> NDArray[np.object_]:
    """With "" for the names that mean every gene."""
    return np.array(["" if _EVERYTHING.fullmatch(name) else name for name in stated.tolist()], object)


def read_panels(
    files: Sequence[File], given: Mapping[str, Path], names: GeneNames, build: Callable[[], Build]
) -> dict[str, frozenset[str]]:
    paths = {read_keys(file.path).get("stable_id", file.name): file.path for file in files if file.kind == "panel"}
    return {name: _read_panel(path, names, build) for name, path in (paths | dict(given)).items()}


def _read_panel(path: Path, names: GeneNames, build: Callable[[], Build]) -> frozenset[str]:
    if kind_of_text(path) == "panel":
        return names.of_list(re.split(r"[\s,]+", read_keys(path)["gene_list"]), path.name)
    if not (intervals := _intervals(path)):
        return names.read_list(path)
    if sum(bool(names.table.candidates(row[3])) for row in intervals) >= 0.8 * len(intervals):
        return names.of_list((row[3] for row in intervals), path.name)
    genes = names.table.places(names.table.frame.index[names.table.frame["coding"] == 1], build()).dropna()
    targets = pd.DataFrame([(chromosome_name(row[0]), float(row[1]), float(row[2])) for row in intervals])
    covered: set[str] = set()
    for chromosome, part in targets.groupby(0):
        here = genes[genes["chromosome"] == chromosome]
        begun = np.searchsorted(np.sort(part[1]), here["end"])
        covered.update(here.index[begun > np.searchsorted(np.sort(part[2]), here["start"])])
    if not covered:
        raise InputError(f"{path.name} overlaps no gene. Check --build, or give the panel as a list of genes.")
    return frozenset(covered)


def _intervals(path: Path) -> list[list[str]]:
    """Chromosome, start, end and gene or "". None of them if the file is no BED file."""
    rows = {}
    for number, line in lines(path):
        text = line.replace('"', "").strip()
        if text.strip(",;") and not text.startswith(("#", "@", "track", "browser")):
            cells = text.split(next((mark for mark in "\t;," if mark in text), None), 4)
            rows[number] = [cell.strip() for cell in [*cells, "", "", ""][:4]]
    placed = [number for number, row in rows.items() if row[1][:1].isdigit() and row[2][:1].isdigit()]
    chromosomes = {rows[number][0] for number in placed}
    if 2 * len(placed) < len(rows) or not any(re.fullmatch(r"\d+|[XY]", chromosome_name(each)) for each in chromosomes):
        return []
    intervals = []
    for number, (chromosome, start, end, name) in rows.items():
        if number < placed[0] and not (start[:1].isdigit() or end[:1].isdigit()):
            continue  # a header
        if not (_POSITION.fullmatch(start) and _POSITION.fullmatch(end)):
            problem = "this is not a chromosome, a start and an end. Write whole numbers plainly."
            raise InputError(f"{path.name}, line {number}: {problem}")
        intervals.append([chromosome, start, end, re.split(r"[^A-Za-z\d-]", name)[0]])
    return intervals


def assign_given_panels(samples: pd.DataFrame, given: Sequence[str]) -> None:
    """One `--panel` and no `panel` column: it is everyone's. Otherwise each must be some sample's."""
    named = set(samples[["panel", "cna_panel", "fusion_panel"]].to_numpy().ravel()) - {""}
    if len(given) == 1 and not named:
        samples["panel"] = given[0]
    elif named.isdisjoint(given) and given:
        raise InputError(
            f"No sample is on the panel {listing(given)}; they are on {listing(sorted(named))}. "
            "Write --panel NAME=FILE, with each sample's NAME in a `panel` column of --samples."
        )
