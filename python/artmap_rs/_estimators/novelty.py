"""NoveltyART."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OutlierMixin

from .._arguments import check_limit
from .._explaining.categories import SHOWN_CONDITIONS
from .._explaining.strangeness import Strangeness, strangenesses, usual_values
from .._fitted import Fitted
from .._input.table import Rows, Table
from .._text import Description, column_names, listing
from .._types import Auto, Floats
from .._unsupervised import Unsupervised
from .definition import estimator
from .mixins import HasCentroids


@estimator
class NoveltyART(OutlierMixin, Unsupervised, HasCentroids):
    """Finds anomalies without labels, in one pass and bounded memory.

    This model is ours. A row is strange if it is far from the nearest 0.2%, 2% and 10% of the
    training rows. So it finds what is new, and also what is rare even though it has been learned.
    As in scikit-learn, `predict` gives −1 for an anomaly and 1 for an ordinary row.

    Parameters
    ----------
    contamination : float above 0, at most 0.5, or "auto", default="auto"
        The share of rows like the training rows that are taken for anomalies. It can be changed
        after `fit`. "auto" is `abstain_rate`.
    abstain_rate : float above 0 and below 1, or None, default=0.05
        The same share, by the name that it has in the other estimators. None is 0.05.
    max_categories : int or None, default=500
        A model that outgrows it merges a quarter of its categories. It is at most 4,000, and None
        is 500.
    horizon : int or None, default=None
        A category that has learned nothing for this many rows is dropped, and a row of that age
        counts about a third as much as a new one.
    bounds : "auto", "minmax" or (low, high), default="auto"
        "auto" measures each feature in standard deviations. "minmax" is linear over the range
        seen. A pair of scalars or arrays is fixed.
    feature_weights : "auto", "learned", "equal", array or mapping, default="auto"
        "learned" puts two levels of text about two standard deviations apart. "auto" is that if
        `bounds` is "auto", and else "equal".
    {shared}

    Attributes
    ----------
    offset_ : float
        The `score_samples` below which a row is an anomaly.
    centroids_ : Centroids

    Examples
    --------
    >>> import numpy as np
    >>> from artmap_rs import NoveltyART
    >>> readings = np.random.default_rng(0).normal([20, 900], [2, 50], size=(1000, 2))
    >>> NoveltyART().fit(readings).predict([[21, 880], [35, 900]]).tolist()
    [1, -1]
    """

    contamination: Auto = "auto"

    @property
    def offset_(self) -> float:
        return _offset(self._current())

    def decision_function(self, X: ArrayLike) -> Floats:
        """`score_samples` less `offset_`. It is negative for an anomaly."""
        fitted, table = self._read_rows(X)
        return _margins(fitted, table, self._threads())

    def describe(
        self, top: int | None = 20, conditions: int | None = SHOWN_CONDITIONS
    ) -> Description:
        """The usual values of the `top` first features. `conditions` plays no part."""
        check_limit("top", top)
        check_limit("conditions", conditions)
        core = self._current().frozen().core
        notes = [f"{core.kind} (rows: {core.rows_seen}, centroids: {core.n_categories})"]
        cells = [*zip(column_names(core), usual_values(core), strict=True)][: core.n_features]
        lines = [f"{name}: usually {usual}" for name, usual in cells[:top]]
        return listing(notes, lines, ("feature", "usual"), cells[:top], len(cells))

    def _predict(self, fitted: Fitted, table: Rows, threads: int) -> NDArray[np.intp]:
        return np.where(_margins(fitted, table, threads) < 0, -1, 1)

    def _explain(self, table: Table) -> list[Strangeness]:
        return strangenesses(self._current().frozen(), table, self._threads())


def _offset(fitted: Fitted) -> float:
    """Until it has scored a training row, nothing is an anomaly."""
    threshold = fitted.core.threshold
    return -math.inf if threshold is None else threshold


def _margins(fitted: Fitted, table: Rows, threads: int) -> Floats:
    frozen = fitted.frozen()
    return frozen.core.score_samples(table, threads) - _offset(frozen)
