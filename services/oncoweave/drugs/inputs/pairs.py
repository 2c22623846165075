"""Reads pairs and modules: what `score` and `modules` wrote, or plain lists."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from oncoweave.core.formats.layout import name_key
from oncoweave.core.formats.pairs import PAIR, check_events, directions, flags, result_file
from oncoweave.core.formats.table import Table, open_table
from oncoweave.core.ledger import Ledger

MAX_PAIRS = 50_000

_HEADING = re.compile(r"(event|gene|feature|alteration|sfe|v)_?[12abxy]|first|second|[01]")  # pandas numbers columns


@dataclass(frozen=True)
class PairList:
    pairs: list[tuple[str, str]] = field(default_factory=list)  # sorted, each with its events in the order given
    exclusivity: dict[tuple[str, str], float] = field(default_factory=dict)  # by sorted events; below 0 if co-occurring


def read_pairs(path: Path, ledger: Ledger, weigh: Collection[str] = ()) -> PairList:
    """The significant co-occurring pairs, where the table says which those are; otherwise all.

    `exclusivity` covers the pairs among the events in `weigh`.
    """
    table = open_table(result_file(path, "pairs.tsv"), expect=PAIR)
    file, rows = table.path.name, _rows(table)
    significant = flags(table, rows["significant"]) if "significant" in rows else np.ones(len(rows), bool)
    direction = directions(table, rows["direction"]) if "direction" in rows else np.full(len(rows), "CO")
    sign = np.select([direction == "CO", direction == "ME"], [-1, 1])
    chosen = rows[significant & (sign < 0)]
    listed = sorted(zip(chosen["event_1"].tolist(), chosen["event_2"].tolist(), strict=True), reverse=True)
    pairs = sorted({frozenset(pair): pair for pair in listed}.values())
    if len(pairs) > MAX_PAIRS:
        raise table.error(f"it lists {len(pairs):,} pairs, and the limit is {MAX_PAIRS:,}. Use all_pairs to screen.")
    ledger.count("read", "pair", len(rows), source=file)
    ledger.count("used", "pair", len(pairs), source=file)
    ledger.count("dropped", "pair", len(rows) - len(chosen), "not significant, or not co-occurring", file)
    ledger.count("dropped", "pair", len(chosen) - len(pairs), "listed twice", file)
    if "direction" not in rows:
        return PairList(pairs)
    inside = (rows["event_1"].isin(weigh) & rows["event_2"].isin(weigh)).to_numpy()
    score = np.nan_to_num(table.numbers(rows["score"][inside])).clip(0) if "score" in rows else np.zeros(inside.sum())
    # The other pairs only place events that no significant pair does.
    weights = sign[inside] * np.where(significant[inside], 1, 0.1 * score / (score.max(initial=0) or 1))
    ends = zip(rows["event_1"][inside], rows["event_2"][inside], weights.tolist(), strict=True)
    return PairList(pairs, {(min(one, other), max(one, other)): weight for one, other, weight in ends})


def read_modules(path: Path) -> dict[str, list[str]]:
    """Each module's events."""
    table = open_table(result_file(path, "modules.tsv"), expect=("module", "events"))
    rows = table.read([table.require("module"), table.require("events")])
    table.unique(rows.iloc[:, 0], "module")
    if len(empty := rows.index[rows.iloc[:, 1] == ""]):
        raise table.error("the module has no events. List them or remove the line.", empty[0], rows.columns[1])
    # A comma within brackets belongs to a name, as in loss_cnaPANCAN144_(BNC2,CDKN2A).
    split = (re.findall(r"(?:\([^()]*\)|[^,])+", events) for events in rows.iloc[:, 1])
    modules = zip(rows.iloc[:, 0], (sorted(set(map(str.strip, events)) - {""}) for events in split), strict=True)
    return dict(sorted(modules))


def _rows(table: Table) -> pd.DataFrame:
    """event_1, event_2, and whichever of significant, direction and score the table has."""
    named: list[str | int] = [column for column in table.columns if _HEADING.fullmatch(name_key(column))]
    others = {name: column for name in ("significant", "direction", "score") if (column := table.find(name))}
    if table.find("event_1") or table.find("event_2"):
        named = [table.require("event_1"), table.require("event_2")]
    if len(named) == 2:
        rows = table.read([*named, *others.values()]).set_axis(["event_1", "event_2", *others], axis=1)
    elif len(table.columns) > 2:
        raise table.error("there are no columns event_1 and event_2. Name them, or give two columns alone.")
    else:
        first = pd.DataFrame([table.columns], [table.layout.header_line])
        rows = pd.concat([first, table.read().set_axis(first.columns, axis=1)])
        if len(table.columns) == 1:
            rows = rows[0].str.split(expand=True).fillna("")
        if rows.shape[1] != 2:
            raise table.error("a list of pairs has two events on each line, with a tab or comma between them.")
        rows = rows.set_axis(["event_1", "event_2"], axis=1)
        rows = rows.iloc[int(all(_HEADING.fullmatch(name_key(cell)) for cell in rows.iloc[0])) :]
    check_events(table, rows["event_1"], rows["event_2"])
    return rows
