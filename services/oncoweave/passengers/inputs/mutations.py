"""Reads an annotated MAF into the few compact columns that the analyses need."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from oncoweave.core.errors import InputError
from oncoweave.core.formats.bundle import BASES
from oncoweave.core.formats.cells import BadCellError
from oncoweave.core.formats.maf import Maf, open_maf, recoded
from oncoweave.core.formats.maf_cells import SPELLINGS
from oncoweave.core.genes import is_gene_name
from oncoweave.core.impact import impact_class
from oncoweave.core.variant_classes import NON_SILENT, TRUNCATING, variant_class
from oncoweave.core.workers import Workers
from oncoweave.passengers.inputs.axis import Axis
from oncoweave.passengers.steps import NULL_SET_COLUMN

CATEGORIES = ("coding", "promoter", "other")
CODING, PROMOTER, OTHER = range(3)
ANNOTATED_FILE = "variants.tsv.gz"
MAX_NULL_SETS = 20

_LISTS = ("motif_gains", "motif_breaks", "target_gene")
_OF_ANY_SET = ("element", "element_gene", "impact_score", "impact_class", "lof", *_LISTS)
_OF_OBSERVED = ("conservation", "t_ref_count", "t_alt_count")
_BY_ELEMENT = {"cds": CODING, "splice_site": CODING, "promoter": PROMOTER}
_BY_CLASS = dict.fromkeys([*NON_SILENT, "Silent"], CODING) | {"5'Flank": PROMOTER}
_FIELD_OF = {"donor": "patient", "cohort": "tumor_type"}
_BASE_CODES = {base: code for code, base in enumerate(BASES[:4])}


class NoPassengersError(InputError):
    """The steps end with a warning, so that a run keeps the results of its other analyses."""


@dataclass(frozen=True)
class MutationFile:
    """`rows` has, for every set:

    - `sample`, `gene`, `motif_gains`, `motif_breaks`, `target_gene`: categorical, "" for none;
    - `site`: on the axis, -1 on a chromosome that the bundle lacks;
    - `base`: an SNV's new base, as an index into BASES; -1 for other variants;
    - `category`, `impact_class`: indexes into CATEGORIES and IMPACT_CLASSES, the latter -1 without an `impact`;
    - `uncertain`: missing tracks could raise the class;
    - `altering` (changes a protein), `stop`, `lof` (a deleterious loss of function).

    The observed set adds `ref`, `alt`, `donor`, `cohort`, `change` (a hash), `conservation` and `vaf`.
    """

    name: str
    rows: pd.DataFrame
    columns: frozenset[str]  # the annotations that the file has
    build: str
    label: str  # of a null set, within its file


def read_mutations(path: Path, axis: Axis, workers: Workers) -> MutationFile:
    """The observed set."""
    maf, columns, sets = _read(path, axis, workers, observed=True)
    if set(sets) != {""}:
        raise maf.table.error(f"it has a column {NULL_SET_COLUMN}, so it is no observed set. Give it with --null.")
    return _assemble(maf, columns, sets.pop(""), "")


def read_null_sets(path: Path, axis: Axis, workers: Workers) -> Iterator[MutationFile]:
    """The sets of a file, in the order of their labels: one, unless it has a column `null_set`."""
    maf, columns, sets = _read(path, axis, workers, observed=False)
    for label in sorted(sets):
        yield _assemble(maf, columns, sets.pop(label), label)


def _read(
    path: Path, axis: Axis, workers: Workers, observed: bool
) -> tuple[Maf, dict[str, str], dict[str, list[pa.Table]]]:
    maf = open_maf(path / ANNOTATED_FILE if path.is_dir() else path)
    maf.require("sample", "chromosome", "start", "ref", "alt")
    wanted = (NULL_SET_COLUMN, *_OF_ANY_SET, *(_OF_OBSERVED if observed else ()))
    columns = {name: found for name in wanted if (found := maf.table.find(name))}
    fields = ["sample", "chromosome", "start", "ref", "alt", "gene", "class", "build"]
    fields += ["patient", "tumor_type"] if observed else []

    def split(block: pa.Table) -> dict[str, pa.Table]:
        if not len(block):
            return {}
        rows = _compact(maf, columns, axis, observed, block)
        if NULL_SET_COLUMN not in columns:
            return {"": rows}
        labels = block[columns[NULL_SET_COLUMN]].chunk(0)
        codes = np.asarray(labels.indices)
        return {label: rows.filter(codes == code) for code, label in enumerate(labels.dictionary.to_pylist())}

    sets: dict[str, list[pa.Table]] = {}
    for parts in maf.map_blocks(split, fields, list(columns.values()), workers):
        for label, part in parts.items():
            sets.setdefault(label, []).append(part)
        if len(sets) > MAX_NULL_SETS:
            raise maf.table.error(f"it holds over {MAX_NULL_SETS} null sets, which is the limit.")
    if not sets and observed:
        raise NoPassengersError(f"{maf.table.path.name} holds no mutation, so there is no passenger to study.")
    if not sets:
        raise maf.table.error("there is no mutation below the header.")
    return maf, columns, sets


def _assemble(maf: Maf, columns: dict[str, str], blocks: list[pa.Table], label: str) -> MutationFile:
    table = pa.concat_tables(blocks)
    blocks.clear()
    rows = table.to_pandas(self_destruct=True, split_blocks=True)
    for name in rows.select_dtypes("category"):
        rename = _gene_or_none if name == "gene" else SPELLINGS.get(_FIELD_OF.get(name, name), str)
        rows[name] = recoded(rows[name], rename)
    builds = [build for build in rows.pop("build").cat.categories if build]
    if len(builds) > 1:
        raise maf.table.error(f"the rows are from {builds[0]} and {builds[1]}. Lift them over to one genome build.")
    return MutationFile(maf.table.path.name, rows, frozenset(columns), builds[0] if builds else "", label)


def _gene_or_none(name: str) -> str:
    return name if is_gene_name(name) else ""


def _each(column: pa.ChunkedArray, meaning: Callable[[str], Any], dtype: DTypeLike) -> NDArray[Any]:
    """`meaning` of each cell of a dictionary column, worked out once per distinct text."""
    cells = column.chunk(0)
    return np.array([meaning(text) for text in cells.dictionary.to_pylist()], dtype).take(np.asarray(cells.indices))


def _compact(maf: Maf, columns: dict[str, str], axis: Axis, observed: bool, block: pa.Table) -> pa.Table:
    lines = np.asarray(block["line"])
    blank = pa.chunked_array([pa.DictionaryArray.from_arrays(np.zeros(len(block), np.int32), [""])])

    def text(name: str) -> pa.ChunkedArray:
        return block[columns[name]] if name in columns else blank

    def number(name: str) -> NDArray[np.float64]:
        cells = text(name).chunk(0)
        codes = np.asarray(cells.indices)
        try:
            values = maf.table.parse_numbers(cells.dictionary)[codes]
        except BadCellError as bad:
            raise maf.table.error(bad.problem, lines[np.argmax(codes == bad.position)], columns[name]) from None
        if np.isinf(values).any():
            raise maf.table.error("the value is infinite. Write NA.", lines[np.isinf(values)][0], columns[name])
        return np.asarray(values)

    def of_class(meaning: Callable[[str], Any], dtype: DTypeLike = np.bool_) -> NDArray[Any]:
        return _each(block["class"], lambda cell: meaning(variant_class(cell)[0]), dtype)

    old, new = (
        _each(block[name], lambda allele: _BASE_CODES.get(allele.upper(), -1), np.int8) for name in ("ref", "alt")
    )
    if "element" in columns:
        category = _each(text("element"), lambda element: _BY_ELEMENT.get(element.lower(), OTHER), np.int8)
    else:
        category = of_class(lambda name: _BY_CLASS.get(name, OTHER), np.int8)
    impact, altering = number("impact_score"), of_class(NON_SILENT.__contains__)
    on_coding_scale = _each(text("element"), "cds".__eq__, np.bool_) if "element" in columns else category == CODING
    found = {
        "sample": block["sample"],
        "site": _sites(maf, block, axis),
        "base": np.where((old >= 0) & (old != new), new, -1).astype(np.int8),
        "category": category,
        "impact": impact.astype(np.float32),
        "impact_class": _impact_classes(impact, on_coding_scale),
        "uncertain": _each(text("impact_class"), lambda cell: cell == "" and "impact_class" in columns, np.bool_),
        "gene": _either(text("element_gene"), block["gene"], altering),
        "altering": altering,
        "stop": of_class("Nonsense_Mutation".__eq__),
        "lof": _each(text("lof"), "deleterious".__eq__, np.bool_)
        if "lof" in columns
        else of_class(TRUNCATING.__contains__),
        "build": block["build"],
    } | {name: text(name) for name in _LISTS}
    if observed:
        reads = number("t_alt_count")
        depth = reads + number("t_ref_count")
        hashes = [
            _each(block[name], lambda cell: zlib.crc32(cell.upper().encode()), np.uint32) for name in ("ref", "alt")
        ]
        found |= {
            "ref": block["ref"],
            "alt": block["alt"],
            "change": hashes[0] * np.uint32(31) + hashes[1],
            "donor": block["patient"],
            "cohort": block["tumor_type"],
            "conservation": number("conservation").astype(np.float32),
            "vaf": (reads / np.where((reads >= 0) & (depth >= reads) & (depth > 0), depth, np.nan)).astype(np.float32),
        }
    return pa.table(found)


def _sites(maf: Maf, block: pa.Table, axis: Axis) -> NDArray[np.int64]:
    names, start = block["chromosome"].chunk(0), np.asarray(block["start"])
    offsets, lengths = (values[np.asarray(names.indices)] for values in axis.extents(names.dictionary.to_pylist()))
    for wrong, field, problem in (
        (_each(block["sample"], "".__eq__, np.bool_), "sample", "the sample has no name. Name it."),
        (_each(block["chromosome"], "".__eq__, np.bool_), "chromosome", "the chromosome is missing. Fill it in."),
        (start < 1, "start", "the position is missing. Fill it in or remove the line."),
        ((offsets >= 0) & (start > lengths), "start", "the position lies beyond its chromosome. Use one genome build."),
    ):
        if wrong.any():
            raise maf.table.error(problem, block["line"][int(np.argmax(wrong))].as_py(), maf.columns(field)[0])
    return np.where(offsets >= 0, offsets + start - 1, -1)


def _either(of_element: pa.ChunkedArray, of_transcript: pa.ChunkedArray, altering: NDArray[np.bool_]) -> pa.Array:
    """The gene whose protein changes, else the one whose element is hit, else the one that the row names."""
    first, second = of_element.chunk(0), of_transcript.chunk(0)
    by_element = _each(of_element, bool, np.bool_) & ~altering
    codes = np.where(by_element, np.asarray(first.indices), np.asarray(second.indices) + len(first.dictionary))
    names = pa.concat_arrays([first.dictionary, second.dictionary]).dictionary_encode()
    return pa.DictionaryArray.from_arrays(names.indices.take(codes), names.dictionary)


def _impact_classes(impact: NDArray[np.float64], coding: NDArray[np.bool_]) -> NDArray[np.int8]:
    """From the score, since annotation leaves the class empty wherever a missing track could raise it."""
    return np.where(np.isnan(impact), -1, impact_class(impact, coding)).astype(np.int8)
