"""The estimators that are one network, and so can be voters, by their names in the core."""

from .._base import ARTEstimator
from .boosted import BoostedARTMAP
from .clusterer import FuzzyART
from .fuzzy import ARTEMAP, PROBART, FuzzyARTMAP
from .gaussian import BayesianARTMAP, GaussianARTMAP
from .polytope import BayesianPolytopeARTMAP, PolytopeARTMAP
from .regressors import FuzzyARTMAPRegressor, PROBARTRegressor
from .rounded import EllipsoidARTMAP, HypersphereARTMAP

SINGLES: dict[str, type[ARTEstimator]] = {
    kind._kind: kind
    for kind in (
        ARTEMAP,
        PROBART,
        BayesianARTMAP,
        BayesianPolytopeARTMAP,
        BoostedARTMAP,
        EllipsoidARTMAP,
        FuzzyART,
        FuzzyARTMAP,
        FuzzyARTMAPRegressor,
        GaussianARTMAP,
        HypersphereARTMAP,
        PolytopeARTMAP,
        PROBARTRegressor,
    )
}
