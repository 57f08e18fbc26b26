"""Accuracy with default parameters, against scikit-learn."""

import dask.array as da
import data
import numpy as np
from contenders import OURS, PEERS
from distributed import Client
from report import table
from sklearn.base import clone
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import cross_validate
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import artmap_rs
from artmap_rs.dask import fit_voting


def classification(sets):
    sizes = []
    rows = []
    for name, model in (OURS | PEERS).items():
        fits = [clone(model).fit(split.X, split.y) for split in sets.values()]
        scores = [
            100 * fit.score(s.X_test, s.y_test) for fit, s in zip(fits, sets.values(), strict=True)
        ]
        rows.append([name, *(f"{score:.1f}" for score in scores), f"**{np.mean(scores):.2f}**"])
        if name in OURS:
            sizes.append([name, *(fit.n_categories_ for fit in fits)])
    table("Test accuracy in %", ["Model", *sets, "Mean"], rows)
    table("Categories", ["Model", *sets], sizes)


def regression():
    random = np.random.default_rng(0)
    angles = random.uniform(0, 2 * np.pi, (2000, 1))
    sets = {
        "noisy sine": (angles, np.sin(angles[:, 0]) + random.normal(0, 0.2, len(angles))),
        "diabetes": load_diabetes(return_X_y=True),
        "Friedman 1": make_friedman1(1000, noise=1, random_state=0),
    }
    models = {
        "`PROBARTRegressor`": artmap_rs.PROBARTRegressor(),
        "`FuzzyARTMAPRegressor`": artmap_rs.FuzzyARTMAPRegressor(),
        "`FasBackRegressor`": artmap_rs.FasBackRegressor(),
        "`PROBARTRegressor(n_active=1)`": artmap_rs.PROBARTRegressor(n_active=1),
        "`FuzzyARTMAPRegressor(n_active=1)`": artmap_rs.FuzzyARTMAPRegressor(n_active=1),
        "5-NN": make_pipeline(MinMaxScaler(), KNeighborsRegressor()),
        "Random forest": RandomForestRegressor(random_state=0),
    }

    def cell(model, X, y):
        folds = cross_validate(model, X, y, return_estimator=True)
        size = np.mean([getattr(fit, "n_categories_", 0) for fit in folds["estimator"]])
        return f"{folds['test_score'].mean():.3f}" + (f" ({size:.0f})" if size else "")

    rows = (
        [name, *(cell(model, *pair) for pair in sets.values())] for name, model in models.items()
    )
    table("R² over five folds (categories)", ["Model", *sets], rows)


def on_a_cluster(name, split):
    orders = {
        "as they come": np.arange(len(split.y)),
        "sorted by class": split.y.argsort(kind="stable"),
    }
    rows, size = [], -(-len(split.y) // 4)
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None):
        for title, order in orders.items():
            model = fit_voting(
                da.from_array(split.X[order], (size, -1)), da.from_array(split.y[order], size)
            )
            rows.append([title, f"{100 * model.score(split.X_test, split.y_test):.1f}"])
    table(f"`fit_voting` on {name}: two workers, four partitions", ["Rows", "Accuracy in %"], rows)


if __name__ == "__main__":
    sets = data.folder_sets(data.parser(__doc__).parse_args().data) or data.bundled_sets()
    # skin is for scale and stress.
    sets.pop("skin", None)
    classification(sets)
    regression()
    on_a_cluster(*next(iter(sets.items())))
