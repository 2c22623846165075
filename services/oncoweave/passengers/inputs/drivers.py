"""Which mutations are drivers. All others are passengers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.cancer_genes import cancer_genes
from oncoweave.core.formats.maf import COLUMNS, Maf
from oncoweave.core.formats.table import open_table
from oncoweave.passengers.inputs.axis import Axis
from oncoweave.passengers.inputs.symbols import comparable_symbol, comparable_symbols, read_symbols


@dataclass(frozen=True)
class Drivers:
    """Rows of `sample` ("" for any), `site` (-1 for none) and `gene`.

    A row with a site names that site. One without names the protein-altering variants of its gene.
    """

    rows: pd.DataFrame
    listed: bool  # by the user

    @property
    def samples(self) -> set[str]:
        """Those that are named have a driver, though it may be no point mutation."""
        return set(self.rows["sample"]) - {""}

    def unmatched(self, mutations: pd.DataFrame) -> pd.DataFrame:
        """The listed sites that none of these mutations, with `driver`, is at."""
        sites = self.rows[self.rows["site"] >= 0]
        return sites[~sites["site"].isin(mutations["site"][mutations["driver"]])]

    def match(self, mutations: pd.DataFrame) -> NDArray[np.bool_]:
        at_site = self.rows["site"] >= 0
        sites, genes = self.rows[at_site], self.rows[~at_site & (self.rows["gene"] != "")]
        found = np.zeros(len(mutations), np.bool_)
        near = np.flatnonzero(mutations["site"].isin(sites["site"]))
        found[near] = _listed(
            mutations["sample"].iloc[near], mutations["site"].iloc[near], sites["sample"], sites["site"]
        )
        near = np.flatnonzero(mutations["altering"])
        symbols = comparable_symbols(mutations["gene"].iloc[near])
        found[near] |= _listed(mutations["sample"].iloc[near], symbols, genes["sample"], genes["gene"])
        return found


def _listed(
    samples: pd.Series, keys: pd.Series, listed_samples: pd.Series, listed_keys: pd.Series
) -> NDArray[np.bool_]:
    pairs = pd.MultiIndex.from_arrays([samples.astype("str"), keys])
    own = pairs.isin(pd.MultiIndex.from_arrays([listed_samples, listed_keys])) if len(pairs) else False
    return np.asarray(own | keys.isin(listed_keys[listed_samples == ""]).to_numpy())


def read_drivers(path: Path | None, axis: Axis) -> Drivers:
    """A table with positions, genes or samples, or a plain list of genes. Default: the known cancer genes."""
    if path is None:
        return Drivers(pd.DataFrame({"sample": "", "site": -1, "gene": cancer_genes().index}), listed=False)
    maf = Maf(open_table(path, expect=[name for field in ("sample", "start", "gene") for name in COLUMNS[field]]))
    if not (maf.has("sample") or maf.has("start")):
        return Drivers(pd.DataFrame({"sample": "", "site": -1, "gene": read_symbols(path)}), listed=True)
    if maf.has("start"):
        maf.require("chromosome")
    rows = maf.read(["sample", "chromosome", "start", "gene"])
    rows = rows[~rows["sample"].str.fullmatch("(grand )?totals?", case=False)]  # a spreadsheet's last row
    if rows.empty:
        raise maf.table.error("it lists no driver. List them, or leave it out to use the known cancer genes.")
    offsets = axis.extents(rows["chromosome"].cat.categories)[0][rows["chromosome"].cat.codes]
    placed = rows["start"].to_numpy() > 0
    genes = [comparable_symbol(name) for name in rows["gene"]]
    # A position on a contig that the bundle lacks must not stand for its whole gene.
    found = {
        "sample": rows["sample"].astype("str"),
        "site": np.where(placed & (offsets >= 0), offsets + rows["start"] - 1, -1),
        "gene": np.where(placed, "", genes),
    }
    return Drivers(pd.DataFrame(found), listed=True)
