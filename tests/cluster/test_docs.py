"""The `sh` and `python` examples of the manual, as they are printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cluster.tools import ROOT, call, running
from tests.support import small_cohort

pytestmark = pytest.mark.cluster


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("grpc.md", ["rpc Score (", "event_1", "G0 (", "Results: scored"]),
        ("operations.md", ['"SERVING"', '"score"', "Results: scored", "Removed 3 artifacts"]),
    ],
)
def test_examples(page, printed, tmp_path, monkeypatch):
    """A page's first example starts the server that the others call."""
    blocks = re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", (ROOT / "docs" / page).read_text())
    (_, start), *examples = blocks
    small_cohort().gam.iloc[:, :-1].astype(int).to_csv(tmp_path / "gam.tsv", sep="\t", index_label="sample")
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(sys.executable).parent), f"{ROOT}/.tools/bin", os.defpath]))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "protos").symlink_to(ROOT / "protos")
    log, output = tmp_path / "log", ""
    script = start.replace("oncoweave serve", "exec oncoweave serve")
    with running("bash", "-ec", script, log=log, ready=lambda: '"serving"' in log.read_text()):
        for language, code in examples:
            if language == "sh":
                output += call("bash", "-euo", "pipefail", "-c", code, cwd=tmp_path).stdout
            else:
                output += subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout.decode()
    assert [each for each in printed if each not in output] == [], output
