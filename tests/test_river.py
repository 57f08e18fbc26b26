"""The adapters for river."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from matrix import blobs, has_outcomes, is_online, noise, over, reads_numbers, state
from river import checks, datasets, evaluate, metrics, preprocessing, stream
from sklearn.base import is_regressor

import artmap_rs
from artmap_rs.river import as_anomaly_detector, as_river


class Frauds:
    """In place of river's credit cards, which are a download."""

    def take(self, count):
        random = np.random.default_rng(0)
        is_fraud = random.uniform(size=count) < 0.02
        X = random.normal(size=(count, 8)) * np.where(is_fraud, 5, 1)[:, np.newaxis]
        return stream.iter_array(X, is_fraud, feature_names=list("abcdefgh"))


@pytest.mark.parametrize(
    "adapter",
    [
        as_river(artmap_rs.DriftARTMAP()),
        as_river(artmap_rs.FuzzyARTMAP()),
        as_river(artmap_rs.PROBARTRegressor()),
        as_river(artmap_rs.AdditiveARTMAP(n_modules=32)),
        as_river(artmap_rs.AdditiveARTMAPRegressor(n_modules=32)),
        as_river(artmap_rs.FuzzyART()),
        as_river(artmap_rs.GraphART()),
        as_anomaly_detector(artmap_rs.NoveltyART()),
        as_anomaly_detector(artmap_rs.FuzzyART()),
        as_anomaly_detector(artmap_rs.BayesianARTMAP()),
    ],
    ids=lambda adapter: f"{adapter}-{type(adapter.model).__name__}",
)
def test_rivers_checks(adapter, monkeypatch):
    monkeypatch.setattr(datasets, "CreditCard", Frauds)
    checks.check_estimator(adapter)


def test_a_pipeline_in_rivers_evaluation():
    model = artmap_rs.DriftARTMAP()
    pipeline = preprocessing.StandardScaler() | as_river(model)
    scores = [
        evaluate.progressive_val_score(datasets.Phishing(), each, metrics.Accuracy()).get()
        for each in (pipeline, pipeline.clone())
    ]
    assert scores[0] > 0.87
    assert model.n_samples_seen_ == 1250
    assert pipeline.clone().predict_one({"https": 1}) is None
    assert scores[1] == scores[0]


@over(is_online, has_outcomes)
@pytest.mark.parametrize("bounds", ["auto", "minmax", (0, 100)])
@pytest.mark.parametrize("start", [3, 300])
def test_a_new_key_is_a_feature_that_was_missing(make, bounds, start):
    (X, y), adapted, plain = blobs(start + 100), make(bounds=bounds), make(bounds=bounds)
    adapter = as_river(adapted)
    for row, ((a, b, c), label) in enumerate(zip(X.tolist(), y.tolist(), strict=True)):
        x = {"a": a, "b": b} | ({"c": c, "d": "pqr"[label]} if row >= start else {})
        adapter._learn(x, label)
        plain.learn_one({"a": a, "b": b, "c": None, "d": None} | x, label)
    assert adapted.feature_names_in_.tolist() == list("abcd")
    queries = [{"a": a, "c": c, "d": "p"} for a, _, c in X[:30].tolist()]
    expected = [plain.predict_one(x | {"b": None}) for x in queries]
    found = [adapter.predict_one(x | {"unknown": 1}) for x in queries]
    assert found == (pytest.approx(expected) if is_regressor(plain) else expected)


def test_a_fitted_model_goes_on_learning():
    model = artmap_rs.FuzzyARTMAP().fit([[0, 0], [9, 9]], ["low", "high"])
    as_river(model).learn_one({1: 0, 0: 9}, "mixed")
    assert model.predict([[1, 1], [9, 1]]).tolist() == ["low", "mixed"]


def test_a_refused_row_adds_no_feature():
    adapter = as_river(artmap_rs.FuzzyARTMAP())
    adapter.learn_one({"a": 1}, 0)
    with pytest.raises(ValueError, match="infinity"):
        adapter.learn_one({"a": 2, "b": np.inf}, 0)
    assert adapter.estimator.n_features_in_ == 1


def test_a_batch_method_is_refused():
    with pytest.raises(TypeError, match="has learn_one"):
        as_river(artmap_rs.BoostedARTMAP())


@over(is_online, reads_numbers)
def test_numbered_keys_keep_their_places(make):
    X, y = noise(40, 12)
    X[0, [3, 11]] = np.nan
    adapted, plain = (make(feature_weights=np.arange(1, 13)) for _ in range(2))
    adapter = as_river(adapted)
    for row, label in zip(X, y, strict=True):
        adapter._learn({place: it for place, it in enumerate(row) if not np.isnan(it)}, label)
        plain.learn_one(row, label)
    assert state(adapted) == state(plain)


@pytest.mark.parametrize(
    ("X", "x"), [([[0, 0], [9, 9]], {"a": 0}), (pd.DataFrame({"a": [0, 9]}), {0: 0})]
)
def test_keys_that_would_all_be_missing_values_are_refused(X, x):
    adapter = as_river(artmap_rs.FuzzyARTMAP().fit(X, ["low", "high"]))
    with pytest.raises(ValueError, match="the model knows"):
        adapter.predict_one(x)
    with pytest.raises(ValueError, match="the model knows"):
        adapter.learn_one(x, "low")


@pytest.mark.parametrize(
    "params", [{"categorical_features": ["zip"]}, {"feature_weights": {"zip": 2}}], ids=str
)
def test_a_key_that_a_parameter_names_may_come_late(params):
    adapter = as_river(artmap_rs.FuzzyARTMAP(**params))
    adapter.learn_one({"age": 30}, "no")
    adapter.learn_one({"age": 30, "zip": 1010}, "yes")
    assert [adapter.predict_one({"age": 30, "zip": it}) for it in (None, 1010)] == ["no", "yes"]


def test_a_clone_has_the_parameters_now_in_use():
    model = artmap_rs.FuzzyARTMAP().fit(*blobs())
    adapter = as_river(model)
    model.set_params(vigilance=0.3)
    assert adapter.clone().estimator.vigilance == 0.3
    assert adapter.clone().predict_one({0: 1}) is None


@over(is_online)
def test_the_memory_report_has_the_categories(make):
    adapter = as_river(make().fit(*noise(1000, 10)))
    assert adapter._raw_memory_usage > len(pickle.dumps(adapter))


def test_predicting_while_another_thread_adds_keys():
    adapter = as_river(artmap_rs.FuzzyARTMAP())
    adapter.learn_one({"x": 0.0}, 0)

    def learn():
        for row in range(1500):
            adapter.learn_one({"x": row % 2, f"key {row // 10}": 1.0}, row % 2)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor() as pool:
            learning = pool.submit(learn)
            while not learning.done():
                assert adapter.predict_one({"x": 0.0}) in (0, 1)
            learning.result()
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("make", [artmap_rs.AdditiveARTMAP, artmap_rs.AdditiveARTMAPRegressor])
def test_w_is_the_weight_of_a_row(make):
    (X, y), weights = blobs(40), np.arange(40) % 4 / 2
    adapter = as_river(make())
    for row, label, weight in zip(X, y, weights, strict=True):
        adapter.learn_one(dict(enumerate(row)), label, w=weight)
    assert state(adapter.estimator) == state(make().partial_fit(X, y, sample_weight=weights))


def test_other_models_refuse_a_weight():
    with pytest.raises(ValueError, match="DriftARTMAP takes no sample_weight"):
        as_river(artmap_rs.DriftARTMAP()).learn_one({"a": 1}, 0, w=2)
