"""The Artifacts service."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from oncoweave.api.v1 import artifacts_pb2 as messages
from oncoweave.core.errors import InputError, MissingArtifactError
from oncoweave.runtime.artifact import MAX_FILES, Artifact, checked_digest, checked_name, checked_path
from oncoweave.runtime.bucket import import_objects, is_beneath
from oncoweave.runtime.folder import workspace
from oncoweave.runtime.gate import Caller, Handler
from oncoweave.runtime.messages import chunks_of
from oncoweave.runtime.retention import delete_run


@dataclass(frozen=True)
class ArtifactServicer:
    max_bytes: int
    importable: Sequence[str]  # bucket prefixes, in which "{project}" stands for the caller's
    store_location: str

    def handlers(self) -> dict[str, Handler]:
        return {
            "Upload": self.upload,
            "Describe": self.describe,
            "Download": self.download,
            "Import": self.import_objects,
            "SetLabel": self.set_label,
            "GetLabel": self.get_label,
            "DeleteRun": self.delete_run,
        }

    def upload(self, requests: Iterator[messages.UploadRequest], caller: Caller) -> messages.UploadResponse:
        first = next(requests, messages.UploadRequest())
        store, name = caller.join(first.run_id), checked_name(first.name)
        files: dict[str, tuple[Path, hashlib._Hash]] = {}
        size = 0
        with workspace(store.storage) as folder, ThreadPoolExecutor(1) as hasher:
            hashing = hasher.submit(lambda: None)
            for request in chain([first], requests):
                if path := request.path if first.is_folder else "" if files else name:
                    if checked_path(path) in files:
                        raise InputError(f"The upload holds {path[:80]!r} twice. Name a file in its first piece only.")
                    files[path] = folder / str(len(files)), hashlib.sha256()
                if (size := size + len(data := request.data)) > self.max_bytes or len(files) > MAX_FILES:
                    raise InputError(
                        f"The upload is over the limit of {self.max_bytes:,} bytes or {MAX_FILES:,} files."
                    )
                if files:
                    target, digest = next(reversed(files.values()))
                    hashing.result()  # one piece is hashed while the next arrives, and no more are held
                    hashing = hasher.submit(digest.update, data)
                    with target.open("ab") as file:
                        file.write(data)
                elif data:
                    raise InputError("Each file of a folder begins with its path.")
            if any(parent.as_posix() in files for path in files for parent in Path(path).parents):
                raise InputError("A path of the upload names both a file and a folder.")
            hashing.result()
            if caller.context.is_active():  # to the handler, a stream that was cancelled may look as if it had ended
                digests = {path: store.adopt_file(file, digest.hexdigest()) for path, (file, digest) in files.items()}
                caller.artifacts += [store.add_manifest(Artifact(name=name, is_folder=first.is_folder, files=digests))]
        return messages.UploadResponse(artifact="".join(caller.artifacts))

    def describe(self, request: messages.DescribeRequest, caller: Caller) -> messages.DescribeResponse:
        caller.artifacts.append(checked_digest(request.artifact))
        return messages.DescribeResponse(**caller.store.manifest(request.artifact).model_dump())

    def download(self, request: messages.DownloadRequest, caller: Caller) -> Iterator[messages.DownloadResponse]:
        caller.artifacts.append(checked_digest(request.artifact))
        if not (digest := caller.store.manifest(request.artifact).files.get(request.path)):
            raise MissingArtifactError("The artifact has no such file. Describe lists those that it has.")
        with workspace(caller.store.storage) as folder:
            for data in chunks_of(caller.store.checkout_file(digest, folder / "file")):
                yield messages.DownloadResponse(data=data)

    def import_objects(self, request: messages.ImportRequest, caller: Caller) -> messages.ImportResponse:
        if is_beneath(request.url, self.store_location) or is_beneath(self.store_location, request.url):
            raise InputError("This overlaps the store, which holds every project's artifacts. Import from elsewhere.")
        allowed = [prefix.replace("{project}", caller.project) for prefix in self.importable]
        caller.artifacts.append(import_objects(request.url, allowed, caller.join(request.run_id), self.max_bytes))
        return messages.ImportResponse(artifact=caller.artifacts[0])

    def set_label(self, request: messages.SetLabelRequest, caller: Caller) -> messages.SetLabelResponse:
        caller.artifacts.append(checked_digest(request.artifact))
        caller.join(request.run_id).set_label(request.label, request.artifact)
        return messages.SetLabelResponse()

    def get_label(self, request: messages.GetLabelRequest, caller: Caller) -> messages.GetLabelResponse:
        caller.artifacts.append(caller.join(request.run_id).labelled(request.label))
        return messages.GetLabelResponse(artifact=caller.artifacts[0])

    def delete_run(self, request: messages.DeleteRunRequest, caller: Caller) -> messages.DeleteRunResponse:
        removed = delete_run(caller.store, request.run_id)
        caller.run_id = request.run_id
        return messages.DeleteRunResponse(artifacts=removed)
