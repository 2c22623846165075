"""The checks of one pair, in plain words. The report uses this too, so it loads no kernel."""

import math
from collections.abc import Hashable, Mapping
from typing import Any

from oncoweave.core.formats.pairs import DIRECTION_NAMES, EXPLAINED_BY_BURDEN
from oncoweave.core.wording import counted

HOLDS = "holds"
BESIDE_EXPLAINED = "passed only beside pairs that burden explains"

LEAST_CARRIERS = 5
HETEROGENEOUS_P = 0.01
HYPERMUTATED_FOLD = 5
REPLICATION_P = 0.05

Row = Mapping[Hashable, Any]


def pair_sentences(pair: Row) -> list[str]:
    """`pair` is a row of pair_checks.tsv."""
    return [_overlap(pair), _tumor_types(pair), *_burden(pair), *_detectability(pair)]


def _overlap(pair: Row) -> str:
    kind = DIRECTION_NAMES.get(pair["direction"], "")
    verdict = f"significantly {kind}" if pair["significant"] else "not significant"
    text = (
        f"{pair['event_1']} ({pair['support_1']:,} samples) and {pair['event_2']} ({pair['support_2']:,}) share "
        f"{pair['overlap']:,} of {pair['n_samples']:,} samples, where {pair['expected_overlap']:.1f} would be "
        f"expected. The pair is {verdict} (p = {pair['p_value']:.2g}, q = {pair['q_value']:.2g})."
    )
    return text + " Both events touch one gene, which may be reason enough." * bool(pair["same_gene"])


def _tumor_types(pair: Row) -> str:
    tested, p_value = pair["types_tested"], pair["heterogeneity_p_value"]
    if not tested:
        return f"Tumor types: none has {LEAST_CARRIERS} carriers of each event, so none can be judged alone."
    if tested == 1:
        which = f" ({pair['leading_type']})" if pair["leading_type"] else ""
        alone = ", and the pattern rests on it" if pair["attributed_to"] else ""
        return f"Tumor types: only one{which} has {LEAST_CARRIERS} carriers of each event{alone}."
    text = (
        f"Tumor types: of {tested} that can be judged, the trend agrees with the whole cohort's in "
        f"{pair['types_agreeing']} and opposes it in {pair['types_opposing']}."
    )
    if math.isnan(p_value):
        return text
    if not pair["heterogeneous"]:
        return f"{text} They do not clearly differ (p = {p_value:.2g})."
    where = (
        f"the pattern is that of {pair['attributed_to']}, and the other types together show no clear one"
        if pair["attributed_to"]
        else f"the evidence is strongest in {pair['leading_type'] or 'none'}"
    )
    return f"{text} They differ (p = {p_value:.2g}): {where}."


def _burden(pair: Row) -> list[str]:
    if "binned_p_value" not in pair:
        return ["Burden: not checked, since the sample table gives none."]
    if pair["burden_check"] == EXPLAINED_BY_BURDEN:
        verdict = "The pair does not pass once burden is allowed for."
    elif pair["burden_check"] == BESIDE_EXPLAINED:
        verdict = "The pair passed only because pairs that burden explains had lowered the bar."
    elif not pair["significant"]:
        verdict = ""
    elif pair["burden_matters"]:
        verdict = f"Burden accounts for {min(1, pair['burden_share']):.0%} of the deviation; the rest is significant."
    elif pair["unknown_burden_samples"]:
        verdict = "The known burdens do not explain the pair."
    else:
        verdict = "Burden does not explain the pair."
    sentences = [
        f"Burden: among tumors of like burden, {pair['binned_expected_overlap']:.1f} shared samples would be expected "
        f"(p = {pair['binned_p_value']:.2g}). {verdict}".strip()
    ]
    if unknown := pair["unknown_burden_samples"]:
        sentences.append(f"Burden is unknown for {unknown:,} of the scored samples, and was not allowed for in those.")
    if pair["hypermutated_samples"]:
        sentences.append(
            f"Without the {counted(pair['hypermutated_samples'], 'hypermutated tumor')}, the events share "
            f"{counted(pair['nonhypermutated_overlap'], 'sample')}, where "
            f"{pair['nonhypermutated_expected_overlap']:.1f} would be expected "
            f"(p = {pair['nonhypermutated_p_value']:.2g})."
        )
    return sentences


def _detectability(pair: Row) -> list[str]:
    if pair["significant"] or "exclusion_detectable" not in pair:
        return []
    if pair["exclusion_detectable"]:
        return ["Power: the cohort is large enough to have shown a perfect exclusion of these events."]
    return ["Power: even a perfect exclusion would not have been significant, so this is no evidence against one."]
