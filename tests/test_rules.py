"""The printed rules are the model."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matrix import copy_of, noise
from reference.rule_reader import answer

from artmap_rs import RuleARTMAP, VotingARTMAP, datasets

LEVELS = ["plain", "a, b", "x and y", "{it's}", " padded", "<missing>", "7", "", None]


def table(random, n_rows, levels):
    scale = 10.0 ** random.integers(-9, 15)
    frame = pd.DataFrame(
        {
            "size": random.normal(size=n_rows) * scale,
            "count": random.integers(5, size=n_rows).astype(float),
            "kind": random.choice(np.array(levels, dtype=object), n_rows),
            "town": [f"t{number}" for number in random.zipf(1.3, n_rows)],
        }
    )
    frame.loc[random.uniform(size=n_rows) < 0.2, ["size", "count"][random.integers(2)]] = np.nan
    return frame


@given(
    st.integers(0, 2**32),
    st.integers(1, 12),
    st.integers(1, 4),
    st.sampled_from([None, "balanced"]),
)
def test_a_reader_of_the_rules_gets_what_predict_does(
    seed, max_rules, max_conditions, class_weight
):
    random = np.random.default_rng(seed)
    X = table(random, 400, LEVELS)
    signs = [
        X["size"] > 0,
        X["count"].isna(),
        X["count"] < 2,
        X.kind.isin(LEVELS[seed % 3 :: 2]),
        X.town.str.len() > 2,
    ]
    y = np.array(list("abc"))[
        (np.transpose(signs) @ random.integers(3, size=5) + (random.uniform(size=400) < 0.1)) % 3
    ]
    model = RuleARTMAP(
        max_rules=max_rules, max_conditions=max_conditions, class_weight=class_weight
    )
    printed = str(copy_of(model.fit(X, y)).rules_)
    # Rows on each threshold and just above it, new levels, and gaps anywhere.
    bounds = [
        float(word)
        for word in printed.split()
        if word.strip("-e+.0123456789") == "" and word[-1] != "."
    ]
    queries = table(random, 300, [*LEVELS, "never seen"]).mask(random.uniform(size=(300, 4)) < 0.1)
    edges = X[:50].assign(size=random.choice([0, *bounds, *np.nextafter(bounds, np.inf)], 50))
    rows = pd.concat([X, queries, edges])
    labels, supports, purities = zip(
        *(answer(printed, row) for row in rows.to_dict("records")), strict=True
    )
    assert model.predict(rows).tolist() == list(labels)
    assert len(model.rules_) <= max_rules + 1
    assert all(len(rule.conditions) <= max_conditions for rule in model.rules_)
    assert np.bincount(model.apply(X))[model.apply(rows)].tolist() == list(supports)
    if class_weight is None:
        np.testing.assert_allclose(model.predict_proba(rows).max(axis=1), purities, atol=1e-3)


def test_it_finds_a_planted_rule_with_short_thresholds():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(100, size=(3000, 5)) + 0.37, columns=list("abcde"))
    X["kind"] = random.choice(list("pqrstu"), 3000)
    y = np.where((X.b > 60) & (X.d <= 25) & X.kind.isin(["q", "t"]), "yes", "no")
    rules = RuleARTMAP().fit(X, y).rules_
    assert [rule.outcome for rule in rules] == ["yes", "no"]
    assert set(rules[0].conditions) == {"b > 60", "d <= 25", "kind in {q, t}"}


def test_a_rare_class_gets_a_rule_even_if_it_stays_in_the_minority():
    X, chance = noise(5000, 3)[0], noise(5000, 1, seed=1)[0][:, 0]
    model = RuleARTMAP().fit(X, chance < np.where(X[:, 1] > 0.9, 0.3, 0.01))
    risky, safe = model.predict_proba([[0.5, 0.95, 0.5], [0.5, 0.5, 0.5]])[:, 1]
    assert risky > 0.2 > 0.03 > safe


def test_a_long_sorted_table_is_searched_by_a_sample_and_counted_whole():
    X = np.sort(noise(60_000, 1)[0], axis=0)
    model = RuleARTMAP(shuffle=False).fit(X, X[:, 0] > 0.8)
    assert sum(rule.support for rule in model.rules_) == 60_000
    assert model.score(X, X[:, 0] > 0.8) > 0.998


def test_an_explanation_gives_the_rule_and_the_rows_values():
    columns, y = datasets.make_loans(random_state=0)
    X = pd.DataFrame(columns)
    model = RuleARTMAP().fit(X, y)
    for (_, row), explanation, place in zip(
        X[:99].iterrows(), model.explain(X), model.apply(X), strict=False
    ):
        assert explanation.category == model.rules_[place]
        assert explanation.prediction == explanation.category.outcome
        assert all(
            f"{reason.feature} " in explanation.category.rule for reason in explanation.reasons
        )
        assert pd.Series(explanation.values).equals(row.astype(object))


def test_without_a_rate_it_abstains_where_no_rule_holds():
    X, y = datasets.make_irregular(random_state=0)
    model = RuleARTMAP(abstain_rate=None).fit(X, y)
    assert (model.predict_or_abstain(X).mask == (model.apply(X) == len(model.rules_) - 1)).all()


def test_it_cannot_be_a_voter():
    with pytest.raises(ValueError, match="list of single classifiers"):
        VotingARTMAP(estimators=[RuleARTMAP()]).fit(*noise(9, 2))


def test_no_rule_tests_a_feature_without_weight():
    X = noise(500, 2)[0]
    model = RuleARTMAP(feature_weights=[0, 1]).fit(X, X.sum(axis=1) > 1)
    assert model.feature_importances_.tolist() == [0, 1]


def test_a_rule_holds_for_a_reader_whose_column_is_float32():
    X = pd.DataFrame({"v": np.tile(np.arange(10, dtype=np.float32) / 10, 20)})
    for cut in np.arange(9) / 10 + 0.05:
        rule = RuleARTMAP().fit(X, X.v > cut).rules_[0]
        assert (X.eval(rule.rule) == ((X.v > cut) == rule.outcome)).all()


@pytest.mark.parametrize("kind", ["numbers", "levels", "booleans"])
def test_it_finds_two_columns_that_matter_only_together(kind):
    digits = np.random.default_rng(0).permuted(np.tile(np.arange(400) % 4, (6, 1)), axis=1).T
    digits[:, 1], digits[:, 4] = np.arange(400) % 4, np.arange(400) // 4 % 4
    X = {"numbers": digits, "levels": np.array(list("pqrs"))[digits], "booleans": digits > 1}[kind]
    y = (digits[:, 1] > 1) ^ (digits[:, 4] > 1)
    model = RuleARTMAP().fit(X, y)
    assert model.score(X, y) == 1
    assert model.feature_importances_.tolist() == [0, 0.5, 0, 0, 0.5, 0]


def test_no_rule_tests_a_useless_column_of_many_levels():
    columns, y = datasets.make_loans(1500, random_state=0)
    random, X = np.random.default_rng(0), pd.DataFrame(columns)
    states = {f"state {n}": random.integers(50, size=1500).astype(str) + "th" for n in range(5)}
    rules = RuleARTMAP().fit(X.assign(**states), y).rules_
    assert not {it.column for rule in rules for it in rule.conditions} & set(states)


def test_a_telling_column_of_many_levels_is_tested():
    number, chance = np.random.default_rng(0).integers([[30], [10]], size=(2, 3000))
    X = pd.DataFrame({"state": number.astype(str) + "th", "x": noise(3000, 1)[0][:, 0]})
    assert RuleARTMAP().fit(X, (number < 8) ^ (chance == 0)).score(X, number < 8) == 1


@pytest.mark.parametrize("seed", range(5))
def test_no_last_rule_repeats_the_default(seed):
    X, y = datasets.make_overlapping_gaussians(2000, random_state=seed)
    *_, last, default = RuleARTMAP().fit(X, y).rules_
    assert last.outcome != default.outcome
