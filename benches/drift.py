"""Test-then-train on streams, from empty and on raw rows, beside river's best classifiers."""

import time

import data
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from report import machine, seconds, table
from river import dummy, ensemble, forest, neighbors, preprocessing

import artmap_rs

DELAY = 200
TIMED = {
    "`DriftARTMAP`": artmap_rs.DriftARTMAP,
    "river's forest": lambda: forest.ARFClassifier(seed=0),
}
UNTIMED = {
    "`FuzzyARTMAP`": lambda: artmap_rs.FuzzyARTMAP(max_categories=1000),
    "Last label": dummy.NoChangeClassifier,
}
SLOW = {
    "river's patches": lambda: ensemble.SRPClassifier(seed=0),
    "river's neighbours": lambda: (
        preprocessing.StandardScaler()
        | neighbors.KNNClassifier(engine=neighbors.LazySearch(window_size=200))
    ),
}


def row_by_row(make, frame):
    """The accuracy in %, with the first row as a miss, and the time for a row in µs."""
    rows, labels = frame.drop(columns="label").to_dict("records"), frame["label"].tolist()
    model, hits, start = make(), 0, time.perf_counter()
    model.learn_one(rows[0], labels[0])
    for x, label in zip(rows[1:], labels[1:], strict=True):
        hits += model.predict_one(x) == label
        model.learn_one(x, label)
    return 100 * hits / len(rows), 1e6 * (time.perf_counter() - start) / len(rows)


def with_late_labels(make, frame):
    """The accuracy in %, on the rows that come after the first label."""
    rows, labels = frame.drop(columns="label").to_dict("records"), frame["label"].tolist()
    model, hits = make(), 0
    for row in range(DELAY, len(rows)):
        model.learn_one(rows[row - DELAY], labels[row - DELAY])
        hits += model.predict_one(rows[row]) == labels[row]
    return 100 * hits / (len(rows) - DELAY)


def late_table(streams):
    models = TIMED | {"`FuzzyARTMAP`": UNTIMED["`FuzzyARTMAP`"]}
    tasks = (delayed(with_late_labels)(m, it) for it in streams.values() for m in models.values())
    results = np.reshape(Parallel(-1)(tasks), (len(streams), -1))
    scores = zip([*streams, "**Mean**"], [*results, results.mean(0)], strict=True)
    rows = ([name, *(f"{score:.1f}" for score in row)] for name, row in scores)
    table(f"Accuracy in %, with labels {DELAY} rows late", ["Stream", *models], rows)


def in_one_call(frame):
    X, y = frame.drop(columns="label"), frame["label"]
    return 1e6 * seconds(lambda: artmap_rs.DriftARTMAP().test_then_train(X, y)) / len(y)


def read_streams(folder):
    if folder:
        return {
            name: pd.read_csv(path) for name, path in data.csv_files(folder / "streams").items()
        }
    X, y = artmap_rs.datasets.make_drifting_stream(random_state=0)
    return {"generated": pd.DataFrame(X).rename(columns=str).assign(label=y)}


def main(streams, untimed):
    timed, in_rust = [], []
    for frame in streams.values():
        timed.append([row_by_row(make, frame) for make in TIMED.values()])
        in_rust.append(in_one_call(frame))
    tasks = (delayed(row_by_row)(m, frame) for frame in streams.values() for m in untimed.values())
    results = np.concatenate([timed, np.reshape(Parallel(-1)(tasks), (len(streams), -1, 2))], 1)
    scores = zip([*streams, "**Mean**"], [*results[..., 0], results[..., 0].mean(0)], strict=True)
    rows = ([name, *(f"{score:.1f}" for score in row)] for name, row in scores)
    table("Accuracy in %", ["Stream", *TIMED, *untimed], rows)
    ours, theirs, whole = np.exp(np.log([*results[:, :2, 1].T, in_rust]).mean(axis=1))
    calls = {"`predict_one` and `learn_one`": ours, "`test_then_train`": whole}
    rows = (
        [name, f"{t:.0f} µs", f"{theirs:.0f} µs", f"{theirs / t:.1f}×"] for name, t in calls.items()
    )
    table("Time for a row, as a geometric mean", ["Call", *TIMED, "Ratio"], rows)
    late_table(streams)


if __name__ == "__main__":
    parser = data.parser(__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out river's slow classifiers")
    arguments = parser.parse_args()
    machine()
    main(read_streams(arguments.data), UNTIMED if arguments.quick else SLOW | UNTIMED)
