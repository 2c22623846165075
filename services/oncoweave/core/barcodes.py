"""Decides which names in different files are one sample."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

_TCGA = re.compile(
    r"(?P<prefix>.*:)?TCGA[-._](?P<site>\w\w)[-._](?P<case>[A-Z\d]{4})([-._](?P<code>\d\d)([A-Z]([-._][-.\w]*)?)?)?",
    re.IGNORECASE,
)
_MSK = re.compile(r"((?:.*:)?(?:GENIE-MSK-)?P-\d{7})-[TN]\d\d\b.*")
_UNIVERSAL = re.compile(r"(TCGA|TARGET|GENIE)[-._].*|P-\d{7}.*|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
_PRIMARY_CODES = ("01", "03", "09")  # solid tumor, blood, bone marrow


class Barcode(NamedTuple):
    patient: str
    code: str  # TCGA's sample type; "" if the barcode names only the patient

    @property
    def is_normal(self) -> bool:
        return "10" <= self.code <= "29"

    @property
    def is_primary(self) -> bool:
        return self.code in _PRIMARY_CODES


@lru_cache(1 << 16)  # a roster asks eight times about each name
def tcga_barcode(name: str) -> Barcode | None:
    if not (found := _TCGA.fullmatch(name)):
        return None
    return Barcode(f"{found['prefix'] or ''}TCGA-{found['site'].upper()}-{found['case'].upper()}", found["code"] or "")


def patient_in(name: str) -> str:
    """The patient that a TCGA or MSK sample's name holds, or ""."""
    if barcode := tcga_barcode(name):
        return barcode.patient
    found = _MSK.fullmatch(name)
    return found[1] if found else ""


def is_universal(name: str) -> bool:
    """Whether a name means the same in every study."""
    return bool(_UNIVERSAL.fullmatch(name))


class Joiner:
    """Gives each name a key that all spellings of that sample share.

    A TCGA barcode's key is its first 15 characters. One that names only the patient takes the key of that patient's
    first tumor, primaries first, in the earliest of the `files` that has any.
    """

    def __init__(self, files: Iterable[Iterable[str]]) -> None:
        self._codes: dict[str, str] = {}
        self._spellings: dict[str, list[str]] = {}
        for names in files:
            names = sorted(set(names))
            tumors = [found for name in names if (found := tcga_barcode(name)) and found.code and not found.is_normal]
            for barcode in sorted(tumors, key=lambda barcode: (not barcode.is_primary, barcode.code)):
                self._codes.setdefault(barcode.patient, barcode.code)
            spellings: dict[str, list[str]] = {}
            for name in names:
                spellings.setdefault(_as_r_writes(name), []).append(name)
            self._spellings = spellings | self._spellings

    def keys(self, names: Sequence[str]) -> list[str]:
        """Of the names of one file. A second aliquot of a sample keeps its own name as its key."""
        keys: dict[str, str] = {}
        taken: set[str] = set()
        present = set(names)
        for name in sorted(present):
            key = self._key(name)
            keys[name] = name if key in taken or (key in present and not tcga_barcode(name)) else key
            taken.add(keys[name])
        return [keys[name] for name in names]

    def _key(self, name: str) -> str:
        if barcode := tcga_barcode(name):
            code = barcode.code or self._codes.get(barcode.patient)
            return f"{barcode.patient}-{code}" if code else barcode.patient
        spellings = self._spellings.get(_as_r_writes(name), [])
        return spellings[0] if len(spellings) == 1 else name


def _as_r_writes(name: str) -> str:
    return re.sub(r"^(?=\d)", "X", re.sub(r"[- ]", ".", name)).casefold()
