"""The `annotate` step."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from oncoweave.annotation import columns, maf_text
from oncoweave.annotation.annotator import Annotator
from oncoweave.annotation.forest import FEWEST_PER_CLASS
from oncoweave.annotation.inputs import EXTRA, READ_COUNTS, Reader, variant_files
from oncoweave.annotation.loss_labels import train_on_labels
from oncoweave.annotation.ordering import Ordered
from oncoweave.annotation.placing import NO_CONTIG
from oncoweave.annotation.steps import STRUCTURAL_FILE, VARIANTS_FILE, AnnotateParameters
from oncoweave.annotation.structural import LONGEST_TRAINED, score_structural
from oncoweave.annotation.structural_files import read_structural
from oncoweave.annotation.summaries import Tally
from oncoweave.annotation.variants import Variants
from oncoweave.core.formats.bundle import Bundle, open_bundle
from oncoweave.core.formats.vcf_samples import Roles
from oncoweave.core.job import Job
from oncoweave.core.wording import counted
from oncoweave.core.workers import Workers

_NO_ROWS = pa.schema(
    {
        "start": pa.int64(),
        "length": pa.int32(),
        "shift": pa.int32(),
        "alt": pa.string(),
        "sample": pa.dictionary(pa.int32(), pa.string()),
    }
).empty_table()
_TYPE_NAMES = {pa.int64(): "int64", pa.float64(): "float64", pa.bool_(): "bool"}


def annotate(job: Job[AnnotateParameters]) -> None:
    parameters, bundle = job.parameters, open_bundle(job.path("reference"))
    annotator = Annotator(bundle, parameters)
    if path := job.optional("lof_labels"):
        annotator.forest = train_on_labels(path, annotator, parameters.trees, parameters.seed, job.ledger, job.workers)
    template, tally = _annotate_rows(_NO_ROWS, annotator, [], job.workers)
    reader = Reader(
        bundle, job.ledger, list(template), Roles(parameters.tumor, parameters.normal), parameters.keep_filtered
    )
    with (
        tempfile.TemporaryDirectory(dir=job.out, prefix=".sorting") as folder,
        (job.out / VARIANTS_FILE).open("wb") as file,
    ):
        ordered = Ordered(reader.blocks(variant_files(job.paths("variants")), job.workers), Path(folder))
        extra = [name.removeprefix(EXTRA) for name in ordered.columns if name.startswith(EXTRA)]

        def convert(index: int) -> tuple[bytes, Tally]:
            rows, counts = _annotate_rows(ordered.chunk(index), annotator, extra, job.workers)
            return maf_text.compressed(maf_text.lines(list(rows.values()))), counts

        file.write(maf_text.header([*template, *extra], reader.samples, bundle.manifest["tracks"]))
        for text, counts in job.workers.map(convert, ordered.chunks, "blocks of variants"):
            file.write(text)
            tally.add(counts)
    job.column_types[VARIANTS_FILE] = {
        name: _TYPE_NAMES.get(getattr(column.type, "value_type", column.type), "string")
        for name, column in template.items()
    } | {name: "int64" if name in READ_COUNTS and not reader.read_maf else "string" for name in extra}
    _summarize(job, tally, reader, annotator)
    if structural := job.paths("structural") or reader.with_structural:
        _annotate_structural(job, variant_files(structural), bundle, reader.roles)


def _annotate_rows(
    table: pa.Table, annotator: Annotator, extra: Sequence[str], workers: Workers
) -> tuple[dict[str, pa.Array], Tally]:
    """For sorted rows."""
    every, sample = Variants.of(table), table["sample"].combine_chunks()
    opens = _changes(every.start) | _changes(every.length)
    tied = np.flatnonzero(~opens)
    opens[tied] = np.asarray(pc.not_equal(every.alt.take(tied), every.alt.take(tied - 1)))
    of_row = np.cumsum(opens) - 1
    recurrence = np.bincount(of_row[opens | _changes(np.asarray(sample.indices))])[of_row]
    given = {
        "Tumor_Sample_Barcode": sample,
        "recurrence": columns.coded(np.arange(recurrence.max(initial=0) + 1), recurrence),
    }
    for name in extra:
        given[name] = pc.dictionary_encode(
            table[EXTRA + name].combine_chunks().fill_null("NA" if name in READ_COUNTS else "")
        )
    variant, annotated = annotator.annotate(every, workers)
    if len(variant) > len(table):
        given = {name: column.take(variant) for name, column in given.items()}
    reported = np.flatnonzero(_changes(variant))
    names = list(annotated)
    for name, following in (("Tumor_Sample_Barcode", "Transcript_ID"), ("recurrence", "lof")):
        names.insert([*names, following].index(following), name)
    rows = {name: (annotated | given)[name] for name in [*names, *extra]}
    return rows, Tally.of(rows, reported)


def _changes(values: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(np.diff(values, prepend=-1) != 0)


def _summarize(job: Job[AnnotateParameters], tally: Tally, reader: Reader, annotator: Annotator) -> None:
    job.write_table("consequence_counts.tsv", tally.consequence_table())
    aside = "; ".join(f"{number:,} ({reason})" for reason, number in sorted(reader.set_aside.items()))
    variants, samples = counted(tally.consequences.total(), "variant"), counted(len(reader.samples), "sample")
    finding = f"Annotated {variants} of {samples}."
    job.say(f"{finding} Set aside: {aside}." if aside else finding)
    if job.parameters.consequences_only:
        return
    job.write_table("impact_counts.tsv", scores := tally.score_table())
    job.write_table("lof_by_gene.tsv", genes := tally.gene_table())
    job.write_table("motif_changes_by_factor.tsv", tally.factor_table())
    high, medium, low, none = (
        scores["variants"][scores["impact_class"] == name].sum() for name in ("high", "medium", "low", "")
    )
    judge = f"a forest (cross-validated AUC {annotator.forest.auc:.2f})" if annotator.forest else "the default rules"
    if tally.consequences.total():
        job.say(
            f"Impact is high for {high:,} variants, medium for {medium:,} and low for {low:,}; {none:,} have no class."
        )
        job.say(
            f"{tally.losses.total():,} variants are losses of function, in {len(genes):,} genes; "
            f"{genes['deleterious'].sum():,} are deleterious by {judge}."
        )
    if missing := annotator.impact.missing:
        job.ledger.assume(
            f"The reference lacks {', '.join(missing)}. Impact scores are therefore lower bounds, and a class is given "
            "only where those tracks could not change it."
        )


def _annotate_structural(job: Job[AnnotateParameters], paths: list[Path], bundle: Bundle, roles: Roles) -> None:
    parameters = job.parameters
    somatic = read_structural(paths, bundle, roles, parameters.keep_filtered, job.ledger, job.workers)
    unplaced = ("structural variant", "dropped", NO_CONTIG)
    if lacking := sum(each.number for each in job.ledger.entries if each[1:4] == unplaced):
        job.say(f"Set aside {lacking:,} structural variants {NO_CONTIG}.")
    germline = somatic[:0]
    if job.paths("germline"):
        germline = read_structural(variant_files(job.paths("germline")), bundle, None, False, job.ledger, job.workers)
    table, model = score_structural(somatic, germline, bundle, parameters.trees, parameters.seed, job.workers)
    job.write_table(STRUCTURAL_FILE, table)
    finding = f"{(table['impact_class'] == 'high').sum():,} of {len(table):,} structural variants have high impact."
    if model is None:
        job.say(
            f"{finding} Only those above 10 Mb are scored: the model needs {FEWEST_PER_CLASS} somatic and "
            f"{FEWEST_PER_CLASS} germline ones (--germline) under {LONGEST_TRAINED // 1000} kb, at several loci."
        )
        return
    job.write_table("structural_model.tsv", pd.DataFrame([model._asdict()]))
    if pd.isna(model.auc):
        job.say(
            f"{finding} Only those above 10 Mb are scored: {model.matched} somatic variants have a germline one of "
            f"like length, and the model needs {FEWEST_PER_CLASS}, at several loci. Give more --germline variants."
        )
        return
    job.say(
        f"{finding} The model's cross-validated AUC is {model.auc:.2f}; length alone gives {model.auc_of_length:.2f}. "
        f"It learns from {model.matched:,} variants of each kind with like lengths, and there its AUC is "
        f"{model.matched_auc:.2f}."
    )
    if not model.beats_chance:
        job.ledger.warn(
            "At like lengths the structural-variant model is hardly better than chance, so its scores say little."
        )
