"""Each feature through the command line, Python and gRPC, beside its peer.

`python -m tests.benchmarks.interfaces FEATURE...` runs only some.
"""

import os
import re
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import oncoweave
from oncoweave.workflow.catalog import COMMANDS
from tests.benchmarks.harness import Cost, command, header, row, seconds
from tests.support import server_process


def through_python(name, arguments, options, address=None, process=None):
    """The memory is the peak, during the call, of the process that does the work."""
    interface = oncoweave.Client(address) if address else oncoweave
    function = getattr(interface, "run" if name == "run" else COMMANDS[name].step.python)
    status = Path("/proc", str(process or os.getpid()))
    (status / "clear_refs").write_text("5")
    took = seconds(lambda: function(*arguments, **options))
    return Cost(took, int(re.search(r"VmHWM:\s*(\d+)", (status / "status").read_text())[1]) / 1024)


def measure(cases):
    """A new interpreter and a new server, so that neither holds what another feature left."""
    with ProcessPoolExecutor(1, get_context("spawn")) as python, server_process() as server:
        started = set()
        for name, label, arguments, options, peer in cases:
            if name not in started:
                python.submit(through_python, name, arguments, options).result()
                started.add(name)
            words = (word for key, value in options.items() for word in (f"--{key.replace('_', '-')}", value))
            costs = (
                command(name, *arguments, *words),
                python.submit(through_python, name, arguments, options).result(),
                python.submit(through_python, name, arguments, options, server.address, server.process.pid).result(),
            )
            theirs = peer() if peer else ""
            ratios = " / ".join(_rounded(theirs / cost.seconds) for cost in costs) if peer else ""
            row(f"`{name}`", label, *(f"{_rounded(s)} s, {mb:,.0f} MB" for s, mb in costs), theirs, ratios)


def _rounded(value):
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"


def main(features=()):
    from tests.benchmarks._cases import FEATURES  # late, to keep the peers' libraries out of the measured interpreter

    header("Command", "Input", "Command line", "Python", "gRPC", "Peer, s", "Times as fast")
    with tempfile.TemporaryDirectory() as scratch:
        for feature in features or FEATURES:
            measure(FEATURES[feature](Path(scratch)))


if __name__ == "__main__":
    main(sys.argv[1:])
