"""From the tables and rows that users hold to float64 arrays in C order.

The core checks that the values are finite, since it reads them anyway.
"""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from ._types import Floats, Row

Names = list[str] | None

_NUMERIC_KINDS = "fiub"


def first_table(estimator: BaseEstimator, X: Any) -> tuple[Floats, Names]:
    """The first rows that a model sees, and their feature names."""
    if _is_plain(X):
        return as_floats(X), None
    # scikit-learn records the names on what it is given, and a failed fit must change nothing.
    recorder = BaseEstimator()
    table = _validate(recorder, X, reset=True, estimator=estimator)
    names = getattr(recorder, "feature_names_in_", None)
    return table, None if names is None else names.tolist()


def later_table(estimator: BaseEstimator, X: Any, n_features: int, names: Names) -> Floats:
    """Rows that must have the columns of the first."""
    if names is None and _is_plain(X) and X.shape[1] == n_features:
        return as_floats(X)
    return _validate(estimator, X, reset=False)


def first_row(x: Row) -> tuple[Floats, Names]:
    """A stream's first row as a table, and its feature names."""
    keys = list(x.keys()) if hasattr(x, "keys") else []
    names = keys if keys and all(isinstance(key, str) for key in keys) else None
    return later_row(x, names), names


def later_row(x: Any, names: Names) -> Floats:
    """One row as a table. A mapping or a pandas Series is read by name."""
    if isinstance(x, Mapping) or (names is not None and hasattr(x, "keys")):
        x = _in_order(x, names)
    row = np.asarray(_unmasked(x))
    if row.ndim != 1 or not row.size:
        raise ValueError(
            f"x must be one row, as a 1-D sequence or a mapping by feature name; "
            f"got shape {row.shape}"
        )
    if row.dtype.kind not in _NUMERIC_KINDS:
        for column, value in enumerate(x):
            _check_number(
                value, "x", names[column] if names and len(names) == len(x) else column, 0
            )
    return as_floats(row[np.newaxis])


def as_floats(array: Any) -> Floats:
    """The array itself if the core can read it, and otherwise a copy that it can."""
    floats = np.ascontiguousarray(array, dtype=np.float64)
    return floats if floats.flags.aligned else floats.copy()


def numbers_only(table: Any, name: str) -> Any:
    """The table, once it is known to hold no text, dates or other things than numbers."""
    for column, values in _columns(table):
        if values.dtype.kind not in _NUMERIC_KINDS + "c":
            for row, value in enumerate(values.flat):
                _check_number(value, name, column, row)
    return _unmasked(table)


def _is_plain(X: Any) -> bool:
    return type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype.kind in _NUMERIC_KINDS


def _validate(recorder: BaseEstimator, X: Any, **options: Any) -> Floats:
    X = numbers_only(X, "X")
    options.update(dtype=np.float64, order="C", ensure_all_finite=False)
    return as_floats(validate_data(recorder, X, **options))


def _unmasked(values: Any) -> Any:
    """numpy would otherwise read whatever lies under the mask."""
    return values.astype(float).filled(np.nan) if np.ma.is_masked(values) else values


def _columns(table: Any) -> Iterator[tuple[Any, Any]]:
    if hasattr(table, "columns") and hasattr(table, "dtypes"):
        yield from ((name, np.asarray(table[name])) for name in table.columns)
        return
    array = np.asarray(table)
    if array.ndim in (1, 2) and array.size and array.dtype.kind not in _NUMERIC_KINDS:
        # One string in a list would turn its numbers into strings too.
        cells = np.asarray(table, dtype=object) if isinstance(table, list | tuple) else array
        yield from enumerate(cells.reshape(len(cells), -1).T)


def _check_number(value: Any, table: str, column: Any, row: int) -> None:
    if isinstance(value, Real | Decimal | np.bool_) and not isinstance(value, np.timedelta64):
        return
    shown = repr(str(value) if isinstance(value, np.generic) else value)
    place = f"column {column!r} of {table} has {shown} in row {row}"
    if value is None or str(value) == "<NA>":
        raise ValueError(f"{place}, a missing value (NaN); impute or drop it first")
    if isinstance(value, str | bytes | np.datetime64 | np.timedelta64):
        raise ValueError(f"{place}, which is not a number; encode or convert the column first")
    # scikit-learn's checks look for the last words, which are those of float().
    raise TypeError(
        f"{place}; convert it first, as float()'s argument must be a string or a real number"
    )


def _in_order(x: Any, names: Names) -> list[Any]:
    expected = range(len(x)) if names is None else names
    if len(x) == len(expected) and all(key in x for key in expected):
        return [x[key] for key in expected]
    if names is None:
        raise ValueError(
            "x is a mapping, but the model has no feature names; "
            "pass a sequence, or begin with a DataFrame or a mapping whose keys are strings"
        )
    keys = list(x.keys())
    raise ValueError(
        f"x must have the model's features: missing {[key for key in names if key not in keys]}, "
        f"unknown {[key for key in keys if key not in names]}"
    )
