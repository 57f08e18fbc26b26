"""Opening a saved model."""

import os
from pathlib import Path
from typing import Any

from ._base import ARTEstimator
from ._fitted import Fitted
from ._kinds import build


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
    estimator: ARTEstimator = build(fitted.core.kind, fitted.params)
    estimator._fitted = fitted
    return estimator
