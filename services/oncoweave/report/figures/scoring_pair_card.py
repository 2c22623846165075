"""One pair at a glance: its oncoprint, null distribution and tumor types.

Written as SVG directly, since a report has hundreds and matplotlib needs a tenth of a second for each.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from html import escape
from typing import Any

from oncoweave.report.figures.labels import shortened
from oncoweave.report.figures.style import DIRECTION_COLORS, GRAY, LIGHT_GRAY

Row = Mapping[Hashable, Any]

_WIDTH, _LINE, _TOP = 860, 14, 84
_MOST_TYPES, _MOST_SDS = 20, 12
_FONT = 'font-family="DejaVu Sans, Arial, sans-serif" font-size="11"'


def pair_card(pair: Row, nulls: Sequence[Row], types: Sequence[Row]) -> str:
    """From a row of pair_checks.tsv, and its rows of pair_nulls.tsv and pair_tumor_types.tsv."""
    color = DIRECTION_COLORS.get(pair["direction"], GRAY)
    height = _TOP + max(130, _LINE * (min(len(types), _MOST_TYPES) + 1))
    marks = "".join([*_oncoprint(pair, color), *_null(pair, nulls, color), *_types(types)])
    size = f'width="{_WIDTH}" height="{height}" viewBox="0 0 {_WIDTH} {height}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {_FONT}>{marks}</svg>'


def _oncoprint(pair: Row, color: str) -> Iterator[str]:
    left, both = 190, pair["overlap"]
    first, second = pair["support_1"] - both, pair["support_2"] - both
    scale = (_WIDTH - left - 10) / (first + both + second)
    for top, end, start in ((4, "1", 0), (22, "2", first)):
        yield _text(left - 6, top + 12, shortened(pair[f"event_{end}"], 24), "end")
        yield _box(left, top, _WIDTH - left - 10, 16, LIGHT_GRAY)
        yield _box(left + start * scale, top, pair[f"support_{end}"] * scale, 16, color)
    yield _text(
        left, 52, f"Samples with the first event alone: {first:,}; both: {both:,}; the second alone: {second:,}"
    )


def _null(pair: Row, nulls: Sequence[Row], color: str) -> Iterator[str]:
    left, width, height, seen = 20, 360, 95, pair["overlap"]
    low, high = min(seen, nulls[0]["overlap"]), max(seen, nulls[-1]["overlap"])
    step, tallest, base = width / (high - low + 1), max(row["shuffles"] for row in nulls), _TOP + 14 + height
    yield _text(left, _TOP - 6, "Shared samples in the shuffled cohorts")
    bars = (
        f"M{left + (row['overlap'] - low + 0.5) * step:.1f} {base}v{-height * row['shuffles'] / tallest:.1f}"
        for row in nulls
    )
    yield f'<path d="{"".join(bars)}" stroke="#BBBBBB" stroke-width="{0.9 * step:.2f}"/>'
    place = left + (seen - low + 0.5) * step
    yield _box(left, base, width, 1, GRAY) + _box(place - 1, _TOP + 12, 2, height + 2, color)
    yield _text(place, _TOP + 8, f"observed: {seen:,}", "start" if place < left + width / 2 else "end")
    yield _text(left + step / 2, base + 14, str(low), "middle")
    yield _text(left + width - step / 2, base + 14, str(high), "middle")


def _types(types: Sequence[Row]) -> Iterator[str]:
    if not types:
        return
    shown = sorted(types, key=lambda row: -abs(row["deviation_sd"]))[:_MOST_TYPES]
    middle, scale = 670, 90 / max(3, min(_MOST_SDS, abs(shown[0]["deviation_sd"])))
    which = "By tumor type" if len(shown) == len(types) else f"The {len(shown)} strongest tumor types"
    yield _text(430, _TOP - 6, f"{which}: deviation in SDs") + _text(_WIDTH - 6, _TOP - 6, "shared (expected)", "end")
    for line, row in enumerate(sorted(shown, key=lambda row: row["deviation_sd"])):
        top, length = _TOP + line * _LINE, scale * max(-_MOST_SDS, min(_MOST_SDS, row["deviation_sd"]))
        yield _text(574, top + 10, shortened(row["tumor_type"], 28), "end")
        yield _box(middle + min(0, length), top + 1, abs(length), _LINE - 3, DIRECTION_COLORS.get(row["trend"], GRAY))
        yield _text(_WIDTH - 6, top + 10, f"{row['overlap']:,} ({row['expected_overlap']:.1f})", "end")
    bottom = _TOP + len(shown) * _LINE
    yield _box(middle, _TOP, 0.7, bottom - _TOP, "black")
    for sds in (-1, 0, 1):
        yield _text(middle + 90 * sds, bottom + 11, f"{90 * sds / scale:.2g}", "middle")


def _box(x: float, y: float, width: float, height: float, color: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{color}"/>'


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'
