"""The ensemble."""

import numpy as np
import pytest
from matrix import blobs, noise

from artmap_rs import BayesianARTMAP, BoostedARTMAP, FuzzyARTMAP, VotingARTMAP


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


def test_a_voter_changed_in_place_is_noticed(tmp_path):
    model = VotingARTMAP(estimators=[FuzzyARTMAP()], n_voters=2).fit(*blobs())
    model.predict(blobs()[0])
    model.estimators[0].set_params(vigilance=0.1)
    for call in (lambda: model.partial_fit(*blobs()), lambda: model.save(tmp_path / "model")):
        with pytest.raises(ValueError, match="estimators cannot change"):
            call()


def test_wide_data_gets_diagonal_covariances():
    assert VotingARTMAP().fit(*blobs(30, 100)).estimators_[2].covariance == "full"
    assert VotingARTMAP().fit(*blobs(30, 101)).estimators_[2].covariance == "diag"


def test_boosted_voters_make_it_a_batch_method():
    model = VotingARTMAP(estimators=[BoostedARTMAP()], n_voters=3)
    assert not hasattr(model, "partial_fit")
    assert model.fit(*blobs()).score(*blobs(seed=1)) > 0.9
