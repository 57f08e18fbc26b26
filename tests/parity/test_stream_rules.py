"""Eviction, widening and a stream's first rows agree with their references."""

from functools import partial

import numpy as np
import pytest
from cases import RAW, count_table, problems, tensor, tracking
from hypothesis import given
from hypothesis import strategies as st
from matrix import having, is_single, noise, over, tensors
from reference.boxes import Box, fuzzy
from reference.gaussians import Gaussian
from reference.streams import Limited, WideningBoxes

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
def test_at_each_doubling_a_young_stream_is_as_if_it_had_known_its_bounds(make, n_rows):
    (X, y), streamed = noise(n_rows, 3), make(bounds="minmax")
    X *= np.arange(1, n_rows + 1)[:, np.newaxis]
    for x, label in zip(X, y, strict=True):
        streamed.learn_one(x, label)
    learned = tensors(streamed)
    expected = tensors(make(bounds=streamed.bounds_, shuffle=False).fit(X, y))
    for name in (name for name in expected if name.startswith("network.")):
        np.testing.assert_allclose(learned[name], expected[name], atol=1e-9)
    assert len(learned["sample.classes"]) == n_rows % 256
