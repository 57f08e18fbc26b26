"""The polytope models agree with their reference and with scipy, and keep their invariants."""

from itertools import combinations

import numpy as np
import pytest
from cases import RAW, dense, problems
from hypothesis import assume, given
from hypothesis import strategies as st
from reference import simplexes as reference
from reference.gaussians import Bayesian

import artmap_rs
from artmap_rs._core import Simplex


def full_rank_problems(**options):
    """The first two rows differ in every column, as the reference has no constant columns."""

    def begin_apart(problem):
        problem.X[1] = np.where(problem.X[0] == problem.X[1], problem.X[0] < 0.5, problem.X[1])
        return problem

    return problems(min_rows=2, max_rows=30, **options).map(begin_apart)


def listed(simplexes):
    rows = zip(
        simplexes.vertices.tolist(),
        simplexes.labels.tolist(),
        simplexes.support.tolist(),
        strict=True,
    )
    return sorted(rows)


def assert_same_simplexes(ours, expected):
    rows = [(np.array(s.vertices).tolist(), s.label, s.support) for s in expected.simplexes]
    assert listed(ours) == sorted(rows)
    polytopes = sorted({s.polytope for s in expected.simplexes})
    members = [
        (np.array(s.vertices).tolist(), polytopes.index(s.polytope)) for s in expected.simplexes
    ]
    assert sorted(zip(ours.vertices.tolist(), ours.polytope, strict=True)) == sorted(members)


@pytest.mark.parametrize("growth", ["single", "distributed"])
@given(full_rank_problems())
def test_polytope_artmap(growth, problem):
    expected = reference.Polytope(growth).fit(problem.X.tolist(), problem.y)
    model = artmap_rs.PolytopeARTMAP(growth=growth, **RAW).fit(problem.X, problem.y)
    assert_same_simplexes(model.simplexes_, expected)
    loose = model.loose_points_
    assert set(zip(map(tuple, loose.points.tolist()), loose.labels, strict=True)) == expected.loose
    assert model.predict(problem.queries).tolist() == [expected.predict(x) for x in problem.queries]
    graded = [expected.predict_proba(x, len(model.classes_)) for x in problem.queries]
    np.testing.assert_allclose(model.predict_proba(problem.queries), graded, rtol=1e-5)


@given(full_rank_problems(grids=[0]), st.integers(0, 2), st.sampled_from(["single", "distributed"]))
def test_bayesian_polytope_artmap(problem, min_support, growth):
    params = {
        "category_width": 0.1,
        "initial_variance_ratio": 0.1,
        "min_class_probability": 0.5,
        "smoothing": 0,
        "covariance": "diag",
    }
    gaussians = Bayesian(**params).fit(problem.X, problem.y)
    mesh = reference.Polytope(growth).fit(problem.X.tolist(), problem.y)
    model = artmap_rs.BayesianPolytopeARTMAP(
        min_support=min_support, growth=growth, **params, **RAW
    ).fit(problem.X, problem.y)
    assert_same_simplexes(model.simplexes_, mesh)
    for x in [*problem.queries, *(np.mean(s.vertices, axis=0) for s in mesh.simplexes)]:
        label, shares = (
            mesh.inside(x, min_support),
            dense(gaussians.posterior(x), len(model.classes_)),
        )
        if label is None:
            assert shares[model.predict_one(x)] == pytest.approx(max(shares))
        else:
            assert model.predict_one(x) == label


def random_simplex(random, dim, grid, shared=()):
    while True:
        vertices = (
            random.integers(grid + 1, size=(dim + 1, dim)) / grid
            if grid
            else random.uniform(size=(dim + 1, dim))
        )
        vertices[: len(shared)] = np.reshape(shared, (-1, dim))
        if abs(np.linalg.det(vertices[1:] - vertices[0])) > 1e-5:
            return random.permutation(vertices)


@pytest.mark.parametrize("dim", range(1, 7))
@pytest.mark.parametrize("grid", [0, 2])
def test_the_overlap_test_agrees_with_linprog(dim, grid):
    random, outcomes = np.random.default_rng(dim), set()
    for trial in range(200):
        first = random_simplex(random, dim, grid)
        second = random_simplex(random, dim, grid, first[: trial % (dim + 1)])
        expected = reference.overlaps(first, second)
        outcomes.add(expected)
        assert Simplex(first).overlaps(Simplex(second)) == expected
        assert Simplex(second).overlaps(Simplex(first)) == expected
    assert outcomes == {True, False}


@pytest.mark.parametrize("dim", range(1, 7))
@pytest.mark.parametrize("grid", [0, 2])
def test_distances_agree_with_a_quadratic_programme(dim, grid):
    random = np.random.default_rng(dim)
    for _ in range(300):
        vertices = random_simplex(random, dim, grid)
        x = random.integers(-2, 7, dim) / 4 if grid else random.uniform(-0.5, 1.5, dim)
        assert Simplex(vertices).distance(x) == pytest.approx(
            reference.distance(vertices, x), abs=1e-10
        )


@pytest.mark.parametrize("kind", [artmap_rs.PolytopeARTMAP, artmap_rs.BayesianPolytopeARTMAP])
@given(problems(max_rows=36), st.booleans(), st.sampled_from(["minmax", (0, 1)]))
def test_no_simplex_overlaps_another_or_holds_another_class(kind, problem, has_line, bounds):
    X, y, model, checked = problem.X.copy(), problem.y, kind(bounds=bounds), set()
    if has_line:
        X[::2] = X[::2, :1]
    assume(len(X) > 2)
    for seen in range(1, len(X) + 1):
        simplexes = model.learn_one(X[seen - 1], y[seen - 1]).simplexes_
        varies = np.ptp(X[:seen], axis=0) > 0
        shapes = simplexes.vertices[:, :, varies]
        for vertices, label in zip(shapes, simplexes.labels, strict=True):
            others = X[:seen][y[:seen] != label][:, varies]
            assert not any(reference.contains(vertices, x) for x in others)
        for pair in combinations(shapes, 2):
            if (key := np.round(pair, 9).tobytes()) not in checked:
                checked.add(key)
                assert not reference.overlaps(*pair)


def test_the_trees_find_what_a_plain_scan_finds():
    X, y = artmap_rs.datasets.make_noisy_circle(3000, random_state=0)
    model = artmap_rs.PolytopeARTMAP(**RAW).fit(X, y)
    simplexes, loose = model.simplexes_, model.loose_points_
    assert min(len(simplexes), len(loose)) > 150
    shapes = [Simplex(vertices) for vertices in simplexes.vertices]
    assert not any(a.overlaps(b) for a, b in combinations(shapes, 2))
    for vertices, label in zip(simplexes.vertices, simplexes.labels, strict=True):
        others = np.c_[X, np.ones(len(X))][y != label]
        assert (np.linalg.solve(np.c_[vertices, np.ones(3)].T, others.T).min(axis=0) < 0).all()
    queries = np.random.default_rng(0).uniform(size=(300, 2))
    for x, score in zip(queries, model.score_samples(queries), strict=True):
        nearest = min(
            *(shape.distance(x) for shape in shapes), np.linalg.norm(loose.points - x, axis=1).min()
        )
        assert -score == pytest.approx(nearest, abs=1e-9)
