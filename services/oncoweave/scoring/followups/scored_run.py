"""What `score` leaves for the analyses that follow it, in the store or in the user's folder."""

import json
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from oncoweave.core.checksums import file_digest
from oncoweave.core.cohort import Cohort
from oncoweave.core.errors import InputError
from oncoweave.core.formats.cohort_folder import read_cohort, write_cohort
from oncoweave.core.formats.layout import name_key
from oncoweave.core.formats.write import read_written
from oncoweave.core.result import RECORD_FILE, SUMMARY_FILE, Summary
from oncoweave.core.workers import Workers
from oncoweave.scoring.design import Design
from oncoweave.scoring.parameters import ScoreParameters

COHORT_FOLDER = "scored_cohort"


def write_scored_cohort(design: Design, out: Path) -> None:
    """The cohort as filtered, with only what a shuffle needs. Samples keep their order and lose their names."""
    cohort = design.cohort.select()
    needed = {"tumor_type", "subtype", "panel", "burden", *map(name_key, design.parameters.stratify)}
    numbers = pd.Index([f"s{number:08}" for number in range(len(cohort.samples))], dtype="str", name="sample")
    columns = [name for name in cohort.samples if name_key(str(name)) in needed]
    cohort.samples = cohort.samples[columns].set_axis(numbers)
    write_cohort(cohort, out / COHORT_FOLDER)


@dataclass(frozen=True)
class ScoredRun:
    folder: Path
    parameters: ScoreParameters
    column_types: dict[str, dict[str, str]]

    @classmethod
    def at(cls, folder: Path) -> "ScoredRun":
        try:
            steps = _steps(folder)
            summaries = {name: Summary.model_validate(step) for name, step in steps.items()}
            parameters = ScoreParameters.model_validate(summaries["score"].parameters)
            checksums = {name: digest for step in steps.values() for name, digest in step.get("files", {}).items()}
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            raise InputError(
                f"{folder.name} holds no scored pairs. Give the --out folder of `oncoweave run` or `oncoweave score`."
            ) from None
        needed = ["pairs.tsv", *(f"{COHORT_FOLDER}/{name}" for name in ("gam.tsv.gz", "samples.tsv", "events.tsv"))]
        for name in dict.fromkeys([*needed, *checksums]):
            if (path := folder / name).is_file():
                intact = name not in checksums or file_digest(path) == checksums[name]
            else:
                intact = name not in needed
            if not intact:
                raise InputError(
                    f"{folder.name}/{name} was changed or removed after the run. Restore it, or run again."
                )
        types = {name: types for each in summaries.values() for name, types in each.column_types.items()}
        return cls(folder, parameters, types)

    def has(self, name: str) -> bool:
        return name in self.column_types and (self.folder / name).is_file()

    def table(self, name: str) -> pd.DataFrame:
        return read_written(self.folder / name, self.column_types[name])

    def cohort(self, workers: Workers) -> Cohort:
        return read_cohort(self.folder / COHORT_FOLDER, workers)


def _steps(folder: Path) -> dict[str, dict[str, dict[str, str]]]:
    if (folder / SUMMARY_FILE).is_file():
        summary = json.loads((folder / SUMMARY_FILE).read_bytes())
        return {summary["step"]: summary}
    steps = json.loads((folder / RECORD_FILE).read_bytes())["steps"]
    return {name: steps[name] for name in ("score", "check") if name in steps}
