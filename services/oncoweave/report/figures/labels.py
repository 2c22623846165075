"""Users' names in figures: shortened, measured, and set beside rows and columns."""

import re
import warnings
from collections.abc import Iterable
from functools import lru_cache

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import offset_copy

_REGION = re.compile(r"([A-Za-z]{1,6})\W.*?(chr\w{1,2}):(\d{1,9})-\d+")
_MEASURED_SIZE = 100


def shortened(name: object, most: int = 24) -> str:
    """Keeps both ends, since long names often differ only at the last. A region keeps its class and place."""
    text = " ".join(str(name).split())
    if len(text) > most and (region := _REGION.fullmatch(text)):
        text = f"{region[1]} {region[2]}:{int(region[3]) / 1e6:.1f} Mb"
    tail = most // 3
    return text if len(text) <= most else f"{text[: most - tail - 1]}\N{HORIZONTAL ELLIPSIS}{text[-tail:]}"


def fitted(name: object, width: float, size: float) -> str:
    """Shortened until it is at most `width` inches long."""
    tries = (shortened(name, most) for most in range(48, 5, -1))
    return next((text for text in tries if inches(text, size) <= width), shortened(name, 5))


def inches(text: str, size: float) -> float:
    """The width of a line, without kerning."""
    return sum(map(_advance, text)) * size / 72


@lru_cache(4096)
def _advance(character: str) -> float:
    if character >= "\u2e80":  # East Asian scripts, which the browser's fonts draw as squares of one em
        return 1.0
    return _width(f"|{character if character.isprintable() else ' '}|") - _width("||")


@lru_cache(256)
def _width(text: str) -> float:
    font = FontProperties(family=["DejaVu Sans"], size=_MEASURED_SIZE)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        return text_to_path.get_text_width_height_descent(text, font, False)[0] / _MEASURED_SIZE


def name_rows(axes: Axes, labels: Iterable[str], size: float = 9) -> None:
    """At 0, 1, 2 and so on, the first on top. Tick labels would take several times as long."""
    beside = offset_copy(axes.get_yaxis_transform(), axes.get_figure(root=True), x=-4, units="points")
    row = 0
    for row, label in enumerate(labels):
        axes.text(0, row, label, transform=beside, ha="right", va="center", size=size)
    axes.set(yticks=[], ylim=(row + 0.5, -0.5))


def name_columns(axes: Axes, labels: Iterable[str], size: float = 9) -> None:
    below = offset_copy(axes.get_xaxis_transform(), axes.get_figure(root=True), y=-4, units="points")
    for column, label in enumerate(labels):
        axes.text(
            column, 0, label, transform=below, rotation=90, rotation_mode="anchor", ha="right", va="center", size=size
        )
    axes.set_xticks([])
