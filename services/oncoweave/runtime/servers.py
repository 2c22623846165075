"""Spreads a step over servers, and runs again elsewhere whatever a failed one was doing."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Self, TypeVar

from oncoweave.core.errors import BusyError, InputError, MissingArtifactError, UnavailableError
from oncoweave.core.workers import Workers
from oncoweave.runtime.call import Call, Shard
from oncoweave.runtime.connection import Connection, Identity
from oncoweave.runtime.store import Store

Task = TypeVar("Task", bound=Shard | None)
Value = TypeVar("Value")

PATIENCE_SECONDS = 120  # how long a step goes on trying while every server fails
_MOST_INTERRUPTIONS = 10  # of one task after its work had begun: the task itself may be what kills the servers
_LANES_BEHIND_ONE_NAME = 32
_PAUSE_SECONDS = 0.25


class Servers:
    """`local` says whether a step that no server offers may run in this process."""

    def __init__(self, addresses: Sequence[str], identity: Identity | None = None, local: bool = False) -> None:
        identity = identity or Identity()
        self._connections = [Connection(address, identity) for address in dict.fromkeys(addresses)]
        self._local = local
        self._reached: list[Connection] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        for connection in self._connections:
            connection.close()

    def offering(self, steps: Sequence[str]) -> set[str]:
        """Those of the steps that a server offers."""
        with ThreadPoolExecutor(len(self._connections)) as pool:
            answers = [pool.submit(getattr, connection, "info") for connection in self._connections]
        failures = [failure for answer in answers if (failure := answer.exception())]
        self._reached = [
            each for each, answer in zip(self._connections, answers, strict=True) if not answer.exception()
        ]
        offered = {step for connection in self._reached for step in connection.info.steps}
        missing = [step for step in steps if step not in offered]
        for failure in failures:
            # A server that is down must not silently send its work to this machine.
            if missing or not isinstance(failure, UnavailableError):
                raise failure
        if missing and not self._local:
            raise InputError(f"No server offers {missing[0]}. Add one that does, with another --server.")
        return offered

    def mounted(self, name: str, store: Store) -> str:
        """The artifact of a server's reference bundle."""
        for connection in self._reached:
            if artifact := connection.info.references.get(name):
                return store.add_manifest(connection.describe(artifact))
        raise InputError(f"No server has mounted a reference named {name!r}.")

    def run(self, service: str, call: Call, store: Store, workers: Workers, shards: int | None) -> str:
        """The step's output, downloaded into `store`."""
        able = [connection for connection in self._reached if call.step.name in connection.info.steps]
        if len({connection.info.code_version for connection in able}) > 1:
            raise InputError("The servers run different builds of oncoweave, whose shards cannot be merged.")
        return _Dispatch(service, call, store, workers, able).run(min(shards or len(able), call.units))


class _Outages:
    """For how long each server has done nothing but fail."""

    def __init__(self, connections: Sequence[Connection]) -> None:
        self._seconds = dict.fromkeys(connections, 0.0)
        self._failed_at: dict[Connection, float] = {}
        self._lock = threading.Lock()

    def heard(self, connection: Connection) -> None:
        with self._lock:
            self._seconds[connection] = 0
            self._failed_at.pop(connection, None)

    def failed(self, connection: Connection) -> bool:
        """Whether it is time to give up."""
        with self._lock:
            now = time.monotonic()
            # Between two failures that lie far apart, the server was silently at work.
            self._seconds[connection] += min(now - self._failed_at.get(connection, now), PATIENCE_SECONDS / 4)
            self._failed_at[connection] = now
            return min(self._seconds.values()) > PATIENCE_SECONDS


class _Dispatch:
    def __init__(self, service: str, call: Call, store: Store, workers: Workers, able: Sequence[Connection]) -> None:
        self.service, self.call, self.store, self.workers, self.able = service, call, store, workers, able
        self.outages = _Outages(able)
        self.lacking: set[Connection] = set()  # may have a manifest, but have discarded a damaged file of it
        self.begun: set[Shard | None] = set()
        self.progress: dict[str, dict[Shard | None, tuple[int, int]]] = {}
        self.uploading = {connection: threading.Lock() for connection in able}

    def run(self, shards: int) -> str:
        parts: list[str] = []
        if shards > 1:
            for made in self._spread([Shard(number, shards) for number in range(shards)], self._shard):
                parts += made
        return self._spread([None], partial(self._whole, parts))[0]

    def _shard(self, shard: Shard, connection: Connection, retries: int) -> list[str]:
        self._supply(connection, self.call.artifacts)
        report = partial(self._report, connection, shard)
        parts = connection.run(self.service, self.call, report, shard, retries=retries).parts
        for part in parts:
            with suppress(UnavailableError):
                if self.able[0].holds(part):  # the first server merges; with a shared store nothing need travel
                    continue
            connection.download(part, self.store)
        return list(parts)

    def _whole(self, parts: Sequence[str], shard: None, connection: Connection, retries: int) -> str:
        carried = [part for part in parts if self.store.holds(part)]
        self._supply(connection, [*self.call.artifacts, *carried])
        report = partial(self._report, connection, shard)
        artifact = connection.run(self.service, self.call, report, parts=carried).artifact
        connection.download(artifact, self.store)
        return artifact

    def _supply(self, connection: Connection, artifacts: Sequence[str]) -> None:
        with self.uploading[connection]:
            again = connection in self.lacking
            self.lacking.discard(connection)
            for artifact in artifacts:
                ours = all(map(self.store.holds, self.store.manifest(artifact).files.values()))
                if ours and (again or not connection.holds(artifact)):
                    connection.upload(artifact, self.store)

    def _report(self, connection: Connection, shard: Shard | None, counted: str, done: int, total: int) -> None:
        self.outages.heard(connection)
        self.begun.add(shard)
        counts = self.progress.setdefault(counted, {})
        counts[shard] = done, total
        shares = list(counts.values()) if shard else [(done, total)]
        whole = sum(total for _, total in shares) * (shard.of if shard else 1) // len(shares)
        self.workers.progress(counted, sum(done for done, _ in shares), whole)

    def _spread(self, tasks: Sequence[Task], attempt: Callable[[Task, Connection, int], Value]) -> list[Value]:
        """Each server takes the next task when it is free; a task that fails goes back in the queue."""
        lanes = [each for each in self.able for _ in range(_LANES_BEHIND_ONE_NAME if "dns:" in each.address else 1)]
        waiting: SimpleQueue[int] = SimpleQueue()
        for at in range(len(lanes), len(tasks)):
            waiting.put(at)
        results: dict[int, Value] = {}
        retries: Counter[int] = Counter()
        interruptions: Counter[int] = Counter()
        over = threading.Event()

        def lane(at: int | None, connection: Connection) -> None:
            while not over.is_set():
                if at is None:
                    with suppress(Empty):
                        at = waiting.get(timeout=0.01)
                    continue
                self.begun.discard(tasks[at])
                try:
                    results[at] = attempt(tasks[at], connection, retries[at])
                    self.outages.heard(connection)
                except (UnavailableError, MissingArtifactError) as error:
                    if isinstance(error, MissingArtifactError):
                        self.lacking.add(connection)
                    if not isinstance(error, BusyError):  # a full queue is no failure
                        retries[at] += 1
                        interruptions[at] += tasks[at] in self.begun
                        if self.outages.failed(connection) or interruptions[at] >= _MOST_INTERRUPTIONS:
                            raise
                    over.wait(_PAUSE_SECONDS)  # or the idle lanes would pass the task around at full speed
                    waiting.put(at)
                    over.wait(_PAUSE_SECONDS)  # lets another server take it
                at = None
                if len(results) == len(tasks):
                    over.set()

        pool = ThreadPoolExecutor(len(lanes))
        running = [pool.submit(lane, at if at < len(tasks) else None, each) for at, each in enumerate(lanes)]
        try:
            while len(results) < len(tasks):
                self.workers.check()
                for finished in wait(running, 0.1, FIRST_EXCEPTION).done:
                    finished.result()
        finally:
            over.set()
            pool.shutdown(wait=False)
        return [results[at] for at in range(len(tasks))]
