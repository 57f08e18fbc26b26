"""Accuracy on ordinary tables, each passed as `read_csv` gives it."""

import data
import numpy as np
import pandas as pd
from contenders import OURS
from joblib import Parallel, delayed
from lightgbm import LGBMClassifier
from report import table
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

NUMERIC_SETS = ("banana", "letter", "optdigits", "pendigits", "phoneme", "segmentation")
LEAST_PROBABILITY = 1e-4


def prepared(model, *scalers):
    numbers = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), *scalers)
    levels = OneHotEncoder(max_categories=50, handle_unknown="ignore", sparse_output=False)
    columns = (numbers, make_column_selector(dtype_include="number"))
    return make_pipeline(make_column_transformer(columns, remainder=levels), model)


def with_categories(frame):
    """LightGBM takes no text, and only plain names."""
    text = frame.select_dtypes(exclude=["number", "bool"]).columns
    return frame.astype(dict.fromkeys(text, "category")).set_axis(range(frame.shape[1]), axis=1)


PEERS = {
    "Random forest": prepared(RandomForestClassifier(random_state=0)),
    "LightGBM": make_pipeline(
        FunctionTransformer(with_categories), LGBMClassifier(n_jobs=1, verbose=-1)
    ),
    "Logistic regression": prepared(LogisticRegression(max_iter=1000), StandardScaler()),
    "Tree of 11 leaves": prepared(DecisionTreeClassifier(max_leaf_nodes=11, random_state=0)),
    "Commonest class": DummyClassifier(),
}
SHOWN = (
    "`VotingARTMAP`",
    "`AdditiveARTMAP`",
    "`FuzzyARTMAP`",
    "`BayesianARTMAP`",
    "`RuleARTMAP`",
    *PEERS,
)
STREAMED = ("`VotingARTMAP`", "`FuzzyARTMAP`")


def held_out_masks(name, n_rows):
    if name in data.STANDARD_TRAINING_ROWS:
        return [np.arange(n_rows) >= data.STANDARD_TRAINING_ROWS[name]]
    folds = np.random.default_rng(0).permutation(n_rows) % 4
    return [folds == fold for fold in range(2 if n_rows > 3000 else 4)]


def fit(model, X, y):
    return model.fit(X, y)


def stream(model, X, y):
    rows = X.to_dict("records")
    for row in np.random.default_rng(0).permutation(len(y)):
        model.learn_one(rows[row], y[row])
    return model


def evaluate(model, train, name, frame):
    """The accuracy in % and the log loss, over all test rows."""
    X, y, hits, chances = frame.drop(columns="label"), frame["label"].to_numpy(), [], []
    for is_test in held_out_masks(name, len(y)):
        trained = train(clone(model), X[~is_test], y[~is_test])
        probabilities = trained.predict_proba(X[is_test])
        is_label = trained.classes_ == y[is_test, np.newaxis]
        hits += is_label[np.arange(len(is_label)), probabilities.argmax(axis=1)].tolist()
        chances += (probabilities * is_label).sum(axis=1).tolist()
    return 100 * np.mean(hits), -np.log(np.clip(chances, LEAST_PROBABILITY, 1)).mean()


def read_tables(folder):
    numeric = {name: path for name, path in data.csv_files(folder).items() if name in NUMERIC_SETS}
    paths = data.csv_files(folder / "tables") | numeric
    return {name: pd.read_csv(path) for name, path in paths.items()}


def main(folder):
    frames = read_tables(folder)
    runs = {name: (model, fit) for name, model in (OURS | PEERS).items()}
    runs |= {f"{name}, from dicts": (OURS[name], stream) for name in STREAMED}
    tasks = (delayed(evaluate)(*run, *item) for run in runs.values() for item in frames.items())
    results = np.reshape(Parallel(-1)(tasks), (len(runs), len(frames), 2))
    scores = dict(zip(runs, results[..., 0], strict=True))
    summary = (
        [
            name,
            f"{scores[name].mean():.2f}",
            f"{losses.mean():.3f}",
            *(
                f"{(scores[name] - scores[peer]).min():+.1f}"
                for peer in ("Random forest", "Commonest class")
            ),
        ]
        for name, losses in zip(runs, results[..., 1], strict=True)
    )
    header = ["Model", "Accuracy", "Log loss", "Worst against the forest", "Against the commonest"]
    table(f"Means over {len(frames)} tables", header, summary)
    rows = (
        [title, *(f"{scores[name][i]:.1f}" for name in SHOWN)] for i, title in enumerate(frames)
    )
    table("Accuracy in %", ["Table", *SHOWN], rows)


if __name__ == "__main__":
    if folder := data.parser(__doc__).parse_args().data:
        main(folder)
    else:
        print("The tables are not bundled; give --data DIR to run on them.")
