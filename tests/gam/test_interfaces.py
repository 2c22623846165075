"""The command, the run file and gRPC give what Python gives."""

import pandas as pd
import pytest

import oncoweave
from oncoweave.gam.recognize import is_study
from oncoweave.workflow.demo import tumors
from tests.gam.files import build, columns, stops, study, write
from tests.support import cli, published

TABLES = ("gam.tsv.gz", "samples.tsv", "events.tsv", "mutated_genes.tsv")


@pytest.fixture
def files(tmp_path):
    folder = study(tmp_path / "s", mutations=stops("A TP53", "B TTN", "B APC"), cna=["Hugo_Symbol A B", "MYC 0 2"])
    return folder, write(tmp_path / "genes.txt", "TTN", "TP53"), write(tmp_path / "panel.txt", "TP53", "TTN", "MYC")


def test_every_interface(tmp_path, files, server):
    folder, genes, panel = files
    result = build(folder, genes=genes, panel={"mine": panel})
    assert columns(result) == {"AMP.8q24": "01", "TP53": "10", "TTN": "01"}
    said = cli("gam", folder, "--genes", genes, "--panel", f"mine={panel}", "--out", tmp_path / "command").out
    assert "2 samples and 3 events" in said
    (tmp_path / "run.yaml").write_text(
        "only: [gam]\ngam:\n  study: s\n  genes: genes.txt\n  panel: {mine: panel.txt}\n"
    )
    cli("run", tmp_path / "run.yaml", "--out", tmp_path / "run")
    remote = oncoweave.Client(server).build_gam(folder, genes=genes, panel={"mine": panel})
    for other in (tmp_path / "command", tmp_path / "run", remote.folder):
        assert [published(other)[name] for name in TABLES] == [(result.folder / name).read_bytes() for name in TABLES]


def test_a_run_starts_at_a_maf_and_reports_without_naming_patients(tmp_path):
    rows = [f"patient{at} {gene}" for at in range(30) for gene in ("TP53", "APC", "<b>X</b>")[at % 3 :]]
    cli("run", write(tmp_path / "a.maf", *stops(*rows)), "--set", "gam.genes=all", "--out", tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text()
    assert {"figures/frequent_events.svg", "figures/events_by_type.svg"} <= set(published(tmp_path / "out"))
    assert page.count("<b>Warning.</b> Tumor types are not given") == 1
    assert "<b>X</b>" not in page
    assert "patient1" not in page


def test_a_finished_matrix_is_not_taken_for_a_study(tmp_path):
    assert not is_study(write(tmp_path / "by_gene.tsv", "gene A B", "TP53 1 0", "KRAS 0 1"))
    assert not is_study(write(tmp_path / "c/gam.tsv", "sample TP53 KRAS", "A 1 0"))
    assert not is_study(tmp_path / "c")
    assert is_study(write(tmp_path / "calls.tsv", "gene A B", "TP53 -2 0", "KRAS 0 1"))


def test_bad_input_exits_with_2_and_writes_nothing(tmp_path):
    outcome = cli("gam", write(tmp_path / "a.txt", "x y", "1 2"), "--out", tmp_path / "out", status=2)
    assert "a.txt is not a study or a MAF" in outcome.err
    assert not published(tmp_path / "out")


def test_vcfs_pass_through_annotation(tmp_path, data):
    reference = oncoweave.build_reference(fasta=data / "genome/20.fa.gz", genes=data / "genome/ensembl.chr20.gtf.gz")
    header = ["##fileformat=VCFv4.2", "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT TUMOR"]
    gnas_r201c = "20 57484420 . C T . {} . GT 0/1"
    write(tmp_path / "vcfs/first.vcf", *header, gnas_r201c.format("PASS"))
    write(tmp_path / "vcfs/second.vcf", *header, gnas_r201c.format("weak_evidence"))
    result = build(oncoweave.annotate(tmp_path / "vcfs", reference=reference))
    assert (result.samples["sample"].tolist(), columns(result)) == (["first", "second"], {"GNAS": "10"})
    said = cli("run", tmp_path / "vcfs/second.vcf", "--reference", reference.folder, "--out", tmp_path / "out")
    assert "No event has a carrier" in said.out + said.err
    assert "holds no mutation, so there is no passenger" in said.out + said.err
    assert {"variants.tsv.gz", "report.html"} <= set(published(tmp_path / "out"))
    options = ("--reference", reference.folder, "--variants", "nonsilent")
    said = cli("run", tmp_path / "vcfs", *options, "--out", tmp_path / "driver")
    assert "drivers only" in said.out + said.err


def test_a_run_takes_the_rule_for_variants(tmp_path):
    rows = [f"P{at} TTN Missense_Mutation p.A{at + 1}T" for at in range(4)]
    maf = write(tmp_path / "a.maf", "Tumor_Sample_Barcode Hugo_Symbol Variant_Classification HGVSp_Short", *rows)
    cli("run", maf, "--variants", "nonsilent", "--genes", "all", "--out", tmp_path / "out")
    assert oncoweave.read_cohort(tmp_path / "out").gam["TTN"].tolist() == [1] * 4


def test_the_demo_study_gives_its_planted_pairs(tmp_path):
    tumors.write(tmp_path, 1)
    result = build(tmp_path / "tumors")
    assert (len(result.samples), result.warnings) == (tumors.TUMORS, [])
    pairs = oncoweave.score(result, permutations=300).pairs.query("significant")
    planted = pd.read_csv(tmp_path / "planted_pairs.tsv", sep="\t")
    assert len(planted.merge(pairs, on=["event_1", "event_2", "direction"])) == len(planted)
