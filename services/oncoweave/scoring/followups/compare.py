"""The compare step: replication between two sides, and the pairs that differ between them."""

import numpy as np
import pandas as pd

from oncoweave.core.errors import InputError, listing
from oncoweave.core.fdr import benjamini_hochberg
from oncoweave.core.job import Job
from oncoweave.core.tail_ratio import tail_ratio
from oncoweave.core.workers import Workers
from oncoweave.scoring.analysis import Scores, scores_from
from oncoweave.scoring.followups.heterogeneity import difference
from oncoweave.scoring.followups.matching import matched_events
from oncoweave.scoring.followups.parameters import CompareParameters
from oncoweave.scoring.followups.replication import replication, rows_in
from oncoweave.scoring.followups.retest import Pairs
from oncoweave.scoring.followups.sides import Side, two_sides
from oncoweave.scoring.followups.tumor_types import cells_by_type
from oncoweave.scoring.null import null_histograms
from oncoweave.scoring.run import NULL_FILE, merged_null

_LEAST_OVERLAP = 10
_MOST_DIFFERENCES = 5_000
_DIFFERENCES_NAMED = 3


def run_chains(job: Job[CompareParameters], chains: range) -> None:
    for at, side in enumerate(job.once(_prepared)[0]):
        null_histograms(side.design, chains, job.workers).save(job.out / f"{NULL_FILE}{at}")


def compare(job: Job[CompareParameters]) -> None:
    sides, matched = job.once(_prepared)
    scores = [
        scores_from(side.design, merged_null(job, side.design, f"{NULL_FILE}{at}"), job.workers)
        for at, side in enumerate(sides)
    ]
    rows = rows_in(scores[0].pairs, scores[1].pairs, dict(zip(matched["event"], matched["other_event"], strict=True)))
    if rows.empty:
        raise InputError(f"No pair of the {len(matched):,} events that the two sides share could be tested in both.")
    tables, summaries = [], []
    for one, other, places in ((0, 1, rows), (1, 0, pd.Series(rows.index, rows.to_numpy()).sort_index())):
        table, summary = replication(scores[one], scores[other], places, job.workers)
        names = {"found_in": sides[one].name, "tested_in": sides[other].name}
        tables.append(table.assign(**names)[[*names, *table.columns]])
        summaries.append(names | summary)
        job.say(
            "Of the {significant:,} significant pairs of {found_in}, {testable:,} can be tested in {tested_in}, and "
            "{replicated:,} replicate there ({replicated_by_chance:.1f} would by chance; "
            "p = {replication_p_value:.2g}).".format_map(summaries[-1])
        )
    job.say(
        "Of {pairs_in_both:,} pairs tested on both sides, {testable:,} are significant in {found_in}, "
        "{significant_in_other:,} in {tested_in}, and {significant_in_both:,} in both "
        "(p = {overlap_p_value:.2g}).".format_map(summaries[0])
    )
    job.write_table("replication.tsv", pd.concat(tables))
    job.write_table("replication_summary.tsv", pd.DataFrame(summaries))
    _differences(job, sides, scores, rows)
    job.write_table("matched_events.tsv", matched)
    curve = tail_ratio(scores[0].pairs.loc[rows.index, "score"], scores[1].pairs.loc[rows, "score"])
    job.write_table("compared_tail_ratio.tsv", curve)


def group_differences(one: Pairs, other: Pairs, by_type: bool, workers: Workers) -> pd.DataFrame:
    """The same pairs on two sides. Without `by_type`, each side counts as one tumor type."""
    cells = []
    for part, (pairs, rival) in enumerate(((one, other), (other, one))):
        if by_type:
            pairs = pairs.among(_types(pairs).isin(_types(rival)).to_numpy())
        types = _types(pairs).to_numpy(str) if by_type else np.full(len(pairs.cohort.samples), "all")
        cells.append(cells_by_type(pairs, types, workers, part).query("variance > 0"))
    keys = cells[0][["pair", "tumor_type"]].merge(cells[1][["pair", "tumor_type"]])
    return difference(keys.merge(cells[0]), keys.merge(cells[1]), len(one), workers)


def _prepared(job: Job[CompareParameters]) -> tuple[list[Side], pd.DataFrame]:
    sides = two_sides(job)
    events = [side.design.cohort.events for side in sides]
    if len(matched := matched_events(*events)) < 2:
        examples = "; ".join(
            f"{side.name} has {listing(own.index, 3)}" for side, own in zip(sides, events, strict=True)
        )
        raise InputError(
            f"The two sides share {len(matched)} events after filtering ({examples}). Events match by name, or by "
            "`class` and `genes` in events.tsv, and need enough carriers on each side."
        )
    for side, own in zip(sides, events, strict=True):
        job.ledger.count("untested", "event", len(own) - len(matched), "no match on the other side", side.name)
    return sides, matched


def _differences(job: Job[CompareParameters], sides: list[Side], scores: list[Scores], rows: "pd.Series[int]") -> None:
    shown = ["event_1", "event_2", "overlap", "expected_overlap"]
    own, there = scores[0].pairs.loc[rows.index, shown], scores[1].pairs.loc[rows, shown].set_axis(rows.index)
    # Chosen by the two sides' sum. Choosing the pairs that one side found would make them differ by that choice.
    size = (own[shown[2:]] + there[shown[2:]]).max(axis=1)
    chosen = size[size >= _LEAST_OVERLAP].nlargest(_MOST_DIFFERENCES).index
    job.ledger.count("untested", "pair", len(rows) - len(chosen), "too few shared samples to compare the sides")
    one, other = (
        Pairs.named(side.design.cohort, job.parameters, table.loc[chosen])
        for side, table in zip(sides, (own, there), strict=True)
    )
    by_type = bool(min(_types(one).isin(_types(other)).mean(), _types(other).isin(_types(one)).mean()) >= 0.5)
    if not by_type and max(_types(one).nunique(), _types(other).nunique()) > 1:
        job.ledger.warn(
            "Most samples of one side have a tumor type that the other lacks or names otherwise, so the sides are "
            "compared as wholes, and a pair may differ between them only because their tumor types do."
        )
    table = own.loc[chosen].join(there.add_prefix("other_")).reset_index(drop=True)
    table = table.join(group_differences(one, other, by_type, job.workers)).dropna(subset="p_value")
    q_value = benjamini_hochberg(table["p_value"])
    higher = np.where(table["compared_overlap"] > table["overlap_if_alike"], sides[0].name, sides[1].name)
    table = table.assign(
        q_value=q_value, different=q_value <= job.parameters.fdr, more_overlap_in=pd.array(higher, "str")
    )
    job.write_table("group_differences.tsv", table := table.sort_values("p_value", kind="stable"))
    different = table[table["different"]]
    named = "; ".join(
        f"{row['event_1']} and {row['event_2']} overlap more in {row['more_overlap_in']}"
        for row in different.head(_DIFFERENCES_NAMED).to_dict("records")
    )
    job.say(
        f"Of {len(table):,} pairs with enough shared samples to tell, {len(different):,} differ between "
        f"{sides[0].name} and {sides[1].name}{' within tumor types' * by_type}{': ' * bool(named)}{named}."
    )


def _types(pairs: Pairs) -> "pd.Series[str]":
    return pairs.cohort.samples["tumor_type"].str.casefold()
