"""Draws the picture in the README: `python examples/shapes.py docs/images/shapes.png`."""

import sys

import matplotlib.pyplot as plt
import numpy as np

import artmap_rs
from artmap_rs.plot import plot_categories

X, codes = artmap_rs.datasets.make_irregular(400, random_state=0)
y = np.array(["outside", "inside"])[codes]
models = [
    artmap_rs.FuzzyARTMAP(vigilance=0.7),
    artmap_rs.BayesianARTMAP(covariance="full"),
    artmap_rs.PolytopeARTMAP(),
]
figure, axes = plt.subplots(1, 3, figsize=(15, 3.9), layout="constrained")
for model, ax in zip(models, axes, strict=True):
    plot_categories(model.fit(X, y), X, y, ax=ax, top=None)
figure.savefig(sys.argv[1], dpi=90)
