"""The `experiment` step: Figure 6 of Mina et al. 2017, and precision and recall by cohort size."""

from dataclasses import dataclass

import pandas as pd

from oncoweave.core.errors import InputError, listing
from oncoweave.core.formats.pairs import PAIR, result_file
from oncoweave.core.job import Job
from oncoweave.core.tail_ratio import tail_ratio, tail_thresholds
from oncoweave.simulation.network import read_edges
from oncoweave.simulation.recovery import Recovery, recovery
from oncoweave.simulation.scored_pairs import read_pairs, tested_frequencies
from oncoweave.simulation.steps import ExperimentParameters

# Chance scores shrink as a cohort grows, so cohorts further apart in size than this are not compared.
LIKE_SIZE = 1.25
# They also grow with event frequencies: a real cohort and a simulated one that differ by more than this get a warning.
LIKE_LOAD = 1.15

# A finding quotes the tail ratio at the highest threshold that this many pairs of the reference exceed.
_QUOTED_PAIRS = 20


@dataclass(frozen=True)
class Scored:
    label: str
    series: str  # the first label among the cohorts with this truth
    tumors: int
    scores: "pd.Series[float]"
    frequencies: pd.DataFrame
    recovery: Recovery | None  # None for a real cohort


def experiment(job: Job[ExperimentParameters]) -> None:
    cohorts = _read_cohorts(job)
    job.write_table("experiment_tails.tsv", _tails(job, cohorts))
    rows = [(each.label, each.series, each.tumors, *each.recovery) for each in cohorts if each.recovery]
    recovered = pd.DataFrame(rows, columns=["cohort", "series", "tumors", *Recovery._fields])
    job.write_table("experiment_recovery.tsv", recovered)
    job.write_table("experiment_frequencies.tsv", pd.concat([each.frequencies for each in cohorts], ignore_index=True))
    for cohort in {each.series: each for each in cohorts}.values():
        _say_recovery(job, cohort)


def _read_cohorts(job: Job[ExperimentParameters]) -> list[Scored]:
    """By series, and then by size."""
    scored, truths = job.labelled("pairs"), job.labelled("truth")
    if unscored := sorted(set(truths) - set(scored)):
        raise InputError(f"There is a truth but no pairs for {listing(unscored)}. Give both under one label.")
    cohorts, series = [], dict[bytes, str]()
    for label in sorted(scored):
        job.workers.check()
        pairs = read_pairs(result_file(scored[label], "pairs.tsv"), job.workers)
        if pairs.empty:
            job.ledger.warn(f"{label} has no tested pair, and is left out.")
            continue
        first, found = label, None
        if label in truths:
            truth = read_edges(result_file(truths[label], "truth.tsv")).sort_values(PAIR)
            if len(truth) and not pairs[PAIR].isin(truth[PAIR].to_numpy().ravel()).to_numpy().any():
                job.ledger.warn(f"No tested event of {label} is in its truth. Check that they belong together.")
            first = series.setdefault(pd.util.hash_pandas_object(truth, index=False).to_numpy().tobytes(), label)
            found = recovery(pairs, truth)
        tumors = int(pairs["n_samples"].max())
        frequencies = tested_frequencies(pairs).assign(cohort=label, series=first)
        cohorts.append(Scored(label, first, tumors, pairs["score"], frequencies, found))
    if not cohorts:
        raise InputError("No cohort has a tested pair. Simulate more tumors.")
    return sorted(cohorts, key=lambda cohort: (cohort.series, cohort.tumors))


def _tails(job: Job[ExperimentParameters], cohorts: list[Scored]) -> pd.DataFrame:
    references = [cohort for cohort in cohorts if cohort.recovery is None or cohort.recovery.edges == 0]
    if against := job.parameters.against:
        if unknown := sorted(set(against) - {cohort.label for cohort in cohorts}):
            raise InputError(f"against: no cohort is labelled {listing(unknown)}. Use a label of `pairs`.")
        references = [cohort for cohort in cohorts if cohort.label in against]
    elif not references:
        job.ledger.assume(
            "No cohort is real or free of dependencies, so there is no tail ratio. Name one in `against`."
        )
    thresholds = tail_thresholds(*(cohort.scores for cohort in cohorts))
    tails = [_labelled(tail_ratio([], [], []), cohorts[0], cohorts[0])]
    quoted = set()
    for reference in sorted(references, key=lambda cohort: (cohort.recovery is not None, -cohort.tumors)):
        if not (peers := _of_like_size(cohorts, reference)) and len({cohort.series for cohort in cohorts}) > 1:
            job.ledger.warn(
                f"There is no tail ratio against {reference.label}: chance scores shrink as a cohort grows, and no "
                f"other is of like size. Simulate cohorts of about {reference.tumors:,} tumors."
            )
        for cohort in peers:
            tails.append(_labelled(tail_ratio(cohort.scores, reference.scores, thresholds), cohort, reference))
            if (both := frozenset({cohort.series, reference.series})) not in quoted:
                quoted.add(both)
                _say_tail(job, tails[-1], cohort, reference)
                _warn_of_unlike_frequencies(job, cohort, reference)
    return pd.concat(tails, ignore_index=True)


def _of_like_size(cohorts: list[Scored], reference: Scored) -> list[Scored]:
    """At most one cohort of each other series: the nearest."""

    def gap(cohort: Scored) -> float:
        return max(cohort.tumors / reference.tumors, reference.tumors / cohort.tumors)

    alike = [cohort for cohort in cohorts if cohort.series != reference.series and gap(cohort) <= LIKE_SIZE]
    nearest = {cohort.series: cohort for cohort in sorted(alike, key=gap, reverse=True)}
    return [nearest[series] for series in sorted(nearest)]


def _labelled(tail: pd.DataFrame, cohort: Scored, reference: Scored) -> pd.DataFrame:
    labels = {"cohort": cohort.label, "series": cohort.series, "reference": reference.label}
    return pd.DataFrame(labels, index=tail.index).join(tail)


def _warn_of_unlike_frequencies(job: Job[ExperimentParameters], *cohorts: Scored) -> None:
    loads = [cohort.frequencies["frequency"].sum() for cohort in cohorts]
    real = [cohort.label for cohort in cohorts if cohort.recovery is None]
    if len(real) == 1 and max(loads) > LIKE_LOAD * min(loads):
        job.ledger.warn(
            f"{real[0]} and the simulated cohorts differ in events per tumor, which alone moves their tail ratios. "
            "For a fair comparison, simulate with that cohort as `fit`."
        )


def _say_tail(job: Job[ExperimentParameters], tail: pd.DataFrame, cohort: Scored, reference: Scored) -> None:
    if len(quotable := tail[tail["reference_pairs_above"] >= _QUOTED_PAIRS]):
        row = quotable.iloc[-1]
        ratio = float(f"{row['ratio']:.2g}")
        job.say(
            f"Scores above {row['threshold']:g} are {ratio:g} times as common in {cohort.label} "
            f"({cohort.tumors:,} tumors) as in {reference.label} ({reference.tumors:,})."
        )


def _say_recovery(job: Job[ExperimentParameters], cohort: Scored) -> None:
    if (found := cohort.recovery) is None:
        return
    start = f"In {cohort.label} ({cohort.tumors:,} tumors), "
    if found.edges and found.significant:
        job.say(
            f"{start}{found.correct:,} of {found.significant:,} significant pairs ({found.precision:.0%}) are true "
            f"dependencies of the right sign: {found.recall:.1%} of the {found.edges:,} that there are."
        )
    else:
        job.say(
            f"{start}with {found.edges:,} true dependencies, the number of significant pairs is {found.significant}."
        )
