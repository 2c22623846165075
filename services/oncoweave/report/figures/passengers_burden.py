"""Figures of the passengers' burden."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from oncoweave.report.figures.labels import shortened
from oncoweave.report.figures.passengers_variance import joined, label_rows
from oncoweave.report.figures.style import BLUE, GRAY, LIGHT_GRAY, PALETTE, VERMILION, new_figure, plain_log, styled

FDR = 0.1

_MARKERS = "os^Dv<>P"


def _dots(axes: Axes, rows: pd.DataFrame, values: pd.Series, labels: pd.Series, neutral: float) -> None:
    """One row each; filled where it passes FDR, and gray where there is no test."""
    tested = "q_value" in rows
    fill = np.where(rows["q_value"] <= FDR, BLUE, "white") if tested else GRAY
    axes.axvline(neutral, color=LIGHT_GRAY, zorder=0)
    axes.scatter(values, range(len(rows)), s=28, c=fill, edgecolors=BLUE if tested else GRAY, zorder=3)
    label_rows(axes, labels)


@styled
def effects(rows: pd.DataFrame, value: str, labels: tuple[str, ...], title: str, neutral: float = 0) -> Figure:
    """With `VALUE_low` and `VALUE_high` as intervals and `null_VALUE` as crosses, where the rows have them."""
    figure = new_figure(0.9 + 0.22 * len(rows), 7.5)
    axes = figure.subplots()
    _dots(axes, rows, rows[value], joined(rows, *labels), neutral)
    if f"{value}_low" in rows:
        axes.hlines(range(len(rows)), rows[f"{value}_low"], rows[f"{value}_high"], color=GRAY, lw=1)
    if f"null_{value}" in rows:
        axes.plot(rows[f"null_{value}"], range(len(rows)), "x", color=GRAY)
    if neutral == 1 and rows[value].max() > 5 and rows[value].min() > 0:
        plain_log(axes, "x")
    axes.set_xlabel(title)
    return figure


@styled
def impact_distribution(bins: pd.DataFrame, modes: pd.DataFrame) -> Figure:
    figure = new_figure(3)
    for axes, region in zip(figure.subplots(1, 2), ("noncoding", "coding"), strict=True):
        rows, peaks = bins[bins["region"] == region], modes[modes["region"] == region]
        axes.set(title=f"{region.capitalize()} passengers", xlabel="Impact score", ylabel="SNVs")
        if rows["observed"].any():
            axes.vlines(rows["impact"], 0.5, rows["observed"].clip(lower=0.5), color=BLUE, lw=3, label="observed")
            axes.plot(rows["impact"], rows["null"].replace(0, np.nan), "_", color="black", label="twins")
            axes.plot(
                peaks["impact"], np.full(len(peaks), 2 * rows["observed"].max()), "v", color=VERMILION, label="mode"
            )
            axes.set_yscale("log")
            axes.set_ylim(bottom=0.5)
            plain_log(axes, "y")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


@styled
def impact_against_burden(tumors: pd.DataFrame) -> Figure:
    figure = new_figure(3.2, 7.5)
    axes = figure.subplots()
    axes.plot(tumors["passengers"], tumors["null_higher_impact_share"], "x", ms=3, color=GRAY, label="twins")
    for rows, label, color, marker in (
        (tumors[tumors["msi"] != 1], "tumors", BLUE, "o"),
        (tumors[tumors["msi"] == 1], "MSI tumors", VERMILION, "^"),
    ):
        if len(rows):
            axes.plot(rows["passengers"], rows["higher_impact_share"], marker, ms=4, color=color, label=label)
    if tumors["passengers"].max() > 30 * tumors["passengers"].min():
        plain_log(axes, "x")
    axes.set(xlabel="Passengers", ylabel="Medium or high impact")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside right upper")
    return figure


@styled
def loss_of_function(rows: pd.DataFrame) -> Figure:
    categories = rows.drop_duplicates(["mutations", "category"])
    figure = new_figure(1.3 + 0.3 * len(categories), 7.5)
    axes = figure.subplots()
    places = pd.MultiIndex.from_frame(categories[["mutations", "category"]])
    axes.barh(range(len(categories)), categories["observed"], 0.7, color=LIGHT_GRAY, label="observed")
    for (name, part), marker, color in zip(rows.groupby("background", sort=False), cycle(_MARKERS), cycle(PALETTE)):
        at = places.get_indexer(pd.MultiIndex.from_frame(part[["mutations", "category"]]))
        axes.plot(part["expected"], at, marker, ms=5, mfc="none", color=color, label=f"expected: {shortened(name)}")
    label_rows(axes, joined(categories, "mutations", "category"))
    axes.set_xlabel("Deleterious losses of function")
    figure.legend(loc="outside upper center", ncols=4, fontsize=8)
    return figure


@styled
def motif_changes(rows: pd.DataFrame) -> Figure:
    figure = new_figure(1 + 0.2 * rows.groupby("event").size().max())
    for axes, event in zip(figure.subplots(1, 2), ("gain", "break"), strict=True):
        part = rows[rows["event"] == event].sort_values("difference", ascending=False, kind="stable")
        _dots(axes, part, 100 * part["difference"], part["factor"], 0)
        axes.set(title=f"Motif {event}s", xlabel="Tumors less twins, in percent of events")
    return figure


@styled
def spectra(rows: pd.DataFrame) -> Figure:
    groups = list(rows.groupby("mutations", sort=False))
    figure = new_figure(0.5 + 1.05 * len(groups))
    for axes, (name, part) in zip(figure.subplots(len(groups), squeeze=False)[:, 0], groups, strict=True):
        axes.vlines(range(len(part)), 0, part["normalized_share"], colors=list(np.repeat(PALETTE[:6], 16)), lw=4)
        axes.set_xticks(np.arange(6) * 16 + 7.5, part["channel"].str[2:5].unique())
        axes.set(xlim=(-1, len(part)), ylim=(0, None))
        axes.set_title(f"{shortened(name, 40)} ({part['observed'].sum():,} SNVs)", loc="left")
        axes.tick_params(axis="x", length=0)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


@styled
def frequency_against_conservation(rows: pd.DataFrame) -> Figure:
    figure = new_figure(3, 7.5)
    axes = figure.subplots()
    for (name, part), marker, color in zip(rows.groupby("group"), "^o", (VERMILION, BLUE), strict=False):
        sizes = 6 + 70 * np.sqrt(part["mutations"] / part["mutations"].max())
        axes.scatter(part["conservation"], part["mean_vaf"], sizes, color=color, marker=marker, label=name)
    axes.set(xlabel="Conservation", ylabel="Mean allele frequency")
    figure.legend(loc="outside right upper")
    return figure


@styled
def survival_curves(rows: pd.DataFrame) -> Figure:
    cohorts = list(rows.groupby("cohort", sort=False))
    figure = new_figure(3.2, min(9, 3 + 3 * len(cohorts)))
    for axes, (cohort, own) in zip(figure.subplots(1, len(cohorts), squeeze=False)[0], cohorts, strict=True):
        for (half, part), color, line in zip(own.groupby("conservation"), (BLUE, VERMILION), ("-", "--"), strict=False):
            time = np.append(0, part["time"])
            survival, low, high = (np.append(1, part[name]) for name in ("survival", "low", "high"))
            axes.step(time, survival, where="post", color=color, ls=line, label=f"{half} of mean conservation")
            axes.fill_between(time, low, high, step="post", color=color, alpha=0.15, lw=0)
        axes.set(title=shortened(cohort), xlabel="Time", ylabel="Surviving", ylim=(0, 1.02), xlim=(0, None))
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure
