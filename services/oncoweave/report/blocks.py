"""What a section of the report is made of. All text is plain, and is escaped when the page is written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import matplotlib.figure
import pandas as pd

from oncoweave.core.cohort import Cohort
from oncoweave.core.result import Result


class Results(dict[str, Result]):
    """The run's results, by step."""

    def __init__(self, results: Mapping[str, Result], cohort: Cohort | None) -> None:
        super().__init__(results)
        self.cohort = cohort  # the one that was analyzed, if the run had one


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Figure:
    name: str  # listed in catalog.py; saved as figures/NAME.svg, and the table as figures/NAME.tsv
    caption: str
    figure: matplotlib.figure.Figure
    table: pd.DataFrame  # the numbers behind it


@dataclass(frozen=True)
class Sketch:
    """A small picture that is only in the page. As an image it can run no script."""

    description: str
    svg: str


@dataclass(frozen=True)
class Table:
    caption: str
    rows: pd.DataFrame
    file: str = ""  # the file that holds all rows and columns
    most_rows: int = 500


@dataclass(frozen=True)
class Details:
    """Folded away until the reader opens it."""

    summary: str
    blocks: Sequence["Block"]


Block = Text | Figure | Sketch | Table | Details


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    methods: str = ""  # for the methods paragraph, with this run's parameters
    citations: Sequence[str] = ()
