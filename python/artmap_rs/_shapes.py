"""The learned shapes, as read-only records of arrays in the data's own units."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._labels import Classes
from ._types import Floats, Integers, Labels

R = TypeVar("R", bound="Record")


@dataclass(frozen=True, eq=False)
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
        for name in arrays.keys() - {"_counts"}:
            arrays[name].flags.writeable = False
        return cls(**arrays)


@dataclass(frozen=True, eq=False)
class Shapes(Record):
    """Categories of one shape. `labels` is the class of each, and `support` its rows."""

    labels: Labels
    support: Integers

    def __len__(self) -> int:
        return len(self.support)


@dataclass(frozen=True, eq=False)
class CountedShapes(Shapes):
    """Shapes with `class_counts` (n, classes): the rows of each class that each one won."""

    _counts: Any = field(repr=False)

    @cached_property
    def class_counts(self) -> Integers:
        """Built when it is first read, since with many classes it dwarfs the model."""
        table: Integers = self._counts.toarray()
        table.flags.writeable = False
        return table


@dataclass(frozen=True, eq=False)
class Boxes(CountedShapes):
    """Boxes from `lower` to `upper`, both (n, d), and the `vigilance` of each."""

    section = "boxes"
    lower: Floats
    upper: Floats
    vigilance: Floats


@dataclass(frozen=True, eq=False)
class Gaussians(CountedShapes):
    """`means` (n, d) and `covariances`: (n, d) variances, or (n, d, d) when they are full."""

    section = "gaussians"
    means: Floats
    covariances: Floats


@dataclass(frozen=True, eq=False)
class Spheres(CountedShapes):
    """`centers` and `radii`, both (n, d): a sphere's radius differs in each feature's units."""

    section = "spheres"
    centers: Floats
    radii: Floats


@dataclass(frozen=True, eq=False)
class Ellipsoids(Spheres):
    """Spheres of the minor `radii`, stretched along `foci` (n, d), from the center to a focus.

    With S = diag(radii²) + foci fociᵀ, an ellipsoid is (x − center)ᵀ S⁻¹ (x − center) ≤ 1.
    """

    section = "ellipsoids"
    foci: Floats


@dataclass(frozen=True, eq=False)
class Simplexes(Shapes):
    """`vertices` (n, k + 1, d), where k features vary, and the `polytope` that each is part of."""

    section = "simplexes"
    vertices: Floats
    polytope: Integers


@dataclass(frozen=True, eq=False)
class LoosePoints(Shapes):
    """Training `points` (n, d) that are in no simplex."""

    section = "loose_points"
    points: Floats


@dataclass(frozen=True, eq=False)
class TargetBoxes(Record):
    """A regressor's clusters of targets, from `lower` to `upper`, both (n, outputs)."""

    section = "target_boxes"
    lower: Floats
    upper: Floats
