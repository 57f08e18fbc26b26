"""Bayesian ARTMAP and Gaussian ARTMAP."""

from typing import Literal

from .._classifier import OnlineClassifier
from .._types import Auto
from .definition import estimator
from .mixins import Forgetting, HasGaussians, MatchTracking


class BayesianLayer(OnlineClassifier, HasGaussians):
    """Bayesian ARTMAP's parameters."""

    category_width: Auto = "auto"
    max_hypervolume: float | None = None
    initial_variance_ratio: Auto = "auto"
    min_class_probability: float = 1.0
    smoothing: Auto = "auto"
    covariance: Literal["diag", "full"] = "diag"
    volume_test: Literal["smoothed", "raw"] = "smoothed"

    @property
    def category_width_(self) -> float:
        return self._width()


@estimator
class BayesianARTMAP(BayesianLayer, Forgetting):
    """Bayesian ARTMAP: Gaussians of limited volume, read by Bayes' rule.

    Parameters
    ----------
    {shared}

    Attributes
    ----------
    gaussians_ : Gaussians
    category_width_ : float

    References
    ----------
    Vigdor and Lerner, IEEE Trans. Neural Networks 18(6), 2007.

    Examples
    --------
    >>> from artmap_rs import BayesianARTMAP, datasets
    >>> X, y = datasets.make_four_gaussians(1000, random_state=0)
    >>> BayesianARTMAP().fit(X, y).predict_proba(X[:1]).shape
    (1, 4)
    """


@estimator
class GaussianARTMAP(OnlineClassifier, HasGaussians, MatchTracking, Forgetting):
    """Gaussian ARTMAP: diagonal Gaussians of one class each, with match tracking.

    Parameters
    ----------
    vigilance : float from 0 to 1, default=0
        The least exp(−z²/2) at which a category may learn a row, for its Mahalanobis distance z.
    initial_std : float above 0 or "auto", default="auto"
        A new category's standard deviation on features scaled to [0, 1].
        "auto" is the root of the features' mean variance, times d / 40 kept within 0.5 to 4.
    epsilon : float from 0 to 1 or "auto", default="auto"
        The step of match tracking. "auto" is 1e-10 beside a given `initial_std`, and otherwise
        a billionth of the match, which on wide rows is itself far below 1e-10.
    max_iter : int, default=1
        The most epochs of `fit`, which ends after an epoch that adds no category.
    {shared}

    Attributes
    ----------
    gaussians_ : Gaussians
    initial_std_ : float

    References
    ----------
    Williamson, Neural Networks 9, 1996.

    Examples
    --------
    >>> from artmap_rs import GaussianARTMAP
    >>> model = GaussianARTMAP(shuffle=False).fit([[0], [2], [8], [10]], ["a", "a", "b", "b"])
    >>> model.gaussians_.means.round(6).tolist()
    [[1.0], [9.0]]
    """

    vigilance: float = 0.0
    initial_std: Auto = "auto"
    epsilon: Auto = "auto"  # type: ignore[assignment]

    @property
    def initial_std_(self) -> float:
        return self._width()
