"""The result of scoring, in plain sentences."""

import pandas as pd

from oncoweave.core.ledger import Ledger
from oncoweave.core.wording import counted
from oncoweave.scoring.analysis import Scores
from oncoweave.scoring.naming import distinct_findings, event_labels

_PAIRS_NAMED = 3


def findings(scores: Scores, ledger: Ledger) -> list[str]:
    pairs, design = scores.pairs, scores.design
    if pairs.empty:
        return [f"No pair could be tested: {_why_empty(scores, ledger)}."]
    called = pairs[pairs["significant"]]
    exclusive, together = called[called["direction"] == "ME"], called[called["direction"] == "CO"]
    rate = f"at a false discovery rate of {100 * design.parameters.fdr:g}%"
    scope = f"{counted(len(design.cohort.samples), 'sample')}, {scores.null.draws:,} permutations"
    burden = _burden(scores.burden, design.cohort.samples)
    if called.empty:
        return [f"No pair is significant {rate}, of {len(pairs):,} tested ({scope}).", *burden]
    sentences = [
        f"{len(called):,} of {counted(len(pairs), 'tested pair')} {'is' if len(called) == 1 else 'are'} significant "
        f"{rate}: {len(exclusive):,} mutually exclusive and {len(together):,} co-occurring ({scope})."
    ]
    for name, found in (("exclusion", exclusive), ("co-occurrence", together)):
        if len(found):
            sentences.append(f"Strongest {name}: {_examples(found, design.cohort.events)}.")
    return [*sentences, *burden]


def _burden(checks: pd.DataFrame, samples: pd.DataFrame) -> list[str]:
    if checks.empty:
        return []
    sentences = []
    if lost := int((~checks["significant"]).sum()):
        sentences.append(
            f"Of {counted(len(checks), 'pair')} with a q-value that low, {lost:,} did not pass once mutation burden "
            "was allowed for, and are not counted as significant (burden_check in pairs.tsv)."
        )
    if (unknown := int(samples["burden"].isna().sum())) and lost < len(checks):
        sentences.append(
            f"Mutation burden is unknown for {unknown:,} of the {len(samples):,} samples. It could not be allowed for "
            "in those, and may still explain a significant pair."
        )
    return sentences or ["Mutation burden explains none of the significant pairs."]


def _examples(pairs: pd.DataFrame, events: pd.DataFrame) -> str:
    labels = event_labels(events)
    return "; ".join(
        f"{labels[pair['event_1']]} and {labels[pair['event_2']]} share {counted(pair['overlap'], 'sample')} "
        f"({pair['expected_overlap']:.1f} expected)"
        for pair in distinct_findings(pairs, events).head(_PAIRS_NAMED).to_dict("records")
    )


def _why_empty(scores: Scores, ledger: Ledger) -> str:
    design = scores.design
    if len(design.cohort.events) >= 2:
        reasons = design.untested["reason"].value_counts()
        return "; ".join(f"{reason} ({counted(n, 'pair')})" for reason, n in reasons.items()) or "none was listed"
    dropped: dict[tuple[str, str], int] = {}
    for entry in ledger.entries:
        if entry.action == "dropped":
            dropped[entry.kind, entry.reason] = dropped.get((entry.kind, entry.reason), 0) + entry.number
    causes = "; ".join(f"{counted(number, kind)}: {reason}" for (kind, reason), number in dropped.items())
    left = counted(len(design.cohort.events), "event")
    return f"filtering left {left} (dropped {causes})" if causes else f"the cohort has {left}"
