"""Deleterious losses of function against each background (Kumar 2020, section 5)."""

import numpy as np
import pandas as pd

from oncoweave.passengers.burden.common import (
    NotRunError,
    Outcome,
    comparable,
    count_test,
    ratio,
    significant,
    with_q_values,
)
from oncoweave.passengers.inputs.extras import Extras
from oncoweave.passengers.inputs.symbols import comparable_symbols
from oncoweave.passengers.study import Study
from oncoweave.passengers.tables import shaped


def loss_by_category(study: Study, extras: Extras) -> Outcome:
    """Tests each category's share of all losses. Listed drivers are set against all losses of a background."""
    members = pd.DataFrame(
        [(name, gene) for name, genes in extras.categories.items() for gene in genes], columns=["category", "gene"]
    )
    sizes = members.groupby("category").size()

    def count(losses: pd.DataFrame) -> pd.DataFrame:
        hits = members.merge(losses["gene"].value_counts().reset_index())
        return hits.groupby("category")["count"].agg(["sum", "size"]).reindex(sizes.index, fill_value=0)

    observed, parts = _observed(study), []
    for background, null in study.backgrounds.items():
        null = _losses(null)
        kinds = {"passengers": (observed[~observed["driver"]], null[~null["driver"]])}
        if study.drivers_listed:  # by default the drivers are defined by their genes, so there is nothing to test
            kinds["drivers"] = observed[observed["driver"]], null
        for cohort in comparable(study):
            for kind, sets in kinds.items():
                real, drawn = (cohort.rows(rows) for rows in sets)
                if len(real) and len(drawn):
                    found, expected = count(real), count(drawn)
                    table = {
                        "genes": sizes,
                        "observed": found["sum"],
                        "null": expected["sum"],
                        "expected": expected["sum"] * len(real) / len(drawn),
                        "observed_share_of_genes": found["size"] / sizes,
                        "null_share_of_genes": expected["size"] / sizes,
                        "p_value": count_test(found["sum"], expected["sum"], len(real) / (len(real) + len(drawn))),
                    }
                    labelled = pd.DataFrame(table).assign(cohort=cohort.name, background=background, mutations=kind)
                    parts.append(labelled.reset_index().query("observed + null > 0"))
    columns = "cohort:str background:str mutations:str category:str genes:int observed:int null:int expected "
    losses = shaped(parts, columns + "observed_share_of_genes null_share_of_genes p_value")
    if losses.empty:
        raise NotRunError("needs --gene-sets with genes that passengers or their twins destroy")
    losses.insert(8, "ratio", ratio(losses["observed"], losses["expected"]))
    losses = with_q_values(losses, "cohort", "background", "mutations")
    main = losses[(losses["background"] == next(iter(study.nulls))) & (losses["mutations"] == "passengers")]
    finding = significant(
        with_q_values(main), "Passenger losses of function depart from the twins'", "category", "cohort"
    )
    return Outcome({"lof_categories": losses}, finding)


def loss_by_gene(study: Study, extras: Extras) -> Outcome:
    """Counts the patients with a passenger that destroys the gene."""
    observed, parts = _observed(study), []
    for background, null in study.backgrounds.items():
        sides = {"observed": observed, "null": _losses(null)}
        sides = {name: rows[~rows["driver"]].drop_duplicates(["patient", "gene"]) for name, rows in sides.items()}
        for cohort in comparable(study):
            counts = pd.DataFrame({name: cohort.rows(rows)["gene"].value_counts() for name, rows in sides.items()})
            parts.append(
                counts.sort_index().reset_index(names="gene").assign(cohort=cohort.name, background=background)
            )
    genes = shaped(parts, "cohort:str background:str gene:str observed:int null:int")
    genes = with_q_values(genes.assign(p_value=count_test(genes["observed"], genes["null"])), "cohort", "background")
    main = with_q_values(genes[genes["background"] == next(iter(study.nulls))])
    return Outcome({"lof_genes": genes}, significant(main, "A gene's losses depart from the twins'", "gene", "cohort"))


def _observed(study: Study) -> pd.DataFrame:
    if (losses := _losses(study.observed)).empty:
        raise NotRunError("needs deleterious losses of function, and the variants have none")
    return losses


def _losses(mutations: pd.DataFrame) -> pd.DataFrame:
    rows = mutations.iloc[np.flatnonzero(mutations["lof"])][["patient", "gene", "driver"]]
    return rows.assign(gene=comparable_symbols(rows["gene"])).query("gene != ''")
