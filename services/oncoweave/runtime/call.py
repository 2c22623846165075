"""One request to run a step, and the keys that its results are stored under."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from oncoweave.core.errors import InputError, listing
from oncoweave.core.step import Parameters, Step
from oncoweave.core.version import software_versions
from oncoweave.runtime.artifact import checked_digest, digest_of

MAX_SHARDS = 10_000


class Reference(NamedTuple):
    artifact: str
    label: str = ""


class Shard(NamedTuple):
    number: int  # from 0
    of: int


@dataclass(frozen=True)
class Call:
    step: Step[Any]
    parameters: Parameters
    inputs: Mapping[str, Sequence[Reference]]

    def __post_init__(self) -> None:
        if unknown := set(self.inputs) - {each.name for each in self.step.inputs}:
            raise InputError(f"{self.step.name} has no input {listing(sorted(unknown))}.")
        for each in self.step.inputs:
            given = self.inputs.get(each.name, ())
            if each.required and not given:
                raise InputError(f"{self.step.name} needs {each.name}. {each.help}")
            if len(given) > 1 and not each.repeats:
                raise InputError(f"{self.step.name} takes only one {each.name}.")
            if each.labelled and len({reference.label for reference in given} - {""}) < len(given):
                raise InputError(f"{self.step.name}: give each {each.name} a label of its own, as LABEL=PATH.")
            for reference in given:
                checked_digest(reference.artifact)

    @property
    def units(self) -> int:
        return self.step.sharding.units(self.parameters) if self.step.sharding else 0

    def units_of(self, shard: Shard) -> range:
        if not self.step.sharding:
            raise InputError(f"{self.step.name} cannot be split into shards.")
        if not 0 <= shard.number < shard.of <= MAX_SHARDS:
            raise InputError(f"Shards count from 0, and there are at most {MAX_SHARDS:,}.")
        return range(self.units * shard.number // shard.of, self.units * (shard.number + 1) // shard.of)

    @property
    def artifacts(self) -> list[str]:
        """Those of its inputs."""
        return [reference.artifact for given in self.inputs.values() for reference in given]

    def key(self, ignoring: Collection[str] = ()) -> str:
        parameters = self.parameters.model_dump(mode="json", exclude=set(ignoring))
        inputs = {name: given for name, given in self.inputs.items() if given and name not in ignoring}
        versions = software_versions()
        return digest_of(json.dumps([self.step.name, parameters, inputs, versions], sort_keys=True).encode())
