"""DepMap's mutations and its matrices of models by genes, under the names that they are downloaded with."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.cohort import Cohort
from oncoweave.core.errors import InputError
from oncoweave.core.formats.cells import NOT_ASSAYED
from oncoweave.core.formats.maf import Maf
from oncoweave.core.formats.table import Table, open_table
from oncoweave.core.ledger import Ledger
from oncoweave.core.workers import Workers

# Copies, as a multiple of the line's median gene.
DELETED_BELOW, AMPLIFIED_FROM = 0.25, 3.0

_GENE = re.compile(r"(\S+) \((\d+|ENSG[\d.]+|Unknown|nan)\)")
_MUTATIONS = ("OmicsSomaticMutationsMatrixHotspot", "OmicsSomaticMutationsMatrixDamaging")
_MODEL = ("ModelID", "model_id")
_MUTATION_LIST = "OmicsSomaticMutations"
_COPY_NUMBER = ("OmicsAbsoluteCNGene", "OmicsCNGeneWGS", "PortalOmicsCNGeneLog2", "OmicsCNGene")  # the first found
_METADATA = ("Model", "OmicsGlobalSignatures", "OmicsSignatures")
_YES, _NO = r"yes|y|true|t|1(\.0)?", r"no|n|false|f|0(\.0)?|na|nan|"
_LARGEST = 1e9
_LARGEST_LOG2 = 12  # 4,000 times the usual copies


def is_matrix(table: Table) -> bool:
    genes = sum(bool(_GENE.fullmatch(column)) for column in table.columns)
    return 2 * genes > len(table.columns) or bool(genes and default_column(table))


def is_mutation_list(table: Table) -> bool:
    return bool(table.find(*_MODEL) and table.find("HugoSymbol", "Hugo_Symbol"))


def default_column(table: Table) -> str | None:
    """The one that marks which of a model's profiles stands for it."""
    return table.find("IsDefaultEntryForModel", "is_default_entry_for_model", "is_default_entry")


def flags(table: Table, column: "pd.Series[Any]") -> NDArray[np.bool_]:
    """DepMap writes Yes and No, or True and False, and leaves some cells empty."""
    yes, no = (column.str.fullmatch(words, case=False).to_numpy(bool) for words in (_YES, _NO))
    if len(strange := column[~(yes | no)]):
        problem = f"{strange.iloc[0][:60]!r} is neither true nor false. Write True or False."
        raise table.error(problem, strange.index[0], str(column.name))
    return np.asarray(yes)


def is_folder(folder: Path) -> bool:
    return bool(_members(folder, (*_MUTATIONS, _MUTATION_LIST, *_COPY_NUMBER)))


def metadata_files(folder: Path) -> list[Path]:
    return _members(folder, _METADATA)


def symbol_of(name: str) -> str:
    return found[1] if (found := _GENE.fullmatch(name)) else name


def read_matrix(
    table: Table, workers: Workers, convert: Callable[[NDArray[np.float64]], NDArray[Any]] = np.asarray
) -> tuple[list[str], list[str], NDArray[Any]]:
    """Models, gene symbols, and values. Where a model has several profiles, the one marked as its default."""
    genes = [at for at, column in enumerate(table.columns) if _GENE.fullmatch(column)]
    if not genes:
        raise table.error("no column is named as DepMap names genes, such as 'TP53 (7157)'.", table.layout.header_line)
    default = default_column(table)
    labels: list[str | int] = [table.require(*_MODEL), default] if default else [table.find(*_MODEL) or 0]
    rows, values = table.matrix(labels, genes, lambda text: convert(table.parse_numbers(text)), workers)
    if default:
        chosen = flags(table, rows[default])
        rows, values = rows[chosen], values[chosen]
    table.unique(rows.iloc[:, 0], "model")
    return rows.iloc[:, 0].tolist(), [symbol_of(table.columns[at]) for at in genes], values


def read_lines(path: Path, workers: Workers, ledger: Ledger) -> Cohort:
    """From a folder of downloads, or one of them. A model that a file lacks is not assayed for that file's events."""
    copy_number = _members(path, _COPY_NUMBER)[:1] if path.is_dir() else [path] * ("CNGene" in path.name)
    mutations = _mutation_files(path) if path.is_dir() else [path] * (not copy_number)
    tables = [open_table(file, expect=("ModelID", "HugoSymbol")) for file in mutations]
    parts = [(_listed_mutations if is_mutation_list(table) else _mutations)(table, workers) for table in tables]
    ledger.name("noted", "input", [file.name for file in (*mutations, *copy_number)], "alterations come from it")
    if len(tables) == 1 and not is_mutation_list(tables[0]):
        ledger.warn(
            f"Mutations come from {mutations[0].name} alone. DepMap keeps hotspots, as in KRAS, apart from damaging "
            f"mutations, as in PTEN: give a folder with both matrices, or {_MUTATION_LIST}.csv."
        )
    parts += [part for file in copy_number for part in _copy_number(open_table(file), workers, ledger)]
    models = pd.Index(sorted({model for part in parts for model in part[0]}))
    events = pd.Index(sorted({event for part in parts for event in part[1]}))
    calls = np.full((len(events), len(models)), NOT_ASSAYED, np.int8)
    for rows, names, values in parts:
        places = models.get_indexer(pd.Index(rows))
        for event, column in zip(events.get_indexer(pd.Index(names)), values.T, strict=True):
            calls[event, places] = np.maximum(calls[event, places], column)
    described = pd.DataFrame([(event, *event.split(".", 1)) for event in events], columns=["event", "class", "genes"])
    return Cohort.from_calls(calls.T, models, events, pd.DataFrame({"sample": models, "tumor_type": ""}), described)


def _mutation_files(folder: Path) -> list[Path]:
    """The two matrices hold the same calls as the list, and are quicker to read."""
    matrices = _members(folder, _MUTATIONS)
    return matrices if len(matrices) >= len(_MUTATIONS) else _members(folder, [_MUTATION_LIST]) or matrices


def _listed_mutations(table: Table, workers: Workers) -> tuple[list[str], list[str], NDArray[np.int8]]:
    """By the rules of DepMap's two matrices. A model with any row was sequenced."""
    marks, default = (
        [table.require("Hotspot"), table.require("LikelyLoF", "likely_lof", "likely_lo_f")],
        default_column(table),
    )
    rows = Maf(table).read(["sample", "gene"], [*marks, *filter(None, [default])], workers)
    rows = rows[flags(table, rows[default])] if default else rows
    if len(unnamed := rows.index[rows["sample"] == ""]):
        raise table.error("the model has no name. Name it or remove the line.", unnamed[0], table.require(*_MODEL))
    counted = (flags(table, rows[marks[0]]) | flags(table, rows[marks[1]])) & (rows["gene"] != "").to_numpy()
    if not counted.any():
        raise table.error("no mutation of a model's default profile is marked Hotspot or LikelyLoF. Give all rows.")
    (model, models), (gene, genes) = pd.factorize(rows["sample"]), pd.factorize(rows["gene"][counted])
    table.check_cells(len(models) * len(genes))
    calls = np.zeros((len(models), len(genes)), np.int8)
    calls[model[counted], gene] = 1
    return list(models), [f"MUT.{name}" for name in genes], calls


def _mutations(table: Table, workers: Workers) -> tuple[list[str], list[str], NDArray[np.int8]]:
    def as_calls(values: NDArray[np.float64]) -> NDArray[np.int8]:
        if not (np.isin(values, (0, 1, 2)) | np.isnan(values)).all():
            raise table.error("a mutation matrix holds 0, 1 and 2, and this has other values. Give the right file.")
        return np.where(np.isnan(values), NOT_ASSAYED, values > 0).astype(np.int8)

    models, genes, calls = read_matrix(table, workers, as_calls)
    return models, [f"MUT.{gene}" for gene in genes], calls


def _copy_number(table: Table, workers: Workers, ledger: Ledger) -> list[tuple[list[str], list[str], NDArray[np.int8]]]:
    name = table.path.name
    models, genes, copies = read_matrix(
        table, workers, lambda values: np.where(np.abs(values) < _LARGEST, values, np.nan).astype(np.float32)
    )
    unknown = ~np.isfinite(copies)
    logarithmic = "Log2" in name
    if name.partition(".")[0] == "OmicsCNGene":  # its scale has changed between releases
        logarithmic = not (copies > _LARGEST_LOG2).any()
        ledger.assume(f"By its largest value, {name} holds {'log2(ratio + 1)' if logarithmic else 'ratios'}.", name)
    if logarithmic and (copies > 2 * _LARGEST_LOG2).any():
        raise InputError(f"{name} holds values above {2 * _LARGEST_LOG2}, so they are no logs. Keep its own name.")
    if logarithmic:
        copies = np.exp2(copies) - 1
    medians = [np.median(row[~gaps]) if not gaps.all() else 1 for row, gaps in zip(copies, unknown, strict=True)]
    if min(medians, default=0) <= 0:
        raise InputError(f"{name}: a model's median copy number is not above 0. Give copies or ratios, not their logs.")
    copies /= np.array(medians)[:, None]
    rule = f"deleted below {DELETED_BELOW} times the line's median copy number, and amplified from {AMPLIFIED_FROM:g}"
    ledger.count("noted", "gene", len(genes), rule, name)
    return [
        (models, [f"{kind}.{gene}" for gene in genes], np.where(unknown, np.int8(NOT_ASSAYED), altered))
        for kind, altered in (("AMP", copies >= AMPLIFIED_FROM), ("DEL", copies < DELETED_BELOW))
    ]


def _members(folder: Path, stems: Sequence[str]) -> list[Path]:
    files = sorted(folder.iterdir())
    return [file for stem in stems for file in files if file.name.partition(".")[0] == stem]
