"""The cohort's samples: who they are, and which are kept."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.barcodes import is_universal, tcga_barcode
from oncoweave.core.cohort import NO_TUMOR_TYPES, ONE_TUMOR_TYPE
from oncoweave.core.errors import InputError
from oncoweave.core.ledger import Ledger
from oncoweave.core.spellings import respellings
from oncoweave.gam.account import Fates
from oncoweave.gam.clinical import Facts, column_named, meets
from oncoweave.gam.denominators import Assay, fix_denominators, refuse_shared_names, require_overlap
from oncoweave.gam.describe import describe
from oncoweave.gam.sources import File
from oncoweave.gam.steps import GamParameters

UNKNOWN_TYPE = "unknown"
NO_DATA = "no mutations, copy number, fusions or methylation were measured"

_NORMAL = r"(?i)^(?!.*\b(tumou?r|cancer)\b).*\bnormal\b|^normal|adjacent normal"


@dataclass(frozen=True)
class Roster:
    """Both tables are indexed by key (see `Joiner`), in the order of the matrix."""

    samples: pd.DataFrame  # `sample`, `study`, the columns of ROLES, `cna_panel` and `fusion_panel`
    clinical: pd.DataFrame  # the users' own columns
    left_out: dict[str, str]  # why each other key is not here

    def __len__(self) -> int:
        return len(self.samples)

    def positions(self, assay: Assay) -> NDArray[np.intp]:
        """Where each of the assay's `names` is in the matrix, or -1."""
        found = self.samples.index.get_indexer(pd.Index(assay.keys, dtype="str"))
        return np.where([key in assay.refused for key in assay.keys], -1, found).astype(np.intp)

    def assayed(self, assays: Sequence[Assay]) -> NDArray[np.bool_]:
        return np.asarray(self.samples.index.isin([key for assay in assays for key in assay.assayed]))


def make_roster(
    assays: Sequence[Assay], tables: Sequence[Facts], files: Sequence[File], options: GamParameters, ledger: Ledger
) -> Roster:
    """`tables` are in order of authority."""
    joiner = fix_denominators(assays, tables, files, ledger)
    members = [assay for assay in assays if assay.file.kind != "expression"]
    if options.shared_names == "refuse":
        refuse_shared_names(members)
    _report_joins(assays, ledger)
    entries = {key: (name, each.file.scope) for each in reversed(members) for key, name in each.assayed.items()}
    if not entries:
        raise InputError(f"{members[0].file.name} has no samples.")
    everyone = pd.DataFrame(entries.values(), pd.Index(entries, dtype="str"), ["sample", "study"], "str").sort_index()
    clinical, rows = describe(everyone, tables, members, joiner)
    _name_types(everyone, clinical, members, options)
    fates = _select(everyone, clinical, members, [row for table, row in rows if table.is_users], options)
    if not fates.kept.any():
        raise InputError(f"No sample is left: {'; '.join(sorted(set(fates.reasons)))}.")
    kept = everyone[fates.kept].sort_values("sample")
    for column in ("tumor_type", "subtype"):
        kept[column] = _one_spelling(kept[column], ledger)
    _settle_unknown_types(kept, ledger)
    roster = Roster(kept, clinical.loc[kept.index], dict(zip(everyone.index, fates.reasons, strict=True)))
    for assay in assays:
        _account_for_assay(assay, roster, ledger)
    for table, row in rows:
        if table.file.kind != "mutations":
            _account_for_table(table, row, fates, ledger)
    return roster


def _report_joins(assays: Sequence[Assay], ledger: Ledger) -> None:
    first = [assay for assay in assays if assay.file.kind == assays[0].file.kind]
    for assay in assays[len(first) :]:
        others = [other for other in first if assay.file.study in ("", other.file.study)]
        theirs = {key: name for other in others for key, name in other.assayed.items()}
        ours = dict(zip(assay.keys, assay.names, strict=True))
        if others:
            require_overlap(assay.file.name, ours, others[0].file.name, theirs)
            shared = ours.keys() & theirs.keys()
            respelled = sum(assay.file.prefix + ours[key] != theirs[key] for key in shared)
            ledger.count("noted", "sample", len(shared), f"also in {others[0].file.name}", assay.file.name)
            ledger.count("renamed", "sample", respelled, "joined by the part of the barcode shared", assay.file.name)


def _name_types(
    everyone: pd.DataFrame, clinical: pd.DataFrame, assays: Sequence[Assay], options: GamParameters
) -> None:
    for assay in assays:
        if (stated := assay.file.meta.get("type_of_cancer", "mixed")) != "mixed":
            everyone.loc[everyone.index.isin(assay.assayed) & (everyone["tumor_type"] == ""), "tumor_type"] = stated
    if options.type_column:
        everyone["tumor_type"] = column_named(options.type_column, clinical, "type_column")
    if options.subtype_column:
        none = options.subtype_column.lower() == "none"
        everyone["subtype"] = "" if none else column_named(options.subtype_column, clinical, "subtype_column")


def _select(
    everyone: pd.DataFrame,
    clinical: pd.DataFrame,
    assays: Sequence[Assay],
    in_users_tables: Sequence[NDArray[np.intp]],
    options: GamParameters,
) -> Fates:
    fates = Fates(len(everyone))
    barcodes = [tcga_barcode(key) for key in everyone.index.tolist()]
    if not options.keep_normals:
        said = [bool(re.search(_NORMAL, text)) for text in everyone["sample_type"].tolist()]
        fates.drop(np.array(said) | [bool(found and found.is_normal) for found in barcodes], "normal tissue")
    if in_users_tables:
        fates.drop(np.max(in_users_tables, axis=0) < 0, "not in the sample table")
    for condition in options.where:
        fates.drop(~meets(condition, pd.concat([clinical, everyone], axis=1)), f"does not meet {condition}")
    if not options.all_samples:
        primary = everyone["sample_type"].str.match("(?i)primary") | np.array(
            [bool(b and b.is_primary) for b in barcodes]
        )
        sequenced = everyone.index.isin(
            [key for each in assays if each.file.kind == "mutations" for key in each.assayed]
        )
        order = np.lexsort((~primary.to_numpy(), ~sequenced))
        order = order[fates.kept[order]]
        # Patient 1 of one study is not patient 1 of another.
        local = [options.shared_names != "same" and not is_universal(name) for name in everyone["patient"].tolist()]
        studies = {key: assay.file.study for assay in reversed(assays) for key in assay.assayed}
        scope = everyone.index.to_series().map(studies).where(np.array(local), "")
        fates.drop(
            order[(scope + ":" + everyone["patient"]).iloc[order].duplicated()], "another tumor of its patient is kept"
        )
    return fates


def _one_spelling(types: "pd.Series[str]", ledger: Ledger) -> "pd.Series[str]":
    """`Lung` and `lung` must not be two strata. The commonest spelling stands."""
    changes = respellings(types)
    changed = [f"{old} as {new}" for old, new in changes.items()]
    ledger.name("renamed", str(types.name).replace("_", " "), changed, "spelled as for most samples")
    return types.replace(changes)


def _settle_unknown_types(samples: pd.DataFrame, ledger: Ledger) -> None:
    unknown = samples["tumor_type"] == ""
    remedy = "that gives false pairs: name the types with --samples or --type-column."
    sizes = samples["study"][unknown & (samples["study"] != "")].value_counts()
    if len(sizes) > 1 and sizes.min() >= 10:
        samples.loc[unknown, "tumor_type"] = samples["study"][unknown].replace("", UNKNOWN_TYPE)
        subject = "Tumor types are not given, so each input counts as one type"
        ledger.warn(f"{subject}. If one of them mixes types, {remedy}")
    elif unknown.all():
        samples["tumor_type"] = ONE_TUMOR_TYPE
        ledger.warn(NO_TUMOR_TYPES)
    else:
        samples.loc[unknown, "tumor_type"] = UNKNOWN_TYPE
        if (count := unknown.sum()) > 1:
            subject = f"{count:,} samples have no tumor type, so they count as one type"
            ledger.warn(f"{subject}. If they are of several, {remedy}")
        elif count:
            ledger.assume("1 sample has no tumor type, and counts as a type of its own.")


def _account_for_assay(assay: Assay, roster: Roster, ledger: Ledger) -> None:
    names = assay.assayed | dict(zip(assay.keys, assay.names, strict=True))
    if assay.file.kind == "fusions":
        names = dict(zip(assay.keys, assay.names, strict=True))
    fates = Fates(len(names))
    fates.drop_each([assay.refused.get(key) or roster.left_out.get(key, NO_DATA) for key in names])
    fates.record(ledger, "sample", assay.file.name, list(names.values()))
    for reason in ("not in the study's case list", "not in the sample table"):
        if count := np.count_nonzero(fates.reasons == reason):
            ledger.assume(f"{count:,} samples of {assay.file.name} are left out: {reason}.", assay.file.name)


def _account_for_table(table: Facts, row: NDArray[np.intp], samples: Fates, ledger: Ledger) -> None:
    reasons = np.full(len(table.roles), NO_DATA, object)
    reasons[row[row >= 0]] = samples.reasons[row >= 0]
    reasons[row[(row >= 0) & samples.kept]] = ""
    fates = Fates(len(reasons))
    fates.drop_each(reasons)
    fates.record(ledger, "row", table.file.name)
    fates.record(ledger, "patient" if table.of_patients else "sample", table.file.name, table.roles.index.tolist())
