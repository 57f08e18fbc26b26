"""Hypersphere ARTMAP and Ellipsoid ARTMAP."""

from .._classifier import OnlineClassifier
from .._shapes import Ellipsoids, Spheres
from .._types import Auto
from .definition import estimator
from .mixins import MatchTracking, Resonance


@estimator
class HypersphereARTMAP(OnlineClassifier, MatchTracking, Resonance):
    """Hypersphere ARTMAP: Fuzzy ARTMAP with spheres in place of boxes.

    Parameters
    ----------
    max_radius : float above 0 or "auto", default="auto"
        The paper's R̄, on features scaled to [0, 1]. "auto" is half the unit cube's diagonal.
        No sphere grows past `max_radius * (1 - vigilance)`.
    {shared}

    Attributes
    ----------
    spheres_ : Spheres

    References
    ----------
    Anagnostopoulos and Georgiopoulos, Proc. Int. Joint Conf. Neural Networks, 2000.

    Examples
    --------
    >>> from artmap_rs import HypersphereARTMAP
    >>> model = HypersphereARTMAP(shuffle=False).fit([[0], [2], [100]], ["a", "a", "b"])
    >>> model.spheres_.radii.round(6).tolist()
    [[1.0], [0.0]]
    """

    _layers = (Spheres,)

    vigilance: float = 0.95
    max_radius: Auto = "auto"

    @property
    def spheres_(self) -> Spheres:
        return self._state().record(Spheres)


@estimator
class EllipsoidARTMAP(OnlineClassifier, MatchTracking, Resonance):
    """Ellipsoid ARTMAP: each category is stretched along the line of its first two rows.

    Parameters
    ----------
    axis_ratio : float above 0, at most 1, default=0.8
        The paper's μ: the minor axes over the major one.
    max_radius : float above 0 or "auto", default="auto"
        Half the paper's D, on features scaled to [0, 1]. "auto" makes D the unit cube's
        diagonal over `axis_ratio`.
    {shared}

    Attributes
    ----------
    ellipsoids_ : Ellipsoids

    References
    ----------
    Anagnostopoulos and Georgiopoulos, Proc. Int. Joint Conf. Neural Networks, 2001.

    Examples
    --------
    >>> from artmap_rs import EllipsoidARTMAP
    >>> model = EllipsoidARTMAP().fit([[0, 0], [2, 2], [100, 100]], ["a", "a", "b"])
    >>> model.n_categories_, model.predict_one([10, 10])
    (2, 'a')
    """

    _layers = (Ellipsoids,)

    vigilance: float = 0.95
    axis_ratio: float = 0.8
    max_radius: Auto = "auto"

    @property
    def ellipsoids_(self) -> Ellipsoids:
        return self._state().record(Ellipsoids)
