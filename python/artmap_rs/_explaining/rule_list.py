"""A list of rules as text, from which anyone can work out the model's answers."""

import json
from typing import Any

from .._core import OTHER_LEVELS_BIT
from .._fitted import Fitted
from .._input.table import Level
from .._shapes import levels_of
from .._text import aligned, braced, column_names, html_table, level_text, outcome_text
from .categories import COLUMNS, Category
from .formats import Format, formats_of


class Rule(Category):
    """One rule: its `conditions`, its `outcome`, and the `support` and `purity` of its rows."""

    @property
    def _title(self) -> str:
        return f"rule {self.index + 1}" if self.conditions else "otherwise"

    def _weightiest(self, most: int | None) -> str:
        return " and ".join(self.conditions)

    def _parts(self) -> list[str]:
        start = f"{self.index + 1}. {self.rule}" if self.conditions else "otherwise"
        return [start, f"-> {outcome_text(self.outcome)}", f"({self._support_text})"]

    def __str__(self) -> str:
        return " ".join(self._parts())


class RuleList(tuple[Rule, ...]):
    """Rules in order, of which the first that holds answers. The last is the default."""

    def __repr__(self) -> str:
        return "\n".join(aligned([rule._parts() for rule in self]))

    def _repr_html_(self) -> str:
        return html_table((), COLUMNS, [rule._cells(None) for rule in self])


def rules_of(fitted: Fitted) -> RuleList:
    names, levels = column_names(fitted.core), levels_of(fitted.core)
    formats = formats_of(fitted.core)
    classes, rules = fitted.known_classes, []
    for index, rule in enumerate(json.loads(fitted.core.rules)):
        texts, extents = [], dict[int, str]()
        for condition in rule["conditions"]:
            column, takes_gaps = condition["column"], condition["takes_gaps"]
            ((test, operand),) = condition["test"].items()
            if test == "among":
                extent = _among(operand, takes_gaps, levels[column]["labels"])
            elif test == "any":
                extent = "is not missing" if operand else "is missing"
            else:
                extent = _threshold(test == "above", operand, formats.get(column))
            text = f"{names[column]} {extent}"
            if takes_gaps and test in ("at_most", "above"):
                text, extent = f"({text} or missing)", f"{extent} or missing"
            texts.append(text)
            extents[column] = f"{extents[column]} and {extent}" if column in extents else extent
        outcome = classes.values[classes.codes[rule["outcome"]]]
        counts = rule["support"], rule["purity"]
        rules.append(Rule(index, "rules", outcome, *counts, tuple(texts), (), extents))
    return RuleList(rules)


def _threshold(is_above: bool, bound: float, format: Format | None) -> str:
    if format and format.kind == "boolean":
        return f"= {is_above}"
    text = format.text(bound) if format else repr(float(bound)).removesuffix(".0")
    return f"{'>' if is_above else '<='} {text}"


def _among(bits: int, takes_gaps: bool, known: list[Any]) -> str:
    """A level that the model does not know passes only a test that is written with a negation."""
    is_negated = bool(bits >> OTHER_LEVELS_BIT & 1)
    passes = [*((level, bool(bits >> k & 1)) for k, level in enumerate(known)), (None, takes_gaps)]
    listed: list[Level | None] = [level for level, passing in passes if passing != is_negated]
    if listed == [None]:
        return "is not missing" if is_negated else "is missing"
    if len(listed) == 1:
        return f"{'!=' if is_negated else '='} {level_text(listed[0])}"
    return f"{'not in' if is_negated else 'in'} {braced(listed)}"
