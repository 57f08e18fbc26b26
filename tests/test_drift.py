"""The ensemble for drifting streams."""

import numpy as np
import pandas as pd
import pytest
from matrix import copy_of, noise, state
from sklearn.datasets import load_iris
from sklearn.utils.estimator_checks import check_estimator

from artmap_rs import DriftARTMAP, FuzzyARTMAP, datasets


def accuracy(model, X, y):
    return (model.test_then_train(X, y) == y).mean()


def test_it_follows_drift_that_a_lasting_model_cannot():
    X, y = datasets.make_drifting_stream(random_state=0)
    assert accuracy(DriftARTMAP(), X, y) > 0.92 > 0.85 > accuracy(FuzzyARTMAP(), X, y)


def test_trust_moves_to_the_short_horizons_when_the_stream_drifts():
    (X, y), model = datasets.make_drifting_stream(random_state=0), DriftARTMAP()
    steady = model.partial_fit(X[:2000], y[:2000]).horizon_weights_
    drifting = model.partial_fit(X[2000:4000], y[2000:4000]).horizon_weights_
    assert drifting.sum() == pytest.approx(1)
    assert drifting[:3].sum() > steady[:3].sum() + 0.2


def test_the_features_that_matter_can_change():
    X, model = noise(7000, 4)[0], DriftARTMAP()
    for column, rows in enumerate(np.split(X, [1000])):
        assert (
            model.partial_fit(rows, rows[:, column] > 0.5).feature_importances_.argmax() == column
        )


@pytest.mark.parametrize("row", [0, 100, 1000])
def test_a_sentinel_row_costs_under_a_point(row):
    X, y = datasets.make_drifting_stream(4000, random_state=0)
    spoiled = np.where(np.arange(4000)[:, np.newaxis] == row, -9999, X)
    assert accuracy(DriftARTMAP(), spoiled, y) > accuracy(DriftARTMAP(), X, y) - 0.01


def test_levels_gaps_and_classes_that_come_late_are_learned():
    random, late = np.random.default_rng(0), np.arange(3000) >= 1500
    y = np.where(late, random.choice(list("abcd"), 3000), random.choice(list("ab"), 3000))
    size = np.where(y == "c", np.nan, random.normal(5 * (y == "a")))
    frame = pd.DataFrame({"size": size, "kind": np.where(y == "d", "new", "old")})
    assert (DriftARTMAP().test_then_train(frame, y) == y)[2000:].mean() > 0.97


@pytest.mark.parametrize("stop", [5, 256, 700])
def test_a_saved_stream_resumes_exactly(stop):
    X, y = datasets.make_drifting_stream(1500, random_state=0)
    resumed = copy_of(DriftARTMAP().fit(X[:stop], y[:stop])).partial_fit(X[stop:], y[stop:])
    assert state(resumed) == state(DriftARTMAP().fit(X, y))


def test_the_default_horizons_pass_check_estimator():
    assert {result["status"] for result in check_estimator(DriftARTMAP())} == {"passed"}


def test_a_sorted_table_can_be_shuffled():
    X, y = load_iris(return_X_y=True)
    assert DriftARTMAP(shuffle=True).fit(X, y).score(X, y) > 0.9


def test_labels_that_come_late_when_classes_come_in_runs():
    random = np.random.default_rng(1)
    y = np.repeat(random.integers(4, size=50), 100)
    X = random.normal(3 * np.eye(4)[y])
    model, right = DriftARTMAP(), []
    for row in range(200, len(y)):
        model.learn_one(X[row - 200], y[row - 200])
        right.append(model.predict_one(X[row]) == y[row])
    assert np.mean(right[1500:]) > 0.83


@pytest.mark.filterwarnings("error")
def test_fit_warns_of_a_table_that_is_sorted_by_class():
    X, y = np.arange(60.0).reshape(-1, 1), np.repeat([2, 0, 1], 20)
    with pytest.warns(UserWarning, match="shuffle=True"):
        DriftARTMAP().fit(X, y)
    DriftARTMAP(shuffle=True).fit(X, y)
    DriftARTMAP().partial_fit(X, y).fit(X, np.roll(y, 5))
