"""Joins queries with the intervals that they touch."""

import numpy as np

from oncoweave.core.arrays import Integers
from oncoweave.core.formats.bundle import Intervals
from oncoweave.core.jit import kernel


def overlapping(intervals: Intervals, start: Integers, end: Integers) -> tuple[Integers, Integers]:
    """For each overlap, in the order of the queries, the query and the interval's label."""
    room = 16 * len(start)
    while True:
        query, label = np.empty((2, room), np.int64)
        found = _walk_back(*intervals, start, end, query, label)
        if found <= room:
            return query[:found], label[:found]
        room = found


@kernel
def _walk_back(
    firsts: Integers,
    ends: Integers,
    reach: Integers,
    labels: Integers,
    starts: Integers,
    stops: Integers,
    query: Integers,
    label: Integers,
) -> int:
    found = before = 0
    for row in range(len(starts)):
        start, stop = starts[row], stops[row]
        # A sorted query mostly has as many intervals begin before its end as the last one had.
        if (before > 0 and firsts[before - 1] >= stop) or (before < len(firsts) and firsts[before] < stop):
            before, beyond = 0, len(firsts)
            while before < beyond:
                middle = (before + beyond) >> 1
                before, beyond = (middle + 1, beyond) if firsts[middle] < stop else (before, middle)
        at = before - 1
        while at >= 0 and reach[at] > start:
            if ends[at] > start:
                if found < len(query):
                    query[found], label[found] = row, labels[at]
                found += 1
            at -= 1
    return found
