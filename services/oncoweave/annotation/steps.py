"""The annotation service."""

from pydantic import Field

from oncoweave.core.step import REFERENCE, Input, Parameters, Seed, Service, Step

VARIANTS_FILE, STRUCTURAL_FILE = "variants.tsv.gz", "structural_variants.tsv"

_COMPRESSED = ("", ".gz", ".bgz", ".bz2", ".xz")
_VARIANT_FILES = tuple(f"*.{kind}{ending}" for kind in ("vcf", "maf") for ending in _COMPRESSED)


class ReferenceParameters(Parameters):
    build: str = Field("", max_length=100, description="The genome build, such as GRCh38, for the record.")
    motif_p_value: float = Field(1e-4, gt=0, le=0.01, description="Tail probability at which a window matches a motif.")


class BatchParameters(Parameters):
    all_transcripts: bool = Field(False, description="Write a row for each transcript within 5 kb of a variant.")
    consequences_only: bool = Field(False, description="Leave out impact and loss of function, which is faster.")


class AnnotateParameters(BatchParameters):
    keep_filtered: bool = Field(False, description="Keep variants that failed the FILTER column.")
    tumor: tuple[str, ...] = Field(
        (), description="The tumors among a VCF's samples: names, or patterns such as '*_T'."
    )
    normal: tuple[str, ...] = Field((), description="The normals among a VCF's samples: names or patterns.")
    trees: int = Field(200, ge=10, le=5000, description="Trees in each random forest.")
    seed: Seed = 0


def _track(name: str, text: str, many: bool = False) -> Input:
    return Input(name, text, required=False, many=many)


BUILD_REFERENCE = Step(
    name="reference",
    help="Build a reference bundle from a genome, its genes and any tracks.\n\n"
    "Build it once for each assembly. With a track missing, impact scores are lower bounds.",
    parameters=ReferenceParameters,
    inputs=(
        Input("fasta", "The genome, as FASTA.", named=True),
        Input("genes", "Gene models, as GTF or GFF3."),
        _track("preferred_transcripts", "A list of the transcripts to report on, ahead of MANE and canonical ones."),
        _track("conservation", "GERP scores, as bigWig or bedGraph."),
        _track("open_chromatin", "Open chromatin, as BED.", many=True),
        _track("tf_peaks", "Transcription-factor peaks, as BED with the factor in column 4.", many=True),
        _track("enhancers", "Enhancers, as BED; column 4 may list their target genes.", many=True),
        _track("hot", "Regions that very many factors bind, as BED.", many=True),
        _track("sensitive", "Non-coding regions under negative selection in people, as BED.", many=True),
        _track("ultrasensitive", "Those under the strongest selection, as BED.", many=True),
        _track("ultraconserved", "Ultraconserved elements, as BED.", many=True),
        _track("segmental_duplications", "Segmental duplications, as BED.", many=True),
        _track("motifs", "Binding motifs, in JASPAR's format."),
        _track("networks", "A gene network: two genes, or a gene and its degree, on each line.", many=True),
        _track("negative_selection", "A list of genes under negative selection."),
        _track("cancer_genes", "A list of cancer genes, for structural variants."),
        _track("constraint", "A table of genes and their LOEUF."),
        _track("domains", "A table of protein domains: transcript, and start and end in residues."),
        _track(
            "polymorphisms",
            "A population's variants, as VCF with AF. The score's weights are fitted to them.",
            many=True,
        ),
        Input(
            "signal",
            "A track for structural variants, such as H3K27ac, as bigWig or bedGraph.",
            required=False,
            labelled=True,
        ),
    ),
    outputs=REFERENCE.members,
    function="oncoweave.annotation.building.run:build_reference",
    example="oncoweave reference --fasta genome.fa.gz --genes genes.gtf.gz --motifs jaspar.txt --out bundle",
    python="build_reference",
    provides=("reference",),
)

ANNOTATE = Step(
    name="annotate",
    help="Annotate variants with their consequence, functional impact and loss of function.\n\n"
    "The result is a MAF, which `gam` and `passengers` read.",
    parameters=AnnotateParameters,
    inputs=(
        Input("variants", "A MAF, a VCF, or a folder of them.", many=True, members=(*_VARIANT_FILES, VARIANTS_FILE)),
        REFERENCE,
        Input(
            "structural",
            "Somatic structural variants, as VCF or BEDPE.",
            required=False,
            many=True,
            members=_VARIANT_FILES,
        ),
        _track("germline", "Germline structural variants to learn their impact from, as VCF, BEDPE or BED.", many=True),
        _track(
            "lof_labels",
            "Variants labelled pathogenic or benign, such as ClinVar's VCF, to learn loss of function from.",
        ),
    ),
    outputs=(VARIANTS_FILE,),
    function="oncoweave.annotation.annotate:annotate",
    example="oncoweave annotate calls/ --reference bundle --out annotated",
    python="annotate",
    provides=("variants", "study"),
    recognizes="oncoweave.annotation.inputs:holds_variants",
)

BATCHES = Step(
    name="annotate_batches",
    help="Annotate batches of variants as they come.",
    parameters=BatchParameters,
    inputs=(REFERENCE,),
    outputs=(),
    function="oncoweave.annotation.annotate_batches:annotate_batches",
)

SERVICE = Service("annotation", (BUILD_REFERENCE, ANNOTATE), "oncoweave.annotation.warm_up:warm_up", (BATCHES,))
