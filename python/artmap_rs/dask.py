"""Fitting and predicting on Dask arrays and DataFrames. Needs the extra `dask`."""

from collections.abc import Hashable, Sequence
from typing import Any, TypeVar

import dask.array
import numpy as np
import pandas as pd
from dask.base import compute
from dask.delayed import delayed
from sklearn.base import clone

from ._base import ARTEstimator
from ._classifier import Classifier
from ._core import SUBSAMPLE_ROWS, Model
from ._dask.epochs import trained_on_all
from ._dask.partitions import (
    Pair,
    check_identifying,
    is_shuffled,
    paired_partitions,
    partitions,
    row_counts,
)
from ._dask.subsample import Subsample, gathered
from ._estimators.additive import Additive, AdditiveARTMAP
from ._estimators.voting import VotingARTMAP
from ._fitted import Fitted
from ._input.table import Table

__all__ = ["fit_additive", "fit_voting", "predict", "predict_proba"]

#: The rows on which an additive model chooses its modules, and that bounded voters learn.
_FITTED_ROWS = 2**16

A = TypeVar("A", bound=Additive)


def fit_additive(X: Any, y: Any, estimator: A | None = None) -> A | AdditiveARTMAP:
    """Fit an `AdditiveARTMAP`, or an `AdditiveARTMAPRegressor`, on the partitions of `X` and `y`.

    `y` is best the name of the column of `X` that has the targets. It may also be a collection of
    its own, if its rows can be shown to be in the order of `X`'s.

    One pass gathers a sample of up to 65,536 rows, on which the modules are chosen. If there are
    more rows, up to 15 passes train the map field on all of them, so persist `X` if you can.

    `estimator` gives the parameters, and is not changed. None is an `AdditiveARTMAP`.
    """
    if not isinstance(estimator, Additive | None):
        raise ValueError(
            f"estimator must be an AdditiveARTMAP or an AdditiveARTMAPRegressor, got {estimator!r}"
        )
    model: A | AdditiveARTMAP = clone(AdditiveARTMAP() if estimator is None else estimator)
    _fit_bounded(model, paired_partitions(X, y))
    return model


def fit_voting(X: Any, y: Any, estimator: VotingARTMAP | None = None) -> VotingARTMAP:
    """Fit a `VotingARTMAP` on the partitions of `X` and `y`, which are as in `fit_additive`.

    The default voters are bounded, and learn the gathered sample. The additive model is trained as
    in `fit_additive`.

    Other voters learn every row. The scales, levels, weights and pooling come from about 4,000
    rows, and each partition then trains its own copy of every voter. A voter of the result holds
    the categories of all its copies, so it knows every class even if no partition does.

    `estimator` gives the parameters, and is not changed. Its voters cannot be batch methods or
    polytope models, and it cannot have `max_categories` or a `horizon`.
    """
    model: VotingARTMAP = clone(VotingARTMAP() if estimator is None else estimator)
    _check_mergeable(model)
    parts = paired_partitions(X, y)
    if model.estimators is None and model.pooling != "mean":
        _fit_bounded(model, parts)
        return model
    _fit_sample(model, gathered(model, parts, SUBSAMPLE_ROWS))
    start = delayed(model._frozen(), traverse=False)
    tasks = (delayed(_fit)(start, part, number) for number, part in enumerate(parts))
    first, *others = (part._state().core for part in compute(*tasks) if part is not None)
    model._fitted = Fitted(first.merged(others))
    return model


def predict(model: ARTEstimator, X: Any, keep: Sequence[Hashable] | None = None) -> Any:
    """`model.predict` on each partition of `X`, lazily.

    An array gives an array. A DataFrame gives a Series with its index or, for several outputs, a
    DataFrame. `keep` names columns of `X` to return beside the predictions, such as a key.
    """
    example = model._predict(model._current(), Table(np.full((1, model.n_features_in_), np.nan)), 1)
    names: list[Any] = ["prediction"]
    if example.ndim == 2:
        names = model._current().output_names or list(range(example.shape[1]))
    return _map_partitions(model, _Answer("predict", example[:0], names), X, keep)


def predict_proba(model: Classifier, X: Any, keep: Sequence[Hashable] | None = None) -> Any:
    """`model.predict_proba` in the same way. A DataFrame has a column for each class."""
    classes = model.classes_.tolist()
    answer = _Answer("predict_proba", np.empty((0, len(classes))), classes)
    return _map_partitions(model, answer, X, keep)


def _check_mergeable(model: Any) -> None:
    if not isinstance(model, VotingARTMAP):
        raise ValueError(f"estimator must be a VotingARTMAP, got {model!r}")
    # These would not fit a made-up width, and have no bearing on merging.
    by_feature = dict.fromkeys(["bounds", "feature_weights", "categorical_features"], "auto")
    params = clone(model).set_params(**by_feature)._params_json()
    Model(model._kind, params, '{"count": 1}', '{"classes": {"labels": []}}', 0).check_mergeable()


def _fit_sample(model: ARTEstimator, sample: Subsample) -> None:
    empty = model._untrained(sample.table, sample.names, sample.targets)
    model._fit_from(empty, sample.table, sample.targets)


def _fit_bounded(model: ARTEstimator, parts: list[Any]) -> None:
    """Fit a model whose size does not grow with the rows."""
    sample = gathered(model, parts, _FITTED_ROWS)
    _fit_sample(model, sample)
    core = model._state().core
    if sample.n_rows == sample.table.n_rows:
        return
    if core.has_additive_part:
        model._fitted = Fitted(trained_on_all(model, parts, sample.n_rows))
    else:
        model._fitted = Fitted(core.standing_for(sample.n_rows, None, 0))


def _fit(start: VotingARTMAP, part: Pair, number: int) -> VotingARTMAP | None:
    """A copy of `start` whose categories are those of this partition alone."""
    X, y = part
    if not len(X):
        return None
    fitted, table = start._read_rows(X)
    copy: VotingARTMAP = clone(start).set_params(verbose=False)
    return copy._fit_from(fitted, table, start._targets(y, None, None), number)


class _Answer:
    """A method of the model, its result for no rows, and the names of that result's columns."""

    def __init__(self, method: str, empty: Any, names: list[Any]) -> None:
        self.method, self.empty, self.names = method, empty, names

    def as_array(self, X: Any, model: ARTEstimator) -> Any:
        return getattr(model, self.method)(X) if len(X) else self.empty

    def as_frame(self, X: Any, model: ARTEstimator, keep: list[Hashable]) -> Any:
        features = model._state().feature_names or []
        rows = X.drop(columns=[name for name in keep if name not in features])
        answers = pd.DataFrame(self.as_array(rows, model), index=X.index, columns=self.names)
        if keep:
            return pd.concat([X[keep], answers], axis=1)
        return answers if self.empty.ndim == 2 else answers.iloc[:, 0]


def _map_partitions(
    model: ARTEstimator, answer: _Answer, X: Any, keep: Sequence[Hashable] | None
) -> Any:
    # One frozen copy in the graph: later learning must not change a lazy result.
    frozen = model._frozen()
    shared, parts = delayed(frozen, traverse=False), partitions(X, "X")
    kept: list[Hashable] = [keep] if isinstance(keep, str) else list(keep or ())
    if missing := [name for name in kept if name not in getattr(X, "columns", ())]:
        raise ValueError(f"keep must name columns of X, and {missing[0]!r} is none")
    if clashing := [name for name in kept if name in answer.names]:
        raise ValueError(f"keep names {clashing[0]!r}, as does a column of the result; rename it")
    if isinstance(X, dask.array.Array):
        empty, task = answer.empty, delayed(answer.as_array)
        blocks = [
            dask.array.from_delayed(task(part, shared), (rows, *empty.shape[1:]), meta=empty)
            for part, rows in zip(parts, row_counts(X), strict=True)
        ]
        return dask.array.concatenate(blocks, allow_unknown_chunksizes=True)
    if not kept and is_shuffled(parts[0]):
        X = X.map_partitions(check_identifying, X.known_divisions, meta=X._meta)
    meta = answer.as_frame(X._meta, frozen, kept)
    return X.map_partitions(answer.as_frame, shared, kept, meta=meta)
