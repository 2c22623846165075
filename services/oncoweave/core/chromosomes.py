"""One name for each chromosome."""

import re
import unicodedata

_NUMBERED = {"23": "X", "24": "Y", "M": "MT"}
_IN_NAME = re.compile(r"(?:^|[^a-z\d])(?:chr(\d{1,2}|x|y)(?![\d])|(\d{1,2}|x|y)[pq](?![a-z]))", re.IGNORECASE)


def chromosome_name(text: str) -> str:
    """`chrX`, `x` and `23` are all X; `7.0`, as a column with gaps is often saved, is 7."""
    name = unicodedata.normalize("NFKC", text).strip().upper()
    if re.fullmatch(r"\d(\.\d{1,20})?E\+0[01]", name):  # a spreadsheet's or NumPy's scientific format
        name = f"{float(name):g}"
    name = re.sub(r"^CHR_?|^0+(?=\d)|(?<=\d)[.,]0+$", "", name).lstrip("0") or text.strip()
    return _NUMBERED.get(name, name)


def chromosome_in(text: str) -> str:
    """The chromosome that a cytoband or a name such as `AMP.8q24` or `DEL.chr9:100-200` gives, or ""."""
    found = _IN_NAME.search(text)
    return chromosome_name(found[1] or found[2]) if found else ""
