"""Reads a run file: the input, the seed, and a section for each step."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from oncoweave.core.errors import InputError
from oncoweave.core.step import Input
from oncoweave.workflow.catalog import RUN_OPTION_STAGES, STAGES
from oncoweave.workflow.request import Request, sources, unknown

MAX_BYTES = 1 << 20
MAX_VALUES = 100_000  # with every alias expanded
MAX_TEXT = 16 << 20  # likewise
MAX_RUNS = 1_000

START = Input("input", "A study, a MAF, VCFs or a cohort.", many=True)
RUN_FILE_SUFFIXES = (".yaml", ".yml")
RUN_NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,62}"

_SWITCHES = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)
_TOO_MANY_VALUES = f"it holds over {MAX_VALUES:,} values, which is the limit."


def request_for_run(start: Any, options: Mapping[str, Any], settings: Sequence[tuple[str, str, Any]] = ()) -> Request:
    """`start` is a run file or the input. `settings`, as (stage, option, value), override the run file."""
    given = sources(START, start, Path())
    is_run_file = len(given) == 1 and given[0].path.suffix.lower() in RUN_FILE_SUFFIXES
    request = read_run_file(given[0].path) if is_run_file else Request(start=given)
    request.offer(RUN_OPTION_STAGES, {name: value for name, value in options.items() if name != "seed"})
    if options.get("seed") is not None:
        request.seed = options["seed"]
    for stage, name, value in settings:
        if name:
            request.section(stage).set(STAGES[stage], name, value)
        else:
            _take_section(request, stage, value, Path())
    return request


def read_run_file(path: Path) -> Request:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is over {MAX_BYTES >> 20} MiB, which is the limit.")
        content = yaml.load(path.read_bytes(), _Loader)
        _check_size(content)
        return request_from(content, path.parent)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except RecursionError:
        raise InputError(f"{path.name} is nested too deeply.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path.name}, line {line}: {error.problem}. Mend the YAML.") from None
    except (yaml.YAMLError, InputError) as error:
        raise InputError(f"{path.name}: {str(error).splitlines()[0]}") from None


def request_from(content: Any, base: Path, nested: bool = False) -> Request:
    """From what a run file in the folder `base` holds."""
    if not isinstance(content, dict):
        raise InputError("a run is a mapping, with `input` and a section for each step.")
    request, keys = Request(), ["input", "seed", "only", *([] if nested else ["runs"]), *STAGES]
    for key, value in content.items():
        if key not in keys:
            raise unknown(key, keys, "a key of a run file")
        if key == "input":
            request.start = sources(START, value, base)
        elif key == "seed":
            request.seed = value
        elif key == "only":
            request.only = tuple(map(str, value if isinstance(value, list) else [value]))
            if wrong := [name for name in request.only if name not in STAGES]:
                raise unknown(wrong[0], STAGES, "a step")
        elif key == "runs":
            if not isinstance(value, dict) or len(value) > MAX_RUNS:
                raise InputError(f"`runs` is a mapping of at most {MAX_RUNS:,} names, each to a run.")
            if wrong := [name for name in value if not re.fullmatch(RUN_NAME, name) or name == "figures"]:
                raise InputError(f"{wrong[0][:60]!r} cannot name a run's folder. Use letters, digits, - and _.")
            if len({name.lower() for name in value}) < len(value):
                raise InputError("two runs' names differ only in case, which some file systems ignore.")
            request.runs = {name: request_from(run, base, nested=True) for name, run in value.items()}
        else:
            _take_section(request, key, value, base)
    return request


def _take_section(request: Request, stage: str, value: Any, base: Path) -> None:
    section = request.section(stage)
    if isinstance(value, str):
        value = _SWITCHES.get(value.lower(), value)
    if value is False:
        request.skipped.add(stage)
        del request.needs[stage]
    elif isinstance(value, Mapping):
        for name, setting in value.items():
            section.set(STAGES[stage], name, setting, base)
    elif value not in (None, True):
        raise InputError(f"{stage} must be a mapping of options, true or false.")


def _check_size(content: Any) -> None:
    values, text = [content], 0
    for value in values:
        values += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        text += sum(map(len, value)) if isinstance(value, dict) else len(value or "")
        if len(values) > MAX_VALUES:
            raise InputError(_TOO_MANY_VALUES)
        if text > MAX_TEXT:
            raise InputError(f"with its aliases expanded it is over {MAX_TEXT >> 20} MiB, which is the limit.")


class _Loader(yaml.BaseLoader):
    """Leaves every value as text for its model to parse, since YAML would make 7 of `007` and false of `NO`."""

    _nodes = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self._nodes += index is not None  # which is a key's
        if self._nodes > MAX_VALUES:
            raise InputError(_TOO_MANY_VALUES)
        return super().compose_node(parent, index)

    def construct_scalar(self, node: Any) -> Any:
        return None if not node.style and node.value in ("", "~", "null") else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        mapping = {}
        for key, value in node.value:
            if not isinstance(key.value, str) or key.value in mapping:
                raise yaml.MarkedYAMLError(problem="this key is repeated, or is no word", problem_mark=key.start_mark)
            mapping[key.value] = self.construct_object(value, deep=deep)
        return mapping
