//! The voters that an ensemble is built with. A file keeps them, so that a later default cannot
//! change a saved model.

use serde::{Deserialize, Serialize};

use super::pool::PoolingRates;
use crate::encode::view::WeightSpec;
use crate::error::{Result, require};
use crate::limits::MAX_VOTERS;
use crate::models::{Algorithm, TaskKind};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct EnsembleSpec {
    pub seats: Vec<MemberSpec>,
    /// If not, every voter takes the rows as they come.
    pub is_shuffled: bool,
    /// How the pooling is learned. `None` takes the weighted mean.
    pub pace: Option<PoolingRates>,
}

/// One place in an ensemble.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct MemberSpec {
    pub algorithm: Algorithm,
    pub lens: WeightSpec,
    /// The voter's own horizon, in place of the model's.
    pub horizon: Option<usize>,
    /// The number of its kind of voter.
    pub kind: usize,
    /// Its share of that kind's say.
    pub weight: f64,
}

impl EnsembleSpec {
    pub(super) fn check(&self) -> Result<()> {
        let is_fit = |seat: &MemberSpec| {
            seat.algorithm.builder().task() == TaskKind::Classification
                && (1e-30..=1.0).contains(&seat.weight)
                && seat.kind < self.seats.len()
                && seat.horizon != Some(0)
        };
        require!(
            (1..=MAX_VOTERS).contains(&self.seats.len())
                && self.seats.iter().all(is_fit)
                && self.pace.is_none_or(|pace| pace.is_valid()),
            "an ensemble has 1 to {MAX_VOTERS} classifiers, each with a weight from 0 to 1"
        );
        Ok(())
    }

    pub(super) fn n_kinds(&self) -> usize {
        self.seats.iter().map(|seat| seat.kind + 1).max().unwrap_or(1)
    }
}
