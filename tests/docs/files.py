"""The files that the examples name, made from the demo's study."""

import gzip
import shutil
from pathlib import Path

import pandas as pd
import pytest

import oncoweave
from oncoweave.core.formats.cohort_folder import write_cohort
from oncoweave.workflow.demo.study import write_demo
from tests.annotation.running import write_vcf
from tests.gam.test_copy_number import lesions

TUMORS, GENOMES = 400, 24
SAMPLE = "Tumor_Sample_Barcode"


def write_files(folder):
    study = write_demo(folder / "demo", 0).parent
    (files := folder / "files").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(files)
        _tumors(study)
        _genomes(study / "genome")
        _cell_lines(study / "cell_lines")
    return files


def _read(path):
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)


def _save(table, *names):
    for name in names:
        Path(name).parent.mkdir(exist_ok=True)
        table.to_csv(name, sep="," if ".csv" in name else "\t", index=False)


def _copy(source, *names):
    for name in names:
        if Path(source).is_dir():
            shutil.copytree(source, name, ignore=shutil.ignore_patterns(".store"))
        else:
            data = Path(source).read_bytes()
            Path(name).write_bytes(gzip.compress(data, 1) if name.endswith(".gz") else data)


def _tumors(study):
    _copy(study / "tumors", "tumors")
    for name in ("study", "lung_msk_2017"):
        shutil.make_archive(name, "gztar", ".", "tumors")
    Path("analysis.yaml").write_text("input: study.tar.gz\nonly: [gam, score]\n")
    _copy(study / "pathways.gmt", "pathways.gmt")
    pd.read_csv(study / "expression.tsv", sep="\t", index_col=0).T.to_csv("rsem.tsv", sep="\t", index_label="gene")
    sets = _read(study / "gene_sets.tsv").groupby("set")["gene"].agg("\t".join)
    Path("hallmark.gmt").write_text("".join(f"{name}\t\t{genes}\n" for name, genes in sets.items()))
    _save(pd.DataFrame({"event_1": ["KRAS"], "event_2": ["EGFR"]}), "candidates.tsv")

    mutations, samples = (_read(f"tumors/data_{name}.txt") for name in ("mutations", "clinical_sample"))
    _save(mutations, "calls.maf.gz", "cell_lines.maf")
    _save(
        pd.concat([samples.rename(columns={"SAMPLE_ID": "sample"}), _read(study / "genome/samples.tsv")]),
        "clinical.tsv",
    )
    calls = " ".join("2" if at % 5 == 0 else "0" for at in samples.index)
    peak = ("Amplification", "8q24.21", "chr8:128700000-128800000", calls)
    lesions(Path("gistic/all_lesions.conf_99.txt"), " ".join(samples["SAMPLE_ID"]), peak)
    for name, part in {"luad": samples[:TUMORS], "lusc": samples[-TUMORS:]}.items():
        _save(mutations[mutations[SAMPLE].isin(part["SAMPLE_ID"])], f"{name}/data_mutations.txt")
        _save(part.assign(AGE=40 + part.index % 40), f"{name}/data_clinical_sample.txt")

    whole = oncoweave.build_gam("tumors").cohort
    facts = whole.samples.assign(
        center=["AB"[at % 2] for at in range(len(whole.samples))],
        sample_type=[("Primary", "Metastasis")[at % 3 == 0] for at in range(len(whole.samples))],
    )
    for at, name in enumerate(("cohort", "other_cohort", "new_tumors")):
        write_cohort(oncoweave.Cohort(whole.gam[at * TUMORS : (at + 1) * TUMORS], facts, whole.events), Path(name))
    oncoweave.score("cohort", permutations=500, out="scores")
    oncoweave.simulate(tumors=100, selectable_genes=20, out="simulated")
    oncoweave.score("simulated", permutations=200, out="scored")


def _genomes(genome):
    _copy(genome / "fasta.fa", "genome.fa.gz")
    _copy(genome / "genes.gtf", "genes.gtf.gz")
    _copy(genome / "motifs.jaspar", "jaspar.txt")
    _copy(genome / "open_chromatin.bed", "dnase.bed.gz")
    _copy(genome / "conservation.bedgraph", "gerp.bw")  # the content decides how a file is read
    _copy(genome / "drivers.tsv", "drivers.tsv")
    somatic = _read(genome / "structural.tsv").itertuples(index=False)
    rows = (
        f"{a}\t{int(x) - 1}\t{x}\t{b}\t{int(y) - 1}\t{y}\t{sample}\t{kind}\n" for sample, kind, a, x, b, y in somatic
    )
    Path("sv.bedpe").write_text("chrom1\tstart1\tend1\tchrom2\tstart2\tend2\tsample\tsvclass\n" + "".join(rows))
    germline = _read(genome / "germline.tsv").itertuples(index=False)
    records = [(a, x, "N", f"<{kind}>", "PASS", f"SVTYPE={kind};END={y}") for _, kind, a, x, _, y in germline]
    _copy(write_vcf(Path("population_sv.vcf"), records), "population_sv.vcf.gz")
    oncoweave.build_reference("genome.fa.gz", "genes.gtf.gz", out="bundle")

    mutations = _read(genome / "mutations.maf.gz")
    samples = sorted(set(mutations[SAMPLE]))
    _save(mutations[mutations[SAMPLE].isin(samples[:GENOMES])], "cohort.maf.gz")
    for sample in samples[:GENOMES]:
        write_vcf(Path(f"calls/{sample}.vcf"), mutations[mutations[SAMPLE] == sample].iloc[:, :4].to_numpy())
    annotated = oncoweave.annotate(mutations, "bundle").variants
    for at, name in enumerate(("annotated.maf", "twins.maf", "control.maf")):
        renamed = annotated[SAMPLE].map(dict(zip(samples[at * GENOMES :], samples[:GENOMES], strict=False)))
        _save(annotated.assign(**{SAMPLE: renamed}).dropna(subset=SAMPLE), name)


def _cell_lines(folder):
    _copy(folder, "cell_lines")
    lines = _read(folder / "lines.tsv")
    _save(lines, "genomic_features.csv", "genomic_features_v17.csv.gz")
    _save(lines[["line", "tumor_type"]], "cosmic_info.csv.gz")
    _save(_read(folder / "response.tsv").iloc[:, :9], "IC50.csv", "IC50_v17.csv.gz")
    _save(_read(folder / "drug_info.tsv"), "screened_compounds_rel_8.4.csv")
