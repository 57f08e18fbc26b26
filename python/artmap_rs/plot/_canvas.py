"""What the pictures of a pair of features share: axes, colours, data points and the legend."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.lines import Line2D
from numpy.typing import NDArray
from sklearn.base import is_regressor

from .._base import ARTEstimator
from .._conditions import as_text, feature_names
from .._labels import as_labels
from .._params import is_integer
from .._shapes import TargetBoxes
from .._types import Floats

#: Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442"]
#: Seven markers and eight colours give 56 classes a pair of their own.
_MARKERS = "os^DvPX"
_LEGEND_ROWS = 18
#: More points than this would hide the shapes, so a sample is drawn.
_MOST_POINTS = 1500

Features = Sequence[int | str] | None


def axes_or_new(ax: Axes | None) -> Axes:
    return plt.subplots(figsize=(7, 5), layout="constrained")[1] if ax is None else ax


class Canvas:
    """Axes for two of a model's features."""

    def __init__(
        self, model: ARTEstimator, X: Any, y: Any, features: Features, ax: Axes | None
    ) -> None:
        self.fitted = model._current().frozen()
        self.columns = self._find(features)
        self.table = None if X is None else model._question(X)[1]
        #: Each row's place in the picture.
        self.points = None
        if self.table is not None:
            # The core refuses text where it knows numbers.
            self.fitted.core.score_samples(self.table, model._threads())
            self.points = np.array([self.table.cells(c) for c in self.columns], dtype=float).T
        self._scale = None
        if is_regressor(model):
            targets = self.fitted.record(TargetBoxes)
            self._scale = ScalarMappable(
                Normalize(targets.lower[:, 0].min(), targets.upper[:, 0].max()), "viridis"
            )
        if y is not None and (self.table is None or len(y) != self.table.n_rows):
            raise ValueError("y needs an X with the same number of rows")
        self._y = y
        self.ax = axes_or_new(ax)
        names = feature_names(self.fitted.core)
        self.ax.set_xlabel(names[self.columns[0]], parse_math=False)
        self.ax.set_ylabel(names[self.columns[1]], parse_math=False)

    def colours(self, outcomes: NDArray[Any]) -> Floats:
        """The RGBA of classes, of clusters, or of a regressor's first output."""
        if self._scale is not None:
            return np.asarray(self._scale.to_rgba(outcomes.reshape(len(outcomes), -1)[:, 0]))
        return to_rgba_array(COLOURS)[self._numbers(outcomes) % len(COLOURS)]

    def draw_data(self) -> None:
        if self.points is None:
            return
        rows = np.sort(np.random.default_rng(0).permutation(len(self.points))[:_MOST_POINTS])
        points = self.points[rows]
        style: dict[str, Any] = {"s": float(np.clip(3000 / len(rows), 3, 16)), "linewidths": 0}
        if self._y is None:
            self.ax.scatter(*points.T, color="0.35", zorder=3, **style)
        elif self._scale is not None:
            colours = self.colours(np.asarray(self._y, dtype=float)[rows])
            self.ax.scatter(*points.T, color=colours, zorder=3, **style)
        else:
            self.mark(points, as_labels(self._y)[rows], **style)

    def mark(self, points: Floats, labels: NDArray[Any], **style: Any) -> None:
        """Draw points with the colour and marker of their classes."""
        numbers = self._numbers(labels)
        for number in np.unique(numbers).tolist():
            colour, marker = _look(number)
            self.ax.scatter(
                *points[numbers == number].T, color=colour, marker=marker, zorder=3, **style
            )

    def sees_both(self) -> bool:
        """Whether the model has an axis for each of the two features that varies."""
        core, scaling = self.fitted.core, self.fitted.core.scaling()
        is_constant = scaling["columns.seen_low"] == scaling["columns.seen_high"]
        return bool(((core.feature_importances > 0) | is_constant)[self.columns].all())

    @property
    def repeats_colours(self) -> bool:
        return self.fitted.classes is not None and len(self.fitted.classes.values) > len(COLOURS)

    def finish(self, title: str, keys: Sequence[tuple[Artist, str]] = ()) -> Axes:
        """Add the title, and a legend of the classes and any further `keys`."""
        self.ax.set_title(title, loc="left", fontsize="medium")
        entries: list[tuple[Artist, str]] = []
        for number, label in enumerate(self.fitted.classes.values if self.fitted.classes else ()):
            colour, marker = _look(number)
            entries.append((Line2D([], [], color=colour, marker=marker, ls=""), as_text(label)))
        entries += keys
        if self._scale is not None:
            self.ax.figure.colorbar(self._scale, ax=self.ax, label="output", location="bottom")
        if entries:
            handles, labels = zip(*entries, strict=True)
            place: dict[str, Any] = {
                "loc": "upper left",
                "bbox_to_anchor": (1.01, 1),
                "frameon": False,
            }
            # Given as labels, names that begin with an underscore would be left out.
            blanks, columns = [" "] * len(labels), -(-len(labels) // _LEGEND_ROWS)
            legend = self.ax.legend(handles, blanks, ncols=columns, **place)
            for text, name in zip(legend.get_texts(), labels, strict=True):
                text.set(text=name, parse_math=False)
        return self.ax

    def _numbers(self, labels: NDArray[Any]) -> NDArray[np.intp]:
        """Each label's place among the classes, or −1 for one that the model does not know."""
        if self.fitted.classes is None:
            return (
                labels if labels.dtype.kind in "iu" else np.unique(labels, return_inverse=True)[1]
            )
        codes = self.fitted.classes.codes
        return np.array([codes.get(label, -1) for label in labels.tolist()], dtype=np.intp)

    def _find(self, features: Features) -> list[int]:
        names, width = self.fitted.feature_names or [], self.fitted.n_features
        numeric = np.flatnonzero(~np.isnan(self.fitted.core.scaling()["columns.low"])).tolist()
        wanted = numeric[:2] if features is None else features
        listed = list(wanted) if np.ndim(wanted) == 1 else []
        if features is None and len(listed) < 2:
            raise ValueError("a picture needs two features that are numbers")
        columns: list[Any] = [
            names.index(f) if isinstance(f, str) and f in names else f for f in listed
        ]
        if len(columns) != 2 or not all(is_integer(c) and 0 <= c < width for c in columns):
            raise ValueError(
                f"features must be two of the model's {width} features, by name or index; "
                f"got {features!r}"
            )
        for column in (column for column in columns if column not in numeric):
            raise ValueError(
                f"features must be numbers, and {names[column] if names else column!r} is not"
            )
        return columns


def _look(number: int) -> tuple[str, str]:
    if number < 0:
        return "0.6", "*"
    return COLOURS[number % len(COLOURS)], _MARKERS[number % len(_MARKERS)]
