"""FasArt and FasBack."""

from .._classifier import OnlineClassifier
from .._types import Auto, Floats
from .definition import estimator
from .mixins import Forgetting, HasBoxes, MatchTracking
from .regressors import TwoModuleRegressor


class FuzzySets(HasBoxes, MatchTracking, Forgetting):
    """Boxes with centers, whose activation falls off in triangles."""

    vigilance: float = 0.9
    gamma: Auto = "auto"
    learning_rate: float = 1.0
    center_rate: float = 0.2

    @property
    def centers_(self) -> Floats:
        return self._state().shapes()["boxes.centers"].copy()


@estimator
class FasArt(OnlineClassifier, FuzzySets):
    """FasArt: Fuzzy ARTMAP whose boxes are fuzzy sets, and answer by their activations.

    It is our reconstruction.

    Parameters
    ----------
    {shared}

    Attributes
    ----------
    boxes_ : Boxes
    centers_ : ndarray
        Where each box's activation peaks.

    References
    ----------
    Cano Izquierdo, Dimitriadis, Gómez Sánchez and López Coronado, Neural Networks 14, 2001.

    Examples
    --------
    >>> from artmap_rs import FasArt
    >>> FasArt(gamma=1).fit([[0], [4]], ["low", "high"]).predict_proba([[1]]).round(2).tolist()
    [[0.25, 0.75]]
    """


@estimator
class FasBackRegressor(TwoModuleRegressor, FuzzySets):
    """FasBack: FasArt for real outputs, with gradient steps on its centers and outputs.

    It is our reconstruction.

    Parameters
    ----------
    gradient_rate : float from 0 to 1, default=0.1
        The size of the step that each row causes. With 0 it is FasArt.
    max_iter : int, default=1
        The epochs of `fit`.
    {shared}

    Attributes
    ----------
    boxes_ : Boxes
    centers_ : ndarray
        Where each box's activation peaks.
    target_boxes_ : TargetBoxes

    References
    ----------
    Cano Izquierdo, Dimitriadis, Gómez Sánchez and López Coronado, Neural Networks 14, 2001.

    Examples
    --------
    >>> from artmap_rs import FasBackRegressor
    >>> FasBackRegressor(gamma=1).fit([[0], [4]], [10.0, 50.0]).predict([[1]]).round().tolist()
    [20.0]
    """

    target_vigilance: float = 0.9
    gradient_rate: float = 0.1
