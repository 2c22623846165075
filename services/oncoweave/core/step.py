"""How an analysis declares a step.

Command options, the run file, the Python functions, gRPC requests and Argo tasks all derive from these declarations.
A `steps.py` is imported by `--help`, so it imports no NumPy and names its functions as "module:function".
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from oncoweave.core.errors import InputError


class Parameters(BaseModel):
    """Each field has a default, a range and a description, and is a bool, int, float, str or Literal of strings,
    optional or in a tuple. Files are not parameters: see `Input`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Shape(NamedTuple):
    """A parameter's type, as the interfaces need it."""

    scalar: type
    choices: tuple[str, ...] = ()
    repeats: bool = False


def shape_of(annotation: Any) -> Shape:
    origin, members = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return Shape(str, members)
    if origin is tuple:
        return shape_of(members[0])._replace(repeats=True)
    if origin in (Annotated, Union, UnionType):
        return shape_of(next(member for member in members if member is not NoneType))
    return Shape(annotation)


P = TypeVar("P", bound=Parameters)

Seed = Annotated[int, Field(ge=0, lt=2**63, description="Seed of every random draw.")]


@dataclass(frozen=True)
class Input:
    """A file or folder that a step reads. In a run, the latest earlier step that `provides` this name supplies it."""

    name: str
    help: str
    required: bool = True
    many: bool = False
    labelled: bool = False  # written LABEL=PATH; implies `many`
    members: tuple[str, ...] = ()  # patterns for the files that matter in a folder; the others are never read or sent
    instead_of: str = ""  # a Literal parameter whose option also takes this file, as in `--genes all|FILE`
    named: bool = False  # an option even where it comes first

    @property
    def repeats(self) -> bool:
        return self.many or self.labelled


COHORT = Input(
    "cohort",
    "A cohort folder (gam.tsv, samples.tsv, events.tsv), or a matrix file alone.",
    members=("gam.*", "samples.*", "events.*"),
)
SEAL_FILE = "reference.checksums"
REFERENCE = Input(
    "reference",
    "A reference bundle, from `oncoweave reference`.",
    members=("reference.json", "reference.bin", SEAL_FILE),
)


@dataclass(frozen=True)
class Sharding(Generic[P]):
    """Splits a step into units (chains, tumors, repeats) whose results depend only on their index.

    `function(job, units: range)` writes one range's result to `job.out`. The step's own function then finds the
    folders of all ranges, in order, in `job.parts`, and must give the same bytes however the units were split.
    """

    units: Callable[[P], int]
    function: str
    ignores: tuple[str, ...] = ()  # parameters and inputs that no unit depends on: changing them reuses the parts


@dataclass(frozen=True)
class Step(Generic[P]):
    name: str  # one lowercase word: the command, the run file's section and, capitalized, the RPC
    help: str  # a line of summary, then optionally paragraphs
    parameters: type[P]
    inputs: tuple[Input, ...]  # the first, if required and not labelled, is the command's argument
    outputs: tuple[str, ...]  # the main files that it writes
    function: str  # takes a `Job`
    example: str = ""  # a command line; a step without one is not a command
    python: str = ""  # the name of its function in `oncoweave` and on `Client`
    provides: tuple[str, ...] = ()  # the inputs of later steps that its output folder can serve as
    automatic: bool = True  # part of every run that has its required inputs; otherwise the run file must name it
    recognizes: str = ""  # takes a Path, and says whether `oncoweave run PATH` should start at this step
    sharding: Sharding[P] | None = None
    arguments: tuple[str, ...] = ()  # inputs or parameters that follow the first input, without an option's name

    @property
    def rpc(self) -> str:
        return self.name.title().replace("_", "")

    def parse(self, values: Mapping[str, Any]) -> P:
        try:
            return self.parameters.model_validate(values)
        except ValidationError as error:
            raise InputError(f"{self.name}: {explain(error)}") from None


@dataclass(frozen=True)
class Service:
    """An analysis folder's `steps.py` holds one of these, as `SERVICE`. Its proto file has the same name."""

    name: str
    steps: tuple[Step[Any], ...]  # in the order in which they run
    warm_up: str = ""  # takes nothing, and compiles every kernel before a server reports that it is ready
    # RPCs that stream both ways and store nothing. The first request gives the inputs and parameters. The function
    # takes the `Job`, and returns one that turns each request's `batch` into the fields of a response.
    streams: tuple[Step[Any], ...] = ()


def explain(error: ValidationError) -> str:
    """One line that names each wrong value and what it should be."""
    problems = []
    for problem in error.errors():
        place = ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            problems.append(f"{place} is not a known option")
        else:
            problems.append(f"{place} is {str(problem['input'])[:60]!r}: {message}" if place else message)
    return "; ".join(problems).rstrip(".") + "."
