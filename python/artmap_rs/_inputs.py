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

from ._types import Floats

Names = list[str] | None

_NUMERIC_KINDS = "fiub"


def first_table(estimator: BaseEstimator, X: Any) -> tuple[Floats, Names]:
    """The first rows that a model sees, and their feature names."""
    if _is_plain(X):
        return as_floats(X), None
    # scikit-learn records the names on what it is given, and a failed fit must change nothing.
    return _validate(BaseEstimator(), X, reset=True, estimator=estimator), _column_names(X)


def later_table(estimator: BaseEstimator, X: Any, n_features: int, names: Names) -> Floats:
    """Rows that must have the columns of the first."""
    if names is None and _is_plain(X) and X.shape[1] == n_features:
        return as_floats(X)
    # Older versions of scikit-learn do not see the names of a polars frame.
    given = _column_names(X)
    if names and given == names:
        return first_table(estimator, X)[0]
    table = _validate(estimator, X, reset=False)
    if names and given:
        raise ValueError(f"X must have the columns {names}, in the same order; got {given}")
    return table


def names_of(data: Any) -> Names:
    """The names of a frame's columns or of a row's fields, if they are all strings."""
    data = _fields_as_keys(data)
    # A Series would answer `.columns` with the value of a feature of that name.
    keys = list(data.keys() if hasattr(data, "keys") else getattr(data, "columns", ()))
    return keys if keys and all(isinstance(key, str) for key in keys) else None


def later_row(x: Any, names: Names, name: str = "x") -> Floats:
    """One row as a table. A mapping, a pandas Series or a named tuple is read by name."""
    if not isinstance(x, np.ndarray) and getattr(x, "ndim", 1) == 1:
        keyed = x if names is None else _fields_as_keys(x)
        if isinstance(keyed, Mapping) or (names is not None and hasattr(keyed, "keys")):
            x = _in_order(keyed, names, name)
    row = np.asarray(_unmasked(x))
    if row.ndim != 1 or not row.size:
        raise ValueError(
            f"{name} must be one row, as a 1-D sequence or a mapping by name; got shape {row.shape}"
        )
    if row.dtype.kind not in _NUMERIC_KINDS:
        for column, value in enumerate(x):
            _check_number(
                value, name, names[column] if names and len(names) == len(x) else column, 0
            )
    return as_floats(row[np.newaxis])


def as_floats(array: Any) -> Floats:
    """The array itself if the core can read it, and otherwise a copy that it can."""
    floats = np.ascontiguousarray(array, dtype=np.float64)
    return floats if floats.flags.aligned else floats.copy()


def numbers_only(table: Any, name: str) -> Any:
    """The table, once it is known to hold no text, dates or other things than numbers."""
    for column, values in _columns(table):
        if values.dtype.kind not in _NUMERIC_KINDS:
            for row, value in enumerate(values.flat):
                _check_number(value, name, column, row)
    return _unmasked(table)


def _column_names(table: Any) -> Names:
    return names_of(table) if hasattr(table, "columns") else None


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
    if isinstance(value, complex | np.complexfloating):
        raise ValueError(f"Complex data not supported: {place}")
    if value is None or str(value) == "<NA>":
        raise ValueError(f"{place}, a missing value (NaN); impute or drop it first")
    if isinstance(value, str | bytes | np.datetime64 | np.timedelta64):
        raise ValueError(f"{place}, which is not a number; encode or convert the column first")
    # scikit-learn's checks look for the last words, which are those of float().
    raise TypeError(
        f"{place}; convert it first, as float()'s argument must be a string or a real number"
    )


def _fields_as_keys(x: Any) -> Any:
    """pandas gives fields such as `_1` to columns whose names it cannot use."""
    fields = getattr(x, "_fields", ()) if isinstance(x, tuple) else ()
    return x._asdict() if fields and not any(field.startswith("_") for field in fields) else x


def _in_order(x: Any, names: Names, name: str) -> list[Any]:
    keys = list(x.keys())
    if names is None:
        # Out of order, numbers could be positions or the labels of a frame's columns.
        if keys != list(range(len(keys))):
            raise ValueError(
                f"{name} is a mapping, but the model knows no names for it; pass a sequence, "
                "or begin with a DataFrame or a mapping whose keys are strings"
            )
        return list(x.values())
    if keys != names:
        check_same_names(keys, names, name)
    return [x[key] for key in names]


def check_same_names(given: list[Any], names: list[str], name: str) -> None:
    """Refuse any difference but in order."""
    if len(given) != len(names) or set(given) != set(names):
        raise ValueError(
            f"{name} must have each of the model's names once: "
            f"missing {[key for key in names if key not in given]}, "
            f"unknown {[key for key in given if key not in names]}"
        )
