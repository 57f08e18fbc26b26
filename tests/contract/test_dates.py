"""Dates, times, durations, ordered levels and booleans are taken and written as such."""

import re
import warnings
from datetime import date, datetime, time, timedelta, timezone

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matrix import answers, classifiers, copy_of, every, is_timeless, online, over, state
from reference import rule_reader
from sklearn.base import is_classifier

import artmap_rs
from artmap_rs.plot import plot_categories, plot_decision_regions
from artmap_rs.river import as_river

GRADES = ["poor", "fair", "good", "very good", "best"]


def orders(n_rows=200, seed=0, missing_share=0.0):
    """Columns of Python's own types."""
    random = np.random.default_rng(seed)

    def column(make, end):
        numbers = random.integers(end, size=n_rows).tolist()
        return [None if random.random() < missing_share else make(number) for number in numbers]

    return {
        "at": column(lambda n: datetime(2024, 1, 1) + timedelta(seconds=n), 9 * 10**6),
        "born": column(lambda n: datetime(1960, 1, 1) + timedelta(n), 15_000),
        "opens": column(lambda n: time(n // 60, n % 60), 1440),
        "wait": column(lambda n: timedelta(minutes=n), 5000),
        "grade": column(GRADES.__getitem__, 5),
        "member": column(bool, 2),
    }


def as_pandas(columns):
    grades = pd.Categorical(columns["grade"], GRADES, ordered=True)
    return pd.DataFrame(columns | {"grade": grades})


def as_rows(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def as_text(columns):
    frame = as_pandas(columns)
    return frame.assign(
        at=frame["at"].dt.strftime("%Y-%m-%d %H:%M:%S"),
        born=frame["born"].dt.strftime("%Y-%m-%d").fillna(" "),
        opens=[it and it.strftime("%H:%M") for it in columns["opens"]],
    )


def as_dates(columns):
    return columns | {"born": [it and it.date() for it in columns["born"]]}


HOLDERS = {
    "polars": lambda columns: pl.DataFrame(
        as_dates(columns), schema_overrides={"grade": pl.Enum(GRADES)}
    ),
    "arrow": lambda columns: pa.Table.from_pandas(as_pandas(as_dates(columns))),
    "objects": lambda columns: as_pandas(as_dates(columns)).astype({"at": object, "wait": object}),
    "text": as_text,
    "zoned": lambda columns: as_pandas(columns).assign(
        at=lambda frame: (
            frame["at"].dt.tz_localize("UTC").dt.tz_convert(timezone(timedelta(hours=9)))
        )
    ),
}


@every
@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
def test_any_holder_gives_the_same_model(make, hold):
    columns, y = orders(40, missing_share=0.1), np.arange(40) % 2
    expected = make().fit(as_pandas(columns), y)
    model = make().fit(hold(columns), y)
    assert state(model) == state(expected)
    assert model.describe() == expected.describe()


@every
def test_a_saved_model_answers_for_frames_and_single_rows_alike(make):
    columns = orders(60, missing_share=0.1)
    X = as_pandas(columns)
    model = make().fit(X, np.arange(60) % 2)
    assert answers(copy_of(model), X) == answers(model, X)
    assert [model.predict_one(row) for row in as_rows(columns)] == model.predict(X).tolist()
    assert model.feature_importances_.shape == model.bounds_[0].shape == (6,)
    assert model.feature_importances_.sum() == pytest.approx(1)
    explanation = model.explain(X[:1])[0]
    assert list(explanation.values) == list(columns)
    assert set(explanation.contributions) <= set(columns)


@online
def test_a_stream_of_dicts_equals_one_of_frames(make):
    columns, y = orders(70), np.arange(70) % 2
    del columns["grade"]
    # The first date comes only once the stream has rows.
    columns["born"][:21] = [None] * 21
    by_row, by_frame = make(), make()
    for at, row in enumerate(as_rows(columns)):
        by_row.learn_one(row, y[at])
        by_frame.partial_fit(pd.DataFrame([row]), y[at : at + 1])
    assert state(by_row) == state(by_frame) == state(copy_of(by_row))


def test_a_key_can_come_after_a_timestamp_has_its_parts():
    columns, model = orders(1200), artmap_rs.FuzzyARTMAP()
    adapter, hits = as_river(model), []
    for number, row in enumerate(as_rows(columns)):
        x = {"at": row["at"]} | ({"member": row["member"]} if number > 300 else {})
        y = row["at"].hour >= 12
        hits.append(adapter.predict_one(x) == y)
        adapter.learn_one(x, y)
    assert np.mean(hits[-300:]) > 0.9
    assert copy_of(model).describe() == model.describe()


TRUTHS = {
    "born": lambda X: X["born"] > "1985-03-01",
    "hour(at)": lambda X: X["at"].dt.hour.between(9, 16),
    "weekday(at)": lambda X: X["at"].dt.day_of_week >= 5,
    "opens": lambda X: X["opens"].map(lambda it: it is not None and it > time(8, 30)),
    "wait": lambda X: X["wait"] > timedelta(hours=30),
    "grade": lambda X: X["grade"] >= "good",
    "member": lambda X: X["member"].eq(True),
}


@over(is_classifier, is_timeless)
@pytest.mark.parametrize("name", ["born", "hour(at)", "weekday(at)", "grade"])
def test_each_can_tell_the_class(make, name):
    X = as_pandas(orders(800))[["at", "born", "grade"]]
    y = TRUTHS[name](X)
    assert make().fit(X[:600], y[:600]).score(X[600:], y[600:]) > 0.85


@classifiers
def test_an_ordered_level_that_training_lacked_lies_between_its_neighbours(make):
    places = np.array([0, 2, 3, 4, 6] * 20)
    X = pd.DataFrame({"grade": pd.Categorical.from_codes(places, list("ABCDEFG"), ordered=True)})
    model, on_numbers = make().fit(X, places >= 3), make().fit(np.c_[places], places >= 3)
    assert answers(model, pd.DataFrame({"grade": ["B", " f"]})) == answers(on_numbers, [[1], [5]])


@every
def test_a_later_time_is_not_strange(make):
    X = pd.DataFrame({"at": pd.date_range("2024-03-01", periods=600, freq="97min")})
    X["load"] = np.random.default_rng(0).random(600)
    model = make().fit(X, X["load"] > 0.5)
    later = X[-200:].assign(at=X["at"][-200:] + timedelta(days=63))
    assert model.predict_or_abstain(later).mask.mean() < 0.1
    assert model.predict_or_abstain(later.assign(load=9)).mask.all()


@pytest.mark.parametrize("name", TRUTHS)
@pytest.mark.parametrize("missing_share", [0, 0.1])
def test_printed_rules_can_be_read_back(name, missing_share):
    X = as_pandas(orders(600, 0, missing_share))
    is_flipped = np.random.default_rng(0).random(600) < 0.1
    model = artmap_rs.RuleARTMAP().fit(X, TRUTHS[name](X) ^ is_flipped)
    printed, columns = str(model.rules_), orders(300, 1, missing_share)
    assert f"{name} " in printed
    read = [rule_reader.answer(printed, row, {"grade": GRADES})[0] for row in as_rows(columns)]
    assert read == model.predict(as_pandas(columns)).astype(str).tolist()


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("born", r"born (<=|>) 1985-0[23]-\d\d "),
        ("hour(at)", r"hour\(at\) (<=|>) (8|16) "),
        ("weekday(at)", r"weekday\(at\) (<=|>) Friday "),
        ("opens", r"opens (<=|>) 08:[23]\d "),
        ("wait", r"wait (<=|>) 1d (6h|5h \d+min|6h \d+min) "),
        ("grade", r"grade (<=|>) fair "),
        ("member", r"member = (True|False) "),
    ],
)
def test_rules_are_written_as_a_person_would(name, pattern):
    X = as_pandas(orders(1000))
    assert re.search(pattern, str(artmap_rs.RuleARTMAP().fit(X, TRUTHS[name](X)).rules_))


def test_a_box_is_written_in_its_columns_formats():
    X = pd.DataFrame(
        {
            "day": [date(2021, 1, 4), date(2021, 1, 11), date(2022, 6, 1), date(2020, 6, 1)],
            "grade": pd.Categorical(["fair", "good", "best", "poor"], GRADES, ordered=True),
            "member": [True, True, False, False],
        }
    )
    model = artmap_rs.FuzzyARTMAP(vigilance=0.5, shuffle=False, feature_weights="equal")
    explanation = model.fit(X, [0, 0, 1, 2]).explain(X[:1])[0]
    assert explanation.category.conditions == (
        "2021-01-04 <= day <= 2021-01-11",
        "fair <= grade <= good",
        "member = True",
        "weekday(day) = Monday",
        "day_of_year(day) <= 11",
    )
    assert explanation.values == {"day": "2021-01-04", "grade": "fair", "member": True}


@pytest.mark.parametrize("plot", [plot_categories, plot_decision_regions])
@pytest.mark.parametrize("has_rows", [True, False])
def test_the_axes_of_a_picture_have_dates_and_levels(plot, has_rows):
    X = as_pandas(orders())
    model = artmap_rs.FuzzyARTMAP().fit(X, TRUTHS["born"](X))
    ax = plot(model, X if has_rows else None, features=["born", "grade"])
    ax.figure.canvas.draw()
    assert all(re.fullmatch(r"\d{4}-\d\d-\d\d", it.get_text()) for it in ax.get_xticklabels())
    assert [it.get_text() for it in ax.get_yticklabels() if it.get_text()] == GRADES


@every
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"born": 1.7e18}, '"born" of X has numbers, but it held dates'),
        ({"born": "soon"}, "\"born\" of X has 'soon' in row 0, but it held dates"),
        ({"born": timedelta(3)}, '"born" of X has durations, but it held dates'),
        ({"member": datetime(2020, 1, 1)}, '"member" of X has dates, but it held numbers'),
        ({"grade": "superb"}, "\"grade\" of X has 'superb' in row 0, which has no place"),
    ],
)
def test_a_column_cannot_change_its_type(make, change, message):
    X = as_pandas(orders(20))
    with pytest.raises(ValueError, match=message):
        make().fit(X, np.arange(20) % 2).predict(X.assign(**change))


def test_a_stray_word_among_dates_is_named():
    X = as_text(orders(50))
    X.loc[3, "born"] = "unknown"
    with pytest.raises(ValueError, match="\"born\" of X is nearly all dates, but has 'unknown'"):
        artmap_rs.FuzzyARTMAP().fit(X, np.arange(50) % 2)


def test_dates_in_an_unknown_order_get_a_warning():
    X, y = pd.DataFrame({"born": ["03/04/2021", "11/04/2021", None]}), [0, 1, 1]
    with pytest.warns(UserWarning, match="column 'born' of X .* pandas.to_datetime"):
        artmap_rs.FuzzyARTMAP().fit(X, y)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        artmap_rs.FuzzyARTMAP(categorical_features=["born"]).fit(X, y)


@pytest.mark.parametrize("name", ["at", "born", "opens", "wait", "member"])
def test_times_that_are_listed_as_levels_are_the_same_in_any_holder(name):
    columns = {key: cells * 3 for key, cells in orders(40).items()}
    X, y = as_pandas(columns), np.arange(120) % 2
    model = artmap_rs.FuzzyARTMAP(categorical_features=[name], feature_weights={name: 100}).fit(
        X, y
    )
    expected = model.score_samples(X).tolist()
    assert [model.score_one(row) for row in as_rows(columns)] == expected
    for other in [X.astype({name: "category"}), *(hold(columns) for hold in HOLDERS.values())]:
        assert model.score_samples(other).tolist() == expected


def test_arrow_dictionaries_in_pandas():
    X, y = as_pandas(orders(40)), np.arange(40) % 2
    backed = pa.Table.from_pandas(X).to_pandas(types_mapper=pd.ArrowDtype)
    assert state(artmap_rs.FuzzyARTMAP().fit(backed, y)) == state(artmap_rs.FuzzyARTMAP().fit(X, y))


@over(is_classifier, is_timeless)
def test_a_new_year_does_not_undo_a_change_in_the_only_year_of_training(make):
    X = pd.DataFrame({"at": pd.date_range("2024-01-01", periods=280, freq="29h")})
    model = make().fit(X, X["at"] > "2024-06-01")
    later = pd.DataFrame({"at": pd.date_range("2025-01-01", periods=50, freq="29h")})
    assert model.predict(later).mean() > 0.95
