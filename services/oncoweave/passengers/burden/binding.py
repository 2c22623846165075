"""Transcription factor motifs that passengers create and break (Kumar 2020, section 6)."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from oncoweave.core.formats.gene_sets import read_gene_sets
from oncoweave.core.formats.maf import COLUMNS
from oncoweave.core.formats.table import open_table
from oncoweave.passengers.burden.common import (
    NotRunError,
    Outcome,
    comparable,
    count_test,
    ratio,
    significant,
    with_q_values,
)
from oncoweave.passengers.inputs.clinical import locate_samples
from oncoweave.passengers.inputs.extras import Extras
from oncoweave.passengers.inputs.symbols import comparable_symbols
from oncoweave.passengers.study import Study
from oncoweave.passengers.tables import shaped

EVENTS = {"gain": "motif_gains", "break": "motif_breaks"}
LEAST_BIAS, FEWEST_EVENTS = 0.4, 15

_FEWEST_IN_GROUP = 3


def motif_events(mutations: pd.DataFrame) -> pd.DataFrame:
    """One row for each passenger, `event` and `factor`, by patient. `row` is the mutation's label."""
    parts = []
    for event, column in EVENTS.items():
        rows = mutations.loc[
            (mutations[column] != "") & ~mutations["driver"], ["patient", "base", "target_gene", column]
        ]
        parts.append(_one_each(rows.reset_index(names="row"), column, "factor").assign(event=event))
    return pd.concat(parts).sort_values("patient", kind="stable", ignore_index=True)


def _one_each(rows: pd.DataFrame, column: str, name: str) -> pd.DataFrame:
    """A row for each item of a categorical column of lists, which are split once each."""
    lists = rows[column].cat.remove_unused_categories()
    items = pd.Series(lists.cat.categories, dtype="str").str.split(",").explode().astype("str").str.strip().rename(name)
    return rows.assign(**{column: lists.cat.codes}).join(items[items != ""], column, how="inner").drop(columns=column)


def _observed_events(study: Study) -> pd.DataFrame:
    if (events := motif_events(study.observed)).empty:
        raise NotRunError("needs motifs and regulatory regions in the reference bundle")
    return events


def gain_and_loss(study: Study, extras: Extras) -> Outcome:
    """Each factor's share of all gains, or of all breaks, against its share in a background."""
    observed, parts = _observed_events(study), []
    for background, null in study.backgrounds.items():
        sides = {"observed": observed, "null": motif_events(null)}
        for cohort in comparable(study):
            counts = {}
            for name, events in sides.items():
                rows = cohort.rows(events)
                counts[name] = rows.groupby([(rows["base"] >= 0).rename("snv"), "event", "factor"]).size()
            table = pd.DataFrame(counts).fillna(0).sort_index().reset_index()
            parts.append(
                table.assign(
                    cohort=cohort.name, background=background, variants=np.where(table["snv"], "SNVs", "other")
                )
            )
    table = shaped(parts, "cohort:str background:str variants:str event:str factor:str observed:int null:int")
    within = ["cohort", "background", "variants", "event"]
    totals = table.groupby(within)[["observed", "null"]].transform("sum")
    for name in totals.columns:
        table[f"{name}_share"] = ratio(table[name], totals[name])
    table["difference"] = table["observed_share"] - table["null_share"]
    table["p_value"] = count_test(table["observed"], table["null"], totals["observed"] / totals.sum(axis=1))
    table = with_q_values(table, *within)
    main = with_q_values(table[table["background"] == next(iter(study.nulls))])
    finding = significant(main, "Motif gains or breaks depart from the twins'", "factor", "event", "cohort")
    return Outcome({"binding_factors": table}, finding)


def _by_family(events: pd.DataFrame, families: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """A mutation counts once for a family, however many of its members' motifs it changes."""
    family_of = {factor.upper(): family for family, factors in families.items() for factor in factors}
    renamed = events["factor"].map({name: family_of.get(name.upper(), name) for name in events["factor"].unique()})
    return events.assign(factor=renamed.astype("str")).drop_duplicates(["row", "event", "factor"])


def _bias(study: Study, extras: Extras) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table of biases, and the events behind it."""
    families = read_gene_sets(path) if (path := extras.job.optional("factor_families")) else {}
    events = _one_each(_by_family(_observed_events(study), families), "target_gene", "gene")
    events = events.sort_values("patient", kind="stable")
    chances, parts = _by_family(motif_events(study.twins), families), []

    def counted(rows: pd.DataFrame, *keys: str) -> pd.DataFrame:
        return (
            rows.assign(gains=rows["event"] == "gain", breaks=rows["event"] == "break")
            .groupby(list(keys))[["gains", "breaks"]]
            .sum()
        )

    for cohort in comparable(study):
        counts = counted(cohort.rows(events), "factor", "gene")
        counts = counts[counts.sum(axis=1) >= FEWEST_EVENTS].reset_index()
        # The twins show how much easier it is to create a factor's motif than to break it.
        room = counted(cohort.rows(chances), "factor").reindex(counts["factor"], fill_value=0).to_numpy() + 1
        gains, breaks = (counts[["gains", "breaks"]].to_numpy() / room).T
        parts.append(counts.assign(cohort=cohort.name, bias=(gains - breaks) / (gains + breaks)))
    table = shaped(parts, "cohort:str factor:str gene:str gains:int breaks:int bias")
    if table.empty:
        raise NotRunError(f"needs a target gene with {FEWEST_EVENTS} gains and breaks of one factor's motif")
    return table.assign(biased=table["bias"].abs() > LEAST_BIAS), events


def alteration_bias(study: Study, extras: Extras) -> Outcome:
    return Outcome({"binding_targets": _bias(study, extras)[0]})


def target_expression(study: Study, extras: Extras) -> Outcome:
    """For each biased pair, the tumors with its prevailing event against the other tumors."""
    from scipy.stats import mannwhitneyu

    if not (path := extras.job.optional("expression")):
        raise NotRunError("needs --expression")
    pairs, events = _bias(study, extras)
    pairs = pairs[pairs["biased"]].assign(event=lambda rows: np.where(rows["bias"] > 0, "gain", "break"))
    symbols = comparable_symbols(pairs["gene"])
    scores = _read_scores(path, set(symbols), study, extras)
    carriers = events[events["gene"].isin(pairs["gene"])].groupby(["factor", "gene", "event"])["patient"].unique()
    spans, rows = {cohort.name: cohort.span for cohort in study.with_pooled}, []
    for pair, symbol in zip(pairs.to_dict("records"), symbols, strict=True):
        values = scores[symbol].iloc[spans[pair["cohort"]]].dropna() if symbol in scores else pd.Series()
        carries = values.index.isin(carriers[pair["factor"], pair["gene"], pair["event"]])
        if min(carries.sum(), (~carries).sum()) >= _FEWEST_IN_GROUP:
            shift, test = (
                values[carries].mean() - values[~carries].mean(),
                mannwhitneyu(values[carries], values[~carries]),
            )
            rows.append(
                pair | {"carriers": carries.sum(), "others": (~carries).sum(), "shift": shift, "p_value": test.pvalue}
            )
    if not rows:
        raise NotRunError(
            f"needs a biased target gene with expression in {_FEWEST_IN_GROUP} carriers and as many others"
        )
    columns = "cohort:str factor:str gene:str event:str carriers:int others:int shift p_value"
    table = with_q_values(shaped([pd.DataFrame(rows)], columns))
    finding = significant(table, "Changed motifs go with changed expression", "factor", "gene", "cohort")
    return Outcome({"binding_expression": table}, finding)


def _read_scores(path: Path, genes: set[str], study: Study, extras: Extras) -> pd.DataFrame:
    """Patients by these genes, z-scored within each cohort. A gene's first row stands for it."""
    table = open_table(path, expect=COLUMNS["gene"])
    named = table.find(*COLUMNS["gene"])
    label = table.columns.index(named) if named else 0
    at = locate_samples(study.patients, table.columns[label + 1 :], path.name)
    columns = np.unique(at[at >= 0])
    names, values = table.matrix([label], (columns + label + 1).tolist(), workers=extras.job.workers)
    symbols = comparable_symbols(names.iloc[:, 0])
    wanted = np.flatnonzero(symbols.isin(genes) & ~symbols.duplicated())
    levels = pd.DataFrame(values[wanted].T, columns, symbols.iloc[wanted]).reindex(at).reset_index(drop=True)
    levels = levels.where(np.isfinite(levels))
    if not len(wanted):
        return levels
    by_cohort = levels.groupby(study.patients["cohort"])
    return (levels - by_cohort.transform("mean")) / by_cohort.transform("std")
