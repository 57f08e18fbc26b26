"""A sample of a partitioned table, from which a model can learn its encoder."""

from functools import reduce
from typing import Any

import numpy as np
from sklearn.base import clone

from ._classifier import Classifier
from ._inputs import Names, first_table
from ._labels import Classes, as_labels, distinct_labels
from ._table import Table, stacked
from ._types import Floats, Labels

_SAMPLE_ROWS = 4000


class Survey:
    """The rows that drew the lowest `lots`, those with a column's extremes, and all `classes`."""

    def __init__(
        self, table: Table, names: Names, labels: Labels, lots: Floats, classes: Labels
    ) -> None:
        gaps = np.isnan(table.values)
        lowest = np.where(gaps, np.inf, table.values).argmin(axis=0)
        highest = np.where(gaps, -np.inf, table.values).argmax(axis=0)
        kept = np.unique(np.concatenate([np.argsort(lots)[:_SAMPLE_ROWS], lowest, highest]))
        # Stacking leaves out the levels of the other rows.
        self.table, self.labels, self.lots = stacked([table.take(kept)]), labels[kept], lots[kept]
        self.names, self.classes = names, classes

    @classmethod
    def of(cls, model: Classifier, X: Any, y: Any, seed: int) -> "Survey":
        (table, names), labels = first_table(model, X), as_labels(y)
        if np.isinf(table.values).any():
            # A fit refuses it at once, naming its column and its row in the partition.
            clone(model).fit(X, y)
        lots = np.random.RandomState(seed).random_sample(table.n_rows)
        return cls(table, names, labels, lots, distinct_labels(labels))

    @classmethod
    def joined(cls, *surveys: "Survey | None") -> "Survey | None":
        parts = [survey for survey in surveys if survey is not None]
        if not parts:
            return None
        classes = reduce(
            Classes.including, (part.classes for part in parts), Classes(parts[0].classes)
        )
        codes = [classes.encode(part.labels, distinct_labels(part.labels)) for part in parts]
        table, lots = stacked([part.table for part in parts]), [part.lots for part in parts]
        labels = classes.labels[np.concatenate(codes)]
        return cls(table, parts[0].names, labels, np.concatenate(lots), classes.labels)
