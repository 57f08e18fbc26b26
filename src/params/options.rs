//! The parameters that every model has.

use serde::{Deserialize, Serialize};

use super::constraints::{Constraint, FLAG, LIMIT};
use super::parameters;
use crate::data::labels::Label;

parameters! {
    /// The parameters that every model has. An ensemble has them once, for all its voters.
    pub struct Options {
        /// How each feature is scaled.
        fixed bounds: Bounds = Bounds::Auto, Constraint::any(BOUNDS);
        /// How much each feature counts in a distance.
        fixed feature_weights: FeatureWeights = FeatureWeights::Auto, WEIGHTS;
        /// Which columns hold levels.
        fixed categorical_features: Categorical = Categorical::Auto, CATEGORICAL;
        /// What a classifier multiplies each class's evidence by when it answers.
        adjustable class_weight: Option<ClassWeight> = None, CLASS_WEIGHT;
        /// A full model gives up a little used category of the class that has the most.
        adjustable max_categories: Option<usize> = None, LIMIT;
        /// A category that has learned nothing for this many rows is dropped.
        adjustable horizon: Option<usize> = None, LIMIT;
        /// The share of ordinary rows to abstain on. `None` is the model's published rule.
        adjustable abstain_rate: Option<f64> = Some(0.05), RATE;
        /// Whether `fit` shuffles the rows, since ART depends on their order. With a horizon it
        /// never does.
        adjustable shuffle: bool = true, FLAG;
        /// Where the model's random draws come from.
        adjustable random_state: Seed = Seed::Number(0), SEED;
        /// Threads. −1 is all the processors, −2 all but one, and so on.
        adjustable n_jobs: Option<i32> = None, JOBS;
        /// Whether Python shows a progress bar.
        adjustable verbose: bool = false, FLAG;
    }
}

pub(crate) const BOUNDS: &str = "\"auto\", \"minmax\" or (low, high) with low <= high, each a finite number or one for each feature";
const JOBS: Constraint<Option<i32>> =
    Constraint::new("None or an integer other than 0", |&n| n != Some(0));
const RATE: Constraint<Option<f64>> =
    Constraint::new("None or a number above 0 and below 1", |rate| {
        rate.is_none_or(|rate| 0.0 < rate && rate < 1.0)
    });
const SEED: Constraint<Seed> =
    Constraint::any("None, an integer from 0 to 2**32 - 1 or a RandomState");
const CATEGORICAL: Constraint<Categorical> =
    Constraint::any("\"auto\" or a list of names or places of columns");
const WEIGHTS: Constraint<FeatureWeights> = Constraint::new(
    "\"auto\", \"learned\", \"equal\", or numbers from 0 to 1e30 in a list or by name",
    |weights| match weights {
        FeatureWeights::Each(weights) => weights.iter().all(is_weight),
        FeatureWeights::Named { items } => items.iter().all(|item| is_weight(&item.1)),
        _ => true,
    },
);
const CLASS_WEIGHT: Constraint<Option<ClassWeight>> = Constraint::new(
    "None, \"balanced\" or a mapping from labels to numbers from 0 to 1e30",
    |weights| match weights {
        Some(ClassWeight::Given { items }) => {
            items.iter().all(|item| item.0.is_valid() && is_weight(&item.1))
        }
        _ => true,
    },
);

fn is_weight(weight: &f64) -> bool {
    (0.0..=1e30).contains(weight)
}

impl Options {
    pub(crate) fn threads(&self) -> usize {
        match self.n_jobs.unwrap_or(1) {
            count @ 1.. => count as usize,
            spare => {
                let processors = std::thread::available_parallelism().map_or(1, usize::from);
                (processors + 1).saturating_sub(spare.unsigned_abs() as usize).max(1)
            }
        }
    }
}

/// How each feature is scaled to [0, 1].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Bounds {
    /// By a scale that neither skew nor a few wild values can squeeze.
    #[serde(rename = "auto")]
    Auto,
    /// Linearly over the range of the data, which widens along a stream.
    #[serde(rename = "minmax")]
    MinMax,
    /// Linearly from the first to the second. A training value outside them is an error.
    #[serde(untagged)]
    Given(PerFeature, PerFeature),
}

/// How much each feature counts in a distance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FeatureWeights {
    /// Learned if the model has targets and [`Bounds::Auto`], and otherwise equal.
    Auto,
    /// Learned from which features tell neighbouring rows of different classes apart.
    Learned,
    /// As in the papers.
    Equal,
    /// One after another.
    #[serde(untagged)]
    Each(Vec<f64>),
    /// By name.
    #[serde(untagged)]
    Named {
        /// A feature that is not listed has 1.
        items: Vec<(String, f64)>,
    },
}

/// Which columns hold levels, and not quantities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Categorical {
    /// Those with text.
    #[serde(rename = "auto")]
    Auto,
    /// These too, whose numbers are codes.
    #[serde(untagged)]
    Also(Vec<Feature>),
}

/// One of the user's columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Feature {
    /// By its place.
    Place(usize),
    /// By its name.
    Name(String),
}

/// What each class's evidence is multiplied by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ClassWeight {
    /// The inverse of its share of the training rows.
    #[serde(rename = "balanced")]
    Balanced,
    /// By label.
    #[serde(untagged)]
    Given {
        /// A class that is not listed has 1.
        items: Vec<(Label, f64)>,
    },
}

/// A number for each feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum PerFeature {
    /// The same for all.
    All(f64),
    /// One after another.
    Each(Vec<f64>),
}

impl PerFeature {
    pub(crate) fn spelled_out(&self, n_features: usize) -> Option<Vec<f64>> {
        match self {
            Self::All(value) => Some(vec![*value; n_features]),
            Self::Each(values) => (values.len() == n_features).then(|| values.clone()),
        }
    }
}

/// Where random draws come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Seed {
    /// A number, which gives the same model every time, in Rust and in Python.
    Number(u32),
    /// Python's `None`, for which it takes numpy's global generator. Rust takes it as 0.
    Unset,
    /// A Python `RandomState`. Rust keeps it, and takes it as 0.
    Generator {
        /// The result of its `get_state`, as JSON.
        numpy_state: String,
    },
}

impl Seed {
    pub(crate) fn number(&self) -> u64 {
        if let Self::Number(number) = *self { number.into() } else { 0 }
    }
}
