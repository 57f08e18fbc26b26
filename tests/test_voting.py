"""The ensemble, on one machine and on a Dask cluster."""

import os
from pathlib import Path

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from matrix import answers, blobs, noise, state
from sklearn.datasets import load_digits

import artmap_rs
from artmap_rs import BayesianARTMAP, BoostedARTMAP, FuzzyARTMAP, PolytopeARTMAP, VotingARTMAP
from artmap_rs.dask import fit_voting, predict, predict_proba


def test_each_kind_of_voter_has_the_same_weight():
    (X, y), queries = noise(200, 3), noise(50, 3, seed=1)[0]
    model = VotingARTMAP(estimators=[FuzzyARTMAP(), BayesianARTMAP()], n_voters=3).fit(X, y)
    first, second, third = (voter.predict_proba(queries) for voter in model.estimators_)
    assert not np.allclose(first, third)
    np.testing.assert_allclose(model.predict_proba(queries), (first + third) / 4 + second / 2)
    np.testing.assert_array_equal(model.apply(queries)[:, 1], model.estimators_[1].apply(queries))


def test_voters_differ_on_a_stream_and_every_row_is_learned():
    model = VotingARTMAP(estimators=[FuzzyARTMAP()], n_voters=4).partial_fit(*noise(500, 3))
    assert len({voter.boxes_.lower.tobytes() for voter in model.estimators_}) == 4
    assert sum(voter.boxes_.support.sum() for voter in model.estimators_) >= 3 * 500


def test_voters_change_only_as_a_whole_list_and_before_learning():
    model = VotingARTMAP(estimators=[FuzzyARTMAP(vigilance=0.5)]).fit(*blobs())
    with pytest.raises(ValueError, match="whole new list"):
        model.set_params(estimators__0__vigilance=0.2)
    with pytest.raises(ValueError, match=r"back to \[FuzzyARTMAP\(vigilance=0.5\)\]"):
        model.set_params(estimators=None).predict(blobs()[0])


def test_wide_data_gets_diagonal_covariances():
    assert VotingARTMAP().fit(*blobs(30, 100)).estimators_[0].covariance == "full"
    assert VotingARTMAP().fit(*blobs(30, 101)).estimators_[0].covariance == "diag"


def test_boosted_voters_make_it_a_batch_method():
    model = VotingARTMAP(estimators=[BoostedARTMAP()], n_voters=3)
    assert not hasattr(model, "partial_fit")
    assert model.fit(*blobs()).score(*blobs(seed=1)) > 0.9


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def digits():
    X, y = load_digits(return_X_y=True)
    return X[::2], y[::2], X[1::2], y[1::2]


@pytest.mark.parametrize("is_sorted", [False, True], ids=["mixed", "partitions lack classes"])
def test_a_cluster_does_as_well_as_one_machine(client, digits, is_sorted, tmp_path):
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


def test_frames_with_text_labels_and_an_empty_partition(client):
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


def test_prediction_is_lazy(client, tmp_path):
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
    expected = state(fit_voting(X, y))
    assert state(fit_voting(X.map_blocks(read, meta=digits[0][:0]), y)) == expected
    # The survey, the fatal reading, and its repeat.
    assert len(list(tmp_path.iterdir())) == 3
    client.wait_for_workers(2)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (FuzzyARTMAP(), "must be a VotingARTMAP"),
        (VotingARTMAP(max_categories=50), "max_categories"),
        (VotingARTMAP(estimators=[PolytopeARTMAP()]), "cannot be joined"),
        (VotingARTMAP(), "column 0 of X has NaN"),
    ],
)
def test_refusals(client, estimator, message):
    X, y = blobs()
    X[-1, 0] = np.nan
    with pytest.raises(ValueError, match=message):
        fit_voting(da.from_array(X, chunks=40), da.from_array(y, chunks=40), estimator)
