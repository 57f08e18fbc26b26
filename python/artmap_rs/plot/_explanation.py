"""The features that speak for and against one answer."""

from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from .._arguments import check_limit
from .._explaining.attribution import Attribution
from .._explaining.explanation import Explanation
from .._explaining.rows import feature_text
from .._explaining.strangeness import Strangeness
from .._text import clipped, outcome_text, value_text
from ._canvas import axes_or_new
from ._colours import COLOURS
from ._waterfall import draw_waterfall


def plot_explanation(
    explanation: Explanation | Attribution | Strangeness,
    ax: Axes | None = None,
    *,
    top: int | None = 10,
) -> Axes:
    """Draw the `top` largest contributions, or all for `None`, as bars.

    An `Attribution` is drawn as a waterfall.
    """
    check_limit("top", top)
    if isinstance(explanation, Attribution):
        ax = axes_or_new(ax)
        draw_waterfall(explanation, ax, top)
        return ax
    if isinstance(explanation, Strangeness):
        return _draw_strangeness(explanation, axes_or_new(ax), top)
    if not isinstance(explanation, Explanation):
        raise TypeError(f"explanation must be one Explanation, got {type(explanation).__name__}")
    if explanation.runner_up is None:
        raise ValueError("this explanation has no runner-up to compare with; print it instead")
    parts = {feature: part for feature, part in explanation.contributions.items() if part}
    shown = sorted(
        sorted(parts, key=lambda feature: -abs(parts[feature]))[:top], key=parts.__getitem__
    )
    ax, colours = axes_or_new(ax), [COLOURS[0], COLOURS[5]]
    if not shown:
        note = "No feature tells the two categories apart for this row.\nSize or support decides."
        ax.text(0.5, 0.5, note, ha="center", va="center", transform=ax.transAxes)
        ax.set_axis_off()
        return ax
    sizes = [parts[feature] for feature in shown]
    ax.barh(range(len(shown)), sizes, height=0.7, color=[colours[size < 0] for size in sizes])
    names = (
        f"{feature_text(feature)} = {value_text(explanation.values[feature])}" for feature in shown
    )
    ax.set_yticks(range(len(shown)), [clipped(name, 45) for name in names], parse_math=False)
    ax.axvline(0, color="0.3", linewidth=0.8)
    ax.set(
        xlabel="distance to the runner-up, less that to the deciding category",
        ylim=(-0.7, max(len(shown), 3) - 0.3),
    )
    ax.locator_params(axis="x", nbins=5)
    answer, rival = (
        clipped(outcome_text(it), 30)
        for it in (explanation.prediction, explanation.runner_up.outcome)
    )
    title = f"Why {answer}, and not {rival}"
    ax.set_title(title, loc="left", fontsize="medium", parse_math=False)
    keys = [Patch(color=colour) for colour in colours]
    legend = ax.legend(
        keys,
        [f"for {answer}", f"for {rival}"],
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        frameon=False,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return ax


def _draw_strangeness(strangeness: Strangeness, ax: Axes, top: int | None) -> Axes:
    shares = strangeness.contributions
    shown = sorted(shares, key=lambda feature: -shares[feature])[:top][::-1]
    ax.barh(range(len(shown)), [shares[it] for it in shown], height=0.7, color=COLOURS[5])
    names = (f"{feature_text(it)} = {value_text(strangeness.values[it])}" for it in shown)
    ax.set_yticks(range(len(shown)), [clipped(name, 45) for name in names], parse_math=False)
    ax.set(xlabel="share of the strangeness", ylim=(-0.7, max(len(shown), 3) - 0.3))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set_title(strangeness._verdict(), loc="left", fontsize="medium")
    return ax
