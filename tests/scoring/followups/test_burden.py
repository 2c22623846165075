"""A pair that burden explains is no finding; one that only loses power is."""

import numpy as np
import pandas as pd
import pytest

import oncoweave
from oncoweave.core.formats.cohort_folder import write_cohort
from oncoweave.scoring.analysis import score_cohort
from oncoweave.scoring.followups.burden import without_hypermutated
from oncoweave.scoring.parameters import ScoreParameters
from tests.scoring.followups.planted import ONE, planted_pairs, twenty_genes, with_odds

PLANTED = {("e0000", "e0001"), ("e0010", "e0011")}


def scored(cohort, permutations=2000):
    return score_cohort(cohort, ScoreParameters(permutations=permutations), workers=ONE).pairs


def called(pairs):
    return set(pairs.loc[pairs["significant"], ["event_1", "event_2"]].itertuples(index=False, name=None))


def dealt_at_random(cohort, seed):
    """The same frequencies, unrelated to burden."""
    return cohort.with_calls(np.random.default_rng([seed, 9]).permuted(cohort.calls, axis=0))


@pytest.mark.parametrize("seeds", [range(8), pytest.param(range(1000, 1200), marks=pytest.mark.validation)])
@pytest.mark.parametrize("graded", [False, True])
def test_twenty_genes(seeds, graded):
    """Where no pair is real, a false discovery rate of 10% allows a finding in a tenth of the cohorts."""
    counts = []
    for seed in seeds:
        cohort = twenty_genes(seed, graded=graded)
        pairs, control = scored(cohort), scored(dealt_at_random(cohort, seed))
        counts.append([(pairs["q_value"] <= 0.1).sum(), pairs["significant"].sum(), control["significant"].sum()])
    before, after, without = np.transpose(counts)
    found = [called(scored(twenty_genes(seed, True, graded))) for seed in seeds[:50]]
    kept = sum(len(PLANTED & each) for each in found)
    print(
        f"\ngraded {graded}: {before.mean():.1f} false pairs before, {after.mean():.2f} after, any in "
        f"{(after > 0).sum()} of {len(seeds)}; without an effect of burden, in {(without > 0).sum()}; "
        f"{kept} of {2 * len(found)} planted kept, {sum(map(len, found)) - kept} others"
    )
    assert before.mean() > 3
    assert (after > 0).sum() <= 0.1 * len(seeds) + 2 * np.sqrt(0.09 * len(seeds))
    assert kept >= 1.95 * len(found)


def test_a_pair_that_only_loses_power_is_kept():
    """Burden is unrelated to the calls here, and so scattered that its bins hold about two samples each."""
    cohort = with_odds(0, [5.0] * 10, size=60, pairs=10, burden=2 ** np.random.default_rng(0).uniform(0, 20, 600))
    scores = score_cohort(cohort, ScoreParameters(permutations=2000), workers=ONE)
    assert len(scores.burden) >= 8
    assert scores.burden["burden_share"].median() > 0.3
    assert (scores.burden["burden_check"] == "explained by burden").sum() <= 1


def test_an_exclusion_that_burden_causes_is_set_aside():
    cohort = twenty_genes(0)
    high, calls = cohort.samples["burden"].to_numpy() > 300, cohort.calls.copy()
    calls[high, 0], calls[~high, 19] = 0, 0
    pair = scored(cohort.with_calls(calls)).set_index(["event_1", "event_2"]).loc["e0000", "e0019"]
    assert (pair["overlap"], pair["q_value"] < 0.01, pair["significant"]) == (0, True, False)
    assert pair["burden_check"] == "explained by burden"


def test_burden_may_be_zero_or_unknown():
    cohort = twenty_genes(1, planted=True)
    burden = cohort.samples["burden"].mask(np.arange(2000) % 50 == 0).mask(np.arange(2000) % 50 == 1, 0)
    cohort.samples = cohort.samples.assign(burden=burden)
    assert called(scored(cohort)) >= PLANTED
    cohort.samples = cohort.samples.assign(burden=np.nan)
    assert (scored(cohort)["burden_check"] == "").all()


def test_a_mostly_unknown_burden_clears_no_pair():
    cohort = twenty_genes(0)
    cohort.samples = cohort.samples.assign(burden=cohort.samples["burden"].where(np.arange(2000) < 20))
    result = oncoweave.score(cohort, permutations=300)
    unknown = (cohort.calls[20:] == 1).any(axis=1).sum()
    assert f"unknown for {unknown:,} of" in result.findings[-1]
    assert "explains none" not in " ".join(result.findings)
    pair = result.pairs.query("significant").iloc[0]
    said = " ".join(oncoweave.explain(result, [pair["event_1"], pair["event_2"]]).findings)
    assert f"unknown for {unknown:,} of" in said
    assert "Burden does not explain" not in said


def test_an_exome_among_panels_is_not_hypermutated():
    exome = np.arange(200) < 60
    burden = np.where(exome, 150, 5) * np.where(np.arange(200) % 50 == 0, 20, 1)
    cohort = with_odds(0, [1], burden=burden, panel=np.where(exome, "exome", "small"))
    found = without_hypermutated(planted_pairs(cohort, 1), np.array([True]), ONE)
    assert found["hypermutated_samples"].tolist() == [4]


def test_the_published_table_says_why_and_modules_do_not_see_the_pair(tmp_path):
    (tmp_path / "run.yaml").write_text("input: cohort\nonly: [score, check, modules]\nscore: {permutations: 2000}\n")
    write_cohort(twenty_genes(0, planted=True), tmp_path / "cohort")
    result = oncoweave.run(tmp_path / "run.yaml", out=tmp_path / "out")
    pairs = pd.read_csv(tmp_path / "out" / "pairs.tsv", sep="\t")
    explained = (pairs["burden_check"] == "explained by burden").sum()
    assert explained > 10
    assert called(pairs) == called(pairs[pairs["burden_check"] == "holds"]) == called(result.pair_checks) >= PLANTED
    assert result.ledger.query("step == 'modules' and reason == 'explained by burden'")["number"].tolist() == [
        explained
    ]
    assert result.pair_checks["hypermutated_samples"].between(150, 250).all()
