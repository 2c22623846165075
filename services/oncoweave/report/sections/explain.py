"""One pair, or one event's partners."""

import numpy as np
import pandas as pd

from oncoweave.core.cohort import Cohort
from oncoweave.report.blocks import Block, Figure, Results, Section, Table
from oncoweave.report.figures.oncoprint import oncoprint, oncoprint_table
from oncoweave.report.figures.scoring_followups import null_and_types


def section(results: Results) -> Section:
    result = results["explain"]
    if "partners.tsv" in result.table_names:
        table = Table(
            "Significant partners first, then by q-value.", result.partners.drop(columns="event"), "partners.tsv"
        )
        return Section(f"The partners of {result.partners['event'][0]}", [table])
    pair, types = result.explained_pair.iloc[0], result.explained_tumor_types
    nulls, events = result.explained_null, [pair["event_1"], pair["event_2"]]
    first, second = pair["support_1"] - pair["overlap"], pair["support_2"] - pair["overlap"]
    counts = [pair["overlap"], first, second, pair["n_samples"] - pair["support_1"] - second]
    calls = np.repeat(np.array([[1, 1], [1, 0], [0, 1], [0, 0]], np.int8), counts, axis=0)
    described = pd.DataFrame({"event": events, "class": [pair["class_1"], pair["class_2"]]})
    cohort = Cohort.from_calls(calls, map(str, range(len(calls))), events, events=described)
    blocks: list[Block] = [
        Figure(
            "explained_oncoprint",
            "The scored samples that were assayed for both events, with all tumor types pooled.",
            oncoprint(cohort, events),
            oncoprint_table(cohort, events),
        ),
        Figure(
            "explained_null",
            "The overlap in shuffled cohorts"
            + (
                ", and its deviation in each tumor type that can be judged (gray: no clear trend)."
                if len(types)
                else "."
            ),
            null_and_types(pair, nulls, types),
            nulls,
        ),
    ]
    if len(types):
        rows = types.drop(columns=["event_1", "event_2"])
        blocks.append(Table("The pair in each tumor type that can be judged.", rows, "explained_tumor_types.tsv"))
    return Section(" and ".join(events), blocks)
