"""From the tables and rows that users hold to `Table`s.

The core refuses infinity and ambiguous text, since it reads the values anyway.
"""

from collections.abc import Mapping
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, validate_data

from .._types import Floats
from .table import Coded, Table, fill_column, fill_from_array, read_cell

Names = list[str] | None

_NUMERIC_KINDS = "fiub"


def first_table(estimator: BaseEstimator, X: Any) -> tuple[Table, Names]:
    """The first rows that a model sees, and their feature names."""
    if _is_plain(X):
        return Table(as_floats(X), _plain_types(X)), None
    values, coded, names = _read(X, "X")
    options = {"dtype": np.float64, "order": "C", "ensure_all_finite": False}
    checked = check_array(values, input_name="X", estimator=estimator, **options)
    return Table(as_floats(checked), coded), names


def later_table(estimator: BaseEstimator, X: Any, n_features: int, names: Names) -> Table:
    """Rows that must have the columns of the first."""
    table, given = first_table(estimator, X)
    if given != names or table.values.shape[1] != n_features:
        # scikit-learn's own errors and warnings, for the tables whose names it can read.
        validate_data(estimator, X, reset=False, skip_check_array=True)
        if names and given:
            raise ValueError(f"X must have the columns {names}, in the same order; got {given}")
    return table


def read_targets(y: Any) -> tuple[Any, Names]:
    """An array-like of numbers, and its names."""
    values, coded, names = _read(y, "y")
    if coded:
        # Numbers of a categorical dtype are still numbers.
        table = Table(values.reshape(len(values), -1), coded)
        for column in (entry.column for entry in coded):
            table.values[:, column] = _numbers(
                table.cells(column), names[column] if names else column
            )
    return values, names


def read_weights(sample_weight: Any) -> Floats | None:
    """A number for each row, with NaN for a missing one. The core checks their range."""
    if sample_weight is None:
        return None
    values, coded, _ = _read(sample_weight, "sample_weight")
    values = np.asarray(values)
    if (
        any(entry.levels for entry in coded)
        or not values.ndim
        or values.shape[1:] not in ((), (1,))
    ):
        raise ValueError("sample_weight must be a list of numbers, one for each row")
    return as_floats(np.ravel(values))


def target_row(y: Any, names: Names) -> Floats:
    """One row's targets, as a table."""
    values, coded = later_row(y, names, "y")
    for entry in coded:
        _numbers(entry.levels, names[entry.column] if names else entry.column)
    return values


def _numbers(cells: list[Any], column: Any) -> list[Any]:
    for row, cell in enumerate(cells):
        if isinstance(cell, str):
            raise ValueError(
                f"column {column!r} of y has {cell!r} in row {row}, which is not a number; "
                "convert the column first"
            )
    return cells


def _read(data: Any, name: str) -> tuple[Any, list[Coded], Names]:
    """An array-like of numbers, the levels that some of its columns stand for, and its names."""
    frame = _as_frame(data, name)
    if frame is None:
        return *_read_array(unmasked(data), name), None
    names = _text_names(frame.columns)
    if names is None and any(isinstance(column, str) for column in frame.columns):
        raise TypeError(f"only some columns of {name} have names that are strings; rename the rest")
    values, coded = np.empty(frame.shape), []
    for column, (key, series) in enumerate(zip(frame.columns, frame.iter_columns(), strict=True)):
        place, dtype = f"column {key!r} of {name}", series.dtype
        if dtype in (nw.Categorical, nw.Enum):
            coded += fill_column(values, column, series.to_list(), place, True, _order_of(series))
        elif dtype == nw.String:
            # numpy would pad every cell to the length of the longest.
            coded += fill_column(values, column, series.to_list(), place)
        elif dtype in (nw.Int128, nw.UInt128):
            values[:, column] = series.cast(nw.Float64).to_numpy()
        else:
            coded += fill_from_array(values, column, series.to_numpy(), place)
    return values, coded, names


def _order_of(categorical: Any) -> list[Any] | None:
    """All its levels, if they have an order."""
    native = categorical.to_native()
    if hasattr(getattr(native, "dtype", None), "pyarrow_dtype"):
        # pandas has no accessor for the levels of an Arrow dictionary.
        categorical = nw.from_native(native.array.__arrow_array__(), series_only=True)
    if not nw.is_ordered_categorical(categorical):
        return None
    return list(categorical.cat.get_categories().to_list())


def _read_array(data: Any, name: str) -> tuple[Any, list[Coded]]:
    first = data[0] if isinstance(data, list | tuple) and data else data
    if type(first) is dict:
        raise TypeError(f"{name} must be a table, not dicts; make a DataFrame of them first")
    array = np.asarray(data)
    if array.ndim not in (1, 2) or not array.size or array.dtype.kind in _NUMERIC_KINDS:
        return data, []
    # One string in a list would turn its numbers into strings too.
    cells = np.asarray(data, dtype=object) if isinstance(data, list | tuple) else array
    cells = cells.reshape(len(cells), -1)
    values, coded = np.empty(cells.shape), []
    for column in range(cells.shape[1]):
        coded += fill_from_array(values, column, cells[:, column], f"column {column} of {name}")
    return values.reshape(array.shape), coded


def names_of(row: Any) -> Names:
    """The names of a row's fields, if they are all strings."""
    row = _fields_as_keys(row)
    return _text_names(list(row.keys())) if hasattr(row, "keys") else None


def later_row(x: Any, names: Names, name: str = "x") -> Table:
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
    if row.dtype.kind in _NUMERIC_KINDS:
        return Table(as_floats(row[np.newaxis]), _boolean_cells(x))
    cells, coded = list(x), _boolean_cells(x)
    for column, cell in enumerate(cells):
        if type(cell) not in (str, float):
            key = names[column] if names and len(names) == len(cells) else column
            cell = cells[column] = read_cell(cell, f"column {key!r} of {name}", 0)
        if isinstance(cell, str):
            cells[column] = 0
            coded.append(Coded(column, [cell], "text"))
    return Table(np.array([cells], dtype=float), sorted(coded))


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
    if isinstance(values, np.ndarray):
        return values
    if hasattr(values, "to_pylist") and getattr(values, "null_count", None):
        # Arrow gives numpy one of a dictionary's levels in place of a null.
        return [missing if value is None else value for value in values.to_pylist()]
    if isinstance(values, list | tuple) and any(
        issubclass(kind, np.ma.MaskedArray | list | tuple) for kind in set(map(type, values))
    ):
        items = (unmasked(item, missing) for item in values)
        return [item[()] if isinstance(item, np.ndarray) else item for item in items]
    return values


def only_column(y: Any) -> Any:
    """A frame of one column as an array in which a null is None. Anything else stays as it is."""
    frame = None if isinstance(y, np.ndarray | list) else _as_frame(y, "y")
    if frame is None or frame.shape[1] != 1 or not frame[:, 0].null_count():
        return y
    return np.array(frame.rows(), dtype=object)


def _as_frame(data: Any, name: str) -> nw.DataFrame[Any] | None:
    wrapped = nw.from_native(data, pass_through=True, allow_series=True)
    if isinstance(wrapped, nw.LazyFrame):
        raise ValueError(f"{name} is a lazy frame; collect it first, or use artmap_rs.dask")
    if wrapped is data and hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        return nw.from_arrow(data, backend="pyarrow")
    return wrapped if isinstance(wrapped, nw.DataFrame) else None


def _text_names(keys: list[Any]) -> Names:
    return keys if keys and all(isinstance(key, str) for key in keys) else None


def _plain_types(X: Any) -> list[Coded]:
    return _boolean_cells(X[0]) if X.dtype.kind == "b" else []


def _boolean_cells(row: Any) -> list[Coded]:
    cells = enumerate(row)
    return [Coded(column, [], "boolean") for column, it in cells if isinstance(it, bool | np.bool_)]


def _is_plain(X: Any) -> bool:
    return type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype.kind in _NUMERIC_KINDS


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
