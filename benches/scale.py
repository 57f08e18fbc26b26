"""How time and memory grow with the rows, and how we compare with the forest and k-NN."""

from concurrent.futures import ProcessPoolExecutor, wait
from pathlib import Path

import data
import matplotlib.pyplot as plt
import numpy as np
from contenders import OURS, PEERS
from memory import in_fresh_process, peak_growth
from report import duration, machine, race, table, times
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from artmap_rs import datasets
from artmap_rs.plot._colours import COLOURS

FOREST, NEIGHBOURS = "Random forest", "5-NN"
MODELS = OURS | PEERS
GROWTH = {
    "distribution 2": (
        datasets.make_nested_gaussians,
        (10_000, 100_000, 1_000_000),
        ["`FuzzyARTMAP`"],
    ),
    "noisy circle": (
        datasets.make_noisy_circle,
        (1000, 10_000, 100_000),
        ["`PolytopeARTMAP`", "`BayesianPolytopeARTMAP`", "`BayesianARTMAP`"],
    ),
}


def fit_and_predict(cases, repeats):
    """For each (name, split): the fitted model, its time to fit and its time to predict a row."""
    pairs = [(clone(MODELS[name]), split) for name, split in cases]
    fits = race(*(lambda m=m, s=s: m.fit(s.X, s.y) for m, s in pairs), repeats=repeats)
    predictions = race(*(lambda m=m, s=s: m.predict(s.X_test) for m, s in pairs), repeats=repeats)
    return [
        (m, fit, predict / len(s.X_test))
        for (m, s), fit, predict in zip(pairs, fits, predictions, strict=True)
    ]


def growth(picture):
    figure, panels = plt.subplots(2, 2, figsize=(10, 7), layout="constrained", sharex="col")
    rows, looks = [], {}
    for (title, (make, sizes, names)), axes in zip(GROWTH.items(), panels.T, strict=True):
        for name in [*names, NEIGHBOURS, FOREST]:
            # The forest would take minutes on a million rows.
            counts = [n for n in sizes if name != FOREST or n <= 100_000]
            cases = [(name, data.generated(make, n)) for n in counts]
            models, fits, predictions = zip(
                *fit_and_predict(cases, 5 if name in OURS else 1), strict=True
            )
            look = looks.setdefault(
                name, {"color": COLOURS[len(looks)], "marker": "os^DvPX"[len(looks)]}
            )
            for ax, values in zip(axes, (fits, 1e6 * np.array(predictions)), strict=True):
                ax.loglog(
                    counts, values, ls="-" if name in OURS else ":", label=name.strip("`"), **look
                )
            if name in OURS:
                steps = [
                    f"{duration(v[-2])} → {duration(v[-1])} | {times(v[-1] / v[-2])}"
                    for v in (fits, predictions)
                ]
                categories = f"{models[-2].n_categories_} → {models[-1].n_categories_}"
                rows.append(
                    [f"{name}, {title}", f"{counts[-2]:,} → {counts[-1]:,}", categories, *steps]
                )
        axes[0].set(title=title, ylabel="fit, s")
        axes[1].set(xlabel="training rows", ylabel="predict, µs a row")
        axes[0].legend(frameon=False, fontsize="small")
    table(
        "Growth", ["Work", "Rows", "Categories", "Fit", "Growth", "Predict a row", "Growth"], rows
    )
    if picture:
        figure.savefig(picture, dpi=90)


def against_the_forest(title, split, names, repeats):
    names = [*names, NEIGHBOURS, FOREST]
    results = fit_and_predict([(name, split) for name in names], repeats)
    rows = (
        [name, duration(fit), f"{fit / results[-1][1]:.2g}", duration(predict)]
        for name, (_, fit, predict) in zip(names, results, strict=True)
    )
    table(
        f"{title}, {len(split.X):,} rows", ["Model", "Fit", "Fit ÷ forest's", "Predict a row"], rows
    )


HELD = []


def hold(model, X):
    HELD[:] = model, X


def predict_held():
    HELD[0].predict(HELD[1])


def threads(title, split):
    X, rows = np.tile(split.X_test, (-(-200_000 // len(split.X_test)), 1)), []
    for name in ("`FuzzyARTMAP`", "`BayesianARTMAP`"):
        one, two = (clone(OURS[name]).set_params(n_jobs=n).fit(split.X, split.y) for n in (1, 2))
        # Two processes that share nothing show what the machine itself allows.
        with ProcessPoolExecutor(2, initializer=hold, initargs=(one, X[: len(X) // 2])) as pool:
            slow, fast, apart = race(
                lambda m=one: m.predict(X),
                lambda m=two: m.predict(X),
                lambda: wait([pool.submit(predict_held) for _ in range(2)]),
                repeats=21,
            )
        rows.append([name, duration(slow), duration(fast), times(slow / fast), times(slow / apart)])
    table(
        f"Predicting {len(X):,} rows of {title}",
        ["Model", "One thread", "`n_jobs=2`", "Ratio", "Ratio of two processes"],
        rows,
    )


def memory_of(name, dtype):
    """Few categories, so that nearly all of what is measured is working memory."""
    random = np.random.default_rng(0)
    y = random.integers(4, size=500_000)
    X = (y[:, np.newaxis] + random.normal(0, 0.03, (len(y), 16))).astype(dtype)
    model = clone(OURS[name])
    peaks = [peak_growth(lambda: model.fit(X, y)), peak_growth(lambda: model.predict(X))]
    return [
        name,
        f"{dtype}, {X.nbytes / 1e6:.0f}",
        model.n_categories_,
        *(f"{peak:.0f}" for peak in peaks),
    ]


if __name__ == "__main__":
    parser = data.parser(__doc__)
    parser.add_argument("--picture", type=Path, help="where to save the plot of time against rows")
    arguments = parser.parse_args()
    sets = data.folder_sets(arguments.data) or {"digits": data.bundled_sets()["digits"]}
    machine()
    threadpool_limits(1)
    growth(arguments.picture)
    for title in [name for name in ("letter", "phoneme", "digits") if name in sets]:
        against_the_forest(
            title, sets[title], ["`FuzzyARTMAP`", "`BoostedARTMAP`", "`VotingARTMAP`"], 5
        )
    if "skin" in sets:
        against_the_forest("skin", sets["skin"], OURS, 1)
    threads(*next(iter(sets.items())))
    cases = [
        ("`FuzzyARTMAP`", "float64"),
        ("`FuzzyARTMAP`", "float32"),
        ("`BoostedARTMAP`", "float64"),
    ]
    rows = (in_fresh_process(memory_of, *case) for case in cases)
    table(
        "Peak memory beyond the input, 500,000 × 16, in MB",
        ["Model", "Input", "Categories", "Fit", "Predict"],
        rows,
    )
