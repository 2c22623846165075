"""The `oncoweave` command, and its exit statuses."""

import click

from oncoweave.cli import analyses, pipelines, services, steps
from oncoweave.core.errors import InputError, OncoweaveError
from oncoweave.workflow.catalog import COMMANDS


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
        raise KeyboardInterrupt from None
    except (OncoweaveError, MemoryError) as error:
        click.echo(f"Error: {'Memory ran out.' if isinstance(error, MemoryError) else error}", err=True)
        return 2 if isinstance(error, InputError) else 1
