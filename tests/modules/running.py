"""Runs the steps in process, on files."""

import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pandas as pd

from oncoweave.core.cohort import Cohort
from oncoweave.core.formats.cohort_folder import write_cohort
from oncoweave.core.formats.write import read_written, write_table
from oncoweave.core.job import Job, Source
from oncoweave.core.workers import Workers
from oncoweave.modules.classes import tree as trees
from oncoweave.modules.classes.borders import no_borders
from oncoweave.modules.classes.chance import Chance, split_by_chance
from oncoweave.modules.classes.run import run as run_classes
from oncoweave.modules.motifs.run import run as run_modules
from oncoweave.modules.steps import CLASSES, MODULES
from oncoweave.scoring.analysis import score_cohort
from oncoweave.scoring.parameters import ScoreParameters


def scored(cohort, **parameters):
    return score_cohort(cohort, ScoreParameters(**parameters), workers=Workers(1)).pairs


def classes(cohort, tree=None, actionable=None, **parameters):
    return _run(CLASSES, run_classes, {"cohort": cohort, "tree": tree, "actionable": actionable}, **parameters)


def subclass_p_values(cohort, within_borders=True, **parameters):
    """Of the splits of the top classes, with the first split made whatever its test says."""

    def lenient(group, borders, modularity, path, *rest):
        borders = borders if within_borders else no_borders(*group.calls.shape)
        return split_by_chance(group, borders, modularity, path, *rest) if path else Chance(p_value=0)

    with mock.patch.object(trees, "split_by_chance", lenient):
        members = np.arange(len(cohort.calls))
        root = trees.grow_tree(cohort, members, CLASSES.parse({"max_depth": 2, **parameters}), Workers(1))
    return [top.chance.p_value for top in root.children if top.chance.shuffles]


def modules(pairs, **parameters):
    return _run(MODULES, run_modules, {"pairs": pairs}, **parameters)


def _run(step, function, inputs, threads=1, **parameters):
    """The tables by their stems, with `files` (bytes), `findings` and `ledger`."""
    with tempfile.TemporaryDirectory() as folder:
        sources = {name: [_saved(value, Path(folder, name))] for name, value in inputs.items() if value is not None}
        job = Job(step.parse(parameters), sources, Path(folder, "out"), Workers(threads))
        function(job)
        tables = {Path(name).stem: read_written(job.out / name, types) for name, types in job.column_types.items()}
        files = {path.name: path.read_bytes() for path in job.out.iterdir()}
    return SimpleNamespace(**tables, files=files, findings=job.findings, ledger=job.ledger)


def _saved(value, path):
    if isinstance(value, Cohort):
        write_cohort(value, path)
    elif isinstance(value, pd.DataFrame):
        write_table(value, path := path.with_suffix(".tsv"))
    else:
        path = value
    return Source(path)
