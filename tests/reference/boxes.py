"""Fuzzy ART's category, ART-EMAP's vote and the two-module regressors."""

from collections import Counter
from functools import partial

import numpy as np

from .art import Artmap, in_order


def complement_code(x):
    return [*x, *(1 - value for value in x)]


class Box:
    def __init__(self, x, alpha=1e-3, learning_rate=1.0):
        self.alpha, self.beta, self.w = alpha, learning_rate, complement_code(x)

    def meet(self, x):
        return [min(i, w) for i, w in zip(complement_code(x), self.w, strict=True)]

    def choice(self, x):
        return in_order(self.meet(x)) / (self.alpha + in_order(self.w))

    def match(self, x):
        return in_order(self.meet(x)) / len(x)

    def learn(self, x):
        old = self.w
        self.w = [
            self.beta * m + (1 - self.beta) * w for m, w in zip(self.meet(x), old, strict=True)
        ]
        return self.w != old

    def repeats(self, x):
        return max(abs(w - i) for w, i in zip(self.w, complement_code(x), strict=True)) < 1e-14

    def point(self):
        """Where the box is, if it has no extent. Slow learning can move it by a rounding."""
        corner = self.w[: len(self.w) // 2]
        return [round(value, 13) for value in corner] if self.repeats(corner) else None


def fuzzy(vigilance, alpha=1e-3, learning_rate=1.0, **options):
    return Artmap(partial(Box, alpha=alpha, learning_rate=learning_rate), vigilance, **options)


def vote(model, x, n_active, contrast, class_contrast=1):
    """Each class's share of the evidence."""
    voters = model.leaders(x, n_active)
    is_silent = voters[0][0] == 0
    totals = Counter()
    for choice, counts in voters:
        weight = 1 if is_silent else choice**contrast
        for label, count in counts.items():
            totals[label] += weight * (count / counts.total())
    enhanced = {label: total**class_contrast for label, total in totals.items()}
    return {label: total / in_order(enhanced.values()) for label, total in enhanced.items()}


class Regressor:
    """The targets' own Fuzzy ART module gives the classes, and its centres give the outputs."""

    def __init__(self, inputs, target_vigilance):
        self.inputs, self.targets = inputs, fuzzy(target_vigilance, supervised=False)

    def fit(self, X, Y):
        for x, y in zip(X, Y, strict=True):
            self.inputs.learn(x, self.targets.learn(y, 0)[0])
        return self

    def predict(self, x, n_active, contrast):
        shares = vote(self.inputs, x, n_active, contrast)
        width = len(self.targets.categories[0].w) // 2
        outputs = [0.0] * width
        for k, share in shares.items():
            w = self.targets.categories[k].w
            for i in range(width):
                outputs[i] += share * (w[i] + 1 - w[width + i]) / 2
        return outputs


def neighbours(boxes, supports):
    """The weight of each box that votes, given every box's distance from the row and its size."""
    costs = [float(np.float32(distance + size / 16 + 0.01)) for distance, size in boxes]
    weights = {j: (min(costs) / costs[j]) ** 6 for j in np.argsort(costs, kind="stable")[:8]}
    rows = {j: max(supports[j], 1) for j, cost in enumerate(costs) if cost == min(costs)}
    return weights | {j: len(rows) * count / sum(rows.values()) for j, count in rows.items()}
