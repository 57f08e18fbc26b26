"""Limits on the number and the age of the categories, and bounds that widen."""

import math
from collections import Counter
from statistics import mean

from .art import Artmap


class Limited(Artmap):
    """Gives up a category for each new one beyond `limit`."""

    def __init__(self, limit, averages_rows, *arguments, **options):
        super().__init__(*arguments, **options)
        self.limit, self.averages_rows = limit, averages_rows
        self.hits, self.born, self.rows = {}, {}, 0

    def spare(self, y):
        sizes = Counter(self.label(j) for j in range(self.limit))
        spares = [j for j in range(self.limit) if sizes[self.label(j)] > 1]
        sizes[y] += 1
        supports = [counts.total() for counts in self.counts]
        refuted = [j for j in spares if not self.hits[j] and supports[j] > mean(supports)]
        if refuted and self.averages_rows:
            return max(refuted, key=lambda j: supports[j])

        def standing(j):
            return -sizes[self.label(j)], self.hits[j] / (self.rows - self.born[j] + self.limit)

        return min(spares, key=standing, default=None)

    def learn(self, x, y):
        if self.categories and self.label(first := self.ranking(x)[0]) != y:
            self.hits[first] = max(self.hits[first] - 1, 0)
        j, slot = self.resonating(x, y), len(self.categories)
        if j is None and slot == self.limit and (slot := self.spare(y)) is None:
            slot = next(k for k in range(self.limit) if self.label(k) == y)
            j = slot if self.averages_rows else None
        if j is None:
            j = slot
            self.categories[j : j + 1], self.counts[j : j + 1] = [self.found(x)], [Counter()]
            self.hits[j], self.born[j] = 0, self.rows
        else:
            self.categories[j].learn(x)
        self.counts[j][y] += 1
        self.hits[j] += 1
        self.rows += 1
        return j, True


class WideningBoxes:
    """A model of boxes on raw rows, whose range grows by at least a sixteenth at a time."""

    def __init__(self, model):
        self.model, self.low, self.high = model, None, None

    def scaled(self, row):
        sides = zip(row, self.low, self.high, strict=True)
        return [(value - low) / (high - low) if high > low else 0.0 for value, low, high in sides]

    def corners(self, box):
        sides = list(zip(self.low, self.high, strict=True))
        lower = [low + box.w[i] * (high - low) for i, (low, high) in enumerate(sides)]
        upper = [high - box.w[len(sides) + i] * (high - low) for i, (low, high) in enumerate(sides)]
        return lower, upper

    def learn(self, row, y):
        self.low, self.high = self.low or list(row), self.high or list(row)
        corners = [self.corners(box) for box in self.model.categories]
        for i, value in enumerate(row):
            step = (self.high[i] - self.low[i]) / 16
            if value < self.low[i]:
                self.low[i] = min(value, self.low[i] - step)
            elif value > self.high[i]:
                self.high[i] = max(value, self.high[i] + step)
        for box, (lower, upper) in zip(self.model.categories, corners, strict=True):
            box.w = self.scaled(lower) + [1 - value for value in self.scaled(upper)]
        self.model.learn(self.scaled(row), y)


class Forgetful(Artmap):
    """Drops a category that was idle for `horizon` rows, and the stalest beyond `limit`."""

    def __init__(self, horizon, limit, *arguments, **options):
        super().__init__(*arguments, **options)
        self.horizon, self.limit, self.idle = horizon or math.inf, limit or math.inf, []

    def learn(self, x, y):
        j, _ = super().learn(x, y)
        self.idle = [rows + 1 for rows in self.idle]
        self.idle[j : j + 1] = [0]
        while max(self.idle) >= self.horizon or len(self.idle) > self.limit:
            stalest = self.idle.index(max(self.idle))
            for items in (self.categories, self.counts, self.idle):
                items[stalest] = items[-1]
                items.pop()
        return j, True
