"""The greedy search for the partition of largest modularity, without a sample-by-sample matrix.

Groups are vectors of event counts. With d the vector of all samples, joining u and v raises Q in proportion to
`gain = (d.d)(u.v) - (u.d)(v.d)`, a whole number for 0/1 data, so that equal gains compare as equal. Of equal gains, the
pair whose first members come first wins. Gains add up when groups join, so once none is positive, none ever is again.

Each group holds an offer: its best partner when it last looked. No pair gains more than the higher of its two offers,
so only the highest offer ever needs checking. In practice a few groups snowball and most samples never look.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats, Integers
from oncoweave.core.jit import kernel
from oncoweave.core.workers import Workers
from oncoweave.modules.classes.matrix import Matrix, sums

Positions = NDArray[np.uint32]  # unsigned, so that indexing needs no test for negative values

_KEPT_PRODUCTS = 32
_WORK_PER_CALL = 100_000_000  # about 0.1 s between checks for cancellation


class _Lists(NamedTuple):
    """A sparse matrix whose lists can shrink."""

    start: Integers
    end: Integers
    position: Positions
    value: Floats


class _Groups(NamedTuple):
    """A group is known by the number of one of its samples."""

    size: Integers  # 0 once absorbed
    first: Integers  # its lowest sample, for ties
    degree: Floats  # u.d
    following: Integers  # a ring through its samples
    alive: Positions  # unordered
    place: Integers  # where in `alive`


class _Offers(NamedTuple):
    gain: Floats
    tie: Integers
    partner: Integers
    partner_size: Integers  # differs from the partner's size once the offer is out of date
    winner: Integers  # a tournament: node k holds the better of nodes 2k and 2k + 1


class _Products(NamedTuple):
    """For a few large groups, u.v with every group v."""

    owner: Integers
    rows: Floats
    counts: Floats  # scratch: a group's count per event, zero between uses
    events: Integers  # scratch: the events with a count


def greedy_groups(matrix: Matrix, workers: Workers) -> Integers:
    """Each sample's group, named by its first sample."""
    n, width, norm, degree = len(matrix.degree), len(matrix.totals), matrix.norm, matrix.degree.copy()
    by_event = np.argsort(matrix.event.astype(np.min_scalar_type(width)), kind="stable")  # small types sort by radix
    samples = _lists(matrix.bounds, matrix.event, matrix.value)
    bounds = np.searchsorted(matrix.event[by_event], np.arange(width + 1))
    columns = _lists(bounds, matrix.sample[by_event], matrix.value[by_event])
    groups = _Groups(np.ones(n, np.int64), np.arange(n), degree, np.arange(n), np.arange(n, dtype="u4"), np.arange(n))
    # By Cauchy-Schwarz, a pair gains no more than one of its samples would with a copy of itself.
    bound = norm * sums(matrix.sample, matrix.value**2, n) * (1 + 1e-12) - degree**2
    offers = _Offers(bound, np.full(n, -1), np.arange(n), np.full(n, -1), np.tile(np.arange(n), 2))
    products = _Products(
        np.full(_KEPT_PRODUCTS, -1), np.zeros((_KEPT_PRODUCTS, n)), np.zeros(width), np.zeros(width, np.int64)
    )
    remaining = n
    while remaining > 1:
        workers.check()
        remaining = _join(samples, columns, groups, offers, products, norm, remaining)
    return _labels(groups.size, groups.first, groups.following)


def _lists(bounds: Integers, positions: Integers, values: Floats) -> _Lists:
    return _Lists(bounds[:-1], bounds[1:].copy(), positions.astype("u4"), values)


@kernel
def _join(
    samples: _Lists, columns: _Lists, groups: _Groups, offers: _Offers, products: _Products, norm: float, remaining: int
) -> int:
    """Join groups for a while. Returns how many remain, or 0 when no pair gains any more."""
    size, first, degree, following, alive, place = groups
    n = len(size)
    for node in range(n - 1, 0, -1):
        _play(offers, node)
    work = 0
    while work < _WORK_PER_CALL:
        group = offers.winner[1]
        if offers.gain[group] <= 0:
            return 0
        other = offers.partner[group]
        joining = size[other] == offers.partner_size[group]
        if joining and size[other] > size[group]:
            group, other = other, group
        slot, known = _slot_for(group, size, products.owner)
        row = products.rows[slot]
        if not known:
            for at in range(remaining):
                row[alive[at]] = 0.0
            work += _add_products(group, group, row, samples, columns, following, products)
        if joining:
            work += _add_products(other, group, row, samples, columns, following, products)
            for kept in range(len(products.owner)):
                products.rows[kept, group] += products.rows[kept, other]
            size[group] += size[other]
            size[other] = 0
            degree[group] += degree[other]
            first[group] = min(first[group], first[other])
            following[group], following[other] = following[other], following[group]
            remaining -= 1
            alive[place[other]] = alive[remaining]
            place[alive[remaining]] = place[other]
            offers.gain[other] = 0.0
            _replay(offers, other)
        best, partner, own = 0.0, group, degree[group]
        row[group] = 0.0
        for at in range(remaining):
            candidate = alive[at]
            gain = norm * row[candidate] - own * degree[candidate]
            if gain >= best and (gain > best or first[candidate] < first[partner]):
                best, partner = gain, np.int64(candidate)
        offers.gain[group], offers.partner[group], offers.partner_size[group] = best, partner, size[partner]
        offers.tie[group] = min(first[group], first[partner]) * n + max(first[group], first[partner])
        _replay(offers, group)
        work += remaining
    return remaining


@kernel
def _slot_for(group: int, size: Integers, owner: Integers) -> tuple[int, bool]:
    """Where the group's products are kept, and whether they already are. The smallest group gives way."""
    chosen, smallest = 0, len(size) + 1
    for slot in range(len(owner)):
        if owner[slot] == group:
            return slot, True
        held = size[owner[slot]] if owner[slot] >= 0 else 0
        if held < smallest:
            chosen, smallest = slot, held
    owner[chosen] = group
    return chosen, False


@kernel
def _add_products(
    group: int, into: int, row: Floats, samples: _Lists, columns: _Lists, following: Integers, products: _Products
) -> int:
    """Add the group's product with every group to `row`, and hand its counts to `into`. Returns the work done."""
    counts, events = products.counts, products.events
    holders, held = columns.position, columns.value
    found, work, sample = 0, 0, group
    while True:
        for at in range(samples.start[sample], samples.end[sample]):
            event = samples.position[at]
            if counts[event] == 0:
                events[found] = event
                found += 1
            counts[event] += samples.value[at]
        sample = following[sample]
        if sample == group:
            break
    for number in range(found):
        event = events[number]
        count, start, end = counts[event], columns.start[event], columns.end[event]
        counts[event] = 0.0
        own, theirs = -1, -1
        for at in range(start, end):
            holder = holders[np.uint64(at)]
            row[holder] += count * held[np.uint64(at)]
            if holder == group:
                own = at
            elif holder == into:
                theirs = at
        if theirs < 0:
            holders[own] = into
        else:
            held[theirs] += count
            holders[own], held[own] = holders[end - 1], held[end - 1]
            columns.end[event] = end - 1
        work += end - start
    return work


@kernel
def _play(offers: _Offers, node: int) -> None:
    left, right = offers.winner[2 * node], offers.winner[2 * node + 1]
    ahead = offers.gain[left] - offers.gain[right]
    offers.winner[node] = left if ahead > 0 or (ahead == 0 and offers.tie[left] < offers.tie[right]) else right


@kernel
def _replay(offers: _Offers, group: int) -> None:
    node = (group + len(offers.gain)) // 2
    while node:
        _play(offers, node)
        node //= 2


def _labels(size: Integers, first: Integers, following: Integers) -> Integers:
    """Spread each ring's lowest sample around it, doubling the stride."""
    labels = first.copy()
    for _ in range(int(size.max(initial=1)).bit_length()):
        labels, following = np.minimum(labels, labels[following]), following[following]
    return labels
