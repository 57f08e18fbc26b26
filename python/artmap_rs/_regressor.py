"""What every regressor shares."""

from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils import check_array
from typing_extensions import Self

from ._fitted import Fitted
from ._input.reading import as_floats, check_same_names, names_of, read_targets, target_row
from ._input.table import Rows
from ._input.targets import ValueTargets
from ._online import Online
from ._types import Floats, Masked, Row


class Regressor(MultiOutputMixin, RegressorMixin, Online):
    """The base of the regressors."""

    _has_winner = False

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
        with self._write_lock():
            fitted, table, targets = self._next_batch(X, y, None)
            outputs = cast(ValueTargets, targets).values
            with self._progress(table.n_rows) as bar:
                core, values = fitted.core.tested_values(table, outputs, bar)
            self._fitted = Fitted(core)
        values = values if fitted.is_flat else values.reshape(table.n_rows, -1)
        return np.ma.MaskedArray(values, np.isnan(values))

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R², as the mean over the outputs. Named outputs may come in any order."""
        values = self._targets(y, None, self._current()).values
        return float(super().score(X, values, sample_weight))

    def _targets(self, y: Any, declared: Any, known: Fitted | None) -> ValueTargets:
        self._require_y(y)
        y, names = read_targets(y)
        if names and known and known.output_names:
            check_same_names(names, known.output_names, "y")
            places = {name: place for place, name in enumerate(names)}
            y = y[:, [places[name] for name in known.output_names]]
        values = check_array(
            y, dtype=float, ensure_2d=False, ensure_all_finite=False, input_name="y"
        )
        return ValueTargets(
            values=as_floats(values.reshape(len(values), -1)), is_flat=values.ndim == 1, names=names
        )

    def _target(self, y: Any, known: Fitted | None) -> ValueTargets:
        self._require_y(y)
        if not np.iterable(y):
            return ValueTargets(values=target_row([y], None))
        names = names_of(y) if known is None else known.output_names
        return ValueTargets(values=target_row(y, names), is_flat=False, names=names)

    def _predict(self, fitted: Fitted, table: Rows, threads: int) -> Floats:
        values = fitted.core.predict_values(table, threads)
        return values if fitted.is_flat else values.reshape(table.n_rows, -1)
