import numpy as np
import pandas as pd
import pytest
from scipy import stats

from oncoweave.core.ledger import Ledger
from oncoweave.drugs import shuffled
from oncoweave.drugs.association import associate_motifs
from oncoweave.drugs.enrichment import enrich_targets
from oncoweave.drugs.family import Outcomes, Rules
from oncoweave.drugs.motifs import all_pairs, module_sides, motifs_of
from tests.drugs.support import SERIAL, motifs_from


def planted(effect, drugs=200, lines=400, rules=Rules()):  # noqa: B008
    rng = np.random.default_rng(4)
    types = pd.Series(rng.choice(list("abc"), lines))
    x, y = rng.random((2, lines)) < np.where(types == "a", 0.5, 0.25)
    values = rng.normal(size=(lines, drugs)) + (effect(x * 1.0, y * 1.0) + 3 * (types == "a")).to_numpy()[:, None]
    outcomes = Outcomes(values, pd.DataFrame({"drug": range(drugs)}), types.to_frame(), types)
    return associate_motifs(motifs_from([x, y], [(0, 1)]), outcomes, rules, SERIAL)


def test_one_event_alone_fires_the_contrast_but_gives_no_interaction():
    table = planted(lambda x, y: 2 * y).table
    assert table["significant"].all()
    assert (table["shuffled_q_value"] > 0).all()
    assert stats.kstest(table["interaction_p_value"], "uniform").pvalue > 0.01
    assert set(table["verdict"]) == {"one event"}
    assert set(table["explained_by"]) == {"1"}


@pytest.mark.parametrize(
    ("effect", "verdict", "interaction"),
    [
        (lambda x, y: -2 * x * y, "interaction", -2),
        (lambda x, y: 3 * x * (1 - y), "interaction", -3),
        (lambda x, y: 1.5 * (x + y), "both events", 0),
    ],
    ids=["synergy", "rescue", "sum"],
)
def test_effects_of_both_events_are_told_apart(effect, verdict, interaction):
    table = planted(effect).table
    assert (table["verdict"] == verdict).mean() > 0.95
    assert table["interaction"].mean() == pytest.approx(interaction, abs=0.06)


def verdicts_in_screens(effect, screens):
    """Five of 40 drugs need both events of one pair, and two follow one event of another."""
    false_shares, found = [], []
    for seed in range(1, screens + 1):
        rng = np.random.default_rng(seed)
        types, calls = pd.Series(rng.choice(list("abc"), 400)), rng.random((4, 400)) < 0.18
        calls[1::2] |= calls[::2] & (rng.random((2, 400)) < 0.3)
        values = rng.normal(size=(400, 40))
        values[calls[0] & calls[1], :5] -= effect
        values[calls[2], 5:7] += 2
        outcomes = Outcomes(values, pd.DataFrame({"drug": range(40)}), types.to_frame(), types)
        table = associate_motifs(motifs_from(calls, [(0, 1), (2, 3)]), outcomes, Rules(), SERIAL).table
        true = (table["event_1"] == "0") & (table["drug"] < 5)
        called = table["verdict"] == "interaction"
        false_shares.append((called & ~true).sum() / max(1, called.sum()))
        found += table["verdict"][true].tolist()
    assert np.mean(false_shares) < 0.05 + 2 * stats.sem(false_shares)
    return np.mean(false_shares), pd.Series(found).value_counts(normalize=True)


def test_interactions_keep_their_false_discovery_rate():
    assert verdicts_in_screens(3, 50)[1]["interaction"] > 0.98


@pytest.mark.validation
@pytest.mark.parametrize("effect", [3, 1])
def test_verdict_figures(effect):
    false_share, verdicts = verdicts_in_screens(effect, 150)
    print(f"\n{effect} SD: {false_share:.3f} of the interactions are false; true ones:", verdicts.round(3).to_dict())


def test_a_lone_strong_interaction_passes_where_one_shuffle_is_all_that_is_made(monkeypatch):
    monkeypatch.setattr(shuffled, "_SHUFFLED_TESTS", 40)
    rng, types = np.random.default_rng(0), pd.Series(["a"] * 400)
    calls, values = rng.random((2, 400)) < 0.3, rng.normal(size=(400, 40))
    values[calls.all(axis=0), 0] -= 3
    outcomes = Outcomes(values, pd.DataFrame({"drug": range(40)}), types.to_frame(), types)
    table = associate_motifs(motifs_from(calls, [(0, 1)]), outcomes, Rules(), SERIAL).table
    assert table.query("verdict == 'interaction'")["drug"].tolist() == [0]


def test_a_short_table_keeps_the_best_rows_and_the_q_values_of_all():
    whole, short = (planted(lambda x, y: 0.3 * x * y, rules=Rules(max_rows=most)) for most in (1000, 20))
    best = whole.table.loc[whole.table[["p_value", "interaction_p_value"]].min(axis=1).nsmallest(20).index]
    pd.testing.assert_frame_equal(short.table, best.sort_index(ignore_index=True))
    assert (short.left_out, short.verdicts) == (180, whole.verdicts)


def test_all_pairs_are_those_with_enough_assayed_lines():
    calls = np.random.default_rng(0).choice([-1, 0, 1], (30, 12), p=[0.2, 0.4, 0.4]).astype(np.int8)
    expected = []
    for one, other in zip(*np.triu_indices(12, 1), strict=True):
        total = (calls[:, one] + calls[:, other])[(calls[:, [one, other]] >= 0).all(axis=1)]
        expected += [[one, other]] * int(min((total == 2).sum(), (total == 1).sum()) >= 5)
    assert 5 < len(expected) < 60
    assert all_pairs(calls, pd.Index(range(12)), 5).labels.to_numpy().tolist() == expected


def test_modules_divide_between_exclusive_groups_or_by_given_pathways():
    signs = {("BRAF", "KRAS"): 1, ("APC", "RNF43"): 1, ("APC", "KRAS"): -1, ("BRAF", "RNF43"): -1, ("A", "B"): 1}
    modules, ledger = {"m1": ["APC", "BRAF", "KRAS", "RNF43", "TTN"], "m2": ["A", "B"]}, Ledger()
    assert module_sides(modules, signs, None, ledger) == [("m1", ("APC", "RNF43"), ("BRAF", "KRAS"))]
    assert [entry.item for entry in ledger.entries] == ["m2"]
    assert module_sides(modules, {}, {"p": ["A", "APC"], "q": ["B"]}, ledger) == [("m2", ("A",), ("B",))]
    calls = np.array([[1, -1, 0], [0, -1, 1], [0, 0, 1]], np.int8)
    assert motifs_of(pd.DataFrame([0]), [[(0, 1), (2,)]], calls).groups().tolist() == [[1, -1, 1]]


def test_target_enrichment_is_hypergeometric():
    rng = np.random.default_rng(0)
    drugs = pd.DataFrame({"target": rng.choice(["EGFR", "EGFR, ERBB2", "MEK1", ""], 60), "pathway": "Other"})
    tested = rng.random((1, 60)) < 0.9
    hits = (tested & (rng.random(60) < np.where(drugs["target"].str.contains("EGFR"), 0.7, 0.15))) * -1
    table = enrich_targets(pd.DataFrame({"event": ["x"]}), tested, hits, drugs)
    assert table.loc[0, ["response", "target"]].tolist() == ["lower", "EGFR"]
    for row in table.itertuples():
        member = drugs["target"].str.contains(row.target).to_numpy()[tested[0]]
        counts = pd.crosstab(member, hits[tested] != 0)
        assert row.p_value == pytest.approx(stats.fisher_exact(counts, alternative="greater").pvalue)
    assert table["q_value"][0] == pytest.approx(3 * table["p_value"][0])
