"""A file crosses between Python and a Rust program, in both directions."""

import subprocess
from pathlib import Path

import pandas as pd
from matrix import state

import artmap_rs


def run_example(name, *arguments):
    command = ["cargo", "run", "--quiet", "--profile", "test", "--example", name, "--", *arguments]
    folder = Path(__file__).parents[1]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def test_rust_predicts_a_mixed_row_from_a_file_of_python(tmp_path):
    columns, y = artmap_rs.datasets.make_loans(600, random_state=0)
    X = pd.DataFrame(columns).assign(signed=pd.date_range("2022", periods=600), insured=y == "late")
    X["grade"] = pd.Categorical(list("CAB") * 200, list("CAB"), ordered=True)
    X["branch"] = pd.Categorical([7, 12] * 300)
    model = artmap_rs.VotingARTMAP().fit(X, y)
    model.save(tmp_path / "loans.artmap")
    row = X.iloc[[70]].assign(income=None, shoe_size=None)
    shares = zip(model.classes_, model.predict_proba(row)[0], strict=True)
    expected = [*model.predict(row), *(f"  {label}: {share:.3f}" for label, share in shares)]
    given = row.drop(columns="income").assign(shoe_size="").iloc[0]
    arguments = [f"{name}={value}" for name, value in given[::-1].items()]
    assert run_example("predict", tmp_path / "loans.artmap", *arguments).splitlines() == expected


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
