"""The commands that drive a run on Argo."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from oncoweave.cli.analyses import example, run_options, run_request_of
from oncoweave.cli.options import out_option
from oncoweave.core.errors import InputError

if TYPE_CHECKING:
    from oncoweave.workflow.argo.client import Argo, Workflow

_WAIT = click.Option(["--wait"], is_flag=True, help="Wait until the workflow has ended.")


def _cluster_options(needs_server: bool = True) -> list[click.Parameter]:
    def option(flag: str, variable: str, metavar: str, text: str, required: bool = False) -> click.Option:
        return click.Option([flag], envvar=variable, show_envvar=True, metavar=metavar, help=text, required=required)

    return [
        option("--server", "ONCOWEAVE_SERVER", "HOST:PORT", "The cluster's oncoweave gateway.", needs_server),
        option("--argo-server", "ARGO_SERVER", "URL", "The Argo server. Its token comes from ARGO_TOKEN."),
        option("--namespace", "ARGO_NAMESPACE", "NAME", "Your project's namespace."),
        option("--argo-ca-file", "ARGO_CA_FILE", "PATH", "The authority of the Argo server's certificate."),
    ]


@click.command(
    params=[
        *_cluster_options(),
        click.Option(["--shards"], type=click.IntRange(1), metavar="K", help="The most parts to split a step into."),
        *run_options(listed=False),
    ],
    epilog=example("oncoweave submit study.tar.gz --permutations 1000000 --shards 100"),
)
def submit(server: str, shards: int | None, **values: Any) -> None:
    """Upload the inputs, start the run on Argo, and print the workflow's name.

    It takes the INPUT and the steps' options that `oncoweave run --help` lists. Submitting the same run again starts
    nothing, unless it failed.
    """
    from oncoweave.workflow.argo import submission
    from oncoweave.workflow.plan import plan

    if any("://" in each for each in values["start"]):
        raise InputError(
            "submit takes local files. For data in a bucket, run: "
            "argo submit --from workflowtemplate/oncoweave-analysis -p input=URL"
        )
    argo = _take_argo(values)
    name, is_new = submission.submit(plan(run_request_of(**values)), server, argo, shards)
    said = "Submitted." if is_new else "This run was submitted before."
    click.echo(f"{said} To fetch it: oncoweave results {name} --wait --out DIR", err=True)
    click.echo(name)


@click.command(
    params=[click.Argument(["name"]), *_cluster_options(needs_server=False), _WAIT],
    epilog=example("oncoweave status oncoweave-0123456789abcdef"),
)
def status(name: str, server: str | None, wait: bool, **values: Any) -> None:
    """Show how far a workflow has come, or why it failed.

    NAME: as `submit` printed it.
    """
    from oncoweave.workflow.argo.submission import failure_of, follow

    workflow = follow(name, _take_argo(values), wait)
    _print_status(workflow)
    if workflow.failed:
        raise failure_of(workflow, server)


@click.command(
    params=[click.Argument(["name"]), out_option(), *_cluster_options(), _WAIT],
    epilog=example("oncoweave results oncoweave-0123456789abcdef --wait --out out"),
)
def results(name: str, out: str, server: str, wait: bool, **values: Any) -> None:
    """Download a workflow's results, as `run` would have written them.

    NAME: as `submit` printed it. Only --wait needs Argo: the results outlast the workflow.
    """
    from oncoweave.cli.console import print_result
    from oncoweave.workflow.argo.submission import failure_of, fetch_results, follow

    if wait and (workflow := follow(name, _take_argo(values), wait)).failed:
        raise failure_of(workflow, server)
    print_result(fetch_results(name, server, Path(out)), out)


def _take_argo(values: dict[str, Any]) -> "Argo":
    from oncoweave.workflow.argo.client import Argo

    address, namespace, ca_file = (values.pop(name) for name in ("argo_server", "namespace", "argo_ca_file"))
    if not (address and namespace):
        raise InputError("Give --argo-server and --namespace, or set ARGO_SERVER and ARGO_NAMESPACE.")
    return Argo(address, namespace, ca_file)


def _print_status(workflow: "Workflow") -> None:
    from oncoweave.workflow.catalog import STAGES

    click.echo(f"{workflow.name}: {workflow.phase}")
    for task in dict.fromkeys(["import", "plan", *STAGES, *(pod.task for pod in workflow.pods)]):
        if phases := Counter(pod.phase.lower() for pod in workflow.pods if pod.task == task):
            click.echo(f"  {task:<16}{', '.join(f'{number} {phase}' for phase, number in sorted(phases.items()))}")
