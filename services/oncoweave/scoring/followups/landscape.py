"""How alterations are spread over samples and tumor types."""

import numpy as np
import pandas as pd

from oncoweave.core.arrays import Floats
from oncoweave.core.cohort import Cohort
from oncoweave.core.events import COPY_NUMBER_CLASSES, usual_class
from oncoweave.core.formats.cells import NOT_ASSAYED
from oncoweave.core.random import stream
from oncoweave.core.workers import Workers

_SHUFFLES = 100


def events_per_sample(cohort: Cohort) -> tuple[pd.DataFrame, float, float]:
    """The samples with each number of events; and the log-normal fit to those with any, with its mu and sigma."""
    from scipy.special import ndtr

    load = (cohort.calls == 1).sum(axis=1)
    logs = np.log(load[load > 0])
    mu, sigma = (float(logs.mean()), float(logs.std())) if len(logs) else (np.nan, np.nan)
    samples = np.bincount(load, minlength=1)
    fitted = np.full(len(samples), np.nan)
    if sigma > 1e-9:
        fitted[1:] = len(logs) * np.diff(ndtr((np.log(np.arange(1, len(samples)) + 0.5) - mu) / sigma), prepend=0)
    return pd.DataFrame({"events": np.arange(len(samples)), "samples": samples, "log_normal": fitted}), mu, sigma


def mutations_against_copy_number(cohort: Cohort) -> pd.DataFrame:
    """The samples with each combination of the two counts. Empty unless the cohort has both kinds of event."""
    classes = cohort.events["class"]
    kinds = {"mutations": classes.map(usual_class) == "MUT", "copy_number_events": classes.isin(COPY_NUMBER_CLASSES)}
    calls = [cohort.calls[:, kind.to_numpy()] for kind in kinds.values()]
    assayed = np.logical_and(*((own != NOT_ASSAYED).any(axis=1) for own in calls))
    counts = pd.DataFrame({name: (own[assayed] == 1).sum(axis=1) for name, own in zip(kinds, calls, strict=True)})
    return counts.groupby(list(kinds)).size().rename("samples").reset_index()


def event_entropy(cohort: Cohort, seed: int, workers: Workers) -> pd.DataFrame:
    """The entropy in bits of each event's frequencies across tumor types, and that of carriers dealt out at random."""
    kind, types = pd.factorize(cohort.samples["tumor_type"], sort=True)
    by_type = (cohort.calls[kind == at] for at in range(len(types)))
    counts = np.array([[(own == 1).sum(axis=0), (own != NOT_ASSAYED).sum(axis=0)] for own in by_type])
    rows = []
    for at, (carriers, assayed) in enumerate(counts.transpose(2, 1, 0)):
        workers.check()
        dealt = stream(seed, "entropy", at).multivariate_hypergeometric(assayed, carriers.sum(), _SHUFFLES)
        frequency = np.vstack([carriers, dealt]) / np.maximum(assayed, 1)
        entropy = _entropy(frequency)
        commonest = types[frequency[0].argmax()]
        rows.append((carriers.sum() / assayed.sum(), entropy[0], entropy[1:].mean(), entropy[1:].std(), commonest))
    columns = ["frequency", "entropy", "expected_entropy", "entropy_sd", "commonest_in"]
    return cohort.events["class"].reset_index().join(pd.DataFrame(rows, columns=columns))


def _entropy(frequency: Floats) -> Floats:
    share = frequency / frequency.sum(axis=1, keepdims=True)
    return np.asarray(-(share * np.log2(np.where(share > 0, share, 1))).sum(axis=1))
