"""Runs the steps in process, and makes screens with a known truth."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from oncoweave.core.formats.write import read_written
from oncoweave.core.job import Job, Source
from oncoweave.core.ledger import Ledger
from oncoweave.core.workers import Workers
from oncoweave.drugs.drugs import run as drugs_step
from oncoweave.drugs.family import Outcomes
from oncoweave.drugs.inputs.covariates import choose_covariates
from oncoweave.drugs.inputs.identifiers import LineIndex
from oncoweave.drugs.inputs.lines import read_lines
from oncoweave.drugs.inputs.response import read_response
from oncoweave.drugs.motifs import Motifs
from oncoweave.drugs.signatures import run as signatures_step
from oncoweave.drugs.steps import DRUGS, SIGNATURES

SERIAL = Workers(threads=1)


class Finished:
    def __init__(self, job):
        self.job, self.findings, self.ledger = job, job.findings, pd.DataFrame(job.ledger.entries)

    def __getattr__(self, name):
        return read_written(self.job.out / f"{name}.tsv", self.job.column_types[f"{name}.tsv"])

    def items(self, action, kind):
        return sorted(self.ledger.query("action == @action and kind == @kind and item != ''")["item"])

    def files(self):
        return {path.name: path.read_bytes() for path in self.job.out.iterdir()}


def _run(step, function, folder, threads, options):
    names = {each.name for each in step.inputs}
    inputs = {name: [Source(path)] for name, path in options.items() if name in names and path}
    parameters = step.parse({name: value for name, value in options.items() if name not in names})
    job = Job(parameters, inputs, Path(tempfile.mkdtemp(dir=folder)), Workers(threads))
    function(job)
    return Finished(job)


def run_drugs(folder, threads=1, **options):
    return _run(DRUGS, drugs_step, folder, threads, options)


def run_signatures(folder, threads=1, **options):
    return _run(SIGNATURES, signatures_step, folder, threads, options)


def write(path, content, **options):
    path.parent.mkdir(exist_ok=True)
    if isinstance(content, str):
        path.write_text(content)
    else:
        content.to_csv(path, **{"sep": "," if ".csv" in path.name else "\t", **options})
    return path


def gdsc_files(data):
    folder = data / "studies/gdsc"
    return {
        "lines": folder / "genomic_features_v17.csv.gz",
        "response": folder / "IC50_v17.csv.gz",
        "samples": folder / "cosmic_info.csv.gz",
        "drug_info": folder / "screened_compounds_rel_8.4.csv",
    }


def read_gdsc(data):
    files, ledger = gdsc_files(data), Ledger()
    lines = read_lines(files["lines"], [files["samples"]], SERIAL, ledger)
    screen, _ = read_response(files["response"], LineIndex(lines.samples), "auto", SERIAL, ledger)
    covariates = choose_covariates(lines.samples, (), ledger)
    return lines, Outcomes(screen.values, screen.drugs, covariates, lines.samples["tumor_type"])


def shuffled_within(types, rng):
    """Positions that move lines only within their type."""
    codes = pd.factorize(types)[0]
    moves = np.empty(len(codes), np.intp)
    moves[np.argsort(codes, kind="stable")] = np.lexsort((rng.random(len(codes)), codes))
    return moves


def motifs_from(calls, pairs):
    pairs = np.asarray(pairs, np.int64)
    return Motifs(pd.DataFrame(pairs.astype(str), columns=["event_1", "event_2"]), np.asarray(calls, np.int8), pairs)


def small_screen(seed=0, lines=160, drugs=14):
    """Features as GDSC writes them, and ln IC50. Drug 1 needs KRAS and STK11 together; drug 2 follows KRAS alone."""
    rng = np.random.default_rng(seed)
    index = pd.Index(np.arange(lines) + 900_001, name="COSMIC_ID")
    events = ["KRAS_mut", "STK11_mut", "MLL2_mut", "gain_cnaPANCAN124_(EGFR)", "loss_cnaPANCAN144_(BNC2,CDKN2A)"]
    features = pd.DataFrame((rng.random((lines, len(events))) < 0.4).astype(int), index, events)
    features.insert(0, "TISSUE_FACTOR", rng.choice(["lung", "skin", "bone"], lines))
    features.insert(1, "MSI_FACTOR", (rng.random(lines) < 0.2).astype(int))
    response = pd.DataFrame(rng.normal(size=(lines, drugs)), index, [f"Drug_{at + 1}_IC50" for at in range(drugs)])
    response["Drug_1_IC50"] -= 3 * features["KRAS_mut"] * features["STK11_mut"]
    response["Drug_2_IC50"] += 3 * features["KRAS_mut"]
    return features, response.round(4).mask(rng.random(response.shape) < 0.05)
