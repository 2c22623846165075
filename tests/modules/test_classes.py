import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from oncoweave.core.errors import InputError
from oncoweave.core.formats.cohort_folder import read_cohort
from oncoweave.modules.classes import chance
from tests.modules.planted import cohort_of, planted_classes, shuffled
from tests.modules.running import classes


@pytest.fixture(scope="module")
def planted():
    calls, truth = planted_classes(0, sizes=(150, 140, 130, 120), penetrance=0.8)
    cohort = cohort_of(calls, ["MUT"] * 16 + ["AMP"] * 8 + ["METH"] * 8 + ["MUT"] * 40)
    return cohort, truth, classes(cohort, robustness=True)


def test_planted_classes_are_recovered_and_named(planted):
    _, truth, found = planted
    assert adjusted_rand_score(truth, found.classes["class"]) > 0.95
    assert found.tree["class"].tolist() == ["all", "Ma", "Mb", "C", "X"]
    assert found.tree["significant"].tolist() == [True, False, False, False, False]
    enriched = found.class_determinants.query("enriched").groupby("class")["event"].agg(set)
    for at, name in enumerate(["Ma", "Mb", "C", "X"]):
        assert enriched[name] == {f"G{event:04}" for event in range(8 * at, 8 * at + 8)}


def test_subclasses_are_found_below_their_class():
    calls, truth = planted_classes(1, sizes=(140, 100, 120, 60), signature=5, background=10)
    broad = np.repeat(np.stack([truth < 2, truth >= 2], axis=1), 10, axis=1)
    found = classes(cohort_of(np.hstack([calls, broad]), ["MUT"] * 40 + ["DEL"] * 10))
    assert dict(zip(found.tree["class"], found.tree["parent"], strict=True)) == {
        "all": "", "M": "all", "M1": "M", "M2": "M", "C": "all", "C1": "C", "C2": "C",
    }  # fmt: skip
    assert adjusted_rand_score(truth, found.classes["class"]) > 0.95


def test_the_finding_quotes_the_shuffles_and_no_p_value_beyond_their_reach(planted):
    root = planted[2].tree.iloc[0]
    assert root["modularity"] > root["shuffled_max"] > root["shuffled_modularity"]
    assert planted[2].findings[0].endswith(f"at most {root['shuffled_max']:.3f} in 10 shuffled matrices.")


def test_a_group_below_the_least_size_stays_with_its_parent():
    calls, truth = planted_classes(2, sizes=(100, 100, 25), signature=12, noise=0.01)
    found = classes(cohort_of(calls))
    assert set(found.classes["class"][truth == 2]) == {"all"}
    assert found.tree["own_samples"].tolist() == [25, 100, 100]


def test_threads_change_nothing(planted):
    assert classes(planted[0], robustness=True, threads=3).files == planted[2].files


def test_planted_classes_are_robust_and_random_ones_are_not(planted):
    levels = planted[2].level_robustness
    assert levels["removed"].tolist() == [0.05, 0.2, 0.5]
    assert (levels["jaccard"] > 0.9).all()
    assert levels["random_jaccard"].between(0.1, 0.25).all()


@pytest.mark.parametrize("seed", range(5))
def test_noise_has_no_classes_although_the_search_finds_some(planted, seed):
    noise = shuffled(planted[0], seed)
    found = classes(noise)
    assert found.tree["outcome"].tolist() == ["no better than shuffles"]
    assert "chance can explain" in found.findings[0]
    if not seed:
        for unguarded in (classes(noise, permutations=0), classes(noise, flat=True)):
            assert len(unguarded.tree) > 1
            assert not unguarded.tree["significant"].any()
            assert unguarded.ledger.sentences("warning")


def test_shuffles_of_a_subsample_keep_both_verdicts(planted, monkeypatch):
    monkeypatch.setattr(chance, "_MOST_SAMPLES", 200)
    assert len(classes(planted[0]).tree) == 5
    assert len(classes(shuffled(planted[0], 0)).tree) == 1


@pytest.mark.parametrize("small_panel", [0.17, 0.5])
def test_a_panel_is_no_class(small_panel):
    random = np.random.default_rng(3)
    calls = (random.random((1000, 60)) < 0.3).astype(np.int8)
    calls[random.random(1000) < small_panel, 20:] = -1
    found = classes(cohort_of(calls), min_modularity=0)
    assert len(found.tree) == 1
    assert bool(found.ledger.sentences("warning")) == (small_panel == 0.5)
    assert len(classes(cohort_of(np.maximum(calls, 0)), min_modularity=0).tree) > 1


def test_scattered_na_cells_hide_no_class_and_count_for_nothing(planted):
    cohort, truth, _ = planted
    calls = np.where(np.random.default_rng(4).random(cohort.calls.shape) < 0.1, np.int8(-1), cohort.calls)
    found = classes(cohort.with_calls(calls))
    labels = found.classes["class"]
    assert adjusted_rand_score(truth, labels) > 0.95
    tables = [pd.crosstab(labels[column >= 0], column[column >= 0]) for column in calls.T]
    fisher = []
    for table in tables:
        highest = table.loc[(table[1] / table.sum(axis=1)).drop("all", errors="ignore").idxmax()]
        fisher.append(stats.fisher_exact([table.sum() - highest, highest], alternative="greater").pvalue)
    chi_square = [stats.chi2_contingency(table, correction=False).pvalue for table in tables]
    rows = found.class_determinants.query("enriched")
    events = cohort.events.index.get_indexer(rows["event"])
    assert len(rows) == 32
    np.testing.assert_allclose(rows["q_value"], stats.false_discovery_control(fisher)[events], rtol=1e-8)
    np.testing.assert_allclose(rows["chi_square_q_value"], stats.false_discovery_control(chi_square)[events], rtol=1e-8)


@pytest.mark.parametrize(
    ("calls", "why"),
    [
        (np.eye(5), "the cohort has 5 samples"),
        (np.zeros((50, 4)), "fewer than two events"),
        (np.full((50, 4), -1), "fewer than two events"),
        (np.ones((50, 4)), "modularity 0.000"),
        (np.eye(50), "no group of the best split reaches 30"),
    ],
)
def test_a_cohort_without_classes_says_why(calls, why):
    found = classes(cohort_of(calls), robustness=True)
    assert set(found.classes["class"]) == {"all"}
    assert found.class_determinants.empty
    assert why in found.findings[0]


def test_new_samples_join_the_classes_of_their_kind(planted):
    _, truth, found = planted
    names = found.classes.groupby(truth)["class"].agg(lambda labels: labels.mode()[0]).to_numpy()
    calls, new_truth = planted_classes(9, sizes=(10, 10, 10, 10), penetrance=0.8)
    calls[0], calls[1, :30] = 0, -1
    assigned = classes(cohort_of(calls).select(events=np.arange(2, 72)), tree=found.class_model)
    assert assigned.classes["class"].tolist() == ["all", "all", *names[new_truth[2:]]]
    assert [entry.item for entry in assigned.ledger.entries if entry.action == "untested"] == ["G0000", "G0001"]
    assert classes(cohort_of(calls[2:3]), tree=found.class_model).classes["class"][0] == names[new_truth[2]]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: model.assign(event="X" + model["event"]), "Name events as in"),
        (lambda model: model.drop(index=5), "does not fit"),
        (lambda model: model.assign(parent=model["class"]), "line 2: the row does not fit"),
        (lambda model: model.assign(count=np.nan), "does not fit"),
        (lambda model: model.iloc[:0], "found no classes"),
        (lambda model: model[["class", "parent"]], "this is no class_model.tsv"),
    ],
)
def test_a_tree_that_cannot_serve_is_refused(planted, damage, message):
    with pytest.raises(InputError, match=message):
        classes(planted[0], tree=damage(planted[2].class_model))


def test_pancan_has_mutation_and_copy_number_classes(data):
    cohort = read_cohort(data / "cohorts/pancan")
    found = classes(cohort, max_depth=1)
    loads = found.classes.groupby("top_class")[["mutations", "copy_number_events"]].mean()
    assert loads.loc["Ma", "mutations"] > 2 * loads.loc["Ma", "copy_number_events"]
    assert loads.loc["Ca", "copy_number_events"] > 2 * loads.loc["Ca", "mutations"]
    assert found.tree.set_index("class")["size"][["Ma", "Ca"]].min() > 1000
    assert (classes(cohort, tree=found.class_model).classes["class"] == found.classes["class"]).mean() > 0.99


def test_msk_impact_classes_do_not_follow_the_panel(data):
    cohort = read_cohort(data / "cohorts/msk_impact")
    labels = classes(cohort).classes["class"]
    assert adjusted_mutual_info_score(labels, cohort.samples["panel"]) < 0.005
    assert adjusted_mutual_info_score(labels, cohort.samples["tumor_type"]) > 0.1
