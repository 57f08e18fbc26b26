//! Adaptive resonance on any geometry: the search, the map field, and how they answer.

pub(crate) mod artmap;
pub(crate) mod categories;
pub(crate) mod familiarity;
pub(crate) mod grouped;
pub(crate) mod map_field;
pub(crate) mod network;
pub(crate) mod readout;
mod recency;
pub(crate) mod regression;
pub(crate) mod search;
pub(crate) mod training;
pub(crate) mod workspace;
