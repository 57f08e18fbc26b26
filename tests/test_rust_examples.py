"""A file crosses between Python and a Rust program, in both directions."""

import subprocess
from pathlib import Path

import pandas as pd
from matrix import state
from sklearn.datasets import load_iris

import artmap_rs


def run_example(name, *arguments):
    command = ["cargo", "run", "--quiet", "--profile", "test", "--example", name, "--", *arguments]
    folder = Path(__file__).parents[1]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def test_rust_predicts_from_a_file_of_python(tmp_path):
    iris = load_iris()
    model = artmap_rs.VotingARTMAP().fit(iris.data, iris.target_names[iris.target])
    model.save(tmp_path / "iris.artmap")
    row = iris.data[70]
    shares = zip(model.classes_, model.predict_proba([row])[0], strict=True)
    expected = [model.predict_one(row), *(f"  {label}: {share:.3f}" for label, share in shares)]
    assert run_example("predict", tmp_path / "iris.artmap", *map(str, row)).splitlines() == expected


def test_python_goes_on_from_a_file_of_rust(tmp_path):
    run_example("train", tmp_path / "pump.artmap")
    model = artmap_rs.load(tmp_path / "pump.artmap")
    assert repr(model) == "VotingARTMAP(max_categories=1000, n_voters=6)"
    assert model.predict_one({"rpm": 280, "celsius": 88}) == "jammed"
    assert model.learn_one([0, 0], "off").classes_.tolist() == ["jammed", "normal", "off"]


def test_one_seed_trains_one_model_in_both_languages(tmp_path):
    run_example("train", tmp_path / "pump.artmap")
    X = pd.DataFrame({"celsius": [21, 25, 85, 90], "rpm": [900, 950, 300, 250]})
    model = artmap_rs.VotingARTMAP(n_voters=6, max_categories=1000)
    model.fit(X, ["normal", "normal", "jammed", "jammed"])
    assert state(artmap_rs.load(tmp_path / "pump.artmap")) == state(model)
