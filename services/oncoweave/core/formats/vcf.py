"""The one VCF reader: a row for each allele that a tumor carries."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from oncoweave.core.errors import InputError
from oncoweave.core.formats.records import Records, pieces
from oncoweave.core.formats.text import MAX_HEADER_LINES, blocks
from oncoweave.core.formats.vcf_samples import Roles, Samples, choose_samples
from oncoweave.core.variant_classes import fails_filter
from oncoweave.core.workers import Workers

CHROM, POS, ID, REF, ALT, QUAL, FILTER, INFO, FORMAT = range(9)

STRUCTURAL, FILTERED = "a structural variant", "failed the caller's filters"
_STRUCTURAL_ALLELE = r"^<(?:DEL|DUP|INV|INS|CNV|CN\d|TRA|BND)|[\[\]]|^\.\w|\w\.$"
_UNKNOWN, _PRESENT = -1, 1


class Calls(NamedTuple):
    """`table` has line, sample, chromosome, position, ref, alt and allele (its number); perhaps read counts too."""

    table: pa.Table
    records: Records  # the record of each row is `records.lines.searchsorted(line)`
    set_aside: Counter[str]


@dataclass(frozen=True)
class Vcf:
    """An opened VCF: see `open_vcf`."""

    path: Path
    meta: tuple[str, ...]
    columns: tuple[str, ...]

    @property
    def contig_lengths(self) -> dict[str, int]:
        lines = [line for line in self.meta if line.startswith("##contig=")]
        found = ((re.search(r"[<,]ID=([^,>]+)", line), re.search(r"[<,]length=(\d{1,18})", line)) for line in lines)
        return {name[1]: int(length[1]) for name, length in found if name and length}

    def samples(self, roles: Roles) -> Samples:
        return choose_samples(self.path, self.meta, self.columns[FORMAT + 1 :], roles)

    def map_records(self, function: Callable[[Records], Any], workers: Workers) -> Iterator[Any]:
        from oncoweave.core.formats.records_compiled import CompiledRecords

        def parse(piece: tuple[bytes, int]) -> Any:
            if b"#" in piece[0]:
                self._check_header(*piece)
            records = CompiledRecords.of(self.path, *piece)
            records.refuse_beyond(len(self.columns), "there are more columns than the header names.")
            problem = f"the line is cut short: the header names {len(self.columns)} columns, with tabs between them."
            records.refuse(records.widths < len(self.columns), problem)
            return function(records)

        return workers.map(parse, pieces(self.path))

    def map_calls(
        self,
        function: Callable[[Calls], Any],
        samples: Samples,
        workers: Workers,
        keep_filtered: bool = False,
        structural: bool = False,
    ) -> Iterator[Any]:
        """Stream the passing calls. Symbolic alleles and breakends are set aside, unless `structural`."""
        return self.map_records(lambda records: function(_calls(records, samples, keep_filtered, structural)), workers)

    def _check_header(self, piece: bytes, first_line: int) -> None:
        """Files that were joined with `cat` may hold different samples."""
        for found in re.finditer(rb"(?m)^#CHROM.*", piece):
            if _header_columns(found[0].decode(errors="replace")) != self.columns:
                line = first_line + piece.count(b"\n", 0, found.start())
                raise InputError(
                    f"{self.path.name}, line {line}: a second header differs from the first. Split the file."
                )


def is_vcf(path: Path) -> bool:
    with closing(blocks(path)) as stream:
        return bool(re.search(rb'(?m)^"?(##fileformat=VCF|#CHROM\s+POS\s+ID\s)', next(stream, b"")))


def open_vcf(path: Path) -> Vcf:
    meta: list[str] = []
    with closing(blocks(path)) as stream:
        for line in (line.decode(errors="replace") for block in stream for line in io.BytesIO(block)):
            if line.startswith("#CHROM"):
                if len(columns := _header_columns(line)) <= INFO:
                    raise InputError(
                        f"{path.name}: the #CHROM line needs eight columns or more, with tabs between them."
                    )
                return Vcf(path, tuple(meta), columns)
            if line.strip() and not line.startswith("#"):
                break
            if len(meta) == MAX_HEADER_LINES:
                raise InputError(f"{path.name} has over {MAX_HEADER_LINES:,} header lines, which is the limit.")
            meta.append(line.strip())
    raise InputError(f"{path.name} has no #CHROM line above its records, so it is no VCF. Restore its header.")


def passes(filters: pa.Array) -> NDArray[np.bool_]:
    coded = pc.dictionary_encode(filters)
    passing = np.array([not fails_filter(text) for text in coded.dictionary.to_pylist()], np.bool_)
    return passing.take(np.asarray(coded.indices, np.int32))


def _header_columns(line: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in line.strip().split("\t"))


def _calls(every: Records, samples: Samples, keep_filtered: bool, structural: bool) -> Calls:
    set_aside: Counter[str] = Counter()
    passing = passes(every.text(FILTER)) | keep_filtered
    records = every if passing.all() else every.select(passing)
    set_aside[FILTERED] = len(every) - len(records)
    alt, row, allele = _split_alleles(records.text(ALT))
    usable = np.asarray(pc.ascii_is_alpha(alt))
    if len(odd := np.flatnonzero(~usable)):
        symbolic = np.asarray(pc.match_substring_regex(alt.take(odd), _STRUCTURAL_ALLELE))
        # Some callers write alleles as a MAF does. Whoever reads the bases judges what is left.
        empty = np.asarray(pc.match_substring_regex(alt.take(odd), r"^([.*]|<.*>)$")) & ~symbolic
        usable[odd] = ~empty & (structural | ~symbolic)
        set_aside["no alternative allele"] = int(empty.sum())
        set_aside[STRUCTURAL] = 0 if structural else int(symbolic.sum())
    sites = pa.table(
        {
            "line": records.lines,
            "chromosome": pc.dictionary_encode(records.text(CHROM)),
            "position": records.integers(POS, "position"),
            "ref": records.text(REF),
        }
    )
    sites = (sites if len(row) == len(records) else sites.take(row)).append_column("alt", alt)
    sites = sites.append_column("allele", pa.array(allele))
    columns = partial(_SampleColumn, records, _layouts(records), row)
    if samples.normal is not None:
        germline = usable & (columns(samples.normal).genotype(allele) == _PRESENT)
        set_aside["in the normal's genotype"] = int(germline.sum())
        usable = usable & ~germline
    parts, seen = [], np.zeros(len(alt), np.bool_)
    for name, place in samples.tumors.items():
        part, carried = sites, usable
        if place is not None:
            column = columns(place)
            genotype, (ref_reads, alt_reads) = column.genotype(allele), column.reads(allele, sites)
            alone = len(samples.tumors) == 1
            presumed = np.where(alone, alt_reads != 0, ~column.has_genotype() & (alt_reads > 0))
            # Mutect2 gives every tumor of a patient the genotype 0/1, with or without reads.
            called = (genotype == _PRESENT) & (alt_reads != 0)
            carried = usable & (called | (genotype == _UNKNOWN) & presumed)
            for label, reads in (("t_ref_count", ref_reads), ("t_alt_count", alt_reads)):
                part = part.append_column(label, pa.array(reads, mask=reads < 0))
        part = part if carried.all() else part.filter(carried)
        sample = pa.DictionaryArray.from_arrays(np.zeros(len(part), np.int32), [name])
        parts.append(part.append_column("sample", sample))
        seen |= carried
    set_aside["in no tumor's genotype or reads"] = int((usable & ~seen).sum())
    return Calls(pa.concat_tables(parts).combine_chunks(), records, +set_aside)


def _split_alleles(alts: pa.Array) -> tuple[pa.Array, NDArray[np.int64], NDArray[np.int64]]:
    """Each allele, its record, and its number in genotypes."""
    if b"," not in (alts.buffers()[2] or pa.py_buffer(b"")).to_pybytes():
        return alts, np.arange(len(alts)), np.ones(len(alts), np.int64)
    lists = pc.split_pattern(alts, ",")
    row = np.asarray(pc.list_parent_indices(lists), np.int64)
    return lists.flatten(), row, np.arange(len(row)) - np.asarray(lists.offsets)[row] + 1


def _layouts(records: Records) -> Callable[[str], NDArray[np.int64]]:
    """Gives a FORMAT key's place in each record, or -1."""
    if not (records.widths > FORMAT).any():
        return lambda key: np.full(len(records), -1)
    formats = pc.dictionary_encode(records.text(FORMAT))
    keys = [text.split(":") for text in formats.dictionary.to_pylist()]
    return lambda key: np.array([each.index(key) if key in each else -1 for each in keys])[np.asarray(formats.indices)]


def item_of_lists(lists: pa.Array, rows: NDArray[np.int64], places: NDArray[np.int64] | int) -> pa.Array:
    """`lists[row][place]`, or "." where there is none."""
    offsets = np.asarray(lists.offsets)
    at = offsets[rows] + places
    return lists.values.take(pa.array(at, mask=(at < offsets[rows]) | (at >= offsets[rows + 1]))).fill_null(".")


class _SampleColumn:
    def __init__(
        self, records: Records, place_of: Callable[[str], NDArray[np.int64]], row: NDArray[np.int64], place: int
    ) -> None:
        self._fields = pc.split_pattern(records.text(FORMAT + 1 + place), ":")
        self._place_of, self._row = place_of, row

    def has_genotype(self) -> NDArray[np.bool_]:
        return self._place_of("GT")[self._row] >= 0

    def genotype(self, allele: NDArray[np.int64]) -> NDArray[np.int64]:
        written = pc.dictionary_encode(item_of_lists(self._fields, self._row, self._place_of("GT")[self._row]))
        named = [list(map(int, re.findall(r"\d{1,9}", text))) for text in written.dictionary.to_pylist()]
        codes, known = np.asarray(written.indices), np.array(list(map(bool, named)), np.bool_)
        present = [number * len(named) + code for code, numbers in enumerate(named) for number in numbers]
        return np.where(known[codes], np.isin(allele * len(named) + codes, present), _UNKNOWN)

    def reads(self, allele: NDArray[np.int64], sites: pa.Table) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Reads of the reference and of the allele, or -1, as the common callers write them."""
        ref, alt = self._count("AD", 0), self._count("AD", allele)
        for ref_key, alt_key in (("RD", "AD"), ("RO", "AO"), ("TAR", "TIR")):  # VarScan, FreeBayes, Strelka's indels
            if (unknown := (alt < 0) & (self._place_of(ref_key)[self._row] >= 0)).any():
                ref = np.where(unknown, self._count(ref_key, 0), ref)
                alt = np.where(unknown, self._count(alt_key, 0 if alt_key == "TIR" else allele - 1), alt)
        if (self._place_of("AU") >= 0).any():  # Strelka's SNVs
            for base in "ACGT":
                count = self._count(f"{base}U", 0)
                ref = np.where(np.asarray(pc.equal(sites["ref"], base)) & (count >= 0), count, ref)
                alt = np.where(np.asarray(pc.equal(sites["alt"], base)) & (count >= 0), count, alt)
        return np.where(alt < 0, -1, ref), alt

    def _count(self, key: str, item: NDArray[np.int64] | int) -> NDArray[np.int64]:
        if ((places := self._place_of(key)[self._row]) < 0).all():
            return np.full(len(places), -1)
        text = item_of_lists(
            pc.split_pattern(item_of_lists(self._fields, self._row, places), ","), np.arange(len(places)), item
        )
        plain = pc.and_(pc.ascii_is_decimal(text), pc.less(pc.binary_length(text), 18))
        return np.asarray(pc.if_else(plain, text, "-1").cast(pa.int64()))
