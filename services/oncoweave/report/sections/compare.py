"""Two cohorts, or two groups of one."""

from oncoweave.report.blocks import Block, Figure, Results, Section, Table, Text
from oncoweave.report.citations import MINA_2017
from oncoweave.report.figures.scoring_followups import tail_ratios
from oncoweave.scoring.followups.wording import REPLICATION_P


def section(results: Results) -> Section:
    result = results["compare"]
    one, other = result.replication_summary["found_in"]
    names = ["other_event_1", "other_event_2"]  # the files have them
    replication = result.replication.drop(columns=[*names, "tested_in"])
    differences = result.group_differences.drop(columns=names)
    blocks: list[Block] = [
        *map(Text, result.findings),
        Table(
            "Each side's significant pairs, tested in the other (the columns marked other).",
            replication,
            "replication.tsv",
        ),
        Table(
            f"The pairs that differ most between {one} and {other} (the columns marked other).",
            differences.head(int(differences["different"].sum()) + 20),
            "group_differences.tsv",
        ),
    ]
    if len(curve := result.compared_tail_ratio.query("ratio > 0")):
        caption = (
            f"The share of pairs above a score in {one}, over that share in {other}, with 95% limits. Chance alone "
            "gives a smaller cohort higher scores."
        )
        figure = tail_ratios(curve.assign(direction="all"), "Tail ratio")
        blocks.append(Figure("compared_tail_ratio", caption, figure, curve))
    methods = (
        "A pair was taken to replicate if the other side deviated in the same direction (one-sided p "
        f"\N{LESS-THAN OR EQUAL TO} {REPLICATION_P:g}), and the number that did was compared with that in shuffles. "
        "Differences between the sides were tested given each pair's total overlap, with Benjamini-Hochberg correction."
    )
    return Section("Replication and differences", blocks, methods, [MINA_2017])
