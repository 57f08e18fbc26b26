"""FasArt and FasBack, as reconstructed in docs/algorithms.md."""

import math

from .boxes import Box, fuzzy


class FuzzySet(Box):
    def __init__(self, x, gamma, center_rate):
        super().__init__(x)
        self.reach, self.rate, self.center = 1 / gamma, center_rate, list(x)

    def sides(self):
        dim = len(self.center)
        return [(self.w[i], 1 - self.w[dim + i]) for i in range(dim)]

    def activation(self, x):
        product = 1
        for value, center, (low, high) in zip(x, self.center, self.sides(), strict=True):
            start, end = low - self.reach, high + self.reach
            product *= max(
                min((value - start) / (center - start), (end - value) / (end - center)), 0
            )
        return product

    def choice(self, x):
        """Inactive categories come after all the others, the nearest first."""
        gaps = [max(low - v, v - high, 0) for v, (low, high) in zip(x, self.sides(), strict=True)]
        return self.activation(x) or -sum(gaps)

    def learn(self, x):
        has_grown = super().learn(x)
        self.move([self.rate * (value - c) for value, c in zip(x, self.center, strict=True)])
        return has_grown

    def move(self, steps):
        moves = zip(self.center, steps, self.sides(), strict=True)
        self.center = [min(max(center + step, low), high) for center, step, (low, high) in moves]

    def slopes(self, x):
        """Those of the activation's logarithm by the centre."""
        slopes = []
        for value, center, (low, high) in zip(x, self.center, self.sides(), strict=True):
            left, right = -1 / (center - low + self.reach), 1 / (high + self.reach - center)
            slopes.append(0 if value == center else left if value < center else right)
        return slopes


def shares(model, x):
    activations = {j: category.activation(x) for j, category in enumerate(model.categories)}
    total = math.fsum(activations.values())
    if not total:
        return {model.ranking(x)[0]: 1}
    return {j: activation / total for j, activation in activations.items() if activation}


class FasBack:
    """For one output that spans [0, 1]."""

    def __init__(self, inputs, target_vigilance, rate):
        self.inputs, self.targets = inputs, fuzzy(target_vigilance, supervised=False)
        self.rate, self.outputs = rate, {}

    def predict(self, x):
        return sum(share * self.outputs[j] for j, share in shares(self.inputs, x).items())

    def learn(self, x, y):
        j = self.inputs.learn(x, self.targets.learn([y], 0)[0])[0]
        old = self.outputs.get(j, 0)
        self.outputs[j] = old + (y - old) / self.inputs.counts[j].total()
        answer = self.predict(x)
        for k, share in shares(self.inputs, x).items():
            step = self.rate * share * (y - answer) / math.sqrt(self.inputs.counts[k].total())
            category = self.inputs.categories[k]
            category.move(
                [step * (self.outputs[k] - answer) * slope for slope in category.slopes(x)]
            )
            self.outputs[k] += step
