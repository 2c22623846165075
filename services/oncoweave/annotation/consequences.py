"""The consequence of each variant on each transcript near it."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from oncoweave.annotation import terms
from oncoweave.annotation.genetic_code import UNKNOWN_RESIDUE
from oncoweave.annotation.overlaps import overlapping
from oncoweave.annotation.protein import LONGEST_TEXT, SPLICE, UNWRITTEN, Bytes, protein_change, write_change
from oncoweave.annotation.variants import Variants, text_array
from oncoweave.core.arrays import Integers
from oncoweave.core.formats.bundle import MAKES_PROTEIN, Bundle, Intervals, Transcripts
from oncoweave.core.jit import kernel

_START, _END, _STRAND, _GENE, _PREFERENCE, _FIRST_EXON, _LENGTH, _BEGIN, _STOP, _TRAITS, _SPLICED = range(
    len(Transcripts._fields)
)
_OFFSET = 2
_SPLICE_SITE, _SPLICE_REGION = 2, 8  # bases into an intron
_CODING = -1


class Effects(NamedTuple):
    """A row for each variant and transcript, in the order of the variants."""

    variant: Integers
    transcript: Integers
    term: NDArray[np.int8]
    protein: pa.Array
    # These three are set only for a loss of function.
    cut: Integers  # the transcript's first affected offset
    new_stop: Integers  # the offset of the first stop, counted as in the reference; -1 if there is none
    intron: Integers  # for a splice site, the exon to its left on the axis


class Genome:
    """A bundle's transcripts, packed so that a kernel finds one's fields side by side."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle, known = bundle, bundle.transcripts
        self.transcripts = np.column_stack([np.append(field, 0)[: len(known.first_exon)] for field in known])
        self.exons = np.column_stack([bundle.array(f"transcript.exon_{name}") for name in ("start", "end", "offset")])
        self.spans = Intervals(known.start, known.end, np.maximum.accumulate(known.end), np.arange(len(known.end)))
        for array in self.spans:
            array.flags.writeable = False  # as a bundle's are, so that one compiled kernel serves both
        self._longest = int(known.length.max())

    def effects(self, variants: Variants) -> Effects:
        bundle, (start, end) = self.bundle, variants.span()
        contig = bundle.contig_at(variants.start)
        floor = bundle.offsets[contig]
        near = np.maximum(start - terms.FLANK, floor), np.minimum(end + terms.FLANK, floor + bundle.lengths[contig])
        variant, transcript = overlapping(self.spans, *near)
        edits, alt = variants.edits()
        longest = int(edits[:, 4].max(initial=0))
        term, details, text_at = (
            np.empty(len(variant), np.int8),
            np.empty((3, len(variant)), np.int64),
            np.zeros(len(variant) + 1, np.int64),
        )
        scratch = np.zeros((3, self._longest + longest + 8), np.uint8)
        spliced = bundle.array("spliced", np.uint8)
        _first_look(self.transcripts, self.exons, edits, variant, transcript, term)
        written = variant[term <= terms.DONOR]
        text = np.empty(LONGEST_TEXT * len(written) + int(edits[written, 4].sum()), np.uint8)
        _effects(
            self.transcripts,
            self.exons,
            spliced,
            edits,
            alt,
            variant,
            transcript,
            scratch,
            term,
            details,
            text_at,
            text,
        )
        return Effects(variant, transcript, term, text_array(text_at, text), *details)

    def reported(self, effects: Effects, count: int) -> tuple[Integers, Integers]:
        """For each variant its row of `effects` or -1, and its gravest term on any transcript that makes a protein."""
        chosen, gravest = np.full(count, -1), np.full(count, terms.INTERGENIC)
        _choose(self.transcripts, effects.variant, effects.transcript, effects.term, chosen, gravest)
        return chosen, gravest


@kernel
def _locate(transcripts: Integers, exons: Integers, transcript: int, start: int, end: int) -> tuple[int, int, int, int]:
    """The term of `start:end`, or _CODING; the first spliced offset and the number of exonic bases; and the exon."""
    first, last, forward = (
        transcripts[transcript, _START],
        transcripts[transcript, _END],
        transcripts[transcript, _STRAND] > 0,
    )
    if end <= first or start >= last:
        if max(first - end, start - last) >= terms.FLANK:
            return terms.INTERGENIC, 0, 0, 0
        return (terms.UPSTREAM if (end <= first) == forward else terms.DOWNSTREAM), 0, 0, 0
    if start <= first and end >= last:
        return terms.ABLATION, 0, 0, 0
    exon, beyond = transcripts[transcript, _FIRST_EXON], transcripts[transcript + 1, _FIRST_EXON]
    final = beyond - 1
    while beyond - exon > 1:
        middle = (exon + beyond) // 2
        if exons[middle, _START] <= start:
            exon = middle
        else:
            beyond = middle
    left, right = exons[exon, _START], exons[exon, _END]
    if exon < final and end > right:
        following = exons[exon + 1, _START]
        junction = exons[exon + 1 if forward else exon, _OFFSET]
        at_left, at_right = start < right + _SPLICE_SITE, end > following - _SPLICE_SITE
        if at_left or at_right:
            donor = not at_right if forward else not at_left
            return (terms.DONOR if donor else terms.ACCEPTOR), junction - donor, 0, exon
        near = start < right + _SPLICE_REGION or end > following - _SPLICE_REGION
        return (terms.SPLICE_REGION if near else terms.INTRON), 0, 0, exon
    start, end = max(start, left), min(end, right)
    at = exons[exon, _OFFSET] + (start - left if forward else right - end)
    begin, stop = transcripts[transcript, _BEGIN], transcripts[transcript, _STOP]
    term = (
        terms.NON_CODING
        if begin == stop
        else terms.UTR_5
        if at + end - start <= begin
        else terms.UTR_3
        if at >= stop
        else _CODING
    )
    return term, at, end - start, exon


@kernel
def _first_look(
    transcripts: Integers,
    exons: Integers,
    edits: Integers,
    variants: Integers,
    of_transcript: Integers,
    found: NDArray[np.int8],
) -> None:
    """Settles most rows, those away from a protein's bases and splice sites, in a loop that stays small."""
    for row in range(len(variants)):
        variant, transcript = np.uint64(variants[row]), of_transcript[row]
        start = edits[variant, 0] + (edits[variant, 2] if transcripts[transcript, _STRAND] > 0 else 0)
        found[row] = _locate(transcripts, exons, transcript, start, start + edits[variant, 1])[0]


@kernel
def _effects(
    transcripts: Integers,
    exons: Integers,
    spliced: Bytes,
    edits: Integers,
    alt: Bytes,
    variants: Integers,
    of_transcript: Integers,
    scratch: Bytes,
    found: NDArray[np.int8],
    details: Integers,
    text_at: Integers,
    text: Bytes,
) -> None:
    new, old, mutant = scratch[0], scratch[1], scratch[2]
    for row in range(len(variants)):
        text_at[row + 1] = text_at[row]
        if found[row] > terms.DONOR:
            continue
        variant, transcript = variants[row], of_transcript[row]
        start, length, shift = edits[variant, 0], edits[variant, 1], edits[variant, 2]
        forward = transcripts[transcript, _STRAND] > 0
        # An indel goes as far 3' as it can, as in HGVS, unless its 5' place shows that a splice site or start survives.
        moved = shift if forward else 0
        term, at, removed, exon = _locate(transcripts, exons, transcript, start + moved, start + moved + length)
        begin = transcripts[transcript, _BEGIN]
        if shift and (term == terms.DONOR or term == terms.ACCEPTOR or (term == _CODING and at < begin + 3)):
            other = _locate(transcripts, exons, transcript, start + shift - moved, start + shift - moved + length)
            if other[0] > terms.DONOR or (other[0] == _CODING and term != _CODING):
                moved = shift - moved
                term, at, removed, exon = other
        if term <= terms.DONOR:
            stop, added = transcripts[transcript, _STOP], edits[variant, 4]
            form, first, last, until = UNWRITTEN, 0, 0, 0
            if term == _CODING:
                for place in range(added):
                    base = alt[edits[variant, 3] + (place + moved) % added]
                    new[place if forward else added - 1 - place] = base if forward else 3 - base
                origin = transcripts[transcript, _SPLICED]
                bases = spliced[origin : origin + transcripts[transcript, _LENGTH]]
                term, form, first, last, until = protein_change(
                    bases, begin, stop, transcripts[transcript, _TRAITS], at, removed, new, added, old, mutant
                )
            elif term != terms.ABLATION and begin <= at < stop:
                form, first, last = SPLICE, (at - begin) // 3, (at - begin) // 3
                old[first] = UNKNOWN_RESIDUE
            text_at[row + 1] = write_change(
                text, text_at[row], form, first, last, until, old, mutant, (stop - begin) // 3 - 1
            )
            new_stop = begin + 3 * (until - 1)
            details[0, row] = at if form == SPLICE or form == UNWRITTEN else begin + 3 * first  # noqa: SIM109
            details[1, row] = -1 if until == 0 else new_stop if new_stop < at else new_stop - added + removed
            details[2, row] = exon
        found[row] = term


@kernel
def _choose(
    transcripts: Integers,
    variants: Integers,
    of_transcript: Integers,
    found: NDArray[np.int8],
    chosen: Integers,
    gravest: Integers,
) -> None:
    """Each gene is spoken for by its preferred transcript among those that hold the variant, else that lie near it.

    Between genes, one that holds the variant wins, then one that makes a protein, then the graver term.
    """
    first = 0
    while first < len(variants):
        variant, last, best = variants[first], first, 1 << 62
        while last < len(variants) and variants[last] == variant:
            last += 1
        for row in range(first, last):
            transcript, outside = of_transcript[row], found[row] >= terms.UPSTREAM
            coding = transcripts[transcript, _TRAITS] & MAKES_PROTEIN > 0
            if coding:
                gravest[variant] = min(gravest[variant], found[row])
            preference = transcripts[transcript, _PREFERENCE]
            rank = ((2 * outside + (not coding)) * (terms.INTERGENIC + 1) + found[row]) * (1 << 32) + preference
            if rank >= best or found[row] == terms.INTERGENIC:
                continue
            for rival in range(first, last):
                if transcripts[of_transcript[rival], _GENE] == transcripts[transcript, _GENE]:
                    ahead = transcripts[of_transcript[rival], _PREFERENCE] < preference
                    if ahead and found[rival] < (terms.INTERGENIC if outside else terms.UPSTREAM):
                        break
            else:
                chosen[variant], best = row, rank
        first = last
