"""The GAM service's step."""

from typing import Literal

from pydantic import Field, field_validator

from oncoweave.core.step import Input, Parameters, Service, Step

VariantRule = Literal["functional", "nonsilent", "high", "medium", "oncogenic"]


class GamParameters(Parameters):
    genes: Literal["auto", "known", "all"] = Field(
        "auto",
        description="Genes whose mutations are events. auto: every panel gene in a panel study, else known cancer "
        "genes and recurrently mutated ones.",
    )
    variants: VariantRule = Field(
        "functional",
        description="Mutations that count. functional: truncating ones, hotspots, and any non-silent one in a tumor "
        "suppressor. high or medium: that impact class or above. oncogenic: by OncoKB's label.",
    )
    mutation_events: Literal["gene", "split", "pathway"] = Field(
        "gene", description="One event per gene; two (truncating and hotspot); or one per pathway."
    )
    gene_fdr: float = Field(0.1, gt=0, le=1, description="Largest q-value of a recurrently mutated gene.")
    hypermutated: int = Field(
        1000, ge=1, description="Non-silent mutations per exome above which a tumor is hypermutated. Scaled for panels."
    )
    max_population_frequency: float = Field(
        0.005, ge=0, le=1, description="Variants that are more common in the population are set aside."
    )
    keep_filtered: bool = Field(False, description="Keep mutations that failed the FILTER column.")
    type_column: str | None = Field(None, description="The clinical or MAF column that holds the tumor type.")
    subtype_column: str | None = Field(None, description="The column that holds the subtype, or `none`.")
    where: tuple[str, ...] = Field(
        (), description="Keep the samples that meet a condition, such as SEX=Female, STAGE=I|II, SITE!=Bone or AGE>=50."
    )
    all_samples: bool = Field(False, description="Keep every tumor of a patient, not one.")
    keep_normals: bool = Field(False, description="Keep samples of normal tissue.")
    shared_names: Literal["refuse", "same", "different"] = Field(
        "refuse", description="Whether a sample name that two studies or MAFs share is the same tumor."
    )
    cna_level: int = Field(2, ge=1, le=2, description="2: amplifications and deep deletions. 1: gains and losses too.")
    min_region_frequency: float = Field(
        0.01, ge=0, le=1, description="Least share of samples in a region without a GISTIC peak or known cancer gene."
    )
    log2_thresholds: tuple[float, ...] = Field(
        (-1.3, -0.3, 0.3, 0.9), description="For segments: deep deletion, loss, gain and amplification."
    )
    build: Literal["auto", "GRCh37", "GRCh38"] = Field(
        "auto", description="Genome build of segments, peaks and BED files. auto: as the files say, else GRCh37."
    )
    concordant: bool = Field(False, description="Count a copy-number call only if the tumor's expression follows it.")
    methylation_threshold: float = Field(0.1, gt=0, lt=1, description="Beta above the median that is methylated.")

    @field_validator("log2_thresholds")
    @classmethod
    def _in_order(cls, values: tuple[float, ...]) -> tuple[float, ...]:
        if len(values) != 4 or not values[0] <= values[1] < 0 < values[2] <= values[3]:
            raise ValueError("give four increasing numbers, two below 0 and two above")
        return values


def _optional(name: str, help: str, many: bool = False) -> Input:
    return Input(name, help, required=False, many=many)


GAM = Step(
    name="gam",
    help="Build an alteration matrix from a cBioPortal study, a MAF or copy-number files.\n\n"
    "Several inputs are joined into one cohort. Not assayed is NA, never 0, and ledger.tsv accounts for every "
    "sample and row.",
    parameters=GamParameters,
    inputs=(
        Input("study", "A cBioPortal study (folder or archive), a MAF, or other files of a study.", many=True),
        _optional("samples", "A table of samples or patients: tumor_type, subtype, panel or any other column.", True),
        Input("panel", "A panel's gene list or BED file, under the panel's name.", required=False, labelled=True),
        Input("gene_list", "A list of genes, or a MutSig or MuSiC table.", required=False, instead_of="genes"),
        _optional("cna", "Copy-number calls from -2 to 2 by gene, such as all_thresholded.by_genes.txt.", True),
        _optional("gistic", "A GISTIC 2 folder, or its all_lesions, amp_genes and del_genes files.", True),
        _optional("segments", "Copy-number segments with log2 ratios.", True),
        _optional("expression", "mRNA levels, genes by samples. They confirm regions and methylation.", True),
        _optional("methylation", "Promoter beta values, genes or probes by samples.", True),
        _optional("methylation_genes", "The genes whose methylation may be an event."),
        _optional("fusions", "A table of fusions or structural variants.", True),
        Input("events", "Another cohort's events.tsv: call those events here.", False, members=("events.*",)),
        _optional("pathways", "Gene sets for --mutation-events pathway: GMT, or columns gene and set."),
        _optional("cancer_genes", "Replaces the known cancer genes: columns gene and role."),
        _optional("hotspots", "Replaces the known hotspots: columns gene and residue."),
        _optional("gene_table", "Replaces the gene table, for instance by NCBI's gene_info."),
    ),
    outputs=("gam.tsv.gz", "samples.tsv", "events.tsv", "mutated_genes.tsv"),
    function="oncoweave.gam.run:build",
    example="oncoweave gam lung_msk_2017.tar.gz --out cohort",
    python="build_gam",
    provides=("cohort",),
    recognizes="oncoweave.gam.recognize:is_study",
)

SERVICE = Service("gam", (GAM,))
