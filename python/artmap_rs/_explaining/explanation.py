"""Why a row got its answer, in a few lines."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from numpy.typing import NDArray

from .._fitted import Fitted
from .._input.table import Level, Table
from .._shapes import column_keys
from .._text import aligned, clipped, html_table, outcome_text, percent, value_text
from .categories import Category
from .rows import CELL_WIDTH, MOST_REASONS, feature_text, shown_columns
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


class Reason(NamedTuple):
    """A feature that speaks for an answer: the row's value, and the two categories' ranges."""

    feature: str | int
    value: Level
    range: str
    runner_up_range: str | None


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why a row got its `prediction`.

    Attributes
    ----------
    probability : float or None
        A classifier's probability of the prediction.
    category, runner_up : Category
        The strongest of the predicted class, and of any other class or cluster, if there is one.
    voter : int or None
        In an ensemble, those two belong to `estimators_[voter]`, whose case is the most typical.
    is_inside : bool
        Whether the row lies in `category`. For a Gaussian, that is within two deviations.
    distance, runner_up_distance : float
        From the row to the two. An ensemble's are means over its voters, each by its weight.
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
    voter: int | None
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
        owner = "" if self.voter is None else f" of voter {self.voter}"
        notes = [answer, f"The row is {where} {_named(self.category, owner)}."]
        if self.runner_up:
            notes.append(f"The runner-up is {_named(self.runner_up, '')}.")
        if self.runner_up and self.runner_up_distance <= self.distance:
            others = (
                "size or support decides" if self.voter is None else "the rest of the vote decides"
            )
            notes.append(f"On the whole the row is no nearer to the first, so {others}.")
        if self.runner_up and self.voter is not None:
            notes.append("The features are ranked over all the voters.")
        return notes

    def _table(self) -> list[list[str]]:
        titles = [category._title for category in (self.category, self.runner_up) if category]
        rows = [
            [feature_text(feature), value_text(value), *(text for text in ranges if text)]
            for feature, value, *ranges in self.reasons
        ]
        return [["feature", "value", *(f"in {title}" for title in titles)], *rows]


def _named(category: Category, owner: str) -> str:
    outcome = clipped(outcome_text(category.outcome), 60)
    shape = _SHAPE_NAMES[category.layer]
    return f"{shape} {category._title}{owner} -> {outcome} ({category._support_text})"


def _columns_to_show(
    category: Category, rival: Category | None, parts: list[float], is_pooled: bool
) -> list[int]:
    """The columns to show: those that contribute most or, if none does, those that it limits."""
    if category.layer == "rules":
        return list(category._extents)
    favouring = sorted((c for c, part in enumerate(parts) if part > 0), key=lambda c: -parts[c])
    if favouring and not is_pooled:
        return favouring[:MOST_REASONS]
    # Over many voters, even a useless feature adds up to a little.
    favouring = [column for column in favouring if parts[column] > parts[favouring[0]] / 5]
    # One voter's ranges need not differ wherever the others' do.
    theirs = rival._extents if rival else {}
    columns = favouring or [column for column in category._extents if column >= 0]
    differing = [c for c in columns if category._extents.get(c) != theirs.get(c)]
    return (differing or columns)[:MOST_REASONS]


def explanations(
    fitted: Fitted,
    table: Table,
    threads: int,
    predictions: NDArray[Any],
    category_of: Callable[[int | None, int], Category],
) -> list[Explanation]:
    """`category_of` writes a category, given its voter and its index."""
    core, category_of = fitted.core, cache(category_of)
    cases = json.loads(core.explain(table, threads))
    chances: list[float | None] = [None] * table.n_rows
    if fitted.classes is not None:
        chances = core.predict_proba(table, threads).reshape(table.n_rows, -1).max(axis=1).tolist()
    keys = column_keys(core)
    features = [keys[feature] for feature in core.column_features]

    def explanation(
        case: Any, prediction: Any, chance: float | None, row: Any, strangeness: Strangeness | None
    ) -> Explanation:
        voter, parts = case["voter"], case["contributions"]
        category = category_of(voter, case["category"])
        rival = None if case["runner_up"] is None else category_of(voter, case["runner_up"])
        columns = _columns_to_show(category, rival, parts, voter is not None)
        if strangeness and strangeness._beyond is not None:
            columns = list(dict.fromkeys([strangeness._beyond, *columns]))[:MOST_REASONS]
        reasons = [
            Reason(
                keys[column],
                row[column],
                category._extents.get(column, "any"),
                rival._extents.get(column, "any") if rival else None,
            )
            for column in columns
        ]
        near, far = case["distances"]
        contributions: dict[str | int, float] = {}
        for feature, part in zip(features, parts, strict=False):
            contributions[feature] = contributions.get(feature, 0.0) + part
        values = dict(zip(keys[: fitted.n_features], row, strict=False))
        return Explanation(
            prediction,
            category,
            rival,
            voter,
            chance,
            case["is_inside"],
            near,
            far,
            contributions,
            values,
            reasons,
            strangeness,
        )

    rows = zip(*shown_columns(core, table), strict=True)
    strange = of_abstentions(fitted, table, threads)
    return list(map(explanation, cases, predictions.tolist(), chances, rows, strange))
