"""A row's features and values, as every kind of explanation shows them."""

import math
from typing import Any, NamedTuple

from .._core import Model
from .._fitted import Fitted
from .._input.table import Level, Table
from .._text import as_text
from .formats import formats_of

MOST_REASONS = 5
#: Enough for a range of two timestamps.
CELL_WIDTH = 36


class Reason(NamedTuple):
    """A feature that speaks for an answer, and the row's value of it.

    `range` is that of the deciding category or, where none decides, the feature's usual values.
    `runner_up_range` is None unless there is a runner-up.
    """

    feature: str | int
    value: Level
    range: str
    runner_up_range: str | None


def probabilities_of(fitted: Fitted, table: Table, threads: int) -> list[float | None]:
    """For each row, a classifier's probability of its prediction."""
    if fitted.classes is None:
        return [None] * table.n_rows
    return list(
        fitted.core.predict_proba(table, threads).reshape(table.n_rows, -1).max(axis=1).tolist()
    )


def feature_text(feature: str | int) -> str:
    return as_text(feature) if isinstance(feature, str) else f"x{feature}"


def shown_columns(core: Model, table: Table) -> list[list[Any]]:
    """The cells of each of the model's columns, as a person would write them."""
    formats = formats_of(core)
    numbers = core.translate(table).reshape(table.n_rows, -1).T.tolist()
    timestamp_parts = numbers[core.n_features :]
    columns = [table.cells(column) for column in range(core.n_features)] + timestamp_parts
    for column, format in formats.items():
        columns[column] = [it if math.isnan(it) else format.value(it) for it in numbers[column]]
    return columns
