"""Text, gaps, skew and useless columns."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matrix import (
    answers,
    blobs,
    classifiers,
    copy_of,
    describes_categories,
    every,
    has_shapes,
    is_additive,
    is_online,
    is_supervised,
    is_timeless,
    lasting_classifiers,
    online,
    online_classifiers,
    over,
    reads_numbers,
    state,
    tensors,
)
from sklearn.base import is_classifier, is_regressor
from sklearn.datasets import make_friedman1
from sklearn.feature_selection import SelectFromModel
from sklearn.metrics import balanced_accuracy_score

import artmap_rs
from artmap_rs.plot import plot_categories, plot_decision_regions


def loans(n_rows=300, seed=0):
    """The class is 1 for a car, and where the income is missing."""
    random = np.random.default_rng(seed)
    purpose = random.choice(["car", "radio", "house"], n_rows)
    income = np.where(random.uniform(size=n_rows) < 0.2, np.nan, random.lognormal(9, 2, n_rows))
    columns = {
        "purpose": purpose.tolist(),
        "income": [None if np.isnan(value) else round(value) for value in income],
        "owner": random.choice(["yes", "no", None], n_rows).tolist(),
        "age": random.integers(20, 70, n_rows).tolist(),
    }
    return columns, ((purpose == "car") | np.isnan(income)).astype(int)


COLUMNS, y = loans()
FRAME = pd.DataFrame(COLUMNS)
TEST = pd.DataFrame(loans(seed=1)[0]), loans(seed=1)[1]
supervised = over(is_supervised)


def accuracy(model, X=TEST[0]):
    return np.mean(model.predict(X).round() == TEST[1])


@supervised
def test_levels_and_gaps_carry_the_class(make):
    assert accuracy(make().fit(FRAME, y)) > 0.95


@every
@pytest.mark.parametrize(
    "hold",
    [
        pl.DataFrame,
        pa.table,
        lambda columns: pd.DataFrame(columns).convert_dtypes(),
        lambda columns: pd.DataFrame(columns, dtype=object),
        lambda columns: pd.DataFrame(columns).astype({"purpose": "category", "owner": "category"}),
        lambda columns: pl.DataFrame(columns).cast({"owner": pl.Categorical}),
        lambda columns: pa.table(
            columns | {"owner": pa.array(columns["owner"]).dictionary_encode()}
        ),
        lambda columns: [list(row) for row in zip(*columns.values(), strict=True)],
    ],
)
def test_any_holder_gives_the_same_model(make, hold):
    held = hold(COLUMNS)
    assert answers(make().fit(held, y), held) == answers(make().fit(FRAME, y), FRAME)


@every
@pytest.mark.parametrize("hold", [lambda X: X, list, lambda X: [list(row) for row in X]])
def test_a_masked_value_is_missing(make, hold):
    X, labels = blobs()
    masked = np.ma.masked_greater(X, 80)
    assert state(make().fit(hold(masked), labels)) == state(
        make().fit(masked.filled(np.nan), labels)
    )


@online
def test_dicts_from_empty_do_as_well_and_resume_exactly(make):
    model, rows = make(), FRAME.to_dict("records")
    for row, label in zip(rows[:100], y, strict=False):
        model.learn_one(row, label)
    resumed = copy_of(model).partial_fit(FRAME[100:], y[100:])
    for row, label in zip(rows[100:], y[100:], strict=True):
        model.learn_one(row, label)
    assert not is_supervised(model) or accuracy(model) > 0.93
    assert is_regressor(model) or state(model) == state(resumed)
    assert [model.predict_one(row) for row in rows[:20]] == model.predict(FRAME[:20]).tolist()


@online_classifiers
@pytest.mark.parametrize("news", [{"purpose": "boat"}, {"age": None}])
def test_a_late_level_or_gap_can_be_a_class_of_its_own(make, news):
    model, row = make().fit(FRAME, y), FRAME.iloc[0].to_dict()
    before = model.predict(TEST[0])
    for _ in range(30):
        model.learn_one(row | news, 7)
    assert copy_of(model).predict_one(row | news) == 7
    assert np.mean(model.predict(TEST[0]) == before) > 0.9


@supervised
def test_useless_columns_do_no_harm(make):
    def padded(frame, start):
        return frame.assign(id=[f"u{start + row}" for row in range(len(frame))], empty=None)

    model = make().fit(padded(FRAME, 0), y)
    assert (model.predict(padded(TEST[0], 999)) == make().fit(FRAME, y).predict(TEST[0])).all()
    assert model.feature_importances_[-2:].tolist() == [0, 0]


@supervised
def test_an_unseen_level_leaves_the_other_columns_to_decide(make):
    assert accuracy(make().fit(FRAME, y), TEST[0].assign(owner="perhaps")) > 0.93


def test_very_many_levels_get_few_axes():
    frame = pd.DataFrame({"code": [f"c{row // 2}" for row in range(200_000)], "x": range(200_000)})
    model = artmap_rs.FuzzyARTMAP().fit(frame, frame.x > 100_000)
    assert len(model.boxes_.levels["code"]) == 30
    assert len(tensors(model)["axes.roles"]) == 1 + 30 + 16
    assert len(state(model)) < 40 * len(frame)


@every
@pytest.mark.parametrize("stray", ["n/a", "3.5"])
def test_numbers_as_text_are_refused_unless_declared(make, stray):
    frame, model = FRAME.assign(age=[stray, *map(str, FRAME.age[1:])]), make()
    with pytest.raises(ValueError, match=r"age.*(has 'n/a'|as text).*categorical_features"):
        model.fit(frame, y)
    assert not hasattr(model, "n_features_in_")
    assert np.isnan(make(categorical_features=["age"]).fit(frame, y).bounds_[0][3])


@every
def test_codes_that_are_declared_are_levels(make):
    codes = FRAME.assign(purpose=FRAME.purpose.map({"car": 1, "house": 2, "radio": 30}))
    model = make(categorical_features=[0]).fit(codes, y)
    assert answers(model, codes) == answers(make().fit(FRAME, y), FRAME)
    with pytest.raises(ValueError, match=r"purpose.* number . .* held text"):
        make().fit(FRAME, y).predict(codes)


@over(is_classifier)
@pytest.mark.parametrize("wild", [-9999, 1e30])
def test_one_wild_value_does_no_harm(make, wild):
    (X, labels), test = blobs(600, 2), blobs(300, 2, seed=1)
    clean = make().fit(X, labels)
    least = clean.score(*test) - 0.03
    assert make().fit(np.r_[X, [[wild, wild]]], [*labels, 0]).score(*test) > least
    assert not is_online(clean) or clean.learn_one([wild, wild], 0).score(*test) > least


@supervised
def test_importances_rank_useless_columns_last(make):
    X, labels = blobs(300, 2, spread=1.5)
    X = np.c_[np.random.default_rng(0).normal(size=(300, 4)), X]
    selector = SelectFromModel(make(), max_features=2, threshold=0).fit(X, labels)
    assert selector.get_support(indices=True).tolist() == [4, 5]
    assert selector.estimator_.feature_importances_.sum() == pytest.approx(1)


@over(reads_numbers)
def test_given_weights(make):
    weights = {"owner": 0, "age": 2}
    model = make(feature_weights=weights).fit(FRAME, y)
    assert model.feature_importances_[2] == 0
    if not (hasattr(model, "rules_") or is_additive(model)):
        np.testing.assert_allclose(model.feature_importances_, [0.25, 0.25, 0, 0.5])
    assert (model.predict(FRAME.assign(owner="no")) == model.predict(FRAME)).all()
    for same in ([1, 1, 0, 2], pd.Series(weights)):
        assert state(make(feature_weights=same).fit(FRAME, y)) == state(model)
    with pytest.raises(ValueError, match=r"feature_weights.*colour"):
        make(feature_weights={"colour": 1}).fit(FRAME, y)


@classifiers
def test_class_weights_multiply_the_evidence(make, tmp_path):
    X, labels = blobs(300, spread=3)
    model = make().fit(X, np.array(list("abc"))[labels])
    expected = (model.predict_proba(X + 1) + 1e-6) * [1, 9, 1]
    model.set_params(class_weight={"b": 9}).save(tmp_path / "model")
    model = artmap_rs.load(tmp_path / "model")
    assert model.class_weight == {"b": 9}
    np.testing.assert_allclose(model.predict_proba(X + 1), expected / expected.sum(1)[:, None])
    assert (model.predict(X + 1) == model.classes_[expected.argmax(axis=1)]).all()


def test_balanced_weights_find_a_rare_class():
    random = np.random.default_rng(0)
    labels = random.uniform(size=3000) < 0.05
    X = random.normal(size=(3000, 2)) + labels[:, np.newaxis]
    model = artmap_rs.VotingARTMAP().fit(X[:1500], labels[:1500])
    plain = balanced_accuracy_score(labels[1500:], model.predict(X[1500:]))
    weighted = model.set_params(class_weight="balanced").predict(X[1500:])
    assert balanced_accuracy_score(labels[1500:], weighted) > plain + 0.05


@classifiers
def test_balanced_weights_do_not_hand_everything_to_a_class_of_one_row(make):
    (X, labels), test = blobs(3000, 2), blobs(300, 2, seed=1)
    model = make(class_weight="balanced").fit(np.r_[X, [[0, 100]]], [*(labels // 2), 2])
    assert np.mean(model.predict(test[0]) == (test[1] > 1)) > 0.9


@over(is_regressor)
def test_regression_with_useless_features(make):
    X, targets = make_friedman1(1300, noise=1, random_state=0)
    assert make().fit(X[:800], targets[:800]).score(X[800:], targets[800:]) > 0.82


def test_rules_name_levels_and_gaps():
    frame = pd.DataFrame({"purpose": ["car", "a, b", "tv", "tv", None], "sum": [1, 2, 9, None, 5]})
    model = artmap_rs.FuzzyARTMAP(vigilance=0, feature_weights="equal", shuffle=False)
    rules = model.fit(frame, [0, 0, 1, 2, 3]).describe().splitlines()[1:]
    assert [rule.split(": ")[1] for rule in rules] == [
        "purpose in {'a, b', car} and sum <= 2",
        "purpose = tv and sum = 9",
        "purpose = tv and sum is missing",
        "purpose is missing and sum = 5",
    ]
    assert model.boxes_.levels["purpose"]["tv"].tolist() == [0, 1, 1, 0]


@over(has_shapes)
def test_a_mixed_table_is_explained_and_drawn(make):
    model = make().fit(FRAME, y)
    assert ("purpose" if describes_categories(model) else "income") in model.describe()
    assert "nan" not in model.describe(None) + "".join(map(str, model.explain(FRAME)))
    assert plot_categories(model, FRAME, y).get_xlabel() == "income"
    for X in (FRAME, None):
        assert plot_decision_regions(model, X, resolution=5).get_ylabel() == "age"
    with pytest.raises(ValueError, match="'purpose' is not"):
        plot_categories(model, features=("purpose", "age"))


@over(is_online, is_supervised)
@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_constant_text_and_a_flawed_identifier_get_no_weight(make, method):
    names = [f"u{row}" for row in range(len(FRAME) - 2)]
    is_table = method == "fit" and is_timeless(make())
    frame = FRAME.assign(same="x", id=[*names, "u5", None])[: 300 if is_table else 290]
    model = getattr(make(), method)(frame, y[: len(frame)])
    assert model.feature_importances_[-2] == 0
    # The one missing value has an axis.
    assert model.feature_importances_[-1] < 0.01


@lasting_classifiers
def test_a_column_that_began_like_an_identifier_can_still_be_learned(make):
    first = pd.DataFrame({"code": [f"r{row}" for row in range(40)], "age": FRAME.age[:40]})
    later = pd.DataFrame({"code": np.array(["u", "v"])[y], "age": FRAME.age})
    assert make().fit(first, y[:40]).partial_fit(later, y).score(later, y) > 0.95


@classifiers
def test_a_boolean_is_the_level_that_spells_it(make):
    model = make().fit([["True"], ["False"], ["maybe"]] * 5, [0, 1, 2] * 5)
    assert model.predict([[True], [False]]).tolist() == [0, 1]


@every
@pytest.mark.parametrize(
    ("X", "params", "message"),
    [
        ([[2**60], [2**60 + 1]] * 10, {"categorical_features": [0]}, "too large"),
        ([[f"${row},000"] for row in range(20)], {}, "numbers written as text"),
        ([{"a": 1}] * 20, {}, "make a DataFrame"),
    ],
)
def test_what_would_be_misread_is_refused(make, X, params, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make(**params).fit(X, [0, 1] * 10)


@classifiers
def test_class_weights_that_are_all_0_are_refused(make):
    with pytest.raises(ValueError, match="0 for every class"):
        make(class_weight={0: 0, 1: 0}).fit([[0], [1]], [0, 1])
    model = make().fit([[0], [1]], [0, 1])
    with pytest.raises(ValueError, match="0 for every class"):
        model.set_params(class_weight={0: 0, 1: 0}).predict([[0]])
    if is_online(model):
        with pytest.raises(ValueError, match="0 for every class"):
            make(class_weight={0: 0, 1: 0}).partial_fit([[0], [1]], [0, 1])


@over(is_classifier, is_timeless)
def test_a_class_weight_that_would_be_lost_is_refused(make):
    model = make().fit([[0], [1]], ["fair", "fraud"])
    with pytest.raises(ValueError, match='"frad" is none'):
        model.set_params(class_weight={"frad": 9}).predict([[0]])
    if is_online(model):
        with pytest.raises(ValueError, match='"1" is none'):
            make(class_weight={"1": 9}).learn_one([0], 1)
        assert make(class_weight={"fraud": 9}).learn_one([0], "fair").predict_one([0]) == "fair"


@classifiers
@pytest.mark.parametrize(("labels", "key"), [([False, True], 1), ([0, 1], True)])
def test_one_and_true_are_the_same_key_of_class_weight(make, labels, key):
    X = [[0], [1]]
    expected = make(class_weight={labels[1]: 50}).fit(X, labels).predict_proba(X)
    found = make(class_weight={key: 50}).fit(X, labels).predict_proba(X)
    np.testing.assert_array_equal(found, expected)


@over(is_regressor)
def test_score_takes_named_outputs_in_any_order(make):
    X = blobs()[0]
    Y = pd.DataFrame({"small": X[:, 0], "large": 100 * X[:, 1]})
    model = make().fit(X, Y)
    assert model.score(X, Y[["large", "small"]]) == model.score(X, Y) > 0.9


NULL_LABELS = pa.array([1, None, 2, 1]).dictionary_encode()


@over(is_supervised)
@pytest.mark.parametrize(
    "labels",
    [
        NULL_LABELS,
        pa.chunked_array([NULL_LABELS]),
        pa.table({"y": NULL_LABELS}),
        pd.Series(pd.arrays.ArrowExtensionArray(NULL_LABELS)),
        pl.from_arrow(NULL_LABELS),
    ],
    ids=["array", "column", "table", "pandas", "polars"],
)
@pytest.mark.filterwarnings("ignore:A column-vector")
def test_a_null_in_a_dictionary_of_labels_is_refused(make, labels):
    with pytest.raises(ValueError, match=r"missing .* in row 1"):
        make().fit([[0], [1], [2], [3]], labels)


def test_one_long_text_does_not_widen_the_other_cells():
    X = pl.DataFrame({"note": ["x" * 5000] + ["ok", "late"] * 2500})
    tracemalloc.start()
    try:
        artmap_rs.FuzzyARTMAP().fit(X, np.arange(len(X)) % 2)
        assert tracemalloc.get_traced_memory()[1] < 10e6
    finally:
        tracemalloc.stop()


def test_integers_of_128_bits_are_numbers():
    X = pl.DataFrame({"total": pl.Series([1, None, 30, 2**100], dtype=pl.Int128)})
    assert artmap_rs.FuzzyARTMAP().fit(X, [0, 0, 1, 1]).bounds_[1] == [2.0**100]
