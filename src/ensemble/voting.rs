//! `VotingARTMAP`'s parameters, and the voters that they call for.

use serde::{Deserialize, Serialize};

use super::pooling::PoolingParams;
use super::{EnsembleSpec, MemberSpec};
use crate::additive::MODULES;
use crate::encode::{Encoder, view::WeightSpec};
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
/// Over the axes of more levels, a full covariance takes most of the ensemble's time and memory.
const MOST_GAUSSIAN_LEVELS: usize = 8;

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
        fixed n_voters: usize = 16, VOTERS;
        /// The modules of the additive model that `fit` pools with the default voters. With 0 there
        /// is no such model.
        fixed n_modules: usize = 256, MODULES;
        fixed pooling: Pooling = Pooling::Auto, Constraint::any(r#"one of ["auto", "learned", "mean"]"#);
    }
}

/// How the voters' probabilities become the ensemble's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pooling {
    /// Learned for the default voters, and the mean for any others.
    Auto,
    /// Each kind of voter gets the weight that its answers in training have earned.
    Learned,
    /// Each kind has the same weight, and the default voters all see the same features.
    Mean,
}

// The default voters were chosen on inner splits of the benchmark tables.

/// The limit of each default voter under learned pooling.
const MOST_CATEGORIES: usize = 2000;

const POOLING: PoolingParams = PoolingParams { start: 1.5, rate: 0.01, goes_by_nearness: false };

/// The kinds of default voter under learned pooling, each with its weights.
const EARLY_BOXES: usize = 0;
const EARLY_BOX_WEIGHTS: WeightSpec =
    WeightSpec { powers: [0.6, 0.0], twice_gamma_shape: 3, cutoff: 0.08, ..WeightSpec::DEFAULT };
const LATE_BOXES: usize = 1;
const LATE_BOX_WEIGHTS: WeightSpec =
    WeightSpec { powers: [0.0, 1.0], twice_gamma_shape: 3, cutoff: 0.06, ..WeightSpec::DEFAULT };
const GAUSSIANS: usize = 2;
const GAUSSIAN_WEIGHTS: WeightSpec = WeightSpec {
    powers: [1.0, 0.0],
    twice_gamma_shape: 12,
    cutoff: 0.2,
    most_levels: Some(MOST_GAUSSIAN_LEVELS),
    ..WeightSpec::DEFAULT
};
/// Boxes on a few features count many rows each, which steadies noisy labels.
const COUNTING_BOXES: usize = 3;
const COUNTING_BOX_WEIGHTS: WeightSpec =
    WeightSpec { powers: [0.25, 0.25], twice_gamma_shape: 1, cutoff: 0.5, ..WeightSpec::DEFAULT };

/// The voters of each of the first two kinds take these in turn.
const BOX_VIGILANCES: [f64; 3] = [0.5, 0.75, 0.92];
const COUNTING_VIGILANCE: f64 = 0.85;

/// Under the mean, kind 0 is Gaussians, and 1 and 2 are boxes at these vigilances.
const MEAN_VIGILANCES: [f64; 2] = [0.85, 0.95];
/// The boxes get more turns, since they depend most on the order of the rows.
const MEAN_TURNS: [usize; 5] = [0, 1, 2, 1, 2];

impl VotingArtmap {
    fn learns_pooling(&self) -> bool {
        match self.pooling {
            Pooling::Auto => self.estimators.is_none(),
            Pooling::Learned => true,
            Pooling::Mean => false,
        }
    }

    fn has_default_voters(&self) -> bool {
        self.estimators.is_none() && self.learns_pooling()
    }

    pub(crate) fn has_additive_part(&self) -> bool {
        self.has_default_voters() && self.n_modules > 0
    }

    pub(super) fn spec(
        &self,
        encoder: &Encoder,
        seed: u64,
        varies_rows: bool,
    ) -> Result<EnsembleSpec> {
        // A stream may start with few of its axes.
        let dim = GAUSSIAN_WEIGHTS.n_axes(encoder).max(encoder.width());
        let kinds: Vec<usize> = self.turns()?.into_iter().cycle().take(self.n_voters).collect();
        let mut voters = Vec::with_capacity(kinds.len());
        for (place, &kind) in kinds.iter().enumerate() {
            let count_in = |kinds: &[usize]| kinds.iter().filter(|&&other| other == kind).count();
            let (algorithm, weight_spec) = match &self.estimators {
                Some(algorithms) => (algorithms[kind].clone(), WeightSpec::default()),
                None if self.learns_pooling() => pooled_voter(kind, count_in(&kinds[..place]), dim),
                None => averaged_voter(kind, dim),
            };
            voters.push(MemberSpec {
                algorithm,
                weight_spec: WeightSpec { seed: splitmix64(!seed, place as u64), ..weight_spec },
                horizon: None,
                max_categories: self.has_default_voters().then_some(MOST_CATEGORIES),
                kind,
                weight: 1.0 / count_in(&kinds) as f64,
            });
        }
        let pooling_params = self.learns_pooling().then_some(POOLING);
        Ok(EnsembleSpec { voters, varies_rows, pooling_params })
    }

    /// The order in which the kinds fill the places, again and again.
    fn turns(&self) -> Result<Vec<usize>> {
        match &self.estimators {
            Some(algorithms) => {
                require!(
                    (1..=self.n_voters).contains(&algorithms.len()),
                    "estimators must be None or a list of 1 to n_voters classifiers, got {}",
                    algorithms.len()
                );
                Ok((0..algorithms.len()).collect())
            }
            None if self.learns_pooling() => {
                Ok(vec![EARLY_BOXES, LATE_BOXES, GAUSSIANS, COUNTING_BOXES])
            }
            None => Ok(MEAN_TURNS.to_vec()),
        }
    }
}

/// The default voter that comes after `turn` others of its kind, under learned pooling.
fn pooled_voter(kind: usize, turn: usize, dim: usize) -> (Algorithm, WeightSpec) {
    let readout = BoxReadout::Neighbors;
    let vigilance = BOX_VIGILANCES[turn % BOX_VIGILANCES.len()];
    let boxes = FuzzyArtmap { vigilance, readout, ..Default::default() };
    match kind {
        EARLY_BOXES => (boxes.into(), EARLY_BOX_WEIGHTS),
        LATE_BOXES => (boxes.into(), LATE_BOX_WEIGHTS),
        GAUSSIANS => {
            // Without smoothing, a full covariance learns a row in quadratic time.
            let gaussians = BayesianArtmap { volume_test: VolumeTest::Raw, ..gaussians(dim) };
            (gaussians.into(), GAUSSIAN_WEIGHTS)
        }
        _ => {
            let boxes = Probart { vigilance: COUNTING_VIGILANCE, readout, ..Default::default() };
            (boxes.into(), COUNTING_BOX_WEIGHTS)
        }
    }
}

/// A default voter under the mean.
fn averaged_voter(kind: usize, dim: usize) -> (Algorithm, WeightSpec) {
    if kind == 0 {
        let most_levels = GAUSSIAN_WEIGHTS.most_levels;
        return (gaussians(dim).into(), WeightSpec { most_levels, ..WeightSpec::default() });
    }
    let boxes = FuzzyArtmap { vigilance: MEAN_VIGILANCES[kind - 1], ..Default::default() };
    (boxes.into(), WeightSpec::default())
}

fn gaussians(dim: usize) -> BayesianArtmap {
    let covariance = if dim <= WIDEST_FULL_COVARIANCE { Form::Full } else { Form::Diagonal };
    BayesianArtmap { covariance, ..BayesianArtmap::default() }
}
