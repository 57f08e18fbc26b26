"""Learning row by row and batch by batch."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from matrix import (
    answers,
    blobs,
    circle,
    copy_of,
    fits_as_a_stream,
    having,
    is_online,
    is_single,
    lasting_classifiers,
    limited,
    noise,
    online,
    online_classifiers,
    over,
    reads_numbers,
    state,
)
from sklearn.base import is_classifier, is_regressor

import artmap_rs


def with_given_sizes(make, **params):
    """An estimator that takes nothing from the data."""
    model = make(bounds=(0, 1), shuffle=False, **params)
    sizes = {
        "category_width": 0.1,
        "initial_std": 0.1,
        "estimators": [artmap_rs.FuzzyARTMAP(), artmap_rs.GaussianARTMAP(initial_std=0.1)],
    }
    return model.set_params(**{name: size for name, size in sizes.items() if hasattr(model, name)})


@online
@settings(max_examples=10)
@given(cuts=st.sets(st.integers(1, 149), max_size=12), limit=st.sampled_from([None, 25]))
def test_any_chunking_equals_fit(make, cuts, limit):
    X, y = noise(150, 2, n_classes=4)
    # A regressor scales its targets by their range, so the first rows give it.
    y[:2], cuts = [3, 0], sorted(cuts - {1})
    streamed, whole = (with_given_sizes(partial(limited, make, limit)) for _ in range(2))
    for rows in np.split(np.arange(150), cuts):
        if len(rows) == 1:
            streamed.learn_one(X[rows[0]], y[rows[0]])
        else:
            streamed.partial_fit(X[rows], y[rows])
    learn = whole.fit if fits_as_a_stream(whole) else whole.partial_fit
    assert state(streamed) == state(learn(X, y))


@online_classifiers
def test_a_new_class_takes_its_sorted_place(make):
    model = make().partial_fit([[0, 0], [10, 10]], [5, 6]).partial_fit([[20, 0]], [2])
    assert model.classes_.tolist() == [2, 5, 6]
    assert model.predict_proba([[20, 0], [0, 0], [10, 10]]).argmax(axis=1).tolist() == [0, 1, 2]


@online_classifiers
def test_labels_outgrow_their_first_type(make):
    words = make().learn_one([0], "a").learn_one([9], "a much longer label")
    assert words.predict_one([9]) == "a much longer label"
    numbers = make().partial_fit([[0]], np.int8([1])).partial_fit([[9]], [300.0]).learn_one([5], -1)
    assert numbers.predict([[0], [9], [5]]).tolist() == [1, 300, -1]


@online_classifiers
def test_declared_classes_reserve_columns(make):
    model = make().partial_fit([[0], [9]], ["b", "d"], classes=["a", "b", "c", "d"])
    assert model.predict_proba([[0], [9]]).argmax(axis=1).tolist() == [1, 3]


@online
def test_rows_by_name_in_any_order(make):
    X, y = blobs(30)
    frame, by_name, by_place = pd.DataFrame(X, columns=list("abc")), make(), make()
    for row, (values, label) in enumerate(zip(X, y, strict=True)):
        series = frame.iloc[row] if row < 10 else frame.iloc[row, ::-1]
        by_name.learn_one(series if row % 2 else series.to_dict(), label)
        by_place.learn_one(dict(enumerate(values)) if row % 2 else tuple(values), label)
    assert answers(by_name, frame) == answers(by_place, X)
    assert [by_name.predict_one(row) for row in frame.to_dict("records")] == by_place.predict(
        X
    ).tolist()


@online
def test_named_tuples_are_read_by_name(make):
    X, y = blobs(30)
    frame = pd.DataFrame(X, columns=list("abc"))
    model = make().fit(frame, y)
    rows = frame[list("cab")].itertuples(index=False)
    assert [model.predict_one(row) for row in rows] == model.predict(frame).tolist()


def test_a_feature_may_be_called_columns():
    model = artmap_rs.FuzzyARTMAP().learn_one(pd.Series({"rows": 3, "columns": 4}), 0)
    assert model.feature_names_in_.tolist() == ["rows", "columns"]


@over(is_regressor)
def test_outputs_are_read_by_name(make):
    X, y = blobs(30)
    frame = pd.DataFrame({"p": y, "q": 100 * y + 5})
    by_name = copy_of(make().partial_fit(X, frame)).partial_fit(X, frame[["q", "p"]])
    by_place = make().partial_fit(X, frame.to_numpy()).partial_fit(X, frame.to_numpy())
    assert state(by_name.learn_one(X[0], {"q": 7, "p": 1})) == state(
        by_place.learn_one(X[0], [1, 7])
    )
    with pytest.raises(ValueError, match=r"missing \['q'\], unknown \['r'\]"):
        by_name.partial_fit(X, frame.rename(columns={"q": "r"}))


@lasting_classifiers
@pytest.mark.parametrize("is_sorted", [False, True], ids=["shuffled", "class by class"])
def test_single_raw_rows_from_empty_do_as_well_as_fit(make, is_sorted):
    (X, y), test = blobs(600, 4, spread=1.5), blobs(600, 4, seed=1, spread=1.5)
    streamed = make()
    for row in np.argsort(y, kind="stable") if is_sorted else range(len(X)):
        streamed.learn_one(X[row], y[row])
    assert streamed.score(*test) >= make().fit(X, y).score(*test) - 0.02


def grown_for_ever(model):
    """Learns rows one of whose features never stops rising. Returns them, and its upper bounds."""
    (X, y), bounds = blobs(3000, 2), set()
    X[:, 0] = np.arange(len(X)) ** 2
    for x, label in zip(X, y, strict=True):
        bounds.add(model.learn_one(x, label).bounds_[1][0])
    return X, y, bounds


@online
def test_a_feature_that_grows_for_ever_rarely_moves_the_categories(make):
    model = make(bounds="minmax")
    X, y, bounds = grown_for_ever(model)
    assert len(bounds) < 300
    assert not is_classifier(model) or model.score(X[-300:], y[-300:]) > 0.85


@online_classifiers
def test_robust_scales_keep_up_with_such_a_feature(make):
    model = make()
    X, y, _ = grown_for_ever(model)
    assert model.score(X[-300:], y[-300:]) > 0.85


@over(is_online, is_single)
def test_categories_keep_their_place_when_the_bounds_widen(make):
    X, y = blobs(300)
    model = make().partial_fit(X, y)
    layer = f"{model._layers[0].section}_"
    before = vars(getattr(model, layer))
    after = vars(getattr(model.learn_one([-900, 50, 4000], 50), layer))
    assert model.bounds_[0][0] == -900
    # The far row itself may move one category.
    for name in before.keys() & {"lower", "upper", "means", "covariances", "centers", "vertices"}:
        is_same = np.isclose(after[name][: len(before[name])], before[name])
        assert (~is_same.reshape(len(is_same), -1).all(axis=1)).sum() <= 1


@lasting_classifiers
def test_a_class_that_comes_later_takes_none_of_an_earlier_ones_ground(make):
    (X, y), test = circle(3000), circle(2000, seed=1)
    order = np.argsort(y, kind="stable")
    in_turn, mixed = make().partial_fit(X[order], y[order]), make().partial_fit(X, y)
    # A Gaussian at vigilance 0 spans the whole ring, which is its published way.
    allowance = 0.2 if isinstance(mixed, artmap_rs.GaussianARTMAP) else 0.03
    assert in_turn.score(*test) > mixed.score(*test) - allowance


@over(is_online, having("vigilance"))
@pytest.mark.parametrize("is_saved", [False, True])
def test_a_change_of_parameters_leaves_earlier_rows_as_they_were_learned(make, is_saved):
    X, y = noise(128, 3 if reads_numbers(make()) else 100)[0], np.zeros(128, int)
    model = make(vigilance=0.999)
    for x, label in zip(X[:127], y, strict=False):
        model.learn_one(x, label)
    model.set_params(vigilance=0).predict(X)
    model = copy_of(model) if is_saved else model
    assert model.learn_one(X[127], 0).n_categories_ >= 127
    assert model.partial_fit(X / 2, y).n_categories_ <= 128


@over(having("min_class_probability"))
def test_a_change_of_purity_leaves_earlier_rows_as_they_were_learned(make):
    (X, y), model = noise(128, 1), make()
    for x, label in zip(X[:127], y, strict=False):
        model.learn_one(x, label)
    gaussians = model.set_params(min_class_probability=0).learn_one(X[127], y[127]).gaussians_
    assert (gaussians.support - gaussians.class_counts.max(axis=1)).sum() <= 1


rows = st.lists(st.integers(-3, 3) | st.floats(-1e4, 1e4), min_size=2, max_size=2)
batches = st.lists(st.tuples(rows, st.integers(0, 3)), min_size=1, max_size=40)


@online
@pytest.mark.parametrize("limit", [None, 8])
def test_only_accepted_rows_leave_a_trace(make, limit):
    class Stream(RuleBasedStateMachine):
        """`model` goes through everything, and `witness` sees only the accepted rows."""

        def __init__(self):
            super().__init__()
            self.model, self.witness = limited(make, limit), limited(make, limit)

        def has_learned(self):
            return hasattr(self.witness, "n_samples_seen_")

        @rule(x=rows, y=st.integers(0, 3))
        def learn_one(self, x, y):
            for model in (self.model, self.witness):
                model.learn_one(x, y)

        @rule(batch=batches)
        def learn_batch(self, batch):
            for model in (self.model, self.witness):
                model.partial_fit(*zip(*batch, strict=True))

        @rule(batch=batches, bad=st.sampled_from([np.inf, 1j]))
        def refuse(self, batch, bad):
            with pytest.raises(ValueError, match="column 1"):
                self.model.partial_fit(*zip(*batch, ([1e9, bad], -1), strict=True))

        @precondition(has_learned)
        @rule(x=rows)
        def predict(self, x):
            assert answers(self.model, [x]) == answers(self.witness, [x])

        @rule()
        def pickle(self):
            self.model = copy_of(self.model)

        @precondition(has_learned)
        @rule()
        def save_and_load(self):
            with tempfile.TemporaryDirectory() as folder:
                self.model.save(Path(folder) / "model")
                self.model = artmap_rs.load(Path(folder) / "model")

        @invariant()
        def agree(self):
            assert hasattr(self.model, "n_samples_seen_") == self.has_learned()
            assert not self.has_learned() or state(self.model) == state(self.witness)

    run_state_machine_as_test(Stream, settings=settings(max_examples=8, stateful_step_count=30))
