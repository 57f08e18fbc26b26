"""Fuzzy ART."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClusterMixin
from typing_extensions import Self

from .._types import Row
from .definition import estimator
from .mixins import HasBoxes, Resonance


@estimator
class FuzzyART(ClusterMixin, HasBoxes, Resonance):
    """Fuzzy ART: clusters rows into boxes whose size the vigilance limits.

    Parameters
    ----------
    {shared}

    Attributes
    ----------
    boxes_ : Boxes
        Their `labels` are their cluster numbers.
    labels_ : ndarray
        `predict` for the rows that were learned last. After `fit`, no number is skipped.

    References
    ----------
    As described in Verzi, Heileman, Georgiopoulos and Healy, "Boosted ARTMAP", section 2.

    Examples
    --------
    >>> from artmap_rs import FuzzyART
    >>> FuzzyART(shuffle=False).fit_predict([[0.0], [0.5], [9.0], [10.0]]).tolist()
    [0, 0, 1, 1]
    """

    vigilance: float = 0.7
    max_iter: int = 1

    @property
    def labels_(self) -> NDArray[np.intp]:
        return self._state().core.labels

    def partial_fit(self, X: ArrayLike, y: None = None) -> Self:
        """Learn more rows, in the order given."""
        return self._partial_fit(X, None, None)

    def learn_one(self, x: Row, y: None = None) -> Self:
        """Learn one row: a 1-D sequence, or a mapping by feature name."""
        return self._learn_one(x, None)
