import subprocess

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.hazard_regression import PHReg

import oncoweave
from oncoweave.core.cancer_genes import cancer_genes
from tests.annotation.running import build, chromosome_20

SAMPLE = "Tumor_Sample_Barcode"
STEP = 500  # bases with one generated conservation score


@pytest.fixture(scope="module")
def conservation():
    return np.random.default_rng(0).normal(0, 2, 63_025_520 // STEP).round(2)


@pytest.fixture(scope="module")
def chr20(data, tmp_path_factory, conservation):
    folder = tmp_path_factory.mktemp("chr20")
    starts = np.arange(len(conservation)) * STEP
    track = pd.DataFrame({"chromosome": "20", "start": starts, "end": starts + STEP, "value": conservation})
    track.to_csv(folder / "generated.bedgraph", sep="\t", header=False, index=False)
    build(folder / "bundle", **chromosome_20(data), conservation=folder / "generated.bedgraph")
    return oncoweave.analyze_passengers(
        data / "variants" / "13cohorts.chr20.maf.gz",
        folder / "bundle",
        samples=data / "variants" / "pcawg_clinical.tsv",
        signatures=data / "tables" / "COSMIC_v3.4_SBS_GRCh37.txt",
        gene_sets=data / "tables" / "hallmark_v7.0.gmt",
        compare="uniform",
        threads=1,
        out=folder / "out",
    )


def test_chromosome_20_runs_and_says_what_it_is_too_small_for(chr20):
    variance = chr20.additive_variance
    assert variance["cohort"].nunique() == 14
    assert variance.select_dtypes(float).isna().all(axis=None)
    assert variance["note"].str.contains("recurrent sites, of 50 needed").all()
    assert any("too small for additive variance" in finding for finding in chr20.findings)
    assert chr20.weak_drivers.empty
    assert len(chr20.passenger_samples) == 451
    states = chr20.passenger_analyses.set_index("analysis")
    assert "--expression" in states.loc["target expression", "reason"]
    ran = ["impact distribution", "impact against burden", "motif gain and loss", "spectra", "signatures", "survival"]
    assert (states.loc[ran, "status"] == "run").all()


@pytest.fixture(scope="module")
def patients(data, chr20, conservation):
    """The Cox model's data, worked out from the input files alone."""
    rows = pd.read_csv(data / "variants" / "13cohorts.chr20.maf.gz", sep="\t").query("Variant_Type == 'SNP'")
    annotated = chr20.variants
    altering = annotated["Variant_Classification"].str.contains("Missense|Nonsense|Nonstop|Splice_Site|Start_Site")
    drivers = annotated[altering & annotated["Hugo_Symbol"].isin(cancer_genes().index)].set_index(
        [SAMPLE, "Start_Position"]
    )
    rows = rows[~rows.set_index([SAMPLE, "Start_Position"]).index.isin(drivers.index)]
    rows = rows[rows[SAMPLE].isin(chr20.passenger_samples["sample"])]
    rows["score"] = conservation[(rows["Start_Position"] - 1) // STEP]
    means = rows.groupby([SAMPLE, "Project_Code"], as_index=False)["score"].mean()
    known = means.merge(pd.read_csv(data / "variants" / "pcawg_clinical.tsv", sep="\t"))
    known["time"] = known["donor_survival_time"].fillna(known["donor_interval_of_last_followup"])
    known["dead"] = known["donor_vital_status"].map({"alive": 0, "deceased": 1})
    known = known.rename(columns={"Project_Code": "cohort", "donor_age_at_diagnosis": "age"})
    known = known[["cohort", "time", "dead", "score", "age"]].dropna()
    return known[known.groupby("cohort")["dead"].transform("sum") >= 10]


def assert_same_models(chr20, patients, fit):
    assert set(chr20.survival["cohort"]) == set(patients["cohort"]) >= {"CNS-Medullo", "Lymph-CLL"}
    for cohort, rows in patients.groupby("cohort"):
        ours, theirs = (
            chr20.survival.query("cohort == @cohort")[["coefficient", "standard_error", "p_value"]],
            fit(rows),
        )
        print(cohort, len(rows), "largest difference:", np.abs(ours.to_numpy() - theirs).max())
        assert ours.to_numpy() == pytest.approx(theirs, abs=1e-6)


def test_cox_model_equals_statsmodels(chr20, patients):
    def fit(rows):
        found = PHReg(rows["time"], rows[["score", "age"]], rows["dead"], ties="efron").fit()
        return np.column_stack([found.params, found.bse, found.pvalues])

    assert_same_models(chr20, patients, fit)


@pytest.mark.validation
def test_cox_model_equals_r(chr20, patients):
    """Needs R with its survival package."""
    script = (
        "library(survival); d <- read.csv(file('stdin')); fit <- coxph(Surv(time, dead) ~ score + age, d);"
        "cat(format(t(summary(fit)$coefficients[, c(1, 3, 5)]), digits = 15))"
    )

    def fit(rows):
        done = subprocess.run(
            ["Rscript", "-e", script], input=rows.to_csv(), text=True, capture_output=True, check=True
        )
        return np.array(done.stdout.split(), float).reshape(2, 3)

    assert_same_models(chr20, patients, fit)


def against_shifted_twins(rows, folder):
    """Only chromosome 20 is at hand, so these twins move within 50 kb without regard to context."""
    shifts = np.random.default_rng(0).integers(-50_000, 50_000, len(rows))
    folder.mkdir(exist_ok=True)
    rows.to_csv(folder / "tumors.maf", sep="\t", index=False)
    rows.assign(Start_Position=(rows["Start_Position"] + shifts).abs() + 1).to_csv(
        folder / "twins.maf", sep="\t", index=False
    )
    return oncoweave.analyze_passengers(folder / "tumors.maf", null=folder / "twins.maf", threads=1, out=folder / "out")


def test_myeloid_samples_are_reduced_to_27_donors(data, tmp_path):
    rows = pd.read_csv(data / "variants" / "Myeloid-MPN.wgs.maf.gz", sep="\t", dtype={"Chromosome": str})
    kept = against_shifted_twins(rows, tmp_path / "named").passenger_samples
    assert (rows[SAMPLE].nunique(), len(kept), kept["donor"].nunique()) == (51, 27, 27)
    unnamed = against_shifted_twins(rows.drop(columns="Donor_ID"), tmp_path / "unnamed")
    # Shared sites give away every donor but one, whose two samples have only three in common.
    assert len(unnamed.passenger_samples) == 28
    assert set(unnamed.passenger_samples["sample"]) > set(kept["sample"])


@pytest.mark.validation
def test_immunoglobulin_sites_do_not_count_as_selection(data, tmp_path):
    rows = pd.read_csv(data / "variants" / "Lymph-CLL.wgs.maf.gz", sep="\t", dtype={"Chromosome": str})
    masked = against_shifted_twins(rows, tmp_path / "masked")
    # Under other names, the chromosomes escape the mask.
    unmasked = against_shifted_twins(
        rows.assign(Chromosome=rows["Chromosome"].replace({"2": "102", "14": "114", "22": "122"})),
        tmp_path / "unmasked",
    )
    figures = []
    for result in (masked, unmasked):
        sites = result.site_effects
        first = result.additive_variance.query("component == 'passengers'").iloc[0]
        loci = {"14": (106.0e6, 107.35e6), "2": (89.1e6, 90.3e6), "22": (22.3e6, 23.3e6)}
        inside = sum(
            (sites["chromosome"].isin([name, f"1{name:0>2}"]) & sites["position"].between(*span)).sum()
            for name, span in loci.items()
        )
        figures.append((inside, first["n_sites"], first["variance_explained"]))
    print(figures)
    assert figures[0][0] == 0 < figures[1][0]
    assert figures[1][1] - figures[0][1] >= 477  # the recurrent sites of these loci in the tumors alone
    assert figures[0][2] < figures[1][2] / 2
    assert masked.ledger.query("reason.str.contains('immunoglobulin')")["number"].item() > 3000
