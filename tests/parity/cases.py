"""Generated problems for comparing the core with the reference."""

from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from matrix import tensors

from artmap_rs import _core

RAW = {"bounds": (0, 1), "shuffle": False, "abstain_rate": None}

tracking = st.fixed_dictionaries(
    {
        "match_tracking": st.sampled_from(["MT+", "MT-", "off"]),
        "epsilon": st.sampled_from([1e-10, 1e-3, 0.05]),
    }
)


class Problem(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    queries: np.ndarray


@st.composite
def problems(draw, grids=(0, 1, 3, 4, 10), max_rows=120, max_dim=5, min_rows=1):
    """Rows on a grid, where ties abound, or anywhere for grid 0. Some are repeated."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_rows, dim = int(random.integers(min_rows, max_rows + 1)), draw(st.integers(1, max_dim))
    grid, n_classes = draw(st.sampled_from(grids)), draw(st.integers(1, 4))
    rows = random.uniform(size=(n_rows + 12, dim))
    if grid:
        rows = (rows * grid).round() / grid
    repeats = random.uniform(size=len(rows)) < draw(st.sampled_from([0, 0.3]))
    repeats[:2] = False
    rows[repeats] = rows[random.integers(n_rows, size=repeats.sum())]
    X, queries = rows[:n_rows], rows[n_rows:]
    y = np.minimum(X[:, 0] * n_classes, n_classes - 1).astype(int)
    wrong = random.uniform(size=n_rows) < draw(st.sampled_from([0, 0.15, 1]))
    y[wrong] = random.integers(n_classes, size=wrong.sum())
    # The estimators ignore a query's value in a constant column; the equations do not.
    queries = np.where(np.ptp(X, axis=0) == 0, X[0], queries)
    return Problem(X, np.unique(y, return_inverse=True)[1], queries)


@contextmanager
def simd_level(level):
    _core.force_simd_level(level)
    try:
        yield
    finally:
        _core.force_simd_level(_core.simd_levels()[0])


def at_every_level(check):
    for level in _core.simd_levels():
        with simd_level(level):
            check()


def tensor(model, name):
    return tensors(model)[name]


def count_table(counts, n_classes):
    return [[row[label] for label in range(n_classes)] for row in counts]


def dense(shares, n_classes):
    return [shares.get(label, 0) for label in range(n_classes)]


def assert_same_answers(model, reference, queries):
    """For a model in which the winner takes all."""
    queries, n_classes = queries.tolist(), len(model.classes_)
    predicted = [reference.predict(x) for x in queries]
    graded = [reference.predict_proba(x, n_classes) for x in queries]
    recognised = [reference.predict_or_abstain(x) for x in queries]

    def check():
        assert model.predict(queries).tolist() == predicted
        assert model.predict_proba(queries).argmax(axis=1).tolist() == predicted
        np.testing.assert_allclose(model.predict_proba(queries), graded, rtol=1e-8)
        assert model.predict_or_abstain(queries).tolist() == recognised

    at_every_level(check)
