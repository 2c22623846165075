"""Tests for residues and genes that are mutated more than chance allows.

They take a frame of mutations with integer columns `gene`, `patient`, `kind` and `first` (a residue, or 0).
"""

from enum import IntEnum

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from oncoweave.core.arrays import distinct_keys
from oncoweave.core.variant_classes import IN_FRAME, NON_SILENT, TRUNCATING

FEWEST_PATIENTS = 3
SHORTEST_PROTEIN = 100
IN_FRAME_GAP = 5  # residues between in-frame changes of one cluster
# Genes differ in how often a change truncates them, so in a long gene any small excess would be significant.
TRUNCATING_MARGIN = 1.5

RESIDUES = 1 << 17  # more than any protein has
_ROUNDS = 4
_LEAST_SPREAD = 0.01
# Mutability gives up to about 2. Far more comes from unknown drivers among few passengers, and would hide them all.
_MOST_SPREAD = 5.0


class Kind(IntEnum):
    """The more severe, the larger. NumPy widens an array to compare it with a member, but not with its `value`."""

    SILENT = 0  # or not coding
    PROMOTER = 1  # a hotspot of TERT
    OTHER = 2  # a lost start or stop codon
    MISSENSE = 3
    IN_FRAME = 4
    TRUNCATING = 5


def kind_of(variant_class: str) -> Kind:
    if variant_class in TRUNCATING:
        return Kind.TRUNCATING
    if variant_class in IN_FRAME:
        return Kind.IN_FRAME
    if variant_class == "Missense_Mutation":
        return Kind.MISSENSE
    return Kind.OTHER if variant_class in NON_SILENT else Kind.SILENT


def protein_lengths(mutations: pd.DataFrame, genes: int) -> NDArray[np.float64]:
    """The last residue seen mutated. That is too short, which only makes recurrence look more likely by chance."""
    lengths = np.full(genes, SHORTEST_PROTEIN, np.int32)
    np.maximum.at(lengths, mutations["gene"].to_numpy(), mutations["first"].to_numpy(np.int32))
    return lengths.astype(np.float64)


def recurrent_sites(
    mutations: pd.DataFrame, lengths: NDArray[np.float64], selected: NDArray[np.bool_], uniform: bool = False
) -> pd.DataFrame:
    """`gene`, `kind`, `first`, `last`, `patients` and `p_value` of each site that enough patients share.

    The p-value is that of such a site anywhere in the gene. Residues differ in mutability, most of all by CpG, so the
    count at one is negative binomial, with the spread seen in the genes that are not known to be `selected`.
    `uniform` takes all residues to be alike.
    """
    gene, first, patients = _patients_by_residue(mutations)
    spread = _LEAST_SPREAD if uniform else _spread(gene, patients, lengths, selected)
    tables = [_tested(gene, first, first, patients, lengths, spread).assign(kind=int(Kind.MISSENSE))]
    gene, first, last, patients = _in_frame_clusters(mutations)
    tables.append(_tested(gene, first, last, patients, lengths, spread).assign(kind=int(Kind.IN_FRAME)))
    return pd.concat(tables, ignore_index=True)


def truncating_excess(mutations: pd.DataFrame, genes: int, share: float | None = None) -> NDArray[np.float64]:
    """Each gene's p-value for more truncating mutations than `share` (default: the cohort's). NaN if never mutated."""
    gene, kind = mutations["gene"].to_numpy(), mutations["kind"].to_numpy()
    truncates = np.flatnonzero(kind == Kind.TRUNCATING.value)
    total = np.bincount(gene[kind >= Kind.OTHER.value], minlength=genes)
    truncating = np.bincount(gene[truncates], minlength=genes)
    pairs = distinct_keys(gene[truncates].astype(np.int64) << 32 | mutations["patient"].to_numpy()[truncates])
    enough = np.bincount(pairs >> 32, minlength=genes) >= FEWEST_PATIENTS
    expected = min(1.0, TRUNCATING_MARGIN * (share or truncating.sum() / max(1, total.sum())))
    p_values = np.where(total > 0, 1.0, np.nan)
    p_values[enough] = special.bdtrc(truncating[enough] - 1, total[enough], expected)
    return np.maximum(p_values, np.finfo(float).tiny)


def gene_p_values(mutations: pd.DataFrame, sites: pd.DataFrame, genes: int) -> NDArray[np.float64]:
    """The best of a gene's three tests (truncating, missense, in-frame), corrected for that choice."""
    best = truncating_excess(mutations, genes)
    np.fmin.at(best, sites["gene"].to_numpy(), sites["p_value"].to_numpy())
    return np.minimum(1, 3 * best)


def _patients_by_residue(mutations: pd.DataFrame) -> tuple[NDArray[np.int64], ...]:
    first = mutations["first"].to_numpy()
    rows = np.flatnonzero((mutations["kind"].to_numpy() == Kind.MISSENSE.value) & (first > 0))
    site = mutations["gene"].to_numpy()[rows].astype(np.int64) * RESIDUES + first[rows]
    sites, patients = np.unique(
        distinct_keys(site << 24 | mutations["patient"].to_numpy()[rows]) >> 24, return_counts=True
    )
    return sites // RESIDUES, sites % RESIDUES, patients


def _in_frame_clusters(mutations: pd.DataFrame) -> tuple[NDArray[np.int64], ...]:
    gene, first, patient = (mutations[name].to_numpy() for name in ("gene", "first", "patient"))
    rows = np.flatnonzero((mutations["kind"].to_numpy() == Kind.IN_FRAME.value) & (first > 0))
    keys = np.sort((gene[rows].astype(np.int64) * RESIDUES + first[rows]) << 24 | patient[rows])
    site = keys >> 24
    opens = np.diff(site, prepend=-RESIDUES) > IN_FRAME_GAP
    patients = np.bincount(distinct_keys((np.cumsum(opens) - 1) << 24 | keys & (1 << 24) - 1) >> 24)
    return site[opens] // RESIDUES, site[opens] % RESIDUES, site[np.roll(opens, -1)] % RESIDUES, patients


def _spread(
    gene: NDArray[np.int64], patients: NDArray[np.int64], lengths: NDArray[np.float64], selected: NDArray[np.bool_]
) -> float:
    """The squared coefficient of variation of mutability, from the pairs of patients that share a residue."""
    totals = np.bincount(gene, patients, len(lengths))
    # A site that selection has made common must not pass for mutability.
    neutral = ~selected[gene] & (patients <= 5 + 20 * totals[gene] / lengths[gene])
    totals = np.bincount(gene[neutral], patients[neutral], len(lengths))
    observed, expected = np.sum(patients[neutral] * (patients[neutral] - 1)), np.sum(totals * (totals - 1) / lengths)
    return float(np.clip((observed + 10) / (expected + 10) - 1, _LEAST_SPREAD, _MOST_SPREAD))


def _tested(
    gene: NDArray[np.int64],
    first: NDArray[np.int64],
    last: NDArray[np.int64],
    patients: NDArray[np.int64],
    lengths: NDArray[np.float64],
    spread: float,
) -> pd.DataFrame:
    totals = np.bincount(gene, patients, len(lengths)).astype(np.float64)
    enough = patients >= FEWEST_PATIENTS
    gene, first, last, patients = gene[enough], first[enough], last[enough], patients[enough]
    width = last - first + 1

    def p_values(background: NDArray[np.float64]) -> NDArray[np.float64]:
        scale = spread * background / lengths[gene]
        tail = special.betainc(patients, width / spread, scale / (1 + scale))
        return np.asarray(np.clip(tail * lengths[gene], np.finfo(float).tiny, 1))

    # Clear hotspots are no part of the background against which a gene's other sites are tested.
    found = p_values(totals[gene])
    for _ in range(_ROUNDS):
        clear = patients * (found < 1e-3)
        found = p_values(totals[gene] - np.bincount(gene, clear, len(lengths))[gene] + clear)
    columns = {"gene": gene, "first": first, "last": last, "patients": patients, "p_value": found}
    return pd.DataFrame(columns)
