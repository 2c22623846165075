"""The borders of a class, and shuffles that stay within them.

A class holds the samples that gain more modularity there than in any rival group. It may thus gather the carriers of
either of two unrelated events, which then exclude each other within it. A free shuffle would undo that, and make it
look like structure. Shuffles within a class keep its event totals, on which alone the borders depend, so the
matrices that would have been selected too are those in which no sample crosses a border.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats, Integers
from oncoweave.core.jit import kernel
from oncoweave.core.workers import Workers
from oncoweave.modules.classes.matrix import Calls, sums
from oncoweave.modules.classes.split import Split

_SWEEPS = 20
_OFFERS_BETWEEN_CHECKS = 2_000_000
# Of one split, the largest. Only a matrix that falls apart into tiny pieces has more groups.
_MOST_RIVALS = 32

_ONE, _HALF_WORD, _MULTIPLIER = (np.uint64(value) for value in (1, 32, 0xD1342543DE82EF95))


class Borders(NamedTuple):
    """A column for each rival group, of this class's split and of those above it."""

    pull: Floats  # by event: what a call adds to a sample's lead
    lead: Floats  # by sample: its gain in this class less that in the rival

    def select(self, samples: Integers | NDArray[np.bool_], events: Integers | slice = slice(None)) -> "Borders":
        return Borders(self.pull[events], self.lead[samples])


def no_borders(samples: int, events: int) -> Borders:
    return Borders(np.empty((events, 0)), np.empty((samples, 0)))


def group_borders(above: Borders, split: Split, events: Integers, group: int) -> Borders:
    """`above` has the split's samples and all events, of which the split used `events`."""
    matrix, inside = split.matrix, split.groups == group
    rivals = [rival for rival in range(min(split.groups.max() + 1, _MOST_RIVALS + 1)) if rival != group]
    counts = split.counts(group) - np.array([split.counts(rival) for rival in rivals])
    excess = counts - np.outer(counts @ matrix.totals, matrix.totals) / matrix.norm
    cells = inside[matrix.sample]
    sample, event, value = matrix.sample[cells], matrix.event[cells], matrix.value[cells]
    own_part = sums(sample, value**2, len(inside)) - matrix.degree**2 / matrix.norm
    lead = np.column_stack([(sums(sample, value * row[event], len(inside)) - own_part)[inside] for row in excess])
    pull = np.zeros((len(above.pull), len(rivals)))
    pull[events] = excess.T
    # Without refinement some samples lie beyond a border. They may go no further.
    return Borders(np.hstack([pull, above.pull]), np.hstack([np.maximum(lead, 0), above.lead[inside]]))


def shuffled_within(
    calls: Calls, strata: NDArray[np.intp], borders: Borders, random: np.random.Generator, workers: Workers
) -> Calls:
    """Keeps the NA cells, each sample's total, each event's total per stratum, and each sample within the borders."""
    sample, event = np.divmod(np.flatnonzero(calls == 1), calls.shape[1])
    order = np.argsort(strata[sample], kind="stable")
    sample, event = sample[order], event[order]
    bounds = np.append(0, np.cumsum(np.bincount(strata[sample])))
    calls, pull, lead = calls.copy(), np.ascontiguousarray(borders.pull), borders.lead.copy()
    at_once = max(1, _OFFERS_BETWEEN_CHECKS // len(sample))
    for done in range(0, _SWEEPS, at_once):
        workers.check()
        state = random.integers(2**64, dtype=np.uint64)
        _exchange(calls, sample, event, bounds, pull, lead, state, min(at_once, _SWEEPS - done))
    return calls


@kernel
def _exchange(
    calls: Calls,
    sample: Integers,
    event: Integers,
    bounds: Integers,
    pull: Floats,
    lead: Floats,
    random: np.uint64,
    sweeps: int,
) -> None:
    """In a sweep, each call is offered the event of a random call of its stratum, in exchange for its own.

    A refused offer counts as a step, so all permitted matrices stay equally likely.
    """
    for _ in range(sweeps):
        for stratum in range(len(bounds) - 1):
            start, end = bounds[stratum], bounds[stratum + 1]
            for i in range(start, end):
                random = random * _MULTIPLIER + _ONE
                j = start + np.int64((random >> _HALF_WORD) * np.uint64(end - start) >> _HALF_WORD)
                first, second, given, taken = sample[i], sample[j], event[i], event[j]
                if calls[first, taken] | calls[second, given]:
                    continue
                for rival in range(pull.shape[1]):
                    change = pull[taken, rival] - pull[given, rival]
                    if min(lead[first, rival] + change, lead[second, rival] - change) < -1e-7:
                        break
                else:
                    for rival in range(pull.shape[1]):
                        change = pull[taken, rival] - pull[given, rival]
                        lead[first, rival] += change
                        lead[second, rival] -= change
                    calls[first, given] = calls[second, taken] = 0
                    calls[first, taken] = calls[second, given] = 1
                    event[i], event[j] = taken, given
