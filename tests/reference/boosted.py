"""Boosted ARTMAP with a given desired error."""

from collections import Counter

from .art import commonest, graded, in_order
from .boxes import Box

TOLERANCE = 1e-12


class Template(Box):
    def __init__(self, x, vigilance, alpha):
        super().__init__(x, alpha)
        self.vigilance, self.counts, self.won = vigilance, Counter(), set()

    def errors(self):
        return self.counts.total() - max(self.counts.values(), default=0)


class Boosted:
    def __init__(self, desired_error, initial_vigilance, vigilance_step, alpha, max_iter):
        self.desired_error, self.initial_vigilance = desired_error, initial_vigilance
        self.step, self.alpha, self.max_iter = vigilance_step, alpha, max_iter
        self.templates, self.errors = [], []

    def pick(self, x):
        passing = [t for t in self.templates if t.match(x) >= t.vigilance - TOLERANCE]
        return max(passing, key=lambda t: t.choice(x), default=None)

    def cluster(self, X, carried):
        owners = []
        for x, vigilance in zip(X, carried, strict=True):
            template = self.pick(x)
            if template is None:
                template = Template(x, vigilance, self.alpha)
                self.templates.append(template)
            template.learn(x)
            owners.append(template)
        self.templates = [t for t in self.templates if t in owners]
        return owners

    def count(self, X, y):
        for template in self.templates:
            template.counts, template.won = Counter(), set()
        for x, label in zip(X, y, strict=True):
            template = self.pick(x)
            template.counts[label] += 1
            template.won.add(tuple(x))

    def fit(self, X, y):
        carried = [self.initial_vigilance] * len(X)
        while True:
            owners = self.cluster(X, carried)
            self.count(X, y)
            self.errors.append(sum(t.errors() for t in self.templates) / len(X))
            eligible = [
                t
                for t in self.templates
                if t.errors() and t.vigilance < 1 - 1e-9 and len(t.won) > 1
            ]
            if (
                self.errors[-1] <= self.desired_error
                or not eligible
                or len(self.errors) == self.max_iter
            ):
                break
            raised = [t for t in eligible if t.errors() / len(X) > self.desired_error]
            worst = max(t.errors() for t in eligible)
            for template in raised or [t for t in eligible if t.errors() == worst]:
                template.vigilance = min(
                    template.vigilance + self.step, (1 + template.vigilance) / 2
                )
            carried = [owner.vigilance for owner in owners]
            self.templates = [
                t for t in self.templates if in_order(t.w) / len(X[0]) >= t.vigilance - TOLERANCE
            ]
        self.templates = [t for t in self.templates if t.counts]
        return self

    def predict(self, x):
        return commonest(max(self.templates, key=lambda t: t.choice(x)).counts)

    def predict_proba(self, x, n_classes):
        best = sorted(self.templates, key=lambda t: -t.choice(x))[:8]
        return graded([(1 - t.choice(x), t.counts) for t in best], n_classes)

    def predict_or_abstain(self, x):
        template = self.pick(x)
        return None if template is None else commonest(template.counts)
