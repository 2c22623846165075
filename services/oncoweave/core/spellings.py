"""Finds the names that differ only in how they are spelled, such as `Lung`, `LUNG` and `lung.`"""

import unicodedata
from collections.abc import Callable

import pandas as pd


def spelling_key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def respellings(names: "pd.Series[str]", key: Callable[[str], str] = spelling_key) -> dict[str, str]:
    """From each rarer spelling to the commonest one with the same `key`."""
    counts = names.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    commonest: dict[str, str] = {}
    spelled = {name: commonest.setdefault(key(name), name) for name in counts.index.tolist()}
    return {old: new for old, new in spelled.items() if old != new}
