"""Writes the cohort folder, and says what is in it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from oncoweave.core.cohort import SAMPLES
from oncoweave.core.errors import InputError, listing
from oncoweave.core.formats.layout import name_key
from oncoweave.core.formats.write import write_calls
from oncoweave.core.job import Job
from oncoweave.core.wording import counted
from oncoweave.gam.context import Context
from oncoweave.gam.coverage import panel_names
from oncoweave.gam.definitions import Called, Event, events_table
from oncoweave.gam.steps import GamParameters

NOT_MUTATED = "known cancer gene, not mutated"

_NOUNS = {"MUT": "mutation", "AMP": "amplification", "DEL": "deletion", "FUSION": "fusion", "METH": "methylation"}
_MOST_NAMED = 5


def write_results(parts: Sequence[Called], context: Context, job: Job[GamParameters]) -> None:
    events = [event for part in parts for event in part.events]
    if not any(event.origin != NOT_MUTATED for event in events):
        if not events:
            raise InputError(_why_empty(context))
        job.ledger.warn(_why_empty(context))
    if twice := [name for name, count in Counter(event.name for event in events).items() if count > 1]:
        raise InputError(f"Two events would be named {listing(twice)}. Rename that gene or pathway.")
    order = sorted(range(len(events)), key=lambda at: events[at].name)
    events, calls = [events[at] for at in order], np.concatenate([part.calls for part in parts])[order]
    samples = _samples_table(context)
    table = events_table(events)
    table.insert(2, "carriers", [np.count_nonzero(row == 1) for row in calls])
    table.insert(3, "assayed", [np.count_nonzero(row >= 0) for row in calls])
    write_calls(calls.T, samples["sample"].tolist(), table["event"].tolist(), job.out / "gam.tsv.gz")
    job.write_table("samples.tsv", samples)
    job.write_table("events.tsv", table)
    if len(unassayed := table["event"][table["assayed"] == 0]):
        job.ledger.name("untested", "event", unassayed, "no sample was assayed for it")
        job.ledger.warn(f"{len(unassayed):,} events could not be called in any sample: {listing(unassayed)}.")
    for finding in _findings(events, table, samples):
        job.say(finding)


def _why_empty(context: Context) -> str:
    reasons: Counter[tuple[str, str]] = Counter()
    for entry in context.ledger.entries:
        if entry.action == "untested" or (entry.action, entry.kind) == ("dropped", "row"):
            reasons[entry.reason, entry.kind] += entry.number
    aside = "; ".join(f"{reason} ({kind}s: {number:,})" for (reason, kind), number in reasons.most_common(4))
    warnings = [sentence for sentence in context.ledger.sentences("warning") if "Tumor types" not in sentence]
    remedy = warnings or ["Try --genes all, --variants nonsilent or --cna-level 1."]
    return " ".join(["No event has a carrier.", *([f"Set aside: {aside}."] if aside else []), *remedy])


def _samples_table(context: Context) -> pd.DataFrame:
    known = context.roster.samples
    samples = known[["sample", "tumor_type", "subtype", "patient"]].copy()
    if (panels := panel_names(known["panel"])).any():
        samples["panel"] = pd.array(np.where(panels == "", "genome-wide", panels), "str")
    if (burden := pd.to_numeric(known["burden"], errors="coerce")).notna().any():
        samples["burden"] = burden.astype(float)
    if known["study"].nunique() > 1 and known["study"].value_counts().max() > 1:
        samples["study"] = known["study"]
    # A cohort's reader must find each of its columns once.
    reserved = {*SAMPLES.names, *samples.columns}
    for name, values in context.roster.clinical.items():
        key = name_key(str(name))
        if key not in reserved:
            samples[name] = values
        elif key != "burden" and not (key in samples and values.equals(samples[key])):
            samples[f"{name}_given"] = values
    return samples


def _findings(events: Sequence[Event], table: pd.DataFrame, samples: pd.DataFrame) -> list[str]:
    kinds = table["class"].value_counts()
    classes = ", ".join(f"{count:,} {_NOUNS.get(str(kind), kind)}" for kind, count in kinds.items())
    types = samples["tumor_type"].nunique()
    size = counted(len(samples), "sample") + (f" of {types} tumor types" if types > 1 else "")
    common = table[table["carriers"] > 0].sort_values("carriers", ascending=False, kind="stable").head(_MOST_NAMED)
    named = [
        f"{row.event}{f' ({events[at].targets[0]})' if events[at].targets else ''} {row.carriers / row.assayed:.0%}"
        for at, (_, row) in zip(common.index.tolist(), common.iterrows(), strict=True)
    ]
    findings = [f"The matrix has {size} and {counted(len(table), 'event')} ({classes})."]
    return findings + ([f"Most often altered, among assayed samples: {', '.join(named)}."] if named else [])
