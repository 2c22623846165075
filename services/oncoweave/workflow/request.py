"""What a user asks of a run, from a run file, a command line or Python."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from oncoweave.core.errors import InputError
from oncoweave.core.job import Source
from oncoweave.core.step import Input, shape_of
from oncoweave.workflow.catalog import STAGES, WIRES
from oncoweave.workflow.graph import Command, Stage


@dataclass
class Section:
    """One stage's settings."""

    parameters: dict[str, Any] = field(default_factory=dict)
    files: dict[str, list[Source]] = field(default_factory=dict)

    def set(self, stage: Stage, name: str, value: Any, base: Path = Path()) -> None:
        """Take a parameter, or an input whose relative paths start at `base`."""
        fields, inputs = stage.step.parameters.model_fields, {each.name: each for each in stage.step.inputs}
        name = name.replace("-", "_")
        if name not in fields and name not in inputs:
            raise unknown(name, [*fields, *inputs], f"an option of {stage.name}")
        if value is None:
            return
        for each in inputs.values():
            if each.instead_of == name and value not in shape_of(fields[name].annotation).choices:
                name = each.name
        if name in inputs:
            self.files[name] = sources(inputs[name], value, base)
        else:
            alone = shape_of(fields[name].annotation).repeats and isinstance(value, str | int | float)
            self.parameters[name] = [value] if alone else value


@dataclass
class Request:
    start: list[Source] = field(default_factory=list)  # a study, MAF or cohort: the graph finds where it enters
    seed: Any = None
    sections: dict[str, Section] = field(default_factory=dict)
    files: dict[str, list[Source]] = field(default_factory=dict)  # for every stage that reads this name
    only: tuple[str, ...] | None = None
    skipped: set[str] = field(default_factory=set)
    needs: dict[str, set[str]] = field(default_factory=dict)  # what the user said, and the stages of which one must run
    runs: dict[str, "Request"] = field(default_factory=dict)

    def section(self, stage: str) -> Section:
        """Ask for a stage by name."""
        if stage not in STAGES:
            raise unknown(stage, STAGES, "a step")
        self.needs[stage] = {stage}
        self.skipped.discard(stage)
        return self.sections.setdefault(stage, Section())

    def offer(self, stages: Sequence[Stage], options: Mapping[str, Any]) -> None:
        """Give each option to those of the stages that have it."""
        for name, value in options.items():
            takers = [stage for stage in stages if name in option_names(stage)]
            if not takers:
                raise unknown(name, [name for stage in stages for name in option_names(stage)], "an option")
            # `variants` is a rule of gam, and also what annotate calls the input of the run.
            takers = [stage for stage in takers if name in stage.step.parameters.model_fields] or takers
            if value is None:
                continue
            if name == "seed":
                self.seed = value
                continue
            self.needs[f"The option {name}"] = {stage.name for stage in takers}
            for stage in takers:
                if (wanted := inputs_by_source(stage).get(name)) and name in WIRES:
                    self.files[name] = sources(wanted, value, Path())
                else:
                    section = self.sections.setdefault(stage.name, Section())
                    section.set(stage, wanted.name if wanted else name, value)


def request_for(command: Command, options: Mapping[str, Any]) -> Request:
    request = Request(only=(*(stage.name for stage in command.stages), *["report"] * command.is_view))
    request.section(command.stages[-1].name)
    request.offer(command.stages, options)
    return request


def inputs_by_source(stage: Stage) -> dict[str, Input]:
    return {stage.source_of(each): each for each in stage.step.inputs}


def option_names(stage: Stage) -> list[str]:
    return [*stage.step.parameters.model_fields, *inputs_by_source(stage)]


def sources(wanted: Input, value: Any, base: Path) -> list[Source]:
    """From a path, a list of them or, for a labelled input, a mapping or `LABEL=PATH`."""
    if isinstance(value, Mapping):
        labelled = [(str(label), path) for label, path in value.items()]
    else:
        paths = value if isinstance(value, list | tuple) else [value]
        labelled = [
            path.partition("=")[::2] if wanted.labelled and isinstance(path, str) and "=" in path else ("", path)
            for path in paths
        ]
    if any(not isinstance(path, str | os.PathLike) or path == "" or "\0" in str(path) for _, path in labelled):
        raise InputError(f"{wanted.name} must be the path of a file or folder. {wanted.help}")
    # Path's own expanduser raises for a name such as ~$table.xlsx.
    return [Source(base / os.path.expanduser(path), label) for label, path in labelled]  # noqa: PTH111


def unknown(name: object, known: Iterable[str], what: str) -> InputError:
    known = list(dict.fromkeys(known))
    close = get_close_matches(str(name), known, 1)
    remedy = f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."
    return InputError(f"{str(name)[:60]!r} is not {what}. {remedy}")
