"""ARTMAP classifiers for scikit-learn, with a Rust core."""

from importlib.metadata import version

from . import datasets
from ._estimators.additive import AdditiveARTMAP, AdditiveARTMAPRegressor
from ._estimators.boosted import BoostedARTMAP, BoostingHistory
from ._estimators.clusterers import (
    ART1,
    BayesianART,
    EllipsoidART,
    FuzzyART,
    GaussianART,
    HypersphereART,
)
from ._estimators.distributed import ARTMAPIC, DefaultARTMAP, DistributedARTMAP
from ._estimators.drift import DriftARTMAP
from ._estimators.fasart import FasArt, FasBackRegressor
from ._estimators.fuzzy import ARTEMAP, PROBART, FuzzyARTMAP
from ._estimators.gaussian import BayesianARTMAP, GaussianARTMAP
from ._estimators.graph import GraphART
from ._estimators.grouped import SMART, DualVigilanceART, TopoART
from ._estimators.micro import MicroARTMAP
from ._estimators.novelty import NoveltyART
from ._estimators.polytope import BayesianPolytopeARTMAP, PolytopeARTMAP
from ._estimators.regressors import FuzzyARTMAPRegressor, PROBARTRegressor
from ._estimators.rounded import EllipsoidARTMAP, HypersphereARTMAP
from ._estimators.rules import RuleARTMAP
from ._estimators.voting import VotingARTMAP
from ._explaining.attribution import Attribution
from ._explaining.categories import Category
from ._explaining.explanation import Explanation
from ._explaining.rows import Reason
from ._explaining.rule_conditions import RuleCondition
from ._explaining.rule_list import Rule, RuleList
from ._explaining.strangeness import Departure, Strangeness
from ._loading import load
from ._shapes import (
    Boxes,
    Centroids,
    Ellipsoids,
    Gaussians,
    LoosePoints,
    Simplexes,
    Spheres,
    TargetBoxes,
)

__version__ = version("artmap-rs")

__all__ = [
    "ART1",
    "ARTEMAP",
    "ARTMAPIC",
    "PROBART",
    "SMART",
    "AdditiveARTMAP",
    "AdditiveARTMAPRegressor",
    "Attribution",
    "BayesianART",
    "BayesianARTMAP",
    "BayesianPolytopeARTMAP",
    "BoostedARTMAP",
    "BoostingHistory",
    "Boxes",
    "Category",
    "Centroids",
    "DefaultARTMAP",
    "Departure",
    "DistributedARTMAP",
    "DriftARTMAP",
    "DualVigilanceART",
    "EllipsoidART",
    "EllipsoidARTMAP",
    "Ellipsoids",
    "Explanation",
    "FasArt",
    "FasBackRegressor",
    "FuzzyART",
    "FuzzyARTMAP",
    "FuzzyARTMAPRegressor",
    "GaussianART",
    "GaussianARTMAP",
    "Gaussians",
    "GraphART",
    "HypersphereART",
    "HypersphereARTMAP",
    "LoosePoints",
    "MicroARTMAP",
    "NoveltyART",
    "PROBARTRegressor",
    "PolytopeARTMAP",
    "Reason",
    "Rule",
    "RuleARTMAP",
    "RuleCondition",
    "RuleList",
    "Simplexes",
    "Spheres",
    "Strangeness",
    "TargetBoxes",
    "TopoART",
    "VotingARTMAP",
    "datasets",
    "load",
]
