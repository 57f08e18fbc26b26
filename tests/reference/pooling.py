"""An ensemble's learned pooling."""

import math

import numpy as np
from scipy.optimize import minimize


def supports(ballots, kinds):
    """F for each kind and class, from each voter's probabilities."""
    return np.array(
        [
            np.mean([np.log(p + 0.05) for p, k in zip(ballots, kinds, strict=True) if k == kind], 0)
            for kind in sorted(set(kinds))
        ]
    )


def pooled(kind_supports, strengths, offsets, floor=0.002):
    scores = offsets + sum(a * f for a, f in zip(strengths, kind_supports, strict=True))
    shares = np.exp(scores - scores.max())
    return (1 - floor) * shares / shares.sum() + floor / len(shares)


def pooling_loss(strengths, offsets, cases):
    pull = 2 * sum((a - 1.5 / len(strengths)) ** 2 for a in strengths)
    misses = sum(-math.log(pooled(f, strengths, offsets, 0)[label]) for f, label in cases)
    return misses + sum(b * b for b in offsets) + pull


def least_pooling_loss(cases, n_kinds, n_classes):
    return minimize(
        lambda v: pooling_loss(v[:n_kinds], v[n_kinds:], cases),
        np.r_[np.ones(n_kinds), np.zeros(n_classes)],
        bounds=[(0, None)] * n_kinds + [(None, None)] * n_classes,
    ).fun
