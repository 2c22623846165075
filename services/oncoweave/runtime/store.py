"""The one store: artifacts by the hash of their content, and results by the hash of what made them.

Keys are `blobs/DIGEST` for a file or an artifact's manifest, `results/KEY` for the artifact that a call gave,
`runs/RUN/ARTIFACT` for each artifact that a run made or read, and `labels/RUN/LABEL` for one that it has labelled.
"""

import copy
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from oncoweave.core.checksums import check_seal, file_digest, file_digests
from oncoweave.core.errors import InputError, MissingArtifactError
from oncoweave.core.step import SEAL_FILE
from oncoweave.core.workers import Workers
from oncoweave.runtime.artifact import Artifact, checked_digest, checked_name, digest_of, input_files
from oncoweave.runtime.folder import Storage, workspace

_MOST_REMEMBERED = 100_000
_MAX_MANIFEST_BYTES = 64 << 20


class Loan(NamedTuple):
    """A file that stays where its owner keeps it."""

    path: Path
    state: tuple[int, ...]


class Store:
    def __init__(self, storage: Storage) -> None:
        self.storage = storage
        self.loans: dict[str, Loan] = {}
        self.lent_manifests: dict[str, bytes] = {}
        self._verified: dict[str, tuple[int, ...]] = {}
        self._run = ""

    def for_run(self, run: str) -> "Store":
        """The same store, listing every artifact that is made or read under this run."""
        view = copy.copy(self)
        view._run = checked_run(run)
        return view

    def borrow(self, path: Path, members: Sequence[str] = (), workers: Workers | None = None) -> str:
        """Name a user's file or folder as an artifact, without copying it."""
        path = Path(os.path.normpath(path.absolute()))
        loans = {relative: Loan(file, _state(file)) for relative, file in input_files(path, members).items()}
        digests = self._digests(loans, workers or Workers())
        self.loans.update({digests[relative]: loan for relative, loan in loans.items()})
        manifest = Artifact(name=path.name or "input", is_folder=path.is_dir(), files=digests).encode()
        self.lent_manifests[digest_of(manifest)] = manifest
        return digest_of(manifest)

    def check_loans(self) -> None:
        """A result must not be filed under the checksum of a file that has since changed."""
        for path, state in self.loans.values():
            if not path.exists() or _state(path) != state:
                raise InputError(f"{path.name} changed during the run. Run again.")

    def adopt(self, name: str, files: Mapping[str, Path], is_folder: bool = True) -> str:
        """Move files from a workspace into the store, as one artifact."""
        digests = {relative: self.adopt_file(file) for relative, file in files.items()}
        return self.add_manifest(Artifact(name=name, is_folder=is_folder, files=digests))

    def adopt_file(self, file: Path, digest: str = "") -> str:
        """`digest` is for a caller that hashed the bytes as it wrote them."""
        digest = digest or file_digest(file)
        if len(self._verified) > _MOST_REMEMBERED:
            self._verified.clear()
        self._verified[digest] = _state(file)
        self.storage.put(f"blobs/{digest}", file)
        return digest

    def add_manifest(self, artifact: Artifact) -> str:
        """Store a manifest, and return the artifact's name."""
        digest = digest_of(data := artifact.encode())
        self._list(digest)
        self.storage.write(f"blobs/{digest}", data)
        return digest

    def manifest(self, artifact: str) -> Artifact:
        # A genome's checksum, given by mistake, must not bring the genome into a server's memory.
        if (self.storage.size(f"blobs/{checked_digest(artifact)}") or 0) <= _MAX_MANIFEST_BYTES:
            with suppress(ValueError):
                return Artifact.model_validate_json(self.read(artifact))
        raise MissingArtifactError(f"{artifact} is a file's checksum, not an artifact.")

    def read(self, digest: str) -> bytes:
        """A small stored file."""
        data = self.lent_manifests.get(digest) or self.storage.read(f"blobs/{digest}")
        if data is None or digest_of(data) != digest:
            raise self._lost(digest, damaged=data is not None)
        return data

    def holds(self, digest: str) -> bool:
        return digest in self.loans or self.storage.size(f"blobs/{digest}") is not None

    def checkout(self, artifact: str, folder: Path) -> Path:
        """Lay an artifact out in a workspace, every checksum verified. Its files may be links: never write to them."""
        manifest = self.manifest(artifact)
        self._list(artifact)
        top = folder / manifest.name if manifest.is_folder else folder
        top.mkdir(parents=True, exist_ok=True)
        for relative, digest in manifest.files.items():
            self.checkout_file(digest, top / relative)
        if manifest.is_folder and SEAL_FILE in manifest.files and artifact not in self.lent_manifests:
            check_seal(top / SEAL_FILE, manifest.files)
        return folder / manifest.name

    def checkout_file(self, digest: str, to: Path) -> Path:
        to.parent.mkdir(parents=True, exist_ok=True)
        if digest in self.loans:
            to.symlink_to(self.loans[digest].path)
            return to
        if not self.storage.fetch(f"blobs/{digest}", to):
            raise self._lost(digest, damaged=False)
        if self._verified.get(digest) != (state := _state(to)):
            if file_digest(to) != digest:
                raise self._lost(digest, damaged=True)
            self._verified[digest] = state
        return to

    def remember(self, key: str, artifact: str) -> None:
        self.storage.write(f"results/{key}", artifact.encode())

    def recall(self, key: str) -> str | None:
        """The artifact stored under this key, if all of it is there and sound."""
        if artifact := self.storage.read(f"results/{key}"):
            with suppress(MissingArtifactError, ValueError), workspace(self.storage) as folder:
                self.checkout(artifact.decode(), folder)
                return artifact.decode()
        return None

    def set_label(self, label: str, artifact: str) -> None:
        key = f"labels/{self._run}/{checked_name(label)}"
        self.manifest(artifact)
        self._list(artifact)
        self.storage.write(key, artifact.encode())

    def labelled(self, label: str) -> str:
        if not (artifact := self.storage.read(f"labels/{self._run}/{checked_name(label)}")):
            raise MissingArtifactError("The run has no such label.")
        return artifact.decode(errors="replace")

    def _digests(self, loans: Mapping[str, Loan], workers: Workers) -> dict[str, str]:
        known = {loan: digest for digest, loan in self.loans.items()}
        files = {name: loan.path for name, loan in loans.items() if loan not in known or name == SEAL_FILE}
        try:
            found = file_digests(files, workers)
        except PermissionError as error:
            raise InputError(f"{error.filename} cannot be read: permission denied.") from None
        return {name: found.get(name) or known[loan] for name, loan in loans.items()}

    def _list(self, artifact: str) -> None:
        if self._run and artifact not in self.lent_manifests:
            self.storage.write(f"runs/{self._run}/{artifact}", b"")

    def _lost(self, digest: str, damaged: bool) -> MissingArtifactError:
        if damaged:
            self.storage.delete(f"blobs/{digest}")
        problem = "held a damaged copy of" if damaged else "does not hold"
        return MissingArtifactError(f"The store {problem} {digest}. Upload it, or run its step, again.")


class Draft(Store):
    """Lets a step start before its inputs are hashed. It names them by path and state, so it files no result."""

    def __init__(self, store: Store) -> None:
        super().__init__(store.storage)
        self._verified = store._verified

    def remember(self, key: str, artifact: str) -> None:
        pass

    def _digests(self, loans: Mapping[str, Loan], workers: Workers) -> dict[str, str]:
        return {name: digest_of(ascii(loan).encode()) for name, loan in loans.items()}


def checked_run(run: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,62}", run):
        raise InputError("A run ID is up to 63 letters, digits, dots, dashes and underscores.")
    return run


def _state(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
