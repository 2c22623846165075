"""For each feature a small input, a usual one and one ten times that, with the time of a peer on it."""

import sys
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

import oncoweave
from oncoweave.core.formats.bundle import open_bundle
from oncoweave.core.formats.cohort_folder import write_cohort
from oncoweave.modules.classes.split import usable_events
from oncoweave.scoring.design import plan
from oncoweave.scoring.parameters import ScoreParameters
from tests.annotation.running import chromosome_20
from tests.benchmarks import annotation, passengers
from tests.benchmarks.drugs import statsmodels_seconds
from tests.benchmarks.gam import READ_CSV, write_maf
from tests.benchmarks.harness import data, program, seconds
from tests.benchmarks.modules import enlarged, with_igraph
from tests.benchmarks.scoring import baseline_milliseconds
from tests.drugs.support import gdsc_files
from tests.scoring.cohorts import cohort_of
from tests.simulation.exact import exact_tumor

# Samples, events, share of cells altered, tumor types, panels.
SHAPES = {
    "plain": (5_000, 300, 0.02, 20, 1),
    "1,000 tiny strata": (5_000, 300, 0.02, 1_000, 1),
    "one stratum": (5_000, 300, 0.02, 1, 1),
    "dense, 20% of cells": (5_000, 300, 0.2, 20, 1),
    "sparse, 0.2% of cells": (5_000, 300, 0.002, 20, 1),
    "30 panels": (5_000, 300, 0.02, 20, 30),
}


class Case(NamedTuple):
    command: str
    label: str
    arguments: list
    options: dict
    peer: Callable[[], float] | None = None


@cache
def cohorts(folder):
    pancan = data() / "cohorts/pancan"
    write_cohort(enlarged(oncoweave.read_cohort(pancan), 64_520), folder / "large")
    return {"502 tumors": data() / "cohorts/luad", "6,452 tumors": pancan, "64,520 tumors": folder / "large"}


def rewiring(path, permutations):
    design = plan(oncoweave.read_cohort(path), ScoreParameters())
    return baseline_milliseconds(design, trimmed=False, permutations=5) * permutations / 1000


def gam(folder):
    for rows in (36_000, 360_000, 3_600_000):
        path = write_maf(folder / f"{rows}.maf", rows)
        read = partial(program, sys.executable, "-c", READ_CSV, path)
        yield Case("gam", f"{rows:,} MAF rows", [path], {}, lambda read=read: read().seconds)
        path.unlink()


def score(folder):
    for label, path in cohorts(folder).items():
        yield Case("score", label, [path], {}, partial(rewiring, path, 10_000))


def modules(folder):
    for label, path in cohorts(folder).items():
        scored = oncoweave.score(path, permutations=1000)
        yield Case("modules", f"{scored.pairs['significant'].sum():,} pairs of {label}", [scored.folder], {})


def classes(folder):
    for label, path in cohorts(folder).items():
        calls = oncoweave.read_cohort(path).calls
        calls = calls[:, usable_events(calls, 0.01, 1)]
        peer = partial(seconds, partial(with_igraph, calls[calls.any(axis=1)]))
        yield Case("classes", label, [path], {}, peer if len(calls) < 10_000 else None)


def drugs(folder):
    """GDSC's drugs, or noisy copies of them."""
    files, random = gdsc_files(data()), np.random.default_rng(0)
    response, each = pd.read_csv(files["response"], index_col=0), statsmodels_seconds()
    for count in (26, 265, 2650):
        values = response.iloc[:, np.arange(count) % response.shape[1]]
        values = values + random.normal(size=values.shape) * (np.arange(count) >= response.shape[1])
        path = folder / f"{count}.csv"
        values.set_axis([f"Drug_{at}_IC50" for at in range(count)], axis=1).round(6).to_csv(path)

        def peer(path=path):
            return each * len(
                oncoweave.associate_drugs(files["lines"], response=path, max_rows=10**7).drug_single_events
            )

        yield Case("drugs", f"{count:,} drugs", [files["lines"]], {"response": path}, peer)


def simulate(folder):
    process, random = {"advantage": 0.004, "driver_rate": 1e-3, "final_size": 1e6}, np.random.default_rng(0)
    each = seconds(lambda: [exact_tumor(random, **process) for _ in range(20)]) / 20
    for tumors in (100, 1000, 10_000):
        yield Case("simulate", f"{tumors:,} tumors", [], {"tumors": tumors, **process}, partial(float, each * tumors))


def annotate(folder):
    bundle = oncoweave.build_reference(**chromosome_20(data(), tracks=False), out=folder / "chr20").folder
    for size in (50_000, 500_000, 5_000_000):
        path = annotation.write_vcf(folder / f"{size}.vcf", open_bundle(bundle), size, 3)
        peer = partial(annotation.bcftools_seconds, folder, path)
        yield Case("annotate", f"{size:,} variants", [path], {"reference": bundle}, peer)


def passenger_analysis(folder):
    passengers.write_reference(folder)
    for count in (10_000, 100_000, 1_000_000):
        passengers.write_mutations(folder, count)
        yield Case("passengers", f"{count:,} mutations", [folder / f"{count}.maf"], {"reference": folder / "bundle"})


def run(folder):
    for label, path in cohorts(folder).items():
        yield Case("run", label, [path], {"permutations": 1000})


def shapes(folder):
    for label, (samples, events, share, types, panels) in SHAPES.items():
        random = np.random.default_rng(0)
        rates = np.minimum(0.9, share * random.lognormal(-0.5, 1, events))
        calls = (random.random((samples, events)) < rates).astype(np.int8)
        covered = random.random((panels, events)) < (0.7 if panels > 1 else 1)
        calls[~covered[random.integers(panels, size=samples)]] = -1
        write_cohort(cohort_of(calls, tumor_type=random.integers(types, size=samples)), path := folder / label)
        yield Case("score", label, [path], {"permutations": 2000}, partial(rewiring, path, 2000))
        yield Case("classes", label, [path], {})


FEATURES = {
    each.__name__: each
    for each in (gam, score, modules, classes, drugs, simulate, annotate, passenger_analysis, run, shapes)
}
