"""Prints docs/commands.md, from the commands' own help."""

import click

from oncoweave.cli.main import cli
from oncoweave.workflow.catalog import COMMANDS

INTRODUCTION = """\
# Commands

`make docs` writes this page from the commands' `--help`. An option has one name everywhere: `--min-carriers` is
`min_carriers` in [Python](python.md), in the [run file](run-file.md) and in a [gRPC request](grpc.md). Only where
an option takes a word or a file does a request have a second field for the file: `gene_list` beside `genes`, and
`network_file` beside `network`.

The exit status is 0 on success, 2 for bad input, 130 after Ctrl-C, and 1 for any other failure.
"""


def reference() -> str:
    parts = [INTRODUCTION]
    root = click.Context(cli, info_name="oncoweave", terminal_width=116, **cli.context_settings)
    for name, command in cli.commands.items():
        function = COMMANDS[name].step.python if name in COMMANDS else ""
        parts += [f"## {name}\n", *[f"In Python: `oncoweave.{function}`.\n"] * bool(function)]
        parts.append(f"```text\n{command.get_help(click.Context(command, root, name))}\n```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    print(reference(), end="")
