"""What sets each cluster apart from the other rows, in a line."""

from typing import NamedTuple

import numpy as np

from .._arguments import check_limit
from .._fitted import Fitted
from .._shapes import Centroids
from .._text import Description, column_names, count, level_text, listing
from .._types import Floats
from .conditions import Feature, varying_features

#: A smaller difference, as a share of a column's range or of the rows, sets nothing apart.
_LEAST_DIFFERENCE = 0.08
#: The means of a column of numbers seldom differ by more than half its range.
_SHARE_WEIGHT = 0.5
#: A cluster with more of its rows missing in a column is described by that.
_MOSTLY = 0.5


class _Trait(NamedTuple):
    difference: float
    text: str


def _weighted_mean(values: Floats, weights: Floats) -> Floats:
    """The mean of each column's values that are not missing."""
    known = weights[:, np.newaxis] * ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        mean: Floats = (known / known.sum(axis=0) * np.nan_to_num(values)).sum(axis=0)
    return np.where(known.any(axis=0), mean, np.nan)


def cluster_means(centroids: Centroids, values: Floats) -> Floats:
    """For each cluster number, the weighted mean of its categories' `values`."""
    members = (centroids.labels == number for number in range(centroids.labels.max() + 1))
    return np.array([_weighted_mean(values[own], centroids.weights[own]) for own in members])


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def _share_trait(name: str, own: float, others: float) -> _Trait:
    own, others = round(own, 3), round(others, 3)
    text = f"{name} ({_percent(own)} vs {_percent(others)})"
    return _Trait(_SHARE_WEIGHT * abs(own - others), text)


def _number_trait(feature: Feature, own: float, others: float) -> _Trait:
    if feature.is_flag:
        return _share_trait(feature.name, own, others)
    direction = feature.directions[own > others]
    values = " vs ".join(feature.roughly(value) for value in (own, others))
    return _Trait(abs(own - others) / feature.span, f"{direction} {feature.name} ({values})")


class _Profiles:
    """The means of the clusters, and what they say."""

    def __init__(self, fitted: Fitted) -> None:
        centroids = fitted.record(Centroids)
        self.shares = np.bincount(centroids.labels, centroids.weights) / centroids.weights.sum()
        self.rows = np.bincount(centroids.labels, centroids.support).astype(int)
        self._features = [f for f in varying_features(fitted.core) if f.index < fitted.n_features]
        self._names = column_names(fitted.core)
        self._centroids = centroids

    def _contrast(self, cluster: int, values: Floats) -> tuple[list[float], list[float]]:
        """The means of some `values` of the categories: in a cluster, and in the others."""
        weights, is_own = self._centroids.weights, self._centroids.labels == cluster
        own, others = (_weighted_mean(values[it], weights[it]) for it in (is_own, ~is_own))
        return own.tolist(), others.tolist()

    def traits(self, cluster: int) -> list[str]:
        """At most one for each column, strongest first."""
        centroids = self._centroids
        if (centroids.labels == cluster).all():
            return []
        numbers, other_numbers = self._contrast(cluster, centroids.means)
        gaps, other_gaps = self._contrast(cluster, np.isnan(centroids.means) * 1.0)
        levels, other_levels = self._contrast(cluster, centroids._most_indicators)
        found = {}
        for feature in self._features:
            at = feature.index
            if gaps[at] > max(_MOSTLY, other_gaps[at]):
                found[at] = _share_trait(f"{feature.name} missing", gaps[at], other_gaps[at])
            elif not np.isnan(numbers[at] + other_numbers[at]):
                found[at] = _number_trait(feature, numbers[at], other_numbers[at])
        for indicator, own, theirs in zip(centroids._indicators, levels, other_levels, strict=True):
            name = f"{self._names[indicator.column]} = {level_text(indicator.level)}"
            trait = _share_trait(name, own, theirs)
            if own > theirs and trait >= found.get(indicator.column, trait):
                found[indicator.column] = trait
        strong = [trait for trait in found.values() if trait.difference >= _LEAST_DIFFERENCE]
        return [trait.text for trait in sorted(strong, key=lambda trait: -trait.difference)]


def describe_clusters(fitted: Fitted, top: int | None, most_traits: int | None) -> Description:
    check_limit("top", top)
    check_limit("conditions", most_traits)
    core, profiles = fitted.core, _Profiles(fitted)
    order = np.argsort(-profiles.shares, kind="stable")[: np.count_nonzero(profiles.shares)]
    notes = [f"{core.kind} (rows: {core.rows_seen}, clusters: {len(order)})"]
    if len(order) > 1:
        notes.append("Each pair of figures is the cluster's mean, and that of the other rows.")
    nothing = "all the rows" if len(order) == 1 else "no column's mean sets it apart"
    lines, cells = [], []
    for cluster in order[:top].tolist():
        traits = profiles.traits(cluster)
        rest = len(traits) - len(traits[:most_traits])
        text = ", ".join(traits[:most_traits] + [f"{rest} more"] * (rest > 0)) or nothing
        rows, share = int(profiles.rows[cluster]), _percent(profiles.shares[cluster])
        lines.append(f"cluster {cluster} ({count(rows, 'row', 'rows')}, {share}): {text}")
        cells.append([str(cluster), text, f"{rows:,}", share])
    header = ("cluster", "what sets it apart", "rows", "share")
    return listing(notes, lines, header, cells, len(order))
