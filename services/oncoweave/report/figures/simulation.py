"""Figures of simulated cohorts and of the experiment that compares them."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from oncoweave.report.figures.labels import shortened
from oncoweave.report.figures.style import BLUE, GRAY, LIGHT_GRAY, PALETTE, new_figure, plain_log, styled

MOST_PANELS = 3

_LEGEND_ENTRIES = 10


@styled
def clone_sizes(sizes: pd.DataFrame) -> Figure:
    """One panel for each tumor of clone_sizes.tsv."""
    figure = new_figure(3.4)
    tumors = sizes.groupby("sample")
    for axes, (sample, tumor) in zip(
        figure.subplots(1, len(tumors), sharey=True, squeeze=False)[0], tumors, strict=True
    ):
        colors = cycle(PALETTE)
        named = 0
        for _, curve in tumor.groupby("curve"):
            clone, line = curve.iloc[0], (curve["generation"], curve["cells"])
            if clone["drivers"] == 0:
                axes.plot(*line, color="black", linestyle=":", label="whole tumor", zorder=3)
            elif clone["reported"]:
                named += 1
                label = shortened(clone["clone"], 18) if named < _LEGEND_ENTRIES else None
                axes.plot(*line, color=next(colors), label=label, linestyle="-" if named <= len(PALETTE) else "--")
            else:
                axes.plot(*line, color=LIGHT_GRAY, zorder=1)
        axes.set(title=str(sample), xlabel="Generation", yscale="log")
        axes.legend(loc="upper left", fontsize=7, handlelength=1.2, labelspacing=0.2)
    plain_log(figure.axes[0], "y", lambda value: f"{value:.0e}".replace("e+0", "e").replace("+", ""))
    figure.axes[0].set_ylabel("Cells")
    return figure


@styled
def event_frequencies(events: pd.DataFrame) -> Figure:
    """By rank, beside the fitted cohort's if there is one."""
    figure = new_figure(3.2)
    fitted = "real_frequency" in events
    panels = figure.subplots(1, 1 + fitted, squeeze=False)[0]
    _ranks(panels[0], events["frequency"], "simulated", BLUE)
    if fitted:
        _ranks(panels[0], events["real_frequency"], "real", "black")
        seen = events[events["frequency"] > 0]
        ends = [events["real_frequency"].min(), events["real_frequency"].max()]
        panels[1].plot(ends, ends, color=GRAY, linewidth=0.8)
        panels[1].loglog(seen["real_frequency"], seen["frequency"], ".", color=BLUE, alpha=0.6)
        panels[1].set(xlabel="Real frequency of each event", ylabel="Simulated frequency")
        plain_log(panels[1], "xy")
    panels[0].legend()
    return figure


@styled
def cohort_frequencies(frequencies: pd.DataFrame, colors: dict[str, str]) -> Figure:
    figure = new_figure(3.2)
    axes = figure.subplots()
    for cohort, events in frequencies.groupby("cohort", sort=False):
        _ranks(axes, events["frequency"], shortened(cohort), colors[events["series"].iloc[0]])
    figure.legend(loc="outside right upper")
    return figure


@styled
def tail_ratios(tails: pd.DataFrame, colors: dict[str, str]) -> Figure:
    """One panel for each reference."""
    figure = new_figure(3.4)
    references = tails.groupby("reference", sort=False)
    panels = figure.subplots(1, len(references), sharey=True, squeeze=False)[0]
    for axes, (reference, against) in zip(panels, references, strict=True):
        axes.axhline(1, color=GRAY, linewidth=0.8)
        for cohort, tail in against.groupby("cohort", sort=False):
            color, known = colors[tail["series"].iloc[0]], tail[tail["ratio"] > 0]
            beyond = tail[tail["ratio"].isna() & (tail["ratio_low"] > 1)]
            axes.plot(known["threshold"], known["ratio"], color=color, label=shortened(cohort))
            axes.fill_between(
                known["threshold"], known["ratio_low"], known["ratio_high"], color=color, alpha=0.15, lw=0
            )
            axes.plot(beyond["threshold"], beyond["ratio_low"], "^", color=color, markersize=4)
        axes.set(title=f"Against {shortened(reference)}", xlabel="Score", xscale="log", yscale="log")
        plain_log(axes, "x")
        axes.legend(loc="upper left")
    plain_log(panels[0], "y")
    panels[0].set_ylabel("Tail ratio")
    return figure


@styled
def recovery_by_size(recovery: pd.DataFrame, colors: dict[str, str]) -> Figure:
    figure = new_figure(3.0)
    titles = {"precision": "Precision", "recall": "Recall of all edges", "common_recall": "Recall of common edges"}
    for axes, (column, title) in zip(figure.subplots(1, 3, sharey=True), titles.items(), strict=True):
        for series, sizes in recovery.groupby("series", sort=False):
            label = str(series).rstrip("0123456789").rstrip("_-") or str(series)
            axes.plot(
                sizes["tumors"], sizes[column], "o-", color=colors[str(series)], label=shortened(label), clip_on=False
            )
        axes.set(title=title, xlabel="Tumors", xlim=(0, None), ylim=(0, 1.04))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right upper")
    return figure


def _ranks(axes: Axes, frequencies: "pd.Series[float]", label: str, color: str) -> None:
    ordered = np.sort(frequencies[frequencies > 0])[::-1]
    axes.loglog(np.arange(1, len(ordered) + 1), ordered, label=label, color=color)
    axes.set(xlabel="Rank of the event", ylabel="Share of tumors")
    plain_log(axes, "xy")
