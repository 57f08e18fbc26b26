"""Class labels, and the codes that the core knows them by: their places in sorted order."""

import json
import re
from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from .._core import classes_including
from .._types import Codes, Labels
from .reading import only_column, unmasked

_COUNTABLE = 4096
_PLAIN_TYPES: dict[type, type] = {str: str, np.str_: str, bool: bool, np.bool_: bool} | {
    np.dtype(code).type: int for code in np.typecodes["AllInteger"]
}


class Classes:
    """A sorted set of labels. It never changes; adding to it gives a new one."""

    def __init__(self, labels: Labels) -> None:
        self.labels = labels
        self.values: list[Any] = labels.tolist()
        self.codes = {value: code for code, value in enumerate(self.values)}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Classes":
        """The classes of a file, in the type that they came in if it can hold them."""
        dtype = saved["dtype"] or ""
        are_floats = dtype.startswith("float") and not any(
            type(it) in (str, bool) for it in saved["labels"]
        )
        labels = as_labels(_numbers(saved["labels"]) if are_floats else saved["labels"])
        is_text = labels.dtype.kind in "UO"
        if re.fullmatch("object" if is_text else r"float(16|32|64)|u?int(8|16|32|64)", dtype):
            with np.errstate(all="ignore"):
                typed = labels.astype(dtype)
            labels = typed if typed.tolist() == labels.tolist() else labels
        return cls(labels)

    def to_json(self) -> dict[str, Any]:
        dtype = self.labels.dtype
        # A string type's width follows from the labels.
        return {"labels": self.values, "dtype": "str" if dtype.kind == "U" else dtype.name}

    def including(self, labels: Labels) -> "Classes":
        """These classes and the distinct `labels`."""
        joined = classes_including(json.dumps(self.to_json()), labels.tolist())
        return Classes.from_json(json.loads(joined))

    def encode(self, y: Labels, distinct: Labels) -> Codes:
        """The code of each label of `y`, whose sorted `distinct` labels are all known."""
        if y.dtype == np.intp and self.values[0] == 0 and self.values[-1] == len(self.values) - 1:
            return y.astype(np.uintp)
        places = np.searchsorted(distinct, y).view(np.uintp)
        if len(distinct) == len(self.values):
            return places
        return np.array([self.codes[value] for value in distinct.tolist()], dtype=np.uintp)[places]


def as_labels(y: Any, name: str = "y") -> Labels:
    """A 1-D array of strings, booleans or whole numbers."""
    y = unmasked(only_column(y), missing=None)
    # A list of mixed types must not turn into strings unnoticed.
    labels = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    if labels.dtype.kind in "OT":
        labels = _of_one_type(labels.tolist(), name, is_listed=isinstance(y, list | tuple))
    if labels.dtype.kind == "f":
        _check_whole(labels, name)
        return _numbers([int(label) for label in labels]) if labels.itemsize > 8 else labels
    if labels.dtype.kind not in "biuUO":
        raise ValueError(
            f"Unknown label type: {name} has dtype {labels.dtype}; "
            "use strings, booleans or integers"
        )
    return labels


def one_label(y: Any) -> Any:
    """One label as a string, a boolean or a whole number."""
    if convert := _PLAIN_TYPES.get(type(y)):
        return convert(y)
    if (type(y) is int or (isinstance(y, float) and y.is_integer())) and abs(y) < 2**63:
        return y
    if np.ndim(y):
        raise ValueError(f"y must be one label, got {y!r}")
    return as_labels([y[()] if isinstance(y, np.ndarray) else y]).tolist()[0]


def distinct_labels(labels: Labels) -> Labels:
    """`numpy.unique`, with short cuts where it would be a large part of the time of a fit."""
    if labels.dtype.kind == "O":
        return np.array(sorted(set(labels.tolist())), dtype=object)
    # Read without their sign, negative numbers are huge.
    if labels.dtype == np.intp and labels.view(np.uintp).max() < _COUNTABLE:
        return np.bincount(labels).nonzero()[0]
    return np.unique(labels)


def _of_one_type(values: list[Any], name: str, is_listed: bool) -> Labels:
    types = set(map(type, values))
    if all(issubclass(kind, str) for kind in types):
        # The `str` of an enum's member is its name, cut to the length of its value.
        texts = values if types == {str} else [str.__str__(value) for value in values]
        return _texts(texts) if is_listed else np.array(texts, dtype=object)
    if types <= {bool, np.bool_}:
        return np.array(values, dtype=bool)
    if bool not in types and all(issubclass(kind, int | np.integer) for kind in types):
        return _integers([int(value) for value in values])
    if bool not in types and all(issubclass(kind, Real) for kind in types):
        floats = np.array(values, dtype=float)
        _check_whole(floats, name)
        return _numbers([int(value) for value in values])
    for row, value in enumerate(values):
        if not isinstance(value, str) and str(value) in ("None", "nan", "<NA>", "NaT"):
            raise ValueError(f"{name} has a missing label in row {row}; drop that row first")
    found = sorted(kind.__name__ for kind in types)
    raise ValueError(
        f"Unknown label type: {name} holds {found}; use only strings, booleans or integers"
    )


def _texts(values: list[str]) -> Labels:
    """numpy's strings would lose a final NUL, which may be all that tells two labels apart."""
    return np.array(values, dtype=object if any(text[-1:] == "\0" for text in values) else str)


def _numbers(values: list[Any]) -> Labels:
    """Whole numbers as floats, unless that would round one."""
    floats = np.array(values, dtype=float)
    return floats if floats.tolist() == values else _integers([int(value) for value in values])


def _integers(values: list[int]) -> Labels:
    for dtype in (np.int64, np.uint64):
        if np.iinfo(dtype).min <= min(values) and max(values) <= np.iinfo(dtype).max:
            return np.array(values, dtype=dtype)
    raise ValueError("the labels do not fit 64-bit integers; use strings")


def _check_whole(labels: Labels, name: str) -> None:
    is_finite = np.isfinite(labels)
    if not is_finite.all():
        row = is_finite.argmin()
        raise ValueError(
            f"{name} has a missing label (NaN or infinity) in row {row}; drop that row first"
        )
    is_whole = labels == np.round(labels)
    if not is_whole.all():
        row = is_whole.argmin()
        raise ValueError(
            f"Unknown label type: continuous. {name} has {labels[row]} in row {row}; "
            "a classifier needs classes, so use a regressor"
        )
