"""What the methods share that refine their boxes epoch by epoch."""

import warnings
from typing import ClassVar

from sklearn.exceptions import ConvergenceWarning

from .._classifier import Classifier
from .._core import STOP_REASONS
from .._fitted import Fitted
from .mixins import HasBoxes

#: What to tell the user, by why training ended short of its goal.
_ADVICE = {
    "irreducible": "the rest is irreducible, since equal rows have different labels",
    "max_iter": "raise max_iter",
    "max_categories": "raise max_categories",
}


class BatchClassifier(Classifier, HasBoxes):
    """The base of Boosted ARTMAP and Micro-ARTMAP."""

    alpha: float = 1e-3
    max_iter: int = 1000

    #: The parameter that sets the goal, and what that is a limit on.
    _goal: ClassVar[tuple[str, str]]

    @property
    def stop_reason_(self) -> str:
        reason = _stop_reason(self._state())
        return self._goal[0] if reason == "goal" else reason

    def _rows_to_visit(self, n_rows: int, fitted: Fitted) -> None:
        return None

    def _after_fitting(self, fitted: Fitted) -> None:
        reached, goal = measure_and_goal(fitted)
        if reached > goal:
            message = f"training ended at {self._goal[1]} of {reached:.4g}, above {goal:.4g}"
            warnings.warn(
                f"{message}; {_ADVICE[_stop_reason(fitted)]}", ConvergenceWarning, stacklevel=4
            )


def measure_and_goal(fitted: Fitted) -> tuple[float, float]:
    export = fitted.shapes()
    return float(export["history.training_error"][-1]), float(export["history.desired_error"])


def _stop_reason(fitted: Fitted) -> str:
    return STOP_REASONS[int(fitted.shapes()["history.stop_reason"][0])]
