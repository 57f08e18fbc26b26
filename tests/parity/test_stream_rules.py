"""Eviction, widening, forgetting, abstention and a stream's first rows match their references."""

from functools import partial

import numpy as np
import pytest
from cases import RAW, count_table, problems, tensor, tracking
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from matrix import having, is_single, noise, over, tensors
from reference.boxes import Box, fuzzy
from reference.drift import Drift
from reference.encoder import weight_step
from reference.familiarity import familiarity, threshold
from reference.gaussians import Gaussian
from reference.streams import Forgetful, Limited, WideningBoxes

import artmap_rs

limits = st.integers(4, 12)


@given(problems(), limits, st.sampled_from([0.5, 0.9]), st.booleans())
def test_a_full_model_of_boxes(problem, limit, vigilance, is_supervised):
    reference = Limited(limit, False, Box, vigilance, supervised=is_supervised)
    reference.fit(problem.X.tolist(), problem.y)
    kind = artmap_rs.FuzzyARTMAP if is_supervised else artmap_rs.PROBART
    model = kind(vigilance=vigilance, max_categories=limit, **RAW).fit(problem.X, problem.y)
    assert tensor(model, "network.weights").tolist() == [box.w for box in reference.categories]
    assert model.boxes_.class_counts.tolist() == count_table(reference.counts, problem.y.max() + 1)


@given(problems(grids=[0], max_rows=60), limits, tracking)
def test_a_full_model_of_gaussians(problem, limit, tracking):
    reference = Limited(limit, True, partial(Gaussian, variance=0.01), 0.1, **tracking)
    reference.fit(problem.X, problem.y)
    model = artmap_rs.GaussianARTMAP(
        vigilance=0.1, initial_std=0.1, max_categories=limit, **tracking, **RAW
    )
    means = model.fit(problem.X, problem.y).gaussians_.means
    np.testing.assert_allclose(means, [c.mean for c in reference.categories], atol=1e-12)


@given(st.integers(0, 2**32), st.integers(2, 4), st.sampled_from([0.6, 0.9]), st.floats(0, 0.1))
def test_boxes_under_widening_bounds(seed, dim, vigilance, growth):
    X, y = noise(80, dim, seed)
    X = (X - 0.3) * np.exp(growth * np.arange(80))[:, np.newaxis] + 50
    reference = WideningBoxes(fuzzy(vigilance))
    model = artmap_rs.FuzzyARTMAP(vigilance=vigilance, bounds="minmax")
    for x, label in zip(X.tolist(), y, strict=True):
        reference.learn(x, label)
        model.learn_one(x, label)
    np.testing.assert_array_equal(model.bounds_, (reference.low, reference.high))
    expected = [reference.corners(box) for box in reference.model.categories]
    np.testing.assert_allclose(np.stack([model.boxes_.lower, model.boxes_.upper], 1), expected)


@over(is_single, lambda model: having("_width")(model) or having("max_radius")(model))
@pytest.mark.parametrize("n_rows", [2, 16, 256])
def test_at_each_doubling_a_stream_in_warm_up_is_as_if_it_had_known_its_bounds(make, n_rows):
    (X, y), streamed = noise(n_rows, 3), make(bounds="minmax")
    X *= np.arange(1, n_rows + 1)[:, np.newaxis]
    for x, label in zip(X, y, strict=True):
        streamed.learn_one(x, label)
    learned = tensors(streamed)
    expected = tensors(make(bounds=streamed.bounds_, shuffle=False).fit(X, y))
    del expected["network.checksums"]
    for name in (name for name in expected if name.startswith("network.")):
        np.testing.assert_allclose(learned[name], expected[name], atol=1e-9)
    assert len(learned["sample.classes"]) == n_rows % 256


@given(problems(), st.integers(1, 40), st.none() | limits, st.sampled_from([0.5, 0.9]))
def test_boxes_with_a_horizon(problem, horizon, limit, vigilance):
    reference = Forgetful(horizon, limit, Box, vigilance).fit(problem.X.tolist(), problem.y)
    model = artmap_rs.FuzzyARTMAP(vigilance=vigilance, horizon=horizon, max_categories=limit, **RAW)
    model.fit(problem.X, problem.y)
    assert tensor(model, "network.weights").tolist() == [box.w for box in reference.categories]
    assert model.boxes_.class_counts.tolist() == count_table(reference.counts, problem.y.max() + 1)


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.integers(2, 4), st.integers(1, 12), limits)
def test_the_drift_ensemble(seed, dim, horizon, limit):
    (X, y), horizons = noise(70, dim, seed, n_classes=3), (horizon, None)
    model = artmap_rs.DriftARTMAP(horizons=horizons, max_categories=limit, **RAW)
    reference = Drift(horizons, limit, dim, seed=0)
    for row, (x, label) in enumerate(zip(X.tolist(), y, strict=True)):
        if row > 1:
            found = list(model.predict_proba_one(x).values())
            np.testing.assert_allclose(found, reference.predict_proba(x), atol=1e-9)
        model.learn_one(x, label)
        reference.learn(x, label)
    trust = np.reshape(reference.trust, (len(horizons), -1)).sum(axis=1)
    np.testing.assert_allclose(model.horizon_weights_, trust / trust.sum())


def test_a_model_that_forgets_weighs_a_row_against_the_latest():
    X, y = noise(701, 3)
    model = artmap_rs.DriftARTMAP(feature_weights="learned", **RAW).fit(X[:700], y[:700])
    rows, before = X[..., np.newaxis], tensor(model, "feature_weights.late")
    stepped = weight_step(before, rows[700], y[700], rows[444:700], y[444:700], 0.1)
    after = tensor(model.learn_one(X[700], y[700]), "feature_weights.late")
    np.testing.assert_allclose(after, 0.9999 * np.array(stepped) + 0.0001 / 3)


@given(problems(grids=[0], min_rows=3), st.sampled_from([0.02, 0.2, 0.7]))
def test_familiarity_and_its_threshold(problem, rate):
    assume(len(np.unique(problem.X, axis=0)) == len(problem.X))
    # A class that is small beside the others has an allowance, which is tested on its own.
    assume(np.bincount(problem.y).min() >= 0.2 * len(problem.y) / (problem.y.max() + 1))
    reference, scores = fuzzy(0.8), []
    for time, (x, label) in enumerate(zip(problem.X.tolist(), problem.y, strict=True)):
        scores.append(familiarity(reference, x) if label in problem.y[:time] else None)
        reference.learn(x, label)
    scores = scores[-(len(scores) // 2) :]
    assume(any(score is not None for score in scores))
    model = artmap_rs.FuzzyARTMAP(vigilance=0.8, **RAW | {"abstain_rate": rate})
    model.fit(problem.X, problem.y)
    queries = noise(30, problem.X.shape[1])[0]
    expected = np.array([familiarity(reference, x) for x in queries.tolist()])
    np.testing.assert_allclose(model.score_samples(queries), expected)
    least = threshold(scores, rate)
    assert model.threshold_ == pytest.approx(least)
    is_clear = abs(expected - least) > 1e-9
    assert (model.predict_or_abstain(queries).mask == (expected < least))[is_clear].all()
