"""The published clusterers in which each category is a cluster."""

from typing import Literal

from .._clusterer import Clusterer
from .._types import Auto
from .definition import estimator
from .mixins import Forgetting, HasBoxes, HasEllipsoids, HasGaussians, HasSpheres, Resonance


@estimator
class FuzzyART(Clusterer, HasBoxes, Resonance):
    """Fuzzy ART: clusters rows into boxes whose size the vigilance limits.

    Parameters
    ----------
    {shared}

    Attributes
    ----------
    boxes_ : Boxes
        Their `labels` are their cluster numbers.

    References
    ----------
    As described in Verzi, Heileman, Georgiopoulos and Healy, "Boosted ARTMAP", section 2.

    Examples
    --------
    >>> from artmap_rs import FuzzyART
    >>> FuzzyART(shuffle=False).fit_predict([[0.0], [0.5], [9.0], [10.0]]).tolist()
    [0, 0, 1, 1]
    """

    vigilance: float = 0.7
    max_iter: int = 1


@estimator
class HypersphereART(Clusterer, HasSpheres, Resonance):
    """Hypersphere ART: Fuzzy ART with spheres in place of boxes.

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
    >>> from artmap_rs import HypersphereART
    >>> HypersphereART(shuffle=False).fit([[0], [2], [100]]).spheres_.radii.round(6).tolist()
    [[1.0], [0.0]]
    """

    vigilance: float = 0.6
    max_iter: int = 1


@estimator
class EllipsoidART(Clusterer, HasEllipsoids, Resonance):
    """Ellipsoid ART: each cluster is stretched along the line of its first two rows.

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
    >>> from artmap_rs import EllipsoidART
    >>> EllipsoidART(shuffle=False).fit_predict([[0, 0], [2, 2], [100, 100]]).tolist()
    [0, 0, 1]
    """

    vigilance: float = 0.7
    max_iter: int = 1


@estimator
class GaussianART(Clusterer, HasGaussians, Forgetting):
    """Gaussian ART: clusters rows into diagonal Gaussians.

    Parameters
    ----------
    vigilance : float from 0 to 1 or "auto", default="auto"
        The least exp(−z²/2) at which a category may learn a row, for its Mahalanobis distance z.
        "auto" admits 99.9% of a Gaussian's own rows, in any number of dimensions.
    initial_std : float above 0 or "auto", default="auto"
        A new category's standard deviation on features scaled to [0, 1].
        "auto" is 0.4 times the root of the features' mean variance.
    max_iter : int, default=1
        The most epochs of `fit`, which ends after an epoch that adds no category.
    {shared}

    Attributes
    ----------
    gaussians_ : Gaussians

    References
    ----------
    Williamson, Neural Networks 9, 1996.

    Examples
    --------
    >>> from artmap_rs import GaussianART
    >>> GaussianART(shuffle=False).fit([[0], [2], [98], [100]]).gaussians_.means.round(6).tolist()
    [[1.0], [99.0]]
    """

    vigilance: Auto = "auto"
    initial_std: Auto = "auto"
    max_iter: int = 1


@estimator
class BayesianART(Clusterer, HasGaussians, Forgetting):
    """Bayesian ART: clusters rows into Gaussians of limited volume.

    Parameters
    ----------
    category_width : float above 0 or "auto", default="auto"
        The size limit σ on features scaled to [0, 1], so that S_max = σ^(2d).
        "auto" is 0.3 times the root of the features' mean variance.
    initial_variance_ratio : float above 0, at most 1, default=1
        A new category's variance over σ².
    {shared}

    Attributes
    ----------
    gaussians_ : Gaussians

    References
    ----------
    Vigdor and Lerner, IEEE Trans. Neural Networks 18(6), 2007.

    Examples
    --------
    >>> from artmap_rs import BayesianART
    >>> BayesianART(shuffle=False).fit_predict([[0], [2], [98], [100]]).tolist()
    [0, 0, 1, 1]
    """

    category_width: Auto = "auto"
    max_hypervolume: float | None = None
    initial_variance_ratio: float = 1.0
    covariance: Literal["diag", "full"] = "full"


@estimator
class ART1(Clusterer, HasBoxes, Forgetting):
    """ART1: clusters binary rows by the bits that they have in common.

    A number is a set bit in the upper half of its scale. Each level of text is a bit of its own.

    Parameters
    ----------
    vigilance : float from 0 to 1, default=0.5
        The least share of a row's set bits that a pattern must have to learn it.
    alpha : float above 0, default=1
        The paper's L − 1. Large values favour the pattern that shares the most bits with a row.
    feature_weights : "auto" or "equal", default="auto"
        All bits count the same.
    {shared}

    Attributes
    ----------
    boxes_ : Boxes
        Each pattern, as the box of the rows that have all its bits.

    References
    ----------
    Carpenter and Grossberg, Computer Vision, Graphics, and Image Processing 37, 1987.

    Examples
    --------
    >>> from artmap_rs import ART1
    >>> ART1(shuffle=False).fit_predict([[1, 1, 0], [1, 0, 0], [0, 0, 1]]).tolist()
    [0, 0, 1]
    """

    vigilance: float = 0.5
    alpha: float = 1.0
    max_iter: int = 1
