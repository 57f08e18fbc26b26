"""Compares mixes of voters for VotingARTMAP's default, by cross-validation on training rows."""

from itertools import combinations_with_replacement

import data
import numpy as np
from report import table
from sklearn.model_selection import RepeatedStratifiedKFold

from artmap_rs import BayesianARTMAP, FuzzyARTMAP, GaussianARTMAP, VotingARTMAP

#: Each kind of voter, and how many copies of it are averaged.
KINDS = {
    **{f"Fuzzy {v}": (FuzzyARTMAP(vigilance=v), 10) for v in (0.75, 0.85, 0.9, 0.95, 0.98)},
    "Bayesian, full": (BayesianARTMAP(covariance="full"), 5),
    "Bayesian": (BayesianARTMAP(), 5),
    "Gaussian": (GaussianARTMAP(), 5),
}


def held_out_probabilities(X, y):
    """The held-out labels, and each kind's probabilities for them."""
    splitter = RepeatedStratifiedKFold(n_repeats=4 if len(X) < 1000 else 1, random_state=0)
    folds = list(splitter.split(X, y))[: 2 if len(X) > 6000 else None]
    probabilities = {}
    for name, (kind, copies) in KINDS.items():
        model = VotingARTMAP(estimators=[kind], n_voters=copies, n_jobs=-1)
        probabilities[name] = np.vstack(
            [model.fit(X[a], y[a]).predict_proba(X[b]) for a, b in folds]
        )
    return np.concatenate([y[held_out] for _, held_out in folds]), probabilities


if __name__ == "__main__":
    sets = data.folder_sets(data.parser(__doc__).parse_args().data) | data.bundled_sets()
    sets.pop("skin", None)
    results = [held_out_probabilities(split.X, split.y) for split in sets.values()]

    def accuracy(mix):
        return 100 * np.mean(
            [np.mean(sum(kinds[k] for k in mix).argmax(axis=1) == y) for y, kinds in results]
        )

    mixes = (
        sorted(combinations_with_replacement(KINDS, size), key=accuracy, reverse=True)[:3]
        for size in (1, 2, 3)
    )
    rows = ([" + ".join(mix), f"{accuracy(mix):.2f}"] for best in mixes for mix in best)
    table(f"Mean held-out accuracy on {len(sets)} sets", ["Equally weighted kinds", "%"], rows)
