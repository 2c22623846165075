"""Calls the two steps directly."""

from pathlib import Path

from oncoweave.annotation.annotate import annotate
from oncoweave.annotation.building.run import build_reference
from oncoweave.annotation.steps import ANNOTATE, BUILD_REFERENCE
from oncoweave.core.formats.write import read_written
from oncoweave.core.job import Job, Source
from oncoweave.core.workers import Workers

MAF_HEADER = "Chromosome\tStart_Position\tReference_Allele\tTumor_Seq_Allele2\tTumor_Sample_Barcode"


def call(function, step, out, threads=1, **options):
    inputs = {}
    for name in [each.name for each in step.inputs if each.name in options]:
        given = options.pop(name)
        labelled = (
            given.items()
            if isinstance(given, dict)
            else [("", each) for each in (given if isinstance(given, list) else [given])]
        )
        inputs[name] = [Source(Path(path), label) for label, path in labelled]
    out.mkdir(parents=True, exist_ok=True)
    function(job := Job(step.parse(options), inputs, out, Workers(threads)))
    return job


def build(out, **options):
    return call(build_reference, BUILD_REFERENCE, out, **options)


def run(out, variants, reference, **options):
    return call(annotate, ANNOTATE, out, variants=variants, reference=reference, **options)


def table(job, name="variants.tsv.gz"):
    return read_written(job.out / name, job.column_types[name])


def write_maf(path, rows, extra=()):
    lines = ["\t".join([MAF_HEADER, *extra]), *("\t".join(map(str, row)) for row in rows)]
    path.write_text("\n".join(lines) + "\n")
    return path


def annotated(folder, rows, reference, **options):
    """Rows of chromosome, position and alleles, annotated and back in their order."""
    maf = write_maf(folder / "in.maf", [(*row, "S", number) for number, row in enumerate(rows)], ["number"])
    result = table(run(folder / "out", maf, reference, **options)).astype({"number": int})
    return result.sort_values("number", kind="stable").set_index("number")


def chromosome_20(data, genes="ensembl.chr20.gtf.gz", tracks=True):
    """The inputs of a bundle of the public tracks."""
    files = {"fasta": "20.fa.gz", "genes": genes}
    if tracks:
        files |= {"motifs": "JASPAR2024_CORE_vertebrates_nr.jaspar", "tf_peaks": "tf_peaks.chr20.bed.gz"}
        files |= {"open_chromatin": "dnase_enhancers.chr20.bed.gz", "ultraconserved": "ultra.conserved.hg19.bed"}
    return {name: data / "genome" / file for name, file in files.items()}


def write_vcf(path, rows, samples=(), meta=()):
    """Rows of chromosome, position and alleles, then the columns from FILTER on; by default PASS and no INFO."""
    columns = ["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO", *(["FORMAT", *samples] if samples else [])]
    records = ((name, at, ".", ref, alt, ".", *(rest or ("PASS", "."))) for name, at, ref, alt, *rest in rows)
    lines = ["##fileformat=VCFv4.2", *meta, "\t".join(columns), *("\t".join(map(str, record)) for record in records)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return path
