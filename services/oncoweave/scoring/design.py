"""Everything that is settled before the first shuffle: the cohort as filtered, and the pairs to test."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.cohort import Cohort
from oncoweave.core.errors import InputError
from oncoweave.core.events import is_placed_copy_number, linkage_groups
from oncoweave.core.ledger import Ledger
from oncoweave.core.shuffle import Shuffler
from oncoweave.core.workers import Workers
from oncoweave.scoring.filtering import check_strata, filtered
from oncoweave.scoring.margins import Margins, margins_of
from oncoweave.scoring.overlaps import OverlapCounter
from oncoweave.scoring.parameters import ScoreParameters

MAX_EVENTS = 5_000

NamedPairs = Iterable[tuple[str, str]]

NOT_RETAINED = "an event is not in the cohort, or too rare"
SAME_CHROMOSOME = "copy-number events on one chromosome"
EXCLUDED = "excluded by the user"
NEVER_BOTH_ASSAYED = "no sample was assayed for both events"
CONSTANT = "an event is in all or none of the samples assayed for both"


@dataclass(frozen=True)
class Design:
    """The arrays have one entry per tested pair, in order of the events' names."""

    parameters: ScoreParameters
    shuffler: Shuffler
    counter: OverlapCounter
    first: NDArray[np.intp]  # positions in `cohort.events`; first < second
    second: NDArray[np.intp]
    cells: NDArray[np.int64]  # where the counter puts each pair
    margins: Margins
    overlap: NDArray[np.int64]
    untested: pd.DataFrame  # event_1, event_2, reason

    @property
    def cohort(self) -> Cohort:
        return self.shuffler.cohort


def plan(
    cohort: Cohort,
    parameters: ScoreParameters,
    *,
    only: NamedPairs | None = None,
    exclude: NamedPairs = (),
    ledger: Ledger | None = None,
    workers: Workers | None = None,
) -> Design:
    """Filter the cohort and choose its pairs. Listing pairs does not change the shuffles, only what is counted."""
    ledger = Ledger() if ledger is None else ledger
    cohort = filtered(cohort, parameters, ledger)
    names = cohort.events.index
    unknown: list[tuple[str, str]] = []
    if only is None:
        events = np.arange(len(names))
        _check_size(len(events))
        first, second = np.triu_indices(len(names), 1)
    else:
        codes, unknown = _codes(only, names)
        first, second = np.divmod(codes, max(1, len(names)))
        events = np.union1d(first, second)
        _check_size(len(events))

    chromosome = _copy_number_chromosomes(cohort.events)
    shuffler = Shuffler(cohort, parameters.stratify, parameters.paper_null)
    if len(first):
        check_strata(cohort, shuffler.strata, parameters.stratify, ledger)
    margins = margins_of(shuffler, first, second, parameters, workers or Workers(threads=1))
    supports = np.stack([margins.support_1, margins.support_2])
    obstacles = {
        SAME_CHROMOSOME: (chromosome[first] == chromosome[second]) & (chromosome[first] >= 0),
        EXCLUDED: np.isin(first * len(names) + second, _codes(exclude, names)[0]),
        NEVER_BOTH_ASSAYED: margins.samples == 0,
        CONSTANT: ((supports == 0) | (supports == margins.samples)).any(axis=0),
    }
    obstacle = np.select(list(obstacles.values()), list(range(len(obstacles))), -1)
    tested = obstacle < 0
    untested = pd.DataFrame(
        {
            "event_1": names[first[~tested]].append(pd.Index([pair[0] for pair in unknown], dtype="str")),
            "event_2": names[second[~tested]].append(pd.Index([pair[1] for pair in unknown], dtype="str")),
            "reason": pd.Index([*obstacles, NOT_RETAINED])[np.append(obstacle[~tested], np.full(len(unknown), -1))],
        }
    )
    for reason, number in untested["reason"].value_counts(sort=False).items():
        ledger.count("untested", "pair", number, str(reason))

    counter = OverlapCounter(shuffler.units, events, len(names))
    first, second = first[tested], second[tested]
    cells = counter.cell(first, second)
    overlap = counter.at(shuffler.units.seat)[cells]
    return Design(parameters, shuffler, counter, first, second, cells, margins.take(tested), overlap, untested)


def pair_repeats(events: pd.DataFrame, first: NDArray[np.intp], second: NDArray[np.intp]) -> NDArray[np.int64]:
    """How many of these pairs could show each one's finding: a copy-number event moves with its linkage group."""
    linkage = linkage_groups(events)
    ends = linkage[first], linkage[second]
    finding = pd.factorize(np.minimum(*ends) * len(events) + np.maximum(*ends))[0]
    return np.bincount(finding)[finding]


def _check_size(events: int) -> None:
    if events > MAX_EVENTS:
        raise InputError(
            f"The matrix has {events:,} events to pair after filtering, and the limit is {MAX_EVENTS:,}. "
            "Raise min_carriers or min_frequency, keep only likely drivers, or list the pairs to test."
        )


def _copy_number_chromosomes(events: pd.DataFrame) -> NDArray[np.intp]:
    """A number for each copy-number event's chromosome, and -1 for other events."""
    return np.where(is_placed_copy_number(events), pd.factorize(events["chromosome"])[0], -1)


def _codes(pairs: NamedPairs, names: "pd.Index[str]") -> tuple[NDArray[np.intp], list[tuple[str, str]]]:
    """One sorted number for each distinct pair of two known events, and the pairs that name another event."""
    position = {name: at for at, name in enumerate(names.tolist())}
    distinct = sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]})
    known = [sorted((position[x], position[y])) for x, y in distinct if x in position and y in position]
    unknown = [(x, y) for x, y in distinct if x not in position or y not in position]
    return np.sort(np.array([x * len(names) + y for x, y in known], np.intp)), unknown
