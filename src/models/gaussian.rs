//! Gaussian ARTMAP (Williamson, 1996).

use super::builder::{Built, EncoderNeeds, Limits, NetworkBuilder, TRACKING};
use crate::art::{
    artmap::Artmap, categories::SearchSettings, readout::Mixture, search::MatchTracking,
};
use crate::geometry::gaussian::{Form, Gaussians, LOG_STEP, MatchTest, Settings, Width};
use crate::geometry::space::Space;
use crate::params::constraints::{AUTO_OR_POSITIVE, AUTO_OR_UNIT, COUNT, UNIT};
use crate::params::{Setting, parameters};

/// The usual step of match tracking.
const LIKELIHOOD_STEP: f64 = 1e-10;

parameters! {
    /// Gaussian ARTMAP: diagonal Gaussians of one class each, with match tracking.
    pub struct GaussianArtmap {
        /// The least exp(−z²/2) at which a category may learn a row, at Mahalanobis distance z.
        adjustable vigilance: f64 = 0.0, UNIT;
        /// A new category's standard deviation. `Auto` follows the spread of the data.
        fixed initial_std: Setting = Setting::Auto, AUTO_OR_POSITIVE;
        adjustable match_tracking: MatchTracking = MatchTracking::Plus, TRACKING;
        /// `Auto` is 1e-10 beside a given `initial_std`, and otherwise a billionth of the match.
        adjustable epsilon: Setting = Setting::Auto, AUTO_OR_UNIT;
        adjustable max_iter: usize = 1, COUNT;
    }
}

impl NetworkBuilder for GaussianArtmap {
    fn network(&self, space: Space, limits: Limits) -> Built {
        // On wide rows every likelihood is far below the usual step, so a step must be relative.
        let (test, step) = match (self.epsilon, self.initial_std) {
            (Setting::Auto, Setting::Auto) => (MatchTest::LogLikelihood, LOG_STEP),
            (epsilon, _) => (MatchTest::Likelihood, epsilon.given().unwrap_or(LIKELIHOOD_STEP)),
        };
        // There too, a narrow new category matches no second row as well as a mature one of
        // another class does.
        let share = (space.total_weight / 40.0).clamp(0.5, 4.0);
        let settings = Settings {
            form: Form::Diagonal,
            test,
            width: self.initial_std.given().map_or(Width::OfSpread(share), Width::Given),
            initial_variance_ratio: 1.0,
            fill: 1.0,
            smoothing: 0.0,
            learns_smoothed: false,
        };
        let search = SearchSettings::unsupervised(self.vigilance, limits)
            .supervised(self.match_tracking.offset(step), self.max_iter);
        Ok(Box::new(Artmap::new(Gaussians::new(space, settings), search, Mixture::new(space.dim))))
    }

    fn needs(&self) -> EncoderNeeds {
        EncoderNeeds {
            spread: self.initial_std == Setting::Auto,
            true_scale: true,
            squares: true,
            max_axes: None,
        }
    }
}
