"""Reads BED, bedGraph and bigWig files into a bundle."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from oncoweave.annotation.placing import NO_CONTIG, check_bounds, check_lengths, contig_indexes
from oncoweave.core.errors import InputError
from oncoweave.core.formats.bundle import CONSERVATION_SCALE, NO_CONSERVATION, SIGNAL_BIN, BundleWriter, Contigs
from oncoweave.core.formats.records import Records, bed_records
from oncoweave.core.ledger import Ledger
from oncoweave.core.workers import Workers

_BIGWIG_MARKS = (b"\x26\xfc\x8f\x88", b"\x88\x8f\xfc\x26")
_WINDOW = 2_000_000  # bases; a multiple of SIGNAL_BIN
_LARGEST_CONSERVATION = np.iinfo(np.int16).max / CONSERVATION_SCALE


class Regions(NamedTuple):
    start: NDArray[np.int64]
    end: NDArray[np.int64]
    names: pa.Array  # the fourth column


def read_regions(paths: Sequence[Path], contigs: Contigs, ledger: Ledger, workers: Workers) -> Regions:
    starts, ends, names = [np.empty(0, np.int64)], [np.empty(0, np.int64)], [pa.array([], pa.string())]
    for path in paths:
        for records, start, end in _placed(path, 3, contigs, ledger, workers):
            starts.append(start[start < end])
            ends.append(end[start < end])
            names.append(records.select(start < end).text(3))
    return Regions(np.concatenate(starts), np.concatenate(ends), pa.concat_arrays(names))


def add_conservation(writer: BundleWriter, path: Path, contigs: Contigs, ledger: Ledger, workers: Workers) -> None:
    stored = writer.add_filled("conservation", np.int16, contigs.size, NO_CONSERVATION)
    for start, values in _windows(path, contigs, ledger, workers):
        known = ~np.isnan(values)
        if (values > _LARGEST_CONSERVATION).any():
            problem = f"it holds the value {np.nanmax(values):g}, so it is no conservation score such as GERP or phyloP"
            raise InputError(f"{path.name}: {problem}. Give other tracks with --signal.")
        scaled = np.rint(np.maximum(values, -_LARGEST_CONSERVATION) * CONSERVATION_SCALE)
        np.copyto(stored[start : start + len(values)], scaled, "unsafe", known)


def add_signal(
    writer: BundleWriter, label: str, path: Path, contigs: Contigs, ledger: Ledger, workers: Workers
) -> None:
    stored = writer.add_filled(f"signal.{label}", np.float32, contigs.size // SIGNAL_BIN, 0)
    for start, values in _windows(path, contigs, ledger, workers):
        if np.isinf(values).any():
            raise InputError(f"{path.name} holds an infinite value. Remove it.")
        sums = np.add.reduceat(np.nan_to_num(values), np.arange(0, len(values), SIGNAL_BIN))
        stored[start // SIGNAL_BIN :][: len(sums)] += sums / SIGNAL_BIN


def _windows(path: Path, contigs: Contigs, ledger: Ledger, workers: Workers) -> Iterator[tuple[int, NDArray[Any]]]:
    """Stretches of the axis that begin at a multiple of SIGNAL_BIN, with a value or NaN for each base."""
    with path.open("rb") as file:
        is_bigwig = file.read(4) in _BIGWIG_MARKS
    found = False
    for window in _from_bigwig(path, contigs) if is_bigwig else _from_bedgraph(path, contigs, ledger, workers):
        workers.check()
        found = found or not np.isnan(window[1]).all()
        yield window
    if not found:
        raise InputError(f"{path.name} has no value on any contig of the FASTA. Give a matching bigWig or bedGraph.")


def _from_bigwig(path: Path, contigs: Contigs) -> Iterator[tuple[int, NDArray[Any]]]:
    try:
        import pybigtools
    except ImportError:
        raise InputError(
            f"{path.name} is a bigWig, which needs pybigtools. That comes with oncoweave up to Python 3.13. "
            "Use such a Python, or convert the file to bedGraph."
        ) from None
    try:
        with path.open("rb") as file:
            track = pybigtools.open(file)
            check_lengths(contigs, lengths := track.chroms(), path.name)
            for name, length in lengths.items():
                if (at := contigs.contig(name)) >= 0 and length == contigs.lengths[at]:
                    for start in range(0, length, _WINDOW):
                        values = track.values(name, start, min(start + _WINDOW, length), fillna=None)
                        yield int(contigs.offsets[at]) + start, values
    except (InputError, KeyboardInterrupt, GeneratorExit, MemoryError):
        raise
    except BaseException as error:  # the library's panics are no Exception
        raise InputError(f"{path.name} is damaged or cut short ({error}). Copy or download it again.") from None


def _from_bedgraph(
    path: Path, contigs: Contigs, ledger: Ledger, workers: Workers
) -> Iterator[tuple[int, NDArray[Any]]]:
    for records, start, end in _placed(path, 4, contigs, ledger, workers):
        order = np.lexsort((end, start))
        start, end, value = start[order], end[order], records.numbers(3, "value")[order]
        if len(overlapping := np.flatnonzero(start[1:] < end[:-1])):
            raise records.error(order[overlapping[0] + 1], "the interval overlaps another, so a base has two values.")
        low = int(start[0]) if len(start) else 0
        while (first := np.searchsorted(end, low, "right")) < len(start):
            low = max(low, int(start[first])) // SIGNAL_BIN * SIGNAL_BIN
            rows = slice(first, np.searchsorted(start, low + _WINDOW))
            edges = np.clip(np.column_stack([start[rows], end[rows]]).ravel(), low, low + _WINDOW)
            values = np.column_stack([np.full(len(value[rows]), np.nan), value[rows]]).ravel()
            yield low, np.repeat(values, np.diff(edges, prepend=low))
            low += _WINDOW


def _placed(
    path: Path, columns: int, contigs: Contigs, ledger: Ledger, workers: Workers
) -> Iterator[tuple[Records, NDArray[np.int64], NDArray[np.int64]]]:
    read = used = 0
    for records in bed_records(path, columns):
        workers.check()
        contig = contig_indexes(contigs, records.text(0))
        start, end, known = records.integers(1, "start"), records.integers(2, "end"), contig >= 0
        check_bounds(contigs, contig, start, end, path.name, records.lines)
        read, used = read + len(records), used + int(known.sum())
        yield records.select(known), (start + contigs.offsets[contig])[known], (end + contigs.offsets[contig])[known]
    if not read:
        raise InputError(f"{path.name} holds no interval.")
    ledger.count("read", "interval", read, source=path.name)
    ledger.count("dropped", "interval", read - used, NO_CONTIG, path.name)
    ledger.count("used", "interval", used, source=path.name)
    if not used:
        ledger.warn(f"No interval of {path.name} lies on a contig of the FASTA.", path.name)
