"""A classifier whose printed rules are the model."""

from collections.abc import Callable

from .._arguments import check_limit
from .._classifier import Classifier
from .._explaining.categories import Category
from .._explaining.rule_list import RuleList, rules_of
from .._fitted import Fitted
from .._text import Description, count, described, html_table
from .definition import estimator
from .mixins import TakesWeights


@estimator
class RuleARTMAP(Classifier, TakesWeights):
    """A short list of rules, of which the first that holds answers.

    The rules are drawn from Fuzzy ARTMAP's boxes. As printed, they are all that `predict` and
    `predict_proba` use. It is a batch method, and has no `partial_fit`.

    Parameters
    ----------
    max_rules : int from 1 to 100, default=10
        The most rules, beside the default at the end.
    max_conditions : int from 1 to 100, default=4
        The most conditions in one rule.
    max_categories : int or None, default=None
        The limit on the boxes that the rules are drawn from.
    abstain_rate : float above 0 and below 1, or None, default=0.05
        The share of ordinary rows that `predict_or_abstain` rejects, as strange to the boxes.
        None rejects the rows for which no rule holds.
    {shared}

    Attributes
    ----------
    rules_ : RuleList
        `apply` gives each row's place in it.

    Examples
    --------
    >>> from artmap_rs import RuleARTMAP
    >>> RuleARTMAP().fit([[1], [2], [3], [8], [9]], list("aaabb")).rules_
    1. x0 > 6  -> b  (2 rows)
    otherwise  -> a  (3 rows)
    """

    _layers = ()

    max_rules: int = 10
    max_conditions: int = 4

    @property
    def rules_(self) -> RuleList:
        return rules_of(self._current())

    def describe(self, top: int | None = None, conditions: int | None = None) -> Description:
        """The rules. They are always shown whole, since they mean nothing in part."""
        check_limit("top", top)
        check_limit("conditions", conditions)
        rules = self.rules_
        title = f"{self._kind}: {count(len(rules) - 1, 'rule', 'rules')} and a default"
        return described([title, str(rules)], html_table([title], (), ()) + rules._repr_html_())

    def _category_writer(self, fitted: Fitted) -> Callable[[int], Category]:
        return rules_of(fitted).__getitem__

    def _rows_to_visit(self, n_rows: int, fitted: Fitted) -> None:
        return None
