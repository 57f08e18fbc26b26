"""A batch's targets as the core takes them, and what a new model must know of them."""

from dataclasses import dataclass
from typing import Any

from .._types import Codes, CoreTargets, Floats
from .labels import Classes


class Targets:
    """No targets, as a clusterer has."""

    def for_core(self) -> CoreTargets:
        return [], None, None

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
        return self.classes.values, self.codes, None

    def outcome(self) -> Any:
        return {"classes": self.classes.to_json()}

    def own_classes(self) -> Classes:
        return self.classes


@dataclass
class ValueTargets(Targets):
    """A table of real outputs."""

    values: Floats
    #: Whether the one output came as a list, and not as a column.
    is_flat: bool = True
    names: list[str] | None = None

    def for_core(self) -> CoreTargets:
        return [], None, self.values

    def outcome(self) -> Any:
        columns = {"count": self.values.shape[1], "names": self.names}
        return {"outputs": {"columns": columns, "is_flat": self.is_flat}}
