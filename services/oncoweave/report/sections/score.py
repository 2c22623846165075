"""Pairs that occur together or exclude each other."""

from typing import Any

import pandas as pd

from oncoweave.core.cohort import Cohort
from oncoweave.core.events import linkage_groups
from oncoweave.report.blocks import Block, Details, Figure, Results, Section, Table, Text
from oncoweave.report.citations import MINA_2017
from oncoweave.report.figures import scoring as figures
from oncoweave.report.figures.oncoprint import oncoprint, oncoprint_table
from oncoweave.scoring.naming import distinct_findings, event_labels
from oncoweave.scoring.parameters import DRAWS_PER_CHAIN, ScoreParameters, chain_count

TUSHER = (
    "Tusher VG, Tibshirani R, Chu G (2001) Significance analysis of microarrays applied to the ionizing radiation "
    "response. PNAS 98:5116."
)

_COLUMNS = [
    *("event_1", "event_2", "direction", "significant", "q_value", "overlap", "expected_overlap"),
    *("support_1", "support_2", "p_value", "score", "same_gene", "burden_check"),
]
_LEAST_ROWS, _MOST_NODES, _MOST_EDGES, _ONCOPRINT_PAIRS = 50, 64, 300, 8
_MOSTLY_FIXED = 0.5


def section(results: Results) -> Section:
    result = results["score"]
    pairs, events = result.pairs, result.scored_events.set_index("event")
    blocks: list[Block] = [Text(result.findings[0])]
    if len(pairs):
        called = pairs[pairs["significant"]]
        distinct, labels = distinct_findings(called, events), event_labels(events)
        which = "The significant pairs, then the next best." if len(called) else "The best pairs; none is significant."
        blocks += [
            Table(
                f"{which} CO (co-occurring) pairs share more samples than expected, and ME (mutually exclusive) pairs "
                "fewer. The expectation allows for tumor type and for how many alterations each tumor has. Support "
                "is an event's number of carriers.",
                pd.concat([called, pairs[~pairs["significant"]].head(_LEAST_ROWS)])[_COLUMNS],
                "pairs.tsv",
            ),
            _overlaps(pairs, distinct, labels),
        ]
        if len(called):
            blocks.append(_network(called, distinct, events, labels))
        if len(called) and results.cohort and events.index.isin(results.cohort.events.index).all():
            blocks.append(_oncoprint(results.cohort, distinct, labels))
    if len(fixed := events[events["fixed_share"] > _MOSTLY_FIXED]) and len(pairs):
        caption = (
            "Shuffles leave most calls of these events in place, usually since few tumors have a comparable segment. "
            "Their pairs are harder to detect, so a large q-value says little."
        )
        rows = fixed.sort_values("fixed_share", ascending=False, kind="stable").reset_index()
        blocks.append(Details(f"Events that hardly move: {len(fixed):,}", [Table(caption, rows, "scored_events.tsv")]))
    if len(untested := result.untested_pairs):
        reasons = untested["reason"].value_counts().rename("pairs").reset_index()
        table = Table("Each pair is named in untested_pairs.tsv.", reasons)
        blocks.append(Details(f"Pairs that were not tested: {len(untested):,}", [table]))
    methods = (_methods(result.parameters), [MINA_2017, TUSHER]) if len(pairs) else ("", [])
    return Section("Co-occurrence and exclusivity", blocks, *methods)


def _overlaps(pairs: pd.DataFrame, distinct: pd.DataFrame, labels: dict[str, str]) -> Figure:
    points, named = figures.overlap_points(pairs), distinct.groupby("direction").head()
    named = named.assign(label_1=named["event_1"].map(labels), label_2=named["event_2"].map(labels))
    caption = "Each pair's overlap against its mean in the shuffled cohorts, on square-root axes."
    return Figure("pair_overlaps", caption, figures.observed_against_expected(points, named), points)


def _network(called: pd.DataFrame, distinct: pd.DataFrame, events: pd.DataFrame, labels: dict[str, str]) -> Figure:
    events = events[events.index.isin(called["event_1"]) | events.index.isin(called["event_2"])]
    group, classes = pd.Series(linkage_groups(events), events.index), events["class"]
    merged = classes + " chr" + events["chromosome"] + " (" + group.map(group.value_counts()).astype("str") + " events)"
    node = merged.where(group.duplicated(keep=False), pd.Series(labels))
    edges = distinct[["event_1", "event_2", "direction", "q_value"]].head(_MOST_EDGES)
    for end in "12":
        named = edges[f"event_{end}"]
        edges = edges.assign(**{f"node_{end}": named.map(node), f"class_{end}": named.map(classes)})
    nodes_so_far = (~pd.Series(edges[["node_1", "node_2"]].to_numpy().ravel()).duplicated()).cumsum().to_numpy()[1::2]
    edges = edges[nodes_so_far <= _MOST_NODES]
    caption = "The significant pairs" + (
        "." if len(edges) == len(distinct) else f": the strongest {len(edges)} of {len(distinct):,} links."
    )
    if group.duplicated().any():
        caption += " The gains of a chromosome are one node, as are its losses."
    return Figure("pair_network", caption, figures.network(edges), edges)


def _oncoprint(cohort: Cohort, distinct: pd.DataFrame, labels: dict[str, str]) -> Figure:
    top = distinct.head(_ONCOPRINT_PAIRS)
    events = figures.connected_order(list(zip(top["event_1"], top["event_2"], strict=True)))
    caption = (
        "The events of the strongest pairs, and their frequencies. This picture pools all tumor types, so it can "
        "suggest patterns that the test, made within types, does not support."
    )
    figure = oncoprint(cohort, events, [labels[event] for event in events])
    return Figure("pair_oncoprint", caption, figure, oncoprint_table(cohort, events))


def _methods(parameters: dict[str, Any]) -> str:
    draws = chain_count(ScoreParameters(permutations=parameters["permutations"])) * DRAWS_PER_CHAIN
    strata = ", ".join(["tumor type", "subtype", *parameters["stratify"]])
    null = (
        "This is the null of Mina et al."
        if parameters["paper_null"]
        else "Unlike in Mina et al., a tumor's copy-number events of one class and chromosome moved together, and "
        "events moved only among tumors with a similar number of them."
    )
    return (
        f"Events with at least {parameters['min_carriers']} carriers, in at least "
        f"{100 * parameters['min_frequency']:g}% of assayed samples, were tested in pairs after SELECT (Mina et al.), "
        f"except for copy-number events on one chromosome. Each overlap was compared, two-sided, with {draws:,} "
        f"shuffled matrices (seed {parameters['seed']}) that kept each event's and each sample's total within every "
        f"event class and stratum ({strata} and assay). {null} The false discovery rate was estimated from the same "
        "shuffles (Tusher et al.), once counting every pair and once counting a chromosome's copy-number events of one "
        "class as one event, and the larger estimate was taken. Pairs that repeat along a chromosome were ranked "
        "later, by the square root of their number. "
        f"Pairs with q \N{LESS-THAN OR EQUAL TO} {parameters['fdr']:g} were called significant."
    )
