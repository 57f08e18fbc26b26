"""From the tables and rows that users hold to float64 arrays in C order.

The core checks that the values are finite, since it reads them anyway.
"""

from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, validate_data

from ._types import Floats

Names = list[str] | None

_NUMERIC_KINDS = "fiub"


def first_table(estimator: BaseEstimator, X: Any) -> tuple[Floats, Names]:
    """The first rows that a model sees, and their feature names."""
    if _is_plain(X):
        return as_floats(X), None
    values, names = read_numbers(X, "X")
    options = {"dtype": np.float64, "order": "C", "ensure_all_finite": False}
    return as_floats(check_array(values, input_name="X", estimator=estimator, **options)), names


def later_table(estimator: BaseEstimator, X: Any, n_features: int, names: Names) -> Floats:
    """Rows that must have the columns of the first."""
    table, given = first_table(estimator, X)
    if given != names or table.shape[1] != n_features:
        # scikit-learn's own errors and warnings, for the tables whose names it can read.
        validate_data(estimator, X, reset=False, skip_check_array=True)
        if names and given:
            raise ValueError(f"X must have the columns {names}, in the same order; got {given}")
    return table


def read_numbers(data: Any, name: str) -> tuple[Any, Names]:
    """An array-like that holds no text, dates or other things than numbers, and its names."""
    frame = _as_frame(data, name)
    if frame is None:
        data = unmasked(data)
        array = np.asarray(data)
        if array.ndim in (1, 2) and array.size and array.dtype.kind not in _NUMERIC_KINDS:
            # One string in a list would turn its numbers into strings too.
            cells = np.asarray(data, dtype=object) if isinstance(data, list | tuple) else array
            for place, values in enumerate(cells.reshape(len(cells), -1).T):
                _check_numbers(values, name, place)
        return data, None
    names = _text_names(frame.columns)
    if names is None and any(isinstance(column, str) for column in frame.columns):
        raise TypeError(f"only some columns of {name} have names that are strings; rename the rest")
    table = np.empty(frame.shape)
    for place, (column, series) in enumerate(zip(frame.columns, frame.iter_columns(), strict=True)):
        table[:, place] = _check_numbers(series.to_numpy(), name, column)
    return table, names


def names_of(row: Any) -> Names:
    """The names of a row's fields, if they are all strings."""
    row = _fields_as_keys(row)
    return _text_names(list(row.keys())) if hasattr(row, "keys") else None


def later_row(x: Any, names: Names, name: str = "x") -> Floats:
    """One row as a table. A mapping, a pandas Series or a named tuple is read by name."""
    if not isinstance(x, np.ndarray) and getattr(x, "ndim", 1) == 1:
        keyed = x if names is None else _fields_as_keys(x)
        if isinstance(keyed, Mapping) or (names is not None and hasattr(keyed, "keys")):
            x = _in_order(keyed, names, name)
    x = unmasked(x)
    row = np.asarray(x)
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


def unmasked(values: Any, missing: Any = np.nan) -> Any:
    """The values with `missing` for masked entries, since numpy reads what lies under a mask."""
    if isinstance(values, np.ma.MaskedArray):
        if not np.ma.is_masked(values):
            return values.data
        is_numeric = values.dtype.kind in _NUMERIC_KINDS
        return np.where(values.mask, missing, values.data if is_numeric else values.astype(object))
    if isinstance(values, list | tuple) and any(
        issubclass(kind, np.ma.MaskedArray | list | tuple) for kind in set(map(type, values))
    ):
        items = (unmasked(item, missing) for item in values)
        return [item[()] if isinstance(item, np.ndarray) else item for item in items]
    return values


def _as_frame(data: Any, name: str) -> nw.DataFrame[Any] | None:
    wrapped = nw.from_native(data, pass_through=True, allow_series=True)
    if isinstance(wrapped, nw.LazyFrame):
        raise ValueError(f"{name} is a lazy frame; collect it first, or use artmap_rs.dask")
    if wrapped is data and hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        return nw.from_arrow(data, backend="pyarrow")
    return wrapped if isinstance(wrapped, nw.DataFrame) else None


def _text_names(keys: list[Any]) -> Names:
    return keys if keys and all(isinstance(key, str) for key in keys) else None


def _is_plain(X: Any) -> bool:
    return type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype.kind in _NUMERIC_KINDS


def _check_numbers(values: Any, table: str, column: Any) -> Any:
    if values.dtype.kind not in _NUMERIC_KINDS or values.ndim > 1:
        for row, value in enumerate(values):
            _check_number(value, table, column, row)
    return values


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
