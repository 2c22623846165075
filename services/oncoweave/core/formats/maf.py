"""The one reader of mutation tables: MAFs of any origin, and ICGC's and ANNOVAR's tables."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from oncoweave.core.errors import listing
from oncoweave.core.formats import cells, maf_cells
from oncoweave.core.formats.body import Rows
from oncoweave.core.formats.table import Table, open_table
from oncoweave.core.ledger import Ledger
from oncoweave.core.variant_classes import CLASSES, variant_class
from oncoweave.core.workers import Workers


def _annovar(name: str) -> tuple[str, ...]:
    return tuple(f"{name}.{genes}" for genes in ("refGene", "refGeneWithVer", "ensGene", "knownGene"))


# Each field's columns, in order of preference.
COLUMNS = {
    "sample": (
        *("Tumor_Sample_Barcode", "icgc_sample_id", "Sample_ID", "sample", "sample_name", "tumor_sample"),
        "ModelID",
    ),
    "patient": ("Patient_ID", "icgc_donor_id", "Donor_ID", "case_id", "patient"),
    "tumor_type": ("tumor_type", "tumour_type", "cancer_type", "Project_Code", "project_id", "Oncotree_Code", "cohort"),
    "gene": ("Hugo_Symbol", *_annovar("Gene"), "gene_affected", "gene_symbol", "symbol", "gene_name", "gene"),
    "entrez": ("Entrez_Gene_Id", "entrez_id"),
    "build": ("NCBI_Build", "assembly_version", "genome_build"),
    "chromosome": ("Chromosome", "chr", "chrom"),
    "start": ("Start_Position", "chromosome_start", "start", "pos", "position"),
    "end": ("End_Position", "chromosome_end", "end"),
    "ref": ("Reference_Allele", "reference_genome_allele", "ref"),
    "alt": ("Tumor_Seq_Allele2", "Tumor_Seq_Allele1", "Tumor_Allele", "mutated_to_allele", "alt"),
    "class": ("Variant_Classification", *_annovar("ExonicFunc"), "consequence_type", "Consequence", "effect"),
    "protein": (
        *("HGVSp_Short", "Protein_Change", "Amino_Acid_Change", "AAChange", *_annovar("AAChange")),
        *("aa_mutation", "aa_change", "HGVSp", "amino_acid_change_WU"),
    ),
    "status": ("Mutation_Status",),
    "validation": ("Validation_Status",),
    "filter": ("FILTER",),
    # Not `AF`, which is as often the tumor's allele fraction.
    "population_af": (
        *("gnomAD_AF", "gnomADe_AF", "gnomADg_AF", "gnomAD_exome_AF", "gnomAD_exome_ALL", "gnomAD_genome_ALL"),
        *("ExAC_AF", "i_ExAC_AF", "ExAC_ALL", "1000G_AF", "1000g2015aug_all", "GMAF", "population_frequency"),
    ),
}
_STANDARD_COLUMNS = 32  # old MAFs leave out the empty cells after these
_MOST_COLUMNS = {"alt": 2, "protein": 2, "population_af": 4}
_PLACEHOLDER = re.compile(r"_*(unknown|tumou?r|sample|none|totals?|\.|-|)_*", re.IGNORECASE)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def is_placeholder(sample: str) -> bool:
    """What converters write when they were not told the sample's name, or a spreadsheet's last row."""
    return bool(_PLACEHOLDER.fullmatch(sample))


@dataclass(frozen=True)
class Maf:
    """An opened mutation table: see `open_maf`."""

    table: Table

    @property
    def sequenced_samples(self) -> list[str]:
        """The samples of `#sequenced_samples` lines, which may have no row. Joined files' lines count once read."""
        return maf_cells.sequenced_samples([*self.table.preamble, *sorted(self.table.comments)])

    def columns(self, field: str) -> list[str]:
        """The file's columns that a field of COLUMNS is read from."""
        found = list(islice(filter(None, map(self._find, COLUMNS[field])), _MOST_COLUMNS.get(field, 1)))
        if field == "class" and found and found[0].lower().startswith("exonicfunc"):
            found += filter(None, [self.table.find(*_annovar("Func"))])
        return found

    def _find(self, name: str) -> str | None:
        """A missed optional column would change the result in silence, so `HGVSpShort` is found too."""
        return self.table.find(name) or self._by_letters.get(_letters(name))

    @cached_property
    def _by_letters(self) -> dict[str, str]:
        return {_letters(column): column for column in self.table.columns}

    def has(self, field: str) -> bool:
        return bool(self.columns(field))

    def require(self, *fields: str) -> None:
        for field in fields:
            if not self.has(field):
                self.table.require(*COLUMNS[field])

    def read(
        self,
        fields: Sequence[str],
        extra: Sequence[str] = (),
        workers: Workers | None = None,
        ledger: Ledger | None = None,
        placeholders: bool = False,
    ) -> pd.DataFrame:
        """Every row, indexed by line, with these fields of COLUMNS and the file's own `extra` columns.

        `start`, `end` and `entrez` are integers (0 where unknown), `population_af` is a float (NaN), and `protein` is
        text. The rest are categorical, with sorted categories and "" where unknown: `class` is one of
        `variant_classes.CLASSES`; alleles are in capitals, with "-" for none; `build` is like GRCh37; `gene` is as
        written (see `core.genes`). A field that the file lacks is unknown throughout: call `require` first.

        Refuses a file with no known class, and one whose samples are all placeholders unless `placeholders`.
        """
        rows = self._frame(list(self.map_blocks(_compact, fields, extra, workers)), fields, extra, workers)
        if "class" in fields:
            self._name_classes(rows, ledger or Ledger())
        names: list[str] = list(rows["sample"].cat.categories) if "sample" in fields and self.has("sample") else []
        if names and not placeholders and all(map(is_placeholder, names)):
            problem = f"every sample is called {listing(names)}, so tumors cannot be told apart. Fill in their names."
            raise self.table.error(problem, column=self.columns("sample")[0])
        return rows

    def map_blocks(
        self,
        function: Callable[[pa.Table], Any],
        fields: Sequence[str],
        extra: Sequence[str] = (),
        workers: Workers | None = None,
        prefix: str = "",
    ) -> Iterator[Any]:
        """Stream `function` of each block of `read`'s rows, as an Arrow table with `line`. `class` is as written.

        The `extra` columns' names get a `prefix`, for a caller that cannot know that they differ from the fields'.
        """
        sources = {field: self.columns(field) for field in fields}
        needed = [*(column for found in sources.values() for column in found), *extra]
        needed = list(dict.fromkeys(needed + (self.columns("ref") if "alt" in fields else [])))

        def convert(rows: Rows) -> Any:
            raw = dict(zip(needed, rows.columns, strict=True))
            blank = pa.repeat("", len(rows.lines))
            columns = {"line": pa.array(rows.lines)} | {prefix + name: maf_cells.encoded(raw[name]) for name in extra}
            for field, found in sources.items():
                parts = [raw[column] for column in found] or [blank]
                if field == "alt":
                    parts.insert(0, next((raw[column] for column in self.columns("ref")), blank))
                try:
                    columns[field] = maf_cells.parse(field, parts, self.table.layout.decimal_comma)
                except cells.BadCellError as bad:
                    raise self.table.error(bad.problem, rows.lines[bad.position], found[0]) from None
            return function(pa.table(columns))

        plain = {column for field in maf_cells.PLAIN for column in sources.get(field, ())}
        return self.table.map_blocks(convert, needed, workers, set(needed) - plain)

    def build(self, rows: pd.DataFrame) -> str:
        """The one genome build of rows read with `build`, or "". Call it wherever positions are used."""
        builds = [name for name in rows["build"].unique() if name]
        if len(builds) > 1:
            line = rows.index[rows["build"] == builds[1]][0]
            problem = f"the rows are from {builds[0]} and {builds[1]}. Lift them over to one genome build."
            raise self.table.error(problem, line, self.columns("build")[0])
        return str(builds[0]) if builds else ""

    def _frame(
        self, blocks: list[dict[str, Any]], fields: Sequence[str], extra: Sequence[str], workers: Workers | None
    ) -> pd.DataFrame:
        if not blocks:
            empty = pa.array([], pa.string())
            columns = {name: maf_cells.parse(name, [empty] * 2, False) for name in fields}
            columns |= {name: maf_cells.encoded(empty) for name in extra}
            blocks = [_compact(pa.table({"line": pa.array([], pa.int64()), **columns}))]

        def joined(name: str) -> Any:
            parts = [block.pop(name) for block in blocks]
            if name == "protein":
                return pd.array(pa.chunked_array(parts), dtype="str")
            if isinstance(parts[0], np.ndarray):
                return np.concatenate(parts)
            return _categorical(parts, maf_cells.SPELLINGS.get(name, str))

        names = list(blocks[0])
        columns = dict(zip(names, (workers or Workers(threads=1)).map(joined, names), strict=True))
        return pd.DataFrame(columns, pd.Index(columns.pop("line"), name="line", copy=False), copy=False)

    def _name_classes(self, rows: pd.DataFrame, ledger: Ledger) -> None:
        written = rows["class"].cat.categories
        unknown = sorted({term for cell in written for term in variant_class(cell)[1]})
        rows["class"] = recoded(rows["class"], lambda cell: variant_class(cell)[0])
        if self.has("class") and len(rows) and not rows["class"].cat.categories.isin(CLASSES).any():
            remedy = "Use MAF classes such as Missense_Mutation, or Sequence Ontology terms."
            problem = f"it holds no known class of variant, only {listing(written)}. {remedy}"
            raise self.table.error(problem, column=self.columns("class")[0])
        ledger.name("noted", "term", unknown, "not a known class of variant", self.table.path.name)


def open_maf(path: Path) -> Maf:
    table = open_table(path, expect=[name for field in ("sample", "class", "start") for name in COLUMNS[field]])
    return Maf(replace(table, fewest_cells=_STANDARD_COLUMNS))


def recoded(column: "pd.Series[Any]", rename: Callable[[str], str]) -> pd.Categorical:
    """A categorical column with `rename` applied to each category. Categories that become equal are merged."""
    codes, names = _renamed(column.cat.categories.tolist(), rename)
    return pd.Categorical.from_codes(codes.take(column.cat.codes.to_numpy()), names, validate=False)


def _compact(block: pa.Table) -> dict[str, Any]:
    """A block's columns, as they wait for the rest of the file."""

    def small(column: pa.Array) -> Any:
        if pa.types.is_dictionary(column.type):
            codes = np.asarray(column.indices).astype(np.min_scalar_type(len(column.dictionary)))
            return pa.DictionaryArray.from_arrays(codes, column.dictionary, safe=False)
        return column.cast(pa.large_string()) if pa.types.is_string(column.type) else np.asarray(column)

    return {name: small(block[name].chunk(0)) for name in block.column_names}


def _categorical(blocks: Sequence[pa.Array], rename: Callable[[str], str]) -> pd.Categorical:
    """Like `recoded`, of dictionary arrays in a row."""
    texts = pc.dictionary_encode(pa.concat_arrays([block.dictionary for block in blocks]))
    codes, names = _renamed(texts.dictionary.to_pylist(), rename)
    tables = np.split(codes.take(np.asarray(texts.indices)), np.cumsum([len(block.dictionary) for block in blocks]))
    parts = [table.take(np.asarray(block.indices)) for table, block in zip(tables, blocks, strict=False)]
    return pd.Categorical.from_codes(np.concatenate(parts), names, validate=False)


def _renamed(texts: list[str], rename: Callable[[str], str]) -> tuple[NDArray[Any], "pd.Index[Any]"]:
    codes, names = pd.factorize(pd.Index(list(map(rename, texts)), dtype="str"), sort=True)
    return codes.astype(np.min_scalar_type(-1 - len(names))), names


def repeated(rows: pd.DataFrame, within: Collection[str] = ()) -> NDArray[np.bool_]:
    """The rows that repeat an earlier one's sample, position, new allele and `within` columns.

    ICGC writes a row for each transcript, and joined files overlap. A row without a position repeats nothing.
    """
    same = rows.duplicated(["sample", "chromosome", "start", "alt", *within]).to_numpy()
    return np.asarray(same & (rows["start"].to_numpy() > 0))
