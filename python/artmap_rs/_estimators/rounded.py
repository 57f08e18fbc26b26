"""Hypersphere ARTMAP and Ellipsoid ARTMAP."""

from .._classifier import OnlineClassifier
from .definition import estimator
from .mixins import HasEllipsoids, HasSpheres, MatchTracking, Resonance


@estimator
class HypersphereARTMAP(OnlineClassifier, HasSpheres, MatchTracking, Resonance):
    """Hypersphere ARTMAP: Fuzzy ARTMAP with spheres in place of boxes.

    Parameters
    ----------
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

    vigilance: float = 0.95


@estimator
class EllipsoidARTMAP(OnlineClassifier, HasEllipsoids, MatchTracking, Resonance):
    """Ellipsoid ARTMAP: each category is stretched along the line of its first two rows.

    Parameters
    ----------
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

    vigilance: float = 0.95
