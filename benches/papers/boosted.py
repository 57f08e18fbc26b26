"""Tables 1 to 8 of "Boosted ARTMAP". The published figures are those of Verzi et al. (1998)."""

import numpy as np
from report import markdown

import artmap_rs
from artmap_rs import datasets

from . import samples, spread

DISTRIBUTIONS = {
    1: (datasets.make_separated_gaussians, 0.1),
    2: (datasets.make_nested_gaussians, 0.2),
    3: (datasets.make_overlapping_gaussians, 0.25),
}
METHODS = ("Fuzzy ARTMAP", "PROBART", "ART-EMAP", "Boosted ARTMAP")
#: Table: distribution, training rows, and for each method its epochs, templates, no
#: predictions and errors. The test sets are ten times the training sets.
COMPARISONS = {
    1: (
        2,
        100,
        [
            (4.0, 19.5, 32.1, 197.9),
            (1.0, 11.7, 67.2, 611.4),
            (4.1, 18.2, 36.5, 473.4),
            (17.5, 7.6, 34.1, 211.9),
        ],
    ),
    2: (
        2,
        1000,
        [
            (7.6, 135.3, 80.3, 1890.5),
            (1.0, 32.3, 169.5, 6347.8),
            (9.8, 120.6, 5250.0, 1064.2),
            (22.9, 8.7, 42.5, 1794.0),
        ],
    ),
    3: (
        3,
        100,
        [
            (3.5, 31.9, 23.6, 346.2),
            (1.0, 21.8, 109.0, 283.5),
            (3.5, 29.7, 173.5, 72.6),
            (9.6, 3.7, 13.5, 305.1),
        ],
    ),
    4: (
        3,
        1000,
        [
            (7.1, 210.8, 22.1, 3406.9),
            (1.0, 56.8, 153.8, 5392.0),
            (8.7, 195.2, 4868.9, 103.3),
            (43.2, 14.9, 45.3, 2670.1),
        ],
    ),
}
SIZES = (50, 100, 1000, 10_000)
#: Table: distribution, method, and for each size its epochs, templates and total error in %.
CURVES = {
    5: (
        2,
        "Fuzzy ARTMAP",
        [(3.0, 12.5, 25.2), (3.9, 20.0, 23.5), (7.6, 133.8, 19.7), (9.5, 1250.5, 18.9)],
    ),
    6: (
        2,
        "Boosted ARTMAP",
        [(10.6, 4.7, 31.1), (12.4, 6.3, 27.3), (16.4, 11.0, 18.9), (19.2, 8.3, 18.0)],
    ),
    7: (
        3,
        "Fuzzy ARTMAP",
        [(2.9, 20.1, 36.5), (3.7, 32.9, 37.3), (7.2, 207.4, 35.1), (9.6, 2205.4, 34.8)],
    ),
    8: (
        3,
        "Boosted ARTMAP",
        [(10.1, 4.1, 32.5), (9.2, 4.2, 31.9), (15.5, 7.9, 27.1), (23.8, 12.6, 25.6)],
    ),
}
SEEDS = 100


def run(method, distribution, n_rows, n_test):
    """Epochs, templates, and abstentions and errors in %, each for every seed."""
    make, desired_error = DISTRIBUTIONS[distribution]
    model = {
        "Fuzzy ARTMAP": artmap_rs.FuzzyARTMAP(max_iter=100),
        "PROBART": artmap_rs.PROBART(vigilance=0.9),
        "ART-EMAP": artmap_rs.ARTEMAP(max_iter=100, n_active=None),
        "Boosted ARTMAP": artmap_rs.BoostedARTMAP(desired_error=desired_error),
    }[method].set_params(bounds=(0, 1), shuffle=False, abstain_rate=None, n_jobs=-1)
    results = []
    for training, (X, y) in samples(make, n_rows, n_test, SEEDS):
        answers = model.fit(*training).predict_or_abstain(X)
        wrong = (answers != y).filled(False)
        results.append(
            [model.n_iter_, model.n_categories_, 100 * answers.mask.mean(), 100 * wrong.mean()]
        )
    return np.transpose(results)


def beside(published, ours):
    return [
        f"{value:.1f} → {spread(values)}" for value, values in zip(published, ours, strict=True)
    ]


def sections():
    header = ["Method", "Epochs", "Templates", "No prediction, %", "Errors, %"]
    rows = ([method, *map(spread, run(method, 1, 100, 1000))] for method in METHODS)
    yield "### Distribution 1, 100 rows"
    yield "The paper prints no table, and reports next to no errors."
    yield markdown(header, list(rows))
    for number, (distribution, n_rows, published) in COMPARISONS.items():
        in_percent = np.array(published) / [1, 1, n_rows / 10, n_rows / 10]
        rows = (
            [method, *beside(row, run(method, distribution, n_rows, 10 * n_rows))]
            for method, row in zip(METHODS, in_percent, strict=True)
        )
        yield f"### Table {number}: distribution {distribution}, {n_rows:,} rows"
        yield markdown(header, list(rows))
    for number, (distribution, method, published) in CURVES.items():
        rows = []
        for n_rows, row in zip(SIZES, published, strict=True):
            epochs, templates, abstentions, errors = run(method, distribution, n_rows, 30_000)
            rows.append([f"{n_rows:,}", *beside(row, [epochs, templates, abstentions + errors])])
        yield f"### Table {number}: {method} on distribution {distribution}"
        yield markdown(["Rows", "Epochs", "Templates", "Errors and no predictions, %"], rows)
