import math
import re

import numpy as np
import pandas as pd
import pytest

from oncoweave.annotation import score
from oncoweave.core.formats.bundle import open_bundle
from oncoweave.core.impact import impact_class
from tests.annotation.plain import other_base
from tests.annotation.running import annotated, build, write_vcf


def funseq_features(data):
    """What FunSeq2 listed for each variant of its sample output, and its two scores."""
    rows = []
    for line in (data / "variants/funseq2_sample_output.bed").read_text().splitlines()[1:]:
        gerp, _, coding, hub, selected, encode, hot, motif, sensitive, ultra, conserved, gene, *scores = line.split(
            "\t"
        )[6].split(";")
        values = [float(each) for each in motif.split("#")[-2:]] if motif != "." else []
        given = {"regulatory": encode, "hot": hot, "sensitive": sensitive, "ultrasensitive": ultra, "hub": hub}
        given |= {"ultraconserved": conserved, "gene_link": gene, "negative_selection": selected}
        numbers = {"conservation": gerp, "coding": scores[0], "noncoding": scores[1]}
        rows.append(
            {name: text != "." for name, text in given.items()}
            | {name: np.nan if text == "." else float(text) for name, text in numbers.items()}
            | {"missense": "nonsynonymous" in coding, "stop_gain": "prematureStop" in coding}
            | {"centrality": max(map(float, re.findall(r"\(([\d.]+)\)", hub)), default=np.nan)}
            | {"motif_break": values[1] - values[0] if motif.startswith("MOTIFBR") else np.nan}
            | {"motif_gain": values[0] - values[1] if motif.startswith("MOTIFG") else np.nan}
        )
    return {name: column.to_numpy() for name, column in pd.DataFrame(rows).items()}


def test_funseq2_sample_scores_are_reproduced(data):
    features = funseq_features(data)
    coding = ~np.isnan(features["coding"])
    assert score.coding_score(features)[coding].tolist() == features["coding"][coding].tolist()
    error = np.abs(score.noncoding_score(features, {}, {}) - features["noncoding"])[~coding]
    print(f"\n{coding.sum()} coding scores are equal; {len(error)} non-coding ones differ by at most {error.max():.2g}")
    # Centralities are listed to three decimals, and the weight's slope is at most 3.233.
    assert (error <= np.where(np.isnan(features["centrality"][~coding]), 1e-9, 0.0005 * 3.233)).all()
    assert len(error) == 21


def test_the_classes_meet_at_the_papers_thresholds():
    scores = np.array([1, 1.001, 1.999, 2, 3.499, 3.5, 4, 5])
    assert impact_class(scores, np.full(8, False)).tolist() == [0, 1, 1, 1, 1, 2, 2, 2]
    assert impact_class(scores, np.full(8, True)).tolist() == [0, 0, 0, 1, 1, 1, 1, 2]


def random_snvs(genome, count, seed):
    rng = np.random.default_rng(seed)
    sites = list(
        zip(rng.choice(list(genome.sequences), count), rng.integers(500_000, size=count).tolist(), strict=True)
    )
    bases = ((name, at, genome.sequences[name][at]) for name, at in dict.fromkeys(sites))
    return [(name, at + 1, base, other_base(base)) for name, at, base in bases if base != "N"]


@pytest.fixture(scope="module")
def snvs(genome):
    planted = [
        (site.chromosome, site.start + 5, genome.sequences[site.chromosome][site.start + 4])
        for site in genome.motif_sites.itertuples()
    ]
    return [(*site, other_base(site[2])) for site in planted] + random_snvs(genome, 12_000, 1)


@pytest.fixture(scope="module")
def full(snvs, demo_bundle, tmp_path_factory):
    return annotated(tmp_path_factory.mktemp("full"), snvs, demo_bundle)


def test_planted_motif_breaks_are_found_and_important_ones_have_high_impact(genome, full):
    sites = genome.motif_sites.join(genome.genes.set_index("gene")["important"], "gene")
    rows = full.iloc[: len(sites)].reset_index()
    assert rows["motif_breaks"].tolist() == sites["factor"].tolist()
    assert rows["target_gene"].tolist() == sites["gene"].tolist()
    assert rows["element"].tolist() == ["promoter", "enhancer"] * (len(sites) // 2)
    assert rows["motif_break_size"].tolist() == pytest.approx([0.88] * len(sites))
    assert (rows["impact_class"][sites["important"]] == "high").mean() > 0.9
    assert not (rows["impact_class"][~sites["important"]] == "high").any()


def test_each_score_follows_from_its_listed_features(full):
    for row in full[full["element"] != "cds"].drop_duplicates("impact_features").itertuples():
        has, total = set(row.impact_features.split(",")), 0
        total += 0.18521432 * ("regulatory" in has and not has & {"sensitive", "hot", "motif_break"})
        total += 0.797229949 * ("hot" in has) + (0.997 if "ultrasensitive" in has else 0.97 * ("sensitive" in has))
        total += 0.999 if "ultraconserved" in has else 0.622786748 / (1 + math.exp(-40 * (row.conservation - 1.85)))
        total += math.exp(3.233 * row.centrality - 3.231) if "gene_link" in has else 0
        total += 0.977569 * ("motif_break" in has) + 0.977128 * ("motif_gain" in has)
        assert row.impact_score == pytest.approx(total, abs=0.02 if "motif_gain" in has else 1e-5)
    coding = full[full["element"] == "cds"]
    points = coding["impact_features"].str.count("missense|stop_gain|hub|negative_selection|conserved")
    changed = coding["Consequence"].isin(["missense_variant", "stop_gained"])
    assert (
        coding["impact_score"].tolist()
        == (points + (coding["Consequence"] == "stop_gained")).where(changed, 0).tolist()
    )
    assert set(coding["impact_score"]) == {0, 1, 2, 3, 4, 5}
    assert (full["impact_class"] != "").all()


@pytest.mark.parametrize(
    "missing",
    [
        "conservation",
        "open_chromatin",
        "tf_peaks",
        "enhancers",
        "hot",
        "sensitive",
        "ultraconserved",
        "motifs",
        "networks",
        "negative_selection",
    ],
)
def test_a_missing_track_gives_bounds_and_never_a_wrong_class(missing, demo_inputs, snvs, full, tmp_path):
    bundle = build(tmp_path / "bundle", **{name: path for name, path in demo_inputs.items() if name != missing}).out
    partial = annotated(tmp_path, snvs, bundle)
    assert not (partial["impact_score"] > full["impact_score"] + 1e-6).any()
    assert not (partial["impact_score_max"] < full["impact_score"] - 1e-6).any()
    classed = partial["impact_class"] != ""
    assert 0 < classed.sum() < len(classed)
    assert partial["impact_class"][classed].tolist() == full["impact_class"][classed].tolist()


def test_weights_are_fitted_to_common_polymorphisms(genome, demo_inputs, demo_bundle, tmp_path):
    common, rare = random_snvs(genome, 8000, 2), random_snvs(genome, 2000, 3)
    records = [(*site, "PASS", f"AF={share}") for sites, share in ((common, 0.2), (rare, 0.001)) for site in sites]
    bundle = build(tmp_path / "bundle", polymorphisms=write_vcf(tmp_path / "common.vcf", records), **demo_inputs).out
    weights, rows = (
        open_bundle(bundle).manifest["weights"],
        annotated(tmp_path, common, bundle).query("element != 'cds'"),
    )

    def weight(mask):
        share = mask.mean()
        return 1 + share * math.log2(share) + (1 - share) * math.log2(1 - share)

    for name in ("hot", "regulatory", "gene_link"):
        assert weights[name] == pytest.approx(weight(rows["impact_features"].str.contains(name)))
    bare = rows[rows["impact_features"].isin(["", "conserved"])]
    for value, found in bare[["conservation", "impact_score"]].to_numpy()[:200]:
        above = rows["conservation"] >= value
        assert found == pytest.approx(weight(above) if above.mean() < 0.5 else 0, abs=0.01)
