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

from artmap_rs import BayesianARTMAP, BoostedARTMAP, GaussianARTMAP, PolytopeARTMAP, datasets
from artmap_rs.plot._colours import COLOURS, marker_of

FOREST, NEIGHBOURS = "Random forest", "5-NN"
#: These keep far more Gaussians than the defaults do.
CROWDED = {
    "`GaussianARTMAP`, narrow": GaussianARTMAP(initial_std=0.01, bounds="minmax"),
    "`BayesianARTMAP`, raw": BayesianARTMAP(volume_test="raw", bounds="minmax"),
}
MODELS = OURS | CROWDED | PEERS
UNPLOTTED = ["`EllipsoidARTMAP`", "`GaussianARTMAP`", *CROWDED]
GROWTH = {
    "distribution 2": (
        datasets.make_nested_gaussians,
        (10_000, 100_000, 1_000_000),
        ["`FuzzyARTMAP`"],
    ),
    "noisy circle": (
        datasets.make_noisy_circle,
        (1000, 10_000, 100_000),
        [
            "`PolytopeARTMAP`",
            "`BayesianPolytopeARTMAP`",
            "`BayesianARTMAP`",
            "`HypersphereARTMAP`",
            *UNPLOTTED,
        ],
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


def growth_row(name, title, counts, results):
    """What the last tenfold rise in the rows has cost."""
    (models, *both), steps = zip(*results[-2:], strict=True), []
    for before, after in both:
        steps += [f"{duration(before)} → {duration(after)}", times(after / before)]
    sizes = " → ".join(str(model.n_categories_) for model in models)
    return [f"{name}, {title}", f"{counts[-2]:,} → {counts[-1]:,}", sizes, *steps]


def growth(picture):
    figure, panels = plt.subplots(2, 2, figsize=(10, 7), layout="constrained", sharex="col")
    rows, looks = [], {}
    for (title, (make, sizes, names)), axes in zip(GROWTH.items(), panels.T, strict=True):
        for name in [*names, NEIGHBOURS, FOREST]:
            # The forest would take minutes on a million rows.
            counts = [n for n in sizes if name != FOREST or n <= 100_000]
            cases = [(name, data.generated(make, n)) for n in counts]
            results = fit_and_predict(cases, 1 if name in PEERS else 5)
            if name not in PEERS:
                rows.append(growth_row(name, title, counts, results))
            if name in UNPLOTTED:
                continue
            place = looks.setdefault(name, len(looks))
            look = {
                "color": COLOURS[place],
                "marker": marker_of(place),
                "ls": ":" if name in PEERS else "-",
            }
            _, fits, predictions = zip(*results, strict=True)
            for ax, values in zip(axes, (fits, 1e6 * np.array(predictions)), strict=True):
                ax.loglog(counts, values, label=name.strip("`"), **look)
        axes[0].set(title=title, ylabel="fit, s")
        axes[1].set(xlabel="training rows", ylabel="predict, µs a row")
        axes[0].legend(frameon=False, fontsize="small")
    table(
        "Growth", ["Work", "Rows", "Categories", "Fit", "Growth", "Predict a row", "Growth"], rows
    )
    if picture:
        figure.savefig(picture, dpi=90)


def awkward_columns():
    """Noisy circles as they are, with a column of row numbers, and with one row at 1e12."""
    rows = []
    for n_rows in (10_000, 20_000):
        X, y = datasets.make_noisy_circle(n_rows, random_state=0)
        numbered, wild = np.c_[np.arange(n_rows), X], np.r_[[[1e12, 1e12]], X[1:]]
        pairs = [(BoostedARTMAP(shuffle=False), A) for A in (X, numbered)]
        pairs += [(PolytopeARTMAP(), A) for A in (X, wild)]
        fits = race(*(lambda m=m, A=A, y=y: m.fit(A, y) for m, A in pairs))
        rows.append([f"{n_rows:,}", *map(duration, fits)])
    header = ["Rows", "`BoostedARTMAP`", "with row numbers", "`PolytopeARTMAP`", "with a wild row"]
    table("Awkward columns", header, rows)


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
    awkward_columns()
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
        ("`VotingARTMAP`", "float64"),
    ]
    rows = (in_fresh_process(memory_of, *case) for case in cases)
    table(
        "Peak memory beyond the input, 500,000 × 16, in MB",
        ["Model", "Input", "Categories", "Fit", "Predict"],
        rows,
    )
