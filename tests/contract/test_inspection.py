"""Descriptions and explanations say what the model does."""

import html
import pydoc
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matrix import (
    blobs,
    classifiers,
    describes_categories,
    every,
    fine,
    has_outcomes,
    has_shapes,
    has_winner,
    having,
    is_additive,
    is_attributed,
    noise,
    over,
    reads_numbers,
)
from sklearn.base import is_classifier
from sklearn.utils import estimator_html_repr

import artmap_rs


def covered_by(rule, X):
    """The rows that meet a box's text."""
    covered = np.ones(len(X), dtype=bool)
    for condition in [] if rule == "anywhere" else rule.split(" and "):
        low, column, sign, bound = re.fullmatch(
            r"(?:(\S+) <= )?x(\d+) (<=|>=|=) (\S+)", condition
        ).groups()
        values = X[:, int(column)]
        covered &= {
            "<=": values <= float(bound),
            ">=": values >= float(bound),
            "=": values == float(bound),
        }[sign]
        covered &= values >= float(low or "-inf")
    return covered


FORMS = {
    "any": lambda X: X,
    "whole": lambda X: (X * 20).round(),
    "decimal": lambda X: (X * 7 - 3).round(1),
    "multiples": lambda X: (X * 10).round() * 0.1,
    "float32": lambda X: X.round(2).astype(np.float32).astype(float),
    "tiny": lambda X: X * 1e-12,
    "huge": lambda X: X * 1e200,
    "offset": lambda X: X + 1e9,
}


@given(
    st.sampled_from([artmap_rs.FuzzyARTMAP, artmap_rs.BoostedARTMAP, artmap_rs.FuzzyART]),
    st.sampled_from(list(FORMS)),
    st.integers(0, 99),
)
def test_a_boxs_text_covers_the_rows_that_the_box_covers(kind, form, seed):
    X, y = noise(150, 3, seed)
    X = FORMS[form](X)
    model, span = kind().fit(X, y), np.ptp(X, axis=0)
    lines = model.describe(top=None).splitlines()[1:]
    assert len(lines) == model.n_categories_
    for line in lines:
        index, rule = re.fullmatch(r"#(\d+) -> .*?: (.*)", line).groups()
        outside = np.maximum(model.boxes_.lower[int(index)] - X, X - model.boxes_.upper[int(index)])
        in_box, in_text = (outside <= 2e-15 * abs(X).max()).all(axis=1), covered_by(rule, X)
        assert in_box.any()
        assert in_text[in_box].all()
        assert (outside[in_text] <= 1e-3 * span).all()
        assert form not in ("whole", "decimal") or (in_text == in_box).all()


def test_rules_are_by_support_and_leave_out_what_says_nothing():
    frame = pd.DataFrame({"age": [1, 2, 9, 8, 10], "site": 3, "mass": [0.5, 1.5, 0.5, 1.5, 1.0]})
    model = artmap_rs.FuzzyARTMAP(vigilance=0.5, shuffle=False).fit(frame, list("aabbb"))
    assert model.describe().splitlines() == [
        "FuzzyARTMAP (rows: 5, boxes: 2)",
        "#1 -> b (3 rows): age >= 8",
        "#0 -> a (2 rows): age <= 2",
    ]
    assert model.describe(top=1).splitlines()[-1].startswith("... and 1 more")


@over(has_winner, lambda model: not hasattr(model, "max_rules"))
def test_explanations_agree_with_the_model(make):
    (X, y), queries = blobs(spread=2), blobs(seed=1, spread=2)[0]
    model = fine(make).fit(X, y)
    explanations = model.explain(queries)
    assert [e.prediction for e in explanations] == model.predict(queries).tolist()
    for explanation in explanations:
        assert str(explanation.category) in model.describe(None) or not describes_categories(model)
        assert explanation.runner_up.index != explanation.category.index
        if is_classifier(model):
            assert (
                explanation.category.outcome
                == explanation.prediction
                != explanation.runner_up.outcome
            )


def test_the_joint_model_says_which_layer_decided():
    model = artmap_rs.BayesianPolytopeARTMAP().fit(
        *artmap_rs.datasets.make_irregular(random_state=0)
    )
    simplexes = model.simplexes_
    explanations = model.explain(simplexes.vertices.mean(axis=1))
    for index, (explanation, support) in enumerate(
        zip(explanations, simplexes.support, strict=True)
    ):
        assert explanation.category.layer == ("simplexes" if support else "gaussians")
        assert not support or explanation.category.index == len(model.gaussians_) + index


def weighted_gaps(model, boxes, index, x):
    """Each feature's part in the distance from a box, for features in [0, 1]."""
    gaps = np.maximum(np.maximum(boxes.lower[index] - x, x - boxes.upper[index]), 0)
    return gaps * model.feature_importances_


@over(has_winner, reads_numbers, having("_layers"), lambda model: artmap_rs.Boxes in model._layers)
def test_a_boxs_contributions_add_up_to_the_difference_in_distance(make):
    (X, y), queries = noise(200, 6), noise(40, 6, seed=1)[0]
    model = fine(make, bounds=(0, 1), feature_weights=[1, 2, 3, 0, 5, 6]).fit(X, y)
    for x, explanation in zip(queries, model.explain(queries), strict=True):
        near, far = (
            weighted_gaps(model, model.boxes_, category.index, x)
            for category in (explanation.category, explanation.runner_up)
        )
        np.testing.assert_allclose([*explanation.contributions.values()], far - near, atol=1e-12)
        assert explanation.distance == pytest.approx(near.sum())
        assert explanation.runner_up_distance == pytest.approx(far.sum())
        assert explanation.is_inside == (not near.any())
        favouring = [column for column in np.argsort(near - far) if far[column] > near[column]]
        assert [reason.feature for reason in explanation.reasons] == favouring[:5] or not favouring


@over(is_attributed)
def test_an_answer_is_shared_out_among_its_causes(make):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(2100, 3)), columns=["a", "b", "useless"])
    X["plan"] = random.choice(["yes", "no"], 2100)
    score = X.a + 0.7 * X.b + 1.5 * (X.plan == "yes")
    model = make().fit(X[:2000], (score > 1 if is_classifier(make()) else score)[:2000])
    explanations = model.explain(X[2000:])
    answers = (
        model.predict_proba(X[2000:]).max(1) if is_classifier(model) else model.predict(X[2000:])
    )
    amounts = pd.DataFrame([it.contributions for it in explanations])
    np.testing.assert_allclose(
        amounts.sum(axis=1) + [it.base for it in explanations], answers, 0, 1e-9
    )
    assert np.mean([it.reasons[0].feature != "useless" for it in explanations]) >= 0.9
    assert amounts.useless.abs().sum() < 0.05 * amounts.abs().sum().sum()
    assert model.explain(X[2000:2001])[0] == explanations[0]


@over(has_winner, lambda model: artmap_rs.Boxes in model._layers)
def test_no_range_holds_a_value_that_lies_outside_its_box(make):
    (X, y), queries = noise(300, 3), noise(300, 3, seed=1)[0] * 1.4 - 0.2
    model = make().fit(X, y)
    boxes, n_outside = model.boxes_, 0
    for x, explanation in zip(queries, model.explain(queries), strict=True):
        for feature, value, *texts in explanation.reasons:
            for category, text in zip(
                [explanation.category, explanation.runner_up], texts, strict=True
            ):
                if (
                    category
                    and not boxes.lower[category.index, feature]
                    <= value
                    <= boxes.upper[category.index, feature]
                ):
                    low, _, high = text.partition(" to ")
                    assert not float(low) <= value <= float(high or low)
                    n_outside += 1
        index = explanation.category.index
        assert (
            not explanation.is_inside
            or ((boxes.lower[index] <= x) & (x <= boxes.upper[index])).all()
        )
    assert n_outside > 50


def test_a_box_does_not_seem_to_hold_a_new_level():
    X = pd.DataFrame({"kind": list("abc") * 4, "x": [0] * 6 + [9] * 6})
    model = artmap_rs.FuzzyARTMAP(vigilance=0, feature_weights="equal").fit(X, X.x > 0)
    category = model.explain(X)[0].category
    assert (category._range(0, 1), category._range(0, -1)) == ("any", "known levels")


@pytest.mark.parametrize("covariance", ["diag", "full"])
def test_a_gaussians_distance_is_half_the_squared_mahalanobis(covariance):
    X, y = blobs()
    model = artmap_rs.BayesianARTMAP(covariance=covariance, smoothing=0, bounds=(0, 100)).fit(X, y)
    for x, explanation in zip(X + 1, model.explain(X + 1), strict=True):
        index = explanation.category.index
        offset, spread = x - model.gaussians_.means[index], model.gaussians_.covariances[index]
        pull = np.linalg.solve(spread if covariance == "full" else np.diag(spread), offset)
        assert explanation.distance == pytest.approx(offset @ pull / 2)


@over(reads_numbers, has_outcomes)
def test_an_explanation_is_short_and_names_the_feature_that_matters(make):
    X, y = noise(150, 40)
    frame = pd.DataFrame(X).add_suffix(" is a very long name indeed" * 9).assign(kind=y.astype(str))
    frame["kind"] += " and a very long level" * 20
    model = make(feature_weights=[0.05] * 40 + [1]).fit(frame, y)
    for explanation in model.explain(frame[:20]):
        assert len(str(explanation)) <= 800
        assert str(explanation) == repr(explanation)
        if is_attributed(model):
            total = (explanation.probability or explanation.prediction) - explanation.base
        else:
            total = explanation.runner_up_distance - explanation.distance
        assert sum(explanation.contributions.values()) == pytest.approx(total)
    firsts = Counter(e.reasons[0].feature for e in model.explain(frame) if e.reasons)
    assert not is_classifier(model) or firsts.most_common(1)[0][0] == "kind"


def test_a_description_shows_the_weightiest_conditions():
    X, weights = np.array([[0] * 7, [1] * 7, [2] * 7]), [1, 7, 3, 2, 6, 5, 4]
    model = artmap_rs.FuzzyARTMAP(feature_weights=weights, shuffle=False).fit(X, [0, 1, 2])
    first = "#0 -> 0 (1 row): x1 = 0 and x2 = 0 and x4 = 0 and x5 = 0 and x6 = 0 and 2 more"
    assert model.describe().splitlines()[1] == first
    assert model.describe(conditions=1).splitlines()[1].endswith(": x1 = 0 and 6 more")
    assert model.describe(conditions=None).splitlines()[1].count(" = 0") == 7
    assert repr(model.describe()) == model.describe()


@over(has_shapes)
def test_shapes_have_a_short_repr_and_a_frame(make):
    X, y = blobs(n_features=2)
    model = make().fit(pd.DataFrame(X, columns=["a", "b"]), y)
    for shapes in (getattr(model, f"{layer.section}_") for layer in model._layers):
        frame = shapes.to_frame()
        assert len(repr(shapes)) < 120
        assert frame["support"].tolist() == shapes.support.tolist()
        assert any(name.endswith("b]") for name in frame)
    if hasattr(model, "boxes_"):
        assert model.boxes_.to_frame()["upper[b]"].tolist() == model.boxes_.upper[:, 1].tolist()


@every
def test_help_starts_with_the_models_own_parameters(make):
    signature = pydoc.plain(pydoc.render_doc(type(make()))).split("(*, ")[1].split(")\n")[0]
    assert ":" not in signature
    assert not signature.startswith("bounds")


@classifiers
def test_odd_names_are_shown_as_text(make):
    X, y = blobs(n_features=2)
    frame = pd.DataFrame(X, columns=["$\\nosuch$", "<b>one\ntwo"])
    labels = np.array(["$5 to $9^", "<i>\nx", "_low"])[y]
    model = make().fit(frame, labels)
    assert "<b>one\\ntwo" in model.describe(None) or "$\\nosuch$" in model.describe(None)
    assert "-> <i>\\nx " in model.describe(None) or is_additive(model)
    explanation = model.explain(frame)[1]
    for shown in (model.describe(None), explanation, getattr(model, "rules_", explanation)):
        assert ("&lt;b&gt;" if is_additive(model) else "&lt;i&gt;") in shown._repr_html_()
        assert not re.search("<[bi]>", shown._repr_html_())
        assert "mathjax_ignore" in shown._repr_html_()
    page = estimator_html_repr(model)
    assert "<b>one" not in page
    assert "<i>\n" not in page
    assert html.escape(type(model).__name__) in page
