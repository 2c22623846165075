"""The hierarchy: groups are split again and again."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from oncoweave.core.arrays import Floats, Integers
from oncoweave.core.cohort import Cohort
from oncoweave.core.workers import Workers
from oncoweave.modules.classes.borders import Borders, group_borders, no_borders
from oncoweave.modules.classes.chance import Chance, split_by_chance
from oncoweave.modules.classes.split import best_split, usable_events
from oncoweave.modules.steps import ClassesParameters

ROOT = "all"

# How a node ended: `outcome` in tree.tsv.
SPLIT = "split"
TOO_SMALL = "too few samples"
NO_EVENTS = "too few usable events"
WEAK = "low modularity"
SMALL_GROUPS = "only small groups"
BY_CHANCE = "no better than shuffles"
DEEPEST = "depth limit"


class Profile(NamedTuple):
    """What drew samples into a class: its counts and those of its parent, in the events that the split used."""

    events: Integers
    counts: Floats
    parent_counts: Floats


@dataclass(eq=False)
class Node:
    members: Integers  # increasing rows of the matrix, its descendants' included
    level: int = 0
    name: str = ROOT
    profile: Profile | None = None
    borders: Borders | None = None  # only while its split waits to be tested
    children: list["Node"] = field(default_factory=list)  # by falling size
    outcome: str = ""
    events_used: int = 0
    modularity: float = np.nan  # of its best split, kept or not
    chance: Chance = field(default_factory=Chance)

    def walk(self) -> Iterator["Node"]:
        """Each node before its children."""
        yield self
        for child in self.children:
            yield from child.walk()


def grow_tree(cohort: Cohort, members: Integers, parameters: ClassesParameters, workers: Workers) -> Node:
    """The tree of these rows, with its classes not yet named."""
    if parameters.flat:
        unlimited = {"min_size": 1, "min_modularity": 0.0, "min_frequency": 0.0, "max_depth": 1}
        parameters = parameters.model_copy(update=unlimited)
    root = Node(members, borders=no_borders(len(members), len(cohort.events)) if parameters.permutations else None)
    pending: list[tuple[Node, tuple[int, ...]]] = [(root, ())]
    while pending:
        node, path = pending.pop()
        node.outcome = _divide(node, path, cohort, parameters, workers)
        node.borders = None
        pending.extend((child, (*path, at)) for at, child in enumerate(node.children))
    return root


def _divide(node: Node, path: tuple[int, ...], cohort: Cohort, parameters: ClassesParameters, workers: Workers) -> str:
    if node.level == parameters.max_depth:
        return DEEPEST
    if len(node.members) <= parameters.min_size:
        return TOO_SMALL
    calls = cohort.calls[node.members]
    events = usable_events(calls, parameters.min_frequency, parameters.min_assayed)
    node.events_used = len(events)
    if len(events) < 2:
        return NO_EVENTS
    calls = calls.take(events, axis=1)
    altered = calls.max(axis=1) == 1
    calls, members = calls[altered], node.members[altered]
    split = best_split(calls, parameters.refines, workers)
    node.modularity = split.modularity
    sizes = np.bincount(split.groups)
    if split.modularity < parameters.min_modularity or len(sizes) == 1:
        return WEAK
    if sizes[0] < parameters.min_size:
        return SMALL_GROUPS
    if node.borders is not None:
        tested = cohort.select(members, events), node.borders.select(altered, events)
        node.chance = split_by_chance(*tested, split.modularity, path, parameters, workers)
        if node.chance.p_value > parameters.alpha and not parameters.flat:
            return BY_CHANCE
    for group in range(np.count_nonzero(sizes >= parameters.min_size)):
        profile = Profile(events, split.counts(group), split.matrix.totals)
        borders = None if node.borders is None else group_borders(node.borders.select(altered), split, events, group)
        node.children.append(Node(members[split.groups == group], node.level + 1, profile=profile, borders=borders))
    return SPLIT
