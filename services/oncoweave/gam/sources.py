"""Finds the files of each study, and what each holds."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from oncoweave.core.errors import InputError, listing
from oncoweave.core.formats.text import lines
from oncoweave.core.job import Job
from oncoweave.core.ledger import Ledger
from oncoweave.gam.archive import inside, is_archive, unpack
from oncoweave.gam.recognize import ALTERATIONS, FileKind, kind_of_file, kind_of_text, text_files
from oncoweave.gam.steps import GamParameters

ANNOTATED = "variants.tsv.gz"  # in the folder that `annotate` writes
PEAKS: tuple[FileKind, ...] = ("lesions", "peak_genes", "peak_table")

_OPTIONS: tuple[FileKind, ...] = ("samples", "cna", "segments", "expression", "methylation", "fusions", "gene_list")
_DEFINING = re.compile(r"(meta_|cases_|(data_)?gene_panel_(?!matrix)).*\.txt", re.IGNORECASE)
# By a meta file's genetic_alteration_type and datatype.
_PROFILES: dict[str, FileKind] = {
    "MUTATION_EXTENDED .*": "mutations",
    "COPY_NUMBER_ALTERATION DISCRETE.*": "cna",
    "COPY_NUMBER_ALTERATION SEG.*": "segments",
    "GISTIC_GENES_.*": "peak_table",
    "(FUSION|STRUCTURAL_VARIANT) .*": "fusions",
    "MRNA_EXPRESSION (CONTINUOUS|Z-SCORE)": "expression",
    "METHYLATION .*": "methylation",
    "CLINICAL (SAMPLE|PATIENT)_ATTRIBUTES": "samples",
    "GENE_PANEL_MATRIX .*": "panel_matrix",
}


@dataclass(frozen=True, eq=False)
class File:
    path: Path
    kind: FileKind
    name: str  # in the ledger; no two files share one
    study: str = ""  # the folder or archive that it came in
    meta: Mapping[str, str] = field(default_factory=dict)  # its own meta file over the study's
    scope: str = ""  # the study or MAF within which a sample's name means one tumor
    prefix: str = ""  # put before its samples' names


def read_keys(path: Path) -> dict[str, str]:
    """A cBioPortal file of `key: value` lines."""
    pairs = (line.partition(":") for _, line in lines(path))
    return {key.strip().lower(): value.strip() for key, colon, value in pairs if colon}


def find_files(job: Job[GamParameters], scratch: Path) -> list[File]:
    """In an order that does not depend on that of the arguments. Archives are unpacked into `scratch`."""
    found: list[File] = []
    for number, path in enumerate(sorted(set(job.paths("study")), key=lambda path: path.name)):
        study = re.sub(r"(\.tar)?\.\w+$", "", path.name) if path.is_file() else path.name
        while any(file.study == study for file in found):
            study += "+"
        if path.is_dir():
            found += _in_folder(path, study, job.ledger)
        elif is_archive(path):
            (folder := scratch / str(number)).mkdir()
            unpack(path, folder, job.workers)
            found += _in_folder(folder, study, job.ledger)
        else:
            found.append(_loose(path))
    given = [File(path, kind, path.name) for kind in _OPTIONS for path in job.paths(kind)]
    given += [file for path in job.paths("gistic") for file in _gistic(path)]
    files = _scoped(_without_replaced(found, given, job.ledger) + given, job.parameters.shared_names == "different")
    if not any(file.kind in ALTERATIONS for file in files):
        names = listing(path.name for path in job.paths("study"))
        raise InputError(f"{names} holds no mutations, copy number or fusions. Give a cBioPortal study or a MAF.")
    return files


def _loose(path: Path) -> File:
    kind = kind_of_file(path)
    if kind == "vcf":
        raise InputError(f"{path.name} is a VCF, which names no genes. Pass it through `oncoweave annotate` first.")
    if kind in ("other", "meta", "case_list", "panel", "panel_matrix"):
        raise InputError(
            f"{path.name} is not a study or a MAF, which has Hugo_Symbol, Variant_Classification and "
            "Tumor_Sample_Barcode. Give other files with their option, such as --cna or --expression."
        )
    return File(path, kind, path.name)


def _gistic(path: Path) -> list[File]:
    paths = [path]
    if path.is_dir():
        paths = [file for file in text_files(path) if re.search("lesions|(amp|del)_genes|thresholded", file.name)]
    files = [File(each, kind_of_file(each), each.name) for each in paths]
    if not (files := [file for file in files if file.kind in (*PEAKS, "cna")]):
        raise InputError(f"{path.name} is not GISTIC's all_lesions, amp_genes or del_genes, nor a folder with them.")
    return files


def _in_folder(folder: Path, study: str, ledger: Ledger) -> list[File]:
    if (annotated := folder / ANNOTATED).is_file():
        return [File(annotated, "mutations", annotated.name)]
    paths = text_files(folder)
    described = [path for path in paths if re.search("meta|case|panel", path.name, re.IGNORECASE)]
    kinds = {path: kind_of_text(path) for path in described}
    for path in (path for path in described if kinds[path] in (None, "other")):
        # If it were passed over, as empty or as UTF-16, other samples or genes would count as assayed.
        if _DEFINING.fullmatch(path.name) and not any(text.strip() for _, text in lines(path)):
            raise InputError(f"{path.name} is empty, so the study is incomplete. Restore the file, or remove it.")
    metas = {path: read_keys(path) for path, kind in kinds.items() if kind == "meta"}
    about = [meta for meta in metas.values() if "type_of_cancer" in meta and "data_filename" not in meta]
    if len(about) > 1:
        raise InputError(f"{study} holds {len(about)} studies. Give each one's folder as an input of its own.")
    shared = about[0] if about else {}
    files = [File(path, kind, path.name, study) for path, kind in kinds.items() if kind in ("case_list", "panel")]
    if profiles := {path: meta for path, meta in metas.items() if "data_filename" in meta}:
        files += [file for path, meta in profiles.items() if (file := _profile(path, shared | meta, study))]
    else:
        files += [File(path, kind_of_file(path), path.name, study, shared) for path in paths if not kinds.get(path)]
    files = _best_of_each([file for file in files if file.kind not in ("other", "vcf", "gene_list")])
    used = {file.path for file in files} | set(metas)
    unused = [path.name for path in paths if path not in used]
    ledger.name("noted", "file", unused, "not needed for a matrix", study)
    if unused and not profiles:
        ledger.assume(f"{study} also holds {listing(unused)}: not used. To use such a file, give it with its option.")
    return files


def _profile(path: Path, meta: Mapping[str, str], study: str) -> File | None:
    data = path.parent / inside(meta["data_filename"], path.name)
    said = f"{meta.get('genetic_alteration_type', '')} {meta.get('datatype', '')}".upper()
    said = "METHYLATION " if meta.get("generic_assay_type") == "METHYLATION" else said
    kind = next((kind for pattern, kind in _PROFILES.items() if re.fullmatch(pattern, said)), None)
    if kind is None or (kind == "expression" and re.search("mirna|normal(?!iz)", data.name, re.IGNORECASE)):
        return None
    if not data.is_file():
        raise InputError(f"{path.name} names {data.name}, which is not in the study. Add it, or remove {path.name}.")
    kind_of_text(data)  # refuses a pointer to the data
    return File(data, kind, data.name, study, meta)


def _best_of_each(files: list[File]) -> list[File]:
    """A study may hold the same measurements in several forms."""
    levels = [file for file in files if file.kind == "expression"]
    spare = sorted(levels, key=lambda file: "zscore" in file.name.lower() or file.meta.get("datatype") == "Z-SCORE")[1:]
    if any(file.kind == "cna" for file in files):
        spare += [file for file in files if file.kind == "segments"]
    return [file for file in files if file not in spare]


def _without_replaced(found: list[File], given: Sequence[File], ledger: Ledger) -> list[File]:
    """An option takes the place of a study's own file of that kind. Sample tables add up."""
    kinds = {str(file.kind) for file in given} - {"samples"}
    for alike in ({"cna", "segments"}, set(PEAKS)):
        kinds |= alike if kinds & alike else set()
    replaced = [file for file in found if file.study and file.kind in kinds]
    for file in replaced:
        ledger.name("noted", "file", [file.name], "replaced by an option", file.study)
    return [file for file in found if file not in replaced]


def _scoped(files: list[File], separate: bool) -> list[File]:
    names = Counter(file.name for file in files)
    mafs = Counter(file.study for file in files if file.kind == "mutations")
    scoped: list[File] = []
    seen: Counter[str] = Counter()
    for file in files:
        name = f"{file.study}/{file.name}" if file.study and names[file.name] > 1 else file.name
        seen[name] += 1
        name += f" ({seen[name]})" if seen[name] > 1 else ""
        scope = file.study if mafs[file.study] < 2 else ""
        if file.kind == "mutations" and not scope:
            scope = re.sub(r"(\.(maf|txt|tsv|csv|gz|xlsx))+(?= |$)", "", name)
        scoped.append(replace(file, name=name, scope=scope, prefix=f"{scope}:" if separate and scope else ""))
    return scoped
