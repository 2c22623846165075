"""`oncoweave step`: what the pods of a workflow call, and single steps for other workflow engines."""

import base64
import json
from pathlib import Path

import click

from oncoweave.cli.analyses import example
from oncoweave.core.errors import InputError
from oncoweave.workflow.catalog import SERVICE_OF, STAGES
from oncoweave.workflow.graph import Stage

_outputs = click.option("--outputs", required=True, type=click.Path(path_type=Path), help="A folder for the answer.")
_shards = click.option("--shards", type=click.IntRange(1), default=1, metavar="K", help="The most parts of a step.")
_gateway = click.option("--server", envvar="ONCOWEAVE_SERVER", required=True, metavar="HOST:PORT", help="The gateway.")


@click.group(epilog=example("oncoweave step score --server 127.0.0.1:50051 --input cohort=ARTIFACT --shard 0/4"))
def step() -> None:
    """Run one step on stored artifacts, and print its result's name.

    This is what the pods of a workflow call. ONCOWEAVE_RUN_ID names the workflow.
    """


@step.command("import", epilog=example("oncoweave step import --source-base64 TEXT --server HOST:PORT --outputs out"))
@click.option("--source-base64", required=True, metavar="TEXT", help="A URL, cohorts as JSON, or a plan's artifact.")
@_gateway
@_shards
@_outputs
def import_input(source_base64: str, server: str, shards: int, outputs: Path) -> None:
    """Import a workflow's input, store its plan, and list its named runs."""
    from oncoweave.workflow.argo import tasks

    with tasks.as_task(server) as run:
        try:
            source = base64.b64decode(source_base64, validate=True).decode()
        except ValueError:
            raise InputError("--source-base64 takes UTF-8 text in Base64.") from None
        tasks.import_input(run, source, shards, outputs)


@step.command("plan", epilog=example("oncoweave step plan --run 0 --server HOST:PORT --outputs out"))
@click.option("--run", "number", type=click.IntRange(0), required=True, metavar="N", help="0 is the top level.")
@_gateway
@_shards
@_outputs
def count_shards(number: int, server: str, shards: int, outputs: Path) -> None:
    """Say which steps a run of the stored plan has, and in how many shards."""
    from oncoweave.workflow.argo import tasks

    with tasks.as_task(server) as run:
        tasks.count_shards(run, number, shards, outputs)


def _add_command(stage: Stage) -> None:
    required = [each for each in stage.step.inputs if each.required]
    needs = [f"--input {each.name}={'LABEL=' * each.labelled}ARTIFACT" for each in required]
    paragraphs = [
        stage.step.help.splitlines()[0],
        f"Its inputs: {', '.join(each.name for each in stage.step.inputs)}.",
        *["Without --shard, it merges the stored shards."] * bool(stage.step.sharding),
    ]

    @step.command(
        stage.name,
        help="\n\n".join(paragraphs),
        epilog=example(" ".join(["oncoweave step", stage.name, "--server 127.0.0.1:50051", *needs])),
    )
    @click.option("--run", "number", type=click.IntRange(0), metavar="N", help="Follow this run of the stored plan.")
    @click.option("--input", "inputs", multiple=True, metavar="NAME=[LABEL=]ARTIFACT", help="An input. May repeat.")
    @click.option("--parameters", default="{}", metavar="JSON", help="The step's parameters, as one object.")
    @click.option("--shard", metavar="I/K", help="Do only share I of K, counted from 0.")
    @click.option("--server", envvar="ONCOWEAVE_SERVER", metavar="HOST:PORT", help="Run on this server and its store.")
    @click.option("--store", metavar="LOCATION", help="Run here, against a folder or s3://BUCKET/PREFIX.")
    @click.option("--threads", type=click.IntRange(1, 1024), metavar="N", help="With --store. Default: usable CPUs.")
    @click.option("--retries", default=0, metavar="N", help="How often this was tried before, for the metrics.")
    @click.option("--result-file", type=click.Path(path_type=Path), help="Also write the artifact's name here.")
    def command(
        number: int | None,
        inputs: tuple[str, ...],
        parameters: str,
        shard: str | None,
        server: str | None,
        store: str | None,
        threads: int | None,
        retries: int,
        result_file: Path | None,
    ) -> None:
        from oncoweave.cli.one_step import run_one_step
        from oncoweave.runtime.call import Call, Reference, Shard
        from oncoweave.workflow.argo import tasks

        try:
            values, share = json.loads(parameters), Shard(*map(int, shard.split("/"))) if shard else None
        except (ValueError, TypeError):
            raise InputError("--parameters takes a JSON object, and --shard two numbers, as in 0/4.") from None
        if number is None:
            references: dict[str, list[Reference]] = {}
            for text in inputs:
                wanted, _, rest = text.partition("=")
                label, _, artifact = rest.rpartition("=")
                references.setdefault(wanted, []).append(Reference(artifact, label))
            call = Call(stage.step, stage.step.parse(values), references)
            names = " ".join(run_one_step(SERVICE_OF[stage.step.name], call, share, server, store, threads, retries))
        elif server and not (inputs or values or store):
            with tasks.as_task(server) as run:
                names = tasks.run_stage(run, number, stage.name, share, retries)
        else:
            raise InputError("--run needs --server, and takes no --input, --parameters or --store.")
        if result_file:
            result_file.write_text(names)
        click.echo(names)


for _stage in STAGES.values():
    _add_command(_stage)
