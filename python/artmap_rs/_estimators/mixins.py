"""Parameters and attributes that several estimators have."""

from typing import ClassVar, Literal

from numpy.typing import ArrayLike
from typing_extensions import Self

from .._base import ARTEstimator
from .._online import Online
from .._shapes import Boxes, Centroids, Ellipsoids, Gaussians, Shapes, Spheres
from .._types import Auto, Integers


class TakesWeights(ARTEstimator):
    """An estimator whose `fit` takes a weight for each row."""

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Start afresh and learn the rows of `X`.

        A `sample_weight` of 2 counts as two such rows, and one of 0 leaves the row out.
        """
        return self._fit(X, y, sample_weight)


class Forgetting(Online):
    """An estimator whose categories can expire."""

    horizon: int | None = None


class Resonance(Forgetting):
    """Fuzzy ART's parameters."""

    vigilance: float = 0.9
    alpha: float = 1e-3
    learning_rate: float = 1.0


class MatchTracking(ARTEstimator):
    """What Fuzzy ARTMAP adds to them."""

    match_tracking: Literal["MT+", "MT-", "off"] = "MT+"
    epsilon: float = 1e-10
    max_iter: int = 1


class HasBoxes(ARTEstimator):
    """An estimator whose categories are boxes."""

    _layers = (Boxes,)

    @property
    def boxes_(self) -> Boxes:
        return self._state().record(Boxes)


class HasSpheres(ARTEstimator):
    """An estimator whose categories are spheres."""

    _layers = (Spheres,)

    max_radius: Auto = "auto"

    @property
    def spheres_(self) -> Spheres:
        return self._state().record(Spheres)


class HasEllipsoids(ARTEstimator):
    """An estimator whose categories are ellipsoids."""

    _layers = (Ellipsoids,)

    axis_ratio: float = 0.8
    max_radius: Auto = "auto"

    @property
    def ellipsoids_(self) -> Ellipsoids:
        return self._state().record(Ellipsoids)


class HasGaussians(ARTEstimator):
    """An estimator whose categories are Gaussians."""

    _layers: ClassVar[tuple[type[Shapes], ...]] = (Gaussians,)

    @property
    def gaussians_(self) -> Gaussians:
        return self._state().record(Gaussians)

    def _width(self) -> float:
        return float(self._state().shapes()["gaussians.width"])


class HasCentroids(Forgetting):
    """An estimator that sums up its rows in a bounded set of means."""

    _layers = (Centroids,)

    max_categories: int | None = 500

    @property
    def centroids_(self) -> Centroids:
        return self._current().record(Centroids)


class HasLinks(ARTEstimator):
    """A clusterer whose categories are linked in pairs."""

    @property
    def links_(self) -> Integers:
        return self._state().links()
