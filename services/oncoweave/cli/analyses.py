"""The commands that analyze: one for each declared step, `run` and `demo`."""

import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from oncoweave.cli.options import SectionedCommand, given, running_options, stage_options
from oncoweave.core.errors import InputError
from oncoweave.core.step import Step, shape_of
from oncoweave.workflow.catalog import RUN_OPTION_STAGES
from oncoweave.workflow.graph import Command
from oncoweave.workflow.request import Request, request_for

_RUNNING = ("out", "threads", "server", "shards")


def example(*lines: str) -> str:
    return "\b\nExample:\n" + "\n".join(f"  {line}" for text in lines for line in text.splitlines())


def analysis_command(command: Command) -> click.Command:
    def analyze(**values: Any) -> None:
        running = _take_running(values)
        if running["out"] is None:
            running["out"] = str(Path(values[names[0]], command.step.name))
        _run(request_for(command, given(values)), **running)

    first = command.stages[0]
    argument = [each for each in first.step.inputs[:1] if each.required and not (each.labelled or each.named)]
    names = [first.source_of(each) for each in argument]
    further = [_further_argument(command.step, name) for name in command.step.arguments]
    without = [*names, *command.step.arguments, *command.inner_wires]
    default_out = f"{names[0].upper()}/{command.step.name}" if command.is_view else ""
    return SectionedCommand(
        command.step.name,
        callback=analyze,
        params=[
            *(
                click.Argument([name], nargs=-1 if each.repeats else 1, required=True)
                for name, each in zip(names, argument, strict=True)
            ),
            *(parameter for parameter, _ in further),
            *running_options(any(stage.step.sharding for stage in command.stages), default_out),
            *stage_options(command.stages[::-1], without, command.required_inputs),
        ],
        help="\n\n".join(
            [
                inspect.cleandoc(command.step.help),
                *(f"{names[0].upper()}: {each.help}" for each in argument),
                *(text for _, text in further),
            ]
        ),
        epilog=example(command.step.example),
    )


def _further_argument(step: Step[Any], name: str) -> tuple[click.Argument, str]:
    if field := step.parameters.model_fields.get(name):
        repeats, required, text = shape_of(field.annotation).repeats, field.is_required(), field.description
    else:
        repeats, required, text = next(
            (each.repeats, each.required, each.help) for each in step.inputs if each.name == name
        )
    return click.Argument([name], nargs=-1 if repeats else 1, required=required), f"{name.upper()}: {text}"


def run_options(listed: bool = True) -> list[click.Parameter]:
    """The input and settings of a run. Unless `listed`, --help leaves out the steps' options."""
    entries = {stage.source_of(stage.step.inputs[0]) for stage in RUN_OPTION_STAGES}
    entries -= {name for stage in RUN_OPTION_STAGES for name in stage.step.parameters.model_fields}
    options = stage_options(RUN_OPTION_STAGES[::-1], without=entries)
    for option in options:
        option.hidden = not listed
    return [
        click.Argument(["start"], nargs=-1, required=True, metavar="INPUT..."),
        click.Option(
            ["--set", "settings"],
            multiple=True,
            metavar="STEP.OPTION=VALUE",
            help="An option of any step, as in drugs.response=ic50.csv. STEP=false leaves a step out. May repeat.",
        ),
        *options,
    ]


def run_request_of(start: Sequence[str], settings: Sequence[str], **options: Any) -> Request:
    from oncoweave.workflow.run_file import request_for_run

    values: dict[tuple[str, str], list[str]] = {}
    for setting in settings:
        if "=" not in setting:
            raise InputError(f"--set {setting}: write it as STEP.OPTION=VALUE.")
        key, _, value = setting.partition("=")
        stage, _, name = key.partition(".")
        values.setdefault((stage, name), []).append(value)
    parsed = [(stage, name, each[0] if len(each) == 1 else each) for (stage, name), each in values.items()]
    return request_for_run(list(start), given(options), parsed)


@click.command(
    cls=SectionedCommand,
    params=[*running_options(), *run_options()],
    epilog=example("oncoweave run study.tar.gz --out out", "oncoweave run analysis.yaml --out out"),
)
def run(**values: Any) -> None:
    """Run every analysis that the input allows, and write report.html.

    INPUT: a cBioPortal study, a MAF, VCFs, a cohort folder, or a run file (YAML). With --server, steps that no server
    offers run here.
    """
    running = _take_running(values)
    _run(run_request_of(**values), **running, local=True)


@click.command(params=running_options(), epilog=example("oncoweave demo --out demo"))
@click.option("--seed", type=click.IntRange(0, 2**63 - 1), default=0, metavar="N", help="Seed of every random draw.")
def demo(seed: int, **running: Any) -> None:
    """Make a synthetic study with planted dependencies, and analyze it.

    The study and its run file are written to DIR/study, and the report to DIR/report.html.
    """
    from oncoweave.workflow.demo.study import write_demo
    from oncoweave.workflow.run_file import read_run_file

    _run(read_run_file(write_demo(Path(running["out"]), seed)), **running, local=True)


def _take_running(values: dict[str, Any]) -> dict[str, Any]:
    return {name: values.pop(name) for name in _RUNNING if name in values}


def _run(request: Request, **running: Any) -> None:
    from oncoweave.cli.console import run_request

    run_request(request, **running)
