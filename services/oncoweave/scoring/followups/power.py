"""The power step: how many of the whole cohort's pairs a smaller cohort would have found."""

import numpy as np
import pandas as pd

from oncoweave.core.cohort import Cohort
from oncoweave.core.errors import InputError
from oncoweave.core.job import Job
from oncoweave.core.random import stream
from oncoweave.core.wording import counted
from oncoweave.scoring.followups.calibration import FREQUENCY_BINS, frequency_bin
from oncoweave.scoring.followups.parameters import SHARES, PowerParameters, subsample_count
from oncoweave.scoring.followups.repeats import finding_codes, findings_of_copies, score_copies, whole_cohort_pairs
from oncoweave.scoring.run import planned, read_inputs


def run_subsamples(job: Job[PowerParameters], units: range) -> None:
    cohort, sizes = job.once(_sizes)

    def copy(unit: int) -> Cohort:
        repeat, at = divmod(unit, len(sizes))
        return subsample(cohort, sizes[at], stream(job.parameters.seed, "subsample", repeat, sizes[at]))

    score_copies(job, units, copy)


def subsample(cohort: Cohort, size: int, random: np.random.Generator) -> Cohort:
    """Each tumor type and subtype keeps its share to within one sample, and every sample has the same chance."""
    kinds = [pd.factorize(cohort.samples[name])[0] for name in ("subtype", "tumor_type")]
    order = np.lexsort((random.random(len(cohort.samples)), *kinds))
    places = (np.arange(size) * len(order) + random.integers(len(order))) // size
    return cohort.select(samples=np.sort(order[places]))


def power(job: Job[PowerParameters]) -> None:
    cohort, sizes = job.once(_sizes)
    called = whole_cohort_pairs(job).query("significant").reset_index(drop=True)
    codes = finding_codes(called, job.once(planned).cohort.events.index)
    copies = findings_of_copies(job, subsample_count(job.parameters))
    # Repeats by sizes, then by pairs.
    found = np.array([np.isin(codes, copy) for copy in copies]).reshape(job.parameters.repeats, len(sizes), len(codes))
    significant = np.array([len(copy) for copy in copies]).reshape(-1, len(sizes))

    def recall(chosen: "pd.Series[bool]") -> pd.DataFrame:
        shares = found[:, :, chosen.to_numpy()].sum(axis=2) / (chosen.sum() or np.nan)
        spread = {"recall": shares.mean(axis=0), "recall_low": shares.min(axis=0), "recall_high": shares.max(axis=0)}
        return pd.DataFrame({"samples": sizes, "pairs": int(chosen.sum()), **spread})

    curve = recall(called["significant"]).assign(
        **{f"recall_{kind.lower()}": recall(called["direction"] == kind)["recall"] for kind in ("CO", "ME")},
        significant=significant.mean(axis=0),
    )
    job.write_table("power.tsv", curve)
    if called.empty:
        job.say("The whole cohort has no significant pair, so there is none to find again in subsamples.")
        return
    supports = called[["support_1", "support_2"]].div(called["n_samples"], axis=0)
    binned = []
    for event, frequency in (("rarer", supports.min(axis=1)), ("commoner", supports.max(axis=1))):
        bins = pd.Series(frequency_bin(frequency))
        binned += [recall(bins == at).assign(event=event, frequency=FREQUENCY_BINS[at]) for at in np.unique(bins)]
    job.write_table("power_by_frequency.tsv", pd.concat(binned)[["event", "frequency", *curve.columns[:5]]])
    by_pair = pd.DataFrame(found.mean(axis=0).T, columns=[f"recall_{size}" for size in sizes])
    job.write_table("power_pairs.tsv", called[["event_1", "event_2", "direction", "q_value"]].join(by_pair))
    points = ", ".join(f"{share:.0%} with {size:,}" for size, share in zip(sizes, curve["recall"], strict=True))
    job.say(
        f"Of the {len(called):,} significant pairs of all {len(cohort.samples):,} samples, subsamples find {points} "
        f"samples (means of {counted(job.parameters.repeats, 'repeat')})."
    )


def _sizes(job: Job[PowerParameters]) -> tuple[Cohort, list[int]]:
    """Samples without an alteration count: they too had to be sequenced."""
    cohort = job.once(read_inputs).cohort
    cohort = cohort.select(samples=(cohort.samples["tumor_type"] != "").to_numpy())
    total = len(cohort.samples)
    sizes = sorted(set(job.parameters.sizes)) or [round(share * total) for share in SHARES]
    if sizes[-1] > total:
        raise InputError(f"sizes: the cohort has {total:,} samples with a tumor type, so none can be {sizes[-1]:,}.")
    if sizes[0] < 1 or len(set(sizes)) < len(sizes):
        raise InputError(f"The cohort has only {total:,} samples with a tumor type. Choose the subsamples with sizes.")
    return cohort, sizes
