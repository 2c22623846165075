"""Joins the cohorts' variance results into the published tables, and says what they show."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from oncoweave.core.fdr import benjamini_hochberg
from oncoweave.core.hypergeometric import chance_of_at_least
from oncoweave.core.ledger import Ledger
from oncoweave.passengers.inputs.axis import Axis
from oncoweave.passengers.inputs.mutations import CATEGORIES
from oncoweave.passengers.inputs.symbols import comparable_symbols
from oncoweave.passengers.tables import shaped
from oncoweave.passengers.variance.weak_drivers import CONFIDENCE, SIGNIFICANCE

_ESTIMATE = "threshold n_sites:int variance_explained standard_error"
_COLUMNS = {
    "additive_variance": f"cohort:str model:str component:str {_ESTIMATE} p_value q_value paper_p_value "
    "unconstrained_variance_explained liability_variance_explained liability_standard_error variance_per_site "
    "control_n_sites control_variance_explained control_standard_error control_unconstrained_variance_explained "
    "control_p_value n_tumors:int note:str",
    "threshold_search": f"cohort:str model:str component:str {_ESTIMATE}",
    "null_comparison": f"cohort:str null_set:str {_ESTIMATE} p_value unconstrained_variance_explained note:str",
    "site_effects": "cohort:str rank:int site:int gene:str category:int impact tumors:int twins:int effect q_value "
    "called_95:bool called_99:bool in_paper_set_95:bool in_paper_set_99:bool",
    "weak_driver_sets": "cohort:str tumors_used:str n_tumors:int confidence:int variance_explained lower_bound p_value "
    "n_sites:int held_out_variance_explained weak_drivers:int deleterious_passengers:int weak_drivers_per_tumor "
    "deleterious_passengers_per_tumor paper_n_sites:int paper_weak_drivers:int paper_deleterious_passengers:int "
    "paper_weak_drivers_per_tumor note:str",
    "weak_driver_curve": "cohort:str n_sites:int refitted held_out",
    "held_out_prediction": "cohort:str fold:int patients:int training_variance_explained accuracy tumor_above_twin",
}
_MOST_COHORTS_NAMED = 6


def variance_tables(
    parts: Mapping[str, Sequence[pd.DataFrame]], axis: Axis, catalog: Collection[str]
) -> dict[str, pd.DataFrame]:
    tables = {name: shaped(parts.get(name, ()), columns) for name, columns in _COLUMNS.items()}
    variance = tables["additive_variance"]
    variance.loc[variance["component"] == "drivers", "n_sites"] = 1  # the indicator
    variance["q_value"] = variance.groupby(["model", "component"])["p_value"].transform(benjamini_hochberg)
    sites = tables["site_effects"]
    chromosomes, positions = axis.locate(sites.pop("site").to_numpy())
    sites.insert(2, "chromosome", pd.Series(chromosomes, dtype="str"))
    sites.insert(3, "position", positions)
    sites["category"] = pd.Series([CATEGORIES[at] for at in sites["category"]], dtype="str")
    sites["impact"] = sites["impact"].round(5)  # it was kept in single precision
    called = sites[sites["called_95"] | sites["called_99"]]
    tables["weak_drivers"] = called[called["effect"] > 0]
    tables["deleterious_passengers"] = called[called["effect"] < 0]
    return tables | _genes(sites, tables["weak_drivers"], catalog)


def _genes(sites: pd.DataFrame, weak: pd.DataFrame, catalog: Collection[str]) -> dict[str, pd.DataFrame]:
    """Only a gene with a recurrent site could have been found, so those are the universe of the overlap test."""
    weak = weak[weak["gene"] != ""]
    genes = weak.groupby(["cohort", "gene"], as_index=False).agg(
        sites=("rank", "size"),
        best_rank=("rank", "min"),
        called_95=("called_95", "any"),
        called_99=("called_99", "any"),
    )
    genes["in_catalog"] = comparable_symbols(genes["gene"]).isin(catalog)
    overlaps = []
    if len(genes):
        universe = comparable_symbols(sites["gene"][sites["gene"] != ""].drop_duplicates()).isin(catalog)
        for level in CONFIDENCE:
            found = genes[genes[f"called_{level}"]].drop_duplicates("gene")["in_catalog"]
            p_value = chance_of_at_least(found.sum(), len(found), universe.sum(), len(universe))[0]
            counts = {"genes": len(found), "in_catalog": found.sum(), "tested_genes": len(universe)}
            overlaps.append({"confidence": level, **counts, "tested_in_catalog": universe.sum(), "p_value": p_value})
    columns = "confidence:int genes:int in_catalog:int tested_genes:int tested_in_catalog:int p_value"
    return {
        "weak_driver_genes": genes.sort_values(["cohort", "best_rank"]),
        "weak_driver_catalog": shaped([pd.DataFrame(overlaps)], columns),
    }


def variance_findings(tables: Mapping[str, pd.DataFrame], ledger: Ledger) -> list[str]:
    variance = tables["additive_variance"]
    tested = variance[variance["p_value"].notna()]
    # Each cohort's first test: model 1, unless every tumor has a driver.
    main = tested.sort_values("component", key=lambda names: names != "passengers", kind="stable").drop_duplicates(
        "cohort"
    )
    findings = [
        _sentence(row) for row in main.sort_values(["p_value", "cohort"]).head(_MOST_COHORTS_NAMED).to_dict("records")
    ]
    if len(main) > _MOST_COHORTS_NAMED:
        findings.append(f"{len(main) - _MOST_COHORTS_NAMED} more cohorts are in additive_variance.tsv.")
    small = variance[~variance["cohort"].isin(main["cohort"])].drop_duplicates("cohort")
    for row in variance[variance["note"].str.startswith("not estimated")].to_dict("records"):
        ledger.name("untested", "model", [f"{row['cohort']}: {row['model']}, {row['component']}"], row["note"])
    if len(small):
        largest = small.sort_values("n_sites", ascending=False, kind="stable").iloc[0]
        reason = largest["note"].removeprefix("not estimated: ")
        size = "is too small" if reason.endswith("needed") else "is too large"
        verdict = size if reason[0].isdigit() else "is unfit"
        others = f", nor for {len(small) - 1} more" if len(small) > 1 else ""
        findings.append(
            f"The cohort {largest['cohort']!r} {verdict} for additive variance: {reason}. No estimate is given{others}."
        )
    if len(failed := tested[benjamini_hochberg(tested["control_p_value"]) <= SIGNIFICANCE]):
        ledger.warn(
            f"Null against null explains variance in {', '.join(failed['cohort'].unique())}: distrust it there."
        )
    sets = tables["weak_driver_sets"].query("confidence == 95 and n_sites > 0")
    accuracy = tables["held_out_prediction"].groupby("cohort")["accuracy"].mean()
    return findings + [
        f"{row['cohort']}: {row['weak_drivers']} sites look like weak drivers and {row['deleterious_passengers']} like "
        f"deleterious passengers. Held-out tumors carry {row['weak_drivers_per_tumor']:.2f} weak drivers each, and are "
        f"told from twins with {accuracy[row['cohort']]:.0%} accuracy. A hotspot that the null misses looks the same."
        for row in sets.head(_MOST_COHORTS_NAMED).to_dict("records")
    ]


def _sentence(row: Mapping[Any, Any]) -> str:
    what = "passengers" if row["component"] == "passengers" else f"{row['component']} sites, drivers included,"
    control = row["control_variance_explained"]
    return (
        f"{row['cohort']}: {what} explain {row['variance_explained']:.1%} of the variance between tumors and twins "
        f"(standard error {row['standard_error']:.1%}, p = {row['p_value']:.2g}, {row['n_sites']:,} sites"
        f"{', tumors without drivers' if row['model'] == 'without_drivers' else ''}); null against null "
        f"{'has too few recurrent sites' if np.isnan(control) else f'gives {control:.1%}'}."
    )
