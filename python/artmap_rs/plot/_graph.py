"""Categories that are linked, and the clusters that they form."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from sklearn.base import is_clusterer

from .._shapes import Centroids
from .._text import count
from .._types import Floats
from ._canvas import Canvas

_LINK_COLOUR = "0.25"


def draw_links(canvas: Canvas, places: Floats) -> list[tuple[Artist, str]]:
    """A line for each link between categories at these `places`. One that is not shown has NaN."""
    pairs = canvas.fitted.links()
    if not len(pairs):
        return []
    gaps = np.full((len(pairs), 2), np.nan)
    path = np.stack([places[pairs[:, 0]], places[pairs[:, 1]], gaps], axis=1).reshape(-1, 2)
    canvas.ax.plot(*path.T, color=_LINK_COLOUR, linewidth=0.5, alpha=0.6, zorder=3.1)
    return [(Line2D([], [], color=_LINK_COLOUR, linewidth=0.7), "links")]


def draw_graph(canvas: Canvas) -> None:
    """All the centroids, as discs of their clusters' colours, over pale rows."""
    centroids = canvas.fitted.record(Centroids)
    places, weights = centroids.means[:, canvas.columns], centroids.weights
    canvas.draw_data(alpha=0.25)
    keys = draw_links(canvas, places)
    canvas.ax.scatter(
        places[:, 0],
        places[:, 1],
        s=6 + 12 * np.sqrt(weights / weights.mean()),
        color=canvas.colours(centroids.labels),
        edgecolors="white",
        linewidths=0.4,
        zorder=3.2,
    )
    keys.insert(0, (Line2D([], [], color="0.3", marker="o", markersize=4, ls=""), "categories"))
    title = count(len(centroids), "category", "categories")
    if is_clusterer(canvas.model):
        title = f"{count(_number_clusters(canvas, centroids), 'cluster', 'clusters')} of {title}"
    canvas.finish(f"{canvas.model._kind}: {title}", keys)


def _number_clusters(canvas: Canvas, centroids: Centroids) -> int:
    """Writes each cluster's number on it, and returns how many there are."""
    places = centroids.means[:, canvas.columns]
    sizes = np.bincount(centroids.labels, centroids.weights)
    clusters = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist()
    labels = np.where(np.isnan(places).any(axis=1), -1, centroids.labels)
    shown = [cluster for cluster in clusters if cluster in labels]
    canvas.write([_middle(places[labels == it]) for it in shown], list(map(str, shown)), size=13)
    return len(clusters)


def _middle(places: Floats) -> Floats:
    """The one nearest to their mean, which may itself lie outside a curved cluster."""
    spread = places.std(axis=0)
    offsets = (places - places.mean(axis=0)) / np.where(spread > 0, spread, 1)
    middle: Floats = places[(offsets**2).sum(axis=1).argmin()]
    return middle
