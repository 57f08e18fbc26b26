"""GraphART: its categories, their links and their clusters."""

from itertools import combinations
from math import exp, inf, log, sqrt
from statistics import harmonic_mean, median_high

MARGINS = [0.05 + step / 10 for step in range(10)]


def squared_distance(a, b):
    return sum((x - y) ** 2 for x, y in zip(a, b, strict=True))


def merged(first, second):
    (a, m), (b, n) = first, second
    return [(m * x + n * y) / (m + n) for x, y in zip(a, b, strict=True)], m + n


def ward_cost(pair):
    (a, m), (b, n) = pair
    return squared_distance(a, b) * m * n / (m + n)


def categories_of(X, budget):
    """Each category's mean and its count of rows."""
    categories, reach = [], 0
    for x in X:
        nearest = min(categories, key=lambda it: squared_distance(it[0], x), default=None)
        if nearest and squared_distance(nearest[0], x) <= reach:
            categories[categories.index(nearest)] = merged(nearest, (x, 1))
        else:
            categories.append((x, 1))
        if len(categories) > budget:
            squares = []
            while len(categories) > budget - budget // 4:
                pair = min(combinations(categories, 2), key=ward_cost)
                squares.append(squared_distance(pair[0][0], pair[1][0]))
                categories = [it for it in categories if it not in pair] + [merged(*pair)]
            reach = median_high(squares)
    return categories


class Graph:
    def __init__(self, categories):
        means, self.n = zip(*categories, strict=True)
        self.all = range(len(means))
        self.d2 = [[squared_distance(a, b) for b in means] for a in means]
        self.near = [sorted(self.all, key=row.__getitem__)[:60] for row in self.d2]
        votes = self.votes()
        self.links = {}
        for i, j in combinations(self.all, 2):
            faint = 1e-22 * self.n[i] * self.n[j] / (self.d2[i][j] + 1e-3) ** 2
            link = sqrt(votes[i].get(j, 0) * votes[j].get(i, 0)) + faint
            self.links[i, j] = self.links[j, i] = link
        self.thinnesses = [self.thinness_at(i) for i in self.all]
        self.thinness = min(sum(self.thinnesses) / len(means), 0.7)

    def squared_width(self, i):
        near, least_rows, edge = self.near[i], min(15, sum(self.n) / 4), 5
        while edge < len(near) and sum(self.n[j] for j in near[: edge + 1]) < least_rows:
            edge += 1
        return self.d2[i][near[min(edge, len(near) - 1)]]

    def votes(self):
        n, raw, densities = self.n, [], []
        for i in self.all:
            h = self.squared_width(i)
            raw.append({j: n[j] * exp(-2 * self.d2[i][j] / h) for j in self.near[i]})
            densities.append(sum(raw[i].values()) / h)
        usual_density = exp(sum(n[i] * log(densities[i]) for i in self.all) / sum(n))
        mean_rows = sum(n) / len(n)
        scaled = []
        for i in self.all:
            total = n[i] * (densities[i] / usual_density) ** 0.25
            total *= min(sqrt(mean_rows), 4) / mean_rows
            scaled.append({j: total * v / sum(raw[i].values()) for j, v in raw[i].items()})
        return scaled

    def thinness_at(self, i):
        *nearer, far = [sqrt(self.d2[i][j]) for j in self.near[i][1:13]]
        return sum(log(far / d) for d in nearer) / max(len(nearer), 1)

    def rows(self, group):
        return sum(self.n[i] for i in group)

    def line_factor(self, a, b):
        if min(self.rows(a), self.rows(b)) < 30:
            return 1
        own = min(sum(self.n[i] * self.thinnesses[i] for i in g) / self.rows(g) for g in (a, b))
        return 1 + 20 * (min(max(own, 0.55), 0.7) - 0.55)

    def between(self, a, b):
        return sum(self.links[i, j] for i in a for j in b)

    def partitions(self, margins):
        """The groups after each join, under each margin in turn."""
        girths = {(i,): 0 for i in self.all}
        strengths = {}
        yield list(girths)
        for margin in margins:
            apart = set()
            while pairs := [p for p in combinations(girths, 2) if frozenset(p) not in apart]:
                for a, b in pairs:
                    if (a, b) not in strengths:
                        strengths[a, b] = self.between(a, b) / self.rows(a) / self.rows(b)
                a, b = max(pairs, key=strengths.get)
                cut = sqrt(self.between(a, b))
                girth = harmonic_mean([girths[a], girths[b]])
                if self.line_factor(a, b) * cut + margin + 1.5 * self.thinness < 1.4 * girth:
                    apart.add(frozenset([a, b]))
                    continue
                girths[a + b] = max(cut, girths.pop(a), girths.pop(b))
                apart = {frozenset(a + b if g in (a, b) else g for g in pair) for pair in apart}
                yield list(girths)

    def agreement(self, first, second):
        """The adjusted Rand index, for rows drawn with replacement."""
        if len(first) == 1 or len(second) == 1:
            return 0

        def together(groups):
            return sum((self.rows(group) / sum(self.n)) ** 2 for group in groups)

        both = together([set(a) & set(b) for a in first for b in second])
        chance = together(first) * together(second)
        return max((both - chance) / ((together(first) + together(second)) / 2 - chance), 0)

    def found(self):
        finals = [list(self.partitions([margin]))[-1] for margin in MARGINS]
        if len(finals[3]) == 1:
            return finals[3]
        return max(finals, key=lambda own: sum(self.agreement(own, it) ** 12 for it in finals))

    def given(self, k):
        history = list(self.partitions([MARGINS[3], inf]))
        for groups in reversed(history):
            large = [group for group in groups if self.rows(group) >= 0.1 * sum(self.n) / k]
            if len(large) == k:
                homes = {}
                for i in self.all:
                    homes[i] = min(large, key=lambda group: min(self.d2[i][j] for j in group))
                return [[i for i in self.all if homes[i] == group] for group in large]
        return next((groups for groups in history if len(groups) == k), history[0])


def clusters(categories, n_clusters):
    """Each cluster, as a list of its categories."""
    if len(categories) == 1:
        return [categories]
    graph = Graph(categories)
    groups = graph.given(n_clusters) if n_clusters else graph.found()
    return [[categories[i] for i in group] for group in groups]
