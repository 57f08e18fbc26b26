"""Micro-ARTMAP, as reconstructed in docs/algorithms.md."""

import math
from collections import Counter

from .art import commonest, in_order
from .boxes import Box


class Micro:
    def __init__(self, max_entropy, max_category_entropy, step):
        self.goal, self.limit, self.step = max_entropy, max_category_entropy, step

    def entropy(self, counts):
        shares = [rows / counts.total() for rows in counts.values()]
        return -sum(p * math.log2(p) for p in shares) * counts.total() / self.n_rows

    def learn(self, x, label, baseline):
        for box in sorted(self.boxes, key=lambda box: -box.choice(x)):
            is_close = box.match(x) >= min(box.vigilance, Box(x).match(x))
            if is_close and self.entropy(box.counts + Counter([label])) <= self.limit:
                box.learn(x)
                break
        else:
            box = Box(x)
            box.vigilance, box.counts = baseline, Counter()
            self.boxes.append(box)
        box.counts[label] += 1

    def best(self, x):
        return max(self.boxes, key=lambda box: box.choice(x))

    def fit(self, X, y, max_iter):
        self.boxes, self.n_rows, baseline = [], len(X), 0
        rows = waiting = list(zip(X, y, strict=True))
        for epoch in range(1, max_iter + 1):
            for x, label in waiting:
                self.learn(x, label, baseline)
            won = {box: [] for box in self.boxes}
            for x, label in rows:
                won[self.best(x)].append((x, label))
            self.boxes, self.epochs = [box for box in self.boxes if won[box]], epoch
            for box in self.boxes:
                box.counts = Counter(label for _, label in won[box])
            self.total = sum(self.entropy(box.counts) for box in self.boxes)
            divisible = [box for box in self.boxes if len({tuple(x) for x, _ in won[box]}) > 1]
            mixed = [box for box in divisible if len(box.counts) > 1]
            if self.total <= self.goal or not mixed or epoch == max_iter:
                return self
            worst = max(mixed, key=lambda box: round(self.entropy(box.counts), 12))
            self.boxes.remove(worst)
            baseline, waiting = min(in_order(worst.w) / len(X[0]) + self.step, 1), won[worst]

    def predict(self, x):
        return commonest(self.best(x).counts)
