"""The `simulate` step: shards grow ranges of tumors, and the merge writes them as a cohort folder."""

import threading
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.formats.write import write_call_blocks, write_table_blocks
from oncoweave.core.job import Job
from oncoweave.core.random import stream
from oncoweave.simulation import records, tables
from oncoweave.simulation.examples import EXAMPLES, LOOKS, clone_sizes
from oncoweave.simulation.genealogy import GENERATION, LEVEL
from oncoweave.simulation.growth import History, new_history
from oncoweave.simulation.model import build_model, real_frequencies
from oncoweave.simulation.network import edges_of
from oncoweave.simulation.records import Block
from oncoweave.simulation.steps import SimulateParameters
from oncoweave.simulation.tumor import Model, Tumor, branch_lengths, grow_tumor

_BATCH = 25
_POOR_FIT = 0.15


def grow_tumors(job: Job[SimulateParameters], units: range) -> None:
    model = job.once(build_model)
    mine = threading.local()

    def batch(start: int) -> Block:
        if not hasattr(mine, "history"):
            mine.history = new_history()
        rows = []
        for index in range(start, min(start + _BATCH, units.stop)):
            job.workers.check()
            rows.append(_sequence(model, index, mine.history))
        tumors, drivers, passengers = (np.concatenate(part, dtype="<i4") for part in zip(*rows, strict=True))
        return Block(tumors.view(records.TUMOR), drivers.view(records.DRIVER), passengers.view(records.PASSENGER))

    for block in job.workers.map(batch, units[::_BATCH], "tumors", _BATCH):
        records.append(block, job.out)


def simulate(job: Job[SimulateParameters]) -> None:
    model = job.once(build_model)
    names = pd.Index(model.names, dtype="str")
    order = names.argsort()
    carriers = np.zeros(len(names), np.int64)

    def blocks(passengers: bool = False) -> Iterator[Block]:
        for block in records.read_blocks(job.parts, passengers):
            job.workers.check()
            yield block

    def counted_calls(block: Block) -> tuple[NDArray[np.int8], list[str]]:
        calls = tables.calls(block, len(names))
        carriers[:] += calls.sum(axis=0)
        return calls[:, order], tables.sample_names(block).tolist()

    def write(name: str, table: Callable[[Block], pd.DataFrame], passengers: bool = False) -> None:
        job.column_types[name] = write_table_blocks(map(table, blocks(passengers)), job.out / name)

    write_call_blocks(map(counted_calls, blocks()), names[order].tolist(), job.out / "gam.tsv.gz")
    write("samples.tsv", tables.samples)
    write("simulated_tumors.tsv", tables.tumors)
    write("simulated_drivers.tsv", lambda block: tables.drivers(block, names))
    if job.parameters.maf:
        others = [f"PSG{number + 1:05d}" for number in range(job.parameters.total_genes - len(names))]
        every_gene = pd.Index(model.names + others, dtype="str")
        write("simulated.maf.gz", lambda block: tables.maf(block, every_gene), passengers=True)
    job.write_table("events.tsv", pd.DataFrame({"event": names[order], "class": "MUT"}))
    job.write_table("truth.tsv", truth := edges_of(model.signs, model.names))
    job.write_table("clone_sizes.tsv", _examples(model))
    frequencies = pd.DataFrame({"event": names, "rate": model.rates, "frequency": carriers / job.parameters.tumors})
    if (real := job.once(real_frequencies)) is not None:
        frequencies["real_frequency"] = real.to_numpy()
    job.write_table("simulated_events.tsv", frequencies)
    _summarize(job, model, frequencies, truth)


def _tumor(model: Model, index: int, history: History) -> tuple[Tumor, np.random.Generator]:
    rng = stream(model.parameters.seed, "tumor", index)
    return grow_tumor(model, rng, history, LOOKS if index < EXAMPLES else 0), rng


def _sequence(model: Model, index: int, history: History) -> tuple[NDArray[np.int32], ...]:
    """The fields of one tumor's TUMOR, DRIVER and PASSENGER records, flat."""
    tumor, rng = _tumor(model, index, history)
    counts = rng.poisson(model.parameters.passenger_rate * branch_lengths(tumor))
    total = int(counts.sum())
    drivers = np.empty((len(tumor.drivers), records.DRIVER.itemsize // 4), np.int32)
    nodes = tumor.nodes[tumor.drivers]
    drivers[:, 0], drivers[:, 1], drivers[:, 2] = index, tumor.genes, nodes[:, LEVEL] + 1
    drivers[:, 3], drivers[:, 4] = nodes[:, GENERATION], tumor.carriers[tumor.drivers]
    passengers = np.empty((total if model.parameters.maf else 0, records.PASSENGER.itemsize // 4), np.int32)
    if model.parameters.maf:  # drawn last, so that asking for a MAF changes nothing else
        passengers[:, 0] = index
        passengers[:, 1] = rng.integers(len(model.names), model.parameters.total_genes, total)
        passengers[:, 2] = rng.integers(2, tables.RESIDUES + 1, total)
        passengers[:, 3] = tumor.carriers[tumor.seen].repeat(counts)
    summary = np.array([index, tumor.generations, tumor.sampled, tumor.largest_cells, len(drivers), total], np.int32)
    return summary, drivers.ravel(), passengers.ravel()


def _examples(model: Model) -> pd.DataFrame:
    history, curves = new_history(), []
    for index in range(min(EXAMPLES, model.parameters.tumors)):
        curves.append(clone_sizes(model, _tumor(model, index, history)[0], history))
        curves[-1].insert(0, "sample", tables.sample_name(index))
    return pd.concat(curves, ignore_index=True)


def _summarize(job: Job[SimulateParameters], model: Model, frequencies: pd.DataFrame, truth: pd.DataFrame) -> None:
    mean, top = frequencies["frequency"].sum(), frequencies.iloc[frequencies["frequency"].argmax()]
    job.say(
        f"Simulated {job.parameters.tumors:,} tumors with {mean:.1f} events each on average. "
        f"The commonest, {top['event']}, is in {top['frequency']:.0%} of them."
    )
    positive = int((truth["sign"] > 0).sum())
    job.say(
        f"Their true dependencies are {positive:,} positive and {len(truth) - positive:,} negative pairs, each by a "
        f"factor of {job.parameters.factor:g}."
        if len(truth)
        else "Their events were selected independently: no pair is a true dependency."
    )
    if "real_frequency" in frequencies:
        real_mean = frequencies["real_frequency"].sum()
        job.say(f"The fitted cohort has {real_mean:.1f} events per tumor; the driver rate was {model.driver_rate:.3g}.")
        if abs(mean / real_mean - 1) > _POOR_FIT:
            job.ledger.warn(
                f"Simulated tumors have {mean:.1f} events and the fitted cohort's have {real_mean:.1f}, so frequencies "
                "match only in proportion. A larger final_size or driver_rate gives more events."
            )
