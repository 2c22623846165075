"""A client's connection to one address."""

import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import grpc

from oncoweave.api.v1.artifacts_pb2 import UploadRequest
from oncoweave.api.v1.common_pb2 import StepResult
from oncoweave.api.v1.server_pb2 import GetInfoResponse
from oncoweave.core.errors import BusyError, InputError, MissingArtifactError, OncoweaveError, UnavailableError
from oncoweave.core.workers import ProgressListener
from oncoweave.runtime.access import is_loopback
from oncoweave.runtime.artifact import Artifact, digest_of
from oncoweave.runtime.call import Call, Shard
from oncoweave.runtime.folder import workspace
from oncoweave.runtime.messages import Method, chunks_of, methods_of, request_of
from oncoweave.runtime.store import Store

_QUESTION_SECONDS = 20
_PASSING = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.DEADLINE_EXCEEDED,
)
_OPTIONS = (
    ("grpc.lb_policy_name", "round_robin"),  # over the pods behind a headless Service
    ("grpc.keepalive_time_ms", 10_000),  # notices a server that has vanished without closing its socket
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.max_reconnect_backoff_ms", 2_000),
    ("grpc.max_receive_message_length", 64 << 20),  # the list of a folder's files is one message
    ("grpc.use_local_subchannel_pool", 1),
)


@dataclass(frozen=True)
class Identity:
    """What a client says of itself. The token is no option of any command, since others can read a command line."""

    token: str = field(default_factory=lambda: os.environ.get("ONCOWEAVE_TOKEN", "").strip(), repr=False)
    ca_file: str = field(default_factory=lambda: os.environ.get("ONCOWEAVE_CA_FILE", ""))
    run_id: str = field(default_factory=lambda: os.environ.get("ONCOWEAVE_RUN_ID") or uuid.uuid4().hex)


class Connection:
    """Beyond loopback, and wherever a certificate authority is given, it uses TLS."""

    def __init__(self, address: str, identity: Identity) -> None:
        self.address, self._identity = address, identity
        self._metadata = (("authorization", f"Bearer {identity.token}"),) if identity.token else ()
        options = [*_OPTIONS, *([("grpc.enable_http_proxy", 0)] if is_loopback(address) else [])]
        if is_loopback(address) and not identity.ca_file:
            self._channel = grpc.insecure_channel(address, options)
            return
        try:
            authority = Path(identity.ca_file).read_bytes() if identity.ca_file else None
        except OSError as error:
            raise InputError(f"{identity.ca_file} cannot be read: {error.strerror}.") from None
        self._channel = grpc.secure_channel(address, grpc.ssl_channel_credentials(authority), options)

    def close(self) -> None:
        """Also cancels the calls in flight."""
        self._channel.close()

    @cached_property
    def info(self) -> GetInfoResponse:
        answer: GetInfoResponse = self.ask("server", "GetInfo")
        return answer

    def ask(self, proto: str, rpc: str, timeout: float | None = _QUESTION_SECONDS, **fields: Any) -> Any:
        method = methods_of(proto)[rpc]
        with self._errors_mapped():
            return self.send(method, method.request(**fields), timeout)

    def send(self, method: Method, request: Any, timeout: float | None = None) -> Any:
        rpc = getattr(self._channel, method.kind)(
            method.path, method.request.SerializeToString, method.response.FromString
        )
        return rpc(request, metadata=self._metadata, timeout=timeout)

    def run(
        self,
        service: str,
        call: Call,
        progress: ProgressListener,
        shard: Shard | None = None,
        parts: Sequence[str] = (),
        retries: int = 0,
    ) -> StepResult:
        request = request_of(call, method := methods_of(service)[call.step.rpc])
        request.options.run_id, request.options.retries = self._identity.run_id, retries
        request.options.parts.extend(parts)
        if shard:
            request.options.shard.index, request.options.shard.count = shard
        result = StepResult()
        with self._errors_mapped():
            for response in self.send(method, request):
                if response.HasField("progress"):
                    progress(response.progress.counted, response.progress.done, response.progress.total)
                result = response.result
        return result

    def describe(self, artifact: str) -> Artifact:
        answer = self.ask("artifacts", "Describe", artifact=artifact)
        manifest = Artifact(name=answer.name, is_folder=answer.is_folder, files=dict(answer.files))
        self._expect(artifact, digest_of(manifest.encode()))
        return manifest

    def holds(self, artifact: str) -> bool:
        with suppress(MissingArtifactError):
            return bool(self.describe(artifact))
        return False

    def upload(self, artifact: str, store: Store) -> None:
        manifest = store.manifest(artifact)
        with workspace(store.storage) as folder, self._errors_mapped():
            files = {path: store.checkout_file(digest, folder / path) for path, digest in manifest.files.items()}

            def requests() -> Iterator[UploadRequest]:
                yield UploadRequest(name=manifest.name, is_folder=manifest.is_folder, run_id=self._identity.run_id)
                for path, file in files.items():
                    yield UploadRequest(path=path)
                    yield from (UploadRequest(data=data) for data in chunks_of(file))

            stored = self.send(methods_of("artifacts")["Upload"], requests()).artifact
        store.check_loans()
        self._expect(artifact, stored)

    def download(self, artifact: str, store: Store) -> None:
        manifest, method = self.describe(artifact), methods_of("artifacts")["Download"]
        with workspace(store.storage) as folder, self._errors_mapped():
            for path, digest in manifest.files.items():
                with suppress(MissingArtifactError):
                    store.checkout_file(digest, folder / "held" / path)
                    continue
                with (folder / "file").open("wb") as file:
                    file.writelines(
                        each.data for each in self.send(method, method.request(artifact=artifact, path=path))
                    )
                self._expect(digest, store.adopt_file(folder / "file"))
        store.add_manifest(manifest)

    def _expect(self, digest: str, found: str) -> None:
        if found != digest:
            raise UnavailableError(f"{self.address}: a transfer was damaged.")

    @contextmanager
    def _errors_mapped(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            code, details = error.code(), error.details() or ""
            if code == grpc.StatusCode.INVALID_ARGUMENT:
                raise InputError(details) from None
            if code == grpc.StatusCode.UNAUTHENTICATED:
                raise InputError(f"{self.address} refused the token. Set ONCOWEAVE_TOKEN to your project's.") from None
            if code == grpc.StatusCode.RESOURCE_EXHAUSTED:
                if "larger than max" in details:  # gRPC's own refusal, which no waiting mends
                    raise InputError(f"{self.address}: {details}. Give fewer files, or shorter options.") from None
                raise BusyError(f"{self.address}: {details}") from None
            kind = MissingArtifactError if code == grpc.StatusCode.NOT_FOUND else OncoweaveError
            raise (UnavailableError if code in _PASSING else kind)(f"{self.address}: {details}") from None
