"""What a type checker makes of a user's code."""

import re
import subprocess
import sys
from pathlib import Path

from scripts.write_type_stub import stub

ROOT = Path(__file__).parent.parent

PREAMBLE = """\
from pathlib import Path
from typing import assert_type
import pandas as pd
import oncoweave
from oncoweave import Client, score
frame, client = pd.DataFrame(), Client(["a:1", "b:1"], ca_file=Path("ca.crt"))
"""
RIGHT = [
    'scored = score(oncoweave.Cohort(frame), permutations=100, fdr=1, stratify=["a", "b"], out=Path("out"))',
    "assert_type(scored, oncoweave.Result)",
    "assert_type(client.find_modules(scored, permutations=None).modules, pd.DataFrame)",
    'assert_type(oncoweave.read_cohort("folder"), oncoweave.Cohort)',
    'oncoweave.build_gam(["a.maf", Path("b.maf")], genes=frame, panel={"mine": "genes.txt"}, variants="high")',
    'oncoweave.run("run.yaml", seed=1, classes=False, reference="bundle", drugs={"response": frame, "fdr": 0.1})',
    'oncoweave.explain(scored, ["KRAS", "EGFR"])',
    'oncoweave.analyze_passengers("annotated.maf", null=["twins.maf", "control.maf"])',
    "assert_type(oncoweave.__version__, str)",
]
WRONG = {
    "oncoweave.scores(frame)": "attr-defined",
    "client.scores(frame)": "attr-defined",
    "score()": "call-arg",
    "score(frame, permutation=100)": "call-arg",
    'score(frame, permutations="many")': "arg-type",
    "client.score(frame, permutations=0.5)": "arg-type",
    "score(5)": "arg-type",
    'oncoweave.build_gam("a.maf", variants="silent")': "arg-type",
    'oncoweave.associate_drugs("lines.tsv")': "call-arg",
    'oncoweave.run("run.yaml", clases=False)': "call-arg",
    "Client(50051)": "arg-type",
}


def test_the_stub_is_fresh():
    assert (ROOT / "services/oncoweave/__init__.pyi").read_text() == stub(), "run `make docs`"


def test_mypy_passes_right_calls_and_catches_wrong_ones(tmp_path):
    lines = [*PREAMBLE.splitlines(), *RIGHT, *WRONG]
    (tmp_path / "user.py").write_text("\n".join(lines))
    # With the project's settings and cache, which `make check` has filled.
    said = subprocess.run(
        [sys.executable, "-m", "mypy", tmp_path / "user.py"], cwd=ROOT, capture_output=True, text=True
    )
    errors = re.findall(r"user\.py:(\d+): error: .*\[([a-z-]+)\]$", said.stdout, re.MULTILINE)
    assert {lines[int(number) - 1]: code for number, code in errors} == WRONG, said.stdout
