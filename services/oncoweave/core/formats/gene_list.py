"""Reads a list of genes: a table with a column of them, or bare names in any layout."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import takewhile, zip_longest
from pathlib import Path

from oncoweave.core.errors import InputError
from oncoweave.core.formats.layout import name_key
from oncoweave.core.formats.maf import COLUMNS
from oncoweave.core.formats.table import Table, open_table
from oncoweave.core.formats.text import lines
from oncoweave.core.genes import GENE_COLUMNS, is_gene_name

_GENE = (*GENE_COLUMNS, *map(name_key, COLUMNS["gene"]), "gene_id")
_Q_VALUE = ("q", "q_value", "qvalue", "fdr_cct", "fdr", "qglobal_cv")
_WORD = re.compile(r'[^\s,;"]+')
_PLAIN_WORD = re.compile(r"\D*[a-z]{3}\D*")
_REMARK = re.compile(r'\s*"?#|\w+: ')

IsGene = Callable[[str], bool]


def read_gene_list(
    path: Path, lookup: Callable[[str], object], fdr: float | None = None, prefer: Sequence[str] = ()
) -> list[str]:
    """The names as written, unknown ones included. `lookup` finds nothing for a name that is no known gene.

    Given `fdr`, a table with q-values, as from MutSig or MuSiC, gives the genes within it. Of several columns of
    genes, those in `prefer` come first.
    """
    headers = (*prefer, *_GENE)
    table, limit = open_table(path, expect=headers), ""
    if fdr is not None and (q_value := table.find(*_Q_VALUE)):
        rows = table.read([column := table.require(*headers), q_value])
        names, limit = rows[column][table.numbers(rows[q_value]) <= fdr].tolist(), f" with q <= {fdr}"
    elif named := table.find(*headers):
        names = table.read([named])[named].tolist()
    else:
        names = _bare_names(table, cache(lambda name: bool(lookup(name))))
    if not (names := list(filter(is_gene_name, names))):
        raise InputError(f"{path.name} holds no gene{limit}.")
    return names


def _bare_names(table: Table, is_gene: IsGene) -> list[str]:
    texts = {number: text for number, text in lines(table.path) if not _REMARK.match(text)}
    filled = [text for text in texts.values() if _WORD.search(text)]
    filled = filled[_title_lines(table, texts, is_gene) :]
    separator = table.layout.separator if any(table.layout.separator in text for text in filled) else None
    rows = [[_WORD.findall(cell) for cell in text.split(separator)] for text in filled]
    columns = [list(filter(None, column)) for column in zip_longest(*rows)]
    # A table with spaces between its cells may still have a header.
    if named := [column for column in columns if len(column) > 1 and name_key(" ".join(column[0])) in _GENE]:
        columns = named[:1]
    shares = [sum(all(map(is_gene, cell)) for cell in column) / max(1, len(column)) for column in columns]
    # Ranks, scores and descriptions may stand beside the genes.
    least = max(shares, default=0) / 2
    kept = (column for column, share in zip(columns, shares, strict=True) if share >= least or len(column) == 1)
    return [name for column in kept for cell in column for name in cell if name_key(name) not in _GENE]


def _title_lines(table: Table, texts: dict[int, str], is_gene: IsGene) -> int:
    """How many of the filled lines are a title: prose, or a word set off by a blank line, above lines that are not."""
    filled = [number for number, text in texts.items() if _WORD.search(text)]
    set_off = [number for number in filled[:-1] if not _WORD.search(texts.get(number + 1, "#"))]

    def is_prose(number: int) -> bool:
        words = _WORD.findall(texts[number].partition(table.layout.separator)[0])
        if len(words) < 2 and set_off != [number]:
            return False
        unknown = [word for word in words if not is_gene(word)]
        return len(unknown) == len(words) or any(map(_PLAIN_WORD.fullmatch, unknown))

    title = list(takewhile(is_prose, filled))
    below = filled[len(title) :]
    if not title or any(map(is_prose, below)) or not any(is_gene(w) for at in below for w in _WORD.findall(texts[at])):
        return 0
    if title[-1] not in set_off:
        words = [_WORD.findall(texts[number]) for number in (title[-1], *below)]
        if len({len(line) for line in words}) == 1 and any(name_key(word) in _GENE for word in words[0]):
            return len(title) - 1  # a header
        for number in title:
            if is_gene(first := _WORD.findall(texts[number])[0]):
                problem = f"this may be a title or the gene {first}. Begin the line with #, or keep only the gene."
                raise table.error(problem, number)
    return len(title)
