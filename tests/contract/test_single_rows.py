"""The calls for one row, and `test_then_train`, agree with those for tables."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matrix import blobs, classifiers, every, is_online, is_supervised, over, state
from sklearn.base import is_classifier
from sklearn.metrics import accuracy_score

import artmap_rs

supervised_online = over(is_online, is_supervised)


def awkward_stream(n_rows):
    """Text, gaps, a growing range, and a level and a class that come late."""
    X, y = blobs(n_rows, spread=2)
    frame = pd.DataFrame(X * np.linspace(1, 3, n_rows)[:, np.newaxis], columns=list("abc"))
    frame["kind"] = np.where(np.arange(n_rows) > 0.7 * n_rows, "late", np.array(list("pqr"))[y])
    frame.loc[40::7, "a"] = np.nan
    return frame, np.where(np.arange(n_rows) % 50 == 49, -1, y)


@supervised_online
@pytest.mark.parametrize("bounds", ["auto", "minmax"])
def test_test_then_train_equals_a_loop(make, bounds):
    (frame, y), looped, expected = awkward_stream(320), make(bounds=bounds), []
    for x, label in zip(frame.to_dict("records"), y, strict=True):
        expected.append(looped.predict_one(x) if expected else None)
        looped.learn_one(x, label)
    model = make(bounds=bounds)
    found = [model.test_then_train(frame[rows], y[rows]) for rows in (slice(99), slice(99, None))]
    assert np.ma.concatenate(found).tolist() == expected
    assert state(model) == state(looped)


@supervised_online
def test_a_prediction_depends_neither_on_its_label_nor_on_later_rows(make):
    frame, y = awkward_stream(400)
    whole = make().test_then_train(frame, y)
    for row in (1, 63, 300):
        other, labels = frame.copy(), np.r_[y[:row], np.arange(400 - row) % 5 - 9]
        other.loc[row + 1 :, ["b", "kind"]] = 1e6, "never seen"
        assert (
            make().test_then_train(other, labels)[: row + 1].tolist() == whole[: row + 1].tolist()
        )


@over(is_online, is_classifier)
def test_answering_leaves_no_trace_in_what_is_learned(make):
    (frame, y), asked, silent = awkward_stream(400), make(), make()
    asked.test_then_train(frame, y)
    for x, label in zip(frame.to_dict("records"), y, strict=True):
        silent.learn_one(x, label)
    assert state(asked) == state(silent)


@supervised_online
def test_a_bad_row_anywhere_changes_nothing(make):
    X, y = blobs()
    model = make(bounds=(0, 100)).fit(X, y)
    before = state(model)
    with pytest.raises(ValueError, match="outside bounds"):
        model.test_then_train(np.r_[X, [[0, 0, 101]]], np.r_[y + 1, 0])
    assert state(model) == before


@every
def test_scores_and_explanations_of_one_row(make):
    frame, y = awkward_stream(100)
    model, row = make().fit(frame, y), frame.iloc[47].to_dict()
    assert model.score_one(row) == model.score_samples(frame)[47]
    assert str(model.explain_one(row)) == str(model.explain(frame)[47])


@classifiers
def test_probabilities_of_one_row(make):
    X, y = blobs()
    model = make().fit(X, np.array(list("cab"))[y])
    assert model.predict_proba_one(X[4]) == dict(zip("abc", model.predict_proba(X)[4], strict=True))


numbers = st.none() | st.booleans() | st.integers(-(2**70), 2**70) | st.floats(-1e9, 1e9)


@given(st.lists(st.tuples(numbers, st.none() | st.text("ab é")), min_size=1, max_size=9))
def test_plain_rows_are_read_as_any_other(rows):
    quick, general = artmap_rs.FuzzyART(), artmap_rs.FuzzyART()
    for number, text in rows:
        quick.learn_one({"n": number, "t": text})
        general.learn_one(pd.Series({"n": number, "t": text}, dtype=object))
    assert state(quick) == state(general)


@pytest.mark.parametrize(
    "labels", [[True, False], [False, True], ["a", "b"], pd.Series(["b", "a"])]
)
def test_the_answers_of_test_then_train_suit_scikit_learns_metrics(labels):
    y = pd.Series(labels)[[0, 1, 0, 1]]
    answers = artmap_rs.FuzzyARTMAP().test_then_train([[0], [1], [0], [1]], y)
    assert accuracy_score(y, np.asarray(answers)) == 0.5
    assert accuracy_score(y[1:], answers[1:]) == 2 / 3


@over(is_online)
def test_numbers_as_text_are_refused_from_the_first_row(make):
    with pytest.raises(ValueError, match="numbers written as text"):
        make().learn_one({"celsius": "20.5"}, 0)


@over(is_online, is_classifier)
@pytest.mark.parametrize("dtype", [np.int8, np.float32, str, object])
def test_classes_may_come_in_any_order(make, dtype):
    random = np.random.default_rng(0)
    X, y = random.uniform(size=(150, 2)), random.integers(10, 60, size=150)
    y = y.astype(str).astype(object) if dtype is object else y.astype(dtype)
    whole, model = make(bounds=(0, 1)).partial_fit(X[:1], y[:1], classes=y), make(bounds=(0, 1))
    model.partial_fit(X[:1], y[:1])
    for row in range(1, len(y)):
        whole.learn_one(X[row], y[row])
        model.learn_one(X[row], y[row])
        assert model.classes_.tolist() == sorted(set(y[: row + 1].tolist()))
    assert model.classes_.dtype == y.dtype or dtype is str
    assert state(model) == state(whole)
    assert repr([model.predict_one(x) for x in X]) == repr(whole.predict(X).tolist())


@pytest.mark.parametrize(
    ("first", "later", "dtype"),
    [
        (np.int8(1), 300, np.int64),
        (np.float32(1), 2**24 + 1, np.float64),
        (np.int64(1), 2**63, np.uint64),
        (np.float64(1), 2**53 + 1, np.int64),
        (np.int64(1), 1e30, np.float64),
        (np.float64(-1), 1e19, np.float64),
    ],
)
def test_the_type_of_the_classes_widens_to_hold_a_new_one(first, later, dtype):
    model = artmap_rs.FuzzyARTMAP().partial_fit([[0]], np.array([first])).learn_one([1], later)
    assert (model.classes_.tolist(), model.classes_.dtype) == ([first, later], dtype)
    assert repr([model.predict_one([0]), model.predict_one([1])]) == repr(model.classes_.tolist())


@pytest.mark.parametrize(("first", "later"), [(-1, 2**63 + 1), (2**53 + 1, 1e30)])
def test_classes_that_fit_no_one_type_are_refused(first, later):
    model = artmap_rs.FuzzyARTMAP().learn_one([0], first)
    with pytest.raises(ValueError, match="do not fit 64-bit"):
        model.learn_one([1], later)
    assert model.classes_.tolist() == [first]


def test_a_row_that_needs_too_many_axes_leaves_no_class_behind():
    model = artmap_rs.BayesianARTMAP(covariance="full", feature_weights="equal")
    model.partial_fit(np.random.default_rng(0).random((3, 520)), ["b"] * 3)
    before = state(model)
    with pytest.raises(ValueError, match="limited to 1024"):
        model.learn_one(np.full(520, np.nan), "a")
    assert (model.classes_.tolist(), state(model)) == (["b"], before)
