"""The estimators by the names that the core and the model files know them by."""

from typing import Any

import numpy as np

KINDS: dict[str, Any] = {}


def build(kind: str, params: dict[str, Any]) -> Any:
    """An unfitted estimator, from its encoded parameters."""
    return KINDS[kind](**{name: decode(name, value) for name, value in params.items()})


def decode(name: str, value: Any) -> Any:
    if name == "bounds" and isinstance(value, list):
        return tuple(value)
    if name == "estimators" and value is not None:
        return [build(voter["kind"], voter["params"]) for voter in value]
    if name == "random_state" and isinstance(value, dict):
        state = np.random.RandomState()
        state.set_state(tuple(value["random_state"]))
        return state
    return value
