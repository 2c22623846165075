# Generated from the steps' declarations by `make docs`. Do not edit.
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Literal, TypeAlias

from pandas import DataFrame

from oncoweave import figures as figures
from oncoweave.core.cohort import Cohort as Cohort
from oncoweave.core.errors import InputError as InputError
from oncoweave.core.errors import OncoweaveError as OncoweaveError
from oncoweave.core.formats.cohort_folder import read_cohort as read_cohort
from oncoweave.core.result import Result as Result
from oncoweave.figures import draw_figures as draw_figures
from oncoweave.workflow.record import read_result as read_result

_Path: TypeAlias = str | PathLike[str]
_File: TypeAlias = _Path | DataFrame | Cohort
_Step: TypeAlias = Mapping[str, object] | bool

__version__: str

class Client:
    """The functions of `oncoweave`, run on one server or spread over several: `Client("host:port").score(cohort)`.

    `token`, `ca_file` and `run_id` default to ONCOWEAVE_TOKEN, ONCOWEAVE_CA_FILE and ONCOWEAVE_RUN_ID.
    """
    def __init__(
        self,
        address: str | Sequence[str],
        *,
        token: str | None = None,
        ca_file: str | PathLike[str] | None = None,
        run_id: str | None = None,
    ) -> None: ...
    def analyze_passengers(
        self,
        variants: _File | Sequence[_File],
        reference: _File | None = None,
        *,
        structural: _File | Sequence[_File] | None = None,
        germline: _File | Sequence[_File] | None = None,
        lof_labels: _File | None = None,
        drivers: _File | None = None,
        mask: _File | Sequence[_File] | None = None,
        coverage: _File | None = None,
        null: _File | Sequence[_File] | None = None,
        samples: _File | None = None,
        gene_sets: _File | None = None,
        factor_families: _File | None = None,
        expression: _File | None = None,
        signatures: _File | None = None,
        subclones: _File | None = None,
        segments: _File | None = None,
        catalog: _File | None = None,
        all_transcripts: bool = False,
        consequences_only: bool = False,
        keep_filtered: bool = False,
        tumor: str | Sequence[str] = (),
        normal: str | Sequence[str] = (),
        trees: int = 200,
        seed: int = 0,
        null_model: Literal["window", "segments", "covariates", "uniform"] = "window",
        window: int = 50000,
        context: Literal["trinucleotide", "pentanucleotide"] = "trinucleotide",
        compare: Literal["window", "segments", "covariates", "uniform", "none"]
        | Sequence[Literal["window", "segments", "covariates", "uniform", "none"]] = (
            "window",
            "segments",
            "covariates",
            "uniform",
        ),
        compare_windows: int | Sequence[int] = (10000, 100000),
        permutations: int = 1000,
        folds: int = 5,
        min_tumors: int = 20,
        min_sites: int = 50,
        max_mutations: int | None = None,
        structural_permutations: int = 1000,
        out: _Path | None = None,
        threads: int | None = None,
        shards: int | None = None,
    ) -> Result:
        """Measure what passenger mutations contribute: their burden, and the variance that they explain.

        Each tumor is compared with a null twin, whose mutations have moved to other sites with the same context. With
        `null` and an annotated VARIANTS, no reference is needed.

        A file may also be given as a DataFrame, a Cohort or an earlier Result.

        variants: A MAF, a VCF, or a folder of them.
        reference: A reference bundle, from `oncoweave reference`.
        structural: Somatic structural variants, as VCF or BEDPE.
        germline: Germline structural variants to learn their impact from, as VCF, BEDPE or BED.
        lof_labels: Variants labelled pathogenic or benign, such as ClinVar's VCF, to learn loss of function from.
        drivers: Known drivers: a table of positions or genes, with or without samples, or a list of genes. Default:
            protein-altering variants of the known cancer genes.
        mask: A BED file of regions to leave out, beside the immune receptor loci.
        coverage: A bedGraph of the share of samples, 0 to 1, in which each position is covered.
        null: An annotated MAF of null twins, with the same sample names; a second is the control, and more are
            compared. Without it, null sets are drawn from `reference`.
        samples: A table of samples or donors: donor, tumor_type, age, vital status, survival time, msi.
        gene_sets: Gene categories: GMT, or columns gene and set.
        factor_families: Families of transcription factors: GMT, or columns gene and set.
        expression: Expression of the tumors: genes in rows, samples in columns.
        signatures: A catalog of 96-channel signatures, or each sample's probabilities by channel.
        subclones: Each mutation's subclone: sample, chromosome, position, and subclone and parent, or timing.
        segments: Copy-number segments (SEG), whose changed parts are left out of allele frequencies.
        catalog: A list of driver genes to compare weak-driver genes with. Default: the known cancer genes.
        all_transcripts: Write a row for each transcript within 5 kb of a variant.
        consequences_only: Leave out impact and loss of function, which is faster.
        keep_filtered: Keep variants that failed the FILTER column.
        tumor: The tumors among a VCF's samples: names, or patterns such as '*_T'.
        normal: The normals among a VCF's samples: names or patterns.
        trees: Trees in each random forest.
        seed: Seed of every random draw.
        null_model: How the twins' mutations move: within a window, to 50-kb segments by the cohort's mutation rate, to
            10-kb bins with alike covariates, or anywhere and in any context.
        window: The farthest that the window model moves a mutation, in bases.
        context: The bases around a mutation that its new site must have, on either strand.
        compare: Other null models to compare with. `none` also leaves out the other windows.
        compare_windows: Other windows to compare with, if `window` is compared.
        permutations: Label swaps within tumor-twin pairs behind each p-value.
        folds: Groups of patients that are held out in turn.
        min_tumors: The fewest tumors for which variance is estimated.
        min_sites: The fewest recurrent sites for which variance is estimated.
        max_mutations: Leave out hypermutated samples: those with more.
        structural_permutations: Moves of each structural variant.
        out: A folder for the results. Without one they last as long as the Result does.
        threads: Threads to use. Default: the usable CPUs.
        shards: Split the work into so many parts.
        """
    def annotate(
        self,
        variants: _File | Sequence[_File],
        reference: _File,
        *,
        structural: _File | Sequence[_File] | None = None,
        germline: _File | Sequence[_File] | None = None,
        lof_labels: _File | None = None,
        all_transcripts: bool = False,
        consequences_only: bool = False,
        keep_filtered: bool = False,
        tumor: str | Sequence[str] = (),
        normal: str | Sequence[str] = (),
        trees: int = 200,
        seed: int = 0,
        out: _Path | None = None,
        threads: int | None = None,
    ) -> Result:
        """Annotate variants with their consequence, functional impact and loss of function.

        The result is a MAF, which `gam` and `passengers` read.

        A file may also be given as a DataFrame, a Cohort or an earlier Result.

        variants: A MAF, a VCF, or a folder of them.
        reference: A reference bundle, from `oncoweave reference`.
        structural: Somatic structural variants, as VCF or BEDPE.
        germline: Germline structural variants to learn their impact from, as VCF, BEDPE or BED.
        lof_labels: Variants labelled pathogenic or benign, such as ClinVar's VCF, to learn loss of function from.
        all_transcripts: Write a row for each transcript within 5 kb of a variant.
        consequences_only: Leave out impact and loss of function, which is faster.
        keep_filtered: Keep variants that failed the FILTER column.
        tumor: The tumors among a VCF's samples: names, or patterns such as '*_T'.
        normal: The normals among a VCF's samples: names or patterns.
        trees: Trees in each random forest.
        seed: Seed of every random draw.
        out: A folder for the results. Without one they last as long as the Result does.
        threads: Threads to use. Default: the usable CPUs.
        """
    def associate_drugs(
        self,
        lines: _File,
        response: _File,
        *,
        pairs: _File | None = None,
        modules: _File | None = None,
        pathways: _File | None = None,
        samples: _File | Sequence[_File] | None = None,
        drug_info: _File | None = None,
        calls: _File | None = None,
        cohort: _File | None = None,
        all_pairs: bool = False,
        single_events: Literal["auto", "all", "paired", "none"] = "auto",
        measure: Literal["auto", "ln_ic50", "ic50", "auc", "other"] = "auto",
        covariates: str | Sequence[str] = (),
        tumor_type: str | None = None,
        min_samples: int = 4,
        min_carriers: int = 3,
        fdr: float = 0.25,
        permutations: int = 1000,
        bandwidth: float | None = None,
        max_rows: int = 1000000,
        seed: int = 0,
        out: _Path | None = None,
        threads: int | None = None,
    ) -> Result:
        """Test whether co-occurring alterations change how cell lines respond to drugs.

        Double-altered lines are compared with single-altered ones, drug by drug and across all drugs. An interaction
        model tells effects of the pair from those of one event.

        A file may also be given as a DataFrame, a Cohort or an earlier Result.

        lines: The cell lines' alterations: a cohort folder, GDSC's feature table, or a folder of DepMap's files.
        response: ln IC50 or AUC: lines by drugs, or a row for each line and drug.
        pairs: The folder that `score` wrote or its pairs.tsv, whose significant co-occurring pairs are tested; or a
            list with two events on each line.
        modules: The folder that `modules` wrote, or its modules.tsv.
        pathways: Gene sets (GMT, or gene and pathway) that divide modules. Default: exclusive events share a pathway.
        samples: A table of the lines' covariates and other names.
        drug_info: A table of the drugs' names, targets and pathways.
        calls: Your own calls for the similarity tests: 1 or S for sensitive, 0 or R.
        cohort: The tumors in which the pairs were found, for the classes and genes of their events.
        all_pairs: Screen every pair of the lines' events that has enough lines.
        single_events: Which events to test on their own: all, or those of the pairs and modules. auto takes all, unless
            there are pairs and that would be over 2 million tests.
        measure: What the responses are; lower must mean more sensitive. ic50 is turned into its logarithm. auto goes by
            the column's name, else by the values.
        covariates: Columns of the lines or of `samples` to adjust for, or none. Default: whichever of tumor_type, msi,
            medium and growth are known.
        tumor_type: Analyze only the lines of this tumor type.
        min_samples: The fewest double-altered lines, and single-altered ones, in a test.
        min_carriers: The fewest lines with a single event, and without it, in a test.
        fdr: A test is significant if both its q-values are below this.
        permutations: Shuffles of lines for the similarity tests. 0 leaves those tests out.
        bandwidth: The bandwidth of the density that separates sensitive from resistant lines. Default: 0.5 for ln IC50,
            else Silverman's rule.
        max_rows: The most rows in a table of tests. Beyond it the smallest p-values are written; q-values count all.
        seed: Seed of every random draw.
        out: A folder for the results. Without one they last as long as the Result does.
        threads: Threads to use. Default: the usable CPUs.
        """
    def build_gam(
        self,
        study: _File | Sequence[_File],
        *,
        samples: _File | Sequence[_File] | None = None,
        panel: Mapping[str, _File] | None = None,
        cna: _File | Sequence[_File] | None = None,
        gistic: _File | Sequence[_File] | None = None,
        segments: _File | Sequence[_File] | None = None,
        expression: _File | Sequence[_File] | None = None,
        methylation: _File | Sequence[_File] | None = None,
        methylation_genes: _File | None = None,
        fusions: _File | Sequence[_File] | None = None,
        events: _File | None = None,
        pathways: _File | None = None,
        cancer_genes: _File | None = None,
        hotspots: _File | None = None,
        gene_table: _File | None = None,
        genes: Literal["auto", "known", "all"] | _File = "auto",
        variants: Literal["functional", "nonsilent", "high", "medium", "oncogenic"] = "functional",
        mutation_events: Literal["gene", "split", "pathway"] = "gene",
        gene_fdr: float = 0.1,
        hypermutated: int = 1000,
        max_population_frequency: float = 0.005,
        keep_filtered: bool = False,
        type_column: str | None = None,
        subtype_column: str | None = None,
        where: str | Sequence[str] = (),
        all_samples: bool = False,
        keep_normals: bool = False,
        shared_names: Literal["refuse", "same", "different"] = "refuse",
        cna_level: int = 2,
        min_region_frequency: float = 0.01,
        log2_thresholds: float | Sequence[float] = (-1.3, -0.3, 0.3, 0.9),
        build: Literal["auto", "GRCh37", "GRCh38"] = "auto",
        concordant: bool = False,
        methylation_threshold: float = 0.1,
        out: _Path | None = None,
        threads: int | None = None,
    ) -> Result:
        """Build an alteration matrix from a cBioPortal study, a MAF or copy-number files.

        Several inputs are joined into one cohort. Not assayed is NA, never 0, and ledger.tsv accounts for every sample
        and row.

        A file may also be given as a DataFrame, a Cohort or an earlier Result.

        study: A cBioPortal study (folder or archive), a MAF, or other files of a study.
        samples: A table of samples or patients: tumor_type, subtype, panel or any other column.
        panel: A panel's gene list or BED file, under the panel's name.
        cna: Copy-number calls from -2 to 2 by gene, such as all_thresholded.by_genes.txt.
        gistic: A GISTIC 2 folder, or its all_lesions, amp_genes and del_genes files.
        segments: Copy-number segments with log2 ratios.
        expression: mRNA levels, genes by samples. They confirm regions and methylation.
        methylation: Promoter beta values, genes or probes by samples.
        methylation_genes: The genes whose methylation may be an event.
        fusions: A table of fusions or structural variants.
        events: Another cohort's events.tsv: call those events here.
        pathways: Gene sets for `mutation_events` pathway: GMT, or columns gene and set.
        cancer_genes: Replaces the known cancer genes: columns gene and role.
        hotspots: Replaces the known hotspots: columns gene and residue.
        gene_table: Replaces the gene table, for instance by NCBI's gene_info.
        genes: Genes whose mutations are events. auto: every panel gene in a panel study, else known cancer genes and
            recurrently mutated ones. Or a file. A list of genes, or a MutSig or MuSiC table.
        variants: Mutations that count. functional: truncating ones, hotspots, and any non-silent one in a tumor
            suppressor. high or medium: that impact class or above. oncogenic: by OncoKB's label.
        mutation_events: One event per gene; two (truncating and hotspot); or one per pathway.
        gene_fdr: Largest q-value of a recurrently mutated gene.
        hypermutated: Non-silent mutations per exome above which a tumor is hypermutated. Scaled for panels.
        max_population_frequency: Variants that are more common in the population are set aside.
        keep_filtered: Keep mutations that failed the FILTER column.
        type_column: The clinical or MAF column that holds the tumor type.
        subtype_column: The column that holds the subtype, or `none`.
        where: Keep the samples that meet a condition, such as SEX=Female, STAGE=I|II, SITE!=Bone or AGE>=50.
        all_samples: Keep every tumor of a patient, not one.
        keep_normals: Keep samples of normal tissue.
        shared_names: Whether a sample name that two studies or MAFs share is the same tumor.
        cna_level: 2: amplifications and deep deletions. 1: gains and losses too.
        min_region_frequency: Least share of samples in a region without a GISTIC peak or known cancer gene.
        log2_thresholds: For segments: deep deletion, loss, gain and amplification.
        build: Genome build of segments, peaks and BED files. auto: as the files say, else GRCh37.
        concordant: Count a copy-number call only if the tumor's expression follows it.
        methylation_threshold: Beta above the median that is methylated.
        out: A folder for the results. Without one they last as long as the Result does.
        threads: Threads to use. Default: the usable CPUs.
        """
    def build_reference(
        self,
        fasta: _File,
        genes: _File,
        *,
        preferred_transcripts: _File | None = None,
        conservation: _File | None = None,
        open_chromatin: _File | Sequence[_File] | None = None,
        tf_peaks: _File | Sequence[_File] | None = None,
        enhancers: _File | Sequence[_File] | None = None,
        hot: _File | Sequence[_File] | None = None,
        sensitive: _File | Sequence[_File] | None = None,
        ultrasensitive: _File | Sequence[_File] | None = None,
        ultraconserved: _File | Sequence[_File] | None = None,
        segmental_duplications: _File | Sequence[_File] | None = None,
        motifs: _File | None = None,
        networks: _File | Sequence[_File] | None = None,
        negative_selection: _File | None = None,
        cancer_genes: _File | None = None,
        constraint: _File | None = None,
        domains: _File | None = None,
        polymorphisms: _File | Sequence[_File] | None = None,
        signal: Mapping[str, _File] | None = None,
        build: str = "",
        motif_p_value: float = 0.0001,
        out: _Path | None = None,
        threads: int | None = None,
    ) -> Result:
        """Build a reference bundle from a genome, its genes and any tracks.

        Build it once for each assembly. With a track missing, impact scores are lower bounds.

        A file may also be given as a DataFrame, a Cohort or an earlier Result.

        fasta: The genome, as FASTA.
        genes: Gene models, as GTF or GFF3.
        preferred_transcripts: A list of the transcripts to report on, ahead of MANE and canonical ones.
        conservation: GERP scores, as bigWig or bedGraph.
        open_chromatin: Open chromatin, as BED.
        tf_peaks: Transcription-factor peaks, as BED with the factor in column 4.
        enhancers: Enhancers, as BED; column 4 may list their target genes.
        hot: Regions that very many factors bind, as BED.
        sensitive: Non-coding regions under negative selection in people, as BED.
        ultrasensitive: Those under the strongest selection, as BED.
        ultraconserved: Ultraconserved elements, as BED.
        segmental_duplications: Segmental duplications, as BED.
        motifs: Binding motifs, in JASPAR's format.
        networks: A gene network: two genes, or a gene and its degree, on each line.
        negative_selection: A list of genes under negative selection.
        cancer_genes: A list of cancer genes, for structural variants.
        constraint: A table of genes and their LOEUF.
        domains: A table of protein domains: transcript, and start and end in residues.
        polymorphisms: A population's variants, as VCF with AF. The score's weights are fitted to them.
        signal: A track for structural variants, such as H3K27ac, as bigWig or bedGraph.
        build: The genome build, such as GRCh38, for the record.
        motif_p_value: Tail probability at which a window matches a motif.
        out: A folder for the results. Without one they last as long as the Result does.
        threads: Threads to use. Default: the usable CPUs.
        """
    def check_pairs(
        self,
        cohort: _File,
        *,
        only_pairs: _File | None = None,
        exclude_pairs: _File | None = None,
        pathways: _File | None = None,
        permutations: int = 10000,
        seed: int = 0,
        fdr: float = 0.1,
        stratify: str | Sequence[str] = (),
        min_carriers: int = 5,
        min_frequency: float = 0.001,
        paper_null: bool = False,
        weight_steepness: float = 15.0,
        weight_midpoint: float = 0.1,
        copies: int = 10,
        planted_odds: float = 5.0,
        out: _Path | None = None,
        threads: int | None = None,
        shards: int | None = None,
    ) -> Result:
        """Score a cohort, and check each significant pair.

        In which tumor types does it show, and does it hold without hypermutated tumors? Also: which pairs the cohort is
        too small for, a calibration on shuffled copies, the landscape, and pathways. Every `run` includes this.

        A file may also be given as a DataFrame, a Cohort or an earlier Result.

        cohort: A cohort folder (gam.tsv, samples.tsv, events.tsv), or a matrix file alone.
        only_pairs: A table (event_1, event_2) of the only pairs to test.
        exclude_pairs: A table (event_1, event_2) of pairs not to test.
        pathways: Gene sets (GMT, or a table of gene and pathway), to compare pairs within and between.
        permutations: Shuffled matrices to draw, rounded up to a multiple of 100.
        seed: Seed of every random draw.
        fdr: A pair is significant if its q-value is at most this.
        stratify: Columns of the sample table to shuffle within, besides tumor type, subtype and panel.
        min_carriers: Drop events with fewer carriers.
        min_frequency: Drop events found in a smaller share of their assayed samples.
        paper_null: Shuffle as the SELECT paper does, to compare with published work. It gives false pairs where there
            are copy-number events or hypermutated tumors.
        weight_steepness: How sharply a stratum's weight in wMI rises with event frequency.
        weight_midpoint: The event frequency at which a stratum has half weight in wMI.
        copies: Shuffled copies of the cohort to calibrate on.
        planted_odds: The odds ratio of planted co-occurrence; exclusion has its inverse.
        out: A folder for the results. Without one they last as long as the Result does.
        threads: Threads to use. Default: the usable CPUs.
        shards: Split the work into so many parts.
        """
    def compare_cohorts(
        self,
        cohort: _File,
        other: _File | None = None,
        *,
        permutations: int = 10000,
        seed: int = 0,
        fdr: float = 0.1,
        stratify: str | Sequence[str] = (),
        min_carriers: int = 5,
        min_frequency: float = 0.001,
        paper_null: bool = False,
        weight_steepness: float = 15.0,
        weight_midpoint: float = 0.1,
        by: str = "",
        groups: str | Sequence[str] = (),
        out: _Path | None = None,
        threads: int | None = None,
        shards: int | None = None,
    ) -> Result:
        """Test whether pairs replicate between two cohorts, or two groups of one, and which pairs differ.

        A file may also be given as a DataFrame, a Cohort or an earlier Result.

        cohort: A cohort folder (gam.tsv, samples.tsv, events.tsv), or a matrix file alone.
        other: The second cohort.
        permutations: Shuffled matrices to draw, rounded up to a multiple of 100.
        seed: Seed of every random draw.
        fdr: A pair is significant if its q-value is at most this.
        stratify: Columns of the sample table to shuffle within, besides tumor type, subtype and panel.
        min_carriers: Drop events with fewer carriers.
        min_frequency: Drop events found in a smaller share of their assayed samples.
        paper_null: Shuffle as the SELECT paper does, to compare with published work. It gives false pairs where there
            are copy-number events or hypermutated tumors.
        weight_steepness: How sharply a stratum's weight in wMI rises with event frequency.
        weight_midpoint: The event frequency at which a stratum has half weight in wMI.
        by: Compare two groups of one cohort: the sample table's column of groups.
        groups: The two values of that column to compare, if it has more.
        out: A folder for the results. Without one they last as long as the Result does.
        threads: Threads to use. Default: the usable CPUs.
        shards: Split the work into so many parts.
        """
    def evaluate_experiment(
        self,
        pairs: Mapping[str, _File],
        *,
        truth: Mapping[str, _File] | None = None,
        against: str | Sequence[str] = (),
        out: _Path | None = None,
        threads: int | None = None,
    ) -> Result:
        """Compare scored cohorts, simulated and real.

        Gives the tail ratios of their scores and, where the truth is known, precision and recall by cohort size.
        Cohorts with the same truth count as sizes of one series; a cohort without a truth counts as real.

        A file may also be given as a DataFrame, a Cohort or an earlier Result.

        pairs: Each cohort's pairs.tsv, or the folder that holds it.
        truth: Each simulated cohort's truth.tsv, or the folder that holds it.
        against: Labels of the cohorts that tail ratios are taken against. By default, the real cohorts and those
            simulated without dependencies.
        out: A folder for the results. Without one they last as long as the Result does.
        threads: Threads to use. Default: the usable CPUs.
        """
    def explain(
        self, run: _File, events: str | Sequence[str], *, out: _Path | None = None, threads: int | None = None
    ) -> Result:
        """Show one pair of a finished run, with each check in plain words; or rank one event's partners.

        A file may also be given as a DataFrame, a Cohort or an earlier Result.

        run: The output folder of `run` or `score`.
        events: The two events of a pair, or one event to rank its partners.
        out: A folder for the results. Without one they last as long as the Result does.
        threads: Threads to use. Default: the usable CPUs.
        """
    def find_classes(
        self,
        cohort: _File,
        *,
        tree: _File | None = None,
        actionable: _File | None = None,
        flat: bool = False,
        min_size: int = 30,
        min_modularity: float = 0.05,
        min_frequency: float = 0.01,
        min_assayed: float = 0.8,
        max_depth: int = 10,
        permutations: int = 40,
        alpha: float = 0.001,
        refine: bool | None = None,
        robustness: bool = False,
        seed: int = 0,
        out: _Path | None = None,
        threads: int | None = None,
    ) -> Result:
        """Sort tumors into a hierarchy of classes by their alterations, whatever their tissue.

        Each split maximizes modularity, and is kept only if it beats those of shuffled matrices.

        A file may also be given as a DataFrame, a Cohort or an earlier Result.

        cohort: A cohort folder (gam.tsv, samples.tsv, events.tsv), or a matrix file alone.
        tree: The folder of an earlier `classes` run, or its class_model.tsv: assign the samples to those classes.
        actionable: A table of gene or event, pathway and drug_family, in place of the built-in one.
        flat: Give the first split alone, with no limit of size, frequency or modularity.
        min_size: The fewest samples in a class.
        min_modularity: The least modularity of a split.
        min_frequency: A split uses events in at least this share of its samples.
        min_assayed: A split uses events that were assayed in at least this share of its samples.
        max_depth: The most levels of classes.
        permutations: The most shuffled matrices per split. 0 tests nothing, as in the paper.
        alpha: The largest p-value of a split against its shuffles.
        refine: After each greedy split, move single samples while modularity rises, which the paper does not. Default:
            on, except with `flat`.
        robustness: Classify again without 5, 20 and 50% of the samples, 15 times each.
        seed: Seed of every random draw.
        out: A folder for the results. Without one they last as long as the Result does.
        threads: Threads to use. Default: the usable CPUs.
        """
    def find_modules(
        self,
        pairs: _File,
        *,
        grow_from: Literal["significant", "paper_motif"] = "significant",
        max_size: int = 10,
        min_gain: float = 1.0,
        rounds: int = 3,
        permutations: int | None = None,
        fdr: float = 0.1,
        seed: int = 0,
        out: _Path | None = None,
        threads: int | None = None,
    ) -> Result:
        """Find groups of events that depend on each other.

        Modules grow from significant pairs, and are tested against networks with shuffled scores.

        A file may also be given as a DataFrame, a Cohort or an earlier Result.

        pairs: The folder that `score` wrote, or its pairs.tsv.
        grow_from: The column of the pairs table that marks the pairs from which modules grow.
        max_size: The most events in a module.
        min_gain: The summed score, in median seed scores, that an event needs to join a module to which no seed ties
            it. 0 fills every module, as the paper does.
        rounds: Searches, each without the pairs of the modules found before.
        permutations: Networks with shuffled scores per round. Default: 20 to 1,000, by size.
        fdr: The largest q-value of a reported module.
        seed: Seed of every random draw.
        out: A folder for the results. Without one they last as long as the Result does.
        threads: Threads to use. Default: the usable CPUs.
        """
    def measure_power(
        self,
        cohort: _File,
        *,
        only_pairs: _File | None = None,
        exclude_pairs: _File | None = None,
        permutations: int = 10000,
        seed: int = 0,
        fdr: float = 0.1,
        stratify: str | Sequence[str] = (),
        min_carriers: int = 5,
        min_frequency: float = 0.001,
        paper_null: bool = False,
        weight_steepness: float = 15.0,
        weight_midpoint: float = 0.1,
        sizes: int | Sequence[int] = (),
        repeats: int = 10,
        out: _Path | None = None,
        threads: int | None = None,
        shards: int | None = None,
    ) -> Result:
        """Measure how many of a cohort's pairs smaller cohorts would have found.

        A file may also be given as a DataFrame, a Cohort or an earlier Result.

        cohort: A cohort folder (gam.tsv, samples.tsv, events.tsv), or a matrix file alone.
        only_pairs: A table (event_1, event_2) of the only pairs to test.
        exclude_pairs: A table (event_1, event_2) of pairs not to test.
        permutations: Shuffled matrices to draw, rounded up to a multiple of 100.
        seed: Seed of every random draw.
        fdr: A pair is significant if its q-value is at most this.
        stratify: Columns of the sample table to shuffle within, besides tumor type, subtype and panel.
        min_carriers: Drop events with fewer carriers.
        min_frequency: Drop events found in a smaller share of their assayed samples.
        paper_null: Shuffle as the SELECT paper does, to compare with published work. It gives false pairs where there
            are copy-number events or hypermutated tumors.
        weight_steepness: How sharply a stratum's weight in wMI rises with event frequency.
        weight_midpoint: The event frequency at which a stratum has half weight in wMI.
        sizes: Samples in each subsample. Default: eight sizes, from 8% to 95% of all.
        repeats: Subsamples of each size.
        out: A folder for the results. Without one they last as long as the Result does.
        threads: Threads to use. Default: the usable CPUs.
        shards: Split the work into so many parts.
        """
    def measure_robustness(
        self,
        cohort: _File,
        *,
        only_pairs: _File | None = None,
        exclude_pairs: _File | None = None,
        permutations: int = 10000,
        seed: int = 0,
        fdr: float = 0.1,
        stratify: str | Sequence[str] = (),
        min_carriers: int = 5,
        min_frequency: float = 0.001,
        paper_null: bool = False,
        weight_steepness: float = 15.0,
        weight_midpoint: float = 0.1,
        call_percents: float | Sequence[float] = (1, 2, 5, 10, 20),
        event_percents: float | Sequence[float] = (2, 10, 20),
        repeats: int = 5,
        out: _Path | None = None,
        threads: int | None = None,
        shards: int | None = None,
    ) -> Result:
        """Measure how many of a cohort's pairs survive wrong calls, or another choice of events.

        A file may also be given as a DataFrame, a Cohort or an earlier Result.

        cohort: A cohort folder (gam.tsv, samples.tsv, events.tsv), or a matrix file alone.
        only_pairs: A table (event_1, event_2) of the only pairs to test.
        exclude_pairs: A table (event_1, event_2) of pairs not to test.
        permutations: Shuffled matrices to draw, rounded up to a multiple of 100.
        seed: Seed of every random draw.
        fdr: A pair is significant if its q-value is at most this.
        stratify: Columns of the sample table to shuffle within, besides tumor type, subtype and panel.
        min_carriers: Drop events with fewer carriers.
        min_frequency: Drop events found in a smaller share of their assayed samples.
        paper_null: Shuffle as the SELECT paper does, to compare with published work. It gives false pairs where there
            are copy-number events or hypermutated tumors.
        weight_steepness: How sharply a stratum's weight in wMI rises with event frequency.
        weight_midpoint: The event frequency at which a stratum has half weight in wMI.
        call_percents: Percent of the calls to add or remove.
        event_percents: Percent of the events to remove or replace.
        repeats: Copies of the cohort with each change.
        out: A folder for the results. Without one they last as long as the Result does.
        threads: Threads to use. Default: the usable CPUs.
        shards: Split the work into so many parts.
        """
    def run(
        self,
        input: _File | Sequence[_File],
        *,
        variants: Literal["functional", "nonsilent", "high", "medium", "oncogenic"] = "functional",
        reference: _Step | _File | None = None,
        structural: _File | Sequence[_File] | None = None,
        germline: _File | Sequence[_File] | None = None,
        lof_labels: _File | None = None,
        samples: _File | Sequence[_File] | None = None,
        panel: Mapping[str, _File] | None = None,
        cna: _File | Sequence[_File] | None = None,
        gistic: _File | Sequence[_File] | None = None,
        segments: _File | Sequence[_File] | None = None,
        expression: _File | Sequence[_File] | None = None,
        methylation: _File | Sequence[_File] | None = None,
        methylation_genes: _File | None = None,
        fusions: _File | Sequence[_File] | None = None,
        events: _File | None = None,
        pathways: _File | None = None,
        cancer_genes: _File | None = None,
        hotspots: _File | None = None,
        gene_table: _File | None = None,
        only_pairs: _File | None = None,
        exclude_pairs: _File | None = None,
        all_transcripts: bool = False,
        consequences_only: bool = False,
        keep_filtered: bool = False,
        tumor: str | Sequence[str] = (),
        normal: str | Sequence[str] = (),
        trees: int = 200,
        seed: int = 0,
        genes: Literal["auto", "known", "all"] | _File = "auto",
        mutation_events: Literal["gene", "split", "pathway"] = "gene",
        gene_fdr: float = 0.1,
        hypermutated: int = 1000,
        max_population_frequency: float = 0.005,
        type_column: str | None = None,
        subtype_column: str | None = None,
        where: str | Sequence[str] = (),
        all_samples: bool = False,
        keep_normals: bool = False,
        shared_names: Literal["refuse", "same", "different"] = "refuse",
        cna_level: int = 2,
        min_region_frequency: float = 0.01,
        log2_thresholds: float | Sequence[float] = (-1.3, -0.3, 0.3, 0.9),
        build: Literal["auto", "GRCh37", "GRCh38"] = "auto",
        concordant: bool = False,
        methylation_threshold: float = 0.1,
        permutations: int = 10000,
        fdr: float = 0.1,
        stratify: str | Sequence[str] = (),
        min_carriers: int = 5,
        min_frequency: float = 0.001,
        paper_null: bool = False,
        weight_steepness: float = 15.0,
        weight_midpoint: float = 0.1,
        copies: int = 10,
        planted_odds: float = 5.0,
        simulate: _Step | None = None,
        annotate: _Step | None = None,
        gam: _Step | None = None,
        score: _Step | None = None,
        check: _Step | None = None,
        explain: _Step | None = None,
        power: _Step | None = None,
        robustness: _Step | None = None,
        compare: _Step | None = None,
        modules: _Step | None = None,
        classes: _Step | None = None,
        drugs: _Step | None = None,
        signatures: _Step | None = None,
        nulls: _Step | None = None,
        annotate_null: _Step | None = None,
        passengers: _Step | None = None,
        experiment: _Step | None = None,
        report: _Step | None = None,
        out: _Path | None = None,
        threads: int | None = None,
        shards: int | None = None,
    ) -> Result:
        """Run every analysis that the input allows, and write report.html.

        Any step takes a mapping of its options, True to run it, or False to leave it out:
        `run("study.tar.gz", permutations=1000, classes=False, drugs={"response": "ic50.csv", "lines": "lines"})`.

        A file may also be given as a DataFrame, a Cohort or an earlier Result.

        input: A study, a MAF, VCFs or a cohort. Or a run file.
        variants: Mutations that count. functional: truncating ones, hotspots, and any non-silent one in a tumor
            suppressor. high or medium: that impact class or above. oncogenic: by OncoKB's label.
        reference: A reference bundle, from `oncoweave reference`.
        structural: Somatic structural variants, as VCF or BEDPE.
        germline: Germline structural variants to learn their impact from, as VCF, BEDPE or BED.
        lof_labels: Variants labelled pathogenic or benign, such as ClinVar's VCF, to learn loss of function from.
        samples: A table of samples or patients: tumor_type, subtype, panel or any other column.
        panel: A panel's gene list or BED file, under the panel's name.
        cna: Copy-number calls from -2 to 2 by gene, such as all_thresholded.by_genes.txt.
        gistic: A GISTIC 2 folder, or its all_lesions, amp_genes and del_genes files.
        segments: Copy-number segments with log2 ratios.
        expression: mRNA levels, genes by samples. They confirm regions and methylation.
        methylation: Promoter beta values, genes or probes by samples.
        methylation_genes: The genes whose methylation may be an event.
        fusions: A table of fusions or structural variants.
        events: Another cohort's events.tsv: call those events here.
        pathways: Gene sets for `mutation_events` pathway: GMT, or columns gene and set.
        cancer_genes: Replaces the known cancer genes: columns gene and role.
        hotspots: Replaces the known hotspots: columns gene and residue.
        gene_table: Replaces the gene table, for instance by NCBI's gene_info.
        only_pairs: A table (event_1, event_2) of the only pairs to test.
        exclude_pairs: A table (event_1, event_2) of pairs not to test.
        all_transcripts: Write a row for each transcript within 5 kb of a variant.
        consequences_only: Leave out impact and loss of function, which is faster.
        keep_filtered: Keep variants that failed the FILTER column.
        tumor: The tumors among a VCF's samples: names, or patterns such as '*_T'.
        normal: The normals among a VCF's samples: names or patterns.
        trees: Trees in each random forest.
        seed: Seed of every random draw.
        genes: Genes whose mutations are events. auto: every panel gene in a panel study, else known cancer genes and
            recurrently mutated ones. Or a file. A list of genes, or a MutSig or MuSiC table.
        mutation_events: One event per gene; two (truncating and hotspot); or one per pathway.
        gene_fdr: Largest q-value of a recurrently mutated gene.
        hypermutated: Non-silent mutations per exome above which a tumor is hypermutated. Scaled for panels.
        max_population_frequency: Variants that are more common in the population are set aside.
        type_column: The clinical or MAF column that holds the tumor type.
        subtype_column: The column that holds the subtype, or `none`.
        where: Keep the samples that meet a condition, such as SEX=Female, STAGE=I|II, SITE!=Bone or AGE>=50.
        all_samples: Keep every tumor of a patient, not one.
        keep_normals: Keep samples of normal tissue.
        shared_names: Whether a sample name that two studies or MAFs share is the same tumor.
        cna_level: 2: amplifications and deep deletions. 1: gains and losses too.
        min_region_frequency: Least share of samples in a region without a GISTIC peak or known cancer gene.
        log2_thresholds: For segments: deep deletion, loss, gain and amplification.
        build: Genome build of segments, peaks and BED files. auto: as the files say, else GRCh37.
        concordant: Count a copy-number call only if the tumor's expression follows it.
        methylation_threshold: Beta above the median that is methylated.
        permutations: Shuffled matrices to draw, rounded up to a multiple of 100.
        fdr: A pair is significant if its q-value is at most this.
        stratify: Columns of the sample table to shuffle within, besides tumor type, subtype and panel.
        min_carriers: Drop events with fewer carriers.
        min_frequency: Drop events found in a smaller share of their assayed samples.
        paper_null: Shuffle as the SELECT paper does, to compare with published work. It gives false pairs where there
            are copy-number events or hypermutated tumors.
        weight_steepness: How sharply a stratum's weight in wMI rises with event frequency.
        weight_midpoint: The event frequency at which a stratum has half weight in wMI.
        copies: Shuffled copies of the cohort to calibrate on.
        planted_odds: The odds ratio of planted co-occurrence; exclusion has its inverse.
        out: A folder for the results. Without one they last as long as the Result does.
        threads: Threads to use. Default: the usable CPUs.
        shards: Split the work into so many parts.
        """
    def score(
        self,
        cohort: _File,
        *,
        only_pairs: _File | None = None,
        exclude_pairs: _File | None = None,
        permutations: int = 10000,
        seed: int = 0,
        fdr: float = 0.1,
        stratify: str | Sequence[str] = (),
        min_carriers: int = 5,
        min_frequency: float = 0.001,
        paper_null: bool = False,
        weight_steepness: float = 15.0,
        weight_midpoint: float = 0.1,
        out: _Path | None = None,
        threads: int | None = None,
        shards: int | None = None,
    ) -> Result:
        """Find pairs of alterations that occur together or exclude each other.

        Each pair's overlap is compared with that in shuffled matrices, which keep every sample's and every event's
        total within tumor types (SELECT, Mina et al. 2017).

        A file may also be given as a DataFrame, a Cohort or an earlier Result.

        cohort: A cohort folder (gam.tsv, samples.tsv, events.tsv), or a matrix file alone.
        only_pairs: A table (event_1, event_2) of the only pairs to test.
        exclude_pairs: A table (event_1, event_2) of pairs not to test.
        permutations: Shuffled matrices to draw, rounded up to a multiple of 100.
        seed: Seed of every random draw.
        fdr: A pair is significant if its q-value is at most this.
        stratify: Columns of the sample table to shuffle within, besides tumor type, subtype and panel.
        min_carriers: Drop events with fewer carriers.
        min_frequency: Drop events found in a smaller share of their assayed samples.
        paper_null: Shuffle as the SELECT paper does, to compare with published work. It gives false pairs where there
            are copy-number events or hypermutated tumors.
        weight_steepness: How sharply a stratum's weight in wMI rises with event frequency.
        weight_midpoint: The event frequency at which a stratum has half weight in wMI.
        out: A folder for the results. Without one they last as long as the Result does.
        threads: Threads to use. Default: the usable CPUs.
        shards: Split the work into so many parts.
        """
    def score_signatures(
        self,
        expression: _File,
        gene_sets: _File,
        *,
        cohort: _File | None = None,
        pairs: _File | None = None,
        modules: _File | None = None,
        pathways: _File | None = None,
        exponent: float = 0.25,
        ties: Literal["gsva", "average"] = "gsva",
        aliases: bool = False,
        min_genes: int = 1,
        min_samples: int = 4,
        fdr: float = 0.1,
        max_rows: int = 1000000,
        seed: int = 0,
        out: _Path | None = None,
        threads: int | None = None,
    ) -> Result:
        """Score gene sets in each sample, and test whether double-altered tumors differ.

        Scores are those of ssGSEA. With a cohort and pairs or modules, each tumor type is tested on its own.

        A file may also be given as a DataFrame, a Cohort or an earlier Result.

        expression: Genes by samples, or samples by genes, on any scale that ranks a sample's genes.
        gene_sets: A GMT file, or a table of gene and set.
        cohort: The samples' alterations, as a cohort folder.
        pairs: The folder that `score` wrote or its pairs.tsv, whose significant co-occurring pairs are tested; or a
            list with two events on each line.
        modules: The folder that `modules` wrote, or its modules.tsv.
        pathways: Gene sets (GMT, or gene and pathway) that divide modules. Default: exclusive events share a pathway.
        exponent: A gene weighs its rank to this power.
        ties: Equally expressed genes are walked through in the order of the file, as GSVA does, or share their mean
            place, so that this order does not matter.
        aliases: Also find a set's genes by old symbols, Ensembl IDs, or another case.
        min_genes: The fewest measured genes in a set that is scored.
        min_samples: The fewest double-altered samples of a tumor type in a test.
        fdr: A test is significant if both its q-values are below this.
        max_rows: The most rows in a table of tests. Beyond it the smallest p-values are written; q-values count all.
        seed: Seed of every random draw.
        out: A folder for the results. Without one they last as long as the Result does.
        threads: Threads to use. Default: the usable CPUs.
        """
    def simulate(
        self,
        *,
        fit: _File | None = None,
        tumors: int = 1000,
        network: Literal["none", "sparse", "dense"] | _File = "sparse",
        factor: float = 20.0,
        advantage: float = 0.004,
        driver_rate: float | None = None,
        passenger_rate: float = 0.016,
        final_size: float = 1000000000.0,
        total_genes: int = 20000,
        selectable_genes: int = 500,
        skew: float = 0.8,
        cell_fraction: float | None = None,
        sampled_cells: int = 1000,
        maf: bool = False,
        seed: int = 0,
        out: _Path | None = None,
        threads: int | None = None,
        shards: int | None = None,
    ) -> Result:
        """Simulate a cohort of tumors whose dependencies are known.

        Each tumor grows from one cell by a branching process. A signed network makes a driver more or less likely once
        its neighbor is present. The result is a cohort folder, with the network as truth.tsv.

        A file may also be given as a DataFrame, a Cohort or an earlier Result.

        fit: A real cohort. Its events become the selectable genes, with rates fitted to their frequencies.
        tumors: Tumors in the cohort.
        network: The dependencies: none; two random neighbors for each gene; or six communities, positive within and
            negative between. Or a file. Your own network: a table with event_1, event_2 and sign (1 or -1).
        factor: A carried gene multiplies the chance of each positive neighbor by this, and divides that of each
            negative one.
        advantage: Bozic's s: a cell with k drivers dies with probability (1 - s)^k / 2.
        driver_rate: Bozic's u: the chance that a division gives one daughter a driver. By default 0.001, or fitted to
            the cohort in `fit`.
        passenger_rate: Passengers that a cell gains per generation.
        final_size: Cells at which a tumor is sequenced.
        total_genes: All genes. Passengers fall in the unselectable ones.
        selectable_genes: Genes that can be drivers. `fit` replaces them.
        skew: The rate of the selectable gene of rank r is r^-skew. `fit` replaces this.
        cell_fraction: Report the mutations in at least this share of a tumor's cells, not those of its largest clone.
        sampled_cells: Cells sequenced per tumor. More are taken where these are too few to show the largest clone.
        maf: Also write the drivers and passengers as a MAF.
        seed: Seed of every random draw.
        out: A folder for the results. Without one they last as long as the Result does.
        threads: Threads to use. Default: the usable CPUs.
        shards: Split the work into so many parts.
        """

_local: Client
analyze_passengers = _local.analyze_passengers
annotate = _local.annotate
associate_drugs = _local.associate_drugs
build_gam = _local.build_gam
build_reference = _local.build_reference
check_pairs = _local.check_pairs
compare_cohorts = _local.compare_cohorts
evaluate_experiment = _local.evaluate_experiment
explain = _local.explain
find_classes = _local.find_classes
find_modules = _local.find_modules
measure_power = _local.measure_power
measure_robustness = _local.measure_robustness
run = _local.run
score = _local.score
score_signatures = _local.score_signatures
simulate = _local.simulate
