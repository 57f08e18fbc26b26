//! ART-EMAP (Carpenter and Ross, 1995).

use super::builder::{Built, Limits, NetworkBuilder, TRACKING};
use crate::art::{
    artmap::Artmap, categories::SearchSettings, readout::Vote, search::MatchTracking,
};
use crate::geometry::{hyperbox::Hyperboxes, space::Space};
use crate::params::constraints::{
    AT_LEAST_ONE, COUNT, FRACTION, LIMIT, NON_NEGATIVE, POSITIVE, UNIT,
};
use crate::params::parameters;

parameters! {
    /// ART-EMAP: trains as [`FuzzyArtmap`](super::FuzzyArtmap), and predicts by a vote.
    pub struct ArtEmap {
        adjustable vigilance: f64 = 0.9, UNIT;
        adjustable alpha: f64 = 1e-3, POSITIVE;
        adjustable learning_rate: f64 = 1.0, FRACTION;
        adjustable match_tracking: MatchTracking = MatchTracking::Plus, TRACKING;
        adjustable epsilon: f64 = 1e-10, UNIT;
        adjustable max_iter: usize = 1, COUNT;
        /// How many of the best categories vote; `None` for all.
        adjustable n_active: Option<usize> = Some(3), LIMIT;
        /// A category votes with its choice to this power.
        adjustable contrast: f64 = 10.0, NON_NEGATIVE;
        /// The classes' totals are raised to this power.
        adjustable class_contrast: f64 = 3.0, POSITIVE;
        /// With no `abstain_rate`, it abstains unless the best total is this many times the second.
        adjustable decision_criterion: f64 = 2.0, AT_LEAST_ONE;
    }
}

impl NetworkBuilder for ArtEmap {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let search = SearchSettings::unsupervised(self.vigilance, limits)
            .supervised(self.match_tracking.offset(self.epsilon), self.max_iter);
        let Self { class_contrast, decision_criterion, .. } = *self;
        let vote = Vote {
            class_contrast,
            decision_criterion,
            ..Vote::plain(self.n_active, self.contrast)
        };
        Ok(Box::new(Artmap::new(
            Hyperboxes::new(space, self.alpha, self.learning_rate),
            search,
            vote,
        )))
    }
}
