"""The two-module ARTMAPs, in which a second Fuzzy ART clusters the targets."""

from typing import Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils import check_array
from typing_extensions import Self

from .._base import Targets
from .._fitted import Fitted
from .._inputs import as_floats, check_same_names, names_of, read_targets, target_row
from .._online import Online
from .._shapes import TargetBoxes
from .._table import Rows
from .._types import Floats, Masked, Row
from .definition import estimator
from .mixins import HasBoxes, MatchTracking, Resonance


class Regressor(MultiOutputMixin, RegressorMixin, HasBoxes, Online):
    """The base of the regressors."""

    target_vigilance: float = 0.95

    @property
    def target_boxes_(self) -> TargetBoxes:
        return self._state().record(TargetBoxes)

    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn more rows, in the order given."""
        return self._partial_fit(X, y, None)

    def learn_one(self, x: Row, y: float | Row) -> Self:
        """Learn one row. `x` and several outputs `y` are 1-D sequences, or mappings by name."""
        return self._learn_one(x, y)

    def test_then_train(self, X: ArrayLike, y: ArrayLike) -> Masked:
        """Predict each row and then learn it, as a loop of `predict_one` and `learn_one` would.

        Returns the predictions. The first is masked if the model was empty.
        """
        with self._writing():
            fitted, table, targets = self._next_batch(X, y, None)
            with self._progress(table.n_rows) as bar:
                core, values = fitted.core.tested_values(table, cast(Floats, targets.values), bar)
            self._fitted = Fitted(core)
        values = values if fitted.is_flat else values.reshape(table.n_rows, -1)
        return np.ma.MaskedArray(values, np.isnan(values))

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R², as the mean over the outputs. Named outputs may come in any order."""
        values = self._targets(y, None, self._current()).values
        return float(super().score(X, values, sample_weight))

    def _targets(self, y: Any, declared: Any, known: Fitted | None) -> Targets:
        self._require_y(y)
        y, names = read_targets(y)
        if names and known and known.output_names:
            check_same_names(names, known.output_names, "y")
            places = {name: place for place, name in enumerate(names)}
            y = y[:, [places[name] for name in known.output_names]]
        values = check_array(
            y, dtype=float, ensure_2d=False, ensure_all_finite=False, input_name="y"
        )
        return Targets(
            values=as_floats(values.reshape(len(values), -1)), is_flat=values.ndim == 1, names=names
        )

    def _target(self, y: Any, known: Fitted | None) -> Targets:
        self._require_y(y)
        if not np.iterable(y):
            return Targets(values=target_row([y], None))
        names = names_of(y) if known is None else known.output_names
        return Targets(values=target_row(y, names), is_flat=False, names=names)

    def _predict(self, fitted: Fitted, table: Rows, threads: int) -> Floats:
        values = fitted.core.predict_values(table, threads)
        return values if fitted.is_flat else values.reshape(table.n_rows, -1)


class VotingRegressor(Regressor, Resonance):
    """A regressor whose best boxes vote."""

    n_active: int | None = 10
    contrast: float = 30
    box_output: Literal["auto", "mean", "center"] = "auto"


@estimator
class FuzzyARTMAPRegressor(VotingRegressor, MatchTracking):
    """Fuzzy ARTMAP for one real output or several: each box maps to one cluster of targets.

    Parameters
    ----------
    {shared}

    Attributes
    ----------
    boxes_ : Boxes
        Their classes are the clusters in `target_boxes_`.
    target_boxes_ : TargetBoxes

    References
    ----------
    Carpenter, Grossberg, Markuzon, Reynolds and Rosen, IEEE Trans. Neural Networks 3(5), 1992.

    Examples
    --------
    >>> from artmap_rs import FuzzyARTMAPRegressor
    >>> model = FuzzyARTMAPRegressor(n_active=1).fit([[0], [1], [2]], [10.0, 20.0, 50.0])
    >>> model.predict_one([1.1])
    20.0
    """


@estimator
class PROBARTRegressor(VotingRegressor):
    """PROBART for one real output or several: each box averages the targets that it has won.

    Parameters
    ----------
    {shared}

    Attributes
    ----------
    boxes_ : Boxes
        Their classes are the clusters in `target_boxes_`.
    target_boxes_ : TargetBoxes

    References
    ----------
    Marriott and Harrison, Neural Networks 8(4), 1995.

    Examples
    --------
    >>> from artmap_rs import PROBARTRegressor
    >>> model = PROBARTRegressor(n_active=1).fit([[0], [0], [5]], [10.0, 20.0, 50.0])
    >>> model.predict_one([0])
    15.0
    """

    vigilance: float = 0.95
