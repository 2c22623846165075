"""Each figure of the report, as a function that returns a matplotlib figure: `figures.pair_network(result)`.

A function has the name of the figure's file. `dir(oncoweave.figures)` lists them.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from matplotlib.figure import Figure

from oncoweave.core.cohort import Cohort
from oncoweave.core.errors import InputError, listing
from oncoweave.core.formats.cohort_folder import read_cohort
from oncoweave.core.result import Result
from oncoweave.report.blocks import Results
from oncoweave.report.catalog import FIGURES
from oncoweave.report.figures import oncoprint as oncoprints
from oncoweave.report.run import figures_in, section_of
from oncoweave.workflow.record import read_result

Location = str | os.PathLike[str]

_ARGUMENTS = """
result: a Result that has the step {step}, or its folder.
cohort: the cohort that was analyzed, or its folder, unless the result holds it."""


class Drawing(Protocol):
    def __call__(self, result: Location, cohort: Cohort | Location | None = None) -> Figure: ...


def draw_figures(result: Location, cohort: Cohort | Location | None = None) -> dict[str, Figure]:
    """All the report's figures for a Result or its folder, by name. `pair_oncoprint` also needs the cohort."""
    results = _by_step(result, cohort)
    return dict(_drawn(results, results))


def oncoprint(cohort: Cohort | Location, events: Sequence[str], labels: Sequence[str] | None = None) -> Figure:
    """A row for each of `events`, in that order, and a column for each sample that has any of them."""
    cohort, events = _cohort(cohort), [events] if isinstance(events, str) else list(events)
    if unknown := [event for event in events if event not in cohort.events.index]:
        raise InputError(f"The cohort has no event {listing(unknown)}. Its events are {listing(cohort.events.index)}.")
    if not events or (labels is not None and len(labels) != len(events)):
        raise InputError("Give one or more events, and as many labels or none.")
    return oncoprints.oncoprint(cohort, events, labels)


def __getattr__(name: str) -> Drawing:
    if name not in FIGURES:
        raise AttributeError(f"oncoweave has no figure {name!r}. dir(oncoweave.figures) lists them.")
    step, shows = FIGURES[name]

    def draw(result: Location, cohort: Cohort | Location | None = None) -> Figure:
        if step not in (results := _by_step(result, cohort)):
            raise InputError(f"{name} is drawn from the step {step}, and this result has {listing(results, 20)}.")
        if name not in (drawn := dict(_drawn(results, [step]))):
            found = " ".join(results[step].findings[:1])
            raise InputError(f"This result has nothing for {name} to show. {shows} The result says: {found}")
        return drawn[name]

    draw.__name__ = draw.__qualname__ = name
    draw.__doc__ = f"{shows}\n{_ARGUMENTS.format(step=step)}"
    return draw


def __dir__() -> list[str]:
    return [*FIGURES, "draw_figures", "oncoprint"]


def _cohort(cohort: Cohort | Location) -> Cohort:
    return cohort if isinstance(cohort, Cohort) else read_cohort(cohort)


def _by_step(result: Location, cohort: Cohort | Location | None) -> Results:
    whole = result if isinstance(result, Result) else read_result(result)
    if cohort is None and whole.summaries.keys() & {"gam", "simulate"}:
        cohort = whole.cohort
    steps = {name: Result(whole.folder, {name: summary}) for name, summary in whole.summaries.items()}
    for name, each in steps.items():
        each.ledger = whole.ledger[whole.ledger["step"] == name].drop(columns="step")
    return Results(steps, None if cohort is None else _cohort(cohort))


def _drawn(results: Results, steps: Iterable[str]) -> Iterator[tuple[str, Figure]]:
    for section in filter(None, (section_of(step, results) for step in steps)):
        yield from ((figure.name, figure.figure) for figure in figures_in(section.blocks))
