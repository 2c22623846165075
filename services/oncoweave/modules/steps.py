"""The steps of the modules service."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from oncoweave.core.step import COHORT, Input, Parameters, Seed, Service, Step

Share = Annotated[float, Field(ge=0, le=1)]


class ModulesParameters(Parameters):
    grow_from: Literal["significant", "paper_motif"] = Field(
        "significant", description="The column of the pairs table that marks the pairs from which modules grow."
    )
    max_size: int = Field(10, ge=3, le=50, description="The most events in a module.")
    min_gain: float = Field(
        1.0,
        ge=0,
        description="The summed score, in median seed scores, that an event needs to join a module to which no seed "
        "ties it. 0 fills every module, as the paper does.",
    )
    rounds: int = Field(3, ge=1, le=10, description="Searches, each without the pairs of the modules found before.")
    permutations: int | None = Field(
        None, ge=10, le=100_000, description="Networks with shuffled scores per round. Default: 20 to 1,000, by size."
    )
    fdr: float = Field(0.1, gt=0, le=1, description="The largest q-value of a reported module.")
    seed: Seed = 0


class ClassesParameters(Parameters):
    flat: bool = Field(False, description="Give the first split alone, with no limit of size, frequency or modularity.")
    min_size: int = Field(30, ge=2, description="The fewest samples in a class.")
    min_modularity: Share = Field(0.05, description="The least modularity of a split.")
    min_frequency: Share = Field(0.01, description="A split uses events in at least this share of its samples.")
    min_assayed: float = Field(
        0.8, ge=0.5, le=1, description="A split uses events that were assayed in at least this share of its samples."
    )
    max_depth: int = Field(10, ge=1, le=30, description="The most levels of classes.")
    permutations: int = Field(
        40, ge=0, le=10_000, description="The most shuffled matrices per split. 0 tests nothing, as in the paper."
    )
    alpha: float = Field(0.001, gt=0, le=0.5, description="The largest p-value of a split against its shuffles.")
    refine: bool | None = Field(
        None,
        description="After each greedy split, move single samples while modularity rises, which the paper does not. "
        "Default: on, except with `flat`.",
    )
    robustness: bool = Field(False, description="Classify again without 5, 20 and 50% of the samples, 15 times each.")
    seed: Seed = 0

    @property
    def refines(self) -> bool:
        return not self.flat if self.refine is None else self.refine

    @model_validator(mode="after")
    def _enough_shuffles(self) -> Self:
        if 0 < self.permutations < 5:
            raise ValueError("permutations must be 0, or at least 5")
        return self


MODULES = Step(
    name="modules",
    help="Find groups of events that depend on each other.\n\n"
    "Modules grow from significant pairs, and are tested against networks with shuffled scores.",
    parameters=ModulesParameters,
    inputs=(
        Input("pairs", "The folder that `score` wrote, or its pairs.tsv.", members=("pairs.*", "scored_events.tsv")),
    ),
    outputs=("modules.tsv", "module_pairs.tsv", "modules.graphml"),
    function="oncoweave.modules.motifs.run:run",
    example="oncoweave modules scores/pairs.tsv --out modules",
    python="find_modules",
    provides=("modules",),
)

CLASSES = Step(
    name="classes",
    help="Sort tumors into a hierarchy of classes by their alterations, whatever their tissue.\n\n"
    "Each split maximizes modularity, and is kept only if it beats those of shuffled matrices.",
    parameters=ClassesParameters,
    inputs=(
        COHORT,
        Input(
            "tree",
            "The folder of an earlier `classes` run, or its class_model.tsv: assign the samples to those classes.",
            required=False,
            members=("class_model.*",),
        ),
        Input(
            "actionable",
            "A table of gene or event, pathway and drug_family, in place of the built-in one.",
            required=False,
        ),
    ),
    outputs=("classes.tsv", "tree.tsv", "class_determinants.tsv"),
    function="oncoweave.modules.classes.run:run",
    example="oncoweave classes cohort --out classes",
    python="find_classes",
)

SERVICE = Service("modules", (MODULES, CLASSES), warm_up="oncoweave.modules.warm_up:warm_up")
