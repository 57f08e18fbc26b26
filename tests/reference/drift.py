"""DriftARTMAP on rows in the unit cube, with no weights but each voter's own draws."""

import math
from functools import partial

import numpy as np

from .boxes import neighbours
from .encoder import splitmix
from .streams import Forgetful


class WeightedBox:
    def __init__(self, x, weights):
        self.lower, self.upper, self.weights = list(x), list(x), weights

    def size(self, x=None):
        """The weighted mean side, after growing to hold x."""
        sides = zip(self.weights, self.lower, self.upper, x or self.lower, strict=True)
        return sum(w * (max(high, v) - min(low, v)) for w, low, high, v in sides) / sum(
            self.weights
        )

    def match(self, x):
        return 1 - self.size(x)

    def choice(self, x):
        return self.match(x) / (1e-3 / sum(self.weights) + 1 - self.size())

    def learn(self, x):
        self.lower, self.upper = list(map(min, self.lower, x)), list(map(max, self.upper, x))

    def repeats(self, x):
        return self.lower == self.upper == x


def voter_weights(seed, place, dim):
    """Draws from Gamma(2), as the file format fixes them."""
    own = splitmix(2**64 - 1 - seed, place)
    draws = [
        sum(-math.log(((splitmix(splitmix(own, f), k) >> 11) + 1) / 2**53) for k in range(2))
        for f in range(dim)
    ]
    return [draw / max(draws) for draw in draws]


def least_cost(voter, x):
    """That of the nearest box, as the read-out of neighbours has it."""
    costs = (box.size(x) - box.size() + box.size() / 16 + 0.01 for box in voter.categories)
    return float(np.float32(min(costs)))


def ballot(voter, x, classes):
    sizes = [(box.size(x) - box.size(), box.size()) for box in voter.categories]
    totals = dict.fromkeys(classes, 0.0)
    for j, weight in neighbours(sizes, [sum(counts.values()) for counts in voter.counts]).items():
        totals[voter.label(j)] += weight
    return np.array(list(totals.values())) / sum(totals.values())


class Drift:
    def __init__(self, horizons, limit, dim, seed):
        self.voters, self.classes = [], []
        for horizon in horizons:
            for vigilance in (0.7, 0.95):
                drawn = voter_weights(seed, len(self.voters), dim)
                box = partial(WeightedBox, weights=drawn if horizon else [1] * dim)
                self.voters.append(Forgetful(horizon, limit, box, vigilance))
        self.trust = [1 / len(self.voters)] * len(self.voters)

    def supports(self, x):
        costs = [least_cost(voter, x) for voter in self.voters]
        longest = max(voter.horizon for voter in self.voters)
        pairs = list(zip(self.voters, costs, strict=True))
        nearest = min(cost for voter, cost in pairs if voter.horizon == longest)
        return [
            min(1, nearest / cost) ** 1.5 * np.log(ballot(voter, x, self.classes) + 0.05)
            for voter, cost in pairs
        ]

    def softmax(self, supports):
        shares = np.exp(sum(a * f for a, f in zip(self.trust, supports, strict=True)))
        return shares / shares.sum()

    def predict_proba(self, x):
        return 0.998 * self.softmax(self.supports(x)) + 0.002 / len(self.classes)

    def learn(self, x, y):
        if y in self.classes:
            supports = self.supports(x)
            answer = self.softmax(supports)
            for v, f in enumerate(supports):
                self.trust[v] = max(
                    0, self.trust[v] + 0.02 * (f[self.classes.index(y)] - answer @ f)
                )
        self.classes = sorted({*self.classes, y})
        for voter in self.voters:
            voter.learn(x, y)
