"""NoveltyART is a detector of scikit-learn, and of river."""

import numpy as np
import pandas as pd
import pytest
from matrix import readings
from river import anomaly

from artmap_rs import FuzzyART, NoveltyART
from artmap_rs.plot import plot_explanation
from artmap_rs.river import as_anomaly_detector


def test_contamination_takes_the_place_of_the_rate():
    X, queries = readings(3000)[0], readings(3000, seed=1)[0]
    model = NoveltyART(abstain_rate=0.3).fit(X)
    assert np.mean(model.predict(queries) == -1) == pytest.approx(0.3, abs=0.06)
    is_anomaly = model.set_params(contamination=0.1).predict(queries) == -1
    assert is_anomaly.mean() == pytest.approx(0.1, abs=0.04)
    assert (is_anomaly == model.predict_or_abstain(queries).mask).all()
    assert model.offset_ == model.threshold_


def test_the_rate_holds_for_a_small_table():
    queries = readings(2000, seed=99)[0]
    shares = [
        np.mean(NoveltyART().fit(readings(100, s)[0]).predict(queries) < 0) for s in range(20)
    ]
    assert np.mean(shares) == pytest.approx(0.05, abs=0.02)


def test_units_do_not_matter():
    X = readings(1000)[0]
    scaled = X * [1e-6, 1, 1e3, 1e9] + 7
    scores = [NoveltyART().fit(rows[:400]).score_samples(rows[400:]) for rows in (X, scaled)]
    np.testing.assert_allclose(*scores, rtol=1e-5)


def test_a_fault_that_goes_on_is_not_taken_for_ordinary_at_once():
    model = NoveltyART(contamination=0.01).fit(readings(1500)[0])
    for x in readings(40, seed=1)[0] + np.array([0, 0, 0, 10]):
        assert model.predict_one(x) == -1
        model.learn_one(x)


def test_what_a_horizon_has_passed_is_strange_again():
    X = readings(4000)[0]
    model = NoveltyART(horizon=500).partial_fit(X[:1500]).partial_fit(X[1500:3500] + 20)
    assert (model.predict(X[3500:]) == -1).all()
    assert np.mean(model.predict(X[3500:] + 20) == -1) < 0.1


def test_an_explanation_has_the_usual_values():
    frame = pd.DataFrame(readings(1000)[0].round(1), columns=list("abcd")).assign(shift="day")
    frame.loc[::2, "shift"] = "night"
    model, row = NoveltyART().fit(frame), {"a": 0, "b": 3, "c": 0, "d": 9, "shift": "day"}
    explanation = model.explain_one(row)
    assert explanation.is_strange
    assert sum(explanation.contributions.values()) == pytest.approx(1)
    feature, value, usual, share = explanation.reasons[0]
    assert (feature, value, share > 0.8) == ("d", 9, True)
    assert [float(end) for end in usual.split(" to ")] == pytest.approx([-3, 3], abs=0.3)
    assert plot_explanation(explanation).get_yticklabels()[-1].get_text() == "d = 9"
    stranger = model.explain_one(row | {"d": 0, "shift": "dusk"})
    assert stranger.reasons[0][:3] == ("shift", "dusk", "{day, night}")
    assert not model.explain_one(row | {"d": 0}).is_strange


@pytest.mark.parametrize("make", [NoveltyART, FuzzyART])
@pytest.mark.parametrize("by_quantile", [False, True])
def test_rivers_filters_let_the_detector_learn(make, by_quantile):
    detector = as_anomaly_detector(make())
    guard = anomaly.ThresholdFilter(detector, threshold=0.2)
    if by_quantile:
        guard = anomaly.QuantileFilter(detector, q=0.99)
    X, flags = np.random.default_rng(0).normal(size=(2000, 3)), []
    X[500::200, 1] = 9
    for x in X.tolist():
        flags.append(guard.classify(guard.score_one(dict(enumerate(x)))))
        guard.learn_one(dict(enumerate(x)))
    assert np.mean(flags[500::200]) > 0.75
    assert np.mean(flags[500:]) < 0.05
