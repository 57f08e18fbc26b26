"""Alarms hold when a model is taught, and name their cause."""

import numpy as np
import pandas as pd
import pytest
from matrix import (
    answers,
    copy_of,
    describes_categories,
    every,
    has_outcomes,
    is_additive,
    is_online,
    is_supervised,
    is_timeless,
    online,
    online_classifiers,
    over,
    readings,
    tensors,
)
from sklearn.base import is_classifier
from sklearn.metrics import roc_auc_score

from artmap_rs import datasets


def pump(n_rows, seed, **faults):
    rows = pd.DataFrame(datasets.make_machine(n_rows, random_state=seed))
    return rows.assign(**{name: rows[name] + shift for name, shift in faults.items()})


def rejected(model, X):
    return model.predict_or_abstain(X).mask.mean()


def embeddings(topics, seed):
    """Unit vectors in topics that lie far apart."""
    centres = np.random.default_rng(99).normal(size=(50, 64))
    X = np.random.default_rng(seed).normal(centres[topics], 0.6)
    return X / np.linalg.norm(X, axis=1, keepdims=True)


@online
@pytest.mark.parametrize("n_taught", [3, 20])
def test_teaching_one_fault_keeps_the_alarm_for_another(make, n_taught):
    model = make(abstain_rate=0.01).fit(pump(2000, 0), [0] * 2000)
    model.partial_fit(pump(n_taught, 1, vibration=1.5), [1] * n_taught)
    assert rejected(model, pump(200, 2, pressure=-1.6)) > 0.9
    assert rejected(model, pump(1000, 3)) < 0.04


@online_classifiers
def test_a_fault_that_is_taught_from_three_rows_is_named(make):
    model = make().fit(pump(2000, 0), ["ok"] * 2000)
    model.partial_fit(pump(3, 1, vibration=1.5), ["bearing"] * 3)
    faulty = pump(200, 2, vibration=1.5)
    assert np.mean(model.predict(faulty) == "bearing") > 0.8
    assert (model.classes_[model.predict_proba(faulty).argmax(1)] == model.predict(faulty)).all()
    assert answers(copy_of(model), faulty) == answers(model, faulty)
    assert np.mean(model.learn_one(pump(1, 4).iloc[0], "ok").predict(pump(500, 3)) == "ok") > 0.9
    assert "far.edges" not in tensors(model.forget(classes="bearing"))


@online_classifiers
def test_an_old_class_can_come_where_only_a_new_one_was(make):
    model = make().fit(pump(1000, 0), ["ok"] * 1000)
    model.partial_fit(pump(1, 1, vibration=1.5), ["bearing"])
    model.partial_fit(pump(200, 2, vibration=1.5), ["ok"] * 200)
    assert np.mean(model.predict(pump(200, 3, vibration=1.5)) == "ok") > 0.8


@over(is_supervised)
def test_a_fault_shows_in_a_feature_that_tells_no_class(make):
    X = pump(2000, 0)
    model = make(abstain_rate=0.01).fit(X, (X["rpm"] > 1300) * 1)
    assert rejected(model, pump(200, 1, pressure=-1.6)) > 0.95


@over(describes_categories)
def test_one_dead_sensor_raises_the_alarm(make):
    model = make(abstain_rate=0.01).fit(pump(1000, 0), [0] * 1000)
    assert rejected(model, pump(100, 1, pressure=np.nan)) == 1


@every
def test_the_sensor_that_is_out_is_named_first(make):
    X = pump(2000, 0)
    model, named = make().fit(X, (X["rpm"] > 1300) * 1), []
    for seed, sensor in enumerate(X, start=1):
        rows = pump(25, seed, **{sensor: (-1) ** seed * 8 * X[sensor].std()})
        named += [it.reasons[0].feature == sensor for it in model.explain(rows)]
    assert np.mean(named) >= 0.95
    assert "ambient" in str(model.explain(rows)[0])


@every
def test_repeated_training_rows_do_not_raise_the_rate(make):
    X, y = readings(1500)
    model = make().fit(np.repeat(X[:500], 5, axis=0), np.repeat(y[:500], 5))
    assert rejected(model, X[500:]) < 0.1
    if is_online(model):
        model = make().partial_fit(np.tile(X[:500], (4, 1)), np.tile(y[:500], 4))
        assert rejected(model, X[500:]) < 0.12


@every
def test_a_new_state_among_a_few_that_recur_is_strange(make):
    states = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]])
    y = np.random.default_rng(0).integers(4, size=1000)
    model = make().fit(states[y], y)
    assert model.predict_or_abstain([[0, 1, 1]]).mask.all()


@over(is_online, is_classifier, lambda model: not is_additive(model))
def test_strangers_are_rejected_when_each_class_has_few_rows(make):
    """The batch and additive models pool so few rows with those of other classes."""
    y = np.repeat(np.arange(20), 3)
    model = make().fit(embeddings(y, 0), y)
    known, strangers = embeddings(np.arange(100) % 20, 1), embeddings(20 + np.arange(100) % 30, 2)
    assert rejected(model, strangers) - rejected(model, known) > 0.7


@over(is_online, is_classifier)
def test_a_class_that_is_added_from_few_rows_is_not_rejected(make):
    y = np.arange(300) % 5
    model = make().fit(embeddings(y, 0), y).partial_fit(embeddings([5] * 3, 1), [5] * 3)
    again, strangers = embeddings([5] * 50, 2), embeddings([6] * 50, 3)
    assert rejected(model, strangers) - rejected(model, again) > 0.6


@over(lambda model: not is_supervised(model))
def test_a_rare_fault_that_recurs_stays_strange(make):
    random = np.random.default_rng(0)
    X, is_fault = random.normal(size=(2500, 3)), random.random(2500) < 0.02
    X[is_fault] = random.normal(8, 0.3, size=(is_fault.sum(), 3))
    model = make().partial_fit(X[:1500])
    assert roc_auc_score(is_fault[1500:], -model.score_samples(X[1500:])) > 0.8


@online
def test_a_lasting_change_becomes_ordinary(make):
    model = make().partial_fit(pump(1000, 0), [0] * 1000)
    changed = pump(2500, 1, pressure=-1.6)
    assert rejected(model, changed[2000:]) > 0.9
    assert rejected(model.partial_fit(changed[:2000], [0] * 2000), changed[2000:]) < 0.12


@every
def test_a_new_level_is_as_strange_as_new_levels_have_been_rare(make):
    (X, y), random = readings(1000), np.random.default_rng(0)
    frame = pd.DataFrame(X).add_prefix("x")
    for n_levels, is_strange in (25, True), (600, False):
        sites = frame.assign(site=[f"site {it}" for it in random.integers(n_levels, size=1000)])
        model, others = make().fit(sites[:800], y[:800]), sites[800:].assign(site="elsewhere")
        assert (rejected(model, others) > 0.5) == is_strange
        assert (model.score_samples(others) < model.threshold_).mean() == rejected(model, others)


@over(is_timeless)
def test_fit_keeps_no_checksum_of_a_row(make):
    saved = tensors(make().fit(*readings(200)))
    assert {len(array) for name, array in saved.items() if name.endswith(".checksums")} == {0}


@over(has_outcomes)
def test_there_is_no_threshold_under_the_published_rule(make):
    assert make(abstain_rate=None).fit(*readings(100)).threshold_ is None
