"""The clusterers agree with their references."""

from functools import partial

import numpy as np
import pytest
from cases import RAW, at_every_level, problems, tensor
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import graph
from reference.art import Artmap
from reference.familiarity import novelty
from reference.gaussians import Bayesian, Gaussian
from reference.grouped import DualVigilance, smart, topo
from reference.patterns import Pattern
from reference.rounded import Ellipsoid, Sphere

import artmap_rs

ball_params = st.fixed_dictionaries(
    {
        "max_radius": st.sampled_from([1.5, 4.0]),
        "alpha": st.sampled_from([1e-3, 1.0]),
        "learning_rate": st.sampled_from([1.0, 0.4]),
    }
)
ball_vigilances = st.sampled_from([0.5, 0.9, 0.97, 1])
epochs = st.sampled_from([1, 3])
box_params = st.fixed_dictionaries(
    {"alpha": st.sampled_from([1e-3, 2.0]), "learning_rate": st.sampled_from([1.0, 0.4])}
)


def assert_same_categories(model, categories, problem, name, expected, tolerance):
    """The tensor of this `name` is as `expected`, and the same category wins each query."""
    numbers = range(len(categories))
    winners = [max(numbers, key=lambda j: categories[j].choice(x)) for x in problem.queries]

    def check():
        model.fit(problem.X)
        np.testing.assert_allclose(tensor(model, f"network.{name}"), expected, 0, tolerance)
        assert model.apply(problem.queries).tolist() == winners

    at_every_level(check)


def clustered(found, vigilance, problem, max_iter):
    reference = Artmap(found, vigilance, supervised=False)
    return reference.fit(problem.X, 0 * problem.y, max_iter).categories


@given(problems(max_rows=80), ball_vigilances, ball_params, epochs)
def test_hypersphere_art(problem, vigilance, params, max_iter):
    balls = clustered(partial(Sphere, **params), vigilance, problem, max_iter)
    model = artmap_rs.HypersphereART(vigilance=vigilance, max_iter=max_iter, **params, **RAW)
    assert_same_categories(model, balls, problem, "centers", [b.center for b in balls], 0)


@given(problems(grids=[0], max_rows=80), ball_vigilances, ball_params, st.sampled_from([0.3, 1.0]))
def test_ellipsoid_art(problem, vigilance, params, axis_ratio):
    params = params | {"axis_ratio": axis_ratio}
    balls = clustered(partial(Ellipsoid, **params), vigilance, problem, 1)
    model = artmap_rs.EllipsoidART(vigilance=vigilance, **params, **RAW)
    assert_same_categories(model, balls, problem, "centers", [b.center for b in balls], 1e-12)


@given(
    problems(grids=[0], max_rows=60),
    st.sampled_from([0, 0.01, 0.6]),
    st.sampled_from([0.1, 0.5]),
    epochs,
)
def test_gaussian_art(problem, vigilance, std, max_iter):
    gaussians = clustered(partial(Gaussian, variance=std**2), vigilance, problem, max_iter)
    model = artmap_rs.GaussianART(vigilance=vigilance, initial_std=std, max_iter=max_iter, **RAW)
    assert_same_categories(model, gaussians, problem, "means", [g.mean for g in gaussians], 1e-12)


@given(
    problems(grids=[0], max_rows=60),
    st.sampled_from([0.05, 0.2, 1.0]),
    st.sampled_from([0.1, 1.0]),
    st.sampled_from(["diag", "full"]),
)
def test_bayesian_art(problem, width, ratio, covariance):
    params = {"category_width": width, "initial_variance_ratio": ratio, "covariance": covariance}
    reference = Bayesian(**params, min_class_probability=0, smoothing=0)
    gaussians = reference.fit(problem.X, 0 * problem.y).categories
    model = artmap_rs.BayesianART(**params, **RAW)
    assert_same_categories(model, gaussians, problem, "means", [g.mean for g in gaussians], 1e-12)


@given(
    problems(max_dim=40), st.sampled_from([0, 0.3, 0.5, 1]), st.sampled_from([1e-3, 1, 50]), epochs
)
def test_art1(problem, vigilance, alpha, max_iter):
    patterns = clustered(partial(Pattern, alpha=alpha), vigilance, problem, max_iter)
    words = [
        [sum(1 << bit % 32 for bit in pattern.bits if bit // 32 == word) for word in range(n_words)]
        for pattern in patterns
        for n_words in [-(-problem.X.shape[1] // 32)]
    ]
    model = artmap_rs.ART1(vigilance=vigilance, alpha=alpha, max_iter=max_iter, **RAW)
    assert_same_categories(model, patterns, problem, "patterns", words, 0)


def in_order_of_appearance(labels):
    firsts = list(dict.fromkeys(labels))
    return [firsts.index(label) for label in labels]


def assert_same_clusters(model, reference, rows):
    expected = in_order_of_appearance([reference.predict(x) for x in rows.tolist()])
    assert in_order_of_appearance(model.predict(rows).tolist()) == expected


@given(problems(), st.sampled_from([(0.9, 0.7), (0.75, 0.75), (1, 0.8), (0.95, 0)]), box_params)
def test_dual_vigilance_art(problem, vigilances, params):
    params = params | dict(zip(["vigilance", "lower_vigilance"], vigilances, strict=True))
    reference = DualVigilance(**params)
    for x in problem.X.tolist():
        reference.learn(x)

    def check():
        model = artmap_rs.DualVigilanceART(**params, **RAW).fit(problem.X)
        weights = tensor(model, "network.modules.0.weights")
        assert weights.tolist() == [box.w for box in reference.boxes]
        assert tensor(model, "network.clusters").tolist() == reference.clusters
        assert_same_clusters(model, reference, problem.queries)

    at_every_level(check)


@given(
    problems(grids=[0, 4, 8], max_rows=200, max_dim=4),
    st.fixed_dictionaries(
        {
            "n_layers": st.integers(1, 3),
            "vigilance": st.sampled_from([0.5, 0.75, 0.9]),
            "alpha": st.sampled_from([1e-3, 2.0]),
            "second_learning_rate": st.sampled_from([0, 0.5]),
            "min_support": st.sampled_from([1, 2, 4]),
            "pruning_interval": st.sampled_from([1, 15, 1000]),
        }
    ),
)
def test_topo_art(problem, params):
    reference = topo(problem.X.tolist(), **params)
    dim = problem.X.shape[1]
    expected = sorted((*box.w[:dim], reference.rows[box]) for box in reference.boxes)

    def check():
        model = artmap_rs.TopoART(**params, **RAW).fit(problem.X)
        boxes = model.boxes_
        assert sorted(map(tuple, np.c_[boxes.lower, boxes.support].tolist())) == expected
        assert_same_clusters(model, reference, problem.queries)
        assert (boxes.labels[model.links_[:, 0]] == boxes.labels[model.links_[:, 1]]).all()

    at_every_level(check)


@given(problems(), st.sampled_from([(0.6,), (0, 0.8), (0.5, 0.75, 0.9, 1)]), box_params)
def test_smart(problem, vigilances, params):
    layers = smart(problem.X.tolist(), vigilances, **params)
    expected = [[layers[-1].ranking(x)[0] for x in problem.queries.tolist()]]
    for layer in layers[:0:-1]:
        expected.insert(0, [layer.label(j) for j in expected[0]])

    def check():
        model = artmap_rs.SMART(vigilances=vigilances, **params, **RAW).fit(problem.X)
        for depth, layer in enumerate(layers):
            weights = tensor(model, f"network.modules.{depth}.weights")
            assert weights.tolist() == [box.w for box in layer.categories]
        coarsest, *finer = model.predict_layers(problem.queries).T.tolist()
        assert finer == expected[1:]
        assert coarsest == model.predict(problem.queries).tolist()
        assert in_order_of_appearance(coarsest) == in_order_of_appearance(expected[0])

    at_every_level(check)


@st.composite
def clumps(draw):
    """Rows in up to six clumps of unequal sizes and widths, some of which touch."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_rows, dim, n_clumps = (
        draw(st.integers(1, 160)),
        draw(st.integers(1, 4)),
        random.integers(1, 7),
    )
    clump = random.choice(n_clumps, n_rows, p=random.dirichlet([2] * n_clumps))
    centres = random.uniform(0.25, 0.75, (n_clumps, dim))
    widths = random.uniform(0.005, 0.05, (n_clumps, 1))
    return random.normal(centres[clump], widths[clump]).clip(0, 1)


@pytest.mark.filterwarnings("ignore:n_clusters=")
@settings(max_examples=40)
@given(clumps(), st.sampled_from([8, 30, 70]), st.sampled_from([None, None, 1, 2, 5]))
def test_graph_art(X, budget, n_clusters):
    expected = graph.clusters(graph.categories_of(X.tolist(), budget), n_clusters)
    rows = [[*mean, n, number] for number, it in enumerate(expected) for mean, n in it]
    *numbers, clusters = np.array(sorted(rows)).T

    def check():
        model = artmap_rs.GraphART(n_clusters=n_clusters, max_categories=budget, **RAW)
        found = model.fit(X).centroids_
        order = np.argsort(found.means[:, 0])
        np.testing.assert_allclose(np.c_[found.means, found.support][order].T, numbers, 0, 1e-12)
        labels = found.labels[order].tolist()
        assert in_order_of_appearance(labels) == in_order_of_appearance(clusters.tolist())

    at_every_level(check)


@given(clumps(), st.sampled_from([8, 30, 500]))
def test_novelty_art(X, budget):
    categories = graph.categories_of(X.tolist(), budget)
    queries = np.r_[X[:5], np.random.default_rng(0).uniform(-0.5, 1.5, (8, X.shape[1]))]
    expected = [novelty(categories, x) for x in queries.tolist()]

    def check():
        model = artmap_rs.NoveltyART(max_categories=budget, **RAW, contamination=0.1).fit(X)
        np.testing.assert_allclose(model.score_samples(queries), expected, 1e-6, 1e-12)

    at_every_level(check)
