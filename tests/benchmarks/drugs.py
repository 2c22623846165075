"""Drug associations beside statsmodels, the similarity tests, and ssGSEA beside gseapy."""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from oncoweave.core.formats.gene_sets import read_gene_sets
from oncoweave.core.formats.write import write_table
from oncoweave.core.workers import Workers
from oncoweave.drugs.association import associate_motifs
from oncoweave.drugs.family import Rules
from oncoweave.drugs.motifs import all_pairs
from oncoweave.drugs.ssgsea import ssgsea
from oncoweave.drugs.warm_up import warm_up
from tests.benchmarks.harness import command, data, header, row, seconds
from tests.drugs.support import SERIAL, gdsc_files, read_gdsc


def main():
    warm_up()
    for part in (associations, commands, screen, signatures):
        part()


def chosen_pairs(lines, largest=False):
    """200 pairs: drawn at random, or those with the most double-altered lines, which cost most."""
    motifs = all_pairs(lines.calls, lines.events.index, 4)
    keys = -(motifs.groups() == 2).sum(axis=1) if largest else np.random.default_rng(0).random(len(motifs))
    return motifs.select(np.isin(np.arange(len(motifs)), np.argsort(keys, kind="stable")[:200]))


def statsmodels_seconds():
    """For one test."""
    import statsmodels.formula.api as smf

    lines, outcomes = read_gdsc(data())
    motifs = chosen_pairs(lines)

    def loop():
        for at, group in enumerate(motifs.groups()):
            frame = outcomes.covariates.assign(double=(group == 2) * 1, response=outcomes.values[:, at])[group > 0]
            smf.ols("response ~ tumor_type + msi + medium + growth + double", frame).fit().pvalues["double"]

    with warnings.catch_warnings(action="ignore"):
        return seconds(loop) / len(motifs)


def associations():
    lines, outcomes = read_gdsc(data())
    motifs, theirs = chosen_pairs(lines), statsmodels_seconds()
    header("Pairs by 265 drugs, one thread", "statsmodels, ms per test", "oncoweave, µs per test", "Ratio")
    for name, some in (("200 at random", motifs), ("200 with most lines", chosen_pairs(lines, largest=True))):
        tests = associate_motifs(some, outcomes, Rules(), SERIAL).tested.sum()
        ours = seconds(lambda some=some: associate_motifs(some, outcomes, Rules(), SERIAL), 2) / tests
        row(name, theirs * 1e3, ours * 1e6, theirs / ours)


def _drugs(*options, env=None):
    files = gdsc_files(data())
    named = [
        each for name in ("response", "samples", "drug_info") for each in (f"--{name.replace('_', '-')}", files[name])
    ]
    return command("drugs", files["lines"], *named, *options, env=env)


def commands():
    lines, _ = read_gdsc(data())
    header("Whole command on GDSC", "Seconds", "MB")
    with tempfile.TemporaryDirectory() as folder:
        row("All single events", *_drugs())
        row("All single events, kernels not yet compiled", *_drugs(env={"NUMBA_CACHE_DIR": folder}))
        for name, largest in (("200 pairs at random", False), ("200 pairs with most lines", True)):
            write_table(chosen_pairs(lines, largest).labels, Path(folder, "pairs.tsv"))
            row(f"{name}, every analysis, 1,000 shuffles", *_drugs("--pairs", Path(folder, "pairs.tsv")))


def screen():
    row("All pairs", *_drugs("--all-pairs"))


def signatures(samples=10_000, genes=20_000, at_once=1000):
    import gseapy

    sets = read_gene_sets(data() / "tables/hallmark_v7.0.gmt")
    names = sorted({gene for members in sets.values() for gene in members})
    names = pd.Index(names + [f"G{at}" for at in range(genes - len(names))])
    rng = np.random.default_rng(0)
    values = np.empty((genes, samples))
    for gene, mean in enumerate(rng.normal(2, 2.5, genes)):
        values[gene] = (mean + rng.normal(size=samples)).clip(0)  # a fifth are tied at 0
    positions, workers = [names.get_indexer(members) for members in sets.values()], Workers()
    # gseapy turns the matrix into Python floats, so it gets a tenth of the samples; its time is linear in them.
    part = pd.DataFrame(values[:, :at_once], names).add_prefix("s")
    lists = {name: list(members) for name, members in sets.items()}
    theirs = seconds(lambda: gseapy.ssgsea(part, lists, min_size=1, threads=workers.threads))
    header(f"ssGSEA of 50 sets, {genes:,} genes", "gseapy, s", "oncoweave, s", "Ratio")
    for size in (at_once, samples):
        ours = seconds(lambda size=size: ssgsea(values[:, :size].T, positions, workers))
        row(f"{size:,} samples", theirs * size / at_once, ours, theirs * size / at_once / ours)
    with tempfile.TemporaryDirectory() as folder:
        write_table(part.round(4).reset_index(names="gene"), Path(folder, "x.tsv"))
        cost = command("signatures", Path(folder, "x.tsv"), "--gene-sets", data() / "tables/hallmark_v7.0.gmt")
    print(f"The whole command on a text file of {at_once:,} samples: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        globals()[name]()
