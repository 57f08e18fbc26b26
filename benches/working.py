"""Large and noisy tables, beside gradient boosters and a forest. Everything runs on one thread.

`--data DIR` needs `DIR/working/classification` and `DIR/working/regression`. It also uses
`DIR/working/all_flights` if that is there. CatBoost takes part if it is installed.
"""

import pickle
import time
from importlib.util import find_spec
from typing import NamedTuple

import data
import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from report import duration, machine, race, table, times
from sklearn.base import clone, is_classifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import r2_score
from tables import LEAST_PROBABILITY, prepared, with_categories
from threadpoolctl import threadpool_limits

import artmap_rs

#: A slower fit is timed only once.
LONGEST_REPEATED_FIT = 1.0


class Split(NamedTuple):
    X: pd.DataFrame
    y: np.ndarray
    X_test: pd.DataFrame
    y_test: np.ndarray

    @classmethod
    def of(cls, frame):
        """The rows are in random order. The first three quarters are for training."""
        X, y, end = frame.drop(columns="label"), frame["label"].to_numpy(), len(frame) * 3 // 4
        return cls(X[:end], y[:end], X[end:], y[end:])

    def encoded(self, encode):
        X = encode(pd.concat([self.X, self.X_test]))
        return self._replace(X=X[: len(self.y)], X_test=X[len(self.y) :])


class Result(NamedTuple):
    score: float
    fit_seconds: float
    row_seconds: float
    size: int


def ours(model):
    return lambda split: (model, split)


def lightgbm(kind):
    return lambda split: (kind(n_jobs=1, verbose=-1), split.encoded(with_categories))


def forest(kind):
    def contender(split):
        encoder = prepared(None)[0].set_params(sparse_threshold=0).fit(split.X)
        return kind(random_state=0), split.encoded(encoder.transform)

    return contender


def catboost(name):
    def contender(split):
        import catboost

        text = tuple(split.X.select_dtypes(exclude=["number", "bool"]).columns)
        # Its defaults take many minutes on a table with several columns of text.
        model = getattr(catboost, name)(
            iterations=500,
            max_ctr_complexity=1,
            cat_features=text,
            thread_count=1,
            verbose=False,
            allow_writing_files=False,
        )
        return model, split.encoded(lambda X: X.fillna(dict.fromkeys(text, "")))

    return contender


CLASSIFIERS = {
    "`AdditiveARTMAP`": ours(artmap_rs.AdditiveARTMAP()),
    "`VotingARTMAP`": ours(artmap_rs.VotingARTMAP()),
    "LightGBM": lightgbm(LGBMClassifier),
    "CatBoost": catboost("CatBoostClassifier"),
    "Random forest": forest(RandomForestClassifier),
}
REGRESSORS = {
    "`AdditiveARTMAPRegressor`": ours(artmap_rs.AdditiveARTMAPRegressor()),
    "LightGBM": lightgbm(LGBMRegressor),
    "CatBoost": catboost("CatBoostRegressor"),
    "Random forest": forest(RandomForestRegressor),
}


def answer(model, X):
    # CatBoost would otherwise predict on all the processors.
    threads = {"thread_count": 1} if "CatBoost" in type(model).__name__ else {}
    return (model.predict_proba if is_classifier(model) else model.predict)(X, **threads)


def score(model, split):
    """A classifier's skill, 100 × (1 - log loss / entropy of the labels), or else 100 × R²."""
    answers = answer(model, split.X_test)
    if not is_classifier(model):
        return 100 * r2_score(split.y_test, answers)
    chances = (answers * (model.classes_ == split.y_test[:, np.newaxis])).sum(axis=1)
    shares = np.unique(split.y_test, return_counts=True)[1] / len(split.y_test)
    loss = -np.log(np.clip(chances, LEAST_PROBABILITY, 1)).mean()
    return 100 * (1 + loss / (shares * np.log(shares)).sum())


def run(contender, split):
    """A peer's encoding of the table is not timed."""
    model, split = contender(split)
    start = time.perf_counter()
    fitted = clone(model).fit(split.X, split.y)
    fit_seconds = time.perf_counter() - start
    if fit_seconds < LONGEST_REPEATED_FIT:
        (fit_seconds,) = race(lambda: clone(model).fit(split.X, split.y), repeats=3)
    (seconds,) = race(lambda: answer(fitted, split.X_test), repeats=3)
    size = len(pickle.dumps(fitted))
    return Result(score(fitted, split), fit_seconds, seconds / len(split.y_test), size)


def geometric_mean(values):
    return np.exp(np.log(values).mean())


def compare(title, contenders, splits):
    by_table = [[run(it, split) for it in contenders.values()] for split in splits.values()]
    results = dict(zip(contenders, np.transpose(by_table, (1, 2, 0)), strict=True))
    _, booster_fits, booster_rows, _ = results["LightGBM"]

    def beside(seconds, boosters):
        ratios = seconds / boosters
        mean = duration(geometric_mean(seconds))
        return f"{mean} ({times(geometric_mean(ratios))}, at worst {times(ratios.max())})"

    summary = (
        [
            name,
            f"{scores.mean():.2f}",
            beside(fits, booster_fits),
            beside(rows, booster_rows),
            f"{sizes.max() / 1e6:.1f} MB",
        ]
        for name, (scores, fits, rows, sizes) in results.items()
    )
    header = ["Model", "Score", "Fit (against LightGBM)", "Predict a row", "Largest pickle"]
    table(title, header, summary)
    rows = (
        [name, *(f"{result.score:.1f}" for result in row)]
        for name, row in zip(splits, by_table, strict=True)
    )
    table(f"{title}: each table", ["Table", *contenders], rows)


def with_time_as_numbers(contender):
    """The peers take no timestamps, so they get the parts that our models work out themselves."""

    def parts(X):
        text = X.select_dtypes(exclude="number")
        (name,) = (name for name in text if text[name].str.match(r"\d{4}-\d\d-").all())
        at = pd.to_datetime(X[name], utc=True)
        numbers = {"_hour": at.dt.hour, "_weekday": at.dt.weekday, "_day": at.dt.dayofyear}
        return X.assign(**{name: (at - at.min()).dt.total_seconds()}, **numbers)

    return lambda split: contender(split.encoded(parts))


def flights(split, contenders):
    our_names = [name for name in contenders if "ARTMAP" in name]
    boosters = [name for name in ("LightGBM", "CatBoost") if name in contenders]
    chosen = {name: contenders[name] for name in our_names}
    chosen |= {name: with_time_as_numbers(contenders[name]) for name in boosters}
    tenth = split._replace(X=split.X[: len(split.y) // 10], y=split.y[: len(split.y) // 10])
    rows = []
    for name, contender in chosen.items():
        whole, part = run(contender, split), run(contender, tenth)
        rows.append(
            [
                name,
                f"{whole.score:.1f}",
                duration(whole.fit_seconds),
                times(whole.fit_seconds / part.fit_seconds),
                duration(whole.row_seconds),
                f"{whole.size / 1e6:.1f} MB",
            ]
        )
    header = ["Model", "Skill", "Fit", "Against a tenth of the rows", "Predict a row", "Pickle"]
    table(f"{len(split.y):,} flights", header, rows)


def read_splits(folder):
    return {name: Split.of(pd.read_csv(path)) for name, path in data.csv_files(folder).items()}


def installed(contenders):
    return {
        name: it for name, it in contenders.items() if name != "CatBoost" or find_spec("catboost")
    }


def main(folder):
    machine()
    compare("Skill", installed(CLASSIFIERS), read_splits(folder / "classification"))
    compare("100 × R²", installed(REGRESSORS), read_splits(folder / "regression"))
    if split := read_splits(folder).get("all_flights"):
        flights(split, installed(CLASSIFIERS))


if __name__ == "__main__":
    if folder := data.parser(__doc__).parse_args().data:
        with threadpool_limits(1):
            main(folder / "working")
    else:
        print("The tables are not bundled; give --data DIR to run on them.")
