//! Hypersphere and Ellipsoid ARTMAP (Anagnostopoulos and Georgiopoulos, 2000 and 2001): Fuzzy
//! ARTMAP's search on other shapes.

use super::builder::{Built, EncoderNeeds, Limits, NetworkBuilder, TRACKING};
use crate::art::{
    artmap::Artmap, categories::SearchSettings, readout::Winner, search::MatchTracking,
};
use crate::geometry::{ball::BallSettings, ellipsoid::Ellipsoids, space::Space, sphere::Spheres};
use crate::params::constraints::{AUTO_OR_POSITIVE, COUNT, FRACTION, POSITIVE, UNIT};
use crate::params::{Setting, parameters};

parameters! {
    /// Hypersphere ARTMAP: [`FuzzyArtmap`](super::FuzzyArtmap) with spheres in place of boxes.
    pub struct HypersphereArtmap {
        /// The paper's R̄. `Auto` is half the unit cube's diagonal.
        fixed max_radius: Setting = Setting::Auto, AUTO_OR_POSITIVE;
        adjustable vigilance: f64 = 0.95, UNIT;
        adjustable alpha: f64 = 1e-3, POSITIVE;
        adjustable learning_rate: f64 = 1.0, FRACTION;
        adjustable match_tracking: MatchTracking = MatchTracking::Plus, TRACKING;
        adjustable epsilon: f64 = 1e-10, UNIT;
        adjustable max_iter: usize = 1, COUNT;
    }
}

impl NetworkBuilder for HypersphereArtmap {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let search = SearchSettings::unsupervised(self.vigilance, limits)
            .supervised(self.match_tracking.offset(self.epsilon), self.max_iter);
        let max_radius = self.max_radius.given().unwrap_or(space.diagonal() / 2.0);
        let settings =
            BallSettings { alpha: self.alpha, learning_rate: self.learning_rate, max_radius };
        Ok(Box::new(Artmap::new(Spheres::new(space.dim, settings), search, Winner)))
    }

    fn needs(&self) -> EncoderNeeds {
        EncoderNeeds { true_scale: true, squares: true, ..EncoderNeeds::default() }
    }
}

parameters! {
    /// Ellipsoid ARTMAP: each category is stretched along the line of its first two rows.
    pub struct EllipsoidArtmap {
        /// The paper's μ: the minor axes over the major one.
        fixed axis_ratio: f64 = 0.8, FRACTION;
        /// Half the paper's D. `Auto` makes D the unit cube's diagonal over `axis_ratio`.
        fixed max_radius: Setting = Setting::Auto, AUTO_OR_POSITIVE;
        adjustable vigilance: f64 = 0.95, UNIT;
        adjustable alpha: f64 = 1e-3, POSITIVE;
        adjustable learning_rate: f64 = 1.0, FRACTION;
        adjustable match_tracking: MatchTracking = MatchTracking::Plus, TRACKING;
        adjustable epsilon: f64 = 1e-10, UNIT;
        adjustable max_iter: usize = 1, COUNT;
    }
}

impl NetworkBuilder for EllipsoidArtmap {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let search = SearchSettings::unsupervised(self.vigilance, limits)
            .supervised(self.match_tracking.offset(self.epsilon), self.max_iter);
        let Self { alpha, learning_rate, axis_ratio, .. } = *self;
        let max_radius = self.max_radius.given().unwrap_or(space.diagonal() / (2.0 * axis_ratio));
        let settings = BallSettings { alpha, learning_rate, max_radius };
        Ok(Box::new(Artmap::new(Ellipsoids::new(space.dim, settings, axis_ratio), search, Winner)))
    }

    fn needs(&self) -> EncoderNeeds {
        EncoderNeeds { true_scale: true, squares: true, ..EncoderNeeds::default() }
    }
}
