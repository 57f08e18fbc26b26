"""Boosted ARTMAP."""

from dataclasses import dataclass

from .._shapes import Record
from .._types import Auto, Floats, Integers
from .batch import BatchClassifier, measure_and_goal
from .definition import estimator


@dataclass(frozen=True, eq=False, repr=False)
class BoostingHistory(Record):
    """The `training_error` and `n_categories` after each epoch."""

    section = "history"
    training_error: Floats
    n_categories: Integers


@estimator
class BoostedARTMAP(BatchClassifier):
    """Boosted ARTMAP: starts from large boxes, and splits only those that err.

    With a `desired_error` above the noise in the labels, it needs very few boxes.
    It is a batch method, and has no `partial_fit`.

    Parameters
    ----------
    desired_error : float from 0 to 1 or "auto", default="auto"
        Boosting ends at this training error. "auto" chooses it by validation.
    initial_vigilance : float from 0 to 1, default=0.1
        The vigilance of the first boxes.
    vigilance_step : float above 0, at most 1, default=0.1
        How far an erring box's vigilance rises in an epoch, but at most halfway to 1.
    max_iter : int, default=1000
        The most epochs.
    max_categories : int or None, default=None
        Boosting ends, with a `ConvergenceWarning`, before an epoch that would need more boxes.
    n_jobs : int or None, default=None
        Threads for the validation folds and for prediction.
    {shared}

    Attributes
    ----------
    boxes_ : Boxes
    desired_error_ : float
    training_error_ : float
    history_ : BoostingHistory
    stop_reason_ : "desired_error", "irreducible", "max_iter" or "max_categories"

    References
    ----------
    Verzi, Heileman, Georgiopoulos and Healy, "Boosted ARTMAP", 1998.

    Examples
    --------
    >>> from artmap_rs import BoostedARTMAP, datasets
    >>> X, y = datasets.make_nested_gaussians(1000, random_state=0)
    >>> model = BoostedARTMAP(desired_error=0.2).fit(X, y)
    >>> model.training_error_ <= 0.2, model.n_categories_ < 30
    (True, True)
    """

    desired_error: Auto = "auto"
    initial_vigilance: float = 0.1
    vigilance_step: float = 0.1

    _goal = ("desired_error", "a training error")

    @property
    def history_(self) -> BoostingHistory:
        return self._state().record(BoostingHistory)

    @property
    def training_error_(self) -> float:
        return measure_and_goal(self._state())[0]

    @property
    def desired_error_(self) -> float:
        return measure_and_goal(self._state())[1]
