"""Distributed ARTMAP, and its special cases ARTMAP-IC and Default ARTMAP."""

from typing import Literal

from .._classifier import OnlineClassifier
from .._types import Floats
from .definition import estimator
from .mixins import HasBoxes, MatchTracking, Resonance


class VotesByCost(OnlineClassifier, HasBoxes, MatchTracking, Resonance):
    """The base of the three."""

    vigilance: float = 0.85
    alpha: float = 0.01
    match_tracking: Literal["MT+", "MT-", "off"] = "MT-"
    epsilon: float = 1e-3
    n_active: int | None = None
    contrast: float = 8

    @property
    def instance_counts_(self) -> Floats:
        return self._state().shapes()["boxes.instance_counts"].copy()


@estimator
class DefaultARTMAP(VotesByCost):
    """Default ARTMAP: the best box alone learns, and all that are near enough vote.

    The published settings are `vigilance=0` and `contrast=1`.

    Parameters
    ----------
    {shared}

    Attributes
    ----------
    boxes_ : Boxes
    instance_counts_ : ndarray
        How many rows each box has learned.

    References
    ----------
    Carpenter, "Default ARTMAP", 2003.

    Examples
    --------
    >>> from artmap_rs import DefaultARTMAP
    >>> DefaultARTMAP().fit([[0], [1], [9]], ["low", "low", "high"]).predict_one([7])
    'high'
    """


@estimator
class ARTMAPIC(VotesByCost):
    """ARTMAP-IC: Default ARTMAP, with each vote multiplied by its box's count of rows.

    The published settings are `vigilance=0` and `contrast=1`.

    Parameters
    ----------
    instance_counting : bool, default=True
        Without the counts it is Default ARTMAP.
    {shared}

    Attributes
    ----------
    boxes_ : Boxes
    instance_counts_ : ndarray
        How many rows each box has learned.

    References
    ----------
    Carpenter and Markuzon, 1998.

    Examples
    --------
    >>> from artmap_rs import ARTMAPIC
    >>> ARTMAPIC().fit([[0], [1], [9]], ["low", "low", "high"]).predict_one([7])
    'high'
    """

    instance_counting: bool = True


@estimator
class DistributedARTMAP(VotesByCost):
    """Distributed ARTMAP: ARTMAP-IC whose boxes learn together while their vote is right.

    The published settings are `vigilance=0` and `contrast=1`.

    Parameters
    ----------
    distributed_learning : bool, default=True
        Without it the best box alone learns, as in ARTMAP-IC.
    {shared}

    Attributes
    ----------
    boxes_ : Boxes
    instance_counts_ : ndarray
        How many rows each box has learned.

    References
    ----------
    Carpenter, Milenova and Noeske, Neural Networks, 1998.

    Examples
    --------
    >>> from artmap_rs import DistributedARTMAP
    >>> DistributedARTMAP().fit([[0], [1], [9]], ["low", "low", "high"]).predict_one([7])
    'high'
    """

    distributed_learning: bool = True
