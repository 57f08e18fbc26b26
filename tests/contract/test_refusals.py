"""Bad input gets an error that names the cause, and leaves the model as it was."""

import pickle
from contextlib import contextmanager

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from matrix import (
    blobs,
    classifiers,
    every,
    is_online,
    is_supervised,
    noise,
    online,
    online_classifiers,
    over,
    state,
)
from sklearn.base import is_regressor
from sklearn.exceptions import NotFittedError

import artmap_rs

NAMES = ["age", "size", "mass"]
X, y = blobs()
FRAME = pd.DataFrame(X, columns=NAMES)


@contextmanager
def refused(model, message, error=ValueError):
    before = state(model), model.describe()
    with pytest.raises(error, match=message):
        yield
    assert (state(model), model.describe()) == before


def learners(model):
    return [getattr(model, name) for name in ("fit", "partial_fit") if hasattr(model, name)]


def readers(model):
    names = ("predict", "predict_proba", "predict_or_abstain", "score_samples", "apply", "explain")
    return [getattr(model, name) for name in names if hasattr(model, name)]


def with_last(value, dtype=float):
    frame = FRAME.astype({"size": dtype})
    frame.iloc[-1, 1] = value
    return frame


BAD_TABLES = {
    "infinity": (with_last(-np.inf), "size.* infinity in row 89"),
    "text": (with_last("big", object), "size.* 'big'.* not a number"),
    "digits as text": (FRAME.astype({"size": str}), "size.* (not a number|as text)"),
    "periods": (FRAME.assign(size=pd.Period("2020-01")), "size.* convert it first"),
    "complex column": (FRAME.assign(size=1j), "Complex.*size"),
    "empty": (FRAME[:0], "0 sample"),
    "lazy": (pl.LazyFrame(FRAME.to_dict("list")), "collect it first"),
    "mixed names": (FRAME.rename(columns={"age": 0}), "names that are strings"),
}
BAD_ARRAYS = {
    "text in a list": ([*X[:-1].tolist(), [1, "?", 3]], r"column 1 .* '\?'"),
    "sparse": (scipy.sparse.csr_array(X), "[Ss]parse"),
    "empty": (X[:0], "0 sample"),
    "no columns": (X[:, :0], "0 feature"),
    "1-D": (X[:, 0], "2D array"),
    "3-D": (X[:, :, np.newaxis], "dim 3"),
    "complex": (X + 1j, "Complex"),
}


@every
@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [(FRAME, *case) for case in BAD_TABLES.values()] + [(X, *case) for case in BAD_ARRAYS.values()],
    ids=[*BAD_TABLES, *BAD_ARRAYS],
)
def test_bad_tables(make, good, bad, message):
    model, errors = make().fit(good, y), (ValueError, TypeError)
    for learn in learners(model):
        with refused(model, message, errors):
            learn(bad, y + 1)
    for read in readers(model):
        with pytest.raises(errors, match=message):
            read(bad)


@every
def test_a_failed_first_call_leaves_the_model_unfitted(make):
    model = make()
    for learn in learners(model):
        with pytest.raises(ValueError, match="infinity"):
            learn(with_last(np.inf), y)
    assert not hasattr(model, "n_features_in_")
    with pytest.raises(NotFittedError):
        model.predict_one(X[0])


@every
def test_a_range_that_overflows(make):
    model, huge = make().fit(FRAME, y), with_last(1e308)
    huge.iloc[0, 1] = -1e308
    for learn in learners(model):
        with refused(model, "size.* overflows"):
            learn(huge, y)


@every
def test_a_value_outside_fixed_bounds(make):
    model = make(bounds=(0, [100, 200, 300])).fit(FRAME, y)
    for learn in learners(model):
        with refused(model, r"size.* 201.0, outside bounds=\(0.0, 200.0\)"):
            learn(with_last(201), y)


@every
@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        (X, X[:, :2], "2 features.* expecting 3"),
        (FRAME, FRAME[NAMES[::-1]], "same order"),
        (FRAME, FRAME.rename(columns={"age": "year"}), "year"),
        (pl.DataFrame(X, schema=NAMES), pl.DataFrame(X, schema=NAMES[::-1]), "same order"),
    ],
    ids=["width", "reordered", "renamed", "reordered in polars"],
)
def test_other_columns(make, good, bad, message):
    model = make().fit(good, y)
    for read in readers(model):
        with refused(model, message):
            read(bad)
    for learn in learners(model)[1:]:
        with refused(model, message):
            learn(bad, y)


@every
@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([1, np.inf, 3], "size.* infinity"),
        ([1, "2", 3], "size.* not a number"),
        ([1, 2], "2 columns.* expects 3"),
        ([[1, 2, 3]], "one row"),
        ([], "one row"),
        (FRAME[:1], "one row"),
        (7, "one row"),
        ({"age": 1, "size": 2}, r"missing \['mass'\]"),
        ({"age": 1, "size": 2, "mass": 3, "hue": 4}, r"unknown \['hue'\]"),
    ],
)
def test_bad_single_rows(make, row, message):
    model = make().fit(FRAME, y)
    with refused(model, message):
        model.predict_one(row)
    if is_online(model):
        with refused(model, message):
            model.learn_one(row, 9)


@over(is_supervised)
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (y[:-1], "90 rows, but y has 89"),
        (None, "requires y"),
        ([], "empty|0 sample"),
        (np.r_[y[:-1], np.nan], "NaN.* row 89"),
        ([*y[:-1], None], "row 89"),
        (np.ma.masked_equal(y, 2), "row 2"),
        (list(np.ma.masked_equal(y, 2)), "row 2"),
        (pd.array([*y[:-1], None], dtype="Int64"), "row 89"),
        (pa.array([*y[:-1], None]), "row 89"),
    ],
    ids=["short", "absent", "empty", "NaN", "None", "masked", "masked items", "Int64", "arrow"],
)
def test_bad_targets(make, bad, message):
    model = make().fit(X, y)
    for learn in learners(model):
        with refused(model, message):
            learn(X + 500, bad)


@classifiers
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (y + 0.5, "continuous"),
        (["a"] * 89 + [1], r"\['int', 'str'\]"),
        (pd.Series(["a"] * 89 + [None], dtype="string"), "missing label in row 89"),
        (pd.Categorical(["a"] * 89 + [None]), "missing label in row 89"),
        (np.c_[y, y], "1d array"),
    ],
)
def test_bad_labels(make, bad, message):
    model = make().fit(X, y)
    for learn in learners(model):
        with refused(model, message):
            learn(X, bad)


@over(is_online, is_supervised)
def test_one_masked_target(make):
    model = make().fit(X, y)
    with refused(model, "missing label|NaN"):
        model.learn_one(X[0], np.ma.masked)


@every
@pytest.mark.parametrize("hold", [list, np.array])
def test_bounds_changed_in_place_are_noticed(make, hold):
    model = make(bounds=(0, hold([100, 100, 100]))).fit(X, y)
    model.predict(X)
    model.bounds[1][0] = 200
    with pytest.raises(ValueError, match="bounds cannot change"):
        model.predict(X)


@over(is_regressor)
def test_another_number_of_outputs(make):
    model = make().fit(X, np.c_[y, y])
    with refused(model, "y has 1 columns.* expects 2"):
        model.partial_fit(X, y)


@online_classifiers
@pytest.mark.parametrize(("earlier", "later"), [(1, "1"), ("1", 1), (1, True), (True, 1)])
def test_labels_of_another_type(make, earlier, later):
    model = make().learn_one(X[0], earlier)
    with refused(model, "earlier ones were"):
        model.learn_one(X[1], later)
    with refused(model, "earlier ones were"):
        model.partial_fit(X[:1], [later])


@every
@pytest.mark.parametrize(
    "bad",
    [-1.5, float("nan"), float("inf"), "1", [-1], object(), 10**400],
    ids=lambda bad: type(bad).__name__,
)
def test_every_parameter_is_checked(make, bad):
    model = make().fit(X, y)
    good = model.get_params()
    for name in good.keys() - ({"verbose"} if isinstance(bad, int) else set()):
        with pytest.raises(ValueError, match=f"^{name} must"):
            make(**{name: bad}).fit(X, y)
        with pytest.raises(ValueError, match=f"^{name} (must|cannot change)"):
            model.set_params(**{name: bad}).predict(X)
        model.set_params(**good)
    assert state(model) == state(make().fit(X, y))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (artmap_rs.FuzzyARTMAP(vigilance=1.01), "vigilance must be a number from 0 to 1, got 1.01"),
        (artmap_rs.FuzzyARTMAP(vigilance=True), "vigilance must"),
        (artmap_rs.FuzzyARTMAP(max_iter=2.0), "max_iter must be an integer"),
        (artmap_rs.FuzzyARTMAP(bounds=(100, 0)), "low <= high"),
        (artmap_rs.FuzzyARTMAP(bounds=(0, np.ma.masked_all(3))), "finite number"),
        (artmap_rs.FuzzyARTMAP(bounds=(0, [100, 100])), "for each feature; there are 3"),
        (artmap_rs.FuzzyARTMAP(bounds=[(0, 100), (0, 200)]), "not a list of ranges"),
        (artmap_rs.FuzzyARTMAP(max_categories=2), "cannot hold 3 classes"),
        (
            artmap_rs.BoostedARTMAP(max_categories=3, initial_vigilance=0.99),
            "lower initial_vigilance",
        ),
        (artmap_rs.BayesianARTMAP(category_width=0.1, max_hypervolume=1e-5), "only one"),
        (artmap_rs.VotingARTMAP(estimators=[artmap_rs.FuzzyART()]), "classifiers"),
        (
            artmap_rs.VotingARTMAP(estimators=[artmap_rs.FuzzyARTMAP(bounds=(0, 1))]),
            "set bounds on",
        ),
        (artmap_rs.VotingARTMAP(estimators=[artmap_rs.FuzzyARTMAP(alpha=0)]), "alpha must"),
    ],
)
def test_messages_say_what_would_be_right(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)


def test_numbered_keys_out_of_order_are_ambiguous():
    with pytest.raises(ValueError, match="knows no names"):
        artmap_rs.FuzzyARTMAP().fit(X, y).predict_one({1: 5, 0: 7, 2: 9})


def test_integers_and_numpy_scalars_are_fine_for_floats():
    model = artmap_rs.FuzzyARTMAP(vigilance=1, alpha=np.float32(0.5), max_iter=np.int8(2))
    assert state(model.fit(X, y)) != state(artmap_rs.FuzzyARTMAP().fit(X, y))
    assert model.n_categories_ == len(np.unique(X, axis=0))


@online
def test_a_change_of_bounds_in_mid_stream(make):
    model = make().partial_fit(X, y)
    before = state(model)
    with pytest.raises(ValueError, match=r"bounds cannot change.* back to 'auto'"):
        model.set_params(bounds=(0, 100)).learn_one(X[0], y[0])
    assert state(model) == before


def test_a_change_of_vigilance_in_mid_stream_takes_effect():
    model = artmap_rs.FuzzyARTMAP(vigilance=0).partial_fit([[0], [10], [20]], [0, 0, 1])
    assert model.set_params(vigilance=0.9).learn_one([5], 0).n_categories_ == 3


@pytest.mark.parametrize(
    ("model", "width", "message"),
    [
        (artmap_rs.BayesianARTMAP(covariance="full"), 50_000, "limited to 1024 features"),
        (artmap_rs.FuzzyARTMAP(), 1_000_001, "1 to 1000000 features"),
        (artmap_rs.PolytopeARTMAP(max_simplex_dim=13), 20, "from 0 to 12"),
        (artmap_rs.VotingARTMAP(n_voters=10**9), 2, "from 1 to 1000"),
    ],
)
def test_work_past_a_limit(model, width, message):
    with pytest.raises(ValueError, match=message):
        model.fit(np.zeros((2, width)), [0, 1])


@online
@pytest.mark.parametrize("n_rows", [10, 600])
def test_a_batch_that_is_refused_for_its_own_first_rows_changes_nothing(make, n_rows):
    """Only the batch's words make its number a mistake."""
    X, y = noise(n_rows, 1)
    model = make().partial_fit(pd.DataFrame({"x": X[:, 0], "note": [None] * n_rows}), y)
    before = pickle.dumps(model)
    batch = pd.DataFrame({"x": np.arange(6.0), "note": ["a", "b", "a", "b", 404, "a"]})
    with pytest.raises(ValueError, match="404"):
        model.partial_fit(batch, [0, 1, 2, 1, 0, 1])
    assert pickle.dumps(model) == before
