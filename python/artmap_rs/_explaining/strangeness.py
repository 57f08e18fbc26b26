"""Which features make a row strange."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .._core import Model
from .._fitted import Fitted
from .._input.table import Level, Table
from .._shapes import column_keys, levels_of
from .._text import aligned, braced, clipped, html_table, percent, value_text
from .conditions import numeric_features
from .rows import CELL_WIDTH, MOST_REASONS, feature_text, shown_columns

#: A feature with less of the strangeness is not worth a line.
_LEAST_SHARE = 0.02


class Departure(NamedTuple):
    """A feature, the row's value of it, its `usual` values, and its `share` of the strangeness."""

    feature: str | int
    value: Level
    usual: str
    share: float


@dataclass(frozen=True, repr=False)
class Strangeness:
    """How strange a row is, and in which features.

    Attributes
    ----------
    is_strange : bool
        Whether the model abstains on the row, or takes it for an anomaly.
    score, threshold : float
        The row's `score_samples`, and the model's `threshold_`, which may be None.
    contributions : dict
        By feature, its share of the row's distance from the nearest categories.
    values : dict
        The row, by feature.
    reasons : list of Departure
        The five features, at most, that have the largest shares.
    """

    is_strange: bool
    score: float
    threshold: float | None
    contributions: Mapping[str | int, float]
    values: Mapping[str | int, Level] = field(compare=False)
    reasons: list[Departure] = field(compare=False)
    #: The column of the first reason, if the row's number there is beyond all the training rows.
    _beyond: int | None = field(compare=False)
    #: Whether that value is usual by itself.
    _is_usual: bool = field(compare=False)

    @property
    def prediction(self) -> int:
        """A detector's answer: −1 for a strange row, and 1 for an ordinary one."""
        return -1 if self.is_strange else 1

    def __repr__(self) -> str:
        rows = [[clipped(cell, CELL_WIDTH) for cell in row] for row in self._table()]
        return "\n".join([self._verdict(), *(aligned(rows) if self.reasons else [])])

    def _repr_html_(self) -> str:
        header, *rows = self._table()
        return html_table([self._verdict()], header, rows)

    def _verdict(self) -> str:
        threshold = "" if self.threshold is None else f", threshold {self.threshold:.3g}"
        verdict = "strange" if self.is_strange else "ordinary"
        return f"The row is {verdict} (score {self.score:.3g}{threshold})."

    def _table(self) -> list[list[str]]:
        rows = [
            [feature_text(feature), value_text(value), usual, percent(round(share, 2))]
            for feature, value, usual, share in self.reasons
        ]
        return [["feature", "value", "usual", "share"], *rows]

    def _summary(self) -> str:
        """A line for the explanation of an answer."""
        if not self.reasons:
            return "The model would abstain, since the row is strange."
        feature, value, usual = (clipped(cell, CELL_WIDTH) for cell in self._table()[1][:3])
        if self._is_usual:
            return (
                f"The model would abstain, as {feature} = {value} is unusual with the other values."
            )
        return f"The model would abstain, most of all for {feature} = {value} (usual: {usual})."


def usual_values(core: Model) -> list[str]:
    """For each of the model's columns, the values that are usual in it."""
    scaling, usual = core.scaling(), ["missing"] * len(core.column_names)
    for feature in numeric_features(core):
        ends = (scaling[f"columns.usual_{end}"][feature.index] for end in ("low", "high"))
        usual[feature.index] = " to ".join(dict.fromkeys(map(feature.roughly, ends)))
    for column, levels in levels_of(core).items():
        usual[column] = braced(levels["labels"])
    return usual


def strangenesses(fitted: Fitted, table: Table, threads: int) -> list[Strangeness]:
    """One for each row of `table`."""
    core = fitted.core
    keys, usual, threshold = column_keys(core), usual_values(core), core.threshold
    features = [keys[feature] for feature in core.column_features]
    numbers, scaling = core.translate(table).reshape(table.n_rows, -1), core.scaling()
    are_beyond = (numbers < scaling["columns.seen_low"]) | (numbers > scaling["columns.seen_high"])
    low, high = scaling["columns.usual_low"], scaling["columns.usual_high"]
    # A level that the model knows is translated to a number of at least 0.
    are_usual = np.where(np.isnan(low), numbers >= 0, (low <= numbers) & (numbers <= high))
    shares = core.departures(table, threads).reshape(table.n_rows, -1)
    scores = core.score_samples(table, threads).tolist()
    are_strange = (core.predict_or_abstain(table, threads) < 0).tolist()

    def strangeness(row: int, cells: tuple[Level, ...]) -> Strangeness:
        own = shares[row].tolist()
        largest = (-shares[row]).argsort(kind="stable")[:MOST_REASONS].tolist()
        shown = [column for column in largest if own[column] >= _LEAST_SHARE] or largest[:1]
        contributions = dict.fromkeys(features, 0.0)
        for feature, share in zip(features, own, strict=True):
            contributions[feature] += share
        return Strangeness(
            are_strange[row],
            scores[row],
            threshold,
            contributions,
            dict(zip(keys[: fitted.n_features], cells, strict=False)),
            [Departure(keys[it], cells[it], usual[it], own[it]) for it in shown if own[it]],
            shown[0] if are_beyond[row, shown[0]] and own[shown[0]] else None,
            bool(are_usual[row, shown[0]]),
        )

    rows = zip(*shown_columns(core, table), strict=True)
    return [strangeness(row, cells) for row, cells in enumerate(rows)]


def of_abstentions(fitted: Fitted, table: Table, threads: int) -> list[Strangeness | None]:
    """One for each row on which the model abstains, and None for the others."""
    found: list[Strangeness | None] = [None] * table.n_rows
    rows = (fitted.core.predict_or_abstain(table, threads) < 0).nonzero()[0]
    if len(rows):
        for row, own in zip(rows, strangenesses(fitted, table.take(rows), threads), strict=True):
            found[row] = own
    return found
