"""The same screen, in each form that people bring it, gives the same tests."""

import numpy as np
import pandas as pd
import pytest

from oncoweave.core.errors import InputError
from oncoweave.drugs.inputs.identifiers import LineIndex
from tests.drugs import plain
from tests.drugs.support import run_drugs, small_screen, write

FEATURES, RESPONSE = small_screen()
NAMES = pd.Series([f"NCI-H{at}" for at in range(len(FEATURES))], FEATURES.index)
MODELS = pd.Series([f"ACH-{at:06}" for at in range(len(FEATURES))], FEATURES.index)
LONG = RESPONSE.rename(columns=lambda name: name.split("_")[1]).melt(ignore_index=False).dropna().reset_index()
LONG = LONG.set_axis(["COSMIC_ID", "DRUG_ID", "LN_IC50"], axis=1)
MODEL_TABLE = pd.DataFrame(
    {"ModelID": MODELS, "CellLineName": NAMES, "OncotreeLineage": FEATURES.TISSUE_FACTOR, "COSMICID": NAMES.index * 1.0}
).set_index("ModelID")


def run(folder, lines=FEATURES, response=RESPONSE, pairs="KRAS\tSTK11\nAMP.EGFR\tDEL.CDKN2A\n", **options):
    options = {"lines": lines, "response": response, "pairs": pairs, "permutations": 0, **options}
    for name, value in options.items():
        if isinstance(value, pd.DataFrame):
            options[name] = write(folder / f"{name}.csv", value, index=not isinstance(value.index, pd.RangeIndex))
        elif isinstance(value, str) and "\n" in value:
            options[name] = write(folder / f"{name}.tsv", value)
    return run_drugs(folder, **options)


def numbers(result):
    return result.drug_associations[["n_double", "n_single", "effect", "p_value", "interaction_p_value"]]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return numbers(run(tmp_path_factory.mktemp("clean")))


def as_gdscs_website():
    rows = FEATURES.iloc[:, 2:].melt(var_name="name", value_name="IS Mutated", ignore_index=False).reset_index()
    parts = rows.pop("name").str.extract(r"^(?:(gain|loss)_)?(.+?)(?:_\((.*)\))?$")
    return rows.assign(**{"Recurrent Gain Loss": parts[0], "Genetic Feature": parts[1], "Genes in Segment": parts[2]})


WORDS = FEATURES.iloc[:, :2].set_axis(["Tissue", "MMR"], axis=1).replace({"MMR": {0: "MSI-L", 1: "MSI-H"}})
FORMS = {
    "lines in columns": {"response": RESPONSE.T.rename_axis("drug")},
    "as R names columns": {"response": RESPONSE.T.add_prefix("X")},
    "GDSC's fitted curves": {"response": LONG.assign(DATASET="GDSC2", CELL_LINE_NAME="x", AUC=0.5, RMSE=0.1)},
    "GDSC's website": {
        "lines": as_gdscs_website(),
        "response": LONG.set_axis(["Cosmic ID", "Drug ID", "IC50"], axis=1).assign(AUC=0.5),
        "samples": WORDS,
    },
    "repeats": {"response": pd.concat([LONG.assign(LN_IC50=LONG.LN_IC50 + by) for by in (1, -1)], ignore_index=True)},
    "a drug in two spellings": {"response": LONG.assign(DRUG_ID=np.where(LONG.index % 3, "d", "D") + LONG.DRUG_ID)},
    "lines that failed STR profiling": {
        "response": pd.concat(
            [LONG.assign(passed_str_profiling=True), LONG[::2].assign(passed_str_profiling=False, LN_IC50=9)]
        ).reset_index(drop=True)
    },
    "DepMap's headings in words": {
        "lines": FEATURES.iloc[:, 2:],
        "samples": pd.DataFrame(
            {"Oncotree Lineage": FEATURES.TISSUE_FACTOR, "MSI Score": 3 + 30 * FEATURES.MSI_FACTOR}
        ),
    },
    "concentrations": {"response": np.exp(RESPONSE), "measure": "ic50"},
    "DepMap's copy of GDSC": {
        "response": LONG.iloc[:, :2].assign(IC50_PUBLISHED=np.exp(LONG.LN_IC50), auc=1, ARXSPAN_ID="")
    },
    "names": {"response": RESPONSE.set_axis(NAMES.str.replace("-", "").str.lower()), "samples": MODEL_TABLE},
    "PRISM's curves": {
        "response": pd.DataFrame(
            {
                "broad_id": "BRD-K" + LONG.DRUG_ID,
                "depmap_id": LONG.COSMIC_ID.map(MODELS),
                "auc": LONG.LN_IC50,
                "ic50": 1,
            }
        ),
        "samples": MODEL_TABLE,
    },
    "covariates apart": {"lines": FEATURES.iloc[:, 2:].rename_axis("sample"), "samples": WORDS},
    "tissues spelled loosely": {
        "lines": FEATURES.assign(TISSUE_FACTOR=WORDS.Tissue.mask(WORDS.index % 5 == 0, WORDS.Tissue.str.upper() + "."))
    },
    "pairs with a header": {"pairs": "Gene A,Gene B\nKRAS_mut,MUT.STK11\ngain_cnaPANCAN124,cnaPANCAN144\n"},
    "pairs with spaces, one twice": {"pairs": "KRAS STK11\nkras stk11x\nAMP.EGFR DEL.CDKN2A\nSTK11 KRAS\n"},
    "scored pairs": {
        "pairs": "event_1\tevent_2\tdirection\tsignificant\nKRAS\tSTK11\tCO\tTRUE\nKRAS\tKMT2D\tME\tTRUE\n"
        "AMP.EGFR\tDEL.CDKN2A\tCO\tTRUE\nSTK11\tKMT2D\tCO\tFALSE\n"
    },
}


@pytest.mark.parametrize("options", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_tests(tmp_path, clean, options):
    pd.testing.assert_frame_equal(numbers(run(tmp_path, **options)), clean, rtol=1e-9)


def test_gdscs_workbook_of_lines(tmp_path, clean):
    headings = ["COSMIC identifier", "GDSC\nTissue descriptor 1", "Microsatellite \ninstability Status (MSI)"]
    details = WORDS.replace("MSI-L", "MSS/MSI-L").reset_index().set_axis(headings, axis=1)
    with pd.ExcelWriter(tmp_path / "Cell_Lines_Details.xlsx") as workbook:
        details.to_excel(workbook, sheet_name="Cell line details", index=False)
        NAMES.to_excel(workbook, sheet_name="COSMIC tissue classification")
    found = run(tmp_path, lines=FEATURES.iloc[:, 2:], samples=tmp_path / "Cell_Lines_Details.xlsx")
    pd.testing.assert_frame_equal(numbers(found), clean, rtol=1e-9)


@pytest.mark.parametrize("copy_number", ["OmicsAbsoluteCNGene", "OmicsCNGene"])
def test_a_folder_of_depmaps_files(tmp_path, clean, copy_number):
    folder, calls = tmp_path / "depmap", FEATURES.set_axis(MODELS.to_numpy())
    write(folder / "Model.csv", MODEL_TABLE)
    write(folder / "OmicsSignatures.csv", pd.DataFrame({"MSIScore": 2.5 + 40 * calls.MSI_FACTOR}))
    half = np.arange(len(calls)) % 2
    hotspots = pd.DataFrame({"KRAS (3845)": 2 * calls.KRAS_mut, "STK11 (6794)": calls.STK11_mut * half})
    write(folder / "OmicsSomaticMutationsMatrixHotspot.csv", hotspots)
    damaging = pd.DataFrame({"ModelID": calls.index, "STK11 (6794)": calls.STK11_mut.to_numpy() * (1 - half)})
    profiles = [damaging.assign(IsDefaultEntryForModel=flag) for flag in ("No", "Yes")]
    profiles[0]["STK11 (6794)"] = 1
    write(folder / "OmicsSomaticMutationsMatrixDamaging.csv", pd.concat(profiles, ignore_index=True))
    ratio = pd.DataFrame({"EGFR (1956)": 1 + 4 * calls.iloc[:, 5], "CDKN2A (1029)": 0.6 - 0.55 * calls.iloc[:, 6]})
    ratio[["A1BG (1)", "A2M (2)", "NAT1 (9)"]] = 1
    write(folder / f"{copy_number}.csv", 3 * ratio if "Absolute" in copy_number else np.log2(ratio + 1))
    pd.testing.assert_frame_equal(numbers(run(tmp_path, lines=folder)), clean, rtol=1e-9)


def depmaps_mutation_list(default="IsDefaultEntryForModel", yes="Yes", no="No"):
    """Every model has a passenger in KRAS, and a hotspot in a profile that is not its default."""
    rows = []
    for model, kras, stk11 in zip(MODELS, FEATURES.KRAS_mut, FEATURES.STK11_mut, strict=True):
        rows += [(model, yes, "KRAS", False, False), (model, no, "KRAS", True, False)]
        rows += [(model, yes, "KRAS", True, None)] * kras + [(model, yes, "STK11", False, True)] * 2 * stk11
    table = pd.DataFrame(rows, columns=["ModelID", default, "HugoSymbol", "Hotspot", "LikelyLoF"])
    return table.assign(VariantInfo="missense_variant", CivicDescription='A "long" text,\nin two lines')


@pytest.mark.parametrize("marks", [(), ("is_default_entry", True, False)])
def test_depmaps_list_of_mutations(tmp_path, marks):
    options = {"pairs": "KRAS\tSTK11\n", "covariates": ["tumor_type"]}
    expected = numbers(run(tmp_path, **options))
    file = write(tmp_path / "depmap/OmicsSomaticMutations.csv", depmaps_mutation_list(*marks))
    pd.testing.assert_frame_equal(numbers(run(tmp_path, file, samples=MODEL_TABLE, **options)), expected, rtol=1e-9)
    write(file.parent / "Model.csv", MODEL_TABLE)
    half = pd.DataFrame({"STK11 (6794)": 1, "KRAS (3845)": 0}, MODELS.to_numpy())
    write(file.parent / "OmicsSomaticMutationsMatrixDamaging.csv", half)
    pd.testing.assert_frame_equal(numbers(run(tmp_path, file.parent, **options)), expected, rtol=1e-9)
    file.unlink()
    assert "Damaging.csv alone" in run(tmp_path, file.parent, **options).job.ledger.sentences("warning")[0]


def test_a_depmap_matrix_may_end_in_genes_without_symbols(tmp_path):
    genes = pd.DataFrame(1.0, MODELS.to_numpy(), [f"G{at} ({at})" for at in range(60)])
    genes["EGFR (1956)"] = 1.0 + 4 * FEATURES.iloc[:, 5].to_numpy()
    genes[[f"ENSG{at:011}_PAR_Y" for at in range(30)]] = np.nan
    result = run(tmp_path, write(tmp_path / "OmicsCNGeneWGS.csv", genes), samples=MODEL_TABLE)
    assert set(result.drug_single_events["event"]) == {"AMP.EGFR"}


def test_what_is_not_used_is_listed(tmp_path):
    response = pd.concat([RESPONSE[2:], RESPONSE[:1].set_axis(pd.Index([5], name="COSMIC_ID"))])
    pairs = "KRAS\tSTK11\nKRAS\tTTN\nDEL.BNC2\tDEL.CDKN2A\n"
    result = run(tmp_path, lines=FEATURES.assign(MSI_FACTOR=0), response=response, pairs=pairs)
    assert result.items("dropped", "line") == ["5", "900001", "900002"]
    assert result.items("dropped", "covariate") == ["growth", "medium", "msi"]
    assert result.items("dropped", "event") == ["TTN"]
    assert result.items("untested", "pair") == ["DEL.BNC2 + DEL.CDKN2A", "KRAS + TTN"]
    assert (
        "Tumor types are not in the model"
        in run(tmp_path, lines=FEATURES.iloc[:, 2:]).job.ledger.sentences("warning")[0]
    )


def test_named_covariates_and_one_tumor_type(tmp_path):
    rng = np.random.default_rng(0)
    samples = pd.DataFrame({"doubling": rng.normal(40, 9, 160), "batch": rng.integers(3, size=160)}, FEATURES.index)
    file = write(tmp_path / "samples.csv", samples, sep=";", decimal=",")
    result = run(tmp_path, samples=file, covariates=["Doubling", "batch"], tumor_type="LUNG")
    frame = samples.assign(both=FEATURES.KRAS_mut * FEATURES.STK11_mut, response=RESPONSE.Drug_1_IC50)
    frame = frame[(FEATURES.KRAS_mut + FEATURES.STK11_mut > 0) & (FEATURES.TISSUE_FACTOR == "lung")].dropna()
    expected = plain.statsmodels_fit(frame, ["doubling", "batch"], ["both"])
    np.testing.assert_allclose(numbers(result).iloc[0, 2:4], expected[:2], rtol=1e-8)
    by_type = run(tmp_path).drug_associations_by_type.query("tumor_type == 'lung'")
    np.testing.assert_allclose(by_type["p_value"], numbers(run(tmp_path, tumor_type="lung"))["p_value"], rtol=1e-8)


def test_screens_stay_apart_and_drugs_are_described(tmp_path):
    response = pd.concat([LONG.assign(DATASET="GDSC1"), LONG[LONG.DRUG_ID == "1"].assign(DATASET="GDSC2")])
    info = "DRUG_ID\tDRUG_NAME\tTARGET\n1\tErlotinib\tEGFR\n"
    table = run(tmp_path, response=response.reset_index(drop=True), drug_info=info).drug_associations
    assert table.loc[:1, ["drug", "drug_name", "target"]].to_numpy().tolist() == [
        ["1 (GDSC1)", "Erlotinib", "EGFR"],
        ["1 (GDSC2)", "Erlotinib", "EGFR"],
    ]


def test_users_calls_replace_the_thresholds(tmp_path):
    own = run(tmp_path, permutations=50)
    thresholds = own.drug_thresholds.set_index("drug")["threshold"][RESPONSE.columns]
    calls = RESPONSE.lt(thresholds).replace({True: "S", False: "R"}).mask(RESPONSE.isna())
    assert run(tmp_path, permutations=50, calls=calls).drug_similarity.equals(own.drug_similarity)
    assert not run(tmp_path, permutations=50, calls=RESPONSE > 0).drug_similarity.equals(own.drug_similarity)


def test_names_that_differ_only_in_punctuation_are_not_confused():
    index = LineIndex(pd.DataFrame({"cell_line_name": ["KMH-2", "KM-H2", "T-T", "697"]}, ["1", "2", "007", "4"]))
    assert index.locate(["KM-H2", "kmh2", "TT", "T-T", "X697", "7", "1.0"]).tolist() == [1, -1, -1, 2, 3, -1, 0]


def test_the_same_bytes_for_any_threads_and_order(tmp_path):
    first = run(tmp_path, response=LONG, permutations=50, all_pairs=True).files()
    lines, response = FEATURES.iloc[::-1, ::-1], LONG.sample(frac=1, random_state=0, ignore_index=True)
    pairs = "AMP.EGFR\tDEL.CDKN2A\nKRAS\tSTK11\n"
    assert run(tmp_path, lines, response, pairs, permutations=50, all_pairs=True, threads=3).files() == first


@pytest.mark.parametrize(
    ("options", "finding"),
    [
        ({"pairs": None}, "give pairs, or all_pairs"),
        ({"pairs": "event_1\tevent_2\tsignificant\nKRAS\tSTK11\tFALSE\n"}, "none is both significant"),
        ({"pairs": "event_1\tevent_2\n"}, "none is both significant"),
        ({"pairs": "A\tB\n"}, "Of 1 co-occurring pair, 0 can be matched"),
        ({"lines": FEATURES[:1]}, "0 can be tested"),
        ({"lines": FEATURES.assign(KRAS_mut=1, STK11_mut=1)}, "1 can be tested"),
        ({"response": RESPONSE.iloc[:, :1]}, "similarity of responses was not tested"),
        ({"all_pairs": True, "min_samples": 100}, "0 pairs of events"),
    ],
)
def test_an_empty_analysis_says_why(tmp_path, options, finding):
    info = "drug\ttarget\n1\tEGFR\n"
    assert finding in " ".join(run(tmp_path, **{"permutations": 20, "drug_info": info, **options}).findings)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"response": np.exp(2 * RESPONSE)}, "may be concentrations"),
        ({"measure": "ic50"}, "negative values"),
        ({"response": RESPONSE.set_axis(NAMES)}, "names none of the cell lines"),
        ({"response": pd.concat([RESPONSE, RESPONSE[:1]])}, "line 162, column 'COSMIC_ID': duplicate line '900001'"),
        ({"response": RESPONSE.assign(Drug_3_IC50=">10")}, "line 2, column 'Drug_3_IC50': '>10' is not a number"),
        ({"response": LONG.rename(columns={"LN_IC50": "pIC50"})}, "no column 'ln_ic50'"),
        ({"lines": FEATURES.assign(KRAS_mut=2)}, "line 2, column 'KRAS_mut': '2' is not 0, 1"),
        ({"lines": FEATURES.assign(MSI_FACTOR="maybe")}, "'maybe' is no MSI status"),
        ({"samples": "line\ttumor_type\nHeLa\tcervix\n"}, "none of 'HeLa' is one of the lines"),
        ({"lines": depmaps_mutation_list(yes="maybe")}, "line 2, column 'IsDefaultEntryForModel': 'maybe' is neither"),
        ({"lines": depmaps_mutation_list().drop(columns="Hotspot")}, "no column 'Hotspot'"),
        ({"lines": "IsDefaultEntryForModel\tKRAS (3845)\nYes\t1\n"}, "no column 'ModelID'"),
        ({"modules": "module\tevents\nm\tKRAS,STK11\nn\t\n"}, "line 3, column 'events': the module has no events"),
        ({"covariates": ["age"]}, "the lines have no 'age'"),
        ({"samples": NAMES.to_frame("note"), "covariates": ["note"]}, "neither a few levels nor numbers"),
        ({"tumor_type": "liver"}, "'bone', 'lung', 'skin'"),
        ({"pairs": "KRAS\tSTK11\nKRAS\tKRAS\n"}, "line 2: an event is paired with itself"),
        ({"pairs": "KRAS\nSTK11\n"}, "two events on each line"),
        ({"drug_info": "drug\ttarget\naspirin\tCOX\n"}, "none of the drugs"),
        ({"modules": "module\tevents\nm\tKRAS,STK11\n", "pairs": None}, "To divide modules"),
    ],
)
def test_bad_input_is_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        run(tmp_path, **options)
