import io
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage, to_tree

from oncoweave.core.errors import InputError
from oncoweave.core.formats.cohort_folder import read_cohort
from oncoweave.modules.motifs import consensus, growth, search
from tests.modules import plain
from tests.modules.planted import planted_modules
from tests.modules.running import modules, scored


def members(found):
    return [set(events.split(",")) for events in found.modules["events"]]


def network(cliques, events=None, seed=0):
    """Weak scores between all events, and a strong significant one for each pair within a clique."""
    events = events or [f"G{at:02}" for at in range(40)]
    pairs = pd.DataFrame(combinations(events, 2), columns=["event_1", "event_2"])
    strong = [any({*pair} <= {*clique} for clique in cliques) for pair in pairs.to_numpy()]
    return pairs.assign(score=np.random.default_rng(seed).normal(strong, 0.02), significant=strong)


@given(st.integers(0, 10**6), st.sampled_from([0.0, 6.0]))
def test_growth_and_consensus_equal_the_plain_versions(seed, least_gain):
    random = np.random.default_rng(seed)
    locus = random.integers(30, size=15)
    ends = np.argwhere(np.triu(random.random((15, 15)) < 0.3, 1) & (locus[:, None] != locus))
    weight, is_seed = random.integers(1, 6, len(ends)).astype(float), random.random(len(ends)) < 0.3
    grown = np.full((len(ends), 6), growth.NO_EVENT)
    grown[:, :2] = ends
    growth.grow(grown, growth.adjacency(ends, 15), weight, is_seed, locus, least_gain)
    dense = np.zeros((2, 15, 15))
    dense[:, ends[:, 0], ends[:, 1]] = dense[:, ends[:, 1], ends[:, 0]] = weight, is_seed
    expected = [plain.grown(pair, *dense, locus, 6, least_gain) for pair in ends.tolist()]
    assert [row[row >= 0].tolist() for row in grown] == expected

    sets = np.array([sorted(row) + [growth.NO_EVENT] * (6 - len(row)) for row in expected])
    module, edge = growth.edges_within(sets, ends[:, 0] * 15 + ends[:, 1], 15)
    edges = list(map(tuple, ends.tolist()))
    assert [edge[module == at].tolist() for at in range(len(sets))] == [plain.edges_within(s, edges) for s in expected]
    holds = (grown[:, :, None] == np.arange(15)).any(axis=1).astype(float)
    cores = plain.consensus(to_tree(linkage(holds, "complete", "cityblock")), [{*row} - {-1} for row in grown.tolist()])
    assert [row[row >= 0].tolist() for row in consensus.consensus_modules(grown)] == sorted(map(sorted, cores))


def test_consensus_drops_stray_events_and_keeps_apart_what_shares_only_a_hub():
    candidates = np.array([[0, 1, 2, 3, 10], [0, 1, 2, 3, 11], [3, 2, 1, 0, 12], [0, 5, 6, 7, -1], [5, 0, 6, 7, -1]])
    assert consensus.consensus_modules(candidates).tolist() == [[0, 1, 2, 3, -1], [0, 5, 6, 7, -1]]


def test_no_module_is_larger_than_a_candidate():
    """Each candidate lacks another of 14 events, so in a node of six or more all 14 pass 80%."""
    candidates = np.array([np.delete(np.arange(14), at) for at in range(14)])
    found = consensus.consensus_modules(candidates)
    assert found.shape[1] == 13
    assert len(found) > 1


def test_p_values_of_random_modules_are_valid_and_waste_little():
    random = np.random.default_rng(0)
    size = random.integers(2, 11, 40_000)
    edges = random.binomial(size * (size - 1) // 2, 0.5)
    halves = zip(*(np.split(column, 2) for column in (size, edges, random.gamma(edges + 1))), strict=True)
    p_values = search._p_values(*(search._Measures(*half) for half in halves))
    for level in (0.01, 0.1, 0.5):
        assert level / 2 < np.mean(p_values <= level) < 1.2 * level


@pytest.fixture(scope="module")
def planted():
    cohort, sets = planted_modules(10)
    pairs = scored(cohort, permutations=2000)
    return pairs, sets, modules(pairs)


def test_planted_modules_are_recovered(planted):
    _, sets, found = planted
    assert sorted(map(sorted, members(found))) == sorted(map(sorted, sets))
    assert sorted(found.modules["exclusive_seeds"]) == [0, 6, 10]
    assert (found.modules["q_value"] < 0.01).all()


def test_the_papers_growth_fills_modules_with_bystanders(planted):
    pairs, sets, _ = planted
    found = members(modules(pairs, min_gain=0, permutations=100))
    assert any(sets[0] < events and len(events) == 10 for events in found)


def test_order_and_threads_change_nothing(planted):
    pairs, _, found = planted
    mixed = pairs.sample(frac=1, random_state=0).rename(columns={"event_1": "event_2", "event_2": "event_1"})
    assert modules(mixed, threads=3).files == found.files


def test_the_graph_holds_the_modules_and_the_other_seeds():
    names = ["a<&>", "b", "c", "d", *(f"G{at}" for at in range(30))]
    found = modules(network([names[:4], names[4:6]], names), permutations=200)
    graph = nx.read_graphml(io.BytesIO(found.files["modules.graphml"]))
    assert {node for node, name in graph.nodes(data="modules") if name == "module_1"} == set(names[:4])
    assert graph.number_of_edges() == 7


@pytest.mark.parametrize("regions", [[f"DEL.8p{at}" for at in range(6)], [f"region{at}" for at in range(6)]])
def test_regions_of_one_chromosome_do_not_fill_a_module(regions):
    other = "DEL.9p21" if regions[0].startswith("DEL") else "other"
    genes = [f"G{at:02}" for at in range(40)]
    pairs = network([[*regions, other, "G00", "G01"]], [*regions, other, *genes])
    pairs = pairs[~pairs["event_2"].isin(regions)]
    deleted = pairs[["event_1", "event_2"]].isin([*regions, other]).sum(axis=1)
    found = members(
        modules(pairs.assign(pair_class=np.array(["MUT-MUT", "DEL-MUT", "DEL-DEL"])[deleted]), permutations=200)
    )
    assert [events - set(regions) for events in found] == [{other, "G00", "G01"}]
    assert len(found[0]) == 4


def test_a_table_with_gaps_takes_chromosomes_from_the_scoring_folder(tmp_path):
    regions = ["DEL.a", "DEL.b", "DEL.c"]
    pairs = network([[*regions, "G00", "G01", "G02"]], [*regions, *(f"G{at:02}" for at in range(30))]).drop(
        index=[0, 1]
    )
    assert "does not show which share a chromosome" in modules(pairs, permutations=10).ledger.sentences("warning")[0]
    pairs.to_csv(tmp_path / "pairs.tsv", sep="\t", index=False)
    described = pd.DataFrame({"event": regions, "class": "DEL", "chromosome": [8, 8, 9]})
    described.to_csv(tmp_path / "scored_events.tsv", sep="\t", index=False)
    found = modules(tmp_path, permutations=200)
    assert [len(events) for events in members(found)] == [5]
    assert "DEL.c" in members(found)[0]
    assert not found.ledger.sentences("warning")


def test_a_seed_without_a_positive_score_gets_the_median_weight():
    pairs = network([["G00", "G01", "G02", "G03"]])
    pairs.loc[[0, 1], "score"] = [np.nan, -1]
    edges = modules(pairs, permutations=200).module_pairs
    assert edges["weight"][:2].tolist() == [edges["score"][2:].median()] * 2


def test_a_later_round_finds_what_a_heavier_module_hid():
    heavy, light = [f"G{at:02}" for at in range(10)], ["G09", "G20", "G21", "G22"]
    pairs = network([heavy, light])
    pairs.loc[pairs["significant"] & pairs["event_2"].isin(heavy), "score"] *= 4
    found = modules(pairs, permutations=100)
    assert members(found) == [set(heavy), set(light)]
    assert found.modules["round"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("pairs", "why"),
    [
        (network([]).iloc[:0], "the table has 0"),
        (network([["G00", "G01"]]), "the table has 1"),
        (network([["G00", "G01"], ["G02", "G03"], ["G04", "G05"]]), "shuffled scores cluster as much"),
        (network([["a", "b", "c"]], ["a", "b", "c"]), "shuffled scores cluster as much"),
    ],
)
def test_a_table_without_modules_says_why(pairs, why):
    found = modules(pairs.assign(direction="ME", pair_class="MUT-MUT"), permutations=100)
    assert found.modules.empty
    assert why in found.findings[0]


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("event_2", "G01", "line 3: this pair is also on an earlier line"),
        ("event_2", "G00", "paired with itself"),
        ("event_1", "", "no name"),
        ("score", "high", "line 3, column 'score'"),
        ("direction", "up", "line 3, column 'direction'"),
        ("score", "inf", "infinite"),
        ("significant", "maybe", "line 3, column 'significant': write TRUE or FALSE"),
    ],
)
def test_a_bad_cell_is_named(column, value, message):
    pairs = network([]).assign(direction="me").astype(str)
    pairs.loc[1, column] = value
    with pytest.raises(InputError, match=message):
        modules(pairs)


def test_a_copy_that_a_spreadsheet_saved_is_not_taken_for_the_folders_pairs(tmp_path):
    pairs = network([])
    pairs.to_csv(tmp_path / "pairs.tsv", sep="\t", index=False)
    pairs[:5].to_csv(tmp_path / "pairs.csv", index=False)
    assert [entry.number for entry in modules(tmp_path).ledger.entries if entry.action == "read"] == [len(pairs)]


def test_a_pancan_module_joins_rtk_ras_raf_genes(data):
    found = modules(scored(read_cohort(data / "cohorts/pancan")))
    assert any({"MUT.EGFR", "MUT.KRAS", "MUT.NRAS", "MUT.BRAF"} <= events for events in members(found))
