"""Reads residues from protein changes such as p.V600E, p.Glu746_Ala750del and p.310_311TQ>TKQ."""

import re
import string

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_THREE_LETTERS = "Ala Arg Asn Asp Cys Gln Glu Gly His Ile Leu Lys Met Phe Pro Ser Thr Trp Tyr Val Ter"
_ONE_LETTER = dict(zip(_THREE_LETTERS.split(), "ARNDCQEGHILKMFPSTWYV*", strict=True))
_SPAN = r"^(?:p\.)?\(?(?:[A-Z*-][A-Za-z*]*)?(?P<first>\d{1,5})(?:_[A-Za-z*]*(?P<last>\d{1,5}))?"
_CHANGE = re.compile(r"p\.\D*(\d+)[^,;]*")


def plain(changes: pa.Array) -> pa.Array:
    """Without transcript names. Of the changes that ANNOVAR lists, the one furthest along its protein."""
    if isinstance(changes, pa.ChunkedArray):
        changes = changes.combine_chunks()
    if b":" not in bytes(changes.buffers()[2] or b""):
        return changes
    listed = pc.match_substring(changes, ":")
    chosen = [
        max(((int(found[1]), found[0]) for found in _CHANGE.finditer(text)), default=(0, ""))[1]
        for text in changes.filter(listed).to_pylist()
    ]
    return pc.replace_with_mask(changes, listed, pa.array(chosen, pa.string()))


def residues(changes: pa.Array) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The first and last residue of each change, or 0."""
    digits = pc.ascii_trim(changes, string.ascii_letters + ".*=?()")
    # Most changes hold one number, which needs no regular expression.
    simple = np.asarray(pc.and_(pc.ascii_is_decimal(digits), pc.less(pc.binary_length(digits), 6)))
    first = np.asarray(pc.if_else(simple, digits, "0").cast(pa.int32())).copy()
    last = first.copy()
    others = np.flatnonzero(~simple & np.asarray(pc.not_equal(digits, "")))
    found = pc.extract_regex(changes.take(others), _SPAN)
    for values, name in ((first, "first"), (last, "last")):
        values[others] = pc.utf8_lpad(pc.struct_field(found, name).fill_null(""), 1, "0").cast(pa.int32())
    return first, np.maximum(first, last)


def short(change: str) -> str:
    """Without `p.`, in one-letter codes."""
    return re.sub("|".join(_ONE_LETTER), lambda found: _ONE_LETTER[found[0]], change.removeprefix("p.").strip("()"))


def in_glutamine_run(change: str) -> bool:
    """Whether an in-frame change only adds or removes glutamines. Such runs slip in sequencing and in the germline."""
    if "Q" not in change and "Gln" not in change:
        return False
    text = short(change)
    return set(re.sub("delins|del|ins|dup|in_frame|[^A-Za-z]", "", text)) == {"Q"} or bool(re.search(r"\dinsQ+$", text))
