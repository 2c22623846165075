"""Where compiled kernels and the list of fonts are kept between runs."""

import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

_PLACES: tuple[Callable[[], str | None], ...] = (
    lambda: os.environ.get("NUMBA_CACHE_DIR"),
    lambda: platformdirs.user_cache_dir("oncoweave"),
    tempfile.gettempdir,
)


@cache
def private_cache() -> Path | None:
    """A folder that only this user can write to, since what it holds is run as code. None if there can be none."""
    for place in _PLACES:
        with suppress(OSError, RuntimeError):  # the latter where a user has no home at all
            if (parent := place()) and _is_private(folder := Path(parent, f"oncoweave-cache-{os.geteuid()}")):
                return folder.absolute()
    return None


def _is_private(folder: Path) -> bool:
    with suppress(FileExistsError):
        folder.mkdir(0o700, parents=True)
    found = folder.lstat()
    is_ours = stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid()
    return is_ours and not found.st_mode & (stat.S_IWGRP | stat.S_IWOTH) and os.access(folder, os.W_OK)
