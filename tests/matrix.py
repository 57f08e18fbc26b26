"""The one list of estimators that the contract tests run over, and what those tests share."""

import os
import pickle
import re
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from safetensors.numpy import load, save
from sklearn.base import ClusterMixin, OutlierMixin, is_classifier, is_regressor

import artmap_rs
from artmap_rs._estimators.additive import Additive
from artmap_rs._estimators.ensemble import Ensemble

ALL = {
    "GraphART": artmap_rs.GraphART,
    "NoveltyART": artmap_rs.NoveltyART,
    "ART1": artmap_rs.ART1,
    "FuzzyART": artmap_rs.FuzzyART,
    "HypersphereART": artmap_rs.HypersphereART,
    "EllipsoidART": artmap_rs.EllipsoidART,
    "GaussianART": artmap_rs.GaussianART,
    "BayesianART": artmap_rs.BayesianART,
    "DualVigilanceART": artmap_rs.DualVigilanceART,
    "TopoART": artmap_rs.TopoART,
    "SMART": artmap_rs.SMART,
    "FuzzyARTMAP": artmap_rs.FuzzyARTMAP,
    "PROBART": artmap_rs.PROBART,
    "ARTEMAP": artmap_rs.ARTEMAP,
    "BoostedARTMAP": artmap_rs.BoostedARTMAP,
    "BayesianARTMAP": artmap_rs.BayesianARTMAP,
    "BayesianARTMAP-full": partial(artmap_rs.BayesianARTMAP, covariance="full"),
    "GaussianARTMAP": artmap_rs.GaussianARTMAP,
    "PolytopeARTMAP": artmap_rs.PolytopeARTMAP,
    "BayesianPolytopeARTMAP": artmap_rs.BayesianPolytopeARTMAP,
    "HypersphereARTMAP": artmap_rs.HypersphereARTMAP,
    "EllipsoidARTMAP": artmap_rs.EllipsoidARTMAP,
    "FuzzyARTMAPRegressor": artmap_rs.FuzzyARTMAPRegressor,
    "PROBARTRegressor": artmap_rs.PROBARTRegressor,
    "ARTMAPIC": artmap_rs.ARTMAPIC,
    "DefaultARTMAP": artmap_rs.DefaultARTMAP,
    "DistributedARTMAP": artmap_rs.DistributedARTMAP,
    "FasArt": artmap_rs.FasArt,
    "FasBackRegressor": artmap_rs.FasBackRegressor,
    "MicroARTMAP": artmap_rs.MicroARTMAP,
    "PolytopeARTMAP-distributed": partial(artmap_rs.PolytopeARTMAP, growth="distributed"),
    "RuleARTMAP": artmap_rs.RuleARTMAP,
    "VotingARTMAP": artmap_rs.VotingARTMAP,
    "DriftARTMAP": artmap_rs.DriftARTMAP,
    "AdditiveARTMAP": artmap_rs.AdditiveARTMAP,
    "AdditiveARTMAPRegressor": artmap_rs.AdditiveARTMAPRegressor,
}

#: One of each task and way of training, for tests of what all the models do in the same code.
REPRESENTATIVES = [
    "FuzzyART",
    "BayesianARTMAP",
    "BoostedARTMAP",
    "PROBARTRegressor",
    "RuleARTMAP",
    "VotingARTMAP",
    "AdditiveARTMAPRegressor",
]

_FINE = {
    artmap_rs.ART1: {"vigilance": 1},
    artmap_rs.GaussianART: {"vigilance": 0.1},
    artmap_rs.TopoART: {"min_support": 1},
}


def over(*conditions, among=ALL):
    """Runs a test with `make` set to each estimator that meets the conditions."""
    names = [name for name in among if all(holds(ALL[name]()) for holds in conditions)]
    assert names
    return pytest.mark.parametrize("make", [ALL[name] for name in names], ids=names)


def having(name):
    return lambda model: hasattr(model, name)


def is_supervised(model):
    return is_classifier(model) or is_regressor(model)


def is_clusterer(model):
    return isinstance(model, ClusterMixin)


def has_outcomes(model):
    """Whether it predicts a class, a value or a cluster, and not how strange a row is."""
    return not isinstance(model, OutlierMixin)


def is_additive(model):
    return isinstance(model, Additive)


def is_single(model):
    """Whether it is one network, in which one category decides."""
    return not isinstance(model, Ensemble | Additive)


def has_winner(model):
    """Whether one category or rule explains its answer. The others share it out by feature."""
    return model._has_winner and has_outcomes(model)


def is_attributed(model):
    return not model._has_winner


def has_limit(model):
    """An additive model's size follows from its modules instead."""
    return "max_categories" in model.get_params()


def limited(make, limit, **params):
    """A model with this `max_categories`, if it takes one."""
    return make(max_categories=limit, **params) if has_limit(make()) else make(**params)


def fine(make, **params):
    """A model with many small categories. Some clusterers make only a few by default."""
    return make(**_FINE.get(type(make()), {}), **params)


def trains_by_epochs(model):
    """Whether `fit` trains an additive model, which is more than a stream would do."""
    return "n_modules" in model.get_params()


def fits_as_a_stream(model):
    """GraphART's `fit` ends by finding clusters, and NoveltyART's by scoring its rows."""
    return not (trains_by_epochs(model) or hasattr(type(model), "centroids_"))


def has_shapes(model):
    return bool(model._layers)


def reads_numbers(model):
    """ART1 reads each value as one bit, and all its bits count the same."""
    return not isinstance(model, artmap_rs.ART1)


def describes_categories(model):
    """GraphART describes its clusters instead, and NoveltyART its features."""
    return not hasattr(type(model), "centroids_")


def is_timeless(model):
    """Whether `fit` takes its rows as a table, and not as a stream whose end counts most."""
    return not isinstance(model, artmap_rs.DriftARTMAP)


is_online = having("partial_fit")
every = over()
representatives = over(among=REPRESENTATIVES)
online_representatives = over(is_online, among=REPRESENTATIVES)
classifiers = over(is_classifier)
online = over(is_online)
online_classifiers = over(is_online, is_classifier)
lasting_classifiers = over(is_online, is_classifier, is_timeless)


def blobs(n_rows=90, n_features=3, seed=0, spread=1.0):
    """Three classes of whole numbers from 0 to 100, which every numeric type holds exactly."""
    random = np.random.default_rng(seed)
    y = np.arange(n_rows) % 3
    X = random.normal(25 + 25 * y[:, np.newaxis], 6 * spread, (n_rows, n_features))
    return X.round().clip(0, 100), y


def readings(n_rows, seed=0):
    """Three classes that overlap a little, in four features."""
    random = np.random.default_rng(seed)
    y = random.integers(3, size=n_rows)
    return random.normal(3 * np.eye(4)[y]), y


def noise(n_rows, n_features, seed=0, n_classes=2):
    random = np.random.default_rng(seed)
    return random.uniform(size=(n_rows, n_features)), random.integers(n_classes, size=n_rows)


def circle(n_rows, seed=0):
    """A disc in a square, without noise."""
    X = noise(n_rows, 2, seed)[0]
    return X, (((X - 0.5) ** 2).sum(axis=1) < 0.5 / np.pi).astype(int)


def shifted(frame):
    """Other rows, near those of `frame`."""
    return frame.assign(**frame.select_dtypes("number") + 1)


def run_alone(program, make):
    """Runs a program in a process of its own, which may freeze or abort, with `make` defined."""
    start = f"import pickle, numpy as np; make = pickle.loads({pickle.dumps(make)!r})\n"
    command = [sys.executable, "-c", start + program]
    # Each thread of the linear algebra reserves address space, which some programs limit.
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, env=environment)
    assert result.returncode == 0, result.stderr


def tensors(model):
    return load(model._state().core.to_bytes())


def state(model):
    """The bytes of everything that a model has learned, but what it has of the latest rows."""
    left_out = "checksum|.*checksums|clusters.labels"
    learned = tensors(model).items()
    return save({name: array for name, array in learned if not re.match(left_out, name)})


def answers(model, X):
    methods = ("predict", "predict_proba", "score_samples", "apply", "predict_or_abstain")
    return {name: getattr(model, name)(X).tolist() for name in methods if hasattr(model, name)}


def copy_of(model):
    return pickle.loads(pickle.dumps(model))


def voters_of(model):
    return getattr(model, "estimators_", [model])
