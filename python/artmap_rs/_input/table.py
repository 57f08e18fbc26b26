"""Rows as the core takes them: floats, with NaN for missing values and a code for each level."""

import math
from collections.abc import Sequence
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._core import PlainRow
from .._types import Floats
from .times import as_seconds, iso_text, seconds_as_iso

Level: TypeAlias = str | int | float


#: Levels that may be anything, that a dtype declares, or that it also orders; or else numbers.
Kind: TypeAlias = Literal[
    "text", "declared", "ordered", "boolean", "timestamp", "time_of_day", "duration"
]


class Coded(NamedTuple):
    """A column that is not plain numbers. If it has `levels`, its values are places among them."""

    column: int
    levels: list[Level]
    kind: Kind

    def cell(self, value: float) -> Any:
        """What one of its values that is not missing stands for."""
        if self.kind == "boolean":
            return bool(value)
        if self.kind in ("timestamp", "duration"):
            return seconds_as_iso(value, self.kind)
        return self.levels[int(value)]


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
        for coded in self.coded:
            if coded.column == column:
                return [value if math.isnan(value) else coded.cell(value) for value in values]
        return values


#: All that the core takes.
Rows: TypeAlias = Table | PlainRow


def stacked(tables: Sequence[Table]) -> Table:
    """The rows of all the tables, which may each have coded their levels differently."""
    values = np.concatenate([table.values for table in tables])
    by_column: dict[int, list[Coded]] = {}
    for table in tables:
        for coded in table.coded:
            by_column.setdefault(coded.column, []).append(coded)
    all_coded = []
    for column, parts in sorted(by_column.items()):
        kinds = {coded.kind for coded in parts}
        if "ordered" in kinds:
            if any(coded != parts[0] for coded in parts):
                raise ValueError(f"column {column} of X has other ordered levels in each partition")
            all_coded.append(parts[0])
            continue
        cells = [cell for table in tables for cell in table.cells(column)]
        place = f"column {column} of X"
        all_coded += fill_column(values, column, cells, place, "declared" in kinds)
    return Table(values, all_coded)


def fill_from_array(values: Floats, column: int, cells: NDArray[Any], place: str) -> list[Coded]:
    """`fill_column`, without a look at each cell where the dtype says what they all are."""
    kind = cells.dtype.kind if cells.ndim == 1 else "O"
    if kind in "fiub":
        values[:, column] = cells
        return [Coded(column, [], "boolean")] if kind == "b" else []
    if kind in "Mm":
        values[:, column] = as_seconds(cells)
        return [Coded(column, [], "timestamp" if kind == "M" else "duration")]
    return fill_column(values, column, list(cells), place)


def fill_column(
    values: Floats,
    column: int,
    cells: list[Any],
    place: str,
    is_declared: bool = False,
    order: list[Any] | None = None,
) -> list[Coded]:
    """Write `cells` into a column of `values`. Returns its type, unless that is plain numbers.

    `order` has all the levels of an ordered categorical.
    """
    try:
        distinct = dict.fromkeys(order or []) | dict.fromkeys(cells)
        meanings = {cell: meaning(cell, is_declared) for cell in distinct}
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
    if is_coded:
        kind: Kind = "ordered" if order else "declared" if is_declared else "text"
        return [Coded(column, list(levels), kind)]
    present = [cell for cell, level in meanings.items() if level is not None]
    is_boolean = present and all(isinstance(cell, bool | np.bool_) for cell in present)
    return [Coded(column, [], "boolean")] if is_boolean else []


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
    if text := iso_text(cell):
        return text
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
    # scikit-learn's checks look for the last words, which are those of float().
    raise TypeError(
        f"{found}; convert it first, as float()'s argument must be a string or a real number"
    )
