"""What is particular to the additive models, alone and in the ensemble."""

import pickle

import numpy as np
import pandas as pd
import pytest
from matrix import blobs, is_additive, noise, over, state, tensors
from sklearn.datasets import load_digits

from artmap_rs import AdditiveARTMAP, AdditiveARTMAPRegressor, VotingARTMAP

additive = over(is_additive)


def noisy(n_rows, seed=0):
    """Classes, and the true chance of the second. An interaction and the shop decide it."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(n_rows, 6)), columns=list("abcdef"))
    shops = random.integers(100, size=n_rows)
    chances = 1 / (1 + np.exp(-(X.a * X.b + np.sin(shops))))
    return X.assign(shop=[f"shop {it}" for it in shops]), random.random(n_rows) < chances, chances


def prices(n_rows, seed=0):
    """The noise grows with the first column."""
    X = noise(n_rows, 3, seed)[0]
    return X, 10 * X[:, 0] * X[:, 1] + np.random.default_rng(seed + 9).normal(0, 0.1 + 2 * X[:, 0])


@pytest.mark.parametrize("make", [AdditiveARTMAP, VotingARTMAP])
def test_noise_is_not_learned_and_the_size_levels_off(make):
    X, _, chances = noisy(2000, seed=1)
    small, large = (make().fit(*noisy(n_rows)[:2]) for n_rows in (10_000, 40_000))
    assert np.abs(large.predict_proba(X)[:, 1] - chances).mean() < 0.05
    assert len(pickle.dumps(large)) < 1.2 * len(pickle.dumps(small))


def test_importances_name_the_columns_that_matter():
    shares = AdditiveARTMAP().fit(*noisy(5000)[:2]).feature_importances_
    assert shares[[0, 1, 6]].min() > 2 * shares[2:6].max()


def test_without_modules_on_several_columns_there_is_no_interaction():
    X = noise(2000, 2)[0]
    y = (X[:, 0] > 0.5) ^ (X[:, 1] > 0.5)
    scores = [
        AdditiveARTMAP(n_modules=n).fit(X[500:], y[500:]).score(X[:500], y[:500]) for n in (0, 8)
    ]
    assert scores[0] < 0.6 < 0.9 < scores[1]


@additive
def test_a_streams_size_is_bounded(make):
    X, y = noise(40_000, 3)
    model = make(n_modules=16).partial_fit(X[:10_000], y[:10_000])
    size = len(pickle.dumps(model))
    assert len(pickle.dumps(model.partial_fit(X[10_000:], y[10_000:]))) < 1.1 * size


@additive
def test_a_file_of_fit_holds_no_value_of_a_row_but_the_quantiles(make):
    X, y = noise(500, 2)
    saved = tensors(make().fit(X, y))
    assert not [name for name in saved if np.isin(saved[name], X).any() and "scaler." not in name]
    assert (saved["network.entry_counts"] >= 5).all()


@pytest.mark.parametrize(("make", "least"), [(AdditiveARTMAP, 0.85), (VotingARTMAP, 0.96)])
def test_digits_class_by_class(make, least):
    X, y = load_digits(return_X_y=True)
    is_test = np.arange(len(y)) % 4 == 0
    model = make()
    for digit in range(10):
        model.partial_fit(X[~is_test & (y == digit)], y[~is_test & (y == digit)])
    assert model.score(X[is_test], y[is_test]) > least


def test_the_ensemble_takes_a_class_from_one_row_after_fit():
    X, y, _ = noisy(5000)
    model = VotingARTMAP().fit(X, np.where(y, "yes", "no"))
    before = model.predict(X)
    odd = dict.fromkeys("abcdef", 3.5) | {"shop": "shop 1"}
    assert model.learn_one(odd, "fraud").predict_one(odd | {"a": 3.4}) == "fraud"
    assert (model.predict(X) == before).mean() > 0.995


def test_bounded_voters_keep_more_classes_than_their_limit():
    X = noise(2100, 2)[0]
    model = VotingARTMAP(n_voters=1).fit(X, np.arange(2100))
    loaded = pickle.loads(pickle.dumps(model)).learn_one(X[0], 0)
    assert loaded.score(X, np.arange(2100)) > 0.99


def test_forgetting_a_class_after_fit_leaves_the_range_of_the_others():
    X, y = blobs(3000)
    model = AdditiveARTMAP().fit(X, y).forget(2)
    low, high = model.bounds_
    assert (low < np.quantile(X[y < 2], 0.02, axis=0)).all()
    assert (np.quantile(X[y < 2], 0.95, axis=0) < high).all()
    assert (high <= X[y < 2].max(axis=0)).all()


def test_no_category_can_be_forgotten():
    with pytest.raises(ValueError, match="only answer together"):
        AdditiveARTMAP().fit(*blobs()).forget(categories=0)


@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
@pytest.mark.parametrize("coverage", [0.5, 0.9])
def test_intervals_cover_and_follow_the_noise(learn, coverage):
    model, (X, y) = getattr(AdditiveARTMAPRegressor(), learn)(*prices(6000)), prices(4000, seed=1)
    low, high = model.predict_interval(X, coverage).T
    assert ((low <= y) & (y <= high)).mean() == pytest.approx(coverage, abs=0.05)
    assert (high - low)[X[:, 0] > 0.8].mean() > 2 * (high - low)[X[:, 0] < 0.2].mean()


def test_too_few_rows_give_infinite_bounds():
    for n_rows, is_finite in [(5, False), (44, False), (45, True)]:
        bounds = AdditiveARTMAPRegressor().fit(*prices(n_rows)).predict_interval(prices(3)[0])
        assert (np.isfinite(bounds) == is_finite).all()


@pytest.mark.parametrize("coverage", [0.0, 1.0, 90, np.nan, "0.9", None])
def test_a_bad_coverage(coverage):
    with pytest.raises(ValueError, match="coverage must be"):
        AdditiveARTMAPRegressor().fit(*prices(50)).predict_interval(prices(3)[0], coverage)


@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
def test_several_outputs_on_scales_of_their_own(learn):
    X = noise(3000, 2)[0]
    y = np.c_[1e-200 * X[:, 0], 1e200 * np.sin(5 * X[:, 1]), np.full(3000, 7.0)]
    model = getattr(AdditiveARTMAPRegressor(), learn)(X, y)
    assert (np.abs(model.predict(X) - y).mean(axis=0) <= [3e-202, 5e198, 0]).all()
    low, high = model.predict_interval(X).transpose(2, 0, 1)
    assert ((low <= y) & (y <= high)).mean(axis=0).min() > 0.8
    (explanation,) = model.explain(X[:1])
    total = explanation.base + np.sum(list(explanation.contributions.values()), axis=0)
    np.testing.assert_allclose(total, explanation.prediction)


@pytest.mark.parametrize("share", [0.03, 0.005])
def test_targets_that_are_mostly_zero_keep_their_total(share):
    random = np.random.default_rng(0)
    X = random.uniform(size=(20_000, 5))
    y = (random.random(20_000) < 2 * share * X[:, 0]) * random.gamma(2, 500, 20_000)
    predictions = AdditiveARTMAPRegressor().fit(X, y).predict(X)
    assert predictions.sum() == pytest.approx(y.sum(), rel=0.1)
    assert predictions.min() >= 0


def test_a_rare_group_of_large_targets_is_not_taken_for_wild():
    X, y = prices(5000)
    X[:, 2] = np.arange(5000) < 10
    model = AdditiveARTMAPRegressor().fit(X, y + 1000 * X[:, 2])
    assert model.predict_one([0.5, 0.5, 1]) == pytest.approx(1002.5, abs=20)


@additive
def test_a_few_columns_that_matter_among_very_many(make):
    X = np.random.default_rng(0).normal(size=(1000, 1000))
    y = 2 * X[:, 0] + X[:, 1]
    y = y if make is AdditiveARTMAPRegressor else y > 0
    assert make().fit(X[:500], y[:500]).score(X[500:], y[500:]) > 0.92


def test_the_voters_alone_decide_a_class_of_a_few_rows():
    X, y, _ = noisy(3300)
    X.loc[2997:, list("abcdef")] += 8
    labels = np.r_[y[:2997], [2] * 303]
    assert VotingARTMAP().fit(X[:3000], labels[:3000]).score(X[3000:], labels[3000:]) > 0.95


def test_a_regressor_follows_a_jump_and_a_trend():
    X, y = prices(6000)
    drift = np.r_[np.zeros(2000), np.full(2000, 1000.0), 1000 + 0.05 * np.arange(2000)]
    errors = np.abs(AdditiveARTMAPRegressor().test_then_train(X, y + drift) - y - drift)
    assert errors[3500:4000].mean() < 2 * errors[1500:2000].mean()
    assert errors[5500:].mean() < 2 * errors[1500:2000].mean()


def test_contributions_are_what_each_feature_adds():
    X = pd.DataFrame(noise(4000, 3)[0], columns=["size", "age", "useless"])
    model = AdditiveARTMAPRegressor().fit(X, 100 * X["size"] - 20 * X.age)
    explanation = model.explain_one({"size": 0.9, "age": 0.8, "useless": 0.1})
    assert explanation.base == pytest.approx(40, abs=1)
    assert explanation.contributions == pytest.approx({"size": 40, "age": -6, "useless": 0}, abs=1)
    assert [reason.feature for reason in explanation.reasons][:2] == ["size", "age"]


@additive
def test_threads_change_nothing_on_a_table_that_uses_them(make):
    X, y, _ = noisy(3000)
    assert state(make(n_jobs=3).fit(X, y)) == state(make().fit(X, y))
