"""What every classifier shares."""

from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from typing_extensions import Self

from ._base import ARTEstimator
from ._fitted import Fitted
from ._input.labels import Classes, as_labels, distinct_labels, one_label
from ._input.open_row import one_row
from ._input.table import Rows, Table
from ._input.targets import ClassTargets
from ._online import Online
from ._types import ClassWeight, Floats, Labels, Masked, Row


class Classifier(ClassifierMixin, ARTEstimator):
    """The base of the classifiers."""

    class_weight: ClassWeight = None

    @property
    def classes_(self) -> Labels:
        return self._state().known_classes.labels.copy()

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each row's probability of each of `classes_`. The largest is `predict`'s class."""
        fitted, table = self._read_rows(X)
        return fitted.core.predict_proba(table, self._threads()).reshape(table.n_rows, -1)

    def predict_one(self, x: Row) -> Any:
        """The class of one row: a 1-D sequence, or a mapping by feature name."""
        fitted = self._current()
        return fitted.core.predict_one(one_row(x, fitted))

    def predict_proba_one(self, x: Row) -> dict[Any, float]:
        """One row's probability of each class, by label."""
        fitted, row = self._read_row(x)
        frozen = fitted.frozen()
        probabilities = frozen.core.predict_proba(row, 1).tolist()
        return dict(zip(frozen.known_classes.values, probabilities, strict=True))

    def predict_or_abstain(self, X: ArrayLike) -> Masked:
        """Each row's class, masked where the model does not recognise the row."""
        fitted, table = self._read_rows(X)
        codes = fitted.core.predict_or_abstain(table, self._threads())
        labels = fitted.known_classes.labels
        # As objects, `filled` can neither cut a word short nor turn a marker into True.
        labels = labels.astype(object) if labels.dtype.kind in "Ub" else labels
        return np.ma.MaskedArray(labels[codes], codes < 0)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of rows that `predict` gets right."""
        return float(super().score(X, as_labels(y), sample_weight))

    def _read_rows(self, X: ArrayLike) -> tuple[Fitted, Table]:
        """Another thread may add a class, so answers and labels must come from one state."""
        fitted, table = super()._read_rows(X)
        return fitted.frozen(), table

    def _predict(self, fitted: Fitted, table: Rows, threads: int) -> Labels:
        return fitted.known_classes.labels[fitted.core.predict(table, threads)]

    def _targets(self, y: Any, declared: Any, known: Fitted | None) -> ClassTargets:
        self._require_y(y)
        labels = as_labels(y)
        if not len(labels):
            raise ValueError("y is empty; it needs a label for each row of X")
        distinct = distinct_labels(labels)
        classes = Classes(distinct)
        if declared is not None and len(declared):
            classes = classes.including(distinct_labels(as_labels(declared, "classes")))
        return ClassTargets(classes, classes.encode(labels, distinct))


class OnlineClassifier(Classifier, Online):
    """The base of the classifiers that can learn from a stream."""

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn more rows, in the order given.

        A new class may appear at any time. `classes` only reserves columns of `predict_proba`.
        """
        return self._partial_fit(X, y, classes)

    def learn_one(self, x: Row, y: Any) -> Self:
        """Learn one row: a 1-D sequence, or a mapping by feature name."""
        return self._learn_one(x, y)

    def test_then_train(self, X: ArrayLike, y: ArrayLike) -> Masked:
        """Predict each row and then learn it, as a loop of `predict_one` and `learn_one` would.

        Returns the predictions. The first is masked if the model was empty.
        """
        with self._write_lock():
            fitted, table, targets = self._next_batch(X, y, None)
            with self._progress(table.n_rows) as bar:
                core, answers = fitted.core.tested_classes(table, targets.for_core(), bar)
            self._fitted = Fitted(core, fitted.classes)
            classes = self._fitted.known_classes
        # A wrong label lies under the mask, for those who drop it.
        wrong = cast(ClassTargets, targets).codes.astype(np.intp) - 1
        shown = np.where(answers < 0, wrong, answers)
        labels = classes.labels.astype(str) if classes.labels.dtype.kind == "O" else classes.labels
        return np.ma.MaskedArray(labels[shown], answers < 0)

    def _target(self, y: Any, known: Fitted | None) -> ClassTargets:
        return self._targets([one_label(y)], None, known)

    def _learn_row(self, fitted: Fitted, row: Rows, y: Any) -> None:
        fitted.core.learn_one(row, one_label(y))
