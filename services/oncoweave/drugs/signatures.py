"""The step `signatures`."""

import numpy as np
import pandas as pd

from oncoweave.core.errors import InputError
from oncoweave.core.formats.cohort_folder import read_cohort
from oncoweave.core.formats.gene_sets import read_gene_sets
from oncoweave.core.job import Job
from oncoweave.core.wording import counted
from oncoweave.drugs import findings
from oncoweave.drugs.association import associate_within_types
from oncoweave.drugs.family import Outcomes, Rules
from oncoweave.drugs.findings import write_tests
from oncoweave.drugs.hypotheses import read_hypotheses
from oncoweave.drugs.inputs.expression import positions_of, read_expression, rows_of_samples
from oncoweave.drugs.ssgsea import ssgsea
from oncoweave.drugs.steps import SignaturesParameters

MAX_SCORES = 500_000_000


def run(job: Job[SignaturesParameters]) -> None:
    settings, asked = job.parameters, job.optional("pairs") or job.optional("modules")
    if asked and not job.optional("cohort"):
        raise InputError("To test pairs or modules against expression, give the samples' alterations as `cohort`.")
    sets = read_gene_sets(job.path("gene_sets"))
    wanted = {gene for genes in sets.values() for gene in genes}
    expression = read_expression(job.path("expression"), wanted, job.workers, job.ledger)
    positions = positions_of(sets, expression.genes, settings.min_genes, settings.aliases, job.ledger)
    if len(positions) * len(expression.samples) > MAX_SCORES:
        raise InputError(f"That would be over {MAX_SCORES:,} scores, which is the limit. Give fewer gene sets.")
    if "sample" in positions:
        raise InputError(f"{job.path('gene_sets').name}: a set is named 'sample', like the first column. Rename it.")
    values = ssgsea(
        expression.values, list(positions.values()), job.workers, settings.exponent, settings.ties != "gsva"
    )
    scores = pd.DataFrame(values, pd.Index(expression.samples, name="sample"), list(positions)).sort_index()
    job.write_table("expression_scores.tsv", scores.reset_index())
    labels = pd.DataFrame({"gene_set": list(positions), "n_genes": [len(each) for each in positions.values()]})
    job.write_table("expression_gene_sets.tsv", labels.assign(n_listed=[len(sets[name]) for name in positions]))
    job.say(
        f"{counted(len(positions), 'gene set')} were scored in {counted(len(scores), 'sample')}, "
        f"from the ranks of {counted(len(expression.genes), 'gene')}."
    )
    if asked:
        _test(job, scores, labels)


def _test(job: Job[SignaturesParameters], scores: pd.DataFrame, labels: pd.DataFrame) -> None:
    settings, cohort = job.parameters, read_cohort(job.path("cohort"), job.workers)
    job.ledger.entries += [entry for entry in cohort.ledger.entries if entry.action == "warning"]
    rows = rows_of_samples(cohort.samples, scores.index.tolist(), job.path("expression").name, job.ledger)
    cohort = cohort.select(samples=rows >= 0)
    hypotheses = read_hypotheses(job, cohort)
    outcomes = Outcomes(
        np.asarray(scores)[rows[rows >= 0]], labels, cohort.samples[["subtype"]], cohort.samples["subtype"]
    )
    rules = Rules(settings.min_samples, 1, settings.fdr, settings.max_rows, settings.seed)
    analyses = [
        ("pairs", hypotheses.pairs, "expression_associations.tsv", "a pair"),
        ("modules", hypotheses.modules, "expression_modules.tsv", "a module"),
    ]
    for given, motifs, name, what in analyses:
        if not job.optional(given):
            continue
        found = associate_within_types(motifs, outcomes, cohort.samples["tumor_type"], rules, job.workers)
        write_tests(job, name, found)
        if given == "modules" and not len(motifs):
            continue
        if not found.tested.any():
            job.say(
                f"None of the {given} was tested against expression: that takes {rules.min_double} double-altered "
                "samples of one tumor type, and single-altered ones of the same subtype."
            )
            continue
        job.say(findings.summary(found, f"{what} and a gene set within a tumor type", rules.fdr))
        if given == "pairs" and (row := findings.strongest_interaction(found)) is not None:
            job.say(
                f"The clearest interaction in expression: {row['tumor_type']} samples with both {row['event_1']} and "
                f"{row['event_2']} score {'lower' if row['effect'] < 0 else 'higher'} for {row['gene_set']} than those "
                f"with one (q = {row['shuffled_q_value']:.2g}; "
                f"interaction q = {row['shuffled_interaction_q_value']:.2g})."
            )
