"""A full model stays within its limit, shares it among the classes, and goes on learning."""

import numpy as np
import pytest
from matrix import (
    circle,
    has_limit,
    is_clusterer,
    is_online,
    is_single,
    is_supervised,
    is_timeless,
    noise,
    over,
    state,
    tensors,
    voters_of,
)
from sklearn.base import is_classifier
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

import artmap_rs


@over(is_online, has_limit)
def test_an_endless_stream_stays_within_max_categories(make):
    model, sizes = make(max_categories=30), []
    for seed in range(6):
        model.partial_fit(*noise(1000, 3, seed))
        assert all(voter.n_categories_ <= 30 for voter in voters_of(model))
        sizes.append(len(state(model)))
    assert sizes[-1] < 1.1 * sizes[1]
    points = [array for name, array in tensors(model).items() if name.endswith(".points")]
    assert all(len(array) <= 30 for array in points)


@over(is_online, is_classifier, is_single, lambda model: not isinstance(model, artmap_rs.PROBART))
def test_a_full_model_keeps_the_last_category_of_a_class(make):
    model = make(max_categories=5, bounds=(0, 9)).learn_one([9, 9], "rare")
    X, y = noise(2000, 2)
    assert model.partial_fit(X, np.array(["a", "b"])[y]).predict_one([9, 9]) == "rare"


def test_a_full_model_gives_up_its_least_used_category():
    model = artmap_rs.FuzzyARTMAP(max_categories=3, bounds=(0, 100))
    model.partial_fit([[10], [50], [90], [10], [90], [10], [90], [30]], [0] * 8)
    assert model.boxes_.lower.ravel().tolist() == [10, 30, 90]


@over(is_online, is_classifier, is_timeless, has_limit)
@pytest.mark.parametrize(("limit", "accuracy"), [(300, 0.9), (100, 0.85), (10, 0.6)])
def test_classes_that_come_in_turn_share_the_limit(make, limit, accuracy):
    X, X_test, y, y_test = train_test_split(*load_digits(return_X_y=True), random_state=0)
    order = np.argsort(y, kind="stable")
    model = make(max_categories=limit)
    if limit == 10 and hasattr(model, "volume_test"):
        # Under the smoothed test a Gaussian is too small to stand for its class alone.
        model.set_params(volume_test="raw")
    if limit == 10 and isinstance(model, artmap_rs.ARTMAPIC | artmap_rs.DistributedARTMAP):
        # With one box for each class, the counts of the latest weigh on the vote.
        accuracy = 0.5
    assert model.partial_fit(X[order], y[order]).score(X_test, y_test) >= accuracy


@over(is_online, is_supervised, has_limit)
def test_a_model_with_one_category_a_class_still_learns(make):
    model = make(max_categories=2, bounds=(0, 1)).partial_fit([[0], [1]], [0, 1])
    assert model.partial_fit([[0.8]] * 500, [0] * 500).predict_one([0.8]) < 0.1


def test_a_clusterer_with_one_category_still_learns():
    model = artmap_rs.FuzzyART(max_categories=1).partial_fit([[0], [1]])
    assert model.boxes_.upper.tolist() == [[1]]


@over(is_clusterer)
@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
def test_a_full_clusterer_still_holds_the_rows_that_it_labels(make, learn):
    X = np.random.default_rng(0).normal(size=(3000, 12))
    model = getattr(make(max_categories=5), learn)(X)
    assert model.n_categories_ <= 5
    assert model._state().record(model._layers[0]).support.sum() > len(X) / 2


@over(is_online, is_classifier, has_limit)
def test_a_limit_does_not_stop_a_model_from_following_a_change_of_labels(make):
    (X, y), (X_later, y_later), (X_test, y_test) = circle(1000), circle(10_000, 1), circle(2000, 2)
    free, limited = (
        make(max_categories=limit).partial_fit(X, y).partial_fit(X_later, 1 - y_later)
        for limit in (None, 100)
    )
    assert limited.score(X_test, 1 - y_test) > free.score(X_test, 1 - y_test) - 0.05


@over(is_online, is_classifier, lambda model: hasattr(type(model), "gaussians_"))
@pytest.mark.parametrize("seed", range(3))
def test_one_large_gaussian_does_not_outlast_a_change_of_labels(make, seed):
    X = noise(3600, 3, seed)[0]
    y = (X[:, 1] > 0.4) ^ (np.arange(3600) >= 1000)
    assert make(max_categories=25).partial_fit(X[:3000], y[:3000]).score(X[3000:], y[3000:]) > 0.85
