//! From a model's parameters to empty members.

use super::{BuildContext, DriftArtmap, Ensemble, Member, Members, VotingArtmap};
use crate::encode::view::WeightSpec;
use crate::error::Result;
use crate::models::Algorithm;

/// The parameters that say which members to build.
#[derive(Clone)]
pub(crate) enum MembersRecipe {
    Single(Algorithm),
    Voting {
        params: VotingArtmap,
        /// See [`EnsembleSpec::varies_rows`](super::EnsembleSpec::varies_rows).
        varies_rows: bool,
    },
    Drift(DriftArtmap),
}

impl MembersRecipe {
    /// See [`View::new`](crate::encode::view::View::new) for `is_final`.
    pub fn build(&self, seed: u64, context: BuildContext, is_final: bool) -> Result<Members> {
        let spec = match self {
            Self::Single(algorithm) => {
                let member =
                    Member::new(algorithm.clone(), WeightSpec::default(), context, is_final)?;
                return Ok(Members::Single(member));
            }
            Self::Voting { params, varies_rows } => {
                params.spec(context.encoder, seed, *varies_rows)?
            }
            Self::Drift(params) => params.spec(seed),
        };
        Ok(Members::Ensemble(Ensemble::new(spec, seed, context, is_final)?))
    }

    /// Has members that are built later differ from one another as these `members` do.
    pub fn keep_variation_of(&mut self, members: &Members) {
        if let (Self::Voting { varies_rows, .. }, Members::Ensemble(ensemble)) = (self, members) {
            *varies_rows = ensemble.spec.varies_rows;
        }
    }

    /// The weights of the columns that best stand for those of all its `members`.
    pub fn typical_weights(&self, members: &Members) -> WeightSpec {
        let first = members.first().weight_spec;
        match self {
            Self::Single(_) => first,
            Self::Voting { .. } => WeightSpec::default(),
            Self::Drift(_) => WeightSpec { twice_gamma_shape: 0, ..first },
        }
    }
}
