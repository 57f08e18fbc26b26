//! The parameters that every model has.

use serde::{Deserialize, Serialize};

use super::parameters;
use super::rules::{FLAG, LIMIT, Rule};

parameters! {
    /// The parameters that every model has. An ensemble has them once, for all its voters.
    pub struct Options {
        /// How each feature is scaled.
        fixed bounds: Bounds = Bounds::Auto, Rule::any(BOUNDS);
        /// A full model gives up a little used category of the class that has the most.
        fixed max_categories: Option<usize> = None, LIMIT;
        /// Whether `fit` shuffles the rows, since ART depends on their order.
        adjustable shuffle: bool = true, FLAG;
        /// Where the model's random draws come from.
        adjustable random_state: Seed = Seed::Number(0), SEED;
        /// Threads. −1 is all the processors, −2 all but one, and so on.
        adjustable n_jobs: Option<i32> = None, JOBS;
        /// Whether Python shows a progress bar.
        adjustable verbose: bool = false, FLAG;
    }
}

pub(crate) const BOUNDS: &str =
    "\"auto\" or (low, high) with low <= high, each a finite number or one for each feature";
const JOBS: Rule<Option<i32>> = Rule::new("None or an integer other than 0", |&n| n != Some(0));
const SEED: Rule<Seed> = Rule::any("None, an integer from 0 to 2**32 - 1 or a RandomState");

impl Options {
    pub(crate) fn category_limit(&self) -> usize {
        self.max_categories.unwrap_or(usize::MAX)
    }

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
    /// By the range of the data, which widens along a stream.
    #[serde(rename = "auto")]
    Auto,
    /// Linearly from the first to the second. A training value outside them is an error.
    #[serde(untagged)]
    Given(PerFeature, PerFeature),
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

/// Where random draws come from. Rust and Python draw differently from the same seed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Seed {
    /// A number, which gives the same model every time.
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
