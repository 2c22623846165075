"""Which samples carry which events."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from oncoweave.core.cohort import Cohort
from oncoweave.core.formats.cells import NOT_ASSAYED
from oncoweave.report.figures.labels import inches, name_rows, shortened
from oncoweave.report.figures.style import CLASS_COLORS, LIGHT_GRAY, OTHER_CLASS, WIDTH, new_figure, placed_axes, styled

_MOST_COLUMNS = 1200  # beyond this, neighboring samples share a column of blended color
_NOT_ASSAYED = "#FFFFFF"


def oncoprint_table(cohort: Cohort, events: Sequence[str]) -> pd.DataFrame:
    """The numbers behind `oncoprint`. It names no sample, since reports get passed around."""
    calls = _calls(cohort, events)
    carriers, assayed = (calls == 1).sum(axis=1), (calls != NOT_ASSAYED).sum(axis=1)
    return pd.DataFrame(
        {
            "event": list(events),
            "class": cohort.events.loc[list(events), "class"].array,
            "carriers": carriers,
            "assayed": assayed,
            "frequency": carriers / np.maximum(assayed, 1),
        }
    )


@styled
def oncoprint(cohort: Cohort, events: Sequence[str], labels: Sequence[str] | None = None) -> Figure:
    """A row for each of `events`, in that order, and a column for each sample that has any of them."""
    table, calls = oncoprint_table(cohort, events), _calls(cohort, events)
    calls = calls[:, (calls == 1).any(axis=0)]
    calls = calls[:, np.lexsort((*(calls == NOT_ASSAYED)[::-1], *(calls != 1)[::-1]))]
    shown = calls.shape[1]
    colors = {kind: CLASS_COLORS.get(kind, OTHER_CLASS) for kind in table["class"]}

    labels = [shortened(label, 36) for label in (events if labels is None else labels)]
    left, height = 0.15 + max(inches(label, 9) for label in labels), 0.3 + 0.22 * len(events)
    figure = new_figure(height + 0.7)
    axes = placed_axes(figure, left, 0.3, WIDTH - left - 0.65, height)
    if shown:
        image = _image(calls, [colors[kind] for kind in table["class"]])
        axes.imshow(image, aspect="auto", interpolation="none", extent=(0, shown, len(events) - 0.5, -0.5))
    axes.hlines(np.arange(len(events) + 1) - 0.5, 0, max(shown, 1), color="white", linewidth=2.5)
    axes.set(xlim=(0, max(shown, 1)), xticks=[])
    axes.set_xlabel(f"The {shown:,} of {len(cohort.samples):,} samples that have any of these events")
    name_rows(axes, labels)
    axes.spines[:].set_visible(False)
    for row, frequency in enumerate(table["frequency"]):
        axes.text(1.01, row, f"{frequency:.1%}", transform=axes.get_yaxis_transform(), va="center")

    keys = [Patch(color=color, label=shortened(kind, 12)) for kind, color in colors.items()]
    keys.append(Patch(color=LIGHT_GRAY, label="not altered"))
    if (calls == NOT_ASSAYED).any():
        keys.append(Patch(facecolor=_NOT_ASSAYED, edgecolor=LIGHT_GRAY, label="not assayed"))
    figure.legend(handles=keys, loc="upper center", ncols=min(len(keys), 8), columnspacing=1.2, handlelength=1.2)
    return figure


def _calls(cohort: Cohort, events: Sequence[str]) -> NDArray[np.int8]:
    position = pd.Series(range(len(cohort.events)), cohort.events.index)
    return np.asarray(cohort.calls[:, position[list(events)].to_numpy()].T)


def _image(calls: NDArray[np.int8], colors: Sequence[str]) -> NDArray[np.float64]:
    edges = np.linspace(0, calls.shape[1], min(calls.shape[1], _MOST_COLUMNS) + 1).astype(np.intp)
    rows = []
    for row, color in zip(calls, colors, strict=True):
        palette = np.empty((3, 3))
        palette[[0, 1, NOT_ASSAYED]] = to_rgb(LIGHT_GRAY), to_rgb(color), to_rgb(_NOT_ASSAYED)
        rows.append(np.add.reduceat(palette[row], edges[:-1]) / np.diff(edges)[:, None])
    return np.clip(rows, 0, 1)
