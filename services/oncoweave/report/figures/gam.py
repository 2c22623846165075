"""What a matrix holds, by sample and tumor type."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from oncoweave.core.cohort import Cohort
from oncoweave.report.figures.labels import name_rows, shortened
from oncoweave.report.figures.style import BLUE, CLASS_COLORS, OTHER_CLASS, new_figure, styled, whole_numbers

MOST_TYPES = 40


def events_by_type(cohort: Cohort) -> pd.DataFrame:
    """For each tumor type, its samples and their mean number of events of each class, among those assayed for it."""
    types = cohort.samples["tumor_type"].to_numpy()
    table = pd.DataFrame({"samples": cohort.samples["tumor_type"].value_counts()}).sort_index()
    for kind, columns in cohort.events.groupby("class").indices.items():
        calls = cohort.calls[:, columns]
        counts = pd.Series((calls == 1).sum(axis=1)).where(np.asarray((calls >= 0).any(axis=1)))
        table[str(kind)] = counts.groupby(types).mean()
    return table.sort_values("samples", ascending=False, kind="stable").reset_index(names="tumor_type")


@styled
def events_per_sample(cohort: Cohort, by_type: pd.DataFrame) -> Figure:
    shown = by_type.head(MOST_TYPES)
    figure = new_figure(height=max(2.6, 1.1 + 0.2 * len(shown)))
    left, right = figure.subplots(1, 2, width_ratios=(2, 3))
    counts = (cohort.calls == 1).sum(axis=1)
    width = counts.max() // 60 + 1
    left.hist(counts, np.arange(0, counts.max() + width + 1, width) - 0.5, color=BLUE)
    left.set(xlabel="Events in a sample", ylabel="Samples")
    whole_numbers(left)
    if len(shown) > 10:
        left.set(box_aspect=1, anchor="N")
    kinds = sorted(shown.columns[2:], key=lambda kind: [*CLASS_COLORS, kind].index(kind))
    filled = np.zeros(len(shown))
    for kind in kinds:
        means = shown[kind].fillna(0).to_numpy()
        color = CLASS_COLORS.get(kind, OTHER_CLASS)
        right.barh(range(len(shown)), means, left=filled, color=color, edgecolor="white", label=shortened(kind))
        filled += means
    labels = [
        f"{shortened(name, 36)} ({size:,})" for name, size in zip(shown["tumor_type"], shown["samples"], strict=True)
    ]
    name_rows(right, labels)
    spare = max(0, 4 - len(shown)) / 2
    right.set(xlabel="Mean events per assayed sample", ylim=(len(shown) - 0.4 + spare, -0.6 - spare))
    figure.legend(loc="outside upper right", ncols=min(len(kinds), 6))
    return figure
