"""The checks of every run."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from oncoweave.core.result import Result
from oncoweave.report.blocks import Block, Details, Figure, Results, Section, Sketch, Table, Text
from oncoweave.report.citations import MINA_2017
from oncoweave.report.figures import scoring_followups as figures
from oncoweave.report.figures.scoring_pair_card import Row, pair_card
from oncoweave.scoring.followups.wording import HETEROGENEOUS_P, HYPERMUTATED_FOLD, LEAST_CARRIERS, pair_sentences

ZELEN = "Zelen M (1971) The analysis of several 2 x 2 contingency tables. Biometrika 58:129."

_MOST_CARDS = 1000
_COLUMNS = [
    *("event_1", "event_2", "direction", "q_value", "types_tested", "types_agreeing", "types_opposing"),
    *("heterogeneity_p_value", "attributed_to", "burden_share", "nonhypermutated_p_value"),
]


def section(results: Results) -> Section | None:
    result = results["check"]
    if not result.table_names:
        return None
    blocks: list[Block] = [Text(finding) for finding in result.findings]
    if len(checks := result.pair_checks):
        caption = "Each significant pair, within the tumor types that have enough carriers."
        if checks["heterogeneity_p_value"].notna().any():
            caption += " A small heterogeneity p value means that the types differ."
        if "burden_share" in checks and checks["burden_share"].notna().any():
            caption += " Burden share is how much of the deviation goes when tumors are compared at like burden."
        blocks += [Table(caption, checks.filter(_COLUMNS), "pair_checks.tsv"), _cards(result)]
    has_burden = "score" in results and "burden_checks.tsv" in results["score"].table_names
    if has_burden and len(lost := results["score"].burden_checks.query("~significant")):
        caption = "These reached the false discovery rate, but not once tumors were compared at like burden."
        table = Table(caption, lost.drop(columns=["significant", "burden_matters"]), "burden_checks.tsv")
        blocks.append(Details(f"Pairs set aside for mutation burden: {len(lost):,}", [table]))
    if "calibration.tsv" in result.table_names:
        tables = [
            Table("Each shuffled copy, as it is and with pairs planted.", result.calibration, "calibration.tsv"),
            Table("Planted pairs found, by frequency.", result.calibration_recovery, "calibration_recovery.tsv"),
        ]
        blocks.append(Details("Calibration", tables))
    blocks += [*_pathways(result), Details("The landscape of alterations", list(_landscape(result)))]
    methods = (
        f"Significant pairs were retested within each tumor type that had {LEAST_CARRIERS} carriers of each event, and "
        "called heterogeneous if a conditional Monte Carlo test of equal odds ratios (after Zelen) gave "
        f"p \N{LESS-THAN OR EQUAL TO} {HETEROGENEOUS_P:g}."
    ) + has_burden * (
        " They were also retested within half-octave bins of mutation burden, and those that burden affected were "
        "judged by that test. Tumors with over "
        f"{HYPERMUTATED_FOLD} times the median burden of their type and panel counted as hypermutated."
    )
    return Section("Checks of the pairs", blocks, methods, [MINA_2017, ZELEN])


def _cards(result: Result) -> Details:
    nulls, types, cards = _by_pair(result.pair_nulls), _by_pair(result.pair_tumor_types), []
    for pair in result.pair_checks.head(_MOST_CARDS).to_dict("records"):
        names = pair["event_1"], pair["event_2"]
        sketch = Sketch("The pair's oncoprint, null and tumor types.", pair_card(pair, nulls[names], types[names]))
        title = f"{names[0]} and {names[1]} ({pair['direction']})"
        cards.append(Details(title, [sketch, *map(Text, pair_sentences(pair))]))
    if len(cards) < len(result.pair_checks):
        return Details(f"The first {len(cards):,} pairs, one by one (`oncoweave explain` shows any other)", cards)
    return Details("Each significant pair, one by one", cards)


def _by_pair(table: pd.DataFrame) -> dict[tuple[str, str], list[Row]]:
    rows: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for values in zip(*(table[name].tolist() for name in table), strict=True):
        rows[values[:2]].append(dict(zip(table.columns, values, strict=True)))
    return rows


def _pathways(result: Result) -> Iterator[Block]:
    if "pathway_enrichment.tsv" not in result.table_names:
        return
    caption = "Pairs within and between pathways. The expectation is for events of the same class and frequency."
    yield Table(caption, result.pathway_enrichment, "pathway_enrichment.tsv")
    if len(curves := result.pathway_tail_ratio.query("ratio > 0")):
        caption = "The share of pairs above a score within pathways, over that share between them, with 95% limits."
        yield Figure("pathway_tail_ratio", caption, figures.tail_ratios(curves, "Within over between pathways"), curves)


def _landscape(result: Result) -> Iterator[Block]:
    loads, (mu, sigma) = result.events_per_sample, result.log_normal_fit.iloc[0]
    caption = f"Events in a sample, and the log-normal fit to samples with any (mu {mu:.2f}, sigma {sigma:.2f})."
    yield Figure("events_per_sample", caption, figures.events_per_sample(loads), loads)
    if "mutations_and_copy_number.tsv" in result.table_names:
        counts = result.mutations_and_copy_number
        caption = "Larger dots are more samples. Arms along the axes mean that tumors have many of one kind, not both."
        yield Figure("mutations_and_copy_number", caption, figures.hyperbola(counts), counts)
    if "event_entropy.tsv" in result.table_names:
        caption = "An event far below the gray dots keeps to fewer tumor types than chance would have it."
        yield Figure("event_entropy", caption, figures.entropy(result.event_entropy), result.event_entropy)
