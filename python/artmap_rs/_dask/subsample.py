"""A random sample of a partitioned table."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from dask.base import compute
from dask.delayed import delayed
from sklearn.base import clone

from .. import _arguments
from .._base import ARTEstimator
from .._input.reading import Names, first_table
from .._input.table import Table, stacked
from .._input.targets import ClassTargets, RowTargets, joined_targets
from .._types import Floats
from .partitions import Pair, reduced

#: A rare class has at least so many of its rows in the sample, if it has that many.
_LEAST_CLASS_ROWS = 16
#: Wide rows are fewer, so that they have at most about this many numbers.
_MOST_NUMBERS = 2**24


@dataclass
class Subsample:
    """The `size` rows with the lowest random `sort_keys` among `n_rows`.

    It also has each column's extremes, and some rows of every class.
    """

    table: Table
    names: Names
    targets: RowTargets
    sort_keys: Floats
    size: int
    n_rows: int

    def thinned(self) -> "Subsample":
        values = self.table.values
        is_missing = np.isnan(values)
        order = np.argsort(self.sort_keys)
        chosen = [
            order[: min(self.size, _MOST_NUMBERS // values.shape[1])],
            np.where(is_missing, np.inf, values).argmin(axis=0),
            np.where(is_missing, -np.inf, values).argmax(axis=0),
        ]
        if isinstance(self.targets, ClassTargets):
            by_class = order[np.argsort(self.targets.codes[order], kind="stable")]
            codes = self.targets.codes[by_class]
            ranks = np.arange(len(codes)) - np.searchsorted(codes, codes)
            chosen.append(by_class[ranks < _LEAST_CLASS_ROWS])
        kept = np.unique(np.concatenate(chosen))
        return replace(
            self,
            # Stacking leaves out the levels of the other rows.
            table=stacked([self.table.take(kept)]),
            targets=self.targets.take(kept),
            sort_keys=self.sort_keys[kept],
        )


def gathered(model: ARTEstimator, parts: list[Any], size: int) -> Subsample:
    """A sample of lazy `parts`, in one pass over them."""
    seeds = _arguments.generator(model.random_state).randint(2**31 - 1, size=len(parts)).tolist()
    worker = clone(model).set_params(verbose=False)
    samples = [
        delayed(_of_part)(worker, part, seed, size) for part, seed in zip(parts, seeds, strict=True)
    ]
    sample: Subsample | None = compute(reduced(_joined, samples))[0]
    if sample is None:
        raise ValueError("X has no rows")
    # The copy is aligned, as arrays that have come from another process need not be.
    return sample.thinned()


def _of_part(model: ARTEstimator, part: Pair, seed: int, size: int) -> Subsample | None:
    X, y = part
    if not len(X):
        return None
    table, names = first_table(model, X)
    targets: Any = model._targets(y, None, None)
    if np.isinf(table.values).any():
        # A fit refuses it at once, naming its column and its row in the partition.
        clone(model).fit(X, y)
    sort_keys = np.random.RandomState(seed).random_sample(table.n_rows)
    return Subsample(table, names, targets, sort_keys, size, table.n_rows).thinned()


def _joined(*subsamples: Subsample | None) -> Subsample | None:
    parts = [part for part in subsamples if part is not None]
    if not parts:
        return None
    whole = replace(
        parts[0],
        table=stacked([part.table for part in parts]),
        targets=joined_targets([part.targets for part in parts]),
        sort_keys=np.concatenate([part.sort_keys for part in parts]),
        n_rows=sum(part.n_rows for part in parts),
    )
    return whole.thinned()
