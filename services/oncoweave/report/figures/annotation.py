"""Consequences, impact, loss of function and motif changes."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from oncoweave.report.figures.labels import name_rows, shortened
from oncoweave.report.figures.style import (
    BLUE,
    GRAY,
    LIGHT_GRAY,
    ORANGE,
    SKY,
    VERMILION,
    new_figure,
    plain_log,
    styled,
    whole_numbers,
)

MOST_BARS = 25

_CLASS_COLORS = {"low": SKY, "medium": ORANGE, "high": VERMILION, "": LIGHT_GRAY}
_SCORE_STEP = 0.25


@styled
def consequences(counts: pd.DataFrame) -> Figure:
    figure, axes = _with_rows(counts["consequence"].str.removesuffix("_variant").str.replace("_", " ").tolist(), 36)
    bars = axes.barh(np.arange(len(counts)), counts["variants"], color=BLUE, log=True)
    axes.bar_label(bars, [f"{count:,}" for count in counts["variants"]], padding=3)
    axes.set(xlabel="Variants (log scale)", xlim=(0.7, 3 * counts["variants"].max()))
    plain_log(axes, "x")
    return figure


@styled
def impact_scores(counts: pd.DataFrame) -> Figure:
    """The classes of one score stand side by side, since stacked bars mislead on a logarithmic axis."""
    figure, coding = new_figure(3.2), counts["element"] == "cds"
    panels = (("Coding substitutions", coding, 0.8, 0), ("Non-coding variants", ~coding, _SCORE_STEP, _SCORE_STEP / 2))
    legend = {}
    for axes, (title, rows, width, middle) in zip(figure.subplots(1, 2, width_ratios=[2, 3]), panels, strict=True):
        totals = counts[rows].groupby(["score", "impact_class"], as_index=False)[["variants"]].sum()
        place, sharing = totals.groupby("score").cumcount(), totals.groupby("score")["score"].transform("size")
        centers = totals["score"] + middle + width * ((place + 0.5) / sharing - 0.5)
        for name, color in _CLASS_COLORS.items():
            if (own := totals["impact_class"] == name).any():
                legend[name] = axes.bar(
                    centers[own], totals["variants"][own], 0.92 * width / sharing[own], color=color, log=True
                )
        axes.set(title=title, xlabel="Impact score", ylabel="Variants", ylim=(0.7, 2 * max([5, *totals["variants"]])))
        plain_log(axes, "y")
        whole_numbers(axes, "x")
    shown = [name for name in _CLASS_COLORS if name in legend]
    figure.legend(
        [legend[name] for name in shown],
        [name or "undecided" for name in shown],
        loc="outside right upper",
        title="Class",
    )
    return figure


@styled
def loss_of_function(genes: pd.DataFrame) -> Figure:
    genes = genes.head(MOST_BARS)
    figure, axes = _with_rows(genes["gene"].tolist())
    axes.barh(np.arange(len(genes)), genes["deleterious"], color=VERMILION, label="deleterious")
    axes.barh(np.arange(len(genes)), genes["tolerated"], left=genes["deleterious"], color=SKY, label="tolerated")
    axes.set_xlabel("Stop gains, frameshifts and splice-site changes")
    whole_numbers(axes, "x")
    figure.legend(loc="outside right upper")
    return figure


@styled
def motif_changes(factors: pd.DataFrame) -> Figure:
    factors = factors.head(MOST_BARS)
    figure, axes = _with_rows(factors["factor"].tolist())
    axes.barh(np.arange(len(factors)), -factors["breaks"], color=VERMILION, label="broken")
    axes.barh(np.arange(len(factors)), factors["gains"], color=BLUE, label="gained")
    axes.axvline(0, color=GRAY, linewidth=0.8)
    axes.set_xlabel("Variants")
    whole_numbers(axes, "x")
    axes.xaxis.set_major_formatter(lambda value, _: f"{abs(value):,.0f}")
    figure.legend(loc="outside right upper")
    return figure


def _with_rows(names: list[str], longest: int = 24) -> tuple[Figure, Axes]:
    figure = new_figure(0.9 + 0.19 * len(names))
    axes = figure.subplots()
    name_rows(axes, [shortened(name, longest) for name in names])
    return figure, axes
