"""A cohort's patients, with their observed mutations and null sets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from oncoweave.core.errors import InputError, listing
from oncoweave.core.job import Job
from oncoweave.core.ledger import Ledger
from oncoweave.passengers.inputs.axis import Axis
from oncoweave.passengers.inputs.mutations import CODING, MAX_NULL_SETS, MutationFile, read_null_sets
from oncoweave.passengers.inputs.observed import Observed, read_observed
from oncoweave.passengers.inputs.patients import POOLED, choose_patients
from oncoweave.passengers.steps import PassengersParameters
from oncoweave.passengers.variance.sites import repeated_values

NOT_WHOLE_GENOME = "its mutations are mostly coding, as from an exome or a panel, and null sets need whole genomes"

_LARGEST_IMBALANCE = 0.05


class PatientGroup(NamedTuple):
    """One of the study's cohorts, or all of them pooled."""

    name: str
    patients: range

    def rows(self, mutations: pd.DataFrame) -> pd.DataFrame:
        start, stop = np.searchsorted(
            mutations["patient"], np.array([self.patients.start, self.patients.stop], np.int32)
        )
        return mutations.iloc[start:stop]

    @property
    def span(self) -> slice:
        return slice(self.patients.start, self.patients.stop)


@dataclass(frozen=True)
class Study:
    """Mutations are as in `MutationFile`, unmasked, with `driver`, and sorted by `patient`, a row of `patients`.

    Of the null sets after the first, only the rows that an analysis can use are kept: those at recurrent sites, and
    those that destroy a protein or change a motif.
    """

    patients: pd.DataFrame
    observed: pd.DataFrame
    nulls: dict[str, pd.DataFrame]  # the twins, their control, then the comparisons
    annotations: frozenset[str]
    axis: Axis
    drivers_listed: bool

    @property
    def twins(self) -> pd.DataFrame:
        return next(iter(self.nulls.values()))

    @property
    def control(self) -> pd.DataFrame | None:
        return list(self.nulls.values())[1] if len(self.nulls) > 1 else None

    @property
    def backgrounds(self) -> dict[str, pd.DataFrame]:
        return {name: rows for at, (name, rows) in enumerate(self.nulls.items()) if at != 1}

    @cached_property
    def cohorts(self) -> list[PatientGroup]:
        groups = self.patients.groupby("cohort").indices
        return [PatientGroup(str(name), range(rows[0], rows[-1] + 1)) for name, rows in groups.items()]

    @property
    def with_pooled(self) -> list[PatientGroup]:
        return self.cohorts + ([PatientGroup(POOLED, range(len(self.patients)))] if len(self.cohorts) > 1 else [])

    @cached_property
    def targeted(self) -> frozenset[str]:
        """The cohorts of exomes or panels. Their twins land where nothing was sequenced, which reads as selection."""

        def coding_share(rows: pd.DataFrame) -> float:
            passengers = rows["category"][~rows["driver"]]
            return np.count_nonzero(passengers == CODING) / max(len(passengers), 1)

        shares = {
            each.name: [coding_share(each.rows(rows)) for rows in (self.observed, self.twins)] for each in self.cohorts
        }
        names = {name for name, (observed, null) in shares.items() if observed > max(0.3, 3 * null)}
        return frozenset(names | {POOLED} if names else ())


def load_study(job: Job[PassengersParameters]) -> Study:
    observed = read_observed(job, job.ledger)
    sets = _read_nulls(job, observed)
    twins = next(sets)
    named = twins.rows["sample"].cat.categories
    patients = choose_patients(observed, named, job.optional("samples"), job.parameters.max_mutations, job.ledger)
    tumors = _of_patients(observed.file.rows, patients, dropping=("donor", "cohort", "change", "ref", "alt"))
    nulls: dict[str, pd.DataFrame] = {}
    for at, file in enumerate(chain([twins], sets)):
        if at == MAX_NULL_SETS:
            raise InputError(f"There are over {MAX_NULL_SETS} null sets, which is the limit.")
        name = re.sub(r"^\d+_", "", file.label) or file.name.partition(".")[0]
        name = f"{name}_{at + 1}" if name in nulls else name
        rows = _distinct(_of_patients(file.rows, patients))
        _check_balance(f"The null set {name}", rows, tumors, job.ledger)
        nulls[name] = _usable(rows, next(iter(nulls.values())) if at == 1 else tumors) if at else rows
    _state_assumptions(observed, tumors, job.ledger)
    return Study(patients, tumors, nulls, observed.file.columns, observed.axis, observed.drivers.listed)


def _read_nulls(job: Job[PassengersParameters], observed: Observed) -> Iterator[MutationFile]:
    own, samples = observed.file, observed.file.rows["sample"].cat.categories
    for file in chain.from_iterable(read_null_sets(path, observed.axis, job.workers) for path in job.paths("null")):
        if lacking := (own.columns - file.columns) & {"element", "impact_score", "lof"}:
            raise InputError(f"{file.name} lacks {listing(sorted(lacking))}. Annotate it as {own.name} was.")
        if extra := (file.columns - own.columns) & {"element", "impact_score", "lof"}:
            raise InputError(f"{own.name} lacks {listing(sorted(extra))}. Annotate it as {file.name} was.")
        if file.build and own.build and file.build != own.build:
            raise InputError(f"{file.name} is on {file.build} and {own.name} on {own.build}. Use one genome build.")
        if not (named := file.rows["sample"].cat.categories).isin(samples).any():
            raise InputError(
                f"{file.name} has the samples {listing(named, 3)}, and {own.name} has {listing(samples, 3)}. "
                "Give each twin the name of its tumor."
            )
        sites = file.rows["site"].to_numpy()
        file.rows["driver"] = observed.drivers.match(file.rows)
        file.rows["sample"] = file.rows["sample"].mask((sites < 0) | observed.mask.overlaps(sites, sites + 1))
        yield file


def _of_patients(rows: pd.DataFrame, patients: pd.DataFrame, dropping: Sequence[str] = ()) -> pd.DataFrame:
    """Takes the columns out of `rows`, so that no table is held twice."""
    samples = rows.pop("sample")
    places = np.append(pd.Index(patients["sample"]).get_indexer(samples.cat.categories), -1).astype(np.int32)
    patient = places[samples.cat.codes]
    order = np.argsort(patient.astype(np.min_scalar_type(-len(patients))), kind="stable")[
        np.count_nonzero(patient < 0) :
    ]
    columns = {name: rows.pop(name).array.take(order) for name in rows.columns if name not in dropping}
    return pd.DataFrame({"patient": patient[order], **columns}, copy=False)


def _distinct(rows: pd.DataFrame) -> pd.DataFrame:
    """Without the repeats of a mutation. Only rows that share a cheap hash are compared."""
    hashes = rows["site"] * 1_000_003 + rows["patient"]
    suspects = rows[hashes.isin(repeated_values(hashes))].sort_values(["impact", "lof"])
    repeats = suspects.index[suspects.duplicated(["patient", "site", "base"])]
    return rows.drop(repeats) if len(repeats) else rows


def _usable(rows: pd.DataFrame, partner: pd.DataFrame) -> pd.DataFrame:
    recurrent = rows["site"].isin(repeated_values(rows["site"], partner["site"]))
    return rows[recurrent | rows["lof"] | (rows["motif_gains"] != "") | (rows["motif_breaks"] != "")]


def _check_balance(name: str, null: pd.DataFrame, tumors: pd.DataFrame, ledger: Ledger) -> None:
    """The models would read any excess of mutations on one side as selection."""
    if len(null) == len(tumors) and np.array_equal(np.sort(null["site"]), np.sort(tumors["site"])):
        raise InputError(f"{name} holds the observed mutations themselves. Give a null set, or leave out --null.")
    counts = [np.count_nonzero(~rows["driver"]) for rows in (null, tumors)]
    if abs(counts[0] - counts[1]) > _LARGEST_IMBALANCE * counts[1]:
        ledger.warn(
            f"{name} has {counts[0]:,} passengers against {counts[1]:,} observed, and the difference can read as "
            "selection. Draw null sets with the same drivers and mask, and check the coverage."
        )


def _state_assumptions(observed: Observed, tumors: pd.DataFrame, ledger: Ledger) -> None:
    if not observed.drivers.listed:
        ledger.assume("With no --drivers, the protein-altering variants of the known cancer genes are the drivers.")
    elif not tumors["driver"].any():
        ledger.warn("No mutation matches the list of drivers. Check its sample names and genome build.")
    elif len(idle := observed.drivers.unmatched(tumors)):
        ledger.assume(f"{len(idle):,} listed driver positions have no mutation among the study's tumors.")
    if "impact_score" not in observed.file.columns:
        ledger.assume("The variants have no impact_score, so only the threshold 0 is tried.")
    elif (uncertain := tumors["uncertain"][tumors["impact_class"] >= 0].mean()) > 0.01:
        ledger.warn(
            f"The reference lacks tracks that could raise the impact class of {uncertain:.0%} of the mutations. "
            "Impact classes and thresholds rest on the features that it has, so they are not the paper's."
        )
