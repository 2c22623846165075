"""A figure as SVG. `savefig` would draw it twice, and shape every label although the browser does that."""

# mypy: allow-untyped-calls

import io
from typing import Literal

from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

from oncoweave.core.wording import fit_for_xml
from oncoweave.report.figures.labels import inches
from oncoweave.report.figures.style import style

_POINTS = 72  # in an inch
_IMAGE_DPI = 150
_HEIGHT, _DESCENT = 0.97, 0.21  # of a line in DejaVu Sans, in ems


class _Renderer(RendererSVG):
    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: bool | Literal["TeX"]
    ) -> tuple[float, float, float]:
        size = prop.get_size_in_points()
        return _POINTS * inches(s, size), _HEIGHT * size, _DESCENT * size


class _Canvas(FigureCanvasSVG):
    renderer: _Renderer

    def get_renderer(self) -> _Renderer:
        """What the layout measures with."""
        return self.renderer


def as_svg(figure: Figure) -> bytes:
    """The figure is not for further use."""
    width, height = figure.get_size_inches()
    nothing = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    with style():
        canvas = _Canvas(figure)
        canvas.renderer = _Renderer(
            _POINTS * width, _POINTS * height, written := io.StringIO(), image_dpi=_IMAGE_DPI, metadata=nothing
        )
        figure.set_dpi(_POINTS)
        figure.draw(MixedModeRenderer(figure, width, height, _IMAGE_DPI, canvas.renderer))  # type: ignore[arg-type]
        canvas.renderer.finalize()
    return as_xml(written.getvalue())


def as_xml(svg: str) -> bytes:
    return fit_for_xml(svg).encode()
