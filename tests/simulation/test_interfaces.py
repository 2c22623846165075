"""The command line, Python, gRPC and the run file, and the experiment that they share."""

from pathlib import Path

import pandas as pd
import pytest
import yaml

import oncoweave
from oncoweave.workflow.demo import simulation as demo
from oncoweave.workflow.plan import plan
from oncoweave.workflow.run_file import read_run_file
from tests.support import cli, published

EXPERIMENT = Path(__file__).parents[2] / "pipelines" / "runs" / "conditional-selection.yaml"


def tables(folder):
    return {name: content for name, content in published(folder).items() if name != "run.json"}


def test_every_interface_gives_the_same_cohort(server, tmp_path):
    said = cli("simulate", "--network", "dense", "--tumors", 60, "--seed", 4, "--maf", "--shards", 3, "--out", tmp_path)
    assert "Simulated 60 tumors" in said.out
    for caller in (oncoweave, oncoweave.Client(server)):
        result = caller.simulate(network="dense", tumors=60, seed=4, maf=True)
        assert tables(result.folder) == tables(tmp_path)
    assert result.cohort.calls.shape == (60, 500)
    assert result.truth.columns.tolist() == ["event_1", "event_2", "sign"]
    assert result.simulated_tumors["drivers"].sum() == result.cohort.calls.sum()


def test_the_maf_gives_back_the_matrix():
    simulated = oncoweave.simulate(tumors=80, maf=True)
    built = oncoweave.build_gam(simulated.folder / "simulated.maf.gz", genes="all", variants="nonsilent").cohort.gam
    expected = simulated.cohort.gam.loc[:, lambda gam: gam.any()]
    pd.testing.assert_frame_equal(built.loc[:, built.columns.str.startswith("DRV")], expected)


def test_bad_parameters_leave_nothing(tmp_path):
    assert "no tumor can grow" in cli("simulate", "--advantage", 0, "--out", tmp_path, status=2).err
    assert "more clones" in cli("simulate", "--driver-rate", 0.1, "--out", tmp_path, status=2).err
    assert not published(tmp_path)


def test_the_papers_run_file_compares_every_cohort():
    nodes = {node.name: node for node in plan(read_run_file(EXPERIMENT))}
    labels = {f"{network}_{size}" for network in ("none", "sparse", "dense") for size in (500, 1000, 2000, 5000)}
    for name in ("pairs", "truth"):
        assert {made.label for made in nodes["experiment"].inputs[name]} == labels


def test_the_demo_recovers_its_network(tmp_path):
    (tmp_path / "run.yaml").write_text(yaml.safe_dump(demo.write(tmp_path, 0)))
    result = oncoweave.run(tmp_path / "run.yaml", out=tmp_path / "out")
    found = result.experiment_recovery.set_index("cohort")
    assert found.loc["simulated_none", "significant"] <= 1
    assert found.loc["simulated_sparse", "correct"] >= 10
    assert found.loc["simulated_sparse", "precision"] >= 0.8
    assert result.experiment_tails["ratio_low"].max() > 2
    figures = {Path(name).stem for name in published(tmp_path / "out") if name.endswith(".svg")}
    assert figures >= {"clone_sizes", "simulated_frequencies", "experiment_tails", "experiment_recovery"}


def write_pairs(path, tumors, rows):
    pairs = pd.DataFrame(rows, columns=["event_1", "event_2", "direction", "significant", "score", "support_2"])
    pairs.assign(n_samples=tumors, support_1=50).to_csv(path, sep="\t", index=False)
    return path


@pytest.fixture
def by_hand(tmp_path):
    (truth := tmp_path / "truth.tsv").write_text(
        "event_1\tevent_2\tsign\nB\tA\t1\nB\tC\t-1\nC\tD\t1\nD\tE\t1\nE\tF\t1\n"
    )
    rows = [
        ("A", "B", "CO", True, 0.5, 50),  # correct
        ("B", "C", "ME", True, 0.4, 5),  # correct, and rare
        ("C", "D", "ME", True, 0.3, 50),  # of the wrong sign
        ("A", "C", "CO", True, 0.2, 50),  # indirect
        ("A", "E", "CO", True, 0.1, 50),
        ("D", "E", "CO", False, None, 50),  # missed
    ]
    return write_pairs(tmp_path / "simulated.tsv", 1000, rows), truth


def test_experiment_counts_by_hand(by_hand, server, tmp_path):
    pairs, truth = by_hand
    real = write_pairs(tmp_path / "real.tsv", 900, [("X", "Y", "CO", True, 0.45, 9), ("X", "Z", "CO", False, 0.01, 9)])
    result = oncoweave.Client(server).evaluate_experiment(pairs={"mine": pairs, "real": real}, truth={"mine": truth})
    assert result.experiment_recovery.iloc[0].to_dict() == {
        "cohort": "mine",
        "series": "mine",
        "tumors": 1000,
        "edges": 5,
        "common_edges": 3,
        "significant": 5,
        "correct": 2,
        "correct_negative": 1,
        "indirect": 1,
        "precision": 0.4,
        "recall": 0.4,
        "common_recall": 1 / 3,
    }
    lowest = result.experiment_tails.iloc[0]
    assert lowest[["cohort", "reference", "threshold"]].tolist() == ["mine", "real", 0.3]
    assert lowest["ratio"] == pytest.approx((2 / 6) / (1 / 2))
    assert "differ in events per tumor" in result.warnings[0]


def test_cohorts_of_unlike_size_are_not_compared(by_hand, tmp_path):
    pairs, truth = by_hand
    real = write_pairs(tmp_path / "real.tsv", 200, [("X", "Y", "CO", True, 0.45, 9)])
    result = oncoweave.evaluate_experiment(pairs={"mine": pairs, "real": real}, truth={"mine": truth})
    assert result.experiment_tails.empty
    assert "about 200 tumors" in result.warnings[0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("Total", "", "", False, 1, 9), "no name"),
        (("A", "B", "CO", True, 1, 9), "earlier line"),
        (("B", "A", "CO", True, 1, 9), "earlier line"),
        (("A", "C", "none", True, 1, 9), "CO or ME"),
        (("A", "C", "up", True, 1, 9), "CO or ME"),
    ],
)
def test_bad_pairs(tmp_path, row, message):
    pairs = write_pairs(tmp_path / "pairs.tsv", 100, [("A", "B", "CO", True, 0.5, 50), row])
    with pytest.raises(oncoweave.InputError, match=f"line 3[:,] .*{message}"):
        oncoweave.evaluate_experiment(pairs={"mine": pairs})


def test_labels_must_match(by_hand, tmp_path):
    start = ("experiment", "--pairs", f"mine={by_hand[0]}", "--out", tmp_path / "out")
    assert "no pairs for 'other'" in cli(*start, "--truth", f"other={by_hand[1]}", status=2).err
    assert "no cohort is labelled 'other'" in cli(*start, "--against", "other", status=2).err


@pytest.mark.validation
def test_the_papers_experiment(data, tmp_path):
    run = yaml.safe_load(EXPERIMENT.read_text())
    run["runs"]["luad"] = {"input": str(data / "cohorts" / "luad")}
    (tmp_path / "run.yaml").write_text(yaml.safe_dump(run))
    result = oncoweave.run(tmp_path / "run.yaml", out=tmp_path / "out")
    found, tails = result.experiment_recovery.set_index("cohort"), result.experiment_tails
    print(found.to_string(), *result.findings, sep="\n")
    assert found.loc["sparse_5000", "precision"] >= 0.8
    assert found.loc["sparse_5000", "correct"] >= 10
    for size in (500, 1000, 2000, 5000):
        ratios = tails.query(f"reference == 'none_{size}' and reference_pairs_above >= 20")
        highest = ratios.groupby("cohort")["ratio"].max()
        print(highest.round(1).to_dict())
        assert highest[f"dense_{size}"] > highest[f"sparse_{size}"] > 1


@pytest.mark.validation
def test_cohorts_fitted_to_a_real_one(data):
    luad = data / "cohorts" / "luad"
    truth = {
        network: oncoweave.simulate(network=network, tumors=500, fit=luad) for network in ("none", "sparse", "dense")
    }
    pairs = {label: oncoweave.score(cohort) for label, cohort in {**truth, "luad": luad}.items()}
    tails = oncoweave.evaluate_experiment(pairs=pairs, truth=truth, against="none").experiment_tails
    ratios = tails.query("reference_pairs_above >= 20").groupby("cohort")
    print(ratios["ratio"].agg(["min", "max"]).to_string())
    lowest = ratios.first()  # the threshold with the most pairs above it
    assert lowest.loc["luad", "ratio_low"] < 1 < lowest.loc["luad", "ratio_high"]
    assert lowest.loc["dense", "ratio_low"] > 1


@pytest.mark.validation
def test_selection_alone_makes_no_pairs():
    calls = {}
    for seed, tumors in enumerate([1000] * 12 + [5000] * 3, start=1):
        pairs = oncoweave.score(oncoweave.simulate(network="none", tumors=tumors, seed=seed)).pairs
        calls.setdefault(tumors, []).append(int(pairs["significant"].sum()))
    print("Significant pairs without a network, by cohort size:", calls)
    assert all(sum(counts) <= len(counts) for counts in calls.values())
