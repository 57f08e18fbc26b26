"""Distributed ARTMAP, ARTMAP-IC and Default ARTMAP, in the papers' thresholds τ and υ."""

from collections import Counter

from .boxes import complement_code


def plus(value):
    return max(value, 0)


class Node:
    def __init__(self, A, label):
        self.tau, self.upsilon = [1 - a for a in A], [1 - a for a in A]
        self.label, self.count = label, 1


class Distributed:
    def __init__(self, vigilance, contrast, learning_rate, distributes, counts):
        self.rho, self.p, self.beta, self.alpha = vigilance, contrast, learning_rate, 0.01
        self.distributes, self.counts, self.nodes = distributes, counts, []

    def signals(self, A):
        """T of the eligible nodes."""
        d, signals = len(A) / 2, {}
        for node in self.nodes:
            phasic = sum(min(a, 1 - tau) for a, tau in zip(A, node.tau, strict=True))
            signals[node] = phasic + (1 - self.alpha) * (sum(node.tau) - d)
        return {node: T for node, T in signals.items() if self.alpha * d < T}

    def activities(self, A):
        costs = {node: len(A) / 2 - T for node, T in self.signals(A).items()}
        points = {node: 1 for node, cost in costs.items() if cost < 1e-12}
        return normalised(points or {node: cost**-self.p for node, cost in costs.items()})

    def counted(self, y):
        return normalised({node: (node.count if self.counts else 1) * y[node] for node in y})

    def expectation(self, A, Y):
        """σ, and the match."""
        sigma = [sum(plus(Y[node] - node.upsilon[i]) for node in Y) for i in range(len(A))]
        return sigma, sum(map(min, A, sigma)) / (len(A) / 2)

    def votes(self, x):
        totals = Counter()
        for node, share in self.counted(self.activities(complement_code(x))).items():
            totals[node.label] += share
        return totals

    def resonate(self, A, y):
        Y = self.counted(y)
        sigma = self.expectation(A, Y)[0]
        for node in y:
            for i, a in enumerate(A):
                node.tau[i] += self.beta * plus(y[node] - node.tau[i] - a)
                if sigma[i] > 0:
                    node.upsilon[i] += (
                        self.beta * plus(sigma[i] - a) * plus(Y[node] - node.upsilon[i]) / sigma[i]
                    )
            node.count += y[node]

    def learn(self, x, label):
        A, rho = complement_code(x), self.rho
        if self.distributes and (y := self.activities(A)):
            match = self.expectation(A, self.counted(y))[1]
            if match >= rho:
                if self.votes(x).most_common(1)[0][0] == label:
                    return self.resonate(A, normalised({n: y[n] for n in y if n.label == label}))
                rho = match - 0.001
        signals = self.signals(A)
        for node in sorted(signals, key=lambda node: -signals[node]):
            match = self.expectation(A, {node: 1})[1]
            if match >= rho:
                if node.label == label:
                    return self.resonate(A, {node: 1})
                rho = match - 0.001
        return self.nodes.append(Node(A, label))


def normalised(values):
    return {key: value / sum(values.values()) for key, value in values.items()}
