"""Text for people to read."""

import re

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def counted(number: int, noun: str, plural: str = "") -> str:
    """Such as "1 pair" or "1,200 pairs". `plural` is for what does not just take an s."""
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def fit_for_xml(text: str) -> str:
    """With a space for each character that XML cannot hold, even escaped."""
    return _NOT_IN_XML.sub(" ", text)
