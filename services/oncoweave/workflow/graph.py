"""The pieces that the graph of steps is declared with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from oncoweave.core.step import Input, Step


@dataclass(frozen=True)
class Stage:
    """A step's place in a run. Most steps have one, under their own name."""

    step: Step[Any]
    alias: str = ""  # its name, where the step is used a second time
    reads: Mapping[str, str] = field(default_factory=dict)  # the run's name for an input; `_name` is no option
    gives: tuple[str, ...] | None = None  # instead of the step's `provides`
    follows: str = ""  # a stage whose files serve this one too, for the inputs that `reads` does not rename
    settings_of: str = ""  # a stage whose parameters this one takes, unless it is given its own
    on_demand: bool = False  # runs only if a later stage reads its output
    published: bool = True  # whether its files go into the user's folder, and its findings into the report

    @property
    def name(self) -> str:
        return self.alias or self.step.name

    @property
    def provides(self) -> tuple[str, ...]:
        return self.step.provides if self.gives is None else self.gives

    def source_of(self, wanted: Input) -> str:
        return self.reads.get(wanted.name, wanted.name)


@dataclass(frozen=True)
class Command:
    """A command, and its Python function. It is named after its last stage; the others run if they can.

    Its options are the parameters and inputs of all its stages. One name means the same in each.
    """

    stages: tuple[Stage, ...]
    # It looks into a finished run: it also writes a report, and without --out uses a subfolder of its argument.
    is_view: bool = False

    @property
    def step(self) -> Step[Any]:
        return self.stages[-1].step

    @property
    def required_inputs(self) -> list[str]:
        """What it cannot run without: its first input, and those of its last stage that no earlier one gives."""
        first, last = self.stages[0], self.stages[-1]
        made = {wire for stage in self.stages[:-1] for wire in stage.provides}
        needed = (last.source_of(each) for each in last.step.inputs if each.required)
        start = [first.source_of(each) for each in first.step.inputs[:1] if each.required]
        return [*start, *(name for name in needed if name not in made and name not in start)]

    @property
    def inner_wires(self) -> set[str]:
        """What only passes between its stages, and so is no option."""
        wires = (wire for stage in self.stages for wire in (*stage.provides, *stage.reads.values()))
        return {wire for wire in wires if wire.startswith("_")}
