"""Rows as the core takes them: floats, with NaN for missing values and a code for each level."""

import math
from collections.abc import Sequence
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._core import PlainRow
from .._types import Floats

Level: TypeAlias = str | int | float


class Coded(NamedTuple):
    """A column whose values are places in `levels`."""

    column: int
    levels: list[Level]
    #: Whether its dtype says that it is categorical, however much it looks like numbers.
    is_declared: bool


class Table(NamedTuple):
    """`values` is aligned and in C order."""

    values: Floats
    coded: Sequence[Coded] = ()

    @property
    def n_rows(self) -> int:
        return len(self.values)

    def take(self, rows: Any) -> "Table":
        return Table(self.values[rows], self.coded)

    def cells(self, column: int) -> list[Any]:
        """What a column holds, with NaN where it is missing."""
        values: list[float] = self.values[:, column].tolist()
        for levels in (coded.levels for coded in self.coded if coded.column == column):
            return [code if math.isnan(code) else levels[int(code)] for code in values]
        return values


#: All that the core takes.
Rows: TypeAlias = Table | PlainRow


def stacked(tables: Sequence[Table]) -> Table:
    """The rows of all the tables, which may each have coded their levels differently."""
    values, declared = np.concatenate([table.values for table in tables]), dict[int, bool]()
    for coded in (coded for table in tables for coded in table.coded):
        declared[coded.column] = coded.is_declared or declared.get(coded.column, False)
    all_coded = []
    for column, is_declared in sorted(declared.items()):
        cells = [cell for table in tables for cell in table.cells(column)]
        all_coded += fill_column(values, column, cells, f"column {column} of X", is_declared)
    return Table(values, all_coded)


def fill_column(
    values: Floats, column: int, cells: list[Any], place: str, is_declared: bool = False
) -> list[Coded]:
    """Write `cells` into a column of `values`. Returns its levels, if it holds any."""
    try:
        meanings = {cell: meaning(cell, is_declared) for cell in dict.fromkeys(cells)}
    except (TypeError, ValueError):
        for row, cell in enumerate(cells):
            read_cell(cell, place, row, is_declared)
        raise
    levels = dict.fromkeys(level for level in meanings.values() if level is not None)
    is_coded = is_declared or any(isinstance(level, str) for level in levels)
    codes = {level: code if is_coded else level for code, level in enumerate(levels)}
    numbers = {
        cell: math.nan if level is None else codes[level] for cell, level in meanings.items()
    }
    values[:, column] = np.fromiter(map(numbers.__getitem__, cells), float, len(cells))
    return [Coded(column, list(levels), is_declared)] if is_coded else []


def meaning(cell: Any, is_declared: bool = False) -> Level | None:
    """A cell as text or a number, or None if it is missing."""
    if isinstance(cell, Enum):
        return meaning(cell.value, is_declared)
    if isinstance(cell, str):
        return str(cell)
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, Real | Decimal | np.bool_) and not isinstance(cell, np.timedelta64):
        if isinstance(cell, Integral | np.bool_) and abs(int(cell)) < 2**63:
            return int(cell)
        try:
            number = float(cell)
        except OverflowError:
            number = math.inf
        return None if math.isnan(number) else number
    if cell is None or cell is np.ma.masked or str(cell) in ("<NA>", "NaT"):
        return None
    # The bins of pandas.cut are levels in a dict as well as in their column.
    if is_declared or type(cell).__name__ == "Interval":
        return str(cell)
    raise TypeError


def read_cell(cell: Any, place: str, row: int, is_declared: bool = False) -> Level | None:
    """`meaning`, with an error that says where a cell that has none is."""
    try:
        return meaning(cell, is_declared)
    except TypeError:
        found = f"{place} has {str(cell) if isinstance(cell, np.generic) else cell!r} in row {row}"
    if isinstance(cell, complex | np.complexfloating):
        raise ValueError(f"Complex data not supported: {found}")
    if isinstance(cell, np.datetime64 | np.timedelta64):
        raise ValueError(f"{found}, which is not a number; convert the column first")
    # scikit-learn's checks look for the last words, which are those of float().
    raise TypeError(
        f"{found}; convert it first, as float()'s argument must be a string or a real number"
    )
