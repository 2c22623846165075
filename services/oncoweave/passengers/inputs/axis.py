"""One integer for each position of the genome, with or without a reference bundle."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from oncoweave.core.arrays import Integers
from oncoweave.core.chromosomes import chromosome_name
from oncoweave.core.formats.bundle import Bundle, Intervals

_LONGEST = 1 << 32
_NOT_AUTOSOMES = ("X", "Y", "MT", "Z", "W")


@dataclass
class Axis:
    """The bundle's axis. Without one, a chromosome's place follows from its name, whatever the order of the files."""

    bundle: Bundle | None = None
    _seen: dict[int, str] = field(default_factory=dict)

    def extents(self, names: Iterable[str]) -> tuple[Integers, Integers]:
        """Where each chromosome begins (-1 if the bundle lacks it), and its length."""
        if self.bundle:
            contigs = np.array([self.bundle.contig(name) for name in names], np.int64)
            return np.where(contigs >= 0, self.bundle.offsets[contigs], -1), self.bundle.lengths[contigs]
        offsets = []
        for name in map(chromosome_name, names):
            offsets.append((zlib.crc32(name.encode()) >> 1) * _LONGEST)
            self._seen[offsets[-1]] = name
        return np.array(offsets, np.int64), np.full(len(offsets), _LONGEST)

    def locate(self, sites: Integers) -> tuple[list[str], Integers]:
        """Chromosomes and 1-based positions."""
        names, offsets = self._chromosomes()
        found = np.searchsorted(offsets, sites, "right") - 1
        return [names[at] for at in found], sites - offsets[found] + 1

    def autosomal(self, sites: Integers) -> NDArray[np.bool_]:
        names, offsets = self._chromosomes()
        kept = np.array([chromosome_name(name) not in _NOT_AUTOSOMES for name in names], np.bool_)
        return np.asarray(kept[np.searchsorted(offsets, sites, "right") - 1])

    def intervals(self, names: Iterable[str], start: Integers, end: Integers) -> Intervals:
        """From 0-based, half-open ones, labelled with their place in the list. Unknown chromosomes drop out."""
        names = list(names)
        distinct = {name: at for at, name in enumerate(dict.fromkeys(names))}
        codes = np.array([distinct[name] for name in names], np.int64)
        offsets, lengths = (values[codes] for values in self.extents(distinct))
        start, end = np.maximum(start, 0), np.minimum(end, lengths)
        known = np.flatnonzero((offsets >= 0) & (start < end))
        return Intervals.of((offsets + start)[known], (offsets + end)[known], known)

    def _chromosomes(self) -> tuple[list[str], Integers]:
        if self.bundle:
            return self.bundle.contigs, self.bundle.offsets
        offsets = sorted(self._seen)
        return [self._seen[offset] for offset in offsets], np.array(offsets, np.int64)
