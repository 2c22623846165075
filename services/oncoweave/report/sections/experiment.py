"""Scored cohorts side by side."""

from itertools import cycle

from oncoweave.report.blocks import Block, Figure, Results, Section, Table
from oncoweave.report.citations import MINA_2017
from oncoweave.report.figures import simulation as figures
from oncoweave.report.figures.style import PALETTE


def section(results: Results) -> Section:
    result = results["experiment"]
    tails, recovery, frequencies = result.experiment_tails, result.experiment_recovery, result.experiment_frequencies
    colors = dict(zip(frequencies["series"].unique(), cycle(PALETTE), strict=False))
    largest = frequencies[frequencies["cohort"].isin(frequencies.groupby("series")["cohort"].last())]
    blocks: list[Block] = [
        Figure(
            "experiment_frequencies",
            "Frequencies of the tested events, in each real cohort and the largest of each simulated series.",
            figures.cohort_frequencies(largest, colors),
            largest,
        )
    ]
    if len(tails):
        fullest = tails.groupby("reference", sort=False).size().nlargest(figures.MOST_PANELS)
        shown = tails[tails["reference"].isin(fullest.index)]
        caption = (
            "The share of pairs that score above a value, over that share in a reference cohort, with 95% limits. "
            "Triangles are lower limits, where the reference has no such pair."
        )
        blocks.append(Figure("experiment_tails", caption, figures.tail_ratios(shown, colors), shown))
    if len(recovery):
        if len(networks := recovery[recovery["edges"] > 0]):
            caption = (
                "How many tumors a study needs. A significant pair is correct if it is an edge of the same sign. "
                "A common edge joins two events that are each in at least 1% of tumors."
            )
            blocks.append(Figure("experiment_recovery", caption, figures.recovery_by_size(networks, colors), networks))
        blocks.append(
            Table("Significant pairs against the truth.", recovery.drop(columns="series"), "experiment_recovery.tsv")
        )
    return Section(
        "Cohorts compared by score",
        blocks,
        methods="Scores were compared between cohorts by the tail distribution ratio of Mina et al., over all tested "
        "pairs. Precision and recall count a significant pair as correct if it is a true edge of the same sign.",
        citations=[MINA_2017],
    )
