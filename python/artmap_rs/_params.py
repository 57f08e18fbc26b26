"""Parameters as JSON, for the core to check and keep."""

import json
import math
from collections.abc import Mapping
from enum import Enum
from typing import Any

import numpy as np

from ._arguments import is_integer
from ._input.reading import names_of, unmasked

#: These say how a call runs, and are no part of what was learned.
RUN_TIME = frozenset({"n_jobs", "random_state", "shuffle", "verbose"})


def encode(value: Any) -> Any:
    """A value as JSON. What JSON lacks becomes text, which the core then refuses by name."""
    if isinstance(value, Enum):
        return encode(value.value)
    if value is None or isinstance(value, str) or (isinstance(value, int) and abs(value) < 2**64):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    if isinstance(value, np.random.RandomState):
        # As text, because JSON readers round the 128-bit integers of some generators.
        return {"numpy_state": json.dumps(value.get_state(legacy=False), default=np.ndarray.tolist)}
    if isinstance(value, Mapping):
        # As pairs, because the keys of JSON can only be text.
        return {"items": [[encode(key), encode(item)] for key, item in value.items()]}
    if hasattr(value, "__array__") and np.asarray(value).dtype.kind in "fiubUO":
        array = np.asarray(unmasked(value))
        if array.dtype.kind == "O" and not array.ndim:
            return repr(value)
        return encode((array.astype(float) if array.dtype.kind == "f" else array).tolist())
    return repr(value)


def encode_named(name: str, value: Any) -> Any:
    """`encode`, with what is particular to the parameter of this name."""
    if name == "bounds":
        _check_bounds_form(value)
    if name == "verbose" and is_integer(value):
        return bool(value)
    # A pandas Series may be read by its index.
    is_keyed = name == "class_weight" or (name == "feature_weights" and names_of(value))
    return encode(dict(value) if is_keyed and hasattr(value, "keys") else value)


def decode(name: str, value: Any) -> Any:
    """What `encode` was given, or its equal."""
    if name in ("bounds", "horizons", "vigilances") and isinstance(value, list):
        return tuple(value)
    if name in ("class_weight", "feature_weights") and isinstance(value, dict):
        return dict(value["items"])
    if name == "random_state" and isinstance(value, dict):
        state = json.loads(value["numpy_state"])
        kinds = {kind.__name__: kind for kind in np.random.BitGenerator.__subclasses__()}
        restored = np.random.RandomState(kinds[state["bit_generator"]]())
        restored.set_state(state)
        return restored
    return value


def is_immutable(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(is_immutable, value))
    return value is None or isinstance(value, str | int | float | np.generic)


def _check_bounds_form(bounds: Any) -> None:
    """With two features, scipy's list of ranges would pass for (low, high)."""
    if isinstance(bounds, list) and any(isinstance(item, tuple) for item in bounds):
        raise ValueError(f"bounds must be (lows, highs), not a list of ranges; got {bounds!r}")
