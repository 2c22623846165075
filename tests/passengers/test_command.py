"""The whole subgraph on the demo's cohort, through each interface."""

from math import comb

import pandas as pd
import pytest
import yaml

import oncoweave
from oncoweave.report.blocks import Details, Table
from oncoweave.report.sections.passengers import section
from oncoweave.workflow.demo import passengers as demo
from tests.support import cli, published


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "run.yaml").write_text(yaml.safe_dump(demo.write(folder, 0)["runs"][demo.RUN]))
    return folder


@pytest.fixture(scope="module")
def result(study):
    return oncoweave.run(study / "run.yaml", out=study / "out", threads=1)


def test_run_file_recovers_what_the_demo_planted(study, result):
    planted = pd.read_csv(study / "genome" / "planted_weak_drivers.tsv", sep="\t")
    rows = result.additive_variance.query("model == 'drivers_and_elements'").set_index("component")
    assert rows.loc["promoter", "p_value"] < 0.002 < 0.05 < rows.loc["promoter", "control_p_value"]
    assert rows.loc[["coding", "other"], "p_value"].min() > 0.01
    assert set() < set(result.weak_drivers["position"]) <= set(planted["Start_Position"])
    assert result.site_effects["position"][: len(planted)].isin(planted["Start_Position"]).mean() > 0.7
    assert result.deleterious_passengers.empty
    for row in result.weak_driver_catalog.itertuples():
        assert row.in_catalog == row.genes > 2
        assert row.p_value == pytest.approx(comb(row.tested_in_catalog, row.genes) / comb(row.tested_genes, row.genes))
    assert len(result.weak_driver_catalog) == 2
    assert result.held_out_prediction["accuracy"].mean() > 0.7
    assert len(result.null_comparison.query("p_value < 0.01")) == 6
    changed = result.binding_expression.sort_values("p_value").iloc[0]
    assert (changed["gene"], changed["event"], changed["shift"] < 0, changed["q_value"] < 0.01) == (
        planted["gene"][0],
        "break",
        True,
        True,
    )
    assert result.structural_burden.query("element == 'cds' and overlap == 'engulfed'")["ratio"].min() > 1.3
    assert result.survival.set_index("covariate").loc["age", "p_value"] < 0.01
    assert (result.passenger_analyses["status"] == "run").all()


def test_null_sets_are_drawn_without_the_drivers_of_the_passengers_section(result):
    assert set(result.null_sets["moved"]) == {result.passenger_samples["passengers"].sum()}
    spectra = result.mutation_spectra.query("mutations == 'all'")
    assert spectra["observed"].equals(spectra["null"])


def test_report_has_each_figure_and_names_no_sample(result):
    names = {path.stem for path in (result.folder / "figures").glob("*.svg")}
    assert names >= {"additive_variance", "passenger_impact", "lof_by_category", "motif_gain_and_loss"}
    assert names >= {"signature_impact", "early_against_late", "passenger_survival", "structural_burden"}
    assert "GENOME-0" not in "".join(block.rows.to_csv() for block in tables_of(section({"passengers": result}).blocks))


def tables_of(blocks):
    for block in blocks:
        yield from tables_of(block.blocks) if isinstance(block, Details) else [block] * isinstance(block, Table)


def test_command_server_and_annotated_nulls_agree(study, result, server, tmp_path):
    maf, drivers = study / "genome" / "mutations.maf.gz", study / "genome" / "drivers.tsv"
    options = {"drivers": drivers, "compare": "none", "permutations": 50}
    printed = cli(
        "passengers",
        maf,
        "--reference",
        result.folder,
        "--out",
        tmp_path / "a",
        *(f"--{name}={value}" for name, value in options.items()),
    )
    assert "null against null" in printed.out
    oncoweave.Client(server).analyze_passengers(maf, result, out=tmp_path / "b", shards=2, **options)
    assert published(tmp_path / "a") == published(tmp_path / "b")

    nulls = oncoweave.annotate(sorted((tmp_path / "a" / "null_sets").iterdir()), result)
    cli(
        "passengers",
        tmp_path / "a",
        "--null",
        nulls.folder,
        "--drivers",
        drivers,
        "--permutations",
        50,
        "--out",
        tmp_path / "c",
    )
    columns = ["model", "component", "n_sites", "variance_explained", "p_value", "control_variance_explained"]
    first, second = (pd.read_csv(tmp_path / run / "additive_variance.tsv", sep="\t")[columns] for run in "ac")
    pd.testing.assert_frame_equal(first, second, atol=1e-7)


def test_without_a_reference_or_null_the_command_says_what_it_needs(study, tmp_path):
    assert "--reference" in cli("passengers", study / "genome" / "mutations.maf.gz", "--out", tmp_path, status=2).err
