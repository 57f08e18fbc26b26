"""The claims of the models that the two papers cite, and all classifiers side by side."""

import matplotlib.pyplot as plt
import numpy as np
from contenders import OURS
from joblib import Parallel, delayed
from report import markdown
from sklearn.base import clone

import artmap_rs as art
from artmap_rs import datasets
from artmap_rs.plot._colours import colours_of, marker_of

from . import samples, spread
from .polytope import SEEDS, run

PUBLISHED = {"bounds": (0, 1), "shuffle": False}
SETS = {
    "Distribution 2": datasets.make_nested_gaussians,
    "Distribution 3": datasets.make_overlapping_gaussians,
    "Noisy circle": datasets.make_noisy_circle,
    "Four Gaussians": datasets.make_four_gaussians,
    "Irregular": datasets.make_irregular,
}


def errors_and_sizes(models, titles):
    def cell(model, title):
        accuracy, sizes = run(model, SETS[title], 1000, 10_000)
        return f"{spread(100 - accuracy)}; {spread(sizes, 0)}"

    rows = ([name, *(cell(model, title) for title in titles)] for name, model in models.items())
    return markdown(["Model", *titles], list(rows))


def distributed():
    settings = {"vigilance": 0, "contrast": 1, **PUBLISHED}
    models = {
        "Fuzzy ARTMAP": art.FuzzyARTMAP(vigilance=0, **PUBLISHED),
        "Default ARTMAP": art.DefaultARTMAP(**settings),
        "ARTMAP-IC": art.ARTMAPIC(**settings),
        "Distributed ARTMAP": art.DistributedARTMAP(**settings),
    }
    return errors_and_sizes(models, ["Distribution 2", "Noisy circle", "Irregular"])


def micro():
    models = {"`FuzzyARTMAP()`": art.FuzzyARTMAP(), "`MicroARTMAP()`": art.MicroARTMAP()}
    return errors_and_sizes(models, ["Distribution 2", "Noisy circle", "Irregular"])


def sines():
    rows = []
    for model in (
        art.FuzzyARTMAPRegressor(n_active=1, box_output="center"),
        art.FuzzyARTMAPRegressor(),
        art.PROBARTRegressor(),
        art.PROBARTRegressor(vigilance=0.99),
        art.FasBackRegressor(gradient_rate=0),
        art.FasBackRegressor(),
    ):
        errors, sizes = [], []
        for seed in range(SEEDS):
            model.fit(*datasets.make_noisy_sines(1000, random_state=seed))
            X, y = datasets.make_noisy_sines(10_000, noise=0, random_state=1000 + seed)
            errors.append(np.sqrt(np.mean((model.predict(X) - y) ** 2)))
            sizes.append(model.n_categories_)
        rows.append([f"`{model!r}`", spread(errors, 4), spread(sizes, 0)])
    return markdown(["Model", "Root mean squared error", "Categories"], rows)


def polytope_growth():
    rows = []
    for title in ("Noisy circle", "Irregular"):
        for growth in ("single", "distributed"):
            model, results = art.PolytopeARTMAP(growth=growth, **PUBLISHED), []
            for training, (X, y) in samples(SETS[title], 1000, 1000, SEEDS):
                corners = model.fit(*training).simplexes_.vertices
                areas = abs(np.linalg.det(corners[:, 1:] - corners[:, :1])) / 2
                gaps = np.mean([not explanation.is_inside for explanation in model.explain(X)])
                results.append(
                    [100 - 100 * model.score(X, y), 100 * gaps, len(areas), (areas < 1e-3).sum()]
                )
            rows.append([title, growth, *map(spread, np.transpose(results))])
    header = [
        "Set",
        "Growth",
        "Errors, %",
        "Rows in no simplex, %",
        "Simplexes",
        "Of area below 0.001",
    ]
    return markdown(header, rows)


def draw(images):
    models = {name.replace("`", ""): model for name, model in OURS.items()}
    models["DriftARTMAP"] = art.DriftARTMAP()
    tasks = (delayed(run)(clone(m), make, 1000) for make in SETS.values() for m in models.values())
    means = np.reshape(Parallel(-1)(tasks), (len(SETS), len(models), 2, -1)).mean(axis=3)
    figure, axes = plt.subplots(2, 3, figsize=(13, 8), layout="constrained")
    colours = colours_of(np.arange(len(models)), len(models))
    for title, results, ax in zip(SETS, means, axes.flat, strict=False):
        for number, (name, (accuracy, size)) in enumerate(zip(models, results, strict=True)):
            look = {"color": colours[number], "marker": marker_of(number), "edgecolors": "white"}
            ax.scatter(size, 100 - accuracy, s=90, linewidths=0.5, label=name, **look)
        ax.set(title=title, xscale="log", xlabel="categories", ylabel="error, %")
    axes.flat[-1].set_axis_off()
    axes.flat[-1].legend(*axes.flat[0].get_legend_handles_labels(), loc="center", frameon=False)
    figure.savefig(images / "paper-errors.png", dpi=80)


def tables():
    return {table.__name__: table() for table in (distributed, micro, sines, polytope_growth)}
