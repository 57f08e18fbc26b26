"""What every estimator that learns without targets shares."""

from typing import Any

from numpy.typing import ArrayLike
from typing_extensions import Self

from ._fitted import Fitted
from ._input.table import Rows
from ._input.targets import Targets
from ._online import Online
from ._types import Row


class Unsupervised(Online):
    """The base of the clusterers and of the detector."""

    def partial_fit(self, X: ArrayLike, y: None = None) -> Self:
        """Learn more rows, in the order given."""
        return self._partial_fit(X, None, None)

    def learn_one(self, x: Row, y: None = None) -> Self:
        """Learn one row: a 1-D sequence, or a mapping by feature name."""
        return self._learn_one(x, None)

    def _targets(self, y: Any, declared: Any, known: Fitted | None) -> Targets:
        return Targets()

    def _target(self, y: Any, known: Fitted | None) -> Targets:
        return Targets()

    def _learn_row(self, fitted: Fitted, row: Rows, y: Any) -> None:
        fitted.core.learn_unlabelled(row)
