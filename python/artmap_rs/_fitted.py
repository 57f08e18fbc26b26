"""The core's model, with what Python keeps beside it to answer quickly."""

import json
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ._core import Model
from ._labels import Classes
from ._shapes import Record, marks_of
from ._text import feature_names

R = TypeVar("R", bound=Record)


class Fitted:
    """All that an estimator has learned, in one object that can be swapped in at once."""

    def __init__(self, core: Model, classes: Classes | None) -> None:
        self.core, self.classes = core, classes
        self.n_features, self.feature_names = core.n_features, core.feature_names
        #: The parameter objects last seen to agree with the core, for a quick test by identity.
        self.checked: tuple[Any, ...] | None = None
        #: The names of those that can also change in place.
        self.mutable: list[str] = []
        self._shapes: tuple[int, dict[str, Any]] = (-1, {})

    @classmethod
    def of(cls, core: Model) -> "Fitted":
        outcome = json.loads(core.outcome)
        return cls(core, Classes.from_json(outcome["classes"]) if "classes" in outcome else None)

    def frozen(self) -> "Fitted":
        """The state as it is now, whatever is learned later."""
        copy = Fitted(self.core.frozen(), self.classes)
        copy._shapes = self._shapes
        return copy

    @cached_property
    def params(self) -> dict[str, Any]:
        """The core's parameters, as JSON."""
        return dict(json.loads(self.core.params))

    @cached_property
    def is_flat(self) -> bool:
        """Whether a regressor's targets were 1-D."""
        return bool(json.loads(self.core.outcome)["outputs"]["is_flat"])

    @cached_property
    def output_names(self) -> list[str] | None:
        names: list[str] | None = json.loads(self.core.outcome)["outputs"]["columns"]["names"]
        return names

    @property
    def known_classes(self) -> Classes:
        if self.classes is None:
            raise AttributeError(f"{self.core.kind} has no classes")
        return self.classes

    def shapes(self) -> dict[str, NDArray[Any]]:
        """The core's export, kept until it learns again."""
        core = self.core.frozen()
        rows_seen, arrays = self._shapes
        if rows_seen != core.rows_seen:
            arrays, marks = self._with_count_tables(core.shapes()), marks_of(core)
            for name in [name for name in arrays if name.endswith(".most_marks")]:
                arrays[name.replace("most_", "")] = marks
                arrays[name.replace("most_marks", "names")] = feature_names(core)
            self._shapes = (core.rows_seen, arrays)
        return arrays

    def record(self, kind: type[R]) -> R:
        return kind.from_export(self.shapes(), self.classes)

    def _with_count_tables(self, arrays: dict[str, Any]) -> dict[str, Any]:
        classes = self.classes.values if self.classes else arrays.get("target_boxes.lower", [0])
        for name in [name for name in arrays if name.endswith(".class_entries")]:
            section, starts = name.split(".")[0], np.r_[0, np.cumsum(arrays[name])]
            entries = arrays[f"{section}.entry_counts"], arrays[f"{section}.entry_classes"], starts
            arrays[f"{section}.counts"] = csr_array(entries, (len(starts) - 1, len(classes)))
        return arrays
