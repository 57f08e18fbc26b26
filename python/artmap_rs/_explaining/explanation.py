"""Why a row got its answer, in a few lines."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from numpy.typing import NDArray

from .._fitted import Fitted
from .._input.table import Level, Table
from .._shapes import column_keys
from .._text import aligned, clipped, html_table, outcome_text, percent, value_text
from .categories import Category
from .rows import CELL_WIDTH, MOST_REASONS, Reason, feature_text, probabilities_of, shown_columns
from .strangeness import Strangeness, of_abstentions

_MOST_CHARACTERS = 800
_SHAPE_NAMES = {
    "boxes": "box",
    "gaussians": "Gaussian",
    "spheres": "sphere",
    "ellipsoids": "ellipsoid",
    "centroids": "centroid",
    "simplexes": "simplex",
    "loose_points": "point",
}


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why a row got its `prediction`.

    Attributes
    ----------
    probability : float or None
        A classifier's probability of the prediction.
    category, runner_up : Category
        The strongest of the predicted class, and of any other class or cluster, if there is one.
    is_inside : bool
        Whether the row lies in `category`. For a Gaussian, that is within two deviations.
    distance, runner_up_distance : float
        From the row to the two.
    contributions : dict
        By feature, how much it adds to `runner_up_distance - distance`. A list of rules has none.
    values : dict
        The row, by feature.
    reasons : list of Reason
        The five features, at most, that contribute most. If none does, the weightiest in which
        the two categories differ. For a rule, those that it tests. A value that makes the row
        strange, and lies beyond all the training rows, comes first.
    strangeness : Strangeness or None
        Why the model would abstain on the row, if it would.
    """

    prediction: Any
    category: Category
    runner_up: Category | None
    probability: float | None
    is_inside: bool
    distance: float
    runner_up_distance: float
    contributions: Mapping[str | int, float]
    values: Mapping[str | int, Level] = field(compare=False)
    reasons: list[Reason] = field(compare=False)
    strangeness: Strangeness | None = field(compare=False)

    def __repr__(self) -> str:
        notes, (header, *rows) = self._notes(), self._table()
        rows = [[clipped(cell, CELL_WIDTH) for cell in row] for row in rows]
        texts = (
            "\n".join(notes + (aligned([header, *rows[:shown]]) if shown else []))
            for shown in range(len(rows), -1, -1)
        )
        return next(text for text in texts if len(text) <= _MOST_CHARACTERS)

    def _repr_html_(self) -> str:
        header, *rows = self._table()
        return html_table(self._notes(), header, rows)

    def _notes(self) -> list[str]:
        return self._answer_notes() + ([self.strangeness._summary()] if self.strangeness else [])

    def _answer_notes(self) -> list[str]:
        chance = "" if self.probability is None else f" (probability {percent(self.probability)})"
        answer = f"Answer: {clipped(outcome_text(self.prediction), 60)}{chance}"
        if self.category.layer == "rules":
            holds = f"Rule {self.category.index + 1} is the first that holds"
            verdict = holds if self.category.conditions else "No rule holds, so the default answers"
            return [answer, f"{verdict} ({self.category._support_text})."]
        where = "inside" if self.is_inside else "outside"
        if self.category.layer == "centroids":
            where = "nearest to"
        notes = [answer, f"The row is {where} {_named(self.category)}."]
        if self.runner_up:
            notes.append(f"The runner-up is {_named(self.runner_up)}.")
        if self.runner_up and self.runner_up_distance <= self.distance:
            notes.append("The row is no nearer to the first, so size or support decides.")
        return notes

    def _table(self) -> list[list[str]]:
        titles = [category._title for category in (self.category, self.runner_up) if category]
        rows = [
            [feature_text(feature), value_text(value), *(text for text in ranges if text)]
            for feature, value, *ranges in self.reasons
        ]
        return [["feature", "value", *(f"in {title}" for title in titles)], *rows]


def _named(category: Category) -> str:
    outcome = clipped(outcome_text(category.outcome), 60)
    shape = _SHAPE_NAMES[category.layer]
    return f"{shape} {category._title} -> {outcome} ({category._support_text})"


def _columns_to_show(category: Category, rival: Category | None, parts: list[float]) -> list[int]:
    """The columns to show: those that contribute most or, if none does, those that it limits."""
    if category.layer == "rules":
        return list(category._extents)
    favouring = sorted((c for c, part in enumerate(parts) if part > 0), key=lambda c: -parts[c])
    theirs = rival._extents if rival else {}
    limited = [column for column in category._extents if column >= 0]
    differing = [column for column in limited if category._extents[column] != theirs.get(column)]
    return (favouring or differing or limited)[:MOST_REASONS]


def explanations(
    fitted: Fitted,
    table: Table,
    threads: int,
    predictions: NDArray[Any],
    category_of: Callable[[int], Category],
) -> list[Explanation]:
    """`category_of` writes a category, given its index."""
    core, category_of = fitted.core, cache(category_of)
    cases = json.loads(core.explain(table, threads))
    keys, weights = column_keys(core), core.column_importances
    features = [keys[feature] for feature in core.column_features]
    all_numbers = core.translate(table).reshape(table.n_rows, -1).tolist()

    def explanation(
        case: Any,
        prediction: Any,
        chance: float | None,
        row: Any,
        numbers: list[float],
        strangeness: Strangeness | None,
    ) -> Explanation:
        parts, category = case["contributions"], category_of(case["category"])
        rival = None if case["runner_up"] is None else category_of(case["runner_up"])
        columns = _columns_to_show(category, rival, parts)
        if strangeness and strangeness._beyond is not None:
            columns = list(dict.fromkeys([strangeness._beyond, *columns]))[:MOST_REASONS]
        reasons = [
            Reason(
                keys[column],
                row[column],
                category._range(column, numbers[column]),
                rival._range(column, numbers[column]) if rival else None,
            )
            for column in columns
        ]
        # The core has clipped the row to the range of the training rows.
        is_inside = case["is_inside"] and not any(
            weights[column] and edges.lack(numbers[column])
            for column, edges in category._edges.items()
        )
        near, far = case["distances"]
        contributions: dict[str | int, float] = {}
        for feature, part in zip(features, parts, strict=False):
            contributions[feature] = contributions.get(feature, 0.0) + part
        values = dict(zip(keys[: fitted.n_features], row, strict=False))
        return Explanation(
            prediction,
            category,
            rival,
            chance,
            is_inside,
            near,
            far,
            contributions,
            values,
            reasons,
            strangeness,
        )

    rows = zip(*shown_columns(core, table), strict=True)
    strange = of_abstentions(fitted, table, threads)
    chances = probabilities_of(fitted, table, threads)
    return list(map(explanation, cases, predictions.tolist(), chances, rows, all_numbers, strange))
