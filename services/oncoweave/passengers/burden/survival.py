"""Survival against the mean conservation of a tumor's passengers (Kumar 2020, section 9)."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats
from oncoweave.passengers.burden.common import (
    NORMAL_95,
    NotRunError,
    Outcome,
    need_conservation,
    normal_test,
    passengers,
    ratio,
    significant,
    with_q_values,
)
from oncoweave.passengers.inputs.extras import Extras
from oncoweave.passengers.study import Study
from oncoweave.passengers.tables import shaped

FEWEST_DEATHS = 10

_MAX_STEPS = 30


class Cox(NamedTuple):
    coefficients: Floats
    standard_errors: Floats


def fit_cox(time: Floats, dead: NDArray[np.bool_], covariates: Floats) -> Cox | None:
    """Proportional hazards with Efron's rule for ties. None if the partial likelihood has no maximum."""
    if not (np.ptp(covariates, axis=0) > 0).all():
        return None
    scale = covariates.std(axis=0)
    order = np.argsort(-time, kind="stable")
    x, time, deaths = ((covariates - covariates.mean(axis=0)) / scale)[order], time[order], np.flatnonzero(dead[order])
    last_at_risk = np.searchsorted(-time, -time[deaths], "right") - 1
    _, firsts, tie, sizes = np.unique(-time[deaths], return_index=True, return_inverse=True, return_counts=True)
    gone = ((np.arange(len(deaths)) - firsts[tie]) / sizes[tie])[:, None]
    count = x.shape[1]
    moments = np.column_stack([np.ones(len(x)), x, (x[:, :, None] * x[:, None]).reshape(len(x), -1)])

    def evaluate(beta: Floats) -> tuple[float, Floats, Floats]:
        scores = x @ beta - (x @ beta).max()
        weighted = np.exp(np.maximum(scores, -600))[:, None] * moments
        sums = weighted.cumsum(axis=0)[last_at_risk] - gone * np.add.reduceat(weighted[deaths], firsts)[tie]
        means = sums / sums[:, :1]
        first = means[:, 1 : 1 + count]
        information = means[:, 1 + count :].sum(axis=0).reshape(count, count) - first.T @ first
        return float(scores[deaths].sum() - np.log(sums[:, 0]).sum()), (x[deaths] - first).sum(axis=0), information

    beta = np.zeros(count)
    for _ in range(_MAX_STEPS):
        likelihood, gradient, information = evaluate(beta)
        if np.linalg.eigvalsh(information)[0] < 1e-6:
            return None
        step = np.linalg.solve(information, gradient)
        if np.abs(step).max() < 1e-9:
            return Cox(beta / scale, np.sqrt(np.linalg.inv(information).diagonal()) / scale)
        while evaluate(beta + step)[0] < likelihood - 1e-9:
            step /= 2
        beta = beta + step
    return None


def kaplan_meier(time: Floats, dead: NDArray[np.bool_]) -> pd.DataFrame:
    """At each distinct time, with Greenwood's 95% interval on the log scale."""
    times, place, leaving = np.unique(time, return_inverse=True, return_counts=True)
    at_risk, deaths = leaving[::-1].cumsum()[::-1], np.bincount(place, dead)
    survival = np.cumprod(1 - deaths / at_risk)
    margin = np.exp(NORMAL_95 * np.sqrt(np.cumsum(ratio(deaths, at_risk * (at_risk - deaths)))))
    bounds = {"low": survival / margin, "high": np.minimum(survival * margin, 1)}
    return pd.DataFrame({"time": times, "at_risk": at_risk, "deaths": deaths, "survival": survival, **bounds})


def mean_conservation(study: Study) -> "pd.Series[float]":
    """Of each patient's passenger SNVs."""
    rows = passengers(study.observed, "conservation", where=study.observed["base"] >= 0)
    return rows["conservation"].astype(np.float64).groupby(rows["patient"]).mean().reindex(study.patients.index)


def survival(study: Study, extras: Extras) -> Outcome:
    facts = study.patients[["time", "dead", "age"]]
    if facts.isna().all().any():
        raise NotRunError("needs --samples with age, vital status and survival time")
    need_conservation(study)
    facts, ledger = facts.assign(conservation=mean_conservation(study)), extras.job.ledger
    ledger.count("untested", "sample", facts.isna().any(axis=1).sum(), "lacks age, survival or conservation")
    rows, curves = [], []
    for cohort in study.cohorts:
        known = facts[cohort.span].dropna()
        time, dead = known["time"].to_numpy(), known["dead"].to_numpy() == 1
        if dead.sum() < FEWEST_DEATHS:
            ledger.name("untested", "cohort", [cohort.name], f"survival: under {FEWEST_DEATHS} deaths")
            continue
        if not (fit := fit_cox(time, dead, known[["conservation", "age"]].to_numpy())):
            ledger.name("untested", "cohort", [cohort.name], "survival: a covariate is constant, or orders the deaths")
            continue
        quartiles = known["conservation"].quantile([0.25, 0.5, 0.75]).to_numpy()
        units = np.array([quartiles[2] - quartiles[0], 1])
        coefficient, error = fit.coefficients, fit.standard_errors
        margin = NORMAL_95 * error
        table = {
            "covariate": ["mean_conservation", "age"],
            "coefficient": coefficient,
            "standard_error": error,
            "unit": units,
        }
        for name, shift in (("hazard_ratio", 0), ("hazard_ratio_low", -margin), ("hazard_ratio_high", margin)):
            table[name] = np.exp(np.minimum((coefficient + shift) * units, 700))
        labels = {"cohort": cohort.name, "patients": len(known), "deaths": dead.sum()}
        rows.append(pd.DataFrame(table).assign(p_value=normal_test(coefficient, error**2), **labels))
        upper = known["conservation"].to_numpy() > quartiles[1]
        for group, half in (("lower half", ~upper), ("upper half", upper)):
            if half.any():
                curves.append(kaplan_meier(time[half], dead[half]).assign(cohort=cohort.name, conservation=group))
    if not rows:
        raise NotRunError(f"needs a cohort with {FEWEST_DEATHS} deaths, and ages and conservation that vary")
    columns = "cohort:str covariate:str patients:int deaths:int coefficient standard_error unit hazard_ratio "
    models = with_q_values(shaped(rows, columns + "hazard_ratio_low hazard_ratio_high p_value"), "covariate")
    steps = shaped(curves, "cohort:str conservation:str time at_risk:int deaths:int survival low high")
    finding = significant(models[models["covariate"] != "age"], "Survival follows mean conservation", "cohort")
    return Outcome({"survival": models, "survival_curves": steps}, finding)
