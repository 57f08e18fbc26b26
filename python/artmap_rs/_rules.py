"""A model's categories as text: `describe` and `explain`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._conditions import as_text, conditions, varying_features
from ._fitted import Fitted
from ._level_conditions import LevelWriter
from ._params import is_integer
from ._shapes import CountedShapes, Shapes


@dataclass(frozen=True)
class Category:
    """One category.

    `index` is its number in `apply`, and `layer` its kind of shape, such as "boxes". `outcome`
    is its class, a regressor's output or a cluster's number. `support` counts its training
    rows, and `purity` is the share of those that have its class.
    """

    index: int
    layer: str
    outcome: Any
    support: int
    purity: float
    rule: str

    def __str__(self) -> str:
        purity = f", {100 * self.purity:.3g}% pure" if self.purity < 1 else ""
        rows = count(self.support, "row", "rows")
        return f"#{self.index} -> {_outcome_text(self.outcome)} ({rows}{purity}): {self.rule}"


@dataclass(frozen=True)
class Explanation:
    """Why a row got its `prediction`.

    `category` is the strongest of the predicted class, and `runner_up` the strongest of any
    other. For an ensemble they are those of `estimators_[voter]`.
    """

    prediction: Any
    category: Category
    runner_up: Category | None
    voter: int | None = None

    def __str__(self) -> str:
        source = self.category.layer + ("" if self.voter is None else f" of voter {self.voter}")
        lines = [
            f"{_outcome_text(self.prediction)}, decided by the {source}",
            f"  category  {self.category}",
        ]
        return "\n".join([*lines, f"  runner-up {self.runner_up}"] if self.runner_up else lines)


def count(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"


def check_top(top: Any) -> None:
    if not (top is None or (is_integer(top) and top >= 0)):
        raise ValueError(f"top must be None or an integer of at least 0, got {top!r}")


def _outcome_text(outcome: Any) -> str:
    if isinstance(outcome, list):
        return f"[{', '.join(map(_outcome_text, outcome))}]"
    return f"{outcome:.6g}" if isinstance(outcome, float) else as_text(outcome)


def outcomes(fitted: Fitted, shapes: Shapes) -> NDArray[Any]:
    """What each category predicts by itself."""
    outputs = fitted.shapes().get(f"{shapes.section}.outputs")
    if outputs is None:
        return shapes.labels
    return outputs[:, 0] if fitted.is_flat else outputs


class Rulebook:
    """Writes out the categories of a model that does not change meanwhile."""

    def __init__(self, fitted: Fitted, layers: tuple[type[Shapes], ...]) -> None:
        self._fitted = fitted
        self._features = varying_features(fitted.core)
        self._levels = LevelWriter(fitted.core)
        self._layers = [fitted.record(layer) for layer in layers]
        self._outcomes = [outcomes(fitted, shapes).tolist() for shapes in self._layers]
        self._starts = np.cumsum([0, *map(len, self._layers)])

    def category(self, index: int) -> Category:
        layer = int(np.searchsorted(self._starts, index, side="right")) - 1
        shapes, place = self._layers[layer], index - int(self._starts[layer])
        support, purity = int(shapes.support[place]), 1.0
        if isinstance(shapes, CountedShapes) and self._fitted.classes is not None and support:
            purity = float(shapes._counts[[place]].data.max() / support)
        parts = conditions(shapes, place, self._features)
        self._levels.complete(parts, shapes, place)
        text = " and ".join(part for _, part in sorted(parts.items()) if part) or "anywhere"
        return Category(index, shapes.section, self._outcomes[layer][place], support, purity, text)

    def describe(self, top: int | None) -> str:
        check_top(top)
        core = self._fitted.core
        order = np.argsort(
            -np.concatenate([shapes.support for shapes in self._layers]), kind="stable"
        )
        sizes = ", ".join(
            f"{shapes.section.replace('_', ' ')}: {len(shapes)}" for shapes in self._layers
        )
        lines = [f"{core.kind} (rows: {core.rows_seen}, {sizes})"]
        if self._fitted.shapes().get("simplexes.dim", [None])[0] == 0 and self._features:
            lines.append("No simplexes are built, because more than max_simplex_dim features vary.")
        lines += [str(self.category(index)) for index in order[:top].tolist()]
        if rest := len(order) - len(order[:top]):
            lines.append(f"... and {rest} more; describe(top=None) lists all")
        return "\n".join(lines)

    def explain(self, predictions: NDArray[Any], rivals: NDArray[np.intp]) -> list[Explanation]:
        known = {index: self.category(index) for index in np.unique(rivals).tolist() if index >= 0}
        pairs = zip(predictions.tolist(), rivals.tolist(), strict=True)
        return [
            Explanation(prediction, known[first], known.get(second))
            for prediction, (first, second) in pairs
        ]
