"""ALoFT-like features of stop gains, frameshifts and splice-site changes (Balasubramanian et al. 2017)."""

import zlib
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from oncoweave.annotation import columns, terms
from oncoweave.annotation.consequences import Effects, Genome
from oncoweave.annotation.forest import FOLDS, CrossValidated
from oncoweave.annotation.overlaps import overlapping
from oncoweave.annotation.variants import Variants
from oncoweave.core.arrays import Integers
from oncoweave.core.formats.bundle import CONSERVATION_SCALE, MAKES_PROTEIN, NO_CONSERVATION, Bundle
from oncoweave.core.jit import kernel

DECAY_DISTANCE = 50  # spliced bases from the stop codon's first base to the last junction
END_SHARE = 0.05
SHORTEST_INTRON = 15
COMMON = 0.01
TRANSCRIPT_STRIDE = 1 << 32  # domains lie on an axis of residues, with this much room for each transcript

_TOLERATING_FLAGS = ("noncanonical_splice_site", "short_intron", "rescuing_acceptor", "utr_intron", "ancestral_allele")
_A, _C, _G, _T = range(4)


class Losses(NamedTuple):
    flags: dict[str, NDArray[np.bool_]]
    values: dict[str, NDArray[np.float64]]  # NaN where unknown
    gene: Integers

    def matrix(self) -> NDArray[np.float64]:
        return np.column_stack([*self.flags.values(), *self.values.values()])

    def folds(self) -> Integers:
        """By gene, scrambled, since neighbors on the genome are often alike."""
        return (self.gene * 0x9E3779B1 >> 16) % FOLDS

    def tolerated(self) -> NDArray[np.bool_]:
        values = self.values
        tail = self.flags["last_5_percent"] & (values["nmd"] != 1) & ~(values["domains_lost"] > 0)
        return np.asarray(
            np.any(
                [*map(self.flags.__getitem__, _TOLERATING_FLAGS), tail, values["population_frequency"] >= COMMON],
                axis=0,
            )
        )

    def columns(self, forest: CrossValidated | None) -> dict[str, pa.Array]:
        probability = forest.predict(self.matrix(), self.folds()) if forest else np.full(len(self.gene), np.nan)
        tolerated = probability < 0.5 if forest else self.tolerated()
        numbers = {name: values for name, values in self.values.items() if name not in ("nmd", "centrality")}
        return {
            "lof": pa.array(["deleterious", "tolerated"]).take(tolerated.astype(np.int8)),
            "lof_flags": columns.flag_names(list(self.flags), list(self.flags.values())).dictionary_decode(),
            "lof_nmd": pa.array(self.values["nmd"] == 1, mask=np.isnan(self.values["nmd"])),
            **{
                f"lof_{name}": pa.array(np.round(values, columns.DIGITS), from_pandas=True)
                for name, values in (numbers | {"probability": probability}).items()
            },
        }


def is_loss(bundle: Bundle, effects: Effects) -> NDArray[np.bool_]:
    found = effects.term <= terms.FRAMESHIFT
    found[found] = bundle.transcripts.traits[effects.transcript[found]] & MAKES_PROTEIN > 0
    return np.asarray(found)


def variant_keys(variants: Variants) -> Integers:
    """What a bundle files a known variant under."""
    alleles = zip(variants.length.tolist(), variants.alt.to_pylist(), strict=True)
    return np.asarray(
        (variants.start << 24) + np.array([zlib.crc32(f"{size}{alt}".encode()) >> 8 for size, alt in alleles], np.int64)
    )


def losses(genome: Genome, variants: Variants, effects: Effects, rows: Integers) -> Losses:
    """The features of these rows of `effects`, which `is_loss` holds for."""
    bundle, known, exons = genome.bundle, genome.bundle.transcripts, genome.exons
    transcript, term, some = effects.transcript[rows], effects.term[rows], variants.take(effects.variant[rows])
    gene, forward = known.gene[transcript], known.strand[transcript] > 0
    begin, end = np.maximum(known.coding_start[transcript], 0), known.coding_end[transcript]
    cut, new_stop = effects.cut[rows], effects.new_stop[rows]
    spliced, truncated = (term == terms.DONOR) | (term == terms.ACCEPTOR), term >= terms.STOP_GAINED
    junction = cut + (term == terms.DONOR)
    in_utr = spliced & ((junction <= begin) | (junction >= end))
    cut = np.clip(np.where(spliced, junction, cut), begin, end)
    share_before = (cut - begin) / (end - begin)
    first, beyond = known.first_exon[transcript], known.first_exon[transcript + 1]
    last_junction = exons[np.where(forward, beyond - 1, first), 2]
    decays = (new_stop >= 0) & (last_junction - new_stop >= DECAY_DISTANCE) & (beyond - first > 1)
    conservation, coding_exons = np.empty(len(rows)), np.zeros(len(rows), np.int64)
    _lost_part(exons, bundle.conservation, first, beyond, forward, begin, cut, end, conservation, coding_exons)
    flags = {
        "first_5_percent": ~in_utr & (share_before < END_SHARE),
        "last_5_percent": ~in_utr & (share_before >= 1 - END_SHARE),
        "single_coding_exon": coding_exons == 1,
        "utr_intron": in_utr,
        **_splice_flags(genome, some, np.where(spliced, effects.intron[rows], -1), forward, term == terms.DONOR),
        "segmental_duplication": bundle.regions("segmental_duplication").overlaps(*some.span()),
    }
    flags["ancestral_allele"], frequency = _in_population(bundle, some)
    residues = transcript * TRANSCRIPT_STRIDE
    lost_domains = overlapping(
        bundle.regions("domain"), residues + (cut - known.coding_start[transcript]) // 3, residues + TRANSCRIPT_STRIDE
    )[0]
    every = np.flatnonzero(is_loss(bundle, effects))
    struck = np.sort(effects.variant[every] * TRANSCRIPT_STRIDE + known.gene[effects.transcript[every]])
    own = effects.variant[rows] * TRANSCRIPT_STRIDE + gene

    def of_gene(name: str) -> NDArray[np.float64]:
        return bundle.array(f"gene.{name}")[gene] if bundle.has(f"gene.{name}") else np.full(len(rows), np.nan)

    values = {
        "nmd": np.where(truncated, decays, np.nan),
        "protein_lost": np.where(in_utr, np.nan, 1 - share_before),
        "transcripts_lost": (struck.searchsorted(own, "right") - struck.searchsorted(own)) / of_gene("proteins"),
        "domains_lost": np.where(
            in_utr | (not bundle.has("domain")), np.nan, np.bincount(lost_domains, minlength=len(rows))
        ),
        "conservation": np.where(in_utr, np.nan, conservation),
        "constraint": of_gene("constraint"),
        "centrality": of_gene("centrality"),
        "population_frequency": frequency,
    }
    return Losses(flags, values, gene)


def _splice_flags(
    genome: Genome, variants: Variants, exon: Integers, forward: NDArray[np.bool_], donor: NDArray[np.bool_]
) -> dict[str, NDArray[np.bool_]]:
    """`exon` lies left of the intron, and is -1 for other kinds of loss."""
    spliced, step = exon >= 0, np.where(forward, 1, -1)
    left, right = genome.exons[exon, 1], genome.exons[exon + 1, 0]
    site = np.where(donor, np.where(forward, left, right - 1), np.where(forward, right - 2, left + 1))

    def reads(offset: int, first: int, second: int) -> NDArray[np.bool_]:
        """Whether the transcript's strand has these two bases, that far 3' of the site."""
        bases = [genome.bundle.sequence[site + step * (offset + at)] for at in (0, 1)]
        return np.asarray(
            np.where(
                forward, (bases[0] == first) & (bases[1] == second), (bases[0] == 3 - first) & (bases[1] == 3 - second)
            )
        )

    def rescues(offset: int) -> NDArray[np.bool_]:
        low, (start, end) = site + step * offset - ~forward, variants.span()
        return np.asarray(reads(offset, _A, _G) & ((end <= low) | (start >= low + 2)))

    return {
        "noncanonical_splice_site": spliced & ~np.where(donor, reads(0, _G, _T), reads(0, _A, _G)),
        "short_intron": spliced & (right - left < SHORTEST_INTRON),
        "rescuing_acceptor": spliced & ~donor & (rescues(-3) | rescues(3)),
    }


def _in_population(bundle: Bundle, variants: Variants) -> tuple[NDArray[np.bool_], NDArray[Any]]:
    """Whether the new allele is the ancestral one, and its frequency."""
    ancestral = np.zeros(len(variants.start), np.bool_)
    frequency = np.full(len(ancestral), 0.0 if bundle.has("polymorphism.key") else np.nan)
    if len(known := bundle.array("polymorphism.key")):
        at = np.minimum(known.searchsorted(keys := variant_keys(variants)), len(known) - 1)
        found = known[at] == keys
        ancestral[found], frequency[found] = (
            bundle.array(f"polymorphism.{name}")[at[found]] for name in ("ancestral", "frequency")
        )
    return ancestral, frequency


@kernel
def _lost_part(
    exons: Integers,
    track: NDArray[np.int16],
    first: Integers,
    beyond: Integers,
    forward: NDArray[np.bool_],
    begin: Integers,
    cut: Integers,
    end: Integers,
    conservation: NDArray[np.float64],
    coding_exons: Integers,
) -> None:
    """The mean conservation of the spliced offsets `cut:end`, and the number of exons that `begin:end` touches."""
    for row in range(len(first)):
        total = count = 0
        for exon in range(first[row], beyond[row]):
            left, right, offset = exons[exon, 0], exons[exon, 1], exons[exon, 2]
            coding_exons[row] += offset < end[row] and offset + right - left > begin[row]
            for at in range(max(cut[row] - offset, 0), min(end[row] - offset, right - left) if len(track) else 0):
                value = track[left + at if forward[row] else right - 1 - at]
                if value != NO_CONSERVATION:
                    total, count = total + value, count + 1
        conservation[row] = total / (count * CONSERVATION_SCALE) if count else np.nan
