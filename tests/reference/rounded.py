"""The categories of Hypersphere and Ellipsoid ARTMAP."""

import math

from .art import in_order


class Sphere:
    def __init__(self, x, max_radius, alpha, learning_rate):
        self.center, self.radius = list(x), 0.0
        self.max_radius, self.alpha, self.rate = max_radius, alpha, learning_rate

    def offset(self, x):
        return [value - middle for value, middle in zip(x, self.center, strict=True)]

    def distance(self, x):
        return math.sqrt(in_order(part * part for part in self.offset(x)))

    def choice(self, x):
        reach = max(self.radius, self.distance(x))
        return (self.max_radius - reach) / (self.max_radius - self.radius + self.alpha)

    def match(self, x):
        return 1 - max(self.radius, self.distance(x)) / self.max_radius

    def learn(self, x):
        distance = self.distance(x)
        if distance <= self.radius:
            return False
        for i, part in enumerate(self.offset(x)):
            self.center[i] += self.rate / 2 * part * (1 - self.radius / distance)
        self.radius += self.rate / 2 * (distance - self.radius)
        return True

    def repeats(self, x):
        return self.radius == 0 and self.center == list(x)

    def point(self):
        return self.center if self.radius == 0 else None


class Ellipsoid(Sphere):
    def __init__(self, x, axis_ratio, **options):
        super().__init__(x, **options)
        self.ratio, self.direction = axis_ratio, None

    def distance(self, x):
        length = super().distance(x)
        if self.direction is None:
            return length
        along = in_order(u * part for u, part in zip(self.direction, self.offset(x), strict=True))
        return math.sqrt(max(length**2 - (1 - self.ratio**2) * along**2, 0)) / self.ratio

    def choice(self, x):
        diameter, reach = 2 * self.max_radius, max(self.radius, self.distance(x))
        return (diameter - self.radius - reach) / (diameter - 2 * self.radius + self.alpha)

    def match(self, x):
        return 1 - (self.radius + max(self.radius, self.distance(x))) / (2 * self.max_radius)

    def learn(self, x):
        offset, distance = self.offset(x), self.distance(x)
        changed = super().learn(x)
        if self.direction is None and distance > 0:
            self.direction = [part / distance for part in offset]
        return changed
