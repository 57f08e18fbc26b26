"""The additive models' intervals, their streams and their fits on Dask.

`--data DIR` needs the tables of `working.py`, and `DIR/regression-streams`.
"""

import pickle
import resource

import dask.dataframe as dd
import data
import numpy as np
import pandas as pd
from report import seconds, table
from working import read_splits, score

from artmap_rs import AdditiveARTMAP, AdditiveARTMAPRegressor, PROBARTRegressor, VotingARTMAP
from artmap_rs.dask import fit_additive, fit_voting


def memory():
    """It runs first, since the peak memory of a process never falls."""
    random = np.random.default_rng(0)
    models = AdditiveARTMAP(), AdditiveARTMAPRegressor()
    rows = []
    for n_rows in range(20_000, 2_000_001, 20_000):
        X = random.normal(size=(20_000, 10))
        y = X[:, 0] * X[:, 1] + random.normal(size=len(X))
        models[0].partial_fit(X, y > 0)
        models[1].partial_fit(X, y)
        if n_rows in (100_000, 500_000, 2_000_000):
            sizes = [f"{len(pickle.dumps(model)) / 1e6:.2f} MB" for model in models]
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
            rows.append([f"{n_rows:,}", *sizes, f"{peak:.0f} MB"])
    table("A noisy stream of 10 columns", ["Rows", "Classifier", "Regressor", "Process"], rows)


def intervals(splits):
    rows, shares = [], []
    for name, split in splits.items():
        model = AdditiveARTMAPRegressor().fit(split.X, split.y)
        low, high = model.predict_interval(split.X_test).T
        shares.append(100 * np.mean((low <= split.y_test) & (split.y_test <= high)))
        fifths = np.array_split((high - low)[np.argsort(low + high)], 5)
        rows.append([name, f"{shares[-1]:.1f}", *(f"{fifths[at].mean():.3g}" for at in (0, -1))])
    header = ["Table", "Covered in %", "Width for the lowest fifth", "For the highest"]
    table("Intervals of 90%", header, [*rows, ["**Mean**", f"{np.mean(shares):.1f}", "", ""]])


def streamed_once(groups):
    rows = []
    for make, splits in groups.items():
        scores = [score(make().partial_fit(it.X, it.y), it) for it in splits.values()]
        rows.append([f"`{make.__name__}`", f"{np.mean(scores):.2f}"])
    table("The working tables, streamed once from empty", ["Model", "Mean score"], rows)


def regression_streams(folder):
    """The score is 100 × (1 - mean absolute error / that of the median), without the first row."""
    models = {
        "`AdditiveARTMAPRegressor`": AdditiveARTMAPRegressor,
        "`PROBARTRegressor(horizon=1000)`": lambda: PROBARTRegressor(horizon=1000),
    }
    scores, row_seconds = {}, []
    for name, path in data.csv_files(folder).items():
        X = pd.read_csv(path)
        y = X.pop("label").to_numpy()
        errors = [np.abs(make().test_then_train(X, y) - y)[1:].mean() for make in models.values()]
        errors.append(np.abs(np.diff(y)).mean())
        scores[name] = 100 * (1 - np.array(errors) / np.abs(y[1:] - np.median(y[1:])).mean())
        run = AdditiveARTMAPRegressor().test_then_train
        row_seconds.append(seconds(lambda run=run, X=X, y=y: run(X, y)) / len(y))
    scores["**Mean**"] = np.mean(list(scores.values()), axis=0)
    rows = ([name, *(f"{it:.1f}" for it in row)] for name, row in scores.items())
    table("Streams with real targets", ["Stream", *models, "Last value"], rows)
    print(f"\nThe additive model takes {1e6 * np.mean(row_seconds):.0f} µs a row.")


def on_dask(groups):
    rows = []
    for title, splits in groups.items():
        for make, fit in {AdditiveARTMAP: fit_additive, VotingARTMAP: fit_voting}.items():
            scores = []
            for split in splits:
                frame = split.X.assign(label=split.y)
                ordered = frame.sort_values("label", kind="stable", ignore_index=True)
                models = [
                    fit(dd.from_pandas(it, npartitions=4), "label") for it in (frame, ordered)
                ]
                scores.append([score(it, split) for it in (make().fit(split.X, split.y), *models)])
            rows.append([title, f"`{make.__name__}`", *(f"{it:.2f}" for it in np.mean(scores, 0))])
    table("Skill with four partitions", ["Data", "Model", "`fit`", "Dask", "Sorted by class"], rows)


def main(folder):
    memory()
    if not folder:
        return
    classes, values = (
        read_splits(folder / "working" / it) for it in ("classification", "regression")
    )
    intervals(values)
    streamed_once({AdditiveARTMAP: classes, AdditiveARTMAPRegressor: values})
    regression_streams(folder / "regression-streams")
    flights = read_splits(folder / "working")
    on_dask(
        {f"{len(classes)} tables": classes.values()} | {name: [it] for name, it in flights.items()}
    )


if __name__ == "__main__":
    main(data.parser(__doc__).parse_args().data)
