"""A list of rules as text, from which anyone can work out the model's answers."""

import json
from typing import Any

from .._fitted import Fitted
from .._text import aligned, html_table, outcome_text
from .categories import COLUMNS, Category
from .rule_conditions import ConditionWriter, RuleCondition
from .sql import case_expression

_FIELDS = ("column", "part", "test", "value", "takes_missing")


class Rule(Category):
    """One rule: its `conditions`, its `outcome`, and the `support` and `purity` of its rows."""

    conditions: tuple[RuleCondition, ...]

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

    def to_sql(self) -> str:
        """A `CASE` expression that gives `predict` for a table with the features as its columns.

        Features without names are `x0`, `x1` and so on. A missing value must be `NULL`.
        """
        return case_expression([(rule.conditions, rule.outcome) for rule in self])

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each condition, and one for the default."""
        import pandas as pd

        rows = [
            (
                rule.index,
                *(getattr(it, name, None) for name in _FIELDS),
                rule.outcome,
                rule.support,
                rule.purity,
            )
            for rule in self
            for it in rule.conditions or [None]
        ]
        return pd.DataFrame(rows, columns=["rule", *_FIELDS, "outcome", "support", "purity"])

    def __repr__(self) -> str:
        return "\n".join(aligned([rule._parts() for rule in self]))

    def _repr_html_(self) -> str:
        return html_table((), COLUMNS, [rule._cells(None) for rule in self])


def rules_of(fitted: Fitted) -> RuleList:
    writer, classes, rules = ConditionWriter(fitted.core), fitted.known_classes, []
    for index, rule in enumerate(json.loads(fitted.core.rules)):
        conditions, extents = tuple(map(writer.write, rule["conditions"])), dict[int, str]()
        for given, condition in zip(rule["conditions"], conditions, strict=True):
            column, extent = given["column"], condition._extent
            extents[column] = f"{extents[column]} and {extent}" if column in extents else extent
        outcome = classes.values[classes.codes[rule["outcome"]]]
        counts = rule["support"], rule["purity"]
        rules.append(Rule(index, "rules", outcome, *counts, conditions, (), extents, {}, ()))
    return RuleList(rules)
