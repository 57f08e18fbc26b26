"""What every estimator shares: its fitted state, and the one way in which that changes."""

import json
import os
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from operator import attrgetter, is_
from pathlib import Path
from threading import RLock
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import NotFittedError
from tqdm.auto import tqdm
from typing_extensions import Self

from . import _inputs, _params
from ._core import Model, write_atomically
from ._declared import Declared
from ._fitted import Fitted
from ._kinds import decode
from ._labels import Classes
from ._rules import Explanation, Rulebook
from ._shapes import Shapes
from ._types import Bounds, Codes, Floats, Masked, Progress, Row, Seed


class Targets(NamedTuple):
    """A batch's targets as the core takes them, and what the model must then know."""

    codes: Codes | None = None
    classes: Classes | None = None
    values: Floats | None = None
    is_flat: bool = True
    names: list[str] | None = None

    @property
    def width(self) -> int:
        if self.classes is not None:
            return len(self.classes.values)
        return 1 if self.values is None else self.values.shape[1]


class ARTEstimator(Declared):
    """The base of all estimators."""

    bounds: Bounds = "auto"
    shuffle: bool = True
    random_state: Seed = 0
    max_categories: int | None = None
    n_jobs: int | None = None
    verbose: bool = False

    _kind: ClassVar[str]
    _param_names: ClassVar[tuple[str, ...]]
    _param_values: ClassVar["attrgetter[Any]"]
    #: The estimator's kinds of shape, in the order in which `apply` numbers them.
    _layers: ClassVar[tuple[type[Shapes], ...]]

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Start afresh and learn the rows of `X`, shuffled unless `shuffle=False`."""
        return self._fit(X, y, None)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict for each row. Vigilance is ignored, so there is always an answer."""
        fitted, table = self._question(X)
        return self._predict(fitted, table, self._threads())

    def predict_one(self, x: Row) -> Any:
        """Predict for one row: a 1-D sequence, or a mapping by feature name."""
        fitted = self._current()
        return self._predict(fitted, _inputs.later_row(x, fitted.feature_names), 1).tolist()[0]

    def predict_or_abstain(self, X: ArrayLike) -> Masked:
        """Predict for each row, masking the rows that the model does not recognise."""
        fitted, table = self._question(X)
        predictions = self._predict(fitted, table, self._threads())
        mask = np.zeros(predictions.shape, dtype=bool)
        mask[fitted.core.predict_or_abstain(table, self._threads()) < 0] = True
        return np.ma.MaskedArray(predictions, mask)

    def score_samples(self, X: ArrayLike) -> Floats:
        """How familiar each row is. Higher is closer to what was learned."""
        fitted, table = self._question(X)
        return fitted.core.score_samples(table, self._threads())

    def apply(self, X: ArrayLike) -> NDArray[np.intp]:
        """The index of each row's winning category."""
        fitted, table = self._question(X)
        return fitted.core.apply(table, self._threads())

    def describe(self, top: int | None = 20) -> str:
        """The `top` categories by support, or all for `None`, as rules in the data's units."""
        return Rulebook(self._frozen(), self._layers).describe(top)

    def explain(self, X: ArrayLike) -> list[Explanation]:
        """For each row: the prediction, the category that decided it, and the runner-up."""
        return self._explain(self._question(X)[1])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, atomically. `artmap_rs.load` opens it."""
        data = self._current().to_bytes(self._encoded_params())
        # Resolved, so that a link's target is replaced and the link stays.
        write_atomically(Path(path).resolve(), data)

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
        """Each feature's (low, high), which the model scales to 0 and 1."""
        scaling = self._state().core.scaling()
        return scaling["low"], scaling["high"]

    @property
    def n_categories_(self) -> int:
        return self._state().core.n_categories

    @property
    def n_samples_seen_(self) -> int:
        return self._state().core.rows_seen

    @property
    def n_iter_(self) -> int:
        return self._state().core.epochs

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in self.__dict__

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in self.__dict__.items() if name != "_lock"}
        if fitted := state.get("_fitted"):
            current = self._encoded_params()
            run_time = {name: current[name] for name in _params.RUN_TIME}
            state["_fitted"] = fitted.to_bytes(fitted.params | run_time)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "_fitted" in state:
            self._fitted = Fitted.from_bytes(state["_fitted"])

    def _targets(self, y: Any, declared: Any, known: Fitted | None) -> Targets:
        """Check a batch's targets, given the classes `declared` for it and the model so far."""
        return Targets()

    def _require_y(self, y: Any) -> None:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )

    def _predict(self, fitted: Fitted, table: Floats, threads: int) -> NDArray[Any]:
        return fitted.clusters_of(fitted.core.apply(table, threads))

    def _after_fitting(self, fitted: Fitted, table: Floats) -> None:
        """Record or report what a kind of estimator knows beside its categories."""

    def _after_learning(self, fitted: Fitted, table: Floats) -> None:
        """The same, after rows of a stream."""

    def _core_params(self, encoded: dict[str, Any], n_features: int) -> dict[str, Any]:
        """What the core is built from, given the `encoded` parameters."""
        return encoded

    def _rows_to_visit(self, n_rows: int) -> int | None:
        return n_rows if getattr(self, "max_iter", 1) == 1 else None

    def _encoded_params(self) -> dict[str, Any]:
        return {name: _params.encode(getattr(self, name)) for name in self._param_names}

    def _check_run_time(self) -> None:
        _params.check_run_time(self.shuffle, self.random_state, self.n_jobs, self.verbose)

    def _threads(self) -> int:
        return _params.count_threads(self.n_jobs)

    def _writing(self) -> AbstractContextManager[Any]:
        """The lock for changes. `__init__` may only store parameters, so it is made here."""
        lock: RLock = self.__dict__.get("_lock") or self.__dict__.setdefault("_lock", RLock())
        return lock

    def _state(self) -> Fitted:
        fitted: Fitted | None = self.__dict__.get("_fitted")
        if fitted is None:
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")
        return fitted

    def _current(self) -> Fitted:
        """The fitted state, once any change of parameters has taken effect or been refused."""
        fitted, given = self._state(), self._param_values(self)
        if fitted.checked is not None and all(map(is_, given, fitted.checked)):
            return fitted
        self._check_run_time()
        if self._changed_params(fitted):
            with self._writing():
                fitted = self._fitted = self._adjusted(self._state())
        fitted.checked = given if _params.are_immutable(self._param_names, given) else None
        return fitted

    def _changed_params(self, fitted: Fitted) -> list[str]:
        names = [name for name in fitted.params if name not in _params.RUN_TIME]
        return [
            name for name in names if _params.encode(getattr(self, name)) != fitted.params[name]
        ]

    def _adjusted(self, fitted: Fitted) -> Fitted:
        for name in self._changed_params(fitted):
            if name not in _params.ADJUSTABLE:
                raise ValueError(
                    f"{name} cannot change once the model has learned; set it back to "
                    f"{decode(name, fitted.params[name])!r}, or call fit to start afresh"
                )
        encoded = self._encoded_params()
        core = fitted.core.with_params(json.dumps(self._core_params(encoded, fitted.n_features)))
        return replace(fitted, core=core, params=encoded)

    def _frozen(self) -> Fitted:
        """The state as it is now, for work of several steps while other threads may learn."""
        fitted = self._current()
        return replace(fitted, core=fitted.core.frozen())

    def _question(self, X: ArrayLike) -> tuple[Fitted, Floats]:
        fitted = self._current()
        return fitted, _inputs.later_table(self, X, fitted.n_features, fitted.feature_names)

    def _explain(self, table: Floats) -> list[Explanation]:
        fitted, threads = self._frozen(), self._threads()
        rivals = fitted.core.rivals(table, threads).reshape(-1, 2)
        return Rulebook(fitted, self._layers).explain(self._predict(fitted, table, threads), rivals)

    def _untrained(self, table: Floats, names: _inputs.Names, targets: Targets) -> Fitted:
        self._check_run_time()
        _params.check_bounds_form(self.bounds)
        encoded, n_features = self._encoded_params(), table.shape[1]
        params = json.dumps(self._core_params(encoded, n_features))
        core = Model(self._kind, params, n_features, targets.width, names)
        return Fitted(core, encoded, targets.classes, targets.is_flat, targets.names)

    def _fit(self, X: ArrayLike, y: Any, declared: Any) -> Self:
        table, names = _inputs.first_table(self, X)
        targets = self._targets(y, declared, None)
        fitted, order = self._untrained(table, names, targets), None
        if self.shuffle:
            shuffled = _params.generator(self.random_state).permutation(len(table))
            order = shuffled.astype(np.intp, copy=False).view(np.uintp)
        with self._progress(self._rows_to_visit(len(table))) as bar:
            fitted.core = fitted.core.fitted(
                table, targets.codes, targets.values, order, self._threads(), bar
            )
        self._after_fitting(fitted, table)
        with self._writing():
            self._fitted = fitted
        return self

    def _partial_fit(self, X: ArrayLike, y: Any, declared: Any) -> Self:
        with self._writing():
            known, table = self._question(X) if self.__sklearn_is_fitted__() else (None, None)
            table, names = _inputs.first_table(self, X) if table is None else (table, None)
            targets = self._targets(y, declared, known)
            with self._progress(len(table)) as bar:
                self._learn(known or self._untrained(table, names, targets), table, targets, bar)
        return self

    def _learn_one(self, x: Row, y: Any) -> Self:
        with self._writing():
            if self.__sklearn_is_fitted__():
                fitted = self._current()
                row, targets = _inputs.later_row(x, fitted.feature_names), self._target(y, fitted)
            else:
                names = _inputs.names_of(x)
                row, targets = _inputs.later_row(x, names), self._target(y, None)
                fitted = self._untrained(row, names, targets)
            self._learn(fitted, row, targets, None)
        return self

    def _target(self, y: Any, known: Fitted | None) -> Targets:
        """Check one row's target."""
        return Targets()

    def _learn(self, fitted: Fitted, table: Floats, targets: Targets, bar: Progress | None) -> None:
        if targets.classes is not None and targets.classes is not fitted.classes:
            # New classes go to a copy, which replaces the model only if it learns a row.
            codes = [targets.classes.codes[label] for label in fitted.known_classes.values]
            core = fitted.core.with_classes(codes, targets.width)
            fitted = replace(fitted, core=core, classes=targets.classes)
        rows_before = fitted.core.rows_seen
        try:
            fitted.core.partial_fit(table, targets.codes, targets.values, bar)
        finally:
            if fitted.core.rows_seen > rows_before:
                self._fitted = fitted
        self._after_learning(fitted, table)

    def _progress(self, total: int | None) -> AbstractContextManager[Any]:
        if not self.verbose:
            return nullcontext()
        return tqdm(total=total, desc=type(self).__name__, unit=" rows")
