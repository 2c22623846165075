"""What a finished step or run gives back."""

from collections.abc import Mapping
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict

from oncoweave.core.ledger import LEDGER_FILE

if TYPE_CHECKING:
    import pandas as pd

    from oncoweave.core.cohort import Cohort

SUMMARY_FILE = ".step.json"
RECORD_FILE = "run.json"

_PREVIEWED_ROWS = 10
_FIRST_OF_PAIRS = ["event_1", "event_2", "direction", "significant", "q_value", "overlap", "expected_overlap"]
_QUICK_TO_READ = 100_000_000  # bytes of text


class Summary(BaseModel):
    """A step's account of itself, kept in its output folder and copied into `run.json`."""

    model_config = ConfigDict(defer_build=True)

    step: str
    parameters: dict[str, Any]
    software: dict[str, str]
    findings: list[str]
    warnings: list[str]
    assumptions: list[str]
    column_types: dict[str, dict[str, str]]


class Result:
    """A folder of results. Each table is an attribute, read on first use: `pairs.tsv` is `result.pairs`.

    A result can stand wherever a path can, so it is the input of the next analysis.
    """

    def __init__(self, folder: Path, summaries: Mapping[str, Summary]) -> None:
        self.folder = folder
        self.summaries = dict(summaries)
        self.runs: dict[str, Result] = {}
        self.findings = self._sentences("findings")
        self.warnings = self._sentences("warnings")
        self.assumptions = self._sentences("assumptions")
        self.owner: object = None  # keeps a temporary folder alive
        self._types = {name: types for each in summaries.values() for name, types in each.column_types.items()}
        self._tables: dict[str, pd.DataFrame] = {}

    @classmethod
    def of_step(cls, folder: Path) -> "Result":
        summary = Summary.model_validate_json((folder / SUMMARY_FILE).read_bytes())
        return cls(folder, {summary.step: summary})

    @property
    def parameters(self) -> dict[str, Any]:
        """Those of every step; `summaries` keeps the steps apart."""
        return {name: value for each in self.summaries.values() for name, value in each.parameters.items()}

    @property
    def table_names(self) -> list[str]:
        return [name for name in self._types if (self.folder / name).exists()]

    def table(self, name: str) -> "pd.DataFrame":
        from oncoweave.core.formats.write import read_written

        if name not in self._tables:
            self._tables[name] = read_written(self.folder / name, self._types[name])
        return self._tables[name]

    @cached_property
    def ledger(self) -> "pd.DataFrame":
        from oncoweave.core.formats.write import read_written

        path = self.folder / LEDGER_FILE
        names = path.read_text(encoding="utf-8").partition("\n")[0].split("\t")
        return read_written(path, {name: "int64" if name == "number" else "string" for name in names})

    @cached_property
    def cohort(self) -> "Cohort":
        from oncoweave.core.formats.cohort_folder import read_cohort

        return read_cohort(self.folder)

    def __getattr__(self, attribute: str) -> "pd.DataFrame":
        if not attribute.startswith("_") and (name := self._attributes().get(attribute)):
            return self.table(name)
        tables = "" if attribute.startswith("_") else f"; its tables are {', '.join(self._attributes()) or 'none'}"
        raise AttributeError(f"This result has no {attribute!r}{tables}.")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._attributes()]

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return "\n".join([*self.lines(), *self._contents()])

    def _repr_html_(self) -> str:
        """For notebooks. The classes keep MathJax from reading a `$` in a name as the start of a formula."""
        contents = "<br>".join(map(escape, self._contents()))
        return f'<div class="tex2jax_ignore mathjax_ignore">{self._listed()}{self._preview()}<p>{contents}</p></div>'

    def lines(self) -> list[str]:
        """What to tell the user, reasons for doubt first."""
        lines = [
            *(f"Warning: {warning}" for warning in self.warnings),
            *self.findings,
            *(f"Assumed: {assumption}" for assumption in self.assumptions),
            *(f"{name}: {line}" for name, run in self.runs.items() for line in run.lines()),
        ]
        # Findings quote users' names, which must not drive the terminal.
        return ["".join(each if each.isprintable() else " " for each in line) for line in lines]

    def _contents(self) -> list[str]:
        tables = f"Tables: {', '.join([*self._attributes(), 'ledger'])}"
        return [tables, *[f"Report: {self.folder / 'report.html'}"] * ("report" in self.summaries)]

    def _listed(self) -> str:
        items = [
            *(f"<b>Warning:</b> {escape(warning)}" for warning in self.warnings),
            *map(escape, self.findings),
            *(f"<i>Assumed:</i> {escape(assumption)}" for assumption in self.assumptions),
        ]
        runs = (
            f"<details{' open' * bool(run.warnings)}><summary>{escape(name)}</summary>{run._listed()}</details>"
            for name, run in self.runs.items()
        )
        return f"<ul>{''.join(f'<li>{item}</li>' for item in items)}</ul>{''.join(runs)}"

    def _preview(self) -> str:
        """The first rows of the main table, unless reading it would keep the user waiting."""
        tables = self._attributes()
        main = "pairs" if "pairs" in tables else next(iter(tables), "")
        if (
            not main
            or (self.folder / tables[main]).stat().st_size * (8 if tables[main].endswith(".gz") else 1) > _QUICK_TO_READ
        ):
            return ""
        table = self.table(tables[main])
        shown = table.head(_PREVIEWED_ROWS)
        shown = shown[list(dict.fromkeys([*shown.filter(_FIRST_OF_PAIRS * (main == "pairs")), *shown]))]
        rows = shown.to_html(index=False, border=0, na_rep="", float_format="{:.4g}".format) if len(shown) else ""
        title = f"<p><b>{escape(main)}</b>: {len(shown)} of {len(table):,} rows</p>"
        return f'{title}<div style="overflow-x: auto; white-space: nowrap">{rows}</div>'

    def _sentences(self, kind: str) -> list[str]:
        return list(dict.fromkeys(sentence for each in self.summaries.values() for sentence in getattr(each, kind)))

    def _attributes(self) -> dict[str, str]:
        return {name.partition(".")[0]: name for name in self.table_names if "/" not in name and name[0] != "."}
