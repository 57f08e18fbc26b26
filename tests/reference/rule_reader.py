"""Applies a printed list of rules to rows, as a person would."""

import ast
import re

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


def holds(condition, row):
    if condition.endswith(" or missing)"):
        inner = condition[1 : -len(" or missing)")]
        return is_missing(row[inner.split()[0]]) or holds(inner, row)
    name, sign, operand = re.fullmatch(
        r"(\S+) (<=|>|=|!=|in|not in|is not|is) (.*)", condition
    ).groups()
    value = None if is_missing(row[name]) else row[name]
    if sign in ("is", "is not"):
        return (value is None) == (sign == "is")
    if sign in ("<=", ">"):
        return value is not None and (value <= float(operand)) == (sign == "<=")
    listed = (
        [level(text) for text in split(operand[1:-1], ", ")] if "in" in sign else [level(operand)]
    )
    return (value in listed) == (sign in ("=", "in"))


def answer(printed, row):
    """The class, the rows and the purity of the first rule that holds."""
    for line in printed.splitlines():
        rule, label, rows, purity = re.fullmatch(
            r"(?:\d+\. (.*?)|otherwise) +-> (\S+) +\(([\d,]+) rows?(?:, (\S+)% pure)?\)", line
        ).groups()
        if rule is None or all(holds(condition, row) for condition in split(rule, " and ")):
            return label, int(rows.replace(",", "")), float(purity or 100) / 100
    raise AssertionError("the list has no default")
