"""The manual's pages, and the examples on them."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {str(page.relative_to(ROOT)): page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]}


def blocks(page, languages):
    """(language, code), in the page's order."""
    return re.findall(rf"(?ms)^```({languages})\n(.*?)^```", PAGES[page].read_text())


def command_lines(code):
    """The words of each call of oncoweave, after its name."""
    calls = re.findall(r"(?m)^(?:\$ )?(?:\w+=\$\(|\w+=\S+ )? *oncoweave (\w.*?)\)?$", code.replace("\\\n", " "))
    return [shlex.split(call, comments=True) for call in calls]
