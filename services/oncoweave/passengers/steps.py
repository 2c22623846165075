"""The steps of the passengers service."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from oncoweave.core.step import REFERENCE, Input, Parameters, Seed, Service, Sharding, Step

NULL_SET_COLUMN = "null_set"
COHORT_LANES = 16  # cohorts are dealt out to this many units, since only the data say how many there are

Model = Literal["window", "segments", "covariates", "uniform"]
Window = Annotated[int, Field(ge=100, le=10_000_000)]


class NullSet(NamedTuple):
    name: str
    model: str
    window: int = 0


class NullParameters(Parameters):
    null_model: Model = Field(
        "window",
        description="How the twins' mutations move: within a window, to 50-kb segments by the cohort's mutation rate, "
        "to 10-kb bins with alike covariates, or anywhere and in any context.",
    )
    window: Window = Field(50_000, description="The farthest that the window model moves a mutation, in bases.")
    context: Literal["trinucleotide", "pentanucleotide"] = Field(
        "trinucleotide", description="The bases around a mutation that its new site must have, on either strand."
    )
    compare: tuple[Literal[Model, "none"], ...] = Field(
        ("window", "segments", "covariates", "uniform"),
        min_length=1,
        max_length=8,
        description="Other null models to compare with. `none` also leaves out the other windows.",
    )
    compare_windows: tuple[Window, ...] = Field(
        (10_000, 100_000),
        min_length=1,
        max_length=8,
        description="Other windows to compare with, if `window` is compared.",
    )
    seed: Seed = 0

    @property
    def null_sets(self) -> list[NullSet]:
        """The twins, their control, then the comparisons."""

        def of(model: str, window: int) -> NullSet:
            return NullSet(f"window_{window}", model, window) if model == "window" else NullSet(model, model)

        twins = of(self.null_model, self.window)
        others = [of(model, self.window) for model in self.compare if model != "none"]
        others += [of("window", window) for window in self.compare_windows if "window" in self.compare]
        return [twins, twins._replace(name="control"), *sorted(set(others) - {twins})]


class PassengersParameters(Parameters):
    permutations: int = Field(
        1000, ge=20, le=100_000, description="Label swaps within tumor-twin pairs behind each p-value."
    )
    folds: int = Field(5, ge=2, le=10, description="Groups of patients that are held out in turn.")
    min_tumors: int = Field(20, ge=10, description="The fewest tumors for which variance is estimated.")
    min_sites: int = Field(50, ge=5, description="The fewest recurrent sites for which variance is estimated.")
    max_mutations: int | None = Field(None, ge=1, description="Leave out hypermutated samples: those with more.")
    structural_permutations: int = Field(1000, ge=20, le=100_000, description="Moves of each structural variant.")
    seed: Seed = 0


def _optional(name: str, help: str, many: bool = False) -> Input:
    return Input(name, help, required=False, many=many)


_VARIANTS = Input(
    "variants",
    "An annotated whole-genome MAF, or the folder that `annotate` wrote.",
    members=("variants.tsv.gz", "structural_variants.tsv"),
)
_DRIVERS = _optional(
    "drivers",
    "Known drivers: a table of positions or genes, with or without samples, or a list of genes. "
    "Default: protein-altering variants of the known cancer genes.",
)
_MASK = _optional("mask", "A BED file of regions to leave out, beside the immune receptor loci.", many=True)

NULLS = Step(
    name="nulls",
    help="Draw null mutation sets: every passenger moves to another site with the same context.",
    parameters=NullParameters,
    inputs=(
        _VARIANTS,
        REFERENCE,
        _DRIVERS,
        _MASK,
        _optional("coverage", "A bedGraph of the share of samples, 0 to 1, in which each position is covered."),
    ),
    outputs=("null_sets.tsv",),
    function="oncoweave.passengers.nulls.run:collect_sets",
    provides=("_null_sets",),
    automatic=False,
    sharding=Sharding(lambda parameters: len(parameters.null_sets), "oncoweave.passengers.nulls.run:draw_sets"),
)

_FOR_BURDEN = (
    _optional("gene_sets", "Gene categories: GMT, or columns gene and set."),
    _optional("factor_families", "Families of transcription factors: GMT, or columns gene and set."),
    _optional("expression", "Expression of the tumors: genes in rows, samples in columns."),
    _optional("signatures", "A catalog of 96-channel signatures, or each sample's probabilities by channel."),
    _optional(
        "subclones", "Each mutation's subclone: sample, chromosome, position, and subclone and parent, or timing."
    ),
    _optional("segments", "Copy-number segments (SEG), whose changed parts are left out of allele frequencies."),
    _optional("catalog", "A list of driver genes to compare weak-driver genes with. Default: the known cancer genes."),
)

PASSENGERS = Step(
    name="passengers",
    help="Measure what passenger mutations contribute: their burden, and the variance that they explain.\n\n"
    "Each tumor is compared with a null twin, whose mutations have moved to other sites with the same context. "
    "With --null and an annotated VARIANTS, no reference is needed.",
    parameters=PassengersParameters,
    inputs=(
        _VARIANTS,
        Input(
            "null",
            "An annotated MAF of null twins, with the same sample names; a second is the control, and more are "
            "compared. Without it, null sets are drawn from --reference.",
            many=True,
            members=("variants.tsv.gz",),
        ),
        Input(REFERENCE.name, REFERENCE.help, required=False, members=REFERENCE.members),
        _DRIVERS,
        _MASK,
        _optional("samples", "A table of samples or donors: donor, tumor_type, age, vital status, survival time, msi."),
        *_FOR_BURDEN,
    ),
    outputs=("additive_variance.tsv", "weak_drivers.tsv", "passenger_analyses.tsv"),
    function="oncoweave.passengers.run:finish",
    example="oncoweave passengers cohort.maf.gz --reference bundle --out results",
    python="analyze_passengers",
    sharding=Sharding(
        lambda parameters: COHORT_LANES,
        "oncoweave.passengers.run:fit_cohorts",
        ignores=("structural_permutations", *(each.name for each in _FOR_BURDEN)),
    ),
)

SERVICE = Service("passengers", (NULLS, PASSENGERS), warm_up="oncoweave.passengers.nulls.kernel:warm_up")
