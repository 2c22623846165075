"""Motifs that a variant breaks or creates."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from oncoweave.annotation.motif_tiles import TILE, UNKNOWN_SYMBOL, reaching, tiled
from oncoweave.annotation.variants import Variants
from oncoweave.core.arrays import Integers
from oncoweave.core.formats.bundle import UNKNOWN_BASE, Bundle
from oncoweave.core.intrinsics import count_bits
from oncoweave.core.jit import kernel

MAX_WIDTH = 40
SCORE_SCALE = 250  # log odds are whole multiples of 1 / 250, so that the widest motif's score fits 16 bits
MAX_INDEL = 50  # bases of either allele, with the repeat that it lies in

_NO_SCORE = -32768

Scores = NDArray[np.int16]


def log_odds(frequencies: NDArray[np.float64]) -> Integers:
    """In units of 1 / SCORE_SCALE, against equal base frequencies, with FunSeq2's pseudocount."""
    return np.asarray(np.rint(SCORE_SCALE * np.log((20 * frequencies + 0.25) / 21 / 0.25)), np.int64)


def tail_probabilities(scores: Integers) -> tuple[int, NDArray[np.float64]]:
    """For a width by 4 matrix: the lowest score, and the share of all words that reach each score from there on."""
    density = np.ones(1)
    for column in scores - scores.min(axis=1, keepdims=True):
        wider = np.zeros(len(density) + column.max())
        for step in column:
            wider[step : step + len(density)] += density
        density = wider / 4
    return int(scores.min(axis=1).sum()), np.cumsum(density[::-1])[::-1]


def threshold(scores: Integers, p_value: float) -> int:
    """The lowest score whose tail probability is at most `p_value`; above the best word's if there is none."""
    lowest, tail = tail_probabilities(scores)
    return lowest + int(np.count_nonzero(tail > p_value))


class Motifs:
    """Each strand of each motif is a lane. Lanes lie side by side, widest first, so that one add scores many."""

    def __init__(
        self, matrices: Sequence[NDArray[np.float64]], thresholds: Sequence[int], factors: Sequence[int]
    ) -> None:
        lanes = [
            (strand, cut, factor)
            for matrix, cut, factor in zip(matrices, thresholds, factors, strict=True)
            if cut <= log_odds(matrix).max(axis=1).sum()
            for strand in (matrix, matrix[::-1, ::-1])
        ]
        lanes.sort(key=lambda lane: -len(lane[0]))
        self._widths = np.array([len(matrix) for matrix, _, _ in lanes], np.int64)
        self._frequencies = np.zeros((len(lanes), self._widths.max(initial=1), 4))
        for at, (matrix, _, _) in enumerate(lanes):
            self._frequencies[at, : len(matrix)] = matrix
        within = np.arange(self._frequencies.shape[1]) < self._widths[:, None]
        self._scores = (log_odds(self._frequencies) * within[:, :, None]).astype(np.int16)
        self._thresholds = np.array([cut for _, cut, _ in lanes], np.int16)
        self._tiles = tiled(self._scores, self._widths, self._thresholds.tolist())
        self._factors = np.array([factor for _, _, factor in lanes], np.int64)

    @classmethod
    def of(cls, bundle: Bundle) -> "Motifs":
        columns = bundle.array("motif.frequency", np.float64).reshape(-1, 4)
        matrices = np.split(columns, np.cumsum(bundle.array("motif.width")))[:-1]
        return cls(matrices, bundle.array("motif.threshold").tolist(), bundle.array("motif.factor").tolist())

    def changes(
        self, sequence: NDArray[np.uint8], variants: Variants
    ) -> tuple[Integers, Integers, NDArray[np.float32]]:
        """The variant, factor and size of each change. A break's size is negative. A factor may have several."""
        edits, alt = variants.edits()
        context, room = np.zeros((3, MAX_INDEL + 2 * MAX_WIDTH), np.uint8), 32 * len(edits)
        motifs = (*self._tiles, self._widths, self._scores, self._frequencies, self._thresholds)
        while True:
            hits, sizes = np.empty((2, room), np.int64), np.empty(room, np.float32)
            found = _scan(sequence, edits, alt, *motifs, context, np.full(len(self._widths), -1), hits, sizes)
            if found <= room:
                return hits[0, :found], self._factors[hits[1, :found]], sizes[:found]
            room = found


@kernel
def _score(scores: Scores, lane: int, width: int, context: NDArray[np.uint8], allele: int, start: int) -> int:
    """_NO_SCORE if the window has an unknown base."""
    total = 0
    for column in range(width):
        base = context[np.uint64(allele), np.uint64(start + column)]
        if base >= UNKNOWN_BASE:
            return _NO_SCORE
        total += scores[np.uint64(lane), column, base]
    return total


@kernel
def _scan(
    sequence: NDArray[np.uint8],
    edits: Integers,
    alt: NDArray[np.uint8],
    tiles: Scores,
    tile_starts: Integers,
    widths: Integers,
    scores: Scores,
    frequencies: NDArray[np.float64],
    thresholds: Scores,
    context: NDArray[np.uint8],
    judged: Integers,
    hits: Integers,
    sizes: NDArray[np.float32],
) -> int:
    """`context` holds each allele with its flanks, and the symbols. Only what the tiles let through is scored."""
    flank, found, symbols = scores.shape[1] - 1, 0, context[2]
    for row in range(len(edits)):
        origin, removed, shift, added = edits[row, 0] - flank, edits[row, 1], edits[row, 2], edits[row, 4]
        if max(removed, added) + shift > MAX_INDEL:
            continue
        length, paired, reference = 2 * flank + max(removed, added) + shift, removed == added, 0 * row
        for at in range(length):
            context[0, at] = sequence[origin + at]
            if flank <= at < flank + added:
                context[1, at] = alt[edits[row, 3] + at - flank]
            else:
                context[1, at] = sequence[origin + (at if at < flank else at - added + removed)]
        for allele in range(1 if paired else 2):
            for at in range(length):
                one, other = context[allele, at], context[1 if paired else allele, at]
                symbols[at] = UNKNOWN_SYMBOL if max(one, other) >= UNKNOWN_BASE else 4 * one + other
            for tile in range(len(tile_starts)):
                first, widest = tile_starts[tile], widths[tile * TILE]
                for start in range(flank + 1 - widest, flank + (added if allele else removed) + shift):
                    candidates = reaching(tiles, first, symbols, start, widest)
                    while candidates:
                        lane = tile * TILE + count_bits((candidates & -candidates) - 1)
                        candidates &= candidates - 1
                        width, cut, size = widths[lane], thresholds[lane], 0.0
                        if start + width <= flank or judged[lane & -2] == row:
                            continue
                        if paired:
                            before = _score(scores, lane, width, context, reference, start)
                            after = _score(scores, lane, width, context, reference + 1, start)
                            if before >= cut:
                                for column in range(max(flank - start, 0), min(flank + added - start, width)):
                                    size += frequencies[lane, column, context[0, start + column]]
                                    size -= frequencies[lane, column, context[1, start + column]]
                                size = -min(max(size, 0.0), 1.0)
                        else:
                            # The windows of an indel's alleles do not pair up, so each is represented by its best one.
                            judged[lane & -2], before, after = row, _NO_SCORE, _NO_SCORE
                            for strand in range(lane & -2, (lane & -2) + 2):
                                for at in range(flank + 1 - width, flank + removed + shift):
                                    before = max(before, _score(scores, strand, width, context, reference, at))
                                for at in range(flank + 1 - width, flank + added + shift):
                                    after = max(after, _score(scores, strand, width, context, reference + 1, at))
                            size = -1.0 if before >= cut > after else 0.0
                        if after >= cut > before > _NO_SCORE:
                            size = (after - before) / SCORE_SCALE
                        if size and found < len(sizes):
                            hits[0, found], hits[1, found], sizes[found] = row, lane, size
                        found += size != 0
    return found
