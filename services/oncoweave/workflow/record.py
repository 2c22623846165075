"""`run.json`: what made each file in an output folder."""

import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from oncoweave.core.errors import InputError
from oncoweave.core.result import RECORD_FILE, Result, Summary


class StepRecord(Summary):
    inputs: dict[str, dict[str, str]]  # by input, each file's SHA-256
    files: dict[str, str]  # the SHA-256 of each file that it published


class RunRecord(BaseModel):
    model_config = ConfigDict(defer_build=True)

    format_version: Literal[1]
    steps: dict[str, StepRecord] = {}
    runs: list[str] = []  # subfolders with records of their own
    ledger_sha256: str = ""


def read_record(folder: Path) -> RunRecord | None:
    try:
        return RunRecord.model_validate_json((folder / RECORD_FILE).read_bytes())
    except FileNotFoundError:
        return None
    except (ValueError, OSError):
        problem = "is not a record that this version of oncoweave wrote. Choose another folder, or upgrade."
        raise InputError(f"{folder / RECORD_FILE} {problem}") from None


def read_result(folder: str | os.PathLike[str]) -> Result:
    """Open the output folder of an earlier command."""
    if (record := read_record(Path(folder))) is None:
        raise InputError(f"{folder} holds no {RECORD_FILE}, so it is not the output of a command.")
    result = Result(Path(folder), record.steps)
    result.runs = {name: read_result(Path(folder, name)) for name in record.runs}
    return result
