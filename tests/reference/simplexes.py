"""Polytope ARTMAP, with its geometry left to numpy and scipy."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
from scipy.optimize import linprog, lsq_linear

from .art import graded

TOLERANCE = 1e-9


def barycentric(vertices, x):
    return np.linalg.solve(np.vstack([np.transpose(vertices), np.ones(len(vertices))]), [*x, 1])


def contains(vertices, x):
    return barycentric(vertices, x).min() >= -TOLERANCE


def distance(vertices, x):
    """The quadratic programme min |Σ a (v − x)| over convex weights a.

    Non-negative least squares on the rows (v − x, 1) against (0, 1) gives a, up to a factor.
    """
    offsets = np.transpose(np.subtract(vertices, x))
    matrix, goal = np.vstack([offsets, np.ones(len(vertices))]), [0] * len(x) + [1]
    weights = lsq_linear(matrix, goal, (0, np.inf), method="bvls", tol=1e-14).x
    return float(np.linalg.norm(offsets @ weights / weights.sum()))


def shared_depth(first, second):
    """The largest t at which some point has every coordinate at least t in both simplexes."""
    n = len(first)
    same_point = np.hstack([np.transpose(first), -np.transpose(second), np.zeros((n - 1, 1))])
    convex = [[1] * n + [0] * (n + 1), [0] * n + [1] * n + [0]]
    result = linprog(
        [0] * 2 * n + [-1],
        A_ub=np.hstack([-np.eye(2 * n), np.ones((2 * n, 1))]),
        b_ub=np.zeros(2 * n),
        A_eq=np.vstack([same_point, convex]),
        b_eq=[0] * (n - 1) + [1, 1],
        bounds=(None, None),
    )
    return -result.fun


def overlaps(first, second):
    return shared_depth(first, second) > TOLERANCE


def thickness(vertices):
    heights = []
    for k, apex in enumerate(vertices):
        base = np.delete(vertices, k, axis=0)
        edges, rise = np.transpose(base[1:] - base[0]), apex - base[0]
        heights.append(np.linalg.norm(rise - edges @ np.linalg.lstsq(edges, rise, rcond=None)[0]))
    return min(heights) / max(math.dist(a, b) for a, b in combinations(vertices, 2))


def steps(length):
    """Lengths are compared to nine decimals, and ties go to the oldest."""
    return round(length / TOLERANCE)


class Simplex:
    def __init__(self, vertices, label, polytope):
        self.vertices, self.label, self.polytope, self.support = vertices, label, polytope, 0


class Polytope:
    """Points are (coordinates, label), with their rows counted. All are kept oldest first."""

    def __init__(self, growth="single"):
        self.is_single = growth == "single"
        self.points, self.loose, self.simplexes, self.rows = Counter(), set(), [], 0

    def corners(self):
        return {(vertex, s.label) for s in self.simplexes for vertex in s.vertices}

    def fit(self, X, y):
        for x, label in zip(X, y, strict=True):
            self.learn(tuple(x), label)
        return self

    def learn(self, x, y):
        self.rows += 1
        before, n_simplexes = self.corners(), len(self.simplexes)
        self.simplexes = [s for s in self.simplexes if s.label == y or not contains(s.vertices, x)]
        self.loose |= before - self.corners()
        if len(self.simplexes) < n_simplexes:
            self.loose |= {point for point in self.points if self.inside(point[0]) is None}
        self.points[x, y] += 1
        for simplex in self.simplexes:
            if contains(simplex.vertices, x):
                simplex.support += 1
                return
        if (x, y) in self.loose:
            return
        own, grown = [s for s in self.simplexes if s.label == y], set()
        own.sort(key=lambda s: steps(distance(s.vertices, x)))
        for simplex in own[: 3 if self.is_single else 8]:
            may_grow = not grown if self.is_single else simplex.polytope not in grown
            if may_grow and self.take_first(self.extensions(simplex, x, y)):
                grown.add(simplex.polytope)
        if not (grown or self.take_first(self.foundations(x, y))):
            self.loose.add((x, y))

    def take_first(self, candidates):
        for candidate, replaced in candidates:
            if self.is_admissible(candidate, replaced):
                self.accept(candidate, replaced)
                return True
        return False

    def extensions(self, simplex, x, y):
        b = barycentric(simplex.vertices, x)
        ahead = [k for k in range(len(b)) if b[k] > TOLERANCE]
        behind = sorted((k for k in range(len(b)) if b[k] < -TOLERANCE), key=lambda k: steps(b[k]))
        moves = [(ahead[0], simplex)] if len(ahead) == 1 else []
        for k, replaced in moves + [(k, None) for k in behind]:
            vertices = [x if i == k else vertex for i, vertex in enumerate(simplex.vertices)]
            yield Simplex(vertices, y, simplex.polytope), replaced

    def foundations(self, x, y):
        usable = self.loose | self.corners()
        near = [point for point, label in self.points if label == y and (point, label) in usable]
        near = sorted(near, key=lambda point: steps(math.dist(point, x)))[: len(x) + 3]
        for ranks in sorted(combinations(range(len(near)), len(x)), key=sum)[:10]:
            yield Simplex([x, *(near[rank] for rank in ranks)], y, self.rows), None

    def is_admissible(self, new, replaced):
        dim = len(new.vertices) - 1
        return (
            thickness(np.array(new.vertices)) >= 0.4 / dim**2 - TOLERANCE
            and not any(
                label != new.label and contains(new.vertices, p) for p, label in self.points
            )
            and not any(
                s is not replaced
                and (self.is_single or s.label != new.label)
                and overlaps(new.vertices, s.vertices)
                for s in self.simplexes
            )
        )

    def accept(self, new, replaced):
        if replaced is None:
            new.born = self.rows
            self.simplexes.append(new)
            self.simplexes.sort(key=lambda s: (s.born, s.polytope))
        else:
            new.support, new.born = replaced.support, replaced.born
            self.simplexes[self.simplexes.index(replaced)] = new
        self.loose -= self.corners()
        absorbed = {point for point in self.loose if contains(new.vertices, point[0])}
        self.loose -= absorbed
        new.support += sum(self.points[point] for point in absorbed)

    def inside(self, x, min_support=0):
        for simplex in self.simplexes:
            if simplex.support >= min_support and contains(simplex.vertices, x):
                return simplex.label
        return None

    def ranking(self, x):
        """Each category's distance and class counts. Loose points at one place count together."""
        rivals = [(distance(s.vertices, x), Counter([s.label])) for s in self.simplexes]
        loose = [point for point in self.points if point in self.loose]
        for place, _ in loose:
            counts = {label: self.points[at, label] for at, label in loose if at == place}
            rivals.append((math.dist(place, x), Counter(counts)))
        return sorted(rivals, key=lambda rival: steps(rival[0]))

    def predict(self, x):
        return self.ranking(x)[0][1].most_common(1)[0][0]

    def predict_proba(self, x, n_classes):
        rivals = [(far / math.sqrt(len(x)), counts) for far, counts in self.ranking(x)[:8]]
        return graded(rivals, n_classes)
