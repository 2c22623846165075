"""The one place that holds numba's options."""

import hashlib
import logging
import re
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from oncoweave.core.cache import private_cache
from oncoweave.core.version import PACKAGE_ROOT

Function = TypeVar("Function", bound=Callable[..., Any])

_OWN_IMPORT = re.compile(r"^from (oncoweave[\w.]*) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile `function` on first use: serial, without the GIL, cached on disk.

    Threads come from `Workers`, because numba's own pool aborts the process when several threads call into it.
    """
    return _compile(function, inline="never")


def inlined(function: Function) -> Function:
    """A `kernel` that is pasted into its callers. It slows compilation, so it is for the innermost loops."""
    return _compile(function, inline="always")


def _compile(function: Function, inline: str) -> Function:
    # numba fixes a function's cache folder when it is decorated; other users of numba keep their own setting.
    theirs, root = numba.config.CACHE_DIR, private_cache()
    numba.config.CACHE_DIR = str(root / _source_hash(function.__module__)) if root else theirs
    try:
        return cast(Function, numba.njit(nogil=True, cache=bool(root), error_model="numpy", inline=inline)(function))
    finally:
        numba.config.CACHE_DIR = theirs


@cache
def _source_hash(module: str) -> str:
    """Hash a module with those that it imports from, since numba misses an edit to a kernel in another file."""
    path = PACKAGE_ROOT.parent / f"{module.replace('.', '/')}.py"
    source = path.read_text(encoding="utf-8") if path.is_file() else ""
    imported = [_source_hash(name) for name in _OWN_IMPORT.findall(source)]
    return hashlib.sha256("".join([source, *imported]).encode()).hexdigest()[:16]


class _CompilationNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once per process."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("oncoweave."):
            self.said = True
            later = "later runs skip this" if private_cache() else "to keep them, set NUMBA_CACHE_DIR to a folder"
            logging.getLogger("oncoweave").warning("Compiling kernels for this machine; %s.", later)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
