"""The Gaussian models agree with their references and with scipy.

Rows are off any grid, since the two sides round an exact tie between densities differently.
"""

from functools import partial

import numpy as np
import pytest
from cases import RAW, at_every_level, count_table, dense, problems, tracking
from hypothesis import given
from hypothesis import strategies as st
from matrix import blobs, noise
from reference.art import Artmap
from reference.gaussians import Bayesian, Gaussian, LogGaussian, posterior
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

import artmap_rs

bayesian_params = st.fixed_dictionaries(
    {
        "category_width": st.sampled_from([0.05, 0.2, 1.0]),
        "initial_variance_ratio": st.sampled_from([0.1, 1.0]),
        "min_class_probability": st.sampled_from([0, 0.5, 1]),
        "smoothing": st.sampled_from([0, 0.5]),
        "covariance": st.sampled_from(["diag", "full"]),
        "volume_test": st.sampled_from(["smoothed", "raw"]),
    }
)


def matrices(gaussians):
    covariances = gaussians.covariances
    return covariances if covariances.ndim == 3 else np.array([np.diag(row) for row in covariances])


def assert_same_mixture(model, reference, problem, posterior):
    n_classes = problem.y.max() + 1
    expected = np.array([dense(posterior(x), n_classes) for x in problem.queries])

    def check():
        gaussians = model.fit(problem.X, problem.y).gaussians_
        assert gaussians.class_counts.tolist() == count_table(reference.counts, n_classes)
        np.testing.assert_allclose(
            gaussians.means, [c.mean for c in reference.categories], atol=1e-12
        )
        np.testing.assert_allclose(
            matrices(gaussians), [c.covariance for c in reference.categories], atol=1e-12
        )
        probabilities = model.predict_proba(problem.queries)
        np.testing.assert_allclose(probabilities, expected, atol=1e-9)
        assert model.predict(problem.queries).tolist() == probabilities.argmax(axis=1).tolist()

    at_every_level(check)


@given(problems(grids=[0], max_rows=60), bayesian_params)
def test_bayesian_artmap(problem, params):
    reference = Bayesian(**params).fit(problem.X, problem.y)
    assert_same_mixture(
        artmap_rs.BayesianARTMAP(**params, **RAW), reference, problem, reference.posterior
    )


@given(
    problems(grids=[0], max_rows=60),
    st.sampled_from([0, 0.01, 0.6]),
    st.sampled_from([0.1, 0.5]),
    tracking,
    st.integers(1, 2),
)
def test_gaussian_artmap(problem, vigilance, std, tracking, max_iter):
    reference = Artmap(partial(Gaussian, variance=std**2), vigilance, **tracking)
    reference.fit(problem.X, problem.y, max_iter)
    model = artmap_rs.GaussianARTMAP(
        vigilance=vigilance, initial_std=std, max_iter=max_iter, **tracking, **RAW
    )
    assert_same_mixture(model, reference, problem, partial(posterior, reference))


@given(problems(grids=[0], max_rows=60, max_dim=30), st.sampled_from([0, 1e-6]))
def test_gaussian_artmap_with_a_relative_step(problem, vigilance):
    model = artmap_rs.GaussianARTMAP(vigilance=vigilance, **RAW).fit(problem.X, problem.y)
    found = partial(LogGaussian, variance=model.initial_std_**2)
    reference = Artmap(found, np.log(vigilance) if vigilance else -np.inf, epsilon=1e-9)
    reference.fit(problem.X, problem.y)
    assert_same_mixture(model, reference, problem, partial(posterior, reference))


@given(problems(max_rows=60), bayesian_params)
def test_densities_agree_with_scipy(problem, params):
    model = artmap_rs.BayesianARTMAP(**params, **RAW).fit(problem.X, problem.y)
    gaussians = model.gaussians_
    ridge = params["smoothing"] * params["category_width"] ** 2 * np.eye(problem.X.shape[1])
    logs = [
        np.log(rows / len(problem.X))
        + multivariate_normal(mean, matrix + ridge).logpdf(problem.queries)
        for rows, mean, matrix in zip(
            gaussians.support, gaussians.means, matrices(gaussians), strict=True
        )
    ]
    np.testing.assert_allclose(
        model.score_samples(problem.queries), logsumexp(logs, axis=0), atol=1e-8
    )


@given(problems(max_rows=60), bayesian_params, st.booleans())
def test_covariances_stay_positive_definite_after_every_row(problem, params, is_collinear):
    model = artmap_rs.BayesianARTMAP(bounds="minmax", **params)
    X = (
        np.outer(problem.X[:, 0], np.arange(1, problem.X.shape[1] + 1))
        if is_collinear
        else problem.X
    )
    for x, label in zip(X, problem.y, strict=True):
        assert np.linalg.eigvalsh(matrices(model.learn_one(x, label).gaussians_)).min() > 0


def test_the_hypervolume_stands_for_the_width():
    X, y = blobs()
    assert artmap_rs.BayesianARTMAP(max_hypervolume=1e-6).fit(
        X, y
    ).category_width_ == pytest.approx(0.1)


@pytest.mark.parametrize(
    "model",
    [
        artmap_rs.BayesianARTMAP(category_width=0.04),
        artmap_rs.BayesianARTMAP(category_width=0.01, min_class_probability=0.5, smoothing=0),
        artmap_rs.BayesianARTMAP(category_width=0.04, max_categories=600),
        artmap_rs.GaussianARTMAP(vigilance=0.5),
    ],
)
@pytest.mark.parametrize("dim", [1, 2, 4])
@pytest.mark.parametrize("grid", [0, 2000])
def test_putting_off_small_terms_never_changes_the_class(model, dim, grid):
    X, y = noise(26_000, dim, n_classes=3)
    X, y = (X * grid).round() if grid else X, np.where(np.arange(len(y)) % 2, y, X[:, 0] > 0.5)
    model.fit(X[:22_000], y[:22_000]).partial_fit(X[22_000:23_000] * 1.1, y[22_000:23_000])
    queries = X[23_000:]
    assert (model.predict(queries) == model.predict_proba(queries).argmax(axis=1)).all()
    assert model.n_categories_ > 512 or dim == 1
