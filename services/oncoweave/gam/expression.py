"""Tests whether a gene's mRNA follows an alteration."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from oncoweave.gam.context import Context
from oncoweave.gam.gene_matrix import GeneMatrix, read_levels

FEWEST_PER_SIDE = 3
EXPRESSION_FDR = 0.05


@dataclass(frozen=True)
class Expression:
    levels: dict[str, NDArray[np.float64]]  # by gene, then sample; NaN where unknown
    group: NDArray[np.intp]  # levels compare only within one tumor type and file

    @cached_property
    def _members(self) -> list[NDArray[np.intp]]:
        return [np.flatnonzero(self.group == group) for group in np.unique(self.group)]

    def p_value(self, gene: str, carriers: NDArray[np.bool_], others: NDArray[np.bool_], sign: int) -> float:
        """For higher (`sign` 1) or lower (-1) levels in the carriers, combined over groups. NaN if untestable."""
        if gene not in self.levels:
            return np.nan
        logs = []
        for members in self._members:
            if np.count_nonzero(carrying := carriers[members]) >= FEWEST_PER_SIDE:
                values = sign * self.levels[gene][members]
                known = ~np.isnan(values)
                sides = values[carrying & known], values[others[members] & known]
                if min(map(len, sides)) >= FEWEST_PER_SIDE:
                    logs.append(mann_whitney_log_p(*sides))
        return max(float(special.chdtrc(2 * len(logs), -2 * sum(logs))), np.finfo(float).tiny) if logs else np.nan

    def beyond_median(self, gene: str, others: NDArray[np.bool_], sign: int) -> NDArray[np.float64]:
        """How far each sample is beyond the median of its group's `others`; NaN where unknown."""
        levels = pd.Series(self.levels[gene])
        return np.asarray(sign * (levels - levels.where(others).groupby(self.group).transform("median")))


def mann_whitney_log_p(higher: NDArray[np.float64], lower: NDArray[np.float64]) -> float:
    """One-sided, by the normal approximation with corrections for ties and continuity."""
    # This runs for each gene and tumor type. SciPy's `mannwhitneyu` takes twelve times as long, and 0.5 s to import.
    _, rank, ties = np.unique(np.concatenate([higher, lower]), return_inverse=True, return_counts=True)
    m, n = len(higher), len(lower)
    wins = (np.cumsum(ties) - (ties - 1) / 2)[rank[:m]].sum() - m * (m + 1) / 2
    variance = m * n / 12 * (m + n + 1 - np.sum(ties**3.0 - ties) / ((m + n) * (m + n - 1)))
    return float(special.log_ndtr((m * n / 2 + 0.5 - wins) / np.sqrt(variance))) if variance > 1e-9 else 0.0


def read_expression(matrices: Sequence[GeneMatrix], genes: Collection[str], context: Context) -> Expression:
    """Each sample takes its levels from the first file that has it."""
    size = len(context.roster)
    file = np.full(size, -1)
    levels: dict[str, NDArray[np.float64]] = {}
    for number, matrix in enumerate(matrices):
        new = context.roster.assayed([matrix.assay]) & (file < 0)
        file[new] = number
        means = read_levels(matrix, genes, context).groupby(level=0).mean()
        for gene, values in zip(means.index, means.to_numpy(), strict=True):
            levels.setdefault(gene, np.full(size, np.nan))[new] = values[new]
    types = pd.factorize(context.roster.samples["tumor_type"], sort=True)[0]
    return Expression(levels, (types * (len(matrices) + 1) + file + 1).astype(np.intp))
