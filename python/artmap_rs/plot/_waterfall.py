"""The steps from a typical row's answer to that of one row."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from .._explaining.attribution import Attribution
from .._explaining.rows import feature_text
from .._text import clipped, outcome_text, value_text
from ._colours import COLOURS


def draw_waterfall(attribution: Attribution, ax: Axes, top: int | None) -> None:
    """The `top` largest contributions have a bar each, and the others share one."""
    if np.ndim(attribution.base):
        raise ValueError("a waterfall shows one output; fit on a 1-D y, or print the explanation")
    amounts = {feature: amount for feature, amount in attribution.contributions.items() if amount}
    features = sorted(amounts, key=lambda feature: -abs(amounts[feature]))
    shown = features[:top]
    names = [f"{feature_text(it)} = {value_text(attribution.values[it])}" for it in shown]
    steps = [amounts[feature] for feature in shown]
    if others := features[len(shown) :]:
        names.append(f"{len(others)} more")
        steps.append(sum(amounts[feature] for feature in others))
    edges = np.cumsum([attribution.base, *steps])

    places = np.arange(1, len(steps) + 1)
    colours = [COLOURS[5] if step < 0 else COLOURS[0] for step in steps]
    ax.barh(places, steps, height=0.7, left=edges[:-1], color=colours)
    ax.vlines(edges, np.arange(len(edges)), np.arange(len(edges)) + 1, color="0.3", linewidth=0.8)
    ax.plot(edges[[0, -1]], [0, len(edges)], "o", color="0.2")
    labels = ["a typical row", *(clipped(name, 45) for name in names), "this row"]
    ax.set_yticks(range(len(labels)), labels, parse_math=False)
    ax.set_ylim(len(edges) + 0.6, -0.6)
    ax.use_sticky_edges = False
    ax.locator_params(axis="x", nbins=5)
    answer = clipped(outcome_text(attribution.prediction), 30)
    ax.set_title(f"Why {answer}", loc="left", fontsize="medium", parse_math=False)
    if attribution.probability is None:
        ax.set_xlabel("prediction")
    else:
        ax.set_xlabel(f"probability of {answer}", parse_math=False)
        ax.xaxis.set_major_formatter(PercentFormatter(1))
