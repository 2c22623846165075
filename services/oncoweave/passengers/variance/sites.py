"""The table that the variance models see: tumors and their null twins in rows, recurrent sites in columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from oncoweave.core.arrays import Floats
from oncoweave.passengers.variance.rotation import Sparse


@dataclass(frozen=True)
class Sites:
    """Row 2i is patient i's tumor and row 2i + 1 its twin. Each column has two or more patients among its carriers."""

    carriers: Sparse
    about: pd.DataFrame  # per column: site, category (an index into CATEGORIES), impact, gene

    @property
    def patients(self) -> int:
        return int(self.carriers.shape[0]) // 2

    @property
    def labels(self) -> Floats:
        return np.tile([1.0, 0.0], self.patients)

    def __len__(self) -> int:
        return int(self.carriers.shape[1])

    def columns(self, chosen: NDArray[Any]) -> "Sites":
        return Sites(self.carriers[:, chosen], self.about.iloc[chosen])

    def among(self, patients: NDArray[np.bool_]) -> "Sites":
        """These patients, and the sites that are still recurrent. The index of `about` says which those are."""
        return _recurrent(Sites(self.carriers[np.repeat(patients, 2)], self.about))


def find_sites(tumors: pd.DataFrame, twins: pd.DataFrame, patients: int) -> Sites:
    """From mutations with `patient` (0 to `patients` - 1), `site`, `category`, `impact` and `gene`."""
    repeated = repeated_values(tumors["site"], twins["site"])
    parts = []
    for side, mutations in enumerate((tumors, twins)):
        part = mutations.loc[mutations["site"].isin(repeated), ["patient", "site", "category", "impact", "gene"]]
        parts.append(part.assign(row=2 * part["patient"] + side, gene=part["gene"].astype("str")))
    rows = pd.concat(parts).fillna({"impact": 0})
    # Alleles of one site can differ in impact. Taking the highest treats tumors and twins alike.
    rows = rows.sort_values(["site", "impact", "category", "gene"], ascending=[True, False, True, True])
    about = rows.drop_duplicates("site")[["site", "category", "impact", "gene"]].reset_index(drop=True)
    rows = rows.drop_duplicates(["site", "row"])
    places = (rows["row"].to_numpy(), np.searchsorted(repeated, rows["site"]))
    found = _recurrent(Sites(sparse.csc_array((np.ones(len(rows)), places), (2 * patients, len(about))), about))
    return Sites(found.carriers, found.about.reset_index(drop=True))


def repeated_values(*arrays: Any) -> NDArray[np.int64]:
    """The values that occur twice or more in the arrays together, sorted."""
    keys = np.concatenate(arrays)
    keys.sort()
    return np.unique(keys[1:][keys[1:] == keys[:-1]])


def _recurrent(sites: Sites) -> Sites:
    """A site of one tumor and its own twin is no recurrence: it would only make the two look alike."""
    by_row = sites.carriers.tocsr()
    patients = np.diff((by_row[0::2] + by_row[1::2]).tocsc().indptr)
    varies = np.diff(sites.carriers.indptr) < sites.carriers.shape[0]
    return sites.columns(np.flatnonzero((patients >= 2) & varies))


def standardized(carriers: Sparse) -> Sparse:
    """B, such that B B' is the relationship matrix Z Z' / m once the columns are centered. Centering would fill B."""
    values = np.repeat(column_scales(carriers), np.diff(carriers.indptr))
    return sparse.csc_array((values, carriers.indices, carriers.indptr), carriers.shape)


def column_scales(carriers: Sparse) -> Floats:
    rows, columns = carriers.shape
    shares = np.diff(carriers.indptr) / rows
    return np.asarray(1 / np.sqrt(shares * (1 - shares) * columns))
