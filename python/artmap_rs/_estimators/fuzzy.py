"""Fuzzy ARTMAP, PROBART and ART-EMAP."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .._classifier import OnlineClassifier
from .._input.labels import as_labels
from .._types import Labels
from .definition import estimator
from .mixins import HasBoxes, MatchTracking, Resonance


@estimator
class FuzzyARTMAP(OnlineClassifier, HasBoxes, MatchTracking, Resonance):
    """Fuzzy ARTMAP: boxes of one class each, which grow to hold the rows of their class.

    Parameters
    ----------
    {shared}

    Attributes
    ----------
    boxes_ : Boxes

    References
    ----------
    Carpenter, Grossberg, Markuzon, Reynolds and Rosen, IEEE Trans. Neural Networks 3(5), 1992.

    Examples
    --------
    >>> from artmap_rs import FuzzyARTMAP
    >>> model = FuzzyARTMAP().fit([[1, 20], [5, 80]], ["small", "large"])
    >>> model.predict_one([4.5, 70])
    'large'
    """

    readout: Literal["winner", "neighbors"] = "winner"


@estimator
class PROBART(OnlineClassifier, HasBoxes, Resonance):
    """PROBART: Fuzzy ART's boxes, each of which counts its classes and predicts the commonest.

    Without match tracking, noisy labels add no categories.

    Parameters
    ----------
    {shared}

    Attributes
    ----------
    boxes_ : Boxes

    References
    ----------
    Marriott and Harrison, Neural Networks 8(4), 1995.

    Examples
    --------
    >>> from artmap_rs import PROBART
    >>> model = PROBART(shuffle=False).fit([[0], [0], [0], [9]], ["a", "a", "b", "b"])
    >>> model.boxes_.class_counts.tolist()
    [[2, 1], [0, 1]]
    """

    vigilance: float = 0.95
    readout: Literal["winner", "neighbors"] = "winner"


@estimator
class ARTEMAP(OnlineClassifier, HasBoxes, MatchTracking, Resonance):
    """ART-EMAP: trains as Fuzzy ARTMAP, and predicts by a vote of the best categories.

    Parameters
    ----------
    class_contrast : float above 0, default=3
        The classes' totals are raised to this power.
    decision_criterion : float from 1, default=2
        With `abstain_rate=None`, `predict_or_abstain` answers only if the best total is this
        many times the second.
    {shared}

    Attributes
    ----------
    boxes_ : Boxes

    References
    ----------
    Carpenter and Ross, IEEE Trans. Neural Networks 6(4), 1995.

    Examples
    --------
    >>> from artmap_rs import ARTEMAP
    >>> model = ARTEMAP().fit([[0], [10]], ["cup", "pot"])
    >>> model.predict_accumulated([[1], [2], [6], [9]], groups=[7, 7, 7, 8]).tolist()
    ['cup', 'pot']
    """

    n_active: int | None = 3
    contrast: float = 10
    class_contrast: float = 3
    decision_criterion: float = 2

    def predict_accumulated(self, X: ArrayLike, groups: ArrayLike) -> Labels:
        """Add up the evidence of the rows in each group, which are views of one object.

        Returns one label for each group, in the order of `numpy.unique(groups)`.
        """
        fitted, table = self._read_rows(X)
        names, members = np.unique(as_labels(groups, "groups"), return_inverse=True)
        if len(members) != table.n_rows:
            raise ValueError(f"X has {table.n_rows} rows, but groups has {len(members)}")
        evidence = fitted.core.predict_proba(table, self._threads()).reshape(table.n_rows, -1)
        totals = np.zeros((len(names), evidence.shape[1]))
        np.add.at(totals, members, evidence)
        labels: Labels = fitted.known_classes.labels[totals.argmax(axis=1)]
        return labels
