"""Fitting and predicting with Dask, on its threads and on a cluster."""

import os
import warnings
from pathlib import Path

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from matrix import answers, blobs, every, state
from sklearn.datasets import load_digits

import artmap_rs
from artmap_rs import (
    AdditiveARTMAP,
    AdditiveARTMAPRegressor,
    FuzzyARTMAP,
    PolytopeARTMAP,
    VotingARTMAP,
)
from artmap_rs.dask import fit_additive, fit_voting, predict, predict_proba


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **options) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster) as client:
        yield client


@pytest.fixture(params=["threads", "cluster"])
def scheduler(request):
    if request.param == "cluster":
        request.getfixturevalue("client")


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((400, 2)), columns=["a", "b"])
    return frame.assign(label=frame.a > 0.5, key=random.integers(20, size=400))


@pytest.fixture(scope="module")
def digits():
    X, y = load_digits(return_X_y=True)
    return X[::2], y[::2], X[1::2], y[1::2]


@pytest.mark.parametrize("is_sorted", [False, True], ids=["mixed", "partitions lack classes"])
def test_a_cluster_does_as_well_as_one_machine(scheduler, digits, is_sorted, tmp_path):
    X, y, X_test, y_test = digits
    order = np.argsort(y, kind="stable") if is_sorted else np.arange(len(y))
    model = fit_voting(
        da.from_array(X[order], chunks=(225, 20)), da.from_array(y[order], chunks=100)
    )
    assert (type(model), model.bounds, model.n_samples_seen_) == (VotingARTMAP, "auto", len(X))
    np.testing.assert_array_equal(model.bounds_, (X.min(axis=0), X.max(axis=0)))
    assert model.score(X_test, y_test) > VotingARTMAP().fit(X, y).score(X_test, y_test) - 0.02
    model.learn_one(np.full(64, 30), 10).save(tmp_path / "model")
    assert artmap_rs.load(tmp_path / "model").predict_one(np.full(64, 30)) == 10


def test_frames_with_text_labels_and_an_empty_partition(scheduler):
    X, y = blobs(120)
    frame = pd.DataFrame(X, columns=list("abc")).assign(
        label=np.array(["x", "y", "z"])[y], part=np.arange(120) // 30
    )
    lazy = dd.from_pandas(frame, npartitions=4).query("part != 1")
    model, kept = fit_voting(lazy[list("abc")], lazy["label"]), frame.query("part != 1")
    assert model.feature_names_in_.tolist() == list("abc")
    assert (
        predict(model, lazy[list("abc")]).compute().tolist()
        == model.predict(kept[list("abc")]).tolist()
    )
    assert model.score(frame[list("abc")], frame["label"]) > 0.95


KEYS = dd.from_pandas(pd.DataFrame({"key": range(20), "extra": range(20)}), npartitions=4)
REORDERINGS = {
    "none": lambda lazy: lazy,
    "shuffle": lambda lazy: lazy.shuffle("key", ignore_index=True),
    "merge": lambda lazy: lazy.merge(KEYS, on="key"),
    "sort": lambda lazy: lazy.sort_values("key"),
    "set_index": lambda lazy: lazy.set_index("key"),
}


@pytest.mark.parametrize("reorder", REORDERINGS.values(), ids=REORDERINGS)
def test_rows_from_parquet_keep_their_labels(scheduler, frame, reorder, tmp_path):
    dd.from_pandas(frame, npartitions=8).to_parquet(tmp_path)
    lazy = reorder(dd.read_parquet(tmp_path))
    for X, y in (lazy[["a", "b"]], lazy.label), (lazy[["a", "b", "label"]], "label"):
        model = fit_voting(X, y, VotingARTMAP(n_voters=3))
        assert model.score(frame[["a", "b"]], frame.label) > 0.95
    result = predict(model, lazy[["a", "b", "label"]], keep=["a", "b", "label"]).compute()
    assert len(result) == len(frame)
    assert result.prediction.tolist() == model.predict(result[["a", "b"]]).tolist()


def test_lazy_answers_have_the_index_of_their_rows(scheduler, frame):
    frame.index = [f"row {row:03}" for row in range(len(frame))]
    X, model = frame[["a", "b"]], FuzzyARTMAP().fit(frame[["a", "b"]], frame.label)
    lazy = dd.from_pandas(frame, npartitions=8).shuffle("key")[["a", "b"]]
    labels, chances = dask.compute(predict(model, lazy), predict_proba(model, lazy))
    assert labels[X.index].tolist() == model.predict(X).tolist()
    np.testing.assert_array_equal(chances.loc[X.index], model.predict_proba(X))
    regressor = artmap_rs.PROBARTRegressor().fit(X, X.rename(columns=str.upper))
    outputs = predict(regressor, lazy).compute()
    np.testing.assert_array_equal(outputs.loc[X.index, ["A", "B"]], regressor.predict(X))


def test_answers_that_nothing_would_tie_to_their_rows_are_refused(scheduler, frame):
    model = FuzzyARTMAP().fit(frame[["a", "b"]], frame.label)
    merged = dd.from_pandas(frame, npartitions=8).merge(KEYS, on="key")
    with pytest.raises(ValueError, match="does not identify its rows"):
        predict(model, merged[["a", "b"]]).compute()
    merged = merged.persist()
    answers, labels = dask.compute(predict(model, merged[["a", "b"]]), merged.label)
    assert answers.tolist() == labels.tolist()


def test_columns_that_were_persisted_apart_need_an_index_that_pairs_them(scheduler, frame):
    lazy, small = dd.from_pandas(frame, npartitions=8), VotingARTMAP(n_voters=3)
    merged = lazy.merge(KEYS, on="key")
    X, y = merged[["a", "b"]], merged.label
    for pair in (X, y), (X.to_dask_array(lengths=True), y.to_dask_array(lengths=True)):
        with pytest.raises(ValueError, match="persisted apart"):
            fit_voting(*(part.persist() for part in pair), small)
    whole, arrays = merged.persist(), (frame[["a", "b"]].to_numpy(), frame.label.to_numpy())
    for X, y in [
        (whole[["a", "b"]], whole.label),
        (lazy[["a", "b"]].persist(), lazy.label.persist()),
        [(1 * da.from_array(array, chunks=100)).persist() for array in arrays],
    ]:
        assert fit_voting(X, y, small).predict_one([0.9, 0.5]) == 1


def test_a_function_named_barrier_is_no_shuffle(scheduler, frame):
    def barrier(part):
        return part

    lazy = dd.from_pandas(frame, npartitions=2)
    X = lazy[["a", "b"]].map_partitions(barrier) * 1
    assert fit_voting(X, lazy.label, VotingARTMAP(n_voters=3)).n_samples_seen_ == len(frame)


def test_rows_that_may_have_lost_their_labels_are_refused(scheduler, frame):
    lazy = dd.from_pandas(frame, npartitions=8).shuffle("key")
    with pytest.raises(ValueError, match="separate shuffles"):
        fit_voting(lazy[["a", "b"]].to_dask_array(), lazy.label.to_dask_array())
    table = lazy[["a", "b", "label"]].astype(float).to_dask_array()
    model = fit_voting(table[:, :2], table[:, 2], VotingARTMAP(n_voters=3))
    assert model.score(frame[["a", "b"]].to_numpy(), frame.label.astype(float)) > 0.95
    X = dd.from_pandas(frame[["a", "b"]], npartitions=2)
    with pytest.raises(ValueError, match="different indexes"):
        fit_voting(X, dd.from_pandas(frame.label[::-1], npartitions=2, sort=False))


@every
def test_dask_takes_a_fitted_model_whole(scheduler, make):
    (X, y), rows = blobs(), da.from_array(blobs()[0], chunks=(45, 3))
    models = make().fit(X, y), make().fit(X / 2, 2 - y)
    lazy = [rows.map_blocks(model.score_samples, drop_axis=1, dtype=float) for model in models]
    for model, scores in zip(models, dask.compute(*lazy), strict=True):
        np.testing.assert_array_equal(scores, model.score_samples(X))
        assert state(dask.compute(model, lazy[0])[0]) == state(model)
        assert dask.delayed(getattr)(model, "n_samples_seen_").compute() == len(X)


def test_a_worker_can_use_threads(client):
    def count_threads():
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            return FuzzyARTMAP(n_jobs=2)._threads()

    assert client.submit(count_threads).result() == 2


def test_prediction_is_lazy(scheduler, tmp_path):
    def note_reading(block):
        (tmp_path / "read").touch()
        return block

    X, y = blobs()
    model, lazy = (
        VotingARTMAP().fit(X, y),
        da.from_array(X, chunks=40).map_blocks(note_reading, meta=X[:0]),
    )
    labels, probabilities, expected = (
        predict(model, lazy),
        predict_proba(model, lazy),
        answers(model, X),
    )
    model.partial_fit(X, y + 5)
    assert not (tmp_path / "read").exists()
    assert probabilities.shape == (90, 3)
    assert labels.compute().tolist() == expected["predict"]
    assert probabilities.compute().tolist() == expected["predict_proba"]


def test_a_killed_worker_changes_nothing(client, digits, tmp_path):
    def read(block, block_id=None):
        readings = list(tmp_path.glob("reading-*"))
        if block_id[0] == 2:
            Path(tmp_path, f"reading-{len(readings)}").touch()
            if len(readings) == 1:
                os._exit(1)
        return block

    X, y = da.from_array(digits[0], chunks=(225, -1)), da.from_array(digits[1], chunks=225)
    model = VotingARTMAP(pooling="mean")
    expected = state(fit_voting(X, y, model))
    assert state(fit_voting(X.map_blocks(read, meta=digits[0][:0]), y, model)) == expected
    # The survey, the fatal reading, and its repeat.
    assert len(list(tmp_path.iterdir())) == 3
    client.wait_for_workers(2, timeout=300)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (FuzzyARTMAP(), "must be a VotingARTMAP"),
        (VotingARTMAP(max_categories=50), "max_categories"),
        (VotingARTMAP(estimators=[PolytopeARTMAP()]), "cannot be joined"),
        (VotingARTMAP(), "column 0 of X has infinity"),
    ],
)
def test_refusals(scheduler, estimator, message):
    X, y = blobs()
    X[-1, 0] = np.inf
    with pytest.raises(ValueError, match=message):
        fit_voting(da.from_array(X, chunks=40), da.from_array(y, chunks=40), estimator)


@pytest.mark.parametrize("bounds", ["auto", "minmax"])
def test_partitions_with_levels_and_gaps_of_their_own(scheduler, bounds):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"town": np.repeat(list("abcd"), 1500), "x": random.lognormal(0, 3, 6000)})
    X.loc[:1499, "x"] = np.nan
    frame = X.assign(label=(X.town == "b") ^ (X.x > 1))
    lazy = dd.from_pandas(frame, npartitions=12)
    model = fit_voting(
        lazy[["town", "x"]], lazy.label, VotingARTMAP(n_voters=4, bounds=bounds, pooling="mean")
    )
    assert model.n_samples_seen_ == 6000
    assert model.bounds_[1][1] == X.x.max()
    assert (predict(model, lazy[["town", "x"]]).compute() == model.predict(X)).all()
    assert model.score(X, frame.label) > (0.97 if bounds == "auto" else 0.7)


def test_dates_ordered_levels_and_many_levels():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "at": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(random.integers(10**7, size=3000), "s"),
            "grade": pd.Categorical.from_codes(random.integers(3, size=3000), list("cba"), True),
            "shop": [f"shop {number}" for number in random.integers(50, size=3000)],
        }
    )
    labels = (frame["at"].dt.hour >= 12) & (frame["grade"] >= "b")
    model = fit_voting(dd.from_pandas(frame.assign(label=labels)[:2400], npartitions=3), "label")
    predictions = predict(model, dd.from_pandas(frame[2400:], npartitions=2)).compute()
    assert (predictions == labels[2400:]).mean() > 0.93


def checkerboard(n_rows, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.random((n_rows, 2)), columns=["a", "b"])
    shops = random.integers(300, size=n_rows)
    is_odd = ((4 * X.a).astype(int) + (4 * X.b).astype(int)) % 2
    label = (is_odd ^ (random.random(n_rows) < 0.1)).astype(int)
    return X.assign(shop=[f"shop {shop % 6}" for shop in shops], label=label)


def test_a_table_within_the_sample_gives_the_model_of_fit(scheduler):
    frame = checkerboard(2000)
    model = fit_additive(dd.from_pandas(frame, npartitions=4), "label")
    assert state(model) == state(AdditiveARTMAP().fit(frame.drop(columns="label"), frame.label))


@pytest.mark.parametrize(
    ("fit", "make", "chain_rows"),
    [
        (fit_additive, AdditiveARTMAP, 2**21),
        (fit_additive, AdditiveARTMAP, 5000),
        (fit_additive, AdditiveARTMAPRegressor, 2**21),
        (fit_voting, VotingARTMAP, 2**21),
    ],
)
def test_a_larger_sorted_table_trains_the_map_field(scheduler, fit, make, chain_rows, monkeypatch):
    monkeypatch.setattr("artmap_rs.dask._FITTED_ROWS", 1000)
    monkeypatch.setattr("artmap_rs._dask.epochs._CHAIN_ROWS", chain_rows)
    frame, test = checkerboard(12_000), checkerboard(3000, seed=1)
    ordered = dd.from_pandas(frame.sort_values("label", ignore_index=True), npartitions=10)
    with_empty_part = dd.concat([ordered, dd.from_pandas(frame[:0], npartitions=1)])
    model = fit(with_empty_part, "label", make(n_modules=32))
    assert model.n_samples_seen_ == 12_000

    def score(model):
        return model.score(test.drop(columns="label"), test.label)

    X, y = frame.drop(columns="label"), frame.label
    assert score(model) > score(make(n_modules=32).fit(X[:1000], y[:1000])) + 0.01
    assert score(model.learn_one(X.iloc[0], 1)) > score(make(n_modules=32).fit(X, y)) - 0.03


def test_a_class_of_one_row_is_in_the_sample(monkeypatch):
    monkeypatch.setattr("artmap_rs.dask._FITTED_ROWS", 100)
    frame = checkerboard(3000)
    frame.loc[1234, "label"] = 2
    model = fit_additive(dd.from_pandas(frame, npartitions=3), "label")
    assert (model.predict_proba(frame.drop(columns="label"))[:, 2] > 0).all()


def test_fit_additive_takes_only_additive_models(frame):
    with pytest.raises(ValueError, match="must be an AdditiveARTMAP"):
        fit_additive(dd.from_pandas(frame, npartitions=2), "label", VotingARTMAP())
