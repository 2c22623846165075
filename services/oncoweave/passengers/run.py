"""The `passengers` step: variance models cohort by cohort, then the burden analyses."""

from collections import defaultdict
from collections.abc import Callable

import pandas as pd

from oncoweave.core.cancer_genes import cancer_genes
from oncoweave.core.job import Job
from oncoweave.passengers.burden.run import run_burden
from oncoweave.passengers.inputs.extras import read_extras
from oncoweave.passengers.inputs.mutations import NoPassengersError
from oncoweave.passengers.inputs.symbols import read_symbols
from oncoweave.passengers.steps import COHORT_LANES, PassengersParameters
from oncoweave.passengers.study import load_study
from oncoweave.passengers.variance.cohort import Tables, cohort_tasks
from oncoweave.passengers.variance.tables import variance_findings, variance_tables


def fit_cohorts(job: Job[PassengersParameters], units: range) -> None:
    try:
        study = job.once(load_study)
    except NoPassengersError:
        return
    cohorts = [(at, cohort) for at, cohort in enumerate(study.with_pooled) if at % COHORT_LANES in units]

    def perform(task: Callable[[], Tables]) -> Tables:
        return task()

    for done, (at, cohort) in enumerate(cohorts):
        job.workers.progress("cohorts", done, len(cohorts))
        tasks = cohort_tasks(study, cohort, job.parameters, job.workers.serial())
        for number, tables in enumerate(job.workers.map(perform, tasks)):
            for name, table in tables.items():
                if len(table):
                    table.assign(cohort=cohort.name).to_feather(job.out / f"{at:06}.{number:02}.{name}")
        job.workers.progress("cohorts", done + 1, len(cohorts))


def finish(job: Job[PassengersParameters]) -> None:
    try:
        study = job.once(load_study)
    except NoPassengersError as reason:
        job.ledger.warn(str(reason))
        job.say("No analysis of passengers was run.")
        return
    parts = defaultdict(list)
    for file in sorted((file for part in job.parts for file in part.glob("[0-9]*")), key=lambda file: file.name):
        parts[file.suffix[1:]].append(pd.read_feather(file))
    catalog = read_symbols(path) if (path := job.optional("catalog")) else list(cancer_genes().index)
    tables = variance_tables(parts, study.axis, catalog)

    patients = study.patients
    job.say(
        f"{len(patients):,} tumors, one for each donor, carry {patients['passengers'].sum():,} passengers and "
        f"{(patients['mutations'] - patients['passengers']).sum():,} driver mutations."
    )
    for finding in variance_findings(tables, job.ledger):
        job.say(finding)
    if study.control is None:
        job.ledger.assume("With one null set, the null-against-null control pairs the twins of different patients.")
    burden, findings = run_burden(study, read_extras(job, study))
    for finding in findings:
        job.say(finding)
    for name, table in (tables | burden).items():
        job.write_table(f"{name}.tsv", table)
