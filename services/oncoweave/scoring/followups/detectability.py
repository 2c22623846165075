"""Could a pair have been found exclusive at all?"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.scoring.followups.retest import draws_beyond
from oncoweave.scoring.histograms import Histograms
from oncoweave.scoring.significance import FEW, Ranks, finer_rank, fitted_tail, weight_up_to

_DRAWS_AT_A_FLOOR = 10


def least_overlap(
    null: Histograms, n: NDArray[np.int64], a: NDArray[np.int64], b: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Calls that no shuffle moves put a floor under an overlap. It shows as a histogram that ends without a tail."""
    return np.where(null.counts[null.starts[:-1]] >= _DRAWS_AT_A_FLOOR, null.low, np.maximum(0, a + b - n))


def detectability(pairs: pd.DataFrame, null: Histograms, ranks: Ranks, fdr: float) -> pd.DataFrame:
    """Rank each pair as if its overlap were the least possible, and all other pairs as they are."""
    least = least_overlap(null, *(pairs[name].to_numpy() for name in ("n_samples", "support_1", "support_2")))
    size = null.draws + 1
    as_low = draws_beyond(null, least, np.zeros(len(null), bool))
    p_value = np.minimum(1, 2 * (as_low + 1) / size)
    mean, variance = null.moments()
    pooled_mean = mean + (least - mean) / size
    pooled_variance = (variance + (least - mean) ** 2 / size) * (size - 1) / size
    rank, few = p_value.copy(), np.flatnonzero(as_low < FEW)
    fitted = fitted_tail(least[few], pooled_mean[few], pooled_variance[few], null.high[few], False)
    rank[few] = finer_rank(fitted, as_low[few] + 1, size)
    detectable = _would_pass(ranks._replace(rank=rank), ranks, fdr) & (variance > 0) & (least < mean)
    return pairs[["event_1", "event_2"]].assign(
        least_overlap=least, least_p_value=p_value, exclusion_detectable=detectable
    )


def _would_pass(supposed: Ranks, ranks: Ranks, fdr: float) -> NDArray[np.bool_]:
    """A pair passes if, at its supposed place or a later one, its own weight is all that the observed pairs lack."""
    place, observed, weights = supposed.places(), ranks.places(), ranks.weights()
    levels = np.unique(np.concatenate([place, observed]))
    false = weight_up_to(np.searchsorted(levels, ranks.null_place), ranks.null_weights, len(levels))
    lacking = false / fdr - weight_up_to(np.searchsorted(levels, observed), weights, len(levels)) - 1e-9
    within_reach = (lacking <= 1).all(axis=0)
    levels, lacking = levels[within_reach], lacking[:, within_reach]
    passes = place <= levels[(lacking <= 0).all(axis=0)].max(initial=-1)
    # A pair that is already counted at a level cannot be added there.
    for pair in np.unique(ranks.repeats, return_index=True)[1]:
        alike = np.flatnonzero(ranks.repeats == ranks.repeats[pair])
        reached = np.append(levels[(lacking <= weights[:, [pair]]).all(axis=0)], np.inf)
        passes[alike] |= reached[np.searchsorted(reached, place[alike])] < observed[alike]
    return np.asarray(passes)
