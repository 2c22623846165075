"""Every variance model of one cohort, each beside its null-against-null control."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.random import stream
from oncoweave.core.workers import Workers
from oncoweave.passengers.inputs.mutations import CATEGORIES
from oncoweave.passengers.inputs.patients import POOLED
from oncoweave.passengers.steps import PassengersParameters
from oncoweave.passengers.study import NOT_WHOLE_GENOME, PatientGroup, Study
from oncoweave.passengers.variance.search import Row, Search, draw_swaps, search
from oncoweave.passengers.variance.sites import Sites, find_sites
from oncoweave.passengers.variance.weak_drivers import find_weak_drivers

MAX_TUMORS = 5000  # a fit then holds up to six matrices of 800 MB

Tables = dict[str, pd.DataFrame]
Mask = NDArray[np.bool_]

_COLUMNS = ["patient", "site", "category", "impact", "gene", "driver"]


class Model(NamedTuple):
    name: str
    indicator: bool = False  # of having a driver; otherwise drivers are sites like any other
    by_category: bool = False
    driverless: bool = False


# The paper's models 1, 2 and 3, and its run on tumors without drivers.
MODELS = (
    Model("drivers_and_passengers", indicator=True),
    Model("elements", by_category=True),
    Model("drivers_and_elements", indicator=True, by_category=True),
    Model("without_drivers", driverless=True),
)


@dataclass(frozen=True)
class Pairs:
    """Tumors and twins."""

    passengers: Sites
    everything: Sites  # with the drivers
    has_driver: Mask


def cohort_tasks(
    study: Study, cohort: PatientGroup, parameters: PassengersParameters, workers: Workers
) -> Iterator[Callable[[], Tables]]:
    """Independent pieces of work. Tumors of several cohorts are pooled only if they have no driver, as in the paper."""
    if cohort.name in study.targeted:
        row = {"model": MODELS[0].name, "component": "passengers", "n_tumors": len(cohort.patients)}
        yield lambda: {"additive_variance": pd.DataFrame([row | {"note": f"not estimated: {NOT_WHOLE_GENOME}"}])}
        return
    has_driver = study.patients["has_driver"].to_numpy()[cohort.span]

    def snvs(mutations: pd.DataFrame) -> pd.DataFrame:
        rows = cohort.rows(mutations)
        rows = rows.loc[(rows["base"] >= 0) & study.axis.autosomal(rows["site"].to_numpy()), _COLUMNS]
        return rows.assign(patient=rows["patient"] - cohort.patients.start)

    tumors, twins = snvs(study.observed), snvs(study.twins)
    pairs = _pair(tumors, twins, has_driver)
    control = (
        _split_twins(twins, has_driver) if study.control is None else _pair(snvs(study.control), twins, has_driver)
    )
    for model in MODELS[-1:] if cohort.name == POOLED else MODELS:
        yield partial(_with_control, model, pairs, control, parameters, workers)
    if cohort.name == POOLED:
        return
    yield partial(_weak_drivers, pairs, parameters, workers)
    for name, null in study.backgrounds.items():
        sites = pairs.passengers if null is study.twins else _passenger_sites(tumors, snvs(null), len(has_driver))
        yield partial(_comparison, name, replace(pairs, passengers=sites), parameters, workers)


def _pair(tumors: pd.DataFrame, twins: pd.DataFrame, has_driver: Mask) -> Pairs:
    return Pairs(
        _passenger_sites(tumors, twins, len(has_driver)), find_sites(tumors, twins, len(has_driver)), has_driver
    )


def _passenger_sites(tumors: pd.DataFrame, twins: pd.DataFrame, patients: int) -> Sites:
    return find_sites(tumors[~tumors["driver"]], twins[~twins["driver"]], patients)


def _split_twins(twins: pd.DataFrame, has_driver: Mask) -> Pairs:
    """A control of half the size from one null set: twins pair up by burden, and take turns at playing the tumor."""
    order = np.argsort(np.bincount(twins["patient"], minlength=len(has_driver)), kind="stable")
    pairs = order[: len(order) // 2 * 2].reshape(-1, 2)
    pairs[1::2] = pairs[1::2, ::-1]
    sides = [twins.assign(patient=pd.Index(side).get_indexer(pd.Index(twins["patient"]))) for side in pairs.T]
    first, second = (side[side["patient"] >= 0] for side in sides)
    return _pair(first, second, has_driver[pairs[:, 0]])


def _too_small(sites: Sites, parameters: PassengersParameters) -> str:
    if sites.patients > MAX_TUMORS:
        return f"{sites.patients:,} tumors, and the limit is {MAX_TUMORS:,}"
    lacking = [
        f"{count} {what}, of {needed} needed"
        for count, what, needed in (
            (sites.patients, "tumors", parameters.min_tumors),
            (len(sites), "recurrent sites", parameters.min_sites),
        )
        if count < needed
    ]
    return "; ".join(lacking)


def _fit(model: Model, pairs: Pairs, parameters: PassengersParameters, workers: Workers) -> Search:
    sites = pairs.passengers if model.indicator or model.driverless else pairs.everything
    sites = sites.among(~pairs.has_driver) if model.driverless else sites
    has_driver = pairs.has_driver if model.indicator else np.zeros(sites.patients, np.bool_)
    reason = _too_small(sites, parameters)
    if not reason and has_driver.all():
        reason = "every tumor has a driver, which leaves nothing to explain"
    if reason:
        row = {"component": "total" if model.by_category else "passengers", "n_sites": len(sites)}
        found = Search([row | {"note": f"not estimated: {reason}"}], [])
    else:
        components = {"passengers": sites}
        if model.by_category:
            category = sites.about["category"]
            components = {name: sites.columns(np.flatnonzero(category == at)) for at, name in enumerate(CATEGORIES)}
        swaps = draw_swaps(sites.patients, parameters.permutations, stream(parameters.seed, "label swaps"))
        found = search(components, has_driver, swaps, workers)
    labels = {"model": model.name, "n_tumors": sites.patients}
    return Search([labels | row for row in found.components], [labels | row for row in found.thresholds])


def _with_control(
    model: Model, pairs: Pairs, control: Pairs, parameters: PassengersParameters, workers: Workers
) -> Tables:
    found = _fit(model, pairs, parameters, workers)
    if found.thresholds:
        # A null set has no hotspots and thus fewer recurrent sites, which is no reason to go without a control.
        lenient = parameters.model_copy(update={"min_sites": 1, "min_tumors": 2})
        beside = {row["component"]: row for row in _fit(model, control, lenient, workers).components}
        for row in found.components:
            if row["component"] != "drivers":
                row |= {f"control_{name}": value for name, value in beside.get(row["component"], {}).items()}
    return {"additive_variance": pd.DataFrame(found.components), "threshold_search": pd.DataFrame(found.thresholds)}


def _comparison(name: str, pairs: Pairs, parameters: PassengersParameters, workers: Workers) -> Tables:
    rows = _fit(MODELS[0], pairs, parameters, workers).components
    return {
        "null_comparison": pd.DataFrame([row | {"null_set": name} for row in rows if row["component"] == "passengers"])
    }


def _weak_drivers(pairs: Pairs, parameters: PassengersParameters, workers: Workers) -> Tables:
    """In the tumors without drivers, as in the paper; in all tumors if those are too few."""
    sites, tumors = pairs.passengers.among(~pairs.has_driver), "without drivers"
    if _too_small(sites, parameters):
        sites, tumors = pairs.passengers, "all"
    if _too_small(sites, parameters):
        return {}
    swaps = draw_swaps(sites.patients, parameters.permutations, stream(parameters.seed, "label swaps"))
    found = find_weak_drivers(sites, swaps, parameters.folds, stream(parameters.seed, "folds"), workers)
    labels: Row = {"tumors_used": tumors, "n_tumors": sites.patients}
    return {
        "site_effects": found.ranking,
        "weak_driver_sets": pd.DataFrame(found.sets).assign(**labels),
        "weak_driver_curve": pd.DataFrame(found.curve),
        "held_out_prediction": pd.DataFrame(found.prediction),
    }
