"""The methods and attributes that every estimator has."""

import json
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags
from typing_extensions import Self

from . import _arguments
from ._core import Model, checked_params
from ._explaining.attribution import Attribution, attributions
from ._explaining.categories import SHOWN_CONDITIONS, Category, CategoryWriter
from ._explaining.explanation import Explanation, explanations
from ._explaining.strangeness import Strangeness
from ._fitted import Fitted
from ._input import reading
from ._input.open_row import one_row
from ._input.table import Rows, Table
from ._input.targets import Targets
from ._input.times import warn_if_dates
from ._shapes import Shapes
from ._state import Stateful
from ._text import Description
from ._types import (
    Bounds,
    Categorical,
    FeatureWeights,
    Floats,
    Masked,
    Row,
    Seed,
)

Explanations = list[Explanation] | list[Attribution] | list[Strangeness]


class ARTEstimator(Stateful):
    """The base of all estimators."""

    bounds: Bounds = "auto"
    feature_weights: FeatureWeights = "auto"
    categorical_features: Categorical = "auto"
    shuffle: bool = True
    random_state: Seed = 0
    max_categories: int | None = None
    abstain_rate: float | None = 0.05
    n_jobs: int | None = None
    verbose: bool = False

    _kind: ClassVar[str]
    #: The estimator's kinds of shape, in the order in which `apply` numbers them.
    _layers: ClassVar[tuple[type[Shapes], ...]]
    #: Whether one category gives the answer, and so can explain it.
    _has_winner: ClassVar[bool] = True

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Start afresh and learn the rows of `X`, shuffled if `shuffle` and `horizon` allow."""
        return self._fit(X, y, None)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict for each row. Vigilance is ignored, so there is always an answer."""
        fitted, table = self._read_rows(X)
        return self._predict(fitted, table, self._threads())

    def predict_one(self, x: Row) -> Any:
        """Predict for one row: a 1-D sequence, or a mapping by feature name."""
        return self._predict(*self._read_row(x), 1).tolist()[0]

    def score_one(self, x: Row) -> float:
        """How familiar one row is. Higher is closer to what was learned."""
        fitted, row = self._read_row(x)
        return float(fitted.core.score_samples(row, 1)[0])

    def explain_one(self, x: Row) -> Explanation | Attribution | Strangeness:
        """Why one row gets its prediction."""
        return self._explain(reading.later_row(x, self._current().feature_names))[0]

    def predict_or_abstain(self, X: ArrayLike) -> Masked:
        """Predict for each row, masking the rows that the model does not recognise."""
        fitted, table = self._read_rows(X)
        predictions = self._predict(fitted, table, self._threads())
        mask = np.zeros(predictions.shape, dtype=bool)
        mask[fitted.core.predict_or_abstain(table, self._threads()) < 0] = True
        return np.ma.MaskedArray(predictions, mask)

    def score_samples(self, X: ArrayLike) -> Floats:
        """How familiar each row is. Higher is closer to what was learned."""
        fitted, table = self._read_rows(X)
        return fitted.core.score_samples(table, self._threads())

    def apply(self, X: ArrayLike) -> NDArray[np.intp]:
        """The index of each row's winning category."""
        fitted, table = self._read_rows(X)
        return fitted.core.apply(table, self._threads())

    def describe(
        self, top: int | None = 20, conditions: int | None = SHOWN_CONDITIONS
    ) -> Description:
        """The `top` categories by support, each with its weightiest `conditions`. `None` is all."""
        return CategoryWriter(self._current().frozen(), self._layers).describe(top, conditions)

    def explain(self, X: ArrayLike) -> Explanations:
        """For each row: the prediction, and the reasons for it."""
        return self._explain(self._read_rows(X)[1])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, atomically. `artmap_rs.load` opens it."""
        # Resolved, so that a link's target is replaced and the link stays.
        self._current().core.save(Path(path).resolve(), self._params_json())

    @property
    def n_features_in_(self) -> int:
        return self._state().n_features

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        names = self._state().feature_names
        if names is None:
            raise AttributeError("feature_names_in_ is absent: the training data had no names")
        return np.array(names, dtype=object)

    @property
    def bounds_(self) -> tuple[Floats, Floats]:
        """Each feature's (low, high), as given or as seen. They are NaN unless it is numbers."""
        fitted = self._state()
        scaling = fitted.core.scaling()
        own_columns = slice(fitted.n_features)
        return scaling["columns.low"][own_columns], scaling["columns.high"][own_columns]

    @property
    def feature_importances_(self) -> Floats:
        """The weight of each feature. They sum to 1."""
        return self._state().core.feature_importances

    @property
    def threshold_(self) -> float | None:
        """The `score_samples` below which it abstains.

        It is None under the published rule, and until the model has scored a training row.
        """
        return self._current().core.threshold

    @property
    def n_categories_(self) -> int:
        return self._state().core.n_categories

    @property
    def n_samples_seen_(self) -> int:
        return self._state().core.rows_seen

    @property
    def n_iter_(self) -> int:
        return self._state().core.epochs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _targets(self, y: Any, declared: Any, known: Fitted | None) -> Targets:
        """Check a batch's targets, given the classes `declared` for it and the model so far."""
        raise NotImplementedError

    def _require_y(self, y: Any) -> None:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )

    def _predict(self, fitted: Fitted, table: Rows, threads: int) -> NDArray[Any]:
        raise NotImplementedError

    def _after_fitting(self, fitted: Fitted) -> None:
        """Warn of anything that went amiss."""

    def _draw_seed(self) -> int:
        """The seed of all the core's random draws."""
        state = self.random_state
        if isinstance(state, int | np.integer) and 0 <= state < 2**32:
            return int(state)
        checked_params(self._kind, self._params_json())
        return int(_arguments.generator(state).randint(2**31 - 1))

    def _rows_to_visit(self, n_rows: int, fitted: Fitted) -> int | None:
        """The length of `fit`'s progress bar, if that is known beforehand."""
        return n_rows if fitted.params.get("max_iter", 1) == 1 else None

    def _threads(self) -> int:
        return _arguments.count_threads(self.n_jobs)

    def _read_rows(self, X: ArrayLike) -> tuple[Fitted, Table]:
        fitted = self._current()
        return fitted, reading.later_table(self, X, fitted.n_features, fitted.feature_names)

    def _read_row(self, x: Row) -> tuple[Fitted, Rows]:
        fitted = self._current()
        return fitted, one_row(x, fitted)

    def _explain(self, table: Table) -> Explanations:
        fitted = self._current().frozen()
        threads = self._threads()
        predictions = self._predict(fitted, table, threads)
        if not self._has_winner:
            return attributions(fitted, table, threads, predictions)
        return explanations(fitted, table, threads, predictions, self._category_writer(fitted))

    def _category_writer(self, fitted: Fitted) -> Callable[[int], Category]:
        """What writes a category, given its index."""
        return CategoryWriter(fitted, self._layers).category

    def _untrained(self, table: Table, names: reading.Names, targets: Targets) -> Fitted:
        self._warn_of_dates(table, names)
        features = json.dumps({"count": table.values.shape[1], "names": names})
        outcome = json.dumps(targets.outcome())
        core = Model(self._kind, self._params_json(), features, outcome, self._draw_seed())
        return Fitted(core, targets.own_classes())

    def _warn_of_dates(self, table: Table, names: reading.Names) -> None:
        listed = self.categorical_features
        for column, levels, kind in table.coded:
            key = names[column] if names else column
            if kind == "text" and not (np.ndim(listed) == 1 and {key, column} & set(listed)):
                warn_if_dates(levels, f"column {key!r} of X")

    def _fit(self, X: ArrayLike, y: Any, sample_weight: Any) -> Self:
        fitted, table, targets = self._first_batch(X, y, None)
        targets.weights = reading.read_weights(sample_weight)
        return self._fit_from(fitted, table, targets)

    def _first_batch(self, X: ArrayLike, y: Any, declared: Any) -> tuple[Fitted, Table, Targets]:
        """An empty model for a batch, and the batch as the core takes it."""
        table, names = reading.first_table(self, X)
        targets = self._targets(y, declared, None)
        return self._untrained(table, names, targets), table, targets

    def _fit_from(self, fitted: Fitted, table: Table, targets: Targets, part: int = 0) -> Self:
        """Each `part` of a data set is shuffled in its own way."""
        total = self._rows_to_visit(table.n_rows, fitted) if self.verbose else None
        with self._progress(total) as bar:
            fitted.core = fitted.core.fitted(table, targets.for_core(), part, self._threads(), bar)
        self._after_fitting(fitted)
        with self._write_lock():
            self._fitted = fitted
        return self

    def _progress(self, total: int | None) -> AbstractContextManager[Any]:
        if not self.verbose:
            return nullcontext()
        # In a notebook without widgets, the import alone prints a warning.
        from tqdm.auto import tqdm

        return tqdm(total=total, desc=type(self).__name__, unit=" rows")
