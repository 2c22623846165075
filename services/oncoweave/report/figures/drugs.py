"""Drug response and expression signatures."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from oncoweave.report.figures.labels import inches, name_rows, shortened
from oncoweave.report.figures.style import BLUE, GRAY, LIGHT_GRAY, VERMILION, new_figure, styled, whole_numbers

# For each verdict: its wording, color and marker.
_VERDICTS = {
    "": ("not significant", LIGHT_GRAY, "."),
    "significant": ("significant", BLUE, "o"),
    "one event": ("one event can explain it", GRAY, "x"),
    "both events": ("both events matter", BLUE, "s"),
    "interaction": ("the events interact", VERMILION, "o"),
}
_LABELLED = 5


def drug_label(row: Any) -> str:
    return shortened(row.drug_name or row.drug, 20)


@styled
def volcano(tests: pd.DataFrame, contrast: str) -> Figure:
    """`tests` has `name`, `verdict`, and the columns of a table of associations. The most telling come first."""
    figure = new_figure(4.2)
    axes = figure.subplots()
    height = -np.log10(tests["p_value"])
    for verdict, (label, color, marker) in _VERDICTS.items():
        if (chosen := tests["verdict"] == verdict).any():
            points = tests["effect"][chosen], height[chosen]
            axes.scatter(*points, 16, color, marker=marker, label=label, rasterized=bool(chosen.sum() > 300))
    axes.axvline(0, color=GRAY, linewidth=0.5)
    axes.set_xlabel(f"Adjusted difference in response, {contrast} (left: more sensitive)")
    axes.set_ylabel("\N{MINUS SIGN}log10 p")
    axes.set_ylim(0, 1.1 * height.max() + 0.1)
    middle, used = np.mean(axes.get_xlim()), list[float]()
    for _, row in tests[tests["verdict"] != ""].head(_LABELLED).iterrows():
        x, y = row["effect"], -np.log10(row["p_value"])
        if all(abs(y - other) > 0.04 * height.max() for other in used):
            used.append(y)
            side = 1 if x < middle else -1
            place: dict[str, Any] = {"textcoords": "offset points", "ha": "left" if side > 0 else "right"}
            axes.annotate(
                f"{shortened(row.get('explained_by') or row['name'], 40)}: {drug_label(row)}",
                (x, y),
                (5 * side, 0),
                va="center",
                size=8,
                **place,
            )
    figure.legend(loc="outside upper center", ncols=4)
    return figure


@styled
def four_groups(lines: pd.DataFrame) -> Figure:
    hits = [hit for _, hit in lines.groupby(["event_1", "event_2"], sort=False)]
    columns = min(3, len(hits))
    rows = -(-len(hits) // columns)
    figure = new_figure(3.0 * rows, 3.0 * max(1.5, columns))
    for place, hit in enumerate(hits, start=1):
        axes, first = figure.add_subplot(rows, columns, place), hit.iloc[0]
        group = hit["has_event_1"] + 2 * hit["has_event_2"]
        wording, color, _ = _VERDICTS[first.verdict]
        values = [hit["response"][group == each].to_numpy() for each in range(4)]
        for at, each in enumerate(values):
            spread = (np.arange(len(each)) * 0.618 % 1 - 0.5) * 0.5
            shade = color if at == 3 else GRAY
            axes.scatter(
                at + spread,
                each,
                7 if len(each) > 30 else 18,
                shade,
                alpha=0.6,
                linewidths=0,
                rasterized=len(each) > 100,
            )
        axes.boxplot(values, positions=range(4), widths=0.65, showfliers=False, medianprops={"color": "black"})
        names = ["neither", shortened(first.event_1, 16), shortened(first.event_2, 16), "both"]
        labels = [f"{name} ({len(each)})" for name, each in zip(names, values, strict=True)]
        axes.set_xticks(range(4), labels, rotation=30, ha="right", rotation_mode="anchor")
        axes.set(title=f"{drug_label(first)}\n{wording}", ylabel=first.measure)
    return figure


@styled
def similarity(pairs: pd.DataFrame, overall: pd.DataFrame) -> Figure:
    figure = new_figure(3.8)
    wording = {"single": "single-altered lines", "same_type": "lines of one tumor type"}
    for axes, row in zip(figure.subplots(1, 2), overall.to_dict("records"), strict=True):
        name = row["against"]
        found, expected, low = pairs[f"{name}_auc"], pairs[f"{name}_expected_auc"], pairs[f"{name}_p_value"] <= 0.05
        axes.scatter(expected[~low], found[~low], 14, GRAY, marker="x", label="p > 0.05")
        axes.scatter(expected[low], found[low], 18, VERMILION, label="p \N{LESS-THAN OR EQUAL TO} 0.05")
        axes.axline((0.5, 0.5), slope=1, color=GRAY, linewidth=0.6)
        both = pd.concat([found, expected, pd.Series([0.45, 0.55])])
        limits = (both.min() - 0.03, both.max() + 0.03)
        axes.set(xlim=limits, ylim=limits, xlabel="AUC with shuffled lines (median)", ylabel="Observed AUC")
        axes.set_title(
            f"Against {wording[name]}\n{row['n_significant']} of {row['n_pairs']} pairs, where shuffles give "
            f"{row['expected']:.1f} (p = {row['p_value']:.2g})"
        )
        axes.legend(loc="lower right")
    return figure


@styled
def signature_effects(tests: pd.DataFrame) -> Figure:
    """`tests` has `name`, `gene_set`, `cohens_d` and `verdict`."""
    (column, names), (row, sets) = pd.factorize(tests["name"], sort=True), pd.factorize(tests["gene_set"], sort=True)
    grid = np.full((len(sets), len(names)), np.nan)
    grid[row, column] = tests["cohens_d"]
    figure, axes = _heatmap(
        grid, sets, "Cohen's d", 0.5 + 0.71 * max(inches(name, 9) for name in names), min(9, 5 + 0.4 * len(names))
    )
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
    for verdict in ("interaction", "both events", "one event"):
        if (chosen := (tests["verdict"] == verdict).to_numpy()).any():
            label, _, marker = _VERDICTS[verdict]
            edge = None if marker == "x" else "white"
            axes.scatter(column[chosen], row[chosen], 24, "black", marker=marker, edgecolors=edge, label=label)
    if (tests["verdict"] != "").any():
        figure.legend(loc="outside upper center", ncols=3)
    return figure


@styled
def signature_scores(scores: pd.DataFrame) -> Figure:
    """Samples by gene sets."""
    standardized = (scores - scores.mean()) / scores.std(ddof=0).replace(0, 1)
    figure, axes = _heatmap(standardized.to_numpy().T, scores.columns, "Score, in SDs of its gene set", 0.4, 9)
    whole_numbers(axes, "x")
    axes.set_xlabel("Samples")
    return figure


def _heatmap(grid: np.ndarray, sets: Any, measure: str, margin: float, width: float) -> tuple[Figure, Axes]:
    figure = new_figure(max(2.2, 0.2 * len(sets) + 0.4) + margin, width)
    axes = figure.subplots()
    most = float(np.clip(np.abs(np.nan_to_num(grid)).max(), 1, 3))
    image = axes.imshow(grid, cmap="RdBu_r", vmin=-most, vmax=most, aspect="auto", interpolation="none")
    axes.set_facecolor(LIGHT_GRAY)
    name_rows(axes, [shortened(str(name).removeprefix("HALLMARK_"), 34) for name in sets])
    figure.colorbar(image, label=measure, fraction=0.05)
    return figure, axes
