"""A table's cells, as the page shows them."""

import math
from typing import Any, NamedTuple

import pandas as pd

_MOST_UNBROKEN = 24  # letters; a column with longer text wraps
_EMS_OF_A_LETTER, _EMS_OF_PADDING, _EMS_IF_WRAPPED = 0.66, 0.8, 11  # the last two as in page.css


class Column(NamedTuple):
    name: str
    kind: str  # its class in page.css
    cells: list[str]

    @property
    def ems(self) -> float:
        """The least width that it needs."""
        cells = _EMS_IF_WRAPPED if self.kind == "long" else _EMS_OF_A_LETTER * max(map(len, self.cells))
        return max(cells, _EMS_OF_A_LETTER * max(map(len, self.name.split(" ")))) + _EMS_OF_PADDING


def columns_of(rows: pd.DataFrame) -> list[Column]:
    """Without those that are empty."""
    columns = []
    for name, values in rows.items():
        if any(cells := [_cell(value) for value in values.tolist()]):
            kind = "number" if values.dtype.kind in "iuf" else "long" if max(map(len, cells)) > _MOST_UNBROKEN else ""
            columns.append(Column(str(name).replace("co_occ", "co-occ").replace("_", " "), kind, cells))
    return columns


def _cell(value: Any) -> str:
    if value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if 999.5 <= abs(value) < 1e12 else f"{value:.3g}"
    return str(value)
