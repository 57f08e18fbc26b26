"""The Distributed, Micro and FasArt families agree with their references, and with their kin."""

from collections import Counter
from functools import partial

import numpy as np
import pytest
from cases import RAW, at_every_level, count_table, dense, problems, tensor
from hypothesis import assume, given
from hypothesis import strategies as st
from matrix import state
from reference.art import Artmap
from reference.boxes import Box
from reference.distributed import Distributed
from reference.fasart import FasBack, FuzzySet, shares
from reference.micro import Micro

from artmap_rs import (
    ARTMAPIC,
    PROBART,
    DefaultARTMAP,
    DistributedARTMAP,
    FasArt,
    FasBackRegressor,
    FuzzyARTMAP,
    MicroARTMAP,
)


def without_repeats(problem):
    """The references round in another way, and so must meet no exact tie."""
    first = np.sort(np.unique(problem.X, axis=0, return_index=True)[1])
    y = np.unique(problem.y[first], return_inverse=True)[1]
    return problem._replace(X=problem.X[first], y=y)


distinct = problems(grids=[0], max_rows=60, min_rows=4).map(without_repeats)
vigilances = st.sampled_from([0, 0.5, 0.85])
KINDS = {DefaultARTMAP: (False, False), ARTMAPIC: (False, True), DistributedARTMAP: (True, True)}


@pytest.mark.parametrize("kind", KINDS)
@given(distinct, vigilances, st.sampled_from([1, 4]), st.sampled_from([1, 0.6]))
def test_the_distributed_family(kind, problem, vigilance, contrast, learning_rate):
    reference = Distributed(vigilance, contrast, learning_rate, *KINDS[kind])
    for x, label in zip(problem.X.tolist(), problem.y, strict=True):
        reference.learn(x, label)

    def check():
        model = kind(vigilance=vigilance, contrast=contrast, learning_rate=learning_rate, **RAW)
        model.fit(problem.X, problem.y)
        thresholds = [node.tau + node.upsilon for node in reference.nodes]
        ours = np.c_[tensor(model, "network.weights"), tensor(model, "network.records")[:, :-1]]
        np.testing.assert_allclose(1 - ours, thresholds, atol=1e-9)
        np.testing.assert_allclose(model.instance_counts_, [node.count for node in reference.nodes])
        for x, found in zip(problem.queries, model.predict_proba(problem.queries), strict=True):
            if votes := reference.votes(x.tolist()):
                np.testing.assert_allclose(found, dense(votes, len(found)), atol=1e-8)

    at_every_level(check)


@given(problems(), vigilances)
def test_distributed_to_ic_to_default(problem, vigilance):
    pairs = [
        (DistributedARTMAP(distributed_learning=False), ARTMAPIC()),
        (ARTMAPIC(instance_counting=False), DefaultARTMAP()),
    ]
    for pair in pairs:
        general, special = (
            m.set_params(vigilance=vigilance).fit(problem.X, problem.y) for m in pair
        )
        assert state(general) == state(special)
        assert (
            general.predict_proba(problem.queries) == special.predict_proba(problem.queries)
        ).all()


class BoxByDifference(Box):
    def choice(self, x):
        return sum(self.meet(x)) + 0.99 * (len(x) - sum(self.w))


@given(distinct, st.sampled_from([0.5, 0.85]))
def test_default_read_by_the_winner_is_fuzzy_artmap_with_its_choice(problem, vigilance):
    fuzzy = Artmap(BoxByDifference, vigilance, "MT-", 1e-3).fit(problem.X.tolist(), problem.y)
    model = DefaultARTMAP(vigilance=vigilance, n_active=1, **RAW).fit(problem.X, problem.y)
    assert tensor(model, "network.weights").tolist() == [box.w for box in fuzzy.categories]
    assert model.predict(problem.queries).tolist() == [fuzzy.predict(x) for x in problem.queries]


@given(distinct)
def test_with_points_for_boxes_the_two_choices_are_the_same(problem):
    fuzzy, default = FuzzyARTMAP(vigilance=1, **RAW), DefaultARTMAP(vigilance=1, n_active=1, **RAW)
    first, second = (m.fit(problem.X, problem.y).predict(problem.queries) for m in (fuzzy, default))
    assert first.tolist() == second.tolist()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@given(
    problems(max_rows=50),
    st.sampled_from([0, 0.31]),
    st.sampled_from([0, 0.071]),
    st.sampled_from([0.02, 0.2]),
)
def test_micro_artmap(problem, goal, limit, step):
    reference = Micro(goal, limit, step).fit(problem.X.tolist(), problem.y.tolist(), max_iter=25)
    model = MicroARTMAP(
        max_entropy=goal, max_category_entropy=limit, vigilance_step=step, max_iter=25, **RAW
    )
    model.set_params(initial_vigilance=0).fit(problem.X, problem.y)
    assert tensor(model, "network.weights").tolist() == [box.w for box in reference.boxes]
    counts = count_table([box.counts for box in reference.boxes], len(model.classes_))
    assert model.boxes_.class_counts.tolist() == counts
    assert model.boxes_.vigilance.tolist() == [box.vigilance for box in reference.boxes]
    assert (model.n_iter_, model.entropy_) == (reference.epochs, pytest.approx(reference.total))
    assert model.predict(problem.queries).tolist() == [
        reference.predict(x) for x in problem.queries
    ]


@given(problems(), st.sampled_from([0, 0.5, 0.9, 1]))
def test_micro_without_limits_is_probart(problem, vigilance):
    micro = MicroARTMAP(
        max_entropy=None, max_category_entropy=None, initial_vigilance=vigilance, **RAW
    )
    micro, probart = (
        m.fit(problem.X, problem.y) for m in (micro, PROBART(vigilance=vigilance, **RAW))
    )
    assert micro.boxes_.to_frame().equals(probart.boxes_.to_frame())
    assert (micro.predict_proba(problem.queries) == probart.predict_proba(problem.queries)).all()


@given(distinct, vigilances, st.sampled_from([1, 5, 30]), st.sampled_from([0, 0.2]))
def test_fasart(problem, vigilance, gamma, center_rate):
    reference = Artmap(partial(FuzzySet, gamma=gamma, center_rate=center_rate), vigilance)
    reference.fit(problem.X.tolist(), problem.y)
    model = FasArt(vigilance=vigilance, gamma=gamma, center_rate=center_rate, **RAW).fit(
        problem.X, problem.y
    )
    assert tensor(model, "network.weights").tolist() == [box.w for box in reference.categories]
    np.testing.assert_allclose(model.centers_, [box.center for box in reference.categories])
    for x, found in zip(
        problem.queries.tolist(), model.predict_proba(problem.queries), strict=True
    ):
        totals = Counter()
        for j, share in shares(reference, x).items():
            totals[reference.label(j)] += share
        np.testing.assert_allclose(found, dense(totals, len(found)), atol=1e-9)


@given(distinct, vigilances, st.sampled_from([2, 10]), st.sampled_from([0, 0.1, 0.7]))
def test_fasback(problem, vigilance, gamma, rate):
    y = np.sin(5 * problem.X.sum(axis=1))
    assume(np.ptp(y) > 0)
    y = (y - y.min()) / np.ptp(y)
    reference = FasBack(
        Artmap(partial(FuzzySet, gamma=gamma, center_rate=0.2), vigilance), 0.8, rate
    )
    for x, target in zip(problem.X.tolist(), y, strict=True):
        reference.learn(x, target)
    model = FasBackRegressor(
        vigilance=vigilance, target_vigilance=0.8, gamma=gamma, gradient_rate=rate, **RAW
    )
    model.fit(problem.X, y)
    centers = [box.center for box in reference.inputs.categories]
    np.testing.assert_allclose(model.centers_, centers, atol=1e-9)
    expected = [reference.predict(x) for x in problem.queries.tolist()]
    np.testing.assert_allclose(model.predict(problem.queries), expected, atol=1e-8)
