"""The look that all figures share."""

import io
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec

import matplotlib
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

Arguments = ParamSpec("Arguments")

# Okabe and Ito's colors, which stay apart under the common kinds of color blindness.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, YELLOW = PALETTE = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#56B4E9",
    "#F0E442",
)
GRAY, LIGHT_GRAY = "#777777", "#DDDDDD"
DIRECTION_COLORS = {"CO": BLUE, "ME": VERMILION}
CLASS_COLORS = {"MUT": GREEN, "AMP": VERMILION, "DEL": BLUE, "FUSION": PURPLE, "METH": ORANGE}
OTHER_CLASS = "#333333"
WIDTH = 9.0  # inches; the page shows this at about its true size

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "axes.titley": 1.0,  # or each drawing would measure what stands above the axes
    "figure.constrained_layout.use": True,
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "font.size": 9,
    "image.cmap": "cividis",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "oncoweave",
}
_LOCK = threading.RLock()  # matplotlib's settings are global


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows plain figures only after pyplot has been used."""
        self.savefig(png := io.BytesIO(), format="png")
        return png.getvalue()


@contextmanager
def style() -> Iterator[None]:
    with _LOCK, matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        yield


def styled(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """For every function that returns a figure. Users' names stay text: `$` starts no formula."""

    @wraps(draw)
    def draw_in_style(*arguments: Arguments.args, **options: Arguments.kwargs) -> Figure:
        with style():
            figure = draw(*arguments, **options)
            for text in figure.findobj(Text):
                if "$" in text.get_text():
                    text.set_parse_math(False)
        return figure

    return draw_in_style


def new_figure(height: float = 4.0, width: float = WIDTH) -> Figure:
    """Without pyplot, which keeps every figure alive and is not safe in threads."""
    return _Figure(figsize=(width, height))


def placed_axes(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Axes at a fixed place, in inches. Automatic layout would measure every label twice."""
    figure.set_layout_engine("none")
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def blank_axes(figure: Figure) -> Axes:
    """For diagrams: all of the figure, with inches from its lower left corner as coordinates."""
    width, height = figure.get_size_inches()
    axes = placed_axes(figure, 0, 0, width, height)
    axes.set(xlim=(0, width), ylim=(0, height), xticks=[], yticks=[])
    axes.set_axis_off()
    return axes


def plain_log(axes: Axes, which: str, label: Callable[[float], str] = "{:,.7g}".format) -> None:
    """Make the axes in `which` logarithmic, after plotting. Typeset powers of ten would take most of the time."""
    for name in which:
        axis = axes.xaxis if name == "x" else axes.yaxis
        if axis.get_scale() != "log":
            axes.set(**{f"{name}scale": "log"})
        low, high = axes.get_xlim() if name == "x" else axes.get_ylim()
        subs = (1, 2, 5) if high < 200 * low else (1,)
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]) if high < 6 * low else LogLocator(subs=subs))
        axis.set_major_formatter(FuncFormatter(lambda value, _: label(value)))
        axis.set_minor_locator(NullLocator())


def whole_numbers(axes: Axes, which: str = "xy") -> None:
    for name in which:
        (axes.xaxis if name == "x" else axes.yaxis).set_major_locator(
            MaxNLocator(7, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
        )
