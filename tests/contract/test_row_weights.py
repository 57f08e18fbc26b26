"""`sample_weight`, in every estimator that takes it."""

import inspect

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matrix import answers, blobs, is_additive, noise, over, state
from sklearn.base import is_classifier


def takes_weights(model):
    return "sample_weight" in inspect.signature(model.fit).parameters


weighted = over(takes_weights)


def chance_of_1(model, X):
    return model.predict_proba(X)[:, 1] if is_classifier(model) else model.predict(X)


@weighted
@pytest.mark.parametrize("n_rows", [12, 400])
def test_a_weight_is_so_many_copies_in_any_order(make, n_rows):
    X, y = blobs(n_rows, spread=3)
    frame = (
        pd.DataFrame(X).rename(columns=str).assign(kind=np.array(list("abcd"))[y + (X[:, 0] > 50)])
    )
    random = np.random.default_rng(0)
    weights = random.integers(4, size=n_rows)
    copies = random.permutation(np.repeat(np.arange(n_rows), weights))
    expected = answers(make().fit(frame.iloc[copies], y[copies]), frame)
    assert answers(make().fit(frame, y, weights), frame) == expected


@weighted
@pytest.mark.parametrize("scale", [1e-9, 0.37, 1, 1000, 1e90])
def test_weights_shift_the_odds_at_any_scale(make, scale):
    X, y = noise(3000, 2)
    model = make().fit(X, y, scale * (1 + 3 * y))
    assert chance_of_1(model, noise(500, 2, seed=1)[0]).mean() == pytest.approx(0.8, abs=0.06)


@weighted
def test_heavy_rows_are_neither_remembered_nor_taken_for_ordinary(make):
    (X, y), queries = noise(1000, 4), noise(1000, 4, seed=1)[0]
    model = make().fit(X, y, np.full(1000, 3))
    assert chance_of_1(model, queries).std() < 0.15
    assert model.predict_or_abstain(queries).mask.mean() < 0.1


@weighted
def test_a_row_without_weight_leaves_no_trace(make):
    X, y = blobs()
    model = make().fit(np.r_[X, [[1e9] * 3]], np.r_[y, 0], np.r_[np.ones(90), 0])
    assert state(model) == state(make().fit(X, y))


@weighted
@pytest.mark.parametrize("hold", [list, pd.Series, pl.Series, np.float32, np.vstack])
def test_weights_in_any_container(make, hold):
    (X, y), weights = blobs(30), np.arange(30) % 3
    assert state(make().fit(X, y, hold(weights))) == state(make().fit(X, y, weights))


@weighted
@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1] * 29 + [-1], "row 29 has -1"),
        ([1] * 29 + [np.nan], "row 29 has a missing value"),
        ([1] * 29 + [None], "row 29 has a missing value"),
        (pd.array([None] + [1] * 29, dtype="Int64"), "row 0 has a missing value"),
        (np.ma.masked_equal(np.arange(30), 4), "row 4 has a missing value"),
        ([1] * 29 + [np.inf], "row 29 has inf"),
        ([1] * 29, "30 rows, but sample_weight has 29"),
        (["heavy"] * 30, "sample_weight must be a list of numbers"),
        (np.ones((30, 2)), "sample_weight must be a list of numbers"),
    ],
)
def test_bad_weights_change_nothing(make, weights, message):
    model = make().fit(*blobs())
    before = state(model)
    for learn in [model.fit, model.partial_fit] if is_additive(model) else [model.fit]:
        with pytest.raises(ValueError, match=message):
            learn(*blobs(30, seed=1), sample_weight=weights)
    assert state(model) == before


@over(is_additive)
@pytest.mark.parametrize("scale", [1e-6, 1000])
def test_weights_on_a_stream(make, scale):
    X, y = noise(3000, 2)
    weights = scale * (1 + 3 * y) * (np.arange(3000) % 10 > 0)
    model = make().partial_fit(X, y, sample_weight=weights)
    assert chance_of_1(model, X).mean() == pytest.approx(0.8, abs=0.1)
    assert model.n_samples_seen_ == 2700
    by_row = make()
    for row in range(300):
        by_row.learn_one(X[row], y[row], weights[row])
    assert state(by_row) == state(make().partial_fit(X[:300], y[:300], sample_weight=weights[:300]))
