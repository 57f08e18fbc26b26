"""A model abstains on the share of ordinary rows that it is asked to, and on strange ones."""

import numpy as np
import pytest
from matrix import blobs, classifiers, every, having, is_online, noise, online, over, readings
from sklearn import datasets
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split


@classifiers
@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_few_ordinary_rows_are_rejected(make, name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    splits = (train_test_split(X, y, random_state=seed) for seed in range(3))
    rates = [make().fit(A, a).predict_or_abstain(B).mask.mean() for A, B, a, _ in splits]
    assert np.mean(rates) <= 0.12


@every
def test_the_rate_can_be_chosen_after_learning(make):
    queries = readings(4000, seed=99)[0]
    for learn in ["fit", "partial_fit"] if is_online(make()) else ["fit"]:
        models = [getattr(make(), learn)(*readings(3000, seed)) for seed in range(6)]
        scores = [model.score_samples(queries) for model in models]
        for rate in (0.01, 0.05, 0.3):
            thresholds = [model.set_params(abstain_rate=rate).threshold_ for model in models]
            assert 0.5 * rate < np.mean(np.transpose(scores) < thresholds) < 1.5 * rate


@over(having("vigilance"))
def test_the_rate_holds_for_a_few_large_categories(make):
    model = make(vigilance=0).fit(*blobs(3000, 4))
    assert model.predict_or_abstain(blobs(1500, 4, seed=1)[0]).mask.mean() < 0.08


@every
def test_the_least_familiar_rows_are_rejected_and_the_rest_are_predicted(make):
    model, queries = make().fit(*blobs(300)), blobs(300, seed=1, spread=3)[0]
    answers, scores = model.predict_or_abstain(queries), model.score_samples(queries)
    assert scores[answers.mask].max() < model.threshold_ <= scores[~answers.mask].min()
    assert (answers == model.predict(queries)).all()


@online
def test_an_anomaly_that_was_learned_once_is_still_strange(make):
    X, y = noise(1000, 8)
    model = make().fit(X, y).learn_one([3] * 8, 0)
    assert model.score_one([3] * 8) < np.quantile(model.score_samples(X), 0.1)


@every
def test_a_row_from_dead_sensors_is_strange(make):
    assert make().fit(*blobs()).predict_or_abstain([[np.nan] * 3]).mask.all()


@classifiers
@pytest.mark.parametrize("labels", [["cat", "dog"], [True, False]])
def test_an_abstention_can_be_filled_with_any_marker(make, labels):
    answers = make().fit([[0], [1]], labels).predict_or_abstain([[0], [50]])
    assert answers.filled("unknown").tolist() == [labels[0], "unknown"]


@classifiers
def test_unseen_classes_are_unfamiliar(make):
    X, y = datasets.load_digits(return_X_y=True)
    is_known = y < 8
    model = make().fit(X[::2][is_known[::2]], y[::2][is_known[::2]])
    assert roc_auc_score(is_known[1::2], model.score_samples(X[1::2])) > 0.85
