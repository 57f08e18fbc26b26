"""Input as users really hold it gives the same result as clean input."""

import enum
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from cases import at_every_level
from matrix import (
    answers,
    blobs,
    classifiers,
    copy_of,
    every,
    has_outcomes,
    having,
    is_additive,
    is_online,
    is_supervised,
    is_timeless,
    noise,
    over,
    state,
    voters_of,
)
from sklearn.base import is_classifier
from sklearn.datasets import load_iris
from sklearn.metrics import recall_score
from sklearn.model_selection import cross_val_score

import artmap_rs

LABELS = {
    "strings": np.array(["b", "ü\n", "a"]),
    "objects": np.array(["b", "c", "a"], dtype=object),
    "booleans": np.array([True, False, True]),
    "signs": np.array([-1, 1, -1]),
    "large": np.array([3_000_000_000, 2**62 + 1, 2**62]),
    "unsigned": np.array([2**64 - 1, 2**64 - 2, 0], dtype=np.uint64),
    "bytes wide": np.array([0, 1, 2], dtype=np.int8),
    "whole floats": np.array([1.0, 3.0, 2.0], dtype=np.float32),
}


@classifiers
@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_labels_come_back_as_they_were(make, labels, tmp_path):
    X, y = blobs(spread=0.3)
    make().fit(X, labels[y]).save(tmp_path / "model")
    for model in (make().fit(X, labels[y]), artmap_rs.load(tmp_path / "model")):
        assert model.predict(X).tolist() == labels[y].tolist()
        assert model.classes_.dtype == labels.dtype


@classifiers
@pytest.mark.parametrize(
    "hold",
    [
        list,
        pd.Categorical,
        pl.Series,
        pa.array,
        lambda y: pa.chunked_array([y]),
        lambda y: pd.array(y),
        lambda y: pd.Series(y).convert_dtypes(),
        lambda y: pd.Series(y, dtype=object),
        lambda y: pd.Series(pd.Categorical(y, categories=sorted(set(y))[::-1])),
    ],
)
@pytest.mark.parametrize("names", [["b", "c", "a"], [7, -2, 3]])
def test_labels_in_any_container(make, hold, names):
    X, codes = blobs(spread=0.3)
    y = [names[code] for code in codes]
    assert make().fit(X, hold(y)).predict(X).tolist() == y


@classifiers
@pytest.mark.parametrize("hold", [list, partial(pd.Series, dtype=object)])
@pytest.mark.parametrize("values", [["cat", "dog", "eel"], [5, 2**60, 2**60 + 1]])
def test_enum_members_stand_for_their_values(make, hold, values):
    Animal = enum.Enum("Animal", dict(zip("CDE", values, strict=True)), type=type(values[0]))
    X, codes = blobs(spread=0.3)
    y = hold([list(Animal)[code] for code in codes])
    model = make().fit(X, y)
    assert model.classes_.tolist() == values
    assert model.score(X, y) == 1
    assert not is_online(model) or model.learn_one(X[1], Animal.D).classes_.tolist() == values


@classifiers
@pytest.mark.parametrize(
    "labels", [[1.0, 2**53, 2**53 + 1], [np.float32(1), 2**24, 2**24 + 1], ["a", "a\0", "a\0\0"]]
)
def test_labels_that_a_conversion_would_merge_stay_apart(make, labels):
    X = [[0], [1], [2]]
    assert copy_of(make().fit(X, labels)).predict(X).tolist() == labels
    if is_online(model := make()):
        for x, label in zip(X, labels, strict=True):
            model.learn_one(x, label)
        assert model.classes_.tolist() == labels


@every
@pytest.mark.parametrize("hold", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])
def test_every_kind_of_frame_keeps_its_names(make, hold):
    X, y = blobs()
    columns = dict(zip("abc", X.T, strict=True))
    model = make().fit(hold(columns), y)
    assert model.feature_names_in_.tolist() == list("abc")
    with pytest.raises(ValueError, match="same order"):
        model.predict(hold(dict(reversed(columns.items()))))


@pytest.mark.parametrize("params", [{}, {"max_iter": 5}, {"max_categories": 6}])
def test_clusters_are_numbered_without_gaps(params):
    n_idle = 0
    for seed in range(300):
        X = noise(200, 2, seed)[0]
        model = artmap_rs.FuzzyART(**params).fit(X)
        labels, winners = model.labels_, model.apply(X)
        assert set(labels) == set(range(labels.max() + 1))
        assert (labels == copy_of(model).predict(X)).all()
        assert (labels == model.boxes_.labels[winners]).all()
        n_idle += len(set(winners)) <= winners.max()
    assert n_idle or params


def memmap(X, path):
    np.save(path / "X.npy", X)
    return np.load(path / "X.npy", mmap_mode="r")


def unaligned(X, _):
    return np.frombuffer(b"0" + X.tobytes(), offset=1).reshape(X.shape)


TABLES = {
    "float32": lambda X, _: X.astype(np.float32),
    "int8": lambda X, _: X.astype(np.int8),
    "uint8": lambda X, _: X.astype(np.uint8),
    "big-endian": lambda X, _: X.astype(">f8"),
    "objects": lambda X, _: X.astype(object),
    "lists": lambda X, _: X.tolist(),
    "fortran": lambda X, _: np.asfortranarray(X),
    "picked columns": lambda X, _: X[:, [1, 0, 2]][:, [1, 0, 2]],
    "strided": lambda X, _: np.repeat(X, 2, axis=1)[:, ::2],
    "reversed": lambda X, _: X[::-1].copy()[::-1],
    "unaligned": unaligned,
    "memmap": memmap,
    "nothing masked": lambda X, _: np.ma.MaskedArray(X),
    "pandas": lambda X, _: pd.DataFrame(X, columns=list("abc")),
    "pandas, mixed": lambda X, _: pd.DataFrame(X).astype({0: "Int64", 1: "object", 2: "float32"}),
    "polars": lambda X, _: pl.DataFrame(X, schema=list("abc")).cast({"a": pl.Int16}),
    "arrow": lambda X, _: pa.table(dict(zip("abc", X.T, strict=True))),
    "rows with nothing masked": lambda X, _: list(np.ma.MaskedArray(X)),
    "a column called _mask": lambda X, _: pd.DataFrame(X, columns=["_mask", "mask", "schema"]),
}


@every
@pytest.mark.parametrize("hold", TABLES.values(), ids=TABLES)
def test_any_table_gives_the_same_model(make, hold, tmp_path):
    X, y = blobs()
    held = hold(X, tmp_path)
    assert answers(make().fit(held, y), held) == answers(make().fit(X, y), X)


@every
def test_boolean_features(make):
    X, y = blobs()
    assert state(make().fit(X > 50, y)) == state(make().fit(1.0 * (X > 50), y))


@every
def test_values_beyond_the_range_are_clipped_but_unfamiliar(make):
    model, queries = make().fit([[0.2], [0.8]], [0, 1]), [[0.8], [0.9], [1e6], [1e308]]
    assert len(set(model.predict(queries).tolist())) == 1 or not has_outcomes(model)
    assert not is_classifier(model) or model.predict(queries)[0] == 1
    scores = model.score_samples(queries)
    assert np.isfinite(scores).all()
    assert (np.diff(scores) < 0).all()
    assert model.predict_or_abstain(queries).mask[[0, 2, 3]].tolist() == [False, True, True]


@over(is_supervised)
@pytest.mark.parametrize(("scale", "shift"), [(1e-12, 0), (1e12, 0), (1, 1e6), (1e300, 0)])
def test_units_do_not_matter(make, scale, shift):
    (X, y), (X_test, y_test) = blobs(spread=2), blobs(seed=1, spread=2)
    X, X_test = X + noise(*X.shape)[0], X_test + noise(*X.shape, seed=1)[0]
    moved = make().fit(X * scale + shift, y).score(X_test * scale + shift, y_test)
    assert moved == pytest.approx(make().fit(X, y).score(X_test, y_test))


@over(has_outcomes)
@pytest.mark.parametrize("bounds", ["auto", (0, 100)])
def test_a_constant_column_does_not_sway_predictions(make, bounds):
    (X, y), queries = blobs(spread=2), blobs(seed=1, spread=2)[0]
    X[:, 1] = 7
    model, predictions = make(bounds=bounds).fit(X, y), []
    for value in (7, -1e9, 50):
        queries[:, 1] = value
        predictions.append(model.predict(queries).tolist())
    assert predictions[0] == predictions[1] == predictions[2]
    assert model.score_samples([[50, 7, 50]]) > model.score_samples([[50, 9, 50]])


@over(having("max_simplex_dim"))
def test_a_constant_column_leaves_the_simplexes_as_they_are(make):
    X, y = blobs(n_features=2)
    padded = make().fit(np.insert(X, 1, 7, axis=1), y).simplexes_.vertices
    assert len(padded) > 10
    np.testing.assert_array_equal(
        padded, np.insert(make().fit(X, y).simplexes_.vertices, 1, 7, axis=2)
    )


@every
@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[1, 2], [3, 4], [5, 0]], [4, 4, 4]),
        ([[1, 2]], [4]),
        ([[1], [90]], [4, 5]),
        ([[1, 1]] * 3, [4] * 3),
    ],
    ids=["one class", "one row", "one feature", "all constant"],
)
def test_degenerate_data(make, X, y):
    model = make().fit(X, y)
    # Gradient steps only come near a target.
    tolerance = 1e-3 if is_additive(model) else 1e-9
    assert not is_supervised(model) or model.predict(X) == pytest.approx(y, abs=tolerance)
    assert np.isfinite(model.score_samples(X)).all()
    assert len(model.explain(X)) == len(X)
    assert type(model).__name__ in model.describe()


@over(is_classifier, is_timeless)
def test_rows_sorted_by_class(make):
    assert cross_val_score(make(), *load_iris(return_X_y=True), cv=3).mean() >= 0.9


@every
def test_equal_rows_with_alternating_labels(make):
    model = make()
    if hasattr(model, "max_iter"):
        model.set_params(max_iter=500)
    model.fit(np.ones((200, 3)), np.arange(200) % 2)
    assert all(voter.n_categories_ <= 2 for voter in voters_of(model))
    # Gradient steps go on in every epoch.
    assert model.n_iter_ <= 2 or hasattr(model, "gradient_rate")


@classifiers
def test_a_thousand_features(make):
    (X, y), (queries, expected) = blobs(24, 1000), blobs(12, 1000, seed=1)
    model = make().fit(X, y)
    assert model.predict(queries).tolist() == expected.tolist()
    probabilities = model.predict_proba(np.r_[queries, np.full((1, 1000), 1e9)])
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert np.isfinite(model.score_samples(np.full((1, 1000), 1e9))).all()


@over(is_classifier, having("_width"))
@pytest.mark.parametrize("width", [50, 100, 300])
def test_no_class_is_lost_among_many_features(make, width):
    random = np.random.default_rng(width)
    y = random.integers(3, size=900)
    X = random.normal(size=(900, width))
    X[:, :30] += y[:, np.newaxis]
    predictions = make().fit(X[300:], y[300:]).predict(X[:300])
    assert recall_score(y[:300], predictions, average=None).min() > 0.5


@over(having("max_simplex_dim"))
@pytest.mark.parametrize("shape", ["collinear", "grid", "duplicates", "wide"])
def test_flat_and_tied_points_in_simplex_models(make, shape):
    X, y = noise(2000, 30 if shape == "wide" else 3)
    X = {
        "collinear": X[:, :1] * [1, 2, 3],
        "grid": (X * 6).round(),
        "duplicates": X[:40].repeat(50, axis=0),
    }.get(shape, X)
    model = make().fit(X, y if shape == "duplicates" else X[:, 0] > X[:, 0].mean())
    assert np.isfinite(model.predict_proba(X[:100])).all()
    assert bool(len(model.simplexes_)) == (shape == "grid")
    assert model.simplex_dim_ == (0 if shape == "wide" else 3)
    assert ("No simplexes are built" in model.describe()) == (shape == "wide")


@every
def test_editing_arrays_leaves_the_model_alone(make):
    (X, y), queries = blobs(), blobs(seed=1)[0]
    model = make().fit(X, y)
    before = answers(model, queries), model.describe()
    for array in (
        X,
        y,
        model.predict(queries),
        *model.bounds_,
        getattr(model, "classes_", y),
        getattr(model, "labels_", y),
    ):
        array[:] = 1
    for layer in model._layers:
        shapes = getattr(model, f"{layer.section}_")
        public = [name for name in dir(shapes) if not name.startswith("_")]
        for array in (
            getattr(shapes, name)
            for name in set(public) - {"section", "from_export", "levels", "to_frame"}
        ):
            with pytest.raises(ValueError, match="read-only"):
                array[...] = 0
    assert (answers(model, queries), model.describe()) == before


@every
def test_a_second_fit_keeps_nothing_of_the_first(make):
    X, y = blobs(n_features=2)
    model = make().fit(pd.DataFrame(blobs()[0], columns=list("abc")), blobs()[1] + 10).fit(X, y)
    assert state(model) == state(make().fit(X, y))
    assert not hasattr(model, "feature_names_in_")
    assert model.describe() == make().fit(X, y).describe()


@classifiers
def test_probabilities_are_graded_and_agree_with_predict_on_ties(make):
    X, y = noise(300, 2, n_classes=3)
    model, queries = make().fit((X * 5).round(), y), (X * 10).round() / 2
    probabilities = model.predict_proba(queries)
    assert (model.classes_[probabilities.argmax(axis=1)] == model.predict(queries)).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert len(np.unique(model.predict_proba(X * 5).round(3))) > (
        2 if hasattr(model, "rules_") else 10
    )


@every
def test_threads_and_instruction_sets_change_nothing(make):
    (X, y), queries = noise(700, 4), noise(1500, 4, seed=1)[0]
    expected = make().fit(X, y)
    expected_answers = answers(expected, queries)

    def check():
        model = make(n_jobs=2).fit(X, y)
        assert answers(model, queries) == expected_answers
        assert model.describe() == expected.describe()

    at_every_level(check)


@every
def test_a_scalers_rounding_is_within_given_bounds(make):
    exact, rounded = (
        make(bounds=(0, 1)).fit([[0], [0.5], [top]], [0, 1, 2]) for top in (1, 1 + 3e-16)
    )
    assert rounded.predict([[0.1], [0.9]]).tolist() == exact.predict([[0.1], [0.9]]).tolist()
