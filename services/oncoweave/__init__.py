"""Which cancer alterations are selected together or exclude each other, and what follows from it.

`read_cohort` and `Cohort` give a cohort; `run` and one function per command analyze it and return a `Result`;
`Client` offers the same functions over gRPC; `figures` draws the report's figures.
"""

from pkgutil import resolve_name
from typing import Any

# Imported on first use, so that the command line starts without NumPy. Type checkers read __init__.pyi.
_HOMES = {
    "Client": "library",
    "Cohort": "core.cohort",
    "InputError": "core.errors",
    "OncoweaveError": "core.errors",
    "Result": "core.result",
    "draw_figures": "figures",
    "read_cohort": "core.formats.cohort_folder",
    "read_result": "workflow.record",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return resolve_name("importlib.metadata:version")("oncoweave")
    if name == "figures":
        return resolve_name("oncoweave.figures:")
    if name in _HOMES:
        return resolve_name(f"oncoweave.{_HOMES[name]}:{name}")
    if name in _function_names():
        return resolve_name(f"oncoweave.library:LOCAL.{name}")
    raise AttributeError(f"module 'oncoweave' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_HOMES, *_function_names(), "figures", "__version__"]


def _function_names() -> list[str]:
    return ["run", *(step.python for step in resolve_name("oncoweave.workflow.catalog:STEPS").values() if step.python)]
