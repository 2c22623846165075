"""Reads JASPAR's motif format, and matches motifs with the labels of peaks."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from oncoweave.annotation.building.tracks import Regions
from oncoweave.annotation.motifs import MAX_WIDTH, log_odds, threshold
from oncoweave.core.errors import InputError
from oncoweave.core.formats.bundle import BundleWriter, Intervals
from oncoweave.core.formats.text import lines
from oncoweave.core.ledger import Ledger

MAX_MOTIFS = 20_000

# ENCODE's early assays are labelled with protein names, tags and antibodies.
_DECORATION = re.compile(r"^(EGFP|HA(?=E2F))|(C20|N19)$")
_GENES_OF_LABEL = {
    "AP2ALPHA": "TFAP2A",
    "AP2GAMMA": "TFAP2C",
    "CFOS": "FOS",
    "CJUN": "JUN",
    "CMYC": "MYC",
    "EBF": "EBF1",
    "ERALPHA": "ESR1",
    "ERRA": "ESRRA",
    "GABP": "GABPA",
    "GR": "NR3C1",
    "NFKB": "RELA",
    "NRSF": "REST",
    "OCT2": "POU2F2",
    "PU1": "SPI1",
    "SREBP1": "SREBF1",
    "SREBP2": "SREBF2",
    "TR4": "NR2C2",
}


def read_motifs(path: Path) -> list[tuple[str, NDArray[np.float64]]]:
    """Each motif's factor, and its frequencies by position and base."""
    entries: list[tuple[int, str, dict[str, list[float]]]] = []
    for number, line in lines(path):
        if not (words := re.sub(r"[\[\]|:](?!\w*::|:|[A-Za-z])", " ", line).split()) or line.startswith("#"):
            continue
        if line.lstrip().startswith(">"):
            if len(entries) == MAX_MOTIFS:
                raise InputError(f"{path.name} holds over {MAX_MOTIFS:,} motifs, which is the limit.")
            names = line.strip()[1:].split()
            entries.append((number, names[min(1, len(names) - 1)].replace(",", "_") if names else "", {}))
            continue
        try:
            rows = entries[-1][2]
            base = words.pop(0).upper() if words[0].isalpha() else "ACGT"[len(rows)]
            rows[base + "again" * (base in rows)] = [float(word) for word in words]
        except (IndexError, ValueError):
            problem = "this is not JASPAR's format: a line `>ID NAME`, then a row of counts for each of A, C, G and T"
            raise InputError(f"{path.name}, line {number}: {problem}.") from None
    if not entries:
        raise InputError(f"{path.name} holds no motif. Give a file in JASPAR's format.")
    return [(name, _frequencies(rows, f"{path.name}, line {number}", name)) for number, name, rows in entries]


def _frequencies(rows: dict[str, list[float]], place: str, name: str) -> NDArray[np.float64]:
    if not name or sorted(rows) != list("ACGT") or len({len(row) for row in rows.values()}) != 1:
        raise InputError(f"{place}: a motif needs a name, and rows A, C, G and T of one length.")
    counts = np.array([rows[base] for base in "ACGT"]).T
    if not (
        0 < len(counts) <= MAX_WIDTH and np.isfinite(counts).all() and counts.min() >= 0 and counts.sum(axis=1).all()
    ):
        raise InputError(
            f"{place}: a motif needs 1 to {MAX_WIDTH} positions, each with counts or frequencies, not log odds."
        )
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def add_motifs(writer: BundleWriter, path: Path, p_value: float, ledger: Ledger) -> list[str]:
    """Returns the factors' names."""
    motifs = sorted(read_motifs(path), key=lambda motif: (motif[0], motif[1].tobytes()))
    factors, factor = np.unique([name for name, _ in motifs], return_inverse=True)
    scores = [log_odds(matrix) for _, matrix in motifs]
    cuts = np.array([threshold(each, p_value) for each in scores], np.int64)
    writer.add_texts("motif.name", factors)
    writer.add("motif.factor", factor.astype(np.int64))
    writer.add("motif.width", np.array(list(map(len, scores)), np.int64))
    writer.add("motif.frequency", np.concatenate([matrix for _, matrix in motifs]).ravel())
    writer.add("motif.threshold", cuts)
    weak = [name for (name, _), each, cut in zip(motifs, scores, cuts, strict=True) if cut > each.max(axis=1).sum()]
    ledger.name("untested", "motif", weak, f"even its best match has a p-value above {p_value:g}", path.name)
    return [str(name) for name in factors]


def add_peaks(writer: BundleWriter, peaks: Regions, factors: list[str], ledger: Ledger) -> None:
    labels = pc.unique(peaks.names).sort()
    writer.add_fields("tf_peak", Intervals.of(peaks.start, peaks.end, np.asarray(pc.index_in(peaks.names, labels))))
    writer.add_texts("tf_peak.name", labels.to_pylist())
    members = [{_plain(name) for name in [factor, *factor.split("::")]} for factor in factors]
    binds = np.zeros((len(labels), len(factors)), np.bool_)
    for row, label in zip(binds, labels.to_pylist(), strict=True):
        written = _plain(re.split("[:_]", label)[0])  # ReMap adds the cell type
        bare = _DECORATION.sub("", written)
        row[:] = [
            not each.isdisjoint({_plain(label), written, bare, _GENES_OF_LABEL.get(bare, "")} - {""})
            for each in members
        ]
    writer.add("tf_peak.binds", binds.ravel())
    if factors:
        ledger.name(
            "noted", "peak label", labels.filter(pa.array(~binds.any(axis=1))).to_pylist(), "names no motif's factor"
        )


def _plain(name: str) -> str:
    return re.sub(r"[^A-Z0-9]", "", name.upper())
