"""Fitting and predicting on Dask arrays and DataFrames. Needs the extra `dask`."""

from functools import partial
from typing import Any

import dask.array
import numpy as np
from dask.base import compute, is_dask_collection
from dask.core import get_dependencies
from dask.delayed import delayed
from sklearn.base import clone

from . import _arguments
from ._base import ARTEstimator
from ._classifier import Classifier
from ._core import Model
from ._estimators.voting import VotingARTMAP
from ._fitted import Fitted
from ._survey import Survey
from ._table import Table

__all__ = ["fit_voting", "predict", "predict_proba"]

#: How many surveys one task joins.
_FAN_IN = 8


def fit_voting(X: Any, y: Any, estimator: VotingARTMAP | None = None) -> VotingARTMAP:
    """Fit a `VotingARTMAP` on the partitions of `X` and `y`, gathering only a sample.

    One pass finds the classes, and draws about 4,000 rows from which the scales, levels, weights
    and pooling are learned. In a second, each partition trains its own copy of every voter.
    A voter of the result holds the categories of all its copies, so it
    knows every class even if no partition does.

    `estimator` gives the parameters, and is not changed. Its voters cannot be batch methods or
    polytope models, and it cannot have `max_categories` or a `horizon`.
    """
    model: VotingARTMAP = clone(VotingARTMAP() if estimator is None else estimator)
    _check_mergeable(model)
    parts = _paired_partitions(X, y)
    seeds = _arguments.generator(model.random_state).randint(2**31 - 1, size=len(parts)).tolist()
    worker = clone(model).set_params(verbose=False)
    surveys = [
        delayed(_survey)(worker, *part, seed) for part, seed in zip(parts, seeds, strict=True)
    ]
    while len(surveys) > 1:
        groups = (surveys[start : start + _FAN_IN] for start in range(0, len(surveys), _FAN_IN))
        surveys = [delayed(Survey.joined)(*group) for group in groups]
    (survey,) = compute(*surveys)
    if survey is None:
        raise ValueError("X has no rows")
    targets = model._targets(survey.labels, survey.classes, None)
    model._fit_from(model._untrained(survey.table, survey.names, targets), survey.table, targets)
    start = delayed(model._frozen(), traverse=False)
    tasks = (delayed(_fit)(start, *part, seed) for part, seed in zip(parts, seeds, strict=True))
    first, *others = (part._state().core for part in compute(*tasks) if part is not None)
    model._fitted = Fitted(first.merged(others), targets.classes)
    return model


def predict(model: ARTEstimator, X: Any) -> Any:
    """`model.predict` on each partition of `X`, as a lazy Dask array."""
    example = model._predict(model._current(), Table(np.full((1, model.n_features_in_), np.nan)), 1)
    return _map_partitions(model, "predict", X, example[:0])


def predict_proba(model: Classifier, X: Any) -> Any:
    """`model.predict_proba` on each partition of `X`, as a lazy Dask array."""
    return _map_partitions(model, "predict_proba", X, np.empty((0, len(model.classes_))))


def _check_mergeable(model: Any) -> None:
    if not isinstance(model, VotingARTMAP):
        raise ValueError(f"estimator must be a VotingARTMAP, got {model!r}")
    # These would not fit a made-up width, and have no bearing on merging.
    by_feature = dict.fromkeys(["bounds", "feature_weights", "categorical_features"], "auto")
    params = clone(model).set_params(**by_feature)._params_json()
    Model(model._kind, params, '{"count": 1}', '{"classes": {"labels": []}}', 0).check_mergeable()


def _partitions(collection: Any, name: str) -> list[Any]:
    if not is_dask_collection(collection):
        raise ValueError(
            f"{name} must be a Dask array, DataFrame or Series, got {type(collection)}"
        )
    if isinstance(collection, dask.array.Array):
        collection = collection.rechunk(dict.fromkeys(range(1, collection.ndim), -1))
    # Optimised apart, X and y would each get a shuffle and a partitioning of their own.
    partitions = collection.to_delayed(optimize_graph=False)
    return list(partitions.ravel() if isinstance(partitions, np.ndarray) else partitions)


def _row_counts(collection: Any) -> tuple[float, ...]:
    if isinstance(collection, dask.array.Array):
        return tuple(collection.chunks[0])
    return (np.nan,) * int(collection.npartitions)


def _paired_partitions(X: Any, y: Any) -> list[tuple[Any, Any]]:
    rows, labels = _partitions(X, "X"), _partitions(y, "y")
    if sum(_row_counts(X)) == sum(_row_counts(y)):
        labels = _partitions(y.rechunk({0: _row_counts(X)}), "y")
    if len(rows) != len(labels):
        raise ValueError(f"X has {len(rows)} partitions and y has {len(labels)}; split them alike")
    if _shuffles(rows[0]) != _shuffles(labels[0]):
        raise ValueError(
            "X and y come out of separate shuffles, so their rows may be in different orders; "
            "pass columns of one DataFrame, or persist it before making arrays of it"
        )
    return list(zip(rows, labels, strict=True))


def _shuffles(partition: Any) -> set[Any]:
    """The tasks whose rows come in no fixed order. Dask has them wait for one named barrier."""
    graph = dict(partition.dask)
    barriers = {key for key in graph if "barrier" in str(key)}
    waiting = (key for key in graph if barriers and barriers & get_dependencies(graph, key))
    return {key for key in waiting if "rechunk" not in str(key)}


def _check_paired(X: Any, y: Any) -> None:
    if len(X) != len(y):
        raise ValueError(f"a partition has {len(X)} rows of X and {len(y)} of y; split them alike")
    if not (hasattr(X, "index") and hasattr(y, "index")) or X.index.equals(y.index):
        return
    # Indexes that merely count rows say nothing of their order.
    if not all(i.dtype.kind in "iu" and (np.diff(i) == 1).all() for i in (X.index, y.index)):
        raise ValueError(
            "X and y have different indexes, so their rows may be in different orders; "
            "pass columns of one DataFrame"
        )


def _survey(model: VotingARTMAP, X: Any, y: Any, seed: int) -> Survey | None:
    _check_paired(X, y)
    return Survey.of(model, X, y, seed) if len(X) else None


def _fit(start: VotingARTMAP, X: Any, y: Any, seed: int) -> VotingARTMAP | None:
    """A copy of `start` whose categories are those of this partition alone."""
    if not len(X):
        return None
    (fitted, table), copy = start._question(X), clone(start)
    copy.set_params(random_state=seed, verbose=False)
    fitted_copy: VotingARTMAP = copy._fit_from(fitted, table, start._targets(y, None, None))
    return fitted_copy


def _answer(model: ARTEstimator, X: Any, method: str, empty: Any) -> Any:
    return getattr(model, method)(X) if len(X) else empty


def _map_partitions(model: ARTEstimator, method: str, X: Any, empty: Any) -> Any:
    # One frozen copy in the graph: later learning must not change a lazy result.
    shared = delayed(model._frozen(), traverse=False)
    answer = delayed(partial(_answer, method=method, empty=empty))
    blocks = [
        dask.array.from_delayed(answer(shared, part), (rows, *empty.shape[1:]), meta=empty)
        for part, rows in zip(_partitions(X, "X"), _row_counts(X), strict=True)
    ]
    return dask.array.concatenate(blocks, allow_unknown_chunksizes=True)
