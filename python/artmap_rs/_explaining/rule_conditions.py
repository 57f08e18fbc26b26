"""One condition of a rule, as text and as data."""

from datetime import datetime, timedelta
from typing import Any, Literal

from .._core import OTHER_LEVELS_BIT, Model
from .._input.table import Level
from .._shapes import column_keys, levels_of
from .._text import braced, column_names, level_text
from .formats import Format, formats_of

Test = Literal["<=", ">", "in", "not in", "is missing", "is not missing"]

#: In the order in which they follow the features.
_PARTS = ("hour", "weekday", "day_of_year")
_EPOCH = datetime(1970, 1, 1)


class RuleCondition(str):
    """A condition's text, with its meaning as attributes.

    Attributes
    ----------
    column : str or int
        The feature's name or, without names, its place.
    part : {"hour", "weekday", "day_of_year"} or None
        The part of a timestamp that it tests. The weekday counts from 0 for Monday.
    test : {"<=", ">", "in", "not in", "is missing", "is not missing"}
    value : number, datetime, time, timedelta, tuple or None
        What the test compares with. Booleans and ordered levels are tested by "in".
    takes_missing : bool
        Whether a missing value passes.
    """

    column: str | int
    part: str | None
    test: Test
    value: Any
    takes_missing: bool
    #: The text without the name.
    _extent: str
    #: All the levels that the model knows in the column.
    _known: tuple[Level, ...]


class ConditionWriter:
    """Writes the conditions of one model, as the core gives them."""

    def __init__(self, core: Model) -> None:
        self._names, self._keys = column_names(core), column_keys(core)
        self._levels, self._formats = levels_of(core), formats_of(core)
        self._features, self._n_features = core.column_features, core.n_features

    def write(self, given: dict[str, Any]) -> RuleCondition:
        column, takes_missing = given["column"], given["takes_gaps"]
        ((kind, operand),) = given["test"].items()
        format, name = self._formats.get(column), self._names[column]
        part = _PARTS[(column - self._n_features) % len(_PARTS)]
        is_part, known = column >= self._n_features, format.levels if format else []
        test: Test
        value: Any = None
        if kind == "among":
            known = self._levels[column]["labels"]
            test, value, extent = _among(operand, takes_missing, known)
        elif kind == "any":
            test = extent = "is not missing" if operand else "is missing"
        else:
            test, extent = (">" if kind == "above" else "<="), _threshold(kind, operand, format)
            value = int(operand // 1) if is_part else _typed(operand, format)
            if format and format.is_discrete and not is_part:
                levels = format.levels or [False, True]
                passing = (it for at, it in enumerate(levels) if (at > operand) == (test == ">"))
                test, value = "in", tuple(passing)
        text = f"{name} {extent}"
        if takes_missing and kind in ("at_most", "above"):
            text, extent = f"({text} or missing)", f"{extent} or missing"
        condition = RuleCondition(text)
        condition.column = self._keys[self._features[column]]
        condition.part = part if is_part else None
        condition.test, condition.value, condition.takes_missing = test, value, takes_missing
        condition._extent, condition._known = extent, tuple(known)
        return condition


def _typed(bound: float, format: Format | None) -> Any:
    kind = format.kind if format else None
    if kind not in ("timestamp", "time_of_day", "duration"):
        return float(bound)
    # Values are whole microseconds, so the last one that passes stands for the bound.
    length = timedelta(seconds=bound)
    length -= timedelta(microseconds=length.total_seconds() > bound)
    if kind == "duration":
        return length
    return _EPOCH + length if kind == "timestamp" else (_EPOCH + length).time()


def _threshold(kind: str, bound: float, format: Format | None) -> str:
    if format and format.kind == "boolean":
        return f"= {kind == 'above'}"
    text = format.text(bound) if format else repr(float(bound)).removesuffix(".0")
    return f"{'>' if kind == 'above' else '<='} {text}"


def _among(bits: int, takes_missing: bool, known: list[Level]) -> tuple[Test, Any, str]:
    """A level that the model does not know passes only a test that is written with a negation."""
    is_negated = bool(bits >> OTHER_LEVELS_BIT & 1)
    levels = tuple(it for k, it in enumerate(known) if bool(bits >> k & 1) != is_negated)
    test: Test = "not in" if is_negated else "in"
    listed: list[Level | None] = [*levels, *[None] * (takes_missing != is_negated)]
    if not levels:
        test = "is not missing" if is_negated else "is missing"
        return test, None, test
    if len(listed) == 1:
        return test, levels, f"{'!=' if is_negated else '='} {level_text(listed[0])}"
    return test, levels, f"{test} {braced(listed)}"
