"""Opening a saved model."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from ._base import KINDS, ARTEstimator
from ._fitted import Fitted


def load(path: str | os.PathLike[str]) -> Any:
    """Open a file that an estimator's `save` wrote, and return that estimator.

    No code in the file is run. A damaged file, or one from a newer version, is a `ValueError`.
    """
    fitted = Fitted.from_bytes(Path(path).read_bytes())
    try:
        return restore(fitted)
    except (KeyError, IndexError, TypeError, AttributeError) as error:
        raise ValueError(
            f"not a usable artmap_rs model file: bad parameters ({error!r})"
        ) from error


def restore(fitted: Fitted) -> ARTEstimator:
    """The estimator that has this state."""
    estimator = _build(fitted.core.kind, fitted.params)
    estimator._fitted = fitted
    return estimator


def _build(kind: str, params: dict[str, Any]) -> ARTEstimator:
    return KINDS[kind](**{name: _decode(name, value) for name, value in params.items()})


def _decode(name: str, value: Any) -> Any:
    if name == "bounds" and isinstance(value, list):
        return tuple(value)
    if name == "estimators" and value is not None:
        return [_build(voter["kind"], voter["params"]) for voter in value]
    if name == "random_state" and isinstance(value, dict):
        state = np.random.RandomState()
        state.set_state(tuple(value["random_state"]))
        return state
    return value
