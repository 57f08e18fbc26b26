"""Accuracy with default parameters, against scikit-learn."""

import data
import numpy as np
from contenders import OURS, PEERS
from report import table
from sklearn.base import clone
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import cross_validate
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import artmap_rs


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
        "`AdditiveARTMAPRegressor`": artmap_rs.AdditiveARTMAPRegressor(),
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


if __name__ == "__main__":
    sets = data.folder_sets(data.parser(__doc__).parse_args().data) or data.bundled_sets()
    # skin is for scale and stress.
    sets.pop("skin", None)
    classification(sets)
    regression()
