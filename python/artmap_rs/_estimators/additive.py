"""Sums over many small Fuzzy ART modules."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Self

from .._arguments import check_limit
from .._classifier import OnlineClassifier
from .._fitted import Fitted
from .._regressor import Regressor
from .._text import Description, aligned, column_names, count, described, html_table, percent
from .._types import Floats, Row
from .definition import estimator
from .mixins import TakesWeights


class Additive(TakesWeights):
    """What the additive classifier and regressor share."""

    _layers = ()
    _has_winner = False
    _omitted = ("max_categories",)

    n_modules: int = 256

    def apply(self, X: ArrayLike) -> NDArray[np.intp]:
        """The index of each row's winning category in each module, as (rows, modules)."""
        fitted, table = self._read_rows(X)
        return fitted.core.apply(table, self._threads()).reshape(table.n_rows, -1)

    def describe(self, top: int | None = 20, conditions: int | None = None) -> Description:
        """The `top` features by importance. The categories only mean something together."""
        check_limit("top", top)
        check_limit("conditions", conditions)
        core = self._current().frozen().core
        shares = core.column_importances
        columns = sorted(range(len(shares)), key=lambda column: -shares[column])[:top]
        names = column_names(core)
        header = ["feature", "importance"]
        rows = [[names[column], percent(shares[column])] for column in columns]
        title = f"{self._kind}: {count(core.n_categories, 'category', 'categories')}"
        return described([title, *aligned([header, *rows])], html_table([title], header, rows))

    def _rows_to_visit(self, n_rows: int, fitted: Fitted) -> None:
        return None


@estimator
class AdditiveARTMAP(Additive, OnlineClassifier):
    """A sum over many small Fuzzy ART modules, for large and noisy tables.

    Each module looks at a few columns, and each of its categories holds a number for each class.
    The model's size hardly depends on the rows, and its time is linear in them.

    Parameters
    ----------
    n_modules : int from 0 to 10000, default=256
        The modules on several columns. Each column also has a few of its own, so with 0 the model
        knows of no interaction.
    feature_weights : "auto", array-like or mapping, default="auto"
        A weight makes modules choose a feature more or less often, and 0 leaves it out.
    shuffle : bool, default=True
        Whether `fit` sorts the rows and merges equal ones first, so that their order cannot
        matter. It learns them in a random order in any case.
    {shared}

    Examples
    --------
    >>> from artmap_rs import AdditiveARTMAP, datasets
    >>> X, y = datasets.make_irregular(2000, random_state=0)
    >>> bool(AdditiveARTMAP().fit(X[:1500], y[:1500]).score(X[1500:], y[1500:]) > 0.9)
    True
    """

    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn more rows, in the order given.

        A new class may appear at any time. `classes` only reserves columns of `predict_proba`.
        A row counts by its `sample_weight` over the mean weight so far.
        """
        return self._partial_fit(X, y, classes, sample_weight)

    def learn_one(self, x: Row, y: Any, sample_weight: float | None = None) -> Self:
        """Learn one row: a 1-D sequence, or a mapping by feature name."""
        return self._learn_one(x, y, weight=sample_weight)


@estimator
class AdditiveARTMAPRegressor(Additive, Regressor):
    """`AdditiveARTMAP` for one real output or several, with intervals.

    It first fits a straight line, and the modules learn what is left.

    Parameters
    ----------
    n_modules : int from 0 to 10000, default=256
        The modules on several columns. Each column also has a few of its own, so with 0 the model
        knows of no interaction.
    feature_weights : "auto", array-like or mapping, default="auto"
        A weight makes modules choose a feature more or less often, and 0 leaves it out.
    shuffle : bool, default=True
        Whether `fit` sorts the rows and merges equal ones first, so that their order cannot
        matter. It learns them in a random order in any case.
    {shared}

    Examples
    --------
    >>> import numpy as np
    >>> from artmap_rs import AdditiveARTMAPRegressor
    >>> X = np.random.default_rng(0).uniform(size=(1000, 2))
    >>> model = AdditiveARTMAPRegressor().fit(X, X[:, 0] * X[:, 1])
    >>> round(model.predict_one([0.5, 0.8]), 1)
    0.4
    >>> model.predict_interval(X).shape
    (1000, 2)
    """

    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn more rows, in the order given.

        A row counts by its `sample_weight` over the mean weight so far.
        """
        return self._partial_fit(X, y, None, sample_weight)

    def learn_one(self, x: Row, y: float | Row, sample_weight: float | None = None) -> Self:
        """Learn one row. `x` and several outputs `y` are 1-D sequences, or mappings by name."""
        return self._learn_one(x, y, weight=sample_weight)

    def predict_interval(self, X: ArrayLike, coverage: float = 0.9) -> Floats:
        """Bounds that hold about the share `coverage` of the true values, as (rows, 2).

        Several outputs give (rows, outputs, 2). The bounds are infinite if the model has seen too
        few rows to tell: 90% needs 45 in `fit`, and 99% needs 495.
        """
        if not isinstance(coverage, float | np.floating):
            raise ValueError(f"coverage must be a number above 0 and below 1, got {coverage!r}")
        fitted, table = self._read_rows(X)
        bounds = fitted.core.predict_interval(table, coverage, self._threads())
        return bounds.reshape((-1, 2) if fitted.is_flat else (table.n_rows, -1, 2))
