"""Sentinels, rare events, many levels, and cells that are no evidence."""

import numpy as np
import pandas as pd
import pytest
from matrix import (
    answers,
    classifiers,
    copy_of,
    is_additive,
    is_timeless,
    online_classifiers,
    over,
    state,
)
from sklearn.base import is_classifier, is_regressor

import artmap_rs
from artmap_rs.river import as_river

table_classifiers = over(is_classifier, is_timeless)


def has_geometry(model):
    """A list of rules can test only what it can name, and says what becomes of a missing value."""
    return not isinstance(model, artmap_rs.RuleARTMAP)


def shops(numbers, seed=0):
    noise = np.random.default_rng(seed).random(len(numbers))
    return pd.DataFrame({"shop": [f"shop {number}" for number in numbers], "noise": noise})


def hits(model, X, y):
    return np.asarray(model.test_then_train(X, y)) == np.asarray(y)


@classifiers
@pytest.mark.parametrize("sentinels", [[-9999], [-1, 1e300]])
def test_common_sentinels_do_not_squeeze_their_column(make, sentinels):
    random = np.random.default_rng(0)
    y = random.integers(2, size=900)
    X = random.normal(size=(900, 3)) + np.outer(y, [5, 0, 0]) + 200
    is_replaced = random.random(600) < 0.15
    X[:600][is_replaced, 0] = random.choice(sentinels, is_replaced.sum())
    assert make().fit(X[:600], y[:600]).score(X[600:], y[600:]) > 0.9


@table_classifiers
@pytest.mark.parametrize("sign", [100, np.nan], ids=["far value", "missing value"])
def test_a_rare_class_is_found_by_its_one_sign(make, sign):
    X = np.random.default_rng(0).normal(size=(3200, 4))
    y = (X[:, 0] > 0).astype(int)
    X[2980:, 3] += sign
    y[2980:] = 2
    assert make().fit(X[:3000], y[:3000]).score(X[3000:], y[3000:]) > 0.85


@pytest.mark.parametrize("seed", range(3))
def test_a_level_that_the_subsample_would_miss_can_tell_the_class(seed):
    is_alarm = np.arange(40_000) < 5
    X = shops(is_alarm.astype(int), seed)
    model = artmap_rs.FuzzyARTMAP(random_state=seed).fit(X, is_alarm)
    assert model.predict(X[100:150].assign(shop="shop 1")).all()


@over(is_regressor)
@pytest.mark.parametrize("place", [0, 500])
def test_a_wild_target_leaves_a_regressor_its_resolution(make, place):
    X = np.random.default_rng(0).random((1000, 1))
    y = np.sin(8 * X[:, 0])
    plain = make().fit(X, y)
    y[place] = 1e4
    by_row = make()
    by_row.test_then_train(X, y)
    for model in (make().fit(X, y), by_row):
        if not is_additive(model):
            assert len(model.target_boxes_.lower) > len(plain.target_boxes_.lower) / 3
        assert np.median(abs(model.predict(X) - y)) < 0.1


@over(is_classifier, has_geometry)
def test_a_column_of_200_levels_can_tell_the_class(make):
    random = np.random.default_rng(0)
    numbers = random.integers(200, size=2400)
    X, y = shops(numbers), random.integers(2, size=200)[numbers]
    model = make()
    if isinstance(model, artmap_rs.GaussianARTMAP):
        # At its published vigilance of 0, one Gaussian averages many codewords.
        model.set_params(vigilance=0.1, initial_std=0.05)
    assert model.fit(X[:2000], y[:2000]).score(X[2000:], y[2000:]) > 0.85
    assert answers(copy_of(model), X[-50:]) == answers(model, X[-50:])


@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
@pytest.mark.parametrize("n_levels", [100, 1000])
def test_a_useless_column_of_many_levels_gets_little_weight(learn, n_levels):
    random = np.random.default_rng(0)
    X = shops(random.integers(n_levels, size=3000), seed=1)
    y = random.random(3000) < 0.2 + 0.3 * X["noise"]
    assert getattr(artmap_rs.FuzzyARTMAP(), learn)(X, y).feature_importances_[0] < 0.2


@online_classifiers
def test_levels_that_come_after_the_first_30_are_learned(make):
    random = np.random.default_rng(0)
    numbers = np.r_[random.integers(30, size=300), random.integers(30, 36, 500)]
    assert hits(make(), shops(numbers), numbers % 2)[-200:].mean() > 0.9


@online_classifiers
@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
def test_a_column_that_looked_like_an_identifier_can_come_back(make, learn):
    numbers = np.r_[np.arange(100, 356), np.random.default_rng(0).integers(8, size=1200)]
    X, y = shops(numbers), numbers % 2
    model = getattr(make(), learn)(X[:256], y[:256])
    assert hits(model, X[256:], y[256:])[-200:].mean() > 0.9


def test_levels_that_never_stop_changing_take_bounded_memory():
    numbers = np.arange(24_000) // 40 * 3 + np.arange(24_000) % 3
    X, model = shops(numbers), artmap_rs.FuzzyARTMAP(horizon=200)
    early = len(state(model.partial_fit(X[:6000], numbers[:6000] % 2)))
    assert hits(model, X[6000:], numbers[6000:] % 2).mean() > 0.85
    assert len(state(model)) < 1.5 * early


@classifiers
def test_levels_are_matched_whatever_their_case_and_spaces(make):
    numbers = np.arange(240) % 40
    X = shops(numbers)
    model = make().fit(X, numbers % 2)
    assert answers(model, X.assign(shop=" " + X["shop"].str.upper())) == answers(model, X)


def test_levels_that_differ_only_in_case_stay_apart():
    model = artmap_rs.FuzzyARTMAP().fit([["m"], ["M"], ["x"]] * 3, [0, 1, 2] * 3)
    assert model.predict([["m"], ["M"], ["X"]]).tolist() == [0, 1, 2]


@classifiers
def test_blank_text_is_missing(make):
    rows, y = [["a", 1.5], [None, None], ["b", 2.5], ["c", 0.5]] * 3, [0, 1, 1, 0] * 3
    blank = [[" " if cell is None else cell for cell in row] for row in rows]
    assert state(make().fit(blank, y)) == state(make().fit(rows, y))


@over(is_classifier, has_geometry)
@pytest.mark.parametrize("change", [{"a": np.nan}, {"channel": "app"}], ids=["missing", "level"])
def test_a_cell_that_is_no_evidence_leaves_the_answer_to_the_others(make, change):
    random = np.random.default_rng(0)
    y = (random.random(900) < 0.25).astype(int)
    X = pd.DataFrame(random.normal(size=(900, 3)) + np.outer(y, [5, 4, 4]), columns=list("abc"))
    X["channel"] = np.where(random.random(900) < 0.5, np.array(["web", "shop"])[y], "phone")
    predictions = make().fit(X[:600], y[:600]).predict(X[600:].assign(**change))
    assert min((predictions == label)[y[600:] == label].mean() for label in (0, 1)) > 0.9


@pytest.mark.parametrize("change", [lambda it: it / 1000, lambda it: it + 273])
def test_a_model_that_forgets_follows_a_change_of_units(change):
    X = np.random.default_rng(0).random((3900, 3))
    y = (X[:, 0] > 0.5) ^ (X[:, 1] > 0.5)
    X[2100:, 0] = change(X[2100:, 0])
    assert hits(artmap_rs.DriftARTMAP(), X, y)[-600:].mean() > 0.9


def test_a_stream_finds_a_rare_class_that_lies_far_out():
    X = np.random.default_rng(0).normal(size=(3100, 4))
    y = (X[:, 0] > 0).astype(int)
    is_rare = (np.arange(3100) % 350 == 300) | (np.arange(3100) >= 3000)
    X[is_rare, 3] += 100
    y[is_rare] = 2
    assert artmap_rs.DriftARTMAP().fit(X[:3000], y[:3000]).score(X[3000:], y[3000:]) > 0.9


def test_the_ensemble_stays_small_beside_a_column_of_levels():
    random = np.random.default_rng(0)
    X = shops(random.integers(30, size=2000))
    y = (X["noise"] > 0.5) ^ (random.random(2000) < 0.1)
    assert len(state(artmap_rs.VotingARTMAP().fit(X, y))) < 200 * X.size * 8


def test_keys_that_never_return_stop_costing_columns():
    model = artmap_rs.FuzzyARTMAP()
    adapter = as_river(model)
    for number in range(300):
        adapter.learn_one({"x": number % 2, f"word {number}": 1}, number % 2)
    assert model.n_features_in_ == 100
    adapter.learn_one({"x": 0, "word 250": 1}, 0)
    assert model.feature_names_in_[100:].tolist() == ["word 250"]
