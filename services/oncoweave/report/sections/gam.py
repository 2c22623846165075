"""The matrix, and what became of the input."""

import pandas as pd

from oncoweave.core.result import Result
from oncoweave.report.blocks import Block, Details, Figure, Results, Section, Table
from oncoweave.report.citations import CIRIELLO_2013
from oncoweave.report.figures.gam import MOST_TYPES, events_by_type, events_per_sample
from oncoweave.report.figures.labels import shortened
from oncoweave.report.figures.oncoprint import oncoprint, oncoprint_table

_IN_ONCOPRINT = 25
_RULES = {
    "functional": "truncating mutations, missense and in-frame ones at hotspots, and any non-silent mutation of a "
    "tumor suppressor outside hypermutated tumors",
    "nonsilent": "all non-silent mutations",
    "high": "mutations of high impact",
    "medium": "mutations of medium or high impact",
    "oncogenic": "mutations labeled oncogenic",
}
_CITATIONS = (
    CIRIELLO_2013,
    "Vogelstein B et al. (2013) Cancer genome landscapes. Science 339:1546.",
    "Sanchez-Vega F et al. (2018) Oncogenic signaling pathways in The Cancer Genome Atlas. Cell 173:321.",
)


def section(results: Results) -> Section:
    result = results["gam"]
    cohort, events = result.cohort, result.events.sort_values("carriers", ascending=False, kind="stable")
    common, by_type = events.head(_IN_ONCOPRINT), events_by_type(cohort)
    names = common["event"].tolist()
    labels = [
        f"{name} ({targets.partition(',')[0]})" if targets else name
        for name, targets in zip(names, common["targets"], strict=True)
    ]
    listed = events[["event", "class", "carriers", "assayed", "genes", "targets", "origin"]].copy()
    for column in ("genes", "targets"):
        listed[column] = [shortened(text.replace(",", ", "), 60) for text in listed[column].tolist()]
    which = "each tumor type" if len(by_type) <= MOST_TYPES else f"the {MOST_TYPES} largest tumor types"
    blocks: list[Block] = [
        Figure(
            "frequent_events",
            "The most frequent events. Percentages are of the samples assayed for each.",
            oncoprint(cohort, names, labels),
            oncoprint_table(cohort, names),
        ),
        Figure(
            "events_by_type",
            f"Events per sample, and their mean in {which} (with the number of samples).",
            events_per_sample(cohort, by_type),
            by_type,
        ),
        Table("What became of each file's samples and rows.", _account(result.ledger), "ledger.tsv"),
        Details("All events", [Table("Events, most frequent first.", listed, "events.tsv")]),
    ]
    if "mutated_genes.tsv" in result.table_names:
        caption = (
            "Carriers of any non-silent mutation, and of those that count. The q-value tests for a hotspot or an "
            "excess of truncating mutations, not for how often the gene is mutated."
        )
        blocks.append(
            Details("Genes before and after filtering", [Table(caption, result.mutated_genes, "mutated_genes.tsv")])
        )
    return Section("The alteration matrix", blocks, _methods(result), _CITATIONS)


def _account(ledger: pd.DataFrame) -> pd.DataFrame:
    totals = ledger[ledger["action"].isin(["read", "used", "dropped"])]
    rows = []
    for (file, kind), entries in totals.groupby(["source", "kind"]):
        numbers = entries.groupby("action")["number"].sum()
        reasons = entries[entries["action"] == "dropped"].groupby("reason")["number"].sum().sort_values(ascending=False)
        aside = "; ".join(f"{reason} ({number:,})" for reason, number in reasons.items())
        rows.append((file, f"{kind}s", numbers["read"], numbers["used"], aside))
    return pd.DataFrame(rows, columns=["file", "counted", "read", "used", "set aside"])


def _methods(result: Result) -> str:
    options, events = result.parameters, result.events
    kept = "Every tumor" if options["all_samples"] else "One tumor per patient"
    sentences = [f"{kept} was kept, and genes that a sample's assay did not cover were treated as missing."]
    if len(mutations := events[events["class"] == "MUT"]):
        origins = ", ".join(f"{origin}: {count:,}" for origin, count in mutations["origin"].value_counts().items())
        sentences.append(f"Mutation events ({origins}) count {_RULES[mutations['variants'].mode()[0]]}.")
    if len(regions := events[events["class"].isin(["AMP", "DEL"])]):
        calls = "high-level calls" if (regions["level"] == 2).all() else "gains and losses of any level"
        sentences.append(f"Copy-number events are regions ({', '.join(sorted(set(regions['origin'])))}) with {calls}.")
    if (events["class"] == "METH").any():
        sentences.append(f"Methylation was called at {events['threshold'].max():g} above the type's median beta.")
    if (events["class"] == "FUSION").any():
        sentences.append("Each recurrent fusion was counted once, for its likely driver.")
    return " ".join(sentences)
