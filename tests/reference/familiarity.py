"""How familiar a row is to a model of boxes, and where it abstains."""

import numpy as np


def familiarity(model, x):
    rows = []
    for j in model.ranking(x):
        w, costs = model.categories[j].w, []
        for value, low, complement in zip(x, w[: len(x)], w[len(x) :], strict=True):
            high = 1 - complement
            costs.append(max(low - value, value - high, 0) + abs(value - (low + high) / 2) / 4)
        rows += [-np.mean(costs)] * model.counts[j].total()
    return np.mean(rows[:5])


def threshold(scores, rate):
    """One standard error below the rank at which a new score falls short with chance `rate`."""
    gaps = len(scores) + 1
    rank = rate * gaps - (rate * (1 - rate) * gaps) ** 0.5
    return np.interp(rank, range(1, gaps), sorted(scores))
