"""How a result shows itself."""

import xml.etree.ElementTree as ET

import oncoweave
from tests.support import small_cohort

NAME = "<img src=x onerror=alert(1)> & $a$"


def test_names_stay_text_and_warnings_come_first():
    result = oncoweave.score(small_cohort().gam.rename(columns={"G0": NAME}), permutations=200)
    page = ET.fromstring(result._repr_html_().replace("<br>", "<br/>"))
    assert page.find(".//img") is None
    assert "mathjax_ignore" in page.get("class")
    items = ["".join(item.itertext()) for item in page.iter("li")]
    assert items == result.lines()
    assert items[0].startswith("Warning: Tumor types are not given")
    assert any(NAME in item for item in items)
    assert [cell.text for cell in page.find(".//tbody/tr")][:4] == [NAME, "G1", "ME", "True"]
    assert "pairs: 10 of 28 rows" in "".join(page.itertext())
    assert repr(result).splitlines()[:-1] == result.lines()
