"""The published clusterers agree with their references."""

from functools import partial

import numpy as np
from cases import RAW, at_every_level, problems, tensor
from hypothesis import given
from hypothesis import strategies as st
from reference.art import Artmap
from reference.gaussians import Bayesian, Gaussian
from reference.rounded import Ellipsoid, Sphere

import artmap_rs

ball_params = st.fixed_dictionaries(
    {
        "max_radius": st.sampled_from([1.5, 4.0]),
        "alpha": st.sampled_from([1e-3, 1.0]),
        "learning_rate": st.sampled_from([1.0, 0.4]),
    }
)
ball_vigilances = st.sampled_from([0.5, 0.9, 0.97, 1])
epochs = st.sampled_from([1, 3])


def assert_same_categories(model, categories, problem, name, expected, tolerance):
    """The tensor of this `name` is as `expected`, and the same category wins each query."""
    numbers = range(len(categories))
    winners = [max(numbers, key=lambda j: categories[j].choice(x)) for x in problem.queries]

    def check():
        model.fit(problem.X)
        np.testing.assert_allclose(tensor(model, f"network.{name}"), expected, 0, tolerance)
        assert model.apply(problem.queries).tolist() == winners

    at_every_level(check)


def clustered(found, vigilance, problem, max_iter):
    reference = Artmap(found, vigilance, supervised=False)
    return reference.fit(problem.X, 0 * problem.y, max_iter).categories


@given(problems(max_rows=80), ball_vigilances, ball_params, epochs)
def test_hypersphere_art(problem, vigilance, params, max_iter):
    balls = clustered(partial(Sphere, **params), vigilance, problem, max_iter)
    model = artmap_rs.HypersphereART(vigilance=vigilance, max_iter=max_iter, **params, **RAW)
    assert_same_categories(model, balls, problem, "centers", [b.center for b in balls], 0)


@given(problems(grids=[0], max_rows=80), ball_vigilances, ball_params, st.sampled_from([0.3, 1.0]))
def test_ellipsoid_art(problem, vigilance, params, axis_ratio):
    params = params | {"axis_ratio": axis_ratio}
    balls = clustered(partial(Ellipsoid, **params), vigilance, problem, 1)
    model = artmap_rs.EllipsoidART(vigilance=vigilance, **params, **RAW)
    assert_same_categories(model, balls, problem, "centers", [b.center for b in balls], 1e-12)


@given(
    problems(grids=[0], max_rows=60),
    st.sampled_from([0, 0.01, 0.6]),
    st.sampled_from([0.1, 0.5]),
    epochs,
)
def test_gaussian_art(problem, vigilance, std, max_iter):
    gaussians = clustered(partial(Gaussian, variance=std**2), vigilance, problem, max_iter)
    model = artmap_rs.GaussianART(vigilance=vigilance, initial_std=std, max_iter=max_iter, **RAW)
    assert_same_categories(model, gaussians, problem, "means", [g.mean for g in gaussians], 1e-12)


@given(
    problems(grids=[0], max_rows=60),
    st.sampled_from([0.05, 0.2, 1.0]),
    st.sampled_from([0.1, 1.0]),
    st.sampled_from(["diag", "full"]),
)
def test_bayesian_art(problem, width, ratio, covariance):
    params = {"category_width": width, "initial_variance_ratio": ratio, "covariance": covariance}
    reference = Bayesian(**params, min_class_probability=0, smoothing=0)
    gaussians = reference.fit(problem.X, 0 * problem.y).categories
    model = artmap_rs.BayesianART(**params, **RAW)
    assert_same_categories(model, gaussians, problem, "means", [g.mean for g in gaussians], 1e-12)
