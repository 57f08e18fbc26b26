"""The box models equal their references exactly."""

import numpy as np
import pytest
from cases import (
    RAW,
    assert_same_answers,
    at_every_level,
    count_table,
    dense,
    problems,
    tensor,
    tracking,
)
from hypothesis import given
from hypothesis import strategies as st
from matrix import noise
from reference.boosted import Boosted
from reference.boxes import Regressor, fuzzy, neighbours, vote

import artmap_rs

resonance = st.fixed_dictionaries(
    {
        "vigilance": st.sampled_from([0, 0.5, 0.75, 0.9, 1]),
        "alpha": st.sampled_from([1e-9, 1e-3, 2.0]),
        "learning_rate": st.sampled_from([1.0, 1.0, 0.4]),
    }
)
epochs = st.sampled_from([1, 4])


def assert_same_boxes(model, reference, problem):
    queries = problem.queries.tolist()
    expected = {
        "weights": [box.w for box in reference.categories],
        "counts": count_table(reference.counts, problem.y.max() + 1),
        "epochs": reference.epochs,
        "winners": [reference.apply(x) for x in queries],
    }

    def check():
        model.fit(problem.X, problem.y)
        assert expected == {
            "weights": tensor(model, "network.weights").tolist(),
            "counts": model.boxes_.class_counts.tolist(),
            "epochs": model.n_iter_,
            "winners": model.apply(queries).tolist(),
        }

    at_every_level(check)


@given(problems(), resonance, tracking, epochs)
def test_fuzzy_artmap(problem, params, tracking, max_iter):
    reference = fuzzy(**params, **tracking).fit(problem.X.tolist(), problem.y, max_iter)
    model = artmap_rs.FuzzyARTMAP(**params, **tracking, max_iter=max_iter, **RAW)
    assert_same_boxes(model, reference, problem)
    assert_same_answers(model, reference, problem.queries)


@given(problems(), resonance, epochs)
def test_fuzzy_art(problem, params, max_iter):
    problem = problem._replace(y=0 * problem.y)
    reference = fuzzy(**params, supervised=False).fit(problem.X.tolist(), problem.y, max_iter)
    assert_same_boxes(artmap_rs.FuzzyART(**params, max_iter=max_iter, **RAW), reference, problem)


@given(problems(), resonance)
def test_probart(problem, params):
    reference = fuzzy(**params, supervised=False).fit(problem.X.tolist(), problem.y)
    model = artmap_rs.PROBART(**params, **RAW)
    assert_same_boxes(model, reference, problem)
    assert_same_answers(model, reference, problem.queries)


@given(problems(), resonance, tracking, st.sampled_from([1, 3, None]), st.sampled_from([0, 1, 10]))
def test_art_emap(problem, params, tracking, n_active, contrast):
    reference = fuzzy(**params, **tracking).fit(problem.X.tolist(), problem.y)
    model = artmap_rs.ARTEMAP(**params, **tracking, n_active=n_active, contrast=contrast, **RAW)
    assert_same_boxes(model, reference, problem)
    queries, n_classes = problem.queries.tolist(), len(model.classes_)
    shares = np.array(
        [dense(vote(reference, x, n_active, contrast, 3), n_classes) for x in queries]
    )
    ranked = np.sort(np.c_[shares, np.zeros(len(shares))], axis=1)
    answered = [
        None if reference.predict_or_abstain(x) is None or best < 2 * second else label
        for x, label, (*_, second, best) in zip(queries, shares.argmax(axis=1), ranked, strict=True)
    ]

    def check():
        np.testing.assert_allclose(model.predict_proba(queries), shares, atol=1e-12)
        assert model.predict(queries).tolist() == shares.argmax(axis=1).tolist()
        assert model.predict_or_abstain(queries).tolist() == answered

    at_every_level(check)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@given(
    problems(max_rows=80),
    st.fixed_dictionaries(
        {
            "desired_error": st.sampled_from([0, 0.1, 0.3]),
            "initial_vigilance": st.sampled_from([0, 0.1, 0.8]),
            "vigilance_step": st.sampled_from([0.1, 0.3]),
            "alpha": st.sampled_from([1e-3, 1.0]),
            "max_iter": st.sampled_from([3, 40]),
        }
    ),
)
def test_boosted_artmap(problem, params):
    reference = Boosted(**params).fit(problem.X.tolist(), problem.y)
    model, templates = artmap_rs.BoostedARTMAP(**params, **RAW), reference.templates

    def check():
        boxes = model.fit(problem.X, problem.y).boxes_
        assert tensor(model, "network.weights").tolist() == [t.w for t in templates]
        assert boxes.vigilance.tolist() == [t.vigilance for t in templates]
        assert boxes.class_counts.tolist() == count_table(
            [t.counts for t in templates], len(model.classes_)
        )
        assert model.history_.training_error.tolist() == reference.errors

    at_every_level(check)
    assert_same_answers(model, reference, problem.queries)


@pytest.mark.parametrize("kind", [artmap_rs.FuzzyARTMAPRegressor, artmap_rs.PROBARTRegressor])
@given(
    problems(min_rows=2), st.sampled_from([0.5, 0.9]), st.integers(1, 2), st.sampled_from([1, 4])
)
def test_regressors(kind, problem, vigilance, n_outputs, n_active):
    Y = np.random.default_rng(0).uniform(size=(len(problem.X), n_outputs))
    Y[0], Y[1] = 0, 1
    inputs = fuzzy(vigilance, supervised=kind is artmap_rs.FuzzyARTMAPRegressor)
    reference = Regressor(inputs, 0.8).fit(problem.X.tolist(), Y.tolist())
    expected = [reference.predict(x, n_active, 30) for x in problem.queries.tolist()]
    model = kind(vigilance=vigilance, target_vigilance=0.8, n_active=n_active, **RAW).fit(
        problem.X, Y
    )
    assert tensor(model, "network.weights").tolist() == [box.w for box in inputs.categories]
    assert tensor(model, "targets.weights").tolist() == [
        box.w for box in reference.targets.categories
    ]
    np.testing.assert_allclose(model.predict(problem.queries), expected, atol=1e-12)


def test_lowered_vigilance_does_not_revive_a_category_that_was_passed_over():
    # For the last row the order is: the wide box of class 0, which fails vigilance, then the
    # point of class 1, whose reset lowers the vigilance to below the wide box's match.
    X, y = [[0.3], [0.49], [0.65], [0.52]], [0, 0, 1, 0]
    model = artmap_rs.FuzzyARTMAP(vigilance=0.8, match_tracking="MT-", epsilon=0.2, **RAW).fit(X, y)
    assert model.boxes_.lower.ravel().tolist() == [0.3, 0.65, 0.52]


def test_a_repeated_point_passes_full_vigilance():
    X, y = noise(200, 7)
    assert (np.c_[X, 1 - X].cumsum(axis=1)[:, -1] < 7).any()
    model = artmap_rs.FuzzyARTMAP(vigilance=1, max_iter=3, **RAW).fit(X, y)
    assert model.n_categories_ == len(X)
    assert model.predict_or_abstain(X).tolist() == y.tolist()


@given(problems(), st.sampled_from([0.3, 0.9, 0.99]), st.booleans())
def test_boxes_read_as_neighbours(problem, vigilance, supervised):
    (X, y, queries), make = problem, artmap_rs.FuzzyARTMAP if supervised else artmap_rs.PROBART
    reference = fuzzy(vigilance, supervised=supervised).fit(X.tolist(), y)
    model = make(vigilance=vigilance, readout="neighbors", **RAW).fit(X, y)
    counts = np.array(count_table(reference.counts, len(model.classes_)))
    expected = []
    for x in queries.tolist():
        sizes = [1 - sum(box.w) / len(x) for box in reference.categories]
        gaps = [
            1 - size - box.match(x) for size, box in zip(sizes, reference.categories, strict=True)
        ]
        weights = neighbours(zip(gaps, sizes, strict=True), counts.sum(axis=1))
        totals = sum(weight * counts[j] / counts[j].sum() for j, weight in weights.items())
        expected.append(totals / totals.sum())
    at_every_level(
        lambda: np.testing.assert_allclose(model.predict_proba(queries), expected, atol=1e-9)
    )
