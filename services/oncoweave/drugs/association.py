"""Tests motifs and single events against responses, and says which findings need both events."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.fdr import benjamini_hochberg
from oncoweave.core.workers import Workers
from oncoweave.drugs import linear_model
from oncoweave.drugs.family import Family, Outcomes, Rules, Tests
from oncoweave.drugs.motifs import Motifs
from oncoweave.drugs.shuffled import shuffles_for
from oncoweave.drugs.steps import INTERACTION_FDR

INTERACTION, BOTH_EVENTS, ONE_EVENT = "interaction", "both events", "one event"
TESTED = "tested"

_VERDICTS = ("", INTERACTION, BOTH_EVENTS, ONE_EVENT)
_STATUSES = (
    TESTED,
    "untestable: too few double-altered",
    "untestable: too few single-altered",
    "untestable: the covariates leave nothing to compare",
)


@dataclass(frozen=True)
class Associations:
    table: pd.DataFrame  # the smallest p-value first
    statuses: dict[str, int]  # of all tests, written or not
    left_out: int  # tests beyond `max_rows`
    tested: NDArray[np.bool_]  # motifs by responses
    hits: NDArray[np.int8]  # likewise: the sign of each significant effect; 0 if one event of a pair can explain it
    verdicts: dict[str, int] = field(default_factory=dict)


def associate_motifs(motifs: Motifs, outcomes: Outcomes, rules: Rules, workers: Workers) -> Associations:
    """Double- against single-altered samples, and beside it the interaction in all four groups."""
    return _associate(Family([(motifs, outcomes)], rules, workers))


def associate_within_types(
    motifs: Motifs, outcomes: Outcomes, types: "pd.Series[str]", rules: Rules, workers: Workers
) -> Associations:
    """Likewise in each tumor type where a motif has enough samples, with one error rate over all types."""
    parts: list[tuple[Motifs, Outcomes]] = []
    for name in sorted(set(types) - {""}) or [""]:
        samples = (types == name).to_numpy()
        part = motifs.among(samples)
        part = part.select(part.enough(rules.min_double, rules.min_single))
        labels = part.labels.copy()
        labels.insert(0, "tumor_type", name)
        if len(part) or not parts:
            parts.append((replace(part, labels=labels), outcomes.among(samples)))
    return _associate(Family(parts, rules, workers))


def associate_events(
    calls: NDArray[np.int8], events: "pd.Index[str]", outcomes: Outcomes, rules: Rules, workers: Workers
) -> Associations:
    """Altered against unaltered samples, for each row of `calls`. The rules' doubles are here the altered ones."""
    motifs = Motifs(pd.DataFrame({"event": events}), calls, np.arange(len(calls)).repeat(2).reshape(-1, 2))
    family = Family([(motifs, outcomes)], rules, workers)
    found = family.test(linear_model.SINGLE_EVENT)
    tested = found.status == 0
    rows = _best(found.fits.p_value, min(rules.max_rows, int(tested.sum())))
    table = _table(family, found, rows).rename(columns={"n_double": "n_altered", "n_single": "n_unaltered"})
    statuses = {TESTED: int(tested.sum()), "untestable: too few lines, or nothing to compare": int((~tested).sum())}
    hits = np.where(found.significant, np.sign(found.fits.estimate), 0).astype(np.int8)
    return Associations(table, statuses, statuses[TESTED] - len(rows), tested, hits)


def _associate(family: Family) -> Associations:
    found, rules = family.test(linear_model.DOUBLE_AGAINST_SINGLE), family.rules
    contrast, status, four_groups = found.fits, found.status, family.fit(linear_model.INTERACTION)
    four_groups.discard(status > 0)
    interaction_q = benjamini_hochberg(four_groups.p_value)
    verdict, driver, shuffled_q = _verdicts(family, found, four_groups, interaction_q)

    rows = _best(np.fmin(contrast.p_value, four_groups.p_value), rules.max_rows)
    rows = rows[np.argsort(contrast.p_value.take(rows), kind="stable")]
    table = _table(family, found, rows)
    table["interaction"] = four_groups.estimate.take(rows)
    table["interaction_p_value"] = four_groups.p_value.take(rows)
    table["interaction_q_value"] = interaction_q.take(rows)
    table["shuffled_interaction_q_value"] = shuffled_q.take(rows)
    table["verdict"] = pd.array(list(_VERDICTS), "str").take(verdict.take(rows))
    first, second = (table[side] for side in family.labels.columns[-2:])
    table["explained_by"] = first.where(driver.take(rows) == 0, second).where(table["verdict"] == ONE_EVENT, "")
    table["status"] = pd.array(list(_STATUSES), "str").take(status.take(rows))
    statuses = dict(zip(_STATUSES, np.bincount(status.ravel(), minlength=4).tolist(), strict=True))
    hits = np.where((verdict == 1) | (verdict == 2), np.sign(contrast.estimate), 0).astype(np.int8)
    verdicts = {name: int((verdict == code).sum()) for code, name in enumerate(_VERDICTS) if name}
    return Associations(table, statuses, status.size - len(rows), status == 0, hits, verdicts)


def _verdicts(
    family: Family, found: Tests, four_groups: linear_model.Fits, interaction_q: NDArray[np.float64]
) -> tuple[NDArray[np.int8], NDArray[np.int8], NDArray[np.float64]]:
    """For significant tests: 1 for an interaction, 2 if both events matter, else 3; the side that can explain a 3; and
    the interactions' q-values by shuffles, if a verdict depends on them.

    If one event alone drives the response, its carriers respond alike with and without the other, whatever its effect
    on their variance, and however that effect differs between tumor types. The four-group model assumes both away and
    then finds interactions that are none, so a verdict also needs a difference among the carriers themselves.
    """
    fit, significant, tests, fdr = family.fit, found.significant, (found.status == 0).sum(), family.rules.fdr
    strict, chosen = min(fdr, INTERACTION_FDR), np.asarray(significant.any(axis=1))
    hits = significant[chosen]
    given = [fit(model, chosen) for model in (linear_model.DOUBLE_AGAINST_FIRST, linear_model.DOUBLE_AGAINST_SECOND)]
    alone = [np.nan_to_num(fit(linear_model.SINGLE_EVENT, chosen, side).p_value[hits], nan=1) for side in (0, 1)]
    first_p, second_p = (np.nan_to_num(fits.p_value[hits], nan=1) for fits in given)

    beyond_stronger = benjamini_hochberg(np.where(alone[0] <= alone[1], first_p, second_p)) < strict
    both_p = np.where(given[0].estimate[hits] * given[1].estimate[hits] > 0, np.maximum(first_p, second_p), 1)
    # No interaction test vouches for this, so its error rate is over all tests, the others with a p-value of 1.
    beyond_both = (benjamini_hochberg(both_p) * tests < fdr * len(both_p)) & (both_p < strict)
    needed = ((interaction_q[significant] < strict) & beyond_stronger).any()
    shuffles = shuffles_for(significant.size, quick=True)
    shuffled_q = family.shuffled(linear_model.INTERACTION, four_groups, interaction_q, strict * needed, shuffles)
    verdict, driver = np.zeros((2, *significant.shape), np.int8)
    verdict[significant] = np.select([(shuffled_q[significant] < strict) & beyond_stronger, beyond_both], [1, 2], 3)
    driver[significant] = np.where(beyond_stronger, first_p < second_p, alone[0] > alone[1])
    return verdict, driver, shuffled_q


def _best(p_values: NDArray[np.float64], most: int) -> NDArray[np.intp]:
    """The flat positions of the smallest, in order. NaN comes last, and ties keep their order."""
    flat = p_values.ravel()
    bound = np.partition(flat, most)[most] if most < len(flat) else np.nan
    candidates = np.flatnonzero(~(flat > bound))
    return candidates[np.argsort(flat[candidates], kind="stable")[:most]]


def _table(family: Family, found: Tests, rows: NDArray[np.intp]) -> pd.DataFrame:
    motifs, responses, fits = family.labels, family.responses, found.fits
    motif, response = np.divmod(rows, len(responses))
    low, high = fits.interval(rows)
    numbers = {
        "n_double": fits.n_with.take(rows).astype(np.int64),
        "n_single": fits.n_without.take(rows).astype(np.int64),
        "effect": fits.estimate.take(rows),
        "ci_low": low,
        "ci_high": high,
        "cohens_d": fits.cohens_d.take(rows),
        "p_value": fits.p_value.take(rows),
        "q_value": found.q_value.take(rows),
        "shuffled_q_value": found.shuffled_q_value.take(rows),
        "significant": found.significant.take(rows),
    }
    named = [motifs.take(motif).reset_index(drop=True), responses.take(response).reset_index(drop=True)]
    return pd.concat([*named, pd.DataFrame(numbers)], axis=1)
