"""Command options, derived from parameter models and step inputs."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import click
from pydantic.fields import FieldInfo

from oncoweave.core.step import Input, shape_of
from oncoweave.workflow.graph import Stage
from oncoweave.workflow.request import inputs_by_source

_METAVARS = {int: "N", float: "X", str: "TEXT"}


class StepOption(click.Option):
    """An option that --help lists under its step."""

    step = ""


class SectionedCommand(click.Command):
    """Lists the options of each of several steps under a heading."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                step = parameter.step if isinstance(parameter, StepOption) else ""
                sections.setdefault(f"Options of {step}" if step else "Options", []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def out_option(default: str = "") -> click.Option:
    text = "The folder for the results." + f" Default: {default}." * bool(default)
    return click.Option(["--out"], required=not default, metavar="DIR", help=text)


def running_options(sharded: bool = True, default_out: str = "") -> list[click.Parameter]:
    """How a command runs. None of these changes a result."""
    shards = "Split the work into K parts. A run that is stopped keeps the finished ones."
    threads = "Threads to use. Default: the usable CPUs."
    return [
        out_option(default_out),
        click.Option(["--threads"], type=click.IntRange(1, 1024), metavar="N", help=threads),
        click.Option(["--server"], multiple=True, metavar="HOST:PORT", help="Run on this server. May repeat."),
        *([click.Option(["--shards"], type=int, metavar="K", help=shards)] if sharded else []),
    ]


def stage_options(
    stages: Sequence[Stage], without: Collection[str] = (), required: Collection[str] = ()
) -> list[StepOption]:
    """An option that was not given has the value None: the default lives in the model alone."""
    options: dict[str, StepOption] = {}
    for stage in stages:
        alternatives = {each.instead_of: each for each in stage.step.inputs}
        inputs = {name: wanted for name, wanted in inputs_by_source(stage).items() if not wanted.instead_of}
        fields = stage.step.parameters.model_fields
        own = {name: _input_option(name, wanted, name in required) for name, wanted in inputs.items()}
        own |= {name: parameter_option(name, field, alternatives.get(name)) for name, field in fields.items()}
        for name, option in own.items():
            option.step = stage.step.name if len(stages) > 1 and name != "seed" else ""
            options.setdefault(name, option)
    return [option for name, option in options.items() if name not in without]


def parameter_option(name: str, field: FieldInfo, alternative: Input | None = None, metavar: str = "") -> StepOption:
    shape, flag = shape_of(field.annotation), f"--{name.replace('_', '-')}"
    text = " ".join(filter(None, [field.description, f"FILE: {alternative.help}" if alternative else ""]))
    if shape.scalar is bool:
        flags = f"{flag}/--no-{flag[2:]}" if field.default is not False else flag
        return StepOption(
            [flags, name], is_flag=True, default=None, help=text + "  [default: on]" * bool(field.default)
        )
    default = None if field.is_required() else field.default
    default = ",".join(map(str, default)) if shape.repeats and default else default
    is_list = shape.repeats and (shape.scalar is not str or bool(shape.choices))
    return StepOption(
        [flag, name],
        multiple=shape.repeats,
        callback=_split_at_commas if is_list else None,
        metavar=("|".join([*shape.choices, *["FILE"] * bool(alternative)]) or metavar or _METAVARS[shape.scalar])
        + ",..." * is_list,
        help=text
        + " May repeat." * (shape.repeats and not is_list)
        + (f"  [default: {default}]" if default not in (None, "", ()) else ""),
    )


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None and value != ()}


def _input_option(name: str, wanted: Input, required: bool) -> StepOption:
    return StepOption(
        [f"--{name.replace('_', '-')}", name],
        multiple=True,
        callback=None if wanted.repeats else _only_one,
        metavar="NAME=PATH" if wanted.labelled else "PATH",
        help=wanted.help + " May repeat." * wanted.repeats + "  [required]" * required,
    )


def _only_one(context: click.Context, option: click.Parameter, paths: tuple[str, ...]) -> str | None:
    """click would keep the last file, and pass over the others in silence."""
    if len(paths) > 1:
        raise click.BadParameter("give it only once.")
    return paths[0] if paths else None


def _split_at_commas(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(item.strip() for value in values for item in value.split(","))
