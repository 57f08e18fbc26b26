"""Parameters and attributes that several estimators have."""

from typing import Literal

from numpy.typing import ArrayLike
from typing_extensions import Self

from .._base import ARTEstimator
from .._online import Online
from .._shapes import Boxes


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
