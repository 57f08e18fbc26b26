"""Quick, seeded forms of the papers' results. `make papers` runs them in full."""

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import artmap_rs
from artmap_rs import datasets

SEEDS = range(20)
PAPER = {
    "bounds": (0, 1),
    "max_hypervolume": 1e-5,
    "initial_variance_ratio": 0.1,
    "min_class_probability": 0.5,
    "smoothing": 0,
}


def trials(model, make, n_rows):
    for seed in SEEDS:
        yield model.fit(*make(n_rows, random_state=seed)), *make(5000, random_state=1000 + seed)


def size_and_error(model, make, n_rows):
    """The error counts abstentions, as the first paper does."""
    model.set_params(abstain_rate=None)
    results = [
        (m.n_categories_, np.mean(m.predict_or_abstain(X).filled(-1) != y))
        for m, X, y in trials(model, make, n_rows)
    ]
    return np.mean(results, axis=0)


def accuracy(model, make):
    return np.mean([m.score(X, y) for m, X, y in trials(model, make, 1000)])


@pytest.mark.parametrize(
    ("make", "desired_error", "n_rows", "fuzzy", "boosted"),
    [
        (datasets.make_nested_gaussians, 0.2, 1000, (133.8, 0.197), (11.0, 0.189)),
        (datasets.make_nested_gaussians, 0.2, 10_000, (1250.5, 0.189), (8.3, 0.180)),
        (datasets.make_overlapping_gaussians, 0.25, 1000, (207.4, 0.351), (7.9, 0.271)),
        (datasets.make_overlapping_gaussians, 0.25, 10_000, (2205.4, 0.348), (12.6, 0.256)),
    ],
)
def test_boosted_artmap_tables_5_to_8(make, desired_error, n_rows, fuzzy, boosted):
    size, error = size_and_error(artmap_rs.FuzzyARTMAP(bounds=(0, 1), max_iter=100), make, n_rows)
    assert size == pytest.approx(fuzzy[0], rel=0.1)
    assert error == pytest.approx(fuzzy[1], abs=0.03)
    size, error = size_and_error(
        artmap_rs.BoostedARTMAP(bounds=(0, 1), desired_error=desired_error), make, n_rows
    )
    assert size <= 2 * boosted[0]
    assert error == pytest.approx(boosted[1], abs=0.015)


@pytest.mark.parametrize(
    ("make", "rival", "with_defaults"),
    [
        (datasets.make_noisy_circle, artmap_rs.PolytopeARTMAP(bounds=(0, 1)), 0.885),
        (datasets.make_four_gaussians, artmap_rs.PolytopeARTMAP(bounds=(0, 1)), 0.862),
        (datasets.make_irregular, artmap_rs.BayesianARTMAP(**PAPER), 0.958),
    ],
)
def test_the_joint_model_beats_the_weaker_of_its_parts(make, rival, with_defaults):
    joint = artmap_rs.BayesianPolytopeARTMAP(min_support=0, **PAPER)
    assert accuracy(joint, make) > accuracy(rival, make)
    assert accuracy(artmap_rs.BayesianPolytopeARTMAP(), make) >= with_defaults


def test_polytopes_follow_an_irregular_border():
    assert accuracy(artmap_rs.PolytopeARTMAP(), datasets.make_irregular) >= 0.972


def test_probart_averages_out_noise_that_fuzzy_artmap_memorises():
    random = np.random.default_rng(0)
    X, grid = random.uniform(0, 2 * np.pi, (2000, 1)), np.linspace(0, 2 * np.pi, 500)[:, np.newaxis]
    y = np.sin(X[:, 0]) + random.normal(0, 0.2, len(X))
    probart, fuzzy = (
        artmap_rs.PROBARTRegressor().fit(X, y),
        artmap_rs.FuzzyARTMAPRegressor().fit(X, y),
    )
    assert probart.n_categories_ < fuzzy.n_categories_
    assert probart.score(grid, np.sin(grid[:, 0])) > fuzzy.score(grid, np.sin(grid[:, 0]))


@pytest.mark.parametrize(
    "data", [load_diabetes(return_X_y=True), make_friedman1(1000, noise=1, random_state=0)]
)
def test_probart_regression_keeps_up_with_nearest_neighbours(data):
    neighbours = cross_val_score(make_pipeline(MinMaxScaler(), KNeighborsRegressor()), *data).mean()
    assert cross_val_score(artmap_rs.PROBARTRegressor(), *data).mean() > neighbours - 0.1


def test_micro_artmap_needs_a_third_of_fuzzy_artmaps_boxes():
    def size_and_mistakes(model):
        runs = trials(model, artmap_rs.datasets.make_nested_gaussians, 1000)
        return np.mean([(m.n_categories_, 1 - m.score(X, y)) for m, X, y in runs], axis=0)

    micro, fuzzy = map(size_and_mistakes, (artmap_rs.MicroARTMAP(), artmap_rs.FuzzyARTMAP()))
    assert (micro <= fuzzy / [3, 1]).all()


def test_fasback_is_smoother_than_fuzzy_artmap():
    training = artmap_rs.datasets.make_noisy_sines(random_state=0)
    X, y = artmap_rs.datasets.make_noisy_sines(noise=0, random_state=1)
    fasback, fuzzy = artmap_rs.FasBackRegressor(), artmap_rs.FuzzyARTMAPRegressor()
    assert fasback.fit(*training).score(X, y) > fuzzy.fit(*training).score(X, y)
