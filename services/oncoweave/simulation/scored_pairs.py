"""Reads what the experiment needs of a pairs.tsv."""

from pathlib import Path

import pandas as pd

from oncoweave.core.formats.pairs import PAIR, directions, distinct_pairs, flags
from oncoweave.core.formats.table import open_table
from oncoweave.core.workers import Workers

_COUNTS = ("n_samples", "support_1", "support_2")


def read_pairs(path: Path, workers: Workers) -> pd.DataFrame:
    names = [*PAIR, "direction", "significant", "score", *_COUNTS]
    table = open_table(path, expect=names)
    pairs = table.read([table.require(name) for name in names], workers).set_axis(names, axis=1)
    for name in ("score", *_COUNTS):
        pairs[name] = table.numbers(pairs[name])
    for name in _COUNTS:
        if len(wrong := pairs.index[~(pairs[name] >= (name == "n_samples"))]):
            raise table.error("this is no count of samples. Give the table as `score` wrote it.", wrong[0], name)
    distinct_pairs(table, pairs)
    pairs["significant"], pairs["direction"] = flags(table, pairs["significant"]), directions(table, pairs["direction"])
    if len(wrong := pairs.index[pairs["significant"] & (pairs["direction"] == "none")]):
        raise table.error("a significant pair's direction must be CO or ME. Correct or remove the line.", wrong[0])
    return pairs


def tested_frequencies(pairs: pd.DataFrame) -> pd.DataFrame:
    """Each tested event's, from the pair in which most samples were assayed."""
    sides = [pairs[[f"event_{side}", f"support_{side}", "n_samples"]] for side in "12"]
    events = pd.concat([side.set_axis(["event", "carriers", "assayed"], axis=1) for side in sides], ignore_index=True)
    events = events.sort_values(["assayed", "carriers"]).drop_duplicates("event", keep="last")
    events = events.assign(frequency=events["carriers"] / events["assayed"])
    events = events.sort_values(["frequency", "event"], ascending=[False, True])
    return events[["event", "frequency"]]
