"""What the pictures of a pair of features share: axes, colours, data points and the legend."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray
from sklearn.base import is_regressor
from sklearn.pipeline import Pipeline

from .._arguments import is_integer
from .._base import ARTEstimator
from .._explaining.formats import formats_of
from .._input.labels import as_labels
from .._input.table import Table
from .._text import as_text, column_names
from .._types import Floats
from ._colours import COLOURS, colours_of, marker_of
from ._ticks import label_ticks

_LEGEND_ROWS = 18
#: A legend of more classes would leave the picture no room.
_MOST_KEYS = 52
#: More points than this would hide the shapes, so a sample is drawn.
_MOST_POINTS = 1500

Features = Sequence[int | str] | None


def axes_or_new(ax: Axes | None) -> Axes:
    return plt.subplots(figsize=(7.5, 5), layout="constrained")[1] if ax is None else ax


def final_step(model: Any, X: Any) -> tuple[ARTEstimator, Any]:
    """The estimator at the end of a pipeline, and the rows as they reach it."""
    while isinstance(model, Pipeline):
        X = X if X is None or len(model) == 1 else model[:-1].transform(X)
        model = model[-1]
    if not isinstance(model, ARTEstimator):
        raise TypeError(f"only an artmap_rs estimator can be drawn, got {type(model).__name__}")
    return model, X


class Canvas:
    """Axes for two of a model's features."""

    def __init__(self, model: Any, X: Any, y: Any, features: Features, ax: Axes | None) -> None:
        self.model, X = final_step(model, X)
        model = self.model
        self.fitted = model._current().frozen()
        self.formats = formats_of(self.fitted.core)
        self.columns = self._find(features)
        self.table = None if X is None else model._read_rows(X)[1]
        if y is not None and (self.table is None or len(y) != self.table.n_rows):
            raise ValueError("y needs an X with the same number of rows")
        #: Each row's place in the picture.
        self.points = None
        if self.table is not None:
            self.points = self.places_of(self.table)
        self._scale = None
        if is_regressor(model):
            lower, upper = (self.fitted.shapes()[f"target_boxes.{it}"] for it in ("lower", "upper"))
            self._scale = ScalarMappable(Normalize(lower[:, 0].min(), upper[:, 0].max()), "viridis")
        self._y, self._n_colours = y, 0
        if self.fitted.classes is not None:
            self._n_colours = len(self.fitted.classes.values)
        elif self._scale is None:
            self._n_colours = int(self.fitted.record(model._layers[0]).labels.max()) + 1
        self.ax = axes_or_new(ax)
        names = column_names(self.fitted.core)
        self.ax.set_xlabel(names[self.columns[0]], parse_math=False)
        self.ax.set_ylabel(names[self.columns[1]], parse_math=False)
        for axis, column in zip((self.ax.xaxis, self.ax.yaxis), self.columns, strict=True):
            if column in self.formats:
                label_ticks(axis, self.formats[column])

    def places_of(self, table: Table) -> Floats:
        """Where each row lies in the picture."""
        numbers = self.fitted.core.translate(table).reshape(table.n_rows, -1)
        return np.asarray(numbers[:, self.columns], dtype=np.float64)

    def colours(self, outcomes: NDArray[Any]) -> Floats:
        """The RGBA of classes, of clusters, or of a regressor's first output."""
        if self._scale is not None:
            return np.asarray(self._scale.to_rgba(outcomes.reshape(len(outcomes), -1)[:, 0]))
        numbers = self._numbers(outcomes)
        return colours_of(numbers, max(self._n_colours, int(numbers.max()) + 1))

    def draw_data(self, alpha: float = 1) -> None:
        if self.points is None or self.table is None:
            return
        rows = np.sort(np.random.default_rng(0).permutation(len(self.points))[:_MOST_POINTS])
        points = self.points[rows]
        style: dict[str, Any] = {
            "s": np.clip(6000 / len(rows), 5, 16),
            "linewidths": 0,
            "alpha": alpha,
        }
        if self._y is None and self.fitted.classes is None and self._scale is None:
            clusters = self.model._predict(self.fitted, self.table.take(rows), 1)
            self.ax.scatter(*points.T, color=self.colours(clusters), zorder=3, **style)
        elif self._y is None:
            self.ax.scatter(*points.T, color="0.35", zorder=3, **style)
        elif self._scale is not None:
            colours = self.colours(np.asarray(self._y, dtype=float)[rows])
            self.ax.scatter(*points.T, color=colours, zorder=3, **style)
        else:
            self.mark(points, as_labels(self._y)[rows], **style)

    def mark(self, points: Floats, labels: NDArray[Any], **style: Any) -> None:
        """Draw points with the colour and marker of their classes."""
        colours, markers = self.colours(labels), np.array([*map(marker_of, self._numbers(labels))])
        for marker in np.unique(markers).tolist():
            chosen = markers == marker
            self.ax.scatter(
                *points[chosen].T, color=colours[chosen], marker=marker, zorder=3, **style
            )

    def write(self, places: Sequence[Floats], texts: Sequence[str], size: float = 9) -> None:
        """Write each text at its place, unless an earlier one is in the way."""
        self.ax.autoscale_view()
        spans = np.ptp([self.ax.get_xlim(), self.ax.get_ylim()], axis=1)
        taken: list[tuple[Floats, Floats]] = []
        for place, text in zip(places, texts, strict=True):
            room = np.array([0.012 + 0.009 * len(text), 0.02]) * spans * size / 9
            if all((abs(place - other) > room + more).any() for other, more in taken):
                taken.append((place, room))
                halo = [withStroke(linewidth=2.5, foreground="white")]
                style: dict[str, Any] = {"ha": "center", "va": "center", "size": size, "zorder": 4}
                self.ax.text(place[0], place[1], text, parse_math=False, path_effects=halo, **style)

    def sees_both(self) -> bool:
        """Whether the model has an axis for each of the two features that varies."""
        core, scaling = self.fitted.core, self.fitted.core.scaling()
        is_constant = scaling["columns.seen_low"] == scaling["columns.seen_high"]
        return bool(((np.array(core.column_importances) > 0) | is_constant)[self.columns].all())

    @property
    def has_many_classes(self) -> bool:
        return self.fitted.classes is not None and len(self.fitted.classes.values) > len(COLOURS)

    def finish(self, title: str, keys: Sequence[tuple[Artist, str]] = ()) -> Axes:
        """Add the title, and a legend of the classes and any further `keys`."""
        self.ax.set_title(title, loc="left", fontsize="medium")
        entries: list[tuple[Artist, str]] = []
        if (classes := self.fitted.classes) and len(classes.values) <= _MOST_KEYS:
            for number, colour in enumerate(self.colours(classes.labels)):
                key = Line2D([], [], color=colour, marker=marker_of(number), ls="")
                entries.append((key, as_text(classes.values[number])))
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
        numeric = np.flatnonzero(
            ~np.isnan(self.fitted.core.scaling()["columns.low"][:width])
        ).tolist()
        weights = self.fitted.core.feature_importances
        wanted = (
            sorted(sorted(numeric, key=lambda c: -weights[c])[:2]) if features is None else features
        )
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
