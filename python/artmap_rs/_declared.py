"""Parameters that are declared like a dataclass's fields.

The estimators are not real dataclasses, because libraries such as Dask copy and compare those
by their fields alone, and so lose all that was learned.
"""

import inspect
from dataclasses import make_dataclass
from typing import Any

from sklearn.base import BaseEstimator
from typing_extensions import dataclass_transform


@dataclass_transform(kw_only_default=True, eq_default=False)
class Declared(BaseEstimator):
    """Each public annotation of a subclass is a parameter."""


def write_constructor(cls: type[Declared]) -> dict[str, Any]:
    """Give `cls` an `__init__` that stores its parameters, and return their defaults."""
    types: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        if issubclass(base, Declared):
            types |= inspect.get_annotations(base)
    defaults = {name: getattr(cls, name) for name in types if not name.startswith("_")}
    fields = [(name, types[name], default) for name, default in defaults.items()]
    constructor = vars(make_dataclass(cls.__name__, fields, kw_only=True))["__init__"]
    cls.__init__ = constructor  # type: ignore[method-assign]
    return defaults
