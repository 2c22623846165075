"""The step on annotated files that are made here, with known answers and no genome."""

import numpy as np
import pandas as pd
import pytest

import oncoweave
from oncoweave.core.errors import InputError
from tests.support import published

SAMPLE = "Tumor_Sample_Barcode"
SAMPLES = [f"S{number:02}" for number in range(24)]


def neutral(seed, each=240):
    random, count = np.random.default_rng(seed), each * len(SAMPLES)
    reads = random.binomial(100, random.choice([0.4, 0.15], count))
    columns = {
        SAMPLE: np.repeat(SAMPLES, each),
        "Chromosome": "1",
        "Start_Position": random.integers(1000, 600_000, count),
        "Reference_Allele": "C",
        "Tumor_Seq_Allele2": "T",
        "Hugo_Symbol": "Unknown",
        "Variant_Classification": "IGR",
        "element": "other",
        "impact_score": random.normal(random.choice([0.5, 2.2], count, p=[0.9, 0.1]), 0.12),
        "conservation": random.normal(0, 2, count),
        "t_ref_count": 100 - reads,
        "t_alt_count": reads,
    }
    return pd.DataFrame(columns | dict.fromkeys(("lof", "motif_gains", "motif_breaks", "target_gene"), ""))


def added(rows, samples, position, **columns):
    """With one more mutation in each of these samples."""
    new = rows.iloc[[0] * len(samples)].assign(**{SAMPLE: samples, "Start_Position": position, **columns})
    return pd.concat([rows, new], ignore_index=True)


def stops(rows, gene, samples, first):
    columns = {"Variant_Classification": "Nonsense_Mutation", "element": "cds", "lof": "deleterious", "impact_score": 2}
    return added(rows, samples, first + np.arange(len(samples)), Hugo_Symbol=gene, **columns)


def analyze(tumors=None, twins=None, **options):
    tumors, twins = neutral(0) if tumors is None else tumors, neutral(1) if twins is None else twins
    return oncoweave.analyze_passengers(tumors, null=twins, **{"permutations": 50, "threads": 1} | options)


@pytest.fixture(scope="module")
def planted():
    tumors, twins = neutral(0), neutral(1)
    tumors.loc[(tumors[SAMPLE] < "S06") & (tumors.index % 3 == 0), "impact_score"] = 2.2
    tumors = stops(stops(stops(tumors, "LOST", SAMPLES[:14], 100), "KEPT", SAMPLES[:6], 200), "TP53", SAMPLES[:3], 300)
    twins = stops(stops(stops(twins, "LOST", SAMPLES[:1], 400), "KEPT", SAMPLES[:19], 500), "TP53", SAMPLES[:9], 600)
    tumors = added(
        tumors,
        SAMPLES[:16],
        10,
        motif_gains="ELK4,GABPA",
        target_gene="TERT",
        element="promoter",
        impact_score=4,
        t_alt_count=200,
    )
    tumors = added(tumors, SAMPLES[20:], 11, motif_breaks="ELK4", target_gene="TERT", element="promoter")
    twins = added(twins, SAMPLES[:7], 20 + np.arange(7), motif_gains="SP1")
    twins = added(twins, SAMPLES[:3], 30 + np.arange(3), motif_gains="ELK4", motif_breaks="SP1")
    expression = pd.DataFrame([np.arange(24.0)[::-1], np.ones(24)], pd.Index(["TERT", "OTHER"], name="gene"), SAMPLES)
    return tumors, analyze(
        tumors,
        twins,
        gene_sets=pd.DataFrame({"gene": ["LOST", "ABSENT", "KEPT"], "set": ["A", "A", "B"]}),
        factor_families=pd.DataFrame({"gene": ["ELK4", "Gabpa"], "set": "ETS"}),
        expression=expression,
        samples=pd.DataFrame({"sample": SAMPLES, "msi": ["MSI-H"] * 6 + ["MSS"] * 17 + ["NA"]}),
    )


def test_impact_modes_and_msi(planted):
    result = planted[1]
    assert result.impact_modes.query("region == 'noncoding'")["impact"].tolist() == [0.5, 2.2, 4.0]
    (msi,) = result.impact_msi.to_dict("records")
    assert (msi["n_msi"], msi["n_mss"]) == (6, 17)
    assert (msi["msi_share"], msi["mss_share"]) == pytest.approx((0.4, 0.1), abs=0.03)
    assert msi["p_value"] < 0.001


def test_losses_of_function_leave_the_default_drivers_out_of_both_sets(planted):
    result = planted[1]
    assert result.passenger_samples["has_driver"].tolist() == [True] * 3 + [False] * 21
    genes = result.lof_genes.set_index("gene")
    assert genes[["observed", "null"]].T.to_dict("list") == {"KEPT": [6, 19], "LOST": [14, 1]}
    assert genes.loc["LOST", "p_value"] == pytest.approx(2 * 16 / 2**15)
    categories = result.lof_categories.set_index("category")
    assert categories[["expected", "observed_share_of_genes"]].T.to_dict("list") == {"A": [1, 0.5], "B": [19, 1]}


def test_motif_gains_bias_and_expression(planted):
    result = planted[1]
    gains = result.binding_factors.query("event == 'gain'").set_index("factor")
    assert gains["difference"].to_dict() == pytest.approx({"ELK4": 0.5 - 0.3, "GABPA": 0.5, "SP1": -0.7})
    # The twins gain the family's motif 3 times and break it never, so gains count a quarter.
    assert result.binding_targets.iloc[:, 1:].to_numpy().tolist() == [["ETS", "TERT", 16, 4, 0.0, False]]
    assert "needs a biased target" in result.passenger_analyses.set_index("analysis").loc["target expression", "reason"]


def test_upper_allele_frequencies_count_as_early(planted):
    tumors, result = planted
    groups = result.early_late.set_index("group")
    assert groups.loc["noncoding, high impact", ["early", "late"]].tolist() == [16, 0]
    assert groups.loc["noncoding, medium impact", "ratio"] == pytest.approx(1, abs=0.2)
    own = tumors.query(f"{SAMPLE} == 'S10' and impact_score <= 1")
    vaf = own["t_alt_count"] / (own["t_alt_count"] + own["t_ref_count"])
    score = result.math_scores.query("sample == 'S10' and impact_class == 'low'")["math"].item()
    assert score == pytest.approx(148.26 * (vaf - vaf.median()).abs().median() / vaf.median(), rel=1e-5)


def test_subclones_and_copy_number():
    tumors = neutral(0, each=400)
    clone = np.where(tumors["impact_score"] > 1, tumors.index % 4 // 3 * 2, tumors.index % 3)
    subclones = tumors[[SAMPLE, "Chromosome", "Start_Position"]].assign(subclone=clone + 1, parent=clone)
    gained = tumors["Start_Position"] <= 300_000
    tumors.loc[gained, "t_alt_count"] = (40 + 8 * tumors["conservation"][gained]).clip(1).astype(int)
    segments = pd.DataFrame({"ID": SAMPLES, "chrom": "chr1", "loc.start": 1, "loc.end": 300_000, "seg.mean": 0.6})
    result = analyze(tumors, neutral(1, each=400), subclones=subclones, segments=segments)
    medium = result.early_late.set_index("group").loc["noncoding, medium impact"]
    assert medium["basis"] == "subclones"
    assert medium["ratio_low"] < 3 < medium["ratio_high"] < 4
    assert result.vaf_correlation["mutations"].item() == len(
        tumors[~gained].drop_duplicates([SAMPLE, "Start_Position"])
    )
    assert result.vaf_correlation["p_value"].item() > 0.01
    assert analyze(tumors, neutral(1, each=400)).vaf_correlation["correlation"].item() > 0.2


def test_timing_column_in_the_words_of_pcawg():
    tumors = neutral(0, each=300).drop_duplicates([SAMPLE, "Start_Position"])
    words = np.array(["clonal [early]", "clonal [NA]", "subclonal", "Subclonal", "NA"])[tumors.index % 5]
    timing = tumors[[SAMPLE, "Chromosome", "Start_Position"]].assign(timing=words)
    found = analyze(tumors, neutral(1, each=300), subclones=timing).early_late.set_index("group")
    medium = tumors.index[tumors["impact_score"] > 1] % 5
    expected = [medium.isin([0, 1]).sum(), medium.isin([2, 3]).sum()]
    assert found.loc["noncoding, medium impact", ["early", "late"]].tolist() == expected


def test_masks_hypermutators_sex_chromosomes_and_listed_drivers(tmp_path):
    tumors = added(
        added(added(neutral(0), SAMPLES, 5), SAMPLES, 5, Chromosome="X"), SAMPLES, 106_300_000, Chromosome="14"
    )
    tumors = added(added(tumors, SAMPLES[:8], 7), ["S23"] * 100, np.arange(100, 200))
    (tmp_path / "mask.bed").write_text("chr1\t4\t5\n")
    drivers = pd.DataFrame(
        {"sample": ["S00", "S01", "S20"], "chr": "1", "pos": ["7", "7", ""], "gene": ["", "", "MYC"]}
    )
    result = analyze(tumors, mask=tmp_path / "mask.bed", drivers=drivers, max_mutations=300)
    samples = result.passenger_samples.set_index("sample")
    assert samples.index.tolist() == SAMPLES[:23]
    assert samples.index[samples["has_driver"]].tolist() == ["S00", "S01", "S20"]
    assert result.site_effects.query("tumors > 4")[["chromosome", "position", "tumors"]].to_numpy().tolist() == [
        ["1", 7, 6]
    ]
    totals = result.ledger.query("source == 'variants.tsv'").groupby(["kind", "action"])["number"].sum()
    for kind in ("row", "sample"):
        assert totals[kind, "read"] == totals[kind, "used"] + totals[kind, "dropped"]


def test_twins_that_copy_their_tumors_show_in_the_unconstrained_estimate():
    tumors, twins = neutral(0), neutral(1)
    shared = tumors["Start_Position"].duplicated(keep=False)
    twins.loc[shared, "Start_Position"] = tumors["Start_Position"]
    row = analyze(tumors, twins).additive_variance.iloc[0]
    assert row["unconstrained_variance_explained"] < 0 <= row["variance_explained"]


def test_every_tumor_with_a_driver_and_exomes_get_no_estimate():
    variance = analyze(drivers=pd.DataFrame({"sample": SAMPLES})).additive_variance.set_index("model")
    assert "every tumor has a driver" in variance.loc["drivers_and_passengers", "note"]
    result = analyze(neutral(0).assign(element="cds"))
    assert result.additive_variance["variance_explained"].isna().all()
    assert any("exome" in finding for finding in result.findings)


def test_cohorts_give_the_same_bytes_for_any_threads_shards_and_order(tmp_path):
    sets = [
        neutral(seed).assign(Project_Code=lambda rows: np.where(rows[SAMPLE] < "S12", "lung", "skin"))
        for seed in range(3)
    ]
    options = {"min_tumors": 10, "min_sites": 10}
    result = analyze(sets[0], sets[1:], out=tmp_path / "a", **options)
    assert set(result.additive_variance.dropna(subset="control_p_value")["cohort"]) == {"lung", "skin", "all cohorts"}
    shuffled = [rows.sample(frac=1, random_state=0) for rows in sets]
    analyze(shuffled[0], shuffled[1:], out=tmp_path / "b", threads=2, shards=16, **options)
    first, second = (
        {name: text for name, text in published(tmp_path / run).items() if name != "run.json"} for run in "ab"
    )
    assert first == second


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"twins": neutral(0)}, "observed mutations themselves"),
        ({"twins": neutral(1).assign(**{SAMPLE: "other"})}, "name of its tumor"),
        ({"twins": neutral(1).drop(columns="impact_score")}, "lacks 'impact_score'"),
        ({"tumors": neutral(0).assign(impact_score="high")}, "line 2, column 'impact_score'"),
        ({"tumors": neutral(0).assign(Start_Position="")}, "line 2, column 'Start_Position'"),
        ({"tumors": neutral(0).assign(Donor_ID=lambda rows: rows.index)}, "disagree about its donor"),
        ({"twins": neutral(1).head(0)}, "no mutation"),
        ({"samples": pd.DataFrame({"sample": SAMPLES, "vital_status": "2"})}, "alive or deceased"),
        ({"samples": pd.DataFrame({"sample": ["other"], "age": 50})}, "none of the samples"),
        ({"max_mutations": 5}, "No sample"),
        ({"tumors": neutral(0, 5), "twins": [neutral(seed, 5) for seed in range(1, 22)]}, "over 20 null sets"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        analyze(**options)


def test_too_many_tumors_get_no_variance_model(monkeypatch):
    monkeypatch.setattr("oncoweave.passengers.variance.cohort.MAX_TUMORS", 23)
    result = analyze()
    assert result.additive_variance["note"][0] == "not estimated: 24 tumors, and the limit is 23"
    assert "is too large for additive variance" in " ".join(result.findings)
