"""The ARTMAP search, for any kind of category."""

from collections import Counter


def in_order(values):
    """A sum from left to right. From Python 3.12 on, `sum` compensates for rounding."""
    total = 0.0
    for value in values:
        total += value
    return total


def commonest(counts):
    return min(counts, key=lambda label: (-counts[label], label))


class Artmap:
    """`found(x)` makes a category, which has `choice`, `match`, `learn` and `repeats`."""

    def __init__(self, found, vigilance, match_tracking="MT+", epsilon=1e-10, supervised=True):
        self.found, self.vigilance, self.supervised = found, vigilance, supervised
        self.step = {"MT+": epsilon, "MT-": -epsilon, "off": None}[match_tracking]
        self.categories, self.counts = [], []

    def label(self, j):
        return commonest(self.counts[j])

    def ranking(self, x):
        return sorted(range(len(self.categories)), key=lambda j: -self.categories[j].choice(x))

    def baseline(self, x):
        """No more is asked of a match than a row's own new category could give."""
        return min(self.vigilance, self.found(x).match(x))

    def resonating(self, x, y):
        vigilance = self.baseline(x)
        for j in self.ranking(x):
            match = self.categories[j].match(x)
            if match >= vigilance:
                if not self.supervised or self.label(j) == y:
                    return j
                if self.step is not None:
                    vigilance = match + self.step
        for j, category in enumerate(self.categories):
            if self.label(j) == y and category.repeats(x):
                return j
        return None

    def learn(self, x, y):
        """Returns the category that took the row, and whether anything changed."""
        j = self.resonating(x, y)
        if j is None:
            self.categories.append(self.found(x))
            self.counts.append(Counter([y]))
            return len(self.categories) - 1, True
        self.counts[j][y] += 1
        return j, self.categories[j].learn(x)

    def fit(self, X, y, max_iter=1):
        self.epochs = 0
        changed = True
        while changed and self.epochs < max_iter:
            self.counts = [Counter({self.label(j): 0}) for j in range(len(self.counts))]
            changes = [self.learn(x, label)[1] for x, label in zip(X, y, strict=True)]
            changed = any(changes)
            self.epochs += 1
        return self

    def apply(self, x):
        return self.ranking(x)[0]

    def predict(self, x):
        return self.label(self.apply(x))

    def predict_or_abstain(self, x):
        for j in self.ranking(x):
            if self.categories[j].match(x) >= self.baseline(x):
                return self.label(j)
        return None
