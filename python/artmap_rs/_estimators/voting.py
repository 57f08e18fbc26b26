"""An ensemble of ARTMAP classifiers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.metaestimators import available_if
from typing_extensions import Self

from .. import _params
from .._base import OPTIONS, ARTEstimator
from .._classifier import Classifier, OnlineClassifier
from .._core import checked_params
from .._fitted import Fitted
from .._rules import Explanation, count
from .._table import Table
from .._types import Row
from .definition import estimator
from .singles import SINGLES


def _is_online(model: "VotingARTMAP") -> bool:
    voters = model.estimators if isinstance(model.estimators, Sequence) else ()
    return all(isinstance(voter, OnlineClassifier) for voter in voters)


@estimator
class VotingARTMAP(Classifier):
    """Voters that each see the features and the rows in their own way, and are pooled.

    Parameters
    ----------
    estimators : list of artmap_rs classifiers or None, default=None
        The kinds of voter, which take turns to fill `n_voters` places. None mixes Fuzzy
        ARTMAP, Bayesian ARTMAP and PROBART, each voter with feature weights of its own. The
        parameters below are the ensemble's to set, and not the voters'.
    n_voters : int from 1 to 1000, default=54
    pooling : "auto", "learned" or "mean", default="auto"
        "learned" gives each kind the say that its answers in training have earned, which also
        calibrates the probabilities. "mean" averages the kinds, and its default voters all see
        the features alike. "auto" is "learned" for the default voters, and else "mean".
    shuffle : bool, default=True
        Whether the voters differ. In `fit` each has its own order. A stream has only one, so
        there, if all see the features alike, a quarter of them pass over each row.
    max_categories : int or None, default=None
        The limit for each voter.
    n_jobs : int or None, default=None
        Threads for fitting the voters and for prediction.
    {shared}

    Attributes
    ----------
    estimators_ : list of classifiers
        Copies of the voters.

    Examples
    --------
    >>> from artmap_rs import VotingARTMAP, datasets
    >>> X, y = datasets.make_irregular(500, random_state=0)
    >>> len(VotingARTMAP(n_voters=5).fit(X, y).estimators_)
    5
    """

    _layers = ()

    estimators: Sequence[Classifier] | None = None
    n_voters: int = 54
    pooling: Literal["auto", "learned", "mean"] = "auto"

    @property
    def estimators_(self) -> list[Any]:
        return _voters_of(self._current())

    @available_if(_is_online)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn more rows, in the order given. A new class may appear at any time."""
        return self._partial_fit(X, y, classes)

    @available_if(_is_online)  # type: ignore[untyped-decorator]
    def learn_one(self, x: Row, y: Any) -> Self:
        """Learn one row: a 1-D sequence, or a mapping by feature name."""
        return self._learn_one(x, y)

    def set_params(self, **params: Any) -> Self:
        """Set the ensemble's parameters. Voters are changed by giving a new list."""
        if nested := [name for name in params if name.startswith("estimators__")]:
            raise ValueError(f"{nested[0]} cannot be set; set estimators to a whole new list")
        super().set_params(**params)
        return self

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
        return "\n\n".join([f"VotingARTMAP: {count(len(voters), 'voter', 'voters')}", *parts])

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

    def _after_fitting(self, fitted: Fitted) -> None:
        # Boosted voters warn if they stopped short.
        for voter in [] if _is_online(self) else _voters_of(fitted):
            voter._after_fitting(voter._state())

    def _rows_to_visit(self, n_rows: int) -> int | None:
        return n_rows * self.n_voters if self.estimators is None else None

    def _draw_seed(self) -> int:
        checked_params(self._kind, self._params_json())
        return int(_params.generator(self.random_state).randint(2**31 - 1))

    def _params_json(self) -> str:
        """The core could say only that the list is wrong, so each voter is checked alone first."""
        for voter in self.estimators if isinstance(self.estimators, list | tuple) else ():
            if isinstance(voter, ARTEstimator):
                checked_params(voter._kind, voter._params_json())
                for name in OPTIONS.keys() & voter._encoded_as_voter()["params"].keys():
                    raise ValueError(f"set {name} on the VotingARTMAP, not on its estimators")
        return super()._params_json()

    @classmethod
    def _decode(cls, name: str, value: Any) -> Any:
        if name == "estimators" and value is not None:
            return [SINGLES[voter["kind"]]._from_params(voter["params"]) for voter in value]
        return super()._decode(name, value)


def _voters_of(fitted: Fitted) -> list[ARTEstimator]:
    cores = fitted.core.voters()
    return [SINGLES[core.kind]._from_state(Fitted(core, fitted.classes)) for core in cores]
