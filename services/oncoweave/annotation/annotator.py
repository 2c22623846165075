"""Everything that is said of a small variant, as the columns of a MAF."""

import numpy as np
import pyarrow as pa

from oncoweave.annotation import columns, terms
from oncoweave.annotation.consequences import Genome
from oncoweave.annotation.forest import CrossValidated
from oncoweave.annotation.genetic_code import BASE_CODES, LETTERS
from oncoweave.annotation.impact import Impact
from oncoweave.annotation.loss import is_loss, losses
from oncoweave.annotation.soundness import check_bundle
from oncoweave.annotation.steps import BatchParameters
from oncoweave.annotation.variants import Variants, text_array, text_buffers
from oncoweave.core.arrays import Integers
from oncoweave.core.formats.bundle import Bundle
from oncoweave.core.workers import Workers

_TYPES = ["DEL", "SNP", "DNP", "TNP", "ONP", "INS"]


class Annotator:
    """Safe to share between threads."""

    def __init__(self, bundle: Bundle, options: BatchParameters) -> None:
        check_bundle(bundle)
        self.bundle, self.genome, self.impact = bundle, Genome(bundle), Impact(bundle)
        self.options = options
        self.forest: CrossValidated | None = None  # judges losses of function in place of the rules
        self._transcripts = pa.array(bundle.texts("transcript.id"), pa.string())
        self._contigs = pa.array(bundle.contigs, pa.string())

    def annotate(self, variants: Variants, workers: Workers) -> tuple[Integers, dict[str, pa.Array]]:
        """The variant of each row, and the rows. A variant's reported transcript comes before its others."""
        effects, count = self.genome.effects(variants), len(variants.start)
        effect, gravest = self.genome.reported(effects, count)
        variant = np.arange(count)
        sites = self._sites(variants)
        impact = {} if self.options.consequences_only else self.impact.columns(variants, gravest, workers)
        if self.options.all_transcripts:
            others = np.flatnonzero(
                (effects.term != terms.INTERGENIC) & (effect[effects.variant] != np.arange(len(effects.term)))
            )[::-1]
            variant, effect = np.append(variant, effects.variant[others]), np.append(effect, others)
            order = np.argsort(variant, kind="stable")
            variant, effect = variant[order], effect[order]
            sites, impact = ({name: column.take(variant) for name, column in each.items()} for each in (sites, impact))
        near = np.flatnonzero(effect >= 0)
        transcript, gene, term = (
            np.full(len(effect), -1),
            np.full(len(effect), -1),
            np.full(len(effect), terms.INTERGENIC),
        )
        transcript[near], term[near] = effects.transcript[effect[near]], effects.term[effect[near]]
        gene[near] = self.bundle.transcripts.gene[transcript[near]]
        written = np.flatnonzero(term <= terms.SYNONYMOUS)
        lost = written[is_loss(self.bundle, effects)[effect[written]]]
        loss = losses(self.genome, variants, effects, effect[lost]).columns(self.forest) if impact else {}
        variant_type = sites.pop("Variant_Type")
        return variant, {
            "Hugo_Symbol": columns.looked_up(self.impact.genes, gene, "Unknown"),
            **sites,
            "Variant_Classification": columns.coded(
                terms.MAF_CLASSES, 2 * term + (variants.alt_length > variants.length)[variant]
            ),
            "Variant_Type": variant_type,
            "Transcript_ID": columns.looked_up(self._transcripts, transcript),
            "Consequence": columns.coded(list(terms.TERMS), term),
            "HGVSp_Short": columns.sparse(effects.protein.take(effect[written]), written, len(effect)),
            **impact,
            **{name: columns.sparse(values, lost, len(effect)) for name, values in loss.items()},
        }

    def _sites(self, variants: Variants) -> dict[str, pa.Array]:
        contig, removed, added = self.bundle.contig_at(variants.start), variants.length, variants.alt_length
        before = variants.start - self.bundle.offsets[contig]
        start, sizes = variants.start[removed > 1], removed[removed > 1]
        ends = np.cumsum(sizes)
        bases = self.bundle.sequence[np.arange(sizes.sum()) + np.repeat(start - ends + sizes, sizes)]
        alt_at, alt = text_buffers(variants.alt)
        return {
            "Chromosome": columns.looked_up(self._contigs, contig),
            "Start_Position": pa.array(before + (removed > 0)),
            "End_Position": pa.array(before + np.maximum(removed, 1)),
            "Reference_Allele": columns.alleles(
                self.bundle.sequence[variants.start], removed, text_array(np.append(0, ends), LETTERS[bases])
            ),
            "Tumor_Seq_Allele2": columns.alleles(
                BASE_CODES[np.append(alt, np.uint8(0))[alt_at[:-1]]],
                added,
                variants.alt.take(np.flatnonzero(added > 1)),
            ),
            "Variant_Type": columns.coded(
                _TYPES, np.where(added == removed, np.minimum(added, 4), 5 * (added > removed))
            ),
        }
