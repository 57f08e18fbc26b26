"""What every estimator that learns from a stream shares."""

import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from typing_extensions import Self

from ._arguments import is_integer
from ._base import ARTEstimator
from ._fitted import Fitted
from ._input import reading
from ._input.labels import as_labels
from ._input.open_row import one_row
from ._input.table import Rows, Table
from ._input.targets import Targets
from ._types import Progress, Row


class Online(ARTEstimator):
    """The base of the estimators that can go on learning."""

    def forget(self, classes: ArrayLike | None = None, categories: ArrayLike | None = None) -> Self:
        """Remove `classes`, by label, and `categories`, by their numbers in `apply`.

        A forgotten class leaves `classes_`, and its rows leave the model's sample. The categories
        that stay may get other numbers.
        """
        labels, indices = _listed(classes), _listed(categories)
        if not all(is_integer(index) and 0 <= index < 2**63 for index in indices):
            raise ValueError(f"categories must be integers of at least 0, got {categories!r}")
        names = json.dumps(as_labels(labels, "classes").tolist() if labels else [])
        with self._write_lock():
            self._fitted = Fitted(self._current().core.without(names, indices))
        return self

    def _next_batch(self, X: ArrayLike, y: Any, declared: Any) -> tuple[Fitted, Table, Targets]:
        """The model so far, which may be an empty one, and the batch as the core takes it."""
        if not self.__sklearn_is_fitted__():
            return self._first_batch(X, y, declared)
        # A writer needs the model itself, and not the snapshot that a classifier's readers get.
        fitted, table = ARTEstimator._read_rows(self, X)
        return fitted, table, self._targets(y, declared, fitted)

    def _partial_fit(self, X: ArrayLike, y: Any, declared: Any, sample_weight: Any = None) -> Self:
        with self._write_lock():
            fitted, table, targets = self._next_batch(X, y, declared)
            targets.weights = reading.read_weights(sample_weight)
            with self._progress(table.n_rows) as bar:
                self._learn(fitted, table, targets, self._threads(), bar)
        return self

    def _learn_one(
        self, x: Row, y: Any, new_names: list[str] | None = None, weight: Any = None
    ) -> Self:
        """`new_names` are those of `x` that are to become features."""
        with self._write_lock():
            if "_fitted" not in self.__dict__:
                names = reading.names_of(x)
                row = reading.later_row(x, names)
                targets = self._weighted_target(y, None, weight)
                self._learn(self._untrained(row, names, targets), row, targets, 1, None)
                return self
            fitted = self._current()
            if new_names:
                fitted = Fitted(fitted.core.with_features(new_names), fitted.classes)
            if weight is None:
                self._learn_row(fitted, one_row(x, fitted), y)
            else:
                targets = self._weighted_target(y, fitted, weight)
                self._learn(fitted, one_row(x, fitted), targets, 1, None)
            if new_names:
                self._fitted = fitted
        return self

    def _learn_row(self, fitted: Fitted, row: Rows, y: Any) -> None:
        self._learn(fitted, row, self._target(y, fitted), 1, None)

    def _weighted_target(self, y: Any, known: Fitted | None, weight: Any) -> Targets:
        targets = self._target(y, known)
        targets.weights = None if weight is None else reading.read_weights([weight])
        return targets

    def _target(self, y: Any, known: Fitted | None) -> Targets:
        """Check one row's target."""
        raise NotImplementedError

    def _learn(
        self, fitted: Fitted, table: Rows, targets: Targets, threads: int, bar: Progress | None
    ) -> None:
        rows_before = fitted.core.rows_seen
        try:
            fitted.core.partial_fit(table, targets.for_core(), threads, bar)
        except (ValueError, MemoryError):
            # Another thread may have read classes or shapes that the core has since taken back.
            fitted.clear_caches()
            raise
        finally:
            if fitted.core.rows_seen > rows_before:
                self._fitted = fitted


def _listed(items: Any) -> list[Any]:
    """One item, or any collection of them."""
    if items is None:
        return []
    if isinstance(items, np.ndarray):
        return list(items.ravel())
    return list(items) if np.iterable(items) and not isinstance(items, str) else [items]
