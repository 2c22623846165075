"""Sorts any number of variants in bounded memory."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from oncoweave.annotation.columns import coded

RUN_BYTES = 96 << 20
CHUNK_ROWS = 1 << 16


class Ordered:
    """Holds the blocks as runs sorted by position, on disk if there are several, and gives them back in chunks.

    Chunks and their rows depend only on the set of rows, so the output's bytes do not depend on the input's order.
    """

    def __init__(self, blocks: Iterable[pa.Table], folder: Path) -> None:
        self.columns: dict[str, None] = {}
        self._runs: list[Callable[[int, int], pa.Table]] = []
        samples: dict[str, int] = {}
        starts, held, size = [np.empty(0, np.int64)], [], 0
        for block in blocks:
            self.columns |= dict.fromkeys(block.column_names)
            names = block["sample"].combine_chunks()
            codes = [samples.setdefault(name, len(samples)) for name in names.dictionary.to_pylist()]
            held.append(
                block.drop_columns("sample").append_column("sample", pa.array(codes, pa.int32()).take(names.indices))
            )
            if (size := size + held[-1].nbytes) > RUN_BYTES:
                starts.append(self._add_run(held, folder / f"{len(self._runs)}.arrow"))
                held, size = [], 0
        if held:
            starts.append(self._add_run(held, None))
        self._samples = pa.array(sorted(samples), pa.string())
        self._sample_rank = pc.index_in(pa.array(list(samples), pa.string()), self._samples)
        every = np.sort(np.concatenate(starts), kind="stable")
        # The rows of one position stay together, so that a chunk sees every sample that shares a variant.
        edges = np.append(np.unique(every[::CHUNK_ROWS]), np.iinfo(np.int64).max)
        self._edges = [run.searchsorted(edges) for run in starts[1:]]
        self.chunks = range(len(edges) - 1)

    def chunk(self, index: int) -> pa.Table:
        spans = ((run, edges[index], edges[index + 1]) for run, edges in zip(self._runs, self._edges, strict=True))
        parts = [run(low, high) for run, low, high in spans if low < high]
        table = pa.concat_tables(parts, promote_options="default")
        for name in [name for name in self.columns if name not in table.column_names]:
            table = table.append_column(name, pa.nulls(len(table), pa.string()))
        table = table.drop_columns("sample").append_column("sample", self._sample_rank.take(table["sample"]))
        start = np.asarray(table["start"])
        order = np.argsort(start, kind="stable")
        same = np.diff(start[order]) == 0
        tied = np.append(same, False) | np.append(False, same)
        keys = [
            (name, "ascending") for name in dict.fromkeys(["start", "length", "alt", "sample", *sorted(self.columns)])
        ]
        order[tied] = order[tied][np.asarray(pc.sort_indices(table.take(order[tied]), keys))]
        table = table.take(order).combine_chunks()
        return table.drop_columns("sample").append_column("sample", coded(self._samples, np.asarray(table["sample"])))

    def _add_run(self, blocks: list[pa.Table], path: Path | None) -> NDArray[Any]:
        table = pa.concat_tables(blocks, promote_options="default").combine_chunks()
        order = np.argsort(start := np.asarray(table["start"]), kind="stable")
        in_order = bool((start[1:] >= start[:-1]).all())

        def rows(low: int, high: int) -> pa.Table:
            return table[low:high] if in_order else table.take(order[low:high])

        if path:
            with pa.ipc.new_file(str(path), table.schema) as file:
                file.write_table(rows(0, len(table)))
        self._runs.append(partial(_stored_rows, path) if path else rows)
        return start.copy() if in_order else start[order]


def _stored_rows(path: Path, low: int, high: int) -> pa.Table:
    """The file is mapped anew each time, so that what has been read does not stay in memory."""
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()[low:high]
