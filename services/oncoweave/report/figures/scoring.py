"""Scored pairs."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from oncoweave.core.formats.pairs import DIRECTION_NAMES
from oncoweave.report.figures.labels import fitted, inches, shortened
from oncoweave.report.figures.style import (
    CLASS_COLORS,
    DIRECTION_COLORS,
    GRAY,
    OTHER_CLASS,
    WIDTH,
    blank_axes,
    new_figure,
    placed_axes,
    styled,
)

_PLACES_ON_AN_AXIS = 250
_PLOT_INCHES, _KEY_INCHES = 4.9, 2.9
_MARGIN = 0.05  # below zero, as a share of an axis, so that numbers fit under the pairs that share no sample


def overlap_points(pairs: pd.DataFrame) -> pd.DataFrame:
    """Every significant pair, and the others merged where they would be drawn on top of each other."""
    others = pairs.loc[~pairs["significant"], ["overlap", "expected_overlap"]]
    places = np.sqrt(others.to_numpy(np.float64))
    places = np.rint(places * _PLACES_ON_AN_AXIS / places.max(initial=1)).astype(np.int64)
    _, first, merged = np.unique(places @ [1, _PLACES_ON_AN_AXIS + 1], return_index=True, return_counts=True)
    called = pairs.loc[pairs["significant"], ["event_1", "event_2", "direction", "overlap", "expected_overlap"]]
    rest = others.iloc[first].assign(event_1="", event_2="", direction="", pairs=merged)
    return pd.concat([called.assign(pairs=1), rest], ignore_index=True)


@styled
def observed_against_expected(points: pd.DataFrame, labeled: pd.DataFrame) -> Figure:
    """`labeled` has the pairs to name: `label_1`, `label_2`, `direction`, `overlap` and `expected_overlap`."""
    figure = new_figure(_PLOT_INCHES + 0.6, WIDTH if len(labeled) else _PLOT_INCHES + 2.4)
    axes = placed_axes(figure, 0.75, 0.5, _PLOT_INCHES, _PLOT_INCHES)
    top = (math.sqrt(max(points[["overlap", "expected_overlap"]].max().max(), 1)) * 1.05) ** 2
    roots = (lambda value: np.sign(value) * np.sqrt(np.abs(value)), lambda root: root * np.abs(root))
    axes.set_xscale("function", functions=roots)
    axes.set_yscale("function", functions=roots)
    ticks, limits = list(_root_ticks(top)), (-top * _MARGIN**2, top)
    axes.set(xticks=ticks, yticks=ticks, xlim=limits, ylim=limits)
    axes.set(xlabel="Samples with both events: expected", ylabel="Samples with both events: observed")
    axes.plot([0, top], [0, top], color=GRAY, linewidth=0.7)
    kinds = [("", "not significant", "#BBBBBB", ".", 3)]
    kinds += [
        (key, name, DIRECTION_COLORS[key], "^" if key == "CO" else "v", 5) for key, name in DIRECTION_NAMES.items()
    ]
    for direction, name, color, marker, size in kinds:
        if len(chosen := points[points["direction"] == direction]):
            place = chosen["expected_overlap"], chosen["overlap"]
            axes.plot(*place, marker, color=color, markersize=size, label=name, rasterized=len(chosen) > 300)
    axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1), borderaxespad=0, handletextpad=0.2, borderpad=0)
    _number_pairs(axes, labeled.sort_values("direction", kind="stable"), points, top)
    return figure


def _root_ticks(top: float) -> Iterator[int]:
    yield (last := 0)
    for tick in (first * 10**power for power in range(8) for first in (1, 2, 5)):
        if tick <= top and math.sqrt(tick) - math.sqrt(last) > 0.06 * math.sqrt(top):
            yield (last := tick)


def _number_pairs(axes: Axes, labeled: pd.DataFrame, points: pd.DataFrame, top: float) -> None:
    """Each number goes to the nearest free spot beside its pair, and the names stand beside the plot."""
    side = 72 * _PLOT_INCHES

    def in_points(pairs: pd.DataFrame) -> NDArray[np.complex128]:
        x, y = (np.sqrt(pairs[["expected_overlap", "overlap"]].to_numpy(float).T / top) + _MARGIN) / (1 + _MARGIN)
        return np.asarray(side * (x + 1j * y))

    taken, others = in_points(points[points["direction"] != ""]), in_points(points[points["direction"] == ""])
    turns = np.exp(1j * np.pi / 6 * np.array([0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6]))
    line = side - 56
    for number, (pair, point) in enumerate(zip(labeled.to_dict("records"), in_points(labeled), strict=True), start=1):
        color, away = DIRECTION_COLORS[pair["direction"]], (-1 + 1j if pair["direction"] == "CO" else 1 - 1j) / 2**0.5
        spots = point + np.outer([9, 18, 28, 38], away * turns).ravel()
        spots = spots[(np.minimum(spots.real, spots.imag) > 6) & (np.maximum(spots.real, spots.imag) < side)]
        room, room_from_gray = (abs(spots[:, None] - each).min(axis=1, initial=side) for each in (taken, others))
        spot = spots[np.argmax(np.minimum(room, 8.5) + (room_from_gray > 5))]
        taken = np.append(taken, [spot - 2, spot + 2])
        write = partial(axes.text, color=color, size=8, transform=axes.transAxes)
        write(spot.real / side, spot.imag / side, str(number), ha="center", va="center")
        if abs(spot - point) > 10:
            ends = (point + (spot - point) * np.array([3, abs(spot - point) - 5]) / abs(spot - point)) / side
            axes.plot(ends.real, ends.imag, color=color, linewidth=0.4, transform=axes.transAxes)
        first, second = (fitted(pair[f"label_{end}"], _KEY_INCHES - 0.3, 8) for end in "12")
        names = f"{first} and {second}"
        lines = [names] if inches(names, 8) < _KEY_INCHES else [first, f"and {second}"]
        write(1.06, line / side, str(number), ha="right", va="top")
        write(1.075, line / side, "\n".join(lines), va="top")
        line -= 7 + 10 * len(lines)


@styled
def network(edges: pd.DataFrame) -> Figure:
    """`edges` has `node_1`, `node_2`, `class_1`, `class_2` and `direction`. Nodes stand on a circle, so that no two
    names collide."""
    nodes = connected_order(list(zip(edges["node_1"], edges["node_2"], strict=True)))
    kinds = {node: kind for end in "12" for node, kind in zip(edges[f"node_{end}"], edges[f"class_{end}"], strict=True)}
    angles = np.pi / 2 - 2 * np.pi * (np.arange(len(nodes)) + 0.5) / len(nodes)
    crowded, labels = len(nodes) > 24, [fitted(node, 2.0, 8) for node in nodes]
    radius = min(2.0, 0.8 + 0.07 * len(nodes))
    tips = np.sin(angles) * (radius + 0.1 + crowded * np.array([inches(label, 8) for label in labels]))
    center = np.array([WIDTH / 2, 0.2 - tips.min()])
    place = dict(zip(nodes, radius * np.c_[np.cos(angles), np.sin(angles)], strict=True))

    figure = new_figure(height=center[1] + tips.max() + 0.6)
    axes = blank_axes(figure)
    along = np.linspace(0, 1, 24)[:, None]
    keys = []
    for direction, name in DIRECTION_NAMES.items():
        chosen, curves = edges[edges["direction"] == direction], []
        for start, end in zip(chosen["node_1"].map(place), chosen["node_2"].map(place), strict=True):
            bend = (start + end) / 2 * max(0, 0.85 - np.hypot(*(start - end)) / radius / 2)
            curves.append(center + (1 - along) ** 2 * start + 2 * along * (1 - along) * bend + along**2 * end)
        color = DIRECTION_COLORS[direction]
        dashes: Literal["solid", "dashed"] = "solid" if direction == "CO" else "dashed"
        axes.add_collection(LineCollection(curves, colors=color, linestyles=dashes, linewidths=1.3), autolim=False)
        keys.append(Line2D([], [], color=color, linestyle=dashes, label=name))
    for kind in sorted(set(kinds.values())):
        spots = center + np.array([place[node] for node in nodes if kinds[node] == kind])
        keys += axes.plot(*spots.T, "o", color=CLASS_COLORS.get(kind, OTHER_CLASS), ms=7, label=shortened(kind, 12))
    for node, label, angle in zip(nodes, labels, angles, strict=True):
        left = math.cos(angle) < 0
        turn = math.degrees(angle) + 180 * left if crowded else 0
        x, y = center + place[node] * (1 + 0.12 / radius)
        side = "right" if left else "left"
        axes.text(x, y, label, rotation=turn, rotation_mode="anchor", ha=side, va="center", size=8)
    figure.legend(handles=keys, loc="upper center", ncols=min(len(keys), 7), columnspacing=1.2, handletextpad=0.4)
    return figure


def connected_order(pairs: list[tuple[str, str]]) -> list[str]:
    """The events of these pairs, depth first from the first pair, so that partners stand close together."""
    partners: dict[str, list[str]] = {}
    for one, other in pairs:
        partners.setdefault(one, []).append(other)
        partners.setdefault(other, []).append(one)
    order: dict[str, None] = {}
    waiting = list(partners)[::-1]
    while waiting:
        if (event := waiting.pop()) not in order:
            order[event] = None
            waiting += sorted(partners[event], key=lambda partner: -len(partners[partner]))
    return list(order)
