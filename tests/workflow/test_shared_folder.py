"""Several commands with one --out."""

import pytest

from tests.support import cli, published

QUICK = ("--permutations", 200)
FEW_STEPS = ("--set", "check=false", "--set", "classes=false")


@pytest.fixture
def run(cohort_folder, tmp_path):
    cli("run", cohort_folder, *QUICK, *FEW_STEPS, "--out", tmp_path / "run")
    return tmp_path / "run"


def test_explain_does_not_replace_the_report_of_a_run(run):
    before = published(run)
    assert "'report.html' of an earlier command" in cli("explain", run, "G0", "G1", "--out", run, status=2).err
    assert published(run) == before
    cli("explain", run, "G0")
    cli("explain", run, "G1")
    assert "The partners of G1" in (run / "explain" / "report.html").read_text()
    assert published(run).items() >= before.items()


def test_a_simulation_does_not_replace_a_cohort(tmp_path):
    rows = [f"TP53\tS{number}\tNonsense_Mutation\n" for number in range(10)]
    (tmp_path / "a.maf").write_text("".join(["Hugo_Symbol\tTumor_Sample_Barcode\tVariant_Classification\n", *rows]))
    cli("gam", tmp_path / "a.maf", "--out", out := tmp_path / "out")
    before = published(out)
    assert "of an earlier command (gam)" in cli("simulate", "--tumors", 5, "--out", out, status=2).err
    assert published(out) == before


def test_outdated_results_are_named_as_they_go(run, cohort_folder, caplog):
    cli("run", cohort_folder, *QUICK, *FEW_STEPS, "--seed", 1, "--out", run)
    assert "Removed" not in caplog.text
    cli("score", cohort_folder, *QUICK, "--seed", 2, "--out", run)
    assert "replaced: modules, report." in caplog.text
