"""The encoder, the weights and the pooling agree with their references."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from cases import RAW, at_every_level, dense, problems, tensor
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from reference import encoder
from reference.boxes import fuzzy

from artmap_rs import PROBART, FuzzyARTMAP, VotingARTMAP

COLUMNS = {
    "uniform": lambda random, n: random.uniform(size=n),
    "skewed": lambda random, n: np.exp(3 * random.normal(size=n)),
    "sentinel": lambda random, n: np.r_[-9999, random.normal(size=n - 1)],
    "mostly zero": lambda random, n: np.r_[5, 7, np.zeros(n - 2)],
    "constant": lambda random, n: np.full(n, 3.0),
    "two levels": lambda random, n: random.choice(["no", "yes"], n),
    "levels": lambda random, n: random.choice(list("abcde"), n),
}


@st.composite
def tables(draw, max_rows):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_rows = draw(st.integers(8, max_rows))
    columns = []
    for kind in ["uniform", *draw(st.lists(st.sampled_from(list(COLUMNS)), max_size=4))]:
        gaps = random.uniform(size=n_rows) < draw(st.sampled_from([0, 0.02, 0.3]))
        gaps[:3] = False
        columns.append(np.where(gaps, None, COLUMNS[kind](random, n_rows)).tolist())
    return columns, pd.DataFrame(dict(enumerate(columns))), random.integers(3, size=n_rows)


@given(tables(max_rows=70))
def test_rows_lie_as_far_apart_as_the_equations_say(table):
    columns, frame, _ = table
    # With a class for each row, each box is its row.
    model = FuzzyARTMAP(feature_weights="equal", shuffle=False).fit(frame, range(len(frame)))
    boxes, rows = tensor(model, "network.weights"), encoder.encode(columns)
    points = boxes[:, : boxes.shape[1] // 2]
    for i, j in combinations(range(len(rows)), 2):
        expected = sum(encoder.distances(rows[i], rows[j]))
        assert np.abs(points[i] - points[j]).sum() == pytest.approx(expected, abs=1e-7)


@settings(max_examples=15)
@given(tables(max_rows=14), st.integers(0, 99))
def test_feature_weights(table, seed):
    columns, frame, y = table
    early, late = encoder.learn_weights(encoder.encode(columns), y, seed)

    def check():
        model = FuzzyARTMAP(random_state=seed).fit(frame, y)
        np.testing.assert_allclose(tensor(model, "feature_weights.early"), early, atol=1e-5)
        np.testing.assert_allclose(tensor(model, "feature_weights.late"), late, atol=1e-5)

    at_every_level(check)


@given(problems(grids=[0]), st.sampled_from([0.3, 0.9]))
def test_boxes_read_as_neighbours(problem, vigilance):
    assume(len(np.unique(problem.X, axis=0)) == len(problem.X))
    reference, dim = fuzzy(vigilance).fit(problem.X, problem.y), problem.X.shape[1]
    model = FuzzyARTMAP(vigilance=vigilance, readout="neighbors", **RAW).fit(problem.X, problem.y)
    for x, found in zip(problem.queries, model.predict_proba(problem.queries), strict=True):
        boxes, costs = reference.categories, {}
        for j in sorted(range(len(boxes)), key=lambda j: -boxes[j].choice(x))[:8]:
            size = 1 - sum(boxes[j].w) / dim
            costs[j] = (1 - size - boxes[j].match(x)) + 0.05 * size + 0.01
        totals = Counter()
        for j, cost in costs.items():
            totals[reference.label(j)] += (min(costs.values()) / cost) ** 6
        expected = np.array(dense(totals, len(found))) / totals.total()
        np.testing.assert_allclose(found, expected, atol=1e-9)


@settings(max_examples=15)
@given(problems(grids=[0], max_rows=40, min_rows=5))
def test_pooled_answers(problem):
    model = VotingARTMAP(n_voters=7).fit(problem.X, problem.y)
    strengths, offsets = (
        tensor(model, f"network.pool.{name}") for name in ("strengths", "offsets")
    )
    ballots = np.stack([voter.predict_proba(problem.queries) for voter in model.estimators_], 1)
    for row, found in zip(ballots, model.predict_proba(problem.queries), strict=True):
        kinds = encoder.supports(row, [0, 1, 2, 3, 0, 1, 3])
        np.testing.assert_allclose(found, encoder.pooled(kinds, strengths, offsets), atol=1e-9)


@settings(max_examples=15)
@given(problems(grids=[0], max_rows=40, min_rows=5))
def test_pooling_fits_the_answers_given_before_learning(problem):
    X, y, classes = problem.X, problem.y, np.unique(problem.y)
    X = np.r_[X[:1] * 0, X[:1] * 0 + 1, X[2:]]
    voters, cases = [FuzzyARTMAP(**RAW), PROBART(vigilance=0.5, **RAW)], []
    for row in range(len(X)):
        if y[row] in y[:row]:
            ballots = [voter.predict_proba(X[[row]])[0] for voter in voters]
            cases.append((encoder.supports(ballots, [0, 1]), y[row]))
        for voter in voters:
            voter.partial_fit(X[[row]], y[[row]], classes)
    kinds = [FuzzyARTMAP(), PROBART(vigilance=0.5)]
    model = VotingARTMAP(estimators=kinds, n_voters=2, pooling="learned", **RAW).fit(X, y)
    found = (tensor(model, f"network.pool.{name}") for name in ("strengths", "offsets"))
    least = encoder.least_pooling_loss(cases, 2, len(classes))
    assert encoder.pooling_loss(*found, cases) == pytest.approx(least, abs=0.01)
