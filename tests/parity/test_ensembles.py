"""The pooling agrees with its reference, and its short cuts with the plain sum."""

import numpy as np
import pytest
from cases import RAW, at_every_level, problems, tensor
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import pooling

from artmap_rs import PROBART, DriftARTMAP, FuzzyARTMAP, VotingARTMAP


@settings(max_examples=15)
@given(problems(grids=[0], max_rows=40, min_rows=5))
def test_pooled_answers(problem):
    model = VotingARTMAP(n_voters=7, n_modules=0).fit(problem.X, problem.y)
    strengths, offsets = (
        tensor(model, f"network.pool.{name}") for name in ("strengths", "offsets")
    )
    ballots = np.stack([voter.predict_proba(problem.queries) for voter in model.estimators_], 1)
    for row, found in zip(ballots, model.predict_proba(problem.queries), strict=True):
        kinds = pooling.supports(row, [0, 1, 2, 3, 0, 1, 2])
        np.testing.assert_allclose(found, pooling.pooled(kinds, strengths, offsets), atol=1e-9)


@settings(max_examples=15)
@given(problems(grids=[0], max_rows=40, min_rows=5))
def test_pooling_fits_the_answers_given_before_learning(problem):
    X, y, classes = problem.X, problem.y, np.unique(problem.y)
    X = np.r_[X[:1] * 0, X[:1] * 0 + 1, X[2:]]
    voters, cases = [FuzzyARTMAP(**RAW), PROBART(vigilance=0.5, **RAW)], []
    for row in range(len(X)):
        if y[row] in y[:row]:
            ballots = [voter.predict_proba(X[[row]])[0] for voter in voters]
            cases.append((pooling.supports(ballots, [0, 1]), y[row]))
        for voter in voters:
            voter.partial_fit(X[[row]], y[[row]], classes)
    kinds = [FuzzyARTMAP(), PROBART(vigilance=0.5)]
    model = VotingARTMAP(estimators=kinds, n_voters=2, pooling="learned", **RAW).fit(X, y)
    found = (tensor(model, f"network.pool.{name}") for name in ("strengths", "offsets"))
    least = pooling.least_pooling_loss(cases, 2, len(classes))
    assert pooling.pooling_loss(*found, cases) == pytest.approx(least, abs=0.01)


@settings(max_examples=25)
@given(problems(min_rows=5), st.sampled_from([VotingARTMAP, DriftARTMAP]))
def test_an_ensemble_answers_many_rows_as_it_does_each_alone(problem, make):
    model, rows = make().fit(problem.X, problem.y), np.r_[problem.queries, problem.X]
    alone = np.vstack([model.predict_proba(rows[[row]]) for row in range(len(rows))])

    def check():
        np.testing.assert_array_equal(model.predict_proba(rows), alone)
        np.testing.assert_array_equal(model.predict(rows), alone.argmax(axis=1))

    at_every_level(check)
