"""The explain step: one pair, or one event's partners, from a finished run."""

from difflib import get_close_matches

import numpy as np
import pandas as pd

from oncoweave.core.cancer_genes import current_symbols, events_by_symbol
from oncoweave.core.cohort import Cohort
from oncoweave.core.errors import InputError, listing
from oncoweave.core.events import is_placed_copy_number, usual_class
from oncoweave.core.formats.pairs import PAIR
from oncoweave.core.job import Job
from oncoweave.scoring.followups.pair_checks import checked
from oncoweave.scoring.followups.parameters import ExplainParameters
from oncoweave.scoring.followups.retest import Pairs, retest
from oncoweave.scoring.followups.scored_run import ScoredRun
from oncoweave.scoring.followups.tumor_types import CHAINS
from oncoweave.scoring.followups.wording import pair_sentences
from oncoweave.scoring.parameters import chain_count

_PARTNERS_NAMED = 10


def explain(job: Job[ExplainParameters]) -> None:
    run = ScoredRun.at(job.path("run"))
    if (table := run.table("pairs.tsv")).empty:
        raise InputError(f"The run in {run.folder.name} tested no pair, so there is nothing to explain.")
    cohort = run.cohort(job.workers)
    events = [_event(name, cohort, job) for name in job.parameters.events]
    if len(set(events)) < len(events):
        raise InputError(f"Both names mean {events[0]}. Give two events, or one to see its partners.")
    for event in events:
        table = table[(table["event_1"] == event) | (table["event_2"] == event)]
    if table.empty:
        raise InputError(f"The run did not test {' with '.join(events)}: {_why_untested(cohort, events)}.")
    if len(events) == 1:
        _partners(job, events[0], table)
    else:
        _pair(job, run, cohort, table)


def _pair(job: Job[ExplainParameters], run: ScoredRun, cohort: Cohort, row: pd.DataFrame) -> None:
    # The run's own first chains: enough for a picture, while every number about the whole cohort is the run's.
    chains = range(min(CHAINS, chain_count(run.parameters)))
    null = retest(Pairs.named(cohort, run.parameters, row), chains, job.workers).null
    checks, types, nulls = checked(run, cohort, row, null, job.workers)
    if run.has("detectability.tsv"):
        checks = checks.merge(run.table("detectability.tsv")[[*PAIR, "exclusion_detectable"]], on=PAIR)
    classes = cohort.events["class"]
    checks = checks.assign(class_1=checks["event_1"].map(classes), class_2=checks["event_2"].map(classes))
    job.write_table("explained_pair.tsv", checks)
    job.write_table("explained_tumor_types.tsv", types)
    job.write_table("explained_null.tsv", nulls)
    for sentence in pair_sentences(checks.to_dict("records")[0]):
        job.say(sentence)


def _partners(job: Job[ExplainParameters], event: str, rows: pd.DataFrame) -> None:
    rows = rows.sort_values("significant", ascending=False, kind="stable")
    is_first = rows["event_1"] == event
    own = {
        "event": event,
        "partner": rows["event_2"].where(is_first, rows["event_1"]),
        "support": rows["support_1"].where(is_first, rows["support_2"]),
        "partner_support": rows["support_2"].where(is_first, rows["support_1"]),
    }
    kept = ["direction", "overlap", "expected_overlap", "p_value", "q_value", "significant", "score", "burden_check"]
    job.write_table("partners.tsv", partners := pd.DataFrame(own).join(rows[kept]))
    job.say(f"Of the {len(rows):,} events tested with {event}, {rows['significant'].sum():,} are significant partners.")
    for place, row in enumerate(partners.head(_PARTNERS_NAMED).to_dict("records"), start=1):
        kind = {"CO": "co-occurring", "ME": "exclusive"}[row["direction"]] if row["significant"] else "not significant"
        why = f", {row['burden_check']}" if row["burden_check"] and not row["significant"] else ""
        job.say(
            f"{place}. {row['partner']}: {kind}{why}; {row['overlap']:,} shared, {row['expected_overlap']:.1f} "
            f"expected (q = {row['q_value']:.2g})."
        )


def _event(name: str, cohort: Cohort, job: Job[ExplainParameters]) -> str:
    """An event by its name in any case, or by its gene: that gene's mutation, else its only event."""
    names = cohort.events.index.tolist()
    if name in names:
        return name
    found = [event for event in names if event.casefold() == name.strip().casefold()]
    if not found:
        found = [names[at] for at in events_by_symbol(cohort.events)[current_symbols([name.strip()]).pop()]]
        found = [event for event in found if usual_class(str(cohort.events.at[event, "class"])) == "MUT"] or found
    if len(found) == 1:
        job.ledger.assume(f"{name} means the event {found[0]}.")
        return str(found[0])
    if found:
        raise InputError(f"{name!r} could mean {listing(found)}. Name one of them.")
    close = get_close_matches(name.upper(), names, 3)
    remedy = f"Did you mean {listing(close)}?" if close else "See scored_events.tsv."
    raise InputError(f"The run has no event {name!r}, or dropped it as too rare (see ledger.tsv). {remedy}")


def _why_untested(cohort: Cohort, names: list[str]) -> str:
    events = cohort.events.loc[names]
    if len(names) == 2 and np.all(is_placed_copy_number(events)) and events["chromosome"].nunique() == 1:
        return "they are copy-number events on one chromosome"
    return "it was not among the listed pairs, or untested_pairs.tsv says why"
