"""The few arguments that Python itself checks or acts on."""

from typing import Any

import numpy as np
from joblib import cpu_count
from joblib.parallel import get_active_backend
from sklearn.utils import check_random_state


def count_threads(n_jobs: int | None) -> int:
    """joblib's meaning of `n_jobs`, without its bans on nested processes, since we start none."""
    count = int(n_jobs or get_active_backend()[1] or 1)
    return count if count > 0 else max(int(cpu_count()) + 1 + count, 1)


def is_integer(value: Any) -> bool:
    return isinstance(value, (int, np.integer)) and not isinstance(value, bool)


def check_limit(name: str, limit: Any) -> None:
    if not (limit is None or (is_integer(limit) and limit >= 0)):
        raise ValueError(f"{name} must be None or an integer of at least 0, got {limit!r}")


def generator(random_state: Any) -> np.random.RandomState:
    """numpy never changes this generator's stream, so a seed keeps giving the same model."""
    state: np.random.RandomState = check_random_state(random_state)
    return state
