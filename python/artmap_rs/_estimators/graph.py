"""GraphART."""

import warnings

from sklearn.exceptions import ConvergenceWarning

from .._clusterer import Clusterer
from .._explaining.categories import SHOWN_CONDITIONS
from .._explaining.clusters import cluster_means, describe_clusters
from .._fitted import Fitted
from .._text import Description, count
from .._types import Floats
from .definition import estimator
from .mixins import HasCentroids, HasLinks


@estimator
class GraphART(Clusterer, HasLinks, HasCentroids):
    """Finds clusters of any shape, and how many there are, in one pass and bounded memory.

    This model is ours. It learns up to 500 small categories, links those that are near, and cuts
    that graph at its bottlenecks. `fit` numbers the clusters by size. On a stream they keep their
    numbers, and a new one takes the lowest that is free.

    Parameters
    ----------
    n_clusters : int or None, default=None
        None finds the number. It can be changed after `fit`, and `predict` then follows it.
    max_categories : int or None, default=500
        A model that outgrows it merges a quarter of its categories. Raise it, up to 4,000, only for
        more than about 50 clusters. None is 500.
    horizon : int or None, default=None
        A category that has learned nothing for this many rows is dropped, and a row of that age
        counts about a third as much as a new one.
    bounds : "auto", "minmax" or (low, high), default="auto"
        "auto" scales each feature linearly, and draws in only its wild values. "minmax" is linear
        over the range seen. A pair of scalars or arrays is fixed.
    feature_weights : "auto", "learned", "equal", array or mapping, default="auto"
        "learned" lowers the weight of each feature with only a few values, such as text, so that it
        cannot split every cluster. "auto" is that if `bounds` is "auto", and else "equal".
    {shared}

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (clusters, features)
        By its number, each cluster's mean. It is NaN for text, for a feature that the cluster never
        has, and for a number that is not in use.
    centroids_ : Centroids
        The categories. Their `labels` are their clusters.
    links_ : ndarray of shape (n, 2)
        Pairs of categories: each with the three to which it is most strongly linked.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from artmap_rs import GraphART
    >>> X, _ = make_moons(1000, noise=0.05, random_state=0)
    >>> GraphART().fit(X).n_clusters_
    2
    """

    n_clusters: int | None = None

    @property
    def cluster_centers_(self) -> Floats:
        centroids = self.centroids_
        return cluster_means(centroids, centroids.means)[:, : self.n_features_in_]

    def describe(
        self, top: int | None = 20, conditions: int | None = SHOWN_CONDITIONS
    ) -> Description:
        """The `top` clusters by size, each with the `conditions` that most set it apart."""
        return describe_clusters(self._current().frozen(), top, conditions)

    def _after_fitting(self, fitted: Fitted) -> None:
        found = fitted.core.n_categories
        if found < (fitted.params["n_clusters"] or 0):
            warnings.warn(
                f"n_clusters={self.n_clusters}, but there are only {found}, since X has only "
                f"{count(found, 'distinct row', 'distinct rows')}",
                ConvergenceWarning,
                stacklevel=5,
            )
