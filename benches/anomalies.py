"""Finding anomalies in tables and streams, beside the isolation forest and river's trees."""

import time
from statistics import geometric_mean

import data
import numpy as np
import pandas as pd
from memory import in_fresh_process, megabytes
from report import duration, machine, race, table, times
from river import anomaly, preprocessing
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from artmap_rs import FuzzyART, NoveltyART
from artmap_rs.river import as_anomaly_detector


class Neighbours:
    """Minus the mean distance to five neighbours, on standardised columns."""

    def fit(self, X):
        self.scaler = StandardScaler().fit(X)
        self.index = NearestNeighbors().fit(self.scaler.transform(X))
        return self

    def score_samples(self, X):
        return -self.index.kneighbors(self.scaler.transform(X))[0].mean(axis=1)


DETECTORS = {
    "`NoveltyART`": NoveltyART,
    "`FuzzyART`": FuzzyART,
    "`IsolationForest`": lambda: IsolationForest(random_state=0),
    "Five neighbours": Neighbours,
}
STREAM_DETECTORS = {
    "`NoveltyART`": lambda: as_anomaly_detector(NoveltyART()),
    "`HalfSpaceTrees`": lambda: preprocessing.MinMaxScaler() | anomaly.HalfSpaceTrees(seed=0),
}


def read_sets(folder):
    """Shuffled rows, and whether each is an anomaly."""
    if folder:
        frames = map(pd.read_csv, data.csv_files(folder / "anomalies").values())
        return [(it.drop(columns="label").to_numpy(float), it["label"] == 1) for it in frames]
    sets, random = [], np.random.default_rng(0)
    for load in (load_breast_cancer, load_digits):
        X, y = load(return_X_y=True)
        rows = random.permutation(np.flatnonzero((y != 0) | (random.random(len(y)) < 0.2)))
        sets.append((X[rows], pd.Series(y[rows] == 0)))
    return sets


def clean(X, y):
    """Training rows, test rows, and which of those are anomalies."""
    half = len(X) // 2
    return X[:half][~y[:half]], X[half:], y[half:]


def polluted(X, y):
    end = len(X) * 7 // 10
    start = end if y[end:].sum() >= 3 else 0
    return X[:end], X[start:], y[start:]


def mean_auc(make, splits):
    aucs = [roc_auc_score(y, -make().fit(X).score_samples(test)) for X, test, y in splits]
    return f"{100 * np.mean(aucs):.1f}"


def on_tables(sets):
    splits = [[split(*it) for it in sets] for split in (clean, polluted)]
    rows = ([name, *(mean_auc(make, it) for it in splits)] for name, make in DETECTORS.items())
    table(f"Mean ROC AUC of {len(sets)} sets, in %", ["Detector", "Clean", "Polluted"], rows)
    timings = []
    for X, test, _ in splits[1]:
        models = NoveltyART(), IsolationForest(random_state=0)
        fit = race(*(lambda it=it, X=X: it.fit(X) for it in models))
        score = race(*(lambda it=it, X=test: it.score_samples(X) for it in models))
        timings.append([fit, score])
    rows, calls = [], ["`fit`", "`score_samples`"]
    for name, (ours, theirs) in zip(calls, np.transpose(timings, (1, 2, 0)), strict=True):
        means = [duration(geometric_mean(it)) for it in (ours, theirs)]
        rows.append([name, *means, times(geometric_mean(theirs / ours)), times(min(theirs / ours))])
    header = ["Call", "`NoveltyART`", "`IsolationForest`", "Ratio", "Worst"]
    table("Time on the polluted sets, as a geometric mean", header, rows)


def as_dicts(X):
    return [{f"x{place}": value for place, value in enumerate(x)} for x in X.tolist()]


def score_then_learn(detector, rows):
    """Each row's score, and the time for a row."""
    scores, start = [], time.perf_counter()
    for x in rows:
        scores.append(detector.score_one(x))
        detector.learn_one(x)
    return scores, (time.perf_counter() - start) / len(rows)


def on_streams(sets):
    results = {name: [] for name in STREAM_DETECTORS}
    for X, y in sets:
        for name, make in STREAM_DETECTORS.items():
            scores, seconds = score_then_learn(make(), as_dicts(X))
            later = slice(min(250, len(X) // 2), None)
            aucs = roc_auc_score(y, scores), roc_auc_score(y[later], scores[later])
            results[name].append((*aucs, seconds))
    rows = []
    for name, found in results.items():
        *aucs, seconds = np.transpose(found)
        means = [f"{100 * np.mean(it):.1f}" for it in aucs]
        rows.append([name, *means, duration(geometric_mean(seconds))])
    header = ["Detector", "All rows", "From row 250", "Time for a row"]
    table("Each row scored and then learned: mean ROC AUC, in %", header, rows)


def memory_over_a_stream():
    rows = as_dicts(np.random.default_rng(0).normal(size=(100_000, 10)))
    detector, sizes = as_anomaly_detector(NoveltyART()), []
    for _ in range(10):
        score_then_learn(detector, rows)
        sizes.append(megabytes())
    return [f"{size - sizes[0]:+.1f} MB" for size in (sizes[1], sizes[4], sizes[9])]


if __name__ == "__main__":
    machine()
    sets = read_sets(data.parser(__doc__).parse_args().data)
    with threadpool_limits(1):
        on_tables(sets)
        on_streams(sets)
    header = ["At 200,000", "At 500,000", "At 1,000,000"]
    table("Memory since row 100,000", header, [in_fresh_process(memory_over_a_stream)])
