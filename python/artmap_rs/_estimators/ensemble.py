"""What the ensembles share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base import ARTEstimator
from .._classifier import OnlineClassifier
from .._explaining.categories import SHOWN_CONDITIONS
from .._fitted import Fitted
from .._text import Description, count, described, html_table
from .definition import ESTIMATORS


class Ensemble(OnlineClassifier):
    """The base of the classifiers that have voters in place of categories."""

    _layers = ()
    _has_winner = False

    @property
    def estimators_(self) -> list[Any]:
        return voters_of(self._current())

    def apply(self, X: ArrayLike) -> NDArray[np.intp]:
        """The index of each row's winning category in each voter, as (rows, voters)."""
        fitted, table = self._read_rows(X)
        return np.column_stack(
            [core.apply(table, self._threads()) for core in fitted.core.voters()]
        )

    def describe(
        self, top: int | None = 3, conditions: int | None = SHOWN_CONDITIONS
    ) -> Description:
        """Each voter's `top` categories by support, each with its weightiest `conditions`."""
        parts = [voter.describe(top, conditions) for voter in self.estimators_]
        title = f"{self._kind}: {count(len(parts), 'voter', 'voters')}"
        lines, html = [title], html_table([title], (), ())
        for number, part in enumerate(parts):
            name = self._voter_name(number)
            lines += ["", f"{name}, {part}"]
            html += f"<details><summary>{name}</summary>{part.html}</details>"
        return described(lines, html)

    def _voter_name(self, number: int) -> str:
        return f"Voter {number}"


def voters_of(fitted: Fitted) -> list[ARTEstimator]:
    cores = fitted.core.voters()
    return [ESTIMATORS[core.kind]._from_state(Fitted(core, fitted.classes)) for core in cores]
