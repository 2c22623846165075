"""The two things that `compare` compares: two cohorts, or two groups of one."""

from typing import NamedTuple

from oncoweave.core.cohort import Cohort
from oncoweave.core.errors import InputError, listing
from oncoweave.core.formats.cohort_folder import read_cohort
from oncoweave.core.formats.layout import name_key
from oncoweave.core.job import Job
from oncoweave.core.ledger import Ledger
from oncoweave.scoring.design import Design, plan
from oncoweave.scoring.followups.parameters import CompareParameters


class Side(NamedTuple):
    name: str
    design: Design


def two_sides(job: Job[CompareParameters]) -> list[Side]:
    if bool(job.optional("other")) == bool(job.parameters.by):
        raise InputError("Give either a second cohort, or --by with the sample table's column of groups.")
    cohort = read_cohort(job.path("cohort"), job.workers)
    job.ledger.entries.extend(cohort.ledger.entries)
    if path := job.optional("other"):
        if job.parameters.groups:
            raise InputError("groups names two values of the column given as --by. Leave it out for two cohorts.")
        other = read_cohort(path, job.workers)
        job.ledger.entries.extend(other.ledger.entries)
        names = job.path("cohort").name, path.name
        distinct = names[0] != names[1]
        cohorts = dict(
            zip(names if distinct else ("the first cohort", "the second cohort"), (cohort, other), strict=True)
        )
    else:
        cohorts = _groups(cohort, job.parameters, job.ledger)
    _warn_of_shared_tumors(job.ledger, *cohorts.values())
    sides = []
    for name, own in cohorts.items():
        ledger = Ledger()
        sides.append(Side(name, plan(own, job.parameters, ledger=ledger, workers=job.workers)))
        job.ledger.entries.extend(entry._replace(source=name) for entry in ledger.entries)
    return sides


def _groups(cohort: Cohort, parameters: CompareParameters, ledger: Ledger) -> dict[str, Cohort]:
    columns = {name_key(name): name for name in cohort.samples.columns if name != "burden"}
    if not (column := columns.get(name_key(parameters.by))):
        raise InputError(
            f"by: the sample table has no column {parameters.by!r}. Choose among {listing(columns.values(), 12)}."
        )
    values = cohort.samples[column]
    keys = values.str.casefold()
    present = values[(values != "") & ~keys.duplicated()].sort_values().tolist()
    spelled = {value.casefold(): value for value in present}
    wanted = [name.strip().casefold() for name in parameters.groups] or list(spelled)
    if len(wanted) != 2 or wanted[0] == wanted[1] or not spelled.keys() >= set(wanted):
        raise InputError(
            f"The column {column!r} holds {listing(present, 8)}. Name two of these: --groups A --groups B."
        )
    ledger.count("dropped", "sample", int((~keys.isin(wanted)).sum()), f"in neither group of {column}")
    return {spelled[key]: cohort.select(samples=(keys == key).to_numpy()) for key in wanted}


def _warn_of_shared_tumors(ledger: Ledger, one: Cohort, other: Cohort) -> None:
    shared = {"sample": one.samples.index.intersection(other.samples.index).size}
    if "patient" in one.samples and "patient" in other.samples:
        shared["patient"] = len((set(one.samples["patient"]) & set(other.samples["patient"])) - {""})
    if kind := next((kind for kind, number in shared.items() if number), ""):
        ledger.warn(
            f"The two sides have {shared[kind]:,} {kind} names in common. If those are the same people, the sides are "
            "not independent, and replication is overstated: keep each person on one side."
        )
