"""From a job's parameters and files to the model that every tumor shares."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from oncoweave.core.errors import InputError, listing
from oncoweave.core.formats.cohort_folder import read_cohort
from oncoweave.core.job import Job
from oncoweave.simulation.fitting import event_frequencies, fit_driver_rate, fit_gene_rates
from oncoweave.simulation.network import COMMUNITIES, random_network, read_edges, signs_of
from oncoweave.simulation.steps import DEFAULT_DRIVER_RATE, MAX_SELECTABLE_GENES, SimulateParameters
from oncoweave.simulation.tumor import Model

_MIN_FITTED_EVENTS = 2 * COMMUNITIES


def build_model(job: Job[SimulateParameters]) -> Model:
    parameters, real = job.parameters, job.once(real_frequencies)
    if real is None:
        names = [f"DRV{rank:04d}" for rank in range(1, parameters.selectable_genes + 1)]
        rates = np.arange(1.0, len(names) + 1) ** -parameters.skew
    else:
        names, rates = real.index.tolist(), real.to_numpy()
    if parameters.total_genes <= len(names):
        raise InputError(
            f"simulate: total_genes is {parameters.total_genes}, but {len(names)} are selectable. Raise it."
        )
    if file := job.optional("network_file"):
        edges = read_edges(file)
        names = _names_for(edges, names, file, job)
        signs = signs_of(edges, names)
    else:
        signs = random_network(parameters.network, len(names), parameters.seed)
    driver_rate = DEFAULT_DRIVER_RATE if parameters.driver_rate is None else parameters.driver_rate
    model = Model(parameters, driver_rate, names, rates / rates.sum(), np.zeros_like(signs))
    if real is not None:
        if parameters.driver_rate is None:
            model = replace(model, driver_rate=fit_driver_rate(model, rates.sum(), job.workers))
        model = replace(model, rates=fit_gene_rates(model, rates, job.workers))
    return replace(model, signs=signs)


def real_frequencies(job: Job[SimulateParameters]) -> "pd.Series[float] | None":
    """Those of the events in `fit` that become selectable genes."""
    if (path := job.optional("fit")) is None:
        return None
    frequencies = event_frequencies(read_cohort(path, job.workers))
    carried = frequencies[frequencies > 0]
    if len(carried) < _MIN_FITTED_EVENTS:
        raise InputError(
            f"{path.name} has {len(carried)} events with a carrier. Fit to a cohort with at least {_MIN_FITTED_EVENTS}."
        )
    kept = carried.iloc[:MAX_SELECTABLE_GENES]
    job.ledger.count("read", "event", len(frequencies), source=path.name)
    job.ledger.count("dropped", "event", len(frequencies) - len(carried), "no carrier", path.name)
    rare = f"not among the {MAX_SELECTABLE_GENES:,} commonest"
    job.ledger.count("dropped", "event", len(carried) - len(kept), rare, path.name)
    job.ledger.count("used", "event", len(kept), source=path.name)
    return kept


def _names_for(edges: pd.DataFrame, names: list[str], file: Path, job: Job[SimulateParameters]) -> list[str]:
    """A network of the user's own genes, without a cohort to give their rates, names the commonest ones."""
    own = sorted({*edges["event_1"], *edges["event_2"]})
    unknown = sorted(set(own) - set(names))
    if not unknown:
        return names
    if job.optional("fit"):
        raise InputError(f"{file.name}: the fitted cohort has no carrier of {listing(unknown)}. Spell them as it does.")
    if len(unknown) < len(own):
        raise InputError(
            f"{file.name}: {listing(unknown)} are not among the selectable genes, {names[0]} to {names[-1]}. "
            "Use only those names, or only your own."
        )
    if len(own) > len(names):
        raise InputError(
            f"{file.name} names {len(own)} genes, but {len(names)} are selectable. Raise selectable_genes."
        )
    job.ledger.assume(
        f"The network's {len(own)} genes are taken to be the commonest drivers, in alphabetical order. "
        "Give `fit` a real cohort for their real frequencies.",
        file.name,
    )
    return own + names[len(own) :]
