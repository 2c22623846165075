"""Expression signatures."""

from functools import partial

import pandas as pd

from oncoweave.report.blocks import Block, Details, Figure, Results, Section
from oncoweave.report.citations import MINA_2017
from oncoweave.report.figures import drugs as figures
from oncoweave.report.figures.labels import shortened
from oncoweave.report.sections.drugs import interaction_rule, verdict_tables

BARBIE = (
    "Barbie DA et al. (2009) Systematic RNA interference reveals that oncogenic KRAS-driven cancers require TBK1. "
    "Nature 462:108."
)

_MOST_SETS, _MOST_MOTIFS, _MOST_SAMPLES = 25, 16, 500


def section(results: Results) -> Section:
    result = results["signatures"]
    settings, blocks = result.parameters, list[Block]()
    methods = (
        f"Gene sets were scored by ssGSEA with an exponent of {settings['exponent']:g}, and divided by their range."
    )
    if "expression_associations.tsv" in result.table_names:
        tests = result.expression_associations
        blocks = [*_effects(tests), *verdict_tables(tests, "gene_set", "expression_associations.tsv")]
        methods += (
            f" In each tumor type with at least {settings['min_samples']} double-altered samples, their scores were "
            f"compared with those of single-altered ones by least squares, adjusting for subtype "
            f"(q < {settings['fdr']:g}). {interaction_rule(settings['fdr'])}"
        )
    if not any(isinstance(block, Figure) for block in blocks):
        blocks.insert(0, _scores(result.expression_scores.set_index("sample")))
    if "expression_modules.tsv" in result.table_names and len(tests := result.expression_modules):
        blocks.append(Details("Modules", verdict_tables(tests, "gene_set", "expression_modules.tsv")))
    return Section("Expression signatures", blocks, methods, [BARBIE, MINA_2017])


def _effects(tests: pd.DataFrame) -> list[Block]:
    tests = tests[tests["p_value"].notna()]
    if not len(tests):
        return []
    names = tests["event_1"] + " + " + tests["event_2"] + ", " + tests["tumor_type"]
    tests = tests.assign(name=names)[names.isin(names.unique()[:_MOST_MOTIFS])]
    tests = tests[tests["gene_set"].isin(tests["gene_set"].unique()[:_MOST_SETS])]
    shown = tests[["name", "gene_set", "cohens_d", "effect", "q_value", "verdict"]]
    first, second, kind = (
        tests[part].map(partial(shortened, most=18)) for part in ("event_1", "event_2", "tumor_type")
    )
    short = first + " + " + second + ", " + kind
    drawn = shown.assign(name=short) if short.nunique() == shown["name"].nunique() else shown
    caption = (
        "Gene sets in double- against single-altered samples (red: higher with both events), for the pairs and sets "
        "with the smallest p-values. Marks are significant tests."
    )
    return [Figure("expression_effects", caption, figures.signature_effects(drawn), shown)]


def _scores(scores: pd.DataFrame) -> Figure:
    scores = scores[scores.std().sort_values(ascending=False, kind="stable").index[:_MOST_SETS]]
    scores = scores.sort_values(scores.columns[0], kind="stable")[:: -(-len(scores) // _MOST_SAMPLES)]
    caption = f"The gene sets that vary most, in up to {_MOST_SAMPLES} samples sorted by the first."
    return Figure("expression_scores", caption, figures.signature_scores(scores), scores.reset_index())
