"""Dates, times and durations, as seconds or as the text in ISO 8601 that the core reads."""

import re
import warnings
from collections.abc import Iterable
from datetime import date, time, timedelta
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._types import Floats

_AMBIGUOUS_DATE = re.compile(r"\s*\d\d?([/.-])\d\d?\1(\d\d|\d{4})( \d\d?:\d\d.*)?\s*")
#: So many of a column's levels are enough to show what they look like.
_LEVELS_SEEN = 100


def as_seconds(cells: NDArray[Any]) -> Floats:
    """An array of `datetime64` or `timedelta64`, to the microsecond."""
    microseconds = cells.astype(f"{cells.dtype.kind}8[us]").astype(np.int64)
    return np.where(np.isnat(cells), np.nan, microseconds / 1e6)


def iso_text(cell: Any) -> str | None:
    """`None` for a cell that is no date, time or duration."""
    if isinstance(cell, np.datetime64):
        return str(cell.astype("M8[us]"))
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, timedelta | np.timedelta64):
        seconds = np.timedelta64(cell).astype("m8[us]").astype(np.int64) / 1e6
        return f"{'-' * (seconds < 0).item()}PT{abs(seconds):.6f}S"
    return None


def seconds_as_iso(seconds: float, kind: str) -> str | None:
    """The text that the core reads as these seconds of a column of this `kind`."""
    offset = np.timedelta64(round(seconds * 1e6), "us")
    return iso_text(offset if kind == "duration" else np.datetime64(0, "us") + offset)


def warn_if_dates(levels: Iterable[Any], place: str) -> None:
    """Text such as 03/04/2021 may have the day or the month first, so it is left as levels."""
    seen = [level for level in islice(levels, _LEVELS_SEEN) if level != ""]
    if seen and all(_AMBIGUOUS_DATE.fullmatch(str(level)) for level in seen):
        warnings.warn(
            f"{place} has text such as {seen[0]!r}, which is taken as levels, since the order of "
            "day and month is unknown; convert it with pandas.to_datetime(..., format=...), "
            "or list it in categorical_features",
            stacklevel=2,
        )
