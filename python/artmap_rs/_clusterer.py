"""What every clusterer shares."""

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClusterMixin

from ._fitted import Fitted
from ._input.table import Rows
from ._unsupervised import Unsupervised


class Clusterer(ClusterMixin, Unsupervised):
    """The base of the clusterers."""

    @property
    def labels_(self) -> NDArray[np.intp]:
        """`predict` for the rows that were learned last. After `fit`, no number is skipped."""
        return self._state().core.labels

    @property
    def n_clusters_(self) -> int:
        """How many clusters its categories form."""
        return len(np.unique(self._current().record(self._layers[0]).labels))

    def _predict(self, fitted: Fitted, table: Rows, threads: int) -> NDArray[np.intp]:
        return fitted.core.predict_clusters(table, threads)
