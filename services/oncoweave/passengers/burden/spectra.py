"""The 96-channel spectra of stop gains and motif breaks (Kumar 2020, sections 7.1 and 7.2)."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats, Integers
from oncoweave.core.formats.bundle import UNKNOWN_BASE, Bundle
from oncoweave.passengers.burden.binding import motif_events
from oncoweave.passengers.burden.common import Outcome, need_bundle, passengers, ratio
from oncoweave.passengers.inputs.extras import Extras
from oncoweave.passengers.study import Study
from oncoweave.passengers.tables import shaped

_CHANGES = ("C>A", "C>G", "C>T", "T>A", "T>C", "T>G")
CHANNELS = tuple(f"{before}[{change}]{after}" for change, before, after in product(_CHANGES, "ACGT", "ACGT"))

_MOST_FACTORS = 5
_SAMPLED_SITES = 2_000_000


def _channel_table() -> NDArray[np.int8]:
    """Indexed by the base before, the base, the base after and the new base; -1 where there is no channel."""
    table = np.full((UNKNOWN_BASE + 1,) * 4, -1, np.int8)
    for at, name in enumerate(CHANNELS):
        before, old, new, after = ("ACGT".index(base) for base in name[::2])
        table[before, old, after, new] = table[3 - after, 3 - old, 3 - before, 3 - new] = at
    return table


def channels(bundle: Bundle, mutations: pd.DataFrame) -> NDArray[np.int8]:
    """An index into CHANNELS, or -1 for what is no SNV in a known context."""
    contexts = _trinucleotides(bundle, mutations["site"].to_numpy())
    return np.asarray(_channel_table()[(*contexts, mutations["base"].to_numpy())])


def _trinucleotides(bundle: Bundle, sites: Integers) -> list[NDArray[np.uint8]]:
    return [bundle.sequence[sites + offset] for offset in (-1, 0, 1)]


def _opportunities(bundle: Bundle) -> Floats:
    """The relative frequency of each channel's trinucleotide, from evenly spaced sites."""
    sites = np.arange(1, bundle.size - 1, bundle.size // _SAMPLED_SITES + 1)
    return _spectrum(_channel_table()[tuple(_trinucleotides(bundle, sites))].ravel()).astype(np.float64)


def _spectrum(found: Any) -> NDArray[Any]:
    return np.bincount(found[found >= 0], minlength=len(CHANNELS))


def mutation_spectra(study: Study, extras: Extras) -> Outcome:
    bundle = need_bundle(study)
    commonest = motif_events(study.observed).query("event == 'break'")["factor"].value_counts().sort_index()
    factors = commonest.sort_values(ascending=False, kind="stable").index[:_MOST_FACTORS]

    def groups(mutations: pd.DataFrame) -> dict[str, pd.DataFrame]:
        rows = passengers(mutations, "stop").assign(channel=channels(bundle, passengers(mutations, "site", "base")))
        breaks = motif_events(mutations).query("event == 'break'")
        found = {"all": rows, "stop gains": rows[rows["stop"]], "motif breaks": rows.loc[np.unique(breaks["row"])]}
        return found | {f"{name} breaks": rows.loc[breaks["row"][breaks["factor"] == name]] for name in factors}

    observed, twins, room, parts = groups(study.observed), groups(study.twins), _opportunities(bundle), []
    for cohort, name in product(study.with_pooled, observed):
        counts, null = (_spectrum(cohort.rows(side[name])["channel"].to_numpy()) for side in (observed, twins))
        if counts.any():
            rates = np.nan_to_num(ratio(counts, room))
            shares = {"share": counts / counts.sum(), "normalized_share": ratio(rates, rates.sum())}
            table = pd.DataFrame({"channel": CHANNELS, "observed": counts, "null": null, **shares})
            parts.append(table.assign(cohort=cohort.name, mutations=name))
    columns = "cohort:str mutations:str channel:str observed:int null:int share normalized_share"
    return Outcome({"mutation_spectra": shaped(parts, columns)})
