"""The problems of the two papers, in the unit square, and made-up tables and streams.

All but `make_machine` give `(X, y)`.

>>> X, y = make_irregular(100, random_state=0)
>>> X.shape, sorted(set(y.tolist()))
((100, 2), [0, 1])
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import generator, is_integer
from ._types import Floats, Integers, Seed

__all__ = [
    "make_customers",
    "make_drifting_stream",
    "make_four_gaussians",
    "make_irregular",
    "make_loans",
    "make_machine",
    "make_nested_gaussians",
    "make_noisy_circle",
    "make_noisy_sines",
    "make_overlapping_gaussians",
    "make_separated_gaussians",
]

Sample = tuple[Floats, Integers]


def make_separated_gaussians(n_samples: int = 1000, *, random_state: Seed = None) -> Sample:
    """Boosted ARTMAP's distribution 1: two classes far apart. The Bayes error is 0."""
    return _gaussians([(0.25, 0.75), (0.75, 0.25)], [0.01, 0.01], n_samples, random_state)


def make_nested_gaussians(n_samples: int = 1000, *, random_state: Seed = None) -> Sample:
    """Boosted ARTMAP's distribution 2: a narrow class in a wide one. The Bayes error is 11.0%."""
    return _gaussians([(0.5, 0.5), (0.5, 0.5)], [0.025, 0.1], n_samples, random_state)


def make_overlapping_gaussians(n_samples: int = 1000, *, random_state: Seed = None) -> Sample:
    """Boosted ARTMAP's distribution 3: two classes side by side. The Bayes error is 24.0%."""
    return _gaussians([(0.45, 0.55), (0.55, 0.45)], [0.1, 0.1], n_samples, random_state)


def make_four_gaussians(n_samples: int = 1000, *, random_state: Seed = None) -> Sample:
    """Bayesian Polytope ARTMAP's 4G₃: four overlapping classes. The Bayes error is 12.9%."""
    centers = [(0.425, 0.425), (0.575, 0.425), (0.425, 0.575), (0.575, 0.575)]
    return _gaussians(centers, [0.05] * 4, n_samples, random_state)


def make_noisy_circle(n_samples: int = 1000, *, random_state: Seed = None) -> Sample:
    """Bayesian Polytope ARTMAP's circle in the square, with noise. The Bayes error is 10.0%.

    Class 1 is a centred circle of area 0.5. Noise of deviation 0.05 then moves each point.
    """
    random = _random(n_samples, random_state)
    X = random.uniform(size=(n_samples, 2))
    y = np.pi * ((X - 0.5) ** 2).sum(axis=1) < 0.5
    return np.clip(X + random.normal(0, 0.05, X.shape), 0, 1), y.astype(np.int64)


def make_irregular(n_samples: int = 1000, *, random_state: Seed = None) -> Sample:
    """Bayesian Polytope ARTMAP's irregular shape. The Bayes error is 0.

    Class 1 lies within 0.33 + 0.09 sin 3θ + 0.06 cos(5θ + 1) of the centre.
    """
    X = _random(n_samples, random_state).uniform(size=(n_samples, 2))
    across, up = (X - 0.5).T
    angle = np.arctan2(up, across)
    border = 0.33 + 0.09 * np.sin(3 * angle) + 0.06 * np.cos(5 * angle + 1)
    return X, (np.hypot(across, up) < border).astype(np.int64)


def make_noisy_sines(
    n_samples: int = 1000, *, noise: float = 0.02, random_state: Seed = None
) -> tuple[Floats, Floats]:
    """A real output: (10 + Σ sin 10kx) / 20 for k from 1 to 7, plus noise of that deviation."""
    random = _random(n_samples, random_state)
    X = random.uniform(size=(n_samples, 1))
    return X, random.normal((10 + np.sin(10 * np.arange(1, 8) * X).sum(axis=1)) / 20, noise)


def _random(n_samples: int, random_state: Seed) -> np.random.RandomState:
    if not (is_integer(n_samples) and n_samples > 0):
        raise ValueError(f"n_samples must be an integer of at least 1, got {n_samples!r}")
    return generator(random_state)


def _gaussians(
    means: ArrayLike, deviations: list[float], n_samples: int, random_state: Seed
) -> Sample:
    random = _random(n_samples, random_state)
    y = random.randint(len(deviations), size=n_samples, dtype=np.int64)
    X = random.normal(np.asarray(means)[y], np.asarray(deviations)[y, np.newaxis])
    return np.clip(X, 0, 1), y


def make_loans(
    n_samples: int = 1000, *, random_state: Seed = None
) -> tuple[dict[str, list[Any]], NDArray[np.str_]]:
    """Made-up loans, as a dict of columns: text, missing values, skew and a useless `shoe_size`.

    A loan is "late" if it is large for the income, more so for a holiday or if the income is
    missing. Otherwise it is "repaid". One label in fifty is wrong.
    """
    random = _random(n_samples, random_state)
    purpose = random.choice(["car", "holiday", "house", "study"], n_samples)
    income = random.lognormal(10.3, 0.9, n_samples).round(-2)
    amount = random.lognormal(9, 1, n_samples).round(-1)
    is_missing = random.uniform(size=n_samples) < 0.1
    burden = np.where(is_missing, amount / 10_000, amount / income)
    is_late = burden > np.where(purpose == "holiday", 0.1, 0.6)
    is_late ^= random.uniform(size=n_samples) < 0.02
    columns = {
        "purpose": purpose.tolist(),
        "income": np.where(is_missing, np.nan, income).tolist(),
        "amount": amount.tolist(),
        "shoe_size": random.randint(36, 47, n_samples).tolist(),
    }
    return columns, np.where(is_late, "late", "repaid")


def make_customers(
    n_samples: int = 3000, *, random_state: Seed = None
) -> tuple[dict[str, list[Any]], Integers]:
    """Made-up customers of a shop, as a dict of columns, and which of four segments each is in.

    One `age` in twenty is missing, and `region` has nothing to do with the segments.
    """
    random = _random(n_samples, random_state)
    y = random.choice(4, n_samples, p=[0.4, 0.3, 0.2, 0.1]).astype(np.int64)

    def around(means: list[float], deviations: list[float]) -> Floats:
        return random.normal(np.take(means, y), np.take(deviations, y)).clip(1)

    age = around([41, 24, 68, 47], [7, 3, 6, 8]).round()
    is_online = random.uniform(size=n_samples) < np.take([0.4, 0.9, 0.1, 0.8], y)
    columns = {
        "age": np.where(random.uniform(size=n_samples) < 0.05, np.nan, age).tolist(),
        "visits": around([45, 80, 20, 14], [7, 10, 5, 4]).round().tolist(),
        "basket": around([95, 22, 35, 190], [15, 6, 9, 20]).round(2).tolist(),
        "channel": np.where(is_online, "web", "shop").tolist(),
        "region": random.choice(["north", "east", "south", "west"], n_samples).tolist(),
    }
    return columns, y


def make_machine(n_samples: int = 1000, *, random_state: Seed = None) -> dict[str, Floats]:
    """Made-up readings of a healthy pump, as a dict of columns. It runs at one of three loads."""
    random = _random(n_samples, random_state)
    load = random.normal(random.choice([0.3, 0.6, 0.9], n_samples), 0.04)
    sensors: dict[str, tuple[Floats | float, float]] = {
        "celsius": (40 + 40 * load, 1.5),
        "rpm": (600 + 1500 * load, 20),
        "vibration": (1 + load, 0.1),
        "amperes": (5 + 20 * load, 0.5),
        "pressure": (5, 0.2),
        "flow": (30 * load, 1),
        "oil": (70, 3),
        "ambient": (20, 4),
    }
    return {name: random.normal(*it, n_samples).round(2) for name, it in sensors.items()}


def make_drifting_stream(n_samples: int = 8000, *, random_state: Seed = None) -> Sample:
    """Four classes in sectors of a disc, in their order of arrival, and a useless third feature.

    The sectors stand still for the first quarter of the rows, and make a full turn in the second.
    They then stand still again, but after the third quarter each takes the opposite one's class.
    One label in fifty is drawn at random.
    """
    random = _random(n_samples, random_state)
    time, direction = np.arange(n_samples) / n_samples, random.uniform(size=n_samples)
    radius = np.sqrt(random.uniform(0.1, 1, n_samples))
    turn = np.clip(4 * time - 1, 0, 1) + 0.5 * (time >= 0.75)
    y = ((direction - turn) % 1 * 4).astype(np.int64) % 4
    is_random = random.uniform(size=n_samples) < 0.02
    angle, useless = 2 * np.pi * direction, random.uniform(-1, 1, n_samples)
    X = np.column_stack([radius * np.cos(angle), radius * np.sin(angle), useless])
    return X, np.where(is_random, random.randint(4, size=n_samples), y)
