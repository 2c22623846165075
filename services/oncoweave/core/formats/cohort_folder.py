"""Reads and writes a cohort as three tables in a folder."""

import os
from pathlib import Path

import pandas as pd

from oncoweave.core.cohort import EVENTS, SAMPLES, Cohort, Side
from oncoweave.core.errors import InputError, listing
from oncoweave.core.formats import cells
from oncoweave.core.formats.layout import name_key
from oncoweave.core.formats.table import open_table
from oncoweave.core.formats.write import write_calls, write_table
from oncoweave.core.workers import Workers

_ENDINGS = frozenset({"tsv", "csv", "txt", "tab", "xlsx", "gz", "bgz", "bz2", "xz"})
_EVENT_CORNERS = ("event", "gene", "hugo_symbol", "alteration")
_TOTALS = ("total", "totals", "grand_total", "sum")
_CORNERS = ("sample", *SAMPLES.names["sample"], *_EVENT_CORNERS)


def read_cohort(path: str | os.PathLike[str], workers: Workers | None = None) -> Cohort:
    """Read a cohort folder (gam.tsv, samples.tsv and events.tsv, in any table format), or a matrix file alone."""
    path = Path(path)
    files = {"gam": path}
    if path.is_dir():
        files = {stem: file for stem in ("gam", "samples", "events") if (file := _member(path, stem))}
        if "gam" not in files:
            raise InputError(f"{path.name} holds no gam.tsv or gam.tsv.gz, so it is no cohort folder.")
    table = open_table(files["gam"])
    keys = [name_key(name) for name in table.columns]
    named = next((at for at, key in enumerate(keys) if key in _CORNERS), 0)
    # R and pandas put row numbers in a first column without a name.
    values = [at for at, key in enumerate(keys) if at != named and (at or key)]
    labels, calls = table.matrix([named], values, cells.calls, workers)
    corner = keys[named]
    table.unique(labels.iloc[:, 0], "event" if corner in _EVENT_CORNERS else "sample")
    rows, columns = labels.iloc[:, 0].tolist(), [table.columns[at] for at in values]
    # Sums above 1 are refused as cells, but those of a sparse or exclusive matrix look like calls.
    for name, line in ((rows[-1], labels.index[-1]), (columns[-1], table.layout.header_line)):
        if name_key(name) in _TOTALS:
            raise table.error(f"{name!r} holds sums, and is no sample or event. Remove or rename it.", line)
    if len(files) == 1 and corner in _EVENT_CORNERS:
        calls, rows, columns = calls.T, columns, rows
    return Cohort.from_calls(
        calls,
        rows,
        columns,
        read_side(files["samples"], SAMPLES) if "samples" in files else None,
        read_side(files["events"], EVENTS) if "events" in files else None,
        {stem: file.name for stem, file in files.items()},
    )


def read_side(path: Path, side: Side) -> pd.DataFrame:
    """A sample or event table, with its identifiers checked and its numeric columns parsed."""
    spellings = {name: (name, *others) for name, others in side.names.items()}
    table = open_table(path, expect=[*spellings[side.identifier], *spellings[side.required]])
    identifier = table.find(*spellings[side.identifier])
    if identifier is None:
        identifier = "" if table.columns[0] == "" else table.require(side.identifier)
    for names in spellings.values():
        table.find(*names)  # refuses a column that is there twice
    frame = table.read([identifier, *(at for at, name in enumerate(table.columns) if name not in ("", identifier))])
    table.unique(frame[identifier], side.identifier)
    for name in side.numeric:
        if column := table.find(name):
            frame[column] = (table.whole_numbers if side is EVENTS else table.numbers)(frame[column])
    return frame.rename(columns={identifier: side.identifier})


def write_cohort(cohort: Cohort, folder: Path) -> None:
    write_calls(cohort.calls, cohort.samples.index.tolist(), cohort.events.index.tolist(), folder / "gam.tsv.gz")
    write_table(cohort.samples.reset_index(), folder / "samples.tsv")
    write_table(cohort.events.reset_index(), folder / "events.tsv")


def _member(folder: Path, stem: str) -> Path | None:
    def is_it(name: str) -> bool:
        start, *endings = name.lower().split(".")
        return start == stem and bool(endings) and _ENDINGS.issuperset(endings)

    found = sorted(path for path in folder.iterdir() if is_it(path.name))
    if len(found) > 1:
        raise InputError(f"{folder.name} holds {listing(path.name for path in found)}. Keep one of them.")
    return found[0] if found else None
