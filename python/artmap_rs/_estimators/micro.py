"""Micro-ARTMAP."""

from .._types import Auto
from .batch import BatchClassifier, measure_and_goal
from .definition import estimator


@estimator
class MicroARTMAP(BatchClassifier):
    """Micro-ARTMAP: large boxes for the general rules, and smaller ones for their exceptions.

    It is our reconstruction. It is a batch method, and has no `partial_fit`.

    Parameters
    ----------
    max_entropy : float from 0 to 64, "auto" or None, default="auto"
        Training ends at this entropy of the classes, given the boxes, in bits. None is one pass.
        "auto" is ours: it chooses by validation, deletes many boxes at once, and at the end drops
        those that answer for only one row. A number gives the published procedure.
    max_category_entropy : float from 0 to 64 or None, default=0
        The most that one box may add to that entropy by learning a row.
    initial_vigilance : float from 0 to 1, default=0.5
        The vigilance of the first boxes. The published one is 0.
    vigilance_step : float above 0, at most 1, default=0.02
        How much smaller the boxes must be that replace one.
    max_iter : int, default=1000
        The most epochs.
    max_categories : int or None, default=None
        Training ends, with a `ConvergenceWarning`, before an epoch that would need more boxes.
    {shared}

    Attributes
    ----------
    boxes_ : Boxes
    entropy_, max_entropy_ : float
        What training reached, and its goal.
    stop_reason_ : "max_entropy", "irreducible", "max_iter" or "max_categories"

    References
    ----------
    Gómez-Sánchez, Dimitriadis, Cano-Izquierdo and López-Coronado, IEEE Trans. Neural Networks
    13(1), 2002.

    Examples
    --------
    >>> from artmap_rs import MicroARTMAP
    >>> model = MicroARTMAP(max_entropy=0, initial_vigilance=0, bounds=(-1, 10), shuffle=False)
    >>> model = model.fit([[0], [9], [4], [5]], ["out", "out", "in", "in"])
    >>> model.n_categories_, model.predict_one([4.5])
    (2, 'in')
    """

    max_entropy: Auto | None = "auto"
    max_category_entropy: float | None = 0
    initial_vigilance: float = 0.5
    vigilance_step: float = 0.02

    _goal = ("max_entropy", "an entropy")

    @property
    def entropy_(self) -> float:
        return measure_and_goal(self._state())[0]

    @property
    def max_entropy_(self) -> float:
        return measure_and_goal(self._state())[1]
