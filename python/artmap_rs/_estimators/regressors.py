"""The two-module ARTMAPs, in which a second Fuzzy ART clusters the targets."""

from typing import Literal

from .._regressor import Regressor
from .._shapes import TargetBoxes
from .definition import estimator
from .mixins import HasBoxes, MatchTracking, Resonance


class TwoModuleRegressor(HasBoxes, Regressor):
    """A regressor that maps boxes of rows to boxes of targets."""

    target_vigilance: float = 0.95

    @property
    def target_boxes_(self) -> TargetBoxes:
        return self._state().record(TargetBoxes)


class BoxVoteRegressor(TwoModuleRegressor, Resonance):
    """A regressor whose best boxes vote."""

    n_active: int | None = 10
    contrast: float = 30
    box_output: Literal["auto", "mean", "center"] = "auto"


@estimator
class FuzzyARTMAPRegressor(BoxVoteRegressor, MatchTracking):
    """Fuzzy ARTMAP for one real output or several: each box maps to one cluster of targets.

    Parameters
    ----------
    {shared}

    Attributes
    ----------
    boxes_ : Boxes
        Their classes are the clusters in `target_boxes_`.
    target_boxes_ : TargetBoxes

    References
    ----------
    Carpenter, Grossberg, Markuzon, Reynolds and Rosen, IEEE Trans. Neural Networks 3(5), 1992.

    Examples
    --------
    >>> from artmap_rs import FuzzyARTMAPRegressor
    >>> model = FuzzyARTMAPRegressor(n_active=1).fit([[0], [1], [2]], [10.0, 20.0, 50.0])
    >>> model.predict_one([1.1])
    20.0
    """


@estimator
class PROBARTRegressor(BoxVoteRegressor):
    """PROBART for one real output or several: each box averages the targets that it has won.

    Parameters
    ----------
    {shared}

    Attributes
    ----------
    boxes_ : Boxes
        Their classes are the clusters in `target_boxes_`.
    target_boxes_ : TargetBoxes

    References
    ----------
    Marriott and Harrison, Neural Networks 8(4), 1995.

    Examples
    --------
    >>> from artmap_rs import PROBARTRegressor
    >>> model = PROBARTRegressor(n_active=1).fit([[0], [0], [5]], [10.0, 20.0, 50.0])
    >>> model.predict_one([0])
    15.0
    """

    vigilance: float = 0.95
