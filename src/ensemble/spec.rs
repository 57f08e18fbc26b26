//! The voters that an ensemble is built with. A file keeps them, so that a later default cannot
//! change a saved model.

use serde::{Deserialize, Serialize};

use super::pooling::PoolingParams;
use crate::encode::view::WeightSpec;
use crate::error::{Result, require};
use crate::limits::MAX_VOTERS;
use crate::models::{Algorithm, TaskKind};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct EnsembleSpec {
    #[serde(rename = "seats")]
    pub voters: Vec<MemberSpec>,
    /// If not, every voter takes all the rows as they come.
    #[serde(rename = "is_shuffled")]
    pub varies_rows: bool,
    /// How the pooling is learned. `None` takes the weighted mean.
    #[serde(rename = "pace")]
    pub pooling_params: Option<PoolingParams>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct MemberSpec {
    pub algorithm: Algorithm,
    #[serde(rename = "lens")]
    pub weight_spec: WeightSpec,
    /// The voter's own horizon, in place of the model's.
    pub horizon: Option<usize>,
    /// Its own limit, unless the model has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_categories: Option<usize>,
    /// The number of its kind of voter.
    pub kind: usize,
    /// Its share of that kind's weight.
    pub weight: f64,
}

impl EnsembleSpec {
    pub(super) fn check(&self) -> Result<()> {
        let is_valid = |voter: &MemberSpec| {
            voter.algorithm.builder().task() == TaskKind::Classification
                && (1e-30..=1.0).contains(&voter.weight)
                && voter.kind < self.voters.len()
                && voter.horizon != Some(0)
                && voter.max_categories != Some(0)
        };
        require!(
            (1..=MAX_VOTERS).contains(&self.voters.len())
                && self.voters.iter().all(is_valid)
                && self.pooling_params.is_none_or(|rates| rates.is_valid()),
            "an ensemble has 1 to {MAX_VOTERS} classifiers, each with a weight from 0 to 1"
        );
        Ok(())
    }

    pub(super) fn n_kinds(&self) -> usize {
        self.voters.iter().map(|voter| voter.kind + 1).max().unwrap_or(1)
    }
}
