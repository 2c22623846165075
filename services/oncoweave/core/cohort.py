"""A genomic alteration matrix with what is known of its samples and events."""

import copy
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from oncoweave.core.errors import InputError, listing
from oncoweave.core.events import chromosomes_of, class_name, split_name
from oncoweave.core.formats import cells
from oncoweave.core.formats.cells import NOT_ASSAYED
from oncoweave.core.formats.layout import name_key
from oncoweave.core.ledger import Ledger
from oncoweave.core.spellings import respellings

ONE_TUMOR_TYPE = "all"
# One wording for every step, so that a run says it once.
NO_TUMOR_TYPES = (
    "Tumor types are not given, so all samples count as one type. If the cohort mixes types, that gives false pairs: "
    "name a study's types with --samples or --type-column, or a matrix's as tumor_type in a samples.tsv beside gam.tsv."
)

_GROUPINGS = ["tumor_type", "subtype", "panel"]


class Side(NamedTuple):
    """The columns of the sample or event table."""

    names: Mapping[str, tuple[str, ...]]  # with their other spellings; the identifier and the required column first
    text: tuple[str, ...]  # always present, "" where unknown
    numeric: tuple[str, ...]  # NaN where unknown, if present

    @property
    def identifier(self) -> str:
        return next(iter(self.names))

    @property
    def required(self) -> str:
        return list(self.names)[1]


SAMPLES = Side(
    {
        "sample": ("sample_id", "tumor_sample_barcode"),
        "tumor_type": ("tumour_type", "cancer_type", "tumortype"),
        "subtype": (),
        "panel": (),
        "burden": (),
    },
    text=("tumor_type", "subtype"),
    numeric=("burden",),
)
EVENTS = Side(
    {
        "event": ("event_id",),
        "class": ("event_class",),
        "genes": ("gene",),
        "chromosome": ("chr", "chrom"),
        "cytoband": (),
        "start": (),
        "end": (),
    },
    text=("class", "genes", "chromosome", "cytoband"),
    numeric=("start", "end"),
)


class Cohort:
    """Samples by events: 1 for altered, 0 for not, and missing for not assayed.

    `gam` has the samples as its index or in a `sample` column; with events in rows, it is recognized from the other
    tables. `samples` needs `sample` and `tumor_type`, and `events` needs `event` and `class`; both may list more than
    the matrix holds. Without them there is one tumor type, and an event's class comes from its name.

    Samples and events are kept sorted by name, so that no result depends on the order of the input.
    """

    calls: NDArray[np.int8]  # samples by events: 1, 0 or NOT_ASSAYED
    samples: pd.DataFrame  # indexed by sample, in the order of `calls`: see SAMPLES. Other columns are text
    events: pd.DataFrame  # indexed by event, likewise: see EVENTS
    ledger: Ledger  # what was assumed or renamed

    def __init__(
        self, gam: pd.DataFrame, samples: pd.DataFrame | None = None, events: pd.DataFrame | None = None
    ) -> None:
        if named := [column for column in gam.columns[:1] if name_key(str(column)) in ("sample", "sample_id", "event")]:
            gam = gam.set_index(named[0])
        self._join(_calls_of(gam), _text(gam.index), _text(gam.columns), samples, events, {})

    @classmethod
    def from_calls(
        cls,
        calls: NDArray[np.int8],
        rows: Iterable[str],
        columns: Iterable[str],
        samples: pd.DataFrame | None = None,
        events: pd.DataFrame | None = None,
        files: Mapping[str, str] | None = None,
    ) -> "Cohort":
        """From an array of 1, 0 and NOT_ASSAYED. `files` names "gam", "samples" and "events" in messages."""
        cohort = cls.__new__(cls)
        cohort._join(calls, list(rows), list(columns), samples, events, files or {})
        return cohort

    @property
    def gam(self) -> pd.DataFrame:
        """The matrix as a DataFrame, with <NA> for not assayed."""
        columns = (pd.arrays.IntegerArray(column.copy(), column == NOT_ASSAYED) for column in self.calls.T)
        frame = pd.DataFrame(dict(zip(self.events.index, columns, strict=True)), index=self.samples.index)
        return frame.rename_axis(columns="event")

    def select(self, samples: NDArray[Any] | None = None, events: NDArray[Any] | None = None) -> "Cohort":
        """The part given by masks or by increasing positions."""
        part = copy.copy(self)
        if samples is not None:
            part.calls, part.samples = part.calls[samples], part.samples.iloc[samples]
        if events is not None:
            part.calls, part.events = np.ascontiguousarray(part.calls[:, events]), part.events.iloc[events]
        return part

    def with_calls(self, calls: NDArray[np.int8]) -> "Cohort":
        """The same samples and events with another matrix, such as a shuffled one."""
        other = copy.copy(self)
        other.calls = calls
        return other

    def __repr__(self) -> str:
        types = self.samples["tumor_type"][self.samples["tumor_type"] != ""].nunique()
        return f"Cohort(samples={len(self.samples)}, events={len(self.events)}, tumor_types={types})"

    def _join(
        self,
        calls: NDArray[np.int8],
        rows: list[str],
        columns: list[str],
        samples: pd.DataFrame | None,
        events: pd.DataFrame | None,
        files: Mapping[str, str],
    ) -> None:
        files = {"gam": "gam", "samples": "samples", "events": "events", **files}
        self.ledger = Ledger()
        samples = None if samples is None else _normalized(samples, SAMPLES, files["samples"])
        events = None if events is None else _normalized(events, EVENTS, files["events"])
        if _events_in_rows(rows, columns, samples, events):
            calls, rows, columns = calls.T, columns, rows
            self.ledger.count("noted", "input", 1, "The matrix has events in rows.", files["gam"])
        elif samples is None and events is None:
            self.ledger.assume("The matrix is taken to have samples in rows and events in columns.", files["gam"])
        _check_identifiers(rows, "sample", files["gam"])
        _check_identifiers(columns, "event", files["gam"])
        if samples is None:
            samples = _normalized(pd.DataFrame({"sample": rows, "tumor_type": ONE_TUMOR_TYPE}), SAMPLES, "")
        if (samples["tumor_type"] == ONE_TUMOR_TYPE).all():
            self.ledger.warn(NO_TUMOR_TYPES)
        if events is None:
            classes = [split_name(event)[0] or "MUT" for event in columns]
            events = _normalized(pd.DataFrame({"event": columns, "class": classes}), EVENTS, "")
            self.ledger.assume("There is no event table: events are mutations unless their names say otherwise.")
        samples = self._rows_for(rows, samples, files["gam"], files["samples"])
        events = self._rows_for(columns, events, files["gam"], files["events"])
        for column in samples.columns.intersection(_GROUPINGS):
            samples[column] = self._one_spelling(samples[column], files["samples"])
        if "burden" in samples and len(wrong := samples.index[(samples["burden"] < 0) | np.isinf(samples["burden"])]):
            raise InputError(f"{files['samples']}, column 'burden': it is no count for {listing(wrong)}. Mend it.")
        if len(unclassed := events.index[events["class"] == ""]):
            raise InputError(f"{files['events']}, column 'class': it is empty for {listing(unclassed)}. Fill it in.")
        standard = {text: class_name(text) for text in events["class"].unique()}
        reworded = sorted(f"{old} as {new}" for old, new in standard.items() if old.upper() != new)
        self.ledger.name("renamed", "event class", reworded, "a class of copy number", files["events"])
        events["class"] = events["class"].map(standard).astype("str")
        events["chromosome"] = pd.array(chromosomes_of(events), "str")
        by_sample, by_event = samples.index.argsort(), events.index.argsort()
        self.calls = np.ascontiguousarray(calls).take(by_sample, axis=0).take(by_event, axis=1)
        self.samples, self.events = samples.iloc[by_sample], events.iloc[by_event]

    def _one_spelling(self, groups: "pd.Series[str]", file: str) -> "pd.Series[str]":
        """`Lung` and `lung` are one group, under the commoner spelling."""
        changes = respellings(groups, str.casefold)
        respelled = sorted(f"{old} as {new}" for old, new in changes.items())
        self.ledger.name("renamed", str(groups.name).replace("_", " "), respelled, "differs only in case", file)
        return groups.replace(changes) if changes else groups

    def _rows_for(self, names: list[str], table: pd.DataFrame, matrix_file: str, file: str) -> pd.DataFrame:
        kind = str(table.index.name)
        positions = _match(names, table.index)
        if absent := [name for name, position in zip(names, positions, strict=True) if position < 0]:
            raise InputError(
                f"{file} lacks {len(absent)} of the {len(names)} {kind}s of {matrix_file}: {listing(absent)}. "
                f"Add them, spelled alike, or remove them from {matrix_file}."
            )
        rows = table.iloc[positions].copy()
        _check_identifiers(list(rows.index), kind, matrix_file)
        respelled = [f"{old} as {new}" for old, new in zip(names, rows.index.tolist(), strict=True) if old != new]
        self.ledger.name("renamed", kind, sorted(respelled), f"spelled as in {file}", matrix_file)
        self.ledger.count("noted", kind, len(table) - len(rows), "listed, but not in the matrix", file)
        return rows


def _match(names: list[str], known: "pd.Index[str]") -> NDArray[np.intp]:
    """Each name's position in `known`, or -1. Case and punctuation, which R changes, matter only between rivals."""
    positions = known.get_indexer(pd.Index(names, dtype="str"))
    if (positions < 0).any():
        keys: dict[str, int] = {}
        for position, key in enumerate(map(_loose, known)):
            keys[key] = -1 if key in keys else position
        for at in np.flatnonzero(positions < 0).tolist():
            positions[at] = keys.get(_loose(names[at]), -1)
    return positions


def _loose(name: str) -> str:
    return re.sub(r"\W", ".", name.casefold())


def _events_in_rows(
    rows: list[str], columns: list[str], samples: pd.DataFrame | None, events: pd.DataFrame | None
) -> bool:
    def fit(as_samples: list[str], as_events: list[str]) -> float:
        """How well these names suit these roles."""
        named = sum(name.upper().startswith("TCGA") for name in as_samples[:100]) / max(1, len(as_samples[:100]))
        classed = sum(bool(split_name(name)[0]) for name in as_events[:100]) / max(1, len(as_events[:100]))
        sides = ((as_samples, samples), (as_events, events))
        listed = [
            np.mean(_match(names[:100], table.index) >= 0) for names, table in sides if table is not None and names
        ]
        return float(sum(listed)) if listed else named + classed

    return fit(columns, rows) > fit(rows, columns) + 0.25


def _check_identifiers(names: list[str], kind: str, file: str) -> None:
    if "" in names:
        raise InputError(f"{file}: {kind} number {names.index('') + 1} has no name. Name it or remove it.")
    if repeats := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{file}: duplicate {kind}s {listing(repeats)}. Keep one of each.")


def _text(values: "pd.Index[Any] | pd.Series[Any]") -> list[str]:
    """Whole numbers lose the ".0" that pandas gives a column with gaps."""
    return [
        "" if missing else str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
        for value, missing in zip(values.tolist(), np.asarray(pd.isna(values)), strict=True)
    ]


def _normalized(table: pd.DataFrame, side: Side, file: str) -> pd.DataFrame:
    spelled = {name_key(str(column)): column for column in table.columns}
    renames = {}
    for name, others in side.names.items():
        if found := [spelled[key] for key in (name, *others) if key in spelled]:
            renames[found[0]] = name
    table = table.rename(columns=renames)
    identifiers = _text(table.get(side.identifier, table.index))
    if side.required not in table:
        raise InputError(f"{file}: there is no column {side.required!r}; it has {listing(table.columns, 8)}. Add it.")
    _check_identifiers(identifiers, side.identifier, file)
    _check_identifiers(_text(table.columns), "column", file)
    columns: dict[str, Any] = {}
    for name in dict.fromkeys([*side.text, *table.columns]):
        if name in side.numeric:
            try:
                columns[name] = pd.to_numeric(table[name]).to_numpy(np.float64, na_value=np.nan)
            except ValueError as error:
                raise InputError(f"{file}, column {name!r}: {error}. Give numbers.") from None
        elif name != side.identifier:
            text = pd.Series(_text(table[name]) if name in table else [""] * len(table), dtype="str")
            columns[str(name)] = text.mask(cells.is_missing(text), "").array
    return pd.DataFrame(columns, index=pd.Index(identifiers, dtype="str", name=side.identifier))


def _calls_of(gam: pd.DataFrame) -> NDArray[np.int8]:
    calls = np.empty(gam.shape, np.int8, order="F")
    for at, (name, column) in enumerate(gam.items()):
        if column.dtype.kind in "biuf":
            values = column.to_numpy(np.float64, na_value=np.nan)
            if ((values == 0) | (values == 1) | (missing := np.isnan(values))).all():
                calls[:, at] = np.where(missing, NOT_ASSAYED, values)
                continue
        try:
            calls[:, at] = cells.calls(pa.array(_text(column), pa.string()))
        except cells.BadCellError as bad:
            raise InputError(f"gam, row {str(gam.index[bad.position])!r}, column {name!r}: {bad.problem}") from None
    return calls
