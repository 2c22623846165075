"""False calls stay rare and true pairs are found. `make validate` runs the full sizes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from oncoweave.core.events import linkage_groups
from oncoweave.core.formats.cohort_folder import read_cohort
from oncoweave.core.workers import Workers
from oncoweave.scoring.analysis import score_cohort, scores_from
from oncoweave.scoring.design import plan
from oncoweave.scoring.parameters import ScoreParameters
from tests.scoring import cohorts

PLANTED_CLASSES = {"mixed": ["MUT-MUT", "AMP-MUT", "DEL-MUT"], "mutations": ["MUT-MUT"]}


def calls(cohort, **parameters):
    return int(score_cohort(cohort, ScoreParameters(**parameters), workers=Workers(1)).pairs["significant"].sum())


def planted_trial(scores, index, pairs, sds, candidates):
    """A shuffled copy in which `pairs` of the candidates lie this many SDs from their expectation, either way if there
    is room below. Planting keeps the margins, so the copy has the cohort's null, which need not be drawn again."""
    design, random, truth = scores.design, np.random.default_rng(index), set()
    cohort = design.shuffler.shuffled(1, index)
    while len(truth) < pairs:
        pair = candidates.iloc[random.integers(len(candidates))]
        names, shift = (pair["event_1"], pair["event_2"]), sds * pair["overlap_sd"]
        if any(set(names) & set(other) for other in truth):
            continue
        sign = random.choice([-1, 1]) if shift <= pair["expected_overlap"] else 1
        x, y = map(cohort.events.index.get_loc, names)
        overlap = round(pair["expected_overlap"] + sign * shift)
        if planted := cohorts.with_overlap(cohort, design.shuffler.strata, x, y, overlap, random):
            cohort = planted
            truth.add(names)
    calls = cohort.calls.astype(np.float32)
    overlaps = (calls.T @ calls)[design.first, design.second].astype(np.int64)
    table = scores_from(replace(design, overlap=overlaps), scores.null, Workers(1)).pairs.query("q_value <= 0.5")
    pairs = list(zip(table["event_1"], table["event_2"], strict=True))
    # A mutation tied to one copy-number event is truly tied to its neighbors on the segment.
    segment = dict(zip(cohort.events.index.tolist(), linkage_groups(cohort.events), strict=True))
    tied = {(segment[x], segment[y]) for x, y in truth}
    return table.assign(
        planted=[pair in truth for pair in pairs], true=[(segment[x], segment[y]) in tied for x, y in pairs]
    )


def plantable(scores, classes):
    pairs = scores.pairs[scores.pairs["pair_class"].isin(classes) & (scores.pairs["expected_overlap"] >= 1)]
    return pairs.sort_values(["event_1", "event_2"])


@pytest.mark.parametrize(
    ("copies", "permutations"), [(100, 300), pytest.param(200, 10_000, marks=pytest.mark.validation)]
)
def test_few_shuffled_cohorts_give_any_call(data, copies, permutations):
    shuffler = plan(read_cohort(data / "cohorts" / "luad"), ScoreParameters()).shuffler
    found = Workers().map(lambda at: calls(shuffler.shuffled(0, at), permutations=permutations, seed=at), range(copies))
    share = np.mean([count > 0 for count in found])
    print(f"\n{share:.1%} of {copies} shuffled LUAD cohorts gave a call")
    assert share <= 0.15


@pytest.mark.parametrize("permutations", [1000, pytest.param(10_000, marks=pytest.mark.validation)])
@pytest.mark.parametrize("name", ["independent chromosomes", "two panels", "hypermutated"])
def test_independent_events_give_no_calls(data, name, permutations):
    cohort = {
        "independent chromosomes": lambda: read_cohort(data / "cohorts" / "pancan_independent"),
        "two panels": lambda: cohorts.two_panels(0),
        "hypermutated": lambda: cohorts.hypermutated(0),
    }[name]()
    false = calls(cohort, permutations=permutations)
    # Each cohort must be a real trap: for the paper's null, or for taking NA as not altered.
    as_in_paper = ScoreParameters(permutations=1000, paper_null=True)
    trapped = score_cohort(cohort.with_calls(np.maximum(cohort.calls, 0)), as_in_paper).pairs
    ours, papers = trapped["significant"].sum(), (trapped["wmi_q_value"] <= 0.1).sum()
    print(f"\n{name}: {false} calls; under the paper's null with NA as 0, {ours} by our test and {papers} by its own")
    assert false <= 2 < ours
    assert max(ours, papers) > 20


def planted_rates(data, design):
    """Mean rates over 200 shuffled copies of LUAD, each with 8 pairs planted 5 SDs out."""
    scores = score_cohort(read_cohort(data / "cohorts" / "luad"))
    candidates, events = plantable(scores, PLANTED_CLASSES[design]), scores.design.cohort.events
    linked = events.groupby(["class", "chromosome"])["class"].transform("size").where(events["chromosome"] != "", 1)

    def trial(index):
        table = planted_trial(scores, index, 8, 5, candidates)
        weight = 1 / (table["event_1"].map(linked) * table["event_2"].map(linked)).to_numpy()
        found, false = table["significant"], ~table["true"]
        return {
            "recall": (found & table["planted"]).sum() / 8,
            "false findings": weight[found & false].sum() / max(1e-9, weight[found].sum()),
            "false rows": (found & false).sum() / max(1, found.sum()),
            "rows not planted": (found & ~table["planted"]).sum() / max(1, found.sum()),
        }

    rates = pd.DataFrame(map(trial, range(200))).mean()
    print(f"\nplanted, {design}:", ", ".join(f"{name} {rate:.1%}" for name, rate in rates.items()))
    return rates


@pytest.mark.validation
@pytest.mark.parametrize("design", PLANTED_CLASSES)
def test_few_calls_are_false_however_they_are_counted(data, design):
    rates = planted_rates(data, design)
    assert rates["false findings"] <= 0.12
    assert rates["rows not planted"] <= 0.12
    # A rule that calls nothing would hold any rate. These pairs lie near the threshold, so about half should pass.
    assert rates["recall"] > 0.4


def test_planted_pairs_are_found_and_most_calls_are_true(data):
    """Ten cohorts can show only a gross excess of false calls."""
    scores = score_cohort(read_cohort(data / "cohorts" / "luad"), ScoreParameters(permutations=3000))
    trials = (planted_trial(scores, index, 8, 5, plantable(scores, ["MUT-MUT", "AMP-MUT"])) for index in range(10))
    true = np.concatenate([table["true"][table["significant"]] for table in trials])
    assert true.sum() > 40
    assert true.mean() > 0.7


@pytest.mark.validation
def test_one_pair_is_found_among_150_000(data):
    scores = score_cohort(read_cohort(data / "cohorts" / "pancan"))
    trials = (planted_trial(scores, index, 1, 6, plantable(scores, ["MUT-MUT"])) for index in range(100))
    called = [table["true"][table["significant"]] for table in trials]
    found, false = sum(true.any() for true in called), np.mean([(~true).sum() / max(1, len(true)) for true in called])
    print(
        f"\none pair planted 6 SDs out was found in {found} of {len(called)} cohorts; {false:.1%} of calls were false"
    )
    assert found > len(called) / 2
