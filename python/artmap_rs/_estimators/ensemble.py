"""What the ensembles share."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base import ARTEstimator
from .._classifier import OnlineClassifier
from .._fitted import Fitted
from .._rules import Explanation, count
from .._table import Table
from .singles import SINGLES


class Ensemble(OnlineClassifier):
    """The base of the classifiers that have voters in place of categories."""

    _layers = ()

    @property
    def estimators_(self) -> list[Any]:
        return voters_of(self._current())

    def apply(self, X: ArrayLike) -> NDArray[np.intp]:
        """The index of each row's winning category in each voter, as (rows, voters)."""
        fitted, table = self._question(X)
        return np.column_stack(
            [core.apply(table, self._threads()) for core in fitted.core.voters()]
        )

    def describe(self, top: int | None = 3) -> str:
        """Each voter's `top` categories by support, or all for `None`."""
        voters = self.estimators_
        parts = [f"Voter {number}, {voter.describe(top)}" for number, voter in enumerate(voters)]
        return "\n\n".join([f"{self._kind}: {count(len(voters), 'voter', 'voters')}", *parts])

    def _explain(self, table: Table) -> list[Explanation]:
        """Each row is explained by the voter that is surest of the ensemble's class."""
        ensemble = self._frozen()
        fitted, voters, threads = ensemble._state(), ensemble.estimators_, self._threads()
        codes, rows = fitted.core.predict(table, threads), np.arange(table.n_rows)
        ballots = (voter._state().core.predict_proba(table, threads) for voter in voters)
        surest = np.argmax(
            [ballot.reshape(table.n_rows, -1)[rows, codes] for ballot in ballots], axis=0
        )
        explanations = {}
        for number in np.unique(surest).tolist():
            chosen = rows[surest == number]
            for row, explanation in zip(
                chosen, voters[number]._explain(table.take(chosen)), strict=True
            ):
                prediction = fitted.known_classes.values[codes[row]]
                explanations[row] = replace(explanation, prediction=prediction, voter=number)
        return [explanations[row] for row in rows]


def voters_of(fitted: Fitted) -> list[ARTEstimator]:
    cores = fitted.core.voters()
    return [SINGLES[core.kind]._from_state(Fitted(core, fitted.classes)) for core in cores]
