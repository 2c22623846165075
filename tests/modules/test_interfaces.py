"""The command line, Python, gRPC, the run file and the report."""

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import adjusted_rand_score

import oncoweave
from oncoweave.core.formats.cohort_folder import write_cohort
from oncoweave.modules.warm_up import warm_up
from oncoweave.report.sections import classes as classes_section
from oncoweave.report.sections import modules as modules_section
from oncoweave.workflow.demo import tumors
from tests.modules.planted import cohort_of, planted_classes
from tests.modules.test_modules import network
from tests.support import cli, published


def tables(folder):
    return {name: content for name, content in published(folder).items() if name != "run.json"}


def test_every_interface_gives_the_same_classes(server, tmp_path):
    warm_up()
    write_cohort(cohort_of(planted_classes(0, sizes=(60, 50))[0]), cohort := tmp_path / "cohort")
    assert "2 top classes" in cli("classes", cohort, "--no-refine", "--out", tmp_path / "out").out
    for caller in (oncoweave, oncoweave.Client(server)):
        result = caller.find_classes(cohort, refine=False)
        assert tables(result.folder) == tables(tmp_path / "out")
        assigned = caller.find_classes(cohort, tree=result)
        assert adjusted_rand_score(assigned.classes["class"], result.classes["class"]) > 0.9
    assert "assigned to existing classes" in classes_section.section({"classes": assigned}).methods
    assert "at least 5" in cli("classes", cohort, "--permutations", 2, "--out", tmp_path / "bad", status=2).err


def test_every_interface_gives_the_same_modules(server, tmp_path):
    pairs = network([["G01", "G02", "G03"]]).rename(columns={"significant": "paper_motif"})
    pairs.to_csv(path := tmp_path / "pairs.tsv", sep="\t", index=False)
    said = cli("modules", path, "--grow-from", "paper_motif", "--permutations", 100, "--out", tmp_path / "out")
    assert "module_1 joins G01, G02, G03" in said.out
    for caller in (oncoweave, oncoweave.Client(server)):
        assert tables(caller.find_modules(path, grow_from="paper_motif", permutations=100).folder) == tables(
            tmp_path / "out"
        )
    assert "no column 'significant'" in cli("modules", path, "--out", tmp_path / "bad", status=2).err


def test_a_run_finds_what_the_demo_plants_and_draws_it(tmp_path):
    run = tumors.write(tmp_path, 0) | {"modules": {"permutations": 300}}
    (tmp_path / "run.yaml").write_text(yaml.safe_dump(run))
    result = oncoweave.run(tmp_path / "run.yaml", out=tmp_path / "out")
    assert result.modules["events"].tolist() == [",".join(tumors.EXCLUSIVE_MODULE)]
    truth = pd.read_csv(tmp_path / "planted_classes.tsv", sep="\t", index_col="sample")["class"]
    placed = result.classes.set_index("sample").query("top_class != 'all'")["top_class"]
    assert (placed.str[0] == truth[placed.index]).mean() > 0.9
    # Only the planted exclusive set and pairs divide M: its classes end two levels down.
    assert result.tree["level"].max() <= 3
    drawn = {path.stem for path in (tmp_path / "out/figures").glob("*.svg")}
    assert drawn >= {
        "module_network",
        "class_tree",
        "class_events",
        "class_tumor_types",
        "class_loads",
        "actionability",
    }


@pytest.mark.parametrize("flat", [False, True])
def test_the_report_explains_a_cohort_that_is_too_small(flat):
    cohort = oncoweave.Cohort(pd.DataFrame(np.eye(3), list("abc"), ["KRAS", "AMP.8q24", "$x$"]))
    section = classes_section.section({"classes": oncoweave.find_classes(cohort, flat=flat)})
    assert ("3 top classes" if flat else "No tumor classes were found") in section.blocks[0].text
    section = modules_section.section({"modules": oncoweave.find_modules(network([]).iloc[:0])})
    assert "No modules were found" in section.blocks[0].text
