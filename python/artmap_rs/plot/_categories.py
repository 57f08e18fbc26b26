"""Categories, projected on a pair of features."""

from functools import singledispatch
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull

from .._arguments import check_limit
from .._explaining.categories import outcomes
from .._shapes import (
    Boxes,
    Centroids,
    Ellipsoids,
    Gaussians,
    LoosePoints,
    Shapes,
    Simplexes,
    Spheres,
)
from .._text import count
from .._types import Floats
from ._canvas import Canvas, Features, final_step
from ._graph import draw_graph, draw_links

#: A Gaussian is drawn at this many standard deviations.
_DEVIATIONS = 2
#: As many as `describe` shows.
_NUMBERED = 20


def plot_categories(
    model: Any,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    features: Features = None,
    ax: Axes | None = None,
    *,
    top: int | None = 60,
) -> Axes:
    """Draw the categories of a model, or of a pipeline's last step, over the rows `X` with `y`.

    `features` are two columns of numbers, by name or index; by default the two weightiest.
    Of each kind of shape, the `top` by support are drawn, or all for `None`. The more support, the
    stronger the line, and the strongest are numbered as in `describe`. A category without extent
    is a cross, and a Gaussian is a dashed ellipse at two standard deviations. Of a large `X`,
    1,500 rows are drawn. Links between categories are lines. A `GraphART` shows all its categories
    as discs, and the numbers of its clusters.
    """
    model, X = final_step(model, X)
    if not model._layers:
        raise ValueError(
            f"a {model._kind} has no categories of its own; use plot_decision_regions"
            + (", or plot one of its estimators_" if hasattr(model, "estimators_") else "")
        )
    check_limit("top", top)
    canvas, shown = Canvas(model, X, y, features, ax), 0
    if Boxes not in model._layers and not canvas.sees_both():
        raise ValueError("the model gives one of these features no weight; choose others")
    if Centroids in model._layers:
        draw_graph(canvas)
        return canvas.ax
    places = np.full((canvas.fitted.core.n_categories, 2), np.nan)
    keys: list[tuple[Artist, str]] = []
    numbered: list[tuple[int, int]] = []
    start = 0
    for layer in model._layers:
        shapes = canvas.fitted.record(layer)
        chosen = np.argsort(-shapes.support, kind="stable")[:top][::-1]
        if len(chosen):
            keys += _draw(canvas, shapes, chosen)
            shown += len(chosen)
        for index in chosen.tolist():
            places[start + index] = _outline(shapes, index, canvas.columns).mean(axis=0)
            numbered.append((-int(shapes.support[index]), start + index))
        start += len(shapes)
    canvas.draw_data()
    keys += draw_links(canvas, places)
    strongest = [index for _, index in sorted(numbered)[:_NUMBERED]]
    canvas.write(list(places[strongest]), [f"#{index}" for index in strongest])
    total = canvas.fitted.core.n_categories
    title = count(total, "category", "categories")
    if shown < total:
        title = f"the {shown} best supported of {title}"
    return canvas.finish(f"{model._kind}: {title}", list({key[1]: key for key in keys}.values()))


def _draw(canvas: Canvas, shapes: Shapes, chosen: Any) -> list[tuple[Artist, str]]:
    outlines = [_outline(shapes, index, canvas.columns) for index in chosen]
    is_point = np.array([not np.ptp(outline, axis=0).any() for outline in outlines])
    strength = np.log(shapes.support[chosen] + 2) / np.log(shapes.support.max() + 2)
    edges = canvas.colours(outcomes(canvas.fitted, shapes)[chosen])
    edges[:, 3] = 0.4 + 0.6 * strength**2
    is_gaussian, keys = isinstance(shapes, Gaussians), []
    if not is_point.all():
        style = "--" if is_gaussian else "-"
        # No triangle overlaps another class, so they can be filled however many there are.
        are_triangles = isinstance(shapes, Simplexes) and shapes.vertices.shape[1] <= 3
        fill = 0.3 if are_triangles else min(0.15, 1.5 / len(chosen))
        collection = PolyCollection(
            [outline for outline, skip in zip(outlines, is_point, strict=True) if not skip],
            edgecolors=edges[~is_point],
            facecolors=edges[~is_point] * [1, 1, 1, 0 if is_gaussian else fill],
            linewidths=0.6 + strength[~is_point] ** 2,
            linestyles=style,
        )
        canvas.ax.add_collection(collection)
        name = f"Gaussians, {_DEVIATIONS}σ" if is_gaussian else shapes.section
        keys.append((Line2D([], [], color="0.3", ls=style), name))
    if canvas.has_many_classes:
        centers = np.array([outline.mean(axis=0) for outline in outlines])
        canvas.mark(centers, shapes.labels[chosen], s=30, edgecolors="white", linewidths=0.4)
    elif is_point.any():
        across, up = np.array([outline[0] for outline in outlines])[is_point].T
        canvas.ax.scatter(across, up, color=edges[is_point, :3], marker="+", s=45, linewidths=0.7)
        keys.append((Line2D([], [], color="0.3", marker="+", ls=""), "points"))
    return list(keys)


@singledispatch
def _outline(shapes: Shapes, index: int, columns: list[int]) -> Floats:
    """The corners of a category's shadow on two features."""
    raise TypeError(f"{type(shapes).__name__} cannot be drawn")


@_outline.register(Boxes)
def _rectangle(boxes: Boxes, index: int, columns: list[int]) -> Floats:
    (left, bottom), (right, top) = boxes.lower[index, columns], boxes.upper[index, columns]
    # The two corners of a point can differ by rounding.
    if np.allclose([left, bottom], [right, top], rtol=1e-12, atol=0):
        return np.array([[left, bottom]])
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top]])


def _ellipse(center: Floats, matrix: Floats) -> Floats:
    squares, directions = np.linalg.eigh(matrix)
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    outline: Floats = center + (circle * np.sqrt(squares.clip(0))) @ directions.T
    return outline


@_outline.register(Gaussians)
def _gaussian(gaussians: Gaussians, index: int, columns: list[int]) -> Floats:
    covariance = gaussians.covariances[index]
    marginal = (
        np.diag(covariance[columns])
        if covariance.ndim == 1
        else covariance[np.ix_(columns, columns)]
    )
    return _ellipse(gaussians.means[index, columns], _DEVIATIONS**2 * marginal)


@_outline.register(Spheres)
def _sphere(spheres: Spheres, index: int, columns: list[int]) -> Floats:
    focus = spheres.foci[index, columns] if isinstance(spheres, Ellipsoids) else np.zeros(2)
    matrix = np.diag(spheres.radii[index, columns] ** 2) + np.outer(focus, focus)
    return _ellipse(spheres.centers[index, columns], matrix)


@_outline.register(Simplexes)
def _simplex(simplexes: Simplexes, index: int, columns: list[int]) -> Floats:
    corners: Floats = simplexes.vertices[index][:, columns]
    # Joggling lets the hull of a flat shadow be found too.
    return (
        corners if len(corners) <= 3 else corners[ConvexHull(corners, qhull_options="QJ").vertices]
    )


@_outline.register(LoosePoints)
def _loose_point(loose: LoosePoints, index: int, columns: list[int]) -> Floats:
    return loose.points[index, columns][np.newaxis]
