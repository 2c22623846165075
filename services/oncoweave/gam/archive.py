"""Unpacks a study's archive, within limits and never outside its folder."""

import os
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, TypeVar, cast

from xopen import xopen

from oncoweave.core.errors import InputError, OncoweaveError
from oncoweave.core.workers import Workers

Item = TypeVar("Item")

MAX_MEMBERS = 20_000
MAX_DEPTH = 16
MAX_BYTES = 50 << 30
MAX_EXPANSION = 200  # times the archive's size; studies expand about tenfold
ALWAYS_ALLOWED_BYTES = 1 << 30

_CHUNK = 4 << 20
_ENDINGS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".zip")


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(_ENDINGS)


def inside(name: str, where: str) -> PurePosixPath:
    """A relative path that a study names."""
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or PureWindowsPath(name).drive or ".." in path.parts or "\0" in name:
        raise InputError(f"{where} names a path outside the study, {name[:80]!r}. Remove that entry.")
    if len(path.parts) > MAX_DEPTH:
        raise InputError(f"{where} names a path of over {MAX_DEPTH} levels, which is the limit. Remove that entry.")
    return path


def unpack(archive: Path, folder: Path, workers: Workers) -> None:
    limit = min(MAX_BYTES, max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * archive.stat().st_size))
    members = _zip_members if archive.suffix.lower() == ".zip" else _tar_members
    for name, content in _or_damaged(members(archive, limit), archive):
        target = folder / inside(name, archive.name)
        if target.name.startswith("._") or "__MACOSX" in name:
            continue
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            file = target.open("wb")
        except OSError as error:
            raise InputError(f"{archive.name}: {name[:80]!r} cannot be unpacked: {error.strerror}.") from None
        with file:
            for chunk in _or_damaged(_chunks(content), archive):
                workers.check()
                file.write(chunk)


def _chunks(content: IO[bytes]) -> Iterator[bytes]:
    while chunk := content.read(_CHUNK):
        yield chunk


def _or_damaged(items: Iterator[Item], archive: Path) -> Iterator[Item]:
    try:
        yield from items
    except (OncoweaveError, MemoryError):
        raise
    except Exception as error:  # each decompressor has exceptions of its own
        raise InputError(f"{archive.name} is damaged or cut short ({error}). Download it again.") from None


def _check(archive: Path, members: int, size: int, limit: int) -> None:
    if members > MAX_MEMBERS or size > limit:
        excess = f"{MAX_MEMBERS:,} files" if members > MAX_MEMBERS else f"{limit / 2**30:.1f} GiB"
        raise InputError(f"{archive.name} expands past the limit of {excess}. If you trust it, unpack it yourself.")


def _zip_members(archive: Path, limit: int) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(archive) as packed:
        members = packed.infolist()
        _check(archive, len(members), sum(member.file_size for member in members), limit)
        for member in members:
            inside(member.filename, archive.name)
        for member in members:
            if not member.is_dir():
                with packed.open(member) as content:
                    yield member.filename, content


class _Counted:
    """Holds tar's own headers, and whatever follows its last member, to the limit too."""

    def __init__(self, stream: IO[bytes], archive: Path, limit: int) -> None:
        self.stream, self.archive, self.limit, self.size = stream, archive, limit, 0

    def read(self, size: int) -> bytes:
        data = self.stream.read(size)
        self.size += len(data)
        _check(self.archive, 0, self.size, self.limit)
        return data


def _tar_members(archive: Path, limit: int) -> Iterator[tuple[str, IO[bytes]]]:
    # Without a name xopen goes by the content: browsers unpack downloads and leave ".gz" in the name.
    with os.fdopen(os.open(archive, os.O_RDONLY), "rb") as file, xopen(file, "rb", threads=0) as stream:
        counted = _Counted(stream, archive, limit)
        with tarfile.open(fileobj=cast(IO[bytes], counted), mode="r|", bufsize=1 << 16) as packed:
            yield from _files(packed, archive, limit)
            end = packed.offset
        # A checksum is only compared at the end, and tarfile takes a cut between members for the end.
        while counted.read(_CHUNK):
            pass
    if counted.size < end + tarfile.BLOCKSIZE:
        raise EOFError("it has no end marker")


def _files(packed: tarfile.TarFile, archive: Path, limit: int) -> Iterator[tuple[str, IO[bytes]]]:
    size = 0
    for number, member in enumerate(packed, start=1):
        _check(archive, number, size := size + member.size, limit)
        inside(member.name, archive.name)
        if member.isfile():
            yield member.name, cast(IO[bytes], packed.extractfile(member))
        elif not member.isdir():
            problem = f"{member.name[:80]!r} is a link or device, which could lead outside the study"
            raise InputError(f"{archive.name}: {problem}. Pack ordinary files.")
