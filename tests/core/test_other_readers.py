"""Our tables in R and in a spreadsheet. Needs Rscript with readr and data.table, and LibreOffice's soffice."""

import gzip
import json
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest

import oncoweave
from oncoweave.core.formats.write import write_table
from tests.docs.pages import blocks
from tests.support import cli

pytestmark = pytest.mark.validation

NAMES = ['say "so"', "5'UTR", "'quoted'", "# one", "a#b", "back\\slash", 'a\\"b', "tab\there", "a,b;c", "é 遺伝子", "-"]
FORMULAS = ["=1+1", "+SUM(1)", "-A1", "@A1", " =2+2", '=HYPERLINK("x")', "a;=3+3", "a,=4+4", "a\t=5+5", "a\n=6+6"]
MAF_COMMENTS = 3
_READR_ERROR = (1e-10, 1e-290)  # relative and absolute: its own parser drops late digits, and has a floor

READERS = {
    "read.delim": "read.delim(path, skip = skip)",
    "readr": "readr::read_tsv(path, skip = skip, guess_max = Inf, show_col_types = FALSE)",
    "data.table": "data.table::fread(path, skip = skip)",
}
SCRIPT = """
for (path in commandArgs(TRUE)) {{
  skip <- if (endsWith(path, "-variants.tsv")) {comments} else 0
  table <- withCallingHandlers({reader}, warning = stop)
  columns <- lapply(unname(as.list(table)), function(x) list(
    type = typeof(x), values = I(ifelse(is.na(x), NA, if (is.numeric(x)) sprintf("%.17g", x) else as.character(x)))
  ))
  cat(jsonlite::toJSON(columns, auto_unbox = TRUE, na = "null"), "\\n")
}}
"""


def in_r(reader, paths):
    script = SCRIPT.format(reader=READERS[reader], comments=MAF_COMMENTS)
    (file := paths[0].with_name("read.R")).write_text(script)
    said = subprocess.run(["env", "LC_ALL=C.UTF-8", "Rscript", file, *paths], capture_output=True, text=True)
    assert said.returncode == 0, said.stderr
    return [json.loads(line) for line in said.stdout.splitlines()]


def differences(table, columns, reader):
    """The columns that R reads otherwise. Empty text may be NA, and text that all looks like numbers may be numbers."""
    for (name, ours), theirs in zip(table.items(), columns, strict=True):
        values = pd.Series(theirs["values"], dtype=object)
        if len(values) != len(ours):
            same = False
        elif values.isna().all():
            same = (ours.isna() | ours.isin(["", "NA"])).all()
        elif theirs["type"] == "logical":
            same = values.fillna("").tolist() == ours.astype("string").str.upper().replace("NA", "").fillna("").tolist()
        elif theirs["type"] == "character":
            is_text = not (pd.api.types.is_numeric_dtype(ours) or pd.api.types.infer_dtype(ours) == "boolean")
            same = is_text and values.fillna("").tolist() == ours.replace("NA", "").fillna("").tolist()
        else:
            numbers = pd.to_numeric(ours, errors="coerce").astype(float)
            same = np.allclose(
                values.astype(float), numbers, *_READR_ERROR if reader == "readr" else (1e-14, 0), equal_nan=True
            )
        if not same:
            yield name, theirs["type"], theirs["values"][:12]


@pytest.fixture(scope="module")
def demo_tables(tmp_path_factory):
    """Each table of the demo, unpacked, and as we read it ourselves."""
    cli("demo", "--out", out := tmp_path_factory.mktemp("demo"))
    demo, folder = oncoweave.read_result(out), tmp_path_factory.mktemp("tables")
    typed = {run.folder / name: run.table(name) for run in (demo, *demo.runs.values()) for name in run.table_names}
    tables = {}
    for path in sorted(out.rglob("*.tsv*")):
        if (parts := path.relative_to(out).parts)[0] not in (".store", "study"):
            copy = folder / "-".join(parts).removesuffix(".gz")
            copy.write_bytes(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
            tables[copy] = typed[path] if path in typed else pd.read_csv(copy, sep="\t")
    assert len(tables) > 150
    return tables


@pytest.mark.parametrize("reader", READERS)
def test_r_reads_each_table_of_the_demo(demo_tables, reader):
    read = zip(demo_tables.items(), in_r(reader, list(demo_tables)), strict=True)
    assert [(path.name, *each) for (path, table), columns in read for each in differences(table, columns, reader)] == []


@pytest.mark.parametrize("reader", READERS)
def test_r_reads_awkward_names_and_every_type(reader, tmp_path):
    tables = {}
    # fread leaves the doubled quotes of a quoted cell as they are, and read.delim needs them.
    names = [name for name in NAMES if '"' not in name or reader != "data.table"]
    for at, name in enumerate(names):  # R looks at a file's first lines apart from the rest
        table = tables[tmp_path / f"{at}.tsv"] = pd.DataFrame(
            {
                "name": [name, *"abcdef", name],
                "number": [0.1, np.nan, np.inf, -np.inf, 1e-300, -2.5, 1 / 3, 1e22],
                "count": pd.array([1, None, -3, 4, 5, 6, 7, 8], "Int64"),
                "flag": pd.array([True, None, False, *[True] * 5], "boolean"),
                "last": ["x", *[""] * 6, name],
            }
        )
        write_table(table, tmp_path / f"{at}.tsv")
    read = zip(tables.values(), in_r(reader, list(tables)), strict=True)
    assert [each for table, columns in read for each in differences(table, columns, reader)] == []


def test_the_export_from_r_is_a_cohort(tmp_path):
    ((_, export),) = blocks("docs/from-r.md", "r")
    arguments = """
    M <- matrix(c(TRUE, FALSE, TRUE, NA, FALSE, TRUE), 3, dimnames = list(c("007", "b", "c"), c("TP53", "AMP.8q24")))
    sample.class <- c(c = "skin", b = "lung", `007` = "lung")
    alteration.class <- c(TP53 = "MUT", AMP.8q24 = "AMP")
    """
    (tmp_path / "export.R").write_text(arguments + export)
    subprocess.run(["Rscript", "export.R"], cwd=tmp_path, check=True)
    cohort = oncoweave.read_cohort(tmp_path / "cohort")
    assert cohort.gam.astype(float).fillna(-1).to_dict("list") == {"TP53": [1, 0, 1], "AMP.8q24": [-1, 0, 1]}
    assert cohort.samples["tumor_type"].to_dict() == {"007": "lung", "b": "lung", "c": "skin"}


def with_formulas(paths, folder, separators):
    """The files in which LibreOffice, told to evaluate formulas, finds one."""
    options = f"--infilter=CSV:{'/'.join(str(ord(each)) for each in separators)},34,76,1,,0,false,true,,,true,,true"
    line = ["soffice", f"-env:UserInstallation={folder.as_uri()}/profile", "--headless", options, "--convert-to", "ods"]
    subprocess.run([*line, "--outdir", folder, *paths], check=True, capture_output=True)
    sheets = {path.name: zipfile.ZipFile(folder / f"{path.stem}.ods").read("content.xml") for path in paths}
    assert all(b"<table:table-cell" in sheet for sheet in sheets.values())
    return [name for name, sheet in sheets.items() if b"table:formula=" in sheet]


@pytest.mark.parametrize("separators", ["\t", "\t,;"])
def test_no_name_becomes_a_formula(separators, tmp_path):
    table = pd.DataFrame(dict.fromkeys(FORMULAS, FORMULAS + NAMES))
    write_table(table, tmp_path / "ours.tsv")
    table.to_csv(tmp_path / "unguarded.tsv", sep="\t", index=False)
    assert with_formulas([tmp_path / "ours.tsv", tmp_path / "unguarded.tsv"], tmp_path, separators) == ["unguarded.tsv"]


def test_no_cell_of_the_demo_becomes_a_formula(demo_tables, tmp_path):
    assert with_formulas(list(demo_tables), tmp_path, "\t,;") == []
