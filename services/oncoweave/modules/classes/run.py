"""The `classes` step: reads a cohort, and writes its classes with what describes them."""

import numpy as np
import pandas as pd

from oncoweave.core.cohort import Cohort
from oncoweave.core.errors import InputError
from oncoweave.core.formats.cells import NOT_ASSAYED
from oncoweave.core.formats.cohort_folder import read_cohort
from oncoweave.core.job import Job
from oncoweave.core.wording import counted
from oncoweave.modules.classes import actionability, tables, tree
from oncoweave.modules.classes.determinants import determinants, event_counts
from oncoweave.modules.classes.model import MODEL_FILE, assign, model_table, read_model
from oncoweave.modules.classes.naming import name_classes
from oncoweave.modules.classes.tree import Node
from oncoweave.modules.steps import ClassesParameters

MAX_SAMPLES = 500_000

_LISTED_CLASSES = 6
_UNUSED_TO_WARN = 0.2


def run(job: Job[ClassesParameters]) -> None:
    parameters = job.parameters
    rules_file = job.optional("actionable") or actionability.BUILT_IN
    rules = actionability.read_actionable(rules_file)
    earlier = job.optional("tree")
    if earlier and (parameters.flat or parameters.refine or parameters.robustness):
        raise InputError("classes: flat, refine and robustness are for building a tree. Leave them out, or the tree.")
    cohort = read_cohort(job.path("cohort"), job.workers)
    # The reader's one warning is about false pairs in a mix of tumor types. Classes ignore tumor types.
    job.ledger.entries.extend(entry for entry in cohort.ledger.entries if entry.action != "warning")
    if earlier:
        model = read_model(earlier)
        root = assign(cohort, model, job.ledger)
    else:
        root = _build(job, cohort)
        model = model_table(root, cohort.events.index)

    counts = {node: event_counts(cohort, node) for node in root.walk()}
    found = determinants(cohort, counts)
    summary = tables.tree_table(root, found, parameters.alpha)
    actionable = actionability.actionable_events(cohort.events, rules, job.ledger, rules_file.name)
    if job.optional("actionable") and actionable.empty:
        job.ledger.warn(f"No row of {rules_file.name} names a gene or event of the cohort.")
    job.write_table("classes.tsv", tables.sample_table(cohort, root))
    job.write_table("tree.tsv", summary)
    job.write_table("class_determinants.tsv", found)
    job.write_table("class_frequencies.tsv", tables.frequency_table(cohort, counts, found))
    job.write_table("class_tumor_types.tsv", tables.tumor_type_table(cohort, root))
    job.write_table("actionability.tsv", actionability.pathway_shares(cohort, root, actionable))
    job.write_table("class_therapies.tsv", actionability.therapies(cohort, root, found, actionable))
    job.write_table(MODEL_FILE, model)
    _say(job, root, summary)
    if parameters.robustness and root.children:
        _robustness(job, cohort, root)


def _build(job: Job[ClassesParameters], cohort: Cohort) -> Node:
    parameters, n = job.parameters, len(cohort.calls)
    if n > MAX_SAMPLES:
        raise InputError(
            f"The cohort has {n:,} samples, and the limit is {MAX_SAMPLES:,}. Build the tree on a part of them, "
            "then give it as `tree` to assign them all."
        )
    patchy = (cohort.calls != NOT_ASSAYED).sum(axis=0) / n < parameters.min_assayed
    reason = f"assayed in under {parameters.min_assayed:.0%} of the samples, so not used for the first split"
    job.ledger.name("untested", "event", cohort.events.index[patchy], reason)
    unused = np.count_nonzero(cohort.calls[:, patchy] == 1) / max(1, int(np.count_nonzero(cohort.calls == 1)))
    if unused > _UNUSED_TO_WARN:
        job.ledger.warn(f"{unused:.0%} of the calls are in events {reason}. To use them, classify each panel apart.")
    root = tree.grow_tree(cohort, np.arange(n), parameters, job.workers)
    name_classes(root, cohort.events)
    if root.children and not parameters.permutations:
        job.ledger.warn("The splits were not tested against shuffles, and the search finds classes in noise too.")
    elif root.children and root.chance.p_value > parameters.alpha:
        job.ledger.warn(f"These groups may be noise: {_against_shuffles(root)}.")
    return root


def _say(job: Job[ClassesParameters], root: Node, summary: pd.DataFrame) -> None:
    if not root.children:
        job.say(f"No tumor classes were found: {_why_whole(root, job.parameters)}.")
        return
    left, top = summary["own_samples"].iloc[0], summary[summary["level"] == 1]
    job.ledger.count("noted", "sample", left, "in no class: no usable event, or none shared with a class")
    placed = f"{len(root.members) - left:,} of {len(root.members):,} samples"
    below = len(summary) - len(top) - 1
    classes = counted(len(top), "top class", "top classes")
    if below:
        classes += f" with {counted(below, 'subclass', 'subclasses')}"
    if job.optional("tree"):
        job.say(f"{placed} were assigned to the given tree, which has {classes}.")
    else:
        job.say(f"{placed} fall into {classes}; {_against_shuffles(root)}.")
    for name, size, signature in top[["class", "size", "signature"]].head(_LISTED_CLASSES).itertuples(index=False):
        marks = f", marked by {', '.join(signature.split(',')[:3])}" if signature else ""
        job.say(f"Class {name} has {size:,} samples{marks}.")
    if root.chance.shuffles:
        job.say("Each split is tested as a whole: one that is real may still hold a class that chance alone marks.")


def _against_shuffles(node: Node) -> str:
    own = f"the first split has modularity {node.modularity:.3f}"
    if np.isnan(node.chance.mean):
        return own
    shuffles, mean, _, highest, _ = node.chance
    return f"{own}, against a mean of {mean:.3f} and at most {highest:.3f} in {shuffles} shuffled matrices"


def _why_whole(root: Node, parameters: ClassesParameters) -> str:
    return {
        tree.TOO_SMALL: f"the cohort has {len(root.members)} samples, and one class needs {parameters.min_size}",
        tree.NO_EVENTS: "fewer than two events are frequent enough and assayed in enough samples",
        tree.WEAK: f"the best split has modularity {root.modularity:.3f}, which is too low",
        tree.SMALL_GROUPS: f"no group of the best split reaches {parameters.min_size} samples",
        tree.BY_CHANCE: f"{_against_shuffles(root)}, which chance can explain",
    }[root.outcome]


def _robustness(job: Job[ClassesParameters], cohort: Cohort, root: Node) -> None:
    from oncoweave.modules.classes.robustness import class_robustness, level_robustness  # brings in scipy.sparse

    by_class = class_robustness(root, cohort, job.parameters, job.workers)
    by_level = level_robustness(by_class)
    job.write_table("class_robustness.tsv", by_class)
    job.write_table("level_robustness.tsv", by_level)
    top = by_level.iloc[1]
    job.say(
        f"Without {top['removed']:.0%} of the samples, the top classes come back with a mean Jaccard index of "
        f"{top['jaccard']:.2f} ({top['random_jaccard']:.2f} by chance)."
    )
