"""A whole-genome cohort on the synthetic genome: neutral mutations, a few drivers, and planted weak drivers."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.formats.write import write_table
from oncoweave.core.random import stream
from oncoweave.workflow.demo.genome import Genome, write_genome

RUN = "genomes"
TUMORS, MUTATIONS = 90, 260
WITH_DRIVER = 0.25
CARRIED = 0.15  # the share of tumors with each weak driver
MOST_CARRIED = 0.35  # that of the first, which also lowers its gene's expression

_COMPLEMENT = str.maketrans("ACGT", "TGCA")
_CHANNELS = [
    f"{a}[{old}>{new}]{b}" for old in "CT" for new in "ACGT".replace(old, "") for a, b in product("ACGT", repeat=2)
]


def write(folder: Path, seed: int) -> dict[str, Any]:
    samples = tuple(f"GENOME-{number:03}" for number in range(1, TUMORS + 1))
    genome, rng = write_genome(folder, seed, samples), stream(seed, "demo passengers")
    weak = weak_driver_sites(genome)
    shares = np.append(MOST_CARRIED, np.full(len(weak) - 1, CARRIED))
    planted = plant(rng, genome, weak, samples, shares)
    gene = genome.genes[genome.genes["important"]].iloc[-1]
    hotspot = pd.DataFrame({"Chromosome": [gene["chromosome"]], "Start_Position": gene["coding"][2][0] + 30})
    drivers = plant(rng, genome, hotspot, samples, WITH_DRIVER)
    selected = pd.concat([planted, drivers]).assign(fraction=0.4)
    neutral = neutral_mutations(rng, genome.sequences, samples, MUTATIONS)
    rows = pd.concat([neutral.assign(fraction=rng.choice([0.4, 0.15], len(neutral))), selected])
    reads = rng.binomial(80, rows.pop("fraction"))
    rows = rows.assign(t_ref_count=80 - reads, t_alt_count=reads, Project_Code="SYNTHETIC")

    expression = pd.DataFrame(rng.normal(8, 1, (len(genome.genes), TUMORS)), genome.genes["gene"], list(samples))
    lowered = planted["Tumor_Sample_Barcode"][planted["Start_Position"] == weak["Start_Position"][0]]
    expression.loc[weak["gene"][0], lowered] -= 1.5
    kinds = np.where(genome.genes["important"], "important genes", "ordinary genes")
    tables = {
        "drivers": drivers[["Tumor_Sample_Barcode", "Chromosome", "Start_Position"]],
        "samples": _clinical(rng, samples),
        "expression": expression.round(2).reset_index(),
        "signatures": signatures().reset_index(),
        "gene_sets": pd.DataFrame({"gene": genome.genes["gene"], "set": kinds}),
    }
    for name, table in (tables | {"planted_weak_drivers": weak}).items():
        write_table(table, folder / "genome" / f"{name}.tsv")
    write_table(rows, folder / "genome" / "mutations.maf.gz")
    run = {
        "only": ["reference", "annotate", "passengers", "report"],
        "reference": genome.inputs,
        "annotate": {"variants": "genome/mutations.maf.gz", **genome.structural},
        "passengers": {name: f"genome/{name}.tsv" for name in tables} | {"catalog": genome.inputs["cancer_genes"]},
    }
    return {"runs": {RUN: run}}


def weak_driver_sites(genome: Genome) -> pd.DataFrame:
    """A base of the motif in each important gene's promoter."""
    genes = genome.genes[genome.genes["important"]]
    sites = genome.motif_sites.merge(genes[["gene", "promoter_start", "promoter_end"]])
    sites = sites[sites["start"].between(sites["promoter_start"], sites["promoter_end"])].reset_index(drop=True)
    return pd.DataFrame(
        {"Chromosome": sites["chromosome"], "Start_Position": sites["start"] + 5, "gene": sites["gene"]}
    )


def plant(
    rng: np.random.Generator, genome: Genome, sites: pd.DataFrame, samples: tuple[str, ...], shares: Any
) -> pd.DataFrame:
    """Each site changes to its complement in its share of the samples."""
    sites = sites[["Chromosome", "Start_Position"]]
    old = [genome.sequences[chromosome][position - 1] for chromosome, position in sites.itertuples(index=False)]
    sites = sites.assign(Reference_Allele=old, Tumor_Seq_Allele2=[base.translate(_COMPLEMENT) for base in old])
    sample, site = np.nonzero(rng.random((len(samples), len(sites))) < shares)
    return sites.iloc[site].assign(Tumor_Sample_Barcode=np.array(samples)[sample])


def signatures() -> pd.DataFrame:
    """A flat one, one of C>T at CpG, and one of C>A."""
    weights = {
        "SYN-FLAT": np.ones(len(_CHANNELS)),
        "SYN-CPG": [1 + 12 * channel.endswith("C>T]G") for channel in _CHANNELS],
        "SYN-CA": [1 + 12 * ("C>A" in channel) for channel in _CHANNELS],
    }
    table = pd.DataFrame(weights, pd.Index(_CHANNELS, name="Type"))
    return table / table.sum()


def neutral_mutations(
    rng: np.random.Generator, sequences: Mapping[str, str], samples: tuple[str, ...], mean: float
) -> pd.DataFrame:
    """Each tumor mixes the signatures in its own way. Every site of a mutation's context is equally likely."""
    text = "".join(f"N{sequence}" for sequence in sequences.values()) + "N"
    letters = np.frombuffer(text.encode(), np.uint8)
    places = _sites_by_context(letters)
    catalogue = signatures().to_numpy()
    burdens = rng.poisson(mean * rng.lognormal(-0.02, 0.2, len(samples)))
    counts = rng.multinomial(burdens, rng.dirichlet([2, 1, 1], len(samples)) @ catalogue.T)
    parts = []
    for channel, of_samples in zip(_CHANNELS, counts.T, strict=True):
        sites = rng.choice(places[channel[0] + channel[2] + channel[6]], of_samples.sum())
        new = np.where(letters[sites] == ord(channel[2]), channel[4], channel[4].translate(_COMPLEMENT))
        parts.append((sites, new, np.repeat(samples, of_samples)))
    sites, new, sample = (np.concatenate(column) for column in zip(*parts, strict=True))
    starts = np.cumsum([0, *(len(sequence) + 1 for sequence in sequences.values())])
    chromosome = np.searchsorted(starts, sites) - 1
    rows = {
        "Chromosome": np.array(list(sequences))[chromosome],
        "Start_Position": sites - starts[chromosome],
        "Reference_Allele": letters[sites].view("S1").astype("U1"),
        "Tumor_Seq_Allele2": new,
        "Tumor_Sample_Barcode": sample,
    }
    return pd.DataFrame(rows).drop_duplicates(["Chromosome", "Start_Position", "Tumor_Sample_Barcode"])


def _sites_by_context(letters: NDArray[np.uint8]) -> dict[str, NDArray[np.intp]]:
    """The sites of each trinucleotide, on either strand."""
    codes = np.frombuffer(letters.tobytes().translate(bytes.maketrans(b"ACGTN", bytes(range(5)))), np.uint8)
    words = 25 * codes[:-2] + 5 * codes[1:-1] + codes[2:]
    parts = np.split(np.argsort(words, kind="stable") + 1, np.bincount(words, minlength=125).cumsum()[:-1])
    sites = dict(zip(map("".join, product("ACGTN", repeat=3)), parts, strict=True))
    return {word: np.append(found, sites[word.translate(_COMPLEMENT)[::-1]]) for word, found in sites.items()}


def _clinical(rng: np.random.Generator, samples: tuple[str, ...]) -> pd.DataFrame:
    """Only age bears on survival, and microsatellite status on nothing."""
    age = rng.integers(40, 85, len(samples))
    death, last_seen = rng.exponential(1500 * np.exp(-0.06 * (age - 60))), rng.uniform(500, 3500, len(samples))
    columns = {
        "sample": samples,
        "age": age,
        "vital_status": np.where(death < last_seen, "deceased", "alive"),
        "survival_time": np.ceil(np.minimum(death, last_seen)).astype(int),
        "msi": rng.choice(["MSI", "MSS"], len(samples), p=[0.2, 0.8]),
    }
    return pd.DataFrame(columns)
