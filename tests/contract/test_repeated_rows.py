"""Where equal rows have different labels, the commoner label wins."""

import numpy as np
import pytest
from matrix import (
    classifiers,
    has_winner,
    having,
    is_additive,
    is_online,
    is_supervised,
    is_timeless,
    noise,
    over,
)
from sklearn.base import is_classifier

import artmap_rs


@over(is_supervised, is_timeless)
@pytest.mark.parametrize("wrong_row", [0, 50, 99])
@pytest.mark.parametrize("learning_rate", [1, 0.3])
def test_one_wrong_label_among_many(make, wrong_row, learning_rate):
    points = np.array([[0, 5], [0.3, 2], [1, 0]])
    X, y = points.repeat(100, axis=0), np.repeat([0, 1, 0], 100)
    y[wrong_row::100] ^= 1
    model = make(shuffle=False)
    if hasattr(model, "learning_rate"):
        model.set_params(learning_rate=learning_rate)
    assert model.fit(X, y).predict(points) == pytest.approx([0, 1, 0], abs=0.02)
    if is_classifier(model):
        assert (model.predict_proba(points).max(axis=1) > 0.9).all()
        assert model.predict_or_abstain(points).tolist() == [0, 1, 0]
    if is_classifier(model) and has_winner(model):
        assert [e.category.outcome for e in model.explain(points)] == [0, 1, 0]


# Distributed learning leaves no box at a row that the vote already gets right.
@over(is_online, is_supervised, lambda model: not hasattr(model, "distributed_learning"))
def test_a_user_can_correct_a_model_after_its_bounds_have_moved(make):
    points, model = 10 * noise(8, 6)[0], make()
    model.partial_fit(np.repeat([[0] * 6, [10] * 6], 150, axis=0), [0, 1] * 150)
    for step, point in enumerate(points):
        model.learn_one(point, 1).learn_one([-0.1 - step / 7] * 6, 0)
        model.partial_fit([point] * 30, [0] * 30)
    # The points share categories there, so each wrong target also moves the others.
    assert model.predict(points) == pytest.approx(0, abs=0.3 if is_additive(model) else 0.1)


@classifiers
def test_yes_no_features_with_a_few_wrong_labels(make):
    X = noise(2000, 4)[0].round()
    truth = X[:, :3].sum(axis=1) > 1
    is_wrong = noise(2000, 1, seed=1)[0][:, 0] < 0.05
    assert make().fit(X, truth ^ is_wrong).score(X, truth) == 1


@over(is_classifier, is_timeless)
@pytest.mark.parametrize("tied", [5, 7])
def test_a_tie_is_even_at_either_end_of_the_range(make, tied):
    model = make(shuffle=False).fit([[tied], [tied], [12 - tied]], [1, 0, 2])
    np.testing.assert_allclose(model.predict_proba([[tied]]), [[0.5, 0.5, 0]], atol=0.02)


def test_support_outlives_a_column_that_starts_to_vary():
    X, y = np.repeat([[0, 0], [1, 0], [1, 1]], 100, axis=0), np.repeat([0, 1, 2], 100)
    model = artmap_rs.PolytopeARTMAP(shuffle=False).fit(X, y)
    assert model.loose_points_.support.tolist() == [100, 100, 100]


@over(having("max_simplex_dim"))
def test_a_simplex_counts_every_row_that_it_takes_in(make):
    model = make(bounds=(0, 9), shuffle=False).fit([[0]] + [[2]] * 5 + [[4]] * 3, [0] * 9)
    # Of the rows at a corner, the first makes the corner and the others are support.
    assert model.simplexes_.support.tolist() == [4 + 2]
