"""Bayesian ARTMAP, and the category of Gaussian ARTMAP."""

import math
from collections import Counter

import numpy as np

from .art import commonest


class Gaussian:
    def __init__(self, x, variance, full=False):
        self.mean, self.covariance = np.array(x), variance * np.eye(len(x))
        self.count, self.full = 1, full

    def updated(self, x):
        """Eq. 5 and 6."""
        n = self.count
        mean = self.mean + (x - self.mean) / (n + 1)
        scatter = np.outer(x - mean, x - mean)
        if not self.full:
            scatter *= np.eye(len(x))
        return mean, n / (n + 1) * self.covariance + scatter / (n + 1)

    def log_density(self, x, ridge=0.0):
        """Eq. 4."""
        covariance, offset = self.covariance + ridge * np.eye(len(x)), x - self.mean
        squared = offset @ np.linalg.solve(covariance, offset)
        return -(squared + np.linalg.slogdet(covariance)[1] + len(x) * math.log(2 * math.pi)) / 2

    def choice(self, x):
        return math.log(self.count) + self.log_density(x)

    def log_match(self, x):
        offset = x - self.mean
        return -offset @ np.linalg.solve(self.covariance, offset) / 2

    def match(self, x):
        return math.exp(self.log_match(x))

    def learn(self, x):
        self.mean, self.covariance = self.updated(x)
        self.count += 1
        return False

    def repeats(self, x):
        return list(self.mean) == list(x)


class LogGaussian(Gaussian):
    match = Gaussian.log_match


def posterior(model, x, ridge=0.0):
    """Eq. 8."""
    logs = [category.log_density(x, ridge) for category in model.categories]
    totals = Counter()
    for category, counts, log in zip(model.categories, model.counts, logs, strict=True):
        for label, count in counts.items():
            share = count / counts.total() if counts.total() else 1
            totals[label] += share * category.count * math.exp(log - max(logs))
    return {label: total / totals.total() for label, total in totals.items()}


class Bayesian:
    def __init__(
        self,
        category_width,
        initial_variance_ratio,
        min_class_probability,
        smoothing,
        covariance,
        volume_test="smoothed",
    ):
        self.ridge = smoothing * category_width**2 if volume_test == "smoothed" else 0
        self.width, self.ratio = category_width, initial_variance_ratio
        self.least_share, self.smoothing = min_class_probability, smoothing
        self.full, self.categories, self.counts = covariance == "full", [], []

    def resonating(self, x, y):
        limit = len(x) * math.log(self.width**2 + self.ridge)

        def choice(j):
            # The ridge that eq. 6 would shrink to the smoothing.
            category = self.categories[j]
            ridge = self.ridge * (category.count + 1) / category.count
            return math.log(category.count) + category.log_density(x, ridge)

        for j in sorted(range(len(self.categories)), key=lambda j: -choice(j)):
            tested = self.categories[j].updated(x)[1] + self.ridge * np.eye(len(x))
            volume = np.linalg.slogdet(tested)[1]
            if volume <= limit:
                if (self.counts[j][y] + 1) / (self.categories[j].count + 1) >= self.least_share:
                    return j
                limit = volume - 1e-9
        for j, category in enumerate(self.categories):
            if commonest(self.counts[j]) == y and category.repeats(x):
                return j
        return None

    def fit(self, X, y):
        for x, label in zip(X, y, strict=True):
            j = self.resonating(x, label)
            if j is None:
                self.categories.append(Gaussian(x, self.ratio * self.width**2, self.full))
                self.counts.append(Counter([label]))
            else:
                self.categories[j].learn(x)
                self.counts[j][label] += 1
        return self

    def posterior(self, x):
        return posterior(self, x, self.smoothing * self.width**2)
