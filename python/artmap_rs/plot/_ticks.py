"""The ticks of an axis whose numbers stand for dates, durations, booleans or ordered levels."""

import math
from collections.abc import Sequence

from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, Locator, MaxNLocator

from .._explaining.formats import DAY, Format
from .._text import clipped

#: Round lengths of time, in seconds.
_STEPS = (1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, DAY)
#: Dates are wide.
_MOST_TICKS = 4


class _RoundTimes(Locator):
    def __call__(self) -> Sequence[float]:
        low, high = sorted(self.axis.get_view_interval()) if self.axis else (0, 0)
        wanted = (high - low) / _MOST_TICKS
        step = next((step for step in _STEPS if step >= wanted), math.ceil(wanted / DAY) * DAY)
        return [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def label_ticks(axis: Axis, format: Format) -> None:
    n_values = len(format.levels) or 2

    def text(value: float, _place: int) -> str:
        if format.is_discrete and not (0 <= value < n_values and value == round(value)):
            return ""
        # Ticks are made anew at each drawing, so `parse_math` cannot be set on them.
        return clipped(format.text(value).removesuffix(" 00:00"), 20).replace("$", r"\$")

    axis.set_major_locator(MaxNLocator(integer=True) if format.is_discrete else _RoundTimes())
    axis.set_major_formatter(FuncFormatter(text))
