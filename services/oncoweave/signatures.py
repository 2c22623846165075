"""The Python functions' signatures and docstrings, from the steps' declarations.

Annotations are source text, in the names of `__init__.pyi`, which `make docs` writes from these signatures.
"""

import inspect
import re
from collections.abc import Iterable, Sequence
from inspect import Parameter, Signature
from typing import Any, NamedTuple

from pydantic.fields import FieldInfo

from oncoweave.core.step import Input, shape_of
from oncoweave.workflow.catalog import RUN_OPTION_STAGES, STAGES
from oncoweave.workflow.graph import Command, Stage
from oncoweave.workflow.request import inputs_by_source
from oncoweave.workflow.run_file import START

_ANY_FILE = "A file may also be given as a DataFrame, a Cohort or an earlier Result."
_RUN = """Run every analysis that the input allows, and write report.html.

Any step takes a mapping of its options, True to run it, or False to leave it out:
`run("study.tar.gz", permutations=1000, classes=False, drugs={"response": "ic50.csv", "lines": "lines"})`."""


class Description(NamedTuple):
    signature: Signature
    documentation: str


class _Option(NamedTuple):
    annotation: str
    help: str
    default: Any = None


_RUNNING = {
    "out": _Option("_Path | None", "A folder for the results. Without one they last as long as the Result does."),
    "threads": _Option("int | None", "Threads to use. Default: the usable CPUs."),
}
_SHARDS = {"shards": _Option("int | None", "Split the work into so many parts.")}


def describe(command: Command) -> Description:
    first = command.stages[0]
    options = _options(command.stages, command.required_inputs, command.inner_wires) | _RUNNING
    options |= _SHARDS if any(stage.step.sharding for stage in command.stages) else {}
    positional = [*(first.source_of(each) for each in first.step.inputs if each.required), *command.step.arguments]
    return _describe(command.step.help, options, positional)


def describe_run() -> Description:
    start = _input_option(START, required=True)._replace(help=f"{START.help} Or a run file.")
    options = {"input": start} | _options(RUN_OPTION_STAGES, (), ("study", "cohort", "_run"))
    for name in STAGES:
        own = options.get(name, _Option("None", ""))
        options[name] = own._replace(annotation=f"_Step | {own.annotation}")
    return _describe(_RUN, options | _RUNNING | _SHARDS, ["input"])


def _describe(text: str, options: dict[str, _Option], positional: Sequence[str]) -> Description:
    parameters = [
        Parameter(
            name,
            Parameter.POSITIONAL_OR_KEYWORD if name in positional else Parameter.KEYWORD_ONLY,
            default=options[name].default,
            annotation=options[name].annotation,
        )
        for name in dict.fromkeys([*positional, *options])
    ]
    helps = (f"{each.name}: {options[each.name].help}" for each in parameters if options[each.name].help)
    documentation = "\n".join([inspect.cleandoc(text), "", _ANY_FILE, "", *helps])
    documentation = re.sub(r"--([a-z-]+)", lambda flag: f"`{flag[1].replace('-', '_')}`", documentation)
    return Description(Signature(parameters, return_annotation="Result"), documentation)


def _options(stages: Iterable[Stage], required: Sequence[str], without: Iterable[str]) -> dict[str, _Option]:
    """Of two options with one name, a parameter counts before an input, and otherwise the earlier stage's."""
    inputs: dict[str, _Option] = {}
    parameters: dict[str, _Option] = {}
    for stage in stages:
        alternatives = {each.instead_of: each for each in stage.step.inputs}
        for name, wanted in inputs_by_source(stage).items():
            if not wanted.instead_of and name not in without:
                inputs.setdefault(name, _input_option(wanted, name in required))
        for name, field in stage.step.parameters.model_fields.items():
            parameters.setdefault(name, _parameter_option(field, alternatives.get(name)))
    return inputs | parameters


def _input_option(wanted: Input, required: bool) -> _Option:
    kind = "Mapping[str, _File]" if wanted.labelled else "_File | Sequence[_File]" if wanted.many else "_File"
    return _Option(kind, wanted.help, Parameter.empty) if required else _Option(f"{kind} | None", wanted.help)


def _parameter_option(field: FieldInfo, alternative: Input | None) -> _Option:
    shape, default = shape_of(field.annotation), Parameter.empty if field.is_required() else field.default
    one = f"Literal{list(shape.choices)}" if shape.choices else shape.scalar.__name__
    kinds = [one, *[f"Sequence[{one}]"] * shape.repeats, *["_File"] * bool(alternative), *["None"] * (default is None)]
    text = f"{field.description} Or a file. {alternative.help}" if alternative else field.description
    return _Option(" | ".join(kinds), text or "", default)
