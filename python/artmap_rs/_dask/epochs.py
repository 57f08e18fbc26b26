"""Training an additive model's map field on all the partitions.

In each epoch the map field goes from partition to partition. Rows that are sorted would mislead it,
so a few partitions that lie far apart first exchange their rows. A very large table has several
such chains, whose fields are averaged. Averaging is kept for that, since a field for each of 24
partitions of the flights lost 3.5 in skill.
"""

from functools import partial
from typing import Any

import numpy as np
from dask.base import compute
from dask.delayed import delayed

from .._base import ARTEstimator
from .._core import Model
from .._input.table import Table, stacked
from .._input.targets import RowTargets, joined_targets
from .._types import Singles
from .partitions import FAN_IN, Pair, reduced

_MOST_EPOCHS = 14
#: Training stops so many epochs after the best.
_PATIENCE = 2
#: Each chain has at least so many rows.
_CHAIN_ROWS = 2**21

Batch = tuple[Table, RowTargets]


class _Progress:
    """The state of an epoch, after some rows of one chain or several."""

    def __init__(self, last: Any, total: Any = 0.0, n_rows: int = 0, loss: float = 0.0) -> None:
        self.last = last
        #: The sum over the rows of the map field.
        self.total = total
        self.n_rows = n_rows
        #: That of the epoch before, on rows that are held out.
        self.loss = loss


def trained_on_all(model: ARTEstimator, parts: list[Any], n_rows: int) -> Model:
    """The core of a model that was fitted on a sample, with a map field from all the `parts`."""
    shared = delayed(model._frozen(), traverse=False)
    mixed = _mixed([delayed(_read)(shared, part) for part in parts])
    n_chains = min(max(n_rows // _CHAIN_ROWS, 1), len(mixed))
    last: Any = None
    mean: Any = None
    best = None
    best_epochs, least_loss = 0, float("inf")
    for epochs in range(_MOST_EPOCHS + 1):
        chains = [delayed(_Progress(last))] * n_chains
        train = partial(delayed(_train), shared, epochs, len(mixed), delayed(mean))
        for number, pieces in enumerate(mixed):
            chains[number % n_chains] = train(chains[number % n_chains], pieces)
        progress: _Progress = compute(reduced(_averaged, chains))[0]
        if epochs == 1 or (epochs > 1 and progress.loss < least_loss):
            best, best_epochs, least_loss = mean, epochs, progress.loss
        elif epochs >= best_epochs + _PATIENCE:
            break
        last, mean = progress.last, np.float32(progress.total / progress.n_rows)
    return model._state().core.standing_for(n_rows, best, best_epochs)


def _mixed(batches: list[Any]) -> list[list[Any]]:
    """As many lists of lazy pieces, each with rows of several of the `batches`."""
    n_groups = -(-len(batches) // FAN_IN)
    groups = [batches[first::n_groups] for first in range(n_groups)]
    return [
        [delayed(_piece)(batch, first, len(group)) for batch in group]
        for group in groups
        for first in range(len(group))
    ]


def _read(model: ARTEstimator, part: Pair) -> Batch | None:
    X, y = part
    if not len(X):
        return None
    fitted, table = model._read_rows(X)
    targets: Any = model._targets(y, None, fitted)
    return table, targets


def _piece(batch: Batch | None, first: int, step: int) -> Batch | None:
    if batch is None or batch[0].n_rows <= first:
        return None
    rows = slice(first, None, step)
    return batch[0].take(rows), batch[1].take(rows)


def _train(
    model: ARTEstimator,
    epoch: int,
    n_parts: int,
    scored: Singles | None,
    before: _Progress,
    pieces: list[Batch | None],
) -> _Progress:
    batches = [piece for piece in pieces if piece is not None]
    if not batches:
        return before
    table = stacked([table for table, _ in batches])
    targets = joined_targets([targets for _, targets in batches]).for_core()
    core = model._state().core
    fields = _aligned(before.last), _aligned(scored)
    last, mean, loss = core.train_on_part(table, targets, epoch, n_parts, *fields)
    total = before.total + table.n_rows * mean.astype(float)
    return _Progress(last, total, before.n_rows + table.n_rows, before.loss + loss)


def _aligned(field: Singles | None) -> Singles | None:
    """An array that has come from another process may lie at any address."""
    return None if field is None else np.require(field, requirements="A")


def _averaged(*chains: _Progress) -> _Progress:
    parts = [chain for chain in chains if chain.n_rows] or chains[:1]
    if len(parts) == 1:
        return parts[0]
    rows = [part.n_rows for part in parts]
    last = np.float32(np.average([part.last for part in parts], axis=0, weights=rows))
    total = sum(part.total for part in parts)
    return _Progress(last, total, sum(rows), sum(part.loss for part in parts))
