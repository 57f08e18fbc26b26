"""Polytope ARTMAP and Bayesian Polytope ARTMAP."""

from typing import Literal

from .._classifier import OnlineClassifier
from .._shapes import Gaussians, LoosePoints, Simplexes
from .definition import estimator
from .gaussian import BayesianLayer


class SimplexLayer(OnlineClassifier):
    """A classifier with simplex categories."""

    max_simplex_dim: int = 6
    growth: Literal["single", "distributed"] = "single"

    @property
    def simplexes_(self) -> Simplexes:
        return self._state().record(Simplexes)

    @property
    def simplex_dim_(self) -> int:
        """The dimension of the simplexes, or 0 if too many features vary to build any."""
        return int(self._state().shapes()["simplexes.dim"][0])


@estimator
class PolytopeARTMAP(SimplexLayer):
    """Polytope ARTMAP: simplexes between training points, which never overlap another class.

    A row takes the class of the simplex that contains it, or else of the nearest simplex or
    loose point. It is our reconstruction. It keeps training points, and a saved file reveals them.

    Parameters
    ----------
    {shared}

    Attributes
    ----------
    simplexes_ : Simplexes
    loose_points_ : LoosePoints
        `apply` numbers them after the simplexes.
    simplex_dim_ : int
        0 if no simplexes can be built. The model is then a nearest-neighbour rule.

    References
    ----------
    Amorim, Fernández Delgado and Barro, IEEE Trans. Neural Networks 18(5), 2007. The procedure
    is reconstructed from the account in Liao and Wu, "Bayesian Polytope ARTMAP".

    Examples
    --------
    >>> from artmap_rs import PolytopeARTMAP
    >>> model = PolytopeARTMAP().fit([[0, 0], [4, 0], [0, 4], [9, 9]], ["a", "a", "a", "b"])
    >>> model.simplexes_.vertices.shape, model.predict_one([1, 1])
    ((1, 3, 2), 'a')
    """

    _layers = (Simplexes, LoosePoints)

    @property
    def loose_points_(self) -> LoosePoints:
        return self._state().record(LoosePoints)


@estimator
class BayesianPolytopeARTMAP(SimplexLayer, BayesianLayer):
    """Bayesian Polytope ARTMAP: simplexes where one class is alone, and Gaussians elsewhere.

    Its simplexes are our reconstruction. It keeps training points, and a saved file reveals them.

    Parameters
    ----------
    min_support : int from 0, default=1
        A simplex decides only once this many rows have fallen inside it. 0 is the paper's rule.
    {shared}

    Attributes
    ----------
    gaussians_ : Gaussians
    simplexes_ : Simplexes
        `apply` numbers them after the Gaussians.
    category_width_ : float
    simplex_dim_ : int
        0 if no simplexes can be built. The model is then Bayesian ARTMAP.

    References
    ----------
    Liao and Wu, "Bayesian Polytope ARTMAP: An ART-based network with two kinds of inner
    geometry categories".

    Examples
    --------
    >>> from artmap_rs import BayesianPolytopeARTMAP, datasets
    >>> X, y = datasets.make_irregular(1000, random_state=0)
    >>> model = BayesianPolytopeARTMAP().fit(X, y)
    >>> sorted({explanation.category.layer for explanation in model.explain(X)})
    ['gaussians', 'simplexes']
    """

    _layers = (Gaussians, Simplexes)

    min_support: int = 1
