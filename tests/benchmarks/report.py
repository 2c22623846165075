"""The report of the pan-cancer cohort: its share of a run, its size, and how soon a browser shows it."""

import tempfile
from pathlib import Path

from tests.benchmarks.harness import data, header, program, row
from tests.release.test_browser import open_browser
from tests.support import ONCOWEAVE

# Waits until every visible picture is decoded and a frame with them has been painted.
_UNTIL_PAINTED = """
const done = arguments[0], shown = [...document.images].filter((image) => image.checkVisibility());
Promise.all(shown.map((image) => image.decode())).then(() =>
  requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now() / 1000))));
"""


def opening_seconds(page):
    """From the start of navigation, in a new browser."""
    with open_browser() as browser:
        browser.get(page.as_uri())
        return float(browser.execute_async_script(_UNTIL_PAINTED))


def main():
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryDirectory() as no_fonts_yet:
        line = (*ONCOWEAVE, "run", data() / "cohorts/pancan", "--out", out)
        header("`oncoweave run`", "Seconds", "Peak MB")
        row("Every step", *program(*line))
        row("Nothing to compute: every step is in the store", *program(*line))
        row("Only the report to draw", *program(*line, "--set", "report.title=again"))
        first = program(*line, "--set", "report.title=first", env={"MPLCONFIGDIR": no_fonts_yet})
        row("The same, on matplotlib's first use", *first)
        print()
        page = Path(out, "report.html")
        header("Page, MB", "Opens in, seconds (slowest of 3)")
        row(page.stat().st_size / 1e6, max(opening_seconds(page) for _ in range(3)))
