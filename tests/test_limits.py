"""The limits of docs/formats.md, and small files that would take all memory or time without them."""

import bz2
import io
import lzma
import tarfile
import zipfile

import openpyxl
import pytest

from oncoweave.core.errors import InputError
from oncoweave.core.formats.table import open_table
from oncoweave.core.formats.text import blocks
from oncoweave.core.formats.vcf import open_vcf
from tests.fuzz import READERS, sample

VCF = b"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO"
SHEET = "xl/worksheets/sheet1.xml"


def rows(header, row, count):
    return (header + "".join(row.format(at) for at in range(count))).encode()


def bomb(start, unit, compress=bz2.compress):
    return compress(start) + compress(unit * ((2 << 20) // len(unit))) * 5000


def workbook(cells, shared=""):
    openpyxl.Workbook().save(empty := io.BytesIO())
    with zipfile.ZipFile(empty) as source, zipfile.ZipFile(made := io.BytesIO(), "w") as book:
        parts = {name: source.read(name) for name in source.namelist()}
        parts[SHEET] = f"<worksheet><sheetData>{cells}</sheetData></worksheet>"
        parts["xl/sharedStrings.xml"] = f"<sst><si><t>{shared}</t></si></sst>"
        for name, content in parts.items():
            book.writestr(name, content)
    return made.getvalue()


def read(name, content, folder):
    """`name` is a reader's, and then perhaps another ending for its file."""
    reader, _, ending = name.partition(".")
    (path := folder / f"{READERS[reader][0]}.{ending}".rstrip(".")).write_bytes(content)
    return READERS[reader][2](path)


BEYOND = {
    "columns": ("table", lambda: b"a\t" * 500_000 + b"a\n", "500,000 columns"),
    "columns, far down": ("table", lambda: b"a\tb\n" * 99_999 + b"a\t" * 500_000 + b"a\n", "500,000 columns"),
    "comments": ("table", lambda: b"#\n" * 1_000_001 + b"a\tb\n", "1,000,000 lines or 64 MiB of comments"),
    "bzip2": ("table", lambda: bomb(b"a\tb\n", b"1\t" + b"2" * 99 + b"\n"), "2,000 times its size"),
    "xz": ("fasta", lambda: bomb(b">1\n", b"A", lzma.compress), "2,000 times its size"),
    "a stray cell": (
        "table.xlsx",
        lambda: workbook('<row><c r="A1"><v>1</v></c></row><row><c r="XFD1048576"><v>1</v></c></row>'),
        "50,000,000 cells",
    ),
    "shared text": (
        "table.xlsx",
        lambda: workbook('<row><c t="s"><v>0</v></c></row>' * 34_000, "a" * 32_000),
        "over 1 GiB",
    ),
    "motifs": ("jaspar", lambda: b">a\n" * 20_001, "20,000 motifs"),
    "a motif": ("jaspar", lambda: b">a\n" + (b"1 " * 41 + b"\n") * 4, "1 to 40 positions"),
    "gene sets": ("gene_sets", lambda: rows("gene\tset\n", "A\tS{}\n", 200_001), "200,000 gene sets"),
    "pairs": ("pair_list", lambda: rows("", "A{}\tB\n", 50_001), "the limit is 50,000"),
    "long calls": ("cna_long", lambda: rows("gene,sample,value\n", "G{0},S{0},1\n", 45_000), "2,000,000,000 cells"),
    "long features": (
        "gdsc_long",
        lambda: rows("COSMIC ID,Genetic Feature,IS Mutated\n", "{0},F{0},1\n", 45_000),
        "2,000,000,000 cells",
    ),
    "a position": ("bedgraph", lambda: b"1\t0\t9000000000000000000\t1\n", "lies beyond 1"),
    "levels": ("archive", lambda: tarfile.TarInfo("a/" * 16 + "b").tobuf() + bytes(1024), "16 levels"),
    "run file": ("run_file", lambda: b"#" * (1 << 20) + b"\n", "over 1 MiB"),
    "aliases": (
        "run_file",
        lambda: b"a0: &a0 [x]\n" + b"".join(b"a%d: &a%d [*a%d, *a%d]\n" % (n + 1, n + 1, n, n) for n in range(60)),
        "100,000 values",
    ),
    "a long alias": ("run_file", lambda: b"a: &a " + b"x" * 20_000 + b"\nb: [" + b"*a," * 900 + b"]", "over 16 MiB"),
    "runs": ("run_file", lambda: rows("runs:\n", "  r{}:\n", 1001), "at most 1,000 names"),
}


@pytest.mark.parametrize("case", BEYOND)
def test_beyond_a_limit(case, tmp_path):
    name, content, message = BEYOND[case]
    with pytest.raises(InputError, match=message):
        read(name, content(), tmp_path)


def test_the_longest_line(tmp_path, monkeypatch):
    monkeypatch.setattr("oncoweave.core.formats.text.MAX_LINE_BYTES", 1 << 20)
    (path := tmp_path / "table").write_bytes(content := b"a\n" + b"x" * (1 << 20) + b"\nb\n")
    assert b"".join(blocks(path)) == content
    path.write_bytes(content.replace(b"\nb", b"x\nb"))
    with pytest.raises(InputError, match="a line of over 1 MiB"):
        list(blocks(path))


@pytest.mark.parametrize(
    ("constant", "value", "reader", "content"),
    [
        ("core.formats.body.MAX_LINES", 3, lambda path: open_table(path).read(), b"a\tb\n1\t2\n3\t4\n"),
        ("core.formats.table.MAX_MATRIX_CELLS", 2, lambda path: open_table(path).matrix([0], [1]), b"a,b\nc,1\nd,2"),
        ("gam.run.MAX_MATRIX_CELLS", 9, READERS["maf"][2], sample("maf").read_bytes()),
        ("core.formats.head.MAX_COLUMNS", 3, open_table, b"a\tb\tc\n1\t2\t3\n"),
        ("core.formats.vcf.MAX_HEADER_LINES", 2, open_vcf, b"##a\n##b\n" + VCF),
        ("annotation.building.fasta.MAX_CONTIGS", 2, READERS["fasta"][2], b">1\nA\n>2\nC\n"),
        ("workflow.run_file.MAX_VALUES", 4, READERS["run_file"][2], b"input: [a, b]"),
    ],
)
def test_a_limit_is_the_most_that_is_read(constant, value, reader, content, tmp_path, monkeypatch):
    (path := tmp_path / "file").write_bytes(content)
    monkeypatch.setattr(f"oncoweave.{constant}", value)
    reader(path)
    monkeypatch.setattr(f"oncoweave.{constant}", value - 1)
    with pytest.raises(InputError, match=r"limit|at most"):
        reader(path)


def test_work_does_not_grow_with_the_square_of_a_line(tmp_path):
    """Each of these took minutes, or tens of gigabytes."""
    assert len(read("table", b"id\tx\n1\t" + b"1" * 500_000 + b"x\n2\tb\n", tmp_path)) == 2
    assert read("modules", b"module\tevents\nM\t" + b"A," * 100_000 + b"B\n", tmp_path) == {"M": ["A", "B"]}
    assert len(read("vcf", VCF + b"\n1\t21\t.\tA\tG\t.\t.\t." + b"\t" * 1_000_000 + b"\n", tmp_path)[-1]) == 1
    alleles = VCF + b"\tFORMAT\tS\n1\t21\t.\tA\t" + b"G," * 200_000 + b"T\t.\t.\t.\tGT\t0/1\n"
    genotypes = rows("", "1\t21\t.\tA\tG\t.\t.\t.\tGT\t0/{}\n", 20_000)
    assert sum(map(len, read("vcf", alleles + genotypes, tmp_path))) == 2
