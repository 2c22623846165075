"""Who is in the cohort."""

import pytest

from oncoweave.core.errors import InputError
from tests.gam.files import MAF_HEADER, build, columns, entries, set_aside, stops, study, write


def names(result):
    return result.samples["sample"].tolist()


def test_silent_and_declared_samples_are_wild_type(tmp_path):
    result = build(write(tmp_path / "a.maf", "#sequenced_samples:~A~C", *stops("A TP53"), "B TP53 Silent p.A5A"))
    assert (names(result), columns(result)) == (["A", "B", "C"], {"TP53": "100"})
    assert result.samples["burden"].tolist() == [1, 0, 0]


def test_identifiers_are_text(tmp_path):
    result = build(write(tmp_path / "a.maf", *stops("007 TP53", "07 APC", "1E5 APC", "NA TP53")))
    assert (names(result), columns(result)) == (["007", "07", "1E5", "NA"], {"APC": "0110", "TP53": "1001"})


def test_concatenated_mafs_keep_the_samples_that_each_declares(tmp_path):
    first, second = stops("A TP53"), stops("C APC")
    lines = [
        "#version~2.4",
        "#sequenced_samples:~A~B",
        *first,
        "",
        "#version~2.4",
        "#sequenced_samples: C D E F",
        *second,
    ]
    assert columns(build(write(tmp_path / "a.maf", *lines))) == {"APC": "001000", "TP53": "100000"}


def test_case_lists_are_the_denominators(tmp_path):
    folder = study(
        tmp_path,
        {"sequenced": "A B", "cna": "B C", "cnaseq": "B"},
        mutations=stops("A TP53", "D TP53"),
        cna=["Hugo_Symbol A B C", "MYC 2 0 2"],
        clinical_sample=["SAMPLE_ID PATIENT_ID", *(f"{name} p{name}" for name in "ABCDE")],
    )
    result = build(folder)
    assert columns(result) == {"AMP.8q24": "-01", "TP53": "10-"}
    assert set_aside(result, "sample")["not in the study's case list"] == 2


def test_a_case_list_may_end_without_a_line_feed(tmp_path):
    folder = study(tmp_path, mutations=stops("S0 TP53"))
    (folder / "cases_sequenced.txt").write_text("stable_id: s_sequenced\ncase_list_ids: S0\tS1")
    assert columns(build(folder)) == {"TP53": "10"}


def test_an_old_study_counts_its_clinical_samples(tmp_path):
    clinical = ["#a b c", "#a b c", "#STRING STRING STRING", "#1 1 1", "SAMPLE_ID PATIENT_ID CANCER_TYPE"]
    clinical += ["A p Lung", "B q [Not~Available]", "C r NA"]
    patients = ["#a b", "#a b", "#STRING STRING", "#1 1", "PATIENT_ID SEX", "p Male", "q ?", "r Female"]
    result = build(study(tmp_path, mutations=stops("A TP53"), clinical_sample=clinical, clinical_patient=patients))
    assert columns(result) == {"TP53": "100"}
    assert result.samples[["tumor_type", "SEX"]].to_numpy().tolist() == [
        ["Lung", "Male"],
        ["luad", ""],
        ["luad", "Female"],
    ]


def test_a_sample_table_fixes_the_cohort(tmp_path):
    maf = write(tmp_path / "a.maf", *stops("A TP53", "X TP53"))
    result = build(maf, samples=write(tmp_path / "s.tsv", "sample tumor_type", "A lung", "B skin"))
    assert (names(result), columns(result), result.warnings) == (["A", "B"], {"TP53": "10"}, [])
    assert entries(result, "dropped", "sample")[["item", "reason"]].to_numpy().tolist() == [
        ["X", "not in the sample table"]
    ]


def test_a_table_of_a_larger_project_adds_no_false_wild_types(tmp_path):
    rows = ["A lung", "B lung", *(f"Z{at} skin" for at in range(30))]
    result = build(
        write(tmp_path / "a.maf", *stops("A TP53")), samples=write(tmp_path / "s.tsv", "sample cancer_type", *rows)
    )
    assert names(result) == ["A", "B"]


def test_one_tumor_per_patient_and_no_normals(tmp_path):
    maf = write(tmp_path / "a.maf", *stops(*(f"{name} TP53" for name in "ABCDE")))
    rows = ["A p Metastasis", "B p Primary", "C q Recurrence", "D q Metastasis", "E r Blood~Derived~Normal"]
    table = write(tmp_path / "s.tsv", "SAMPLE_ID PATIENT_ID SAMPLE_TYPE", *rows)
    assert names(build(maf, samples=table)) == ["B", "C"]
    assert names(build(maf, samples=table, all_samples=True)) == ["A", "B", "C", "D"]
    assert names(build(maf, samples=table, keep_normals=True)) == ["B", "C", "E"]
    assert names(build(maf, samples=table, where=["sample_type=metastasis"])) == ["A", "D"]


def test_tcga_codes_tell_primaries_normals_and_aliquots(tmp_path):
    barcodes = ["TCGA-AA-0001-06A", "TCGA-AA-0001-01B", "TCGA-AA-0001-01A", "TCGA-AA-0002-11A", "TCGA-AA-0003-06A"]
    maf = write(tmp_path / "a.maf", *stops(*(f"{name} TP53" for name in barcodes)))
    assert names(build(maf)) == ["TCGA-AA-0001-01A", "TCGA-AA-0003-06A"]
    assert len(names(build(maf, all_samples=True))) == 4


SPELLINGS = ["TCGA-AA-{}", "TCGA-AA-{}-01", "TCGA-AA-{}-01A-11D-A29I-10", "TCGA.AA.{}.01A", "tcga.aa.{}"]


@pytest.mark.parametrize("in_maf", SPELLINGS[:3])
@pytest.mark.parametrize("in_others", SPELLINGS)
def test_tcga_barcodes_join_at_the_level_that_both_have(tmp_path, in_maf, in_others):
    one, two = in_others.format("0001"), in_others.format("0002")
    maf = write(tmp_path / "a.maf", *stops(f"{in_maf.format('0001')} TP53", f"{in_maf.format('0002')} APC"))
    cna = write(tmp_path / "c.tsv", f"gene {two} TCGA-AA-0001-10 {one}", "MYC 2 2 0")
    result = build(maf, cna=cna, samples=write(tmp_path / "s.tsv", "sample tumor_type", f"{two} skin", f"{one} lung"))
    assert columns(result) == {"AMP.8q24": "01", "APC": "01", "TP53": "10"}
    assert result.samples["tumor_type"].tolist() == ["lung", "skin"]
    assert entries(result, "noted", "sample")["number"].tolist() == [2]


def test_a_primary_is_not_joined_to_a_metastasis(tmp_path):
    maf = write(tmp_path / "a.maf", *stops("TCGA-AA-0001-06 TP53", "TCGA-AA-0002-01 TP53"))
    cna = write(tmp_path / "c.tsv", "gene TCGA-AA-0001-01 TCGA-AA-0002-01", "MYC 2 2")
    assert columns(build(maf, cna=cna)) == {"AMP.8q24": "-1", "TP53": "11"}


def test_names_as_r_writes_them_are_joined(tmp_path):
    maf = write(tmp_path / "a.maf", *stops("1-a TP53", "P-2 APC"))
    result = build(maf, cna=write(tmp_path / "c.tsv", "X1.a P.2", "MYC 2 0"))
    assert (names(result), columns(result)["AMP.8q24"]) == (["1-a", "P-2"], "10")


@pytest.mark.parametrize(("option", "lines"), [("cna", ["gene X Y", "MYC 2 0"]), ("samples", ["sample stage", "X I"])])
def test_no_match_at_all_is_an_error(tmp_path, option, lines):
    with pytest.raises(InputError, match=r"other.tsv shares no sample with a.maf: it has 'X'.*against 'A'"):
        build(write(tmp_path / "a.maf", *stops("A TP53")), **{option: write(tmp_path / "other.tsv", *lines)})


def test_placeholders(tmp_path):
    with pytest.raises(InputError, match="cannot be told apart"):
        build(write(tmp_path / "a.maf", *stops("__UNKNOWN__ TP53", "TUMOR APC")))
    assert columns(build(write(tmp_path / "b.maf", *stops("A TP53", "TUMOR APC")))) == {"TP53": "1"}


def test_types_come_from_the_table_then_the_maf_and_else_are_warned_of(tmp_path):
    rows = [
        "A TP53 Nonsense_Mutation . Lung-Adeno d1 x",
        "B TP53 Nonsense_Mutation . Skin d2 y",
        "C APC Silent . Skin d2 y",
    ]
    maf = write(tmp_path / "a.maf", f"{MAF_HEADER} Project_Code Donor_ID site", *rows)
    assert build(maf).samples["tumor_type"].tolist() == ["Lung-Adeno", "Skin"]
    table = write(tmp_path / "s.tsv", "sample tumor_type grade", "A one high", "B ? low")
    assert build(maf, samples=table).samples["tumor_type"].tolist() == ["one", "Skin"]
    chosen = build(maf, samples=table, type_column="SITE", subtype_column="grade").samples
    assert chosen[["tumor_type", "subtype"]].to_numpy().tolist() == [["x", "high"], ["y", "low"]]
    with pytest.raises(InputError, match="no table has a column 'organ'"):
        build(maf, type_column="organ")
    assert "false pairs" in build(write(tmp_path / "b.maf", *stops("A TP53"))).warnings[0]
    lone = build(tmp_path / "b.maf", samples=write(tmp_path / "t.tsv", "sample tumor_type", "A ?", "B lung"))
    assert ("1 sample has no tumor type" in "".join(lone.assumptions), lone.warnings) == (True, [])


@pytest.mark.parametrize(
    ("where", "kept"),
    [(["age>=50"], "BC"), (["STAGE=I|III"], "AC"), (["stage!=I"], "BC"), (["age<60", "stage!=I"], "B")],
)
def test_subsets(tmp_path, where, kept):
    maf = write(tmp_path / "a.maf", *stops(*(f"{name} TP53" for name in "ABCD")))
    table = write(tmp_path / "s.tsv", "sample age stage", "A 9 I", "B 50 II", "C 70.5 III", "D NA NA")
    assert names(build(maf, samples=table, where=where)) == list(kept)


def test_studies_are_joined_with_their_own_patients_types_and_coverage(tmp_path):
    def one(name, **more):
        clinical = ["SAMPLE_ID PATIENT_ID CANCER_TYPE", f"{name}1 1 {name}", f"{name}2 2 {name}"]
        return study(tmp_path / name, mutations=stops(f"{name}1 TP53"), clinical_sample=clinical, **more)

    studies = one("a", cna=["Hugo_Symbol a1 a2", "MYC 0 2"]), one("b")
    result = build(*studies)
    assert columns(result) == {"AMP.8q24": "01--", "TP53": "1010"}
    assert result.samples["tumor_type"].tolist() == result.samples["study"].tolist() == ["a", "a", "b", "b"]
    assert build(*studies[::-1]).ledger.equals(result.ledger)


def test_a_folder_with_a_maf_for_each_tumor(tmp_path):
    for name in "ABC":
        write(tmp_path / f"{name}.maf", *stops(f"{name} TP53"))
    write(tmp_path / "clinical.tsv", "sample patient tumor_type", "A p lung", "B p lung", "C q lung", "D r lung")
    assert (names(result := build(tmp_path)), columns(result)) == (["A", "C", "D"], {"TP53": "110"})


def test_a_name_in_two_mafs_is_ambiguous(tmp_path):
    mafs = write(tmp_path / "a.maf", *stops("S1 TP53")), write(tmp_path / "b.maf", *stops("S1 APC"))
    with pytest.raises(InputError, match="--shared-names"):
        build(*mafs)
    assert columns(build(*mafs, shared_names="same")) == {"APC": "1", "TP53": "1"}
    apart = build(*mafs, shared_names="different")
    assert (names(apart), columns(apart)) == (["a:S1", "b:S1"], {"APC": "01", "TP53": "10"})


def test_a_type_has_one_spelling_and_a_totals_row_is_no_sample(tmp_path):
    table = write(tmp_path / "s.tsv", "sample tumor_type", "A lung.", "B Lung", "C Lung", "Total ?")
    assert (
        build(write(tmp_path / "a.maf", *stops("A TP53")), samples=table).samples["tumor_type"].tolist() == ["Lung"] * 3
    )


def test_duplicate_samples_in_a_table_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"line 3.*duplicate sample 'A'"):
        build(write(tmp_path / "a.maf", *stops("A TP53")), samples=write(tmp_path / "s.tsv", "sample x", "A 1", "A 2"))
