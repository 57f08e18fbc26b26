"""A list of rules as one expression of SQL.

Databases differ in their functions for dates. So times are compared as their text in ISO 8601,
which a column of either type can be cast to.
"""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

from .rule_conditions import RuleCondition

#: The days of the year before each month, in three digits each.
_DAYS_BEFORE = "000031059090120151181212243273304334"
#: Single precision holds every whole number up to this.
_WHOLE = 2**24


def case_expression(rules: Sequence[tuple[Sequence[RuleCondition], Any]]) -> str:
    """`rules` has the conditions and the answer of each. The last has no conditions."""
    *tested, (_, default) = rules
    whens = [(" AND ".join(map(_predicate, own)), answer) for own, answer in tested]
    lines = [
        f"  WHEN {test} THEN {_literal(answer)}" for test, answer in whens or [("1 = 1", default)]
    ]
    return "\n".join(["CASE", *lines, f"  ELSE {_literal(default)}", "END"])


def _quoted(text: str, mark: str) -> str:
    if "\0" in text:
        raise ValueError(f"SQL cannot hold the NUL character in {text!r}")
    return mark + text.replace(mark, 2 * mark) + mark


def _literal(value: Any) -> str:
    if isinstance(value, str):
        return _quoted(value, "'")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) or (value.is_integer() and abs(value) < _WHOLE):
        return str(int(value))
    # With an exponent it is a double. A decimal would be rounded to the column's own precision.
    return repr(value).upper() + "E0" * ("e" not in repr(value))


def _predicate(condition: RuleCondition) -> str:
    name = condition.column if isinstance(condition.column, str) else f"x{condition.column}"
    column, test = _quoted(name, '"'), condition.test
    if condition.part or isinstance(condition.value, date | time):
        operand, comparison = _of_time(column, condition)
    elif test in ("<=", ">"):
        value = condition.value
        is_duration = isinstance(value, timedelta)
        bound = f"INTERVAL '{value.total_seconds():.6f}' SECOND" if is_duration else _literal(value)
        operand, comparison = column, f"{column} {test} {bound}"
    else:
        operand, literals = _of_levels(column, condition)
        comparison = f"{operand} {test.upper()} ({', '.join(literals)})"
    if test in ("is missing", "is not missing"):
        return f"{operand} {test.upper().replace('MISSING', 'NULL')}"
    return f"({comparison} OR {operand} IS NULL)" if condition.takes_missing else comparison


def _of_levels(column: str, condition: RuleCondition) -> tuple[str, list[str]]:
    """What to compare, and with which values. As for the model, blank text is missing."""
    levels, known = condition.value or (), condition._known
    texts = [level for level in known if isinstance(level, str)]
    if not texts:
        # pandas stores a categorical of floats as text.
        are_codes = known and all(type(it) is not bool and abs(float(it)) < 2**53 for it in known)
        operand = f"CAST({column} AS DOUBLE PRECISION)" if are_codes else column
        return operand, [*map(_literal, levels)]
    text = column if len(texts) == len(known) else f"CAST({column} AS VARCHAR(4000))"
    literals = [_literal(str(level)) for level in levels]
    if len({level.strip().lower() for level in texts}) < len(texts):
        # Spelling is all that tells two of the levels apart.
        return f"CASE WHEN TRIM({text}) <> '' THEN {text} END", literals
    # Databases differ in the case of other letters, so those are left to the database.
    folded = [
        _literal(level.strip(" ").lower()) if level.isascii() else f"LOWER(TRIM({literal}))"
        for level, literal in zip(map(str, levels), literals, strict=True)
    ]
    return f"NULLIF(LOWER(TRIM({text})), '')", folded


def _of_time(column: str, condition: RuleCondition) -> tuple[str, str]:
    """The time as text, and its comparison."""
    text = f"NULLIF(TRIM(CAST({column} AS VARCHAR(40))), '')"
    test, value = condition.test, condition.value
    if value is None:
        return text, ""
    if condition.part == "hour":
        return text, f"SUBSTR({text}, 12, 2) {test} '{value:02}'"
    if condition.part:
        return text, f"{_day(text, condition.part)} {test} {value}"
    # Text may end in any number of zeros, so it is compared with the microsecond after the bound.
    is_clock = isinstance(value, time)
    after = (datetime.combine(date.min, value) if is_clock else value) + timedelta(microseconds=1)
    written = str(after.time() if is_clock else after)
    return text, f"REPLACE({text}, 'T', ' ') {'<' if test == '<=' else '>='} '{written}'"


def _day(text: str, part: str) -> str:
    """The day of the year, or of the week."""
    year, month, day = (
        f"CAST(SUBSTR({text}, {start}, {length}) AS INTEGER)"
        for start, length in ((1, 4), (6, 2), (9, 2))
    )
    is_leap = f"{year} % 4 = 0 AND ({year} % 100 <> 0 OR {year} % 400 = 0)"
    day_of_year = (
        f"CAST(SUBSTR('{_DAYS_BEFORE}', 3 * {month} - 2, 3) AS INTEGER) + {day}"
        f" + CASE WHEN {month} > 2 AND {is_leap} THEN 1 ELSE 0 END"
    )
    if part == "day_of_year":
        return day_of_year
    # Gauss's rule for the weekday of the first of January.
    shifts = (f"{days} * (({year} - 1) % {years})" for days, years in ((5, 4), (4, 100), (6, 400)))
    return f"({' + '.join(shifts)} + {day_of_year} + 6) % 7"
