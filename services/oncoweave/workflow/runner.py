"""The local runner: executes a plan, here or on servers, and publishes it."""

import fcntl
import shutil
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from oncoweave.core.errors import InputError
from oncoweave.core.result import Result
from oncoweave.core.workers import Workers
from oncoweave.runtime.call import MAX_SHARDS, Call, Reference
from oncoweave.runtime.execution import full_disk_explained, run_whole
from oncoweave.runtime.folder import Folder
from oncoweave.runtime.store import Draft, Store
from oncoweave.workflow.catalog import SERVICE_OF
from oncoweave.workflow.plan import Made, Node
from oncoweave.workflow.publish import Output, publish, refuse_to_displace, refuse_to_overwrite
from oncoweave.workflow.record import read_result

if TYPE_CHECKING:
    from oncoweave.runtime.servers import Servers

STORE_FOLDER = ".store"
MOUNTED = "server:"  # before the name of a server's reference bundle, where a path would stand

Inputs = dict[str, list[Reference | Made]]


@dataclass(frozen=True)
class Runner:
    nodes: Sequence[Node]
    out: Path
    workers: Workers = field(default_factory=Workers)
    shards: int | None = None
    servers: "Servers | None" = None

    def run(self) -> Result:
        with self.opened() as store:
            return self.publish(self.compute(store), store)

    @contextmanager
    def opened(self) -> Iterator[Store]:
        """The output folder's store. A run that finishes no step leaves no folder behind."""
        if self.shards is not None and not 1 <= self.shards <= MAX_SHARDS:
            raise InputError(f"shards must be from 1 to {MAX_SHARDS:,}.")
        root = self.out / STORE_FOLDER
        created = [folder for folder in (self.out, *self.out.parents) if not folder.exists()]
        try:
            with full_disk_explained():
                root.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{self.out} cannot be written: {error.strerror}. Choose another --out.") from None
        try:
            with full_disk_explained(), _held(root):
                # Only a run that was killed leaves anything here.
                shutil.rmtree(root / "scratch", ignore_errors=True)
                yield Store(Folder(root))
        except _InUseError:
            raise
        except BaseException:
            if not (root / "results").exists():
                shutil.rmtree(root, ignore_errors=True)
                for folder in created:
                    with suppress(OSError):
                        folder.rmdir()
            raise

    def compute(self, store: Store) -> list[Output]:
        published = [node for node in self.nodes if node.stage.published]
        for node in published:
            refuse_to_overwrite(self.out / node.run, node.stage.step.outputs, store)
        for run in dict.fromkeys(node.run for node in published):
            own = {node.stage.name: node.stage.step.outputs for node in published if node.run == run}
            refuse_to_displace(self.out / run, own)
        remote = self.servers.offering([node.stage.step.name for node in self.nodes]) if self.servers else set()
        given = self._borrow(store, local=not remote)
        calls: dict[str, Call] = {}
        made: dict[str, str] = {}
        for node in self.nodes:
            call = calls[node.name] = call_for(node, given[node.name], made)
            store.storage.write(_tried(call), b"")
            if self.servers and call.step.name in remote:
                service = SERVICE_OF[call.step.name]
                made[node.name] = self.servers.run(service, call, store, self.workers, self.shards)
            else:
                made[node.name] = run_whole(call, store, self.workers, self.shards or 1)
        return [Output(node.run, node.stage.name, made[node.name], calls[node.name].inputs) for node in published]

    def _borrow(self, store: Store, local: bool) -> dict[str, Inputs]:
        """Every node's inputs. Hashing releases the GIL, so the first step is loaded, or even run, beside it."""

        def borrow_all() -> dict[str, Inputs]:
            return {node.name: borrow_inputs(node, store, self.servers, self.workers) for node in self.nodes}

        if not local or not self.nodes:
            return borrow_all()
        first, draft = self.nodes[0], Draft(store)
        if first.stage.step.sharding or self.servers:
            call = None
        else:
            call = call_for(first, unread := borrow_inputs(first, draft, None, self.workers), {})
        with ThreadPoolExecutor(1) as pool:
            hashing, made = pool.submit(borrow_all), ""
            hashing.add_done_callback(lambda done: self.workers.cancelled.set() if done.exception() else None)
            try:
                if call and store.storage.size(_tried(call)) is None:
                    made = run_whole(call, draft, self.workers)
                resolve_name(first.stage.step.function)
                given = hashing.result()
            except Exception:
                hashing.result()  # an unreadable file or a damaged bundle is the cause
                raise
            except BaseException:
                self.workers.cancelled.set()
                raise
        if made:
            store.check_loans()
            if borrow_inputs(first, draft, None, self.workers) != unread:
                raise InputError(f"The inputs of {first.name} changed during the run. Run again.")
            store.remember(call_for(first, given[first.name], {}).key(), made)
        return given

    def publish(self, outputs: Sequence[Output], store: Store) -> Result:
        """The result holds this run's steps alone; the folder may hold those of earlier commands too."""
        publish(outputs, store, self.out)
        whole = read_result(self.out)
        result = Result(self.out, {each.stage: whole.summaries[each.stage] for each in outputs if not each.run})
        result.runs = {each.run: whole.runs[each.run] for each in outputs if each.run}
        return result


def _tried(call: Call) -> str:
    """Marks that the step has had these parameters. Without it, no inputs' checksums can lead to a stored result."""
    return f"tried/{call.key(ignoring=list(call.inputs))}"


class _InUseError(InputError):
    pass


@contextmanager
def _held(root: Path) -> Iterator[None]:
    """Two runs in one folder would each publish a record that lacks the other's files."""
    with (root / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise _InUseError(f"Another run is writing to {root.parent}. Wait, or choose another --out.") from None
        except OSError:  # some cluster file systems have no locks
            pass
        yield


def borrow_inputs(node: Node, store: Store, servers: "Servers | None", workers: Workers | None = None) -> Inputs:
    """The node's inputs, with the user's files as artifacts."""

    def artifact(path: Path, members: Sequence[str]) -> str:
        if servers and path.name.startswith(MOUNTED):
            return servers.mounted(path.name.removeprefix(MOUNTED), store)
        return store.borrow(path, members, workers)

    return {
        wanted.name: [
            each if isinstance(each, Made) else Reference(artifact(each.path, wanted.members), each.label)
            for each in node.inputs[wanted.name]
        ]
        for wanted in node.stage.step.inputs
        if wanted.name in node.inputs
    }


def call_for(node: Node, inputs: Mapping[str, Sequence[Reference | Made]], made: Mapping[str, str]) -> Call:
    references = {
        name: [Reference(made[each.node], each.label) if isinstance(each, Made) else each for each in supply]
        for name, supply in inputs.items()
    }
    return Call(node.stage.step, node.parameters, references)
