"""The report's section on tumor classes."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from oncoweave.core.result import Result
from oncoweave.report.blocks import Block, Details, Figure, Results, Section, Table, Text
from oncoweave.report.citations import CIRIELLO_2013
from oncoweave.report.figures.labels import shortened
from oncoweave.report.figures.modules_classes import alteration_loads, class_tree, share_heatmaps

_DRAWN_CLASSES = 40
_DRAWN_COLUMNS = 60
_DRAWN_PATHWAYS = 20
_EVENTS_PER_CLASS = 3
_COLORED_CLASSES = 4
_COLUMNS = [
    *("class", "parent", "size", "modularity", "shuffles", "shuffled_modularity", "shuffled_max"),
    *("extrapolated_p", "significant", "outcome"),
]


def section(results: Results) -> Section:
    result = results["classes"]
    drawn = _upper_levels(result.tree)
    blocks: list[Block] = [Text(result.findings[0])]
    if len(drawn) > 1:
        blocks += [*_classes(result, drawn), *_loads(result.classes)]
    blocks += _actionability(result, drawn)
    return Section("Tumor classes", blocks, _methods(result), [CIRIELLO_2013])


def _upper_levels(tree: pd.DataFrame) -> pd.DataFrame:
    """As many whole levels as fit a figure."""
    fitting = int((tree["level"].value_counts().sort_index().cumsum() <= _DRAWN_CLASSES).sum())
    return tree[tree["level"] < max(fitting, 2)].head(_DRAWN_CLASSES)


def _classes(result: Result, drawn: pd.DataFrame) -> Iterator[Block]:
    found = result.class_determinants
    unmarked = ~found.groupby("class")["enriched"].transform("any")
    marks = found[(found["enriched"] | unmarked) & found["class"].isin(drawn["class"])]
    # Neighboring regions of one arm would otherwise take all the places.
    arm = marks["event_class"] + marks["cytoband"].str.extract(r"^(\w+?[pq])")[0]
    marks = marks[arm.isna() | ~marks.assign(arm=arm).duplicated(["class", "arm"])]
    marks = marks.groupby("class").head(_EVENTS_PER_CLASS)
    names = marks["event"].map(shortened).mask(arm.notna(), marks["event_class"] + " " + marks["cytoband"])
    labels = (names + marks["frequency"].map(" {:.0%}".format).astype("str")).groupby(marks["class"]).agg(",  ".join)
    tree = drawn[["class", "parent", "level", "size"]].assign(label=[labels.get(name, "") for name in drawn["class"]])
    part = "" if len(drawn) == len(result.tree) else f" The upper {len(drawn) - 1} of {len(result.tree) - 1} are drawn."
    caption = f"Classes, their sizes, and the frequency of their most enriched (else most frequent) events.{part}"
    caption += _evidence(result.tree.iloc[0])
    yield Figure("class_tree", caption, class_tree(tree), tree)

    events = marks["event"].drop_duplicates().head(_DRAWN_COLUMNS)
    if len(events):
        shares = result.class_frequencies.pivot(index="class", columns="event", values="frequency")
        shares = shares.loc[drawn["class"], events]
        figure = share_heatmaps({"": shares.set_axis(names[events.index], axis=1)}, "samples altered")
        caption = "The same events in each class, among the samples assayed for them. Gray: none was assayed."
        yield Figure("class_events", caption, figure, shares.reset_index(allow_duplicates=True))
    if len(types := _largest_types(result)) > 1:
        shares = result.class_tumor_types.pivot(index="class", columns="tumor_type", values="share_of_type")
        shares = shares.reindex(index=drawn["class"].iloc[1:], columns=types).fillna(0)
        figure = share_heatmaps({"": shares}, "share of the tumor type")
        caption = "The share of each tumor type that falls into each class, its subclasses included."
        if result.classes["tumor_type"].nunique() > _DRAWN_COLUMNS:
            caption += f" The {_DRAWN_COLUMNS} largest types are drawn."
        yield Figure("class_tumor_types", caption, figure, shares.reset_index(allow_duplicates=True))
    caption = "Each class, and the test of its best split: significant means that its split beat the shuffles."
    yield Table(caption, result.tree.filter(_COLUMNS), "tree.tsv")
    caption = "The classes were made from these events, so the q-values rank them and prove nothing."
    yield Details("Determinants", [Table(caption, found.drop(columns="genes"), "class_determinants.tsv")])
    if "level_robustness.tsv" in result.table_names:
        caption = "How well classes come back without a share of the samples, beside random classes."
        yield Table(caption, result.level_robustness, "level_robustness.tsv")


def _evidence(root: "pd.Series[Any]") -> str:
    if not root["shuffles"]:
        return " These splits were not tested here."
    if not root["significant"]:
        return " Chance can explain this split."
    return " Each split beat its shuffles as a whole, which does not vouch for every class in it."


def _largest_types(result: Result) -> list[str]:
    types = result.classes["tumor_type"]
    return sorted(types[types != ""].value_counts().head(_DRAWN_COLUMNS).index)


def _loads(samples: pd.DataFrame) -> Iterator[Block]:
    if samples["mutations"].any() and samples["copy_number_events"].any():
        top = samples["top_class"]
        colored = top.isin(top[top != "all"].value_counts().head(_COLORED_CLASSES).index)
        keys = ["top_class", "mutations", "copy_number_events"]
        loads = samples.assign(top_class=top.where(colored, "other")).groupby(keys).size().reset_index(name="samples")
        caption = "Events per sample, by top class. Larger dots hold more samples. Classes are drawn slightly apart."
        yield Figure("class_loads", caption, alteration_loads(loads), loads)


def _actionability(result: Result, drawn: pd.DataFrame) -> Iterator[Block]:
    table = result.actionability
    if table.empty:
        return
    pathways = table.groupby("pathway")["altered"].sum().nlargest(_DRAWN_PATHWAYS).index
    shares = table.pivot(index="pathway", columns=["grouping", "group"], values="share").loc[pathways]
    groups = ("Tumor types", "tumor_type", _largest_types(result)), ("Classes", "class", list(drawn["class"]))
    parts = {
        title: shares[[(grouping, name) for name in names]].droplevel(0, axis=1)
        for title, grouping, names in groups
        if names
    }
    if len(drawn) == 1 and len(parts) > 1:
        del parts["Classes"]  # the whole cohort is the only one
    yield Text(
        "For research only: no clinical advice follows from this. Unless the run was given its own table, the genes "
        "and drug families are a short model-compiled list, and every alteration of a listed kind counts."
    )
    caption = "The share of samples with a listed alteration in each pathway that drugs can target."
    yield Figure("actionability", caption, share_heatmaps(parts, "samples altered"), table)
    if len(result.class_therapies):
        caption = "Drug families that each class's signature nominates, with the samples altered for all of them."
        yield Details("Drug families by class", [Table(caption, result.class_therapies, "class_therapies.tsv")])


def _methods(result: Result) -> str:
    parameters = result.parameters
    if result.tree["outcome"].iloc[0] == "assigned":
        return "Tumors were assigned to existing classes, at each split by the largest gain in modularity."
    refined = not parameters["flat"] if parameters["refine"] is None else parameters["refine"]
    search = "greedy modularity optimization" + (", refined by moves of single samples" if refined else "")
    if parameters["flat"]:
        return f"Tumors were split once by {search}."
    test = (
        f" Its modularity also had to exceed the one-sided {100 * (1 - parameters['alpha']):g}% Student prediction "
        f"limit of up to {parameters['permutations']} margin-preserving shuffles, in which every sample still met the "
        "criteria of the splits above."
    )
    return (
        f"Tumors were split recursively by {search}, using events in at least {100 * parameters['min_frequency']:g}% "
        f"of a group. A split had to reach modularity {parameters['min_modularity']:g}, and a class "
        f"{parameters['min_size']} samples.{test if parameters['permutations'] else ''}"
    )
