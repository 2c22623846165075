"""Whether the pairs of one cohort show in another."""

from typing import Any

import numpy as np
import pandas as pd

from oncoweave.core.formats.pairs import EXPLAINED_BY_BURDEN
from oncoweave.core.hypergeometric import chance_of_at_least
from oncoweave.core.workers import Workers
from oncoweave.scoring.analysis import Scores
from oncoweave.scoring.followups.retest import Pairs, draws_beyond, fresh_chains
from oncoweave.scoring.followups.wording import REPLICATION_P
from oncoweave.scoring.null import null_draws

_CHAINS = 20
_SHOWN = ["direction", "overlap", "expected_overlap", "q_value", "significant"]


def rows_in(pairs: pd.DataFrame, other: pd.DataFrame, translation: dict[str, str]) -> "pd.Series[int]":
    """For each row of one table of pairs that the other has too, its row there."""
    ends = pairs["event_1"].map(translation).dropna(), pairs["event_2"].map(translation).dropna()
    both = pd.concat(ends, axis=1, join="inner").astype("str")
    either_way = pd.concat([both, both.set_axis(["event_2", "event_1"], axis=1)]).reset_index(names="own")
    joined = either_way.merge(other[["event_1", "event_2"]].reset_index(names="row"))
    return joined.set_index("own")["row"].sort_index()


def replication(
    found: Scores, other: Scores, rows: "pd.Series[int]", workers: Workers
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Test the significant pairs of `found` in `other`, and compare the two runs. `rows` is from `rows_in`."""
    own, there = found.pairs.loc[rows.index].reset_index(drop=True), other.pairs.loc[rows].reset_index(drop=True)
    called, upper = own["significant"].to_numpy(), (own["direction"] == "CO").to_numpy()
    in_both = int((called & there["significant"] & (own["direction"] == there["direction"])).sum())
    places, upper = other.order[rows.to_numpy()[called]], upper[called]
    null = other.null.take(places)

    def one_sided(overlap: np.ndarray) -> np.ndarray:
        return (draws_beyond(null, overlap, upper) + 1) / (null.draws + 1)

    table = own.loc[called, ["event_1", "event_2", *_SHOWN[:-1]]]
    table = table.join(there[["event_1", "event_2", *_SHOWN]].add_prefix("other_"))
    p_value = one_sided(other.design.overlap[places])
    replicated = (p_value <= REPLICATION_P) & (there["burden_check"] != EXPLAINED_BY_BURDEN).to_numpy()[called]

    # Pairs that share an event do not replicate independently, so chance is measured on whole shuffled cohorts.
    by_chance = np.zeros(1)
    if len(places):
        design = Pairs.of(other.design).take(places).design(workers)
        draws = workers.map(lambda chain: null_draws(design, chain, workers.serial()), fresh_chains(0, _CHAINS))
        by_chance = np.array([(one_sided(draw) <= REPLICATION_P).sum() for chain in draws for draw in chain])
    in_other = int(there["significant"].sum())
    summary = {
        "significant": int(found.pairs["significant"].sum()),
        "testable": len(places),
        "replicated": int(replicated.sum()),
        "replicated_by_chance": by_chance.mean(),
        "replication_p_value": (1 + (by_chance >= replicated.sum()).sum()) / (1 + len(by_chance)),
        "pairs_in_both": len(own),
        "significant_in_other": in_other,
        "significant_in_both": in_both,
        "overlap_p_value": chance_of_at_least(in_both, len(places), in_other, len(own))[0] if in_both else 1.0,
    }
    return table.assign(replication_p_value=p_value, replicated=replicated), summary
