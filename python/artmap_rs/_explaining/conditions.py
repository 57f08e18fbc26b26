"""One category's extent in the columns of numbers, in words and in the data's units."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from functools import singledispatch
from typing import Any, NamedTuple

import numpy as np

from .._core import ANY_DECIMALS, Model
from .._shapes import (
    Boxes,
    Centroids,
    Ellipsoids,
    Gaussians,
    LoosePoints,
    Shapes,
    Simplexes,
    Spheres,
)
from .._text import column_names
from .._types import Floats
from .formats import DAY, Format, duration_text, formats_of

#: Far above the rounding of the way to the unit cube and back, as shares of the bounds' size
#: and of the column's span.
_ROUNDING, _WEIGHTED_ROUNDING = 1e-14, 1e-10
_EXACT = Context(prec=400)


class Condition(NamedTuple):
    """What a category says of one column."""

    #: With the column's name, as in a rule.
    text: str
    #: Without it, as in a table.
    extent: str
    #: Roughly how much of the column's range it takes in.
    share: float = 0.0


class Feature:
    """A column of numbers: its name, and how to write its values."""

    #: The words for a low value and a high one.
    directions = ("low", "high")

    def __init__(self, name: str, index: int, scaling: dict[str, Any]) -> None:
        self.name, self.index = name, index
        self.least, self.most = (
            float(scaling["columns.seen_low"][index]),
            float(scaling["columns.seen_high"][index]),
        )
        self.span = float(scaling["columns.span"][index])
        size = max(abs(scaling["columns.low"][index]), abs(scaling["columns.high"][index]))
        self._error = _ROUNDING * size + _WEIGHTED_ROUNDING * self.span
        self._decimals = int(scaling["columns.decimals"][index])
        # About four digits of the span that most rows lie in.
        self._places = 3 - math.floor(math.log10(self.span or size or 1))

    def write(self, value: float, rounding: str = ROUND_HALF_EVEN) -> str:
        return _write(value, self._places, rounding)

    @property
    def is_flag(self) -> bool:
        """Whether its values are 0 and 1, so that their mean is a share."""
        return (self.least, self.most, self._decimals) == (0, 1, 0)

    def roughly(self, value: float) -> str:
        """With one digit fewer, as suits a mean."""
        return _write(value, self._places - 1, ROUND_HALF_EVEN)

    def shown(self, number: str) -> str:
        """A number that has been rounded, as a reader is to see it."""
        return number

    def spread_text(self, spread: float) -> str:
        return self.write(spread)

    def edge(self, value: float, outwards: int) -> str:
        """A bound that no row on the edge falls outside of."""
        is_on_grid = (
            abs(value - round(value, self._decimals)) <= self._error < 0.1**self._decimals / 4
        )
        if self._decimals < ANY_DECIMALS and is_on_grid:
            return _write(value, self._decimals, ROUND_HALF_EVEN)
        return self.write(
            value + outwards * self._error, ROUND_CEILING if outwards > 0 else ROUND_FLOOR
        )

    def between(self, lower: float, upper: float) -> Condition | None:
        """The condition, without a side that every training row meets."""
        low, high = self.edge(lower, -1), self.edge(upper, 1)
        has_low, has_high = float(low) > self.least, float(high) < self.most
        low, high = self.shown(low), self.shown(high)
        if low == high:
            return Condition(f"{self.name} = {low}", low)
        share = (upper - lower) / self.span
        if has_low and has_high:
            return Condition(f"{low} <= {self.name} <= {high}", f"{low} to {high}", share)
        extent = f">= {low}" if has_low else f"<= {high}"
        return Condition(f"{self.name} {extent}", extent, share) if has_low or has_high else None

    def around(self, center: float, spread: float, most_spread: float) -> Condition | None:
        """The condition, unless `spread` exceeds the share `most_spread` of the span."""
        if not spread <= most_spread * self.span or math.isnan(center):
            return None
        extent = self.shown(self.write(center))
        if spread and (shown_spread := self.spread_text(spread)):
            extent += f" +/- {shown_spread}"
        return Condition(f"{self.name} ~ {extent}", extent, 2 * spread / self.span)


class Edges(NamedTuple):
    """Where a category begins and ends in a column of numbers."""

    feature: Feature
    lower: float
    upper: float

    def lack(self, number: float) -> bool:
        error = self.feature._error
        return bool(number < self.lower - error or number > self.upper + error)

    def text(self, outside: float) -> str:
        """Both ends, with as many digits as it takes to leave a number `outside`."""
        feature = self.feature
        ends = feature.edge(self.lower, -1), feature.edge(self.upper, 1)
        if float(ends[0]) <= outside <= float(ends[1]):
            ends = f"{self.lower:.15g}", f"{self.upper:.15g}"
        return " to ".join(dict.fromkeys(map(feature.shown, ends)))


class FormattedFeature(Feature):
    """A column of dates, durations, booleans or ordered levels."""

    def __init__(self, name: str, index: int, scaling: dict[str, Any], format: Format) -> None:
        super().__init__(name, index, scaling)
        self._format = format
        self._step = _rounding_step(format, self.span)
        if format.kind == "timestamp":
            self.directions = ("early", "late")

    @property
    def is_flag(self) -> bool:
        return self._format.kind == "boolean"

    def roughly(self, value: float) -> str:
        return self.shown(self.write(value))

    def write(self, value: float, rounding: str = ROUND_HALF_EVEN) -> str:
        return repr(float(_write(value / self._step, 0, rounding)) * self._step)

    def edge(self, value: float, outwards: int) -> str:
        # No row lies between two levels, so a category that ends there stops at the inner one.
        rounds_up = (outwards > 0) != self._format.is_discrete
        nudged = value + (-self._error if rounds_up else self._error)
        return self.write(nudged, ROUND_CEILING if rounds_up else ROUND_FLOOR)

    def shown(self, number: str) -> str:
        return self._format.text(float(number))

    def spread_text(self, spread: float) -> str:
        return "" if self._format.is_discrete else duration_text(float(self.write(spread)))


def _rounding_step(format: Format, span: float) -> float:
    """Values are written as multiples of this: for times, a unit below a hundredth of the span."""
    if format.is_discrete:
        return 1.0
    if format.kind == "timestamp" and format.has_only_dates:
        return DAY
    return max((step for step in (1e-3, 1, 60, 3600, DAY) if 100 * step < span), default=1e-6)


def numeric_features(core: Model) -> list[Feature]:
    """The columns that have had a number."""
    scaling, formats = core.scaling(), formats_of(core)
    return [
        FormattedFeature(name, i, scaling, formats[i])
        if i in formats
        else Feature(name, i, scaling)
        for i, name in enumerate(column_names(core))
        if not math.isnan(scaling["columns.seen_low"][i])
    ]


def varying_features(core: Model) -> list[Feature]:
    """A constant column says nothing, so no rule names it."""
    return [feature for feature in numeric_features(core) if feature.least < feature.most]


def _write(value: float, places: int, rounding: str) -> str:
    rounded = (
        Decimal(value).quantize(Decimal(1).scaleb(-places), rounding, _EXACT).normalize(_EXACT)
    )
    return "0" if not rounded else format(rounded, "f" if -6 < rounded.adjusted() < 12 else "e")


#: What a shape says of each column of numbers, by its place.
Conditions = dict[int, Condition | None]


@singledispatch
def conditions(shapes: Shapes, index: int, features: list[Feature]) -> Conditions:
    """Where category `index` lies in the columns of numbers."""
    raise TypeError(f"there are no rules for {type(shapes).__name__}")


@conditions.register
def _box(boxes: Boxes, index: int, features: list[Feature]) -> Conditions:
    lower, upper = boxes.lower[index].tolist(), boxes.upper[index].tolist()
    return {f.index: f.between(lower[f.index], upper[f.index]) for f in features}


def _around(
    center: Floats, spreads: Floats, most_spread: float, features: list[Feature]
) -> Conditions:
    return {
        f.index: f.around(float(center[f.index]), float(spreads[f.index]), most_spread)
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
def _centroid(centroids: Centroids, index: int, features: list[Feature]) -> Conditions:
    return _around(centroids.means[index], np.zeros(centroids.means.shape[1]), 1, features)


@conditions.register
def _simplex(simplexes: Simplexes, index: int, features: list[Feature]) -> Conditions:
    features = [f for f in features if not math.isnan(simplexes.vertices[index, 0, f.index])]
    vertices = simplexes.vertices[index]
    corners = (
        ", ".join(f.shown(f.write(vertex[f.index])) for f in features)
        for vertex in vertices.tolist()
    )
    text = f"({', '.join(f.name for f in features)}) between ({'), ('.join(corners)})"
    lower, upper = vertices.min(axis=0).tolist(), vertices.max(axis=0).tolist()
    spans = {f.index: f.between(lower[f.index], upper[f.index]) for f in features}
    # The corners belong to no one column, and come first. The columns have only their extents.
    whole: Conditions = {-1: Condition(text, "")} if features else {}
    return whole | {column: span and span._replace(text="") for column, span in spans.items()}
