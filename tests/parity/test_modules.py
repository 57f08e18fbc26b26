"""The additive models agree with their reference, given the modules that they have chosen."""

import math

import numpy as np
import pytest
from cases import at_every_level
from hypothesis import given, settings
from hypothesis import strategies as st
from matrix import tensors
from reference import additive, pooling

from artmap_rs import AdditiveARTMAP, AdditiveARTMAPRegressor, VotingARTMAP

PLAIN = {"bounds": (0, 1), "shuffle": False, "n_modules": 12}
seeds = st.integers(0, 2**32 - 1)


def table(seed, n_rows, n_classes=2):
    """Rows with gaps in their first column, a smooth target, and its classes."""
    random = np.random.default_rng(seed)
    X = random.uniform(size=(n_rows, 5))
    target = np.sin(6 * X[:, 0] * X[:, 1]) + X[:, 2] + random.normal(0, 0.2, n_rows)
    X[::7, 0] = np.nan
    return X, target, target.argsort().argsort() * n_classes // n_rows


def listed(X):
    return [[None if math.isnan(value) else value for value in row] for row in X.tolist()]


def modules_of(model):
    saved = tensors(model)
    columns = saved["additive.inputs.columns"].tolist()
    all_axes, corners = (
        iter(saved[f"additive.modules.{it}"].tolist()) for it in ("axes", "corners")
    )
    modules = []
    for n_axes, most_boxes, size_limit, n_boxes in saved["additive.modules.shapes"].tolist():
        axes = [(columns[it[0]], it[1]) for it in (next(all_axes) for _ in range(n_axes))]
        boxes = [[it.to_bytes(n_axes, "little") for it in next(corners)] for _ in range(n_boxes)]
        is_table = most_boxes == 0
        modules.append(
            additive.Intervals(*axes[0])
            if is_table
            else additive.Module(axes, size_limit, most_boxes, boxes)
        )
    return modules


def field_of(model, name="additive.map_field"):
    modules = modules_of(model)
    ends = np.cumsum([len(module) for module in modules])
    parts = np.split(tensors(model)[name].astype(float), ends[:-1])
    numbers = [part[:, :-1].tolist() for part in parts]
    return additive.MapField(modules, numbers, [part[:, -1].tolist() for part in parts])


def terms_of(model):
    saved = {name.removeprefix("additive.line."): it for name, it in tensors(model).items()}
    parts = [saved["inputs"], saved["means"], saved["deviations"], saved["slopes"][:, 0]]
    return list(zip(*(part.tolist() for part in parts), strict=True))


@pytest.mark.parametrize(("n_classes", "n_rows"), [(2, 260), (3, 60), (5, 60), (17, 60)])
@settings(max_examples=2)
@given(seed=seeds)
def test_a_fitted_classifier(seed, n_classes, n_rows):
    (X, _, y), queries = table(seed, n_rows, n_classes), table(seed + 1, 20)[0]
    model = AdditiveARTMAP(random_state=seed, **PLAIN).fit(X, y)
    modules = modules_of(model)
    field, offsets, n_epochs = additive.fitted_classifier(modules, listed(X), y.tolist(), seed)
    assert model.n_iter_ == n_epochs
    winners = [[module.winner(row) for module in modules] for row in listed(queries)]
    expected = [additive.probabilities(field.scores(row), offsets) for row in winners]

    def check():
        assert model.apply(queries).tolist() == winners
        assert model.apply(queries[:3]).tolist() == winners[:3]
        np.testing.assert_allclose(model.predict_proba(queries), expected, atol=1e-3)

    at_every_level(check)


@pytest.mark.parametrize("n_rows", [60, 260])
@settings(max_examples=2)
@given(seed=seeds)
def test_a_fitted_regressor(seed, n_rows):
    (X, y, _), queries = table(seed, n_rows), table(seed + 1, 20)[0]
    model = AdditiveARTMAPRegressor(random_state=seed, **PLAIN).fit(X, y)
    parts = modules_of(model), terms_of(model)
    predict, n_epochs = additive.fitted_regressor(*parts, listed(X), y.tolist(), seed)
    assert model.n_iter_ == n_epochs
    np.testing.assert_allclose(
        model.predict(queries), list(map(predict, listed(queries))), atol=1e-3
    )


@given(seed=seeds)
@settings(max_examples=6)
def test_the_line_is_ridge_regression(seed):
    X, y, _ = table(seed, 200)
    X = np.nan_to_num(X, nan=0.5)
    slopes = [
        term[3] for term in terms_of(AdditiveARTMAPRegressor(random_state=seed, **PLAIN).fit(X, y))
    ]
    training = additive.shuffled(200, seed)[40:]
    Z = (X[training] - X[training].mean(axis=0)) / X[training].std(axis=0)
    targets = (y[training] - y.mean()) / y.std()
    expected = np.linalg.solve(Z.T @ Z + 2 * 5 * np.eye(5), Z.T @ targets)
    np.testing.assert_allclose(slopes, expected, atol=1e-3)


@pytest.mark.parametrize("coverage", [0.5, 0.9, 0.99])
def test_intervals(coverage):
    (X, y, _), queries = table(0, 300), table(1, 20)[0]
    model = AdditiveARTMAPRegressor(**PLAIN).fit(X, y)
    saved, field = tensors(model), field_of(model, "additive.error_sizes.map_field")
    ratio = additive.conformal_ratio(saved["additive.error_sizes.ratios"][:, 0], coverage)
    (offset,) = saved["additive.error_sizes.offsets"]
    sizes = [y.std() * math.exp(offset + field.scores_of(row)[0]) for row in listed(queries)]
    expected = model.predict(queries)[:, np.newaxis] + np.outer(sizes, [-ratio, ratio])
    np.testing.assert_allclose(model.predict_interval(queries, coverage), expected, atol=1e-4)


@settings(max_examples=8)
@given(seed=seeds, n_classes=st.sampled_from([2, 3]))
def test_a_stream_between_two_reviews(seed, n_classes):
    X = table(seed, 120)[0]
    y = np.arange(120) % n_classes
    model = AdditiveARTMAP(random_state=seed, **PLAIN).partial_fit(X[:70], y[:70])
    field, offsets = field_of(model), tensors(model)["additive.offsets"].tolist()
    for row, label in zip(listed(X[70:]), y[70:].tolist(), strict=True):
        additive.learn_class(field, offsets, row, label)
    found = field_of(model.partial_fit(X[70:], y[70:]))
    assert [it.boxes for it in found.modules] == [it.boxes for it in field.modules]
    for part in ("numbers", "squares"):
        own, expected = (np.concatenate(getattr(it, part)) for it in (found, field))
        np.testing.assert_allclose(own, expected, atol=1e-4)


@settings(max_examples=5)
@given(seed=seeds)
def test_the_ensemble_blends_it_with_the_voters_who_alone_decide_a_later_class(seed):
    (X, _, y), queries = table(seed, 80, 3), table(seed + 1, 10)[0]
    model = VotingARTMAP(n_voters=4, **PLAIN).fit(X, y).learn_one(queries[1], 3)
    saved, field = tensors(model), field_of(model)
    pool, blend = (
        [saved[f"{part}.{name}"] for name in ("strengths", "offsets")]
        for part in ("network.pool", "blend")
    )
    ballots = np.stack([voter.predict_proba(queries) for voter in model.estimators_], 1)
    for row, ballot, found in zip(
        listed(queries), ballots, model.predict_proba(queries), strict=True
    ):
        voted = pooling.pooled(pooling.supports(ballot, range(4)), pool[0], np.r_[pool[1], 0])
        own = additive.probabilities(field.scores_of(row), saved["additive.offsets"])
        known = pooling.pooled(np.log(np.array([own, voted[:3]]) + 0.001), *blend)
        np.testing.assert_allclose(found, [*(1 - voted[3]) * known, voted[3]], atol=1e-5)
