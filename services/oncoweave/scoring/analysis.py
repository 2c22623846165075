"""From a cohort to its table of pairs."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.arrays import Floats
from oncoweave.core.cohort import Cohort
from oncoweave.core.events import genes_of
from oncoweave.core.ledger import Ledger
from oncoweave.core.workers import Workers
from oncoweave.scoring.design import Design, NamedPairs, pair_repeats, plan
from oncoweave.scoring.effect import paper_motifs, select_scores
from oncoweave.scoring.followups.burden import burden_verdicts
from oncoweave.scoring.histograms import Histograms
from oncoweave.scoring.information import information_test
from oncoweave.scoring.null import null_histograms
from oncoweave.scoring.parameters import ScoreParameters, chain_count
from oncoweave.scoring.significance import ranks_of, with_observed


@dataclass(frozen=True)
class Scores:
    pairs: pd.DataFrame  # as in pairs.tsv
    design: Design
    null: Histograms  # in the design's order
    order: NDArray[np.intp]  # each row's place in the design
    burden: pd.DataFrame  # as in burden_checks.tsv

    @cached_property
    def histograms(self) -> Histograms:
        """The null overlaps of each row of `pairs`."""
        return self.null.take(self.order)


def score_cohort(
    cohort: Cohort,
    parameters: ScoreParameters | None = None,
    *,
    only: NamedPairs | None = None,
    exclude: NamedPairs = (),
    ledger: Ledger | None = None,
    workers: Workers | None = None,
) -> Scores:
    """Score a cohort in memory. With `only`, q-values and scores are relative to those pairs; all else is the same."""
    parameters, workers = parameters or ScoreParameters(), workers or Workers()
    design = plan(cohort, parameters, only=only, exclude=exclude, ledger=ledger, workers=workers)
    return scores_from(design, null_histograms(design, range(chain_count(parameters)), workers), workers)


def scores_from(design: Design, null: Histograms, workers: Workers) -> Scores:
    """Compare each pair's overlap with its null. Rows are sorted by q-value, then by the deviation in SDs."""
    events, first, second, overlap = design.cohort.events, design.first, design.second, design.overlap
    pooled = with_observed(null, overlap)
    workers.check()
    ranks = ranks_of(pooled, overlap, pair_repeats(events, first, second))
    p_value, q_value = ranks.p_value, ranks.q_values()
    pair_class, class_names = _pair_classes(events, first, second)
    information = information_test(pooled, overlap, design.margins, pair_class, workers)
    del pooled

    expected, variance = null.moments()
    sd, deviation = np.sqrt(variance), overlap - expected
    group = np.where(np.abs(deviation) < 1, -1, 2 * pair_class + (deviation > 0))
    workers.check()
    score = select_scores(information.wmi - information.background, first, second, group)
    workers.check()
    order = np.lexsort((-np.abs(deviation_in_sds(deviation, sd)), q_value))
    called = order[q_value[order] <= design.parameters.fdr]
    burden = burden_verdicts(design, called, expected, ranks, workers)
    verdict, verdicts = pd.factorize(burden["burden_check"])
    significant = np.zeros(len(order), bool)
    significant[: len(called)] = burden["significant"] if len(burden) else True
    columns = {
        "event_1": events.index[first[order]],
        "event_2": events.index[second[order]],
        "pair_class": class_names[pair_class[order]],
        "n_samples": design.margins.samples[order],
        "support_1": design.margins.support_1[order],
        "support_2": design.margins.support_2[order],
        "overlap": overlap[order],
        "max_overlap": design.margins.max_overlap[order],
        "expected_overlap": expected[order],
        "overlap_sd": sd[order],
        "direction": pd.Index(["none", "CO", "ME"])[np.sign(deviation[order]).astype(np.intp)],
        "p_value": p_value[order],
        "q_value": q_value[order],
        "significant": significant,
        "wmi": information.wmi[order],
        "background_wmi": information.background[order],
        "wmi_p_value": information.p_value[order],
        "wmi_q_value": information.q_value[order],
        "score": score[order],
        "paper_motif": paper_motifs(score, information.q_value, design.parameters.fdr)[order],
        "same_gene": _share_a_gene(events, first, second)[order],
        "burden_check": pd.Index([*verdicts, ""])[np.append(verdict, np.full(len(order) - len(burden), -1))],
    }
    return Scores(pd.DataFrame(columns, copy=False), design, null, order, burden)


def deviation_in_sds(deviation: Floats, sd: Floats) -> Floats:
    """0 where there is no deviation; infinite where there is one that the null never showed."""
    with np.errstate(divide="ignore"):
        return np.divide(deviation, sd, out=np.zeros(len(sd)), where=deviation != 0)


def _pair_classes(
    events: pd.DataFrame, first: NDArray[np.intp], second: NDArray[np.intp]
) -> tuple[NDArray[np.intp], "pd.Index[str]"]:
    kind, names = pd.factorize(events["class"], sort=True)
    both = kind[first], kind[second]
    codes, found = pd.factorize(np.minimum(*both) * len(names) + np.maximum(*both))
    return codes, pd.Index([f"{names[code // len(names)]}-{names[code % len(names)]}" for code in found], dtype="str")


def _share_a_gene(events: pd.DataFrame, first: NDArray[np.intp], second: NDArray[np.intp]) -> NDArray[np.bool_]:
    paired = np.flatnonzero(np.bincount(np.concatenate([first, second])))
    events_of_gene = defaultdict(list)
    for event, genes in enumerate(genes_of(events.iloc[paired])):
        for gene in genes:
            events_of_gene[gene.upper()].append(event)
    shared = np.zeros((len(paired), len(paired)), bool)
    for touching in {tuple(touching) for touching in events_of_gene.values() if len(touching) > 1}:
        shared[np.ix_(touching, touching)] = True
    place = np.zeros(len(events), np.intp)
    place[paired] = np.arange(len(paired))
    return shared[place[first], place[second]]
