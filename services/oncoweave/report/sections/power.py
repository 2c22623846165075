"""What smaller cohorts would have found."""

from oncoweave.report.blocks import Block, Figure, Results, Section, Text
from oncoweave.report.citations import MINA_2017
from oncoweave.report.figures import scoring_followups as figures


def section(results: Results) -> Section:
    result = results["power"]
    blocks: list[Block] = [Text(" ".join(result.findings))]
    if "power_by_frequency.tsv" in result.table_names:
        curve, binned = result.power, result.power_by_frequency
        caption = (
            "The whole cohort's pairs that a subsample finds, with the range of the repeats. A curve that is still "
            "steep at its end says that more samples would bring more pairs."
        )
        blocks += [
            Figure("power", caption, figures.recall_by_size(curve), curve),
            Figure("power_by_frequency", "The same, by event frequency.", figures.recall_by_frequency(binned), binned),
        ]
    methods = (
        f"Power was estimated by scoring subsamples ({result.parameters['repeats']:,} of each size), drawn to keep "
        "the share of each tumor type and subtype."
    )
    return Section("Power", blocks, methods, [MINA_2017])
