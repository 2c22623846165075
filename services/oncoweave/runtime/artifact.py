"""An artifact: a file or a folder, named by a hash of what it holds."""

import hashlib
import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

from oncoweave.core.errors import InputError

MAX_FILES = 100_000
MAX_DEPTH = 16

_DIGEST = re.compile(r"[0-9a-f]{64}")


def checked_digest(text: str) -> str:
    if not _DIGEST.fullmatch(text):
        raise InputError(f"{text[:80]!r} is not the name of an artifact, which is 64 hexadecimal digits.")
    return text


def checked_path(text: str) -> str:
    """A relative path that cannot leave its folder."""
    parts = text.split("/")
    if len(parts) > MAX_DEPTH or any(p in ("", ".", "..") or "\0" in p or len(os.fsencode(p)) > 255 for p in parts):
        raise InputError(f"{text[:80]!r} is not a plain relative path of at most {MAX_DEPTH} levels.")
    return text


def checked_name(text: str) -> str:
    if "/" in checked_path(text):
        raise InputError(f"{text[:80]!r} is not a plain file name.")
    return text


class Artifact(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    name: Annotated[str, AfterValidator(checked_name)]  # messages and the ledger quote it, so it is part of the hash
    is_folder: bool
    files: dict[Annotated[str, AfterValidator(checked_path)], Annotated[str, AfterValidator(checked_digest)]]

    def encode(self) -> bytes:
        return self.model_copy(update={"files": dict(sorted(self.files.items()))}).model_dump_json().encode()


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def input_files(path: Path, members: Sequence[str] = ()) -> dict[str, Path]:
    """The files of a user's file or folder, without hidden ones and without the results of runs made inside it."""
    if path.is_file():
        return {path.name: path}
    if not path.is_dir():
        problem = "is a pipe or device. Save it as a file" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}.")
    files: dict[str, Path] = {}
    flat = bool(members) and not any("/" in pattern or pattern.startswith("*") for pattern in members)
    for seen, (folder, subfolders, names) in enumerate(os.walk(path, followlinks=True)):
        inside = Path(folder).relative_to(path)
        subfolders[:] = [
            name for name in subfolders if not (flat or name.startswith(".") or Path(folder, name, ".store").is_dir())
        ]
        for name in names:
            relative, file = (inside / name).as_posix(), Path(folder, name)
            wanted = not members or any(fnmatchcase(relative.lower(), pattern.lower()) for pattern in members)
            if wanted and not name.startswith("."):
                if not file.is_file():
                    raise InputError(f"{file} is a broken link, or no ordinary file. Mend or remove it.")
                files[relative] = file
        if len(files) + seen > MAX_FILES or len(inside.parts) >= MAX_DEPTH:
            raise InputError(f"{path} holds over {MAX_FILES:,} files or {MAX_DEPTH} levels, which is the limit.")
    return files
