import re

import pandas as pd
import pytest

import oncoweave
from oncoweave.drugs.warm_up import warm_up
from oncoweave.workflow.demo import drugs as demo
from oncoweave.workflow.demo import tumors
from tests.drugs.support import small_screen, write
from tests.support import cli, published


@pytest.fixture
def files(tmp_path):
    features, response = small_screen()
    pairs = write(tmp_path / "pairs.txt", "KRAS\tSTK11\n")
    return write(tmp_path / "lines.csv", features), write(tmp_path / "ic50.csv", response), pairs


def test_too_many_lines_get_no_similarity_test():
    found = oncoweave.associate_drugs(*small_screen(lines=5001, drugs=30), pairs=pd.DataFrame([["KRAS", "STK11"]]))
    assert any("at most 5,000 of them" in each for each in found.findings)
    assert found.drug_associations["verdict"][0] == "interaction"


def test_command_python_and_grpc_agree(tmp_path, files, server):
    lines, response, pairs = files
    said = cli("drugs", lines, "--response", response, "--pairs", pairs, "--out", tmp_path / "cli").out
    assert "with both KRAS and STK11 are more sensitive to Drug_1_IC50" in " ".join(said.split())
    local = oncoweave.associate_drugs(*small_screen(), pairs=pd.DataFrame([["KRAS", "STK11"]]), out=tmp_path / "python")
    assert local.drug_associations.loc[:1, "verdict"].tolist() == ["interaction", "one event"]
    oncoweave.Client(server).associate_drugs(lines, response, pairs=pairs, out=tmp_path / "grpc")
    tables = [
        {name: content for name, content in published(tmp_path / folder).items() if name.startswith("drug_")}
        for folder in ("cli", "python", "grpc")
    ]
    assert len(tables[0]) == 8
    assert tables[0] == tables[1] == tables[2]


def test_signatures_by_command_and_grpc(tmp_path, server):
    expression = write(tmp_path / "x.tsv", "gene\ta\tb\nA\t1\t3\nB\t2\t2\nC\t3\t1\n")
    sets = write(tmp_path / "s.gmt", "s\tna\tA\n")
    cli("signatures", expression, "--gene-sets", sets, "--out", tmp_path / "cli")
    remote = oncoweave.Client(server).score_signatures(expression, sets)
    assert remote.expression_scores["s"].tolist() == [-0.5, 0.5]
    assert remote.expression_scores.equals(oncoweave.read_result(tmp_path / "cli").expression_scores)


def test_bad_input_leaves_no_result(tmp_path, files):
    outcome = cli("drugs", files[0], "--response", files[2], "--out", tmp_path / "out", status=2)
    assert "pairs.txt" in outcome.err
    assert not published(tmp_path / "out")


def test_a_run_recovers_what_the_demo_plants(tmp_path):
    warm_up()
    tumors.write(tmp_path, 0)
    settings = demo.write(tmp_path, 0)
    pairs = write(tmp_path / "pairs.tsv", "".join(f"{one}\t{other}\n" for one, other in tumors.CO_OCCURRING))
    steps = {name: {**each, "pairs": pairs.name} for name, each in settings.items()}
    run = {"input": "tumors", "only": ["gam", "drugs", "signatures", "report"], **steps}
    result = oncoweave.run(write(tmp_path / "run.yaml", repr(run)), out=tmp_path / "out")

    truth = pd.read_csv(tmp_path / "planted_drug_effects.tsv", sep="\t").groupby("events")["drug"].agg(set)
    tests = result.drug_associations
    assert set(tests["drug"][tests["verdict"] == "interaction"]) == truth["ARID1A,RNF43"]
    assert set(tests["drug"][tests["explained_by"] == "KEAP1"]) >= truth["KEAP1"]
    assert set(result.drug_single_events["drug"][:3]) == truth["BRAF"]
    assert result.drug_similarity.loc[0, ["event_1", "single_p_value"]].tolist() == ["ARID1A", 1 / 1001]
    assert set(result.expression_associations.query("verdict == 'interaction'")["gene_set"]) == {demo.PLANTED_SET}

    page = (tmp_path / "out/report.html").read_text()
    assert page.count('both had <span class="whole">q &lt; 0.05') >= 2
    for figure in ("drug_volcano", "drug_top_hits", "drug_similarity", "expression_effects"):
        assert (tmp_path / f"out/figures/{figure}.svg").exists()
    of_pair, of_one = (
        re.search(f"(?s){start}.*?</table>", page)[0] for start in ("Effects of the pair", "No evidence")
    )
    assert ("ARID1A" in of_pair, "KEAP1" in of_pair, "KEAP1" in of_one) == (True, False, True)
    assert not any("KEAP1" in finding for finding in result.summaries["drugs"].findings if "both" in finding)
