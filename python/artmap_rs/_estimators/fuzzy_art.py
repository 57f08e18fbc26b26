"""Fuzzy ART."""

from .._clusterer import Clusterer
from .definition import estimator
from .mixins import HasBoxes, Resonance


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
    labels_ : ndarray
        `predict` for the rows that were learned last. After `fit`, no number is skipped.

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
