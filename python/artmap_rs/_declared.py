"""Parameters that are declared like a dataclass's fields.

The estimators are not real dataclasses, because libraries such as Dask copy and compare those
by their fields alone, and so lose all that was learned.
"""

import inspect
from dataclasses import make_dataclass
from typing import Any, ClassVar

from sklearn.base import BaseEstimator
from typing_extensions import dataclass_transform


@dataclass_transform(kw_only_default=True, eq_default=False)
class Declared(BaseEstimator):
    """Each public annotation of a subclass is a parameter."""

    #: The parameters of its bases that it does not have.
    _omitted: ClassVar[tuple[str, ...]] = ()


def defaults_of(cls: type[Declared]) -> dict[str, Any]:
    """Each parameter of `cls`, with its default."""
    names = [name for name in _annotations(cls) if not name.startswith("_")]
    return {name: getattr(cls, name) for name in names if name not in cls._omitted}


def write_constructor(cls: type[Declared], order: list[str]) -> None:
    """Give `cls` an `__init__` that stores its parameters, and lists them in `order`."""
    fields = [(name, Any, defaults_of(cls)[name]) for name in order]
    constructor = vars(make_dataclass(cls.__name__, fields, kw_only=True))["__init__"]
    # Spelled out, the types would bury the parameters in `help`. The docstring has them.
    constructor.__annotations__ = {}
    cls.__init__ = constructor  # type: ignore[method-assign]


def _annotations(cls: type[Declared]) -> dict[str, Any]:
    bases = [base for base in reversed(cls.__mro__) if issubclass(base, Declared)]
    return {name: kind for base in bases for name, kind in inspect.get_annotations(base).items()}
