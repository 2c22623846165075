"""Single steps, as another workflow engine or a gRPC client chains them."""

from oncoweave.runtime.folder import Folder
from oncoweave.runtime.store import Store
from tests.support import cli


def test_the_report_refuses_a_result_under_another_label(cohort_folder, tmp_path):
    def step(name, given, *options, status=0):
        return cli("step", name, "--store", tmp_path / "store", "--input", given, *options, status=status)

    cohort = Store(Folder(tmp_path / "store")).adopt("cohort", {path.name: path for path in cohort_folder.iterdir()})
    scores = step("score", f"cohort={cohort}", "--parameters", '{"permutations": 100}').out.strip()
    for label in ("Score", "modules"):
        assert "is the result of score" in step("report", f"results={label}={scores}", status=2).err
    assert "no step's result" in step("report", f"results=score={cohort}", status=2).err
