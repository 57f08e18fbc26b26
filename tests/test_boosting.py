"""How boosting chooses its desired error, and how it ends."""

import numpy as np
import pytest
from matrix import circle, noise
from sklearn.exceptions import ConvergenceWarning

from artmap_rs import BoostedARTMAP, FuzzyARTMAP, MicroARTMAP, VotingARTMAP, datasets


def test_auto_allows_error_only_on_noisy_data():
    X, y = datasets.make_overlapping_gaussians(3000, random_state=0)
    test = datasets.make_overlapping_gaussians(5000, random_state=1)
    model, fuzzy = BoostedARTMAP().fit(X, y), FuzzyARTMAP().fit(X, y)
    assert 0.15 < model.training_error_ <= model.desired_error_ < 0.3
    assert model.score(*test) > fuzzy.score(*test) + 0.05
    assert BoostedARTMAP().fit(*datasets.make_irregular(3000, random_state=0)).desired_error_ < 0.03


def test_a_class_of_one_row_is_learned():
    X, y = np.r_[np.arange(20.0), 100][:, np.newaxis], [0] * 10 + [1] * 10 + [2]
    assert BoostedARTMAP(bounds="minmax").fit(X, y).predict([[2], [17], [100]]).tolist() == [
        0,
        1,
        2,
    ]


@pytest.mark.parametrize(
    ("params", "reason"),
    [({"max_iter": 3}, "max_iter"), ({"max_categories": 9}, "max_categories"), ({}, "irreducible")],
)
def test_an_unreached_error_is_reported(params, reason):
    X, y = datasets.make_nested_gaussians(200, random_state=0)
    with pytest.warns(ConvergenceWarning, match=reason):
        model = BoostedARTMAP(desired_error=0, **params).fit(X.round(1), y)
    assert model.stop_reason_ == reason
    assert (
        model.n_categories_ == model.history_.n_categories[-1] <= params.get("max_categories", 99)
    )
    assert model.training_error_ > 0


@pytest.mark.parametrize(
    "model",
    [
        BoostedARTMAP(max_categories=10),
        VotingARTMAP(estimators=[BoostedARTMAP()], n_voters=1, max_categories=10),
    ],
)
def test_a_limit_that_keeps_auto_from_a_rare_class_is_reported(model):
    X = noise(3000, 2)[0]
    with pytest.warns(ConvergenceWarning, match="raise max_categories"):
        model.fit(X, (X * 6 % 1 < 0.3).all(axis=1))


@pytest.mark.filterwarnings("error")
def test_auto_asks_for_no_less_error_than_equal_rows_allow():
    X, y = datasets.make_nested_gaussians(200, random_state=0)
    model = BoostedARTMAP().fit(X.round(1), y)
    assert model.training_error_ <= model.desired_error_


def test_it_is_a_batch_method():
    assert not hasattr(BoostedARTMAP(), "partial_fit")


@pytest.mark.parametrize("wrong_share", [0.05, 0.2])
def test_micro_artmap_spends_no_boxes_on_wrong_labels(wrong_share):
    (X, y), test = circle(4000), circle(2000, seed=1)
    noisy = y ^ (np.random.default_rng(2).random(4000) < wrong_share)
    fuzzy = FuzzyARTMAP().fit(X, noisy)
    micros = [MicroARTMAP(random_state=seed).fit(X, noisy) for seed in range(5)]
    assert max(micro.n_categories_ for micro in micros) < fuzzy.n_categories_ / 2
    scores = [micro.score(*test) for micro in micros]
    assert min(scores) > fuzzy.score(*test)
    assert np.median(scores) > 0.9
