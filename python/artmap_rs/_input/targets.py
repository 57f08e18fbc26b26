"""A batch's targets as the core takes them, and what a new model must know of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from .._types import Codes, CoreTargets, Floats
from .labels import Classes


class Targets:
    """No targets, as a clusterer has."""

    weights: Floats | None = None

    def for_core(self) -> CoreTargets:
        return [], None, None, self.weights

    def outcome(self) -> Any:
        """What the model answers with, as JSON."""
        return "clusters"

    def own_classes(self) -> Classes | None:
        return None


@dataclass
class ClassTargets(Targets):
    """The batch's own classes, and each row's place among them."""

    classes: Classes
    codes: Codes

    def for_core(self) -> CoreTargets:
        return self.classes.values, self.codes, None, self.weights

    def outcome(self) -> Any:
        return {"classes": self.classes.to_json()}

    def own_classes(self) -> Classes:
        return self.classes

    def take(self, rows: Any) -> "ClassTargets":
        return replace(self, codes=np.ascontiguousarray(self.codes[rows]))


@dataclass
class ValueTargets(Targets):
    """A table of real outputs."""

    values: Floats
    #: Whether the one output came as a list, and not as a column.
    is_flat: bool = True
    names: list[str] | None = None

    def for_core(self) -> CoreTargets:
        return [], None, self.values, self.weights

    def outcome(self) -> Any:
        columns = {"count": self.values.shape[1], "names": self.names}
        return {"outputs": {"columns": columns, "is_flat": self.is_flat}}

    def take(self, rows: Any) -> "ValueTargets":
        return replace(self, values=np.ascontiguousarray(self.values[rows]))


RowTargets: TypeAlias = ClassTargets | ValueTargets


def joined_targets(parts: Sequence[Any]) -> RowTargets:
    """The targets of several batches of one kind, one after another."""
    first = parts[0]
    if isinstance(first, ValueTargets):
        return replace(first, values=np.concatenate([part.values for part in parts]))
    classes = reduce(Classes.including, (part.classes.labels for part in parts), first.classes)
    codes = [classes.encode(it.classes.labels, it.classes.labels)[it.codes] for it in parts]
    return ClassTargets(classes, np.concatenate(codes))
