"""A model's categories as text."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arguments import check_limit
from .._fitted import Fitted
from .._shapes import Boxes, CountedShapes, Shapes, Simplexes, levels_of
from .._text import Description, count, listing, outcome_text, percent
from .conditions import Edges, conditions, numeric_features, varying_features
from .level_conditions import LevelWriter

#: How many of a category's conditions are shown, unless the user says otherwise.
SHOWN_CONDITIONS = 5


@dataclass(frozen=True)
class Category:
    """One category.

    `index` is its number in `apply`, and `layer` its kind of shape, such as "boxes". `outcome`
    is its class, a regressor's output or a cluster's number. `support` counts its training
    rows, and `purity` is the share of those that have its class. `rule` has all its conditions.
    """

    index: int
    layer: str
    outcome: Any
    support: int
    purity: float
    #: In the order of the columns.
    conditions: tuple[str, ...]
    #: The places of the conditions, weightiest first.
    _by_weight: tuple[int, ...] = field(repr=False)
    #: By the place of each column that it limits, its range there; weightiest first.
    _extents: Mapping[int, str] = field(repr=False, compare=False)
    #: The same for each column of numbers, if its shape has edges.
    _edges: Mapping[int, Edges] = field(repr=False, compare=False)
    #: The columns of levels.
    _of_levels: Collection[int] = field(repr=False, compare=False)

    @property
    def rule(self) -> str:
        return self._weightiest(None)

    def _range(self, column: int, number: float) -> str:
        """Its range in a column, which seems to hold a row's translated value only if it does.

        As a description it leaves out what all the training rows meet, and a later row may not.
        """
        extent, edges = self._extents.get(column, "any"), self._edges.get(column)
        if edges and edges.lack(number) and extent != "missing":
            return edges.text(number) + " or missing" * extent.endswith("or missing")
        is_new_level = column in self._of_levels and number < 0
        if is_new_level and (extent == "any" or extent.startswith("not {")):
            return "known levels" + f", {extent}" * (extent != "any")
        return extent

    @property
    def _title(self) -> str:
        return f"#{self.index}"

    @property
    def _support_text(self) -> str:
        purity = f", {percent(self.purity)} pure" if self.purity < 1 else ""
        return count(self.support, "row", "rows") + purity

    def _weightiest(self, most: int | None) -> str:
        shown = [self.conditions[place] for place in sorted(self._by_weight[:most])]
        rest = len(self.conditions) - len(shown)
        return " and ".join(shown + [f"{rest} more"] * (rest > 0)) or "anywhere"

    def _line(self, most: int | None) -> str:
        outcome = outcome_text(self.outcome)
        return f"{self._title} -> {outcome} ({self._support_text}): {self._weightiest(most)}"

    def _cells(self, most: int | None) -> list[str]:
        counts = [f"{self.support:,}", percent(self.purity)]
        return [self._title, self._weightiest(most), outcome_text(self.outcome), *counts]

    def __str__(self) -> str:
        return self._line(SHOWN_CONDITIONS)


#: The header for the cells of categories.
COLUMNS = ("", "conditions", "answer", "rows", "purity")


def outcomes(fitted: Fitted, shapes: Shapes) -> NDArray[Any]:
    """What each category predicts by itself."""
    outputs = fitted.shapes().get(f"{shapes.section}.outputs")
    if outputs is None:
        return shapes.labels
    return outputs[:, 0] if fitted.is_flat else outputs


class CategoryWriter:
    """Writes out the categories of a model that does not change meanwhile."""

    def __init__(self, fitted: Fitted, layers: tuple[type[Shapes], ...]) -> None:
        self._fitted = fitted
        self._features = varying_features(fitted.core)
        self._numeric, self._of_levels = numeric_features(fitted.core), set(levels_of(fitted.core))
        self._levels = LevelWriter(fitted.core)
        self._layers = [fitted.record(layer) for layer in layers]
        self._outcomes = [outcomes(fitted, shapes).tolist() for shapes in self._layers]
        # The last is for a condition on several columns, whose place is −1.
        self._weights = [*fitted.core.column_importances, 1.0]
        self._starts = np.cumsum([0, *map(len, self._layers)])

    def category(self, index: int) -> Category:
        layer = int(np.searchsorted(self._starts, index, side="right")) - 1
        shapes, place = self._layers[layer], index - int(self._starts[layer])
        support, purity = int(shapes.support[place]), 1.0
        if isinstance(shapes, CountedShapes) and self._fitted.classes is not None and support:
            purity = float(shapes._counts[[place]].data.max() / support)
        parts = conditions(shapes, place, self._features)
        self._levels.complete(parts, shapes, place)
        found = {column: part for column, part in sorted(parts.items()) if part}
        written = [column for column, part in found.items() if part.text]

        # Among columns of the same weight, a narrow condition says more.
        def rank(column: int) -> tuple[float, float]:
            return -self._weights[column], found[column].share

        return Category(
            index,
            shapes.section,
            self._outcomes[layer][place],
            support,
            purity,
            tuple(found[column].text for column in written),
            tuple(sorted(range(len(written)), key=lambda place: rank(written[place]))),
            {column: found[column].extent for column in sorted(found, key=rank)},
            self._edges(shapes, place),
            self._of_levels,
        )

    def _edges(self, shapes: Shapes, place: int) -> dict[int, Edges]:
        if isinstance(shapes, Boxes):
            lower, upper = shapes.lower[place], shapes.upper[place]
        elif isinstance(shapes, Simplexes):
            lower, upper = shapes.vertices[place].min(axis=0), shapes.vertices[place].max(axis=0)
        else:
            return {}
        return {
            f.index: Edges(f, float(lower[f.index]), float(upper[f.index])) for f in self._numeric
        }

    def describe(self, top: int | None, most_conditions: int | None) -> Description:
        check_limit("top", top)
        check_limit("conditions", most_conditions)
        core, supports = self._fitted.core, [shapes.support for shapes in self._layers]
        order = np.argsort(-np.concatenate(supports), kind="stable")
        sizes = ", ".join(
            f"{shapes.section.replace('_', ' ')}: {len(shapes)}" for shapes in self._layers
        )
        notes = [f"{core.kind} (rows: {core.rows_seen}, {sizes})"]
        if self._fitted.shapes().get("simplexes.dim", [None])[0] == 0 and self._features:
            notes.append(
                "No simplexes are built, because more than max_simplex_dim features vary, "
                "counting each level of text and each column with missing values as one more."
            )
        shown = [self.category(index) for index in order[:top].tolist()]
        lines = [category._line(most_conditions) for category in shown]
        cells = [category._cells(most_conditions) for category in shown]
        return listing(notes, lines, COLUMNS, cells, len(order))
