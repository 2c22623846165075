"""The whole demo. Each service's own tests check what its part plants."""

import csv
import gzip
import re

import pandas as pd
import pytest

import oncoweave
from oncoweave.workflow.catalog import SERVICE_OF, SERVICES
from tests.support import cli, published


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    cli("demo", "--out", out := tmp_path_factory.mktemp("demo"))
    return oncoweave.read_result(out)


def test_it_uses_every_service_and_finds_the_planted_pairs(demo):
    steps = {summary.step for result in (demo, *demo.runs.values()) for summary in result.summaries.values()}
    assert {SERVICE_OF[step] for step in steps} == {service.name for service in SERVICES}
    planted = pd.read_csv(demo.folder / "study" / "planted_pairs.tsv", sep="\t")
    called = demo.pairs.query("significant")[planted.columns]
    assert len(called.merge(planted)) == len(planted) >= len(called) - 2
    assert "synthetic" in (demo.folder / "report.html").read_text().partition("</h1>")[0]


def test_each_table_is_a_header_and_full_rows_without_a_formula(demo):
    """What R and spreadsheets need. tests/core/test_other_readers.py asks the programs themselves."""
    paths = [path for path in demo.folder.rglob("*.tsv*") if ".store" not in path.parts]
    assert len(paths) > 150
    for path in paths:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
            header, *rows = list(csv.reader(file, delimiter="\t"))[3 * (path.name == "variants.tsv.gz") :]
        assert {len(row) for row in rows} <= {len(set(header))}, path.name
        cells = set(header).union(*rows)
        assert not cells & {"True", "False", "nan", "None", "<NA>"}, path.name
        assert not any(map(re.compile(r"[=+@].|-(?![\d.]+(e[-+]?\d+)?$|inf$).").match, cells)), path.name


def test_its_run_file_gives_the_same_bytes_through_a_server(demo, server, tmp_path):
    cli("run", demo.folder / "study" / "run.yaml", "--server", server, "--out", tmp_path)
    local = {name: data for name, data in published(demo.folder).items() if not name.startswith("study/")}
    remote = published(tmp_path)
    assert [name for name in local.keys() | remote.keys() if local.get(name) != remote.get(name)] == []
