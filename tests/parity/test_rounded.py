"""The sphere and ellipsoid models agree with their references."""

from functools import partial

import numpy as np
from cases import RAW, assert_same_answers, at_every_level, count_table, problems, tensor, tracking
from hypothesis import given
from hypothesis import strategies as st
from reference.art import Artmap
from reference.rounded import Ellipsoid, Sphere

import artmap_rs

ball_params = st.fixed_dictionaries(
    {
        "max_radius": st.sampled_from([1.5, 4.0]),
        "alpha": st.sampled_from([1e-3, 1.0]),
        "learning_rate": st.sampled_from([1.0, 0.4]),
    }
)
vigilances = st.sampled_from([0.5, 0.9, 0.97, 1])


def assert_same_balls(model, reference, problem, tolerance):
    reference.fit(problem.X.tolist(), problem.y)
    balls = reference.categories

    def check():
        shapes = getattr(model.fit(problem.X, problem.y), "spheres_", None) or model.ellipsoids_
        assert shapes.class_counts.tolist() == count_table(reference.counts, problem.y.max() + 1)
        np.testing.assert_allclose(shapes.centers, [b.center for b in balls], 0, tolerance)
        np.testing.assert_allclose(
            tensor(model, "network.radii"), [b.radius for b in balls], 0, tolerance
        )

    at_every_level(check)
    assert_same_answers(model, reference, problem.queries)


@given(problems(max_rows=80), vigilances, ball_params, tracking)
def test_hypersphere_artmap(problem, vigilance, params, tracking):
    model = artmap_rs.HypersphereARTMAP(vigilance=vigilance, **params, **tracking, **RAW)
    assert_same_balls(model, Artmap(partial(Sphere, **params), vigilance, **tracking), problem, 0)


@given(
    problems(grids=[0], max_rows=80), vigilances, ball_params, tracking, st.sampled_from([0.3, 1.0])
)
def test_ellipsoid_artmap(problem, vigilance, params, tracking, axis_ratio):
    params = params | {"axis_ratio": axis_ratio}
    model = artmap_rs.EllipsoidARTMAP(vigilance=vigilance, **params, **tracking, **RAW)
    assert_same_balls(
        model, Artmap(partial(Ellipsoid, **params), vigilance, **tracking), problem, 1e-12
    )


def test_an_ellipsoid_in_the_datas_units_passes_through_its_two_rows():
    X = np.array([[10.0, 200], [12, 260], [0, 0], [100, 1000]])
    shapes = artmap_rs.EllipsoidARTMAP(shuffle=False).fit(X, [0, 0, 1, 1]).ellipsoids_
    matrix = np.diag(shapes.radii[0] ** 2) + np.outer(shapes.foci[0], shapes.foci[0])
    offsets = X[:2] - shapes.centers[0]
    np.testing.assert_allclose(np.diag(offsets @ np.linalg.solve(matrix, offsets.T)), 1)
