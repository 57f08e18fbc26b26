"""Rules, explanations and pictures say what the model does."""

import html
import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matrix import blobs, classifiers, every, is_single, noise, over
from sklearn.base import is_classifier
from sklearn.utils import estimator_html_repr

import artmap_rs
from artmap_rs.plot import plot_boosting_path, plot_categories, plot_decision_regions


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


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


@every
def test_explanations_agree_with_the_model(make):
    (X, y), queries = blobs(spread=2), blobs(seed=1, spread=2)[0]
    model = make().fit(X, y)
    explanations = model.explain(queries)
    assert [e.prediction for e in explanations] == model.predict(queries).tolist()
    for explanation in explanations:
        owner = model if is_single(model) else model.estimators_[explanation.voter]
        assert str(explanation.category) in owner.describe(top=None)
        assert explanation.runner_up.index != explanation.category.index
        if is_classifier(model) and is_single(model):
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


@classifiers
def test_odd_names_are_shown_as_text(make):
    X, y = blobs(n_features=2)
    frame = pd.DataFrame(X, columns=["$\\nosuch$", "<b>one\ntwo"])
    labels = np.array(["$5 to $9^", "<i>\nx", "_low"])[y]
    model = make().fit(frame, labels)
    assert "<b>one\\ntwo" in model.describe(None)
    assert "-> <i>\\nx (" in model.describe(None)
    page = estimator_html_repr(model)
    assert "<b>one" not in page
    assert "<i>\n" not in page
    assert html.escape(type(model).__name__) in page
    ax = plot_decision_regions(model, frame, labels, features=list(frame), resolution=10)
    ax.figure.canvas.draw()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("$\\nosuch$", "<b>one\\ntwo")
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [
        "$5 to $9^",
        "<i>\\nx",
        "_low",
        "abstains",
    ]


@over(is_single)
@pytest.mark.parametrize("n_features", [2, 4])
def test_every_category_is_drawn(make, n_features):
    model = make().fit(*blobs(n_features=n_features))
    ax = plot_categories(model, features=(1, 0), top=None)
    ax.figure.canvas.draw()
    drawn = sum(max(len(c.get_paths()), len(c.get_offsets())) for c in ax.collections)
    assert drawn == model.n_categories_


def test_a_box_is_drawn_where_it_is():
    model = artmap_rs.FuzzyARTMAP(vigilance=0).fit([[1, 0, 20], [3, 5, 70]], [0, 0])
    outline = plot_categories(model, features=(2, 0)).collections[0].get_paths()[0]
    np.testing.assert_allclose(outline.get_extents().extents, [20, 1, 70, 3])


@every
def test_regions_are_pale_where_the_model_abstains(make):
    X, y = blobs(n_features=2, spread=0.3)
    image = plot_decision_regions(make().fit(X, y), X, y, resolution=21).images[0].get_array()
    assert image[0, -1, 3] < image[10, 10, 3]
    assert image[1, 1, :3].tolist() != image[-2, -2, :3].tolist()


def test_the_boosting_path():
    model = artmap_rs.BoostedARTMAP().fit(*blobs())
    np.testing.assert_array_equal(
        plot_boosting_path(model).lines[0].get_ydata(), model.history_.training_error
    )


@pytest.mark.parametrize("features", [(0, 3), (0,), ("a", "b"), 0, (0.0, 1.0)])
def test_unknown_features_are_refused(features):
    with pytest.raises(ValueError, match="features must be two"):
        plot_categories(artmap_rs.FuzzyARTMAP().fit(*blobs()), features=features)
