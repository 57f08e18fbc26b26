//! An ensemble's parameters, and the voters that they call for.

use serde::{Deserialize, Serialize};

use super::pool::PoolingRates;
use super::{EnsembleSpec, MemberSpec};
use crate::encode::view::WeightSpec;
use crate::error::{Result, require};
use crate::geometry::gaussian::Form;
use crate::limits::MAX_VOTERS;
use crate::models::{
    Algorithm, BayesianArtmap, BoxReadout, FuzzyArtmap, Probart, TaskKind, VolumeTest,
};
use crate::numeric::random::splitmix64;
use crate::params::{constraints::Constraint, parameters};

/// Beyond this many axes a full covariance costs more than it gains.
const WIDEST_FULL_COVARIANCE: usize = 100;

const VOTERS: Constraint<usize> =
    Constraint::new("an integer from 1 to 1000", |n| (1..=MAX_VOTERS).contains(n));
const KINDS: Constraint<Option<Vec<Algorithm>>> =
    Constraint::new("None or a list of single classifiers", |kinds| {
        kinds.iter().flatten().all(|kind| kind.builder().task() == TaskKind::Classification)
    });

parameters! {
    /// Voters that each see the features in their own way, and whose answers are pooled.
    pub struct VotingArtmap {
        /// The kinds of voter, which take turns to fill the places. `None` mixes Fuzzy
        /// ARTMAP, Bayesian ARTMAP and PROBART.
        fixed estimators: Option<Vec<Algorithm>> = None, KINDS;
        fixed n_voters: usize = 32, VOTERS;
        fixed pooling: Pooling = Pooling::Auto, Constraint::any(r#"one of ["auto", "learned", "mean"]"#);
    }
}

/// How the voters' probabilities become the ensemble's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pooling {
    /// Learned for the default voters, and the mean for any others.
    Auto,
    /// Each kind of voter gets the say that its answers in training have earned.
    Learned,
    /// Each kind has the same weight, and the default voters all see the same features.
    Mean,
}

const PACE: PoolingRates = PoolingRates { start: 1.5, rate: 0.01 };

/// Boxes on the early weights, boxes on the late ones, Gaussians and counting boxes.
const VIEWED_KINDS: usize = 4;
/// The turns of Gaussians, coarse boxes and fine ones. Boxes depend most on order.
const PLAIN_TURNS: [usize; 5] = [0, 1, 2, 1, 2];

impl VotingArtmap {
    fn learns_pooling(&self) -> bool {
        self.pooling == Pooling::Learned
            || (self.pooling == Pooling::Auto && self.estimators.is_none())
    }

    pub(crate) fn crew(&self, dim: usize, seed: u64, is_shuffled: bool) -> Result<EnsembleSpec> {
        let turns = match &self.estimators {
            Some(kinds) => {
                require!(
                    (1..=self.n_voters).contains(&kinds.len()),
                    "estimators must be None or a list of 1 to n_voters classifiers, got {}",
                    kinds.len()
                );
                (0..kinds.len()).collect()
            }
            None if self.learns_pooling() => (0..VIEWED_KINDS).collect(),
            None => PLAIN_TURNS.to_vec(),
        };
        let places: Vec<usize> = turns.into_iter().cycle().take(self.n_voters).collect();
        let seat = |(place, &kind): (usize, &usize)| {
            let count = |places: &[usize]| places.iter().filter(|&&other| other == kind).count();
            let (algorithm, lens) = match &self.estimators {
                Some(kinds) => (kinds[kind].clone(), WeightSpec::default()),
                None if self.learns_pooling() => viewed_voter(kind, count(&places[..place]), dim),
                None => (
                    [Algorithm::from(gaussians(dim)), boxes(0.85).into(), boxes(0.95).into()][kind]
                        .clone(),
                    WeightSpec::default(),
                ),
            };
            let lens = WeightSpec { seed: splitmix64(!seed, place as u64), ..lens };
            MemberSpec { algorithm, lens, horizon: None, kind, weight: 1.0 / count(&places) as f64 }
        };
        let seats = places.iter().enumerate().map(seat).collect();
        Ok(EnsembleSpec { seats, is_shuffled, pace: self.learns_pooling().then_some(PACE) })
    }
}

fn viewed_voter(kind: usize, turn: usize, dim: usize) -> (Algorithm, WeightSpec) {
    let lens = |powers, twice_gamma_shape, cutoff| WeightSpec {
        powers,
        twice_gamma_shape,
        cutoff,
        seed: 0,
    };
    let vigilance = [0.5, 0.75, 0.92][turn % 3];
    let readout = BoxReadout::Neighbors;
    let neighbours = FuzzyArtmap { readout, ..boxes(vigilance) }.into();
    match kind {
        0 => (neighbours, lens([0.6, 0.0], 3, 0.08)),
        1 => (neighbours, lens([0.0, 1.0], 3, 0.06)),
        // Without smoothing, a full covariance learns a row in quadratic time.
        2 => (
            BayesianArtmap { volume_test: VolumeTest::Raw, ..gaussians(dim) }.into(),
            lens([1.0, 0.0], 12, 0.2),
        ),
        // Boxes on a few features count many rows each, which steadies noisy labels.
        _ => (
            Probart { vigilance: 0.85, readout, ..Probart::default() }.into(),
            lens([0.25, 0.25], 1, 0.5),
        ),
    }
}

fn boxes(vigilance: f64) -> FuzzyArtmap {
    FuzzyArtmap { vigilance, ..FuzzyArtmap::default() }
}

fn gaussians(dim: usize) -> BayesianArtmap {
    let covariance = if dim <= WIDEST_FULL_COVARIANCE { Form::Full } else { Form::Diagonal };
    BayesianArtmap { covariance, ..BayesianArtmap::default() }
}
