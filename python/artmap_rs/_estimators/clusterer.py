"""Fuzzy ART."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClusterMixin
from typing_extensions import Self

from .._fitted import Fitted
from .._types import Floats, Row
from .mixins import HasBoxes, Resonance
from .registry import register


@register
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
        labels = self._state().labels
        return np.array([] if labels is None else labels, dtype=np.intp)

    def partial_fit(self, X: ArrayLike, y: None = None) -> Self:
        """Learn more rows, in the order given."""
        return self._partial_fit(X, None, None)

    def learn_one(self, x: Row, y: None = None) -> Self:
        """Learn one row: a 1-D sequence, or a mapping by feature name."""
        return self._learn_one(x, None)

    def _after_learning(self, fitted: Fitted, table: Floats) -> None:
        fitted.labels = self._predict(fitted, table, self._threads() if len(table) > 1 else 1)

    def _after_fitting(self, fitted: Fitted, table: Floats) -> None:
        winners = fitted.core.apply(table, self._threads())
        # Later boxes can take all of a box's rows. It is then numbered last, to leave no gap.
        is_idle = np.bincount(winners, minlength=fitted.core.n_categories) == 0
        if is_idle.any():
            fitted.clusters = np.argsort(np.argsort(is_idle, kind="stable"))
        fitted.labels = fitted.clusters_of(winners)
