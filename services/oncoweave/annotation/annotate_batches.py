"""Annotates batches of variants for other programs."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from oncoweave.annotation import maf_text
from oncoweave.annotation.annotator import Annotator
from oncoweave.annotation.steps import BatchParameters
from oncoweave.annotation.variants import Variants, place
from oncoweave.core.errors import InputError
from oncoweave.core.formats.bundle import open_bundle
from oncoweave.core.job import Job

MAX_BATCH = 50_000


class Batch(Protocol):
    chromosome: Sequence[str]
    position: Sequence[int]
    ref: Sequence[str]
    alt: Sequence[str]


def annotate_batches(job: Job[BatchParameters]) -> Callable[[Batch], dict[str, Any]]:
    annotator = Annotator(open_bundle(job.path("reference")), job.parameters)

    def answer(batch: Batch) -> dict[str, Any]:
        count = len(batch.position)
        if count > MAX_BATCH or any(len(field) != count for field in (batch.chromosome, batch.ref, batch.alt)):
            raise InputError(f"A batch holds four lists of one length, which is at most {MAX_BATCH:,}.")
        given = {name: pa.array(getattr(batch, name)[:], pa.string()) for name in ("chromosome", "ref", "alt")}
        rows = pa.table(given | {"position": pa.array(batch.position[:], pa.int64()), "line": np.arange(count) + 1})
        placed, set_aside = place(rows, annotator.bundle, "The batch")
        variant, columns = annotator.annotate(Variants.of(placed), job.workers)
        columns = {"index": pa.array(np.asarray(placed["line"])[variant] - 1), **columns}
        text = maf_text.lines(list(columns.values())).tobytes().decode()
        return {"table": "\t".join(columns) + "\n" + text, "set_aside": set_aside}

    return answer
