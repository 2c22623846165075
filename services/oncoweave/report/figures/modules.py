"""The network of each module."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from oncoweave.core.events import split_name
from oncoweave.core.formats.pairs import DIRECTION_NAMES
from oncoweave.report.figures.labels import fitted
from oncoweave.report.figures.style import (
    CLASS_COLORS,
    DIRECTION_COLORS,
    GRAY,
    OTHER_CLASS,
    WIDTH,
    blank_axes,
    new_figure,
    styled,
)

_COLUMNS = 2


@styled
def module_network(modules: pd.DataFrame, pairs: pd.DataFrame) -> Figure:
    """A circle of events for each row of modules.tsv, with its rows of module_pairs.tsv as lines."""
    columns = min(_COLUMNS, len(modules))
    radius = 0.72 if columns > 1 else max(0.72, min(2.0, 0.11 * modules["size"].max()))
    rows, row_inches = -(-len(modules) // columns), 2 * radius + 0.8
    figure = new_figure(height := rows * row_inches + 0.35)
    axes = blank_axes(figure)
    for at, (name, q_value) in enumerate(zip(modules["module"], modules["q_value"], strict=True)):
        x, top = WIDTH * (at % columns + 0.5) / columns, height - at // columns * row_inches
        axes.text(x, top - 0.2, f"{name} (q = {q_value:.1g})", ha="center", size=10)
        own = pairs[pairs["module"] == name]
        _draw_module(axes, own, pairs["weight"].max(), (x, top - 0.55 - radius), radius, WIDTH / columns / 2 - 0.05)
    keys = [Line2D([], [], color=DIRECTION_COLORS[key], label=name) for key, name in DIRECTION_NAMES.items()]
    keys.append(Line2D([], [], color=GRAY, linestyle=":", alpha=0.6, label="other pairs with a positive score"))
    figure.legend(handles=keys, loc="lower center", ncols=len(keys))
    return figure


def _draw_module(
    axes: Axes, pairs: pd.DataFrame, heaviest: float, center: tuple[float, float], radius: float, reach: float
) -> None:
    codes, events = pd.factorize(pd.concat([pairs["event_1"], pairs["event_2"]]), sort=True)
    angles = 2 * np.pi * (np.arange(len(events)) + 0.5) / len(events)
    outward = np.column_stack([np.sin(angles), np.cos(angles)])
    places = center + radius * outward
    lines = LineCollection(
        list(places[codes.reshape(2, -1).T]),
        colors=[
            (DIRECTION_COLORS.get(direction, GRAY), 1 if seed else 0.5)
            for direction, seed in zip(pairs["direction"], pairs["seed"], strict=True)
        ],
        linewidths=(0.6 + 3 * pairs["weight"] / heaviest).tolist(),
        linestyles=["-" if seed else ":" for seed in pairs["seed"]],
    )
    axes.add_collection(lines, autolim=False)
    colors = [CLASS_COLORS.get(split_name(event)[0] or "MUT", OTHER_CLASS) for event in events]
    axes.scatter(places[:, 0], places[:, 1], s=60, c=colors, edgecolors="white", zorder=3)
    for event, (x, y), across in zip(events, places + 0.13 * outward, outward[:, 0], strict=True):
        side = "center" if abs(across) < 0.01 else "left" if across > 0 else "right"
        axes.text(x, y, fitted(event, reach - abs(x - center[0]), 8), ha=side, va="center", fontsize=8)
