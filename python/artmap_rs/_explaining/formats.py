"""The numbers of a column as the dates, durations, booleans or ordered levels that they are."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core import Model
from .._text import level_text

#: In seconds.
DAY = 86_400
_DURATION_UNITS = {"d": DAY, "h": 3600, "min": 60}


@dataclass(frozen=True)
class Format:
    """How the values of one column are written."""

    #: The core's name for it.
    kind: str
    #: The ordered levels, if it has any.
    levels: list[Any]
    #: Whether its timestamps are all midnights, so that a date says all.
    has_only_dates: bool = False

    @property
    def is_discrete(self) -> bool:
        return self.kind in ("boolean", "ordered")

    def value(self, number: float) -> Any:
        """A level, a boolean, or text."""
        if self.kind == "boolean":
            return number >= 0.5
        if self.kind == "ordered":
            return self.levels[min(max(round(number), 0), len(self.levels) - 1)]
        if self.kind == "duration":
            return duration_text(number)
        microseconds = round(min(max(number, -1e12), 1e12) * 1e6)
        day, clock = str(np.datetime64(microseconds, "us")).split("T")
        clock = clock.rstrip("0").removesuffix(".").removesuffix(":00")
        if self.kind == "time_of_day":
            return clock
        return day if self.has_only_dates and clock == "00:00" else f"{day} {clock}"

    def text(self, number: float) -> str:
        value = self.value(number)
        return level_text(value) if self.kind == "ordered" else str(value)


def formats_of(core: Model) -> dict[int, Format]:
    """The format of each column that is not plain numbers."""
    saved = json.loads(core.formats)
    if all(kind == "plain" for kind in saved):
        return {}
    scaling = core.scaling()
    least, most = scaling["columns.seen_low"], scaling["columns.seen_high"]
    features = core.column_features
    formats = {}
    for column, kind in enumerate(saved):
        ends = {least[column], most[column]}
        if isinstance(kind, dict):
            formats[column] = Format("ordered", kind["ordered"])
        elif kind == "boolean":
            # A stream may have gone on with other numbers.
            if ends <= {0, 1} and not scaling["columns.decimals"][column]:
                formats[column] = Format(kind, [])
        elif kind != "plain":
            # Its hour is the first of its parts.
            hours = [
                part for part in range(core.n_features, len(saved)) if features[part] == column
            ]
            has_hours = any(end % DAY for end in ends) or bool(hours and most[hours[0]])
            formats[column] = Format(kind, [], not has_hours)
    return formats


def duration_text(seconds: float) -> str:
    """Such as "2d 5h" or "1.5s"."""
    parts = []
    rest = abs(seconds)
    for unit, length in _DURATION_UNITS.items():
        count, rest = divmod(rest, length)
        if count:
            parts.append(f"{count:.0f}{unit}")
    if round(rest, 6) or not parts:
        parts.append(f"{rest:.6f}".rstrip("0").removesuffix(".") + "s")
    return "-" * (seconds < 0) + " ".join(parts)
