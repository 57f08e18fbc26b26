//! An ensemble whose voters forget at different rates.

use super::pooling::PoolingParams;
use super::{EnsembleSpec, MemberSpec};
use crate::encode::view::WeightSpec;
use crate::limits::{MAX_COUNT, MAX_VOTERS};
use crate::models::{BoxReadout, FuzzyArtmap};
use crate::numeric::random::splitmix64;
use crate::params::{constraints::Constraint, parameters};

// These were tuned on the benchmark streams.

/// Each horizon has a voter at each of these.
const VIGILANCES: [f64; 2] = [0.7, 0.95];
/// The late weights follow a drift sooner than the early ones.
const WEIGHTS: WeightSpec =
    WeightSpec { powers: [0.0, 1.0], twice_gamma_shape: 4, ..WeightSpec::DEFAULT };
/// The weights come from the latest rows. Voters that keep old classes must not depend much on them.
const LASTING_WEIGHTS: WeightSpec = WeightSpec { powers: [0.15, 0.15], ..WeightSpec::DEFAULT };
const POOLING: PoolingParams = PoolingParams { start: 1.0, rate: 0.02, goes_by_nearness: true };

const HORIZONS: Constraint<Vec<Option<usize>>> =
    Constraint::new("1 to 500 horizons, each None or an integer of at least 1", |horizons| {
        (1..=MAX_VOTERS / VIGILANCES.len()).contains(&horizons.len())
            && horizons.iter().flatten().all(|rows| (1..=MAX_COUNT).contains(rows))
    });

parameters! {
    /// Fuzzy ARTMAPs that forget at different rates, each trusted as far as it has lately been
    /// right. On its own it has `max_categories: Some(1000)` and `shuffle: false` for options.
    pub struct DriftArtmap {
        /// For how many rows the voters keep a box that learns nothing. `None` is until it is full.
        fixed horizons: Vec<Option<usize>> =
            vec![Some(4), Some(16), Some(64), Some(256), Some(1024), None], HORIZONS;
    }
}

impl DriftArtmap {
    pub(super) fn spec(&self, seed: u64) -> EnsembleSpec {
        let mut voters = Vec::new();
        for &horizon in &self.horizons {
            let weights = if horizon.is_some() { WEIGHTS } else { LASTING_WEIGHTS };
            for vigilance in VIGILANCES {
                let place = voters.len();
                let readout = BoxReadout::Neighbors;
                voters.push(MemberSpec {
                    algorithm: FuzzyArtmap { vigilance, readout, ..Default::default() }.into(),
                    weight_spec: WeightSpec { seed: splitmix64(!seed, place as u64), ..weights },
                    // One that is never reached still has a full voter give up its stalest box.
                    horizon: horizon.or(Some(MAX_COUNT)),
                    max_categories: None,
                    kind: place,
                    weight: 1.0,
                });
            }
        }
        EnsembleSpec { voters, varies_rows: false, pooling_params: Some(POOLING) }
    }
}
