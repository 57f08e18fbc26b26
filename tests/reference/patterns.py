"""ART1's category."""


def set_bits(x):
    return {axis for axis, value in enumerate(x) if value > 0.5}


class Pattern:
    """A row without a set bit fits only a pattern without one."""

    def __init__(self, x, alpha):
        self.bits, self.alpha = set_bits(x), alpha

    def choice(self, x):
        if not set_bits(x):
            return float(not self.bits)
        return len(set_bits(x) & self.bits) / (self.alpha + len(self.bits))

    def match(self, x):
        if not set_bits(x):
            return float(not self.bits)
        return len(set_bits(x) & self.bits) / len(set_bits(x))

    def learn(self, x):
        old, self.bits = self.bits, self.bits & set_bits(x)
        return self.bits != old

    def repeats(self, x):
        return False
