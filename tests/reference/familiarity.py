"""How familiar a row is, and where a model abstains."""

from math import dist, sqrt

import numpy as np


def familiarity(model, x):
    """For a classifier of boxes."""
    rows, ranking = [], model.ranking(x)
    for j in ranking:
        w, costs = model.categories[j].w, []
        for value, low, complement in zip(x, w[: len(x)], w[len(x) :], strict=True):
            high = 1 - complement
            costs.append(max(low - value, value - high, 0) + abs(value - (low + high) / 2) / 4)
        rows += [-np.mean(costs)] * model.counts[j].total()
    class_rows = sum(counts[model.label(ranking[0])] for counts in model.counts)
    return np.mean(rows[: min(5, class_rows)])


def novelty(categories, x):
    """NoveltyART's score, from the mean and the rows of each category."""
    distances = sorted(dist(mean, x) for mean, n in categories for _ in range(n))
    n_rows = len(distances)
    if distances[0] == 0 and n_rows >= 10:
        distances.pop(0)
    means = []
    for share in (0.002, 0.02, 0.1):
        count = min(max(share * n_rows, 3), len(distances))
        means.append(sum(d * min(max(count - i, 0), 1) for i, d in enumerate(distances)) / count)
    return -np.mean(means) / sqrt(len(x))


def threshold(scores, rate):
    """A new score falls short of it with chance `rate`. None is a row without a score."""
    known = [score for score in scores if score is not None]
    fence = 4 * np.quantile(known, 0.2) - 3 * np.median(known)
    ordinary, last_far = [], -np.inf
    for time, score in enumerate(scores):
        if score is not None and (score >= fence or time - last_far > 2):
            ordinary.append(score)
        if score is not None and score < fence:
            last_far = time
    return np.interp(rate * (len(ordinary) + 1), range(1, len(ordinary) + 1), sorted(ordinary))
