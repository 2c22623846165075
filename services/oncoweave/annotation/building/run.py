"""The `reference` step."""

import re
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from oncoweave.annotation.building import gene_facts, motif_files, tracks
from oncoweave.annotation.building.fasta import add_sequence, gaps
from oncoweave.annotation.building.gene_models import read_gene_models
from oncoweave.annotation.building.polymorphisms import add_polymorphisms
from oncoweave.annotation.building.transcripts import add_transcripts
from oncoweave.annotation.building.weights import motif_ceilings
from oncoweave.annotation.score import TRACKS
from oncoweave.annotation.steps import ReferenceParameters
from oncoweave.core.checksums import file_digest, write_seal
from oncoweave.core.errors import InputError
from oncoweave.core.formats.bundle import ARRAYS_FILE, MAKES_PROTEIN, MANIFEST_FILE, Bundle, BundleWriter, Intervals
from oncoweave.core.job import Job

# The inputs that are plain sets of regions, with their names in the bundle.
_REGIONS = {name: name for name in ("open_chromatin", "hot", "sensitive", "ultrasensitive", "ultraconserved")}
_REGIONS["segmental_duplications"] = "segmental_duplication"
_RESERVED_SIGNALS = ("conservation", "exon", "cancer_gene")


def build_reference(job: Job[ReferenceParameters]) -> None:
    writer, ledger = BundleWriter(job.out), job.ledger
    contigs = add_sequence(writer, job.path("fasta"), job.workers)
    bundle = writer.finish(contigs)
    writer.add_fields("gap", gaps(bundle))
    models = read_gene_models(job.path("genes"), contigs, ledger, job.workers)
    preferred = [name for path in job.paths("preferred_transcripts") for name in gene_facts.read_transcript_names(path)]
    if not preferred and (models.transcripts["tag"] == 3).all():
        ledger.assume(
            "The gene models mark no transcript as canonical, so the one with the longest protein is preferred."
        )
    add_transcripts(writer, bundle, models, preferred, job.path("genes").name, ledger)
    bundle = writer.finish(contigs)
    genes = gene_facts.GeneNames(bundle, ledger)
    _add_gene_facts(job, writer, bundle, genes)
    available = _add_tracks(job, writer, bundle, genes) | {
        name for name in ("networks", "negative_selection") if job.paths(name)
    }
    facts = {
        "assembly": job.parameters.build,
        "tracks": [name for name in TRACKS if name in available],
        "motif_p_value": job.parameters.motif_p_value,
        "sources": {name: sorted(map(_checksummed, job.paths(name))) for name in sorted(job.inputs) if job.paths(name)},
    }
    bundle = writer.finish(contigs, **facts)
    paths = job.paths("polymorphisms")
    weights = add_polymorphisms(writer, bundle, paths, ledger, job.workers) if paths else {}
    ceilings = motif_ceilings(bundle, job.workers) if "motifs" in available and not weights else {}
    bundle = writer.finish(contigs, **facts, weights=weights, ceilings=ceilings)
    write_seal(job.out, [MANIFEST_FILE, ARRAYS_FILE], job.workers)
    missing = [name for name in TRACKS if name not in available]
    job.say(
        f"The reference has {contigs.lengths.sum():,} bases, {genes.count:,} genes and "
        f"{len(bundle.transcripts.start):,} transcripts. "
        + (
            f"The impact score lacks these tracks: {', '.join(missing)}."
            if missing
            else "It has every track of the impact score."
        )
    )


def _add_gene_facts(
    job: Job[ReferenceParameters], writer: BundleWriter, bundle: Bundle, genes: gene_facts.GeneNames
) -> None:
    known = bundle.transcripts
    writer.add("gene.proteins", np.bincount(known.gene[known.traits & MAKES_PROTEIN > 0], minlength=genes.count))
    for name, stored in (("cancer_genes", "cancer"), ("negative_selection", "negative_selection")):
        path = job.optional(name)
        writer.add(f"gene.{stored}", gene_facts.gene_mask(path, genes) if path else np.zeros(genes.count, np.bool_))
    networks = [gene_facts.read_network(path, genes) for path in job.paths("networks")]
    writer.add("gene.hub", np.logical_or.reduce([np.zeros(genes.count, np.bool_), *(hubs for _, hubs in networks)]))
    if networks:
        writer.add("gene.centrality", np.fmax.reduce([centrality for centrality, _ in networks]))
    if path := job.optional("constraint"):
        writer.add("gene.constraint", gene_facts.read_constraint(path, genes))
    if path := job.optional("domains"):
        writer.add_fields("domain", gene_facts.read_domains(path, bundle, job.ledger))


def _add_tracks(
    job: Job[ReferenceParameters], writer: BundleWriter, bundle: Bundle, genes: gene_facts.GeneNames
) -> set[str]:
    """Returns those that the bundle now has."""
    context, available = (bundle, job.ledger, job.workers), set()
    for name, stored in _REGIONS.items():
        if paths := job.paths(name):
            writer.add_fields(stored, Intervals.of(*tracks.read_regions(paths, *context)[:2]).merged())
            available.add(stored)
    if paths := job.paths("enhancers"):
        enhancers = _with_targets(tracks.read_regions(paths, *context), genes)
        writer.add_fields("enhancer", enhancers)
        available |= {"enhancer", "enhancer_targets"} if (enhancers.label >= 0).any() else {"enhancer"}
    factors = []
    if path := job.optional("motifs"):
        factors = motif_files.add_motifs(writer, path, job.parameters.motif_p_value, job.ledger)
        available.add("motifs")
    if paths := job.paths("tf_peaks"):
        motif_files.add_peaks(writer, tracks.read_regions(paths, *context), factors, job.ledger)
        available.add("tf_peak")
    if path := job.optional("conservation"):
        tracks.add_conservation(writer, path, *context)
        available.add("conservation")
    for label, path in sorted(job.labelled("signal").items()):
        if label in _RESERVED_SIGNALS or not re.fullmatch(r"\w{1,60}", label):
            raise InputError(f"--signal: the label {label[:60]!r} is taken, or is not one word. Choose another.")
        tracks.add_signal(writer, label, path, *context)
    return available


def _with_targets(enhancers: tracks.Regions, genes: gene_facts.GeneNames) -> Intervals:
    """An enhancer is repeated for each gene that its fourth column names."""
    names = pc.split_pattern_regex(enhancers.names, "[,;|]")
    distinct = pc.dictionary_encode(pc.utf8_trim_whitespace(names.flatten()))
    # A number is a score or a row's name, whatever gene may have it as an alias.
    found = [genes.find(name) if re.search("[A-Za-z]", name) else [] for name in distinct.dictionary.to_pylist()]
    target = np.array([each[0] if each else -1 for each in found], np.int64)[np.asarray(distinct.indices)]
    rows = np.asarray(pc.list_parent_indices(names))
    return Intervals.of(enhancers.start[rows], enhancers.end[rows], target)


def _checksummed(path: Path) -> tuple[str, str]:
    return path.name, file_digest(path)
