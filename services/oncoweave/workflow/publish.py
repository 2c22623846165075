"""Copies finished results from the store into the user's folder: all of them or none, and over no file of theirs."""

import logging
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from oncoweave.core.checksums import file_digest
from oncoweave.core.errors import InputError, listing
from oncoweave.core.ledger import LEDGER_FILE, Entry
from oncoweave.core.result import RECORD_FILE, SUMMARY_FILE, Summary
from oncoweave.runtime.artifact import digest_of
from oncoweave.runtime.call import Reference
from oncoweave.runtime.folder import workspace
from oncoweave.runtime.store import Store
from oncoweave.workflow.record import RunRecord, StepRecord, read_record


class Output(NamedTuple):
    run: str
    stage: str
    artifact: str
    inputs: Mapping[str, Sequence[Reference]]


def refuse_to_overwrite(folder: Path, names: Iterable[str], store: Store, new: Mapping[str, str] | None = None) -> None:
    """A file is ours if the record lists its checksum, or if the store made it and a crash kept it from the record."""
    record = read_record(folder) or RunRecord(format_version=1)
    ours = {LEDGER_FILE: record.ledger_sha256} | {k: v for step in record.steps.values() for k, v in step.files.items()}

    def is_theirs(name: str) -> bool:
        path = folder / name
        if not path.is_file():
            return path.exists() or path.is_symlink() or any(parent.is_file() for parent in path.parents)
        digest = file_digest(path)
        return digest not in (ours.get(name), (new or {}).get(name)) and store.storage.size(f"blobs/{digest}") is None

    if theirs := [name for name in dict.fromkeys([*names, LEDGER_FILE]) if is_theirs(name)]:
        raise InputError(
            f"{folder} holds {listing(theirs)}, which oncoweave did not write or which you have edited. "
            "Choose another --out, or move it away."
        )


def refuse_to_displace(folder: Path, files_by_stage: Mapping[str, Iterable[str]]) -> None:
    """A step may replace its own earlier results, but not another step's, nor a report on other analyses."""
    written = {name for names in files_by_stage.values() for name in names}
    for stage, step in _steps_in(folder).items():
        shown = {name[len("results[") : -1] for name in step.inputs if name.startswith("results[")} or {stage}
        if (lost := sorted(written & step.files.keys())) and not shown & files_by_stage.keys():
            raise InputError(
                f"{folder} holds {listing(lost)} of an earlier command ({', '.join(sorted(shown))}), which this one "
                "would replace. Choose another --out."
            )


def _steps_in(folder: Path) -> dict[str, StepRecord]:
    return record.steps if (record := read_record(folder)) else {}


def publish(outputs: Sequence[Output], store: Store, out: Path) -> None:
    runs = list(dict.fromkeys(output.run for output in outputs if output.run))
    earlier = {out / run: _steps_in(out / run) for run in [*runs, ""]}
    with workspace(store.storage) as staging:
        moves: dict[Path, Path | None] = {}
        for run in [*runs, ""]:
            own = [output for output in outputs if output.run == run]
            moves |= _prepare(own, [] if run else runs, store, out / run, staging / f"run-{run}")
        try:
            _move(moves)
        except KeyboardInterrupt:  # too late: stopping now would mix new files with old ones
            _move(moves)
    for folder, steps in earlier.items():
        if removed := ", ".join(sorted(steps.keys() - _steps_in(folder).keys())):
            notice = "Removed from %s, since they came from results that this command replaced: %s. Run them again."
            logging.getLogger("oncoweave").warning(notice, folder, removed)


def _move(moves: Mapping[Path, Path | None]) -> None:
    """Make those of the moves that are not yet made."""
    for target, staged in moves.items():
        if staged is None:
            target.unlink(missing_ok=True)
        elif staged.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            staged.replace(target)


def _prepare(
    outputs: Sequence[Output], runs: list[str], store: Store, folder: Path, staging: Path
) -> dict[Path, Path | None]:
    """Stage one folder's files, the record last. A file to delete maps to None."""
    earlier = read_record(folder) or RunRecord(format_version=1)
    steps = {output.stage: _record_of(output, store) for output in outputs}
    files = {name: digest for step in steps.values() for name, digest in step.files.items()}
    if len(files) < sum(len(step.files) for step in steps.values()):
        raise InputError(f"Two of the steps {listing(steps, 20)} write the same file. Put them in separate runs.")
    refuse_to_overwrite(folder, files, store, files)
    refuse_to_displace(folder, {stage: step.files for stage, step in steps.items()})
    kept = _still_current(earlier.steps, steps)
    moves: dict[Path, Path | None] = {
        folder / name: None
        for stage, step in earlier.steps.items()
        for name, digest in step.files.items()
        if stage not in kept and (folder / name).is_file() and file_digest(folder / name) == digest
    }
    for name, digest in files.items():
        (staged := staging / "files" / name).parent.mkdir(parents=True, exist_ok=True)
        moves[folder / name] = shutil.copyfile(store.checkout_file(digest, staging / "links" / name), staged)
    ledger = _ledger(outputs, kept, store, folder)
    store.storage.write(f"blobs/{digest_of(ledger)}", ledger)
    runs = [name for name in dict.fromkeys([*earlier.runs, *runs]) if name in runs or (folder / name).is_dir()]
    record = RunRecord(format_version=1, steps=kept | steps, runs=runs, ledger_sha256=digest_of(ledger))
    staging.mkdir(exist_ok=True)
    for name, data in ((LEDGER_FILE, ledger), (RECORD_FILE, f"{record.model_dump_json(indent=1)}\n".encode())):
        (staging / name).write_bytes(data)
        moves[folder / name] = staging / name
    return moves


def _record_of(output: Output, store: Store) -> StepRecord:
    files = dict(store.manifest(output.artifact).files)
    summary = Summary.model_validate_json(store.read(files[SUMMARY_FILE]))
    inputs: dict[str, dict[str, str]] = {}
    for name, references in output.inputs.items():
        for at, (artifact, label) in enumerate(references, start=1):
            manifest = store.manifest(artifact)
            prefix = f"{manifest.name}/" if manifest.is_folder else ""
            key = f"{name}[{label or at}]" if label or len(references) > 1 else name
            inputs[key] = {prefix + path: digest for path, digest in _visible(manifest.files).items()}
    return StepRecord(**dict(summary), inputs=inputs, files=_visible(files))


def _visible(files: Mapping[str, str]) -> dict[str, str]:
    return {path: digest for path, digest in files.items() if path != LEDGER_FILE and "/." not in f"/{path}"}


def _still_current(earlier: Mapping[str, StepRecord], new: Mapping[str, StepRecord]) -> dict[str, StepRecord]:
    """The earlier steps that are not replaced, and were not computed from a file that is."""
    written = {name: digest for step in new.values() for name, digest in step.files.items()}
    kept = {stage: step for stage, step in earlier.items() if stage not in new and not written.keys() & step.files}
    while True:
        gone = {digest for stage in earlier.keys() - kept for digest in earlier[stage].files.values()}
        gone -= set(written.values())
        outdated = [stage for stage in kept if any(gone & set(read.values()) for read in kept[stage].inputs.values())]
        if not outdated:
            return kept
        del kept[outdated[0]]


def _ledger(outputs: Sequence[Output], kept: Mapping[str, StepRecord], store: Store, folder: Path) -> bytes:
    lines = ["\t".join(["step", *Entry._fields]).encode()]
    if kept and (folder / LEDGER_FILE).is_file():
        earlier = (folder / LEDGER_FILE).read_bytes().splitlines()[1:]
        lines += [line for line in earlier if line.partition(b"\t")[0].decode() in kept]
    for output in outputs:
        own = store.read(store.manifest(output.artifact).files[LEDGER_FILE]).splitlines()[1:]
        lines += [f"{output.stage}\t".encode() + line for line in own]
    return b"\n".join(lines) + b"\n"
