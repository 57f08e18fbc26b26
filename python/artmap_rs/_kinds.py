"""The estimators by the names that the core and the model files know them by."""

import json
import re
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
        return _generator(value["random_state"])
    return value


def _generator(saved: Any) -> np.random.RandomState:
    if isinstance(saved, str):
        # Release 0.1.0 wrote the `repr` of this dict.
        saved = json.loads(re.sub(r"array\(|,\s*dtype=\w+\)", "", saved).replace("'", '"'))
    name = saved["bit_generator"] if isinstance(saved, dict) else "MT19937"
    kinds = {kind.__name__: kind for kind in np.random.BitGenerator.__subclasses__()}
    generator = np.random.RandomState(kinds[name]())
    generator.set_state(saved if isinstance(saved, dict) else tuple(saved))
    return generator
