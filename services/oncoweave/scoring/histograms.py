"""How often each pair had each overlap: all that the statistics need of the shuffles."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oncoweave.core.errors import InputError
from oncoweave.core.jit import kernel


@dataclass(frozen=True)
class Histograms:
    """Pair i had overlap `low[i] + j` in `counts[starts[i] + j]` draws. Each window ends at values that occurred."""

    low: NDArray[np.int64]
    starts: NDArray[np.int64]  # with the end of the last window
    counts: NDArray[np.uint32]

    @classmethod
    def blank(cls, low: NDArray[np.int64], widths: NDArray[Any]) -> "Histograms":
        starts = np.zeros(len(low) + 1, np.int64)
        np.cumsum(widths, out=starts[1:])
        return cls(low, starts, np.zeros(starts[-1], np.uint32))

    @classmethod
    def of_values(cls, size: int, pairs: NDArray[Any], overlaps: NDArray[Any]) -> "Histograms":
        """`size` histograms, in which pair `pairs[i]` had overlap `overlaps[i]`."""
        overlaps = overlaps.astype(np.int64)
        low, high = np.full(size, _NOWHERE), np.full(size, -1)
        np.minimum.at(low, pairs, overlaps)
        np.maximum.at(high, pairs, overlaps)
        made = cls.blank(low, np.maximum(high - low + 1, 0))
        np.add.at(made.counts, made.starts[pairs] + overlaps - low[pairs], np.uint32(1))
        return made

    def __len__(self) -> int:
        return len(self.low)

    def __getitem__(self, pair: int) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
        """One pair's overlaps, and the number of draws with each."""
        counts = self.counts[self.starts[pair] : self.starts[pair + 1]]
        return self.low[pair] + np.arange(len(counts)), counts

    def __add__(self, other: "Histograms") -> "Histograms":
        if len(self) != len(other):
            raise InputError("The shards belong to different cohorts or options. Run them again.")
        return _gathered([self, other], np.arange(len(self)))

    @property
    def draws(self) -> int:
        return int(self[0][1].sum()) if len(self) else 0

    @property
    def high(self) -> NDArray[np.int64]:
        """Each pair's largest overlap."""
        return self.low + np.diff(self.starts) - 1

    def take(self, pairs: NDArray[Any]) -> "Histograms":
        return _gathered([self], np.arange(len(self))[pairs])

    def moments(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each pair's mean and variance, the latter without Bessel's correction."""
        mean, variance = np.empty(len(self)), np.empty(len(self))
        _moments(self.low, self.starts, self.counts, mean, variance)
        return mean, variance

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            for array in (self.low, np.diff(self.starts), self.counts):
                np.save(file, array.astype(np.min_scalar_type(array.max(initial=0)), copy=False))

    @classmethod
    def load(cls, path: Path) -> "Histograms":
        """Kernels do not check bounds, so the file is checked here."""
        damaged = InputError(f"{path.name} is damaged. Score the cohort again.")
        try:
            with path.open("rb") as file:
                low, widths, counts = (np.load(file).astype(np.uint32, casting="safe", copy=False) for _ in range(3))
        except (ValueError, TypeError, EOFError, AttributeError):
            raise damaged from None
        if low.shape != (widths.size,) or widths.ndim != 1 or counts.shape != (widths.sum(),) or not widths.all():
            raise damaged
        loaded = cls(low.astype(np.int64), np.append(0, np.cumsum(widths, dtype=np.int64)), counts)
        if (np.add.reduceat(counts, loaded.starts[:-1], dtype=np.int64) != loaded.draws).any():
            raise damaged
        return loaded


_NOWHERE = 2**40


def _gathered(parts: list[Histograms], pairs: NDArray[np.int64]) -> Histograms:
    """The sum of `parts` for these pairs, in the narrowest windows that hold it."""
    low, high = np.full(len(pairs), _NOWHERE), np.full(len(pairs), -1)
    for part in parts:
        _widen(part.low, part.starts, part.counts, pairs, low, high)
    total = Histograms.blank(low, np.maximum(high - low + 1, 0))
    for part in parts:
        _add(part.low, part.starts, part.counts, pairs, total.low, total.starts, total.counts)
    return total


@kernel
def _widen(
    low: NDArray[np.int64],
    starts: NDArray[np.int64],
    counts: NDArray[np.uint32],
    pairs: NDArray[np.int64],
    lowest: NDArray[np.int64],
    highest: NDArray[np.int64],
) -> None:
    for at in range(len(pairs)):
        pair = pairs[at]
        first, last = starts[pair], starts[pair + 1] - 1
        while first <= last and counts[first] == 0:
            first += 1
        while first <= last and counts[last] == 0:
            last -= 1
        if first <= last:
            lowest[at] = min(lowest[at], low[pair] + first - starts[pair])
            highest[at] = max(highest[at], low[pair] + last - starts[pair])


@kernel
def _add(
    low: NDArray[np.int64],
    starts: NDArray[np.int64],
    counts: NDArray[np.uint32],
    pairs: NDArray[np.int64],
    total_low: NDArray[np.int64],
    total_starts: NDArray[np.int64],
    total_counts: NDArray[np.uint32],
) -> None:
    for at in range(len(pairs)):
        pair = pairs[at]
        shift = total_starts[at] - total_low[at] - starts[pair] + low[pair]
        position, end = max(starts[pair], total_starts[at] - shift), min(starts[pair + 1], total_starts[at + 1] - shift)
        while position < end:
            total_counts[np.uint64(position + shift)] += counts[np.uint64(position)]
            position += 1


@kernel
def _moments(
    low: NDArray[np.int64],
    starts: NDArray[np.int64],
    counts: NDArray[np.uint32],
    mean: NDArray[np.float64],
    variance: NDArray[np.float64],
) -> None:
    for pair in range(len(low)):
        draws = total = 0
        for at in range(starts[pair], starts[pair + 1]):
            draws += counts[at]
            total += counts[at] * (low[pair] + at - starts[pair])
        center, squares = total / draws, 0.0
        for at in range(starts[pair], starts[pair + 1]):
            deviation = low[pair] + at - starts[pair] - center
            squares += counts[at] * deviation * deviation
        mean[pair], variance[pair] = center, squares / draws
