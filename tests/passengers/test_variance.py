from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import binom

from oncoweave.core.formats.bundle import Intervals
from oncoweave.core.random import stream
from oncoweave.core.workers import Workers
from oncoweave.passengers.inputs.mutations import CATEGORIES
from oncoweave.passengers.nulls import domains
from oncoweave.passengers.nulls.draw import draw_null
from oncoweave.passengers.variance.reml import fit_reml
from oncoweave.passengers.variance.rotation import rotate
from oncoweave.passengers.variance.search import draw_swaps, search, swap_test
from oncoweave.passengers.variance.sites import Sites, find_sites, standardized
from oncoweave.passengers.variance.weak_drivers import find_weak_drivers
from oncoweave.workflow.demo.passengers import neutral_mutations
from tests.passengers.twins import describe, simulate_sites

WORKERS = Workers(1)


def mutations(*rows):
    return describe(pd.DataFrame(rows, columns=["patient", "site"]))


def by_category(sites):
    return {name: sites.columns(np.flatnonzero(sites.about["category"] == at)) for at, name in enumerate(CATEGORIES)}


def searched(components, has_driver, seed=0, swaps=199):
    swaps = draw_swaps(len(has_driver), swaps, np.random.default_rng(seed))
    return pd.DataFrame(search(components, has_driver, swaps, WORKERS).components).set_index("component")


def weak_drivers(sites, seed=0):
    random = np.random.default_rng(seed)
    return find_weak_drivers(sites, draw_swaps(sites.patients, 199, random), 5, random, WORKERS)


def test_a_site_needs_two_patients():
    tumors = mutations((0, 10), (0, 20), (1, 20), (0, 30), (2, 40), (2, 40), (1, 50))
    twins = mutations((0, 10), (1, 30), (0, 60), (2, 60))
    sites = find_sites(tumors, twins, 3)
    assert sites.about["site"].tolist() == [20, 30, 60]
    assert [np.flatnonzero(column).tolist() for column in sites.carriers.toarray().T] == [[0, 2], [0, 3], [1, 5]]
    assert sites.among(np.array([True, False, True])).about["site"].tolist() == [60]


def test_search_keeps_the_threshold_with_the_largest_component():
    sites = simulate_sites(2, planted=30, carried=0.05)
    has_driver = np.arange(100) % 3 == 0
    indicator = standardized(sparse.csc_array((np.repeat(has_driver, 2) * sites.labels)[:, None]))
    fits = {}
    for threshold in range(7):
        if len(chosen := np.flatnonzero(sites.about["impact"] >= threshold)) >= 5:
            fits[threshold] = fit_reml(rotate([indicator, standardized(sites.carriers[:, chosen])], sites.labels))
    best = max(fits, key=lambda threshold: fits[threshold].variances[1])
    row = searched({"passengers": sites}, has_driver).loc["passengers"]
    assert row["threshold"] == best
    assert (row["variance_explained"], row["standard_error"]) == pytest.approx(fits[best].share(1))
    assert row["liability_variance_explained"] == pytest.approx(row["variance_explained"] * np.pi / 2)
    assert row["variance_per_site"] * row["n_sites"] == pytest.approx(row["variance_explained"])


def test_swap_test_equals_refitting_every_swap():
    sites = simulate_sites(5, patients=40, sites=400_000)
    blocks = [standardized(sites.carriers[:, np.flatnonzero(sites.about["impact"] >= least)]) for least in (0, 1, 2)]
    swaps = draw_swaps(40, 49, np.random.default_rng(0))
    best = []
    for swapped in swaps.T:
        y = np.abs(sites.labels - np.repeat(swapped, 2))
        best.append(round(max(fit_reml(rotate([block], y)).log_likelihood for block in blocks), 7))
    expected = np.mean(np.array(best) >= best[0])
    assert 0.05 < expected < 0.95
    assert swap_test(blocks, sites.labels, swaps, WORKERS) == expected


@pytest.mark.parametrize("name", CATEGORIES)
def test_swap_test_is_exact_over_every_way_to_swap_one_component(name):
    """Every arrangement sees the same 16 statistics, so its p-value is the share of p-values that are no larger."""
    parts = by_category(simulate_sites(0, patients=4, mutations=150, sites=3000))
    swaps = np.array(list(product([False, True], repeat=4))).T
    p_values = []
    for swapped in swaps.T:
        moved = Sites(parts[name].carriers[np.arange(8) ^ swapped.repeat(2)], parts[name].about)
        found = search(parts | {name: moved}, np.arange(4) == 0, swaps, WORKERS)
        p_values += [row["p_value"] for row in found.components if row["component"] == name]
    assert len(set(p_values)) > 3
    assert p_values == [np.mean(np.array(p_values) <= p_value) for p_value in p_values]


def test_only_the_component_with_weak_drivers_is_significant():
    sites = simulate_sites(1, planted=20, carried=0.1)
    sites.about.loc[sites.about["site"] < 1000, "category"] = CATEGORIES.index("promoter")
    p_values = searched(by_category(sites), np.zeros(100, bool))["p_value"]
    assert p_values["promoter"] == 1 / 200
    assert min(p_values["coding"], p_values["other"]) > 0.05


def neutral_sites(genome, bundle, seed, patients):
    """A cohort without selection, against twins from the real window model."""
    samples = tuple(f"{number:03}" for number in range(patients))
    rows = neutral_mutations(np.random.default_rng(seed), genome.sequences, samples, 200)

    def placed(rows):
        contig, patient = (rows[name].astype("category").astype(int) for name in ("Chromosome", "Tumor_Sample_Barcode"))
        site = bundle.offsets[contig - 1] + rows["Start_Position"] - 1
        return describe(pd.DataFrame({"patient": patient, "site": site}))

    tumors = placed(rows)
    names = {"Tumor_Sample_Barcode": "sample", "Reference_Allele": "ref", "Tumor_Seq_Allele2": "alt"}
    rows = rows.rename(columns=names).astype(dict.fromkeys(names.values(), "category"))
    rows = rows.assign(site=tumors["site"], base=rows["alt"].map("ACGT".index).astype(np.int8))
    where = domains.windows(bundle, tumors["site"].to_numpy(), 50_000)
    weights = domains.site_weights(Intervals.of(np.empty(0), np.empty(0)))
    twins = draw_null(bundle, rows, where, weights, 1, partial(stream, seed, "test"), WORKERS)
    return find_sites(tumors, placed(twins), patients)


def neutral_tests(sites, seed):
    """Models 1 and 3, with a driver in 40% of the tumors."""
    has_driver = stream(seed, "drivers").random(sites.patients) < 0.4
    rows = [searched(parts, has_driver, seed) for parts in ({"passengers": sites}, by_category(sites))]
    return pd.concat(rows).dropna(subset="p_value")


@pytest.mark.parametrize(("runs", "patients"), [(12, 40), pytest.param(2000, 80, marks=pytest.mark.validation)])
def test_no_selection_is_rejected_at_most_at_the_nominal_rate(genome, bundle, runs, patients):
    rows, called = [], 0
    for run, seed in enumerate(range(10_000, 10_000 + runs)):
        sites = neutral_sites(genome, bundle, seed, patients)
        rows.append(neutral_tests(sites, seed))
        called += run < 200 and weak_drivers(sites, seed).ranking["called_95"].any()
    tests = pd.concat(rows)
    rates = (tests[["p_value", "paper_p_value"]] <= 0.05).groupby("component").mean()
    means = tests.groupby("component")[["variance_explained", "unconstrained_variance_explained"]].mean()
    print(f"\n{runs} neutral cohorts; {called} of the first 200 call a site\n{rates.join(means).to_string()}")
    # Four rates are checked, each against the count that a true rate of 5% exceeds once in a hundred times.
    assert rates["p_value"].max() * runs <= binom.ppf(0.99, runs, 0.05)
    assert called <= binom.ppf(0.99, min(runs, 200), 0.05)


@pytest.mark.validation
def test_power_against_faint_weak_drivers():
    rows = []
    for carried, seed in product((0.01, 0.015), range(20_000, 20_150)):
        sites = simulate_sites(seed, 200, mutations=120, planted=30, carried=carried)
        rows.append(searched({"passengers": sites}, np.zeros(200, bool), seed).assign(carried=carried))
    rejected = pd.concat(rows).set_index("carried")[["p_value", "paper_p_value"]] <= 0.05
    rejected["both"] = rejected.all(axis=1)
    print(f"\n{rejected.groupby('carried').mean().round(3).to_string()}")
    assert rejected["p_value"].mean() > 0.3


@pytest.mark.parametrize(("runs", "patients"), [(1, 120), pytest.param(10, 200, marks=pytest.mark.validation)])
def test_planted_weak_drivers_raise_the_estimate_lead_the_ranking_and_predict(runs, patients):
    rows = []
    for carried in (0, 0.02, 0.04, 0.08):
        for seed in range(runs):
            sites = simulate_sites(seed, patients, mutations=120, planted=30, carried=carried)
            found, row = (
                weak_drivers(sites, seed),
                searched({"passengers": sites}, np.zeros(patients, bool), seed).iloc[0],
            )
            planted, called = found.ranking["site"] < 1000, found.ranking["called_95"]
            figures = {"carried": carried, "estimate": row["variance_explained"], "rejected": row["p_value"] <= 0.05}
            figures |= {"planted": planted.mean(), "planted_in_top_30": planted[:30].mean()}
            figures |= {"called": called.sum(), "falsely": (called & ~planted).sum()}
            figures |= {"per_tumor": found.sets[0]["weak_drivers_per_tumor"]}
            rows.append(figures | pd.DataFrame(found.prediction)[["accuracy", "tumor_above_twin"]].mean().to_dict())
    means = pd.DataFrame(rows).groupby("carried").mean()
    print(f"\n{means.round(3).to_string()}")
    assert (means["estimate"].diff().dropna() > 0).all()
    strong = means.loc[0.04:]
    assert (strong["planted_in_top_30"] > 5 * strong["planted"]).all()
    assert (strong["accuracy"] > 0.65).all()
    assert means.loc[0, "accuracy"] == pytest.approx(0.5, abs=0.07)
    assert means["falsely"].sum() <= 0.1 * means["called"].sum()
    assert 0 < means.loc[0.08, "per_tumor"] <= 30 * 0.08 * 1.1
