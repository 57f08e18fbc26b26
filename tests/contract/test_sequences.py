"""Any sequence of calls leaves a model that saves, loads and answers the same."""

import numpy as np
import pandas as pd
import pytest
from matrix import answers, copy_of, online, state
from sklearn.base import is_classifier

SEQUENCES, STEPS = 5, 24
WILD_VALUES = [1e12, -9999.0, 1e-300, 1e150]
CHANGES = {
    "vigilance": [0.3, 0.8, 0.95],
    "max_categories": [None, None, 12, 60],
    "horizon": [None, None, 40],
    "abstain_rate": [None, 0.1],
    "smoothing": [0.3, 1],
    "learning_rate": [0.5, 1],
    "class_weight": [None, "balanced"],
}


class Sequence:
    """Random calls on a model, each of which is also made on a copy that was saved and loaded."""

    def __init__(self, make, seed):
        self.random = np.random.default_rng(seed)
        self.model = make(bounds=["auto", "auto", "minmax"][seed % 3])
        self.levels, self.classes, self.wild_share = ["a", "b"], [0, 1, 2], 0
        self.call(self.pick(["fit", "partial_fit"]), *self.batch(self.pick([20, 300])))

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def batch(self, n_rows):
        random = self.random
        y = random.choice(self.classes, n_rows)
        X = pd.DataFrame(
            {
                "count": (random.integers(3, size=n_rows) + y).astype(float),
                "size": random.normal(size=n_rows) + y + 20,
                "kind": random.choice(np.array(self.levels, dtype=object), n_rows),
            }
        )
        X.loc[random.random(n_rows) < self.wild_share, "size"] = self.pick([*WILD_VALUES, np.nan])
        return X, y

    def call(self, method, *arguments, **options):
        """Returns whether the call was refused."""
        is_fitted = self.model.__sklearn_is_fitted__()
        twin, before = copy_of(self.model), state(self.model) if is_fitted else None
        try:
            getattr(self.model, method)(*arguments, **options)
        except (ValueError, TypeError):
            assert state(self.model) == before, f"a refused {method} changed the model"
            return True
        getattr(twin, method)(*arguments, **options)
        assert state(twin) == state(self.model), f"a loaded model differs after {method}"
        return False

    def learn_batch(self):
        assert not self.call("partial_fit", *self.batch(self.pick([2, 30, 260])))

    def learn_row(self):
        X, y = self.batch(1)
        assert not self.call("learn_one", X.iloc[0].to_dict(), y[0])

    def change_the_stream(self):
        self.levels = [*self.levels[-3:], f"level {self.random.integers(50)}"]
        self.classes = [*self.classes[-3:], int(self.random.integers(6))]
        self.wild_share = self.pick([0, 0.02, 0.1, 0.4])

    def forget(self):
        if is_classifier(self.model) and self.random.integers(3):
            self.call("forget", classes=self.pick(self.model.classes_))
        else:
            self.call("forget", categories=int(self.random.integers(self.model.n_categories_)))

    def change_a_parameter(self):
        name = self.pick([name for name in CHANGES if name in self.model.get_params()])
        before = state(self.model)
        self.model.set_params(**{name: self.pick(CHANGES[name])}).predict(self.batch(2)[0])
        assert name == "smoothing" or state(self.model) == before

    def spoil_a_batch(self):
        X, y = self.batch(40)
        X = X.assign(kind=[f"new {row % 3}" for row in range(40)]).astype(object)
        column, value = self.pick([("size", np.inf), ("size", "n/a"), ("kind", 404)])
        X.loc[self.random.integers(20, 40), column] = value
        assert self.call("partial_fit", X, y + 1) or column == "kind"

    def step(self):
        learning = [self.learn_batch] * 3 + [self.learn_row, self.change_the_stream]
        self.pick([*learning, self.forget, self.change_a_parameter, self.spoil_a_batch])()
        X, before = self.batch(20)[0], state(self.model)
        assert answers(copy_of(self.model), X) == answers(self.model, X)
        assert state(self.model) == before


@online
@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_any_sequence_of_calls(make, seed):
    sequence = Sequence(make, seed)
    for _ in range(STEPS):
        sequence.step()
