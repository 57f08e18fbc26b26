"""GraphART finds clusters, keeps their numbers on a stream, and says what sets them apart."""

import numpy as np
import pandas as pd
import pytest
from matrix import copy_of, is_clusterer, noise, over, state
from sklearn.datasets import make_circles, make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score

from artmap_rs import ART1, GraphART, TopoART
from artmap_rs.plot import plot_categories

CENTRES = np.array([[0, 0], [10, 0], [0, 10], [10, 10], [25, 5]])


def around(groups, seed=0):
    return CENTRES[groups] + np.random.default_rng(seed).normal(size=(len(groups), 2))


def drawn(groups, n_rows, seed=0):
    y = np.random.default_rng(seed).choice(groups, n_rows)
    return around(y, seed), y


def customers(n_rows=1500):
    """Three segments, with gaps, and with two useless columns of few values."""
    random = np.random.default_rng(0)
    y = random.choice(3, n_rows, p=[0.5, 0.3, 0.2])
    frame = pd.DataFrame(
        {
            "age": random.normal(np.array([25, 45, 70])[y], 4),
            "spend": random.normal(np.array([30, 200, 60])[y], 12),
            "plan": np.array(["prepaid", "family", "basic"])[y],
            "region": random.choice(list("NESW"), n_rows),
            "newsletter": random.random(n_rows) < 0.5,
        }
    )
    frame.loc[::10, "spend"] = np.nan
    return frame, y


@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
@pytest.mark.parametrize(
    ("X", "y"),
    [
        make_moons(2000, noise=0.06, random_state=0),
        make_circles(2000, noise=0.04, factor=0.4, random_state=0),
        drawn(range(5), 20_000),
        drawn(range(3), 60),
        customers(),
    ],
    ids=["moons", "circles", "long", "short", "mixed"],
)
def test_clear_clusters_are_found(X, y, learn):
    assert adjusted_rand_score(y, getattr(GraphART(), learn)(X).predict(X)) > 0.97


def test_rows_without_structure_are_mostly_one_cluster():
    tables = [noise(2000, dim, seed)[0] for dim in (2, 3, 5, 10) for seed in range(5)]
    assert np.mean([GraphART().fit(X).n_clusters_ == 1 for X in tables]) >= 0.8


def test_a_wild_row_neither_squeezes_the_others_nor_takes_a_cluster():
    X, y = drawn(range(3), 900)
    for n_clusters in (None, 3):
        labels = GraphART(n_clusters=n_clusters).fit_predict(np.r_[X, [[1e6, -1e6]]])
        assert adjusted_rand_score(y, labels[:-1]) == 1


@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
@pytest.mark.parametrize("extra", ["a code for a name", "a price"])
def test_columns_of_working_tables_do_not_shatter_clusters(extra, learn):
    (frame, y), random = customers(), np.random.default_rng(1)
    if extra == "a code for a name":
        frame["code"] = frame["region"].str.lower()
    else:
        frame = pd.DataFrame({"price": random.lognormal(np.log([5, 50, 900])[y], 0.25)})
    assert adjusted_rand_score(y, getattr(GraphART(), learn)(frame).predict(frame)) > 0.97


def test_a_date_is_a_point_in_time():
    random = np.random.default_rng(0)
    numbers = pd.DataFrame({"x": random.normal(size=1000), "at": random.permutation(1000)})
    dates = numbers.assign(at=pd.Timestamp("2020") + pd.to_timedelta(numbers["at"], "D"))
    assert GraphART().fit(dates).n_clusters_ == GraphART().fit(numbers).n_clusters_ == 1


def test_a_feature_that_one_cluster_lacks():
    X, y = drawn([0, 3], 1500)
    X[y == 0, 1] = np.nan
    model = GraphART().fit(X)
    assert adjusted_rand_score(y, model.labels_) > 0.99
    assert np.isnan(model.cluster_centers_).sum() == 1
    assert "x1 missing (100% vs 0%)" in model.describe()
    assert plot_categories(model, X).texts


def test_fit_numbers_clusters_by_size():
    model = GraphART().fit(around(np.repeat([0, 1, 2], [100, 600, 300])))
    assert np.bincount(model.labels_).tolist() == [600, 300, 100]
    np.testing.assert_allclose(model.cluster_centers_, CENTRES[[1, 2, 0]], atol=0.3)


def test_the_count_can_be_chosen_after_learning():
    X, y = drawn(range(5), 2000)
    model = GraphART().fit(X)
    assert adjusted_rand_score(y == 4, model.set_params(n_clusters=2).predict(X)) > 0.9
    assert model.set_params(n_clusters=9).predict(X).max() == 8
    assert adjusted_rand_score(y, model.set_params(n_clusters=None).predict(X)) > 0.99


def test_a_stream_learns_the_categories_of_fit():
    X, params = drawn(range(5), 3000)[0], {"bounds": (-5, 30), "shuffle": False}
    whole, streamed = GraphART(**params).fit(X), GraphART(**params).partial_fit(X)
    np.testing.assert_array_equal(whole.centroids_.means, streamed.centroids_.means)


@pytest.mark.parametrize("horizon", [None, 3000])
def test_a_lasting_cluster_keeps_its_number_as_others_come(horizon):
    model = GraphART(horizon=horizon).partial_fit(drawn([0, 1], 1000)[0])
    numbers = model.predict(CENTRES[:2]).tolist()
    for step in range(60):
        present = 3 + step // 20
        model.partial_fit(drawn(range(present), 500, seed=step)[0])
        assert model.predict(CENTRES[: len(numbers)]).tolist() == numbers
        assert model.n_categories_ <= 500
        if step % 20 == 4:
            numbers = model.predict(CENTRES[:present]).tolist()
            assert len(set(numbers)) == present


def test_a_cluster_that_has_ended_is_forgotten():
    model = GraphART(horizon=1000).partial_fit(drawn([0, 1, 2], 3000)[0])
    numbers = model.predict(CENTRES[1:3]).tolist()
    model.partial_fit(drawn([1, 2], 2000, seed=1)[0])
    assert model.n_clusters_ == 2
    assert model.predict(CENTRES[1:3]).tolist() == numbers
    assert model.predict_or_abstain(CENTRES[:1]).mask.all()


def test_questions_change_nothing():
    X = drawn(range(4), 1500)[0]
    asked = GraphART().learn_one(X[0])
    for x in X[1:]:
        asked.predict_one(x)
        asked.learn_one(x)
    assert state(asked) == state(GraphART().partial_fit(X))


def test_describe_says_what_sets_each_cluster_apart():
    lines = GraphART().fit(customers()[0]).describe().splitlines()
    assert lines[0] == "GraphART (rows: 1500, clusters: 3)"
    expected = [("low age", "prepaid"), ("high spend", "family"), ("high age", "basic")]
    for line, words in zip(lines[2:], expected, strict=True):
        assert all(word in line for word in words)
        assert "region" not in line
        assert "newsletter" not in line


@over(is_clusterer)
@pytest.mark.parametrize("X", [[[1, 2]], [[1, 2]] * 700], ids=["one", "repeated"])
def test_one_distinct_row_is_one_cluster(make, X):
    model = copy_of(make().fit(X))
    assert model.labels_.tolist() == [0] * len(X)
    assert model.predict([[1, 2], [5, 5]]).tolist() == [0, 0]
    assert "nan" not in model.describe()


def test_a_few_repeated_rows_are_a_cluster_each():
    y = np.arange(500) % 5
    assert adjusted_rand_score(y, GraphART().fit_predict(CENTRES[y])) == 1


def test_more_clusters_than_there_can_be():
    with pytest.warns(ConvergenceWarning, match="only 2 distinct rows"):
        assert GraphART(n_clusters=3).fit([[0], [1], [1]]).labels_.tolist() == [1, 0, 0]
    with pytest.raises(ValueError, match="n_clusters must be at most 375, since max_categories"):
        GraphART(n_clusters=376).fit(CENTRES)
    with pytest.raises(ValueError, match="max_categories must be at most 4000"):
        GraphART(max_categories=4001).fit(CENTRES)


@pytest.mark.parametrize("make", [GraphART, TopoART])
def test_links_are_drawn(make):
    X = drawn(range(3), 1500)[0]
    model = make().fit(X)
    (line,) = plot_categories(model, X, top=None).lines
    assert len(line.get_xdata()) == 3 * len(model.links_) > 0


def test_art1_reads_each_level_as_a_bit():
    frame = pd.DataFrame({"colour": ["red", "blue"] * 2, "size": ["S", "L", "S", "L"]})
    assert ART1(shuffle=False).fit_predict(frame).tolist() == [0, 1, 0, 1]
    with pytest.raises(ValueError, match="counts bits"):
        ART1(feature_weights=[1, 2]).fit(frame)


def test_art1_can_forget_a_pattern():
    model = ART1(bounds=(0, 1)).partial_fit(np.eye(3)).forget(categories=0)
    assert sorted(model.boxes_.lower.tolist()) == [[0, 0, 0.5], [0, 0.5, 0]]
