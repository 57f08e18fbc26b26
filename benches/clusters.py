"""Our clusterers beside HDBSCAN, k-means and river's DBSTREAM, and their times beside artlib's."""

from contextlib import redirect_stdout
from statistics import geometric_mean

import artlib
import data
import numpy as np
import pandas as pd
from artlib.optimized.backends.cpp import ART1, FuzzyART
from memory import in_fresh_process, megabytes
from report import duration, machine, race, seconds, table, times
from river.cluster import DBSTREAM
from sklearn import datasets
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import minmax_scale, scale
from threadpoolctl import threadpool_limits

import artmap_rs
from artmap_rs import GraphART
from artmap_rs.river import as_river

ORDERS = range(3)
RAW = {"bounds": (0, 1), "shuffle": False}
PUBLISHED = [
    "DualVigilanceART",
    "HypersphereART",
    "GaussianART",
    "BayesianART",
    "EllipsoidART",
    "TopoART",
    "FuzzyART",
    "SMART",
]


def read_sets(folder):
    """Rows and their classes, of which -1 is noise."""
    if not folder:
        return {
            "blobs": datasets.make_blobs(3000, centers=8, cluster_std=0.6, random_state=0),
            "moons": datasets.make_moons(1000, noise=0.07, random_state=0),
            "wine": datasets.load_wine(return_X_y=True),
            "digits": datasets.load_digits(return_X_y=True),
        }
    frames = {name: pd.read_csv(path) for name, path in data.csv_files(folder / "clusters").items()}
    return {
        name: (frame.drop(columns="label").to_numpy(float), frame["label"].to_numpy())
        for name, frame in frames.items()
    }


def n_classes(y):
    return len(set(y) - {-1})


def fitted(X, y, seed, **params):
    return GraphART(random_state=seed, **params).fit_predict(X)


def row_by_row(X, y, seed, by_class=False, **params):
    order = np.random.default_rng(seed).permutation(len(X))
    if by_class:
        order = order[np.argsort(y[order], kind="stable")]
    model = GraphART(**params)
    for x in X[order]:
        model.learn_one(x)
    return model.predict(X)


def sorted_by_class(X, y, seed, **params):
    return row_by_row(X, y, seed, by_class=True, **params)


def hdbscan(X, y):
    """Each row that it calls noise is a cluster of its own."""
    labels = HDBSCAN(copy=True).fit_predict(X)
    return np.where(labels < 0, -1 - np.arange(len(X)), labels)


def tuned_hdbscan(X, y):
    """Each row that it calls noise goes to the cluster of the nearest other."""
    size = max(8, int(0.02 * len(X)))
    labels = HDBSCAN(min_cluster_size=size, min_samples=5, copy=True).fit_predict(X)
    if (labels < 0).all():
        return labels
    return KNeighborsClassifier(1).fit(X[labels >= 0], labels[labels >= 0]).predict(X)


def k_means(X, y):
    return KMeans(n_classes(y), n_init=10, random_state=0).fit_predict(minmax_scale(X))


def dbstream(X, y):
    rows, model = [dict(enumerate(x)) for x in scale(X).tolist()], DBSTREAM()
    for x in rows:
        model.learn_one(x)
    return [model.predict_one(x) for x in rows]


def mean_score(sets, cluster):
    scores = []
    for X, y in sets.values():
        scores.append(adjusted_rand_score(y[y >= 0], np.asarray(cluster(X, y))[y >= 0]))
    return np.mean(scores)


def graph_rows(sets):
    ways = {"`fit`": fitted, "Row by row": row_by_row, "Sorted by class": sorted_by_class}
    for name, way in ways.items():
        row = [name]
        for count in (lambda y: None, n_classes):

            def in_order(seed, way=way, count=count):
                return mean_score(sets, lambda X, y: way(X, y, seed, n_clusters=count(y)))

            scores = [in_order(seed) for seed in ORDERS]
            row.append(f"{np.mean(scores):.3f} ({min(scores):.3f} to {max(scores):.3f})")
        yield row


def scores(sets):
    title = f"Mean adjusted Rand index of {len(sets)} sets"
    table(f"{title}: GraphART", ["Three row orders", "Finds k", "Given k"], graph_rows(sets))
    methods = {
        "`GraphART`": lambda X, y: fitted(X, y, 0),
        "HDBSCAN, tuned": tuned_hdbscan,
        "HDBSCAN": hdbscan,
        "k-means, given k": k_means,
        "DBSTREAM": dbstream,
    }
    for name in PUBLISHED:
        methods[f"`{name}`"] = lambda X, y, name=name: getattr(artmap_rs, name)().fit_predict(X)
    rows = []
    for name, cluster in methods.items():
        total = sum(seconds(lambda it=it, f=cluster: f(*it)) for it in sets.values())
        rows.append([name, f"{mean_score(sets, cluster):.3f}", duration(total)])
    table(title, ["Method", "Score", "Time for all"], rows)


def large_tables():
    makers = {
        "10 blobs": lambda n: datasets.make_blobs(n, 10, centers=10, random_state=0)[0],
        "10 blobs that touch": lambda n: datasets.make_blobs(
            n, 10, centers=10, cluster_std=3, random_state=0
        )[0],
        "Uniform noise": lambda n: np.random.default_rng(0).uniform(size=(n, 10)),
    }
    for name, make in makers.items():
        X, tenth = make(1_000_000), make(100_000)
        ours, theirs, short = race(
            lambda X=X: GraphART().fit(X),
            lambda X=X: KMeans(10, random_state=0).fit(X),
            lambda X=tenth: GraphART().fit(X),
        )
        yield [name, duration(ours), duration(theirs), times(theirs / ours), times(ours / short)]


def stream_of(n_rows, n_features):
    X = datasets.make_blobs(n_rows, n_features, centers=5, random_state=0)[0]
    return [dict(enumerate(x)) for x in scale(X).tolist()]


def follow(model, rows):
    model.learn_one(rows[0])
    for x in rows[1:]:
        model.predict_one(x)
        model.learn_one(x)


def streams():
    for n_features in (2, 10):
        rows = stream_of(50_000, n_features)
        ours, theirs = race(
            lambda rows=rows: follow(as_river(GraphART()), rows),
            lambda rows=rows: follow(DBSTREAM(), rows),
        )
        yield [n_features, *(duration(t / len(rows)) for t in (ours, theirs)), times(theirs / ours)]


def memory_over_a_stream():
    rows, model, sizes = stream_of(100_000, 10), as_river(GraphART()), []
    for _ in range(10):
        follow(model, rows)
        sizes.append(megabytes())
    return [f"{size - sizes[0]:+.1f} MB" for size in (sizes[1], sizes[4], sizes[9])]


def pairs_with_artlib(dim):
    """Each model's name and parameters, artlib's like, and how that takes rows."""

    def coded(X):
        return np.c_[X, 1 - X]

    def boxes(vigilance):
        return artlib.FuzzyART(vigilance, 1e-3, 1.0)

    radius, layers = dim**0.5, [0.5, 0.65, 0.8]
    yield "FuzzyART", {"vigilance": 0.8}, lambda: FuzzyART.FuzzyART(0.8, 1e-3, 1.0), coded
    yield (
        "HypersphereART",
        {"vigilance": 0.8, "alpha": 1e-30, "max_radius": radius},
        lambda: artlib.HypersphereART(0.8, 1e-30, 1.0, radius),
        np.asarray,
    )
    yield (
        "EllipsoidART",
        {"vigilance": 0.8, "axis_ratio": 1, "max_radius": radius},
        lambda: artlib.EllipsoidART(0.8, 1e-3, 1.0, 1.0, 2 * radius),
        np.asarray,
    )
    yield (
        "GaussianART",
        {"vigilance": 1e-4, "initial_std": 0.3},
        lambda: artlib.GaussianART(1e-4, np.full(dim, 0.3), 1e-300),
        np.asarray,
    )
    yield (
        "BayesianART",
        {"category_width": 0.15, "initial_variance_ratio": 1},
        lambda: artlib.BayesianART(0.15 ** (2 * dim), 0.15**2 * np.eye(dim)),
        np.asarray,
    )
    yield (
        "DualVigilanceART",
        {"vigilance": 0.8, "lower_vigilance": 0.7},
        lambda: artlib.DualVigilanceART(boxes(0.8), 0.7),
        coded,
    )
    yield (
        "TopoART",
        {"vigilance": 0.8, "pruning_interval": 100, "n_layers": 1},
        lambda: artlib.TopoART(boxes(0.8), 0.3, tau=100, phi=4),
        coded,
    )
    yield (
        "SMART",
        {"vigilances": layers},
        lambda: artlib.SMART(artlib.FuzzyART, layers, {"alpha": 1e-3, "beta": 1.0}),
        coded,
    )
    yield "ART1", {"vigilance": 0.4}, lambda: ART1.ART1(0.4, 2.0), lambda X: X > 0.5


def against_artlib(X):
    ratios = []
    for name, params, make_peer, prepare in pairs_with_artlib(X.shape[1]):
        ours, peer, rows = getattr(artmap_rs, name)(**params, **RAW), make_peer(), prepare(X)
        # artlib's Python takes seconds, so it runs once.
        with redirect_stdout(None):
            theirs = seconds(lambda peer=peer, rows=rows: peer.fit(rows))
        (mine,) = race(lambda ours=ours: ours.fit(X))
        sizes = f"{ours.n_categories_} ({len(getattr(peer, 'modules', [peer])[-1].W)})"
        ratios.append(theirs / mine)
        yield [f"`{name}`", sizes, duration(mine), duration(theirs), times(ratios[-1])]
    yield ["**Geometric mean**", "", "", "", f"**{times(geometric_mean(ratios))}**"]


def main(sets):
    scores(sets)
    header = ["Rows", "`GraphART`", "k-means", "Ratio", "Over a tenth of the rows"]
    table("Fitting 1,000,000 rows of 10 features", header, large_tables())
    header = ["Features", "`GraphART`", "DBSTREAM", "Ratio"]
    table("`predict_one` and `learn_one` through river", header, streams())
    header = ["At 200,000", "At 500,000", "At 1,000,000"]
    table("Memory since row 100,000", header, [in_fresh_process(memory_over_a_stream)])
    name = "pendigits" if "pendigits" in sets else "digits"
    header = ["Model", "Categories (artlib)", "Fit", "artlib", "Ratio"]
    table(f"Fitting {name}", header, against_artlib(minmax_scale(sets[name][0]).clip(0, 1)))


if __name__ == "__main__":
    machine()
    with threadpool_limits(1):
        main(read_sets(data.parser(__doc__).parse_args().data))
