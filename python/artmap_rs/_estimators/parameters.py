"""The documentation of each parameter that several estimators have, in the order of `help`."""

from textwrap import wrap
from typing import NamedTuple


class Parameter(NamedTuple):
    """The values that a parameter takes, and what it means."""

    values: str
    meaning: str

    def entry(self, name: str, default: object) -> str:
        """Its part of a docstring."""
        lines = [f"{name} : {self.values}, default={default!r}", *wrap(self.meaning, 92)]
        return "\n    ".join(lines) + "\n"


SHARED = {
    "vigilance": Parameter(
        "float from 0 to 1",
        "The least match at which a category may learn a row. Higher gives more and smaller "
        "categories.",
    ),
    "alpha": Parameter(
        "float above 0",
        "The choice parameter. Small values favour the smallest category that holds a row. In "
        "the Distributed family it is what a box's size costs, and at most 1.",
    ),
    "learning_rate": Parameter(
        "float above 0, at most 1",
        "1 is fast learning: a category grows to hold the row at once.",
    ),
    "match_tracking": Parameter(
        '"MT+", "MT-" or "off"',
        "After a category of the wrong class, vigilance moves to its match plus `epsilon`, to "
        "its match minus `epsilon`, or stays.",
    ),
    "epsilon": Parameter(
        "float from 0 to 1",
        "The step of match tracking.",
    ),
    "max_iter": Parameter(
        "int",
        "The most epochs of `fit`, which ends after an epoch that changes nothing.",
    ),
    "n_active": Parameter(
        "int or None",
        "How many of the best categories vote; None for all.",
    ),
    "contrast": Parameter(
        "float from 0",
        "The power that sharpens the vote. Higher leaves more of it to the best category.",
    ),
    "target_vigilance": Parameter(
        "float from 0 to 1",
        "The vigilance of the module that clusters the targets. Higher gives finer outputs.",
    ),
    "axis_ratio": Parameter(
        "float above 0, at most 1",
        "The paper's μ: the minor axes over the major one.",
    ),
    "max_radius": Parameter(
        'float above 0 or "auto"',
        "The paper's R̄ for spheres, and half its D for ellipsoids, on features scaled to [0, 1]. "
        'No radius grows past `max_radius * (1 - vigilance)`. "auto" is half the unit cube\'s '
        "diagonal, over any `axis_ratio`.",
    ),
    "category_width": Parameter(
        'float above 0 or "auto"',
        'The size limit σ on features scaled to [0, 1], so that S_max = σ^(2d). "auto" is a '
        "quarter of the root of the features' mean variance. With diagonal covariance that "
        "share rises from 50 features on, to the whole at 200.",
    ),
    "max_hypervolume": Parameter(
        "float above 0 or None",
        "The paper's S_max, in place of `category_width`.",
    ),
    "initial_variance_ratio": Parameter(
        'float above 0, at most 1, or "auto"',
        'A new category\'s variance over σ². "auto" is 0.5, or 1 for full covariance, and can be '
        "less where features have unequal weights.",
    ),
    "min_class_probability": Parameter(
        "float from 0 to 1",
        "The least share of a category's rows that a row's class must reach by joining it.",
    ),
    "smoothing": Parameter(
        'float from 0, or "auto"',
        'Prediction adds this times σ² to every variance. "auto" is 1, or 0.5 for full covariance.',
    ),
    "covariance": Parameter(
        '"diag" or "full"',
        "Full covariances follow correlated features, at d times the cost.",
    ),
    "max_simplex_dim": Parameter(
        "int from 0 to 12",
        "No simplexes are built when more features than this vary. Each level of text counts as "
        "a feature, and a column with missing values as two.",
    ),
    "growth": Parameter(
        '"single" or "distributed"',
        "Whether only the nearest polytope that can grows towards a row, or all the near ones "
        'do. With "distributed", simplexes of one class may overlap.',
    ),
    "gamma": Parameter(
        'float above 0 or "auto"',
        'A category is active up to 1 / gamma outside its box. "auto" reaches farther with more '
        "features.",
    ),
    "center_rate": Parameter(
        "float from 0 to 1",
        "How far the winner's center moves towards a row.",
    ),
    "volume_test": Parameter(
        '"smoothed" or "raw"',
        "Which covariance the size limit applies to: the one that prediction uses, which is "
        "ours, or the category's own, as in the paper. With `smoothing=0` they are the same.",
    ),
    "box_output": Parameter(
        '"auto", "mean" or "center"',
        "A box answers with the mean target of its rows, which is ours, or with the center of "
        'its target cluster, as in the papers. "auto" is "center" only if `bounds` is a pair.',
    ),
    "bounds": Parameter(
        '"auto", "minmax" or (low, high)',
        '"auto" scales each feature so that skew and wild values do not squeeze the rest. '
        '"minmax" is linear over the range seen, and widens along a stream. A pair of scalars '
        "or arrays is fixed, and a training value outside it is an error.",
    ),
    "feature_weights": Parameter(
        '"auto", "learned", "equal", array or mapping',
        'How much each feature counts. "auto" is "learned" if there are targets and `bounds` is '
        '"auto", and else "equal". Features that a mapping by name leaves out count 1.',
    ),
    "categorical_features": Parameter(
        '"auto" or list of names or places',
        "Text and unordered categoricals hold levels, except dates and times in ISO 8601. So does "
        "every column in the list, such as one of codes.",
    ),
    "readout": Parameter(
        '"winner" or "neighbors"',
        '"winner" is the paper\'s rule. "neighbors" is ours: the eight nearest boxes vote, each '
        "with a weight that falls with its distance and its size.",
    ),
    "class_weight": Parameter(
        '"balanced", mapping or None',
        "Multiplies each class's evidence when answering, so it can be changed after `fit`. "
        '"balanced" is the inverse of the class\'s count of rows, up to a ratio of 200.',
    ),
    "shuffle": Parameter(
        "bool",
        "Whether `fit` shuffles the rows. ART depends on order, and files are often sorted. "
        "With a `horizon` it never does.",
    ),
    "random_state": Parameter(
        "int, RandomState or None",
        "The seed of the shuffle, and of the samples that scales and weights are learned from.",
    ),
    "max_categories": Parameter(
        "int or None",
        "A full model gives up a little used category of the class that has the most. A full "
        "clusterer has its best category take the row.",
    ),
    "horizon": Parameter(
        "int or None",
        "A category that has learned nothing for this many rows is dropped, and a full model "
        "gives up the one that has gone longest without learning.",
    ),
    "abstain_rate": Parameter(
        "float above 0 and below 1, or None",
        "The share of ordinary rows that `predict_or_abstain` rejects. None is the published "
        "rule, which goes by vigilance and can reject most rows.",
    ),
    "n_jobs": Parameter(
        "int or None",
        "Threads for prediction, as in joblib. The results do not depend on it.",
    ),
    "verbose": Parameter(
        "bool",
        "Whether `fit` and `partial_fit` show a progress bar.",
    ),
}
