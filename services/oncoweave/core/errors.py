"""The failures that every interface tells apart."""

import traceback
from collections.abc import Iterable
from itertools import islice
from pathlib import Path


class OncoweaveError(Exception):
    """A failure with a message written for the user: exit status 1, and no traceback."""


class InputError(OncoweaveError, ValueError):
    """Bad input: exit status 2 or INVALID_ARGUMENT.

    The message names the file, the line or column, and the remedy. It may quote identifiers, so it is never logged.
    """


class CancelledError(OncoweaveError):
    """The caller no longer wants the result."""


class MissingArtifactError(OncoweaveError):
    """The store lacks an artifact, or held a damaged copy and has discarded it: NOT_FOUND."""


class UnavailableError(OncoweaveError):
    """A server or the store cannot be reached, and trying again may help: UNAVAILABLE."""


class BusyError(UnavailableError):
    """A server's queue is full: RESOURCE_EXHAUSTED."""


def frames_of(error: BaseException) -> list[str]:
    """Where it was raised, for a log. Its message is left out, since that may quote a patient's identifier."""
    return [f"{Path(frame.filename).name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]


def listing(names: Iterable[object], most: int = 5) -> str:
    """Quote the first few names for a message."""
    shown = [repr(str(name)[:60]) for name in islice(names, most + 1)]
    return (", ".join(shown[:most]) or "none") + (", ..." if len(shown) > most else "")
