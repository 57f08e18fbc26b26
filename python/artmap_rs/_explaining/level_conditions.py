"""One category's levels and missing values, in words."""

from .._core import Model
from .._input.table import Level
from .._shapes import Boxes, LoosePoints, Shapes, Simplexes, indicators_of, levels_of
from .._text import braced, column_names, level_text
from .conditions import Condition, Conditions

#: A box reaches a level once it is this close to it.
_HELD = 0.75
#: A shape with a center is said to be near the levels that have this share of it.
_COMMON = 0.2
_ALONE = 0.995
#: A longer set is written by what it lacks, if that is shorter.
_SHORT_SET = 3


class LevelWriter:
    """Adds what a shape says of levels and missing values to what it says of numbers."""

    def __init__(self, core: Model) -> None:
        self._names, self._levels = column_names(core), levels_of(core)
        #: For each column, the place of each of its indicators.
        self._places: dict[int, dict[Level | None, int]] = {}
        for place, indicator in enumerate(indicators_of(core)):
            self._places.setdefault(indicator.column, {})[indicator.level] = place

    def complete(self, conditions: Conditions, shapes: Shapes, index: int) -> None:
        least, most = (
            shapes._least_indicators[index].tolist(),
            shapes._most_indicators[index].tolist(),
        )
        has_edges = isinstance(shapes, Boxes | Simplexes | LoosePoints)
        taken, sure = (_HELD, _HELD) if has_edges else (_COMMON, _ALONE)
        for column, places in self._places.items():
            name = self._names[column]
            only = [level for level, place in places.items() if least[place] > sure]
            held = [level for level, place in places.items() if most[place] > taken]
            if only == [None]:
                conditions[column] = Condition(f"{name} is missing", "missing")
            elif only:
                level = level_text(only[0])
                conditions[column] = Condition(f"{name} = {level}", level, 1 / len(places))
            elif column in self._levels:
                conditions[column] = self._set(column, held, has_edges)
            elif held and (numbers := conditions.get(column)):
                text = numbers.text and f"({numbers.text} or missing)"
                conditions[column] = Condition(text, f"{numbers.extent} or missing", numbers.share)

    def _set(self, column: int, held: list[Level | None], has_edges: bool) -> Condition | None:
        name, share = self._names[column], len(held) / len(self._places[column])
        lacking = [key for key in self._places[column] if key not in held]
        known = self._levels[column]
        if "codewords" in known and not (held or has_edges):
            return Condition(f"{name} ~ {{<other>}}", "{<other>}")
        if not lacking or not (held or has_edges):
            return None
        if not has_edges:
            return Condition(f"{name} ~ {braced(held)}", braced(held), share)
        if len(held) > max(len(lacking), _SHORT_SET):
            return Condition(f"{name} not in {braced(lacking)}", f"not {braced(lacking)}", share)
        may_hold_others = known["is_closed"] or "codewords" in known or not held
        levels = braced(held, ["<other>"] if may_hold_others else [])
        return Condition(f"{name} in {levels}", levels, share)
