"""What all tables of pairs have in common, whether `score` wrote them or a user did."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from oncoweave.core.errors import InputError
from oncoweave.core.formats import cells
from oncoweave.core.formats.table import Table

PAIR = ["event_1", "event_2"]
DIRECTION_NAMES = {"CO": "co-occurring", "ME": "mutually exclusive"}
EXPLAINED_BY_BURDEN = "explained by burden"  # in the column burden_check

_DIRECTIONS = {"CO": r"co|co.?occur\w*", "ME": r"me|mutual\w*.exclusi\w*|exclusi\w*", "none": "none"}


def result_file(path: Path, name: str) -> Path:
    """`path`, or the file of this name in it, perhaps compressed. Never a user's copy in another format."""
    if not path.is_dir():
        return path
    if not (found := sorted(path.glob(f"{name}*"))):
        raise InputError(f"{path.name} holds no {name}. Give the file, or the folder that it was written to.")
    return found[0]


def check_events(table: Table, first: "pd.Series[str]", second: "pd.Series[str]") -> None:
    """Here and below, columns are as `table.read` gives them."""
    problems = {"has no name": (first == "") | (second == ""), "is paired with itself": first == second}
    for problem, wrong in problems.items():
        if wrong.any():
            raise table.error(f"an event {problem}. Correct or remove the line.", first.index[wrong][0])


def distinct_pairs(table: Table, rows: pd.DataFrame) -> tuple["pd.Index[str]", NDArray[np.int64]]:
    """The sorted events, and each row's two places among them, the lower first. No pair may be listed twice."""
    check_events(table, rows["event_1"], rows["event_2"])
    codes, events = pd.factorize(pd.concat([rows["event_1"], rows["event_2"]]), sort=True)
    ends = np.sort(codes.reshape(2, -1).T, axis=1)
    if len(wrong := rows.index[pd.Index(ends[:, 0] * len(events) + ends[:, 1]).duplicated()]):
        raise table.error("this pair is also on an earlier line. Correct or remove the line.", wrong[0])
    return pd.Index(events, dtype="str"), ends


def flags(table: Table, column: "pd.Series[str]") -> NDArray[np.bool_]:
    try:
        return np.asarray(cells.calls(pa.array(column, pa.string())) == 1)
    except cells.BadCellError as bad:
        raise table.error("write TRUE or FALSE.", column.index[bad.position], str(column.name)) from None


def directions(table: Table, column: "pd.Series[str]") -> NDArray[np.object_]:
    """CO, ME or none, which a missing cell is too."""
    codes, words = pd.factorize(column)
    meant = np.select([words.str.lower().str.fullmatch(each) for each in _DIRECTIONS.values()], list(_DIRECTIONS), "")
    meant[cells.is_missing(words)] = "none"
    if len(wrong := column[(meant == "")[codes]]):
        problem = f"{wrong.iloc[0][:60]!r} is no direction. Write CO or ME."
        raise table.error(problem, wrong.index[0], str(column.name))
    return meant.astype(object)[codes]
