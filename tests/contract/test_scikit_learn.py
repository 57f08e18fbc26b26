"""Every estimator is a scikit-learn estimator."""

import inspect
import json
import subprocess
import sys

import pytest
from matrix import ALL, blobs, classifiers, every, has_outcomes
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import adjusted_rand_score, make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import artmap_rs
from artmap_rs._core import checked_params


def test_the_matrix_lists_every_estimator():
    exported = {
        kind
        for _, kind in inspect.getmembers(artmap_rs, inspect.isclass)
        if issubclass(kind, BaseEstimator)
    }
    assert exported == {type(make()) for make in ALL.values()}


@every
def test_check_estimator(make):
    results = check_estimator(make(), on_fail=None)
    assert len(results) > 40
    failures = {r["check_name"]: r["exception"] for r in results if r["status"] != "passed"}
    assert failures == {}
    check_dataframe_column_names_consistency(type(make()).__name__, make())


@every
def test_a_pipeline_in_a_parallel_grid_search(make):
    pipeline = make_pipeline(StandardScaler(), make())
    grid = {f"{pipeline.steps[1][0]}__random_state": [0, 1]}
    is_scored = is_classifier(pipeline) or is_regressor(pipeline)
    scoring = None if is_scored else make_scorer(adjusted_rand_score)
    search = GridSearchCV(pipeline, grid, cv=3, n_jobs=2, scoring=scoring, error_score="raise")
    assert search.fit(*blobs()).best_score_ > (0.7 if has_outcomes(make()) else -0.1)


@classifiers
def test_calibration(make):
    assert CalibratedClassifierCV(make(), cv=3).fit(*blobs()).score(*blobs(seed=1)) > 0.9


@every
def test_parameters_are_keyword_only_and_documented(make):
    kind = type(make())
    for name, parameter in inspect.signature(kind).parameters.items():
        assert parameter.kind is parameter.KEYWORD_ONLY
        assert kind.__doc__.count(f"\n{name} : ") == 1


@every
def test_the_defaults_are_those_of_the_crate(make):
    kind = type(make())
    absent = dict.fromkeys(["class_weight", "horizon", "max_categories"])
    defaults = json.loads(json.dumps(absent | kind().get_params()))
    assert json.loads(checked_params(kind.__name__, "{}")) == defaults


def test_a_subclass_with_its_own_parameters_works():
    class Tagged(artmap_rs.FuzzyARTMAP):
        def __init__(self, tag="a", vigilance=0.5):
            super().__init__(vigilance=vigilance)
            self.tag = tag

    assert clone(Tagged(tag="b")).fit(*blobs()).boxes_.vigilance[0] == pytest.approx(0.5)


def test_the_package_works_without_docstrings():
    program = "import artmap_rs; assert artmap_rs.PROBART(alpha=1).fit([[0]], [1]).alpha == 1"
    subprocess.run([sys.executable, "-B", "-OO", "-c", program], check=True)
