"""Figures of the additive-variance models."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from oncoweave.report.figures.labels import name_rows, shortened
from oncoweave.report.figures.style import BLUE, GRAY, VERMILION, new_figure, plain_log, styled

_NORMAL_95 = 1.96


def label_rows(axes: Axes, labels: pd.Series) -> None:
    """For a panel with a row for each label, the first on top."""
    name_rows(axes, [shortened(label, 56) for label in labels])


def joined(rows: pd.DataFrame, *columns: str) -> pd.Series:
    """Row labels from those of the columns that vary, and the last."""
    shown = [name for name in columns[:-1] if rows[name].nunique() > 1] + [columns[-1]]
    return rows[shown].astype("str").agg(": ".join, axis=1)


def _estimates(axes: Axes, rows: pd.DataFrame, prefix: str, shift: float, color: str, label: str) -> None:
    share, margin = rows[f"{prefix}variance_explained"], _NORMAL_95 * rows[f"{prefix}standard_error"]
    errors = [np.minimum(margin, share), np.minimum(margin, 1 - share)]
    marker = "s" if prefix else "o"
    axes.errorbar(
        share, np.arange(len(rows)) + shift, xerr=errors, fmt=marker, ms=4, color=color, label=label, clip_on=False
    )
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_xlabel("Variance explained")


@styled
def variance_explained(rows: pd.DataFrame) -> Figure:
    figure = new_figure(1.1 + 0.3 * len(rows))
    axes = figure.subplots()
    _estimates(axes, rows, "control_", 0.18, GRAY, "twins against twins (control)")
    axes.autoscale(axis="x")
    _estimates(axes, rows, "", -0.1, BLUE, "tumors against twins")
    label_rows(axes, joined(rows.assign(model=rows["model"].str.replace("_", " ")), "cohort", "model", "component"))
    for at, p_value in enumerate(rows["p_value"]):
        if not np.isnan(p_value):
            axes.text(1.01, at, f"p = {p_value:.2g}", va="center", transform=axes.get_yaxis_transform())
    figure.legend(loc="outside upper center", ncols=2, reverse=True)
    return figure


@styled
def null_comparison(rows: pd.DataFrame) -> Figure:
    figure = new_figure(0.8 + 0.24 * len(rows))
    axes = figure.subplots()
    _estimates(axes, rows, "", 0, BLUE, "")
    label_rows(axes, joined(rows, "cohort", "null_set"))
    return figure


@styled
def smallest_set(curve: pd.DataFrame, lower_bound: float) -> Figure:
    figure = new_figure(3, 6.5)
    axes = figure.subplots()
    axes.plot(curve["n_sites"], curve["held_out"], "o-", color=BLUE, ms=4, label="held-out patients")
    axes.plot(curve["n_sites"], curve["refitted"], "s--", color=VERMILION, ms=4, label="the same patients (the paper)")
    axes.axhline(lower_bound, color=GRAY, ls=":", label="lower 95% bound of all sites")
    axes.set(xlabel="Sites, by falling effect", ylabel="Variance explained", ylim=(0, None))
    plain_log(axes, "x")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend()
    return figure
