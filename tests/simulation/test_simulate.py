import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from oncoweave.core.errors import InputError
from oncoweave.core.formats.cohort_folder import read_cohort
from oncoweave.core.random import stream
from oncoweave.simulation.fitting import event_frequencies
from oncoweave.simulation.growth import new_history
from oncoweave.simulation.network import random_network, read_edges
from oncoweave.simulation.tumor import grow_tumor
from tests.simulation.exact import plain_model
from tests.simulation.jobs import run_simulate, table

QUICK = {"advantage": 0.05, "driver_rate": 0.01, "final_size": 1e6, "sampled_cells": 200}


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    return run_simulate(tmp_path_factory.mktemp("default") / "out", maf=True)


@pytest.mark.parametrize("network", ["none", "sparse", "dense"])
def test_defaults_are_realistic(default, tmp_path, network):
    job = default if network == "sparse" else run_simulate(tmp_path / "out", network=network, tumors=600)
    calls = read_cohort(job.out).calls
    assert 4 <= calls.sum(axis=1).mean() <= 8
    assert 0.2 <= calls.mean(axis=0).max() <= 0.4


def test_tables_agree(default):
    cohort, maf = read_cohort(default.out), table(default, "simulated.maf.gz")
    carried = cohort.gam.stack().loc[lambda calls: calls == 1].index
    drivers = table(default, "simulated_drivers.tsv")
    assert set(carried) == set(zip(drivers["sample"], drivers["event"], strict=True))
    assert set(carried) == set(maf.query("driver").set_index(["Tumor_Sample_Barcode", "Hugo_Symbol"]).index)
    assert maf.groupby("Tumor_Sample_Barcode").size().tolist() == cohort.samples["burden"].tolist()
    assert not maf.query("not driver")["Hugo_Symbol"].isin(cohort.events.index).any()
    assert (drivers.groupby("sample").cumcount() + 1 == drivers["order"]).all()
    assert (drivers.groupby("sample")["cell_fraction"].diff().dropna() <= 0).all()
    events = table(default, "simulated_events.tsv").set_index("event")
    pd.testing.assert_series_equal(events["frequency"], event_frequencies(cohort)[events.index], check_names=False)


def test_passengers_follow_the_clock(default):
    """The largest clone's cells share an ancestor soon after its last driver."""
    waited = table(default, "simulated_drivers.tsv").groupby("sample")["generation"].max().mean()
    assert 1 < table(default, "simulated_tumors.tsv")["passengers"].mean() / (0.016 * waited) < 1.1


def test_example_clones_end_at_the_size_that_sequencing_shows(default):
    tumors, drivers = table(default, "simulated_tumors.tsv"), table(default, "simulated_drivers.tsv")
    examples = table(default, "clone_sizes.tsv").groupby("sample")
    for (sample, curves), tumor in zip(examples, tumors.head(3).itertuples(), strict=True):
        own = curves.query("reported")
        assert own["clone"].unique().tolist() == drivers.loc[drivers["sample"] == sample, "event"].tolist()
        whole, last = curves.query("clone == 'all'").set_index("generation")["cells"], own.iloc[-1]
        assert whole[tumor.generations] >= 1e9
        assert 0.5 < last["cells"] / whole[last["generation"]] / tumor.largest_clone_fraction < 2


def test_bytes_do_not_depend_on_shards_or_threads(tmp_path):
    whole = run_simulate(tmp_path / "a", tumors=1100, maf=True, **QUICK)
    split = run_simulate(tmp_path / "b", (1, 37, 1030), threads=3, tumors=1100, maf=True, **QUICK)
    files = list(whole.out.iterdir())
    assert len(files) == 9
    for file in files:
        assert file.read_bytes() == (split.out / file.name).read_bytes(), file.name
    fewer = table(run_simulate(tmp_path / "c", tumors=50, **QUICK), "simulated_tumors.tsv")
    pd.testing.assert_frame_equal(fewer, table(whole, "simulated_tumors.tsv").head(50))
    assert not fewer.equals(table(run_simulate(tmp_path / "d", tumors=50, seed=1, **QUICK), "simulated_tumors.tsv"))


def test_memory_is_flat(tmp_path):
    def peak(tumors):
        tracemalloc.start()
        try:
            run_simulate(tmp_path / str(tumors), tumors=tumors, advantage=0.3, final_size=50, maf=True)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    assert peak(5200) - peak(2100) < 150_000


def test_cell_fraction(tmp_path):
    clonal, half, tenth = (
        table(run_simulate(tmp_path / str(at), tumors=100, cell_fraction=at, **QUICK), "simulated_drivers.tsv")
        for at in (1, 0.5, 0.1)
    )
    assert 100 <= len(clonal) < len(half) < len(tenth)
    columns = ["sample", "order", "generation", "cell_fraction"]
    pd.testing.assert_frame_equal(half[columns], tenth.query("cell_fraction >= 0.5")[columns].reset_index(drop=True))


def test_genes_are_drawn_with_the_stated_chances():
    rates, factor = np.array([0.4, 0.3, 0.2, 0.1]), 3.0
    signs = np.array([[0, 1, -1, 0], [1, 0, -1, 0], [-1, -1, 0, 1], [0, 0, 1, 0]], np.int8)
    model = plain_model(rates=rates, signs=signs, factor=factor, advantage=0.1, driver_rate=0.1, final_size=1e6)
    rng, history = stream(1, "test"), new_history()
    drawn = [tuple(genes[:3]) for _ in range(4000) if len(genes := grow_tumor(model, rng, history).genes) >= 3]
    chances = {}
    for order in itertools.permutations(range(4), 3):
        chances[order] = 1
        for at, gene in enumerate(order):
            weights = rates * factor ** signs[list(order[:at])].sum(axis=0)
            weights[list(order[:at])] = 0
            chances[order] *= weights[gene] / weights.sum()
    counts = [drawn.count(order) for order in chances]
    assert stats.chisquare(counts, len(drawn) * np.array(list(chances.values()))).pvalue > 0.001


def test_networks():
    sparse, dense = random_network("sparse", 500, 1), random_network("dense", 500, 1)
    assert not random_network("none", 500, 1).any()
    assert (np.abs(sparse).sum(axis=0) == 2).all()
    assert 200 < (sparse > 0).sum() / 2 < 300
    assert (sparse == sparse.T).all()
    communities = np.unique(dense >= 0, axis=0)
    assert sorted(communities.sum(axis=1)) == [83, 83, 83, 83, 84, 84]
    assert (communities.sum(axis=0) == 1).all()
    assert (dense == 0).sum() == 500


def test_own_network(tmp_path):
    (file := tmp_path / "edges.csv").write_text("Gene 1,Gene 2,Sign\nKRAS,EGFR,-1\nKRAS,STK11,+\nEGFR,KRAS,ME\n")
    job = run_simulate(tmp_path / "out", files={"network_file": file}, tumors=1500, **QUICK)
    assert table(job, "truth.tsv").to_numpy().tolist() == [["EGFR", "KRAS", -1], ["KRAS", "STK11", 1]]
    given_kras = table(job, "gam.tsv.gz").groupby("KRAS")[["EGFR", "STK11"]].mean()
    assert given_kras.loc[1, "EGFR"] < given_kras.loc[0, "EGFR"] / 4
    assert given_kras.loc[1, "STK11"] > given_kras.loc[0, "STK11"] * 4
    assert "commonest drivers" in job.ledger.sentences("assumed")[0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A\tA\t1", "line 2.*itself"),
        ("A\tB\t0.5", "line 2, column 'sign'.*no sign"),
        ("A\tB\t1\nC\ta\t1", "line 3.*another case"),
        ("A\t\t1", "line 2.*no name"),
        ("A\tB\t1\nB\tA\t-1", "line 3.*both signs"),
        ("DRV0001\tDRV9999\t1", "DRV9999.*not among"),
    ],
)
def test_bad_network(tmp_path, rows, message):
    (file := tmp_path / "edges.tsv").write_text(f"event_1\tevent_2\tsign\n{rows}\n")
    with pytest.raises(InputError, match=message):
        run_simulate(tmp_path / "out", files={"network_file": file})


@pytest.mark.parametrize("network", ["none", "sparse"])
def test_truth_serves_as_a_network(tmp_path, network):
    first = run_simulate(tmp_path / "a", network=network, tumors=50, **QUICK)
    again = run_simulate(tmp_path / "b", files={"network_file": first.out / "truth.tsv"}, tumors=50, **QUICK)
    assert len(read_edges(first.out / "truth.tsv")) == {"none": 0, "sparse": 500}[network]
    assert (first.out / "gam.tsv.gz").read_bytes() == (again.out / "gam.tsv.gz").read_bytes()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"advantage": 0}, "no tumor can grow"),
        ({"advantage": 1e-4, "driver_rate": 0, "final_size": 1e14}, "too slowly"),
        ({"driver_rate": 0.1, "final_size": 1e14}, "more clones than can be followed"),
        ({"advantage": 1e-4, "driver_rate": 0.1}, "more clones than can be followed"),
        ({"total_genes": 100}, "500 are selectable"),
    ],
)
def test_impossible_parameters(tmp_path, values, message):
    with pytest.raises(InputError, match=message):
        run_simulate(tmp_path / "out", **values)


def test_fit_to_a_real_cohort(data, tmp_path):
    files = {"fit": data / "cohorts" / "luad"}
    job = run_simulate(tmp_path / "out", files=files, network="none", tumors=3000, advantage=0.02, final_size=1e12)
    events = table(job, "simulated_events.tsv")
    real = events["real_frequency"]
    assert events["event"][0] == "MUT.TP53"
    assert events["frequency"].sum() == pytest.approx(real.sum(), rel=0.04)
    z = (events["frequency"] - real) / np.sqrt(real * (1 - real) / 3000)
    assert z.std() < 1.15
    assert z[:10].abs().max() < 3.5
    assert not job.ledger.sentences("warning")


def test_a_fit_that_falls_short_says_so(data, tmp_path):
    job = run_simulate(tmp_path / "out", files={"fit": data / "cohorts" / "luad"}, tumors=100, **QUICK)
    assert "only in proportion" in job.ledger.sentences("warning")[0]
