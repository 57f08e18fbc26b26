"""Whether lists of rules ignore useless columns, and whether their SQL gives `predict`."""

import sqlite3
from contextlib import closing

import data
import duckdb
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from report import table
from tables import held_out_masks, read_tables

from artmap_rs import RuleARTMAP

USELESS = [f"useless {number}" for number in range(5)]


def with_useless_columns(X):
    numbers = np.random.default_rng(0).integers(50, size=(len(X), len(USELESS)))
    return X.join("v" + pd.DataFrame(numbers, X.index, USELESS).astype(str))


def sql_differences(model, X):
    """On how many rows SQLite and DuckDB differ from `predict`."""
    query = f"SELECT {model.rules_.to_sql()} FROM rows"
    with closing(sqlite3.connect(":memory:")) as lite, duckdb.connect() as duck:
        X.to_sql("rows", lite, index=False)
        duck.register("rows", X)
        answers = [[row[0] for row in it.execute(query).fetchall()] for it in (lite, duck)]
    return int((np.array(answers, dtype=object) != model.predict(X).astype(object)).sum())


def evaluate(name, frame, is_padded):
    """The accuracy, and the counts of conditions, of useless ones, and of wrong answers of SQL."""
    X, y = frame.drop(columns="label"), frame["label"].to_numpy()
    X = with_useless_columns(X) if is_padded else X
    hits, columns, n_wrong = [], [], 0
    for is_test in held_out_masks(name, len(y)):
        model = RuleARTMAP().fit(X[~is_test], y[~is_test])
        hits += (model.predict(X[is_test]) == y[is_test]).tolist()
        columns += [it.column for rule in model.rules_ for it in rule.conditions]
        n_wrong += sql_differences(model, X)
    return 100 * np.mean(hits), len(columns), sum(it in USELESS for it in columns), n_wrong


def main(frames):
    rows = []
    for title, is_padded in ("As they are", False), ("With five useless columns", True):
        results = np.array(Parallel(-1)(delayed(evaluate)(*it, is_padded) for it in frames.items()))
        _, n_conditions, n_useless, n_wrong = results.sum(axis=0)
        share = f"{n_useless / n_conditions:.1%}"
        rows.append([title, f"{results[:, 0].mean():.2f}", int(n_conditions), share, int(n_wrong)])
    header = ["Tables", "Accuracy", "Conditions", "On a useless column", "Rows where SQL differs"]
    table(f"`RuleARTMAP` on {len(frames)} tables", header, rows)


if __name__ == "__main__":
    if folder := data.parser(__doc__).parse_args().data:
        main(read_tables(folder))
    else:
        print("The tables are not bundled; give --data DIR to run on them.")
