"""A reference bundle: a manifest, and one memory-mapped file of named arrays.

All contigs lie on one axis, with `PADDING` unknown bases around each, so a position is one integer:
`offsets[contig]` plus the 0-based position. Intervals are half-open.
"""

import json
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from oncoweave.core.chromosomes import chromosome_name
from oncoweave.core.errors import InputError

FORMAT_VERSION = 1
MANIFEST_FILE, ARRAYS_FILE = "reference.json", "reference.bin"

BASES = "ACGTN"
UNKNOWN_BASE = 4
PADDING = 200
SIGNAL_BIN = 10  # bases; each contig begins at a multiple of it
CONSERVATION_SCALE, NO_CONSERVATION = 1000, -32768
GENE_ELEMENTS = ("cds", "splice_site", "utr", "promoter", "intron")  # in order of precedence

_ALIGNMENT = 64


class Intervals(NamedTuple):
    """Sorted by start. They may overlap."""

    start: NDArray[np.int64]
    end: NDArray[np.int64]
    reach: NDArray[np.int64]  # the largest end so far, which tells a backward search when to stop
    label: NDArray[np.int64]

    @classmethod
    def of(cls, start: NDArray[Any], end: NDArray[Any], label: NDArray[Any] | int = -1) -> "Intervals":
        rows = np.array(np.broadcast_arrays(start, end, label), np.int64)
        rows = rows[:, np.lexsort(rows[::-1])]
        rows = np.ascontiguousarray(rows[:, np.diff(rows, prepend=-2).any(axis=0)])
        return cls(rows[0], rows[1], np.maximum.accumulate(rows[1]), rows[2])

    def overlaps(self, start: NDArray[np.int64], end: NDArray[np.int64]) -> NDArray[np.bool_]:
        """For each query, whether any interval shares a base with it."""
        if not len(self.start):
            return np.zeros(len(start), np.bool_)
        before = np.searchsorted(self.start, end)
        return np.asarray((before > 0) & (self.reach[before - 1] > start))

    def merged(self) -> "Intervals":
        """The bases covered, without labels."""
        opens = np.append(True, self.start[1:] > self.reach[:-1])[: len(self.start)]
        return Intervals.of(self.start[opens], self.reach[np.roll(opens, -1)])


class Transcripts(NamedTuple):
    """Sorted by start. Offsets into a transcript count its spliced bases from the 5' end."""

    start: NDArray[np.int64]
    end: NDArray[np.int64]
    strand: NDArray[np.int64]  # 1 or -1
    gene: NDArray[np.int64]
    preference: NDArray[np.int64]  # the lowest of a gene is its preferred transcript
    first_exon: NDArray[np.int64]  # one longer than the others; exons are in the order of the axis
    length: NDArray[np.int64]
    coding_start: NDArray[np.int64]  # offset of the first codon: below 0 if it is incomplete
    coding_end: NDArray[np.int64]  # offset after the stop codon; equal to `coding_start` without a protein
    traits: NDArray[np.int64]  # the bits below
    spliced_start: NDArray[np.int64]  # where a coding transcript's bases begin in the array "spliced"


HAS_START, HAS_STOP, MAKES_PROTEIN, MITOCHONDRIAL = 1, 2, 4, 8


class Contigs:
    """Names, lengths and places on the axis."""

    def __init__(self, names: Sequence[str], lengths: Sequence[int]) -> None:
        self.contigs, self.lengths = list(names), np.array(lengths, np.int64)
        ends = PADDING + np.cumsum([padded(length) for length in lengths], dtype=np.int64)
        self.offsets: NDArray[np.int64] = np.append(PADDING, ends[:-1])
        self.size = int(ends[-1])

    def contig(self, name: str) -> int:
        """The index of a contig, or -1. `chr20` is `20`, and `23` is X unless the assembly has a 23."""
        known = self._by_name
        return known.get(name, known.get(_bare(name), known.get(chromosome_name(name), -1)))

    def contig_at(self, positions: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.searchsorted(self.offsets, positions, "right") - 1

    @cached_property
    def _by_name(self) -> dict[str, int]:
        known = {_bare(name): at for at, name in enumerate(self.contigs)}
        known |= {"MT": known["M"]} if "M" in known and "MT" not in known else {}
        return known | {name: at for at, name in enumerate(self.contigs)}


def padded(length: int) -> int:
    """The bases from a contig's start to the next one's."""
    return length + -length % SIGNAL_BIN + PADDING


def _bare(name: str) -> str:
    return re.sub("^CHR", "", name.strip().upper())


class Bundle(Contigs):
    """See `open_bundle`. Arrays are read-only views of the file, and empty where the bundle lacks them."""

    def __init__(self, manifest: dict[str, Any], data: NDArray[np.uint8]) -> None:
        super().__init__(list(manifest["contigs"]), list(manifest["contigs"].values()))
        self.manifest = manifest
        self._arrays = {
            name: np.frombuffer(data, dtype, count, offset)
            for name, (dtype, count, offset) in manifest["arrays"].items()
        }
        self.sequence: NDArray[np.uint8] = self.array("sequence", np.uint8)
        self.conservation: NDArray[np.int16] = self.array("conservation", np.int16)
        self.transcripts = Transcripts(*(self.array(f"transcript.{field}") for field in Transcripts._fields))
        self.signals = [name.removeprefix("signal.") for name in self._arrays if name.startswith("signal.")]

    def has(self, name: str) -> bool:
        return name in self._arrays or f"{name}.start" in self._arrays

    def array(self, name: str, dtype: DTypeLike = np.int64) -> NDArray[Any]:
        """`dtype` is that of the empty array which stands for a missing one."""
        return self._arrays[name] if name in self._arrays else np.frombuffer(b"", dtype)

    def texts(self, name: str) -> list[str]:
        return self.array(name, np.uint8).tobytes().decode().split("\n")[:-1]

    def regions(self, name: str) -> Intervals:
        return Intervals(*(self.array(f"{name}.{field}") for field in Intervals._fields))

    def signal(self, label: str) -> NDArray[np.float32]:
        """The mean of each `SIGNAL_BIN` bases of the axis."""
        return self.array(f"signal.{label}")


def open_bundle(path: str | os.PathLike[str]) -> Bundle:
    """Open the folder that `oncoweave reference` wrote. Nothing but the manifest is read until it is used."""
    folder = Path(path)
    if not ((folder / MANIFEST_FILE).is_file() and (folder / ARRAYS_FILE).is_file()):
        raise InputError(
            f"{folder.name} is no reference bundle: that is a folder with {MANIFEST_FILE} and {ARRAYS_FILE}. "
            "Build one with `oncoweave reference`."
        )
    try:
        manifest = json.loads((folder / MANIFEST_FILE).read_bytes())
        if manifest["format"] != FORMAT_VERSION:
            raise ValueError(f"its format is {manifest['format']}, and this version reads {FORMAT_VERSION}")
        if (size := (folder / ARRAYS_FILE).stat().st_size) != manifest["bytes"]:
            raise ValueError(f"{ARRAYS_FILE} has {size:,} bytes of {manifest['bytes']:,}")
        bundle = Bundle(manifest, np.memmap(folder / ARRAYS_FILE, np.uint8, "r"))
        if len(bundle.sequence) != bundle.size or len(bundle.conservation) not in (0, bundle.size):
            raise ValueError("its contigs do not fit its sequence")
    except (ValueError, KeyError, TypeError, AttributeError, IndexError, OverflowError, RecursionError) as error:
        raise InputError(f"The bundle {folder.name} cannot be used ({error}). Copy or build it again.") from None
    return bundle


@dataclass
class BundleWriter:
    """Appends arrays to a new bundle, which can be opened after each `finish`."""

    folder: Path

    def __post_init__(self) -> None:
        self._arrays: dict[str, tuple[str, int, int]] = {}
        self._path = self.folder / ARRAYS_FILE
        self._path.write_bytes(b"")

    def add(self, name: str, array: NDArray[Any]) -> None:
        self.add_parts(name, array.dtype, [array])

    def add_parts(self, name: str, dtype: DTypeLike, parts: Iterable[NDArray[Any]]) -> None:
        with self._path.open("ab") as file:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            offset = file.tell()
            for part in parts:
                file.write(np.ascontiguousarray(part, dtype).data)
            self._arrays[name] = (np.dtype(dtype).str, (file.tell() - offset) // np.dtype(dtype).itemsize, offset)

    def add_filled(self, name: str, dtype: DTypeLike, count: int, value: float) -> NDArray[Any]:
        """An array too large for memory, for the caller to write into."""
        block = np.full(1 << 22, value, dtype)
        self.add_parts(name, dtype, (block[: count - start] for start in range(0, count, len(block))))
        return np.asarray(np.memmap(self._path, dtype, "r+", self._arrays[name][2], count))

    def add_texts(self, name: str, texts: Iterable[str]) -> None:
        self.add(name, np.frombuffer("".join(" ".join(text.split()) + "\n" for text in texts).encode(), np.uint8))

    def add_fields(self, name: str, arrays: Intervals | Transcripts) -> None:
        for field, array in arrays._asdict().items():
            self.add(f"{name}.{field}", array)

    def finish(self, contigs: Contigs, **facts: Any) -> Bundle:
        manifest = {
            "format": FORMAT_VERSION,
            **facts,
            "contigs": dict(zip(contigs.contigs, contigs.lengths.tolist(), strict=True)),
            "bytes": self._path.stat().st_size,
            "arrays": self._arrays,
        }
        lines = ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in manifest.items())
        (self.folder / MANIFEST_FILE).write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")
        return open_bundle(self.folder)
