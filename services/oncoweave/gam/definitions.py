"""An event's whole definition, as events.tsv holds it, so that another cohort can be called in the same way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.chromosomes import chromosome_name
from oncoweave.core.cohort import EVENTS
from oncoweave.core.errors import InputError
from oncoweave.core.events import genes_of
from oncoweave.core.formats import cells
from oncoweave.core.formats.cohort_folder import read_side
from oncoweave.gam.naming import GeneNames
from oncoweave.gam.steps import VariantRule

_SITE = re.compile(r"(.+):[A-Z]?(\d{1,9})(?:-(\d{1,9}))?(?:@(\d{1,15})-(\d{1,15}))?")
_CLASSES = {
    **dict.fromkeys(("AMPLIFICATION", "GAIN"), "AMP"),
    **dict.fromkeys(("DELETION", "LOSS", "HOMDEL", "HETLOSS"), "DEL"),
    "MUTATION": "MUT",
    "METHYLATION": "METH",
}
_CHOICES = {"variants": get_args(VariantRule), "part": ("truncating", "hotspot"), "level": ("1", "2")}


class Site(NamedTuple):
    """A hotspot, written KRAS:12, or EGFR:746-754 if in frame; then perhaps @ and its GRCh37 positions."""

    gene: str
    first: int
    last: int
    in_frame: bool
    start: int = 0
    end: int = 0

    def __str__(self) -> str:
        residues = f"{self.first}-{self.last}" if self.in_frame else str(self.first)
        return f"{self.gene}:{residues}" + (f"@{self.start}-{self.end}" if self.start else "")


@dataclass(frozen=True)
class Event:
    """Fields that do not apply to a class are empty or 0."""

    name: str
    kind: str
    genes: tuple[str, ...]
    chromosome: str = ""
    start: int = 0
    end: int = 0
    cytoband: str = ""
    build: str = ""
    targets: tuple[str, ...] = ()  # a region's likely targets, best first
    origin: str = ""  # why it was chosen
    variants: str = ""  # a VariantRule
    part: str = ""  # truncating or hotspot, if a gene's mutations are split
    hotspots: tuple[Site, ...] = ()
    suppressors: tuple[str, ...] = ()  # genes in which every non-silent mutation counts, unless hypermutated
    hypermutated: int = 0
    level: int = 0
    concordant: bool = False
    threshold: float = 0.0


class Called(NamedTuple):
    events: list[Event]
    calls: NDArray[np.int8]  # events by samples


def events_table(events: Sequence[Event]) -> pd.DataFrame:
    table = pd.DataFrame()
    for field in fields(Event):
        values = [getattr(event, field.name) for event in events]
        if field.type in (int, float, bool):
            dtype = {int: "Int64", float: "Float64", bool: "boolean"}[field.type]
            table[field.name] = pd.Series([value or None for value in values], dtype=dtype)
        else:
            texts = [value if isinstance(value, str) else ",".join(map(str, value)) for value in values]
            table[field.name] = pd.Series(texts, dtype="str")
    return table.rename(columns={"name": "event", "kind": "class"})


def read_events(path: Path, names: GeneNames) -> list[Event]:
    """Ours, or any event table: what it leaves open is filled in by the caller."""
    if path.is_dir():
        path = next(iter(sorted(path.glob("events.*"))), path / "events.tsv")
    table = read_side(path, EVENTS).rename(columns=str.lower)
    if table.empty:
        raise InputError(f"{path.name} holds no event.")
    table = table.rename(columns={other: name for name, others in EVENTS.names.items() for other in others})
    if len(repeats := table.columns[table.columns.duplicated()]):
        raise InputError(f"{path.name}: two columns stand for {repeats[0][:60]!r}. Keep one.")
    table = table.reindex(columns=events_table([]).columns.union(table.columns))
    places = table[["start", "end"]].astype(float).fillna(0).astype(int)
    text = table.astype("str").fillna("")
    text = text.mask(text.apply(cells.is_missing), "").assign(event=table["event"])
    listed = genes_of(text.set_index("event"))
    written = sorted({gene for genes in listed for gene in genes})
    symbols = dict(zip(written, names.resolve(written, path.name), strict=True))
    events = []
    for (line, row), genes in zip(text.to_dict("index").items(), listed, strict=True):
        place = f"{path.name}, line {line}"
        if not row["class"]:
            raise InputError(f"{place}, column 'class': it is empty. Write MUT, AMP, DEL, FUSION or METH.")
        row["level"] = re.sub(r"[.,]0+$", "", row["level"])
        for column, choices in _CHOICES.items():
            if row[column] and row[column] not in choices:
                raise InputError(f"{place}, column {column!r}: {row[column][:60]!r} is not {' or '.join(choices)}.")
        start, end = places.loc[line]  # type: ignore[call-overload]
        event = Event(
            row["event"],
            _CLASSES.get(row["class"].upper(), row["class"].upper()),
            tuple(dict.fromkeys(filter(None, map(symbols.get, genes)))),
            *(
                chromosome_name(row["chromosome"]),
                int(start),
                int(end),
                row["cytoband"],
                row["build"],
                _items(row["targets"]),
            ),
            origin=f"defined in {path.name}",
            variants=row["variants"],
            part=row["part"],
            hotspots=tuple(_site(item, place) for item in _items(row["hotspots"])),
            suppressors=_items(row["suppressors"]),
            hypermutated=int(_number(row["hypermutated"], place, "hypermutated")),
            level=int(row["level"] or 0),
            concordant=row["concordant"].upper() in ("TRUE", "1", "1.0"),
            threshold=_number(row["threshold"], place, "threshold"),
        )
        events.append(event)
    return events


def _items(text: str) -> tuple[str, ...]:
    return tuple(filter(None, re.split(r"[,;\s]+", text)))


def _site(text: str, place: str) -> Site:
    if not (found := _SITE.fullmatch(text)):
        raise InputError(f"{place}, column 'hotspots': {text[:60]!r} is not like KRAS:12 or EGFR:746-754.")
    gene, first, last, start, end = found.groups()
    return Site(gene, int(first), int(last or first), bool(last), int(start or 0), int(end or 0))


def _number(text: str, place: str, column: str) -> float:
    if not re.fullmatch(r"((\d{0,15}[.,])?\d{1,20}([eE][-+]?0?\d)?)?", text):
        raise InputError(f"{place}, column {column!r}: {text[:60]!r} is not a number.")
    return float(text.replace(",", ".") or 0)
