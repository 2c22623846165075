"""Every reader with a small valid file, and a fuzzer for them: `python -m tests.fuzz SECONDS [NAME...]`.

A reader may return or raise InputError. Anything else, a warning included, is a finding, and its file is kept in
out/fuzz. In the samples a space stands for a tab, ~ for a space, ? for an empty cell and ` / ` for a line break.
"""

# ruff: noqa: E501
import io
import os
import random
import re
import shutil
import sys
import tarfile
import tempfile
import traceback
import warnings
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from types import SimpleNamespace

if __name__ == "__main__":
    os.environ["NUMBA_BOUNDSCHECK"], os.environ["NUMBA_CACHE_DIR"] = "1", "out/fuzz/kernels"
    import atheris

    # numba cannot compile a function that atheris has instrumented.
    compiled = [path for path in Path("services").rglob("*.py") if "core.jit import" in path.read_text()]
    traced = atheris.instrument_imports(["oncoweave"], [".".join(path.with_suffix("").parts[1:]) for path in compiled])

with traced if __name__ == "__main__" else nullcontext():
    import pandas as pd

    from oncoweave.annotation import loss_labels, structural_files
    from oncoweave.annotation.building import fasta, gene_facts, motif_files, tracks
    from oncoweave.annotation.building.gene_models import read_gene_models
    from oncoweave.annotation.building.run import build_reference
    from oncoweave.annotation.building.transcripts import add_transcripts
    from oncoweave.annotation.inputs import Reader
    from oncoweave.annotation.steps import BUILD_REFERENCE
    from oncoweave.core.cancer_genes import cancer_genes, hotspots
    from oncoweave.core.errors import InputError
    from oncoweave.core.formats import few_columns, few_columns_compiled, maf
    from oncoweave.core.formats.bundle import ARRAYS_FILE, BundleWriter, open_bundle
    from oncoweave.core.formats.cohort_folder import read_cohort
    from oncoweave.core.formats.gene_sets import read_gene_sets
    from oncoweave.core.formats.table import open_table
    from oncoweave.core.formats.vcf_samples import Roles
    from oncoweave.core.genes import gene_table, read_gene_table
    from oncoweave.core.job import Job, Source
    from oncoweave.core.ledger import Ledger
    from oncoweave.core.workers import Workers
    from oncoweave.drugs.inputs import covariates, drug_info, expression, pairs, response
    from oncoweave.drugs.inputs.identifiers import LineIndex
    from oncoweave.drugs.inputs.lines import read_lines
    from oncoweave.gam import archive, fusions, gistic, recognize, segments
    from oncoweave.gam.definitions import read_events
    from oncoweave.gam.naming import GeneNames
    from oncoweave.gam.run import build
    from oncoweave.gam.sources import File
    from oncoweave.gam.steps import GAM
    from oncoweave.modules.classes.actionability import read_actionable
    from oncoweave.modules.classes.model import read_model
    from oncoweave.modules.motifs.network import read_network
    from oncoweave.passengers.burden import binding, frequency, signatures, timing
    from oncoweave.passengers.inputs import clinical, drivers, regions
    from oncoweave.passengers.inputs.axis import Axis
    from oncoweave.runtime.access import Tokens
    from oncoweave.simulation import scored_pairs
    from oncoweave.simulation.network import read_edges
    from oncoweave.workflow.run_file import read_run_file
    from tests.gam.files import write

ONE = Workers(1)
WORK = tempfile.TemporaryDirectory()
SAMPLES = pd.DataFrame({"sample": ["S1", "S2", "S3"], "donor": ["D1", "D2", "D3"]})
STUDY = SimpleNamespace(patients=SAMPLES.assign(cohort="all"), axis=Axis(), job=SimpleNamespace(workers=ONE))
SITES = pd.DataFrame({"patient": [0, 1], "site": Axis().extents("1")[0] + [1199, 2999]})
LINES = pd.DataFrame({"cell_line_name": ["A-549", "HeLa", "MCF7"]}, ["905949", "1298134", "905946"])
DRUGS = pd.DataFrame({"drug": ["1001", "1002"], "drug_name": "", "target": "", "pathway": ""})
GENOME = ">1~first / " + "CCTGA" * 4 + "ATG" + "GCA" * 9 + " / GT" + "C" * 16 + "AG" + "AAG" * 9 + "TAA" + "ACGTT" * 40
VCF = "##fileformat=VCFv4.2 / ##contig=<ID=1,length=300> / #CHROM POS ID REF ALT QUAL FILTER INFO"


@cache
def sample(name):
    file, text, _ = READERS[name]
    path = write(Path(WORK.name, name, file), *text.split(" / "))
    if path.suffix == ".tar":
        with tarfile.open(path, "w") as packed:
            (member := tarfile.TarInfo("study/data.txt")).size = len(text)
            packed.addfile(member, io.BytesIO(text.encode()))
        os.truncate(path, 2048)
    return path


def folder(name="out", **files):
    """A folder with these files, each under its key, with a dot for each __."""
    shutil.rmtree(made := Path(WORK.name, "folders", name), ignore_errors=True)
    made.mkdir(parents=True)
    for key, path in files.items():
        (made / key.replace("__", ".")).symlink_to(path.absolute())
    return made


def job(step, out, options, **files):
    inputs = {name: [Source(path, "own")] for name, path in files.items()}
    return Job(step.parse(options), inputs, folder(out), ONE)


def gam(**files):
    build(done := job(GAM, "out", {"genes": "all"}, **files))
    return read_cohort(done.out), (done.out / "events.tsv").read_text()


def with_maf(option, **others):
    return lambda path: gam(
        study=sample("maf"), **{option: path}, **{key: sample(name) for key, name in others.items()}
    )


def in_study(file):
    own = {"meta_mutations__txt": "meta", "data__maf": "maf", "cases_sequenced__txt": "case_list"}
    own |= {"gene_panel_P__txt": "panel"}
    return lambda path: gam(study=folder("study", **{key: sample(name) for key, name in own.items()} | {file: path}))


def reference(out="out", **files):
    build_reference(done := job(BUILD_REFERENCE, out, {}, **{"fasta": sample("fasta"), "genes": sample("gtf")} | files))
    return open_bundle(done.out)


bundle = cache(lambda: reference("bundle"))


def stored(add):
    """The arrays that `add(writer, path)` puts into a bundle."""

    def read(path):
        add(writer := BundleWriter(folder()), path)
        return (writer.folder / ARRAYS_FILE).read_bytes()

    return read


def models(writer, path):
    add_transcripts(writer, bundle(), read_gene_models(path, bundle(), Ledger(), ONE), (), path.name, Ledger())


def variants(path):
    return [table.to_pandas() for table in Reader(bundle(), Ledger()).blocks([path], ONE)]


def structural(path):
    return structural_files.read_structural([path], bundle(), Roles(), False, Ledger(), ONE)


def few(path):
    """The compiled way to cut columns must agree with the plain one."""
    block = path.read_bytes().replace(b'"', b"").removesuffix(b"\n") + b"\n"
    shape = "\t", block.count(b"\n"), (width := block[: block.index(b"\n")].count(b"\t") + 1), [0, width // 2][:width]
    plain, compiled = (each.cut_columns(block, *shape) for each in (few_columns, few_columns_compiled))
    assert plain is None or plain == compiled
    return compiled


def manifest(path):
    (folder("copy", reference__json=path) / ARRAYS_FILE).write_bytes(bytes(420))
    return open_bundle(Path(WORK.name, "folders", "copy")).contigs


def genes():
    return gene_facts.GeneNames(bundle(), Ledger())


def names():
    return GeneNames(gene_table(), ["KMT2D"], Ledger())


def cohort(**given):
    own = {"gam__tsv": "matrix", "samples__tsv": "samples", "events__tsv": "events"}
    files = {key: sample(name) for key, name in own.items() if key.split("__")[0] not in given}
    return read_cohort(folder("cohort", **files, **{stem + path.suffix.lower(): path for stem, path in given.items()}))


def lines(path):
    return read_lines(path, [], ONE, Ledger())


def responses(path):
    return response.read_response(path, LineIndex(LINES), "auto", ONE, Ledger())


# fmt: off
READERS = {
    "table": ("table.tsv", 'id x note / 007 1.5 "a~b" / S2 NA ? / S3 -2e3 c', lambda path: open_table(path, ["id"]).read()),
    "few_columns": ("few.tsv", " / ".join(["first b c a_cell_that_is_longer_than_one_piece e"] * 5), few),
    "matrix": ("gam.tsv", "sample TP53 KRAS AMP.8q24 / S1 1 0 NA / S2 0 1 1 / S3 1 1 0", lambda path: cohort(gam=path)),
    "wide_matrix": ("gam.tsv", f"sample {' '.join(f'E{at}' for at in range(33))} / S1{' 1 0 NA' * 11} / S2{' 0 1 1' * 11}", read_cohort),
    "samples": ("samples.tsv", "sample tumor_type burden / S1 lung 1.5 / S2 skin 1200 / S3 lung NA", lambda path: cohort(samples=path)),
    "events": ("events.tsv", "event class genes chromosome start end / TP53 MUT TP53 17 NA NA / KRAS MUT KRAS 12 NA NA / AMP.8q24 AMP MYC,PVT1 8 128000000 129000000", lambda path: cohort(events=path)),
    "maf": ("data.maf", "Hugo_Symbol Entrez_Gene_Id Chromosome Start_Position Reference_Allele Tumor_Seq_Allele2 Variant_Classification HGVSp_Short Tumor_Sample_Barcode gnomAD_AF / KRAS 3845 12 25398284 C T Missense_Mutation p.G12D S1 0.0001 / TP53 7157 17 7578212 G A Nonsense_Mutation p.R213* S2 ? / TP53 7157 17 7578213 - A Frame_Shift_Ins p.R213fs S3 0.25", lambda path: gam(study=path)),
    "maf_rows": ("in.maf", "#sequenced_samples~S1~S3 / Chromosome Start_Position Reference_Allele Tumor_Seq_Allele2 Tumor_Sample_Barcode / 1 21 A G S1 / chr1 24 GCA - S2 / 1 30 - TT S2", lambda path: (maf.open_maf(path).read(list(maf.COLUMNS)), variants(path))),
    "meta": ("meta_mutations.txt", "cancer_study_identifier:~s / genetic_alteration_type:~MUTATION_EXTENDED / datatype:~MAF / gene_panel:~P / data_filename:~data.maf", in_study("meta_mutations__txt")),
    "case_list": ("cases_sequenced.txt", "cancer_study_identifier:~s / stable_id:~s_sequenced / case_list_ids:~S1 S2 S3 S4", in_study("cases_sequenced__txt")),
    "panel": ("gene_panel_P.txt", "stable_id:~P / gene_list:~KRAS EGFR", in_study("gene_panel_P__txt")),
    "panel_bed": ("panel.bed", "chr12 25398200 25398300 / chr7 55259400 55259600 / chr7 55242400 55242500", with_maf("panel")),
    "clinical": ("clinical.tsv", "SAMPLE_ID PATIENT_ID CANCER_TYPE SAMPLE_TYPE / S1 P1 Lung~cancer Primary / S2 P2 Melanoma Metastasis / S3 P2 Melanoma Primary", with_maf("samples")),
    "cna": ("cna.tsv", "Hugo_Symbol Entrez_Gene_Id S1 S2 S3 / MYC 4609 2 0 2 / CDKN2A 1029 -2 -1 NA / EGFR 1956 0 1 2", with_maf("cna")),
    "cna_long": ("cna.tsv", "Hugo_Symbol Entrez_Gene_Id Sample_Id Value / MYC 4609 S1 2 / CDKN2A 1029 S2 -2 / MYC 4609 S3 2", with_maf("cna")),
    "segments": ("copy.seg", "ID chrom loc.start loc.end num.mark seg.mean / S1 8 128700000 128800000 1200 1.25 / S2 9 21900000 22000000 35 -1.5 / S3 8 128700000 128800000 20 0.01", with_maf("segments")),
    "lesions": ("all_lesions.txt", "Unique~Name Descriptor Wide~Peak~Limits Amplitude~Threshold S1 S2 S3 / Amplification~Peak~1 8q24.21 chr8:128700000-128800000(probes~1:9) 0:~t<0.1 2 0 1 / Deletion~Peak~1 9p21.3 chr9:21900000-22000000(probes~10:19) 0:~t>-0.1 0 2 2", with_maf("gistic")),
    "peak_genes": ("amp_genes.txt", "cytoband 8q24.21 7p11.2 / q~value 0.001 0.02 / wide~peak~boundaries chr8:128700000-128800000 chr7:55000000-55300000 / genes~in~wide~peak MYC EGFR / ? PVT1 ?", with_maf("gistic", cna="cna")),
    "peak_table": ("data_gistic_genes_amp.txt", "chromosome peak_start peak_end genes_in_region amp cytoband / 8 128700000 128800000 MYC,PVT1, 1 8q24.21 / 9 21900000 22000000 CDKN2A, 0 9p21.3", with_maf("gistic", cna="cna")),
    "fusions": ("fusions.tsv", "Hugo_Symbol Tumor_Sample_Barcode Fusion / ALK S1 EML4-ALK~fusion / ALK S2 KIF5B--ALK / TP53 S3 TP53-intragenic", with_maf("fusions")),
    "methylation": ("beta.tsv", "gene S1 S2 S3 / MGMT 0.85 0.1 0.12 / CDKN2A 0.05 0.7 NA", with_maf("methylation", events="definitions", expression="expression")),
    "definitions": ("events.tsv", "event class genes hotspots level threshold start end / KRAS MUT KRAS KRAS:12@25398283-25398285 NA NA NA NA / AMP.8q24 AMP MYC,PVT1 ? 2 NA 128000000 129000000 / METH.MGMT METH MGMT ? NA 0.25 NA NA", lambda path: read_events(path, names())),
    "gene_list": ("genes.txt", "TP53 / KRAS / MLL2", lambda path: names().read_list(path)),
    "mutsig": ("sig_genes.tsv", "rank gene q / 1 TP53 0.0001 / 2 KRAS 0.05 / 3 TTN 0.9", lambda path: names().read_list(path, 0.1)),
    "cancer_genes": ("roles.tsv", "gene role pathway / TP53 suppressor p53 / KRAS oncogene RAS", cancer_genes),
    "hotspots": ("hotspots.tsv", "gene residue start_37 / KRAS G12 25398283 / EGFR 745-750 NA", hotspots),
    "gene_table": ("gene_info.tsv", "GeneID Symbol Synonyms chromosome map_location / 7157 TP53 P53|LFS1 17 17p13.1 / 3845 KRAS - 12 12p12.1", lambda path: read_gene_table(path).frame),
    "gmt": ("sets.gmt", "RAS about KRAS NRAS BRAF / P53 ? TP53 MDM2", read_gene_sets),
    "gene_sets": ("sets.tsv", "gene set / KRAS RAS / NRAS RAS / TP53 P53", read_gene_sets),
    "fasta": ("genome.fa", GENOME + " / >MT / acgtnRY", stored(lambda writer, path: writer.add_texts("names", fasta.add_sequence(writer, path, ONE).contigs))),
    "gtf": ("genes.gtf", " / ".join(f'1 x {part} gene_id~"G1";~transcript_id~"ENST1.2";~gene_name~"TP53";' for part in ("exon 11 50 . + .", "CDS 21 50 . + 0", "exon 71 120 . + .", "CDS 71 97 . + 0", "stop_codon 98 100 . + 0")) + ' / 1 x exon 201 250 . - . gene_id~"G2";~transcript_id~"T2";~gene_name~"KRAS";', stored(models)),
    "gff3": ("genes.gff3", "##gff-version~3 / 1 x gene 11 120 . + . ID=gene:G1;Name=TP53 / 1 x mRNA 11 120 . + . ID=T1;Parent=gene:G1;tag=MANE_Select / " + " / ".join(f"1 x {part} Parent=T1" for part in ("exon 11 50 . + .", "CDS 21 50 . + 0", "exon 71 120 . + .", "CDS 71 100 . + 0")), stored(models)),
    "bed": ("peaks.bed", "1 10 40 CTCF / 1 100 160 GATA1 / 2 5 9 CTCF", lambda path: tracks.read_regions([path], bundle(), Ledger(), ONE)),
    "bedgraph": ("gerp.bedgraph", "1 10 40 0.5 / 1 40 60 0.25 / 1 100 160 1", stored(lambda writer, path: [tracks.add_conservation(writer, path, bundle(), Ledger(), ONE), tracks.add_signal(writer, "s", path, bundle(), Ledger(), ONE)])),
    "mask": ("coverage.bed", "1 10 40 0.5 / chrX 40 60 0.25 / 1 100 160 1", lambda path: (regions.read_mask([path], Axis()), regions.read_coverage(path, Axis()))),
    "jaspar": ("motifs.jaspar", ">MA1.1 ELK4 / A~[~4~19~0.5~] / C~[~16~0~20~] / G~[~0~1~0~] / T~[~0~0~0~] / >MA2.1 FOS::JUN / 1 2 / 3 4 / 5 6 / 7 8", stored(lambda writer, path: motif_files.add_motifs(writer, path, 0.01, Ledger()))),
    "network": ("edges.tsv", "TP53 KRAS / TP53 MDM2 / EGFR TP53", lambda path: gene_facts.read_network(path, genes())),
    "degrees": ("degrees.tsv", "gene degree / TP53 1200 / KRAS 30 / MDM2 4", lambda path: gene_facts.read_network(path, genes())),
    "named_genes": ("genes.txt", "KRAS / MDM2", lambda path: gene_facts.gene_mask(path, genes())),
    "constraint": ("loeuf.tsv", "gene canonical LOEUF / TP53 false 0.25 / TP53 true 0.47 / KRAS true 1.24", lambda path: gene_facts.read_constraint(path, genes())),
    "domains": ("domains.tsv", "transcript start end / ENST1 2 9 / ENST1 12 15 / ENST9 1 1500", lambda path: gene_facts.read_domains(path, bundle(), Ledger())),
    "polymorphisms": ("common.vcf", f"{VCF} / 1 71 . A T,G . PASS AF=0.25,0.01;AA=T / 1 150 . T C . . AF=0.5", lambda path: reference(polymorphisms=path).array("polymorphism.frequency")),
    "vcf": ("calls.vcf", f"{VCF} FORMAT NORMAL S1 / 1 21 . A G,T . PASS . GT:AD 0/0:9,0,0 0/2:5,0,4 / 1 23 . GGCA G . . . AU:GU:TAR:TIR . 1,1:2,2:3,3:4,4 / 1 30 . G C . weak . GT 0/0 0/1", variants),
    "sv_vcf": ("sv.vcf", f"{VCF} / 1 20 . A <DEL> . PASS SVTYPE=DEL;END=90 / 1 30 . G G[1:200[ . PASS SVTYPE=BND / 1 40 . C <DUP> . . SVLEN=50", structural),
    "bedpe": ("sv.bedpe", "1 19 20 1 89 90 a 1 + - / 1 29 30 1 199 200 b 1 - +", structural),
    "sv_table": ("sv.tsv", "sample chrom1 pos1 chrom2 pos2 type / S1 1 20 1 90 DEL / S2 1 30 1 200 DUP", structural),
    "response": ("ic50.csv", "COSMIC_ID,1001,1002 / 905949,-1.25,2.5 / 1298134,0.5,NA / 905946,3.75,1.125", responses),
    "response_long": ("fitted.csv", "DATASET,CELL_LINE_NAME,DRUG_ID,DRUG_NAME,LN_IC50,SE / GDSC2,A549,1001,Erlotinib,-1.25,0.1 / GDSC2,HeLa,1001,Erlotinib,2.5,0.2 / GDSC1,MCF7,1002,Nutlin-3a,0.75,NA", responses),
    "calls": ("calls.csv", "cell_line,drug,sensitive / A549,Erlotinib,S / HeLa,Erlotinib,R / MCF7,Nutlin,1", lambda path: response.read_calls(path, LineIndex(LINES), ONE, Ledger())),
    "drug_info": ("drugs.csv", "DRUG_ID,DRUG_NAME,TARGET / 1001,Erlotinib,EGFR / 1002,Nutlin-3a,MDM2", lambda path: drug_info.with_drug_info(DRUGS, path, Ledger())),
    "covariates": ("lines.csv", "COSMIC_ID,tissue,msi / 905949,lung,MSS / 1298134,cervix,MSI-H / 905946,breast,NA", lambda path: covariates.with_table(LINES, path, Ledger())),
    "gdsc": ("features.csv", "COSMIC_ID,TISSUE_FACTOR,MSI_FACTOR,TP53_mut,gain_cnaPANCAN91_(MYC) / 905949,lung,0,1,0 / 1298134,cervix,1,0,1 / 905946,lung,0,1,1", lines),
    "gdsc_long": ("features.csv", "COSMIC~ID,GDSC~Desc1,Genetic~Feature,IS~Mutated,Recurrent~Gain~Loss,Genes~in~Segment / 905949,lung,TP53_mut,1,, / 905949,lung,cnaPANCAN91,0,gain,MYC / 905946,breast,TP53_mut,0,,", lines),
    "depmap_mutations": ("OmicsSomaticMutations.csv", "ModelID,HugoSymbol,Hotspot,LikelyLoF / ACH-000001,KRAS,True,False / ACH-000002,TP53,False,True / ACH-000003,TTN,False,False", lines),
    "depmap_copies": ("OmicsCNGeneWGS.csv", "ModelID,IsDefaultEntryForModel,MYC~(4609),TP53~(7157),PTEN~(5728) / ACH-000001,Yes,4.25,1.05,0.95 / ACH-000001,No,1.5,1.25,1 / ACH-000002,Yes,1.1,0.98,0.01", lines),
    "expression": ("rsem.tsv", "gene S1 S2 S3 / MGMT 1.5 1200.25 30 / TP53 0 2.25 4 / KRAS 7 8 9.5", lambda path: expression.read_expression(path, {"TP53"}, ONE, Ledger())),
    "pair_list": ("pairs.txt", "TP53 KRAS / EGFR AMP.8q24 / BRAF PTEN", lambda path: pairs.read_pairs(path, Ledger())),
    "pairs": ("pairs.tsv", "event_1 event_2 direction significant score / TP53 KRAS CO TRUE 0.25 / EGFR KRAS ME TRUE 0.5 / BRAF PTEN CO FALSE 0.01", lambda path: (pairs.read_pairs(path, Ledger(), ["EGFR", "KRAS"]), read_network(path, "significant", Ledger(), ONE))),
    "modules": ("modules.tsv", "module events / M1 TP53,KRAS,EGFR / M2 BRAF,PTEN", pairs.read_modules),
    "tree": ("tree.tsv", "class parent event count parent_count / C1 all TP53 1.5 4 / C2 all TP53 2.5 4", read_model),
    "actionable": ("actionable.tsv", "gene class pathway drug / EGFR MUT RTK EGFR~inhibitors / CDK4 AMP Cycle NA", read_actionable),
    "edges": ("edges.tsv", "event_1 event_2 sign / A B 1 / B C -1 / A D 1", read_edges),
    "survival": ("clinical.tsv", "sample age vital_status survival_time msi / S1 61.5 deceased 1200 MSS / S2 47 alive 350 MSI-H / S3 NA alive 90 NA", lambda path: clinical.read_clinical(path, SAMPLES, Ledger())),
    "drivers": ("drivers.tsv", "sample chr pos gene / S1 12 25398284 KRAS / S2 17 NA TP53", lambda path: drivers.read_drivers(path, Axis()).rows),
    "driver_genes": ("drivers.txt", "TP53 / KRAS / EGFR", lambda path: drivers.read_drivers(path, Axis()).rows),
    "signatures": ("probabilities.tsv", "sample channel SBS1 SBS5 / S1 A[C>T]G 0.75 0.25 / S2 T[T>G]T 0.5 0.5", lambda path: signatures._read_signatures(path, STUDY, ONE)[1](None, slice(2)).sum(axis=1)),
    "levels": ("levels.tsv", "gene S1 S2 S3 / TP53 1.5 1200.25 30 / KRAS 7 8 9.5", lambda path: binding._read_scores(path, {"TP53", "KRAS"}, STUDY, STUDY)),
    "copies": ("copies.tsv", "sample chrom start end total_cn / S1 1 1200 5000 3 / S2 1 1 9000 2 / S2 X 100 900 1", lambda path: frequency._read_changes(path, STUDY)),
    "subclones": ("subclones.tsv", "sample chr pos subclone parent / S1 1 1200 1 NA / S2 1 3000 2 1 / S2 1 5000 1 NA", lambda path: timing._by_subclone(path, SITES, STUDY, STUDY)),
    "scored_pairs": ("pairs.tsv", "event_1 event_2 direction significant score n_samples support_1 support_2 / A B CO TRUE 0.25 1200 30 40 / A C ME FALSE 0.01 1200 30 9", lambda path: scored_pairs.read_pairs(path, ONE)),
    "labels": ("labels.tsv", "chr pos ref alt label / 1 71 A T Pathogenic / 1 74 A T Likely_benign", lambda path: loss_labels._read_labels(path, bundle(), ONE)[1].to_pandas()),
    "tokens": ("lab", "0123456789abcdef / fedcba9876543210", lambda path: Tokens(folder("tokens", lab=path)).project_of("Bearer 0123456789abcdef")),
    "run_file": ("run.yaml", "input:~study / seed:~7 / score:~&s / ~~fdr:~0.05 / ~~permutations:~1000 / modules:~false / gam:~{genes:~all,~panel:~[P=p.txt]} / runs: / ~~lung:~{input:~[a.maf],~score:~*s}", read_run_file),
}
# A whole matrix takes a tenth of a second, so its parsers also run alone.
READERS |= {
    "kind": (*READERS["cna"][:2], recognize.kind_of_file),
    "segments_alone": (*READERS["segments"][:2], lambda path: segments.read_segments(File(path, "segments", ""), ONE).rows),
    "lesions_alone": (*READERS["lesions"][:2], lambda path: gistic.read_lesions(File(path, "lesions", "")).events),
    "peak_genes_alone": (*READERS["peak_genes"][:2], lambda path: recognize.kind_of_text(path) == "peak_genes" and gistic._peak_columns(File(path, "peak_genes", ""))),
    "fusions_alone": (*READERS["fusions"][:2], lambda path: fusions.read_fusions(File(path, "fusions", ""), names()).rows),
    "bundle": ("reference.json", '{"format":~1,~"contigs":~{"1":~1},~"bytes":~420,~"arrays":~{"sequence":~["|u1",~410,~0]}}', manifest),
    "archive": ("study.tar", "content", lambda path: archive.unpack(path, folder(), ONE)),
}
WORDS = ["", " ", "NA", "nan", "inf", "-inf", "0", "-1", "0.5", "1e308", "1e-320", "4294967296", "9223372036854775807", "9" * 30, "9" * 5000, "²", "\u0663", "\0", "\ufeff", "#", '"', "~x", ".", ",", "a" * 300, "\t", "\n", "\r"]
# fmt: on


def mutate(data, limit, seed):
    """Half of the time change a word, a line or a column, which a change of bytes seldom does."""
    rng = random.Random(seed)
    if (way := rng.randrange(10)) < 4:
        parts = re.split(rb"([\t\n,;:=@ ])" if way else rb"([\t\n]|\b)", data)
        parts[rng.randrange(0, len(parts), 2)] = rng.choice([rng.choice(WORDS).encode()] * 2 + [rng.choice(parts)])
        return b"".join(parts)[:limit]
    if way == 4:
        rows, copies = [row.split(b"\t" if b"\t" in data else b",") for row in data.splitlines()], rng.choice([0, 2])
        at = rng.randrange(12)
        for items in rng.choice([rows, [rows]]):
            items[at : at + 1] *= copies
        return b"".join(b"\t".join(row) + b"\n" for row in rows)[:limit]
    return atheris.Mutate(data, limit)


def fuzz(name, seconds):
    """Goes on after a finding, and keeps one file for each place that raised. libFuzzer ends the process."""
    (corpus := Path("out/fuzz", name)).mkdir(parents=True, exist_ok=True)
    (corpus / "sample").write_bytes(sample(name).read_bytes())
    path, read = folder("given") / sample(name).name, READERS[name][2]
    read(sample(name))
    warnings.simplefilter("error")

    def once(data):
        path.write_bytes(data)
        try:
            read(path)
        except InputError:
            pass
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if "/oncoweave/" in frame.filename] or frames
            kept = Path(f"out/fuzz/finding-{name}-{Path(own[-1].filename).stem}-{own[-1].lineno}")
            if not kept.exists():
                kept.write_bytes(data)
                print(f"{kept}: {error!r:.200}", flush=True)

    limits = f"-max_total_time={seconds} -max_len=8000 -len_control=0 -timeout=20 -malloc_limit_mb=1000 -seed=1"
    atheris.Setup(
        ["fuzz", str(corpus), *limits.split(), "-artifact_prefix=out/fuzz/finding-"], once, custom_mutator=mutate
    )
    atheris.Fuzz()


if __name__ == "__main__":
    for chosen in sys.argv[2:] or READERS:
        print(chosen, flush=True)
        if not os.fork():
            fuzz(chosen, int(sys.argv[1]))
        os.wait()
    sys.exit(" ".join(map(str, Path("out/fuzz").glob("finding-*"))) or 0)
