"""An answer as a sum of what each feature adds, in the answer's own units."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._fitted import Fitted
from .._input.table import Level, Table
from .._shapes import column_keys
from .._text import aligned, clipped, html_table, outcome_text, percent, value_text
from .rows import CELL_WIDTH, MOST_REASONS, Reason, feature_text, probabilities_of, shown_columns
from .strangeness import Strangeness, of_abstentions, usual_values


@dataclass(frozen=True, repr=False)
class Attribution:
    """Why a row got its `prediction`, as a sum.

    `base` plus the `contributions` is the probability of the predicted class, or the predicted
    value. For several outputs, each of those numbers is a list.

    Attributes
    ----------
    probability : float or None
        A classifier's probability of the prediction.
    base : float
        The mean answer for made-up rows that are typical of each column.
    contributions : dict
        By feature, an estimate of its Shapley value.
    values : dict
        The row, by feature.
    reasons : list of Reason
        The five features, at most, that change the answer most. A value that makes the row
        strange, and lies beyond all the training rows, comes first.
    strangeness : Strangeness or None
        Why the model would abstain on the row, if it would.
    """

    prediction: Any
    probability: float | None
    base: Any
    contributions: Mapping[str | int, Any]
    values: Mapping[str | int, Level] = field(compare=False)
    strangeness: Strangeness | None = field(compare=False)
    _usual: Mapping[str | int, str] = field(compare=False)

    @property
    def reasons(self) -> list[Reason]:
        sizes = {feature: np.abs(amount).sum() for feature, amount in self.contributions.items()}
        largest = sorted(filter(sizes.__getitem__, sizes), key=lambda feature: -sizes[feature])
        if self.strangeness and self.strangeness._beyond is not None:
            first = self.strangeness.reasons[0].feature
            largest = list(dict.fromkeys([first] * (first in sizes) + largest))
        return [
            Reason(feature, self.values[feature], self._usual[feature], None)
            for feature in largest[:MOST_REASONS]
        ]

    def __repr__(self) -> str:
        rows = [[clipped(cell, CELL_WIDTH) for cell in row] for row in self._table()]
        return "\n".join(self._notes() + aligned(rows))

    def _repr_html_(self) -> str:
        header, *rows = self._table()
        return html_table(self._notes(), header, rows)

    def _notes(self) -> list[str]:
        return self._answer_notes() + ([self.strangeness._summary()] if self.strangeness else [])

    def _answer_notes(self) -> list[str]:
        answer = f"Answer: {clipped(outcome_text(self.prediction), 60)}"
        if self.probability is None:
            return [answer, f"A typical row gets {clipped(outcome_text(self.base), 60)}."]
        chance = f"(probability {percent(self.probability)})"
        return [f"{answer} {chance}", f"For a typical row its probability is {percent(self.base)}."]

    def _table(self) -> list[list[str]]:
        reasons = self.reasons
        rows = [
            [
                feature_text(feature),
                value_text(value),
                self._amount_text(self.contributions[feature]),
            ]
            for feature, value, *_ in reasons
        ]
        shown = {reason.feature for reason in reasons}
        others = [amount for feature, amount in self.contributions.items() if feature not in shown]
        if np.any(others):
            rows.append([f"{len(others)} more", "", self._amount_text(np.sum(others, axis=0))])
        return [["feature", "value", "adds"], *rows]

    def _amount_text(self, amount: Any) -> str:
        if self.probability is not None:
            return f"{100 * amount:+.1f} points"
        return ", ".join(
            f"{it:+.0f}" if 1e3 <= abs(it) < 1e12 else f"{it:+.4g}" for it in np.ravel(amount)
        )


def attributions(
    fitted: Fitted, table: Table, threads: int, predictions: NDArray[Any]
) -> list[Attribution]:
    """One for each row of `table`."""
    core = fitted.core
    chances = probabilities_of(fitted, table, threads)
    features = column_keys(core)[: fitted.n_features]
    usual = dict(zip(features, usual_values(core), strict=False))

    def attribution(
        case: Any, prediction: Any, chance: float | None, row: Any, strangeness: Strangeness | None
    ) -> Attribution:
        numbers = [case["base"], *case["contributions"]]
        base, *amounts = numbers if predictions.ndim == 2 else [number for (number,) in numbers]
        contributions = dict(zip(features, amounts, strict=True))
        values = dict(zip(features, row, strict=False))
        return Attribution(prediction, chance, base, contributions, values, strangeness, usual)

    cases = json.loads(core.attribute(table, threads))
    rows = zip(*shown_columns(core, table), strict=True)
    strange = of_abstentions(fitted, table, threads)
    return list(map(attribution, cases, predictions.tolist(), chances, rows, strange))
