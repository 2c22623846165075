"""Reads structural variants from VCF, BEDPE, BED or a table of breakpoints."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from oncoweave.annotation.placing import NO_CONTIG, check_bounds, check_lengths, contig_indexes
from oncoweave.core.formats import vcf
from oncoweave.core.formats.bundle import Contigs
from oncoweave.core.formats.maf import COLUMNS
from oncoweave.core.formats.records import Records, bed_records, matching
from oncoweave.core.formats.table import Table, open_table
from oncoweave.core.formats.vcf_samples import Roles, Samples, sample_of_file
from oncoweave.core.ledger import Ledger
from oncoweave.core.workers import Workers

FIELDS = ["sample", "type", "chromosome_1", "position_1", "chromosome_2", "position_2"]

_TYPES = {"DEL": "DEL|LOSS", "DUP": "DUP|GAIN|TANDEM|^TD$", "INV": "INV", "INS": "INS"}
_BY_STRANDS = {"+-": "DEL", "-+": "DUP", "++": "INV", "--": "INV"}
_TYPE_COLUMNS = ("type", "svtype", "sv_type", "svclass", "class")


def read_structural(
    paths: Sequence[Path], contigs: Contigs, roles: Roles | None, keep_filtered: bool, ledger: Ledger, workers: Workers
) -> pd.DataFrame:
    """FIELDS, sorted, with chromosomes as indexes. Without `roles` a VCF's samples are ignored, as for a population."""
    parts = []
    for path in paths:
        set_aside = Counter[str]()
        rows = (
            _from_vcf(path, contigs, roles, keep_filtered, set_aside, workers) if vcf.is_vcf(path) else _from_text(path)
        )
        for side in "12":
            contig = contig_indexes(contigs, pa.array(rows[f"chromosome_{side}"], pa.string()))
            position = rows[f"position_{side}"].to_numpy(np.int64)
            check_bounds(contigs, contig, position, position, path.name, rows["line"].to_numpy())
            rows[f"chromosome_{side}"], rows[f"position_{side}"] = contig, position
        known = rows[(rows["chromosome_1"] >= 0) & (rows["chromosome_2"] >= 0)]
        distinct = _oriented(known).drop_duplicates(["sample", *FIELDS[2:]])
        set_aside += Counter(
            {NO_CONTIG: len(rows) - len(known), "a mate or a repeat of another": len(known) - len(distinct)}
        )
        ledger.count("read", "structural variant", len(distinct) + set_aside.total(), source=path.name)
        for reason in sorted(set_aside):
            ledger.count("dropped", "structural variant", set_aside[reason], reason, path.name)
        ledger.count("used", "structural variant", len(distinct), source=path.name)
        if len(rows) and known.empty:
            ledger.warn(f"No structural variant of {path.name} lies on a contig of the reference.", path.name)
        parts.append(distinct)
    return pd.concat(parts).sort_values([*FIELDS[2:], "sample", "type"], ignore_index=True)


def _oriented(rows: pd.DataFrame) -> pd.DataFrame:
    first, second = rows[FIELDS[2:4]].to_numpy(), rows[FIELDS[4:]].to_numpy()
    swapped = np.where(first[:, 0] == second[:, 0], first[:, 1] > second[:, 1], first[:, 0] > second[:, 0])
    ends = np.where(swapped[:, None], np.hstack([second, first]), np.hstack([first, second]))
    written = rows["type"].astype("str").str.upper()
    kind = np.select(
        [written.str.contains(pattern) & (ends[:, 0] == ends[:, 2]) for pattern in _TYPES.values()], list(_TYPES), "BND"
    )
    names = {"sample": pd.array(rows["sample"].tolist(), "str"), "type": pd.array(kind, "str")}
    return pd.DataFrame(names | dict(zip(FIELDS[2:], ends.T.astype(np.int64), strict=True))).sort_values("type")


def _from_vcf(
    path: Path, contigs: Contigs, roles: Roles | None, keep_filtered: bool, set_aside: Counter[str], workers: Workers
) -> pd.DataFrame:
    file = vcf.open_vcf(path)
    check_lengths(contigs, file.contig_lengths, path.name)
    samples = Samples({"": None}, None) if roles is None else file.samples(roles)
    rows = []
    for calls in file.map_calls(lambda calls: calls, samples, workers, keep_filtered, structural=True):
        set_aside.update(calls.set_aside)
        at = calls.records.lines.searchsorted(np.asarray(calls.table["line"]))
        info = calls.records.text(vcf.INFO).take(at)
        keys = [
            matching(info, rf"(?:^|;){key}=([^;,]*)").to_pylist()
            for key in ("SVTYPE", "END", "SVLEN", "CHR2", "(?:POS2|END2)")
        ]
        for call, *values in zip(calls.table.to_pylist(), *keys, strict=True):
            if isinstance(other := _other_end(call, *values), str):
                set_aside[other] += 1
            else:
                rows.append((call["line"], call["sample"], other[0], call["chromosome"], call["position"], *other[1:]))
    return pd.DataFrame(rows, columns=["line", *FIELDS])


def _other_end(
    call: dict[str, object], kind: str, end: str, length: str, chromosome: str, position: str
) -> tuple[str, str, int] | str:
    """The type and the second breakpoint, or why there is none."""
    alt, own, start = str(call["alt"]), str(call["chromosome"]), int(str(call["position"]))
    if mate := re.fullmatch(r"(\w*|\.)([\[\]])(.+):(\d{1,15})[\[\]](\w*|\.)", alt):
        # Which side each end keeps tells the type, as the strands of a BEDPE do.
        strands = ("+" if mate[1] else "-") + ("+" if mate[2] == "]" else "-")
        shape = _BY_STRANDS[strands if start <= int(mate[4]) else strands[::-1]]
        return (shape if kind in ("", "BND", "TRA") else kind), mate[3], int(mate[4])
    if alt.isalpha():
        return (kind, own, start + len(str(call["ref"])) - 1) if kind else "a small variant"
    kind = kind or alt
    if "INS" in kind:
        return kind, own, start
    if re.fullmatch(r"\d{1,15}", position or end) and (chromosome or kind not in ("BND", "TRA")):
        return kind, chromosome or own, int(position or end)
    return (kind, own, start + abs(int(length))) if re.fullmatch(r"-?\d{1,15}", length) else "no second breakpoint"


def _from_text(path: Path) -> pd.DataFrame:
    spellings = [name for side in "12" for name in _spellings("chromosome", side)]
    table = open_table(path, expect=spellings)
    # chr1 is also the first cell of a file without a header, whose line has numbers too.
    if not any(map(str.isdigit, table.columns)) and table.find(*spellings):
        return _from_table(table)
    return pd.concat([pd.DataFrame(columns=["line", *FIELDS]), *map(_from_bed, bed_records(path))])


def _spellings(field: str, side: str) -> list[str]:
    words = {"chromosome": ("chromosome", "chrom", "chr"), "position": ("position", "pos")}.get(field, (field,))
    return [f"{word}{gap}{end}" for word in words for gap in ("_", "") for end in (side, "ab"[int(side) - 1])]


def _from_table(table: Table) -> pd.DataFrame:
    """BEDPE with a header, or a position for each breakpoint."""
    text = table.read()
    sample, kind = table.find(*COLUMNS["sample"]), table.find(*_TYPE_COLUMNS)
    strands = [text[name] for side in "12" if (name := table.find(*_spellings("strand", side)))]
    rows = pd.DataFrame(
        {"line": text.index, "sample": text[sample] if sample else sample_of_file(table.path)}, text.index
    )
    rows["type"] = (
        text[kind] if kind else (strands[0] + strands[1]).map(_BY_STRANDS).fillna("") if len(strands) == 2 else ""
    )
    for side in "12":
        rows[f"chromosome_{side}"] = text[table.require(*_spellings("chromosome", side))]
        single = table.find(*_spellings("position", side))
        column = single or table.require(*_spellings("start", side), *_spellings("position", side))
        position = table.whole_numbers(text[column]) + (not single and bool(table.find(*_spellings("end", side))))
        if len(wrong := text.index[np.isnan(position)]):
            raise table.error("the position is missing. Give it or remove the line.", wrong[0], column)
        rows[f"position_{side}"] = position
    return rows


def _from_bed(records: Records) -> pd.DataFrame:
    """BEDPE has two numbers in its fifth and sixth columns, where BED has a score and a strand."""
    first = {"line": records.lines, "sample": sample_of_file(records.path), "chromosome_1": records.text(0).to_pandas()}
    start, end = records.integers(1, "start"), records.integers(2, "end")
    if not all(re.fullmatch(r"-?\d[\d.]*([eE]\+?\d+)?", records.text(column)[0].as_py()) for column in (4, 5)):
        ends = {"position_1": start, "chromosome_2": first["chromosome_1"], "position_2": end}
        return pd.DataFrame(first | ends | {"type": records.text(3).to_pandas()})
    strands = (records.text(8).to_pandas() + records.text(9).to_pandas()).map(_BY_STRANDS).fillna("")
    named = records.text(10).to_pandas()
    ends = {
        "position_1": start + 1,
        "chromosome_2": records.text(3).to_pandas(),
        "position_2": records.integers(4, "second start") + 1,
    }
    return pd.DataFrame(
        first | ends | {"type": named.where(named.str.upper().str.contains("|".join(_TYPES.values())), strands)}
    )
