"""The encoder and the weights agree with their references."""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from cases import at_every_level, tensor
from hypothesis import given, settings
from hypothesis import strategies as st
from matrix import voters_of
from reference import encoder
from scipy.spatial.distance import pdist

from artmap_rs import FuzzyARTMAP, VotingARTMAP

COLUMNS = {
    "uniform": lambda random, n: random.uniform(size=n),
    "skewed": lambda random, n: np.exp(3 * random.normal(size=n)),
    "sentinel": lambda random, n: np.r_[-9999, random.normal(size=n - 1)],
    "common sentinels": lambda random, n: np.r_[
        -9999,
        1e6,
        0.5,
        np.where(random.uniform(size=n - 3) < 0.3, -9999, random.normal(size=n - 3)),
    ],
    "timestamps": lambda random, n: (
        random.integers(10**9, 2 * 10**9, n).astype("M8[s]").astype(object)
    ),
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
        missing = random.uniform(size=n_rows) < draw(st.sampled_from([0, 0.02, 0.3]))
        missing[:3] = False
        columns.append(np.where(missing, None, COLUMNS[kind](random, n_rows)).tolist())
    return columns, pd.DataFrame(dict(enumerate(columns))), random.integers(3, size=n_rows)


@given(tables(max_rows=70), st.booleans())
def test_rows_lie_as_far_apart_as_the_equations_say(table, is_ensemble):
    columns, frame, _ = table
    # With a class for each row, each box is its row.
    make = (
        partial(VotingARTMAP, estimators=[FuzzyARTMAP()], n_voters=1)
        if is_ensemble
        else FuzzyARTMAP
    )
    model = make(feature_weights="equal", shuffle=False).fit(frame, range(len(frame)))
    boxes = tensor(voters_of(model)[0], "network.weights")
    rows = encoder.encode(columns, ranks_all=is_ensemble)
    points = boxes[:, : boxes.shape[1] // 2]
    for i, j in combinations(range(len(rows)), 2):
        expected = sum(encoder.distances(rows[i], rows[j]))
        assert np.abs(points[i] - points[j]).sum() == pytest.approx(expected, abs=1e-7)


@settings(max_examples=10)
@given(st.integers(0, 2**32), st.integers(31, 45))
def test_levels_beyond_the_30th_have_codewords(seed, n_levels):
    numbers = np.r_[
        np.arange(n_levels).repeat(2), np.random.default_rng(seed).integers(60, size=40)
    ]
    cells = [f"Shop {number}" for number in numbers]
    model = FuzzyARTMAP(feature_weights="equal", shuffle=False)
    boxes = tensor(model.fit(np.c_[cells], range(len(cells))), "network.weights")
    expected = np.array(encoder.encode([cells]))[:, 0]
    assert expected.shape[1] == 46
    assert pdist(boxes[:, :46], "cityblock").tolist() == pdist(expected, "cityblock").tolist()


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
