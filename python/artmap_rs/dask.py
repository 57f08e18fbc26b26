"""Fitting and predicting on Dask arrays and DataFrames. Needs the extra `dask`."""

from collections.abc import Hashable, Sequence
from typing import Any

import dask.array
import numpy as np
import pandas as pd
from dask.base import compute
from dask.delayed import delayed
from sklearn.base import clone

from . import _arguments
from ._base import ARTEstimator
from ._classifier import Classifier
from ._core import Model
from ._dask.partitions import (
    Pair,
    check_identifying,
    is_shuffled,
    paired_partitions,
    partitions,
    row_counts,
)
from ._dask.subsample import Subsample
from ._estimators.voting import VotingARTMAP
from ._fitted import Fitted
from ._input.table import Table

__all__ = ["fit_voting", "predict", "predict_proba"]

#: How many samples one task joins.
_FAN_IN = 8


def fit_voting(X: Any, y: Any, estimator: VotingARTMAP | None = None) -> VotingARTMAP:
    """Fit a `VotingARTMAP` on the partitions of `X` and `y`, gathering only a sample.

    `y` is best the name of the column of `X` that has the labels. It may also be a collection of
    its own, if its rows can be shown to be in the order of `X`'s.

    One pass finds the classes, and draws about 4,000 rows from which the scales, levels, weights
    and pooling are learned. In a second, each partition trains its own copy of every voter.
    A voter of the result holds the categories of all its copies, so it
    knows every class even if no partition does.

    `estimator` gives the parameters, and is not changed. Its voters cannot be batch methods or
    polytope models, and it cannot have `max_categories` or a `horizon`.
    """
    model: VotingARTMAP = clone(VotingARTMAP() if estimator is None else estimator)
    _check_mergeable(model)
    parts = paired_partitions(X, y)
    seeds = _arguments.generator(model.random_state).randint(2**31 - 1, size=len(parts)).tolist()
    worker = clone(model).set_params(verbose=False)
    samples = [
        delayed(_subsample)(worker, part, seed) for part, seed in zip(parts, seeds, strict=True)
    ]
    while len(samples) > 1:
        groups = (samples[start : start + _FAN_IN] for start in range(0, len(samples), _FAN_IN))
        samples = [delayed(Subsample.joined)(*group) for group in groups]
    (sample,) = compute(*samples)
    if sample is None:
        raise ValueError("X has no rows")
    targets = model._targets(sample.labels, sample.classes, None)
    model._fit_from(model._untrained(sample.table, sample.names, targets), sample.table, targets)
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


def _subsample(model: VotingARTMAP, part: Pair, seed: int) -> Subsample | None:
    X, y = part
    return Subsample.of(model, X, y, seed) if len(X) else None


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
