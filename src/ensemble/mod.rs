//! The networks of a model, one alone or several that vote, and how their answers are combined.

mod answering;
mod blend;
mod calibration;
mod calibration_rows;
mod drift;
pub(crate) mod grid_boxes;
mod member;
mod members;
mod pooling;
mod prequential;
mod quota;
mod recipe;
mod skipping;
mod spec;
mod voters;
mod voting;

pub(crate) use blend::Blend;
pub(crate) use calibration::FamiliarityScorer;
pub(crate) use calibration_rows::{MOST_SCORES, checksum};
pub use drift::DriftArtmap;
pub(crate) use member::{BuildContext, Member};
pub(crate) use members::Members;
pub(crate) use prequential::PoolingFit;
pub(crate) use recipe::MembersRecipe;
pub(crate) use spec::{EnsembleSpec, MemberSpec};
pub(crate) use voters::Ensemble;
pub use voting::{Pooling, VotingArtmap};
