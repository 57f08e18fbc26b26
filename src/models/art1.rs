//! ART1 (Carpenter and Grossberg, 1987), in the form of Fuzzy ART without complement coding.

use super::builder::{Built, EncoderNeeds, Limits, NetworkBuilder, TaskKind};
use crate::art::{artmap::Artmap, categories::SearchSettings, readout::Winner};
use crate::encode::Coding;
use crate::geometry::{patterns::Patterns, space::Space};
use crate::params::constraints::{COUNT, POSITIVE, UNIT};
use crate::params::parameters;

parameters! {
    /// ART1: clusters binary rows by the bits that they have in common.
    pub struct Art1 {
        /// The least share of a row's set bits that a pattern must have to learn it.
        adjustable vigilance: f64 = 0.5, UNIT;
        adjustable alpha: f64 = 1.0, POSITIVE;
        adjustable max_iter: usize = 1, COUNT;
    }
}

impl NetworkBuilder for Art1 {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let search = SearchSettings::clustering(self.vigilance, limits, self.max_iter);
        Ok(Box::new(Artmap::new(Patterns::new(space, self.alpha), search, Winner)))
    }

    fn task(&self) -> TaskKind {
        TaskKind::Clustering
    }

    fn needs(&self) -> EncoderNeeds {
        EncoderNeeds { true_scale: true, coding: Coding::Bits, ..EncoderNeeds::default() }
    }
}
