"""`horizon`, `forget`, and limits that change."""

import pickle
import struct

import numpy as np
import pandas as pd
import pytest
from matrix import (
    answers,
    blobs,
    circle,
    copy_of,
    fine,
    has_limit,
    having,
    is_online,
    is_single,
    noise,
    online,
    online_classifiers,
    over,
    reads_numbers,
    state,
    tensors,
    voters_of,
)
from sklearn.base import is_classifier, is_regressor

import artmap_rs


@over(having("horizon"), is_classifier)
def test_a_horizon_follows_a_change_of_labels(make):
    (X, y), (X_test, y_test) = circle(4000), circle(1000, 1)
    model = make(horizon=400).fit(X, np.where(np.arange(4000) < 1000, y, 1 - y))
    assert model.score(X_test, 1 - y_test) > 0.85
    assert max(voter.n_categories_ for voter in voters_of(model)) <= 400


@over(having("horizon"), is_classifier)
def test_a_class_without_a_category_stays_among_the_classes(make):
    model = make(horizon=5).learn_one([9, 9], "old").partial_fit(noise(20, 2)[0], ["new"] * 20)
    assert model.classes_.tolist() == ["new", "old"]
    assert copy_of(model).predict_one([9, 9]) == "new"


@over(is_regressor, is_single)
@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
def test_the_boxes_that_stay_keep_their_outputs(make, learn):
    X = np.arange(400.0)[:, np.newaxis]
    winner_alone = {"n_active": 1} if hasattr(make(), "n_active") else {"gamma": 1e6}
    model = getattr(make(horizon=30, vigilance=1, **winner_alone), learn)(X, 2 * X[:, 0])
    np.testing.assert_allclose(model.predict(X[-30:]), 2 * X[-30:, 0])
    model.set_params(horizon=7).learn_one(X[-1], 2 * X[-1, 0])
    np.testing.assert_allclose(model.predict(X[-6:]), 2 * X[-6:, 0])
    assert model.n_categories_ == 6


def test_the_clusters_that_stay_keep_their_numbers():
    model = artmap_rs.FuzzyART(horizon=3, bounds=(0, 9), vigilance=0.95)
    assert model.partial_fit([[0], [4], [8]]).labels_.tolist() == [0, 1, 2]
    assert copy_of(model.learn_one([4])).predict([[4], [8]]).tolist() == [1, 2]
    assert model.learn_one([6]).predict([[4], [8], [6]]).tolist() == [1, 2, 0]
    assert model.forget(categories=model.apply([[8]])).predict([[4], [6]]).tolist() == [1, 0]


@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
def test_voters_differ_under_a_horizon_and_keep_to_it(learn):
    X, y = noise(600, 1)
    model = artmap_rs.VotingARTMAP(
        estimators=[artmap_rs.FuzzyARTMAP(vigilance=1)], n_voters=8, horizon=50, bounds=(0, 1)
    )
    points = [voter.boxes_.lower for voter in getattr(model, learn)(X, y).estimators_]
    assert len({kept.tobytes() for kept in points}) == 8
    assert set(np.concatenate(points).ravel()) == set(X[-50:, 0])


def test_voters_that_cannot_forget_refuse_a_horizon():
    with pytest.raises(ValueError, match="horizon must be None"):
        artmap_rs.VotingARTMAP(estimators=[artmap_rs.PolytopeARTMAP()], horizon=9).fit(*blobs())


@over(is_online, has_limit)
def test_max_categories_can_change(make):
    X, y = noise(1500, 4, n_classes=3)
    model = fine(make).fit(X, y)
    before = answers(model, X)
    assert answers(copy_of(model.set_params(max_categories=9)), X) == before
    model.learn_one(X[0], y[0])
    assert all(3 <= voter.n_categories_ <= 9 for voter in voters_of(model))
    assert state(copy_of(model).partial_fit(X, y)) == state(model.partial_fit(X, y))
    model.set_params(max_categories=None).partial_fit(X, y)
    assert max(voter.n_categories_ for voter in voters_of(model)) > 9


@over(is_online, is_classifier, is_single)
def test_a_lower_limit_keeps_every_class(make):
    model = make().fit(*blobs(600)).set_params(max_categories=6).learn_one([25, 25, 25], 0)
    assert model.score(*blobs(seed=1)) > 0.8


SECRET = [123456.789, -98765.4321, 4242.4242]


@online_classifiers
@pytest.mark.parametrize("bounds", ["auto", "minmax", (-1e6, 1e6)])
@pytest.mark.parametrize("n_rows", [20, 600])
def test_a_forgotten_class_leaves_no_trace(make, bounds, n_rows, tmp_path):
    X, y = blobs(n_rows)
    frame = pd.DataFrame(np.r_[[SECRET], X, [SECRET]]).assign(who="anyone").rename(columns=str)
    frame.loc[[0, n_rows + 1], "who"] = "Ms Secret"
    labels = np.r_[["private"], np.array(list("abz"))[y], ["private"]]
    model, path = make(bounds=bounds).partial_fit(frame, labels), tmp_path / "model"
    assert "private" in model.predict(frame)
    model.forget("private").save(path)
    assert model.classes_.tolist() == list("abz")
    assert model.predict_proba(frame).shape[1] == 3
    for trace in [b"private", b"Secret", *(struct.pack("<d", value) for value in SECRET)]:
        assert trace not in path.read_bytes()
    assert answers(artmap_rs.load(path), frame) == answers(model, frame)
    assert "private" not in model.partial_fit(frame[1:-1], labels[1:-1]).predict(frame)


@online_classifiers
def test_the_other_classes_are_unharmed(make):
    (X, y), (X_test, y_test) = blobs(600), blobs(300, seed=1)
    model = make().fit(X, y).forget([1])
    assert model.score(X_test[y_test != 1], y_test[y_test != 1]) > 0.98
    kept = {tuple(row) for row in tensors(model)["sample.rows"]}
    assert kept <= {tuple(row) for row in X[y != 1]}
    assert model.partial_fit(X, y).score(X_test, y_test) > 0.9


def test_the_latest_class_can_be_forgotten_by_voters_that_know_no_other():
    X, y = blobs(900)
    model = artmap_rs.DriftARTMAP().fit(X[np.argsort(y)], np.sort(y)).forget(2)
    assert model.estimators_[0].n_categories_ == 0
    assert answers(copy_of(model), X) == answers(model, X)
    assert {explanation.prediction for explanation in model.explain(X)} <= {0, 1}
    assert (model.test_then_train(X, y) == y)[-300:].mean() > 0.9


@over(is_online, is_single, reads_numbers)
def test_categories_can_be_forgotten(make):
    model = fine(make).partial_fit([[0], [40], [90]], [0, 1, 2])
    model.forget(categories=model.apply([[0]])[0])
    assert model.partial_fit([[90]], [2]).n_categories_ == 2
    assert model.apply([[0]]) == model.apply([[40]])


@online
@pytest.mark.parametrize(
    "arguments",
    [
        {"classes": 7},
        {"classes": "0"},
        {"classes": [0, 1, 2]},
        {"categories": [10**6]},
        {"categories": [-1]},
        {"categories": [0.5]},
    ],
)
def test_what_cannot_be_forgotten_changes_nothing(make, arguments):
    model = make().fit(*blobs())
    before = state(model)
    with pytest.raises(ValueError, match=r"class|categor"):
        model.forget(**arguments)
    assert state(model) == before


@online_classifiers
def test_a_level_of_the_forgotten_class_goes_even_if_a_category_mixed_it_with_others(make):
    X, y = noise(400, 1, n_classes=3)
    frame = pd.DataFrame({"a": X[:, 0], "who": np.array(["ann", "bob", "SECRET"])[y]})
    model = make(feature_weights=[1, 0.02]).fit(frame, np.where(y == 2, 2, X[:, 0] > 0.5))
    assert b"SECRET" not in pickle.dumps(model.forget(2))
    assert b"bob" in pickle.dumps(model)


@online_classifiers
def test_a_range_may_shrink_by_any_factor(make):
    model = make(bounds="minmax").learn_one([1e300], "huge").learn_one([1e-300], "tiny")
    assert copy_of(model.forget("huge")).predict_one([1e-300]) == "tiny"


def test_an_ensemble_explains_a_class_that_has_no_category_left():
    X, y = blobs()
    model = artmap_rs.VotingARTMAP(estimators=[artmap_rs.FuzzyARTMAP()], n_voters=2, horizon=5)
    model.set_params(class_weight={0: 1e12}).fit(X, np.sort(y))
    explanation = model.explain(X[:1])[0]
    assert explanation.prediction == 0
