"""What the pods of a workflow do. They only direct: the services compute."""

import json
import random
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from oncoweave.core.errors import BusyError, InputError, OncoweaveError, UnavailableError, frames_of
from oncoweave.runtime.call import Shard
from oncoweave.runtime.connection import Identity
from oncoweave.runtime.servers import PATIENCE_SECONDS
from oncoweave.workflow.argo.bucket_input import import_plan
from oncoweave.workflow.argo.remote_run import RemoteRun, remote_run, scratch_store
from oncoweave.workflow.catalog import SERVICE_OF, STAGES

Value = TypeVar("Value")

_LONGEST_PAUSE_SECONDS = 5.0


@contextmanager
def as_task(server: str) -> Iterator[RemoteRun]:
    """Keeps messages that may quote a patient's data out of the pod's log, which more people can read than the data."""
    with scratch_store() as store, remote_run(server, Identity().run_id, store) as run:
        try:
            yield run
        except InputError as error:
            message = str(error)
            _patiently(lambda _: run.set_refusal(message))
            raise InputError(f"The input was refused. `oncoweave status {run.name}` says why.") from None
        except (OncoweaveError, MemoryError):
            raise
        except Exception as error:
            raise OncoweaveError(f"Internal error ({type(error).__name__}) at {' '.join(frames_of(error))}.") from None


def import_input(run: RemoteRun, source: str, shards: int, outputs: Path) -> None:
    """Give the workflow its plan: the artifact that `submit` uploaded, or one for data in a bucket."""
    if re.fullmatch(r"[0-9a-f]{64}", source):
        _patiently(lambda _: run.adopt_plan(source))
    else:
        _patiently(lambda _: import_plan(source, run))
    plan = _patiently(lambda _: run.plan)
    plan.check_size(shards)
    _write(outputs, {"runs": json.dumps(list(range(1, len(plan.runs))))})


def count_shards(run: RemoteRun, number: int, shards: int, outputs: Path) -> None:
    """For each stage, into how many shards it splits in this run: 0 if it is no part of it."""
    nodes = _patiently(lambda _: run.plan).stages_of(number)
    _write(outputs, {name: str(nodes[name].shards(shards) if name in nodes else 0) for name in STAGES})


def run_stage(run: RemoteRun, number: int, stage: str, shard: Shard | None, retries: int) -> str:
    if not (node := _patiently(lambda _: run.plan).stages_of(number).get(stage)):
        raise InputError(f"The plan has no {stage} in run {number}.")
    call = _patiently(lambda _: node.call(run.result_of))
    service = SERVICE_OF[call.step.name]
    try:
        result = _patiently(
            lambda failed: run.connection.run(service, call, lambda *_: None, shard, retries=retries + failed)
        )
    except InputError as error:
        raise InputError(f"{node.run}: {error}" if node.run else str(error)) from None
    if not shard:
        _patiently(lambda _: run.set_result(node.name, result.artifact))
    return result.artifact or " ".join(result.parts)


def _patiently(attempt: Callable[[int], Value]) -> Value:
    """`attempt` is told how often it has failed. A full queue is no failure: only the workflow's deadline ends it."""
    failed, failing_since, pause = 0, None, 0.1
    while True:
        try:
            return attempt(failed)
        except BusyError:
            failing_since = None
        except UnavailableError:
            failed, failing_since = failed + 1, failing_since or time.monotonic()
            if time.monotonic() - failing_since > PATIENCE_SECONDS:
                raise
        time.sleep(random.uniform(0, pause))  # pods that were refused together should not return together
        pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)


def _write(folder: Path, values: dict[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, value in values.items():
        (folder / name).write_text(value)
