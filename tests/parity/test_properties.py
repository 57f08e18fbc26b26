"""What the encoder and a default stream must do, whatever their rules.

The references repeat those rules, so they would share a wrong one.
"""

import numpy as np
import pandas as pd
import pytest
from cases import count_table, tensor
from hypothesis import given, settings
from hypothesis import strategies as st
from matrix import noise
from reference import encoder
from reference.boxes import fuzzy
from test_encoder import COLUMNS, tables

from artmap_rs import DriftARTMAP, FuzzyARTMAP

seeds = st.integers(0, 2**32)
numbers = st.sampled_from(["uniform", "skewed", "sentinel", "common sentinels", "mostly zero"])


def points(X):
    """The encoded rows. With a class for each row, each box is its row."""
    model = FuzzyARTMAP(feature_weights="equal", shuffle=False).fit(X, range(len(X)))
    boxes = tensor(model, "network.weights")
    return boxes[:, : boxes.shape[1] // 2]


def distances(X):
    encoded = points(X)
    return np.abs(encoded[:, np.newaxis] - encoded).sum(axis=2)


@given(seeds, numbers)
def test_a_scale_keeps_order_and_fills_its_axis(seed, kind):
    values = np.sort(COLUMNS[kind](np.random.default_rng(seed), 60))
    encoded = points(values[:, np.newaxis])[:, 0]
    np.testing.assert_array_equal(np.sign(np.diff(encoded)), np.sign(np.diff(values)))
    assert (encoded[0], encoded[-1]) == pytest.approx((0, 1))


@given(seeds, numbers, st.sampled_from([-8.0, 2**-20, 2**20]))
def test_units_and_direction_do_not_matter(seed, kind, factor):
    values = COLUMNS[kind](np.random.default_rng(seed), 65)[:, np.newaxis]
    np.testing.assert_allclose(distances(factor * values), distances(values), atol=1e-9)


@given(tables(max_rows=40), seeds)
def test_the_order_of_rows_and_columns_and_the_names_of_levels_do_not_matter(table, seed):
    frame, random = table[1], np.random.default_rng(seed)
    order = random.permutation(len(frame))
    other = frame.iloc[order, ::-1].replace({"a": "z", "no": "zero"})
    np.testing.assert_allclose(distances(other), distances(frame)[np.ix_(order, order)], atol=1e-9)


@given(seeds, st.sampled_from([-1e300, -9999, 1e6]))
def test_a_wild_value_leaves_the_rest_half_of_the_axis(seed, wild):
    values = np.r_[np.random.default_rng(seed).normal(size=99), wild]
    assert np.ptp(points(values[:, np.newaxis])[:-1]) >= 0.5 - 1e-9


@settings(max_examples=10)
@given(seeds, st.integers(0, 4), st.sampled_from(["fit", "partial_fit"]))
def test_the_column_that_decides_the_class_far_outweighs_any_other(seed, column, learn):
    X = noise(600, 5, seed)[0]
    model = getattr(FuzzyARTMAP(), learn)(X, X[:, column] > 0.5)
    weights = model.feature_importances_
    assert weights[column] > 2 * np.delete(weights, column).max()


@given(seeds, st.lists(numbers, min_size=1, max_size=3), st.sampled_from([8, 32, 64]))
def test_at_each_doubling_a_default_stream_is_the_reference_on_its_rows_so_far(seed, kinds, n_rows):
    random = np.random.default_rng(seed)
    columns = [COLUMNS[kind](random, n_rows).tolist() for kind in ["uniform", *kinds]]
    y = np.r_[0, 1, 2, random.integers(3, size=n_rows - 3)]
    model = FuzzyARTMAP(vigilance=0.7, feature_weights="equal")
    for x, label in zip(np.transpose(columns), y, strict=True):
        model.learn_one(x, label)
    rows = [[axes[0] for axes in row] for row in encoder.encode(columns)]
    reference = fuzzy(0.7).fit(rows, y)
    expected = [box.w for box in reference.categories]
    np.testing.assert_allclose(tensor(model, "network.weights"), expected, atol=1e-7)
    assert model.boxes_.class_counts.tolist() == count_table(reference.counts, 3)


@settings(max_examples=5)
@given(seeds, numbers)
def test_categories_stay_where_their_rows_were_while_the_scales_change(seed, kind):
    random = np.random.default_rng(seed)
    X = np.c_[COLUMNS[kind](random, 1100), random.normal(size=1100) * np.linspace(1, 30, 1100)]
    boxes = FuzzyARTMAP().partial_fit(X, range(len(X))).boxes_
    np.testing.assert_allclose(boxes.lower, X, rtol=1e-6, atol=1e-6)
    np.testing.assert_allclose(boxes.upper, X, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_a_sample_has_rows_from_all_along_the_stream(seed):
    X = pd.DataFrame({"time": np.arange(4000.0), "noise": noise(4000, 1)[0][:, 0]})
    model = FuzzyARTMAP(random_state=seed).partial_fit(X, X["noise"] > 0.5)
    times = tensor(model, "sample.rows")[:, 0]
    assert len(set(times)) == 256
    # Each quarter has 64 on average, with a deviation of 7.
    assert np.abs(np.bincount(times.astype(int) // 1000) - 64).max() < 25


def test_the_sample_of_a_model_that_forgets_is_its_latest_rows():
    X = np.c_[np.arange(1000.0), noise(1000, 1)[0]]
    times = tensor(DriftARTMAP().fit(X, X[:, 1] > 0.5), "sample.rows")[:, 0]
    assert sorted(times) == list(range(1000 - 256, 1000))
