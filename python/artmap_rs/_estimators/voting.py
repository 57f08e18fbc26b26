"""An ensemble of ARTMAP classifiers."""

import json
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from sklearn.utils.metaestimators import available_if
from typing_extensions import Self

from .. import _params
from .._base import ARTEstimator
from .._classifier import Classifier, OnlineClassifier
from .._core import checked_params
from .._declared import defaults_of
from .._fitted import Fitted
from .definition import ESTIMATORS, estimator
from .ensemble import Ensemble, voters_of
from .mixins import Forgetting, TakesWeights

#: The parameters that are the model's and not its algorithm's, with their defaults.
_ENSEMBLE_OPTIONS = defaults_of(Classifier) | defaults_of(Forgetting)


def _is_online(model: "VotingARTMAP") -> bool:
    voters = model.estimators if isinstance(model.estimators, Sequence) else ()
    return all(isinstance(voter, OnlineClassifier) for voter in voters)


def _encoded_voter(voter: Any) -> Any:
    """The core could say only that the list is wrong, so each voter is checked alone first."""
    if not (isinstance(voter, ARTEstimator) and voter._layers):
        return _params.encode(voter)
    params = voter._params_json()
    checked_params(voter._kind, params)
    own = json.loads(params)
    for name, default in _ENSEMBLE_OPTIONS.items():
        if own.pop(name, default) != default:
            raise ValueError(f"set {name} on the VotingARTMAP, not on its estimators")
    return {"kind": voter._kind, "params": own}


@estimator
class VotingARTMAP(Ensemble, Forgetting, TakesWeights):
    """An additive model, pooled with voters that each see the rows in their own way.

    The additive model copes with large and noisy tables. The voters remember rows, take a new class
    from one row, and tell strange rows. Only `fit` makes the additive model, so a stream from empty
    has just the voters.

    Parameters
    ----------
    estimators : list of artmap_rs classifiers or None, default=None
        The kinds of voter, which take turns to fill `n_voters` places. None mixes Fuzzy
        ARTMAP, Bayesian ARTMAP and PROBART, each voter with feature weights of its own. The
        parameters below are the ensemble's to set, and not the voters'.
    n_voters : int from 1 to 1000, default=16
    n_modules : int from 0 to 10000, default=256
        As in `AdditiveARTMAP`. With 0 there is no additive model. Nor is there one with
        `estimators`, `pooling="mean"`, a `horizon` or under 20 rows, or unless 2 to 31 classes
        have five rows or more.
    pooling : "auto", "learned" or "mean", default="auto"
        "learned" gives each kind the weight that its answers in training have earned, which also
        calibrates the probabilities. "mean" averages the kinds, and its default voters all see
        the features alike. "auto" is "learned" for the default voters, and else "mean".
    shuffle : bool, default=True
        Whether the voters differ. In `fit` each has its own order. A stream or a `horizon` allows
        only one, so then, if all see the features alike, a quarter of them pass over each row.
    max_categories : int or None, default=None
        The limit for each voter. With None, a default voter has at most 2,000 categories, and in
        `fit` stops learning once it is full. Any other voter has no limit.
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

    estimators: Sequence[Classifier] | None = None
    n_voters: int = 16
    n_modules: int = 256
    pooling: Literal["auto", "learned", "mean"] = "auto"

    partial_fit = available_if(_is_online)(Ensemble.partial_fit)
    learn_one = available_if(_is_online)(Ensemble.learn_one)
    test_then_train = available_if(_is_online)(Ensemble.test_then_train)
    forget = available_if(_is_online)(Ensemble.forget)

    def set_params(self, **params: Any) -> Self:
        """Set the ensemble's parameters. Voters are changed by giving a new list."""
        if nested := [name for name in params if name.startswith("estimators__")]:
            raise ValueError(f"{nested[0]} cannot be set; set estimators to a whole new list")
        super().set_params(**params)
        return self

    def _after_fitting(self, fitted: Fitted) -> None:
        # Boosted voters warn if they stopped short.
        for voter in [] if _is_online(self) else voters_of(fitted):
            voter._after_fitting(voter._state())

    def _rows_to_visit(self, n_rows: int, fitted: Fitted) -> None:
        return None

    def _encoded(self, name: str) -> Any:
        if name == "estimators" and isinstance(self.estimators, list | tuple | np.ndarray):
            return [_encoded_voter(voter) for voter in self.estimators]
        return super()._encoded(name)

    @classmethod
    def _decode(cls, name: str, value: Any) -> Any:
        if name == "estimators" and value is not None:
            return [ESTIMATORS[voter["kind"]]._from_params(voter["params"]) for voter in value]
        return super()._decode(name, value)
