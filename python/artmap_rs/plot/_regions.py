"""What a model predicts across a pair of features."""

from collections import Counter
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from .._base import ARTEstimator
from .._inputs import later_row
from .._params import is_integer
from .._shapes import levels_of
from .._table import Table
from ._canvas import Canvas, Features

_MARGIN = 0.08
_HATCH = "///"


def plot_decision_regions(
    model: ARTEstimator,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    features: Features = None,
    ax: Axes | None = None,
    *,
    resolution: int = 250,
) -> Axes:
    """Colour the plane of two `features` by `predict`, and hatch where the model abstains.

    `features` are as for `plot_categories`. The others are held at their medians or commonest
    levels in `X`, or else at values that were typical in training.
    The plane is sampled at `resolution` points a side.
    """
    if not (is_integer(resolution) and 2 <= resolution <= 5000):
        raise ValueError(f"resolution must be an integer from 2 to 5000, got {resolution!r}")
    canvas = Canvas(model, X, y, features, ax)
    scaling = canvas.fitted.core.scaling()
    low, high = (scaling[f"columns.{end}"][canvas.columns] for end in ("low", "high"))
    if canvas.points is not None and not np.isnan(canvas.points).all(axis=0).any():
        low, high = np.nanmin(canvas.points, axis=0), np.nanmax(canvas.points, axis=0)
    margin = _MARGIN * np.where(high > low, high - low, 1)
    across, up = np.linspace(low - margin, high + margin, resolution).T
    typical, threads = later_row(_typical_row(canvas), None), model._threads()
    line = Table(np.tile(typical.values, (resolution, 1)), typical.coded)
    line.values[:, canvas.columns[0]] = across
    colours, abstains = [], []
    for height in up:
        line.values[:, canvas.columns[1]] = height
        colours.append(canvas.colours(model._predict(canvas.fitted, line, threads)))
        abstains.append(canvas.fitted.core.predict_or_abstain(line, threads) < 0)
    image = np.array(colours)
    image[..., 3] = np.where(abstains, 0.12, 0.4)
    extent = (across[0], across[-1], up[0], up[-1])
    canvas.ax.imshow(image, extent=extent, origin="lower", aspect="auto", interpolation="nearest")
    if np.any(abstains):
        hatching = canvas.ax.contourf(
            across, up, abstains, [0.5, 1.5], colors="none", hatches=[_HATCH]
        )
        hatching.set(edgecolor="0.7", linewidth=0)
    canvas.draw_data()
    held = "" if canvas.fitted.n_features == 2 else ", others at typical values"
    key = Patch(facecolor="white", edgecolor="0.7", hatch=_HATCH)
    return canvas.finish(f"{model._kind}: predictions{held}", [(key, "abstains")])


def _typical_row(canvas: Canvas) -> list[Any]:
    row: list[Any] = canvas.fitted.core.scaling()["columns.middle"].tolist()
    levels = levels_of(canvas.fitted.core)
    for column, known in levels.items():
        row[column] = next(iter(known["labels"]), None)
    if canvas.table is None:
        return row
    for column in range(len(row)):
        if present := canvas.table.take(~np.isnan(canvas.table.values[:, column])).cells(column):
            is_text = column in levels or isinstance(present[0], str)
            row[column] = Counter(present).most_common(1)[0][0] if is_text else np.median(present)
    return row
