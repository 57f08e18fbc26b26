"""Only what is asked for is built, and a size that cannot be had is an error."""

import sys

import pytest
from matrix import has_shapes, over, run_alone
from sklearn.base import is_classifier, is_regressor

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")

UNDER_2_GB = """
import pytest, resource
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
random = np.random.default_rng(0)
"""

#: What takes the memory is the shape of the categories, so these have one of each.
BY_SHAPE = [
    "FuzzyARTMAP",
    "BayesianARTMAP-full",
    "EllipsoidARTMAP",
    "PolytopeARTMAP",
    "BoostedARTMAP",
    "FasBackRegressor",
    "RuleARTMAP",
    "VotingARTMAP",
]
every_shape = over(among=BY_SHAPE)


@over(is_classifier, has_shapes, among=BY_SHAPE)
def test_17_000_classes(make):
    program = """
X = random.random((17_000, 8))
model = make().fit(X, range(17_000))
assert "more" in model.describe()
assert model.explain(X[7:8])[0].prediction == 7
shapes = getattr(model, model._layers[0].section + "_")
if hasattr(type(shapes), "class_counts") and len(shapes) > 16_500:
    pytest.raises(MemoryError, lambda: shapes.class_counts)
pytest.raises(MemoryError, model.predict_proba, X)
"""
    run_alone(UNDER_2_GB + program, make)


@over(is_regressor, among=["PROBARTRegressor", "FasBackRegressor"])
def test_17_000_clusters_of_targets(make):
    program = """
X = random.random((17_000, 6))
model = make(target_vigilance=0.95).fit(X, random.random((17_000, 10)))
assert len(model.target_boxes_.lower) > 16_500
assert len(model.explain(X[:1])[0].prediction) == 10
"""
    run_alone(UNDER_2_GB + program, make)


@every_shape
def test_a_model_that_outgrows_the_memory(make):
    program = """
import pytest, resource
model = make()
is_full = getattr(model, "covariance", "") == "full"
X = np.random.default_rng(0).random((400, 500 if is_full else 60_000))
y = np.arange(len(X))
model.fit(X[:2], y[:2])
with open("/proc/self/statm") as sizes:
    limit = int(sizes.read().split()[0]) * resource.getpagesize() + (200 << 20)
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
pytest.raises(MemoryError, model.fit, X, y)
assert model.n_samples_seen_ == 2
if hasattr(model, "partial_fit"):
    pytest.raises(MemoryError, model.partial_fit, X, y)
"""
    run_alone(program, make)


@every_shape
def test_saving_takes_less_than_the_file_again(make, tmp_path):
    program = f"""
import os, resource
is_full = getattr(make(), "covariance", "") == "full"
X = np.random.default_rng(0).random((40, 400 if is_full else 40_000))
model = make().fit(X, np.arange(40))
def status(name):
    return next(int(line.split()[1]) for line in open("/proc/self/status") if name in line) << 10
open("/proc/self/clear_refs", "w").write("5")
before, path = status("VmRSS"), {str(tmp_path / "model")!r}
model.save(path)
assert status("VmHWM") - before < os.path.getsize(path) / 2
"""
    run_alone(program, make)
