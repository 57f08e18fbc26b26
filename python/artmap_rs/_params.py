"""Parameters as JSON, for the core and the model file, and the few that only Python uses."""

import json
import math
from typing import Any

import numpy as np
from joblib import cpu_count
from joblib.parallel import get_active_backend
from sklearn.utils import check_random_state

from ._inputs import unmasked

#: These say how a call runs, and are no part of what was learned.
RUN_TIME = frozenset({"n_jobs", "random_state", "shuffle", "verbose"})

#: These may change in mid-stream, because the learned categories keep their meaning.
ADJUSTABLE = frozenset(
    {
        "alpha",
        "class_contrast",
        "contrast",
        "decision_criterion",
        "epsilon",
        "learning_rate",
        "match_tracking",
        "max_iter",
        "min_class_probability",
        "min_support",
        "n_active",
        "smoothing",
        "target_vigilance",
        "vigilance",
    }
)


def encode(value: Any) -> Any:
    """A value as JSON. What JSON lacks becomes text, which the core then refuses by name."""
    if value is None or isinstance(value, str) or (isinstance(value, int) and abs(value) < 2**64):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    if isinstance(value, np.random.RandomState):
        # As text, because JSON readers round the 128-bit integers of some generators.
        return {
            "random_state": json.dumps(value.get_state(legacy=False), default=np.ndarray.tolist)
        }
    if hasattr(value, "_encoded_params") and not isinstance(value, type):
        return {"kind": value._kind, "params": value._encoded_params()}
    if hasattr(value, "__array__") and np.asarray(value).dtype.kind in "fiub":
        array = np.asarray(unmasked(value))
        return encode((array.astype(float) if array.dtype.kind == "f" else array).tolist())
    return repr(value)


def are_immutable(names: tuple[str, ...], values: tuple[Any, ...]) -> bool:
    """Whether the parameters that matter to what is learned can change only by being replaced."""

    def is_immutable(value: Any) -> bool:
        if isinstance(value, tuple):
            return all(map(is_immutable, value))
        return value is None or isinstance(value, str | int | float | np.generic)

    pairs = zip(names, values, strict=True)
    return all(name in RUN_TIME or is_immutable(value) for name, value in pairs)


def count_threads(n_jobs: int | None) -> int:
    """joblib's meaning of `n_jobs`, without its bans on nested processes, since we start none."""
    count = int(n_jobs or get_active_backend()[1] or 1)
    return count if count > 0 else max(int(cpu_count()) + 1 + count, 1)


def is_integer(value: Any) -> bool:
    return isinstance(value, (int, np.integer)) and not isinstance(value, bool)


def check_run_time(shuffle: Any, random_state: Any, n_jobs: Any, verbose: Any) -> None:
    if not isinstance(shuffle, (bool, np.bool_)):
        raise ValueError(f"shuffle must be True or False, got {shuffle!r}")
    if not isinstance(verbose, (int, np.integer, np.bool_)):
        raise ValueError(f"verbose must be True or False, got {verbose!r}")
    if n_jobs is not None and not (is_integer(n_jobs) and 0 < abs(n_jobs) < 2**31):
        raise ValueError(f"n_jobs must be None or an integer other than 0, got {n_jobs!r}")
    is_seed = is_integer(random_state) and 0 <= random_state < 2**32
    if not (is_seed or random_state is None or isinstance(random_state, np.random.RandomState)):
        raise ValueError(
            "random_state must be None, an integer from 0 to 2**32 - 1 or a RandomState, "
            f"got {random_state!r}"
        )


def check_bounds_form(bounds: Any) -> None:
    """With two features, scipy's list of ranges would pass for (low, high)."""
    if isinstance(bounds, list) and any(isinstance(item, tuple) for item in bounds):
        raise ValueError(f"bounds must be (lows, highs), not a list of ranges; got {bounds!r}")


def generator(random_state: Any) -> np.random.RandomState:
    """numpy never changes this generator's stream, so a seed keeps giving the same model."""
    state: np.random.RandomState = check_random_state(random_state)
    return state
