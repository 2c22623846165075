"""The one servicer, which serves every step from its declaration."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from pkgutil import resolve_name
from queue import SimpleQueue
from typing import Any

from oncoweave.api.v1.common_pb2 import Progress, StepResult
from oncoweave.core.errors import BusyError
from oncoweave.core.result import SUMMARY_FILE, Summary
from oncoweave.core.step import Step
from oncoweave.core.workers import Workers
from oncoweave.runtime.call import Call, Shard
from oncoweave.runtime.execution import prepared, run_shard, run_whole
from oncoweave.runtime.gate import Caller
from oncoweave.runtime.messages import Method, call_of
from oncoweave.runtime.store import Store
from oncoweave.runtime.telemetry import Metrics


class Servicer:
    """Runs `jobs` steps at once, on `threads` each, and lets `queue` more wait."""

    def __init__(self, threads: int, jobs: int, queue: int, metrics: Metrics) -> None:
        self._threads, self._metrics = threads, metrics
        self._places = threading.Semaphore(jobs + queue)
        self._pool = ThreadPoolExecutor(jobs)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def serve(self, step: Step[Any], method: Method, request: Any, caller: Caller) -> Iterator[Any]:
        store, call = caller.join(request.options.run_id), call_of(request, step)
        caller.artifacts += call.artifacts
        events: SimpleQueue[Progress | None] = SimpleQueue()
        counts: dict[str, int] = {}

        def report(counted: str, done: int, total: int) -> None:
            self._metrics.work.labels(step.name, counted).inc(max(0, done - counts.get(counted, 0)))
            counts[counted] = done
            if events.empty():  # a slow client gets fewer messages, and holds up no work
                events.put(Progress(counted=counted, done=done, total=total))

        workers = Workers(self._threads, report)
        with self._submitted(call, request.options, store, workers, caller) as future:
            future.add_done_callback(lambda _: events.put(None))
            while (progress := events.get()) is not None:
                yield method.response(progress=progress)
            workers.check()
            result = future.result()
        caller.artifacts += [result.artifact] if result.artifact else result.parts
        yield method.response(result=result)

    def stream(self, step: Step[Any], method: Method, requests: Iterator[Any], caller: Caller) -> Iterator[Any]:
        """Answer each request's batch in turn. An open stream holds a place in the queue."""
        if (first := next(requests, None)) is None:
            return
        store, call = caller.join(first.options.run_id), call_of(first, step)
        caller.artifacts += call.artifacts
        self._take_place()
        try:
            with prepared(call, store, workers := Workers(threads=1)) as job:
                caller.context.add_callback(workers.cancelled.set)
                answer = self._pool.submit(resolve_name(step.function), job).result()
                for request in chain([first], requests):
                    yield method.response(**self._pool.submit(answer, request.batch).result())
        finally:
            self._places.release()

    def _take_place(self) -> None:
        if not self._places.acquire(blocking=False):
            raise BusyError("The server's queue is full. Try again later.")

    @contextmanager
    def _submitted(
        self, call: Call, options: Any, store: Store, workers: Workers, caller: Caller
    ) -> Iterator["Future[StepResult]"]:
        self._take_place()
        self._metrics.queued.inc()
        if options.retries and options.HasField("shard"):
            self._metrics.retries.labels(call.step.name).inc()

        def work() -> StepResult:
            self._metrics.queued.dec()
            with self._metrics.running.track_inprogress():
                return _run(call, options, store, workers)

        def give_up() -> None:
            workers.cancelled.set()
            future.cancel()

        def leave(done: "Future[StepResult]") -> None:
            self._metrics.queued.dec(done.cancelled())
            self._places.release()

        future = self._pool.submit(work)
        future.add_done_callback(leave)
        if not caller.context.add_callback(give_up):  # on a deadline, a cancellation or a lost connection
            give_up()
        try:
            yield future
        finally:
            give_up()


def _run(call: Call, options: Any, store: Store, workers: Workers) -> StepResult:
    if options.HasField("shard"):
        return StepResult(parts=run_shard(call, Shard(options.shard.index, options.shard.count), store, workers))
    artifact = run_whole(call, store, workers, parts=options.parts)
    summary = Summary.model_validate_json(store.read(store.manifest(artifact).files[SUMMARY_FILE]))
    return StepResult(artifact=artifact, **summary.model_dump(include={"findings", "warnings", "assumptions"}))
