"""Reads a MAF into the few numbers per row that events are called from."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from oncoweave.core.formats import cells
from oncoweave.core.formats.maf import Maf, open_maf
from oncoweave.core.ledger import Ledger
from oncoweave.core.variant_classes import fails_filter
from oncoweave.core.workers import Workers
from oncoweave.gam import protein
from oncoweave.gam.clinical import Facts, split_condition
from oncoweave.gam.denominators import Assay
from oncoweave.gam.naming import GeneNames
from oncoweave.gam.recurrence import Kind, kind_of
from oncoweave.gam.sources import File
from oncoweave.gam.steps import GamParameters

# Why a row is no somatic mutation; its code is the position here.
FLAWS = (
    "",
    "germline, or not a mutation",
    "redacted or invalid",
    "failed the FILTER column",
    "common in the population",
    "no known class of variant",
)
IMPACTS = {"low": 1, "modifier": 1, "medium": 2, "moderate": 2, "high": 3}
# 57, 124, 138, 139 and 146 bases before the start codon.
TERT_PROMOTER: dict[str, tuple[int, ...]] = {"GRCh37": (1295161, 1295228, 1295242, 1295243, 1295250)}
TERT_PROMOTER["GRCh38"] = tuple(position - 115 for position in TERT_PROMOTER["GRCh37"])

_ROWS_AT_ONCE = 1 << 17
_FIELDS = ("sample", "gene", "entrez", "chromosome", "start", "alt", "class", "protein", "build")
_OPTIONAL = ("patient", "tumor_type", "status", "validation", "filter", "population_af")
_LABELS = {"impact": ("impact_class", "IMPACT"), "oncogenic": ("oncogenic", "oncokb_oncogenic", "cbp_driver")}


@dataclass(frozen=True)
class MutationFile:
    assay: Assay
    facts: Facts  # from the file's own columns
    rows: pd.DataFrame  # `sample` is a position in `assay.names`; see `read_mutations` for the rest
    build: str  # "" if unknown or mixed
    has_residues: bool


def read_mutations(
    file: File, rules: Collection[str], options: GamParameters, names: GeneNames, ledger: Ledger, workers: Workers
) -> MutationFile:
    maf = open_maf(file.path)
    maf.require("sample", "class", "entrez" if maf.has("entrez") else "gene")
    needed = {"impact": "high" in rules or "medium" in rules, "oncogenic": "oncogenic" in rules}
    labels = {label: maf.table.require(*columns) for label, columns in _LABELS.items() if needed[label]}
    asked = [options.type_column, options.subtype_column, *(split_condition(each)[0] for each in options.where)]
    own = [column for name in asked if name and (column := maf.table.find(name))]
    fields = [*_FIELDS, *filter(maf.has, _OPTIONAL)]
    extra = [column for column in dict.fromkeys([*labels.values(), *own]) if column not in fields]
    read = maf.read(fields, extra, workers, ledger)
    kind = _by_category(read["class"], kind_of, np.int8)
    first, last, slipped = _residues(pa.array(read.pop("protein"), pa.large_string()), kind, workers)
    build, mixed = _build(maf, read, ledger)
    promoter = _in_tert_promoter(read, build) & (kind == Kind.SILENT)
    kind[promoter] = Kind.PROMOTER
    alleles = pd.util.hash_array(read["alt"].cat.categories.to_numpy(object)).astype(np.int32)
    columns: dict[str, Any] = {
        "sample": read["sample"].cat.codes.to_numpy(),
        "gene": _genes(read, promoter, names, file.name),
        "kind": kind,
        "first": first,
        "last": last,
        "slipped": slipped,
        "start": read["start"].to_numpy(),
        "on_37": np.full(len(read), build in ("", "GRCh37") and not mixed),
        "allele": alleles[read["alt"].cat.codes.to_numpy()],
        "flaw": _flaws(read, options),
    }
    if "impact" in labels:
        columns["impact"] = _by_category(read[labels["impact"]], lambda text: IMPACTS.get(text.lower(), 0), np.int8)
    if "oncogenic" in labels:
        columns["oncogenic"] = _matches(read[labels["oncogenic"]], "((likely|predicted) )?oncogenic|putative_driver")
    samples = read["sample"].cat.categories.tolist()
    counts = np.bincount(columns["sample"], minlength=len(samples)).tolist()
    assay = Assay(file, samples, maf.sequenced_samples, counts, sparse=True)
    missense = first[kind == Kind.MISSENSE]
    has_residues = 2 * np.count_nonzero(missense) >= len(missense)
    return MutationFile(assay, _facts(file, read, own), pd.DataFrame(columns, copy=False), build, bool(has_residues))


def _residues(written: pa.Array, kind: NDArray[np.int8], workers: Workers) -> list[NDArray[Any]]:
    """Each protein change's first and last residue, and whether it only slips a run of glutamines."""

    def of_part(at: int) -> tuple[NDArray[Any], ...]:
        changes = protein.plain(written[at : at + _ROWS_AT_ONCE].cast(pa.string()))
        in_frame = np.flatnonzero(kind[at : at + _ROWS_AT_ONCE] == np.int8(Kind.IN_FRAME))
        slipped = np.zeros(len(changes), bool)
        slipped[in_frame] = [protein.in_glutamine_run(change) for change in changes.take(in_frame).to_pylist()]
        return *protein.residues(changes), slipped

    return list(map(np.concatenate, zip(*workers.map(of_part, range(0, len(kind) + 1, _ROWS_AT_ONCE)), strict=True)))


def _by_category(column: "pd.Series[Any]", function: Callable[[str], Any], dtype: DTypeLike) -> NDArray[Any]:
    return np.array([function(text) for text in column.cat.categories.tolist()], dtype).take(column.cat.codes)


def _matches(column: "pd.Series[Any]", pattern: str) -> NDArray[np.bool_]:
    return _by_category(column, lambda text: bool(re.fullmatch(pattern, text, re.IGNORECASE)), bool)


def _flaws(read: pd.DataFrame, options: GamParameters) -> NDArray[np.int8]:
    none = np.zeros(len(read), bool)
    found = [
        _matches(read["status"], "germline|loh|wildtype") if "status" in read else none,
        _matches(read["validation"], "redacted|invalid|wildtype") if "validation" in read else none,
        _by_category(read["filter"], fails_filter, bool) if "filter" in read and not options.keep_filtered else none,
        np.asarray(read.get("population_af", none) > np.float32(options.max_population_frequency)),
        _matches(read["class"], ""),
    ]
    return np.select(found, np.arange(1, len(FLAWS), dtype=np.int8), np.int8(0))


def _build(maf: Maf, read: pd.DataFrame, ledger: Ledger) -> tuple[str, bool]:
    """The build, and whether there are several. Then positions are not used, unless TERT's promoter needs them."""
    if np.count_nonzero(read["build"].cat.categories != "") < 2 or _in_tert_promoter(read, "").any():
        return maf.build(read), False
    name = maf.table.path.name
    ledger.warn(f"{name} mixes genome builds, so hotspots are matched by residue and not by position.", name)
    return "", True


def _in_tert_promoter(read: pd.DataFrame, build: str) -> NDArray[np.bool_]:
    positions = [at for name, places in TERT_PROMOTER.items() if build in ("", name) for at in places]
    return np.asarray((read["chromosome"] == "5") & np.isin(read["start"].to_numpy(), positions, kind="sort"))


def _genes(read: pd.DataFrame, promoter: NDArray[np.bool_], names: GeneNames, source: str) -> pd.Categorical:
    written, chromosomes = (read[column].cat for column in ("gene", "chromosome"))
    pairs = written.codes.to_numpy().astype(np.int64) * len(chromosomes.categories) + chromosomes.codes.to_numpy()
    pairs <<= 30
    pairs |= read["entrez"].to_numpy()
    coded = pc.dictionary_encode(pairs)
    distinct = np.asarray(coded.dictionary)
    gene, chromosome = np.divmod(distinct >> 30, max(1, len(chromosomes.categories)))
    entrez = (distinct & (1 << 30) - 1).tolist()
    symbols = names.resolve(
        written.categories[gene].tolist(), source, entrez, chromosomes.categories[chromosome].tolist()
    )
    merged, categories = pd.factorize(pd.Index([*symbols, "TERT"], dtype="str"), sort=True)
    codes = merged.astype(np.min_scalar_type(-1 - len(merged))).take(np.asarray(coded.indices))
    codes[promoter] = merged[-1]
    return pd.Categorical.from_codes(codes, categories, validate=False)


def _facts(file: File, read: pd.DataFrame, own: Sequence[str]) -> Facts:
    samples = read["sample"].cat

    def per_sample(column: str) -> "pd.Series[str]":
        texts = read[column].cat
        last = np.zeros(len(samples.categories), np.int32)  # "" sorts first, so any value beats it
        np.maximum.at(last, samples.codes.to_numpy(), texts.codes.to_numpy(np.int32))
        values = pd.Series(texts.categories[last], samples.categories)
        return values.mask(cells.is_missing(values), "")

    roles = {role: per_sample(role) for role in ("patient", "tumor_type") if role in read}
    columns = {column: per_sample(column) for column in own}
    return Facts(file, pd.DataFrame(roles, samples.categories), pd.DataFrame(columns, samples.categories))
