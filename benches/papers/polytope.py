"""Figures 2 to 4 of "Bayesian Polytope ARTMAP", which prints no numbers."""

import matplotlib.pyplot as plt
import numpy as np
from report import markdown

import artmap_rs
from artmap_rs import datasets
from artmap_rs.plot import plot_categories
from artmap_rs.plot._colours import COLOURS

from . import samples, spread

#: Each set, and the training rows of its S_max sweep.
SETS = {
    "Noisy circle": (datasets.make_noisy_circle, 100),
    "Four Gaussians": (datasets.make_four_gaussians, 100),
    "Irregular": (datasets.make_irregular, 500),
}
LOOKS = {"Bayesian": (COLOURS[0], "o"), "Polytope": (COLOURS[6], "s"), "Joint": (COLOURS[5], "^")}
SEEDS = 20


def paper_models(volume=1e-5):
    shared = {"bounds": (0, 1), "shuffle": False}
    gaussians = {
        "max_hypervolume": volume,
        "initial_variance_ratio": 0.1,
        "min_class_probability": 0.5,
        "smoothing": 0,
    }
    return {
        "Bayesian": artmap_rs.BayesianARTMAP(**gaussians, **shared),
        "Polytope": artmap_rs.PolytopeARTMAP(**shared),
        "Joint": artmap_rs.BayesianPolytopeARTMAP(min_support=0, **gaussians, **shared),
    }


def run(model, make, n_rows, n_test=1000):
    """Accuracy in % and categories, each for every seed."""
    pairs = samples(make, n_rows, n_test, SEEDS)
    return np.transpose(
        [(100 * model.fit(*training).score(*test), model.n_categories_) for training, test in pairs]
    )


def curves(path, steps, label, names, measure, is_logarithmic=False):
    """Accuracy above and categories below, as the mean and standard deviation over seeds."""
    figure, panels = plt.subplots(2, 3, figsize=(12, 6), layout="constrained", sharex=True)
    for title, axes in zip(SETS, panels.T, strict=True):
        for name in names:
            colour, marker = LOOKS[name]
            results = np.array([measure(name, title, step) for step in steps])
            for ax, values in zip(axes, results.transpose(1, 0, 2), strict=True):
                mean, deviation = values.mean(axis=1), values.std(axis=1)
                ax.plot(steps, mean, color=colour, marker=marker, ms=4, label=name)
                ax.fill_between(
                    steps, mean - deviation, mean + deviation, color=colour, alpha=0.15, lw=0
                )
        axes[0].set_title(title)
        axes[1].set(xlabel=label, xscale="log" if is_logarithmic else "linear")
    panels[0, 0].set_ylabel("accuracy, %")
    panels[1, 0].set_ylabel("categories")
    panels[1, 0].legend(frameon=False)
    figure.savefig(path, dpi=80)


def draw(images):
    figure, axes = plt.subplots(1, 3, figsize=(15, 4.2), layout="constrained")
    for (title, (make, _)), ax in zip(SETS.items(), axes, strict=True):
        X, y = make(500, random_state=0)
        plot_categories(paper_models()["Joint"].fit(X, y), X, y, ax=ax, top=None).set_title(
            title, loc="left"
        )
    figure.savefig(images / "paper-sets.png", dpi=75)
    curves(
        images / "paper-sweep.png",
        np.logspace(-8, 2, 11),
        "S_max",
        ["Bayesian", "Joint"],
        lambda name, title, volume: run(paper_models(volume)[name], *SETS[title]),
        is_logarithmic=True,
    )
    curves(
        images / "paper-curves.png",
        range(100, 1001, 100),
        "training rows",
        LOOKS,
        lambda name, title, n_rows: run(paper_models()[name], SETS[title][0], n_rows),
    )


def accuracy_table():
    models = {f"{name}, paper": model for name, model in paper_models().items()}
    models["Bayesian, default"] = artmap_rs.BayesianARTMAP()
    models["Polytope, default"] = artmap_rs.PolytopeARTMAP()
    models["Joint, default"] = artmap_rs.BayesianPolytopeARTMAP()
    rows = (
        [
            name,
            *(
                spread(run(model, make, n, 10_000)[0])
                for n in (100, 1000)
                for make, _ in SETS.values()
            ),
        ]
        for name, model in models.items()
    )
    return markdown(
        ["Model", *(f"{title}, {n} rows" for n in ("100", "1,000") for title in SETS)], list(rows)
    )
