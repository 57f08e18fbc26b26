"""One category's levels and gaps, in words."""

from ._conditions import Conditions, as_text, feature_names
from ._core import Model
from ._shapes import Boxes, LoosePoints, Shapes, Simplexes, levels_of, marks_of
from ._table import Level

#: A box reaches a level once it is this close to it.
_HELD = 0.75
#: A shape with a center is said to be near the levels that have this share of it.
_COMMON = 0.2
_ALONE = 0.995
#: A longer set is written by what it lacks, if that is shorter.
_SHORT_SET = 3


def _level_text(level: Level | None) -> str:
    if level is None:
        return "<missing>"
    text = as_text(level)
    is_plain = text == text.strip() != "" and not set(text) & set(",{}<>")
    return text if is_plain else repr(level)


class LevelWriter:
    """Adds what a shape says of levels and gaps to what it says of numbers."""

    def __init__(self, core: Model) -> None:
        self._names, self._levels = feature_names(core), levels_of(core)
        #: For each column, the place of each of its marks.
        self._places: dict[int, dict[Level | None, int]] = {}
        for place, mark in enumerate(marks_of(core)):
            self._places.setdefault(mark.column, {})[mark.level] = place

    def complete(self, conditions: Conditions, shapes: Shapes, index: int) -> None:
        least, most = shapes._least_marks[index].tolist(), shapes._most_marks[index].tolist()
        has_edges = isinstance(shapes, Boxes | Simplexes | LoosePoints)
        taken, sure = (_HELD, _HELD) if has_edges else (_COMMON, _ALONE)
        for column, places in self._places.items():
            name = self._names[column]
            only = [level for level, place in places.items() if least[place] > sure]
            held = [level for level, place in places.items() if most[place] > taken]
            if only:
                is_gap = only[0] is None
                conditions[column] = (
                    f"{name} is missing" if is_gap else f"{name} = {_level_text(only[0])}"
                )
            elif column in self._levels:
                conditions[column] = self._set(column, held, has_edges)
            elif held and conditions.get(column):
                conditions[column] = f"({conditions[column]} or missing)"

    def _set(self, column: int, held: list[Level | None], has_edges: bool) -> str | None:
        name, lacking = (
            self._names[column],
            [key for key in self._places[column] if key not in held],
        )
        if not lacking or not (held or has_edges):
            return None
        if not has_edges:
            return f"{name} ~ {_braced(held)}"
        if len(held) > max(len(lacking), _SHORT_SET):
            return f"{name} not in {_braced(lacking)}"
        may_hold_others = self._levels[column]["is_closed"] or not held
        return f"{name} in {_braced(held, ['<other>'] if may_hold_others else [])}"


def _braced(levels: list[Level | None], more: list[str] | None = None) -> str:
    return "{" + ", ".join([*map(_level_text, levels), *(more or [])]) + "}"
