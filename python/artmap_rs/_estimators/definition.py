"""Completing an estimator's class."""

import inspect
from typing import TypeVar

from .._base import ARTEstimator
from .._declared import defaults_of, write_constructor
from .parameters import SHARED

Estimator = TypeVar("Estimator", bound=ARTEstimator)

#: Every estimator, by the name that the core knows it by.
ESTIMATORS: dict[str, type[ARTEstimator]] = {}


def estimator(cls: type[Estimator]) -> type[Estimator]:
    """Write the constructor of `cls`, and the `{shared}` parameters of its docstring."""
    cls._kind = cls.__name__
    ESTIMATORS[cls._kind] = cls
    cls.__module__ = "artmap_rs"
    defaults = defaults_of(cls)
    cls._param_names = tuple(defaults)
    own = [name for name in defaults if name not in SHARED]
    shared = [name for name in SHARED if name in defaults]
    write_constructor(cls, own + shared)
    if cls.__doc__:
        text = inspect.cleandoc(cls.__doc__)
        undocumented = [name for name in shared if f"\n{name} : " not in text]
        entries = [SHARED[name].entry(name, defaults[name]) for name in undocumented]
        cls.__doc__ = text.replace("{shared}\n", "".join(entries))
    return cls
