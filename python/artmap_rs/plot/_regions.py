"""What a model predicts across a pair of features."""

from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage
from scipy.spatial import KDTree

from .._arguments import is_integer
from .._core import Model
from .._explaining.formats import Format, formats_of
from .._input.table import Coded, Kind, Level, Table
from .._shapes import indicators_of, levels_of
from .._text import as_text, clipped
from .._types import Floats
from ._canvas import Canvas, Features

_MARGIN = 0.08
_HATCH = "///"
#: The default resolution gives about so many values to all the networks together, within limits.
_WORK, _RESOLUTIONS = 10**7, (30, 250)
#: Where each kind of category lies.
_POSITIONS = (
    "boxes.lower",
    "gaussians.means",
    "centroids.means",
    "spheres.centers",
    "ellipsoids.centers",
    "simplexes.vertices",
    "loose_points.points",
)


def plot_decision_regions(
    model: Any,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    features: Features = None,
    ax: Axes | None = None,
    *,
    resolution: int | None = None,
) -> Axes:
    """Colour the plane of two `features` by `predict`, and hatch where the model abstains.

    `model` and `features` are as for `plot_categories`. At each place, any other features are
    those of the nearest row of `X`, or else of the middle of the nearest category. The plane is
    sampled at `resolution` points a side: by default 250, or fewer for wide tables and ensembles.
    """
    if not (resolution is None or (is_integer(resolution) and 2 <= resolution <= 5000)):
        raise ValueError(
            f"resolution must be None or an integer from 2 to 5000, got {resolution!r}"
        )
    canvas = Canvas(model, X, y, features, ax)
    core = canvas.fitted.core
    if resolution is None:
        values = core.n_features * max(len(core.voter_weights), 1)
        resolution = int(np.clip((_WORK / values) ** 0.5, *_RESOLUTIONS))
    low, high = (core.scaling()[f"columns.{end}"][canvas.columns] for end in ("low", "high"))
    if canvas.points is not None and not np.isnan(canvas.points).all(axis=0).any():
        low, high = np.nanmin(canvas.points, axis=0), np.nanmax(canvas.points, axis=0)
    margin = _MARGIN * np.where(high > low, high - low, 1)
    across, up = np.linspace(low - margin, high + margin, resolution).T
    answers, abstains = _answers(canvas, across, up)
    image = canvas.colours(answers.reshape(resolution**2, *answers.shape[2:]))
    image[:, 3] = np.where(abstains.ravel(), 0.12, 0.4)
    extent = (across[0], across[-1], up[0], up[-1])
    image = image.reshape(resolution, resolution, 4)
    canvas.ax.imshow(image, extent=extent, origin="lower", aspect="auto", interpolation="nearest")
    if abstains.any():
        hatching = canvas.ax.contourf(
            across, up, abstains, [0.5, 1.5], colors="none", hatches=[_HATCH]
        )
        hatching.set(edgecolor="0.7", linewidth=0)
    canvas.draw_data()
    if canvas.has_many_classes:
        _name_regions(canvas, answers, across, up)
    nearest = "category" if canvas.table is None else "row"
    held = "" if core.n_features == 2 else f", other features as in the nearest {nearest}"
    key = Patch(facecolor="white", edgecolor="0.7", hatch=_HATCH)
    return canvas.finish(f"{core.kind}: predictions{held}", [(key, "abstains")])


def _answers(canvas: Canvas, across: Floats, up: Floats) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The prediction at each place, and whether the model abstains there."""
    donors, threads = canvas.table or _typical_rows(canvas.fitted.core), canvas.model._threads()
    start, span = np.array([across[0], up[0]]), np.array([np.ptp(across), np.ptp(up)])
    places = canvas.places_of(donors)
    # A row that is missing here is far from every place.
    tree = KDTree(np.nan_to_num((places - start) / span, nan=9))
    coded = [entry for entry in donors.coded if entry.column not in canvas.columns]
    drawn_formats = {it: canvas.formats[it] for it in canvas.columns if it in canvas.formats}
    answers, abstains = [], []
    for height in up:
        points = np.column_stack([across, np.full(len(across), height)])
        values = donors.values[tree.query((points - start) / span)[1]]
        values[:, canvas.columns] = points
        line = _typed(values, coded, drawn_formats)
        answers.append(canvas.model._predict(canvas.fitted, line, threads))
        abstains.append(canvas.fitted.core.predict_or_abstain(line, threads) < 0)
    return np.array(answers), np.array(abstains)


def _typical_rows(core: Model) -> Table:
    """The middle of each category, with the level that it holds most."""
    largest = max(core.voters() or [core], key=lambda model: model.n_categories)
    shapes, indicators, levels = largest.shapes(), indicators_of(core), levels_of(core)
    name = next(name for name in _POSITIONS if len(shapes.get(name, ())))
    rows, section = shapes[name], name.split(".")[0]
    if section == "boxes":
        rows = rows / 2 + shapes["boxes.upper"] / 2
    elif section == "simplexes":
        rows = rows.mean(axis=1)
    rows = np.where(np.isnan(rows), core.scaling()["columns.middle"], rows)
    coded = []
    for column in sorted(levels):
        places = [
            at for at, it in enumerate(indicators) if it.column == column and it.level is not None
        ]
        if places:
            rows[:, column] = shapes[f"{section}.most_indicators"][:, places].argmax(axis=1)
            coded.append(
                Coded(column, [cast(Level, indicators[at].level) for at in places], "declared")
            )
    formats = {column: it for column, it in formats_of(core).items() if column < core.n_features}
    return _typed(rows[:, : core.n_features].copy(), coded, formats)


def _typed(values: Floats, coded: list[Coded], formats: dict[int, Format]) -> Table:
    """A table in which the columns that have `formats` hold the model's own numbers."""
    typed = []
    for column, format in formats.items():
        if format.levels:
            values[:, column] = values[:, column].round().clip(0, len(format.levels) - 1)
        typed.append(Coded(column, format.levels, cast(Kind, format.kind)))
    return Table(values, sorted(coded + typed))


def _name_regions(canvas: Canvas, answers: NDArray[Any], across: Floats, up: Floats) -> None:
    """Many colours are hard to tell apart, so each class is named where its region is widest."""
    found = []
    for label in np.unique(answers).tolist():
        depths = ndimage.distance_transform_edt(np.pad(answers == label, 1))[1:-1, 1:-1]
        row, column = np.unravel_index(depths.argmax(), depths.shape)
        found.append((-depths.max(), clipped(as_text(label), 12), across[column], up[row]))
    canvas.write(
        [np.array(entry[2:]) for entry in sorted(found)], [entry[1] for entry in sorted(found)]
    )
