"""Pictures of tumor classes."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from oncoweave.report.figures.labels import inches, name_columns, name_rows, shortened
from oncoweave.report.figures.style import (
    BLUE,
    GRAY,
    GREEN,
    LIGHT_GRAY,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    WIDTH,
    YELLOW,
    blank_axes,
    new_figure,
    placed_axes,
    styled,
    whole_numbers,
)

_ROW_INCHES, _LABEL_SIZE = 0.19, 7.5


@styled
def class_tree(tree: pd.DataFrame) -> Figure:
    """Rows of tree.tsv, each after its parent, with a `label` of determinants."""
    figure = new_figure(0.1 + _ROW_INCHES * len(tree))
    axes = blank_axes(figure)
    row_of = {name: row for row, name in enumerate(tree["class"])}
    depth = tree["level"].to_numpy()
    left = 0.25 * depth
    elbows = [
        [(left[row_of[parent]], row_of[parent]), (left[row_of[parent]], row), (left[row], row)]
        for row, parent in enumerate(tree["parent"])
        if parent
    ]
    axes.add_collection(LineCollection(elbows, colors=GRAY, linewidths=0.8))
    colors = [{"M": GREEN, "C": BLUE}.get(name[0], GRAY) for name in tree["class"]]
    axes.scatter(left, range(len(tree)), s=12 + 110 * tree["size"] / max(1, tree["size"].max()), c=colors, zorder=3)
    for row, (name, size, label) in enumerate(zip(tree["class"], tree["size"], tree["label"], strict=True)):
        weight = "bold" if depth[row] < 2 else "normal"
        axes.text(left[row] + 0.12, row, f"{shortened(name, 12)} ({size:,})", va="center", weight=weight)
        axes.text(left.max() + 1.6, row, shortened(label, 95), va="center", fontsize=8)
    axes.set(xlim=(-0.15, 9), ylim=(len(tree) - 0.3, -0.7))
    return figure


@styled
def share_heatmaps(parts: Mapping[str, pd.DataFrame], meaning: str) -> Figure:
    """Tables of shares from 0 to 1, one below the other, by title. Their indexes and columns label them."""
    left = max(_label_inches(part.index) for part in parts.values())
    widths = [min(WIDTH - left - 1.1, 0.5 * part.shape[1]) for part in parts.values()]
    heights = [(0.3, _ROW_INCHES * len(part), _label_inches(part.columns)) for part in parts.values()]
    top = total = max(2.0, sum(map(sum, heights)))
    figure = new_figure(total, left + max(widths) + 1.1)
    for (title, part), width, (above, height, below) in zip(parts.items(), widths, heights, strict=True):
        axes = placed_axes(figure, left, top - above - height, width, height)
        axes.set(title=title, facecolor=LIGHT_GRAY)  # the gray shows where nothing was assayed
        name_columns(axes, map(_label, part.columns), _LABEL_SIZE)
        name_rows(axes, map(_label, part.index), _LABEL_SIZE)
        image = axes.imshow(part.to_numpy(float), cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
        top -= above + height + below
    key = placed_axes(figure, left + max(widths) + 0.15, total - 1.8, 0.15, 1.5)
    figure.colorbar(image, key, label=meaning, ticks=[0, 0.5, 1], format=PercentFormatter(1))
    return figure


def _label(name: str) -> str:
    return shortened(name, 36)


def _label_inches(labels: "pd.Index[str]") -> float:
    return 0.15 + max(inches(_label(label), _LABEL_SIZE) for label in labels)


@styled
def alteration_loads(loads: pd.DataFrame) -> Figure:
    """`samples` for each `top_class`, number of `mutations` and number of `copy_number_events`."""
    figure = new_figure(4.5)
    axes = figure.add_subplot(xlabel="Copy-number events in a sample", ylabel="Mutations in a sample")
    names = loads.groupby("top_class")["samples"].sum().sort_values(ascending=False, kind="stable").index
    colors = {"M": cycle([GREEN, ORANGE, VERMILION, YELLOW]), "C": cycle([BLUE, PURPLE, SKY])}
    keys = []
    for at, name in enumerate(names):
        own, turn = loads[loads["top_class"] == name], 2 * np.pi * at / len(names)
        # Each class sits a little off the grid, so that none hides another.
        x, y = own["copy_number_events"] + 0.2 * np.cos(turn), own["mutations"] + 0.2 * np.sin(turn)
        color = next(colors[name[0]]) if name[0] in colors else GRAY if name == "other" else "black"
        sizes = 6 * np.sqrt(own["samples"])
        axes.scatter(x, y, s=sizes, color=color, alpha=0.6, linewidths=0, rasterized=True)
        keys.append(Line2D([], [], marker="o", linestyle="", color=color, alpha=0.6, label=shortened(name)))
    whole_numbers(axes)
    figure.legend(handles=keys, title="Top class", loc="outside right upper")
    return figure
