"""The check step: what every run can say about its own pairs."""

from pathlib import Path

import numpy as np
import pandas as pd

from oncoweave.core.cohort import Cohort
from oncoweave.core.errors import InputError
from oncoweave.core.fdr import benjamini_hochberg
from oncoweave.core.formats.cohort_folder import read_cohort
from oncoweave.core.formats.gene_sets import read_gene_sets
from oncoweave.core.job import Job
from oncoweave.core.workers import Workers
from oncoweave.scoring import run as scoring
from oncoweave.scoring.design import pair_repeats
from oncoweave.scoring.followups import landscape
from oncoweave.scoring.followups.burden import has_burden
from oncoweave.scoring.followups.calibration import calibration
from oncoweave.scoring.followups.detectability import detectability
from oncoweave.scoring.followups.pair_checks import checked
from oncoweave.scoring.followups.parameters import CheckParameters
from oncoweave.scoring.followups.pathways import sharing_a_pathway, within_and_between
from oncoweave.scoring.followups.retest import Pairs
from oncoweave.scoring.followups.scored_run import ScoredRun
from oncoweave.scoring.followups.tumor_types import by_tumor_type
from oncoweave.scoring.histograms import Histograms
from oncoweave.scoring.parameters import ScoreParameters
from oncoweave.scoring.significance import ranks_of, with_observed


def check(job: Job[CheckParameters]) -> None:
    run = ScoredRun.at(job.path("run"))
    if not (run.folder / scoring.NULL_FILE).is_file():
        raise InputError(f"{run.folder.name} lacks the shuffles of its run. Use `oncoweave check COHORT`.")
    if (table := run.table("pairs.tsv")).empty:
        return
    null, cohort = Histograms.load(run.folder / scoring.NULL_FILE), run.cohort(job.workers)
    if len(null) != len(table):
        raise InputError(f"The shuffles in {run.folder.name} belong to other pairs. Score the cohort again.")
    pairs = Pairs.named(cohort, run.parameters, table)
    _significant_pairs(job, run, cohort, table, null)
    _detectability(job, pairs, table, null)
    if job.parameters.copies:
        _calibration(job, pairs, null)
    if path := job.optional("pathways"):
        _pathways(job, path, pairs, table)
    _landscape(job, read_cohort(job.path("cohort"), job.workers), pairs)


def warm_up() -> None:
    scoring.warm_up()
    calls = (np.arange(120).reshape(40, 3) % 4 > 0).astype(np.int8)
    samples = pd.DataFrame({"sample": np.arange(40), "tumor_type": np.repeat(["A", "B"], 20)})
    cohort = Cohort.from_calls(calls, map(str, range(40)), "ABC", samples)
    by_tumor_type(Pairs(cohort, ScoreParameters(), np.array([0]), np.array([1])), np.array(["ME"]), Workers(threads=1))


def _significant_pairs(
    job: Job[CheckParameters], run: ScoredRun, cohort: Cohort, table: pd.DataFrame, null: Histograms
) -> None:
    called = table["significant"].to_numpy()
    checks, types, nulls = checked(run, cohort, table[called], null.take(called), job.workers)
    q_value = benjamini_hochberg(checks["heterogeneity_p_value"])
    checks.insert(checks.columns.tolist().index("heterogeneous"), "heterogeneity_q_value", q_value)
    job.write_table("pair_checks.tsv", checks)
    job.write_table("pair_tumor_types.tsv", types)
    job.write_table("pair_nulls.tsv", nulls)
    if len(checks) and cohort.samples["tumor_type"].nunique() > 1:
        alone = checks["attributed_to"] != ""
        several = ~alone & (checks["types_agreeing"] >= 2)
        job.say(
            f"Significant pairs by tumor type: {several.sum():,} of {len(checks):,} show in two or more types, "
            f"{alone.sum():,} in one alone, and {(~several & ~alone).sum():,} cannot be placed. "
            f"The types differ in strength for {checks['heterogeneous'].sum():,}."
        )
    if len(checks) and not has_burden(cohort):
        job.say("The pairs were not checked against mutation burden: add a column `burden` to the sample table.")


def _detectability(job: Job[CheckParameters], pairs: Pairs, table: pd.DataFrame, null: Histograms) -> None:
    overlap = table["overlap"].to_numpy(copy=True)
    repeats = pair_repeats(pairs.cohort.events, pairs.first, pairs.second)
    found = detectability(table, null, ranks_of(with_observed(null, overlap), overlap, repeats), pairs.parameters.fdr)
    job.write_table("detectability.tsv", found)
    detectable = int(found["exclusion_detectable"].sum())
    job.say(
        f"The cohort is large enough to show a perfect exclusion for {detectable:,} of the {len(found):,} tested pairs."
        + " For the others, no finding is no evidence against one." * (detectable < len(found))
    )


def _calibration(job: Job[CheckParameters], pairs: Pairs, null: Histograms) -> None:
    options = job.parameters
    copies, recovery = calibration(pairs.design(job.workers), null, options.copies, options.planted_odds, job.workers)
    job.write_table("calibration.tsv", copies)
    job.write_table("calibration_recovery.tsv", recovery)
    sentence = (
        f"Calibration: {(copies['false_calls'] > 0).sum():,} of {len(copies):,} shuffled copies of the cohort gave any "
        f"significant pair (up to {pairs.parameters.fdr:.0%} should)."
    )
    if planted := copies["planted"].sum():
        sentence += (
            f" Of {planted:,} pairs planted with an odds ratio of {options.planted_odds:g} or its inverse, "
            f"{copies['recovered'].sum():,} were found."
        )
    job.say(sentence)


def _pathways(job: Job[CheckParameters], path: Path, pairs: Pairs, table: pd.DataFrame) -> None:
    shared = sharing_a_pathway(pairs.cohort.events, read_gene_sets(path))
    job.ledger.count("noted", "event", int((~shared.diagonal()).sum()), "in no pathway", path.name)
    curves, tests = within_and_between(table, pairs, shared, job.workers)
    exclusive = tests.set_index("direction").to_dict("index")["ME"]
    if not (exclusive["pairs_within"] and exclusive["pairs_between"]):
        job.ledger.warn(
            f"{path.name} places {shared.diagonal().sum():,} of the {len(shared):,} events, and gives no pairs both "
            "within and between pathways to compare. It needs two or more pathways, with gene symbols.",
            path.name,
        )
        return
    job.write_table("pathway_tail_ratio.tsv", curves)
    job.write_table("pathway_enrichment.tsv", tests)
    job.say(
        f"Significant exclusive pairs within a pathway: {exclusive['significant_within']:,}, where "
        f"{exclusive['expected_within']:.1f} would be expected of events as common (p = {exclusive['p_value']:.2g})."
    )


def _landscape(job: Job[CheckParameters], whole: Cohort, pairs: Pairs) -> None:
    loads, mu, sigma = landscape.events_per_sample(whole)
    job.write_table("events_per_sample.tsv", loads)
    job.write_table("log_normal_fit.tsv", pd.DataFrame({"mu": [mu], "sigma": sigma}))
    if len(both := landscape.mutations_against_copy_number(whole)):
        job.write_table("mutations_and_copy_number.tsv", both)
    if pairs.cohort.samples["tumor_type"].nunique() > 1:
        typed = (whole.samples["tumor_type"] != "").to_numpy()
        scored = whole.select(typed, whole.events.index.isin(pairs.cohort.events.index))
        job.write_table("event_entropy.tsv", landscape.event_entropy(scored, pairs.parameters.seed, job.workers))
