"""What gRPC costs, how servers add up, and from that a projection to many pods."""

import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from oncoweave.runtime.call import Call, Reference, Shard
from oncoweave.runtime.connection import Connection, Identity
from oncoweave.runtime.folder import Folder
from oncoweave.runtime.store import Store
from oncoweave.workflow.catalog import STEPS
from tests.benchmarks.harness import command, data, header, row, seconds
from tests.support import server_process

PROJECTED = 1_000_000


def through(servers, threads, *arguments):
    with ExitStack() as stack:
        started = [stack.enter_context(server_process("scoring", "--threads", threads)) for _ in range(servers)]
        return command(*arguments, *(word for each in started for word in ("--server", each.address))).seconds


def shard_costs(cohort):
    """Seconds for a shard to start, for each permutation, to transfer a part, and to merge: at all and per part."""
    with (
        tempfile.TemporaryDirectory() as folder,
        server_process("scoring", "--threads", 1) as server,
        closing(Connection(server.address, Identity())) as connection,
    ):
        store = Store(Folder(Path(folder)))
        connection.upload(artifact := store.borrow(cohort), store)

        def run(permutations, shard=None, seed=0):
            parameters = STEPS["score"].parse({"permutations": permutations, "seed": seed})
            call = Call(STEPS["score"], parameters, {"cohort": [Reference(artifact)]})
            return connection.run("scoring", call, lambda *_: None, shard)

        run(100, seed=1)
        short = seconds(lambda: run(100, Shard(0, 1), seed=2))
        each = (seconds(lambda: run(4100, Shard(0, 1), seed=3)) - short) / 4000
        (part,) = run(4100, Shard(0, 1), seed=3).parts
        transfer = seconds(lambda: connection.download(part, store))
        merge = seconds(lambda: run(4100, seed=3))
        for number in range(21):
            run(2100, Shard(number, 21))
        return short - 100 * each, each, transfer, merge, max(0, seconds(lambda: run(2100)) - merge) / 20


def main():
    cohort = data() / "cohorts" / "pancan"
    command("score", cohort, "--permutations", 100)
    header("Pan-cancer cohort, 10,000 permutations", "Seconds", "Ratio")
    row("Command, two threads", local := command("score", cohort).seconds, "")
    row("Through one server, two threads", remote := through(1, 2, "score", cohort), remote / local)
    for permutations in (10_000, 40_000, 100_000):
        arguments = ("score", cohort, "--permutations", permutations)
        row(f"One one-thread server, {permutations:,}", one := through(1, 1, *arguments), "")
        row(f"Two one-thread servers, {permutations:,}", two := through(2, 1, *arguments), one / two)
    start, each, transfer, merge, per_part = costs = shard_costs(cohort)
    print()
    header("Starting a shard", "A permutation", "Transferring a part", "Merging", "Merging, per part")
    row(*costs)
    print()
    header("Pods (projection)", "Shard", "Merge", "Total seconds")
    for pods in (10, 100, 1000):
        shard, merging = start + each * PROJECTED / pods + transfer, merge + pods * (per_part + transfer)
        row(pods, shard, merging, shard + merging)
