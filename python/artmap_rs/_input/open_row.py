"""A row as river has it: an absent key is a missing value, and a new key is a new feature."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from .._arguments import is_integer
from .._core import PlainRow
from .._fitted import Fitted
from .reading import later_row
from .table import Rows

#: A larger number is taken for a key's name, and not for its place.
_MOST_PLACES = 1000


class OpenRow:
    """It is laid out only for the state that answers it, since another thread may add features."""

    __slots__ = ("_by_name",)

    def __init__(self, x: Mapping[Hashable, Any]) -> None:
        self._by_name = {key if type(key) is str else str(key): value for key, value in x.items()}
        if len(self._by_name) < len(x):
            raise ValueError(f"x has keys that are written alike: {list(x)}")

    def cells(self, fitted: Fitted) -> list[Any]:
        """Its value for each of the model's features."""
        names, row = fitted.feature_names, self._by_name
        if names is None:
            if named := [key for key in row if not key.isdecimal()]:
                raise ValueError(
                    f"x has the key {named[0]!r}, but the model knows no names; "
                    "number the keys from 0, or fit the model on a DataFrame"
                )
            names = [str(place) for place in range(fitted.n_features)]
        elif "0" in row and all(map(str.isdecimal, row)) and not any(map(str.isdecimal, names)):
            raise ValueError(f"x has numbered keys, but the model knows the names {names}")
        return list(map(row.get, names))

    def new_names(self, fitted: Fitted) -> list[str]:
        """The features that the model needs for this row, and does not have."""
        if fitted.feature_names is None:
            self.cells(fitted)
            return [key for key in self._by_name if int(key) >= fitted.n_features]
        known = set(fitted.feature_names)
        if known.issuperset(self._by_name):
            return []
        self.cells(fitted)
        return [name for name in _in_order(known | set(self._by_name)) if name not in known]

    def as_first(self, estimator: Any) -> dict[str, Any]:
        """The row with a key for each feature that the estimator's parameters refer to."""
        names = set(self._by_name)
        weights, categorical = estimator.feature_weights, estimator.categorical_features
        listed = list(categorical) if np.ndim(categorical) == 1 else []
        if hasattr(weights, "keys"):
            listed += list(weights.keys())
        elif np.ndim(weights) == 1:
            listed.append(len(weights) - 1)
        names.update(item for item in listed if isinstance(item, str))
        if all(map(str.isdecimal, names)):
            names.update(str(item) for item in listed if is_integer(item) and item >= 0)
        return {name: self._by_name.get(name) for name in _in_order(names)}


def one_row(x: Any, fitted: Fitted) -> Rows:
    """Any single row, read as quickly as its types allow."""
    if type(x) is OpenRow:
        x = x.cells(fitted)
    return PlainRow.read(x, fitted.feature_names) or later_row(x, fitted.feature_names)


def _in_order(names: set[str]) -> list[str]:
    """The order of a dict's keys means nothing to river. Numbered ones keep their places."""
    numbered = {name for name in names if name.isdecimal()}
    others = sorted(names - numbered)
    last = max(map(int, numbered), default=-1)
    if not others and last < _MOST_PLACES:
        numbered.update(map(str, range(last)))
    return sorted(numbered, key=lambda name: (int(name), name)) + others
