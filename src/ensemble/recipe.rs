//! An ensemble's parameters, and the voters that they call for.

use serde::{Deserialize, Serialize};

use crate::error::{Result, require};
use crate::geometry::gaussian::Form;
use crate::limits::MAX_VOTERS;
use crate::models::{Algorithm, BayesianArtmap, FuzzyArtmap, Task};
use crate::params::{parameters, rules::Rule};

/// Beyond this many axes a full covariance costs more than it gains.
const WIDEST_FULL_COVARIANCE: usize = 100;

const VOTERS: Rule<usize> =
    Rule::new("an integer from 1 to 1000", |n| (1..=MAX_VOTERS).contains(n));
const KINDS: Rule<Option<Vec<Algorithm>>> =
    Rule::new("None or a list of single classifiers", |kinds| {
        kinds.iter().flatten().all(|kind| kind.design().task() == Task::Classification)
    });

parameters! {
    /// Voters that learn the rows in different orders and average their probabilities.
    pub struct VotingArtmap {
        /// The kinds of voter. They take turns to fill the places, and each kind has the same
        /// weight. `None` mixes Fuzzy and Bayesian ARTMAP.
        fixed estimators: Option<Vec<Algorithm>> = None, KINDS;
        fixed n_voters: usize = 20, VOTERS;
    }
}

/// One place in an ensemble. A file keeps these, so that a later default cannot change them.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Seat {
    pub algorithm: Algorithm,
    pub weight: f64,
}

impl VotingArtmap {
    pub(crate) fn seats(&self, dim: usize) -> Result<Vec<Seat>> {
        let (kinds, turns) = match &self.estimators {
            Some(kinds) => (kinds.clone(), (0..kinds.len()).collect()),
            // Boxes depend most on order, so they get more places.
            None => (default_kinds(dim), vec![0, 1, 2, 1, 2]),
        };
        require!(
            self.estimators.is_none() || (1..=self.n_voters).contains(&kinds.len()),
            "estimators must be None or a list of 1 to n_voters classifiers, got {}",
            kinds.len()
        );
        let places: Vec<usize> = turns.into_iter().cycle().take(self.n_voters).collect();
        let seat = |&kind: &usize| Seat {
            algorithm: kinds[kind].clone(),
            weight: 1.0 / places.iter().filter(|&&other| other == kind).count() as f64,
        };
        Ok(places.iter().map(seat).collect())
    }
}

/// Chosen by `benches/defaults.py`.
fn default_kinds(dim: usize) -> Vec<Algorithm> {
    let covariance = if dim <= WIDEST_FULL_COVARIANCE { Form::Full } else { Form::Diagonal };
    let fuzzy = |vigilance| FuzzyArtmap { vigilance, ..FuzzyArtmap::default() }.into();
    vec![
        BayesianArtmap { covariance, ..BayesianArtmap::default() }.into(),
        fuzzy(0.85),
        fuzzy(0.95),
    ]
}
