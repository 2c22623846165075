import numpy as np
import pandas as pd
import pytest

from oncoweave.annotation import structural
from oncoweave.annotation.structural_files import read_structural
from oncoweave.core.errors import InputError
from oncoweave.core.formats.bundle import Contigs, Intervals, open_bundle
from oncoweave.core.formats.vcf import open_vcf
from oncoweave.core.formats.vcf_samples import Roles
from oncoweave.core.ledger import Ledger
from oncoweave.core.workers import Workers
from tests.annotation.running import run, table, write_maf, write_vcf

TRUTH_SET = "variants/truthset_somaticSVs_COLO829.vcf"
ONE = Workers(1)


def read(contigs, *paths):
    return read_structural(paths, contigs, Roles(), False, Ledger(), ONE)


@pytest.fixture(scope="module")
def grch37(data):
    lengths = open_vcf(data / TRUTH_SET).contig_lengths
    return Contigs(list(lengths), list(lengths.values()))


def test_mates_become_one_variant_and_breakends_tell_the_type(data, grch37, tmp_path):
    rows = read(grch37, data / TRUTH_SET)
    assert (len(rows), set(rows["sample"])) == (68, {"COLO829T"})
    text = (data / TRUTH_SET).read_text()
    for kind in ("DEL", "DUP", "INV"):
        text = text.replace(f"SVTYPE={kind}", "SVTYPE=BND")
    (tmp_path / "breakends.vcf").write_text(text)
    assert read(grch37, tmp_path / "breakends.vcf")["type"].tolist() == rows["type"].tolist()


def test_every_format_gives_the_same_variants(tmp_path):
    records = [
        ("1", 100, "N", "<DEL>", ".", "END=600"),
        ("1", 700, "N", "<DUP:TANDEM>", ".", "SVLEN=50"),
        ("1", 5, "N", "<TRA>", ".", "CHR2=2;END=9"),
    ]
    bedpe = "chr1 99 100 chr1 599 600 a . + -\n1 699 700 1 749 750 b . - +\n2 8 9 1 4 5 c . + +\n".replace(" ", "\t")
    (tmp_path / "S.bedpe").write_text(bedpe)
    (tmp_path / "S.tsv").write_text(
        "#chrom1 start1 end1 chrom2 start2 end2 name score strand1 strand2\n".replace(" ", "\t") + bedpe
    )
    (tmp_path / "all.csv").write_text(
        "Sample,Type,CHROM_1,POS_1,CHROM_2,POS_2\nS,del,1,100,1,600\nS,DUP,1,750,1,700\nS,BND,1,5,2,9"
    )
    for path in (
        write_vcf(tmp_path / "S.vcf", records),
        *(tmp_path / name for name in ("S.bedpe", "S.tsv", "all.csv")),
    ):
        rows = read(Contigs(["1", "2"], [1000, 1000]), path).to_numpy().tolist()
        assert rows == [["S", "BND", 0, 5, 1, 9], ["S", "DEL", 0, 100, 0, 600], ["S", "DUP", 0, 700, 0, 750]]
        with pytest.raises(
            InputError, match=r"line \d: position 750 lies beyond 1|line \d: position 700 lies beyond 1"
        ):
            read(Contigs(["1", "2"], [650, 1000]), path)


def test_features_equal_a_plain_sum_over_bins(demo_bundle, monkeypatch):
    monkeypatch.setattr(structural, "_WINDOW", 700)
    bundle, rng = open_bundle(demo_bundle), np.random.default_rng(0)
    start = rng.integers(1000, 400_000, 60)
    end = start + rng.choice([0, 7, 500, 30_000], 60)
    found = structural.features(start, end, structural.bundle_tracks(bundle), ONE)
    every = np.arange(450_000)
    for name, values in (
        ("conservation", bundle.conservation[every] / 1000),
        ("exon", bundle.regions("exon").overlaps(every, every + 1)),
    ):
        bins = values.reshape(-1, 10).mean(axis=1)
        spans = [bins[low // 10 : max(high - 1, low) // 10 + 1] for low, high in zip(start, end, strict=True)]
        assert found[f"{name}_max"].tolist() == pytest.approx([span.max() for span in spans], abs=1e-6)
        assert found[f"{name}_mean"].tolist() == pytest.approx([span.mean() for span in spans], abs=1e-6)
    assert {0, 2, 10} <= set(found["H3K27ac_max"])


def test_the_model_finds_planted_selection_that_length_does_not(genome, demo_folder, demo_bundle, tmp_path):
    files = {name: demo_folder / genome.structural[name] for name in ("structural", "germline")}
    job = run(tmp_path / "out", write_maf(tmp_path / "none.maf", []), demo_bundle, trees=30, **files)
    model, rows = table(job, "structural_model.tsv").iloc[0], table(job, "structural_variants.tsv")
    print(f"\nThe demo's structural variants: {model.to_dict()}")
    assert model["auc"] > 0.65 > 0.58 > model["auc_of_length"]
    assert f"AUC is {model['auc']:.2f}; length alone gives {model['auc_of_length']:.2f}" in job.findings[-1]
    assert (rows["cancer_gene_max"][rows["impact_class"] == "high"] > 0).mean() > 0.9


def placed_at_random(seed, medians, count=400):
    """Somatic and germline variants that differ in length alone, with the features of two tracks of short elements."""
    rng, size = np.random.default_rng(seed), 100_000_000
    elements = [rng.integers(size, size=number) for number in (10_000, 40_000)]
    tracks = {f"{at}": structural.coverage(Intervals.of(each, each + 150)) for at, each in enumerate(elements)}
    start, somatic = rng.integers(size, size=2 * count), np.arange(2 * count) < count
    end = start + (np.repeat(medians, count) * rng.lognormal(0, 1.3, 2 * count)).astype(int)
    return start, end, somatic, structural.features(start, end, tracks, ONE)


def test_a_difference_in_length_is_not_taken_for_impact():
    start, end, somatic, features = placed_at_random(0, [15_000, 1500])
    scores, model = structural.impact(start, end, somatic, features, 30, 0, ONE)
    assert model.auc_of_length > 0.8
    assert not model.beats_chance
    assert (scores[somatic] > structural.HIGH_IMPACT).mean() < 0.03


def test_without_like_lengths_there_is_no_score(demo_bundle, tmp_path):
    for name, length in (("structural", 4000), ("germline", 100)):
        rows = [f"S\tDEL\t1\t{at}\t1\t{at + length}\n" for at in range(1000, 400_000, 10_000)]
        header = "sample\ttype\tchromosome_1\tposition_1\tchromosome_2\tposition_2\n"
        (tmp_path / f"{name}.tsv").write_text(header + "".join(rows))
    files = {name: tmp_path / f"{name}.tsv" for name in ("structural", "germline")}
    job = run(tmp_path / "out", write_maf(tmp_path / "none.maf", []), demo_bundle, trees=10, **files)
    assert "0 somatic variants have a germline one of like length" in job.findings[-1]
    assert set(table(job, "structural_variants.tsv")["impact_class"]) == {""}


def test_variants_at_one_locus_cannot_vouch_for_each_other():
    rng = np.random.default_rng(0)
    locus = np.repeat(np.arange(150), 6)
    noise, somatic = pd.DataFrame(rng.random((150, 3))[locus]), (rng.random(150) < 0.5)[locus]
    end = locus * 1000 + 500
    end[-1] += 10_000_001
    scores, model = structural.impact(locus * 1000, end, somatic, noise, 20, 0, ONE)
    assert model.auc < 0.62
    assert scores[-1] == 1


def test_symbolic_alleles_in_a_vcf_are_annotated_too(genome, demo_bundle, tmp_path):
    records = [("1", 100, "N", "<DEL>", "PASS", "END=600"), ("1", 1, genome.sequences["1"][0], "TT")]
    job = run(tmp_path / "out", write_vcf(tmp_path / "S.vcf", records), demo_bundle)
    assert len(table(job)) == 1
    assert table(job, "structural_variants.tsv")[["length", "impact_class"]].to_numpy().tolist() == [[500, ""]]


@pytest.mark.validation
def test_liver_tumors_against_germline_variants(data, grch37):
    """Only chromosome 20 has sequence and exons here, so genome-wide the tracks are genes and conserved elements."""

    def covering(rows):
        rows = rows[[grch37.contig(name) >= 0 for name in rows.iloc[:, 0]]]
        origin = grch37.offsets[[grch37.contig(name) for name in rows.iloc[:, 0]]]
        return structural.coverage(
            Intervals.of(origin + rows.iloc[:, 1].to_numpy(), origin + rows.iloc[:, 2].to_numpy())
        )

    genes = pd.read_csv(data / "tables/gnomad_genes_pli_loeuf_HI.bed.gz", sep="\t")
    drivers = pd.read_csv(next(data.glob("tables/vogelstein_genes*")), sep="\t").iloc[:, 0]
    tracks = {
        "gene": covering(genes),
        "constrained": covering(genes[genes["LOEUF"] < 0.35]),
        "cancer": covering(genes[genes["gene_name"].isin(drivers)]),
    }
    tracks["ultraconserved"] = covering(pd.read_csv(data / "genome/ultra.conserved.hg19.bed", sep="\t", header=None))
    somatic = read(grch37, data / "variants/somatic_liver_LiC1162.tsv.gz").query("type in ('DEL', 'DUP')")
    both = pd.concat([somatic, read(grch37, *sorted(data.glob("variants/germline_merged_*")))])
    start, end = (grch37.offsets[both["chromosome_1"]] + both[f"position_{side}"].to_numpy() for side in "12")
    features = structural.features(start, end, tracks, Workers())
    _, model = structural.impact(start, end, np.arange(len(both)) < len(somatic), features, 200, 0, Workers())
    print(f"\n{model}")
    assert model.matched_auc > 0.5
