"""Which signatures make the passengers of higher impact (Kumar 2020, section 7.4)."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats
from oncoweave.core.formats.maf import COLUMNS
from oncoweave.core.formats.table import Table, open_table
from oncoweave.core.impact import HIGH, IMPACT_CLASSES, LOW, MEDIUM
from oncoweave.core.workers import Workers
from oncoweave.passengers.burden.common import (
    NotRunError,
    Outcome,
    need_bundle,
    need_impact,
    normal_test,
    ratio,
    scored,
    significant,
    tally,
    with_q_values,
)
from oncoweave.passengers.burden.spectra import CHANNELS, channels
from oncoweave.passengers.inputs.clinical import locate_samples
from oncoweave.passengers.inputs.extras import Extras
from oncoweave.passengers.study import Study
from oncoweave.passengers.tables import shaped

MAX_SIGNATURES = 500

_SAMPLE = (*COLUMNS["sample"], "sample_names", "samples")
_CHANNEL = ("type", "mutation_type", "mutationtype", "mutationtypes", "channel", "context")
_LEAST_SHARE = 0.01
_FEWEST_MUTATIONS = 30
_EM_STEPS = 300

# From tumors' spectra and the range of their patients: the chance of each signature, (tumors, channels, signatures).
Attribution = Callable[[NDArray[Any], slice], Floats]


def signature_impact(study: Study, extras: Extras) -> Outcome:
    """Tests by permuting impact classes within each tumor, so that tumors' different signatures cannot confound.

    `null_difference` is the same in the twins: the part that follows from sequence context alone.
    """
    if not (path := extras.job.optional("signatures")):
        raise NotRunError("needs --signatures")
    need_impact(study)
    observed, twins = _counts(study, study.observed), _counts(study, study.twins)
    names, attribute = _read_signatures(path, study, extras.job.workers)
    parts = []
    for cohort in study.cohorts:
        chances = attribute(observed[cohort.span].sum(axis=1), cohort.span)
        for level in (MEDIUM, HIGH):
            found, null = (
                compare_classes(side[cohort.span, level], side[cohort.span, LOW], chances) for side in (observed, twins)
            )
            found = found.assign(cohort=cohort.name, signature=names, impact_class=IMPACT_CLASSES[level])
            found["null_difference"] = null["difference"]
            parts.append(found[(found["mutations"] >= _FEWEST_MUTATIONS) & (found["low_contribution"] >= _LEAST_SHARE)])
    columns = "cohort:str signature:str impact_class:str mutations:int contribution low_contribution difference "
    table = with_q_values(shaped(parts, columns + "null_difference p_value"))
    if table.empty:
        raise NotRunError(f"needs a cohort with {_FEWEST_MUTATIONS} passengers of medium or high impact")
    finding = significant(table, "A signature's part differs between higher and low impact", "signature", "cohort")
    return Outcome({"signature_impact": table}, finding)


def _counts(study: Study, mutations: pd.DataFrame) -> NDArray[Any]:
    """(patients, impact classes, channels)"""
    rows = scored(mutations, "site", "base")
    found = channels(need_bundle(study), rows)
    known = found >= 0
    shape = len(study.patients), len(IMPACT_CLASSES), len(CHANNELS)
    return tally(shape, rows["patient"][known], rows["impact_class"][known], found[known])


def compare_classes(higher: NDArray[Any], low: NDArray[Any], chances: Floats) -> pd.DataFrame:
    """A row for each signature, from two (tumors, channels) counts and the `Attribution`'s chances."""
    explained = chances.sum(axis=2) > 0
    higher, low = higher * explained, low * explained
    usable = higher.any(axis=1) & low.any(axis=1)
    higher, low, chances = higher[usable], low[usable], chances[usable]
    n_higher, n_low = higher.sum(axis=1, keepdims=True), low.sum(axis=1, keepdims=True)
    total = n_higher + n_low

    def summed(counts: NDArray[Any], values: Floats) -> Floats:
        return np.asarray(np.einsum("tc,tcs->ts", counts, values))

    weights = n_higher * n_low / total
    means = [summed(counts, chances) / size for counts, size in ((higher, n_higher), (low, n_low))]
    spread = summed(higher + low, (chances - (summed(higher + low, chances) / total)[:, None]) ** 2) / (total - 1)
    high_mean, low_mean = (ratio((weights * mean).sum(axis=0), weights.sum()) for mean in means)
    variance = (weights * spread).sum(axis=0)
    p_values = normal_test((weights * (means[0] - means[1])).sum(axis=0), variance * (variance > 1e-12))
    found = {"contribution": high_mean, "low_contribution": low_mean, "difference": high_mean - low_mean}
    return pd.DataFrame({"mutations": n_higher.sum(), **found, "p_value": p_values})


def fit_exposures(spectra: NDArray[Any], catalogue: Floats, workers: Workers) -> Floats:
    """Each tumor's shares of the signatures (channels, signatures), by maximum likelihood.

    Only the signatures with 1% of the cohort's mutations take part: a whole catalogue would fit noise.
    """
    from scipy.optimize import nnls

    pooled = spectra.sum(axis=0)
    noise = np.sqrt(pooled + 1)
    in_cohort = nnls(catalogue / noise[:, None], pooled / noise, maxiter=100 * catalogue.shape[1])[0]
    active = np.flatnonzero(in_cohort >= _LEAST_SHARE * in_cohort.sum())
    chosen, shares = catalogue[:, active], np.ones((len(spectra), len(active)))
    for _ in range(_EM_STEPS):
        workers.check()
        shares *= spectra / np.maximum(shares @ chosen.T, 1e-300) @ chosen
    exposures = np.zeros((len(spectra), catalogue.shape[1]))
    exposures[:, active] = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
    return exposures


def _read_signatures(path: Path, study: Study, workers: Workers) -> tuple[list[str], Attribution]:
    table = open_table(path, expect=(*_SAMPLE, *_CHANNEL))
    sample = table.find(*_SAMPLE)
    labels = [table.find(*_CHANNEL) or _first_other(table, sample), *filter(None, [sample])]
    places = [at for at, name in enumerate(table.columns) if name and name not in labels]
    if len(places) > MAX_SIGNATURES:
        raise table.error(f"it has over {MAX_SIGNATURES} signatures, which is the limit.")
    rows, values = table.matrix(labels, places, workers=workers)
    names, channel = [table.columns[at] for at in places], _channel_indexes(table, rows.iloc[:, 0])
    if len(wrong := np.argwhere(~(np.isfinite(values) & (values >= 0)))):
        raise table.error(
            "the value is missing or negative. Write 0 or more.", rows.index[wrong[0, 0]], names[wrong[0, 1]]
        )
    if len(repeated := rows.index[rows.assign(**{labels[0]: channel}).duplicated()]):
        raise table.error("this channel is listed twice. Keep one line.", repeated[0])
    if sample:
        codes, samples = pd.factorize(rows[sample])
        # A last row of zeros serves the channels that are not listed, and the patients without data.
        padded = np.vstack([values, np.zeros(len(names))])
        row_of = np.full((len(samples) + 1, len(CHANNELS)), -1, np.int32)
        row_of[codes, channel] = np.arange(len(values))
        at = locate_samples(study.patients, samples.tolist(), path.name)
        return names, lambda spectra, span: _shares(padded[row_of[at[span]]])
    if len(channel) < len(CHANNELS):
        raise table.error(f"it has {len(channel)} of the {len(CHANNELS)} channels. Give a whole catalogue.")
    catalogue = _shares(values[np.argsort(channel)].T).T
    return names, lambda spectra, span: _shares(fit_exposures(spectra, catalogue, workers)[:, None] * catalogue)


def _first_other(table: Table, sample: str | None) -> str:
    others = [name for name in table.columns if name != sample]
    return others[0] if others else table.require(*_CHANNEL)


def _channel_indexes(table: Table, cells: "pd.Series[str]") -> NDArray[np.intp]:
    found = pd.Index(CHANNELS).get_indexer(pd.Index(cells.str.upper()))
    if len(wrong := cells[found < 0]):
        raise table.error(
            f"{wrong.iloc[0][:60]!r} is no channel. Write it as A[C>T]G.", wrong.index[0], str(cells.name)
        )
    return found


def _shares(values: Floats) -> Floats:
    return np.nan_to_num(ratio(values, values.sum(axis=-1, keepdims=True)))
