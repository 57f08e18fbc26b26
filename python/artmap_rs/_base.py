"""What every estimator shares: its fitted state, and the one way in which that changes."""

import json
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from pathlib import Path
from threading import RLock
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from typing_extensions import Self

from . import _arguments, _inputs, _params
from ._core import Model, checked_params
from ._declared import Declared, defaults_of
from ._explanation import Explanation, explanations
from ._fitted import Fitted
from ._labels import Classes
from ._open_row import one_row
from ._rulebook import SHOWN_CONDITIONS, Category, Rulebook
from ._shapes import Shapes
from ._table import Rows, Table
from ._text import Description
from ._types import (
    Bounds,
    Categorical,
    Codes,
    CoreTargets,
    FeatureWeights,
    Floats,
    Masked,
    Row,
    Seed,
)


class Targets(NamedTuple):
    """A batch's targets as the core takes them, and what a new model must know of them."""

    codes: Codes | None = None
    classes: Classes | None = None
    values: Floats | None = None
    is_flat: bool = True
    names: list[str] | None = None

    def for_core(self) -> CoreTargets:
        return self.classes.values if self.classes else [], self.codes, self.values

    def outcome(self) -> Any:
        if self.classes is not None:
            return {"classes": self.classes.to_json()}
        if self.values is None:
            return "clusters"
        columns = {"count": self.values.shape[1], "names": self.names}
        return {"outputs": {"columns": columns, "is_flat": self.is_flat}}


class ARTEstimator(Declared):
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
    _param_names: ClassVar[tuple[str, ...]]
    #: The estimator's kinds of shape, in the order in which `apply` numbers them.
    _layers: ClassVar[tuple[type[Shapes], ...]]

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Start afresh and learn the rows of `X`, shuffled if `shuffle` and `horizon` allow."""
        return self._fit(X, y, None)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict for each row. Vigilance is ignored, so there is always an answer."""
        fitted, table = self._question(X)
        return self._predict(fitted, table, self._threads())

    def predict_one(self, x: Row) -> Any:
        """Predict for one row: a 1-D sequence, or a mapping by feature name."""
        return self._predict(*self._question_of_one(x), 1).tolist()[0]

    def score_one(self, x: Row) -> float:
        """How familiar one row is. Higher is closer to what was learned."""
        fitted, row = self._question_of_one(x)
        return float(fitted.core.score_samples(row, 1)[0])

    def explain_one(self, x: Row) -> Explanation:
        """Why one row gets its prediction."""
        return self._explain(_inputs.later_row(x, self._current().feature_names))[0]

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

    def describe(
        self, top: int | None = 20, conditions: int | None = SHOWN_CONDITIONS
    ) -> Description:
        """The `top` categories by support, each with its weightiest `conditions`. `None` is all."""
        return Rulebook(self._current().frozen(), self._layers).describe(top, conditions)

    def explain(self, X: ArrayLike) -> list[Explanation]:
        """For each row: the prediction, the category that decided it, and the reasons."""
        return self._explain(self._question(X)[1])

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
        scaling = self._state().core.scaling()
        return scaling["columns.low"], scaling["columns.high"]

    @property
    def feature_importances_(self) -> Floats:
        """The weight of each feature. They sum to 1."""
        return self._state().core.feature_importances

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

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in self.__dict__

    def __setattr__(self, name: str, value: Any) -> None:
        """Setting a parameter of a fitted model starts a new edition, for `_current` to check."""
        super().__setattr__(name, value)
        if "_fitted" in self.__dict__ and name in self._param_names:
            self.__dict__["_edition"] = object()

    def __getstate__(self) -> dict[str, Any]:
        state = {
            name: value
            for name, value in self.__dict__.items()
            if name not in ("_lock", "_edition")
        }
        if fitted := state.get("_fitted"):
            state["_fitted"] = fitted.core.to_bytes()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "_fitted" in state:
            self._fitted = Fitted(Model.from_bytes(state["_fitted"]))
            if not state.keys() >= set(self._param_names):
                # The core has migrated the parameters of an older format.
                migrated = self._from_params(self._fitted.params)
                lasting = set(self._param_names) - _params.RUN_TIME
                self.__dict__.update({name: getattr(migrated, name) for name in lasting})

    def _targets(self, y: Any, declared: Any, known: Fitted | None) -> Targets:
        """Check a batch's targets, given the classes `declared` for it and the model so far."""
        return Targets()

    def _require_y(self, y: Any) -> None:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )

    def _predict(self, fitted: Fitted, table: Rows, threads: int) -> NDArray[Any]:
        return fitted.core.predict_clusters(table, threads)

    def _after_fitting(self, fitted: Fitted) -> None:
        """Warn of anything that went amiss."""

    def _draw_seed(self) -> int:
        """The seed of the core's own random draws. The shuffle does not depend on it."""
        state = self.random_state
        if isinstance(state, int | np.integer) and 0 <= state < 2**32:
            return int(state)
        checked_params(self._kind, self._params_json())
        return int(_arguments.generator(deepcopy(state)).randint(2**31 - 1))

    def _rows_to_visit(self, n_rows: int) -> int | None:
        return n_rows if getattr(self, "max_iter", 1) == 1 else None

    def _encoded(self, name: str) -> Any:
        return _params.encode_named(name, getattr(self, name))

    def _all_encoded(self) -> dict[str, Any]:
        return {name: self._encoded(name) for name in self._param_names}

    def _params_json(self) -> str:
        _params.check_bounds_form(self.bounds)
        encoded = self._all_encoded()
        if _arguments.is_integer(self.verbose):
            encoded["verbose"] = bool(self.verbose)
        return json.dumps(encoded)

    def _encoded_as_voter(self) -> dict[str, Any]:
        """The options that all estimators have are left out, unless they have been set."""
        own = {k: v for k, v in self._all_encoded().items() if k not in OPTIONS or v != OPTIONS[k]}
        return {"kind": self._kind, "params": own}

    @classmethod
    def _decode(cls, name: str, value: Any) -> Any:
        return _params.decode(name, value)

    @classmethod
    def _from_params(cls, encoded: dict[str, Any]) -> Self:
        return cls(
            **{
                name: cls._decode(name, value)
                for name, value in encoded.items()
                if name in cls._param_names
            }
        )

    @classmethod
    def _from_state(cls, fitted: Fitted) -> Self:
        estimator = cls._from_params(fitted.params)
        estimator._fitted = fitted
        return estimator

    def _frozen(self) -> Self:
        """A copy that stays as this one is now, for long work while other threads may learn."""
        frozen = type(self).__new__(type(self))
        fitted = self._current().frozen()
        frozen.__dict__.update(self.__dict__, _fitted=fitted, _lock=RLock())
        return frozen

    def _threads(self) -> int:
        return _arguments.count_threads(self.n_jobs)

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
        own = self.__dict__
        fitted: Fitted = own.get("_fitted") or self._state()
        edition = own.get("_edition")
        if fitted.checked is edition and not (
            fitted.mutable and self._differs(fitted, fitted.mutable)
        ):
            return fitted
        params = self._params_json()
        if name := fitted.core.fixed_change(params):
            raise ValueError(
                f"{name} cannot change once the model has learned; set it back to "
                f"{self._decode(name, fitted.params[name])!r}, or call fit to start afresh"
            )
        lasting = [name for name in self._param_names if name not in _params.RUN_TIME]
        if self._differs(fitted, lasting):
            with self._writing():
                latest = self._state()
                fitted = self._fitted = Fitted(latest.core.with_params(params), latest.classes)
        fitted.mutable = [name for name in lasting if not _params.is_immutable(getattr(self, name))]
        fitted.checked = edition
        return fitted

    def _differs(self, fitted: Fitted, names: list[str]) -> bool:
        return any(self._encoded(name) != fitted.params[name] for name in names)

    def _question(self, X: ArrayLike) -> tuple[Fitted, Table]:
        fitted = self._current()
        return fitted, _inputs.later_table(self, X, fitted.n_features, fitted.feature_names)

    def _question_of_one(self, x: Row) -> tuple[Fitted, Rows]:
        fitted = self._current()
        return fitted, one_row(x, fitted)

    def _explain(self, table: Table) -> list[Explanation]:
        fitted, threads = self._current().frozen(), self._threads()
        predictions = self._predict(fitted, table, threads)
        return explanations(fitted, table, threads, predictions, self._category_writer(fitted))

    def _category_writer(self, fitted: Fitted) -> Callable[[int | None, int], Category]:
        """What writes a category, given its voter and its index."""
        rulebook = Rulebook(fitted, self._layers)
        return lambda _, index: rulebook.category(index)

    def _untrained(self, table: Table, names: _inputs.Names, targets: Targets) -> Fitted:
        features = json.dumps({"count": table.values.shape[1], "names": names})
        params, outcome = self._params_json(), json.dumps(targets.outcome())
        return Fitted(
            Model(self._kind, params, features, outcome, self._draw_seed()), targets.classes
        )

    def _fit(self, X: ArrayLike, y: Any, declared: Any) -> Self:
        return self._fit_from(*self._first_batch(X, y, declared))

    def _first_batch(self, X: ArrayLike, y: Any, declared: Any) -> tuple[Fitted, Table, Targets]:
        """An empty model for a batch, and the batch as the core takes it."""
        table, names = _inputs.first_table(self, X)
        targets = self._targets(y, declared, None)
        return self._untrained(table, names, targets), table, targets

    def _fit_from(self, fitted: Fitted, table: Table, targets: Targets) -> Self:
        order = np.arange(table.n_rows, dtype=np.uintp)
        if self.shuffle and getattr(self, "horizon", None) is None:
            _arguments.generator(self.random_state).shuffle(order)
        with self._progress(self._rows_to_visit(table.n_rows)) as bar:
            fitted.core = fitted.core.fitted(table, targets.for_core(), order, self._threads(), bar)
        self._after_fitting(fitted)
        with self._writing():
            self._fitted = fitted
        return self

    def _progress(self, total: int | None) -> AbstractContextManager[Any]:
        if not self.verbose:
            return nullcontext()
        # In a notebook without widgets, the import alone prints a warning.
        from tqdm.auto import tqdm

        return tqdm(total=total, desc=type(self).__name__, unit=" rows")


#: The parameters that are the model's and not its algorithm's, with their defaults.
OPTIONS = {**defaults_of(ARTEstimator), "class_weight": None, "horizon": None}
