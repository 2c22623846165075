"""The one spelling under which genes of different files are compared."""

from functools import lru_cache
from pathlib import Path

import pandas as pd

from oncoweave.core.formats.gene_list import read_gene_list
from oncoweave.core.genes import gene_table


@lru_cache(maxsize=1 << 17)
def comparable_symbol(name: str) -> str:
    return gene_table().resolve(name) or name


def comparable_symbols(names: pd.Series) -> pd.Series:
    names = names.astype("str")
    return names.map({name: comparable_symbol(name) for name in names.unique()}).astype("str")


def read_symbols(path: Path) -> list[str]:
    return sorted(set(map(comparable_symbol, read_gene_list(path, gene_table().candidates))))
