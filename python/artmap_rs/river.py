"""Estimators as river's own, for its pipelines and evaluation. It needs the extra `river`.

They follow river's conventions: an empty model predicts `None`, an absent key is a missing value,
and a new key is a new feature. From 100 features on, a key must come a second time to be one.

>>> from artmap_rs import DriftARTMAP
>>> model = as_river(DriftARTMAP())
>>> model.learn_one({"celsius": 21}, "normal")
>>> model.learn_one({"celsius": 85, "rpm": 300}, "jammed")
>>> model.predict_one({"celsius": 80})
'jammed'
"""

from collections.abc import Hashable, Iterator
from typing import Any
from zlib import crc32

from river import base
from sklearn.base import clone, is_classifier, is_regressor

from ._estimators.additive import AdditiveARTMAPRegressor
from ._estimators.drift import DriftARTMAP
from ._estimators.graph import GraphART
from ._estimators.novelty import NoveltyART
from ._input.open_row import OpenRow
from ._online import Online

try:
    from river.base import AnomalyDetector as _RiverDetector
except ImportError:
    # Before river 0.27, which needs Python 3.11.
    from river.anomaly.base import AnomalyDetector as _RiverDetector  # type: ignore

__all__ = [
    "AnomalyDetector",
    "Classifier",
    "Clusterer",
    "Regressor",
    "as_anomaly_detector",
    "as_river",
]

Features = dict[Hashable, Any]

#: From so many features on, a key that has come only once costs no column.
_MANY_FEATURES = 100
#: How many such keys are remembered.
_MOST_WAITING = 10_000
#: A detector scores rows once it has learned so many.
_WARM_UP_ROWS = 64


class _Adapter(base.Estimator):
    """`estimator` learns."""

    _example: type[Online]

    def __init__(self, model: Online) -> None:
        if not (isinstance(model, Online) and hasattr(model, "learn_one")):
            raise TypeError(
                f"model must be an artmap_rs estimator that has learn_one, got {model!r}"
            )
        self.estimator = clone(model)
        self._empty = clone(model)
        #: Checksums of the keys that have come once, oldest first.
        self._waiting: dict[int, None] = {}

    @property
    def model(self) -> Online:
        """An empty model with the parameters now in use, since river clones by copying it."""
        empty: Online = self._empty.set_params(**self.estimator.get_params(deep=False))
        return empty

    @classmethod
    def _unit_test_params(cls) -> Iterator[dict[str, Any]]:
        yield {"model": cls._example()}

    @property
    def _is_empty(self) -> bool:
        return not self.estimator.__sklearn_is_fitted__()

    def _learn(self, x: Features, y: Any, w: float = 1.0) -> None:
        # Only the additive models take weights, and the others refuse any but 1.
        weight = None if w == 1 else w
        estimator, row = self.estimator, OpenRow(x)
        with estimator._write_lock():
            if not self._is_empty:
                estimator._learn_one(row, y, self._admitted(row), weight)
            elif x:
                estimator._learn_one(row.as_first(estimator), y, None, weight)

    def _admitted(self, row: OpenRow) -> list[str]:
        """The new keys of a row that are to become features."""
        fitted = self.estimator._state()
        names = row.new_names(fitted)
        if fitted.n_features < _MANY_FEATURES or fitted.feature_names is None:
            return names
        checksums = {name: crc32(name.encode(errors="replace")) for name in names}
        admitted = [name for name in names if checksums[name] in self._waiting]
        self._waiting.update(dict.fromkeys(checksums.values()))
        while len(self._waiting) > _MOST_WAITING:
            del self._waiting[next(iter(self._waiting))]
        return admitted


class Classifier(_Adapter, base.Classifier):
    """A classifier of artmap_rs as one of river."""

    _example = DriftARTMAP

    @property
    def _multiclass(self) -> bool:
        return True

    def learn_one(self, x: Features, y: Any, w: float = 1.0) -> None:
        self._learn(x, y, w)

    def predict_one(self, x: Features, **kwargs: Any) -> Any:
        return None if self._is_empty else self.estimator.predict_one(OpenRow(x))

    def predict_proba_one(self, x: Features, **kwargs: Any) -> dict[Any, float]:
        return {} if self._is_empty else self.estimator.predict_proba_one(OpenRow(x))


class Regressor(_Adapter, base.Regressor):
    """A regressor of artmap_rs as one of river. While it is empty it predicts 0, as river's do."""

    _example = AdditiveARTMAPRegressor

    def learn_one(self, x: Features, y: Any, w: float = 1.0) -> None:
        self._learn(x, y, w)

    def predict_one(self, x: Features) -> Any:
        return 0.0 if self._is_empty else self.estimator.predict_one(OpenRow(x))


class Clusterer(_Adapter, base.Clusterer):
    """A clusterer of artmap_rs as one of river."""

    _example = GraphART

    def learn_one(self, x: Features) -> None:
        self._learn(x, None)

    def predict_one(self, x: Features) -> Any:
        return None if self._is_empty else self.estimator.predict_one(OpenRow(x))


class AnomalyDetector(_Adapter, _RiverDetector):
    """An anomaly detector of river, whose score is minus the estimator's familiarity.

    As river's own do, it scores 0 until it has learned enough rows, so that a filter lets them in.
    """

    _example = NoveltyART

    def learn_one(self, x: Features) -> None:
        # A classifier needs a label, so it takes its own word for it.
        has_classes = is_classifier(self.estimator) and not self._is_empty
        self._learn(x, self.estimator.predict_one(OpenRow(x)) if has_classes else 0)

    def score_one(self, x: Features) -> float:
        if self._is_empty or self.estimator.n_samples_seen_ < _WARM_UP_ROWS:
            return 0.0
        return -float(self.estimator.score_one(OpenRow(x)))


def as_river(model: Online) -> Any:
    """The river estimator of the same task, through which `model` itself learns."""
    if isinstance(model, NoveltyART):
        return as_anomaly_detector(model)
    kind = Classifier if is_classifier(model) else Regressor if is_regressor(model) else Clusterer
    return _wrapping(kind, model)


def as_anomaly_detector(model: Online) -> AnomalyDetector:
    """A river `AnomalyDetector` through which `model` itself learns. Strange rows score high."""
    if is_regressor(model):
        raise TypeError("a regressor cannot learn without targets; use a clusterer or a classifier")
    detector: AnomalyDetector = _wrapping(AnomalyDetector, model)
    return detector


def _wrapping(kind: type[_Adapter], model: Online) -> Any:
    adapter = kind(model)
    adapter.estimator = model
    return adapter
