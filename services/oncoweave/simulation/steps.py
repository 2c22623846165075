"""The steps of the simulation service."""

from typing import Literal, Self

from pydantic import Field, model_validator

from oncoweave.core.step import COHORT, Input, Parameters, Seed, Service, Sharding, Step

DEFAULT_DRIVER_RATE = 1e-3
MAX_SELECTABLE_GENES = 2_000
MAX_SAMPLED_CELLS = 256_000
MIN_ADVANTAGE = 1e-4


class SimulateParameters(Parameters):
    tumors: int = Field(1_000, ge=1, le=9_999_999, description="Tumors in the cohort.")
    network: Literal["none", "sparse", "dense"] = Field(
        "sparse",
        description="The dependencies: none; two random neighbors for each gene; or six communities, positive within "
        "and negative between.",
    )
    factor: float = Field(
        20.0,
        gt=1,
        le=10_000,
        description="A carried gene multiplies the chance of each positive neighbor by this, and divides that of each "
        "negative one.",
    )
    advantage: float = Field(
        0.004, ge=0, le=0.5, description="Bozic's s: a cell with k drivers dies with probability (1 - s)^k / 2."
    )
    driver_rate: float | None = Field(
        None,
        ge=0,
        le=0.1,
        description=f"Bozic's u: the chance that a division gives one daughter a driver. By default "
        f"{DEFAULT_DRIVER_RATE}, or fitted to the cohort in `fit`.",
    )
    passenger_rate: float = Field(0.016, ge=0, le=1, description="Passengers that a cell gains per generation.")
    final_size: float = Field(1e9, ge=2, le=1e14, description="Cells at which a tumor is sequenced.")
    total_genes: int = Field(
        20_000, ge=20, le=99_999, description="All genes. Passengers fall in the unselectable ones."
    )
    selectable_genes: int = Field(
        500, ge=12, le=MAX_SELECTABLE_GENES, description="Genes that can be drivers. `fit` replaces them."
    )
    skew: float = Field(
        0.8, ge=0, le=3, description="The rate of the selectable gene of rank r is r^-skew. `fit` replaces this."
    )
    cell_fraction: float | None = Field(
        None,
        ge=0.01,
        le=1,
        description="Report the mutations in at least this share of a tumor's cells, not those of its largest clone.",
    )
    sampled_cells: int = Field(
        1_000,
        ge=100,
        le=MAX_SAMPLED_CELLS,
        description="Cells sequenced per tumor. More are taken where these are too few to show the largest clone.",
    )
    maf: bool = Field(False, description="Also write the drivers and passengers as a MAF.")
    seed: Seed = 0

    @model_validator(mode="after")
    def _can_grow(self) -> Self:
        if self.advantage < MIN_ADVANTAGE:
            raise ValueError(
                f"with an advantage of {self.advantage:g}, cells die about as often as they divide, so no tumor can "
                f"grow in a lifetime. Give at least {MIN_ADVANTAGE}"
            )
        return self


class ExperimentParameters(Parameters):
    against: tuple[str, ...] = Field(
        (),
        description="Labels of the cohorts that tail ratios are taken against. By default, the real cohorts and those "
        "simulated without dependencies.",
    )


SIMULATE = Step(
    name="simulate",
    help="Simulate a cohort of tumors whose dependencies are known.\n\n"
    "Each tumor grows from one cell by a branching process. A signed network makes a driver more or less likely once "
    "its neighbor is present. The result is a cohort folder, with the network as truth.tsv.",
    parameters=SimulateParameters,
    inputs=(
        Input(
            "network_file",
            "Your own network: a table with event_1, event_2 and sign (1 or -1).",
            required=False,
            instead_of="network",
        ),
        Input(
            "fit",
            "A real cohort. Its events become the selectable genes, with rates fitted to their frequencies.",
            required=False,
            members=COHORT.members,
        ),
    ),
    outputs=("gam.tsv.gz", "samples.tsv", "events.tsv", "truth.tsv"),
    function="oncoweave.simulation.simulate:simulate",
    example="oncoweave simulate --network sparse --tumors 5000 --out simulated",
    python="simulate",
    provides=("cohort", "truth"),
    automatic=False,
    sharding=Sharding(lambda parameters: parameters.tumors, "oncoweave.simulation.simulate:grow_tumors"),
)

EXPERIMENT = Step(
    name="experiment",
    help="Compare scored cohorts, simulated and real.\n\n"
    "Gives the tail ratios of their scores and, where the truth is known, precision and recall by cohort size. "
    "Cohorts with the same truth count as sizes of one series; a cohort without a truth counts as real.",
    parameters=ExperimentParameters,
    inputs=(
        Input("pairs", "Each cohort's pairs.tsv, or the folder that holds it.", labelled=True, members=("pairs.tsv",)),
        Input(
            "truth",
            "Each simulated cohort's truth.tsv, or the folder that holds it.",
            required=False,
            labelled=True,
            members=("truth.tsv",),
        ),
    ),
    outputs=("experiment_tails.tsv", "experiment_recovery.tsv"),
    function="oncoweave.simulation.experiment:experiment",
    example="oncoweave experiment --pairs real=luad --pairs sparse=scored --truth sparse=simulated --out compared",
    python="evaluate_experiment",
    automatic=False,
)

SERVICE = Service("simulation", (SIMULATE, EXPERIMENT), warm_up="oncoweave.simulation.tumor:warm_up")
