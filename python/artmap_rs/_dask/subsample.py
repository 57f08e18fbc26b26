"""A sample of a partitioned table, from which a model can learn its encoder."""

from functools import reduce
from typing import Any

import numpy as np
from sklearn.base import clone

from .._classifier import Classifier
from .._core import SUBSAMPLE_ROWS
from .._input.labels import Classes, as_labels, distinct_labels
from .._input.reading import Names, first_table
from .._input.table import Table, stacked
from .._types import Floats, Labels


class Subsample:
    """The rows with the lowest random `sort_keys` or a column's extremes, and all `classes`."""

    def __init__(
        self, table: Table, names: Names, labels: Labels, sort_keys: Floats, classes: Labels
    ) -> None:
        is_missing = np.isnan(table.values)
        lowest = np.where(is_missing, np.inf, table.values).argmin(axis=0)
        highest = np.where(is_missing, -np.inf, table.values).argmax(axis=0)
        kept = np.unique(np.concatenate([np.argsort(sort_keys)[:SUBSAMPLE_ROWS], lowest, highest]))
        # Stacking leaves out the levels of the other rows.
        self.table = stacked([table.take(kept)])
        self.labels = labels[kept]
        self.sort_keys = sort_keys[kept]
        self.names = names
        self.classes = classes

    @classmethod
    def of(cls, model: Classifier, X: Any, y: Any, seed: int) -> "Subsample":
        (table, names), labels = first_table(model, X), as_labels(y)
        if np.isinf(table.values).any():
            # A fit refuses it at once, naming its column and its row in the partition.
            clone(model).fit(X, y)
        sort_keys = np.random.RandomState(seed).random_sample(table.n_rows)
        return cls(table, names, labels, sort_keys, distinct_labels(labels))

    @classmethod
    def joined(cls, *subsamples: "Subsample | None") -> "Subsample | None":
        parts = [subsample for subsample in subsamples if subsample is not None]
        if not parts:
            return None
        classes = reduce(
            Classes.including, (part.classes for part in parts), Classes(parts[0].classes)
        )
        codes = [classes.encode(part.labels, distinct_labels(part.labels)) for part in parts]
        table = stacked([part.table for part in parts])
        sort_keys = [part.sort_keys for part in parts]
        labels = classes.labels[np.concatenate(codes)]
        return cls(table, parts[0].names, labels, np.concatenate(sort_keys), classes.labels)
