"""Boosted ARTMAP's training, epoch by epoch."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from .._estimators.boosted import BoostedARTMAP
from ._canvas import axes_or_new, final_step
from ._colours import COLOURS


def plot_boosting_path(model: Any, ax: Axes | None = None) -> Axes:
    """Draw the training error and the number of categories after each epoch."""
    model = final_step(model, None)[0]
    if not isinstance(model, BoostedARTMAP):
        raise ValueError(f"only a BoostedARTMAP has a boosting path, got {type(model).__name__}")
    history = model.history_
    epochs = np.arange(1, len(history.training_error) + 1)
    ax = axes_or_new(ax)
    sizes = ax.twinx()
    lines = [
        *ax.plot(
            epochs, history.training_error, "o-", ms=3, color=COLOURS[0], label="training error"
        ),
        ax.axhline(model.desired_error_, ls=":", color=COLOURS[0], label="desired error"),
        *sizes.plot(
            epochs, history.n_categories, "s--", ms=3, color=COLOURS[5], label="categories"
        ),
    ]
    ax.set(xlabel="epoch", ylim=(0, None))
    ax.set_ylabel("training error", color=COLOURS[0])
    sizes.set_ylabel("categories", color=COLOURS[5])
    sizes.set_ylim(0, None)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    sizes.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(handles=lines, loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False)
    return ax
