"""Runs the examples of the manual and of each --help. tests/cluster runs those of grpc.md and operations.md."""

import re
import shutil
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

import oncoweave
from oncoweave.cli.main import cli as commands
from oncoweave.core.step import Step
from oncoweave.runtime.connection import Connection, Identity
from oncoweave.runtime.server import serving
from oncoweave.runtime.settings import ServerSettings
from oncoweave.workflow.catalog import COMMANDS, SERVICES
from tests.docs.files import write_files
from tests.docs.pages import PAGES, ROOT, blocks, command_lines
from tests.support import cli

LANGUAGES = "sh|python|yaml"
APART = ("docs/grpc.md", "docs/operations.md", "docs/tutorial.md")
SLOW = ("docs/annotation.md", "docs/drugs.md", "docs/followups.md", "docs/simulation.md")
MOST = {"permutations": 200, "tumors": 60, "repeats": 1, "copies": 1, "trees": 10, "selectable_genes": 30}
FEWEST = {"compare": ("none",), "sizes": (200,), "call_percents": (5,), "event_percents": (10,)}


def command(name, *words):
    """A run draws no report here, which would double its time."""
    return cli(name, *words, *["--set", "report=false"] * (name == "run")).out


@contextmanager
def server_of_chromosome_20():
    Path("20.fa").write_text(">chr20\n" + "A" * 80_000)
    Path("20.gtf").write_text('chr20\t.\texon\t76000\t77000\t.\t+\t.\tgene_id "G"; transcript_id "T";\n')
    oncoweave.build_reference("20.fa", "20.gtf", out="20")
    settings = ServerSettings(listen="127.0.0.1:0", warm_up=False, grace_seconds=0, reference=["mine=20"])
    with serving(SERVICES, settings) as server, closing(Connection(server.address, Identity())) as connection:
        yield server.address, connection.info.references["mine"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("examples"))


@pytest.fixture
def run(files, tmp_path, monkeypatch):
    """Runs an example among the files that it names. Its settings are checked as given, and then cost less."""
    parse = Step.parse

    def cheaper(step, values):
        given = parse(step, values)
        return given.model_copy(
            update={name: min(value, MOST[name]) for name, value in given if name in MOST and value}
            | {name: FEWEST[name] for name, _ in given if name in FEWEST}
        )

    def provide(text):
        for name in set(re.findall(r"[\w.]+", re.sub(r"(--out |out=)\S+", "", text))):
            source = ROOT / name if name == "pipelines" else files / name
            if name.strip(".") and source.exists() and not Path(name).exists():
                (shutil.copytree if source.is_dir() else shutil.copy)(source, name)

    def example(language, code):
        if language == "sh":
            for words in command_lines(code):
                provide(" ".join(words))
                if words[0] != "demo":  # tests/workflow/test_demo.py
                    command(*words)
            return
        provide(code)
        if language == "yaml":
            Path("example.yaml").write_text(code)
            command("run", "example.yaml", "--out", f"yaml-{len(code)}")
        elif "127.0.0.1:50051" in code:
            with server_of_chromosome_20() as (address, artifact):
                exec(code.replace("127.0.0.1:50051", address), {"artifact": artifact})
        else:
            exec(code, names)

    names = {"oncoweave": oncoweave, "new_cohort": files / "new_tumors"}
    monkeypatch.setattr(Step, "parse", cheaper)
    monkeypatch.chdir(tmp_path)
    return example


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[pytest.mark.validation] * (page in SLOW))
        for page in PAGES
        if blocks(page, LANGUAGES) and page not in APART
    ],
)
def test_a_page(page, run):
    for language, code in blocks(page, LANGUAGES):
        run(language, code)


@pytest.mark.parametrize("name", ["run", *COMMANDS])
def test_a_help(name, run, files):
    ready = {"explain": {"out": "scores"}, "experiment": {"luad": "scores"}}
    for link, source in ready.get(name, {}).items():
        shutil.copytree(files / source, link)
    run("sh", commands.commands[name].epilog)
    assert list(Path().rglob("run.json"))


@pytest.mark.validation
def test_the_tutorial_prints_what_it_says(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lung_msk_2017.tar.gz").symlink_to(data / "studies/lung_msk_2017.tar.gz")
    Path("luad.maf.gz").symlink_to(data / "studies/tcga_luad/exome.maf.gz")
    page, printed = "docs/tutorial.md", ""
    for language, code in blocks(page, "sh|text|python"):
        if language == "sh":
            printed += "".join(command(*words) for words in command_lines(code))
        elif language == "text":
            assert set(code.splitlines()) <= set(printed.splitlines())
        else:
            exec(code, {})

    def pairs(folder):
        return oncoweave.read_result(folder).pairs.query("significant").set_index(["event_1", "event_2"])

    text = PAGES[page].read_text()
    rows = re.findall(r"(?m)^\| (\S+) (?:\(\w+\) )?and (\w+) \| (ME|CO).*?\| (\d+) \| (\d+) \|", text)
    assert len(rows) == 3
    for first, second, direction, overlap, expected in rows:
        found = pairs("lung").loc[first, second]
        assert (found.direction, found.overlap, round(found.expected_overlap)) == (
            direction,
            int(overlap),
            int(expected),
        )
    before, after = (pairs(folder)["expected_overlap"]["EGFR", "KRAS"] for folder in ("lung", "by-smoking"))
    assert f"falls from {before:.0f} to {after:.0f}," in text
    assert pairs("tcga")["direction"]["EGFR", "KRAS"] == "ME"
