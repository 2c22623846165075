"""The burden analyses' part of the section on passenger mutations."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import pandas as pd

from oncoweave.core.result import Result
from oncoweave.report.blocks import Block, Details, Figure, Table
from oncoweave.report.figures import passengers_burden as draw

_POOLED = "all cohorts"
_MOST_ROWS = 14
_MOST_CURVES = 3
_FILLED = f"Filled: q \N{LESS-THAN OR EQUAL TO} {draw.FDR}."


def burden_blocks(result: Result) -> Iterator[Block]:
    """A figure for each table that the run has, and then the tests behind them."""
    present = {name: result.table(f"{name}.tsv") for name in _FIGURES | _TABLES if f"{name}.tsv" in result.table_names}
    present = {name: table for name, table in present.items() if len(table)}
    for name, figures in _FIGURES.items():
        if name in present:
            yield from (_with_cohort(block, present[name]) for block in figures(present[name], result))
    tests = [
        Table(caption, present[name].sort_values("p_value", kind="stable"), f"{name}.tsv", most_rows=100)
        for name, caption in _TABLES.items()
        if name in present
    ]
    if tests:
        yield Details("The tests of burden", tests)


def _with_cohort(block: Block, table: pd.DataFrame) -> Block:
    """Say so where a figure shows one cohort of several."""
    if isinstance(block, Figure) and block.table["cohort"].nunique() == 1 < table["cohort"].nunique():
        return replace(block, caption=f"{block.caption} Drawn for {block.table['cohort'].iloc[0]}.")
    return block


def _widest(table: pd.DataFrame) -> pd.DataFrame:
    """The pooled rows if there are any, else the first cohort's."""
    names = table["cohort"]
    return table[names == (_POOLED if (names == _POOLED).any() else names.iloc[0])]


def _strongest(table: pd.DataFrame, most: int = _MOST_ROWS) -> pd.DataFrame:
    return table.sort_values("p_value", kind="stable").head(most).sort_index()


def _effects(
    name: str, caption: str, rows: pd.DataFrame, value: str, labels: str, title: str, neutral: float = 0
) -> Iterator[Block]:
    if len(rows := rows.dropna(subset=value)):
        yield Figure(name, caption, draw.effects(rows, value, ("cohort", *labels.split()), title, neutral), rows)


def _impact(table: pd.DataFrame, result: Result) -> Iterator[Block]:
    rows, modes = _widest(table), result.impact_modes
    figure = draw.impact_distribution(rows, modes[modes["cohort"] == rows["cohort"].iloc[0]])
    yield Figure("passenger_impact", "The impact of passenger SNVs, in tumors and in their twins.", figure, rows)


def _burden(table: pd.DataFrame, result: Result) -> Iterator[Block]:
    columns = ["cohort", "passengers", "higher_impact_share", "null_higher_impact_share", "msi"]
    rows = result.passenger_samples[columns].dropna(subset="higher_impact_share")
    caption = "Each tumor's share of non-coding passengers with medium or high impact, against its burden."
    yield Figure("impact_against_burden", caption, draw.impact_against_burden(rows), rows)


def _structural_impact(table: pd.DataFrame, result: Result) -> Iterator[Block]:
    rows = table.head(2 * _MOST_ROWS)
    rows = rows.assign(
        **{
            f"log2_ratio_{side}": rows["log2_ratio"] + sign * rows["standard_error"]
            for side, sign in (("low", -1), ("high", 1))
        }
    )
    caption = "High-impact structural variants against high-impact SNVs: the mean over tumors, with its standard error."
    yield from _effects(
        "impact_structural", caption, rows, "log2_ratio", "type", "log2 of structural variants over SNVs"
    )


def _losses(table: pd.DataFrame, result: Result) -> Iterator[Block]:
    rows = _widest(table)
    chosen = _strongest(rows[rows["background"] == rows["background"].iloc[0]])
    rows = rows.merge(chosen[["mutations", "category"]])
    caption = "Losses of function in gene categories, and the number that each background leads one to expect."
    yield Figure("lof_by_category", caption, draw.loss_of_function(rows), rows)


def _factors(table: pd.DataFrame, result: Result) -> Iterator[Block]:
    rows = _widest(table)
    rows = rows[(rows["background"] == rows["background"].iloc[0]) & (rows["variants"] == "SNVs")].dropna(
        subset="difference"
    )
    if len(rows := rows.sort_values("p_value", kind="stable").groupby("event").head(_MOST_ROWS)):
        caption = f"The factors whose motifs SNVs create or break most unlike the twins. {_FILLED}"
        yield Figure("motif_gain_and_loss", caption, draw.motif_changes(rows), rows)


def _targets(table: pd.DataFrame, result: Result) -> Iterator[Block]:
    rows = table.loc[(table["gains"] + table["breaks"]).nlargest(_MOST_ROWS).index].assign(
        pair=table["factor"] + " at " + table["gene"]
    )
    caption = "Alteration bias of the target genes with the most events."
    yield from _effects("alteration_bias", caption, rows, "bias", "pair", "Only breaks (-1) to only gains (1)")


def _expression(table: pd.DataFrame, result: Result) -> Iterator[Block]:
    rows = _strongest(table).assign(pair=table["factor"] + " " + table["event"] + " at " + table["gene"])
    caption = f"Expression of target genes in tumors with the changed motif, against the others. {_FILLED}"
    yield from _effects("target_expression", caption, rows, "shift", "pair", "Difference, in standard deviations")


def _structural(table: pd.DataFrame, result: Result) -> Iterator[Block]:
    caption = f"Elements that deletions and duplications engulf or cut, against the same variants moved. {_FILLED}"
    rows = _strongest(_widest(table))
    yield from _effects(
        "structural_burden", caption, rows, "ratio", "type element overlap", "Observed over expected", 1
    )


def _spectra(table: pd.DataFrame, result: Result) -> Iterator[Block]:
    rows = _widest(table)
    rows = rows[rows["mutations"].isin(rows["mutations"].unique()[:4])]
    caption = "Spectra of passengers, per site of each trinucleotide in the genome."
    yield Figure("mutation_spectra", caption, draw.spectra(rows), rows)


def _signatures(table: pd.DataFrame, result: Result) -> Iterator[Block]:
    caption = f"Each signature's part in passengers of higher impact, beyond that in low. Crosses: the twins. {_FILLED}"
    yield from _effects(
        "signature_impact",
        caption,
        _strongest(table),
        "difference",
        "impact_class signature",
        "Difference in contribution",
    )


def _timing(table: pd.DataFrame, result: Result) -> Iterator[Block]:
    caption = f"Odds of being early by {table['basis'].iloc[0]}, against other SNVs, with 95% intervals. {_FILLED}"
    yield from _effects(
        "early_against_late", caption, _strongest(_widest(table)), "ratio", "group", "Early over late", 1
    )


def _heterogeneity(table: pd.DataFrame, result: Result) -> Iterator[Block]:
    caption = (
        f"MATH (the spread of allele frequencies) of higher-impact passengers, less that of as many with low "
        f"impact, in the median tumor. {_FILLED}"
    )
    yield from _effects(
        "math_difference", caption, _widest(table), "median_difference", "region impact_class", "Difference in MATH"
    )


def _frequency(table: pd.DataFrame, result: Result) -> Iterator[Block]:
    caption = "Allele frequency of passengers in 30 bins of conservation. Larger marks stand for more mutations."
    yield Figure("vaf_conservation", caption, draw.frequency_against_conservation(rows := _widest(table)), rows)


def _survival(table: pd.DataFrame, result: Result) -> Iterator[Block]:
    shown = _strongest(result.survival.query("covariate != 'age'"), _MOST_CURVES)["cohort"]
    rows = table[table["cohort"].isin(shown)]
    caption = "Survival by the mean conservation of passengers, with 95% intervals."
    yield Figure("passenger_survival", caption, draw.survival_curves(rows), rows)


_FIGURES: dict[str, Callable[[pd.DataFrame, Result], Iterator[Block]]] = {
    "impact_distribution": _impact,
    "impact_burden": _burden,
    "impact_structural": _structural_impact,
    "lof_categories": _losses,
    "binding_factors": _factors,
    "binding_targets": _targets,
    "binding_expression": _expression,
    "structural_burden": _structural,
    "mutation_spectra": _spectra,
    "signature_impact": _signatures,
    "early_late": _timing,
    "math_tests": _heterogeneity,
    "vaf_conservation": _frequency,
    "survival_curves": _survival,
}
_TABLES = {
    "impact_burden": "The share of higher impact against burden.",
    "impact_msi": "MSI against MSS tumors.",
    "lof_categories": "Losses of function by category.",
    "lof_genes": "Losses of function by gene.",
    "binding_factors": "Motif gains and breaks by factor.",
    "vaf_correlation": "Allele frequency against conservation.",
    "survival": "Cox models. A hazard ratio is for the interquartile range of conservation, or for a year of age.",
}
