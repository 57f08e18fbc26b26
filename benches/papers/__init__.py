"""Reruns the experiments of the two papers. `python -m papers` writes docs/papers.md."""

import numpy as np


def spread(values, digits=1):
    """The mean and the standard deviation over seeds."""
    return f"{np.mean(values):.{digits}f} ± {np.std(values):.{digits}f}"


def samples(make, n_rows, n_test, seeds):
    """A training set and an independent test set for each seed."""
    for seed in range(seeds):
        yield make(n_rows, random_state=seed), make(n_test, random_state=1000 + seed)
