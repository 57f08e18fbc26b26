"""What a model predicts across a pair of features."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from .._base import ARTEstimator
from .._params import is_integer
from ._canvas import Canvas, Features

_MARGIN = 0.08
_HATCH = "///"


def plot_decision_regions(
    model: ARTEstimator,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    features: Features = (0, 1),
    ax: Axes | None = None,
    *,
    resolution: int = 250,
) -> Axes:
    """Colour the plane of two `features` by `predict`, and hatch where the model abstains.

    Other features are held at their medians in `X`, or else at the middle of their bounds.
    The plane is sampled at `resolution` points a side.
    """
    if not (is_integer(resolution) and 2 <= resolution <= 5000):
        raise ValueError(f"resolution must be an integer from 2 to 5000, got {resolution!r}")
    canvas = Canvas(model, X, y, features, ax)
    scaling = canvas.fitted.core.scaling()
    rows = (
        np.array([scaling["columns.low"], scaling["columns.high"]])
        if canvas.table is None
        else canvas.table
    )
    low, high = rows.min(axis=0), rows.max(axis=0)
    margin = _MARGIN * np.where(high > low, high - low, 1)
    across, up = (
        np.linspace(low[c] - margin[c], high[c] + margin[c], resolution) for c in canvas.columns
    )
    line, threads = np.tile(np.median(rows, axis=0), (resolution, 1)), model._threads()
    line[:, canvas.columns[0]] = across
    colours, abstains = [], []
    for height in up:
        line[:, canvas.columns[1]] = height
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
    held = "" if len(low) == 2 else f", others at their {'middles' if X is None else 'medians'}"
    key = Patch(facecolor="white", edgecolor="0.7", hatch=_HATCH)
    return canvas.finish(f"{model._kind}: predictions{held}", [(key, "abstains")])
