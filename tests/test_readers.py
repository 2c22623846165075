"""Each reader of `tests/fuzz.py`, on files as people save them and on what the fuzzer found."""

import gzip

import numpy as np
import openpyxl
import pytest

from oncoweave.core.errors import InputError
from oncoweave.core.formats.table import open_table
from oncoweave.workflow.run_file import read_run_file
from tests.fuzz import READERS, sample
from tests.gam.files import write


def read(name, folder, old="", new="", file=None):
    """The reader's result for its sample, with one change."""
    own, text, reader = READERS[name]
    assert old in text
    return reader(write(folder / (file or own), *(text.replace(old, new) if old else new or text).split(" / ")))


@pytest.mark.parametrize("name", READERS)
def test_the_fuzzer_starts_from_a_valid_file(name):
    READERS[name][2](sample(name))


@pytest.mark.parametrize("end", [b"\r", b"\r\n"])
def test_a_genome_with_other_line_ends(end, tmp_path):
    (tmp_path / "genome.fa.gz").write_bytes(gzip.compress(sample("fasta").read_bytes().replace(b"\n", end)))
    assert READERS["fasta"][2](tmp_path / "genome.fa.gz") == read("fasta", tmp_path)


@pytest.mark.parametrize("block", [1, 7, 50])
def test_a_name_may_straddle_blocks(block, tmp_path, monkeypatch):
    whole = read("fasta", tmp_path)
    monkeypatch.setattr("oncoweave.annotation.building.fasta._BLOCK", block)
    assert read("fasta", tmp_path) == whole


@pytest.mark.parametrize(
    "text",
    [
        "TP53 1.2e+03 / KRAS 30.0 / MDM2 4",
        "Network PPI / gene degree / TP53 1200 / KRAS 30 / MDM2 4 / Total 1234",
        "degree gene / 1200 TP53 / 30 KRAS / 4 MDM2",
    ],
)
def test_degrees_are_not_taken_for_genes(text, tmp_path):
    assert read("degrees", tmp_path, new=text)[0].tolist() == [1, 2 / 3]


def test_a_network_in_cytoscape_format(tmp_path):
    found = read("network", tmp_path, new="TP53 pp KRAS / TP53 pp MDM2 / EGFR pp TP53", file="edges.sif")
    assert np.array_equal(found, [[1, 0.75], [1, 0]])


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("peak_table", "8 128700000 128800000 MYC,PVT1, 1 ", "8.0 1.287e+08 128800000.0 MYC,PVT1, 1.0 "),
        ("peak_table", ", 1 ", ", TRUE "),
        ("panel_bed", "25398200 25398300", "25398200.0 2.53983e+07"),
        ("cna_long", "4609 S3", f"{'9' * 5000} S3"),
    ],
    ids=range(4),
)
def test_numbers_as_r_and_pandas_write_them(name, old, new, tmp_path):
    (clean, events), (cohort, found) = read(name, tmp_path), read(name, tmp_path, old, new)
    assert (found, cohort.calls.tolist()) == (events, clean.calls.tolist())


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("bedpe", "1 89 90", "1 89 9e+01"),
        ("sv_table", "S1 1 20 1 90", "S1 1.00E+00 20 \N{FULLWIDTH DIGIT ONE} 90"),
    ],
)
def test_breakpoints_in_scientific_format(name, old, new, tmp_path):
    assert read(name, tmp_path, old, new).equals(read(name, tmp_path))


def test_a_bed_file_as_r_writes_it(tmp_path):
    start, end, names = read("bed", tmp_path, new='"chr" "start" "end" "name" / "1" 10 1e+02 "CTCF"')
    assert ((end - start).tolist(), names.to_pylist()) == ([90], ["CTCF"])


def test_a_total_is_no_driver(tmp_path):
    assert read("drivers", tmp_path, "NA TP53", "NA TP53 / Total ? ? 2").equals(read("drivers", tmp_path))


def test_a_control_character_is_no_separator(tmp_path):
    table = open_table(write(tmp_path / "table.tsv", "id a b c", "S1 1 2 3", "S2 1 2 3", "S3 1\1x 3"))
    with pytest.raises(InputError, match="line 4, column 'c': the row is cut short"):
        table.read(["a"])


def test_a_genotype_of_endless_digits_names_no_allele(tmp_path):
    assert read("vcf", tmp_path, "0/2:5", f"0/{'9' * 5000}:5")[0]["start"].tolist() == [223]


def test_an_error_beyond_any_float_is_unknown(tmp_path):
    assert np.isnan(read("response_long", tmp_path, ",0.1 ", ",1e308 ")[0].errors[0, 0])


def test_copies_beyond_any_float_are_unknown(tmp_path):
    lines = read("depmap_copies", tmp_path, "4.25", "1e308")
    assert lines.calls[:, lines.events.index.get_loc("AMP.MYC")].tolist() == [-1, 0]


REFUSALS = [
    ("degrees", "1200", "1,200", "line 2: '1,200' is no degree"),
    ("degrees", " 30", " #DIV/0!", "line 3: '#DIV/0!' is no degree"),
    ("peak_table", ", 1 ", ", yes ", "line 2, column 'amp'"),
    ("lesions", "-128800000", "-128,800,000", "line 2: .* is not a peak's limits"),
    ("peak_genes_alone", "boundaries", "boundaries~x", "no row `wide peak boundaries`"),
    ("panel_bed", "55242400", "55.242.400", "line 3: this is not a chromosome, a start and an end"),
    ("panel_bed", "25398200", "25,398,200", "line 1: this is not a chromosome"),
    ("bedgraph", "", "1 10 40 NA", "has no value on any contig"),
    ("segments_alone", "128700000", "128.7", "line 2, column 'loc.start': '128.7' is not a whole number"),
    ("segments_alone", "", "ID chrom start end log2 / S1 1 5 9 NA", "no segment has a value"),
    ("copies", "1200 5000", "1.200 5.000", "'1.200' is not a whole number"),
    ("events", "129000000", "inf", "column 'end': 'inf' is not a whole number"),
    ("survival", "", "sample;survival_time / S1;1.200 / S2;350", "'1.200' may have a decimal point or a thousands"),
    ("case_list", "", "?", "cases_sequenced.txt is empty"),
    ("meta", "", "?", "meta_mutations.txt is empty"),
    ("panel", "stable_id:~P / gene_list", "s\0t\0 / g\0e\0", "line 1: it holds a zero byte, as UTF-16"),
    ("mutsig", "gene", "name", "no column 'gene'"),
    ("hotspots", "KRAS", "?", "line 2: the gene has no name"),
    ("gene_table", "", "GeneID Symbol", "lists no gene"),
    ("gene_sets", "NRAS RAS", "NRAS ras", "line 3, column 'set': the set 'ras' is spelled otherwise"),
    ("drivers", "", "sample chr pos gene", "lists no driver"),
    ("matrix", "S3", "Total", "line 4: 'Total' holds sums"),
    ("matrix", "AMP.8q24", "Grand~Total", "line 1: 'Grand Total' holds sums"),
    ("definitions", "threshold", "Level", "two columns stand for 'level'"),
    ("gdsc_long", "GDSC~Desc1", "COSMIC~ID", "2 columns named 'COSMIC ID'"),
    ("gdsc_long", "", "COSMIC~ID,Genetic~Feature,IS~Mutated", "no values below the header"),
    ("gdsc", "", "MSI_FACTOR,TP53_mut / 1,0", "no column 'cosmic_id'"),
    ("signatures", "", "sample / S1", "no column"),
    ("levels", "S3", "S1", "duplicate samples 'S1'"),
    ("levels", "", "S1 gene / 1 TP53", "it has none, not 'S1'"),
    ("run_file", "study", '"a\\0"', "input must be the path"),
    ("bundle", '"1":~1', f'"1":~{"9" * 30}', "cannot be used"),
]


@pytest.mark.parametrize(("name", "old", "new", "message"), REFUSALS, ids=[each[0] for each in REFUSALS])
def test_a_refusal_names_its_cause(name, old, new, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(name, tmp_path, old, new)


def test_a_run_file_as_people_type_it(tmp_path):
    request = read_run_file(write(tmp_path / "run.yaml", "input:~x", "modules:~False", "classes:~no", "score:~True"))
    assert (request.skipped, "score" in request.needs) == ({"modules", "classes"}, True)
    (tmp_path / "run.yaml").write_text("input: ~$study.xlsx")
    assert read_run_file(tmp_path / "run.yaml").start[0].path == tmp_path / "~$study.xlsx"


def test_a_workbook_keeps_its_row_numbers_and_its_errors(tmp_path):
    book = openpyxl.Workbook()
    for row in ([], [None, "id", "x"], [None, "S1", "#N/A"], [None, "S2", "#DIV/0!"]):
        book.active.append(row)
    book.save(tmp_path / "table.xlsx")
    table = open_table(tmp_path / "table.xlsx")
    with pytest.raises(InputError, match="line 4, column 'x': '#DIV/0!' is not a number"):
        table.numbers(table.read()["x"])
