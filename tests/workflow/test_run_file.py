"""Run files, and the plans that they give."""

import pytest

import oncoweave
from oncoweave.runtime import execution
from oncoweave.workflow.catalog import STEPS
from oncoweave.workflow.plan import Made, plan
from oncoweave.workflow.run_file import read_run_file
from tests.support import cli, published


@pytest.fixture
def planned(cohort_folder):
    def nodes(text):
        (path := cohort_folder.parent / "run.yaml").write_text(text)
        return {node.name: node for node in plan(read_run_file(path))}

    return nodes


def test_steps_are_wired_by_name(planned, cohort_folder):
    nodes = planned("input: cohort\nseed: 007\nclasses: false\nscore:\n  stratify: NO\n  paper-null: true\n")
    assert not {"gam", "classes", "simulate"} & set(nodes)
    assert nodes["score"].inputs["cohort"][0].path == cohort_folder
    assert nodes["modules"].inputs["pairs"] == [Made("score")]
    assert [each.label for each in nodes["report"].inputs["results"]] == list(nodes)[:-1]
    parameters = nodes["score"].parameters
    assert (parameters.seed, parameters.stratify, parameters.paper_null) == (7, ("NO",), True)


def test_named_runs_inherit_the_top_level(planned):
    runs = "runs:\n  a: {input: cohort}\n  b: {input: cohort, seed: 2, score: {fdr: 0.05}}\n"
    nodes = planned(f"seed: 1\nonly: [score]\nscore: {{permutations: 300, fdr: 0.2}}\n{runs}")
    settings = {name: (n.parameters.seed, n.parameters.permutations, n.parameters.fdr) for name, n in nodes.items()}
    assert settings == {"a/score": (1, 300, 0.2), "b/score": (2, 300, 0.05)}


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("input: cohort\nscores: {}", "Did you mean 'score'"),
        ("input: cohort\nscore: {permutation: 5}", "Did you mean 'permutations'"),
        ("input: cohort\nscore: {permutations: many}", "permutations is 'many'"),
        ("input: cohort\nseed: 1\nseed: 2", "line 3: this key is repeated"),
        ("input: cohort\nscore: [", "line 2"),
        ("input: cohort\nscore: 5", "mapping of options"),
        ("input: elsewhere", "elsewhere does not exist"),
        ("input: {a: [b]}", "must be the path"),
        ("score: {}", "score needs cohort"),
        ("input: cohort\nonly: [scor]", "Did you mean 'score'"),
        ("runs: {../up: {input: cohort}}", "cannot name"),
        ("runs: {a: {input: cohort}, A: {input: cohort}}", "differ only in case"),
        ("runs: {a: {runs: {}}}", "'runs' is not a key"),
        ("seed: 1", "nothing to run"),
        ("", "is a mapping"),
        (BOMB, "limit"),
        ("input: " + "[" * 5000, "nested too deeply"),
        ("#" * (2 << 20), "limit"),
    ],
    ids=range(18),
)
def test_mistakes_are_named(planned, text, words):
    with pytest.raises(oncoweave.InputError, match=words):
        planned(text)


def test_a_changed_parameter_reruns_only_what_depends_on_it(cohort_folder, tmp_path, monkeypatch):
    names = {step.function: step.name for step in STEPS.values()} | {STEPS["score"].sharding.function: "shuffle"}
    resolve = execution.resolve_name
    (path := tmp_path / "run.yaml").write_text("input: cohort\nreport: false\nscore: {permutations: 200}\n")

    def computed(*options):
        called = set()
        monkeypatch.setattr(execution, "resolve_name", lambda name: called.add(names[name]) or resolve(name))
        cli("run", path, "--copies", 1, *options, "--out", tmp_path / "out")
        return called

    assert computed() == {"shuffle", "score", "check", "modules", "classes"}
    assert computed() == computed("--threads", 1) == set()
    assert computed("--set", "modules.seed=1") == {"modules"}
    assert computed("--set", "classes.min_size=40") == {"classes"}
    assert computed("--planted-odds", 3) == {"check"}
    assert computed("--fdr", 0.2) == {"score", "check", "modules"}
    assert computed("--min-carriers", 6) == {"shuffle", "score", "check", "modules"}
    assert computed() == set()


def test_python_and_the_command_line_agree_on_named_runs(cohort_folder, tmp_path):
    (path := tmp_path / "run.yaml").write_text(
        "only: [score]\nruns:\n  a: {input: cohort}\n  b: {input: cohort, seed: 1}"
    )
    result = oncoweave.run(path, score={"permutations": 200})
    assert "a: " in cli("run", path, "--set", "score.permutations=200", "--out", tmp_path / "out").out
    assert published(result.folder) == published(tmp_path / "out")
    assert not result.runs["a"].pairs.equals(result.runs["b"].pairs)
    assert oncoweave.read_result(tmp_path / "out").runs["b"].pairs.equals(result.runs["b"].pairs)
