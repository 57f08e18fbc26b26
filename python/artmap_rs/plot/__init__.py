"""Pictures of what a model has learned. Needs the extra `plot`.

Each function draws on `ax`, or on a new figure, and returns the axes.
"""

from ._boosting import plot_boosting_path
from ._categories import plot_categories
from ._explanation import plot_explanation
from ._regions import plot_decision_regions
from ._stream import plot_stream

__all__ = [
    "plot_boosting_path",
    "plot_categories",
    "plot_decision_regions",
    "plot_explanation",
    "plot_stream",
]
