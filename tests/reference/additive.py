"""The additive models: Fuzzy ART modules on bytes, and a map field that is trained by Adagrad.

Rows are numbers from 0 to 1, with None for a gap.
"""

import math

from .encoder import shuffled

UNIT = 37440


def position(value):
    return 0 if value is None else math.floor(UNIT * (value + 0.5) + 0.5)


class Module:
    """Fuzzy ART on some axes, each of which is a column and its gain."""

    def __init__(self, axes, size_limit, most_boxes, boxes):
        self.axes, self.size_limit, self.most_boxes = axes, size_limit, most_boxes
        self.boxes = [(list(lower), list(upper)) for lower, upper in boxes]

    def __len__(self):
        return len(self.boxes)

    def point(self, row):
        return [position(row[column]) * gain // 2**16 for column, gain in self.axes]

    def distance(self, box, x):
        return sum(max(low - at, at - high, 0) for low, high, at in zip(*box, x, strict=True))

    def size(self, box):
        return min(sum(high - low for low, high in zip(*box, strict=True)), 255)

    def best(self, categories, x):
        def cost(category):
            box = self.boxes[category]
            return min(self.distance(box, x) + self.size(box) // 4, 255)

        return min(categories, key=cost)

    def winner(self, row):
        return self.best(range(len(self)), self.point(row))

    def learn(self, row):
        """Returns the row's category."""
        x = self.point(row)
        passing = [
            category
            for category, box in enumerate(self.boxes)
            if self.distance(box, x) + self.size(box) <= self.size_limit
        ]
        if passing:
            category = self.best(passing, x)
            lower, upper = self.boxes[category]
            self.boxes[category] = (list(map(min, lower, x)), list(map(max, upper, x)))
            return category
        if len(self) == self.most_boxes:
            return self.winner(row)
        self.boxes.append((x, x))
        return len(self) - 1


class Intervals:
    """A category for each run of 2^shift positions of a column."""

    def __init__(self, column, shift):
        self.column, self.shift = column, shift

    def __len__(self):
        return 2 ** (16 - self.shift)

    def winner(self, row):
        return position(row[self.column]) // 2**self.shift

    learn = winner


class MapField:
    """`numbers[module][category]` is w, and `squares[module][category]` is G."""

    def __init__(self, modules, numbers, squares):
        self.modules, self.numbers, self.squares = modules, numbers, squares

    @classmethod
    def zeros(cls, modules, n_outputs, first_square):
        numbers = [[[0.0] * n_outputs for _ in range(len(module))] for module in modules]
        return cls(modules, numbers, [[first_square] * len(module) for module in modules])

    def scores(self, winners):
        chosen = [numbers[winner] for numbers, winner in zip(self.numbers, winners, strict=True)]
        return [sum(column) for column in zip(*chosen, strict=True)]

    def scores_of(self, row):
        return self.scores([module.winner(row) for module in self.modules])

    def step(self, winners, gradient, rate, decay=1.0):
        square = sum(slope * slope for slope in gradient)
        if square < 1e-7:
            return
        for place, (module, winner) in enumerate(zip(self.modules, winners, strict=True)):
            own_rate = rate / math.sqrt(len(self.modules))
            if isinstance(module, Intervals):
                own_rate *= 4
            self.squares[place][winner] = decay * self.squares[place][winner] + square
            for output, slope in enumerate(gradient):
                step = own_rate * slope / math.sqrt(self.squares[place][winner])
                self.numbers[place][winner][output] -= step

    def resonate(self, row):
        """Has the modules learn a row of a stream. A new box takes the numbers of the winner."""
        winners = []
        for place, module in enumerate(self.modules):
            earlier_winner = module.winner(row)
            winners.append(module.learn(row))
            if len(module) > len(self.numbers[place]):
                self.numbers[place].append(list(self.numbers[place][earlier_winner]))
                self.squares[place].append(0.3)
        return winners


def probabilities(scores, offsets):
    """With one score there are two classes, and it is the second's."""
    totals = [score + offset for score, offset in zip(scores, offsets, strict=True)]
    odds = [math.exp(total) for total in ([0.0, *totals] if len(totals) == 1 else totals)]
    return [it / sum(odds) for it in odds]


def class_gradient(scores, offsets, label):
    errors = [p - (place == label) for place, p in enumerate(probabilities(scores, offsets))]
    return errors[-len(scores) :]


def learn_class(field, offsets, row, label):
    """One row of a classifier's stream."""
    winners = field.resonate(row)
    field.step(winners, class_gradient(field.scores(winners), offsets, label), 0.1, 0.999)


def epoch_means(modules, n_outputs, parts, gradient, is_regressor):
    """The mean map field of each epoch in turn. `parts` are lists of (row, target)."""
    field = MapField.zeros(modules, n_outputs, 10.0)
    n_rows = sum(map(len, parts))
    stride = math.ceil(n_rows / 8)
    runs = [part[at : at + stride] for part in parts for at in range(0, len(part), stride)]
    for epoch in range(14):
        rate = 0.08 * (1 + 0.7 * epoch + 0.2 * epoch**2)
        mean = MapField.zeros(modules, n_outputs, 0.0)
        errors = []
        for run in runs:
            for row, target in run:
                winners = [module.winner(row) for module in modules]
                slopes = gradient(field.scores(winners), target)
                field.step(winners, slopes, 0.4 * rate if is_regressor else rate)
                errors.append(slopes[0])
            for totals, numbers in zip(mean.numbers, field.numbers, strict=True):
                for total, own in zip(totals, numbers, strict=True):
                    for output in range(n_outputs):
                        total[output] += own[output] * len(run) / n_rows
        for numbers in mean.numbers[0] if is_regressor else []:
            numbers[0] -= sum(errors) / n_rows
        yield mean


def trained(modules, n_outputs, examples, gradient, loss, seed, is_regressor=False):
    """The map field that `fit` ends with on these modules, and its number of epochs."""
    examples = [examples[row] for row in shuffled(len(examples), seed)]
    held_out, training = examples[: len(examples) // 5], examples[len(examples) // 5 :]
    losses = []
    for mean in epoch_means(modules, n_outputs, [training], gradient, is_regressor):
        losses.append(sum(loss(mean.scores_of(row), target) for row, target in held_out))
        n_epochs = losses.index(min(losses)) + 1
        if len(losses) == n_epochs + 2:
            break
    means = epoch_means(modules, n_outputs, [training, held_out], gradient, is_regressor)
    for _ in range(n_epochs):
        mean = next(means)
    return mean, n_epochs


def fitted_classifier(modules, X, y, seed):
    """The map field, the offsets and the epochs. The classes are 0, 1 and so on."""
    offsets = [math.log(y.count(label)) for label in range(max(y) + 1)]
    if len(offsets) == 2:
        offsets = [offsets[1] - offsets[0]]
    field, n_epochs = trained(
        modules,
        len(offsets),
        list(zip(X, y, strict=True)),
        lambda scores, label: class_gradient(scores, offsets, label),
        lambda scores, label: -math.log(probabilities(scores, offsets)[label] + 1e-6),
        seed,
    )
    return field, offsets, n_epochs


def line_value(terms, row):
    """A term is a column, its mean, its deviation and its slope."""
    return sum(
        slope * (position(row[column]) / UNIT - 0.5 - mean) / deviation
        for column, mean, deviation, slope in terms
        if row[column] is not None
    )


def fitted_regressor(modules, terms, X, y, seed):
    """A function that predicts, and the epochs. No target may be wild."""
    centre = sum(y) / len(y)
    unit = math.sqrt(sum((target - centre) ** 2 for target in y) / len(y))
    residuals = [
        (target - centre) / unit - line_value(terms, row) for row, target in zip(X, y, strict=True)
    ]
    field, n_epochs = trained(
        modules,
        1,
        list(zip(X, residuals, strict=True)),
        lambda scores, target: [scores[0] - target],
        lambda scores, target: (scores[0] - target) ** 2,
        seed,
        is_regressor=True,
    )

    def unbounded(row):
        return centre + unit * (line_value(terms, row) + field.scores_of(row)[0])

    return lambda row: min(max(unbounded(row), min(y)), max(y)), n_epochs


def conformal_ratio(ratios, coverage):
    rank = math.ceil((len(ratios) + 1) * coverage - 1e-9)
    return sorted(ratios)[rank - 1] if rank <= len(ratios) else math.inf
