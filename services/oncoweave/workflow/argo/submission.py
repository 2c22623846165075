"""Starts a workflow, follows it, and fetches its results."""

import time
from collections.abc import Sequence
from functools import cache
from itertools import count
from pathlib import Path

from oncoweave.core.errors import InputError, MissingArtifactError, OncoweaveError, UnavailableError
from oncoweave.core.result import Result
from oncoweave.runtime.artifact import digest_of
from oncoweave.runtime.servers import PATIENCE_SECONDS
from oncoweave.workflow.argo.client import Argo, Workflow
from oncoweave.workflow.argo.remote_run import plan_for, remote_run, scratch_store
from oncoweave.workflow.argo.templates import ANALYSIS
from oncoweave.workflow.plan import Node
from oncoweave.workflow.publish import Output
from oncoweave.workflow.runner import Runner

_POLL_SECONDS = 3


def submit(nodes: Sequence[Node], server: str, argo: Argo, shards: int | None) -> tuple[str, bool]:
    """The workflow's name, and whether it is new.

    The name is a hash of the plan and the servers' build, so submitting twice makes one workflow. One that failed, or
    whose results were deleted, is followed by NAME-2, which reuses the steps that were finished.
    """
    with scratch_store() as store:
        with remote_run(server, "submit", store) as probe:
            build = probe.connection.info.code_version
        plan = plan_for(nodes, server, store)
        plan.check_size(shards or 1)
        first = "oncoweave-" + digest_of(f"{build} {plan.model_dump_json()}".encode())[:16]
        for attempt in count(1):
            name = first if attempt == 1 else f"{first}-{attempt}"
            with remote_run(server, name, store) as run:
                if not (workflow := argo.get(name)):
                    parameters = {"input": run.upload_plan(plan, again=attempt > 1)}
                    return name, argo.create(name, ANALYSIS, parameters | ({"shards": str(shards)} if shards else {}))
                if not workflow.ended or (not workflow.failed and run.is_complete()):
                    break
    return name, False


def follow(name: str, argo: Argo, wait: bool) -> Workflow:
    heard_at = time.monotonic()
    while True:
        try:
            if not (workflow := argo.get(name)):
                raise InputError(f"Argo has no workflow {name} in this namespace.")
            if workflow.ended or not wait:
                return workflow
            heard_at = time.monotonic()
        except UnavailableError:
            if not wait or time.monotonic() - heard_at > PATIENCE_SECONDS:
                raise
        time.sleep(_POLL_SECONDS)


def failure_of(workflow: Workflow, server: str | None) -> OncoweaveError:
    if any(pod.exit_status == "2" for pod in workflow.pods):
        if not server:
            return InputError("The input was refused. Add --server to learn why.")
        with scratch_store() as store, remote_run(server, workflow.name, store) as run:
            return InputError(run.refusal() or "A pod's settings were refused. Its log says why.")
    reasons = (f"{pod.task}: {pod.message}" for pod in workflow.pods if pod.phase in ("Failed", "Error"))
    reason = next(reasons, workflow.message)
    return OncoweaveError(f"{workflow.name} failed ({reason}). Submit it again: finished steps are kept.")


def fetch_results(name: str, server: str, out: Path) -> Result:
    """Publishes what a local run of the same plan would."""
    runner = Runner((), out)
    with runner.opened() as store, remote_run(server, name, store) as run:
        result_of = cache(run.result_of)
        try:
            outputs = [
                Output(node.run, node.stage, result_of(node.name), node.references(result_of))
                for node in run.plan.nodes
                if node.published
            ]
        except MissingArtifactError:
            raise InputError(
                f"This project has no finished run {name}: it is still running, failed, or was deleted. "
                f"`oncoweave status {name}` tells which."
            ) from None
        made = dict.fromkeys(output.artifact for output in outputs)
        for artifact in made:
            run.connection.download(artifact, store)
        read = {each.artifact for output in outputs for given in output.inputs.values() for each in given}
        for artifact in read - made.keys():  # run.json lists their checksums
            store.add_manifest(run.connection.describe(artifact))
        return runner.publish(outputs, store)
