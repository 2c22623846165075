"""Prints services/oncoweave/__init__.pyi, which shows editors and type checkers the functions that are made on use."""

import inspect
import re
import subprocess
import sys
import textwrap
from inspect import Parameter, Signature

import oncoweave
from oncoweave.library import Client

HEAD = """\
# Generated from the steps' declarations by `make docs`. Do not edit.
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Literal, TypeAlias

from pandas import DataFrame

from oncoweave import figures as figures
{imports}

_Path: TypeAlias = str | PathLike[str]
_File: TypeAlias = _Path | DataFrame | Cohort
_Step: TypeAlias = Mapping[str, object] | bool

__version__: str

class Client:
"""


class _Source(str):
    __repr__ = str.__str__


def stub() -> str:
    names = [name for name in dir(oncoweave) if not name.startswith("_") and name not in ("Client", "figures")]
    functions = [name for name in names if hasattr(Client("host:1"), name)]
    imports = [f"from {getattr(oncoweave, n).__module__} import {n} as {n}" for n in names if n not in functions]
    methods = [
        _docstring(Client, 4),
        re.sub(r"(\w+\.)+", "", f"    def __init__{inspect.signature(Client.__init__)}: ..."),
        *(_method(name) for name in functions),
    ]
    aliases = ["_local: Client", *(f"{name} = _local.{name}" for name in functions)]
    text = HEAD.format(imports="\n".join(sorted(imports))) + "\n".join([*methods, "", *aliases])
    line = [sys.executable, "-m", "ruff", "format", "--line-length=120", "--stdin-filename=__init__.pyi"]
    return subprocess.run(line, input=text, capture_output=True, text=True, check=True).stdout


def _method(name: str) -> str:
    function = getattr(oncoweave, name)
    own = [
        each.replace(annotation=_Source(each.annotation)) for each in inspect.signature(function).parameters.values()
    ]
    signature = Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *own])
    return f"    def {name}{signature} -> Result:\n{_docstring(function, 8)}"


def _docstring(documented: object, indent: int) -> str:
    lines = f'"""{inspect.getdoc(documented)}\n"""'.splitlines()
    wrapped = (textwrap.fill(line, 120 - indent, subsequent_indent="    " * (": " in line[:30])) for line in lines)
    return textwrap.indent("\n".join(wrapped), " " * indent)


if __name__ == "__main__":
    print(stub(), end="")
