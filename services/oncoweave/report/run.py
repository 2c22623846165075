"""Writes the report: one HTML file that needs no network."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from importlib import import_module, resources
from importlib.util import find_spec
from pathlib import Path

import jinja2
import pandas as pd

from oncoweave.core.errors import InputError
from oncoweave.core.formats.cohort_folder import read_cohort
from oncoweave.core.formats.write import write_table
from oncoweave.core.job import Job
from oncoweave.core.ledger import LEDGER_FILE
from oncoweave.core.result import SUMMARY_FILE, Result
from oncoweave.report.blocks import Block, Details, Figure, Results, Section, Table
from oncoweave.report.catalog import FIGURES
from oncoweave.report.figures.svg import as_svg, as_xml
from oncoweave.report.steps import ReportParameters
from oncoweave.report.tables import columns_of

# A line break inside `q = 2.4e-42` would make it read as 2.4.
_STATISTIC = re.compile(r"(\b[pq] [=<>\N{LESS-THAN OR EQUAL TO}]{1,2} [\d.]+(?:e-\d+)?)")


def write_report(job: Job[ReportParameters]) -> None:
    by_step = {name: _result_of(name, folder) for name, folder in job.labelled("results").items()}
    results = Results(by_step, read_cohort(path, job.workers) if (path := job.optional("cohort")) else None)
    sections, images = {}, {}
    for done, name in enumerate(results):
        job.workers.progress("report sections", done, len(results))
        if section := section_of(name, results):
            sections[name] = section
            for figure in figures_in(section.blocks):
                job.workers.check()
                if FIGURES[figure.name][0] != name:  # or one picture would stand under two captions
                    raise ValueError(f"The figure {figure.name} belongs to another step.")
                images[figure.name] = _save(figure, job.out / "figures")
    page = _render(job.parameters.title, results, sections, images, list(job.labelled("reports")))
    (job.out / "report.html").write_text(page, encoding="utf-8")


def _result_of(name: str, folder: Path) -> Result:
    if not (folder / SUMMARY_FILE).is_file():
        raise InputError(f"report: {name[:60]!r} is no step's result. Give the artifact that the step returned.")
    if name not in (result := Result.of_step(folder)).summaries:
        raise InputError(f"report: {name[:60]!r} is the result of {min(result.summaries)}. Label it with that name.")
    return result


def section_of(name: str, results: Results) -> Section | None:
    module = f"oncoweave.report.sections.{name}"
    section: Section | None = None
    if name.isidentifier() and find_spec(module):
        section = import_module(module).section(results)
    return section


def figures_in(blocks: Sequence[Block]) -> Iterator[Figure]:
    for block in blocks:
        if isinstance(block, Figure):
            yield block
        elif isinstance(block, Details):
            yield from figures_in(block.blocks)


def _save(figure: Figure, folder: Path) -> str:
    """Returns the SVG as a data URL. As an image it can run no script, and its ids clash with no other's."""
    svg = as_svg(figure.figure)
    write_table(figure.table, folder / f"{figure.name}.tsv")
    (folder / f"{figure.name}.svg").write_bytes(svg)
    return _image(svg)


def _image(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


def _render(title: str, results: Results, sections: dict[str, Section], images: dict[str, str], runs: list[str]) -> str:
    files = resources.files("oncoweave.report")
    script = (files / "tables.js").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {
        "columns": columns_of,
        "image": lambda svg: _image(as_xml(svg)),
        "kind": lambda block: type(block).__name__,
        "around_statistics": _STATISTIC.split,
        "rows": lambda columns: zip(*(column.cells for column in columns), strict=True),
    }
    return environment.from_string((files / "page.html").read_text(encoding="utf-8")).render(
        title=title,
        results=results,
        sections=sections,
        images=images,
        runs=runs,
        ledger=_ledger(results),
        parameters=_parameters(results),
        citations=list(dict.fromkeys(citation for section in sections.values() for citation in section.citations)),
        software=next(summary.software for result in results.values() for summary in result.summaries.values()),
        css=(files / "page.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _ledger(results: Results) -> Table:
    """Counts alone: a report gets passed around, and the ledger's lines name samples."""
    entries = pd.concat([result.ledger.assign(step=name) for name, result in results.items()])
    entries.loc[entries["step"] == "annotate", "source"] = "all files"  # a tumor's VCF is named after it
    totals = entries.groupby(["step", "source", "kind", "action", "reason"], sort=False)["number"].sum()
    return Table("What was read, used, changed and set aside.", totals.reset_index(), LEDGER_FILE)


def _parameters(results: Results) -> Table:
    rows = [
        (step, name, ", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value))
        for step, result in results.items()
        for name, value in result.parameters.items()
        if (step, name) not in {("annotate", "tumor"), ("annotate", "normal")}  # they name samples
    ]
    return Table("The parameters of this run.", pd.DataFrame(rows, columns=["step", "parameter", "value"]), "run.json")
