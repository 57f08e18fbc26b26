"""The encoder and the feature weights, in plain loops."""

import math
import zlib
from collections import Counter
from datetime import datetime
from itertools import pairwise

import numpy as np


def is_missing(value):
    return value is None or value != value or (isinstance(value, str) and not value.strip())


def empty_stretches(values):
    """The most steps, up to four, of which each is over three times as long as all the others."""
    steps = sorted(pairwise(sorted(set(values))), key=lambda step: step[0] - step[1])
    for count in range(min(4, len(steps) - 1), 0, -1):
        low, high = steps[count - 1]
        if high - low > 3 * sum(b - a for a, b in steps[count:]):
            return steps[:count]
    return []


def robust_scale(values, ranks_all):
    """The map of a column that varies, as a function."""
    stretches = empty_stretches(values)
    if not stretches or len(values) < 32:
        return ordinary_scale(values, ranks_all)
    ordinary = [step for step in pairwise(sorted(set(values))) if step not in stretches]

    def closed(value):
        return sum(min(max(value, low), high) - low for low, high in ordinary)

    inner = ordinary_scale([closed(value) for value in values], ranks_all)

    def scale(value):
        crossed = sum(np.interp(value, stretch, (0, 1)) for stretch in stretches)
        return (inner(closed(value)) + crossed / len(stretches)) / 2

    return scale


def ordinary_scale(values, ranks_all):
    least, most = min(values), max(values)
    first, last = np.quantile(values, [0.1, 0.9])
    middle = last - first
    if middle >= (most - least) / 4 and not ranks_all:
        return lambda value: (value - least) / (most - least)
    knots = sorted(set(np.quantile(values, np.arange(33) / 32)))
    ranks = [sum(v < knot for v in values) + sum(v == knot for v in values) / 2 for knot in knots]
    # Two knots between the same rows have one rank, and the first stands for both.
    kept = [i for i in range(len(knots)) if i == 0 or ranks[i] > ranks[i - 1]]
    knots, ranks = [knots[i] for i in kept], [ranks[i] for i in kept]
    low, high = max(least, first - 1.5 * middle), min(most, last + 1.5 * middle)

    def scale(value):
        rank = (np.interp(value, knots, ranks) - ranks[0]) / (ranks[-1] - ranks[0])
        if middle == 0:
            return rank
        return (rank + (min(max(value, low), high) - low) / (high - low)) / 2

    return scale


def codeword(level):
    return splitmix(zlib.crc32(level.strip().lower().encode()), 0) % 2**16


def level_axes(present):
    counts = Counter(present)
    if len(counts) == 2:
        levels = sorted(counts)
        return [lambda cell: levels.index(cell) if cell in levels else 0.5]
    kept = [level for level in sorted(counts) if counts[level] > 1 or len(counts) <= 30]
    kept.sort(key=lambda level: -counts[level])
    named, coded = kept[:30], kept[30:]
    axes = [lambda cell, level=level: 0.5 * (cell == level) for level in named]
    for bit in range(16 if coded else 0):
        axes.append(lambda cell, bit=bit: (cell in coded and codeword(cell) >> bit & 1) / 8)
    return axes


def column_axes(cells, ranks_all):
    """A function for each axis of a column, from a cell to its coordinate."""
    present = [cell for cell in cells if not is_missing(cell)]
    if not present:
        return []
    if isinstance(present[0], str):
        axes = level_axes(present)
    else:
        axes, median = [], np.median(present)
        if min(present) < max(present):
            scale = robust_scale(present, ranks_all)
            axes = [lambda cell: scale(median if is_missing(cell) else cell)]
    return axes + [lambda cell: 0.5 * is_missing(cell)] * (len(present) < len(cells))


def with_parts(columns):
    """Timestamps as seconds, and then their hours, weekdays and days of the year."""
    numbers, parts = [], []
    for cells in columns:
        if not any(isinstance(cell, datetime) for cell in cells):
            numbers.append(cells)
            continue
        numbers.append([cell and (cell - datetime(1970, 1, 1)).total_seconds() for cell in cells])
        parts.append([cell and cell.hour for cell in cells])
        parts.append([cell and cell.weekday() for cell in cells])
        parts.append([cell and cell.timetuple().tm_yday for cell in cells])
    return numbers + parts


def encode(columns, ranks_all=False):
    """For each row and column, its coordinates."""
    columns = with_parts(columns)
    axes = [column_axes(cells, ranks_all) for cells in columns]
    return [
        [[axis(cell) for axis in column] for cell, column in zip(row, axes, strict=True)]
        for row in zip(*columns, strict=True)
    ]


def distances(a, b):
    """δ for each column."""
    return [sum(abs(p - q) for p, q in zip(*pair, strict=True)) for pair in zip(a, b, strict=True)]


def weight_step(weights, x, label, others, labels, rate):
    deltas = [distances(x, other) for other in others]
    totals = [sum(w * d for w, d in zip(weights, delta, strict=True)) for delta in deltas]
    if not any(totals):
        return weights
    z = [math.exp(-20 * (total - min(totals)) / np.mean(totals)) for total in totals]
    same = sum(z_k for z_k, other in zip(z, labels, strict=True) if other == label)
    if not same:
        # The limit of g p / (p + 0.05) as S goes to 0.
        return weights
    share, stepped = same / sum(z), []
    for f, weight in enumerate(weights):
        slope = 0
        for z_k, other, delta in zip(z, labels, deltas, strict=True):
            slope += (z_k / sum(z) - (other == label) * z_k / same) * delta[f]
        stepped.append(weight * math.exp(rate * slope * share / (share + 0.05)))
    return [weight / sum(stepped) for weight in stepped]


def splitmix(seed, index):
    """The draws that the file format fixes."""
    z = (seed + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def shuffled(count, seed):
    order = list(range(count))
    for i in range(1, count):
        j = splitmix(seed, i) % (i + 1)
        order[i], order[j] = order[j], order[i]
    return order


def learn_weights(rows, labels, seed):
    """The early and the late weights, for so few rows that each is compared with all others."""
    order = shuffled(len(rows), seed)
    used = [len(axes) > 0 for axes in rows[0]]
    weights, stages = [is_used / sum(used) for is_used in used], []
    for step in range(20 * len(rows)):
        own = order[splitmix(seed, 2 * step) % len(rows)]
        others = [row for row in order if row != own]
        reference_rows, classes = [rows[k] for k in others], [labels[k] for k in others]
        weights = weight_step(weights, rows[own], labels[own], reference_rows, classes, 0.2)
        if (step + 1) % (10 * len(rows)) == 0:
            stages.append(weights)
    return stages
