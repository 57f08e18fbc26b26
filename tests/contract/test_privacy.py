"""What a model file must not reveal."""

import pickle
import struct

import numpy as np
import pandas as pd
import pytest
from matrix import (
    blobs,
    copy_of,
    every,
    has_shapes,
    having,
    is_online,
    is_supervised,
    is_timeless,
    noise,
    online,
    online_classifiers,
    over,
    state,
    tensors,
    trains_by_epochs,
)
from sklearn.base import is_classifier

import artmap_rs


def reveals(model, *traces):
    file = pickle.dumps(model)
    return any((it if type(it) is bytes else struct.pack("<d", it)) in file for it in traces)


@over(is_timeless)
def test_fit_keeps_no_sample(make):
    X, y = noise(600, 3)
    model = make().fit(100 * X, y)
    assert len(tensors(model)["sample.rows"]) == 0
    assert not reveals(model, *(row.tobytes() for row in 100 * X))


@over(is_online, is_classifier, is_timeless)
def test_a_stream_after_fit_keeps_the_scale_that_fit_learned(make):
    (X, y), (X_test, y_test) = blobs(300), blobs(300, seed=1)
    elsewhere = 1000 + noise(1000, 3)[0]
    model = make().fit(X, y).partial_fit(elsewhere, [3] * 1000)
    assert {tuple(row) for row in tensors(model)["sample.rows"]} <= set(map(tuple, elsewhere))
    assert model.score(X_test, y_test) > 0.95
    assert model.partial_fit(X, y).score(X_test, y_test) > 0.95
    assert model.predict_one([1000.5] * 3) == 3


@pytest.mark.parametrize("shape", [(3, 2), (12, 1), (400, 3), (400, 40)])
def test_a_list_of_rules_holds_no_row_as_a_box(shape):
    X, y = noise(*shape)
    saved = tensors(artmap_rs.RuleARTMAP(bounds=(0, 1)).fit(X, y))
    lower, complement = np.split(saved["network.weights"], 2, axis=1)
    assert (32 * saved["network.weights"] % 1 == 0).all()
    assert (lower < 1 - complement).all()
    assert (saved["network.entry_counts"] >= 5).all() or (1 - complement - lower == 1).all()


def with_emails(numbers):
    X, y = blobs(len(numbers), 1)
    return pd.DataFrame({"email": [f"user{it}@example.org" for it in numbers], "x": X[:, 0]}), y


@every
@pytest.mark.parametrize(
    "numbers", [range(20), range(400), [*range(300), *range(100)]], ids=["few", "many", "repeats"]
)
def test_an_identifier_is_not_saved(make, numbers):
    X, y = with_emails(numbers)
    model = make().fit(X, y)
    assert not reveals(model, b"@example")
    if is_online(model):
        assert not reveals(model.partial_fit(*with_emails(range(500, 503))), b"@example")
        assert not reveals(make().partial_fit(X, y), b"@example")


@online
def test_an_identifier_of_whole_numbers_is_not_saved(make):
    X, y = blobs(100, 1)
    model = make(categorical_features=[1]).partial_fit(np.c_[X, 77_000_000 + np.arange(100)], y)
    assert not reveals(model, b"770000")


@over(is_online, is_supervised, has_shapes, having("horizon"))
def test_levels_that_began_like_an_identifier_get_their_names_back(make):
    X = pd.DataFrame({"shop": [f"shop {row % 25}" for row in range(200)]})
    y = np.arange(200) % 25 % 2
    model = make().partial_fit(X[:20], y[:20])
    assert not reveals(model, b"shop 1")
    resumed = copy_of(model).partial_fit(X[20:], y[20:])
    assert state(resumed) == state(model.partial_fit(X[20:], y[20:]))
    assert all(reveals(resumed, f'"shop {shop}\\"'.encode()) for shop in range(25))


@over(is_classifier, lambda model: hasattr(model, "horizon") or not is_timeless(model))
def test_a_class_whose_categories_have_aged_out_is_forgotten(make):
    X, y = noise(2000, 1)
    frame = pd.DataFrame({"pay": X[:, 0], "town": np.array(["Leeds", "Hull"])[y]})
    frame.loc[300:310], y[300:311] = (987654.32, "SecretVille"), 2
    model = make(horizon=100) if is_timeless(make()) else make(horizons=(16, 100))
    assert reveals(model.partial_fit(frame, y), b"SecretVille")
    assert not reveals(model.forget(2), b"SecretVille", 987654.32)
    assert reveals(model, b"Leeds")
    assert model.bounds_[1][0] < 2


@online_classifiers
def test_a_class_that_fit_learned_is_forgotten_from_the_scales(make):
    random = np.random.default_rng(0)
    X = random.lognormal(0, 2, (900, 3))
    y = (X[:, 0] > 1).astype(int)
    secrets = [0.987654321, 1.23456789e7, 1.23456789e-7]
    X[::3], y[::3] = secrets, 2
    model = make().fit(X, y)
    # An additive model's scales count equal rows once, so only the extremes are knots.
    assert reveals(model, secrets[trains_by_epochs(model)])
    assert not reveals(model.forget(2), *secrets)
    assert model.score(X[y < 2], y[y < 2]) > 0.85
