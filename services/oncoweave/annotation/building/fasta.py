"""Copies a FASTA file into a bundle."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from oncoweave.annotation.genetic_code import BASE_CODES, NOT_A_BASE
from oncoweave.core.errors import InputError
from oncoweave.core.formats.bundle import PADDING, UNKNOWN_BASE, Bundle, BundleWriter, Contigs, Intervals, padded
from oncoweave.core.formats.text import check_expansion, open_bytes
from oncoweave.core.workers import Workers

MAX_CONTIGS = 1_000_000

_BLOCK = 1 << 23
_LONGEST_NAME_LINE = 1 << 20
_LINE_END = re.compile(rb"[\r\n]")


def add_sequence(writer: BundleWriter, path: Path, workers: Workers) -> Contigs:
    lengths: dict[str, int] = {}

    def parts() -> Iterator[NDArray[np.uint8]]:
        name = ""
        for is_name, text in _names_and_bases(path):
            workers.check()
            if is_name:
                yield np.full(padded(lengths[name]) - lengths[name] if name else PADDING, UNKNOWN_BASE, np.uint8)
                name = "".join(text.decode(errors="replace").split()[:1])
                if not name or name in lengths or len(lengths) == MAX_CONTIGS:
                    problem = f"The names of its sequences, {MAX_CONTIGS:,} at most, must differ and not be empty"
                    raise InputError(f"{path.name}, sequence {len(lengths) + 1} ({name[:60]!r}): {problem}.")
                lengths[name] = 0
            elif codes := text.translate(BASE_CODES.tobytes(), b"\r\n \t"):
                if not name or NOT_A_BASE in codes:
                    place = (
                        f", sequence {name[:60]!r}, base {lengths[name] + codes.index(NOT_A_BASE) + 1}" if name else ""
                    )
                    raise InputError(
                        f"{path.name}{place}: this is not DNA in FASTA format. Give the genome's FASTA file."
                    )
                lengths[name] += len(codes)
                yield np.frombuffer(codes, np.uint8)
        if not any(lengths.values()):
            raise InputError(f"{path.name} holds no sequence. Give the genome's FASTA file.")
        yield np.full(padded(lengths[name]) - lengths[name], UNKNOWN_BASE, np.uint8)

    writer.add_parts("sequence", np.uint8, parts())
    return Contigs(list(lengths), list(lengths.values()))


def gaps(bundle: Bundle) -> Intervals:
    """The runs of unknown bases within contigs."""
    edges = np.concatenate(
        [
            start + 1 + np.flatnonzero(np.diff(bundle.sequence[start : start + _BLOCK + 1] == UNKNOWN_BASE))
            for start in range(0, bundle.size, _BLOCK)
        ]
    )
    known_start, known_end = edges[0::2], edges[1::2]  # the axis begins and ends with padding
    start = np.sort(np.append(known_end, bundle.offsets))
    end = np.sort(np.append(known_start, bundle.offsets + bundle.lengths))
    return Intervals.of(start[start < end], end[start < end])


def _names_and_bases(path: Path) -> Iterator[tuple[bool, bytes]]:
    """Not by line, since a whole chromosome may stand on one."""
    with open_bytes(path) as stream:
        block, unpacked = stream.read(_BLOCK).removeprefix(b"\xef\xbb\xbf"), 0
        while block:
            check_expansion(path, stream, unpacked := unpacked + len(block))
            start = 0
            while (mark := block.find(b">", start)) >= 0:
                if not _LINE_END.search(block, mark):
                    block, start, mark = block[start:] + stream.read(_LONGEST_NAME_LINE), 0, mark - start
                end = found.start() if (found := _LINE_END.search(block, mark)) else len(block)
                yield from ((False, block[start:mark]), (True, block[mark + 1 : end]))
                start = end
            yield False, block[start:]
            block = stream.read(_BLOCK)
