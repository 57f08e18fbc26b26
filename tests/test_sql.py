"""SQLite and DuckDB give what `predict` does."""

import sqlite3
from contextlib import closing
from datetime import datetime, time

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matrix import copy_of

from artmap_rs import RuleARTMAP, datasets

NAME = 'a"; DROP TABLE rows; --'
LEVELS = ["plain", "it's", "x') OR 1 = 1 --", "Élan", " Padded", "back\\slash", "7", "", None]


def in_duckdb(sql, rows):
    with duckdb.connect() as database:
        database.register("rows", rows)
        return [answer for (answer,) in database.execute(f"SELECT {sql} FROM rows").fetchall()]


def in_sqlite(sql, rows):
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("rows", database, index=False)
        return [answer for (answer,) in database.execute(f"SELECT {sql} FROM rows")]


def assert_agree(model, rows, databases=(in_duckdb, in_sqlite)):
    for database in databases:
        assert database(model.rules_.to_sql(), rows) == model.predict(rows).tolist()


def table(random, n_rows, levels):
    seconds = random.integers(40 * 365 * 86_400, size=n_rows)
    frame = pd.DataFrame(
        {
            NAME: random.normal(size=n_rows).round(1) * 10.0 ** random.integers(-9, 15),
            "single": random.integers(20, size=n_rows).astype(np.float32) / 10,
            "kind": random.choice(np.array(levels, dtype=object), n_rows),
            "town": [f"t{number}" for number in random.zipf(1.3, n_rows)],
            "code": pd.Categorical(random.integers(4, size=n_rows)),
            "member": random.random(n_rows) < 0.5,
            "grade": pd.Categorical(random.choice(list("CAB"), n_rows), list("CAB"), ordered=True),
            "at": pd.Timestamp("1990") + pd.to_timedelta(seconds, "s"),
        }
    )
    for name in (NAME, "at", "grade"):
        frame.loc[random.random(n_rows) < 0.1, name] = None
    return frame


@given(st.integers(0, 2**32), st.sampled_from([list("abc"), [-1, 0, 2**40], [True, False, True]]))
def test_mixed_tables(seed, classes):
    random = np.random.default_rng(seed)
    X = table(random, 600, LEVELS)
    signs = [
        X[NAME] > 0,
        X[NAME].isna(),
        X.single > 0.75,
        X.kind.isin(LEVELS[seed % 3 :: 2]),
        X.town == "t1",
        X.code.isin([1, 2]),
        X.member,
        X.grade > "C",
        X["at"] > "2010",
        X["at"].dt.hour > 11,
        X["at"].dt.day_of_week > 4,
        X["at"].dt.day_of_year > 60,
        X["at"].isna(),
    ]
    chosen = random.choice(len(signs), 2, replace=False)
    model = RuleARTMAP().fit(X, np.array(classes)[np.sum([signs[it] for it in chosen], axis=0)])
    later = table(random, 500, [*LEVELS, "never seen", "PLAIN ", "padded", "  "])
    assert_agree(model, pd.concat([X, later], ignore_index=True))


@pytest.mark.parametrize("part", ["day_of_week", "day_of_year"])
@pytest.mark.parametrize("as_text", [False, True])
def test_every_day_of_three_centuries(part, as_text):
    days = pd.DataFrame({"on": pd.date_range("1896-01-01", "2105-01-01")})
    y = getattr(days.on.dt, part) > {"day_of_week": 3, "day_of_year": 60}[part]
    rows = days.astype(str) if as_text else days
    model = RuleARTMAP().fit(rows[::5], y[::5])
    assert model.rules_[0].conditions[0].part
    assert_agree(model, rows)


def test_times_at_a_threshold():
    X = pd.DataFrame({"at": pd.date_range("2024-01-01 01:00", periods=100, freq="10s")})
    model = RuleARTMAP().fit(X, np.arange(100) > 50)
    bound = model.rules_[0].conditions[0].value
    assert isinstance(bound, datetime)
    assert_agree(model, pd.DataFrame({"at": bound + pd.to_timedelta([-1, 0, 1, 500_000], "us")}))


def test_times_of_day_and_durations():
    X = pd.DataFrame({"clock": [time(hour % 24, 30) for hour in range(240)]})
    assert_agree(RuleARTMAP().fit(X, X.clock > time(9)), X)
    X = pd.DataFrame({"wait": pd.to_timedelta(np.arange(200) * 300, "ms")})
    assert_agree(RuleARTMAP().fit(X, np.arange(200) > 50), X, [in_duckdb])


def test_levels_that_differ_only_in_spelling():
    X = pd.DataFrame({"kind": ["a", "A", "b", " "] * 20})
    assert_agree(RuleARTMAP().fit(X, list("pqrs") * 20), X)


def test_codes_with_gaps():
    X = pd.DataFrame({"code": pd.Series([0, 1, 2, 3, None] * 40).astype("category")})
    assert_agree(RuleARTMAP().fit(X, list("abacc") * 40), X)


def test_a_list_without_rules_or_names():
    rows = pd.DataFrame({"x0": [1.0, 9.0]})
    for y in (["a"] * 4, list("aabb")):
        model = RuleARTMAP().fit([[1], [2], [8], [9]], y)
        assert in_sqlite(model.rules_.to_sql(), rows) == [y[0], y[-1]]


def test_a_name_that_sql_cannot_hold_is_refused():
    model = RuleARTMAP().fit(pd.DataFrame({"a\0b": range(20)}), np.arange(20) > 9)
    with pytest.raises(ValueError, match="NUL"):
        model.rules_.to_sql()


def test_rules_as_data():
    columns, y = datasets.make_loans(random_state=0)
    X = pd.DataFrame(columns)
    model = RuleARTMAP().fit(X, y)
    tests = {"<=": pd.Series.le, ">": pd.Series.gt, "in": pd.Series.isin}
    tests |= {"not in": lambda values, levels: ~values.isin(levels)}
    tests |= {"is missing": lambda values, _: values.isna()}
    holds = np.ones((len(model.rules_), len(X)), bool)
    for place, rule in enumerate(copy_of(model.rules_)):
        for it in rule.conditions:
            values = X[it.column]
            holds[place] &= np.where(
                values.isna(), it.takes_missing, tests[it.test](values, it.value)
            )
    assert holds.argmax(axis=0).tolist() == model.apply(X).tolist()
    frame = model.rules_.to_frame()
    assert len(frame) == sum(len(rule.conditions) for rule in model.rules_) + 1
    assert frame.groupby("rule").support.first().sum() == len(X)
