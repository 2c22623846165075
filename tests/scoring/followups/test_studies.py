"""Detectability, the landscape, subsamples, noise, and the matching of events."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import oncoweave
from oncoweave.scoring.analysis import score_cohort
from oncoweave.scoring.followups import landscape
from oncoweave.scoring.followups.detectability import _would_pass
from oncoweave.scoring.followups.matching import matched_events
from oncoweave.scoring.followups.parameters import RobustnessParameters
from oncoweave.scoring.followups.power import subsample
from oncoweave.scoring.followups.robustness import perturbed
from oncoweave.scoring.parameters import ScoreParameters
from oncoweave.scoring.significance import Ranks
from tests.scoring.cohorts import cohort_of, mixed, with_overlap
from tests.scoring.followups.planted import ONE, with_odds


def test_detectability_foretells_what_zero_overlap_gives():
    random = np.random.default_rng(0)
    cohort = cohort_of(random.random((600, 30)) < np.geomspace(0.02, 0.3, 30))
    foretold = oncoweave.check_pairs(cohort, permutations=3000, copies=0).detectability
    outcomes = []
    for row in foretold.groupby("exclusion_detectable").sample(12, random_state=0).itertuples():
        x, y = int(row.event_1[1:]), int(row.event_2[1:])
        if exclusive := with_overlap(cohort, np.zeros(600, int), x, y, 0, random):
            pairs = score_cohort(exclusive, ScoreParameters(permutations=3000), workers=ONE).pairs
            found = pairs.set_index(["event_1", "event_2"]).at[(row.event_1, row.event_2), "significant"]
            outcomes.append(found == row.exclusion_detectable)
    assert len(outcomes) >= 20
    assert np.mean(outcomes) >= 0.85


@pytest.mark.parametrize("seed", range(4))
def test_a_pair_is_detectable_if_it_would_pass_at_its_supposed_rank(seed):
    random = np.random.default_rng(seed)
    repeats, grid = random.choice([1, 4], 60), np.geomspace(1e-5, 1, 300)
    null_repeats = np.repeat([1, 4], len(grid))
    null_weights = np.stack([np.ones(600), 1 / null_repeats]) * np.tile(30 * np.diff(grid, prepend=0), 2)
    rank = np.append(random.uniform(0.002, 0.03, 8), random.random(52))
    ranks = Ranks(rank, rank, repeats, np.tile(grid, 2) * np.sqrt(null_repeats), null_weights)
    supposed = rank * random.choice([0.01, 0.2, 0.9], 60)
    moved = (ranks._replace(rank=np.where(np.arange(60) == pair, supposed, rank)) for pair in range(60))
    q_values = np.array([one.q_values()[pair] for pair, one in enumerate(moved)])
    for fdr in (0.05, 0.1, 0.15, 0.2):
        assert _would_pass(ranks._replace(rank=supposed), ranks, fdr).tolist() == (q_values <= fdr).tolist()


def test_an_overlap_that_cannot_move_makes_nothing_detectable():
    """One tumor has every event, and is alone in its load bin."""
    calls = np.random.default_rng(0).random((300, 20)) < 0.04
    calls[0] = True
    found = oncoweave.check_pairs(cohort_of(calls), permutations=3000, copies=0).detectability
    assert (found["least_overlap"] == 1).all()
    assert not found["exclusion_detectable"].any()


def test_calibration_finds_strong_common_pairs_and_few_false_ones():
    cohort = cohort_of(np.random.default_rng(0).random((1000, 30)) < np.repeat([0.007, 0.2], 15))
    result = oncoweave.check_pairs(cohort, permutations=2000, copies=60, planted_odds=8)
    assert 0 < (result.calibration["false_calls"] > 0).sum() <= 13
    recall = result.calibration_recovery.set_index(["direction", "rarer_event"])["recall"]
    assert recall["ME", "under 1%"] < 0.05
    assert min(recall["ME", "10% or more"], recall["CO", "10% or more"]) > 0.9


def test_the_landscape():
    cohort = with_odds(0, [1] * 4)
    calls = cohort.calls.copy()
    calls[200:, 0], calls[:, 1] = 0, np.arange(800) % 4 == 0
    loads, mu, sigma = landscape.events_per_sample(cohort)
    load = cohort.calls.sum(axis=1)
    shape, _, scale = stats.lognorm.fit(load[load > 0], floc=0)
    assert (mu, sigma) == pytest.approx((np.log(scale), shape))
    assert loads["samples"] @ loads["events"] == load.sum()
    entropy = landscape.event_entropy(cohort.with_calls(calls), 0, ONE)
    assert entropy["entropy"][:2].tolist() == [0, 2]
    assert entropy["expected_entropy"][:2].between(1.85, 2).all()
    both = landscape.mutations_against_copy_number(mixed())
    assert both["samples"] @ both["copy_number_events"] == (mixed().calls[:, 16:] == 1).sum()


def test_subsamples_keep_the_composition():
    cohort = mixed()
    for size in (33, 200, 400):
        part = subsample(cohort, size, np.random.default_rng(size)).samples
        assert part.index.nunique() == size
        assert (
            part["tumor_type"].value_counts() - cohort.samples["tumor_type"].value_counts() * size / 400
        ).abs().max() < 1


def test_each_change_is_what_it_says():
    cohort, parameters = mixed(), RobustnessParameters(call_percents=(20,), event_percents=(25,))
    (same, _), (more, _), (fewer, _), (less, gone), (other, new) = (perturbed(cohort, parameters, n) for n in range(5))
    carriers = (cohort.calls == 1).sum(axis=0)
    assert (same.calls == cohort.calls).all()
    assert np.abs((more.calls > cohort.calls).sum(axis=0) - 0.2 * carriers).max() < 1
    assert np.abs((fewer.calls < cohort.calls).sum(axis=0) - 0.2 * carriers).max() < 1
    assert (less.events.index == cohort.events.index[~gone]).all()
    assert gone.sum() == new.sum() == 6
    assert ((other.calls == 1).sum(axis=0) == carriers).all()
    assert ((other.calls != cohort.calls).any(axis=0) == new).all()
    assert all(((copy.calls < 0) == (cohort.calls < 0)).all() for copy in (more, fewer, other))


def test_events_match_by_class_and_gene():
    def events(*rows):
        return pd.DataFrame(rows, columns=["event", "class", "genes"]).set_index("event")

    one = events(
        *(("MUT.KRAS", "MUT", ""), ("MLL2", "MUT", ""), ("TP53", "MUT", ""), ("AMP.8q24", "AMP", "MYC,PVT1")),
        *(("EGFR", "AMP", ""), ("f1", "FUSION", "EML4,ALK")),
    )
    other = events(
        *(("KRAS", "MUT", ""), ("KMT2D", "MUT", ""), ("TP53.a", "MUT", "TP53"), ("TP53.b", "MUT", "TP53")),
        *(("MYC gain", "GAIN", "MYC"), ("EGFR", "MUT", ""), ("f2", "FUSION", "NPM1,ALK")),
    )
    matched = matched_events(one, other).set_index("event")["other_event"].to_dict()
    assert matched == {"MUT.KRAS": "KRAS", "MLL2": "KMT2D", "AMP.8q24": "MYC gain"}
