"""One option has one name, meaning and form in the commands, in Python, in the run file and in the protos."""

import inspect
import re
from collections import defaultdict
from pathlib import Path

import pytest

import oncoweave
from oncoweave.cli.main import cli as commands
from oncoweave.core.step import shape_of
from oncoweave.workflow.catalog import COMMANDS, SERVICE_OF, STAGES, STEPS
from oncoweave.workflow.run_schema import run_file_schema
from tests.support import cli

PROTOS = Path(__file__).parents[2] / "protos/oncoweave/api/v1"

# Words for something that has a name already.
SYNONYMS = {
    "permutations": ("shuffles", "swaps", "iterations", "draws"),
    "samples": ("clinical", "sample_table", "metadata"),
    "segments": ("copy_number", "seg"),
    "build": ("assembly", "genome_build"),
    "min_samples": ("min_lines",),
    "seed": ("seeds", "random_seed"),
    "fdr": ("q_value", "max_q"),
}


def test_a_name_has_one_form_in_every_step():
    forms = defaultdict(lambda: defaultdict(set))
    for step in STEPS.values():
        for each in step.inputs:
            forms[each.name]["file"].add(step.name)
        for name, field in step.parameters.model_fields.items():
            shape = shape_of(field.annotation)
            forms[name][shape.scalar, shape.repeats].add(step.name)
    apart = {name: found.keys() - {"file"} for name, found in forms.items() if len(found) > 1}
    # Elsewhere these name the file that holds such things; in one step each they say which to take.
    assert {name: [forms[name][form] for form in others] for name, others in apart.items()} == {
        "genes": [{"gam"}],
        "variants": [{"gam"}],
        "events": [{"explain"}],
    }
    assert set(SYNONYMS) <= set(forms)
    assert [word for words in SYNONYMS.values() for word in words if word in forms] == []


@pytest.mark.parametrize("name", [*COMMANDS, "run"])
def test_a_command_and_its_function_have_the_same_options(name):
    function = getattr(oncoweave, COMMANDS[name].step.python if name in COMMANDS else name)
    in_python = set(inspect.signature(function).parameters)
    typed = {each.opts[0].lstrip("-").replace("-", "_") for each in commands.commands[name].params} - {"server"}
    if name == "run":  # `--set STEP.OPTION=VALUE` is a mapping under the step's name
        typed = typed - {"start", "set"} | {"input", *STAGES}
    assert typed == in_python


@pytest.mark.parametrize("name", COMMANDS)
def test_the_run_file_has_each_option_of_a_command(name):
    sections = [run_file_schema()["$defs"][f"step-{stage.name}"]["properties"] for stage in COMMANDS[name].stages]
    typed = {each.name for each in commands.commands[name].params} - {"out", "threads", "server", "shards"}
    assert typed <= set().union(*sections)


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_a_request_states_its_choices_defaults_and_required_fields(step):
    text = (PROTOS / f"{SERVICE_OF[step.name]}.proto").read_text()
    request = re.search(rf"(?s)message {step.rpc}Request {{.*?\n}}", text)[0]
    fields = re.findall(r"((?:  //.*\n)+).* (\w+) = \d+;", request)
    comments = {name: comment.replace("\n  //", "") for comment, name in fields}
    for each in step.inputs:
        assert ("Required." in comments[each.name]) == each.required, each.name
    for name, field in step.parameters.model_fields.items():
        assert all(choice in comments[name] for choice in shape_of(field.annotation).choices), name
        assert ("Required." in comments[name]) == field.is_required(), name
        if not field.is_required() and field.default is not False and field.default not in (None, "", ()):
            values = field.default if isinstance(field.default, tuple) else [field.default]
            stated = ", ".join(f"{value:.12g}" if isinstance(value, float) else str(value) for value in values)
            assert f"Default: {stated}." in comments[name], name


def test_a_second_file_is_not_passed_over(cohort_folder, tmp_path):
    twice = ("--only-pairs", "a.tsv", "--only-pairs", "b.tsv")
    assert "only once" in cli("score", cohort_folder, *twice, "--out", tmp_path / "out", status=2).err


def test_help_marks_what_is_required_and_groups_options_by_step():
    assert re.search(r"--response PATH[^-]*\[required\]", cli("drugs", "--help").out)
    assert not re.search(r"--reference PATH[^-]*\[required\]", cli("passengers", "--help").out)
    assert re.search(r"(?s)Options of score:.*--permutations.*Options of gam:.*--genes", cli("run", "--help").out)
