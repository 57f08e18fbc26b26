"""artlib, an independent implementation, learns the same categories."""

import artlib
import numpy as np
import pytest
from artlib.optimized.backends.cpp import FuzzyARTMAP, GaussianARTMAP, HypersphereARTMAP
from cases import RAW, at_every_level, tensor

import artmap_rs


def problem(n_rows, dim, grid=0):
    """Distinct rows, since conflicting duplicates are where we depart from artlib."""
    random = np.random.default_rng(dim)
    X = random.uniform(size=(n_rows + 300, dim))
    if grid:
        X = random.permutation(np.unique((X * grid).round() / grid, axis=0))
    y = (X[:, 0] + X[:, 1] + random.normal(0, 0.4, len(X))).clip(0, 2).round().astype(int)
    return X[300:], y[300:], X[:300]


def centers(peer, dim):
    return [weight[:dim] for weight in peer.module_a.W]


@pytest.mark.parametrize("match_tracking", ["MT+", "MT-"])
@pytest.mark.parametrize(
    ("n_rows", "dim", "grid"), [(6000, 2, 0), (6000, 2, 200), (1500, 5, 7), (1000, 16, 15)]
)
def test_fuzzy_artmap(n_rows, dim, grid, match_tracking):
    X, y, queries = problem(n_rows, dim, grid)
    peer = FuzzyARTMAP.FuzzyARTMAP(rho=0.75, alpha=1e-3, beta=1.0)
    peer.fit(np.c_[X, 1 - X], y, match_tracking=match_tracking)
    winners, labels = peer.predict_ab(np.c_[queries, 1 - queries])
    model = artmap_rs.FuzzyARTMAP(vigilance=0.75, match_tracking=match_tracking, **RAW)

    def check():
        np.testing.assert_array_equal(tensor(model.fit(X, y), "network.weights"), peer.module_a.W)
        np.testing.assert_array_equal(model.apply(queries), winners)
        np.testing.assert_array_equal(model.predict(queries), labels)

    at_every_level(check)


@pytest.mark.parametrize("dim", [2, 5])
def test_gaussian_artmap(dim):
    X, y, _ = problem(800, dim)
    peer = GaussianARTMAP.GaussianARTMAP(0.01, np.full(dim, 0.2), alpha=1e-300).fit(X, y)
    model = artmap_rs.GaussianARTMAP(vigilance=0.01, initial_std=0.2, **RAW).fit(X, y)
    np.testing.assert_allclose(model.gaussians_.means, centers(peer, dim), atol=1e-12)


def test_bayesian_artmap_without_classes():
    X, y, _ = problem(300, 2)
    peer = artlib.BayesianART(rho=0.1**4, cov_init=0.1 * 0.1**2 * np.eye(2)).fit(X)
    model = artmap_rs.BayesianARTMAP(
        category_width=0.1,
        initial_variance_ratio=0.1,
        min_class_probability=0,
        covariance="full",
        volume_test="raw",
        **RAW,
    )
    gaussians = model.fit(X, y).gaussians_
    np.testing.assert_allclose(
        np.c_[gaussians.means, gaussians.covariances.reshape(-1, 4), gaussians.support],
        peer.W,
        atol=1e-12,
    )


@pytest.mark.parametrize(("dim", "grid"), [(2, 0), (8, 15)])
def test_hypersphere_artmap(dim, grid):
    X, y, queries = problem(1000, dim, grid)
    # artlib adds alpha to a distance when it moves a centre; this one is lost in the rounding.
    peer = HypersphereARTMAP.HypersphereARTMAP(0.7, 1e-30, 1.0, 2.0).fit(X, y)
    model = artmap_rs.HypersphereARTMAP(vigilance=0.7, alpha=1e-30, max_radius=2, **RAW).fit(X, y)
    np.testing.assert_allclose(model.spheres_.centers, centers(peer, dim), atol=1e-12)
    np.testing.assert_array_equal(model.predict(queries), peer.predict(queries))


@pytest.mark.parametrize("dim", [2, 5])
@pytest.mark.parametrize("name", ["HypersphereART", "EllipsoidART", "GaussianART", "BayesianART"])
def test_round_clusterers(name, dim):
    X, _, queries = problem(200, dim)
    theirs, ours = {
        "HypersphereART": (
            {"rho": 0.8, "alpha": 1e-30, "beta": 1.0, "r_hat": 2.0},
            {"vigilance": 0.8, "alpha": 1e-30, "max_radius": 2},
        ),
        # artlib turns an ellipsoid with every row. One with equal axes has no direction to turn.
        "EllipsoidART": (
            {"rho": 0.8, "alpha": 1e-3, "beta": 1.0, "mu": 1.0, "r_hat": 4.0},
            {"vigilance": 0.8, "axis_ratio": 1, "max_radius": 2},
        ),
        "GaussianART": (
            {"rho": 0.1, "sigma_init": np.full(dim, 0.2), "alpha": 1e-300},
            {"vigilance": 0.1, "initial_std": 0.2},
        ),
        "BayesianART": (
            {"rho": 0.15 ** (2 * dim), "cov_init": 0.5 * 0.15**2 * np.eye(dim)},
            {"category_width": 0.15, "initial_variance_ratio": 0.5},
        ),
    }[name]
    peer, model = getattr(artlib, name)(**theirs).fit(X), getattr(artmap_rs, name)(**ours, **RAW)
    shapes = model.fit(X)._state().record(model._layers[0])
    middles = shapes.means if isinstance(shapes, artmap_rs.Gaussians) else shapes.centers
    assert len(middles) > 3
    np.testing.assert_allclose(middles, peer.get_cluster_centers(), atol=1e-12)
    np.testing.assert_array_equal(model.apply(queries), peer.predict(queries))


def coded(X):
    return np.c_[X, 1 - X]


@pytest.mark.parametrize("dim", [2, 5])
def test_dual_vigilance_art(dim):
    X, _, queries = problem(300, dim)
    peer = artlib.DualVigilanceART(artlib.FuzzyART(0.9, 1e-3, 1.0), 0.8).fit(coded(X))
    model = artmap_rs.DualVigilanceART(vigilance=0.9, lower_vigilance=0.8, **RAW).partial_fit(X)
    np.testing.assert_array_equal(tensor(model, "network.modules.0.weights"), peer.W)
    np.testing.assert_array_equal(model.predict(queries), peer.predict(coded(queries)))


@pytest.mark.parametrize("dim", [2, 5])
def test_the_boxes_of_topo_art(dim):
    X, _, _ = problem(250, dim)
    peer = artlib.TopoART(artlib.FuzzyART(0.8, 1e-3, 1.0), 0.3, tau=100, phi=4).fit(coded(X))
    model = artmap_rs.TopoART(vigilance=0.8, pruning_interval=100, n_layers=1, **RAW).fit(X)
    weights = tensor(model, "network.modules.0.weights").tolist()
    assert sorted(weights) == sorted(np.array(peer.W).tolist())


@pytest.mark.parametrize("dim", [2, 5])
def test_smart(dim):
    X, _, queries = problem(300, dim)
    vigilances = [0.5, 0.7, 0.85]
    peer = artlib.SMART(artlib.FuzzyART, vigilances, {"alpha": 1e-3, "beta": 1.0}).fit(coded(X))
    model = artmap_rs.SMART(vigilances=vigilances, **RAW).partial_fit(X)
    np.testing.assert_array_equal(model.predict_layers(queries).T, peer.predict(coded(queries)))
