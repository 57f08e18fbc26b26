"""Opening a saved model."""

import os
from pathlib import Path
from typing import Any

from ._core import Model
from ._estimators.definition import ESTIMATORS
from ._fitted import Fitted


def load(path: str | os.PathLike[str]) -> Any:
    """Open a file that an estimator's `save` or the Rust crate wrote, and return that estimator.

    No code in the file is run. A damaged file, or one from a newer version, is a `ValueError`.
    """
    fitted = Fitted(Model.from_bytes(Path(path).read_bytes()))
    kind = ESTIMATORS[fitted.core.kind]
    try:
        return (
            kind._from_state(fitted) if fitted.core.rows_seen else kind._from_params(fitted.params)
        )
    except (KeyError, IndexError, TypeError, OverflowError) as error:
        raise ValueError(
            f"not a usable artmap_rs model file: bad random_state ({error!r})"
        ) from error
