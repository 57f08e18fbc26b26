"""Trains and scores the classifiers on real data that comes with scikit-learn."""

import time

from sklearn.datasets import load_digits, load_iris
from sklearn.model_selection import train_test_split

import artmap_rs

X, y = load_digits(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
print(f"Handwritten digits: {len(X_train)} rows to learn, {len(X_test)} to test\n")
print(f"{'model':36}{'accuracy':>9}{'categories':>12}{'fit':>10}")
for model in [
    artmap_rs.FuzzyARTMAP(),
    artmap_rs.PROBART(),
    artmap_rs.ARTEMAP(),
    artmap_rs.BoostedARTMAP(),
    artmap_rs.BayesianARTMAP(covariance="full"),
    artmap_rs.GaussianARTMAP(),
    artmap_rs.PolytopeARTMAP(),
    artmap_rs.BayesianPolytopeARTMAP(),
    artmap_rs.HypersphereARTMAP(),
    artmap_rs.EllipsoidARTMAP(),
    artmap_rs.VotingARTMAP(),
]:
    start = time.perf_counter()
    model.fit(X_train, y_train)
    milliseconds = 1000 * (time.perf_counter() - start)
    accuracy = model.score(X_test, y_test)
    print(f"{model!r:36}{accuracy:9.1%}{model.n_categories_:12}{milliseconds:7.0f} ms")

iris = load_iris()
petals, species = iris.data[:, 2:], iris.target_names[iris.target]
print("\nIris by petal length (x0) and width (x1), in cm\n")
print(artmap_rs.BoostedARTMAP(desired_error=0.03).fit(petals, species).describe(top=4), end="\n\n")
print(artmap_rs.BayesianPolytopeARTMAP().fit(petals, species).explain([[4.0, 1.2]])[0])
