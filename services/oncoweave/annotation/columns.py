"""Builds the dictionary-encoded columns of the output, so that each distinct value becomes text once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from oncoweave.core.arrays import distinct_keys

DIGITS = 6


def coded(values: Any, codes: NDArray[Any]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(codes.astype(np.int32, copy=False), values, safe=False)


def looked_up(texts: pa.Array, codes: NDArray[Any], otherwise: str = "") -> pa.Array:
    """`texts[codes]` of a long list, with `otherwise` for -1."""
    codes = codes.astype(np.int32)
    low, high = int(codes.view(np.uint32).min(initial=len(texts))), int(codes.max(initial=-1))
    if high - low < len(codes) // 8:  # sorted variants meet neighboring genes, and need no hashing
        return coded(pa.concat_arrays([pa.array([otherwise]), texts[low : high + 1]]), np.maximum(codes - low + 1, 0))
    distinct = pc.dictionary_encode(pa.array(codes))
    used = np.asarray(distinct.dictionary)
    return coded(texts.take(pa.array(used, mask=used < 0)).fill_null(otherwise), np.asarray(distinct.indices))


def alleles(first_base: NDArray[np.uint8], length: NDArray[np.int64], longer: pa.Array) -> pa.Array:
    """`longer` holds the alleles of two or more bases."""
    codes = np.where(length == 0, 4, first_base).astype(np.int32)
    codes[length > 1] = np.arange(5, 5 + len(longer))
    return coded(pa.concat_arrays([pa.array(list("ACGT-")), longer]), codes)


def numbers(values: NDArray[Any]) -> pa.Array:
    """Rounded to DIGITS, and missing for NaN."""
    if len(values) and np.isnan(values[0]) and np.isnan(values).all():
        return coded(pa.nulls(1, pa.float64()), np.zeros(len(values), np.int32))
    distinct = pc.dictionary_encode(pa.array(values))
    return coded(
        pa.array(np.round(np.asarray(distinct.dictionary), DIGITS), from_pandas=True), np.asarray(distinct.indices)
    )


def sparse(values: pa.Array, rows: NDArray[Any], count: int) -> pa.Array:
    """A column that has `values` in `rows` and nothing elsewhere."""
    codes = np.zeros(count, np.int32)
    codes[rows] = np.arange(1, len(rows) + 1)
    nothing = pa.array(["" if pa.types.is_string(values.type) else None], values.type)
    return coded(pa.concat_arrays([nothing, values]), codes)


def listed(names: pa.Array, rows: NDArray[np.int64], items: NDArray[np.int64], count: int) -> pa.Array:
    """For each row its distinct items' names, in the order of `names`, with commas between them."""
    rows, items = np.divmod(distinct_keys(rows * len(names) + items), max(len(names), 1))
    first = np.flatnonzero(np.diff(rows, prepend=-1))
    lists = pa.ListArray.from_arrays(np.append(first, len(rows)).astype(np.int32), names.take(items))
    return sparse(pc.binary_join(lists, ","), rows[first], count)


def flag_names(names: Sequence[str], masks: Sequence[NDArray[np.bool_]]) -> pa.Array:
    """The names of the masks that hold in each row, with commas between them."""
    bits = np.zeros(len(masks[0]), np.uint16)
    for at, mask in enumerate(masks):
        bits |= mask.astype(np.uint16) << at
    distinct = pc.dictionary_encode(pa.array(bits))
    texts = [
        ",".join(sorted(name for at, name in enumerate(names) if each >> at & 1))
        for each in distinct.dictionary.to_pylist()
    ]
    return coded(pa.array(texts, pa.string()), np.asarray(distinct.indices))
