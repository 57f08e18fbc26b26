"""What the methods share that refine their boxes epoch by epoch."""

import warnings
from typing import ClassVar

from sklearn.exceptions import ConvergenceWarning

from .._classifier import Classifier
from .._fitted import Fitted
from .mixins import HasBoxes

#: By the core's numbers: why training ended short of its goal, and what to tell the user.
_STOPS = {
    1: ("irreducible", "the rest is irreducible, since equal rows have different labels"),
    2: ("max_iter", "raise max_iter"),
    3: ("max_categories", "raise max_categories"),
}


class Refining(Classifier, HasBoxes):
    """The base of Boosted ARTMAP and Micro-ARTMAP."""

    alpha: float = 1e-3
    max_iter: int = 1000

    #: The parameter that sets the goal, and what that is a limit on.
    _goal: ClassVar[tuple[str, str]]

    @property
    def stop_reason_(self) -> str:
        return _STOPS.get(_stop(self._state()), self._goal)[0]

    def _rows_to_visit(self, n_rows: int) -> None:
        return None

    def _after_fitting(self, fitted: Fitted) -> None:
        reached, goal = measure_and_goal(fitted)
        if reached > goal:
            message = f"training ended at {self._goal[1]} of {reached:.4g}, above {goal:.4g}"
            warnings.warn(
                f"{message}; {_STOPS[_stop(fitted)][1]}", ConvergenceWarning, stacklevel=4
            )


def measure_and_goal(fitted: Fitted) -> tuple[float, float]:
    export = fitted.shapes()
    return float(export["history.training_error"][-1]), float(export["history.desired_error"])


def _stop(fitted: Fitted) -> int:
    return int(fitted.shapes()["history.stop_reason"][0])
