"""The SHA-256 of files, and the seal of checksums that a reference bundle carries.

A seal reveals damage, and spares each command the SHA-256 of gigabytes: CRC-32 is far faster, and is taken block by
block on several threads. If every block matches, the file is as it was written, and its recorded SHA-256 stands.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from isal import isal_zlib

from oncoweave.core.errors import InputError
from oncoweave.core.step import SEAL_FILE
from oncoweave.core.workers import Workers

# Each read waits its turn for the GIL, so beside a thread that runs Python only large ones make headway.
_BLOCK_BYTES = 32 << 20
_FEWEST_BLOCKS, _LEAST_BYTES = 32, 1 << 16  # fresh memory costs as much as hashing it
_MOST_THREADS = 8  # each holds a block
_MAX_SEAL_BYTES = 1 << 20


class Checksums(NamedTuple):
    sha256: str
    crc32: list[int]


def file_digest(path: Path, workers: Workers | None = None) -> str:
    digest, size = hashlib.sha256(), path.stat().st_size
    block = memoryview(bytearray(min(_BLOCK_BYTES, max(size // _FEWEST_BLOCKS, _LEAST_BYTES))))
    with path.open("rb") as file:
        while size := file.readinto(block):
            if workers:
                workers.check()
            digest.update(block[:size])
    return digest.hexdigest()


def file_digests(files: Mapping[str, Path], workers: Workers) -> dict[str, str]:
    """The SHA-256 of each of a folder's files, by relative path. Those that its seal lists are checked against it."""
    sealed = _read_seal(files[SEAL_FILE]) if SEAL_FILE in files else {}
    digests = {}
    for name in sorted(sealed.keys() & files.keys()):
        digests[name], expected = sealed[name]
        if _block_checksums(files[name], digests[name], workers) != expected:
            raise _damaged(name)
    others = [name for name in files if name not in sealed]
    found = _few(workers).map(lambda name: file_digest(files[name], workers), others)
    return digests | dict(zip(others, found, strict=True))


def write_seal(folder: Path, names: list[str], workers: Workers) -> None:
    digests = file_digests({name: folder / name for name in names}, workers)
    seal = {
        name: Checksums(digest, _block_checksums(folder / name, digest, workers))._asdict()
        for name, digest in digests.items()
    }
    (folder / SEAL_FILE).write_text(json.dumps(seal) + "\n", encoding="utf-8")


def check_seal(path: Path, digests: Mapping[str, str]) -> None:
    """For a folder whose files' SHA-256 is known."""
    for name, checksums in _read_seal(path).items():
        if digests.get(name, checksums.sha256) != checksums.sha256:
            raise _damaged(name)


def _read_seal(path: Path) -> dict[str, Checksums]:
    with path.open("rb") as file:
        text = file.read(_MAX_SEAL_BYTES)
    try:
        seal = {name: Checksums(**entry) for name, entry in json.loads(text).items()}
    except (ValueError, TypeError, AttributeError, RecursionError):
        seal = {}
    if not seal:
        raise _damaged(SEAL_FILE)
    return seal


def _damaged(name: str) -> InputError:
    return InputError(
        f"The reference bundle is damaged: {name} has changed since it was built. Copy or build it again."
    )


def _block_checksums(path: Path, sha256: str, workers: Workers) -> list[int]:
    """Each begins from the SHA-256, so that damage to that is found too."""
    seed, spare = isal_zlib.crc32(str(sha256).encode()), list[memoryview]()
    size = path.stat().st_size

    def checksum(start: int) -> int:
        try:
            block = spare.pop()
        except IndexError:
            block = memoryview(bytearray(min(size, _BLOCK_BYTES)))
        with path.open("rb") as file:
            file.seek(start)
            found = isal_zlib.crc32(block[: file.readinto(block)], seed)
        spare.append(block)
        return int(found)

    return list(_few(workers).map(checksum, range(0, size + 1, _BLOCK_BYTES)))


def _few(workers: Workers) -> Workers:
    return Workers(min(workers.threads, _MOST_THREADS), cancelled=workers.cancelled)
