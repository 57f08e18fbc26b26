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


def graded(rivals, n_classes):
    """Probabilities from the (cost, class counts) of the best categories, the winner first."""
    costs = [max(cost, 0) + 0.01 for cost, _ in rivals]
    weights = [(costs[0] / cost) ** 8 for cost in costs]
    evidence = []
    for label in range(n_classes):
        claims = [weights[-1] / (16 * n_classes)]
        for weight, (_, counts) in zip(weights, rivals, strict=True):
            claims.append(weight * counts[label] / max(counts.values()))
        evidence.append(max(claims))
    return [value / sum(evidence) for value in evidence]


class Artmap:
    """`found(x)` makes a category, which has `choice`, `match`, `learn`, `repeats` and `point`."""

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

    def identical(self, j):
        """Categories at one point answer together."""
        point = self.categories[j].point()
        others = enumerate(self.categories)
        return [k for k, other in others if k == j or (point and other.point() == point)]

    def pooled(self, j):
        """The rows of each class at j and at its like. Without any, their labels count once."""
        counts = Counter()
        for k in self.identical(j):
            counts.update(self.counts[k])
        return counts if counts.total() else Counter(map(self.label, self.identical(j)))

    def answer(self, j):
        counts = self.pooled(j)
        return max(map(self.label, self.identical(j)), key=counts.get)

    def leaders(self, x, count):
        """The choice and the class counts of the best categories."""
        ranking = self.ranking(x)[:count]
        distinct = [j for j in ranking if j == self.identical(j)[0]]
        return [(self.categories[j].choice(x), self.pooled(j)) for j in distinct]

    def apply(self, x):
        j = self.ranking(x)[0]
        return max(self.identical(j), key=lambda k: self.counts[k][self.answer(j)])

    def predict(self, x):
        return self.answer(self.ranking(x)[0])

    def predict_proba(self, x, n_classes):
        return graded([(1 - choice, counts) for choice, counts in self.leaders(x, 8)], n_classes)

    def predict_or_abstain(self, x):
        for j in self.ranking(x):
            if self.categories[j].match(x) >= self.baseline(x):
                return self.answer(j)
        return None
