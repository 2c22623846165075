"""One name for each human gene, and where it lies. The shipped table is NCBI Gene: see data/README.md."""

import re
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from oncoweave.core.chromosomes import chromosome_in, chromosome_name
from oncoweave.core.formats import cells
from oncoweave.core.formats.table import open_table
from oncoweave.core.formats.write import read_written

DATA = Path(__file__).parent / "data"

GENE_COLUMNS = ("gene", "hugo_symbol", "gene_symbol", "symbol", "gene_name", "genes")  # in users' lists of genes

Build = Literal["GRCh37", "GRCh38"]

_TEXT = {
    "symbol": ("symbol", "hugo_symbol", "gene"),
    "aliases": ("aliases", "synonyms"),
    "ensembl": ("ensembl", "ensembl_gene_id", "dbxrefs"),
    "chromosome": ("chromosome", "chr"),
    "cytoband": ("cytoband", "map_location"),
}
_POSITIONS = ("start_38", "end_38", "start_37", "end_37")
_NO_GENE = frozenset({"", ".", "-", "UNKNOWN", "__UNKNOWN__", "NA", "N/A", "NAN", "NONE", "NULL"})
# GISTIC and Firehose append a chromosome or an Entrez ID; MSK reports the two products of CDKN2A apart.
_SUFFIX = re.compile(r"\|CHR(?P<chromosome>\w+)$|\|(?P<entrez>\d+)$|(?<=^CDKN2A)[-_ (]*P1[46](INK4A?|ARF)?\)?$")
_DATE = re.compile(
    r"0?(?P<day>\d{1,2})[-. ]+(?P<month>[A-Z]{3})([-. ]+\d+)?|(?P<month_2>[A-Z]{3})[-. ]0?(?P<day_2>\d{1,2})"
    r"|\d{4}-(?P<month_3>\d\d)-0?(?P<day_3>\d{1,2})([ T][\d:]+)?"
)
_MONTHS = {"MAR": "03", "SEP": "09", "OCT": "10", "DEC": "12"}
_MONTH_GENES = {"03": ("MARCH", "MARC"), "09": ("SEPT", "SEP"), "10": ("OCT",), "12": ("DEC",)}


def is_gene_name(text: str) -> bool:
    """False for what files write where there is no gene, such as `Unknown`."""
    return text.strip().upper() not in _NO_GENE


class GeneTable:
    """`frame` is indexed by symbol, with `entrez`, `coding`, `aliases`, `ensembl`, `chromosome`, `cytoband`, and
    `start_37`, `end_37`, `start_38`, `end_38` (from 1; NaN where unknown)."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame.set_index("symbol")
        self._symbols: list[str] = frame["symbol"].tolist()
        self._chromosomes = dict(zip(self._symbols, frame["chromosome"].tolist(), strict=True))

    def __contains__(self, symbol: str) -> bool:
        return symbol in self._chromosomes

    def resolve(self, name: str, entrez: int = 0, chromosome: str = "", prefer: Collection[str] = ()) -> str:
        """The current symbol, by Entrez ID, then symbol or Ensembl ID, then alias; "" if unknown or ambiguous.

        `chromosome`, and then the symbols in `prefer`, choose between the genes that share an alias.
        """
        found = self.candidates(name, entrez, chromosome)
        if len(found) > 1:
            found = [symbol for symbol in found if symbol in prefer]
        return found[0] if len(found) == 1 else ""

    def candidates(self, name: str, entrez: int = 0, chromosome: str = "") -> list[str]:
        """Every gene that this may mean."""
        if entrez > 0 and (symbol := self._by_entrez.get(entrez)):
            return [symbol]
        if name in self._chromosomes and chromosome in ("", self._chromosomes[name]):
            return [name]
        key = name.strip().upper()
        if suffix := _SUFFIX.search(key):
            chromosome = chromosome or chromosome_name(suffix["chromosome"] or "")
            return self.candidates(key[: suffix.start()], int(suffix["entrez"] or 0), chromosome)
        if key in _NO_GENE:
            return []
        if key.startswith("ENSG"):
            return self._by_ensembl.get(key.partition(".")[0], [])
        current = [self._by_upper[key]] if key in self._by_upper else []
        if self._on(current, chromosome):
            return current
        others = {symbol for alias in _before_spreadsheet(key) or [key] for symbol in self._by_alias.get(alias, ())}
        return self._on(sorted(others), chromosome) or current

    def chromosome(self, symbol: str) -> str:
        return str(self._chromosomes.get(symbol, ""))

    def places(self, symbols: Iterable[str], build: Build = "GRCh38") -> pd.DataFrame:
        """`chromosome`, `cytoband`, `start` and `end` of these symbols, in their order; "" and NaN where unknown."""
        columns = {"chromosome": "chromosome", "cytoband": "cytoband"}
        columns |= {f"{side}_{build[-2:]}": side for side in ("start", "end")}
        found = self.frame[list(columns)].rename(columns=columns).reindex(pd.Index(list(symbols), dtype="str"))
        return found.fillna({"chromosome": "", "cytoband": ""})

    def _on(self, symbols: list[str], chromosome: str) -> list[str]:
        # The table has the genes that X and Y share on X.
        fits = (chromosome, "", "X" if chromosome == "Y" else "")
        return [symbol for symbol in symbols if not chromosome or self._chromosomes[symbol] in fits]

    @cached_property
    def _by_entrez(self) -> dict[int, str]:
        return dict(zip(self.frame["entrez"].tolist(), self._symbols, strict=True))

    @cached_property
    def _by_upper(self) -> dict[str, str]:
        return dict(zip(map(str.upper, self._symbols), self._symbols, strict=True))

    @cached_property
    def _by_alias(self) -> dict[str, list[str]]:
        return self._index("aliases")

    @cached_property
    def _by_ensembl(self) -> dict[str, list[str]]:
        return self._index("ensembl")

    def _index(self, column: str) -> dict[str, list[str]]:
        names = pc.split_pattern(pc.utf8_upper(pa.array(self.frame[column], pa.string())), "|")
        index: dict[str, list[str]] = {}
        for name, at in zip(pc.list_flatten(names).to_pylist(), pc.list_parent_indices(names).to_pylist(), strict=True):
            index.setdefault(name, []).append(self._symbols[at])
        return index


def _before_spreadsheet(key: str) -> list[str]:
    """The symbols that a spreadsheet would have turned into this date."""
    if not (date := _DATE.fullmatch(key)):
        return []
    month = date["month_3"] or _MONTHS.get(date["month"] or date["month_2"], "")
    return [prefix + (date["day"] or date["day_2"] or date["day_3"]) for prefix in _MONTH_GENES.get(month, ())]


@cache
def gene_table() -> GeneTable:
    """The shipped table."""
    types = {"symbol": "string", "entrez": "int64", "coding": "int64"} | dict.fromkeys(_TEXT, "string")
    return GeneTable(read_written(DATA / "genes.tsv.gz", types | dict.fromkeys(_POSITIONS, "float64")))


def read_gene_table(path: Path) -> GeneTable:
    """A user's table: the shipped one's columns, or NCBI's `gene_info`. Positions default to the shipped ones."""
    table = open_table(path, expect=["symbol", "entrez", "geneid"])
    table.require(*_TEXT["symbol"])
    entrez = table.require("entrez", "entrez_gene_id", "geneid", "gene_id", "entrez_id")
    found = {name: table.find(*names) for name, names in _TEXT.items()} | {at: table.find(at) for at in _POSITIONS}
    text = table.read([entrez, *filter(None, found.values())])
    if text.empty:
        raise table.error("it lists no gene.")
    frame = pd.DataFrame({name: text[column] if (column := found[name]) else "" for name in _TEXT}, dtype="str")
    frame = frame.mask(frame.apply(cells.is_missing) | (frame == "-"), "")
    frame["entrez"] = np.nan_to_num(table.whole_numbers(text[entrez])).astype(np.int64)
    frame["aliases"] = frame["aliases"].str.replace(r"\s*[,;]\s*", "|", regex=True)
    frame["ensembl"] = frame["ensembl"].str.findall(r"ENSG\d+").str.join("|")
    frame["chromosome"] = [
        chromosome_name(given.partition("|")[0]) or chromosome_in(band)
        for given, band in zip(frame["chromosome"], frame["cytoband"], strict=True)
    ]
    shipped = gene_table().frame.set_index("entrez").reindex(frame["entrez"])
    for name in _POSITIONS:
        frame[name] = table.whole_numbers(text[column]) if (column := found[name]) else shipped[name].to_numpy()
    frame["coding"] = shipped["coding"].fillna(int(any(found[name] for name in _POSITIONS))).to_numpy(np.int64)
    return GeneTable(frame[frame["symbol"] != ""].drop_duplicates("symbol"))
