"""Trains and scores the classifiers on handwritten digits, a mixed table and a drifting stream."""

import time

import pandas as pd
from sklearn.datasets import load_digits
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

columns, y = artmap_rs.datasets.make_loans(2000, random_state=0)
X_train, X_test, y_train, y_test = train_test_split(pd.DataFrame(columns), y, random_state=0)
print("\nMade-up loans, with text, missing values and skew\n")
print(X_train.head(8).to_string(index=False), end="\n\n")
ensemble = artmap_rs.VotingARTMAP().fit(X_train, y_train)
print(f"VotingARTMAP gets {ensemble.score(X_test, y_test):.1%} right, with the weights")
for name, weight in zip(columns, ensemble.feature_importances_, strict=True):
    print(f"  {name:10}{weight:5.2f}")
rules = artmap_rs.RuleARTMAP().fit(X_train, y_train)
print(f"\n{rules.describe()}\n\n{ensemble.explain(X_test[:1])[0]}")

X, y = artmap_rs.datasets.make_drifting_stream(random_state=0)
print("\nA stream whose classes move, with each row predicted before it is learned")
for model in artmap_rs.FuzzyARTMAP(), artmap_rs.DriftARTMAP():
    print(f"  {model!r:16}{(model.test_then_train(X, y) == y).mean():6.1%}")
