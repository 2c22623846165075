"""What survives noise."""

from oncoweave.report.blocks import Block, Figure, Results, Section, Table, Text
from oncoweave.report.citations import MINA_2017
from oncoweave.report.figures import scoring_followups as figures


def section(results: Results) -> Section:
    result = results["robustness"]
    table = result.robustness
    blocks: list[Block] = [Text(result.findings[0])]
    if len(result.robustness_pairs):
        caption = "The significant pairs that remain after each change, with the range of the repeats."
        blocks.append(Figure("robustness", caption, figures.robustness(table), table))
    blocks.append(Table("Means of the repeats. MCC counts new pairs as well as lost ones.", table, "robustness.tsv"))
    methods = (
        f"Robustness was measured on changed copies of the cohort ({result.parameters['repeats']:,} of each): calls "
        "added or removed in proportion to event frequency, events removed, or events replaced by independent ones."
    )
    return Section("Robustness", blocks, methods, [MINA_2017])
