"""The checks of a run, and the longer studies."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from oncoweave.core.formats.pairs import DIRECTION_NAMES
from oncoweave.report.figures.labels import name_rows, shortened
from oncoweave.report.figures.style import (
    BLUE,
    CLASS_COLORS,
    DIRECTION_COLORS,
    GRAY,
    OTHER_CLASS,
    PALETTE,
    VERMILION,
    new_figure,
    plain_log,
    styled,
    whole_numbers,
)

_NAMES = DIRECTION_NAMES | {"all": "all pairs"}
_MARKERS = "osv^D"


@styled
def events_per_sample(loads: pd.DataFrame) -> Figure:
    figure = new_figure(height=2.8)
    axes = figure.subplots()
    edges = np.arange(len(loads) + 1) - 0.5
    axes.stairs(loads["samples"], edges, fill=True, color="#BBBBBB", label="observed")
    axes.plot(loads["events"], loads["log_normal"], color=BLUE, label="log-normal fit")
    axes.set(xlabel="Events in a sample", ylabel="Samples")
    whole_numbers(axes)
    axes.legend(loc="upper right")
    return figure


@styled
def hyperbola(counts: pd.DataFrame) -> Figure:
    figure = new_figure(height=4, width=6)
    axes = figure.subplots()
    size = 6 + 80 * np.sqrt(counts["samples"] / counts["samples"].max())
    axes.scatter(
        counts["copy_number_events"], counts["mutations"], size, BLUE, alpha=0.5, linewidths=0, rasterized=True
    )
    axes.set(xlabel="Copy-number events in a sample", ylabel="Mutated genes in a sample")
    whole_numbers(axes)
    return figure


@styled
def entropy(events: pd.DataFrame) -> Figure:
    figure = new_figure(height=3.6)
    axes = figure.subplots()
    axes.plot(events["frequency"], events["expected_entropy"], ".", color="#BBBBBB", label="expected", rasterized=True)
    for at, (kind, own) in enumerate(events.groupby("class")):
        color, marker = CLASS_COLORS.get(str(kind), OTHER_CLASS), _MARKERS[at % len(_MARKERS)]
        axes.plot(own["frequency"], own["entropy"], marker, color=color, ms=3, label=shortened(kind), rasterized=True)
    axes.set(xlabel="Frequency of the event", ylabel="Entropy across tumor types (bits)")
    plain_log(axes, "x", lambda value: f"{100 * value:g}%")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


@styled
def tail_ratios(curves: pd.DataFrame, label: str) -> Figure:
    """`curves` has a `direction`, and only ratios above zero."""
    figure = new_figure(height=3.4)
    axes = figure.subplots()
    for direction, own in curves.groupby("direction"):
        color, dashes = DIRECTION_COLORS.get(str(direction), GRAY), "--" if direction == "ME" else "-"
        axes.plot(own["threshold"], own["ratio"], dashes, color=color, label=_NAMES[str(direction)])
        axes.fill_between(own["threshold"], own["ratio_low"], own["ratio_high"], color=color, alpha=0.12, linewidth=0)
    axes.axhline(1, color="black", linewidth=0.7)
    axes.set(xlabel="Score", ylabel=label)
    plain_log(axes, "xy")
    axes.legend()
    return figure


@styled
def null_and_types(pair: "pd.Series[int]", nulls: pd.DataFrame, types: pd.DataFrame) -> Figure:
    figure = new_figure(height=max(2.8, 1 + 0.18 * len(types)))
    left, right = figure.subplots(1, 2)
    left.stairs(
        nulls["shuffles"], np.append(nulls["overlap"], nulls["overlap"].max() + 1) - 0.5, fill=True, color="#BBB"
    )
    left.axvline(pair["overlap"], color=DIRECTION_COLORS.get(str(pair["direction"]), GRAY), label="observed")
    left.set(xlabel="Samples with both events", ylabel="Shuffled cohorts")
    whole_numbers(left, "x")
    left.legend(loc="lower right", bbox_to_anchor=(1, 1), borderpad=0)
    types, lines = types.sort_values("deviation_sd", kind="stable"), range(len(types))
    colors = [DIRECTION_COLORS.get(trend, GRAY) for trend in types["trend"]]
    right.barh(lines, types["deviation_sd"].replace([np.inf, -np.inf], np.nan), color=colors)
    name_rows(right, [shortened(name, 36) for name in types["tumor_type"]])
    spare = max(0, 6 - len(types)) / 2
    right.set_ylim(len(types) - 0.4 + spare, -0.6 - spare)
    right.axvline(0, color="black", linewidth=0.7)
    right.set(xlabel="Observed less expected (SDs)", visible=bool(len(types)))
    return figure


@styled
def recall_by_size(curve: pd.DataFrame) -> Figure:
    figure = new_figure(height=3.4)
    axes = figure.subplots()
    axes.fill_between(curve["samples"], curve["recall_low"], curve["recall_high"], color=GRAY, alpha=0.15, linewidth=0)
    for column, kind, look in (("recall", "all", "o-"), ("recall_co", "CO", "^-"), ("recall_me", "ME", "v--")):
        axes.plot(curve["samples"], curve[column], look, color=DIRECTION_COLORS.get(kind, GRAY), label=_NAMES[kind])
    _recall_axes(axes, "Samples")
    return figure


@styled
def recall_by_frequency(binned: pd.DataFrame) -> Figure:
    figure = new_figure(height=3.4)
    looks = dict(zip(binned["frequency"].unique(), zip(_MARKERS, PALETTE, strict=False), strict=False))
    for axes, (event, rows) in zip(figure.subplots(1, 2), binned.groupby("event", sort=False), strict=True):
        for frequency, own in rows.groupby("frequency", sort=False):
            (marker, color), label = looks[frequency], f"{frequency} ({own['pairs'].max():,})"
            axes.plot(own["samples"], own["recall"], marker=marker, color=color, ms=4, label=label)
        axes.set_title(f"By frequency of the {event} event (pairs)")
        _recall_axes(axes, "Samples")
    return figure


@styled
def robustness(table: pd.DataFrame) -> Figure:
    figure = new_figure(height=3.4)
    for axes, things in zip(figure.subplots(1, 2), ("calls", "events"), strict=True):
        changes = table[table["change"].str.endswith(things)].groupby("change")
        for (color, look), (change, own) in zip(((BLUE, "o-"), (VERMILION, "s--")), changes, strict=True):
            axes.plot(own["percent"], own["recall"], look, color=color, label=change)
            axes.fill_between(own["percent"], own["recall_low"], own["recall_high"], color=color, alpha=0.15, lw=0)
        axes.axhline(table["recall"].iloc[0], color=GRAY, linewidth=0.7, label="another seed alone")
        _recall_axes(axes, f"Percent of the {things}")
    return figure


def _recall_axes(axes: Axes, label: str) -> None:
    axes.set(xlabel=label, ylabel="Significant pairs found again", ylim=(0, 1.03), xlim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend()
