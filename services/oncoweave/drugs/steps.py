"""The steps of the drug-response service."""

from typing import Literal

from pydantic import Field

from oncoweave.core.step import COHORT, Input, Parameters, Seed, Service, Step

# To say that an effect needs both events takes the usual error rate, not the lenient one of the paper's screen.
INTERACTION_FDR = 0.05

_MAX_ROWS = "The most rows in a table of tests. Beyond it the smallest p-values are written; q-values count all."


class DrugsParameters(Parameters):
    all_pairs: bool = Field(False, description="Screen every pair of the lines' events that has enough lines.")
    single_events: Literal["auto", "all", "paired", "none"] = Field(
        "auto",
        description="Which events to test on their own: all, or those of the pairs and modules. "
        "auto takes all, unless there are pairs and that would be over 2 million tests.",
    )
    measure: Literal["auto", "ln_ic50", "ic50", "auc", "other"] = Field(
        "auto",
        description="What the responses are; lower must mean more sensitive. ic50 is turned into its logarithm. "
        "auto goes by the column's name, else by the values.",
    )
    covariates: tuple[str, ...] = Field(
        (),
        description="Columns of the lines or of `samples` to adjust for, or none. "
        "Default: whichever of tumor_type, msi, medium and growth are known.",
    )
    tumor_type: str | None = Field(None, description="Analyze only the lines of this tumor type.")
    min_samples: int = Field(
        4, ge=2, description="The fewest double-altered lines, and single-altered ones, in a test."
    )
    min_carriers: int = Field(3, ge=2, description="The fewest lines with a single event, and without it, in a test.")
    fdr: float = Field(0.25, gt=0, le=1, description="A test is significant if both its q-values are below this.")
    permutations: int = Field(
        1000, ge=0, le=20_000, description="Shuffles of lines for the similarity tests. 0 leaves those tests out."
    )
    bandwidth: float | None = Field(
        None,
        ge=0.001,
        le=1000,
        description="The bandwidth of the density that separates sensitive from resistant lines. "
        "Default: 0.5 for ln IC50, else Silverman's rule.",
    )
    max_rows: int = Field(1_000_000, ge=1, le=30_000_000, description=_MAX_ROWS)
    seed: Seed = 0


class SignaturesParameters(Parameters):
    exponent: float = Field(0.25, ge=0, le=4, description="A gene weighs its rank to this power.")
    ties: Literal["gsva", "average"] = Field(
        "gsva",
        description="Equally expressed genes are walked through in the order of the file, as GSVA does, "
        "or share their mean place, so that this order does not matter.",
    )
    aliases: bool = Field(False, description="Also find a set's genes by old symbols, Ensembl IDs, or another case.")
    min_genes: int = Field(1, ge=1, description="The fewest measured genes in a set that is scored.")
    min_samples: int = Field(4, ge=2, description="The fewest double-altered samples of a tumor type in a test.")
    fdr: float = Field(0.1, gt=0, le=1, description="A test is significant if both its q-values are below this.")
    max_rows: int = Field(1_000_000, ge=1, le=30_000_000, description=_MAX_ROWS)
    seed: Seed = 0


_HYPOTHESES = (
    Input(
        "pairs",
        "The folder that `score` wrote or its pairs.tsv, whose significant co-occurring pairs are tested; "
        "or a list with two events on each line.",
        required=False,
        members=("pairs.*",),
    ),
    Input("modules", "The folder that `modules` wrote, or its modules.tsv.", required=False, members=("modules.tsv*",)),
    Input(
        "pathways",
        "Gene sets (GMT, or gene and pathway) that divide modules. Default: exclusive events share a pathway.",
        required=False,
    ),
)
_DEPMAP = ("Model.*", "OmicsSomaticMutations.*", "OmicsSomaticMutationsMatrix*", "*Omics*CNGene*", "Omics*Signatures.*")

DRUGS = Step(
    name="drugs",
    help="Test whether co-occurring alterations change how cell lines respond to drugs.\n\n"
    "Double-altered lines are compared with single-altered ones, drug by drug and across all drugs. "
    "An interaction model tells effects of the pair from those of one event.",
    parameters=DrugsParameters,
    inputs=(
        Input(
            "lines",
            "The cell lines' alterations: a cohort folder, GDSC's feature table, or a folder of DepMap's files.",
            members=(*COHORT.members, *_DEPMAP),
        ),
        Input("response", "ln IC50 or AUC: lines by drugs, or a row for each line and drug."),
        *_HYPOTHESES,
        Input("samples", "A table of the lines' covariates and other names.", required=False, many=True),
        Input("drug_info", "A table of the drugs' names, targets and pathways.", required=False),
        Input("calls", "Your own calls for the similarity tests: 1 or S for sensitive, 0 or R.", required=False),
        Input(
            "cohort",
            "The tumors in which the pairs were found, for the classes and genes of their events.",
            required=False,
            members=COHORT.members,
        ),
    ),
    outputs=("drug_associations.tsv", "drug_single_events.tsv", "drug_similarity.tsv"),
    function="oncoweave.drugs.drugs:run",
    example="oncoweave drugs genomic_features.csv --response IC50.csv --pairs scores --out drugs",
    python="associate_drugs",
)

SIGNATURES = Step(
    name="signatures",
    help="Score gene sets in each sample, and test whether double-altered tumors differ.\n\n"
    "Scores are those of ssGSEA. With a cohort and pairs or modules, each tumor type is tested on its own.",
    parameters=SignaturesParameters,
    inputs=(
        Input("expression", "Genes by samples, or samples by genes, on any scale that ranks a sample's genes."),
        Input("gene_sets", "A GMT file, or a table of gene and set."),
        Input("cohort", "The samples' alterations, as a cohort folder.", required=False, members=COHORT.members),
        *_HYPOTHESES,
    ),
    outputs=("expression_scores.tsv", "expression_associations.tsv"),
    function="oncoweave.drugs.signatures:run",
    example="oncoweave signatures rsem.tsv --gene-sets hallmark.gmt --cohort cohort --pairs scores --out signatures",
    python="score_signatures",
)

SERVICE = Service("drugs", (DRUGS, SIGNATURES), warm_up="oncoweave.drugs.warm_up:warm_up")
