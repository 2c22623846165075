"""The `oncoweave` command, and its exit statuses."""

import os
import sys

import click

from oncoweave.cli import analyses, pipelines, services, steps
from oncoweave.core.cache import private_cache
from oncoweave.core.errors import InputError, OncoweaveError
from oncoweave.workflow.catalog import COMMANDS

_INTERRUPTED = 130


class _InGivenOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    "oncoweave",
    cls=_InGivenOrder,
    commands=[
        analyses.demo,
        analyses.run,
        *map(analyses.analysis_command, COMMANDS.values()),
        pipelines.submit,
        pipelines.status,
        pipelines.results,
        services.serve,
        steps.step,
        services.delete_run,
        services.expire,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    epilog=analyses.example("oncoweave demo --out demo"),
)
@click.version_option(package_name="oncoweave")
def cli() -> None:
    """Which cancer alterations are selected together or exclude each other, and what follows from it."""


def exit_status(arguments: list[str] | None = None) -> int:
    """0, or 2 for bad input, or 1 for any other failure."""
    try:
        return int(cli.main(arguments, "oncoweave", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        click.echo("Stopped. No result was written.", err=True)
        return _INTERRUPTED
    except (OncoweaveError, MemoryError) as error:
        click.echo(f"Error: {'Memory ran out.' if isinstance(error, MemoryError) else error}", err=True)
        return 2 if isinstance(error, InputError) else 1


def main() -> None:
    # Threads come from our own pool. BLAS would size its pool to the node, and its sums would depend on that size.
    os.environ.update(dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"), "1"))
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    if not os.access(os.path.expanduser("~"), os.W_OK) and (folder := private_cache()):  # noqa: PTH111
        os.environ.setdefault("MPLCONFIGDIR", str(folder / "matplotlib"))  # or it lists the fonts anew in each run
    status = exit_status()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # waits for no kernel that is still running, and spares a third of a second of teardown
