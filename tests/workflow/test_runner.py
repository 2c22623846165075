"""The first step runs while its inputs are hashed."""

import hashlib
import json
import os
import threading

import pytest

from oncoweave.core import checksums
from oncoweave.core.errors import InputError
from oncoweave.gam import run as gam_run
from tests.support import cli, published

MAF = "Hugo_Symbol\tVariant_Classification\tTumor_Sample_Barcode\nTP53\tNonsense_Mutation\tA\nPTEN\tSilent\tB\n"


@pytest.fixture
def study(tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/a.maf").write_text(MAF)
    return tmp_path / "study"


def before_each(monkeypatch, module, name, action):
    original = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: (action(), original(*arguments))[1])


def test_a_step_does_not_wait_for_checksums_and_is_filed_under_them(study, tmp_path, monkeypatch):
    started, runs, waits = threading.Event(), [], []
    before_each(monkeypatch, gam_run, "build", lambda: (runs.append(1), started.set()))
    before_each(monkeypatch, checksums, "file_digest", lambda: waits.append(started.wait(30)))
    for _ in range(2):
        cli("gam", study, "--out", tmp_path / "out")
    assert (runs, set(waits)) == ([1], {True})
    inputs = json.loads((tmp_path / "out/run.json").read_text())["steps"]["gam"]["inputs"]
    assert inputs == {"study": {"study/a.maf": hashlib.sha256(MAF.encode()).hexdigest()}}


def test_an_edit_that_keeps_size_and_time_gives_a_new_result(study, tmp_path):
    cli("gam", study, "--out", tmp_path / "out")
    status = (study / "a.maf").stat()
    (study / "a.maf").write_text(MAF.replace("TP53", "RB1 "))
    os.utime(study / "a.maf", ns=(status.st_atime_ns, status.st_mtime_ns))
    for out in ("out", "fresh"):
        assert "RB1" in cli("gam", study, "--out", tmp_path / out).out
    assert published(tmp_path / "out") == published(tmp_path / "fresh")


@pytest.mark.parametrize("name", ["a.maf", "added.maf"])
def test_inputs_that_change_meanwhile_leave_no_result(name, study, tmp_path, monkeypatch):
    before_each(monkeypatch, gam_run, "build", lambda: (study / name).write_text(MAF + "RB1\tSilent\tC\n"))
    assert "changed during the run" in cli("gam", study, "--out", tmp_path / "out", status=2).err
    assert not (tmp_path / "out").exists()


def test_an_input_that_fails_its_check_stops_the_step(study, tmp_path, monkeypatch):
    started, stopped = threading.Event(), []

    def damaged():
        started.wait(30)
        raise InputError("It is damaged.")

    def step(job):
        started.set()
        stopped.append(job.workers.cancelled.wait(10))
        job.workers.check()

    before_each(monkeypatch, checksums, "file_digest", damaged)
    monkeypatch.setattr(gam_run, "build", step)
    assert "It is damaged." in cli("gam", study, "--out", tmp_path / "out", status=2).err
    assert stopped == [True]
