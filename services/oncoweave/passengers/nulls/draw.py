"""Draws one null set."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.arrays import Integers
from oncoweave.core.formats.bundle import BASES, Bundle
from oncoweave.core.workers import Workers
from oncoweave.passengers.nulls.domains import Domains, Weights
from oncoweave.passengers.nulls.kernel import as_words, move
from oncoweave.passengers.variance.sites import repeated_values

ANY_CONTEXT = -1

_CHUNK = 8192  # mutations that share a random stream
_REDRAWS = 30
_COMPLEMENT = str.maketrans("ACGT", "TGCA")
_AS_LETTERS = bytes.maketrans(bytes(range(len(BASES))), BASES.encode())
_AS_CODES = bytes.maketrans(BASES.encode(), bytes(range(len(BASES))))

Streams = Callable[..., np.random.Generator]


def draw_null(
    bundle: Bundle,
    mutations: pd.DataFrame,
    domains: Domains,
    weights: Weights,
    flank: int,
    streams: Streams,
    workers: Workers,
) -> pd.DataFrame:
    """A MAF of `mutations` (`sample`, `site`, `base`, `ref`, `alt`) at new sites, in the order of the originals.

    A mutation with no eligible site is left out. `streams(*index)` gives the random generators.
    """
    origins, samples = mutations["site"].to_numpy(), mutations["sample"].cat.codes.to_numpy(np.int64)
    # As in a MAF, an insertion's position is the first of the two bases around it.
    lengths = np.array([len(allele) if allele.strip("-") else 2 for allele in mutations["ref"].cat.categories])
    spans = lengths[mutations["ref"].cat.codes]
    width, words = int(np.diff(domains.bins).max(initial=1)), as_words(bundle.sequence)
    targets, flipped = np.full(len(origins), -1), np.zeros(len(origins), np.bool_)

    def place(task: tuple[int, int, Integers]) -> None:
        attempt, chunk, rows = task
        rows = rows[np.argsort(domains.firsts[rows], kind="stable")]  # neighbors with the same bins share proposals
        found, turned = np.empty(len(rows), np.int64), np.zeros(len(rows), np.bool_)
        state = streams(attempt, chunk).integers(2**64, dtype=np.uint64)
        mutation = origins[rows], spans[rows], domains.firsts[rows], domains.counts[rows]
        move(bundle.sequence, words, flank, *mutation, domains.bins, width, *weights, state, found, turned)
        targets[rows], flipped[rows] = found, turned

    waiting = np.arange(len(origins))
    for attempt in range(_REDRAWS):
        chunks = range(0, len(waiting), _CHUNK)
        list(workers.map(place, [(attempt, start, waiting[start : start + _CHUNK]) for start in chunks]))
        if not len(waiting := _clashing(np.where(targets >= 0, samples * bundle.size + targets, -1))):
            break
    targets[waiting] = -1
    moved = targets >= 0
    return _as_maf(bundle, mutations[moved], targets[moved], flipped[moved], spans[moved], flank, streams(_REDRAWS))


def _clashing(keys: Integers) -> Integers:
    """The mutations that landed on another of their sample, which would then count once."""
    suspects = np.flatnonzero(pd.Index(keys).isin(repeated_values(keys)) & (keys >= 0))
    return np.asarray(suspects[pd.Index(keys[suspects]).duplicated()])


def _as_maf(
    bundle: Bundle,
    mutations: pd.DataFrame,
    targets: Integers,
    flipped: NDArray[np.bool_],
    spans: Integers,
    flank: int,
    random: np.random.Generator,
) -> pd.DataFrame:
    # With A, C, G, T as 0 to 3, the XOR of two bases is the same on both strands.
    change = bundle.sequence[mutations["site"]] ^ mutations["base"].to_numpy().astype(np.uint8)
    if flank == ANY_CONTEXT:
        change = random.integers(1, 4, len(targets), np.uint8)
    ref = bundle.sequence[targets].astype(np.int32)
    alt = ref ^ change
    alleles = {base: code for code, base in enumerate(BASES)}
    others = np.flatnonzero(mutations["base"] < 0)
    texts = [mutations[name].iloc[others].to_numpy(object).tolist() for name in ("ref", "alt")]
    sequence = bundle.sequence.data
    pairs = [
        _new_alleles(old, new, sequence[start : start + span].tobytes(), turned)
        for old, new, start, span, turned in zip(
            *texts, targets[others].tolist(), spans[others].tolist(), flipped[others].tolist(), strict=True
        )
    ]
    ref[others] = [alleles.setdefault(old, len(alleles)) for old, _ in pairs]
    alt[others] = [alleles.setdefault(new, len(alleles)) for _, new in pairs]
    contig = bundle.contig_at(targets)
    start = targets - bundle.offsets[contig] + 1
    return pd.DataFrame(
        {
            "Chromosome": pd.Categorical.from_codes(contig, pd.Index(bundle.contigs)),
            "Start_Position": start,
            "End_Position": start + spans - 1,
            "Reference_Allele": pd.Categorical.from_codes(ref, pd.Index(alleles)),
            "Tumor_Seq_Allele2": pd.Categorical.from_codes(alt, pd.Index(alleles)),
            "Tumor_Sample_Barcode": mutations["sample"].array,
        },
        copy=False,
    )


def _new_alleles(old: str, new: str, bases: bytes, flipped: bool) -> tuple[str, str]:
    """An indel keeps its length and inserted bases; a substitution keeps the kind of change at each base."""
    if flipped:
        old, new = old.translate(_COMPLEMENT)[::-1], new.translate(_COMPLEMENT)[::-1]
    if not old.strip("-"):
        return "-", new
    if len(old) == len(new) and not (old + new).strip("ACGT"):
        codes = zip(bases, old.encode().translate(_AS_CODES), new.encode().translate(_AS_CODES), strict=True)
        new = bytes(base ^ before ^ after for base, before, after in codes).translate(_AS_LETTERS).decode()
    return bases.translate(_AS_LETTERS).decode(), new
