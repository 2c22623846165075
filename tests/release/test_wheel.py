"""The wheel, in a clean environment outside the checkout. ONCOWEAVE_TEST_PYTHON chooses another interpreter."""

import os
import re
import subprocess
import sys
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import oncoweave

pytestmark = pytest.mark.release

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")
# Root ignores modes. As another user of a namespace of its own, it keeps its files and loses that power.
UNPRIVILEGED = ["unshare", "--user", "--map-user=12345", "--map-group=12345"] if os.geteuid() == 0 else []


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    subprocess.run([UV, "build", "--quiet", "--out-dir", dist := tmp_path_factory.mktemp("dist")], cwd=ROOT, check=True)
    return next(dist.glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_package(wheel):
    files = {path.relative_to(ROOT / "services") for path in (ROOT / "services").rglob("*") if path.is_file()}
    expected = {path.as_posix() for path in files if "__pycache__" not in path.parts}
    assert {"oncoweave/py.typed", "oncoweave/__init__.pyi"} <= expected
    assert {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("oncoweave/")} == expected


def test_it_requires_what_it_imports_and_nothing_else(wheel):
    archive = zipfile.ZipFile(wheel)
    source = "\n".join(archive.read(name).decode() for name in archive.namelist() if name.endswith(".py"))
    modules = set(re.findall(r"(?m)^ *(?:from (?=[\w.]+ import )|import (?=[\w.]+(?: as \w+)?$))(\w+)", source))
    providers = packages_distributions() | {"google": ["protobuf"], "pybigtools": ["pybigtools"]}
    imported = {providers[module][0] for module in modules - sys.stdlib_module_names - {"oncoweave"}}
    metadata = archive.read(next(name for name in archive.namelist() if name.endswith("/METADATA"))).decode()
    required = re.findall(r"(?m)^Requires-Dist: ([\w-]+)(?!.*extra ==)", metadata)
    assert {name.lower().replace("_", "-") for name in imported} == set(required)


def test_a_read_only_install_without_a_writable_home_runs_a_study_and_the_demo(wheel, data, tmp_path):
    python = os.environ.get("ONCOWEAVE_TEST_PYTHON", sys.executable)
    subprocess.run([UV, "venv", "--quiet", "--python", python, "env"], cwd=tmp_path, check=True)
    install = [UV, "pip", "install", "--quiet", "--link-mode=copy", "--python", "env", wheel]
    subprocess.run(install, cwd=tmp_path, check=True)
    for name in ("home", "tmp"):
        (tmp_path / name).mkdir()
    subprocess.run(["chmod", "-R", "a-w", "env", "home"], cwd=tmp_path, check=True)
    env = {"HOME": str(tmp_path / "home"), "PATH": os.defpath, "TMPDIR": str(tmp_path / "tmp")}
    env["PYTHONPYCACHEPREFIX"] = str(tmp_path / "bytecode")  # pip would have made it while installing

    def run(*line):
        return subprocess.run([*UNPRIVILEGED, *line], cwd=tmp_path, env=env, capture_output=True, text=True)

    assert run("touch", "env/file", "home/file").stderr.count("Permission denied") == 2
    for out, command in {"study": ["run", data / "studies" / "lung_msk_2017.tar.gz"], "demo": ["demo"]}.items():
        done = run("env/bin/oncoweave", *command, "--out", out)
        assert (done.returncode, done.stderr) == (0, "Compiling kernels for this machine; later runs skip this.\n")
        pairs = oncoweave.read_result(tmp_path / out).pairs
        assert len(pairs.query("significant and event_1 == 'EGFR' and event_2 == 'KRAS'")) == 1
        assert (tmp_path / out / "report.html").is_file()
    again = run("env/bin/oncoweave", "score", "study", "--out", "again")
    assert (again.returncode, again.stderr) == (0, "")
    assert [path.stat().st_mode & 0o777 for path in (tmp_path / "tmp").iterdir()] == [0o700]
