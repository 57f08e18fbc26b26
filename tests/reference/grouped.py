"""Dual vigilance ART, TopoART and SMART."""

from .art import in_order
from .boxes import Box, fuzzy


class DualVigilance:
    def __init__(self, vigilance, lower_vigilance, **box_params):
        self.upper, self.lower, self.box_params = vigilance, lower_vigilance, box_params
        self.boxes, self.clusters = [], []

    def ranking(self, x):
        return sorted(range(len(self.boxes)), key=lambda j: -self.boxes[j].choice(x))

    def learn(self, x):
        new = Box(x, **self.box_params)
        cluster = len(set(self.clusters))
        for j in self.ranking(x):
            match = self.boxes[j].match(x)
            if match >= min(self.upper, new.match(x)):
                self.boxes[j].learn(x)
                return
            if match >= min(self.lower, new.match(x)):
                cluster = self.clusters[j]
                break
        self.boxes.append(new)
        self.clusters.append(cluster)

    def predict(self, x):
        return self.clusters[self.ranking(x)[0]]


class TopoModule:
    """Its boxes are in the order of their age."""

    def __init__(self, vigilance, alpha, second_learning_rate, min_support, pruning_interval):
        self.vigilance, self.alpha, self.second_rate = vigilance, alpha, second_learning_rate
        self.phi, self.tau = min_support, pruning_interval
        self.boxes, self.rows, self.edges, self.time = [], {}, [], 0

    def learn(self, x):
        """Returns whether the row's best box is permanent."""
        if self.time % self.tau == 0:
            self.boxes = self.permanent()
        self.time += 1
        new = Box(x, self.alpha)
        vigilance = min(self.vigilance, new.match(x))
        passing = [box for box in reversed(self.boxes) if box.match(x) >= vigilance]
        passing.sort(key=lambda box: -box.choice(x))
        if not passing:
            self.boxes.append(new)
            self.rows[new] = 1
            return self.phi == 1
        for box, rate in zip(passing, [1.0, self.second_rate], strict=False):
            box.beta = rate
            box.learn(x)
            self.rows[box] += 1
        if len(passing) > 1:
            self.edges.append(set(passing[:2]))
        return self.rows[passing[0]] >= self.phi

    def permanent(self):
        return [box for box in self.boxes if self.rows[box] >= self.phi]

    def parts(self):
        """The connected sets of the boxes that answer."""
        boxes = self.permanent() or self.boxes
        parts = [{box} for box in boxes]
        for edge in self.edges:
            if edge <= set(boxes):
                joined = set().union(*(part for part in parts if part & edge))
                parts = [part for part in parts if not part & edge] + [joined]
        return parts

    def predict(self, x):
        def distance(box):
            return in_order(box.w) - in_order(box.meet(x))

        nearest = min(reversed(self.permanent() or self.boxes), key=distance)
        return next(number for number, part in enumerate(self.parts()) if nearest in part)


def topo(X, n_layers, vigilance, **params):
    """The last module that has had a row."""
    modules = []
    for _ in range(n_layers):
        modules.append(TopoModule(vigilance, **params))
        vigilance = (vigilance + 1) / 2
    for x in X:
        for module in modules:
            if not module.learn(x):
                break
    return [module for module in modules if module.boxes][-1]


def smart(X, vigilances, **box_params):
    """The layers, each of which has learned all the rows before the next begins."""
    layers, classes = [], [0] * len(X)
    for vigilance in vigilances:
        layers.append(fuzzy(vigilance, epsilon=0, **box_params))
        classes = [layers[-1].learn(x, label)[0] for x, label in zip(X, classes, strict=True)]
    return layers
