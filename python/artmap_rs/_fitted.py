"""The core's model, with what Python keeps beside it to answer quickly."""

import json
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ._core import Model
from ._input.labels import Classes
from ._shapes import Record, indicators_of
from ._text import column_names

R = TypeVar("R", bound=Record)


class Fitted:
    """All that an estimator has learned, in one object that can be swapped in at once."""

    def __init__(self, core: Model, classes: Classes | None = None) -> None:
        """`classes` saves reading them from the core."""
        self.core, self._classes = core, classes or _classes_of(core)
        self.n_features, self.feature_names = core.n_features, core.feature_names
        #: The estimator's version when its parameters were last seen to agree with the core.
        self.checked_version: object = False
        #: The names of the parameters that can also change in place.
        self.mutable: list[str] = []
        self._shapes: tuple[int, dict[str, Any]] = (-1, {})

    def frozen(self) -> "Fitted":
        """The state as it is now, whatever is learned later."""
        copy = Fitted.__new__(Fitted)
        copy.__dict__.update(self.__dict__, core=self.core.frozen())
        self._classes = copy.classes
        return copy

    def clear_caches(self) -> None:
        self._classes, self._shapes = _classes_of(self.core), (-1, {})

    @property
    def classes(self) -> Classes | None:
        """A core only ever gains classes, so their number tells whether these are still its."""
        classes = self._classes
        if classes and len(classes.values) != self.core.n_classes:
            classes = self._classes = _classes_of(self.core)
        return classes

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
        if (classes := self.classes) is None:
            raise AttributeError(f"{self.core.kind} has no classes")
        return classes

    def shapes(self) -> dict[str, NDArray[Any]]:
        """The core's export, kept until it learns again."""
        frozen = self.frozen()
        core, (rows_seen, arrays) = frozen.core, self._shapes
        if rows_seen != core.rows_seen:
            arrays, indicators = frozen._with_count_tables(core.shapes()), indicators_of(core)
            for name in [name for name in arrays if name.endswith(".most_indicators")]:
                arrays[name.replace("most_", "")] = indicators
                arrays[name.replace("most_indicators", "names")] = column_names(core)
            self._shapes = (core.rows_seen, arrays)
        return arrays

    def record(self, kind: type[R]) -> R:
        frozen = self.frozen()
        record = kind.from_export(frozen.shapes(), frozen.classes)
        self._shapes = frozen._shapes
        return record

    def links(self) -> NDArray[Any]:
        """The pairs of categories that are linked, if it has such."""
        shapes = self.frozen().shapes()
        return np.column_stack([shapes.get(f"links.{end}", []) for end in ("first", "second")])

    def _with_count_tables(self, arrays: dict[str, Any]) -> dict[str, Any]:
        classes = self.classes.values if self.classes else arrays.get("target_boxes.lower", [0])
        for name in [name for name in arrays if name.endswith(".class_entries")]:
            section, starts = name.split(".")[0], np.r_[0, np.cumsum(arrays[name])]
            entries = arrays[f"{section}.entry_counts"], arrays[f"{section}.entry_classes"], starts
            arrays[f"{section}.counts"] = csr_array(entries, (len(starts) - 1, len(classes)))
        return arrays


def _classes_of(core: Model) -> Classes | None:
    return Classes.from_json(json.loads(core.outcome)["classes"]) if core.n_classes else None
