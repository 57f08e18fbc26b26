"""The partitions of Dask collections, and whether the rows of two of them belong together.

A shuffle gives a partition's rows in no fixed order, and Dask may run it once for each column that
is asked for. So two collections line up only if they have the same shuffles, and the same
persisted data, which may have come from one.
"""

from collections.abc import Callable
from typing import Any

import dask.array
import numpy as np
from dask.base import is_dask_collection
from dask.core import get_dependencies
from dask.delayed import delayed
from dask.utils import key_split

#: The rows of one partition, and their labels.
Pair = tuple[Any, Any]

#: How many partitions one task draws on.
FAN_IN = 8

_ADVICE = "pass one DataFrame, and as y the name of the column with the labels"
#: How Dask names the pieces of data that a user had in memory, whose order is the user's.
_IN_MEMORY = ("frompandas", "array", "original")


def partitions(collection: Any, name: str) -> list[Any]:
    if not is_dask_collection(collection):
        raise ValueError(
            f"{name} must be a Dask array, DataFrame or Series, got {type(collection)}"
        )
    if isinstance(collection, dask.array.Array):
        collection = collection.rechunk(dict.fromkeys(range(1, collection.ndim), -1))
    # Optimised apart, X and y would each get a shuffle and a partitioning of their own.
    parts = collection.to_delayed(optimize_graph=False)
    return list(parts.ravel() if isinstance(parts, np.ndarray) else parts)


def row_counts(collection: Any) -> tuple[float, ...]:
    if isinstance(collection, dask.array.Array):
        return tuple(collection.chunks[0])
    return (np.nan,) * int(collection.npartitions)


def paired_partitions(X: Any, y: Any) -> list[Any]:
    """A lazy `Pair` for each partition. `y` is a collection, or the name of a column of `X`."""
    rows = partitions(X, "X")
    if isinstance(y, str | int):
        if y not in getattr(X, "columns", ()):
            raise ValueError(f"y must be a Dask collection or name a column of X, got {y!r}")
        return [delayed(_split)(part, y) for part in rows]
    labels = partitions(y, "y")
    if sum(row_counts(X)) == sum(row_counts(y)):
        labels = partitions(y.rechunk({0: row_counts(X)}), "y")
    if len(rows) != len(labels):
        raise ValueError(f"X has {len(rows)} partitions and y has {len(labels)}; split them alike")
    if _shuffles(rows[0]) != _shuffles(labels[0]):
        raise ValueError(
            f"X and y come out of separate shuffles, so their rows may be in different orders; "
            f"{_ADVICE}, or persist it before making arrays of it"
        )
    needs_index = _persisted(X, rows[0]) != _persisted(y, labels[0])
    has_divisions = all(getattr(it, "known_divisions", False) for it in (X, y))
    return [
        delayed(_checked)(*pair, needs_index, has_divisions)
        for pair in zip(rows, labels, strict=True)
    ]


def reduced(join: Callable[..., Any], tasks: list[Any]) -> Any:
    """One lazy result, from a tree of tasks that each `join` a few."""
    while len(tasks) > 1:
        groups = (tasks[start : start + FAN_IN] for start in range(0, len(tasks), FAN_IN))
        tasks = [delayed(join)(*group) for group in groups]
    return tasks[0]


def is_shuffled(partition: Any) -> bool:
    return bool(_shuffles(partition))


def check_identifying(frame: Any, has_divisions: bool) -> Any:
    """Refuse a partition out of a shuffle unless its index says which row is which."""
    if not _identifies_rows(frame.index, has_divisions):
        raise ValueError(
            "X comes out of a shuffle and its index does not identify its rows, so nothing would "
            "say which prediction is whose; name the columns to keep, or persist X first"
        )
    return frame


def _split(frame: Any, label: str | int) -> Pair:
    return frame.drop(columns=label), frame[label]


def _checked(X: Any, y: Any, needs_index: bool, has_divisions: bool) -> Pair:
    if len(X) != len(y):
        raise ValueError(f"a partition has {len(X)} rows of X and {len(y)} of y; split them alike")
    have_indexes = hasattr(X, "index") and hasattr(y, "index")
    are_equal = have_indexes and X.index.equals(y.index)
    if needs_index and not (are_equal and _identifies_rows(X.index, has_divisions)):
        raise ValueError(
            "X and y were persisted apart, and no index shows that their rows are in one order; "
            + _ADVICE
        )
    if have_indexes and not are_equal and not (_counts_rows(X.index) and _counts_rows(y.index)):
        raise ValueError(
            f"X and y have different indexes, so their rows may be in different orders; {_ADVICE}"
        )
    return X, y


def _counts_rows(index: Any) -> bool:
    return index.dtype.kind in "iu" and bool((np.diff(index) == 1).all())


def _identifies_rows(index: Any, has_divisions: bool) -> bool:
    """A merge numbers each partition's rows from 0, in whatever order they come."""
    is_numbering = len(index) > 1 and _counts_rows(index) and index[0] == 0
    return bool(index.is_unique) and (has_divisions or not is_numbering)


def _shuffles(partition: Any) -> set[Any]:
    """The tasks whose rows come in no fixed order, by way of the disk or of the workers."""
    graph = dict(partition.dask)
    found = {key for key in graph if key_split(key) == "diskshuffle"}
    if barriers := {key for key in graph if str(key).startswith("shuffle-barrier-")}:
        waiting = (key for key in graph if barriers & get_dependencies(graph, key))
        found.update(key for key in waiting if "rechunk" not in str(key))
    return found


def _persisted(collection: Any, partition: Any) -> set[str]:
    """The names of the persisted frames that a collection is made from."""
    # An array that never was a frame has its rows in known places.
    is_placed = not np.isnan(sum(row_counts(collection)))
    names = set()
    for key, task in dict(partition.dask).items():
        name = str(key[0] if isinstance(key, tuple) else key)
        is_data = hasattr(task, "shape") or type(task).__name__ == "Future"
        is_from_frame = hasattr(task, "index") or "values" in name or not is_placed
        if is_data and is_from_frame and not name.startswith(_IN_MEMORY):
            names.add(name)
    return names
