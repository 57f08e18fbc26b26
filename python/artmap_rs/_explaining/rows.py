"""A row's features and values, as every kind of explanation shows them."""

import math
from typing import Any

from .._core import Model
from .._input.table import Table
from .._text import as_text
from .formats import formats_of

MOST_REASONS = 5
#: Enough for a range of two timestamps.
CELL_WIDTH = 36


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
