"""Annotation beside `bcftools csq`, on random variants of chromosome 20."""

import gzip
import os
import shutil
import sys
import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

import oncoweave
from oncoweave.core.checksums import file_digest, file_digests, write_seal
from oncoweave.core.formats.bundle import open_bundle
from oncoweave.core.step import SEAL_FILE
from oncoweave.core.workers import Workers
from tests.annotation.running import chromosome_20
from tests.benchmarks.harness import command, data, header, program, row, seconds
from tests.support import ONCOWEAVE, server_process

MILLION = 1_000_000
HEADER = "##fileformat=VCFv4.2\n##contig=<ID=20,length=63025520>\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"


def write_vcf(path, bundle, size, seed, within=None):
    """Sorted: 90% SNVs, 5% deletions and 5% insertions. Uniform over the chromosome, or over a kind of region."""
    rng = np.random.default_rng(seed)
    if within:
        regions = bundle.regions(within).merged()
        sites = np.concatenate([np.arange(start, end) for start, end in zip(regions.start, regions.end, strict=True)])
    else:
        sites = np.flatnonzero((bundle.sequence[:-1] < 4) & (bundle.sequence[1:] < 4))
    at, kind, letters = np.sort(rng.choice(sites, size)), rng.random(size), pa.array(list("ACGTN"))
    first, second = letters.take(bundle.sequence[at]), letters.take(bundle.sequence[at + 1])
    other = letters.take((bundle.sequence[at] + rng.integers(1, 4, size)) % 4)
    ref = pc.if_else(kind < 0.05, pc.binary_join_element_wise(first, second, ""), first)
    alt = pc.if_else(kind < 0.05, first, pc.if_else(kind < 0.1, pc.binary_join_element_wise(first, other, ""), other))
    dot = pa.repeat(".", size)
    table = pa.table(
        [pa.repeat("20", size), at - bundle.offsets[0] + 1, dot, ref, alt, dot, dot, dot], list("abcdefgh")
    )
    with path.open("wb") as file:
        file.write(HEADER.encode())
        pyarrow.csv.write_csv(
            table, file, pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
        )
    return path


def options(inputs):
    return [part for name, path in inputs.items() for part in (f"--{name.replace('_', '-')}", path)]


def main():
    if not shutil.which("bcftools"):
        sys.exit("This benchmark needs bcftools: apt-get install bcftools.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        plain, full = folder / "plain", folder / "full"
        oncoweave.build_reference(**chromosome_20(data(), tracks=False), out=plain)
        built = program(*ONCOWEAVE, "reference", *options(chromosome_20(data())), "--out", full)
        bundle = open_bundle(full)
        vcf = {kind: write_vcf(folder / f"{kind}.vcf", bundle, MILLION, 1, kind) for kind in (None, "cds", "promoter")}
        compare(folder, plain, {"whole chromosome": vcf[None], "all coding": vcf["cds"]})
        header("Job", "Seconds", "Peak MB")
        row("Build the bundle, with tracks and motifs", *built)
        row("Open it", seconds(partial(open_bundle, full)), "")
        annotate = partial(command, "annotate", "--reference", full)
        row("Full score, 1 million variants", *annotate(vcf[None]))
        row("Full score, 1 million variants, all in promoters", *annotate(vcf["promoter"]))
        row("Full score, 10 million variants", *annotate(write_vcf(folder / "ten.vcf", bundle, 10 * MILLION, 2)))
        small = data() / "variants/13cohorts.chr20.maf.gz"
        row("Full score, 18,038 PCAWG variants", *annotate(small))
        row("The same, compiling the kernels", *annotate(small, env={"NUMBA_CACHE_DIR": str(folder / "cache")}))
        check_seal(sealed(folder))


def sealed(folder):
    """Stands for a bundle of 2 GB, since the time depends only on the size."""
    with (folder / "large").open("wb") as file:
        file.writelines([np.random.default_rng(0).bytes(MILLION)] * 2000)
    write_seal(folder, ["large"], Workers())
    return {name: folder / name for name in ("large", SEAL_FILE)}


def check_seal(files):
    row("Check 2 GB against a bundle's checksums", seconds(partial(file_digests, files, Workers()), 2), "")
    row("Take the SHA-256 of the same", seconds(partial(file_digest, files["large"])), "")


def bcftools_seconds(folder, vcf):
    genome, fasta = data() / "genome", folder / "20.fa"
    if not fasta.exists():
        fasta.write_bytes(gzip.decompress((genome / "20.fa.gz").read_bytes()))  # bcftools reads this faster
    csq = ["bcftools", "csq", "-f", fasta, "-g", genome / "ensembl.chr20.gff3.gz", "--local-csq"]
    output = ["--threads", len(os.sched_getaffinity(0)), "-Oz1", "-o", folder / "csq.vcf.gz"]
    return min(program(*csq, *output, vcf).seconds for _ in range(2))


def compare(folder, bundle, inputs):
    """Both write a compressed file, and may use every CPU. The service's time includes upload and download."""
    header("1 million variants", "bcftools csq", "Service", "Ratio", "Whole command", "Service, all columns", "Ratio")
    with server_process("annotation", "--reference", f"plain={bundle}") as server:
        client, names = oncoweave.Client(server.address), count()

        def served(vcf, **options):
            """Under a new name the file is uploaded again, and the store holds no answer."""
            (link := folder / f"{server.process.pid}-{next(names)}.vcf").symlink_to(vcf)
            client.annotate(link, "server:plain", **options)

        for name, vcf in inputs.items():
            peer = bcftools_seconds(folder, vcf)
            ours, wider = (seconds(partial(served, vcf, consequences_only=only), 2) for only in (True, False))
            whole = command("annotate", vcf, "--reference", bundle, "--consequences-only").seconds
            row(name, peer, ours, peer / ours, whole, wider, peer / wider)
    print()
