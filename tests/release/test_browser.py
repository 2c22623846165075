"""The report, in headless Chromium."""

import base64
import json
import os
import shutil
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

import oncoweave
from tests.support import small_cohort

pytestmark = pytest.mark.release

HOSTILE = {
    "G0": "<img src=x onerror=window.attacked=1>",
    "G1": "</td></script><script>window.attacked=1</script>",
    "G2": r"$\nosuchcommand{$",
    "G3": '=HYPERLINK("x")',
    "G4": "{{ 7 * 7 }} & 遺伝子 ยีน",
    "G5": r"$\mathdefault{\oops}$",
}
_QUIET = ("disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update")


def open_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", *_QUIET, "disable-sync", "window-size=1280,900", *["no-sandbox"] * (os.geteuid() == 0)):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


@pytest.fixture(scope="module")
def result():
    cohort = small_cohort(samples=400, events=12)
    gam = cohort.gam.copy()
    for first, second in (("G2", "G3"), ("G4", "G5")):  # so that every name is in a significant pair, and is drawn
        gam[second] = gam[first].where(np.arange(len(gam)) % 4 > 0, gam[second])
    samples = cohort.samples.replace({"lung": "<b>lung</b> $_$"})
    hostile = oncoweave.Cohort(gam.rename(columns=HOSTILE), samples, cohort.events.rename(index=HOSTILE))
    return oncoweave.run(hostile, permutations=1000, report={"title": "</title><script>window.attacked=1</script>"})


@pytest.fixture(scope="module")
def page(result):
    with open_browser() as browser:
        browser.get("about:blank")
        browser.get_log("performance")
        browser.get((result.folder / "report.html").as_uri())
        yield browser


def requests(page):
    events = [json.loads(entry["message"])["message"] for entry in page.get_log("performance")]
    urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
    return [url for url in urls if not url.startswith("data:")]


def test_no_error_and_no_request(page):
    assert requests(page) == [page.current_url]
    assert page.get_log("browser") == []
    widths = page.execute_script("return [...document.images].map(image => image.naturalWidth)")
    assert len(widths) >= 3
    assert min(widths) > 100
    assert page.execute_script("return document.documentElement.scrollWidth <= window.innerWidth")


def test_hostile_names_stay_text(page, result):
    assert page.execute_script("return window.attacked") is None
    assert len(page.find_elements(By.TAG_NAME, "script")) == 1
    text = page.find_element(By.TAG_NAME, "body").text
    assert [name for name in HOSTILE.values() if name not in text] == []
    for figure in ("pair_network", "pair_oncoprint"):
        drawn = {element.text for element in ET.parse(result.folder / "figures" / f"{figure}.svg").iter()}
        assert {HOSTILE[event] for event in ("G2", "G3", "G4", "G5")} <= drawn
        assert any(text.startswith("<img src=x") for text in drawn if text)
    cards = [image.get_attribute("src") for image in page.find_elements(By.CSS_SELECTOR, "details details img")]
    assert "<b>lung</b> $_$" in set(ET.fromstring(base64.b64decode(cards[0].partition(",")[2])).itertext())


def test_these_checks_can_fail(page, result, tmp_path):
    """On a page that fetches a file and throws an error, the browser's logs show both."""
    (bad := tmp_path / "bad.html").write_text('<img src="absent.png"><script>throw new Error("planted")</script>')
    try:
        page.get(bad.as_uri())
        assert (tmp_path / "absent.png").as_uri() in requests(page)
        assert any("planted" in entry["message"] for entry in page.get_log("browser"))
    finally:
        page.get((result.folder / "report.html").as_uri())


def test_in_print_every_column_fits_and_short_folds_open(page):
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    page.execute_script("document.body.style.width = '186mm'; dispatchEvent(new Event('beforeprint'))")
    try:
        assert page.find_element(By.XPATH, "//details[summary='The landscape of alterations']//img").is_displayed()
        assert page.execute_script("return document.body.scrollWidth <= document.body.clientWidth + 1")
    finally:
        page.execute_script("document.body.style.width = ''; dispatchEvent(new Event('afterprint'))")
        page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert page.find_elements(By.CSS_SELECTOR, "details[open]") == []


def test_no_sample_is_named_and_no_cell_is_a_formula(result):
    assert "PATIENT-" not in (result.folder / "report.html").read_text()
    for path in result.folder.rglob("*.tsv"):
        table = pd.read_csv(path, sep="\t", header=None, dtype=str, keep_default_na=False).stack()
        assert not table.str.match(r"[=+@].|-(?![\d.]+(e[-+]?\d+)?$|inf$).").any(), path.name


def test_sorting_and_filtering(page):
    block = page.find_element(By.XPATH, "//div[@class='table'][input][.//th[.='expected overlap']]")
    headers = block.find_elements(By.TAG_NAME, "th")
    at = [header.text for header in headers].index("expected overlap")

    def shown():
        visible = "[...arguments[0].querySelectorAll('tbody tr')].filter(row => row.offsetHeight)"
        return page.execute_script(f"return {visible}.map(row => [...row.cells].map(c => c.textContent))", block)

    rows = shown()
    values = [float(row[at]) for row in rows]
    assert values != sorted(values)
    for descending in (False, True):
        headers[at].click()
        assert [float(row[at]) for row in shown()] == sorted(values, reverse=descending)
    block.find_element(By.TAG_NAME, "input").send_keys("hyperlink")
    assert 0 < len(shown()) < len(rows)
    assert sorted(shown()) == sorted(row for row in rows if HOSTILE["G3"] in row)
    assert page.get_log("browser") == []
