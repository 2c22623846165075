"""The `gam` step: from a study's files to a cohort folder."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from oncoweave.core.cancer_genes import cancer_genes, hotspots
from oncoweave.core.errors import InputError
from oncoweave.core.formats.cells import NOT_ASSAYED
from oncoweave.core.formats.gene_sets import read_gene_sets
from oncoweave.core.formats.table import MAX_MATRIX_CELLS
from oncoweave.core.genes import gene_table, read_gene_table
from oncoweave.core.job import Job
from oncoweave.gam import methylation, region_events
from oncoweave.gam.context import Context
from oncoweave.gam.copy_number import join_calls
from oncoweave.gam.coverage import assign_given_panels, read_panels
from oncoweave.gam.definitions import Called, Event, read_events
from oncoweave.gam.expression import read_expression
from oncoweave.gam.fusions import fusion_events
from oncoweave.gam.gistic import join_peaks
from oncoweave.gam.measurements import Measurements, open_measurements
from oncoweave.gam.mutation_calls import call_mutations, carriers_by_gene
from oncoweave.gam.mutation_events import (
    as_nonsilent,
    choose_genes,
    define_events,
    find_recurrence,
    known_sites,
    with_rules,
)
from oncoweave.gam.mutations import join_mutations
from oncoweave.gam.naming import GeneNames
from oncoweave.gam.output import NOT_MUTATED, write_results
from oncoweave.gam.recurrence import Kind
from oncoweave.gam.roster import make_roster
from oncoweave.gam.sources import ANNOTATED, find_files
from oncoweave.gam.steps import GamParameters

Known = Sequence[Event] | None


def build(job: Job[GamParameters]) -> None:
    options = job.parameters
    table = read_gene_table(path) if (path := job.optional("gene_table")) else None
    drivers = cancer_genes(job.optional("cancer_genes"), table)
    names = GeneNames(table or gene_table(), drivers.index, job.ledger)
    known = read_events(path, names) if (path := job.optional("events")) else None
    rules = {event.variants or options.variants for event in known or () if event.kind == "MUT"} or {options.variants}
    with TemporaryDirectory(prefix=".archives-", dir=job.out) as scratch:
        files = find_files(job, Path(scratch))
        data = open_measurements(files, rules, names, job)
        roster = make_roster(data.assays, data.tables(), files, options, job.ledger)
        genome = cache(lambda: data.build(options.build, job.ledger))
        given = job.labelled("panel")
        assign_given_panels(roster.samples, list(given))
        data.apply_profile_panels(roster.samples)
        panels = read_panels(files, given, names, genome)
        context = Context(options, roster, names, drivers, panels, set(), genome, job.ledger, job.workers)
        parts = [_mutations(data, _of(known, "MUT"), context, job)] if data.mutations else []
        parts += _with_expression(data, known, context, job)
        parts += [fusion_events(data.fusions, _of(known, "FUSION"), context)] if data.fusions else []
    called = {event.name for part in parts for event in part.events}
    if lacking := [event for event in known or () if event.name not in called]:
        parts.append(Called(lacking, np.full((len(lacking), len(roster)), NOT_ASSAYED, np.int8)))
    write_results(parts, context, job)


def _of(known: Known, *kinds: str) -> list[Event] | None:
    return None if known is None else [event for event in known if event.kind in kinds]


def _mutations(data: Measurements, known: Known, context: Context, job: Job[GamParameters]) -> Called:
    mutations = join_mutations(data.mutations, context)
    context.roster.samples["burden"] = mutations.burden
    own_table = context.names.table if job.optional("gene_table") else None
    sites = known_sites(hotspots(job.optional("hotspots"), own_table))
    tests, own_sites = find_recurrence(mutations, context)
    if known is None:
        lists = [
            context.names.read_list(file.path, context.options.gene_fdr)
            for file in data.files
            if file.kind == "gene_list"
        ]
        reasons = choose_genes(tests, mutations, frozenset().union(*lists) if lists else None, context)
        events = define_events(reasons, sites + own_sites, _pathways(context, job), context)
    else:
        events = with_rules(known, sites, context)
        reasons = choose_genes(tests, mutations, frozenset(gene for event in known for gene in event.genes), context)
    if len(events) * len(context.roster) > MAX_MATRIX_CELLS:
        size = f"{len(events):,} events by {len(context.roster):,} samples"
        raise InputError(f"{size} are over the limit of {MAX_MATRIX_CELLS:,} cells. Choose fewer with --genes.")
    calls, used = call_mutations(events, mutations)
    mutations.fates.record_files(job.ledger, [(each.assay.file.name, len(each.rows)) for each in data.mutations])
    if not mutations.has_residues and any(event.variants == "functional" for event in events):
        name = next(each.assay.file.name for each in data.mutations if not each.has_residues)
        job.ledger.assume(
            f"{name} gives no protein changes, so every non-silent mutation counts, not only hotspots.", name
        )
        events = [as_nonsilent(event) for event in events]
    genes = tests.assign(selected=reasons, role=context.cancer_genes["role"]).fillna({"role": ""})
    genes["carriers_before"] = carriers_by_gene(mutations, used | (mutations.rows["kind"] >= Kind.OTHER).to_numpy())
    genes["carriers_after"] = carriers_by_gene(mutations, used)
    genes = genes[genes["carriers_before"] > 0].sort_values(
        ["carriers_after", "carriers_before"], ascending=False, kind="stable"
    )
    order = ["carriers_before", "carriers_after", "selected", "role", "p_value", "q_value", "tested_in"]
    job.write_table("mutated_genes.tsv", genes[order].reset_index(names="gene"))
    keep = np.flatnonzero((calls == 1).any(axis=1) | (known is not None))
    if not len(keep) and known is None and all(file.kind != "gene_list" for file in data.files) and _annotated(job):
        # A run that began at annotation must not lose its results because no driver was among the variants.
        unmutated = [Event(gene, "MUT", (gene,), origin=NOT_MUTATED) for gene in context.cancer_genes.index]
        covered = mutations.coverage.of_genes(context.cancer_genes.index.tolist())
        return Called(with_rules(unmutated, sites, context), np.where(covered, 0, NOT_ASSAYED).astype(np.int8))
    return Called([events[at] for at in keep], calls[keep])


def _annotated(job: Job[GamParameters]) -> bool:
    return all((path / ANNOTATED).is_file() for path in job.paths("study"))


def _pathways(context: Context, job: Job[GamParameters]) -> dict[str, list[str]]:
    if context.options.mutation_events != "pathway":
        return {}
    if path := job.optional("pathways"):
        return {name: sorted(context.names.of_list(genes, path.name)) for name, genes in read_gene_sets(path).items()}
    return {str(name): list(genes.index) for name, genes in context.cancer_genes.groupby("pathway") if name}


def _with_expression(data: Measurements, known: Known, context: Context, job: Job[GamParameters]) -> list[Called]:
    """Copy number and methylation. The expression of all their genes is read in one pass."""
    calls = join_calls(data.copy_number, context) if data.copy_number else None
    peaks = join_peaks(
        data.lesions, [file for file in data.files if file.kind in ("peak_genes", "peak_table")], context
    )
    regions, silenced = _of(known, "AMP", "DEL"), _of(known, "METH")
    candidates = region_events.candidate_regions(peaks, calls, context) if regions is None else []
    regions = [region_events.with_genes(event, context) for event in regions or () if calls or peaks]
    genes = {gene for event in (*regions, *(region.event for region in candidates)) for gene in event.genes}
    centered = None
    if data.methylation:
        if silenced is not None:
            panel = {gene for event in silenced for gene in event.genes}
        elif path := job.optional("methylation_genes"):
            panel = set(context.names.read_list(path))
        else:
            panel = methylation.default_genes(data.methylation, context)
        centered = methylation.centered_betas(data.methylation, panel, context)
        genes |= set(centered.index)
    expression = read_expression(data.expression, genes, context) if data.expression else None
    rows = [(each.event, each.calls) for each in region_events.finish_regions(candidates, calls, expression, context)]
    rows += [(event, region_events.call_known_region(event, peaks, calls, expression, context)) for event in regions]
    if centered is not None:
        for event in methylation.silencing_events(centered, expression, context) if silenced is None else silenced:
            event = replace(event, threshold=event.threshold or context.options.methylation_threshold)
            rows.append((event, methylation.call_methylation(event, centered)))
    return [Called([event], row[np.newaxis]) for event, row in rows]
