"""The robustness step: how many pairs survive wrong calls, or another choice of events."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.cohort import Cohort
from oncoweave.core.job import Job
from oncoweave.core.random import permutation_within, stream
from oncoweave.core.shuffle import strata_of
from oncoweave.scoring.followups.parameters import RobustnessParameters, perturbation_count, perturbations
from oncoweave.scoring.followups.repeats import finding_codes, findings_of_copies, score_copies, whole_cohort_pairs
from oncoweave.scoring.followups.retest import Pairs
from oncoweave.scoring.run import planned


def run_perturbed(job: Job[RobustnessParameters], units: range) -> None:
    cohort = job.once(planned).cohort
    score_copies(job, units, lambda unit: perturbed(cohort, job.parameters, unit)[0])


def perturbed(cohort: Cohort, parameters: RobustnessParameters, unit: int) -> tuple[Cohort, NDArray[np.bool_]]:
    """Copy number `unit`, and which of the cohort's events it has lost or replaced."""
    kinds = perturbations(parameters)
    change, percent = kinds[unit % len(kinds)]
    random, calls = stream(parameters.seed, "perturbation", unit), cohort.calls.copy()
    touched = np.zeros(len(cohort.events), bool)
    if change in ("add calls", "remove calls"):
        adding = change == "add calls"
        counts = np.floor((calls == 1).sum(axis=0) * percent / 100 + random.random(len(touched))).astype(np.intp)
        for event, count in enumerate(counts):
            places = np.flatnonzero(calls[:, event] == (not adding))
            calls[random.choice(places, min(count, len(places)), replace=False), event] = adding
    elif change != "none":
        touched[random.permutation(len(touched))[: math.ceil(len(touched) * percent / 100)]] = True
    if change == "remove events":
        return cohort.select(events=~touched), touched
    strata = strata_of(cohort, parameters.stratify)
    for replaced in np.flatnonzero(touched):
        calls[:, replaced] = calls[permutation_within(strata, random), replaced]
    return cohort.with_calls(calls), touched


def robustness(job: Job[RobustnessParameters]) -> None:
    cohort, kinds = job.once(planned).cohort, perturbations(job.parameters)
    table = whole_cohort_pairs(job)
    pairs, codes = Pairs.named(cohort, job.parameters, table), finding_codes(table, cohort.events.index)
    called = table["significant"].to_numpy()
    chances, survivals, rows = np.zeros(len(table)), np.zeros(len(table)), []
    for unit, copy in enumerate(findings_of_copies(job, perturbation_count(job.parameters))):
        job.workers.check()
        change, percent = kinds[unit % len(kinds)]
        touched = perturbed(cohort, job.parameters, unit)[1]
        intact = ~(touched[pairs.first] | touched[pairs.second])
        # A replacement is independent of everything, so a finding with it is false.
        true, counted = called & intact, intact | (change == "replace events")
        kept = true & np.isin(codes, copy)
        new = np.isin(codes // 2, copy // 2) & ~kept & counted
        counts = int(kept.sum()), int(new.sum()), int((true & ~kept).sum()), int((counted & ~true & ~new).sum())
        rows.append((change, percent, *counts[:3], kept.sum() / (true.sum() or np.nan), _matthews(*counts)))
        chances, survivals = chances + true, survivals + kept
    repeats = pd.DataFrame(rows, columns=["change", "percent", "kept", "new", "lost", "recall", "mcc"])
    grouped = repeats.groupby(["change", "percent"], sort=False)
    summary = grouped.mean().assign(recall_low=grouped["recall"].min(), recall_high=grouped["recall"].max())
    job.write_table("robustness.tsv", summary := summary.reset_index())
    by_pair = table.assign(copies=chances.astype(np.int64), recall=survivals / np.maximum(chances, 1))[called]
    job.write_table("robustness_pairs.tsv", by_pair[["event_1", "event_2", "direction", "q_value", "copies", "recall"]])
    if not called.any():
        job.say("The cohort has no significant pair, so there is none to lose.")
        return
    job.say(f"With only another seed, {summary['recall'][0]:.0%} of the {called.sum():,} significant pairs remain.")
    for name, own in summary[1:].dropna(subset="recall").groupby("change", sort=False):
        points = (f"{row['recall']:.0%} at {row['percent']:g}%" for row in own.to_dict("records"))
        job.say(f"{str(name).capitalize()}: recall is {', '.join(points)}.")


def _matthews(kept: int, new: int, lost: int, neither: int) -> float:
    spread = math.sqrt((kept + new) * (kept + lost) * (neither + new) * (neither + lost))
    if not kept + lost:
        return math.nan
    return (kept * neither - new * lost) / spread if spread else float(not new and not lost)
