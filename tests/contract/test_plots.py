"""Pictures show what the model does."""

import numpy as np
import pandas as pd
import pytest
from matrix import (
    blobs,
    classifiers,
    has_outcomes,
    has_shapes,
    is_attributed,
    noise,
    online_classifiers,
    over,
    reads_numbers,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import artmap_rs
from artmap_rs.plot import (
    plot_boosting_path,
    plot_categories,
    plot_decision_regions,
    plot_explanation,
    plot_stream,
)


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@classifiers
def test_odd_names_are_drawn_as_text(make):
    """Drawing would fail on these if they were read as mathematics."""
    X, y = blobs(n_features=2)
    frame = pd.DataFrame(X, columns=["$\\nosuch$", "<b>one\ntwo"])
    labels = np.array(["$5 to $9^$", "<i>\nx", "_low"])[y]
    model = make().fit(frame, labels)
    ax = plot_decision_regions(model, frame, labels, features=list(frame), resolution=10)
    ax.figure.canvas.draw()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("$\\nosuch$", "<b>one\\ntwo")
    assert legend_of(ax) == ["$5 to $9^$", "<i>\\nx", "_low", "abstains"]
    explanation = model.explain(frame[:1])[0]
    if is_attributed(model):
        ax = plot_explanation(explanation)
        ax.figure.canvas.draw()
        assert ax.get_xlabel() == "probability of $5 to $9^$"
    elif explanation.runner_up:
        ax = plot_explanation(explanation)
        ax.figure.canvas.draw()
        assert legend_of(ax)[0] == "for $5 to $9^$"
        assert not any(
            text.get_parse_math() for text in [*ax.get_yticklabels(), *ax.get_legend().get_texts()]
        )


@over(has_shapes)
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


@over(reads_numbers)
def test_regions_are_pale_where_the_model_abstains(make):
    X, y = blobs(n_features=2, spread=0.3)
    image = plot_decision_regions(make().fit(X, y), X, y, resolution=21).images[0].get_array()
    assert image[0, -1, 3] < image[10, 10, 3]
    assert image[1, 1, :3].tolist() != image[-2, -2, :3].tolist() or not has_outcomes(make())


def test_the_boosting_path():
    model = artmap_rs.BoostedARTMAP().fit(*blobs())
    np.testing.assert_array_equal(
        plot_boosting_path(model).lines[0].get_ydata(), model.history_.training_error
    )


@pytest.mark.parametrize("features", [(0, 3), (0,), ("a", "b"), 0, (0.0, 1.0)])
def test_unknown_features_are_refused(features):
    with pytest.raises(ValueError, match="features must be two"):
        plot_categories(artmap_rs.FuzzyARTMAP().fit(*blobs()), features=features)


def test_many_classes_have_a_colour_each_and_their_regions_are_named():
    X, y = np.indices((6, 5)).reshape(2, -1).T, [f"$^{number}" for number in range(30)]
    ax = plot_decision_regions(artmap_rs.FuzzyARTMAP().fit(X, y), resolution=60)
    ax.figure.canvas.draw()
    assert len(np.unique(ax.images[0].get_array()[..., :3].reshape(-1, 3), axis=0)) == 30
    assert sorted(text.get_text() for text in ax.texts) == sorted(y)


@pytest.mark.parametrize("has_rows", [False, True])
def test_the_hidden_features_do_not_paint_the_plane_one_class(has_rows):
    X, y = blobs(300, 30)
    model = artmap_rs.FuzzyARTMAP().fit(X, y)
    image = plot_decision_regions(model, X if has_rows else None, resolution=20).images[0]
    assert len(np.unique(image.get_array()[..., :3].reshape(-1, 3), axis=0)) == 3


def test_a_wide_table_is_sampled_coarsely():
    model = artmap_rs.FuzzyARTMAP(bounds=(0, 1)).fit(*noise(5, 10_000))
    assert len(plot_decision_regions(model).images[0].get_array()) < 40


def test_a_clusterers_rows_have_the_colours_of_its_numbered_boxes():
    X = blobs(n_features=2, spread=0.3)[0]
    ax = plot_categories(artmap_rs.FuzzyART().fit(X), X)
    boxes, rows = ax.collections
    assert {*map(tuple, rows.get_facecolors()[:, :3])} == {
        *map(tuple, boxes.get_edgecolors()[:, :3])
    }
    assert sorted(text.get_text() for text in ax.texts) == ["#0", "#1", "#2"]


def test_a_pipeline_is_drawn_on_its_two_weightiest_features():
    X = noise(400, 4)[0]
    y = X[:, 1] + X[:, 3] > 1
    ax = plot_categories(make_pipeline(StandardScaler(), artmap_rs.FuzzyARTMAP()).fit(X, y), X, y)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x1", "x3")
    assert ax.collections[-1].get_offsets().min() < -1


def test_an_explanations_bars_are_its_largest_contributions():
    explanation = artmap_rs.FuzzyARTMAP().fit(*noise(50, 9)).explain_one([0.5] * 9)
    largest = sorted(explanation.contributions.values(), key=abs)[-4:]
    assert [bar.get_width() for bar in plot_explanation(explanation, top=4).patches] == sorted(
        largest
    )


@online_classifiers
def test_a_streams_line_is_its_rolling_accuracy(make):
    (X, y), model = blobs(300, spread=3), make()
    line = plot_stream(model, X, y, window=50).lines[0].get_ydata()
    hits = (model.test_then_train(X, y) == y).filled(False)
    np.testing.assert_allclose(line, pd.Series(hits).rolling(50, min_periods=1).mean())


@over(has_shapes)
def test_a_table_with_a_date_is_drawn(make):
    X, y = blobs(n_features=2)
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(at=pd.date_range("2020", periods=len(X)))
    assert plot_categories(make().fit(frame, y), frame, features=("a", "b")).get_xlabel() == "a"
