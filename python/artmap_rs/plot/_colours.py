"""A colour and a marker for each class or cluster."""

from colorsys import hls_to_rgb

import numpy as np
from matplotlib.colors import to_rgba_array
from numpy.typing import NDArray

from .._types import Floats

#: Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442"]
_MARKERS = "os^DvPX"
_UNKNOWN = (0.6, 0.6, 0.6, 1.0)
_GOLDEN_TURN = (3 - 5**0.5) / 2


def colours_of(numbers: NDArray[np.intp], n_classes: int) -> Floats:
    """The RGBA of each number. No two are the same, and a negative one is grey."""
    distinct, places = np.unique(numbers, return_inverse=True)
    colours = [_colour(number, n_classes) for number in distinct.tolist()]
    return np.reshape(colours, (-1, 4))[places.ravel()]


def marker_of(number: int) -> str:
    return "*" if number < 0 else _MARKERS[number % len(_MARKERS)]


def _colour(number: int, n_classes: int) -> tuple[float, ...]:
    if number < 0:
        return _UNKNOWN
    if n_classes <= len(COLOURS):
        return tuple(to_rgba_array(COLOURS)[number])
    # Hues come close again after 5, 8 and 13 steps, and are then of another lightness.
    return (
        *hls_to_rgb((0.57 + number * _GOLDEN_TURN) % 1, (0.42, 0.26, 0.62)[number % 3], 0.85),
        1,
    )
