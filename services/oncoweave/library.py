"""The Python interface: one function for each command, here or through a `Client`."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from oncoweave.core.cohort import Cohort
from oncoweave.core.errors import InputError
from oncoweave.core.formats.cohort_folder import write_cohort
from oncoweave.core.formats.write import write_table
from oncoweave.core.result import Result
from oncoweave.core.workers import Workers, usable_cpus
from oncoweave.signatures import describe, describe_run
from oncoweave.workflow.catalog import COMMANDS, STAGES
from oncoweave.workflow.plan import plan
from oncoweave.workflow.request import Request, request_for
from oncoweave.workflow.run_file import request_for_run
from oncoweave.workflow.runner import Runner

_BY_FUNCTION = {command.step.python: command for command in COMMANDS.values() if command.step.python}


class _Functions:
    """The analyses, as attributes."""

    def __getattr__(self, name: str) -> Callable[..., Result]:
        if name not in _BY_FUNCTION and name != "run":
            raise AttributeError(f"oncoweave has no function {name!r}.")
        command = _BY_FUNCTION.get(name)
        signature, documentation = describe(command) if command else describe_run()

        def analyze(*arguments: Any, **options: Any) -> Result:
            # Unknown options are left to the request, which suggests the nearest name.
            known = {key: value for key, value in options.items() if key in signature.parameters}
            values = {**signature.bind_partial(*arguments, **known).arguments, **options}
            return self._run(partial(request_for, command) if command else _request_for_run, values, not command)

        analyze.__name__ = analyze.__qualname__ = name
        analyze.__doc__ = documentation
        analyze.__signature__ = signature  # type: ignore[attr-defined]
        return analyze

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), "run", *_BY_FUNCTION]

    def _servers(self, stack: ExitStack, local: bool) -> Any:
        return None

    def _run(self, request: Callable[[dict[str, Any]], Request], values: dict[str, Any], local: bool) -> Result:
        out, threads, shards = (values.pop(name, None) for name in ("out", "threads", "shards"))
        if threads is not None and not 1 <= threads <= 1024:
            raise InputError("threads must be from 1 to 1,024.")
        scratch = _Scratch()
        with ExitStack() as stack:
            import_module("scipy.linalg")  # it brings a second BLAS, and only those already loaded can be limited
            stack.enter_context(threadpool_limits(1))
            nodes = plan(request(scratch.saved(values, "input")))
            workers = Workers(threads or usable_cpus())
            stack.callback(workers.cancelled.set)
            folder = scratch.path / "out" if out is None else Path(out).absolute()
            result = Runner(nodes, folder, workers, shards, self._servers(stack, local)).run()
        for each in (result, *result.runs.values()):
            each.owner = scratch if out is None else None
        return result


class Client(_Functions):
    """The functions of `oncoweave`, run on one server or spread over several: `Client("host:port").score(cohort)`.

    `token`, `ca_file` and `run_id` default to ONCOWEAVE_TOKEN, ONCOWEAVE_CA_FILE and ONCOWEAVE_RUN_ID.
    """

    def __init__(
        self,
        address: str | Sequence[str],
        *,
        token: str | None = None,
        ca_file: str | PathLike[str] | None = None,
        run_id: str | None = None,
    ) -> None:
        from oncoweave.runtime.connection import Identity

        self.addresses = [address] if isinstance(address, str) else list(address)
        stated = {"token": token, "ca_file": ca_file, "run_id": run_id}
        self.identity = Identity(**{name: fspath(value) for name, value in stated.items() if value is not None})

    def _servers(self, stack: ExitStack, local: bool) -> Any:
        from oncoweave.runtime.servers import Servers

        return stack.enter_context(Servers(self.addresses, self.identity, local))


class _Scratch:
    """A temporary folder that goes when nothing refers to it."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="oncoweave-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)

    def saved(self, value: Any, name: str) -> Any:
        """`value`, with each Cohort and DataFrame in it replaced by a file."""
        if isinstance(value, Mapping):
            return {key: self.saved(each, key if str(key).isidentifier() else name) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self.saved(each, name) for each in value]
        if not isinstance(value, Cohort | pd.DataFrame):
            return value
        path = Path(tempfile.mkdtemp(dir=self.path), name)
        if isinstance(value, Cohort):
            write_cohort(value, path)
            return path
        is_numbered = value.index.name is None and value.index.dtype.kind in "iu"
        write_table(value if is_numbered else value.reset_index(), path.with_suffix(".tsv"))
        return path.with_suffix(".tsv")


def _request_for_run(values: dict[str, Any]) -> Request:
    sections = [name for name in values if name in STAGES and isinstance(values[name], Mapping | bool | None)]
    settings = [(name, "", value) for name in sections if (value := values.pop(name)) is not None]
    return request_for_run(values.pop("input", None), values, settings)


LOCAL = _Functions()
