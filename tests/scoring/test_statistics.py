import numpy as np
import pandas as pd
import pytest
from scipy import stats

from oncoweave.core.random import stream
from oncoweave.core.shuffle.chain import BURN_IN_SWEEPS, SWEEPS_BETWEEN_DRAWS, Chain
from oncoweave.scoring.analysis import score_cohort
from oncoweave.scoring.effect import paper_motifs
from oncoweave.scoring.histograms import Histograms
from oncoweave.scoring.parameters import ScoreParameters
from oncoweave.scoring.significance import ranks_of
from tests.scoring import cohorts, plain

KEYS = ["event_1", "event_2"]


def shuffled_matrices(design, chains):
    for index in range(chains):
        chain = Chain(design.shuffler, stream(design.parameters.seed, "scoring chain", index))
        chain.advance(BURN_IN_SWEEPS)
        for _ in range(100):
            chain.advance(SWEEPS_BETWEEN_DRAWS)
            yield chain.calls()


@pytest.mark.parametrize(("seed", "paper_null"), [(0, False), (1, True)])
def test_every_column_agrees_with_the_plain_version(seed, paper_null):
    scores = score_cohort(cohorts.mixed(seed), ScoreParameters(permutations=350, paper_null=paper_null))
    expected = plain.pair_table(scores.design.cohort, shuffled_matrices(scores.design, 4))
    assert expected[["significant", "paper_motif", "same_gene"]].any().all()
    found = scores.pairs.sort_values(KEYS, ignore_index=True)
    assert (found.pop("burden_check") == "").all()
    pd.testing.assert_frame_equal(found, expected[found.columns], check_dtype=False, rtol=1e-9, atol=1e-12)


def test_rows_are_sorted_and_histograms_follow_them():
    scores = score_cohort(cohorts.mixed(), ScoreParameters(permutations=1000))
    pairs = scores.pairs
    deviation = ((pairs["overlap"] - pairs["expected_overlap"]) / pairs["overlap_sd"]).abs().fillna(0)
    keys = list(zip(pairs["q_value"], -deviation, strict=True))
    assert keys == sorted(keys)
    assert np.array_equal(scores.histograms.moments()[0], pairs["expected_overlap"])
    top = pairs[:2][[*KEYS, "direction"]].to_numpy().tolist()
    assert sorted(top) == [["e0000", "e0001", "ME"], ["e0002", "e0003", "CO"]]


def test_the_null_of_two_classes_is_hypergeometric():
    """Each sample has one of two mutations and one of two fusions, so the classes are matched at random."""
    mutated, fused = np.arange(60) < 20, np.arange(60) % 4 == 0
    cohort = cohorts.cohort_of(np.c_[mutated, ~mutated, fused, ~fused], {"class": ["MUT", "MUT", "FUSION", "FUSION"]})
    overlaps, counts = score_cohort(cohort, only=[("e0000", "e0002")]).histograms[0]
    assert np.abs(np.cumsum(counts) / 10_000 - stats.hypergeom.cdf(overlaps, 60, 20, 15)).max() < 0.015


def ranks_from(values, repeats):
    """`values` is pairs by pooled overlaps, the observed one first."""
    pooled = Histograms.of_values(len(values), np.repeat(np.arange(len(values)), values.shape[1]), values.ravel())
    return ranks_of(pooled, values[:, 0].copy(), repeats)


@pytest.mark.parametrize(
    ("true_rows", "true_repeats", "null_repeats", "most_false"),
    [(30, 30, 1, 0.4), (9, 1, 30, 1.4)],
    ids=["a repeated finding buys no false mutation pairs", "true mutation pairs buy no false segment rows"],
)
def test_false_calls_are_bounded_by_rows_and_by_findings(true_rows, true_repeats, null_repeats, most_false):
    """One finding allows about 0.2 false calls, and nine allow 1.1. One count alone would give 3, or 30."""
    values = np.random.default_rng(0).binomial(400, 0.25, (1000, 401))
    repeats = np.where(np.arange(1000) < true_rows, true_repeats, null_repeats)
    false = []
    for _ in range(100):
        values[true_rows:] = np.roll(values[true_rows:], 1, axis=1)
        values[:true_rows, 0] = 180
        called = ranks_from(values, repeats).q_values() <= 0.1
        assert called[:true_rows].all()
        false.append(called[true_rows:].sum())
    assert np.mean(false) < most_false


def test_a_listed_pair_is_not_charged_for_neighbors_that_were_not_tested():
    """A list with one of a chromosome's deletions repeats nothing, so the best q-value is near Bonferroni's."""
    random = np.random.default_rng(0)
    calls = random.random((600, 41)) < np.repeat([0.3, 0.02], [12, 29])
    calls[:, 11] |= calls[:, 0] & (random.random(600) < 0.25)
    cohort = cohorts.cohort_of(calls, {"class": ["MUT"] * 11 + ["DEL"] * 30, "chromosome": [""] * 11 + ["1"] * 30})
    listed = [("e0000", "e0011"), *((f"e{at:04}", f"e{at + 1:04}") for at in range(1, 10))]
    best = score_cohort(cohort, ScoreParameters(permutations=3000), only=listed).pairs.nsmallest(1, "p_value").iloc[0]
    assert best["event_2"] == "e0011"
    assert 0.001 < best["p_value"] < 0.01
    assert best["q_value"] == pytest.approx(len(listed) * best["p_value"], rel=0.6)


def test_the_null_is_what_each_pooled_cohort_would_show_if_it_were_the_observed_one():
    random = np.random.default_rng(0)
    chance = random.choice([0, 0.001, 0.01, 0.3, 0.99, 1], (200, 1))
    values, repeats = random.binomial(random.integers(60, size=(200, 1)), chance, (200, 101)), np.tile([1, 12], 100)
    each = [ranks_from(np.roll(values, shift, axis=1), repeats) for shift in range(101)]
    observed = pd.DataFrame(np.hstack([ranks.weights() for ranks in each]).T / 101)
    pd.testing.assert_frame_equal(
        observed.groupby(np.concatenate([ranks.places() for ranks in each])).sum(),
        pd.DataFrame(each[0].null_weights.T).groupby(each[0].null_place).sum(),
    )


def test_a_lone_extreme_pair_outranks_the_extremes_of_many_null_pairs():
    values = np.random.default_rng(0).binomial(40, 0.25, (3000, 201))
    values[0, 0] = 32
    ranks = ranks_from(values, np.ones(3000, np.int64))
    p_value, q_value = ranks.p_value, ranks.q_values()
    assert (p_value == p_value[0]).sum() > 5
    assert p_value[0] == 2 / 201
    assert q_value[0] == pytest.approx(1 / 201)
    assert q_value[1:].min() > q_value[0]
    assert np.median(q_value[p_value == p_value[0]]) > 0.5


def test_no_paper_motif_unless_a_pair_passes_the_papers_test():
    scores = np.array([0.5, 0.1, 0.2, np.nan])
    assert not paper_motifs(scores, np.array([0.2, 0.5, 0.9, 1]), 0.1).any()
    assert paper_motifs(scores, np.array([0.05, 0.5, 0.9, 1]), 0.1).tolist() == [True, False, True, False]
