"""Runs a plan for a person at a terminal: a progress bar, a quick Ctrl-C, and the findings."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

import click

from oncoweave.core.result import Result
from oncoweave.core.workers import ProgressListener, Workers, usable_cpus
from oncoweave.workflow.plan import plan
from oncoweave.workflow.request import Request
from oncoweave.workflow.runner import Runner

Value = TypeVar("Value")


def run_request(
    request: Request,
    out: str,
    threads: int | None = None,
    server: Sequence[str] = (),
    shards: int | None = None,
    local: bool = False,
) -> None:
    nodes = plan(request)
    with ExitStack() as stack:
        servers = None
        if server:
            from oncoweave.runtime.servers import Servers

            servers = stack.enter_context(Servers(server, local=local))
        workers = Workers(threads or usable_cpus(), stack.enter_context(_progress_bar()))
        runner = Runner(nodes, Path(out), workers, shards, servers)
        store = stack.enter_context(runner.opened())
        result = runner.publish(interruptibly(lambda: runner.compute(store), workers), store)
    print_result(result, out)


def print_result(result: Result, out: str) -> None:
    for line in result.lines():
        click.secho(line, fg="yellow" if line.startswith("Warning:") else None)
    click.echo(f"Report: {Path(out, 'report.html')}" if "report" in result.summaries else f"Results: {Path(out)}")


def interruptibly(work: Callable[[], Value], workers: Workers) -> Value:
    """Python sees Ctrl-C only between kernels, so the work runs on a thread that can be left behind."""
    future: Future[Value] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        while not wait([future], 0.1).done:
            pass
    except KeyboardInterrupt:
        workers.cancelled.set()
        wait([future], 0.3)
        raise
    return future.result()


@contextmanager
def _progress_bar() -> Iterator[ProgressListener]:
    if not sys.stderr.isatty():
        yield lambda counted, done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("working", total=None)
        yield lambda counted, done, total: bar.update(task, description=counted, completed=done, total=total)
