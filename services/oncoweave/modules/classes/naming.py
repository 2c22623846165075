"""Names classes: M, C or X at the top, then M1, M1.1 and so on."""

from collections import Counter
from string import ascii_lowercase

import numpy as np
import pandas as pd

from oncoweave.core.events import COPY_NUMBER_CLASSES, usual_class
from oncoweave.modules.classes.tree import Node

MUTATION, COPY_NUMBER, OTHER = "M", "C", "X"


def event_kinds(events: pd.DataFrame) -> "np.ndarray[tuple[int], np.dtype[np.str_]]":
    classes = events["class"]
    return np.select(
        [classes.map(usual_class) == "MUT", classes.isin(COPY_NUMBER_CLASSES)],
        [MUTATION, COPY_NUMBER],
        OTHER,
    )


def name_classes(root: Node, events: pd.DataFrame) -> None:
    kinds = event_kinds(events)
    letters = [_dominant_kind(top, kinds) for top in root.children]
    total, seen = Counter(letters), Counter[str]()
    for top, letter in zip(root.children, letters, strict=True):
        seen[letter] += 1
        top.name = letter + (_suffix(seen[letter]) if total[letter] > 1 else "")
        for node in top.walk():
            for number, child in enumerate(node.children, start=1):
                child.name = f"{node.name}{'' if node is top else '.'}{number}"


def _dominant_kind(node: Node, kinds: "np.ndarray[tuple[int], np.dtype[np.str_]]") -> str:
    """The kind of more than half of the class's calls."""
    assert node.profile is not None
    events, counts, _ = node.profile
    return next(
        (kind for kind in (MUTATION, COPY_NUMBER) if 2 * counts[kinds[events] == kind].sum() > counts.sum()), OTHER
    )


def _suffix(number: int) -> str:
    """1 is a, 26 is z, 27 is aa."""
    return _suffix((number - 1) // 26) + ascii_lowercase[(number - 1) % 26] if number else ""
