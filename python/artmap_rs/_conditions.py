"""One category's extent in the columns of numbers, in words and in the data's units."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from functools import singledispatch
from typing import Any

import numpy as np

from ._core import Model
from ._shapes import Boxes, Ellipsoids, Gaussians, LoosePoints, Shapes, Simplexes, Spheres
from ._types import Floats

#: Far above the rounding of the way to the unit cube and back, as shares of the bounds' size
#: and of the column's span.
_ROUNDING, _WEIGHTED_ROUNDING = 1e-14, 1e-10
#: The core's count of decimal places for a column that keeps to none.
_NO_DECIMALS = 7
_EXACT = Context(prec=400)


def as_text(name: Any) -> str:
    """A feature or class name on one line, with its control characters spelled out."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(name))


def feature_names(core: Model) -> list[str]:
    return [
        as_text(name) for name in core.feature_names or (f"x{i}" for i in range(core.n_features))
    ]


class Feature:
    """A column of numbers: its name, and how to write its values."""

    def __init__(self, name: str, index: int, scaling: dict[str, Any]) -> None:
        self.name, self.index = name, index
        self.least, self.most = (
            float(scaling["columns.seen_low"][index]),
            float(scaling["columns.seen_high"][index]),
        )
        self._span = float(scaling["columns.span"][index])
        size = max(abs(scaling["columns.low"][index]), abs(scaling["columns.high"][index]))
        self._error = _ROUNDING * size + _WEIGHTED_ROUNDING * self._span
        self._decimals = int(scaling["columns.decimals"][index])
        # About four digits of the span that most rows lie in.
        self._places = 3 - math.floor(math.log10(self._span))

    def write(self, value: float, rounding: str = ROUND_HALF_EVEN) -> str:
        return _write(value, self._places, rounding)

    def edge(self, value: float, outwards: int) -> str:
        """A bound that no row on the edge falls outside of."""
        is_on_grid = (
            abs(value - round(value, self._decimals)) <= self._error < 0.1**self._decimals / 4
        )
        if self._decimals < _NO_DECIMALS and is_on_grid:
            return _write(value, self._decimals, ROUND_HALF_EVEN)
        return self.write(
            value + outwards * self._error, ROUND_CEILING if outwards > 0 else ROUND_FLOOR
        )

    def between(self, lower: float, upper: float) -> str | None:
        """The condition, without a side that every training row meets."""
        low, high = self.edge(lower, -1), self.edge(upper, 1)
        if low == high:
            return f"{self.name} = {low}"
        has_low, has_high = float(low) > self.least, float(high) < self.most
        if has_low and has_high:
            return f"{low} <= {self.name} <= {high}"
        if has_low or has_high:
            return f"{self.name} >= {low}" if has_low else f"{self.name} <= {high}"
        return None

    def around(self, center: float, spread: float, telling: float) -> str | None:
        """The condition, unless `spread` exceeds the share `telling` of the span."""
        if not spread <= telling * self._span or math.isnan(center):
            return None
        return f"{self.name} ~ {self.write(center)}" + (
            f" +/- {self.write(spread)}" if spread else ""
        )


def varying_features(core: Model) -> list[Feature]:
    """A constant column says nothing, so no rule names it."""
    scaling = core.scaling()
    varies = scaling["columns.seen_low"] < scaling["columns.seen_high"]
    return [Feature(name, i, scaling) for i, name in enumerate(feature_names(core)) if varies[i]]


def _write(value: float, places: int, rounding: str) -> str:
    rounded = (
        Decimal(value).quantize(Decimal(1).scaleb(-places), rounding, _EXACT).normalize(_EXACT)
    )
    return "0" if not rounded else format(rounded, "f" if -6 < rounded.adjusted() < 12 else "e")


#: What a shape says of each column of numbers, by its place.
Conditions = dict[int, str | None]


@singledispatch
def conditions(shapes: Shapes, index: int, features: list[Feature]) -> Conditions:
    """Where category `index` lies in the columns of numbers."""
    raise TypeError(f"there are no rules for {type(shapes).__name__}")


@conditions.register
def _box(boxes: Boxes, index: int, features: list[Feature]) -> Conditions:
    lower, upper = boxes.lower[index].tolist(), boxes.upper[index].tolist()
    return {f.index: f.between(lower[f.index], upper[f.index]) for f in features}


def _around(center: Floats, spreads: Floats, telling: float, features: list[Feature]) -> Conditions:
    return {
        f.index: f.around(float(center[f.index]), float(spreads[f.index]), telling)
        for f in features
    }


@conditions.register
def _gaussian(gaussians: Gaussians, index: int, features: list[Feature]) -> Conditions:
    covariance = gaussians.covariances[index]
    deviations = np.sqrt(covariance.diagonal() if covariance.ndim == 2 else covariance)
    # A uniform feature's standard deviation is this share of its range.
    return _around(gaussians.means[index], deviations, 12**-0.5, features)


@conditions.register
def _sphere(spheres: Spheres, index: int, features: list[Feature]) -> Conditions:
    stretch = spheres.foci[index] if isinstance(spheres, Ellipsoids) else 0
    return _around(spheres.centers[index], np.hypot(spheres.radii[index], stretch), 1, features)


@conditions.register
def _loose_point(loose: LoosePoints, index: int, features: list[Feature]) -> Conditions:
    return _around(loose.points[index], np.zeros(loose.points.shape[1]), 1, features)


@conditions.register
def _simplex(simplexes: Simplexes, index: int, features: list[Feature]) -> Conditions:
    features = [f for f in features if not math.isnan(simplexes.vertices[index, 0, f.index])]
    corners = (
        ", ".join(f.write(vertex[f.index]) for f in features)
        for vertex in simplexes.vertices[index].tolist()
    )
    text = f"({', '.join(f.name for f in features)}) between ({'), ('.join(corners)})"
    # It belongs to no one column, and comes first.
    return {-1: text} if features else {}
