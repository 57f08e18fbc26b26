"""Applies a printed list of rules to rows, as a person would."""

import ast
import re
from datetime import datetime, time, timedelta

from .encoder import is_missing

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""


def split(text, separator):
    """Splits, but not inside quotes."""
    parts = [""]
    for piece in re.findall(f"{QUOTED}|{separator}|.", text):
        parts += [""] if piece == separator else []
        parts[-1] += "" if piece == separator else piece
    return parts


def level(text):
    return (
        ast.literal_eval(text)
        if re.fullmatch(QUOTED, text)
        else None
        if text == "<missing>"
        else text
    )


WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
PARTS = {
    "hour": lambda at: at.hour,
    "weekday": lambda at: WEEKDAYS[at.weekday()],
    "day_of_year": lambda at: at.timetuple().tm_yday,
}
UNITS = {"d": "days", "h": "hours", "min": "minutes", "s": "seconds"}


def value_of(name, row):
    if part := re.fullmatch(r"(hour|weekday|day_of_year)\((.*)\)", name):
        at = value_of(part[2], row)
        return None if at is None else PARTS[part[1]](at)
    return None if is_missing(row[name]) else row[name]


def is_at_most(value, text, order):
    if isinstance(value, str):
        return order.index(value) <= order.index(level(text))
    if isinstance(value, datetime | time):
        return value <= (time if isinstance(value, time) else datetime).fromisoformat(text)
    if isinstance(value, timedelta):
        counts = {UNITS[unit]: float(count) for count, unit in re.findall(r"([\d.]+)(\w+)", text)}
        return value <= timedelta(**counts)
    return value <= float(text)


def holds(condition, row, orders):
    """`orders` has the levels of each ordered column."""
    if condition.endswith(" or missing)"):
        inner = condition[1 : -len(" or missing)")]
        return value_of(inner.split()[0], row) is None or holds(inner, row, orders)
    name, sign, operand = re.fullmatch(
        r"(\S+) (<=|>|=|!=|in|not in|is not|is) (.*)", condition
    ).groups()
    value = value_of(name, row)
    if sign in ("is", "is not"):
        return (value is None) == (sign == "is")
    if sign in ("<=", ">"):
        order = orders.get(name, WEEKDAYS)
        return value is not None and is_at_most(value, operand, order) == (sign == "<=")
    value = str(value) if isinstance(value, bool) else value
    listed = (
        [level(text) for text in split(operand[1:-1], ", ")] if "in" in sign else [level(operand)]
    )
    return (value in listed) == (sign in ("=", "in"))


def answer(printed, row, orders=None):
    """The class, the rows and the purity of the first rule that holds."""
    for line in printed.splitlines():
        rule, label, rows, purity = re.fullmatch(
            r"(?:\d+\. (.*?)|otherwise) +-> (\S+) +\(([\d,]+) rows?(?:, (\S+)% pure)?\)", line
        ).groups()
        if rule is None or all(
            holds(condition, row, orders or {}) for condition in split(rule, " and ")
        ):
            return label, int(rows.replace(",", "")), float(purity or 100) / 100
    raise AssertionError("the list has no default")
