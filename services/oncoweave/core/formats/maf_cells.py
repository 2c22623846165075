"""What the cells of a mutation table mean. Slow work is done once for each distinct text."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from oncoweave.core.chromosomes import chromosome_name
from oncoweave.core.formats import cells

_BLANK = ("", ".", "NA", "N/A", "NaN", "nan", "NULL", "null", "None", "__UNKNOWN__")
_BUILDS = {"GRCh38": r"38", "GRCh37": r"37|hg19", "NCBI36": r"36|hg18"}
_SEQUENCED = re.compile(r'"?#\s*sequenced_samples\s*:?(.*)', re.IGNORECASE)


def build_name(text: str) -> str:
    """`hg19`, `37` and `GRCh37-lite` are all GRCh37."""
    found = (name for name, pattern in _BUILDS.items() if re.search(pattern, text, re.IGNORECASE))
    return next(found, "GRCh37" if text == "19" else _known(text))


def sequenced_samples(lines: Iterable[str]) -> list[str]:
    """The names on `#sequenced_samples` lines. Tabs separate them if there are any, so that a name may hold a space."""
    listed = [found[1].strip(' \t,;"') for line in lines if (found := _SEQUENCED.match(line))]
    names = (name.strip(' "') for text in listed for name in re.split(r"\t" if "\t" in text else r"[\s,;]", text))
    return list(dict.fromkeys(filter(None, names)))


def _known(text: str) -> str:
    return "" if text in _BLANK else text


SPELLINGS: dict[str, Callable[[str], str]] = {
    "chromosome": lambda text: chromosome_name(_known(text)),
    "build": build_name,
    "gene": lambda text: re.split(r"[;,(]|\\x3b", text)[0].strip(),  # ANNOVAR lists every gene at a site
    **dict.fromkeys(("patient", "tumor_type", "filter"), _known),
}


PLAIN = ("start", "end", "protein")  # fields of mostly distinct texts; the columns of the others may be coded


def encoded(column: pa.Array) -> pa.Array:
    """Trimmed text as a dictionary array."""
    coded = pc.dictionary_encode(column)
    cleaned = pc.dictionary_encode(cells.clean(coded.dictionary))
    if len(cleaned.dictionary) == len(cleaned):
        return pa.DictionaryArray.from_arrays(coded.indices, cleaned.dictionary, safe=False)
    return pa.DictionaryArray.from_arrays(cleaned.indices.take(coded.indices), cleaned.dictionary, safe=False)


def parse(field: str, columns: Sequence[pa.Array], decimal_comma: bool) -> pa.Array:
    """A field from the columns that hold it. For `alt`, the reference allele comes first."""
    if field in ("start", "end"):
        return pa.array(_positions(columns[0], decimal_comma))
    if field == "entrez":
        return pa.array(cells.by_distinct_value(columns[0], _identifiers, np.int32))
    if field == "population_af":
        return pa.array(reduce(np.fmax, (cells.by_distinct_value(part, _frequencies, np.float32) for part in columns)))
    if field == "protein":
        return _first_known(columns)
    if field == "ref":
        return pc.dictionary_encode(_allele(columns[0]))
    if field == "alt":
        return _by_combination(columns, lambda *alleles: _new_allele(*map(_allele, alleles)))
    return encoded(_by_combination(columns, lambda *texts: _first_known(texts)) if len(columns) > 1 else columns[0])


def _by_combination(columns: Sequence[pa.Array], function: Callable[..., pa.Array]) -> pa.Array:
    """`function` of the columns as a dictionary array, worked out once for each distinct row."""
    rows = pc.dictionary_encode(columns[0])
    for coded in map(pc.dictionary_encode, columns[1:]):
        rows = pc.dictionary_encode(np.asarray(rows.indices, np.int64) << 32 | np.asarray(coded.indices))
    examples = np.empty(len(rows.dictionary), np.int32)
    examples[np.asarray(rows.indices)] = np.arange(len(rows), dtype=np.int32)
    values = pc.dictionary_encode(function(*(column.take(examples).cast(pa.string()) for column in columns)))
    return pa.DictionaryArray.from_arrays(values.indices.take(rows.indices), values.dictionary, safe=False)


def _first_known(columns: Sequence[pa.Array]) -> pa.Array:
    first = pc.utf8_trim_whitespace(columns[0])
    blank = pc.is_in(first, pa.array(_BLANK))
    if not pc.any(blank).as_py():
        return first
    return pc.if_else(blank, _first_known(columns[1:]) if len(columns) > 1 else "", first)


def _positions(column: pa.Array, decimal_comma: bool) -> NDArray[np.int64]:
    try:
        return np.asarray(column.cast(pa.int64()))
    except pa.ArrowInvalid:
        values = np.nan_to_num(cells.numbers(_first_known([column]), decimal_comma), posinf=0.5, neginf=0.5)
    if len(wrong := np.flatnonzero((values % 1 != 0) | (np.abs(values) > 2**53))):
        raise cells.BadCellError(
            int(wrong[0]), f"{column[wrong[0]].as_py()[:60]!r} is no position. Give a whole number."
        )
    return values.astype(np.int64)


def _identifiers(column: pa.Array) -> NDArray[np.int64]:
    if pc.all(pc.and_(pc.ascii_is_decimal(column), pc.less(pc.binary_length(column), 10))).as_py():
        return np.asarray(column.cast(pa.int64()))
    digits = pc.struct_field(pc.extract_regex(column, r"^\s*(?P<id>\d{1,9})(?:[.,]0+)?\s*$"), "id")
    return np.asarray(digits.fill_null("0").cast(pa.int64()))


def _frequencies(column: pa.Array) -> NDArray[np.float64]:
    """The first number of a cell such as `0.01`, `0,01`, `A:0.01` or `0.01&0.2`."""
    found = pc.extract_regex(column, r"(?P<number>(?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d+)?)\s*(?P<percent>%?)")
    number = pc.replace_substring(pc.struct_field(found, "number").fill_null("nan"), ",", ".").cast(pa.float64())
    percent = pc.equal(pc.struct_field(found, "percent").fill_null(""), "%")
    return np.asarray(pc.if_else(percent, pc.divide(number, 100), number))


def _allele(column: pa.Array) -> pa.Array:
    coded = pc.dictionary_encode(column)
    text = pc.ascii_upper(_first_known([coded.dictionary]))
    # R reads a column that holds only T as logical, and writes it back as TRUE.
    return pc.if_else(pc.equal(text, "TRUE"), "T", text).take(coded.indices)


def _new_allele(reference: pa.Array, second: pa.Array, first: pa.Array | None = None) -> pa.Array:
    """The tumor allele that is not the reference; if both differ from it, bases before "-"."""
    if first is None:
        return second

    def merit(allele: pa.Array) -> NDArray[np.int64]:
        given, new = np.asarray(pc.not_equal(allele, "")), np.asarray(pc.not_equal(allele, reference))
        return np.asarray(given * (1 + new * (1 + np.asarray(pc.not_equal(allele, "-")))))

    return pc.if_else(merit(first) > merit(second), first, second)
