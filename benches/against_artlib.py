"""Times our public calls against artlib's, after checking that both learn the same."""

from statistics import geometric_mean

import data
import numpy as np
from artlib import BayesianART, SimpleARTMAP
from artlib.optimized.backends.cpp import FuzzyARTMAP, GaussianARTMAP, HypersphereARTMAP
from report import duration, machine, race, seconds, table, times

import artmap_rs
from artmap_rs import _core, datasets

RAW = {"bounds": (0, 1), "shuffle": False}
HEADER = ["Work", "Categories", "Fit", "artlib", "Ratio", "Predict", "artlib", "Ratio"]


def compare(name, ours, make_peer, split, check, prepare=np.asarray):
    """A table row, and the two ratios."""
    peer_X, peer_test = prepare(split.X), prepare(split.X_test)
    peer = make_peer().fit(peer_X, split.y)
    ours.fit(split.X, split.y)
    check(ours, peer, split.X_test, peer_test)
    fit = race(lambda: ours.fit(split.X, split.y), lambda: make_peer().fit(peer_X, split.y))
    predict = race(lambda: ours.predict(split.X_test), lambda: peer.predict(peer_test))
    row = [name, ours.n_categories_]
    for mine, theirs in (fit, predict):
        row += [duration(mine), duration(theirs), times(theirs / mine)]
    return row, fit[1] / fit[0], predict[1] / predict[0]


def complement_code(X):
    return np.hstack([X, 1 - X])


def same_boxes(ours, peer, X, peer_X):
    weights = np.array(peer.module_a.W)
    np.testing.assert_array_equal(ours.boxes_.lower, weights[:, : X.shape[1]])
    np.testing.assert_allclose(1 - ours.boxes_.upper, weights[:, X.shape[1] :], rtol=0, atol=1e-15)
    np.testing.assert_array_equal(ours.predict(X), peer.predict(peer_X))


def same_centers(centers, peer):
    weights = np.array([weight[: centers.shape[1]] for weight in peer.module_a.W])
    np.testing.assert_allclose(centers, weights, rtol=0, atol=1e-9)


def same_spheres(ours, peer, X, peer_X):
    same_centers(ours.spheres_.centers, peer)
    np.testing.assert_array_equal(ours.predict(X), peer.predict(peer_X))


def same_gaussians(ours, peer, X, peer_X):
    """artlib predicts by its best category and we by eq. 8, so only the categories compare."""
    same_centers(ours.gaussians_.means, peer)


def fuzzy(name, split, vigilance):
    return compare(
        f"{name}, vigilance {vigilance}",
        artmap_rs.FuzzyARTMAP(vigilance=vigilance, **RAW),
        lambda: FuzzyARTMAP.FuzzyARTMAP(rho=vigilance, alpha=1e-3, beta=1.0),
        split,
        same_boxes,
        complement_code,
    )


def fuzzy_tables(sets):
    heavy = [name for name in ("letter", "pendigits", "optdigits", "digits") if name in sets]
    results = [fuzzy(name, sets[name], vigilance) for name in heavy for vigilance in (0.75, 0.9)]
    nested = data.generated(datasets.make_nested_gaussians, 20_000)
    rows, *ratios = zip(*results, fuzzy("distribution 2", nested, 0.9), strict=True)
    fit, predict = (f"**{times(geometric_mean(values))}**" for values in ratios)
    mean = ["**Geometric mean**", "", "", "", fit, "", "", predict]
    table("Fuzzy ARTMAP, heavy workloads", HEADER, [*rows, mean])
    small = [name for name in ("banana", "banknote", "breast_cancer") if name in sets]
    table(
        "Fuzzy ARTMAP, small models", HEADER, (fuzzy(name, sets[name], 0.75)[0] for name in small)
    )


def dithered(X):
    """Whole numbers give exact ties, which logarithms and products round apart differently."""
    return X * (1 - 1e-6) + np.random.default_rng(0).uniform(0, 1e-6, X.shape)


def other_shapes(name, split):
    n_features = split.X.shape[1]
    yield compare(
        f"`GaussianARTMAP`, {name}",
        artmap_rs.GaussianARTMAP(initial_std=0.1, **RAW),
        lambda: GaussianARTMAP.GaussianARTMAP(0.0, np.full(n_features, 0.1), alpha=1e-300),
        split._replace(X=dithered(split.X)),
        check=same_gaussians,
    )[0]
    # artlib adds alpha to a distance when it moves a centre; this one is lost in the rounding.
    radius = n_features**0.5 / 2
    yield compare(
        f"`HypersphereARTMAP`, {name}",
        artmap_rs.HypersphereARTMAP(vigilance=0.9, alpha=1e-30, max_radius=radius, **RAW),
        lambda: HypersphereARTMAP.HypersphereARTMAP(0.9, 1e-30, 1.0, radius),
        split,
        check=same_spheres,
    )[0]
    X, y, width = split.X[:2000], split.y[:2000], 0.1
    ours = artmap_rs.BayesianARTMAP(covariance="full", category_width=width, **RAW)
    peer = SimpleARTMAP(BayesianART(width ** (2 * n_features), width**2 * np.eye(n_features)))
    # artlib takes over a minute here, so it runs once.
    (mine,), theirs = race(lambda: ours.fit(X, y)), seconds(lambda: peer.fit(X, y))
    sizes = f"{ours.n_categories_} (artlib {peer.n_clusters})"
    work = f"`BayesianARTMAP`, full, {len(X)} rows of {name}"
    yield [work, sizes, duration(mine), duration(theirs), times(theirs / mine), "", "", ""]


def main():
    parser = data.parser(__doc__)
    parser.add_argument("--simd", choices=_core.simd_levels(), help="force an instruction set")
    parser.add_argument("--fuzzy-only", action="store_true", help="leave out the other shapes")
    arguments = parser.parse_args()
    if arguments.simd:
        _core.force_simd_level(arguments.simd)
    machine(arguments.simd)
    sets = data.folder_sets(arguments.data) or data.bundled_sets()
    sets = {name: split.in_unit_cube() for name, split in sets.items()}
    fuzzy_tables(sets)
    if not arguments.fuzzy_only:
        name = "letter" if "letter" in sets else list(sets)[-1]
        table("Other shapes", HEADER, other_shapes(name, sets[name]))


if __name__ == "__main__":
    main()
