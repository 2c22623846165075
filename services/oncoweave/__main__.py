"""The process of the `oncoweave` command."""

import gc
import os
import sys

_INTERRUPTED = 130


def main() -> None:
    # Threads come from our own pool. BLAS would size its pool to the node, and its sums would depend on that size.
    os.environ.update(dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"), "1"))
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    gc.set_threshold(50_000)  # by default a tenth of start-up goes to looking for garbage among the imports
    try:
        from oncoweave.cli.main import exit_status
        from oncoweave.core.cache import private_cache

        if not os.access(os.path.expanduser("~"), os.W_OK) and (folder := private_cache()):  # noqa: PTH111
            os.environ.setdefault("MPLCONFIGDIR", str(folder / "matplotlib"))  # or it lists the fonts in each run
        status = exit_status()
    except KeyboardInterrupt:
        print("Stopped. No result was written.", file=sys.stderr)
        status = _INTERRUPTED
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # waits for no kernel that is still running, and spares a third of a second of teardown


if __name__ == "__main__":
    main()
