"""The data sets that the benchmarks run on."""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import datasets as bundled
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler

SEVEN = ("letter", "pendigits", "optdigits", "segmentation", "phoneme", "banana", "banknote")
#: Where a set has a standard training part: how many of its first rows that is.
STANDARD_TRAINING_ROWS = {
    "letter": 16000,
    "pendigits": 7494,
    "optdigits": 3823,
    "segmentation": 210,
}


class Split(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray

    def in_unit_cube(self):
        """Scaled by the training rows, for peers that cannot scale. Constant columns become 0."""
        scaler, varies = MinMaxScaler(clip=True).fit(self.X), np.ptp(self.X, axis=0) > 0
        X, X_test = (
            np.ascontiguousarray(scaler.transform(X) * varies) for X in (self.X, self.X_test)
        )
        return self._replace(X=X, X_test=X_test)


def parser(description):
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument(
        "--data",
        type=Path,
        metavar="DIR",
        help="a folder of NAME.csv or NAME.csv.gz files with a header and a last column 'label'",
    )
    return arguments


def split(X, y, training_rows=None):
    X, y = np.ascontiguousarray(X, dtype=float), np.unique(y, return_inverse=True)[1]
    if training_rows:
        return Split(X[:training_rows], y[:training_rows], X[training_rows:], y[training_rows:])
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.3, stratify=y, random_state=0)
    return Split(X, y, X_test, y_test)


def generated(make, n_rows):
    return Split(*make(n_rows, random_state=0), *make(10_000, random_state=1))


def bundled_sets():
    names = ("iris", "wine", "breast_cancer", "digits")
    return {name: split(*getattr(bundled, f"load_{name}")(return_X_y=True)) for name in names}


def csv_files(folder):
    return {path.name.split(".")[0]: path for path in sorted(folder.glob("*.csv*"))}


def folder_sets(folder):
    """Every set in `folder`, the seven first. Without a folder there are none."""
    paths = csv_files(folder) if folder else {}
    if folder and not paths:
        raise SystemExit(f"{folder} has no .csv or .csv.gz files")
    sets = {}
    for name in sorted(paths, key=lambda name: (*SEVEN, name).index(name)):
        frame = pd.read_csv(paths[name])
        sets[name] = split(
            frame.drop(columns="label"), frame["label"], STANDARD_TRAINING_ROWS.get(name)
        )
    return sets
