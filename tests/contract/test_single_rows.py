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

testable = over(is_online, is_supervised)


def awkward_stream(n_rows):
    """Text, gaps, a growing range, and a level and a class that come late."""
    X, y = blobs(n_rows, spread=2)
    frame = pd.DataFrame(X * np.linspace(1, 3, n_rows)[:, np.newaxis], columns=list("abc"))
    frame["kind"] = np.where(np.arange(n_rows) > 0.7 * n_rows, "late", np.array(list("pqr"))[y])
    frame.loc[40::7, "a"] = np.nan
    return frame, np.where(np.arange(n_rows) % 50 == 49, -1, y)


@testable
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


@testable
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


@testable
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
