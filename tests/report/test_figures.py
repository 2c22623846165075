"""The figures, as Python functions and in the page."""

import base64
import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

import oncoweave
from oncoweave.report.catalog import FIGURES
from oncoweave.report.figures.labels import inches, shortened
from oncoweave.report.figures.modules import module_network
from tests.support import small_cohort


@pytest.fixture(scope="module")
def cohort():
    """Long names and 45 tumor types in two groups, each with five events that exclude each other."""
    rng = np.random.default_rng(0)
    types = rng.integers(45, size=900)
    calls = rng.random((900, 30)) < np.where(types[:, None] % 2 == np.arange(30) // 15, 0.3, 0.02)
    calls[:, :5] = calls[:, 15:20] = False
    calls[np.arange(900), types % 2 * 15 + rng.integers(5, size=900)] = True
    events = [f"NM_00{number}.4(WNK{number}):c.2573T>G_p.LEU858ARG $x^{number}$" for number in range(30)]
    names = [f"s{number}" for number in range(900)]
    described = [f"Undifferentiated Pleomorphic Sarcoma/Malignant Fibrous Histiocytoma {kind}" for kind in types]
    return oncoweave.Cohort(
        pd.DataFrame(calls, names, events),
        pd.DataFrame({"sample": names, "tumor_type": described}),
        pd.DataFrame({"event": events, "class": "MUT"}),
    )


@pytest.fixture(scope="module")
def result(cohort):
    return oncoweave.run(cohort, permutations=500)


def faults(figure):
    """Labels that leave the figure or cover each other, as measured by another renderer than the report's."""
    drawn = []
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    renderer = canvas.get_renderer()
    renderer.draw_text = lambda *arguments, mtext=None, **options: drawn.append(mtext)
    figure.draw(renderer)
    boxes = {text: text.get_window_extent(renderer).padded(-1.5) for text in drawn if text is not None}
    outside = [text.get_text() for text, box in boxes.items() if figure.bbox.count_contains(box.corners()) < 4]
    upright = [(text.get_text(), box) for text, box in boxes.items() if text.get_rotation() % 90 == 0]
    return outside + [(a, b) for (a, one), (b, other) in combinations(upright, 2) if one.overlaps(other)]


def test_long_names_are_neither_cut_off_nor_covered(result, cohort):
    figures = oncoweave.draw_figures(result, cohort)
    figures |= oncoweave.draw_figures(oncoweave.explain(result, list(result.pairs.iloc[0, :2])))
    events = cohort.events.index
    pairs = pd.DataFrame({"event_1": events, "event_2": np.roll(events.to_numpy().reshape(3, 10), 1, axis=1).ravel()})
    pairs = pairs.assign(module=np.repeat(["a", "b", "c"], 10), direction="ME", seed=True, weight=1.0)
    figures["modules"] = module_network(pd.DataFrame({"module": ["a", "b", "c"], "size": 10, "q_value": 0.01}), pairs)
    assert {"pair_network", "class_tumor_types", "explained_null"} <= set(figures)
    assert {name: found for name, figure in figures.items() if (found := faults(figure))} == {}
    crowded = Figure()
    for x in (0.5, 0.51, 0.99):
        crowded.text(x, 0.5, "a label")
    assert len(faults(crowded)) == 2


def test_each_caption_stands_under_its_own_figure(result):
    page = (result.folder / "report.html").read_text(encoding="utf-8")
    shown = re.findall(r'<figure>\n<img src="[^,]+,([^"]+)".*?figures/(\w+)\.svg', page, re.DOTALL)
    assert len({name for _, name in shown}) == len(shown) > 5
    for image, name in shown:
        assert base64.b64decode(image) == (result.folder / "figures" / f"{name}.svg").read_bytes()


def test_each_figure_is_a_documented_function(result, cohort):
    assert set(oncoweave.draw_figures(result, cohort)) == {path.stem for path in result.folder.glob("figures/*.svg")}
    figure = oncoweave.figures.pair_network(str(result.folder))
    assert any(text.get_text().endswith("$x^0$") for text in figure.findobj(Text))
    assert figure._repr_png_().startswith(b"\x89PNG")
    manual = (Path(__file__).parents[2] / "docs" / "report.md").read_text()
    for name, (step, _) in FIGURES.items():
        assert f"the step {step}" in getattr(oncoweave.figures, name).__doc__
        assert re.search(rf"^\| `{step}` \|.*`{name}`", manual, re.MULTILINE)


def test_a_figure_that_cannot_be_drawn_says_why(result, cohort):
    with pytest.raises(oncoweave.InputError, match="the step drugs"):
        oncoweave.figures.drug_volcano(result)
    with pytest.raises(oncoweave.InputError, match="It needs the cohort"):
        oncoweave.figures.pair_oncoprint(result)
    with pytest.raises(oncoweave.InputError, match="no event 'KRAS'"):
        oncoweave.figures.oncoprint(cohort, ["KRAS"])


def test_an_oncoprint_of_chosen_events():
    cohort = small_cohort()
    texts = [text.get_text() for text in oncoweave.figures.oncoprint(cohort, ["G7", "G0"]).axes[0].texts]
    assert texts == ["G7", "G0", *(f"{cohort.gam[event].astype(float).mean():.1%}" for event in ("G7", "G0"))]


def test_shortened_names_keep_what_tells_them_apart():
    assert shortened("AMP.consensus.chr7:54767521-55354770") == "AMP chr7:54.8 Mb"
    assert shortened("Undifferentiated Pleomorphic Sarcoma 12", 18) == "Undifferent\N{HORIZONTAL ELLIPSIS}oma 12"
    assert shortened("MUT.TP53") == "MUT.TP53"


def test_widths_are_those_of_the_font():
    figure = Figure(dpi=300)
    for line in ("MUT.KRAS and DEL.9p21 (CDKN2A)", "illicit little lines", "WWOX MDM2"):
        measured = figure.text(0, 0, line, size=9).get_window_extent(FigureCanvasAgg(figure).get_renderer())
        assert inches(line, 9) == pytest.approx(measured.width / 300, rel=0.04)
