"""The step `drugs`."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.cohort import Cohort
from oncoweave.core.errors import InputError, listing
from oncoweave.core.formats.cohort_folder import read_cohort
from oncoweave.core.job import Job
from oncoweave.core.wording import counted
from oncoweave.drugs import association, findings, similarity
from oncoweave.drugs.association import Associations
from oncoweave.drugs.binarization import LN_IC50_BANDWIDTH
from oncoweave.drugs.enrichment import enrich_targets
from oncoweave.drugs.family import Outcomes, Rules
from oncoweave.drugs.findings import write_tests
from oncoweave.drugs.hypotheses import Hypotheses, read_hypotheses
from oncoweave.drugs.inputs.covariates import choose_covariates
from oncoweave.drugs.inputs.drug_info import with_drug_info
from oncoweave.drugs.inputs.identifiers import LineIndex
from oncoweave.drugs.inputs.lines import read_lines
from oncoweave.drugs.inputs.response import MEASURE_NAMES, read_calls, read_response
from oncoweave.drugs.inputs.screen import Screen
from oncoweave.drugs.motifs import Motifs, all_pairs
from oncoweave.drugs.similarity_tables import binarize, compare_similarity
from oncoweave.drugs.steps import DrugsParameters

DrugsJob = Job[DrugsParameters]

_MOST_UNASKED_TESTS = 2_000_000
_TOP_HITS = 6


def run(job: DrugsJob) -> None:
    settings, ledger = job.parameters, job.ledger
    lines = read_lines(job.path("lines"), job.paths("samples"), job.workers, ledger)
    index = LineIndex(lines.samples)
    screen, measure = read_response(job.path("response"), index, settings.measure, job.workers, ledger)
    if path := job.optional("drug_info"):
        screen = replace(screen, drugs=with_drug_info(screen.drugs, path, ledger))
    calls = read_calls(path, index, job.workers, ledger) if (path := job.optional("calls")) else None
    used = _lines_to_use(job, lines, screen)
    lines = lines.select(samples=used)
    definitions = read_cohort(path, job.workers).events if (path := job.optional("cohort")) else None
    hypotheses = read_hypotheses(job, lines, definitions)
    covariates = choose_covariates(lines.samples, settings.covariates, ledger)
    outcomes = Outcomes(screen.values[used], screen.drugs, covariates, lines.samples["tumor_type"])
    if "tumor_type" not in outcomes.covariates and not settings.tumor_type and not _one_known_type(lines):
        ledger.warn(
            "Tumor types are not in the model, so an alteration that is common in one tissue takes the credit for "
            "that tissue's response. Give them as `samples`, in a column tumor_type."
        )
    job.say(f"{counted(len(lines.samples), 'cell line')} have responses to {counted(len(screen.drugs), 'drug')}.")

    rules = Rules(settings.min_samples, settings.min_samples, settings.fdr, settings.max_rows, settings.seed)
    enriched = [_test_pairs(job, lines, hypotheses, outcomes, rules, MEASURE_NAMES[measure])]
    if settings.single_events != "none":
        enriched.append(_test_events(job, lines, hypotheses, outcomes, rules, MEASURE_NAMES[measure]))
    if job.optional("modules"):
        found = association.associate_motifs(hypotheses.modules, outcomes, rules, job.workers)
        write_tests(job, "drug_modules.tsv", found)
        if found.tested.any():
            job.say(findings.summary(found, "both pathways of a module against one", rules.fdr))
    if (screen.drugs[["target", "pathway"]] != "").any(axis=None):
        labels, tested, hits = zip(*enriched, strict=True)
        table = enrich_targets(pd.concat(labels), np.concatenate(tested), np.concatenate(hits), screen.drugs)
        job.write_table("drug_targets.tsv", table)
    if settings.permutations and len(hypotheses.pairs):
        if calls is None:
            # A threshold describes the whole panel, also where one tumor type is analyzed.
            bandwidth = settings.bandwidth or (LN_IC50_BANDWIDTH if "ic50" in measure else None)
            calls, thresholds = binarize(screen, bandwidth, job.workers)
            job.write_table("drug_thresholds.tsv", thresholds)
        _test_similarity(job, hypotheses.pairs, calls[used], lines.samples["tumor_type"])


def _lines_to_use(job: DrugsJob, lines: Cohort, screen: Screen) -> NDArray[np.bool_]:
    used = ~np.asarray(np.isnan(screen.values).all(axis=1))
    job.ledger.name("dropped", "line", lines.samples.index[~used], "it has no response")
    if wanted := job.parameters.tumor_type:
        types = lines.samples["tumor_type"]
        of_type = (types.str.casefold() == wanted.casefold()).to_numpy()
        if not (used & of_type).any():
            known = listing(sorted(set(types[used]) - {""}), 40)
            raise InputError(f"tumor_type: no line with a response is {wanted!r}. Their types are {known}.")
        job.ledger.count("dropped", "line", (used & ~of_type).sum(), f"its tumor type is not {wanted}")
        used &= of_type
    if not used.any():
        raise InputError(f"{job.path('response').name} holds no response of any of the lines.")
    return used


def _one_known_type(lines: Cohort) -> bool:
    return lines.samples["tumor_type"].nunique() == 1 and lines.samples["tumor_type"].iloc[0] != ""


Enriched = tuple[pd.DataFrame, NDArray[np.bool_], NDArray[np.int8]]


def _test_pairs(
    job: DrugsJob, lines: Cohort, hypotheses: Hypotheses, outcomes: Outcomes, rules: Rules, measure: str
) -> Enriched:
    screening, listed = job.parameters.all_pairs, hypotheses.pairs
    motifs = all_pairs(lines.calls, lines.events.index, rules.min_double) if screening else listed
    found = association.associate_motifs(motifs, outcomes, rules, job.workers)
    write_tests(job, "drug_associations.tsv", found)
    job.write_table("drug_top_hits.tsv", _top_hits(found, motifs, outcomes, lines, measure))
    if len(hypotheses.matches):
        job.write_table("drug_event_matches.tsv", hypotheses.matches)
    if len(listed) and lines.samples["tumor_type"].nunique() > 1:
        by_type = association.associate_within_types(listed, outcomes, lines.samples["tumor_type"], rules, job.workers)
        write_tests(job, "drug_associations_by_type.tsv", by_type)

    enough = f"{rules.min_double} double- and {rules.min_single} single-altered lines"
    if screening:
        job.say(f"{counted(len(motifs), 'pair')} of events have {enough}.")
    elif hypotheses.listed:
        job.say(
            f"Of {counted(hypotheses.listed, 'co-occurring pair')}, {len(listed):,} can be matched to the lines' "
            f"features, and {found.tested.any(axis=1).sum():,} can be tested, which takes {enough}."
        )
    else:
        reason = "none is both significant and co-occurring" if job.optional("pairs") else "give pairs, or all_pairs"
        job.say(f"No pair was tested against drugs: {reason}.")
    if found.tested.any():
        job.say(findings.summary(found, "a pair and a drug", rules.fdr))
    if (row := findings.strongest_interaction(found)) is not None:
        job.say(
            f"The clearest interaction: the {row['n_double']:,} lines with both {row['event_1']} and {row['event_2']} "
            f"are {findings.drug_effect(row, measure)} than those with one "
            f"(interaction q = {row['shuffled_interaction_q_value']:.2g})."
        )
    return motifs.labels, found.tested, found.hits


def _test_events(
    job: DrugsJob, lines: Cohort, hypotheses: Hypotheses, outcomes: Outcomes, rules: Rules, measure: str
) -> Enriched:
    least, scope = job.parameters.min_carriers, job.parameters.single_events
    chosen = np.minimum((lines.calls == 1).sum(axis=0), (lines.calls == 0).sum(axis=0)) >= least
    job.ledger.count("untested", "event", (~chosen).sum(), f"fewer than {least} lines have it, or lack it")
    many = chosen.sum() * len(outcomes.labels) > _MOST_UNASKED_TESTS
    if scope == "paired" or (scope == "auto" and many and hypotheses.features):
        paired = np.isin(np.arange(len(chosen)), hypotheses.features)
        job.ledger.count("untested", "event", (chosen & ~paired).sum(), "in no pair or module; see single_events")
        chosen &= paired
    events, rules = lines.events.index[chosen], replace(rules, min_double=least, min_single=least)
    found = association.associate_events(lines.calls[:, chosen].T, events, outcomes, rules, job.workers)
    write_tests(job, "drug_single_events.tsv", found)
    tests, hits = counted(int(found.tested.sum()), "test"), np.count_nonzero(found.hits)
    sentence = f"{hits:,} of {tests} of a single event and a drug are significant (q < {rules.fdr:g})."
    if hits:
        row = found.table.iloc[0]
        sentence += f" The clearest: lines with {row['event']} are {findings.drug_effect(row, measure)}."
    job.say(sentence)
    return pd.DataFrame({"event_1": events, "event_2": ""}), found.tested, found.hits


def _test_similarity(job: DrugsJob, pairs: Motifs, calls: NDArray[np.float64], types: "pd.Series[str]") -> None:
    settings, least = job.parameters, similarity.MIN_SHARED_DRUGS
    profiled = (~np.isnan(calls)).sum(axis=1) >= least
    if not 0 < profiled.sum() <= similarity.MAX_LINES:
        needs = f"it takes lines with calls for {least} or more drugs, and at most {similarity.MAX_LINES:,} of them"
        job.say(f"The similarity of responses was not tested: {needs}.")
        return
    job.ledger.count("untested", "line", (~profiled).sum(), f"calls for fewer than {least} drugs: no similarity")
    pairs = pairs.among(profiled)
    enough = pairs.enough(settings.min_samples, settings.min_samples)
    job.ledger.count("untested", "pair", (~enough).sum(), "too few lines for the similarity tests")
    if not enough.any():
        return
    shuffles, seed = settings.permutations, settings.seed
    found = compare_similarity(pairs.select(enough), calls[profiled], types[profiled], shuffles, seed, job.workers)
    job.write_table("drug_similarity.tsv", found.pairs)
    job.write_table("drug_similarity_overall.tsv", found.overall)
    row = found.overall.iloc[0]
    job.say(
        f"For {row['n_significant']:,} of {counted(row['n_pairs'], 'pair')}, double-altered lines resemble each other "
        f"in their responses more than they resemble single-altered ones (p <= {similarity.SIGNIFICANCE}); "
        f"shuffled lines give {row['expected']:.1f} (p = {row['p_value']:.2g})."
    )


def _top_hits(found: Associations, motifs: Motifs, outcomes: Outcomes, lines: Cohort, measure: str) -> pd.DataFrame:
    """The lines behind the best drug of each of the best pairs, interactions first."""
    hits = found.table[found.table["significant"]]
    rank = hits["verdict"].map({association.INTERACTION: 0, association.BOTH_EVENTS: 1, association.ONE_EVENT: 2})
    hits = hits.iloc[np.argsort(rank.to_numpy(), kind="stable")].drop_duplicates(["event_1", "event_2"])[:_TOP_HITS]
    places = pd.MultiIndex.from_frame(motifs.labels).get_indexer(pd.MultiIndex.from_frame(hits[["event_1", "event_2"]]))
    first, second = (motifs.calls[motifs.pairs[places, side]] for side in (0, 1))
    response = outcomes.values[:, pd.Index(outcomes.labels["drug"]).get_indexer(pd.Index(hits["drug"]))].T
    hit, line = np.nonzero((first >= 0) & (second >= 0) & ~np.isnan(response))
    table = hits[["event_1", "event_2", "drug", "drug_name", "verdict"]].iloc[hit].reset_index(drop=True)
    return table.assign(
        line=lines.samples.index[line],
        tumor_type=lines.samples["tumor_type"].array[line],
        has_event_1=first[hit, line] == 1,
        has_event_2=second[hit, line] == 1,
        response=response[hit, line],
        measure=measure,
    )
