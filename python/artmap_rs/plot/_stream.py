"""How a model fares along a stream."""

from copy import deepcopy
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.utils import _safe_indexing

from .._arguments import is_integer
from .._estimators.drift import DriftARTMAP
from .._input.labels import as_labels
from ._canvas import axes_or_new

#: How often the trust is read.
_READINGS = 200


def plot_stream(
    model: Any, X: ArrayLike, y: ArrayLike, ax: Axes | None = None, *, window: int = 200
) -> Axes:
    """Have a copy of a classifier predict and then learn each row, and draw its accuracy.

    The accuracy is over the last `window` rows. Behind it, for a `DriftARTMAP`, is the share of
    trust in each horizon.
    """
    if not (hasattr(model, "test_then_train") and is_classifier(model)):
        raise TypeError(f"model must be a classifier that has test_then_train, got {model!r}")
    if not (is_integer(window) and window > 0):
        raise ValueError(f"window must be an integer of at least 1, got {window!r}")
    model, labels = deepcopy(model), as_labels(y)
    if not 0 < len(labels) == np.shape(X)[0]:
        raise ValueError(f"X has {np.shape(X)[0]} rows, and y has {len(labels)}")
    batches = np.array_split(np.arange(len(labels)), min(_READINGS, len(labels)))
    hits, trust = [], []
    for rows in batches:
        answers = model.test_then_train(_safe_indexing(X, rows), labels[rows])
        hits += (answers == labels[rows]).filled(False).tolist()
        trust += [model.horizon_weights_] if isinstance(model, DriftARTMAP) else []
    ax, ends = axes_or_new(ax), np.arange(1, len(labels) + 1)
    if trust:
        names = [
            "trust in all rows" if rows is None else f"trust in {rows:,} rows"
            for rows in model.horizons
        ]
        colours = colormaps["RdYlBu"](np.linspace(0.1, 0.9, len(names)))
        times = [rows[-1] + 1 for rows in batches]
        ax.stackplot(times, np.transpose(trust), labels=names, colors=colours, alpha=0.75)
    totals, starts = np.r_[0, np.cumsum(hits)], np.maximum(ends - window, 0)
    accuracy = (totals[ends] - totals[starts]) / (ends - starts)
    ax.plot(ends, accuracy, color="black", label=f"accuracy of the\nlast {window:,} rows")
    ax.set(xlabel="rows", xlim=(0, len(labels)), ylim=(0, 1.005))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set_title(f"{model._kind}: {np.mean(hits):.1%} right", loc="left", fontsize="medium")
    ax.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, reverse=True)
    return ax
