import gzip
import shutil
import sys

import numpy as np
import pytest

from oncoweave.annotation.building import fasta, tracks
from oncoweave.core.errors import InputError
from oncoweave.core.formats.bundle import GENE_ELEMENTS, NO_CONSERVATION, Contigs, open_bundle
from tests.annotation.plain import Gene, bundle_of
from tests.annotation.running import annotated, build

GENE = Gene.of("1", ("-", "ACGTN" * 8), ("c", "ATGCAATAA"))


def test_elements_equal_a_plain_collapse_of_the_gtf(data, bundle_20):
    bundle, name, transcripts = open_bundle(bundle_20), "GNAS", {}
    for line in gzip.decompress((data / "genome/ensembl.chr20.gtf.gz").read_bytes()).decode().splitlines():
        if f'gene_id "{name}"' in line and 'transcript_biotype "protein_coding"' in line:
            cells = line.split("\t")
            transcripts.setdefault(cells[8].split('"')[3], []).append((cells[2], int(cells[3]) - 1, int(cells[4])))
    kinds = {kind: set() for kind in GENE_ELEMENTS}
    for parts in transcripts.values():
        exons = sorted((start, end) for kind, start, end in parts if kind == "exon")
        kinds["cds"].update(*(range(start, end) for kind, start, end in parts if kind in ("CDS", "stop_codon")))
        kinds["splice_site"].update(
            *((end, end + 1) for _, end in exons[:-1]), *((start - 2, start - 1) for start, _ in exons[1:])
        )
        kinds["utr"].update(*(range(*exon) for exon in exons))
        kinds["promoter"].update(range(exons[0][0] - 1000, exons[0][0]))  # the gene is on the plus strand
        kinds["intron"].update(range(exons[0][0], exons[-1][1]))
    taken = set()
    for kind, bases in kinds.items():
        regions = bundle.regions(kind)
        own = regions.label == bundle.texts("gene.name").index(name)
        stored = np.concatenate([np.arange(*span) for span in zip(regions.start[own], regions.end[own], strict=True)])
        assert (stored - bundle.offsets[0]).tolist() == sorted(bases - taken)
        taken |= bases


def test_fasta_in_any_wrapping_and_its_gaps(tmp_path, monkeypatch):
    expected = open_bundle(bundle_of(tmp_path, [GENE]))
    monkeypatch.setattr(fasta, "_BLOCK", 5)
    text = f">1 a description\r\n{GENE.bases[:7].lower()}\r\n\r\n{GENE.bases[7:].replace('N', 'R')}\r\n>2\nNNACN"
    (tmp_path / "other.fa.gz").write_bytes(gzip.compress(text.encode()))
    found = open_bundle(build(tmp_path / "b", fasta=tmp_path / "other.fa.gz", genes=tmp_path / "genes.gtf").out)
    assert found.sequence[: expected.size].tolist() == expected.sequence.tolist()
    gaps = np.column_stack(found.regions("gap")[:2]) - found.offsets[found.contig_at(found.regions("gap").start), None]
    assert gaps.tolist() == [*([at, at + 1] for at in range(4, 40, 5)), [0, 2], [4, 5]]


def test_contig_names():
    human, cow = Contigs(["chr1", "chrX", "chrM"], [1] * 3), Contigs(["23", "X"], [1] * 2)
    assert [human.contig(name) for name in ("1", "chr1", "23", "x", "MT", "M", "2")] == [0, 0, 1, 1, 2, 2, -1]
    assert [cow.contig(name) for name in ("chr23", "chrX")] == [0, 1]


def test_bigwig_and_bedgraph_give_the_same_tracks(tmp_path, monkeypatch):
    pybigtools = pytest.importorskip("pybigtools")
    monkeypatch.setattr(tracks, "_WINDOW", 10)
    values = [("chr1", 3, 5, 1.5), ("chr1", 5, 28, -2.25), ("chr1", 45, 49, 6.125)]
    pybigtools.open(str(tmp_path / "track.bw"), "w").write({"chr1": 49}, iter(values))
    (tmp_path / "track.bedgraph").write_text(
        "track type=bedGraph\n" + "".join(" ".join(map(str, row)) + "\n" for row in values[::-1])
    )
    for path in (tmp_path / "track.bw", tmp_path / "track.bedgraph"):
        bundle = open_bundle(bundle_of(tmp_path, [GENE], conservation=path, signal={"mark": path}))
        expected = [NO_CONSERVATION] * 3 + [1500] * 2 + [-2250] * 23 + [NO_CONSERVATION] * 17 + [6125] * 4
        assert bundle.conservation[bundle.offsets[0] :][:49].tolist() == expected
        assert bundle.signal("mark")[bundle.offsets[0] // 10 :][:6].tolist() == pytest.approx(
            [-0.825, -2.25, -1.8, 0, 2.45, 0]
        )
        assert bundle.manifest["sources"]["conservation"][0][0] == path.name
    monkeypatch.setitem(sys.modules, "pybigtools", None)
    with pytest.raises(InputError, match="convert the file to bedGraph"):
        bundle_of(tmp_path, [GENE], conservation=tmp_path / "track.bw")


def test_gff3_of_refseq_and_ensembl(tmp_path):
    bundle_of(tmp_path, [GENE])
    rows = [
        ("gene", "ID=gene-A;Name=A%2C1"),
        ("mRNA", "ID=rna-NM_1.1;Parent=gene-A;transcript_id=NM_1.1"),
        ("mRNA", "ID=transcript:T2;Parent=gene-A;Name=A-202;tag=MANE Select"),
        *((kind, "Parent=rna-NM_1.1,transcript:T2") for kind in ("exon", "CDS")),
    ]
    text = "".join(f"chr1\t.\t{kind}\t41\t49\t.\t+\t0\t{attributes}\n" for kind, attributes in rows)
    (tmp_path / "genes.gff3").write_text(f"##gff-version 3\n{text}##FASTA\n>1\nACGT\n")
    bundle = build(tmp_path / "b", fasta=tmp_path / "genome.fa", genes=tmp_path / "genes.gff3").out
    rows = annotated(tmp_path, [("1", 44, "C", "T")], bundle, all_transcripts=True)
    assert rows[["Hugo_Symbol", "Transcript_ID", "HGVSp_Short"]].to_numpy().tolist() == [
        ["A,1", "T2", "p.Q2*"],
        ["A,1", "NM_1.1", "p.Q2*"],
    ]


def test_centrality_and_hubs(tmp_path):
    genes = [GENE._replace(name=name) for name in ("KMT2D", "B", "C", "D")]
    (tmp_path / "network").write_text("Gene1,Gene2\nKMT2D,B\nb,kmt2d\nKMT2D,C\nKMT2D,D\nKMT2D,elsewhere\nB,B\n")
    (tmp_path / "list").write_text("# constrained\nENSG00000167548.14\n")
    bundle = open_bundle(
        bundle_of(tmp_path, genes, networks=tmp_path / "network", negative_selection=tmp_path / "list")
    )
    assert bundle.array("gene.centrality").tolist() == [1, 0.8, 0.8, 0.8]
    assert (
        bundle.array("gene.hub").tolist()
        == bundle.array("gene.negative_selection").tolist()
        == [True, False, False, False]
    )


@pytest.mark.parametrize("header", ["", "GENE_NAME\tDEGREE\n"])
def test_a_network_may_be_genes_with_their_degrees(header, tmp_path):
    (tmp_path / "PPI.degree").write_text(header + "A\t40\nB\t1\nC\t7\nD\t1\n")
    genes = [GENE._replace(name=name) for name in "ABCD"]
    bundle = open_bundle(bundle_of(tmp_path, genes, networks=tmp_path / "PPI.degree"))
    assert bundle.array("gene.centrality").tolist() == [1, 0.5, 0.75, 0.5]
    assert bundle.array("gene.hub").tolist() == [True, False, False, False]


def test_constraint_is_that_of_the_main_transcript(tmp_path):
    rows = ["A false false 0.1", "A true false 0.2", "A false true 0.3", "B false false 0.4", "B true false 0.5"]
    rows = ["gene canonical mane_select lof.oe_ci.upper", *rows, "C false false 0.7", "C false false 0.6"]
    (tmp_path / "metrics.tsv").write_text("\n".join(rows).replace(" ", "\t") + "\n")
    genes = [GENE._replace(name=name) for name in "ABC"]
    bundle = open_bundle(bundle_of(tmp_path, genes, constraint=tmp_path / "metrics.tsv"))
    assert bundle.array("gene.constraint").tolist() == [0.3, 0.5, 0.6]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("fasta", "ACGT\n", "not DNA in FASTA format"),
        ("fasta", ">1\nMPEPTIDE\n", "sequence '1', base 2: this is not DNA"),
        ("fasta", ">1\nA\n>1\nC\n", "must differ"),
        ("fasta", ">1\nACGT\n", "line 1: position 49 lies beyond 1"),
        ("fasta", ">2\nACGT\n", r"its contigs \('1'\) are not the FASTA's"),
        ("genes", "1\t1\t5\n", "line 1: a GTF or GFF3 line has nine columns"),
        ("enhancers", "1\t5\t500\n", "line 1: position 500 lies beyond 1"),
        ("conservation", "1\t0\t5\t1\n1\t4\t6\t2\n", "line 2: the interval overlaps another"),
        ("conservation", "1\t0\t5\t100\n", "no conservation score"),
        ("motifs", ">M\nA [ 1 2 ]\nC [ 1 ]\n", "line 1: a motif needs"),
        ("motifs", "MEME version 4\n", "line 1: this is not JASPAR's format"),
        ("networks", "X\tY\n", "names no gene of the gene models"),
    ],
)
def test_bad_files_are_refused(name, text, message, tmp_path):
    bundle_of(tmp_path, [GENE])
    (tmp_path / "bad").write_text(text)
    with pytest.raises(InputError, match=message):
        build(
            tmp_path / "b", **{"fasta": tmp_path / "genome.fa", "genes": tmp_path / "genes.gtf", name: tmp_path / "bad"}
        )


def test_genes_of_another_build_are_refused(demo_inputs, tmp_path):
    (tmp_path / "shifted.fa").write_text(
        demo_inputs["fasta"].read_text().replace(">1", ">x").replace(">2", ">1").replace(">3", ">2").replace(">x", ">3")
    )
    with pytest.raises(InputError, match="early stop codon"):
        build(tmp_path / "b", fasta=tmp_path / "shifted.fa", genes=demo_inputs["genes"])


@pytest.mark.parametrize(
    "array", ["transcript.first_exon", "transcript.exon_offset", "transcript.coding_end", "motif.factor", ""]
)
def test_a_damaged_bundle_is_refused(array, demo_bundle, tmp_path):
    folder = shutil.copytree(demo_bundle, tmp_path / "bundle")
    offset = open_bundle(folder).manifest["arrays"][array][2] + 10 if array else 0
    with (folder / "reference.bin").open("r+b") as file:
        file.seek(offset)
        file.write(b"\x7f") if array else file.truncate(1000)
    with pytest.raises(InputError, match="Copy or build it again"):
        annotated(tmp_path, [], folder)
