"""The learned shapes, as read-only records of arrays in the data's own units."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._core import Model
from ._input.labels import Classes
from ._input.table import Level
from ._types import Floats, Integers, Labels

R = TypeVar("R", bound="Record")


class Indicator(NamedTuple):
    """A level that has an axis, or for `None` the missing values of its column."""

    column: int
    #: The column's name, if it has one, and otherwise its place.
    key: str | int
    level: Level | None


def levels_of(core: Model) -> dict[int, dict[str, Any]]:
    """For each column of levels: its `labels`, and `is_closed` if it had others."""
    return {int(column): levels for column, levels in json.loads(core.levels).items()}


def column_keys(core: Model) -> list[str | int]:
    """Each feature's name or else its place, and then the names of the parts of timestamps."""
    return [*(core.feature_names or range(core.n_features)), *core.column_names[core.n_features :]]


def indicators_of(core: Model) -> list[Indicator]:
    scaling, levels = core.scaling(), levels_of(core)
    keys = column_keys(core)
    columns, numbers = (
        scaling[f"columns.indicator_{part}"].tolist() for part in ("columns", "levels")
    )
    return [
        Indicator(column, keys[column], levels[column]["labels"][number - 1] if number else None)
        for column, number in zip(columns, numbers, strict=True)
    ]


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    """Arrays that the core exports under one section."""

    section: ClassVar[str]

    @classmethod
    def from_export(cls: type[R], export: dict[str, NDArray[Any]], classes: Classes | None) -> R:
        names = [field.name for field in fields(cls)]
        arrays = {name: export[f"{cls.section}.{name.lstrip('_')}"] for name in names}
        if classes is not None and "labels" in arrays:
            arrays["labels"] = classes.labels[arrays["labels"]]
        if "polytope" in arrays:
            arrays["polytope"] = np.unique(arrays["polytope"], return_inverse=True)[1]
        for name in arrays.keys() - {"_counts", "_indicators", "_names"}:
            arrays[name].flags.writeable = False
        return cls(**arrays)

    def _arrays(self) -> dict[str, NDArray[Any]]:
        names = (field.name for field in fields(self))
        return {name: getattr(self, name) for name in names if not name.startswith("_")}

    def __repr__(self) -> str:
        shapes = (f"{name} {array.shape}" for name, array in self._arrays().items())
        return f"<{type(self).__name__}: {', '.join(shapes)}>"

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each item, and columns such as `lower[age]`."""
        import pandas

        return pandas.DataFrame(dict(self._columns()))

    def _columns(self) -> Iterator[tuple[str, NDArray[Any]]]:
        for name, array in self._arrays().items():
            if array.ndim == 1:
                yield name, array
                continue
            for place in np.ndindex(array.shape[1:]):
                values = array[(slice(None), *place)]
                if not (len(values) and np.isnan(values).all()):
                    yield f"{name}[{', '.join(self._keys(name, place))}]", values

    def _keys(self, name: str, place: tuple[int, ...]) -> list[str]:
        return [str(index) for index in place]


@dataclass(frozen=True, eq=False, repr=False)
class Shapes(Record):
    """Categories of one shape. `labels` is the class of each, and `support` its rows.

    Coordinates are NaN in a column that is not numbers; `levels` describes those.
    """

    labels: Labels
    support: Integers
    _names: list[str]
    _indicators: list[Indicator]
    _least_indicators: Floats
    _most_indicators: Floats

    @cached_property
    def levels(self) -> dict[str | int, dict[Level | None, Floats]]:
        """`levels[column][level]` (n,) is how far each shape takes in a level, from 0 to 1.

        It is 1 for a box that holds the level, and for a Gaussian the share of its rows that
        have it. The level `None` is a missing value.
        """
        levels: dict[str | int, dict[Level | None, Floats]] = {}
        for indicator, shares in zip(self._indicators, self._most_indicators.T, strict=True):
            levels.setdefault(indicator.key, {})[indicator.level] = shares
        return levels

    def __len__(self) -> int:
        return len(self.support)

    def _columns(self) -> Iterator[tuple[str, NDArray[Any]]]:
        yield from super()._columns()
        for indicator, shares in zip(self._indicators, self._most_indicators.T, strict=True):
            yield f"levels[{self._names[indicator.column]}, {indicator.level}]", shares

    def _keys(self, name: str, place: tuple[int, ...]) -> list[str]:
        keys = [self._names[index] for index in place[name == "vertices" :]]
        return [str(place[0]), *keys] if name == "vertices" else keys


@dataclass(frozen=True, eq=False, repr=False)
class CountedShapes(Shapes):
    """Shapes with `class_counts` (n, classes): the rows of each class that each one won."""

    _counts: Any

    @cached_property
    def class_counts(self) -> Integers:
        """Built when it is first read, since with many classes it dwarfs the model."""
        table: Integers = self._counts.toarray()
        table.flags.writeable = False
        return table


@dataclass(frozen=True, eq=False, repr=False)
class Boxes(CountedShapes):
    """Boxes from `lower` to `upper`, both (n, d), and the `vigilance` of each."""

    section = "boxes"
    lower: Floats
    upper: Floats
    vigilance: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Gaussians(CountedShapes):
    """`means` (n, d) and `covariances`: (n, d) variances, or (n, d, d) when they are full."""

    section = "gaussians"
    means: Floats
    covariances: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Spheres(CountedShapes):
    """`centers` and `radii`, both (n, d): a sphere's radius differs in each feature's units."""

    section = "spheres"
    centers: Floats
    radii: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Ellipsoids(Spheres):
    """Spheres of the minor `radii`, stretched along `foci` (n, d), from the center to a focus.

    With S = diag(radii²) + foci fociᵀ, an ellipsoid is (x − center)ᵀ S⁻¹ (x − center) ≤ 1.
    """

    section = "ellipsoids"
    foci: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Centroids(Shapes):
    """The `means` (n, d) of some rows. `weights` is their `support`, less what has faded.

    A mean is NaN in a feature that all its rows lacked.
    """

    section = "centroids"
    means: Floats
    weights: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Simplexes(Shapes):
    """`vertices` (n, k + 1, d), where k features vary, and the `polytope` that each is part of."""

    section = "simplexes"
    vertices: Floats
    polytope: Integers


@dataclass(frozen=True, eq=False, repr=False)
class LoosePoints(Shapes):
    """Training `points` (n, d) that are in no simplex."""

    section = "loose_points"
    points: Floats


@dataclass(frozen=True, eq=False, repr=False)
class TargetBoxes(Record):
    """A regressor's clusters of targets, from `lower` to `upper`, both (n, outputs)."""

    section = "target_boxes"
    lower: Floats
    upper: Floats
