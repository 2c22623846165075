"""The report's section on passenger mutations."""

from collections.abc import Iterator

from oncoweave.core.result import Result
from oncoweave.report.blocks import Block, Details, Figure, Results, Section, Table, Text
from oncoweave.report.figures import passengers_variance as draw
from oncoweave.report.sections.passengers_burden import burden_blocks

KUMAR_2020 = (
    "Kumar S et al. (2020) Passenger mutations in more than 2,500 cancer genomes: overall molecular functional impact "
    "and consequences. Cell 180:915."
)

_MOST_ROWS = 36
_SHOWN = ["cohort", "model", "component", "threshold", "n_sites", "variance_explained", "standard_error", "p_value"]
_BESIDE = ["paper_p_value", "unconstrained_variance_explained", "control_variance_explained", "note"]


def section(results: Results) -> Section:
    result = results["passengers"]
    if "additive_variance.tsv" not in result.table_names:
        return Section("Passenger mutations", [Text(result.findings[0])], "", [])
    twin = "A tumor's twin has the same passengers, moved to other sites by a null model: it shows what chance gives."
    blocks = [Text(f"{result.findings[0]} {twin}"), *_variance(result), *_weak_drivers(result), *burden_blocks(result)]
    if len(left := result.passenger_analyses.query("status != 'run'")):
        blocks.append(Table("Analyses that were not run.", left[["analysis", "reason"]], "passenger_analyses.tsv"))
    twins = "Each tumor was paired with a null twin from a given file."
    if "nulls" in results:
        drawn = results["nulls"].parameters
        window = f", up to {drawn['window']:,} bases away" if drawn["null_model"] == "window" else ""
        context = "" if drawn["null_model"] == "uniform" else f" with the same {drawn['context']}"
        twins = f"For each tumor's twin, its passengers moved to sites{context} ({drawn['null_model']} model{window})."
    methods = (
        f"{twins} Immunoglobulin and T-cell-receptor loci were masked. The variance explained by autosomal SNV sites "
        "of two or more patients was estimated by average-information REML, with impact thresholds chosen stepwise. "
        f"P-values come from {result.parameters['permutations']:,} swaps within pairs, each with a new threshold "
        "search. "
        f"Weak drivers were ranked by BLUP, with {result.parameters['folds']}-fold cross-validation by patient."
    )
    return Section("Passenger mutations", blocks, methods, [KUMAR_2020])


def _variance(result: Result) -> Iterator[Block]:
    table = result.additive_variance
    rows = table[table["variance_explained"].notna() & (table["component"] != "total")]
    if len(rows) > _MOST_ROWS:
        rows = rows[rows["component"] == "passengers"].head(_MOST_ROWS)
    listing = Table("Additive variance.", table[_SHOWN + _BESIDE], "additive_variance.tsv")
    if rows.empty:
        yield Text("No cohort allows an estimate of additive variance.")
        yield Table(
            "Why not.",
            table.drop_duplicates("cohort")[["cohort", "n_tumors", "n_sites", "note"]],
            "additive_variance.tsv",
        )
        return
    caption = (
        "Variance between tumors and their null twins that each component explains, with 95% intervals. The control "
        "puts a second null set in place of the tumors. It cannot reveal a hotspot that the null model misses."
    )
    yield Figure("additive_variance", caption, draw.variance_explained(rows), rows)
    yield Details("All variance models", [listing])
    compared = result.null_comparison.dropna(subset="variance_explained").head(_MOST_ROWS)
    if compared["null_set"].nunique() > 1:
        caption = "The passengers' share against each null model and window."
        yield Figure("null_comparison", caption, draw.null_comparison(compared), compared)


def _weak_drivers(result: Result) -> Iterator[Block]:
    sets = result.weak_driver_sets
    if len(
        found := sets.query("confidence == 95 and n_sites > 0").sort_values(
            "weak_drivers", ascending=False, kind="stable"
        )
    ):
        best = found.iloc[0]
        curve = result.weak_driver_curve[result.weak_driver_curve["cohort"] == best["cohort"]]
        caption = f"{best['cohort']}: variance explained by the sites with the largest effects."
        yield Figure("weak_driver_set", caption, draw.smallest_set(curve, best["lower_bound"]), curve)
    if len(sites := result.weak_drivers):
        shown = ["cohort", "rank", "chromosome", "position", "gene", "category", "impact", "tumors", "twins", "q_value"]
        yield Table("Possible weak drivers.", sites[shown], "weak_drivers.tsv")
    if len(sets):
        tables = {
            "weak_driver_sets": "The smallest sets of sites.",
            "weak_driver_genes": "Genes with possible weak drivers.",
            "weak_driver_catalog": "Their overlap with the catalog of drivers.",
            "held_out_prediction": "Prediction of held-out patients; chance is 0.5.",
        }
        blocks = [Table(text, getattr(result, name), f"{name}.tsv") for name, text in tables.items()]
        yield Details("Weak drivers and prediction", [block for block in blocks if len(block.rows)])
