"""The commands for those who operate services: `serve`, and those that tend a store."""

import logging
import signal
import threading
from typing import Any

import click
from pydantic import ValidationError

from oncoweave.cli.analyses import example
from oncoweave.cli.options import given, parameter_option
from oncoweave.core.errors import InputError
from oncoweave.core.step import explain
from oncoweave.runtime.settings import ServerSettings
from oncoweave.workflow.catalog import SERVICES

_METAVARS = {
    **dict.fromkeys(("listen", "health_listen", "metrics_listen"), "HOST:PORT"),
    **dict.fromkeys(("tls_cert", "tls_key"), "PATH"),
    "store": "LOCATION",
    "tokens": "DIR",
    "reference": "NAME=PATH",
    "allow_import": "URL",
}
_NAMES = [service.name for service in SERVICES]


@click.command(
    params=[
        parameter_option(name, field, metavar=_METAVARS.get(name, ""))
        for name, field in ServerSettings.model_fields.items()
    ],
    help=f"Run gRPC services: those named, or all.\n\nSERVICE: {', '.join(_NAMES)}.",
    epilog=example("oncoweave serve scoring --listen 127.0.0.1:50051"),
)
@click.argument("names", nargs=-1, type=click.Choice(_NAMES), metavar="[SERVICE]...")
def serve(names: tuple[str, ...], **values: Any) -> None:
    from oncoweave.runtime.server import serving
    from oncoweave.runtime.telemetry import JsonFormatter

    try:
        settings = ServerSettings.model_validate(given(values))
    except ValidationError as error:
        raise InputError(explain(error)) from None
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logger = logging.getLogger("oncoweave")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    click.get_current_context().call_on_close(lambda: logger.removeHandler(handler))
    stop = threading.Event()
    with serving([service for service in SERVICES if service.name in names or not names], settings):
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: stop.set())
        while not stop.wait(0.2):
            pass


@click.command("delete-run", epilog=example("oncoweave delete-run RUN --server 127.0.0.1:50051"))
@click.argument("run_id", metavar="RUN")
@click.option(
    "--server",
    envvar="ONCOWEAVE_SERVER",
    show_envvar=True,
    required=True,
    metavar="HOST:PORT",
    help="Any server on the run's store.",
)
def delete_run(run_id: str, server: str) -> None:
    """Delete a run's artifacts, except those that another run lists.

    RUN: a workflow's name, or the ONCOWEAVE_RUN_ID of the calls.
    """
    from contextlib import closing

    from oncoweave.runtime.connection import Connection, Identity

    with closing(Connection(server, Identity())) as connection:
        click.echo(f"Removed {connection.ask('artifacts', 'DeleteRun', None, run_id=run_id).artifacts} artifacts.")


@click.command(epilog=example("oncoweave expire --store s3://bucket/oncoweave --project lab --days 30"))
@click.option("--store", required=True, metavar="LOCATION", help="The servers' store.")
@click.option("--project", "projects", multiple=True, required=True, metavar="NAME", help="Whose runs. May repeat.")
@click.option("--days", type=click.FloatRange(0), required=True, metavar="X", help="How long an unused run is kept.")
def expire(store: str, projects: tuple[str, ...], days: float) -> None:
    """Delete the runs that have not been used for some days."""
    from oncoweave.runtime.artifact import checked_name
    from oncoweave.runtime.bucket import open_storage
    from oncoweave.runtime.retention import expire_runs
    from oncoweave.runtime.store import Store

    for project in projects:
        removed = expire_runs(Store(open_storage(store).within(checked_name(project))), days)
        click.echo(f"{project}: removed {removed} artifacts.")
