//! An ensemble whose voters forget at different rates.

use super::pool::PoolingRates;
use super::{EnsembleSpec, MemberSpec};
use crate::encode::view::WeightSpec;
use crate::limits::{MAX_COUNT, MAX_VOTERS};
use crate::models::{BoxReadout, FuzzyArtmap};
use crate::numeric::random::splitmix64;
use crate::params::{constraints::Constraint, parameters};

/// Each horizon has a voter at each of these.
const VIGILANCES: [f64; 2] = [0.7, 0.95];
const PACE: PoolingRates = PoolingRates { start: 1.0, rate: 0.005 };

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
    pub(crate) fn crew(&self, seed: u64) -> EnsembleSpec {
        let pairs = self.horizons.iter().flat_map(|&rows| VIGILANCES.map(|level| (rows, level)));
        let seat = |(place, (horizon, vigilance)): (usize, (Option<usize>, f64))| MemberSpec {
            algorithm: FuzzyArtmap {
                vigilance,
                readout: BoxReadout::Neighbors,
                ..Default::default()
            }
            .into(),
            lens: WeightSpec {
                powers: [0.0, 1.0],
                twice_gamma_shape: 4,
                seed: splitmix64(!seed, place as u64),
                cutoff: 0.0,
            },
            // One that is never reached still has a full voter give up its stalest box.
            horizon: horizon.or(Some(MAX_COUNT)),
            kind: place,
            weight: 1.0,
        };
        EnsembleSpec {
            seats: pairs.enumerate().map(seat).collect(),
            is_shuffled: false,
            pace: Some(PACE),
        }
    }
}
