"""Single rows, novelty, endless streams and Ctrl-C."""

import signal
import time

import data
import numpy as np
from artlib.optimized.backends.cpp.FuzzyARTMAP import FuzzyARTMAP as Peer
from contenders import DRIFT, ONLINE, OURS
from memory import in_fresh_process, megabytes
from report import duration, machine, race, table, times
from sklearn import datasets
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

import artmap_rs

ORDERS = 10
ORDINARY = {
    "iris": datasets.load_iris,
    "wine": datasets.load_wine,
    "cancer": datasets.load_breast_cancer,
    "digits": datasets.load_digits,
}


def stream_against_fit(model, split):
    """Mean accuracy over several orders: row by row from empty, and by `fit`."""
    scores = []
    for seed in range(ORDERS):
        order = np.random.RandomState(seed).permutation(len(split.X))
        streamed = clone(model).set_params(random_state=seed)
        for row in order:
            streamed.learn_one(split.X[row], split.y[row])
        fitted = clone(model).set_params(random_state=seed).fit(split.X, split.y)
        scores.append([100 * m.score(split.X_test, split.y_test) for m in (streamed, fitted)])
    gaps = np.subtract(*np.transpose(scores))
    return f"{np.mean(scores, axis=0)[0]:.1f} ({gaps.mean():+.1f}, worst {gaps.min():+.1f})"


def ordinary_rate(model, load):
    splits = (train_test_split(*load(return_X_y=True), random_state=seed) for seed in range(10))
    return np.mean(
        [clone(model).fit(A, a).predict_or_abstain(B).mask.mean() for A, B, a, _ in splits]
    )


def novelty(title, split):
    """The last two classes are never learned."""
    first_unseen = split.y.max() - 1
    is_learned, is_known = split.y < first_unseen, split.y_test < first_unseen
    rows = []
    for name, model in (OURS | DRIFT).items():
        ordinary = [f"{ordinary_rate(model, load):.1%}" for load in ORDINARY.values()]
        model = clone(model).fit(split.X[is_learned], split.y[is_learned])
        abstains = model.predict_or_abstain(split.X_test).mask
        auc = roc_auc_score(is_known, model.score_samples(split.X_test))
        rows.append(
            [
                name,
                *ordinary,
                f"{abstains[is_known].mean():.1%}",
                f"{abstains[~is_known].mean():.1%}",
                f"{auc:.3f}",
            ]
        )
    header = ["Model", *ORDINARY, "Known digits", "Unseen digits", "ROC AUC"]
    table(f"Abstentions, with unseen digits of {title}", header, rows)


def single_rows():
    """The timed rows were learned already, so both models stay at 1,000 categories."""
    random = np.random.default_rng(0)
    X, y = random.uniform(size=(1000, 10)), random.integers(2, size=1000)
    coded, rows = np.hstack([X, 1 - X]), range(len(X))
    same, default = (
        artmap_rs.FuzzyARTMAP(vigilance=0.99, shuffle=False, bounds=bounds).fit(X, y)
        for bounds in ((0, 1), "auto")
    )
    peer = Peer(rho=0.99, alpha=1e-3, beta=1.0).fit(coded, y)
    learning = race(
        *(lambda m=m: [m.learn_one(X[i], y[i]) for i in rows] for m in (same, default)),
        lambda: [peer.partial_fit(coded[i : i + 1], y[i : i + 1]) for i in rows],
    )
    predicting = race(
        *(lambda m=m: [m.predict_one(X[i]) for i in rows] for m in (same, default)),
        lambda: [peer.predict(coded[i : i + 1]) for i in rows],
    )
    assert same.n_categories_ == default.n_categories_ == peer.module_a.n_clusters == 1000
    lines = (
        [name, *(duration(t / len(rows)) for t in found), *(times(found[2] / t) for t in found[:2])]
        for name, found in {"`learn_one`": learning, "`predict_one`": predicting}.items()
    )
    header = ["Call", "`bounds=(0, 1)`", '`"auto"`', "artlib", "Ratio", 'With `"auto"`']
    table("One row, 1,000 categories, 10 features", header, lines)


def new_classes():
    """Every row is of a class of its own, and they come in no order."""
    random, n_rows = np.random.default_rng(0), 8000
    X, y = random.uniform(size=(n_rows, 4)), random.permutation(n_rows)
    pairs, rows = list(zip(X, y.tolist(), strict=True)), []

    def row_by_row(model):
        for x, label in pairs:
            model.learn_one(x, label)

    for name in ("`FuzzyARTMAP`", "`BayesianARTMAP`", "`PolytopeARTMAP`"):
        model = OURS[name]
        found = race(
            lambda m=model: row_by_row(clone(m)), lambda m=model: clone(m).partial_fit(X, y)
        )
        rows.append([name, *map(duration, found), times(found[0] / found[1])])
    table(f"{n_rows:,} new classes", ["Model", "`learn_one`", "One `partial_fit`", "Ratio"], rows)


def endless(name, n_features):
    random, model = (
        np.random.default_rng(0),
        clone((OURS | DRIFT)[name]).set_params(max_categories=1000),
    )
    for batch in range(1, 2001):
        model.partial_fit(random.normal(size=(1000, n_features)), random.integers(10, size=1000))
        if batch == 100:
            early = megabytes()
    return [name, n_features, model.n_categories_, f"{megabytes() - early:.2f} MB"]


def delay_of_ctrl_c(call, after):
    def interrupt(*_):
        raise KeyboardInterrupt

    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, after)
    start = time.perf_counter()
    try:
        # The fastest calls end before the signal comes.
        while True:
            call()
    except KeyboardInterrupt:
        return time.perf_counter() - start - after


def ctrl_c():
    random = np.random.default_rng(0)
    X, y = random.uniform(size=(1_000_000, 16)), random.integers(2, size=1_000_000)
    delays = {"fit": [], "partial_fit": [], "predict": []}
    for model in OURS.values():
        model = clone(model).fit(X[:3000], y[:3000])
        for name in filter(lambda name, m=model: hasattr(m, name), reversed(delays)):
            arguments = (X,) if name == "predict" else (X, y)
            call = getattr(model, name)
            delays[name] += [
                delay_of_ctrl_c(lambda c=call, a=arguments: c(*a), after) for after in (0.01, 0.43)
            ]
    rows = ([f"`{name}`", duration(max(values))] for name, values in delays.items())
    table("Ctrl-C on 1,000,000 × 16", ["Call", "Longest delay of any classifier"], rows)


if __name__ == "__main__":
    sets = data.folder_sets(data.parser(__doc__).parse_args().data) or data.bundled_sets()
    machine()
    single_rows()
    new_classes()
    ctrl_c()
    chosen = {
        name: sets[name] for name in ("pendigits", "phoneme", "banana") if name in sets
    } or sets
    rows = (
        [name, *(stream_against_fit(model, s) for s in chosen.values())]
        for name, model in ONLINE.items()
    )
    table(f"Row by row, in %, and the gap to `fit` over {ORDERS} orders", ["Model", *chosen], rows)
    for title in sets.keys() & {"pendigits", "digits"}:
        novelty(title, sets[title])
    cases = [
        ("`FuzzyARTMAP`", 10),
        ("`BayesianARTMAP`", 10),
        ("`PolytopeARTMAP`", 2),
        ("`DriftARTMAP`", 10),
    ]
    rows = (in_fresh_process(endless, *case) for case in cases)
    table(
        "Random labels, `max_categories=1000`",
        ["Model", "Features", "Categories", "Growth from row 100,000 to 2,000,000"],
        rows,
    )
