"""Joins what several tables say about the samples."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.barcodes import Joiner, patient_in, tcga_barcode
from oncoweave.core.errors import InputError, listing
from oncoweave.core.formats.layout import name_key
from oncoweave.gam.clinical import ROLES, Facts
from oncoweave.gam.denominators import Assay, names_in

Texts = NDArray[np.object_]


def describe(
    everyone: pd.DataFrame, tables: Sequence[Facts], assays: Sequence[Assay], joiner: Joiner
) -> tuple[pd.DataFrame, list[tuple[Facts, NDArray[np.intp]]]]:
    """Add the roles to `everyone`, from the first table that knows each.

    Gives the users' own columns, and each sample's row in each table, or -1.
    """
    keys = everyone.index.to_numpy(object)
    roles = {role: np.full(len(keys), "", object) for role in (*ROLES, "cna_panel", "fusion_panel")}
    in_names = np.array([patient_in(key) for key in keys], object)
    rows: dict[int, NDArray[np.intp]] = {}
    for at, table in enumerate(tables):
        if not table.of_patients:
            rows[at] = _rows_in(table, joiner.keys(names_in(table)), keys, in_names)
            rows[at][~_may_describe(table, assays, everyone.index)] = -1
            if "patient" in table.roles:
                _fill(roles["patient"], table.roles["patient"], rows[at])
    patients = np.where(roles["patient"] != "", roles["patient"], np.where(in_names != "", in_names, keys))
    columns: dict[str, tuple[str, Texts]] = {}
    for at, table in enumerate(tables):
        if table.of_patients:
            rows[at] = _rows_in(table, table.roles.index.tolist(), patients, in_names)
            rows[at][~_may_describe(table, assays, everyone.index)] = -1
        if table.is_users and (rows[at] < 0).all():
            ours, theirs = listing(table.roles.index, 2), listing(everyone["sample"], 2)
            problem = f"shares no sample with {assays[0].file.name}: it has {ours}, against {theirs}"
            raise InputError(f"{table.file.name} {problem}. Name the samples alike.")
        for role, values in table.roles.items():
            _fill(roles[str(role)], values, rows[at])
        for name, values in table.columns.items():
            blank = (str(name), np.full(len(keys), "", object))
            _fill(columns.setdefault(name_key(str(name)), blank)[1], values, rows[at])
    # One MAF may call a TCGA patient by a UUID, and another not at all.
    roles["patient"] = np.where([bool(tcga_barcode(key)) for key in keys], in_names, patients)
    for role, cells in roles.items():
        everyone[role] = pd.array(cells, "str")
    clinical = pd.DataFrame(dict(columns.values()), everyone.index, dtype="str")
    return clinical, [(table, rows[at]) for at, table in enumerate(tables)]


def _rows_in(table: Facts, table_keys: Sequence[str], wanted: Texts, patients: Texts) -> NDArray[np.intp]:
    by_key = {key: at for at, key in enumerate(table_keys)}
    barcodes = enumerate(map(tcga_barcode, names_in(table)))
    by_patient = {barcode.patient: at for at, barcode in barcodes if barcode and not barcode.code}
    rows = [
        by_key.get(name, by_key.get(name.partition(":")[2], by_patient.get(patient, -1)))
        for name, patient in zip(wanted, patients, strict=True)
    ]
    return np.array(rows, np.intp)


def _may_describe(table: Facts, assays: Sequence[Assay], keys: "pd.Index[str]") -> NDArray[np.bool_]:
    """A study's tables speak of that study's samples only."""
    if not table.file.study:
        return np.ones(len(keys), bool)
    own = [assay for assay in assays if assay.file.study in (table.file.study, "")]
    foreign = [assay for assay in own if assay.file.scope not in ("", table.file.scope) and not assay.file.study]
    return np.asarray(keys.isin([key for assay in own if assay not in foreign for key in assay.assayed]))


def _fill(target: Texts, values: "pd.Series[str]", row: NDArray[np.intp]) -> None:
    empty = np.flatnonzero((row >= 0) & (target == ""))
    target[empty] = values.to_numpy(object)[row[empty]]
