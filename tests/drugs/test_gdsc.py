"""On GDSC's own files."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from oncoweave.drugs.association import associate_events, associate_motifs
from oncoweave.drugs.binarization import LN_IC50_BANDWIDTH
from oncoweave.drugs.family import Rules
from oncoweave.drugs.inputs.screen import Screen
from oncoweave.drugs.motifs import all_pairs
from oncoweave.drugs.similarity_tables import binarize, compare_similarity
from tests.drugs.support import SERIAL, gdsc_files, motifs_from, read_gdsc, run_drugs, shuffled_within, write


@pytest.fixture(scope="module")
def result(data, tmp_path_factory):
    pairs = data / "studies/gdsc/expected_anova.tsv"
    return run_drugs(tmp_path_factory.mktemp("gdsc"), **gdsc_files(data), pairs=pairs, permutations=0)


@pytest.fixture(scope="module")
def gdsc(data):
    return read_gdsc(data)


def test_the_expected_tests_are_reproduced(data, result):
    expected = pd.read_csv(data / "studies/gdsc/expected_anova.tsv", sep="\t")
    found = expected[["event_1", "event_2", "drug"]].merge(result.drug_associations)
    assert found[["n_double", "n_single"]].equals(expected[["n_double", "n_single"]])
    tested = expected["p_value"].notna()
    np.testing.assert_allclose(found[["effect", "p_value"]][tested], expected[["effect", "p_value"]][tested], rtol=1e-8)
    assert found["drug_name"][0] == "Tozasertib"
    assert found["status"][~tested].tolist() == ["untestable: too few double-altered"]
    assert found[["effect", "p_value", "q_value"]][~tested].isna().all(axis=None)


def test_single_events_recover_known_pharmacology(result):
    singles = result.drug_single_events
    assert singles.loc[0, ["event", "drug_name"]].tolist() == ["TP53_mut", "Nutlin-3a (-)"]
    assert singles["effect"][0] > 0
    braf = singles.query("event == 'BRAF_mut' and effect < 0 and significant")
    assert {"Dabrafenib", "PLX-4720", "SB590885", "Trametinib", "Selumetinib", "Refametinib"} <= set(braf["drug_name"])
    assert result.drug_targets.loc[0, ["event_1", "target"]].tolist() == ["BRAF_mut", "ERK MAPK signaling"]


def test_resistance_to_palbociclib_is_put_down_to_rb1_and_not_to_the_pair(result):
    best = result.drug_associations.iloc[0]
    assert best[["drug_name", "verdict", "explained_by"]].tolist() == ["Palbociclib", "one event", "RB1_mut"]
    assert not any("clearest interaction" in finding for finding in result.findings)


def test_tumor_events_find_their_features(data, tmp_path):
    pairs = write(tmp_path / "p.tsv", "MUT.KMT2D\tDEL.cnaPANCAN144\nAMP.CCNE1\tTP53\nFUSION.BCR-ABL1\tMUT.OR4F5\n")
    options = {"cohort": data / "cohorts/pancan", "permutations": 0, "single_events": "none"}
    found = run_drugs(tmp_path, **gdsc_files(data), pairs=pairs, **options)
    assert dict(found.drug_event_matches[["event", "features"]].to_numpy()) == {
        "AMP.CCNE1": "gain_cnaPANCAN1_(CCNE1)",
        "DEL.cnaPANCAN144": "loss_cnaPANCAN144_(BNC2,CDKN2A,JAK2,PSIP1)",
        "FUSION.BCR-ABL1": "BCR-ABL_mut",
        "MUT.KMT2D": "MLL2_mut",
        "MUT.OR4F5": "",
        "TP53": "TP53_mut",
    }
    assert found.items("untested", "pair") == ["FUSION.BCR-ABL1 + MUT.OR4F5"]


def some_pairs(lines, number, rng):
    motifs = all_pairs(lines.calls, lines.events.index, 4)
    return motifs.select(np.isin(np.arange(len(motifs)), rng.choice(len(motifs), number, replace=False)))


def shuffled_p_values(gdsc, repeats, pairs):
    (lines, outcomes), rng = gdsc, np.random.default_rng(3)
    screen = Screen(outcomes.values, np.full(outcomes.values.shape, np.nan), outcomes.labels)
    calls, types = binarize(screen, LN_IC50_BANDWIDTH, SERIAL)[0], lines.samples["tumor_type"]
    found = {name: [] for name in ("pair", "interaction", "single event", "similarity", "same-type similarity")}
    overall, findings = [], []
    for repeat in range(repeats):
        moves, motifs = shuffled_within(types, rng), some_pairs(lines, pairs, rng)
        moved = replace(outcomes, values=outcomes.values[moves])
        table = associate_motifs(motifs, moved, Rules(), SERIAL).table
        events = np.sort(rng.choice(len(lines.events), pairs, replace=False))
        singles = associate_events(lines.calls[:, events].T, lines.events.index[events], moved, Rules(), SERIAL).table
        similar = compare_similarity(motifs, calls[moves], types, 99, repeat, SERIAL)
        columns = [table["p_value"], table["interaction_p_value"], singles["p_value"]]
        columns += [similar.pairs["single_p_value"], similar.pairs["same_type_p_value"]]
        for values, column in zip(found.values(), columns, strict=True):
            values.append(column.dropna().to_numpy())
        overall.append(similar.overall["p_value"].to_numpy())
        findings.append(
            [each.any() for each in (table.q_value < 0.25, table.significant, table.verdict == "interaction")]
        )
    return {name: np.concatenate(values) for name, values in found.items()}, np.array(overall), np.mean(findings, 0)


def test_p_values_are_uniform_when_responses_are_shuffled_within_tissue(gdsc):
    for name, p_values in shuffled_p_values(gdsc, 6, 100)[0].items():
        few = "similarity" in name
        assert stats.kstest(p_values, "uniform").statistic < (0.08 if few else 0.03), name
        assert abs((p_values <= 0.05).mean() - 0.05) < (0.03 if few else 0.01), name


@pytest.mark.validation
def test_calibration_under_many_shuffles(gdsc):
    found, overall, findings = shuffled_p_values(gdsc, 60, 100)
    print("\ntest, p-values, distance from uniform, share at or below 0.05, 0.01, 0.001, 0.0001")
    for name, p_values in found.items():
        distance = stats.kstest(p_values, "uniform").statistic
        shares = [(p_values <= level).mean() for level in (0.05, 0.01, 0.001, 0.0001)]
        print(name, len(p_values), f"{distance:.3f}", *(f"{share:.5f}" for share in shares))
        assert distance < 0.03
        assert abs(shares[0] - 0.05) < 0.01
    print("overall similarity tests at or below 0.05:", (overall <= 0.05).mean(axis=0))
    print("runs with any q < 0.25, any significant test, any verdict of interaction:", findings)
    assert findings[1] < 0.25 + 2 * np.sqrt(0.25 * 0.75 / 60)
    assert (overall <= 0.05).mean() < 0.12


def with_shuffled_partners(gdsc, pairs, seed):
    """Real responses and real first events, beside partners from lines shuffled within tissue: nothing interacts."""
    (lines, outcomes), rng = gdsc, np.random.default_rng([seed, 5])
    calls = lines.calls.T
    partners = calls[:, shuffled_within(lines.samples["tumor_type"], rng)]
    enough = np.argwhere((calls == 1).astype(np.float32) @ (partners == 1).astype(np.float32).T >= 4)
    chosen = enough[rng.choice(len(enough), pairs, replace=False)] + [0, len(calls)]
    return associate_motifs(motifs_from([*calls, *partners], chosen), outcomes, Rules(seed=seed), SERIAL).table


@pytest.mark.validation
@pytest.mark.parametrize(("pairs", "runs"), [(100, 150), (1600, 40)])
def test_extreme_responses_make_no_interactions(gdsc, pairs, runs):
    found = []
    for seed in range(1000, 1000 + runs):
        table = with_shuffled_partners(gdsc, pairs, seed)
        found.append([(table["interaction_q_value"] < 0.05).any(), (table["verdict"] == "interaction").any()])
    plain, called = np.sum(found, axis=0)
    print(f"\n{runs} runs of {pairs} pairs: some interaction_q_value < 0.05 in {plain}, some such verdict in {called}")
    assert called <= stats.binom.ppf(0.99, runs, 0.05)


def lone_driver_verdicts(gdsc, partners):
    """BRAF's real effects on RAF and MEK inhibitors, beside partners shuffled within tissue and BRAF status."""
    (lines, outcomes), rng = gdsc, np.random.default_rng(5)
    braf = lines.calls[:, lines.events.index.get_loc("BRAF_mut")]
    common = np.flatnonzero(lines.calls[braf == 1].sum(axis=0) >= 8)
    common = common[lines.events.index[common] != "BRAF_mut"]
    strata = lines.samples["tumor_type"] + braf.astype(str)
    calls = [braf, *(lines.calls[shuffled_within(strata, rng), event] for event in rng.choice(common, partners))]
    drugs = outcomes.labels["drug"].isin([f"Drug_{at}_IC50" for at in (1373, 1371, 1036, 1061, 1372, 1062)]).to_numpy()
    outcomes = replace(outcomes, values=outcomes.values[:, drugs], labels=outcomes.labels[drugs])
    motifs = motifs_from(calls, [(0, at + 1) for at in range(partners)])
    return associate_motifs(motifs, outcomes, Rules(), SERIAL).table.query("status == 'tested'")


def test_a_real_lone_driver_is_not_presented_as_a_pair(gdsc):
    table = lone_driver_verdicts(gdsc, 400)
    assert table["significant"].sum() > 200  # the contrast does fire
    assert table["verdict"].isin(["interaction", "both events"]).mean() < 0.01
    assert (table["explained_by"][table["verdict"] == "one event"] == "0").mean() > 0.95


@pytest.mark.validation
def test_lone_driver_figures(gdsc):
    table = lone_driver_verdicts(gdsc, 2000)
    print(f"\n{len(table)} tests; significant: {table['significant'].mean():.3f};", table["verdict"].value_counts())
    print(f"interaction p < 0.05: {(table['interaction_p_value'] < 0.05).mean():.3f}")
    assert table["verdict"].isin(["interaction", "both events"]).mean() < 0.01
