"""Groups bins that have alike covariates of the mutation rate."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2, vq

from oncoweave.core.arrays import Integers
from oncoweave.core.formats.bundle import SIGNAL_BIN, Bundle
from oncoweave.core.workers import Workers

EXPLAINED = 0.95
MOST_CLUSTERS = 1024

_MOST_TRAINING_BINS = 20_000


def bin_covariates(bundle: Bundle, bins: Integers, workers: Workers) -> NDArray[np.float64]:
    """GC content, then the mean of each signal track. NaN for a bin of unknown bases."""

    def describe(rows: Integers) -> NDArray[np.float64]:
        found = np.full((len(rows), 1 + len(bundle.signals)), np.nan)
        for values, (start, end) in zip(found, rows.tolist(), strict=True):
            bases = bundle.sequence[start:end]
            if known := np.count_nonzero(bases < 4):
                values[0] = np.count_nonzero(bases - np.uint8(1) < 2) / known
                track_bins = slice(start // SIGNAL_BIN, -(-end // SIGNAL_BIN))
                values[1:] = [bundle.signal(label)[track_bins].mean(dtype=np.float64) for label in bundle.signals]
        return found

    return np.concatenate(list(workers.serial().map(describe, np.array_split(bins, len(bins) // 5000 + 1))))


def cluster(covariates: NDArray[np.float64], random: np.random.Generator, workers: Workers) -> tuple[Integers, float]:
    """k-means, with k growing by a quarter until the clusters explain EXPLAINED of the variance.

    Returns each bin's cluster (bins with NaN have their own) and the share explained.
    """
    known = ~np.isnan(covariates).any(axis=1)
    points = covariates[known] - covariates[known].mean(axis=0)
    points /= np.where((spread := points.std(axis=0)) > 0, spread, 1)
    training = random.permutation(points)[:_MOST_TRAINING_BINS]
    total = (points**2).sum()
    centers = np.zeros((1, points.shape[1]))
    while True:
        workers.check()
        labels, distances = vq(points, centers)
        explained = 1 - (distances**2).sum() / total if total else 1.0
        if explained >= EXPLAINED or len(centers) >= MOST_CLUSTERS:
            break
        # As in k-means++, new centers come from where the old ones fit worst.
        count = min(len(centers) // 4 + 1, int(np.count_nonzero(distances)), MOST_CLUSTERS - len(centers))
        added = random.choice(points, count, replace=False, p=distances**2 / (distances**2).sum())
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # an empty cluster does no harm
            centers = kmeans2(training, np.concatenate([centers, added]), minit="matrix")[0]
    clusters = np.full(len(covariates), len(centers), np.int64)
    clusters[known] = labels
    return clusters, float(explained)
