"""Rejection sampling of new sites. It needs no index of the genome, and is exactly uniform over eligible sites."""

import numpy as np
from numpy.typing import NDArray

from oncoweave.core.arrays import Integers
from oncoweave.core.formats.bundle import UNKNOWN_BASE
from oncoweave.core.jit import inlined, kernel

# A context as rare as 1 in 30,000 is then missed once in 1e15 times.
_MOST_TRIES = 1 << 20
_TRIES_PER_SITE = 40
_BATCH = 16
_CONTEXTS = 1 << 15
_NOWHERE = 2  # a site in the padding, which is never accepted
_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


@inlined
def _uniform(state: np.uint64) -> float:
    """SplitMix64 (Steele 2014), as a number from 0 to below 1."""
    mixed = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((mixed ^ mixed >> np.uint64(31)) >> np.uint64(11)) * 2.0**-53)


@inlined
def _packed(context: int) -> np.uint64:
    """From a byte for each of five bases to three bits."""
    context |= context >> 5
    return np.uint64(context & 0x3F | context >> 10 & 0xFC0 | context >> 20 & 0x7000)


@kernel
def _weight(edges: Integers, weights: NDArray[np.float64], site: int) -> float:
    low, high = 0, len(edges)
    while high - low > 1:
        middle = (low + high) >> 1
        if edges[middle] <= site:
            low = middle
        else:
            high = middle
    return float(weights[low])


def as_words(sequence: NDArray[np.uint8]) -> NDArray[np.int64]:
    """A view whose element i holds the eight bases from i on, the first in the lowest byte: a context in one read."""
    return np.ndarray(len(sequence) - 7, "<i8", sequence, strides=(1,))


@kernel
def move(
    sequence: NDArray[np.uint8],
    words: Integers,
    flank: int,
    origins: Integers,
    spans: Integers,
    firsts: Integers,
    counts: Integers,
    bins: Integers,
    width: int,
    edges: Integers,
    weights: NDArray[np.float64],
    state: np.uint64,
    targets: Integers,
    flipped: NDArray[np.bool_],
) -> None:
    """Give mutation i a site in one of the `counts[i]` bins from `firsts[i]` on, or -1 if none is found.

    `bins` holds (start, end) rows, none wider than `width`. The new site has the origin's `flank` (1 or 2) bases on
    each side, on either strand, or any base if `flank` is negative. It is accepted with the weight of the last edge
    at or before it. The mutation covers `spans[i]` known bases: from the site onward, or backward if `flipped`.
    """
    # Proposals come in batches, so that their reads from a genome far larger than the cache overlap.
    rows, sites = np.empty(_BATCH, np.int64), np.empty(_BATCH, np.int64)
    batch = _BATCH if flank >= 0 else 1
    # A context is the five bases around a site, one in each byte; a mask keeps those that count.
    compared = 0xFFFFFFFFFF if flank == 2 else 0x00FFFFFF00 if flank == 1 else 0
    # The latest proposal of each context waits for a mutation that has this context and the same bins. Which one is
    # used does not depend on where it lies, and none is used twice, so the draws stay uniform and independent.
    latest, serials = np.zeros(_CONTEXTS, np.int64), np.zeros(_CONTEXTS, np.int64)
    serial = stale = 0
    shared, low, high = -1, 0, 0  # proposals come from the bins from `shared` on or, if that is -1, from low to high
    for at in range(len(origins)):
        origin, first, count = origins[at], firsts[at], counts[at]
        own, opposite, known = 0, 0, count > 0
        for offset in range(-flank, flank + 1):
            known = known and sequence[origin + offset] != UNKNOWN_BASE
            own |= sequence[origin + offset] << 8 * (2 + offset)
            opposite |= (3 - sequence[origin + offset]) << 8 * (2 - offset)
        targets[at] = -1
        if not known:
            continue
        if count > 1 and first != shared:
            stale, shared, low, high = serial, first, 0, 0
        elif count == 1 and not low <= bins[first, 0] < bins[first, 1] <= high:
            # Somewhat more than this window, so that it holds those of the next mutations too.
            stale, shared, low, high = serial, -1, bins[first, 0], min(bins[first, 1] + width // 8, len(words))
        forward, reverse = _packed(own), _packed(opposite)
        last = serial + min(_MOST_TRIES, _TRIES_PER_SITE * count * width)
        while serial < last:
            direction = 1 if serials[forward] >= serials[reverse] else -1
            context = forward if direction == 1 else reverse
            if serials[context] > stale:
                site, covered = latest[context], 0
                serials[forward] = serials[reverse] = 0
                if site == origin or (count == 1 and not bins[first, 0] <= site < bins[first, 1]):
                    continue
                while covered < spans[at] and sequence[site + direction * covered] != UNKNOWN_BASE:
                    covered += 1
                start = site if direction == 1 else site - spans[at] + 1
                state += _GOLDEN_GAMMA
                if covered == spans[at] and start != origin and _uniform(state) < _weight(edges, weights, start):
                    targets[at], flipped[at] = start, direction == -1
                    break
                continue
            if count == 1:
                for slot in range(batch):
                    state += _GOLDEN_GAMMA
                    sites[slot] = low + int(_uniform(state) * (high - low))
            else:
                for slot in range(batch):
                    state += _GOLDEN_GAMMA
                    draw = _uniform(state) * count
                    rows[slot], sites[slot] = first + int(draw), int((draw - int(draw)) * width)
                for slot in range(batch):
                    site = bins[rows[slot], 0] + sites[slot]
                    sites[slot] = site if site < bins[rows[slot], 1] else _NOWHERE
            for slot in range(batch):
                rows[slot] = words[np.uint64(sites[slot] - 2)]
            for slot in range(batch):
                serial += 1
                context = _packed(rows[slot] & compared)
                latest[context], serials[context] = sites[slot], serial


def warm_up() -> None:
    none, sequence = np.empty(0, np.int64), np.frombuffer(bytes(16), np.uint8)
    move(
        *(sequence, as_words(sequence), 1, none, none, none, none, np.empty((0, 2), np.int64), 1, none, np.empty(0)),
        *(np.uint64(0), none, np.empty(0, np.bool_)),
    )
