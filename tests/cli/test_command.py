import hashlib
import json
import os
import pty
import shlex
import signal
import subprocess
import sys
from functools import partial, reduce

import click
import pytest

from oncoweave.cli.main import cli as commands
from tests.support import ONCOWEAVE, cli, published, wait_until

QUICK = ("--permutations", 200)


def test_help_imports_no_heavy_library():
    script = (
        "import sys; from oncoweave.cli.main import exit_status\n"
        "exit_status(['--help']); exit_status(['run', '-h']); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "oncoweave.scoring.steps" in modules
    assert not {"numpy", "pandas", "numba", "grpc", "matplotlib", "pyarrow"} & set(modules)


@pytest.mark.parametrize("name", [*commands.commands, *(f"step {name}" for name in commands.commands["step"].commands)])
def test_each_help_has_an_example_and_explains_each_option(name, monkeypatch):
    monkeypatch.setenv("ONCOWEAVE_SERVER", "127.0.0.1:50051")
    names = name.split()
    command = reduce(lambda group, word: group.commands[word], names, commands)
    lines = [shlex.split(line) for line in cli(*names, "--help").out.partition("Example:")[2].strip().splitlines()]
    assert lines
    for words in lines:
        assert words[: len(names) + 1] == ["oncoweave", *names]
        command.make_context(name, words[len(names) + 1 :])
    assert [each.name for each in command.params if isinstance(each, click.Option) and not each.help] == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--permutations", "-5"], "permutations is '-5'"),
        (["--fdr", "nan"], "fdr is 'nan'"),
        (["--shards", "0"], "shards must be"),
        (["--only-pairs", "absent.tsv"], "absent.tsv does not exist"),
    ],
)
def test_bad_options(cohort_folder, tmp_path, options, words):
    assert words in cli("score", cohort_folder, *options, "--out", tmp_path / "out", status=2).err
    assert not (tmp_path / "out").exists()


def test_the_record_of_a_run(cohort_folder, tmp_path):
    printed = cli("score", cohort_folder, *QUICK, "--seed", 5, "--out", tmp_path / "out").out
    record = json.loads((tmp_path / "out" / "run.json").read_text())
    step = record["steps"]["score"]
    assert (record["format_version"], step["parameters"]["seed"]) == (1, 5)
    assert step["findings"][0] in printed
    assert {"oncoweave", "numpy", "numba", "code"} <= set(step["software"])
    checksums = {f"cohort/{name}": hashlib.sha256(data).hexdigest() for name, data in published(cohort_folder).items()}
    assert step["inputs"] == {"cohort": checksums}


@pytest.mark.parametrize("name", ["pairs.tsv", "ledger.tsv", "run.json"])
@pytest.mark.parametrize("edited", [False, True])
def test_a_users_file_is_never_overwritten(cohort_folder, tmp_path, name, edited):
    (out := tmp_path / "out").mkdir()
    if edited:
        cli("score", cohort_folder, *QUICK, "--out", out)
    (out / name).write_text("my notes")
    before = published(out)
    assert name in cli("score", cohort_folder, *QUICK, "--seed", 1, "--out", out, status=2).err
    assert published(out) == before


def test_a_second_command_keeps_what_is_current_and_removes_what_is_outdated(cohort_folder, tmp_path):
    def steps():
        in_ledger = {line.split("\t")[0] for line in (out / "ledger.tsv").read_text().splitlines()[1:]}
        recorded = set(json.loads((out / "run.json").read_text())["steps"])
        assert "score" in in_ledger
        assert in_ledger <= recorded
        return recorded

    cli("score", cohort_folder, *QUICK, "--out", out := tmp_path / "out")
    cli("modules", out, "--out", out)
    cli("score", cohort_folder, *QUICK, "--out", out)
    assert steps() == {"score", "modules"}
    cli("score", cohort_folder, *QUICK, "--seed", 1, "--out", out)
    assert steps() == {"score"}
    assert not (out / "modules.tsv").exists()


def test_results_may_go_beside_the_input(cohort_folder):
    cli("score", cohort_folder, *QUICK, "--out", cohort_folder)
    first = published(cohort_folder)
    cli("score", cohort_folder, *QUICK, "--out", cohort_folder)
    assert published(cohort_folder) == first


def test_a_terminal_shows_progress_and_ctrl_c_leaves_nothing(cohort_folder, tmp_path):
    screen, terminal = pty.openpty()
    line = [*ONCOWEAVE, "score", cohort_folder, "--permutations", "10000000", "--out", tmp_path / "out"]
    # A shell makes its background jobs ignore Ctrl-C, and their children would inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(line, stderr=terminal, env={**os.environ, "TERM": "xterm"}, preexec_fn=heed) as process:
        shown = bytearray()
        try:
            wait_until(lambda: shown.extend(os.read(screen, 4096)) or b"/10000000" in shown)
        finally:
            process.send_signal(signal.SIGINT)
    os.close(screen)
    os.close(terminal)
    assert process.returncode == 130
    assert not (tmp_path / "out").exists()


def test_ctrl_c_among_the_last_renames_publishes_everything(cohort_folder, tmp_path, monkeypatch):
    cli("score", cohort_folder, *QUICK, "--out", tmp_path / "whole")
    rename, interrupted = type(tmp_path).replace, []

    def rename_then_interrupt(source, target):
        rename(source, target)
        if target.parent == tmp_path / "out" and not interrupted:
            interrupted.append(target)
            raise KeyboardInterrupt

    monkeypatch.setattr(type(tmp_path), "replace", rename_then_interrupt)
    cli("score", cohort_folder, *QUICK, "--out", tmp_path / "out")
    assert interrupted
    assert published(tmp_path / "out") == published(tmp_path / "whole")
