"""Drug response."""

import pandas as pd

from oncoweave.core.result import Result
from oncoweave.drugs.steps import INTERACTION_FDR
from oncoweave.report.blocks import Block, Details, Figure, Results, Section, Table, Text
from oncoweave.report.citations import MINA_2017
from oncoweave.report.figures import drugs as figures
from oncoweave.report.figures.labels import shortened

IORIO = "Iorio F et al. (2016) A landscape of pharmacogenomic interactions in cancer. Cell 166:740."
KNIJNENBURG = (
    "Knijnenburg TA et al. (2016) Logic models to predict continuous outputs based on binary inputs with an "
    "application to personalized cancer therapy. Scientific Reports 6:36812."
)

_NUMBERS = ["n_double", "n_single", "effect", "ci_low", "ci_high", "q_value", "shuffled_q_value"]
_POINTS = 3000  # of the smallest p-values, and as many of the rest


def section(results: Results) -> Section:
    result = results["drugs"]
    settings, names = result.parameters, result.table_names
    blocks = [*_pairs(result), *_similarity(result)]
    for name, title in (("drug_associations_by_type", "Within one tumor type"), ("drug_modules", "Modules")):
        if f"{name}.tsv" in names and len(tests := _named(getattr(result, name))):
            blocks.append(Details(title, verdict_tables(tests, "drug", f"{name}.tsv")))
    if "drug_single_events.tsv" in names and len(result.drug_single_events):
        events = _events(result.drug_single_events)
        blocks += [Details("Single events", events)] if len(result.drug_associations) else events
    if "drug_targets.tsv" in names and len(targets := result.drug_targets):
        caption = "Hits that share a target. Drugs of one target respond alike, so these p-values only rank the rows."
        blocks.append(Details("Drug targets", [Table(caption, targets, "drug_targets.tsv", 100)]))
    if "drug_event_matches.tsv" in names:
        matches = result.drug_event_matches.sort_values("features", key=lambda column: column != "", kind="stable")
        title = f"Events and the lines' features: {(matches['features'] == '').sum()} of {len(matches)} unmatched"
        blocks.append(Details(title, [Table("The features behind each event.", matches, "drug_event_matches.tsv")]))
    ledger = result.ledger
    covariates = ledger["item"][(ledger["kind"] == "covariate") & ledger["reason"].str.startswith("in the model")]
    methods = (
        f"Drug responses of double- and single-altered cell lines (at least {settings['min_samples']} of each) were "
        f"compared by least squares, adjusting for {', '.join(covariates) or 'nothing'}, and the interaction was "
        f"tested in all lines. A test was significant if its Benjamini-Hochberg q-value, and its false discovery rate "
        f"against lines shuffled within tumor types, were below {settings['fdr']:g}. "
        f"{interaction_rule(settings['fdr'])}"
    )
    binarized = "drug_thresholds.tsv" in names
    if "drug_similarity.tsv" in names:
        methods += (
            f" Lines' calls of sensitivity ({'after Knijnenburg et al.' if binarized else 'supplied'}) were compared "
            f"by Matthews correlation, with p-values from {settings['permutations']:,} shuffles within tumor types."
        )
    return Section("Drug response", blocks, methods, [MINA_2017, IORIO, *[KNIJNENBURG] * binarized])


def interaction_rule(fdr: float) -> str:
    return (
        "A significant test was called an interaction if the product term of the four-group model, and the difference "
        f"from the other carriers of the stronger event, both had q < {min(fdr, INTERACTION_FDR):g}, the former also "
        "against shuffles."
    )


def verdict_tables(tests: pd.DataFrame, response: str, file: str) -> list[Block]:
    """Effects of the pair, apart from what one side can explain. The columns up to `response` name a test."""
    named = list(tests.columns[: list(tests.columns).index(response) + 1])
    kinds = {
        "interaction": (
            "Effects of the pair: the two sides interact.",
            ["interaction", "shuffled_interaction_q_value"],
        ),
        "both events": (
            "Both sides matter, but their effects may only add up: an interaction is neither shown nor ruled out.",
            ["interaction", "interaction_p_value"],
        ),
        "one event": ("No evidence for the pair: one side alone can explain these differences.", ["explained_by"]),
    }
    tables: list[Block] = [
        Table(caption, rows[[*named, *_NUMBERS, *more]], file, 200)
        for verdict, (caption, more) in kinds.items()
        if len(rows := tests[tests["verdict"] == verdict])
    ]
    best = tests[tests["status"] == "tested"].head(20)[[*named, *_NUMBERS[:-2], "p_value", "q_value"]]
    none = Table("No test is significant. These have the smallest p-values.", best, file)
    return tables or [none if len(best) else Text(f"Nothing could be tested: {file} and the ledger say why.")]


def _named(tests: pd.DataFrame) -> pd.DataFrame:
    return tests.assign(drug=tests["drug_name"].where(tests["drug_name"] != "", tests["drug"]))


def _points(tests: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The tests that a volcano plot draws."""
    tests = tests[tests["p_value"].notna()]
    tests = pd.concat([tests[:_POINTS], tests[_POINTS :: max(1, len(tests) // _POINTS)]])
    label = [" + ".join(shortened(name, 18) for name in row) for row in tests[names].itertuples(index=False)]
    return tests.filter(["drug", "drug_name", "effect", "p_value", "verdict", "explained_by"]).assign(name=label)


def _sampling(tests: pd.DataFrame, points: pd.DataFrame) -> str:
    sampled = len(points) < tests["p_value"].count()
    return f" Beyond the {_POINTS:,} smallest p-values, an even sample is drawn." if sampled else ""


def _pairs(result: Result) -> list[Block]:
    tests = result.drug_associations
    if not tests["p_value"].notna().any():
        return [Text("No pair of events could be tested against a drug.")]
    points = _points(tests, ["event_1", "event_2"])
    points = points.sort_values("verdict", key=lambda verdicts: verdicts != "interaction", kind="stable")
    blocks: list[Block] = [
        Text(
            "Lines with both events of a pair are compared with lines that have one. They also differ when one event "
            "alone drives the response, so only an interaction is an effect of the pair."
        ),
        Figure(
            "drug_volcano",
            "Each point is a pair and a drug. Where one event can explain a hit, the label names that event alone."
            + _sampling(tests, points),
            figures.volcano(points, "double against single"),
            points,
        ),
    ]
    if len(lines := result.drug_top_hits):
        caption = "The top hits, in lines with neither event, one alone, or both. Responses are not adjusted here."
        blocks.append(Figure("drug_top_hits", caption, figures.four_groups(lines), lines))
    return [*blocks, *verdict_tables(_named(tests), "drug", "drug_associations.tsv")]


def _similarity(result: Result) -> list[Block]:
    if "drug_similarity.tsv" not in result.table_names:
        return []
    pairs = result.drug_similarity
    caption = (
        "Do double-altered lines respond alike, across all drugs? Each point is a pair: the chance that two "
        "double-altered lines are more alike than a double- and a single-altered line (left), or than two lines of one "
        "tumor type (right). One event with broad effects can also raise these."
    )
    shown = pairs.drop(columns=["single_expected_auc", "same_type_expected_auc"])
    return [
        Figure("drug_similarity", caption, figures.similarity(pairs, result.drug_similarity_overall), pairs),
        Details("Similarity, by pair", [Table("Median correlations, and both tests.", shown, "drug_similarity.tsv")]),
    ]


def _events(tests: pd.DataFrame) -> list[Block]:
    points = _points(tests.assign(verdict=tests["significant"].map({True: "significant", False: ""})), ["event"])
    figure = figures.volcano(points, "altered against unaltered")
    shown = _named(tests.head(200)).drop(columns=["drug_name", "pathway", "cohens_d"])
    return [
        Figure("drug_single_events", "Each point is an event and a drug." + _sampling(tests, points), figure, points),
        Table("The smallest p-values.", shown, "drug_single_events.tsv", 200),
    ]
