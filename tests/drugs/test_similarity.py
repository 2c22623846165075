import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import matthews_corrcoef

from oncoweave.drugs.binarization import find_threshold
from oncoweave.drugs.shuffled import moves_within, shuffled_q_values
from oncoweave.drugs.similarity import matthews, rank_statistics, shuffle_p_values, similarities_of
from oncoweave.drugs.similarity_tables import compare_similarity
from tests.drugs import plain
from tests.drugs.support import SERIAL, motifs_from


def normal(mean, spread, size):
    return stats.norm.ppf((np.arange(size) + 0.5) / size, mean, spread)


def threshold_of(values, bandwidth=0.5, error=np.nan):
    return find_threshold(values, np.full(len(values), error), bandwidth)


@pytest.mark.parametrize(("mean", "spread", "bandwidth"), [(2, 1.2, 0.5), (0.9, 0.03, None)])
def test_one_normal_population_is_cut_at_its_fifth_percentile(mean, spread, bandwidth):
    found = threshold_of(normal(mean, spread, 2000), bandwidth)
    assert found.theta_from == "smallest value"
    assert found.threshold == pytest.approx(stats.norm.ppf(0.05, mean, spread), abs=0.01 * spread)


@pytest.mark.parametrize(("sensitive_mean", "origin"), [(-3, "minimum"), (0.1, "shoulder")])
def test_theta_is_where_the_true_density_has_its_minimum_or_shoulder(sensitive_mean, origin):
    found = threshold_of(np.r_[normal(3, 0.8, 1600), normal(sensitive_mean, 1, 400)])
    grid = np.linspace(sensitive_mean, 4, 20_001)
    density = 4 * stats.norm.pdf(grid, 3, np.hypot(0.8, 0.5)) + stats.norm.pdf(grid, sensitive_mean, np.hypot(1, 0.5))
    assert found.theta_from == origin
    mode, theta = density.argmax(), (density if origin == "minimum" else np.diff(density))[: (grid < 2).sum()].argmin()
    mass = 4 * stats.norm.cdf(grid, 3, 0.8) + stats.norm.cdf(grid, sensitive_mean, 1)
    spread = (grid[mode] - np.interp(mass[[theta, mode]].mean(), mass, grid)) / stats.norm.ppf(0.75)
    expected = (grid[mode], grid[theta], stats.norm.ppf(0.05, grid[mode], spread))
    assert (found.mode, found.theta, found.threshold) == pytest.approx(expected, abs=0.02)


def test_errors_widen_the_kernel_and_wild_values_do_no_harm():
    values = np.r_[normal(3, 0.8, 800), normal(-1, 0.7, 200)]
    assert threshold_of(values, 0.5, error=1.2).theta == pytest.approx(threshold_of(values, 1.3).theta)
    assert threshold_of(np.r_[values, 1e6]).threshold == pytest.approx(threshold_of(values).threshold, abs=0.01)
    assert np.isnan([threshold_of(each).threshold for each in (values[:9], np.ones(50))]).all()


def random_calls(rng, lines, drugs):
    calls = (rng.random((lines, drugs)) < rng.uniform(0, 0.5, (lines, 1))).astype(float)
    calls[rng.random(calls.shape) < rng.uniform(0, 0.6, (lines, 1))] = np.nan
    return calls


@pytest.mark.filterwarnings("ignore:A single label")
def test_matthews_equals_scikit_learn():
    calls = random_calls(np.random.default_rng(0), 16, 24)
    calls[0] = 0
    found = matthews(calls)
    assert np.isnan(found).any()
    for one, other in zip(*np.triu_indices(16, 1), strict=True):
        shared = ~np.isnan(calls[one] + calls[other])
        expected = matthews_corrcoef(calls[one, shared], calls[other, shared]) if shared.sum() >= 10 else np.nan
        np.testing.assert_allclose(found[one, other], expected, atol=1e-12)


def test_statistics_equal_scipys_rank_sums_also_after_shuffles():
    rng = np.random.default_rng(1)
    calls, types, groups = random_calls(rng, 70, 30), rng.integers(-1, 3, 70), rng.integers(-1, 3, (3, 70), np.int8)
    found = rank_statistics(similarities_of(calls, types), groups, 4, 9, SERIAL)
    moves = [np.arange(70), *moves_within(types, 4, 9, "drug similarity")]
    assert all((types[each] == types).all() for each in moves)
    rounded = np.rint((matthews(calls) + 1) * 1000)
    for pair, group in enumerate(groups):
        for shuffle, move in enumerate(moves):
            expected = plain.similarity_statistics(rounded, types, group[np.argsort(move)])
            np.testing.assert_allclose(found[:, pair, shuffle], expected, rtol=1e-12)


def test_a_shared_profile_is_found_and_a_shared_tissue_is_not():
    rng = np.random.default_rng(2)
    types = pd.Series(np.repeat(list("abcd"), 50))
    chance = np.full((200, 60), 0.1)
    chance[:50, :15] = chance[60::12, 30:45] = 0.8
    sides = np.zeros((3, 200), np.int8)
    sides[0], sides[1, 60::12], sides[2, :12] = 1, 1, 1
    calls = (rng.random(chance.shape) < chance).astype(float)
    found = compare_similarity(motifs_from(sides, [(0, 1), (0, 2)]), calls, types, 199, 0, SERIAL)
    planted, tissue = found.pairs.sort_values("event_2").itertuples()
    assert planted.single_p_value == planted.same_type_p_value == 1 / 200
    assert tissue.single_auc > 0.8  # a rank-sum test would call this
    assert min(tissue.single_p_value, tissue.same_type_p_value) > 0.05
    assert found.overall["n_significant"].tolist() == [1, 1]


def test_p_values_and_q_values_from_shuffles():
    np.testing.assert_array_equal(shuffle_p_values(np.array([[3, 1, 3, np.nan, 2]])), [[0.5, 1, 0.5, np.nan, 0.75]])
    null = [np.array([0.015, 0.025]), np.array([0.5, 0.03])]
    found = shuffled_q_values(np.array([0.03, 0.015 / 4, 0.02]), null, 10, 0.5)
    np.testing.assert_allclose(found, [4 / 10 / 3, 0.5 / 10, 2 / 10 / 2])
    np.testing.assert_allclose(
        shuffled_q_values(np.array([0.014, 0.015 / 1e4]), null, 1, 0.5), [0.483, 0.01], atol=1e-4
    )
