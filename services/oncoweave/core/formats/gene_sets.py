"""Reads gene sets: a GMT file, or a table with a gene and its set on each line."""

import csv
from collections.abc import Sized
from pathlib import Path

from oncoweave.core.errors import InputError
from oncoweave.core.formats.layout import name_key, trimmed
from oncoweave.core.formats.table import open_table
from oncoweave.core.formats.text import lines
from oncoweave.core.genes import GENE_COLUMNS
from oncoweave.core.spellings import spelling_key

MAX_GENE_SETS = 200_000

_SET = ("set", "gene_set", "geneset", "set_name", "gs_name", "pathway", "signature", "term", "category")


def read_gene_sets(path: Path) -> dict[str, tuple[str, ...]]:
    """Each set's distinct genes, spelled as in the file. Sets and genes are sorted, so the file's order is lost."""
    sets = _read_gmt(path) if _is_gmt(path) else _read_table(path)
    if not any(sets.values()):
        raise InputError(f"{path.name} holds no gene set. Give a GMT file, or a table with columns gene and set.")
    return {name: tuple(sorted(sets[name])) for name in sorted(sets)}


def _check_count(sets: Sized, path: Path) -> None:
    if len(sets) > MAX_GENE_SETS:
        raise InputError(f"{path.name} holds over {MAX_GENE_SETS:,} gene sets, which is the limit.")


def _is_gmt(path: Path) -> bool:
    if ".gmt" in (suffix.lower() for suffix in path.suffixes):
        return True
    table = open_table(path, expect=(*GENE_COLUMNS, *_SET))
    # Under another name, it is GMT if no column is named and the rows are long enough to be.
    named = {name_key(column) for column in table.columns} & {*GENE_COLUMNS, *_SET}
    return not named and table.layout.separator == "\t" and len(table.columns) > 3


def _read_gmt(path: Path) -> dict[str, set[str]]:
    sets: dict[str, set[str]] = {}
    for number, line in lines(path):
        cells = trimmed(next(csv.reader([line], delimiter="\t"), []))
        if not cells or cells[0].startswith("#"):
            continue
        place = f"{path.name}, line {number}"
        if "\t" not in line or not cells[0]:
            raise InputError(f"{place}: a GMT line holds a name, a description and genes, with tabs between them.")
        # Enrichr's libraries may put a weight after each gene.
        genes = {cell.partition(",")[0].strip() for cell in cells[2:]} - {""}
        if sets.setdefault(cells[0], genes) != genes:
            raise InputError(f"{place}: the set {cells[0][:60]!r} appears twice, with other genes. Rename one.")
        _check_count(sets, path)
    return sets


def _read_table(path: Path) -> dict[str, set[str]]:
    table = open_table(path, expect=(*GENE_COLUMNS, *_SET))
    frame = table.read([table.require(*_SET), table.require(*GENE_COLUMNS)])
    names = frame.iloc[:, 0].drop_duplicates()
    _check_count(names, path)
    if len(twins := names[names.map(spelling_key).duplicated()]):
        problem = f"the set {twins.iloc[0][:60]!r} is spelled otherwise on an earlier line. Spell it one way."
        raise table.error(problem, twins.index[0], str(names.name))
    sets: dict[str, set[str]] = {}
    for name, genes in zip(frame.iloc[:, 0].tolist(), frame.iloc[:, 1].tolist(), strict=True):
        if name not in ("", "NA"):
            sets.setdefault(name, set()).update(genes.replace(",", " ").replace(";", " ").split())
    return sets
