"""An ensemble for streams that change."""

import warnings
from collections.abc import Sequence

import numpy as np
from typing_extensions import Self

from .._fitted import Fitted
from .._input.table import Table
from .._input.targets import ClassTargets, Targets
from .._types import Floats
from .definition import estimator
from .ensemble import Ensemble

#: Shorter runs of a class capture no distant rows.
_LONG_RUN = 10


@estimator
class DriftARTMAP(Ensemble):
    """Fuzzy ARTMAPs that forget at different rates, each trusted as it has lately been right.

    Parameters
    ----------
    horizons : sequence of int or None, default=(4, 16, 64, 256, 1024, None)
        Two voters for each keep a box for that many rows after it last learned. With None they
        keep it until they are full.
    max_categories : int or None, default=1000
        The limit for each voter. A full one gives up the box that has gone longest without
        learning.
    shuffle : bool, default=False
        `fit` takes the rows as a stream, in the order given. True is for a table whose order
        means nothing.
    {shared}

    Attributes
    ----------
    estimators_ : list of FuzzyARTMAP
        Copies of the voters.
    horizon_weights_ : ndarray
        The share of trust in each of `horizons`. It moves to the short ones when the stream drifts.

    Examples
    --------
    >>> from artmap_rs import DriftARTMAP, datasets
    >>> X, y = datasets.make_drifting_stream(3000, random_state=0)
    >>> bool((DriftARTMAP().test_then_train(X, y) == y).mean() > 0.85)
    True
    """

    horizons: Sequence[int | None] = (4, 16, 64, 256, 1024, None)
    max_categories: int | None = 1000
    shuffle: bool = False

    @property
    def horizon_weights_(self) -> Floats:
        fitted = self._state()
        weights: Floats = fitted.core.voter_weights.reshape(len(fitted.params["horizons"]), -1).sum(
            axis=1
        )
        return weights

    def _fit_from(self, fitted: Fitted, table: Table, targets: Targets, part: int = 0) -> Self:
        super()._fit_from(fitted, table, targets, part)
        if isinstance(targets, ClassTargets) and not self.shuffle:
            n_runs = 1 + np.count_nonzero(np.diff(targets.codes))
            if 1 < n_runs == fitted.core.n_classes <= table.n_rows / _LONG_RUN:
                warnings.warn(
                    "each class comes in one run, so DriftARTMAP expects more of the last. If the "
                    "rows are a table that is sorted by class, set shuffle=True. If they are a "
                    "stream, use partial_fit.",
                    stacklevel=4,
                )
        return self

    def _voter_name(self, number: int) -> str:
        fitted = self._state()
        horizons = fitted.params["horizons"]
        place = number * len(horizons) // len(fitted.core.voter_weights)
        return f"Voter {number}, horizon {horizons[place]}"
